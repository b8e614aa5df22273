//! Tables as spreadsheets save them.

use osgish_io::{read_points, read_segments};

use super::points;

#[test]
fn a_quoted_cell_keeps_its_line_breaks_wherever_the_text_is_cut() {
    for end in ["\n", "\r\n", "\r"] {
        for padding in 0..40 {
            let cell = format!("3,4,\"a\"{end}{end}5,6,b");
            let row = format!(
                "1,2,\"{}\"{end}7,8,12\" pipe{end}",
                cell.replace('"', "\"\"")
            );
            let text = format!(
                "x,y,\"two{end}lines{}\"{end}{}",
                " ".repeat(padding),
                row.repeat(4000)
            );
            let (name, rows) = points(&text).unwrap();
            assert_eq!((name, rows.len()), (format!("two{end}lines"), 8000));
            assert!(
                rows.chunks(2)
                    .all(|pair| pair[0].1 == cell && pair[1].1 == "12\" pipe")
            );
        }
    }
}

#[test]
fn lines_are_counted_through_quoted_cells() {
    let rows = "1,2,\"a\r\nb\"\r\n".repeat(20_000);
    let error = points(&format!("x,y,\"c\nd\"\r\n{rows}1,x,\"e\nf\"\r\n")).unwrap_err();
    assert!(error.starts_with("p.csv:40003: column y"), "{error}");
}

#[test]
fn a_stray_quote_takes_in_no_rows() {
    let many = "3,4,c\n".repeat(300_000);
    for rest in ["", "3,4,c\n", "3,4,\"nail\"\n5,6,d\n", &many] {
        let error = points(&format!("x,y,note\n1,2,a\n1,2,\"pipe\n{rest}")).unwrap_err();
        assert!(
            error.starts_with("p.csv:3: a quote") && error.contains("not closed"),
            "{error}"
        );
    }
}

#[test]
fn only_a_last_row_of_totals_is_passed_over() {
    let blank_pieces = ",,\n".repeat(100_000);
    for (ending, count, warning) in [
        (
            "Total,9,9\n".to_owned(),
            1,
            "p.csv:3: the last row is a total",
        ),
        (
            format!(" grand TOTAL : ,,\n{blank_pieces}"),
            1,
            "p.csv:3: the last row is a total",
        ),
        (",Total\n".to_owned(), 1, "p.csv:3: the last row is a total"),
        (
            format!("Total,9,9\n{blank_pieces}B,3,4\n"),
            3,
            "p.csv:3: a row that starts with Total is read",
        ),
        ("Total station,9,9\n".to_owned(), 2, ""),
    ] {
        let text = format!("name,x,y\nA,1,2\n{ending}");
        let mut records = read_points(text.as_bytes(), "p.csv");
        assert_eq!(
            records.by_ref().map(Result::unwrap).count(),
            count,
            "{warning}"
        );
        let warnings: String = records
            .take_warnings()
            .iter()
            .map(ToString::to_string)
            .collect();
        assert!(
            warnings.starts_with(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
    }
    let error = points(&format!("name,x,y\nTotal,,\n{blank_pieces}B,3,4\n")).unwrap_err();
    assert!(error.starts_with("p.csv:2: column x"), "{error}");

    let mut segments = read_segments(&b"1,2,3,4,5,6\nTotal,2,3,4,5,6\n"[..], "s.csv");
    assert_eq!(
        (
            segments.by_ref().map(Result::unwrap).count(),
            segments.take_warnings().len()
        ),
        (1, 1)
    );
}

#[test]
fn an_error_value_is_never_a_name_or_a_header() {
    for value in [
        "#N/A", "#DIV/0!", "#NAME?", "#NV", "#Н/Д", "Err:502", "#####",
    ] {
        for text in [
            format!("1,2,{value}\n3,4,5"),
            format!("{value},{value}\n3,4"),
        ] {
            let error = points(&text).unwrap_err();
            assert!(
                error.starts_with("p.csv:1: column") && error.contains(value),
                "{error}"
            );
        }
    }
}

#[test]
fn no_encoding_is_guessed() {
    let mut records = read_points(&b"x,y,\x96\xbc\n1,2,\x95\x5c\n"[..], "p.csv");
    assert!(records.further_name_bytes().eq([b"\x96\xbc"]));
    let record = records.next().unwrap().unwrap();
    assert!(record.further_bytes().eq([b"\x95\x5c"]) && record.further().eq(["\u{fffd}\\"]));
}

#[test]
fn an_error_value_of_capitals_alone_does_not_hide_z() {
    for value in ["#YOK", "#HIÁNYZIK", "#GETTING_DATA"] {
        assert!(
            points(&format!("1,2,{value}\n3,4,5"))
                .unwrap_err()
                .contains(value)
        );
    }
}
