use std::io::Read;
use std::path::PathBuf;

use osgish_intersect::LineSegment;

use super::layout::Columns;
use super::stream::parse_apart;
use crate::ReadError;
use crate::error::Fault;

const COLUMNS: Columns = Columns {
    names: ["x0", "y0", "z0", "x1", "y1", "z1"],
    required: 6,
};

/// Reads rows of `x0,y0,z0,x1,y1,z1`, with or without a header, as they are asked for.
///
/// A long table is parsed a little ahead, on the threads of the current rayon pool.
/// Errors call the source `name`, and the first one ends the rows.
pub fn read_segments(
    source: impl Read,
    name: impl Into<PathBuf>,
) -> impl Iterator<Item = Result<LineSegment, ReadError>> {
    parse_apart(source, name.into(), &COLUMNS, |row| {
        let point = |x| Ok::<_, Fault>([row.number(x)?, row.number(x + 1)?, row.number(x + 2)?]);
        Ok(LineSegment::new(point(0)?, point(3)?))
    })
}
