//! Tables whose further columns, such as an id or a name, are kept.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::Position;

use super::layout::{Columns, Further};
use super::rows::Row;
use super::segments::{self, segment};
use super::stream::parse_apart;
use crate::ReadError;
use crate::error::Result;

const POINTS: Columns = Columns {
    names: &["x", "y", "z"],
    other_names: &[
        &["lon", "lat", "height"],
        &["longitude", "latitude", "height"],
        &["long", "lat", "height"],
        &["lng", "lat", "height"],
        &["easting", "northing", "height"],
    ],
    required: 2,
    further: Further::Kept,
};

const SIGHT_LINES: Columns = Columns {
    further: Further::Kept,
    ..segments::COLUMNS
};

/// The rows of a table, read as they are asked for. The first error ends them.
pub struct Records<'a, T> {
    further_names: Vec<String>,
    rows: Box<dyn Iterator<Item = Result<Record<T>, ReadError>> + 'a>,
}

/// One row of [`Records`].
#[derive(Clone, Debug, PartialEq)]
pub struct Record<T> {
    value: T,
    /// Each ends with a line feed, which no cell has.
    further: String,
}

/// Reads rows of `x,y` or `x,y,z`, with or without a header, and keeps their further columns.
/// Errors call the source `name`.
///
/// ```
/// let text = "name,lat,lon\nOrtler,46.51,10.54\n";
/// let mut points = osgish_io::read_points(text.as_bytes(), "peaks.csv");
/// assert_eq!(points.further_names(), ["name"]);
/// let peak = points.next().expect("there is a row")?;
/// assert_eq!(*peak.value(), [10.54, 46.51].into());
/// assert!(peak.further().eq(["Ortler"]));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
pub fn read_points<'a>(source: impl Read + 'a, name: impl AsRef<Path>) -> Records<'a, Position> {
    Records::read(source, name.as_ref().into(), &POINTS, |row| {
        let (x, y) = (row.number(0)?, row.number(1)?);
        Ok(match row.text(2) {
            [] => [x, y].into(),
            _ => [x, y, row.number(2)?].into(),
        })
    })
}

/// As [`read_segments`](crate::read_segments), but keeps the further columns.
pub fn read_sight_lines<'a>(
    source: impl Read + 'a,
    name: impl AsRef<Path>,
) -> Records<'a, LineSegment> {
    Records::read(source, name.as_ref().into(), &SIGHT_LINES, segment)
}

impl<'a, T: Send + 'a> Records<'a, T> {
    fn read(
        source: impl Read + 'a,
        name: PathBuf,
        columns: &'static Columns,
        parse: fn(&Row) -> Result<T>,
    ) -> Self {
        let (layout, rows) = parse_apart(source, name, columns, move |row| {
            let (value, further) = (parse(row)?, row.further());
            Ok(Record { value, further })
        });
        Self {
            further_names: layout.further.into_iter().map(|(_, name)| name).collect(),
            rows: Box::new(rows),
        }
    }
}

impl<T> Records<'_, T> {
    /// Those of the header. A column that has none is `column` and its number, from 1.
    pub fn further_names(&self) -> &[String] {
        &self.further_names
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

    /// A cell for each of the [further names](Records::further_names).
    pub fn further(&self) -> impl Iterator<Item = &str> {
        self.further.split_terminator('\n')
    }
}
