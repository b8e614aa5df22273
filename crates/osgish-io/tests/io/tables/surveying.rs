//! Tests of the column names and layouts that surveyors and GIS programs use.

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::{Coordinates, Position};
use osgish_io::{read_points, read_sight_lines};

use super::{parse_points, parse_segments};

#[test]
fn the_header_selects_the_coordinate_columns_and_the_kind_of_coordinates() {
    use Coordinates::{LonLat, Map, Scene};
    let without_z = Position::from([1.0, 2.0]);
    let with_z = Position::from([1.0, 2.0, 3.0]);

    for (text, coordinates, position, extra_names) in [
        ("Y,X,height,elev\n2,1,3,3", Scene, without_z, "height|elev"),
        ("lon,lat,x,y\n8,9,1,2", Scene, without_z, "lon|lat"),
        ("Latitude,LNG,z,height\n2,1,3,9", LonLat, with_z, "height"),
        ("e,n,long,lat,height\n8,9,1,2,3", LonLat, with_z, "e|n"),
        ("POINT_Y,POINT_X\n2,1", Scene, without_z, ""),
        ("N_m,Easting_m\n2,1", Map, without_z, ""),
        ("lat_dd,lon_dd\n2,1", LonLat, without_z, ""),
        ("Pt,N,E,H\n7,2,1,3", Map, with_z, "Pt|H"),
        (
            "north (m),east (m),elev,Elevation\n2,1,9,3",
            Map,
            with_z,
            "elev|Elevation",
        ),
    ] {
        let records = read_points(text.as_bytes(), "p.csv");
        let table = parse_points(text).unwrap();

        assert_eq!(records.coordinates(), coordinates, "{text}");
        assert_eq!(table.positions[0], position, "{text}");
        assert_eq!(table.extra_names, extra_names, "{text}");
    }
}

#[test]
fn z_is_optional_at_each_end_of_a_sight_line() {
    let without_z = LineSegment::new(Position::from([1.0, 2.0]), Position::from([4.0, 5.0]));
    let with_start_z = LineSegment::new([1.0, 2.0, 3.0], without_z.end);

    for (text, expected) in [
        ("1,2,4,5", without_z),
        ("1,2,4,5,77,link", without_z),
        ("1,2,,4,5,", without_z),
        ("ax,ay,bx,by\n1,2,4,5", without_z),
        ("N0,E0,N1,E1\n2,1,5,4", without_z),
        ("lat1,lon1,lat2,lon2\n2,1,5,4", without_z),
        ("lon0,lat0,elev0,lon1,lat1\n1,2,3,4,5", with_start_z),
    ] {
        let mut records = read_sight_lines(text.as_bytes(), "s.csv");

        let record = records.next().unwrap().unwrap();

        assert_eq!(*record.value(), expected, "{text}");
    }
}

#[test]
fn a_sight_line_table_with_ambiguous_columns_is_an_error() {
    for (text, cause) in [
        ("1,2,3,4,5\n1,2,3,4,5,6", "s.csv:1: "),
        ("1,2,3,4,5,#N/A", "#N/A"),
        (
            "lon_a,lat_a,lon_b,lat_b,h_a,h_b\n1,2,3,4,5,6",
            "not in the order",
        ),
        ("1,2,3,4,5,", "add a header"),
        ("1,5,5,9,9\n2,5,5,8,8", "add a header"),
    ] {
        let mut records = read_sight_lines(text.as_bytes(), "s.csv");

        let message = records.find_map(Result::err).expect(text).to_string();

        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_header_is_required_if_the_first_column_looks_like_point_numbers() {
    for text in [
        "101,50.0,20.0,3.0,IP\n105,51.0,21.0,3.0,IP",
        "1.0,50,20,,A\n2.0,51,21,7,B",
        "8,5,2,3\n9,5,2,3\n10,5,2,3\n1,5,2,3",
    ] {
        assert!(
            parse_points(text).unwrap_err().contains("add a header"),
            "{text}"
        );
    }
}

#[test]
fn no_header_is_required_if_the_first_column_looks_like_coordinates() {
    for text in [
        "1,50,20\n2,51,21",
        "10.0,50,20,7\n20.0,51,21,7",
        "9,50,20,7\n4,51,21,7",
    ] {
        let row_count = parse_points(text).map(|table| table.positions.len());

        assert_eq!(row_count, Ok(2), "{text}");
    }
}

#[test]
fn a_segment_table_in_longitude_and_latitude_is_rejected() {
    let text = "lon0,lat0,height0,lon1,lat1,height1\n1,2,3,4,5,6";

    let message = parse_segments(text).unwrap_err();

    assert!(
        message.contains("not in longitude and latitude"),
        "{message}"
    );
}
