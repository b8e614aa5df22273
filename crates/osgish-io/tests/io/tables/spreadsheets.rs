//! Tests of tables saved by spreadsheets, with quoted cells, rows of totals and error values.

use osgish_io::{read_points, read_segments};

use super::parse_points;

#[test]
fn a_quoted_cell_keeps_its_line_breaks_across_chunk_boundaries() {
    for newline in ["\n", "\r\n", "\r"] {
        // The first row ends with a quoted cell whose lines look like rows. The second row ends
        // with an unquoted cell that contains a quotation mark.
        let cell = format!("3,4,\"a\"{newline}{newline}5,6,b");
        let escaped_cell = cell.replace('"', "\"\"");
        let two_rows = format!("1,2,\"{escaped_cell}\"{newline}7,8,12\" pipe{newline}");

        // The reader splits a long table into chunks, and the padding moves their boundaries.
        for padding in 0..40 {
            let header = format!("x,y,\"two{newline}lines{}\"{newline}", " ".repeat(padding));

            let table = parse_points(&(header + &two_rows.repeat(4000))).unwrap();

            assert_eq!(table.extra_names, format!("two{newline}lines"));
            assert_eq!(table.positions.len(), 8000);
            for pair in table.extra_cells.chunks(2) {
                assert_eq!(pair, [cell.as_str(), "12\" pipe"]);
            }
        }
    }
}

#[test]
fn line_numbers_include_the_line_breaks_in_quoted_cells() {
    let rows = "1,2,\"a\r\nb\"\r\n".repeat(20_000);
    let text = format!("x,y,\"c\nd\"\r\n{rows}1,x,\"e\nf\"\r\n");

    let message = parse_points(&text).unwrap_err();

    assert!(message.starts_with("p.csv:40003: column y"), "{message}");
}

#[test]
fn an_unclosed_quote_is_an_error_and_does_not_swallow_later_rows() {
    let many_rows = "3,4,c\n".repeat(300_000);

    for later_rows in ["", "3,4,c\n", "3,4,\"nail\"\n5,6,d\n", &many_rows] {
        let text = format!("x,y,note\n1,2,a\n1,2,\"pipe\n{later_rows}");

        let message = parse_points(&text).unwrap_err();

        assert!(message.starts_with("p.csv:3: a quote"), "{message}");
        assert!(message.contains("not closed"), "{message}");
    }
}

/// Returns enough blank rows to fill several of the chunks into which the reader splits a table.
fn many_blank_rows() -> String {
    ",,\n".repeat(100_000)
}

#[test]
fn a_row_of_totals_is_skipped_only_if_it_is_the_last_row() {
    let blank_rows = many_blank_rows();
    let skipped = Some("p.csv:3: the last row is a total");
    let not_skipped = Some("p.csv:3: a row that starts with Total is read");

    for (ending, expected_count, expected_warning) in [
        ("Total,9,9\n".to_owned(), 1, skipped),
        (format!(" grand TOTAL : ,,\n{blank_rows}"), 1, skipped),
        (",Total\n".to_owned(), 1, skipped),
        (format!("Total,9,9\n{blank_rows}B,3,4\n"), 3, not_skipped),
        ("Total station,9,9\n".to_owned(), 2, None),
    ] {
        let text = format!("name,x,y\nA,1,2\n{ending}");
        let mut records = read_points(text.as_bytes(), "p.csv");

        let count = records.by_ref().map(Result::unwrap).count();
        let warnings: String = records
            .take_warnings()
            .iter()
            .map(ToString::to_string)
            .collect();

        assert_eq!(count, expected_count, "{expected_warning:?}");
        match expected_warning {
            Some(start) => assert!(warnings.starts_with(start), "{warnings}"),
            None => assert_eq!(warnings, ""),
        }
    }
}

#[test]
fn a_row_of_totals_without_coordinates_is_an_error_if_more_rows_follow() {
    let text = format!("name,x,y\nTotal,,\n{}B,3,4\n", many_blank_rows());

    let message = parse_points(&text).unwrap_err();

    assert!(message.starts_with("p.csv:2: column x"), "{message}");
}

#[test]
fn a_row_of_totals_at_the_end_of_a_segment_table_is_skipped_with_a_warning() {
    let mut segments = read_segments(&b"1,2,3,4,5,6\nTotal,2,3,4,5,6\n"[..], "s.csv");

    assert_eq!(segments.by_ref().map(Result::unwrap).count(), 1);
    assert_eq!(segments.take_warnings().len(), 1);
}

#[test]
fn a_spreadsheet_error_value_is_not_mistaken_for_a_point_name_or_a_header() {
    for value in [
        "#N/A", "#DIV/0!", "#NAME?", "#NV", "#Н/Д", "Err:502", "#####",
    ] {
        for text in [
            format!("1,2,{value}\n3,4,5"),
            format!("{value},{value}\n3,4"),
        ] {
            let message = parse_points(&text).unwrap_err();

            assert!(message.starts_with("p.csv:1: column"), "{message}");
            assert!(message.contains(value), "{message}");
        }
    }
}

#[test]
fn an_all_capitals_error_value_in_the_z_column_is_an_error() {
    for value in ["#YOK", "#HIÁNYZIK", "#GETTING_DATA"] {
        let message = parse_points(&format!("1,2,{value}\n3,4,5")).unwrap_err();

        assert!(message.contains(value));
    }
}

#[test]
fn cells_that_are_not_utf8_keep_their_bytes() {
    let shift_jis = b"x,y,\x96\xbc\n1,2,\x95\x5c\n";

    let mut records = read_points(&shift_jis[..], "p.csv");

    assert!(records.further_name_bytes().eq([b"\x96\xbc"]));
    let record = records.next().unwrap().unwrap();
    assert!(record.further_bytes().eq([b"\x95\x5c"]));
    // The text of the cell is decoded as lossy UTF-8, with no guess at the real encoding.
    assert!(record.further().eq(["\u{fffd}\\"]));
}
