//! Tests of event tables, which record keyboard and pointer input.

use osgish_io::read_events;
use osgish_manip::{Buttons, EventKind, Key, ScrollDirection};

#[test]
fn empty_pointer_and_button_cells_keep_their_previous_values() {
    let text = "time,event,x,y,buttons,key
0,push,0.5,-1,LR,
1,frame,,0.25,,
2,keydown,,,-,space
3,keyup,,,,\",\"
4,scroll,,,M,down
";

    let events: Vec<(f64, EventKind, [f64; 2], Buttons)> = read_events(text.as_bytes(), "e.csv")
        .map(Result::unwrap)
        .map(|event| {
            (
                event.time(),
                event.kind(),
                event.pointer().into(),
                event.buttons(),
            )
        })
        .collect();

    let left_and_right = Buttons::LEFT | Buttons::RIGHT;
    let expected = [
        (0.0, EventKind::Push, [0.5, -1.0], left_and_right),
        (1.0, EventKind::Frame, [0.5, 0.25], left_and_right),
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
    assert_eq!(events, expected);
}

#[test]
fn a_first_row_that_presses_the_x_key_is_not_mistaken_for_a_header() {
    let mut events = read_events(&b"0,keydown,,,,x"[..], "e.csv");

    let first = events.next().unwrap().unwrap();

    assert_eq!(first.kind(), EventKind::KeyDown(Key::Char('x')));
}

#[test]
fn an_invalid_event_is_an_error_that_names_the_column() {
    for (row, column) in [
        ("0,jump,,,,", "event"),
        ("soon,frame,,,,", "time"),
        ("0,push,,,X,", "buttons"),
        ("0,keydown,,,,", "key"),
    ] {
        let mut events = read_events(row.as_bytes(), "e.csv");

        let message = events.next().unwrap().unwrap_err().to_string();

        let expected = format!("e.csv:1: column {column}: expected");
        assert!(message.starts_with(&expected), "{message}");
    }
}

#[test]
fn events_are_read_in_any_encoding_and_with_decimal_commas() {
    let text = "\u{feff}Fahrt\r\nevent;time\r\nframe;0,5\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let gbk_and_latin1 = b"\xb3\xa1\xbe\xb0\ntime,event,note\n0.5,frame,caf\xe9";

    for bytes in [
        &utf16[..],
        gbk_and_latin1,
        b"0,5;frame",
        b"0.5,keydown,,,,;",
    ] {
        let times: Vec<f64> = read_events(bytes, "e.csv")
            .map(|event| event.unwrap().time())
            .collect();

        assert_eq!(times, [0.5]);
    }
}
