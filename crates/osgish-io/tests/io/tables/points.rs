//! Tests of point tables, and of the extra (non-coordinate) columns of points and sight lines.

use osgish_intersect::terrain::Position;
use osgish_io::read_sight_lines;

use super::{PointTable, parse_points};

#[test]
fn a_point_has_an_optional_z_and_keeps_its_extra_columns() {
    let without_z = Position::from([1.0, 2.0]);
    let with_z = Position::from([1.0, 2.0, 3.0]);
    let cases = [
        ("1,2", "", without_z, ""),
        ("1,2,3", "", with_z, ""),
        ("1,2,,", "", without_z, ""),
        ("1,2,mast", "column3", without_z, "mast"),
        ("1,2,3,7,\"a, b\"", "column4|column5", with_z, "7|a, b"),
        ("x,y,id\n1,2,3", "id", without_z, "3"),
        ("id,z,y,x,note\n007,3,2,1,", "id|note", with_z, "007|"),
        ("x,y,z,id\n1,2,,a", "id", without_z, "a"),
        ("Name;Lat;Lon\nÖtz;2,0;1", "Name", without_z, "Ötz"),
        ("easting,northing,height\n1,2,3", "", with_z, ""),
    ];
    for (text, extra_names, position, extra_cells) in cases {
        let expected = PointTable {
            extra_names: extra_names.into(),
            positions: vec![position],
            extra_cells: vec![extra_cells.into()],
        };

        assert_eq!(parse_points(text), Ok(expected), "{text:?}");
    }
}

#[test]
fn a_scan_with_spaces_reads_as_one_with_commas() {
    // The long table has several chunks.
    for (header, row_count) in [("", 1), ("x y z", 2), ("# x y z", 2), ("//X Y Z", 20_000)] {
        let rows = "  1.5   -2 3e1 \r\n".repeat(row_count);
        let expected = parse_points(&"1.5,-2,30\n".repeat(row_count)).unwrap();
        assert_eq!(parse_points(&format!("{header}\r\n{rows}")), Ok(expected));
    }
    assert_eq!(
        parse_points("My scan\n\nid y x\nA 2 1"),
        parse_points("id,y,x\nA,2,1")
    );
}

#[test]
fn a_scan_with_spaces_is_refused_if_its_names_or_its_cells_do_not_line_up() {
    assert!(parse_points("x (m) y (m) z (m)\n1 2 3").is_err());
    assert!(parse_points("id x y z\nA 1 2 3\n1 2 3").is_err());
    let error = parse_points("x y z\n1 2 3\n1 2 3 4").unwrap_err();
    assert!(error.contains(":3:") && error.contains("spaces"), "{error}");
}

#[test]
fn a_sight_line_keeps_its_extra_columns() {
    let mut records = read_sight_lines(&b"1,2,3,4,5,6,link 9"[..], "s.csv");

    let record = records.next().unwrap().unwrap();

    assert_eq!(record.value().end, [4.0, 5.0, 6.0].into());
    assert!(record.further().eq(["link 9"]));
}

#[test]
fn an_invalid_coordinate_is_an_error_rather_than_an_extra_cell() {
    let too_many_columns = format!("1,2{}", ",a".repeat(1002));
    let cases = [
        ("1,2\n3", "p.csv:2: "),
        ("1,2,3\n1,2,3m", "p.csv:2: column z: "),
        ("1,2,nan", "p.csv:1: column z: "),
        ("x,y\n1,2,3", "p.csv:2: "),
        (&too_many_columns, "p.csv: more than 1000 extra columns"),
    ];
    for (text, expected_start) in cases {
        let message = parse_points(text).unwrap_err();

        assert!(message.starts_with(expected_start), "{message}");
    }
}
