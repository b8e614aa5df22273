use std::io::Read;
use std::path::Path;

use osgish_intersect::LineSegment;

use super::columns::{Columns, Further};
use super::rows::Row;
use super::stream::{TableRows, parse_apart};
use crate::ReadError;
use crate::error::{ParseError, Result};

pub(super) const COLUMNS: Columns = Columns {
    names: &["x0", "y0", "z0", "x1", "y1", "z1"],
    optional: &[],
    suffixes: &["0", "1"],
    further: Further::Skipped,
};

/// Reads rows of `x0,y0,z0,x1,y1,z1`, with or without a header, as they are asked for.
///
/// A long table is parsed a little ahead, on the threads of the current rayon pool.
/// Errors call the source `name`, and the first one ends the rows.
pub fn read_segments(
    source: impl Read,
    name: impl AsRef<Path>,
) -> TableRows<impl Iterator<Item = Result<LineSegment, ReadError>>> {
    parse_apart(source, name.as_ref().into(), &COLUMNS, segment).1
}

fn segment(row: &Row) -> Result<LineSegment> {
    let point = |x| Ok::<_, ParseError>([row.number(x)?, row.number(x + 1)?, row.number(x + 2)?]);
    Ok(LineSegment::new(point(0)?, point(3)?))
}
