//! Reads tables of points and sight lines, and keeps their extra columns, such as an id or a name.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::{Coordinates, Position};

use super::row::Row;
use super::schema::{ExtraColumns, Schema};
use super::segments::SEGMENT_SCHEMA;
use super::stream::{TableRows, parse_parallel};
use crate::error::Result;
use crate::{ReadError, Warning};

const POINT_SCHEMA: Schema = Schema {
    names: &["x", "y", "z"],
    optional: &[2],
    point_suffixes: &[""],
    extra_columns: ExtraColumns::Keep,
};

const SIGHT_LINE_SCHEMA: Schema = Schema {
    optional: &[2, 5],
    extra_columns: ExtraColumns::Keep,
    ..SEGMENT_SCHEMA
};

/// An iterator over the rows of a CSV table of points or sight lines. It reads the table on demand,
/// and ends after the first error.
///
/// [`read_points`] and [`read_sight_lines`] return this type. The methods named `further*` give
/// access to the table's extra columns, such as an id or a name.
pub struct Records<'a, T> {
    coordinates: Coordinates,
    extra_names: Vec<String>,
    extra_name_bytes: Vec<Vec<u8>>,
    rows: TableRows<BoxedRows<'a, T>>,
}

type BoxedRows<'a, T> = Box<dyn Iterator<Item = Result<Record<T>, ReadError>> + 'a>;

/// One row of [`Records`]: a point or a sight line, and the cells of the row's extra columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Record<T> {
    value: T,
    extra_cells: Box<[ExtraCell]>,
}

/// A cell of an extra column.
#[derive(Clone, Debug, PartialEq)]
struct ExtraCell {
    text: Box<str>,
    /// The cell's original bytes. They are stored only if they are not valid UTF-8.
    non_utf8_bytes: Option<Box<[u8]>>,
}

/// Reads points from CSV rows of `x,y` or `x,y,z`, and keeps any extra columns.
///
/// The header row is optional. A header may name the columns `lon,lat` or `easting,northing`
/// instead of `x,y`. [`Records::coordinates`] reports which kind of coordinates the table has.
/// Errors and warnings use `name` as the file's name.
///
/// ```
/// # use osgish_intersect::terrain::Coordinates;
/// let text = "name,lat,lon\nOrtler,46.51,10.54\n";
/// let mut points = osgish_io::read_points(text.as_bytes(), "peaks.csv");
/// assert_eq!(points.further_names(), ["name"]);
/// assert_eq!(points.coordinates(), Coordinates::LonLat);
///
/// let peak = points.next().expect("the table has one row")?;
/// assert_eq!(*peak.value(), [10.54, 46.51].into());
/// assert!(peak.further().eq(["Ortler"]));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
pub fn read_points<'a>(source: impl Read + 'a, name: impl AsRef<Path>) -> Records<'a, Position> {
    Records::read(source, name.as_ref().into(), &POINT_SCHEMA, |row| {
        parse_position(row, 0)
    })
}

/// Reads sight lines from CSV rows of `x0,y0,z0,x1,y1,z1` or `x0,y0,x1,y1`, and keeps any extra
/// columns.
///
/// The header row is optional. It may use any of the column names that [`read_points`] accepts. Add
/// the suffix 0 for the observer and 1 for the target, as in `lon0` and `lon1`. Errors and warnings
/// use `name` as the file's name.
///
/// If a row gives no z for the observer or the target, that end of the line is a [`Position`] with
/// no z. [`Terrain::sights`](osgish_intersect::terrain::Terrain::sights) takes the height of such
/// an end from the highest surface at its x and y.
pub fn read_sight_lines<'a>(
    source: impl Read + 'a,
    name: impl AsRef<Path>,
) -> Records<'a, LineSegment> {
    Records::read(source, name.as_ref().into(), &SIGHT_LINE_SCHEMA, |row| {
        let observer = parse_position(row, 0)?;
        let target = parse_position(row, 3)?;
        Ok(LineSegment::new(observer, target))
    })
}

/// Parses x, y and an optional z from the three columns that start at `x_column`.
fn parse_position(row: &Row, x_column: usize) -> Result<Position> {
    let x = row.number(x_column)?;
    let y = row.number(x_column + 1)?;
    let z_column = x_column + 2;
    if row.text(z_column).is_empty() {
        return Ok([x, y].into());
    }
    Ok([x, y, row.number(z_column)?].into())
}

impl<'a, T: Send + 'a> Records<'a, T> {
    fn read(
        source: impl Read + 'a,
        file: PathBuf,
        schema: &'static Schema,
        parse_value: fn(&Row) -> Result<T>,
    ) -> Self {
        let (layout, table) = parse_parallel(source, file, schema, move |row| {
            Ok(Record {
                value: parse_value(row)?,
                extra_cells: row.extra_cells().map(ExtraCell::new).collect(),
            })
        });
        let extra_name_bytes: Vec<Vec<u8>> = layout
            .extra_columns
            .into_iter()
            .map(|column| column.name)
            .collect();
        let extra_names = extra_name_bytes
            .iter()
            .map(|name| String::from_utf8_lossy(name).into_owned())
            .collect();
        Self {
            coordinates: layout.coordinates,
            extra_names,
            extra_name_bytes,
            rows: TableRows {
                rows: Box::new(table.rows),
                warnings: table.warnings,
            },
        }
    }
}

impl<T> Records<'_, T> {
    /// Returns the kind of coordinates that the header's names imply. Pass it to
    /// [`Terrain::with_coordinates`](osgish_intersect::terrain::Terrain::with_coordinates).
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Returns the names of the extra columns, as UTF-8.
    ///
    /// A column with no name is named after its position in the row, counted from 1, as in
    /// `column4`.
    #[doc(alias = "extra_column_names")]
    pub fn further_names(&self) -> &[String] {
        &self.extra_names
    }

    /// Returns the [names of the extra columns](Self::further_names) as bytes, in the table's own
    /// encoding. The exception is a table in UTF-16, whose text is converted to UTF-8.
    pub fn further_name_bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.extra_name_bytes.iter().map(Vec::as_slice)
    }

    /// Returns the warnings that have arisen since the last call. For example, skipping a row of
    /// totals gives a warning.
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
        f.debug_struct("Records")
            .field("further_names", &self.extra_names)
            .finish_non_exhaustive()
    }
}

impl<T> Record<T> {
    /// Returns the row's point or sight line.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// Returns the row's cells in the extra columns, in the order of [`Records::further_names`].
    ///
    /// The cells are decoded as UTF-8, and invalid bytes become U+FFFD. For a table in another
    /// encoding, use [`further_bytes`](Self::further_bytes).
    #[doc(alias = "extra_columns")]
    pub fn further(&self) -> impl Iterator<Item = &str> {
        self.extra_cells.iter().map(|cell| &*cell.text)
    }

    /// Returns the row's [cells in the extra columns](Self::further) as bytes, in the table's own
    /// encoding. The exception is a table in UTF-16, whose text is converted to UTF-8.
    pub fn further_bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.extra_cells.iter().map(ExtraCell::bytes)
    }
}

impl ExtraCell {
    fn new(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        Self {
            non_utf8_bytes: (text.as_bytes() != bytes).then(|| bytes.into()),
            text: text.into(),
        }
    }

    fn bytes(&self) -> &[u8] {
        self.non_utf8_bytes
            .as_deref()
            .unwrap_or(self.text.as_bytes())
    }
}
