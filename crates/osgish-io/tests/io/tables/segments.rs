//! Tests of segment tables, and of the CSV syntax that all tables share.

use osgish_intersect::LineSegment;
use osgish_io::read_segments;

use super::parse_segments;

#[test]
fn every_csv_dialect_gives_the_same_segments() {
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
        assert_eq!(parse_segments(text), Ok(expected.clone()), "{text:?}");
    }
}

#[test]
fn a_file_with_only_byte_order_marks_is_an_empty_table() {
    for count in 0..4 {
        assert_eq!(parse_segments(&"\u{feff}".repeat(count)), Ok(vec![]));
    }
}

#[test]
fn an_invalid_row_is_an_error_that_names_the_line_and_the_cause() {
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
            "expected 6 columns (x0,y0,z0,x1,y1,z1) separated by commas, found 5",
        ),
        (
            "0,1,2,3,4,5,6",
            "expected 6 columns (x0,y0,z0,x1,y1,z1) separated by commas, found 7",
        ),
        (
            "\"1,234\",2,3,4,5,6",
            r#"column x0: expected an unambiguous number (write 1234 for thousands, or 1.2340 for a decimal), found "1,234""#,
        ),
        (
            "\"1.234,5\",2,3,4,5,6",
            r#"column x0: expected a number with no thousands separators, found "1.234,5""#,
        ),
        (
            "1,2,3,4,5,\"6\n1,2,3,4,5,6",
            "a quote on this line is not closed",
        ),
    ];
    for (row, cause) in cases {
        let on_third_line = format!("1,2,3,4,5,6\r\n\r\n{row}\r\n");

        assert_eq!(parse_segments(row), Err(format!("s.csv:1: {cause}")));
        assert_eq!(
            parse_segments(&on_third_line),
            Err(format!("s.csv:3: {cause}"))
        );
    }
}

#[test]
fn a_header_without_a_required_column_is_an_error() {
    assert_eq!(
        parse_segments("x1,y1,z1,x2,y2,z2\n"),
        Err("s.csv:1: the header must have one column named x0".into())
    );
}

#[test]
fn an_endless_row_is_rejected() {
    let rows: Vec<_> = read_segments(std::io::repeat(b'1'), "s.csv").collect();

    assert!(
        matches!(&rows[..], [Err(error)] if error.to_string().contains("longer than the limit"))
    );
}

#[test]
fn a_long_table_keeps_its_row_order_header_and_line_numbers() {
    for (newline, lines_per_row) in [("\n", 1), ("\r\n", 1), ("\r", 1), ("\n\r\n", 2)] {
        // The reader splits a long table into chunks. Varying the padding makes a chunk end at
        // every possible byte of a row, including its line ending.
        for padding in 0..32 {
            let mut text = format!("z1,y1,x1,z0,y0,x0{}{newline}", " ".repeat(padding));
            text.extend((10_000..24_000).map(|x| format!("0,0,0,0,0,{x}.000000000000{newline}")));
            text += "0,0,0,0,0,oops";

            let mut rows: Vec<_> = read_segments(text.as_bytes(), "s.csv").collect();

            // The header and 14,000 valid rows come before the invalid row.
            let line = 1 + 14_001 * lines_per_row;
            let message = rows.pop().unwrap().unwrap_err().to_string();
            assert!(
                message.starts_with(&format!("s.csv:{line}: column x0")),
                "{message}"
            );
            let start_xs = rows.into_iter().map(|row| row.unwrap().start.x);
            assert!(start_xs.eq((10_000..24_000).map(f64::from)));
        }
    }
}

#[test]
fn a_row_is_limited_to_one_mebibyte() {
    const MAX_ROW_BYTES: usize = 1 << 20;
    let table_with_long_row = |row_bytes: usize| {
        let row = "1,2,3,4,5,6";
        let padding = " ".repeat(row_bytes - row.len());
        format!("{row}\n{padding}{row}\n{row}")
    };

    let at_limit = parse_segments(&table_with_long_row(MAX_ROW_BYTES));
    let over_limit = parse_segments(&table_with_long_row(MAX_ROW_BYTES + 1));

    assert_eq!(at_limit.map(|rows| rows.len()), Ok(3));
    let message = over_limit.unwrap_err();
    assert!(message.starts_with("s.csv:2: "), "{message}");
    assert!(message.contains("longer than the limit"), "{message}");
}

#[test]
fn a_number_is_rejected_if_its_comma_or_point_could_be_a_thousands_separator() {
    let first_number = |text| parse_segments(text).map(|rows| rows[0].start.x);

    // The comma or point is read as a decimal separator here, because the delimiter is a semicolon
    // and the table has no other fraction.
    assert_eq!(first_number("1,234;2;3;4;5;6"), Ok(1.234));
    assert_eq!(first_number("1.234;2;3;4;5;6"), Ok(1.234));

    // In these tables, the first number is ambiguous. Its comma or point may separate thousands,
    // because the second number or the tab delimiter suggests a different decimal separator.
    for text in [
        "1.234;2,5;3;4;5;6",
        "1,234;2.5;3;4;5;6",
        "1,234\t2\t3\t4\t5\t6",
    ] {
        assert!(
            first_number(text).unwrap_err().contains("thousands"),
            "{text}"
        );
    }
}

#[test]
fn title_lines_are_skipped_only_above_a_header() {
    for (text, cause) in [
        // A row with one mistyped number is an error, and is not mistaken for a title.
        ("l,2,3,4,5,6\n1,2,3,4,5,6", "s.csv:1: column x0"),
        ("l,2,3,4,5,6\nx0,y0,z0,x1,y1,z1", "s.csv:1: column x0"),
        // This table has a title but no header.
        ("Rays\n1,2,3,4,5,6", "only above a header"),
        // The title is skipped, and the error is in the row below the header.
        (
            "Rays\n\nx0,y0,z0,x1,y1,z1\n1;2;3;4;5;6",
            "s.csv:4: expected 6 columns",
        ),
    ] {
        assert!(parse_segments(text).unwrap_err().contains(cause), "{text}");
    }
}
