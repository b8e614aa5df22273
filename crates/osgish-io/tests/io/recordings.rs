//! What the viewer saves: events and camera paths.

use osgish_core::{Isometry3, Vector2, Vector3};
use osgish_intersect::LocalUp;
use osgish_io::{EventWriter, read_camera_path, read_events, write_camera_path};
use osgish_manip::*;

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let path = "0 1 2 3 0 0 0 1\n1.5 4 5 6 0 0.6 0 0.8\n";
    vec![("events.csv", recording()), ("a.path", path.into())]
}

fn events() -> Vec<Event> {
    use EventKind::{Drag, Frame, KeyDown, KeyUp, Move, Push, Release, Resize, Scroll};
    use Setting::{Gravity, Height, Mask, MaxSpeed, Pitch, Radius, SlopeDegrees, StepHeight};
    let mut input = Input::default();
    input.set_pointer(0.1 + 0.2, -1e-300);
    input.set_buttons(Buttons::LEFT | Buttons::RIGHT);
    let keys = [' ', ',', '"', 'é', '=']
        .map(Key::Char)
        .into_iter()
        .chain([Key::Up, Key::Left]);
    let kinds = [
        Frame,
        Move,
        Drag,
        Push,
        Release,
        Resize,
        Scroll(ScrollDirection::Down),
        KeyUp(Key::Down),
    ];
    let measures =
        [Height, Radius, StepHeight, SlopeDegrees, Gravity, MaxSpeed].map(|it| it(1.0 / 3.0));
    let modes = [
        Pitch(PitchMode::Incremental),
        Setting::LocalUp(LocalUp::Scene),
        Mask(0x8000_0001.into()),
    ];
    let place = Placement::new([6378137.1, 0.1, -0.0], [1.0, 2.0, 3.0], [0.0, 0.0, 2.0]).unwrap();
    let commands = [
        Command::Place(place),
        Command::Walk(Vector2::new(0.5, -4.0)),
    ];
    let commands = (commands.into_iter())
        .chain(measures.into_iter().chain(modes).map(Command::Set))
        .chain(DriveProfile::ALL.iter().copied().map(Command::Profile))
        .chain(
            ManipulatorKind::ALL
                .iter()
                .copied()
                .map(Command::Manipulator),
        );
    let events = kinds
        .into_iter()
        .chain(keys.map(KeyDown))
        .map(|it| input.event(1.234, it));
    commands
        .map(|it| input.command(1e-7, it))
        .chain(events)
        .collect()
}

fn recording() -> Vec<u8> {
    let mut writer = EventWriter::new(Vec::new()).unwrap();
    let mut consumed = Input::default().event(0.0, EventKind::Push);
    consumed.consume();
    (events().iter().chain([&consumed])).for_each(|event| writer.write(event).unwrap());
    writer.finish().unwrap()
}

#[test]
fn every_event_reads_back_to_the_last_digit() {
    let read = Result::<Vec<_>, _>::from_iter(read_events(&recording()[..], "e.csv"));
    assert_eq!(read.unwrap(), events());
}

#[test]
fn a_walk_does_not_move_the_pointer_and_a_setting_may_be_typed_as_its_flag() {
    let text = "0,move,0.5,0,,\n0,walk,1,-1,,\n0,walk,,0,,\n0,SET,,,, --Local-Up  z\n0,frame,,,,\n";
    let events = Vec::from_iter(read_events(text.as_bytes(), "e.csv").map(Result::unwrap));
    assert_eq!(events[2].command(), Some(&Command::Walk(Vector2::x())));
    assert_eq!(
        events[3].command(),
        Some(&Command::Set(Setting::LocalUp(LocalUp::Z)))
    );
    assert_eq!(events[4].pointer().coords, Vector2::new(0.5, 0.0));
}

#[test]
fn a_bad_command_names_its_line_and_what_it_could_be() {
    for (row, wanted) in [
        ("place,,,,1 2 3", "nine numbers"),
        ("place,,,,0 0 9 0 0 0 0 0 1", "make a pose"),
        ("place,,,,0 0 0 0 1 0 0 0 1 7", "nine numbers"),
        ("profile,,,,osg4", "one of osg2, osg3, solid"),
        ("manipulator,,,,", "one of trackball"),
        ("set,,,,colour red", "height, radius"),
        ("set,,,,height nan", "a value"),
        ("set,,,,\"height 1,500\"", "a value"),
        ("set,,,,mask 0x100000000", "a value"),
    ] {
        let text = format!("0,frame,,,,\n0,{row}\n");
        let error = read_events(text.as_bytes(), "e.csv")
            .find_map(Result::err)
            .unwrap()
            .to_string();
        assert!(
            error.starts_with("e.csv:2: column key") && error.contains(wanted),
            "{error}"
        );
    }
}

#[test]
fn a_path_is_written_as_osg_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    let (file, pose) = (
        folder.path().join("a.path"),
        Isometry3::translation(500000.125, 0.1, -3.0),
    );
    let path = AnimationPath::from_iter([(0.5, pose), (2.0, Isometry3::rotation(Vector3::x()))]);
    write_camera_path(&path, &file).unwrap();
    assert!(write_camera_path(&AnimationPath::from_iter([]), &file).is_err());
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(
        text.starts_with("0.5 500000.125 0.1 -3.0 0.0 0.0 0.0 1.0\n2.0 0.0 0.0 0.0 0.479")
            && text.ends_with('\n')
    );
    assert_eq!(read_camera_path(text.as_bytes(), &file).unwrap(), path);
}

#[test]
fn a_path_may_have_any_white_space_and_end_at_its_last_digit() {
    let text = "\u{feff}2\t4 0 0\r\n0 0 0 2\r\n\r\n0 0 0 0 0 0 0 1";
    let path = read_camera_path(text.as_bytes(), "a.path").unwrap();
    assert_eq!(
        path.pose_at(1.0),
        Some(Isometry3::translation(2.0, 0.0, 0.0))
    );
}

#[test]
fn a_damaged_path_names_the_place() {
    for (text, expected) in [
        (" \n", "a.path: there is no key"),
        (
            "0 0 0 0 0 0 0 1\n1 2 3",
            "a.path:2: expected a key's z, but the file ends here",
        ),
        (
            "0 0 0 nan 0 0 0 1",
            "a.path:1: expected a key's z, found \"nan\"",
        ),
        ("\n0 0 0 0 0 0 0 0", "a.path:2: a rotation is all zeros"),
    ] {
        assert_eq!(
            read_camera_path(text.as_bytes(), "a.path")
                .unwrap_err()
                .to_string(),
            expected
        );
    }
}
