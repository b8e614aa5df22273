//! Tables as surveyors and GIS programs head them.

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::{Coordinates, Position};
use osgish_io::{read_points, read_sight_lines};

use super::{points, segments};

#[test]
fn a_header_says_what_the_numbers_are() {
    use Coordinates::{LonLat, Map, Scene};
    for (text, coordinates, has_z, copied) in [
        ("Y,X,height,elev\n2,1,3,3", Scene, false, "height|elev"),
        ("lon,lat,x,y\n8,9,1,2", Scene, false, "lon|lat"),
        ("Latitude,LNG,z,height\n2,1,3,9", LonLat, true, "height"),
        ("e,n,long,lat,height\n8,9,1,2,3", LonLat, true, "e|n"),
        ("POINT_Y,POINT_X\n2,1", Scene, false, ""),
        ("N_m,Easting_m\n2,1", Map, false, ""),
        ("lat_dd,lon_dd\n2,1", LonLat, false, ""),
        ("Pt,N,E,H\n7,2,1,3", Map, true, "Pt|H"),
        (
            "north (m),east (m),elev,Elevation\n2,1,9,3",
            Map,
            true,
            "elev|Elevation",
        ),
    ] {
        assert_eq!(
            read_points(text.as_bytes(), "p.csv").coordinates(),
            coordinates,
            "{text}"
        );
        let (names, rows) = points(text).unwrap();
        let expected = if has_z {
            Position::from([1.0, 2.0, 3.0])
        } else {
            [1.0, 2.0].into()
        };
        assert_eq!((&*names, rows[0].0), (copied, expected), "{text}");
    }
}

#[test]
fn sight_lines_may_lack_a_z_at_either_end() {
    let standing = LineSegment::new(Position::from([1.0, 2.0]), Position::from([4.0, 5.0]));
    let from_a_mast = LineSegment::new([1.0, 2.0, 3.0], standing.end);
    for (text, expected) in [
        ("1,2,4,5", standing),
        ("1,2,4,5,77,link", standing),
        ("1,2,,4,5,", standing),
        ("ax,ay,bx,by\n1,2,4,5", standing),
        ("N0,E0,N1,E1\n2,1,5,4", standing),
        ("lat1,lon1,lat2,lon2\n2,1,5,4", standing),
        ("lon0,lat0,elev0,lon1,lat1\n1,2,3,4,5", from_a_mast),
    ] {
        let line = read_sight_lines(text.as_bytes(), "s.csv")
            .next()
            .unwrap()
            .unwrap();
        assert_eq!(*line.value(), expected, "{text}");
    }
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
        let mut lines = read_sight_lines(text.as_bytes(), "s.csv");
        let error = lines.find_map(Result::err).expect(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_point_file_with_no_header_is_asked_for_one() {
    for text in [
        "101,50.0,20.0,3.0,IP\n105,51.0,21.0,3.0,IP",
        "1.0,50,20,,A\n2.0,51,21,7,B",
        "8,5,2,3\n9,5,2,3\n10,5,2,3\n1,5,2,3",
    ] {
        assert!(points(text).unwrap_err().contains("add a header"), "{text}");
    }
    for text in [
        "1,50,20\n2,51,21",
        "10.0,50,20,7\n20.0,51,21,7",
        "9,50,20,7\n4,51,21,7",
    ] {
        assert_eq!(points(text).map(|(_, rows)| rows.len()), Ok(2), "{text}");
    }
}

#[test]
fn plain_segments_are_never_taken_from_degrees() {
    let error = segments("lon0,lat0,height0,lon1,lat1,height1\n1,2,3,4,5,6").unwrap_err();
    assert!(error.contains("not in longitude and latitude"), "{error}");
}
