//! ESRI ASCII grids.

use std::collections::HashMap;

use nalgebra::Vector2;
use osgish_core::NodeId;

use super::grid::Grid;
use super::layout::{HOLE, Placement, Size};
use super::{prj, side_files};
use crate::Place;
use crate::error::{Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::text::parse_float;
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};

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

struct Header {
    values: HashMap<&'static str, f64>,
    /// Its last line.
    place: Place,
}

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut words = Tokenizer::new(source, 1, length_to_whitespace);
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
    let heights = heights(&mut words, size, no_data.unwrap_or(DEFAULT_NO_DATA))?;
    let system = prj::read(import)?
        .or_else(|| placement.guess_system(size, "no .prj file names its system", import));
    let grid = Grid {
        size,
        heights,
        scaling: side_files::auxiliary_metadata(import)?.scaling,
        placement,
        system: system.unwrap_or_default(),
    };
    grid.into_scene(import)
}

impl Header {
    fn read(words: &mut Tokenizer<'_>) -> Result<Self> {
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
    parse_float(word).or_else(|| parse_float(&Vec::from_iter(word.iter().map(with_point))))
}

fn heights(words: &mut Tokenizer<'_>, size: Size, no_data: f64) -> Result<Vec<f64>> {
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
