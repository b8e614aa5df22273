//! Reads tables of line segments.

use std::io::Read;
use std::path::Path;

use osgish_intersect::LineSegment;

use super::row::Row;
use super::schema::{ExtraColumns, Schema};
use super::stream::{TableRows, parse_parallel};
use crate::ReadError;
use crate::error::Result;

pub(super) const SEGMENT_SCHEMA: Schema = Schema {
    names: &["x0", "y0", "z0", "x1", "y1", "z1"],
    optional: &[],
    point_suffixes: &["0", "1"],
    extra_columns: ExtraColumns::Skip,
};

/// Reads line segments from CSV rows of `x0,y0,z0,x1,y1,z1`. The header row is optional.
///
/// The table is read on demand. A long table is parsed slightly ahead of the iterator, on the
/// threads of the current rayon pool.
///
/// The iterator ends after the first error. Errors and warnings use `name` as the file's name.
pub fn read_segments(
    source: impl Read,
    name: impl AsRef<Path>,
) -> TableRows<impl Iterator<Item = Result<LineSegment, ReadError>>> {
    let (_, rows) = parse_parallel(source, name.as_ref().into(), &SEGMENT_SCHEMA, parse_segment);
    rows
}

fn parse_segment(row: &Row) -> Result<LineSegment> {
    let start = [row.number(0)?, row.number(1)?, row.number(2)?];
    let end = [row.number(3)?, row.number(4)?, row.number(5)?];
    Ok(LineSegment::new(start, end))
}
