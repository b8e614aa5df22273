//! Tests of the two kinds of file that the viewer records: events and camera paths.

use std::fs;

use osgish_core::{Isometry3, Vector2, Vector3};
use osgish_intersect::LocalUp;
use osgish_io::{EventWriter, read_camera_path, read_events, write_camera_path};
use osgish_manip::*;

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let camera_path = "0 1 2 3 0 0 0 1\n1.5 4 5 6 0 0.6 0 0.8\n";
    vec![
        ("events.csv", sample_recording()),
        ("a.path", camera_path.into()),
    ]
}

/// Returns an event for each kind of command and input. The numbers need full precision, and some
/// of the keys need quoting in CSV.
fn sample_events() -> Vec<Event> {
    let placement =
        Placement::new([6378137.1, 0.1, -0.0], [1.0, 2.0, 3.0], [0.0, 0.0, 2.0]).unwrap();
    let settings = [
        Setting::Height(1.0 / 3.0),
        Setting::Radius(1.0 / 3.0),
        Setting::StepHeight(1.0 / 3.0),
        Setting::SlopeDegrees(1.0 / 3.0),
        Setting::Gravity(1.0 / 3.0),
        Setting::MaxSpeed(1.0 / 3.0),
        Setting::Pitch(PitchMode::Incremental),
        Setting::LocalUp(LocalUp::Scene),
        Setting::Mask(0x8000_0001.into()),
    ];
    let mut commands = vec![
        Command::Place(placement),
        Command::Walk(Vector2::new(0.5, -4.0)),
    ];
    commands.extend(settings.map(Command::Set));
    commands.extend(DriveProfile::ALL.iter().copied().map(Command::Profile));
    commands.extend(
        ManipulatorKind::ALL
            .iter()
            .copied()
            .map(Command::Manipulator),
    );

    let mut input_kinds = vec![
        EventKind::Frame,
        EventKind::Move,
        EventKind::Drag,
        EventKind::Push,
        EventKind::Release,
        EventKind::Resize,
        EventKind::Scroll(ScrollDirection::Down),
        EventKind::KeyUp(Key::Down),
    ];
    let character_keys = [' ', ',', '"', 'é', '='].map(Key::Char);
    input_kinds.extend(character_keys.map(EventKind::KeyDown));
    input_kinds.extend([Key::Up, Key::Left].map(EventKind::KeyDown));

    let mut input = Input::default();
    input.set_pointer(0.1 + 0.2, -1e-300);
    input.set_buttons(Buttons::LEFT | Buttons::RIGHT);

    let command_events = commands
        .into_iter()
        .map(|command| input.command(1e-7, command));
    let input_events = input_kinds.into_iter().map(|kind| input.event(1.234, kind));
    command_events.chain(input_events).collect()
}

/// Returns a recording of the sample events. The writer is also given an event that a handler has
/// already consumed, and must skip that event.
fn sample_recording() -> Vec<u8> {
    let mut consumed = Input::default().event(0.0, EventKind::Push);
    consumed.consume();

    let mut writer = EventWriter::new(Vec::new()).unwrap();
    for event in sample_events() {
        writer.write(&event).unwrap();
    }
    writer.write(&consumed).unwrap();
    writer.finish().unwrap()
}

fn parse_events(bytes: &[u8]) -> Vec<Event> {
    read_events(bytes, "e.csv").map(Result::unwrap).collect()
}

#[test]
fn every_event_is_read_back_exactly() {
    assert_eq!(parse_events(&sample_recording()), sample_events());
}

#[test]
fn a_walk_row_does_not_move_the_pointer_and_a_setting_may_be_spelt_like_its_flag() {
    let text = "0,move,0.5,0,,\n0,walk,1,-1,,\n0,walk,,0,,\n0,SET,,,, --Local-Up  z\n0,frame,,,,\n";

    let events = parse_events(text.as_bytes());

    let set_local_up = Command::Set(Setting::LocalUp(LocalUp::Z));
    // The second `walk` row has an empty x cell, so it keeps the x of the first `walk` row.
    assert_eq!(events[2].command(), Some(&Command::Walk(Vector2::x())));
    assert_eq!(events[3].command(), Some(&set_local_up));
    assert_eq!(events[4].pointer().coords, Vector2::new(0.5, 0.0));
}

#[test]
fn a_bad_command_is_an_error_that_gives_the_line_and_the_expected_value() {
    let cases = [
        ("place,,,,1 2 3", "nine numbers"),
        ("place,,,,0 0 9 0 0 0 0 0 1", "make a pose"),
        ("place,,,,0 0 0 0 1 0 0 0 1 7", "nine numbers"),
        ("profile,,,,osg4", "one of osg2, osg3, solid"),
        ("manipulator,,,,", "one of trackball"),
        ("set,,,,colour red", "height, radius"),
        ("set,,,,height nan", "a valid value"),
        ("set,,,,\"height 1,500\"", "a valid value"),
        ("set,,,,mask 0x100000000", "a valid value"),
    ];
    for (row, expected) in cases {
        let text = format!("0,frame,,,,\n0,{row}\n");

        let error = read_events(text.as_bytes(), "e.csv")
            .find_map(Result::err)
            .unwrap();

        let message = error.to_string();
        assert!(message.starts_with("e.csv:2: column key"), "{message}");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_camera_path_is_written_in_osgs_format_and_an_empty_path_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.path");
    let keys = [
        (0.5, Isometry3::translation(500000.125, 0.1, -3.0)),
        (2.0, Isometry3::rotation(Vector3::x())),
    ];
    let path: AnimationPath = keys.into_iter().collect();
    let empty_path: AnimationPath = [].into_iter().collect();

    write_camera_path(&path, &file).unwrap();
    assert!(write_camera_path(&empty_path, &file).is_err());

    let text = fs::read_to_string(&file).unwrap();
    assert!(text.starts_with("0.5 500000.125 0.1 -3.0 0.0 0.0 0.0 1.0\n2.0 0.0 0.0 0.0 0.479"));
    assert!(text.ends_with('\n'));
    assert_eq!(read_camera_path(text.as_bytes(), &file).unwrap(), path);
}

#[test]
fn a_camera_path_may_use_any_whitespace_and_needs_no_final_newline() {
    let text = "\u{feff}2\t4 0 0\r\n0 0 0 2\r\n\r\n0 0 0 0 0 0 0 1";

    let path = read_camera_path(text.as_bytes(), "a.path").unwrap();

    assert_eq!(
        path.pose_at(1.0),
        Some(Isometry3::translation(2.0, 0.0, 0.0))
    );
}

#[test]
fn a_damaged_camera_path_is_an_error_that_gives_the_location() {
    let cases = [
        (" \n", "a.path: the camera path has no keyframes"),
        (
            "0 0 0 0 0 0 0 1\n1 2 3",
            "a.path:2: expected a keyframe's z, but the file ends here",
        ),
        (
            "0 0 0 nan 0 0 0 1",
            "a.path:1: expected a keyframe's z, found \"nan\"",
        ),
        ("\n0 0 0 0 0 0 0 0", "a.path:2: a rotation is all zeros"),
    ];
    for (text, expected) in cases {
        let error = read_camera_path(text.as_bytes(), "a.path").unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}
