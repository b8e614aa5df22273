mod spreadsheets;
mod surveying;

use osgish_intersect::LineSegment;
use osgish_intersect::terrain::Position;
use osgish_io::{read_events, read_points, read_segments, read_sight_lines};
use osgish_manip::{Buttons, EventKind, Key, ScrollDirection};

fn segments(text: &str) -> Result<Vec<LineSegment>, String> {
    read_segments(text.as_bytes(), "s.csv")
        .map(|row| row.map_err(|error| error.to_string()))
        .collect()
}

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

#[test]
fn segments_are_the_same_however_the_table_was_saved() {
    let expected = vec![LineSegment::new([1.0, 2.0, 3.0], [4.0, 5.0, -0.5]); 2];
    for text in [
        "1,2,3,4,5,-0.5\n1,2,3,4,5,-5e-1",
        "\u{feff}x0,y0,z0,x1,y1,z1\r\n1,2,3,4,5,-.5\r\n\r\n,,,,,\r\n\"1\", 2 ,+3,4,5,-.5,\r\n",
        "ax,ay,az,bx,by,bz\r1,2,3,4,5,-.5\r1,2,3,4,5,-.5\r",
        "id,X1,Y1,Z1,X0,Y0,Z0\na,4,5,-.5,1,2,3\n\"b, too\",4,5,-.5,1,2,3\n",
        "1;2;3;4;5;-0,5\n1;2;3;4;5;−0.5",
        "1\t2\t3\t4\t5\t-0,5\n1,000\t2\t3\t4\t5\t-0,5",
        "1,\t2,\t3,\t4,\t5,\t-.5\n1,2,3,4,5,\"-0,5\"",
        "\u{feff}\u{feff}\u{feff}1,2,3,4,5,-.5\n1,2,3,4,5,-.5",
        "sep=|\n1|2|3|4|5|-.5\n1|2|3|4|5|-.5",
        "Rays, 2024\n;;\nRun;3\nz1 (m);y1;x1;z0;y0;x0\n-0,500;5;4;3;2;1\n-,5;5;4;3;2;1",
    ] {
        assert_eq!(segments(text), Ok(expected.clone()), "{text:?}");
    }
    for marks in 0..4 {
        assert_eq!(segments(&"\u{feff}".repeat(marks)), Ok(vec![]));
    }
}

#[test]
fn a_bad_row_is_an_error_that_names_its_line_and_cause() {
    let cases = [
        (
            "1,2,3x,4,5,6",
            r#"column z0: expected a finite number within ±1e100, found "3x""#,
        ),
        (
            "nan,2,3,4,5,6",
            r#"column x0: expected a finite number within ±1e100, found "nan""#,
        ),
        (
            "1,2,3,4,5",
            "expected 6 columns (x0,y0,z0,x1,y1,z1) between commas, found 5",
        ),
        (
            "0,1,2,3,4,5,6",
            "expected 6 columns (x0,y0,z0,x1,y1,z1) between commas, found 7",
        ),
        (
            "\"1,234\",2,3,4,5,6",
            r#"column x0: expected a number whose mark cannot be one between thousands (drop it, or add a 0), found "1,234""#,
        ),
        (
            "\"1.234,5\",2,3,4,5,6",
            r#"column x0: expected a number with no marks between its thousands, found "1.234,5""#,
        ),
        (
            "1,2,3,4,5,\"6\n1,2,3,4,5,6",
            "a quote on this line is not closed",
        ),
    ];
    for (row, cause) in cases {
        assert_eq!(segments(row), Err(format!("s.csv:1: {cause}")));
        assert_eq!(
            segments(&format!("1,2,3,4,5,6\r\n\r\n{row}\r\n")),
            Err(format!("s.csv:3: {cause}"))
        );
    }
    assert_eq!(
        segments("x1,y1,z1,x2,y2,z2\n"),
        Err("s.csv:1: the header must have one column named x0".into())
    );
}

#[test]
fn an_endless_row_is_refused() {
    let rows: Vec<_> = read_segments(std::io::repeat(b'1'), "s.csv").collect();
    assert!(
        matches!(&rows[..], [Err(error)] if error.to_string().contains("longer than the limit"))
    );
}

#[test]
fn an_event_keeps_the_pointer_and_buttons_that_it_leaves_empty() {
    let text = "time,event,x,y,buttons,key\n0,push,0.5,-1,LR,\n1,frame,,0.25,,\n2,keydown,,,-,space\n3,keyup,,,,\",\"\n4,scroll,,,M,down\n";
    let events = read_events(text.as_bytes(), "e.csv").map(Result::unwrap);
    let events: Vec<_> = events
        .map(|e| (e.time(), e.kind(), e.pointer().into(), e.buttons()))
        .collect();
    let expected = [
        (
            0.0,
            EventKind::Push,
            [0.5, -1.0],
            Buttons::LEFT | Buttons::RIGHT,
        ),
        (
            1.0,
            EventKind::Frame,
            [0.5, 0.25],
            Buttons::LEFT | Buttons::RIGHT,
        ),
        (
            2.0,
            EventKind::KeyDown(Key::Char(' ')),
            [0.5, 0.25],
            Buttons::empty(),
        ),
        (
            3.0,
            EventKind::KeyUp(Key::Char(',')),
            [0.5, 0.25],
            Buttons::empty(),
        ),
        (
            4.0,
            EventKind::Scroll(ScrollDirection::Down),
            [0.5, 0.25],
            Buttons::MIDDLE,
        ),
    ];
    assert_eq!(events, expected as [(_, _, [f64; 2], _); 5]);
}

#[test]
fn a_first_row_that_presses_the_key_x_is_no_header() {
    let first = read_events(&b"0,keydown,,,,x"[..], "e.csv")
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(first.kind(), EventKind::KeyDown(Key::Char('x')));
}

#[test]
fn a_bad_event_is_an_error_that_names_its_column() {
    for (row, column) in [
        ("0,jump,,,,", "event"),
        ("soon,frame,,,,", "time"),
        ("0,push,,,X,", "buttons"),
        ("0,keydown,,,,", "key"),
    ] {
        let error = read_events(row.as_bytes(), "e.csv")
            .next()
            .unwrap()
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("e.csv:1: column {column}: expected")),
            "{error}"
        );
    }
}

#[test]
fn a_long_table_keeps_its_order_its_header_and_its_line_numbers() {
    for end in ["\n", "\r\n", "\r", "\n\r\n"] {
        // The padding moves the cuts between the pieces over every part of a row and its end.
        for padding in 0..32 {
            let mut text = format!("z1,y1,x1,z0,y0,x0{}{end}", " ".repeat(padding));
            text.extend((10_000..24_000).map(|x| format!("0,0,0,0,0,{x}.000000000000{end}")));
            text += "0,0,0,0,0,oops";
            let mut rows: Vec<_> = read_segments(text.as_bytes(), "s.csv").collect();
            let line = 1 + 14_001 * end.replace("\r\n", "\n").len();
            let error = rows.pop().unwrap().unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("s.csv:{line}: column x0")),
                "{error}"
            );
            let starts = rows.into_iter().map(|row| row.unwrap().start.x);
            assert!(starts.eq((10_000..24_000).map(f64::from)));
        }
    }
}

#[test]
fn a_row_may_have_a_mebibyte_and_no_more() {
    let table = |bytes: usize| {
        format!(
            "1,2,3,4,5,6\n{}1,2,3,4,5,6\n1,2,3,4,5,6",
            " ".repeat(bytes - 11)
        )
    };
    assert_eq!(segments(&table(1 << 20)).map(|rows| rows.len()), Ok(3));
    let error = segments(&table((1 << 20) + 1)).unwrap_err();
    assert!(
        error.starts_with("s.csv:2: ") && error.contains("longer than the limit"),
        "{error}"
    );
}

#[test]
fn a_mark_before_three_digits_is_decimal_only_if_the_table_agrees() {
    let first = |text| segments(text).map(|rows| rows[0].start.x);
    assert_eq!(first("1,234;2;3;4;5;6"), Ok(1.234));
    assert_eq!(first("1.234;2;3;4;5;6"), Ok(1.234));
    for text in [
        "1.234;2,5;3;4;5;6",
        "1,234;2.5;3;4;5;6",
        "1,234\t2\t3\t4\t5\t6",
    ] {
        assert!(first(text).unwrap_err().contains("thousands"), "{text}");
    }
}

#[test]
fn only_what_is_above_a_header_is_a_title() {
    for (text, cause) in [
        ("l,2,3,4,5,6\n1,2,3,4,5,6", "s.csv:1: column x0"),
        ("l,2,3,4,5,6\nx0,y0,z0,x1,y1,z1", "s.csv:1: column x0"),
        ("Rays\n1,2,3,4,5,6", "only above a header"),
        (
            "Rays\n\nx0,y0,z0,x1,y1,z1\n1;2;3;4;5;6",
            "s.csv:4: expected 6 columns",
        ),
    ] {
        assert!(segments(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn events_are_read_in_any_encoding_and_with_decimal_commas() {
    let text = "\u{feff}Fahrt\r\nevent;time\r\nframe;0,5\r\n";
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let legacy = b"\xb3\xa1\xbe\xb0\ntime,event,note\n0.5,frame,caf\xe9";
    for bytes in [&utf16[..], legacy, b"0,5;frame", b"0.5,keydown,,,,;"] {
        let times = read_events(bytes, "e.csv").map(|event| event.unwrap().time());
        assert_eq!(Vec::from_iter(times), [0.5]);
    }
}

#[test]
fn the_specimens_are_sound() {
    for (name, bytes) in specimens() {
        assert!(match name {
            "events.csv" => read_events(&bytes[..], name).all(|row| row.is_ok()),
            "points.csv" => read_points(&bytes[..], name).all(|row| row.is_ok()),
            _ => read_segments(&bytes[..], name).all(|row| row.is_ok()),
        });
    }
}

/// The further names, and each row's position and further cells, with `|` between them.
fn points(text: &str) -> Result<(String, Vec<(Position, String)>), String> {
    let records = read_points(text.as_bytes(), "p.csv");
    let names = records.further_names().join("|");
    let rows = records.map(|row| {
        let row = row.map_err(|error| error.to_string())?;
        Ok((*row.value(), Vec::from_iter(row.further()).join("|")))
    });
    Ok((names, rows.collect::<Result<_, String>>()?))
}

#[test]
fn points_have_a_z_or_none_and_keep_their_further_columns() {
    let (place, point) = (Position::from([1.0, 2.0]), Position::from([1.0, 2.0, 3.0]));
    let cases = [
        ("1,2", "", place, ""),
        ("1,2,3", "", point, ""),
        ("1,2,,", "", place, ""),
        ("1,2,mast", "column3", place, "mast"),
        ("1,2,3,7,\"a, b\"", "column4|column5", point, "7|a, b"),
        ("x,y,id\n1,2,3", "id", place, "3"),
        ("id,z,y,x,note\n007,3,2,1,", "id|note", point, "007|"),
        ("x,y,z,id\n1,2,,a", "id", place, "a"),
        ("Name;Lat;Lon\nÖtz;2,0;1", "Name", place, "Ötz"),
        ("easting,northing,height\n1,2,3", "", point, ""),
    ];
    for (text, names, position, further) in cases {
        let expected = (names.into(), vec![(position, further.into())]);
        assert_eq!(points(text), Ok(expected), "{text:?}");
    }

    let mut lines = read_sight_lines(&b"1,2,3,4,5,6,link 9"[..], "s.csv");
    let line = lines.next().unwrap().unwrap();
    assert_eq!(line.value().end, [4.0, 5.0, 6.0].into());
    assert!(line.further().eq(["link 9"]));
}

#[test]
fn a_bad_point_is_an_error_and_never_a_further_cell() {
    let too_wide = format!("1,2{}", ",a".repeat(1002));
    let cases = [
        ("1,2\n3", "p.csv:2: "),
        ("1,2,3\n1,2,3m", "p.csv:2: column z: "),
        ("1,2,nan", "p.csv:1: column z: "),
        ("x,y\n1,2,3", "p.csv:2: "),
        (&too_wide, "p.csv: more than 1000 further columns"),
    ];
    for (text, start) in cases {
        let error = points(text).unwrap_err();
        assert!(error.starts_with(start), "{error}");
    }
}
