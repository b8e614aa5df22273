//! Tables whose further columns, such as an id or a name, are kept.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::{Coordinates, Position};

use super::columns::{Columns, Further};
use super::rows::Row;
use super::segments;
use super::stream::{TableRows, parse_apart};
use crate::error::Result;
use crate::{ReadError, Warning};

const POINTS: Columns = Columns {
    names: &["x", "y", "z"],
    optional: &[2],
    suffixes: &[""],
    further: Further::Kept,
};

const SIGHT_LINES: Columns = Columns {
    optional: &[2, 5],
    further: Further::Kept,
    ..segments::COLUMNS
};

type BoxedRows<'a, T> = Box<dyn Iterator<Item = Result<Record<T>, ReadError>> + 'a>;

/// The rows of a table, read as they are asked for. The first error ends them.
pub struct Records<'a, T> {
    coordinates: Coordinates,
    further_names: Vec<String>,
    further_name_bytes: Vec<Vec<u8>>,
    rows: TableRows<BoxedRows<'a, T>>,
}

/// One row of [`Records`].
#[derive(Clone, Debug, PartialEq)]
pub struct Record<T> {
    value: T,
    further: Box<[Cell]>,
}

#[derive(Clone, Debug, PartialEq)]
struct Cell {
    text: Box<str>,
    /// The cell's bytes, if they are not those of the text.
    other_bytes: Option<Box<[u8]>>,
}

/// Reads rows of `x,y` or `x,y,z`, with or without a header, and keeps their further columns.
/// Errors call the source `name`.
///
/// A header may call the columns `lon,lat` or `easting,northing` too. Give the terrain
/// [the coordinates](Records::coordinates) that it names.
///
/// ```
/// # use osgish_intersect::terrain::Coordinates;
/// let text = "name,lat,lon\nOrtler,46.51,10.54\n";
/// let mut points = osgish_io::read_points(text.as_bytes(), "peaks.csv");
/// assert_eq!(points.further_names(), ["name"]);
/// assert_eq!(points.coordinates(), Coordinates::LonLat);
/// let peak = points.next().expect("there is a row")?;
/// assert_eq!(*peak.value(), [10.54, 46.51].into());
/// assert!(peak.further().eq(["Ortler"]));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
pub fn read_points<'a>(source: impl Read + 'a, name: impl AsRef<Path>) -> Records<'a, Position> {
    Records::read(source, name.as_ref().into(), &POINTS, |row| {
        position(row, 0)
    })
}

/// Reads rows of `x0,y0,z0,x1,y1,z1` or `x0,y0,x1,y1`, and keeps their further columns. A header
/// may use the names that [`read_points`] takes, each with a 0 or a 1 after it.
///
/// An end with no z is made of a [`Position`] with none, which
/// [`Terrain::sights`](osgish_intersect::terrain::Terrain::sights) stands on the highest surface.
pub fn read_sight_lines<'a>(
    source: impl Read + 'a,
    name: impl AsRef<Path>,
) -> Records<'a, LineSegment> {
    Records::read(source, name.as_ref().into(), &SIGHT_LINES, |row| {
        Ok(LineSegment::new(position(row, 0)?, position(row, 3)?))
    })
}

/// Reads the x, the y and any z that start at a column.
fn position(row: &Row, first: usize) -> Result<Position> {
    let x = row.number(first)?;
    let y = row.number(first + 1)?;
    Ok(match row.text(first + 2) {
        [] => [x, y].into(),
        _ => [x, y, row.number(first + 2)?].into(),
    })
}

impl<'a, T: Send + 'a> Records<'a, T> {
    fn read(
        source: impl Read + 'a,
        name: PathBuf,
        columns: &'static Columns,
        parse: fn(&Row) -> Result<T>,
    ) -> Self {
        let (layout, rows) = parse_apart(source, name, columns, move |row| {
            Ok(Record {
                value: parse(row)?,
                further: row.further().map(Cell::new).collect(),
            })
        });
        let names: Vec<Vec<u8>> = layout.further.into_iter().map(|(_, name)| name).collect();
        Self {
            coordinates: layout.coordinates,
            further_names: names
                .iter()
                .map(|name| Cell::new(name).text.into())
                .collect(),
            further_name_bytes: names,
            rows: TableRows {
                rows: Box::new(rows.rows),
                warnings: rows.warnings,
            },
        }
    }
}

impl<T> Records<'_, T> {
    /// Returns the coordinate frame that the header's names imply, for
    /// [`Terrain::with_coordinates`](osgish_intersect::terrain::Terrain::with_coordinates).
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Returns the further columns' names as UTF-8. An unnamed one is `column` and its number, from 1.
    pub fn further_names(&self) -> &[String] {
        &self.further_names
    }

    /// Returns the [further names](Self::further_names) byte for byte, in the table's own encoding.
    pub fn further_name_bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.further_name_bytes.iter().map(Vec::as_slice)
    }

    /// Returns the warnings since the last call, such as one for a skipped row of totals.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.rows.take_warnings()
    }
}

impl<T> Iterator for Records<'_, T> {
    type Item = Result<Record<T>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

impl<T> fmt::Debug for Records<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut records = f.debug_struct("Records");
        (records.field("further_names", &self.further_names)).finish_non_exhaustive()
    }
}

impl<T> Record<T> {
    /// What the table's own columns say.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// Returns a cell for each of the [further names](Records::further_names), as UTF-8. No other
    /// encoding is guessed: a byte that is not UTF-8 becomes U+FFFD.
    pub fn further(&self) -> impl Iterator<Item = &str> {
        self.further.iter().map(|cell| &*cell.text)
    }

    /// Returns the [further cells](Self::further) byte for byte, in the table's own encoding. Those
    /// of a table in UTF-16 are UTF-8.
    pub fn further_bytes(&self) -> impl Iterator<Item = &[u8]> {
        let cells = self.further.iter();
        cells.map(|cell| cell.other_bytes.as_deref().unwrap_or(cell.text.as_bytes()))
    }
}

impl Cell {
    fn new(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        Self {
            other_bytes: (text.as_bytes() != bytes).then(|| bytes.into()),
            text: text.into(),
        }
    }
}
