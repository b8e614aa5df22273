//! Tests of `osgish render`, and of the camera path, plot and film that `osgish drive` writes.

use std::fs;

use tempfile::TempDir;

use crate::run_in;

#[test]
fn a_picture_has_the_requested_size_and_is_the_same_on_any_number_of_threads() {
    let folder = TempDir::new().unwrap();
    let render = |threads: usize| {
        let arguments = format!("render demo:town -o a.png --size 64x40 --threads {threads}");
        run_in(folder.path(), &arguments, "").assert_silent_success();
        image::open(folder.path().join("a.png")).unwrap().to_rgb8()
    };

    let picture = render(1);
    assert_eq!(picture.dimensions(), (64, 40));
    assert_eq!(picture, render(3));
}

#[test]
fn a_view_straight_down_has_north_at_the_top_and_an_empty_view_gives_a_warning() {
    let folder = TempDir::new().unwrap();
    // Returns the warnings and the picture's bytes.
    let render = |flags: &str| {
        let arguments = format!("render demo:town -o a.png --size 32x20 {flags}");
        let warnings = run_in(folder.path(), &arguments, "").stderr;
        (warnings, fs::read(folder.path().join("a.png")).unwrap())
    };

    assert_eq!(
        render("--eye 0,0,200 --look 0,0,0"),
        render("--eye 0,0,200 --look 0,0,0 --up 0,1,0")
    );

    let (warnings, _) = render("--eye 0,0,200 --look 0,0,300");
    assert!(warnings.contains("nothing is in view"));
}

#[test]
fn invalid_picture_flags_are_usage_errors_and_write_no_file() {
    let folder = TempDir::new().unwrap();
    for (arguments, message) in [
        ("render demo:town", "--output"),
        ("render demo:town -o a.jpg", "only .png"),
        ("render demo:town -o a.png --size 0x5", "1 to 16384"),
        ("render demo:town -o a.png --size 99999x99999", "1 to 16384"),
        ("render demo:town -o a.png --size big", "800x600"),
        ("render demo:town -o a.png --fov 180", "field of view"),
        (
            "render demo:town -o a.png --eye 0,0,9 --look 0,0,0 --up 0,0,1",
            "the view direction is undefined",
        ),
        ("drive demo:town --film a.mp4", "only .gif"),
        ("drive demo:town --plot a.png --probes a.png", "two outputs"),
    ] {
        run_in(folder.path(), arguments, "").assert_reports(2, message);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn drive_writes_a_camera_path_a_plot_and_a_film() {
    let folder = TempDir::new().unwrap();
    let events = "0,place,,,,0 -9 1.5 0 0 1.5 0 0 1\n0,walk,0,1\n0,frame\n0.5,frame\n";
    let arguments = "drive demo:town --events - -o a.path --plot a.svg --film a.gif --size 32x20";
    run_in(folder.path(), arguments, events).assert_silent_success();
    let read = |name| fs::read(folder.path().join(name)).unwrap();

    let path = osgish::io::read_camera_path(&read("a.path")[..], "a.path").unwrap();
    let time_and_y: Vec<(f64, f64)> = path
        .keys()
        .map(|(time, pose)| (time, pose.translation.y))
        .collect();
    assert_eq!(time_and_y, [(0.0, -9.0), (0.5, -6.75)]);

    let plot = String::from_utf8(read("a.svg")).unwrap();
    assert!(plot.contains("ground probe"));

    // A GIF's signature is followed by its width and height, as little-endian `u16`s.
    assert!(read("a.gif").starts_with(b"GIF89a\x20\0\x14\0"));
}
