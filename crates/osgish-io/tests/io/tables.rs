//! Tests of the readers for CSV tables of segments, events, points and sight lines.
//!
//! An *extra column* is a column that is not a coordinate, such as a name. The readers of points
//! and sight lines keep extra columns, and return them from `further` and `further_names`.

mod events;
mod points;
mod segments;
mod spreadsheets;
mod surveying;

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::Position;
use osgish_io::{read_events, read_points, read_segments};

/// Returns small valid tables. The name of each table says which reader accepts it.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let files = [
        ("segments.csv", "1,2,3,4,5,-5e-1\n\n\"1,5\",2,3,4,5,6\n"),
        (
            "segments.csv",
            "sep=;\r\nRays\r\nid;x1 (m);y1;z1;x0;y0;z0\r\n\"a;b\";4,5;5;6;1,234;2;3\r\n",
        ),
        (
            "events.csv",
            "time,event,x,y,buttons,key\n0,push,0.5,-1,LR,\n1,keydown,,,-,space\n2,frame\n",
        ),
        (
            "points.csv",
            "name,lat,lon,z\n\"a, b\",46.5,10.5,\nc,1,2,3\n",
        ),
        (
            "points.csv",
            "Pt,N,E,Elev,note\r\n1,2,3,4,\"a\r\nb\"\"\"\r\nTotal:,,,,\r\n",
        ),
        ("events.csv", "0,5\tscroll\t0\t0\tM\tdown\n1\tframe\n"),
    ];
    files.map(|(name, text)| (name, text.into())).into()
}

/// Reads a table of segments named `s.csv`. Returns the first error message if a row is invalid.
fn parse_segments(text: &str) -> Result<Vec<LineSegment>, String> {
    read_segments(text.as_bytes(), "s.csv")
        .map(|row| row.map_err(|error| error.to_string()))
        .collect()
}

/// The contents of a table of points.
#[derive(Debug, Default, PartialEq)]
struct PointTable {
    /// The names of the extra columns, joined with `|`.
    extra_names: String,
    /// The position in each row.
    positions: Vec<Position>,
    /// The extra cells of each row, joined with `|`.
    extra_cells: Vec<String>,
}

/// Reads a table of points named `p.csv`. Returns the first error message if a row is invalid.
fn parse_points(text: &str) -> Result<PointTable, String> {
    let records = read_points(text.as_bytes(), "p.csv");
    let mut table = PointTable {
        extra_names: records.further_names().join("|"),
        ..PointTable::default()
    };
    for record in records {
        let record = record.map_err(|error| error.to_string())?;
        let cells: Vec<_> = record.further().collect();
        table.positions.push(*record.value());
        table.extra_cells.push(cells.join("|"));
    }
    Ok(table)
}

#[test]
fn every_specimen_is_read_without_an_error() {
    for (name, bytes) in specimens() {
        let is_valid = match name {
            "events.csv" => read_events(&bytes[..], name).all(|row| row.is_ok()),
            "points.csv" => read_points(&bytes[..], name).all(|row| row.is_ok()),
            _ => read_segments(&bytes[..], name).all(|row| row.is_ok()),
        };
        assert!(is_valid, "{name}");
    }
}
