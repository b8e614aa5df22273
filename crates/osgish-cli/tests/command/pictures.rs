//! `render`, and what `drive` does for the viewer.

use std::fs;

use tempfile::TempDir;

use crate::{assert_column, column, output, run, run_in};

#[test]
fn render_writes_a_picture_of_the_size_that_is_asked_for_on_any_number_of_threads() {
    let folder = TempDir::new().unwrap();
    let pictures = [1, 3].map(|threads| {
        let arguments = format!("render demo:town -o a.png --size 64x40 --threads {threads}");
        assert_eq!(
            run_in(folder.path(), &arguments, ""),
            (0, String::new(), String::new())
        );
        image::open(folder.path().join("a.png")).unwrap().to_rgb8()
    });
    assert_eq!(pictures[0].dimensions(), (64, 40));
    assert_eq!(pictures[0], pictures[1]);
}

#[test]
fn render_looks_straight_down_with_north_up_and_says_when_it_sees_nothing() {
    let folder = TempDir::new().unwrap();
    let render = |flags: &str| {
        let (_, _, errors) = run_in(
            folder.path(),
            &format!("render demo:town -o a.png --size 32x20 {flags}"),
            "",
        );
        (errors, fs::read(folder.path().join("a.png")).unwrap())
    };
    assert_eq!(
        render("--eye 0,0,200 --look 0,0,0"),
        render("--eye 0,0,200 --look 0,0,0 --up 0,1,0")
    );
    assert!(
        render("--eye 0,0,200 --look 0,0,300")
            .0
            .contains("nothing is in view")
    );
}

#[test]
fn a_picture_that_cannot_be_made_is_a_wrong_call() {
    let folder = TempDir::new().unwrap();
    for (arguments, cause) in [
        ("render demo:town", "--output"),
        ("render demo:town -o a.jpg", "only .png"),
        ("render demo:town -o a.png --size 0x5", "1 to 16384"),
        ("render demo:town -o a.png --size 99999x99999", "1 to 16384"),
        ("render demo:town -o a.png --size big", "800x600"),
        ("render demo:town -o a.png --fov 180", "field of view"),
        (
            "render demo:town -o a.png --eye 0,0,9 --look 0,0,0 --up 0,0,1",
            "no direction",
        ),
        ("drive demo:town --film a.mp4", "only .gif"),
        ("drive demo:town --plot a.png --probes a.png", "two outputs"),
    ] {
        let (status, _, errors) = run_in(folder.path(), arguments, "");
        assert!(
            status == 2 && errors.contains(cause),
            "{arguments}: {errors}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn drive_writes_a_path_a_plot_and_a_film() {
    let folder = TempDir::new().unwrap();
    let events = "0,place,,,,0 -9 1.5 0 0 1.5 0 0 1\n0,walk,0,1\n0,frame\n0.5,frame\n";
    let arguments = "drive demo:town --events - -o a.path --plot a.svg --film a.gif --size 32x20";
    assert_eq!(
        run_in(folder.path(), arguments, events),
        (0, String::new(), String::new())
    );
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    let path = osgish::io::read_camera_path(&read("a.path")[..], "a.path").unwrap();
    assert!(
        path.keys()
            .map(|(time, pose)| (time, pose.translation.y))
            .eq([(0.0, -9.0), (0.5, -6.75)])
    );
    assert!(
        String::from_utf8(read("a.svg"))
            .unwrap()
            .contains("ground probe")
    );
    assert!(read("a.gif").starts_with(b"GIF89a\x20\0\x14\0"));
}

#[test]
fn a_recording_needs_no_flags() {
    let moves = "0,push,0.3,0.2,L,\n0,frame\n0.5,frame\n1,frame\n";
    let flags =
        "--profile solid --height 2 --max-speed 3 --pitch absolute --eye 0,-9,2 --look 1,0,2";
    let commands = "0,profile,,,,solid\n0,set,,,,height 2\n0,set,,,,max-speed 3\n0,set,,,,pitch absolute\n\
        0,place,,,,0 -9 2 1 0 2 0 0 1\n";
    let by_flags = output(&format!("drive demo:town --events - {flags}"), moves);
    assert_eq!(
        output("drive demo:town --events -", &format!("{commands}{moves}")),
        by_flags
    );

    let masked = output(
        "drive demo:town --events -",
        &format!("0,set,,,,mask 0\n{moves}"),
    );
    assert_eq!(column(&masked, "contact"), ["idle", "air", "air"]);
    let (status, _, errors) = run("drive demo:town --events -", "2.5,set,,,,radius 9\n");
    assert!(
        status == 1 && errors.contains("standard input: the event at 2.5 s: a radius of 9"),
        "{errors}"
    );
}

#[test]
fn every_manipulator_has_a_lap_of_its_own() {
    for name in ["trackball", "orbit", "terrain", "firstperson", "flight"] {
        let table = output(&format!("drive demo:hills --manipulator {name}"), "");
        let [headings, places] = ["fx", "y"].map(|it| column(&table, it));
        assert!(
            headings[0] != headings[2160] || places[0] != places[2160],
            "{name}"
        );
        assert!(places[2160].parse::<f64>().unwrap().abs() < 1e4, "{name}");
    }
    let zoomed = output(
        "drive demo:town --manipulator orbit --events - --eye 0,-100,0 --look 0,0,0",
        "0,scroll,,,,down\n0,frame\n",
    );
    assert_column(&zoomed, "y", &[-90.0]);
}
