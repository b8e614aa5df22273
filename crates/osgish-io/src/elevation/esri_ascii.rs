//! ESRI ASCII grids, and the `.prj` files beside them.

use std::collections::HashMap;
use std::io::Read;

use nalgebra::Vector2;
use osgish_core::NodeId;

use super::grid::{Grid, HOLE, Placement, Size};
use super::system::{Definition, NOT_METRES, POLE, System, Units};
use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::source::{Source, read_whole};
use crate::text::{real, without_mark};
use crate::words::{Words, up_to_space};

const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

/// As ESRI defines it.
const DEFAULT_NO_DATA: f64 = -9999.0;

/// With no `.prj`, smaller cells than this are in degrees if their coordinates allow it.
const COARSEST_DEGREES: f64 = 0.1;

const PRJ_BYTES: u64 = 1 << 16;

struct Header {
    values: HashMap<&'static str, f64>,
    /// Its last line.
    place: Place,
}

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut words = Words::new(source, 1, up_to_space);
    let header = Header::read(&mut words)?;
    let size = Size::new(
        header.count("ncols")?,
        header.count("nrows")?,
        &header.place,
    )?;
    let spacing = Vector2::new(header.spacing("dx")?, header.spacing("dy")?);
    let south_west = Vector2::new(
        header.center("xll", spacing.x)?,
        header.center("yll", spacing.y)?,
    );
    let placement = Placement::north_up(south_west, spacing, size);
    let no_data = header.get("nodata_value").or(header.get("nodata"));
    let grid = Grid {
        size,
        heights: heights(&mut words, size, no_data.unwrap_or(DEFAULT_NO_DATA))?,
        placement,
        system: stated_system(import).unwrap_or_else(|| guessed_system(&placement, size, import)),
    };
    grid.into_scene(import)
}

impl Header {
    fn read(words: &mut Words<'_>) -> Result<Self> {
        let mut values = HashMap::new();
        let key_of = |word: &[u8]| {
            KEYS.into_iter()
                .find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
        };
        while let Some(key) = key_of(words.peek()?) {
            words.take(key)?;
            if values
                .insert(key, words.parse("a number", number)?)
                .is_some()
            {
                return Err(words.place().malformed(format!("{key} is given twice")));
            }
        }
        let place = words.place();
        Ok(Self { values, place })
    }

    fn get(&self, key: &str) -> Option<f64> {
        self.values.get(key).copied()
    }

    fn need<T>(&self, value: Option<T>, wanted: &str) -> Result<T> {
        value.ok_or_else(|| self.place.malformed(format!("the header needs {wanted}")))
    }

    fn count(&self, key: &str) -> Result<u64> {
        let count = self
            .get(key)
            .filter(|&count| count >= 0.0 && count.fract() == 0.0);
        Ok(self.need(count, &format!("a whole number for {key}"))? as u64)
    }

    fn spacing(&self, key: &str) -> Result<f64> {
        let spacing = self.get(key).or(self.get("cellsize"));
        self.need(
            spacing.filter(|&it| it > 0.0),
            &format!("a positive cellsize or {key}"),
        )
    }

    /// One coordinate of the south-western cell's centre.
    fn center(&self, prefix: &str, spacing: f64) -> Result<f64> {
        let [corner, center] = ["corner", "center"].map(|end| format!("{prefix}{end}"));
        let from_corner = self.get(&corner).map(|corner| corner + spacing / 2.0);
        self.need(
            from_corner.xor(self.get(&center)),
            &format!("either {corner} or {center}"),
        )
    }
}

/// In some countries ArcGIS writes a decimal comma.
fn number(word: &[u8]) -> Option<f64> {
    let with_point = |&byte| if byte == b',' { b'.' } else { byte };
    real(word).or_else(|| real(&Vec::from_iter(word.iter().map(with_point))))
}

fn heights(words: &mut Words<'_>, size: Size, no_data: f64) -> Result<Vec<f64>> {
    let all = format!("the {} by {} heights", size.columns, size.rows);
    let wanted = format!("one of {all}");
    let mut heights = Vec::new();
    for _ in 0..size.cells() {
        let height = words.parse(&wanted, number)?;
        heights.push(if height == no_data { HOLE } else { height });
    }
    if !words.peek()?.is_empty() {
        let cause = format!(
            "expected the end after {all}, found {}",
            quoted(words.take("")?)
        );
        return Err(words.place().malformed(cause));
    }
    Ok(heights)
}

/// From a `.prj` file, in WKT or in ArcInfo's older form.
fn stated_system(import: &mut Import) -> Option<System> {
    let name = format!("{}.prj", import.file.file_stem()?.to_string_lossy());
    let path = import.locate(&name);
    let file = without_mark(import.open(&path).ok()?.take(PRJ_BYTES));
    let text = import.text(Place::File, read_whole(file).ok()?.trim_ascii());
    let capitals = text.to_ascii_uppercase();
    let says = |words: &[&str]| words.iter().any(|word| capitals.contains(word));
    let is_arc_info = capitals.starts_with("PROJECTION");
    // A projected system names the geographic one that it rests on.
    let units = if says(&["PROJCS", "PROJCRS", "LOCAL_CS"]) {
        Units::Lengths
    } else if says(&["GEOGCS", "GEOGCRS", "GEOGRAPHIC"]) {
        Units::Degrees
    } else if is_arc_info {
        Units::Lengths
    } else {
        import.warn(Place::File, format!("{} is not understood", quoted(name)));
        return None;
    };
    if says(&["FOOT", "FEET"]) {
        import.warn(Place::File, NOT_METRES);
    }
    let definition = (!is_arc_info).then_some(Definition::Wkt(text));
    Some(System::new(units, definition))
}

fn guessed_system(placement: &Placement, size: Size, import: &mut Import) -> System {
    let is_on_globe = |at: &Vector2<f64>| (-180.0..=360.0).contains(&at.x) && at.y.abs() <= POLE;
    if ![placement.first, placement.at(size.last())]
        .iter()
        .all(is_on_globe)
    {
        return System::default();
    }
    let (units, name) = match placement.steps.amax() {
        ..COARSEST_DEGREES => (Units::Degrees, "degrees"),
        _ => (Units::Lengths, "metres"),
    };
    let message = format!("with no .prj file to say, the grid is taken to be in {name}");
    import.warn(Place::File, message);
    System::new(units, None)
}
