//! OSG's keys: wireframe, statistics, screenshot, pause and camera paths. Also a stalled frame.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use osgish::*;
use tempfile::TempDir;

use crate::harness::{SIZE_FLAG, STDERR_FILE, Window, xdotool};
use crate::pixels::{colors_differ, looks_like};

/// Returns the rows of a table that `-o` has written, without the last column.
fn numbers_in(table: &str) -> Vec<Vec<f64>> {
    let parse_row = |row: &str| row.split(',').map_while(|cell| cell.parse().ok()).collect();
    table.lines().skip(1).map(parse_row).collect()
}

#[test]
#[ignore = "needs a display"]
fn a_screenshot_is_what_the_window_shows_and_overwrites_nothing() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("screenshot-1.png"), "precious").unwrap();
    let window = Window::open(folder, "demo:hills --manipulator orbit");
    let reference = window.render(&format!("demo:hills {SIZE_FLAG}"));
    window.wait_to_see("the hills", |frame| looks_like(frame, &reference));

    // An odd width pads the rows of the GPU's buffer.
    xdotool(&format!("key h windowsize {} 333 320", window.id));
    window.wait_to_see("the new size", |frame| frame.width() == 333);
    sleep(Duration::from_millis(500));
    xdotool("key c");
    window.wait_for("the file's name", || {
        let stderr = window.read(STDERR_FILE);
        stderr.contains("saved screenshot-2.png").then_some(())
    });
    assert_eq!(window.read("screenshot-1.png"), "precious");
    let saved = image::open(window.path("screenshot-2.png")).unwrap();
    let saved = saved.to_rgb8();
    window.wait_to_see("the saved picture", |frame| *frame == saved);

    // The panel of statistics covers this pixel, and a notice of one line does not.
    xdotool("key alt+s");
    window.wait_to_see("the statistics", |frame| {
        colors_differ(frame.get_pixel(8, 35), saved.get_pixel(8, 35), 40)
    });
}

#[test]
#[ignore = "needs a display"]
fn a_session_with_a_pause_a_stall_and_a_path_replays_exactly() {
    // The driver rides a lift, so its height shows the scene's time.
    let keys = [0.0, 1000.0].map(|time| (time, Isometry3::translation(0.0, 0.0, time)));
    let rise = AnimationPathCallback::new(keys.into_iter().collect());
    let mut scene = Scene::new();
    let lift = Node::new(Transform::default()).with_update_callback(rise);
    let lift = scene.add(scene.root(), lift).unwrap();
    let floor = Shape::cuboid([900.0, 900.0, 0.5]).build().unwrap();
    scene.add(lift, floor).unwrap();
    let folder = TempDir::new().unwrap();
    io::write(&scene, folder.path().join("lift.osgt")).unwrap();
    fs::write(folder.path().join("in.path"), "0 7 8 90 0 0 0 1").unwrap();

    let flags = "lift.osgt --profile solid --path in.path --record input.csv -o live.csv";
    let mut window = Window::open(folder, flags);
    window.wait_to_see("a frame", |frame| frame.get_pixel(240, 160)[0] > 0);
    xdotool("sleep 0.5 key Z key z keydown w sleep 0.5");
    window.suspend_for(Duration::from_secs(3));
    xdotool("sleep 1 key alt+p sleep 1 key Pause sleep 1 keyup w key Escape");
    window.wait_for_success();
    window.check_replay("lift.osgt");

    let rows = numbers_in(&window.read("live.csv"));
    assert!((Vector3::from_row_slice(&rows[0][1..4]) - Vector3::new(7.0, 8.0, 90.0)).norm() < 1e-9);
    assert!(rows.windows(2).all(|pair| pair[1][0] - pair[0][0] < 0.501));

    // The lift has lost the time of the pause, but the driver walked on meanwhile.
    let recording = window.read("input.csv");
    let time_of = |event: &str| -> f64 {
        let row = recording.lines().find(|row| row.contains(event)).unwrap();
        row.split(',').next().unwrap().parse().unwrap()
    };
    let pause = time_of(",pause,")..time_of(",resume,");
    let last = rows.last().unwrap();
    let scene_time = last[0] - (pause.end - pause.start);
    assert!((last[3] - 2.0 - scene_time).abs() < 0.01, "{last:?}");
    let mut paused_rows = rows.iter().filter(|row| pause.contains(&row[0]));
    assert!(paused_rows.next().unwrap()[2] < paused_rows.next_back().unwrap()[2]);

    // Closing the window has saved the path that was being recorded.
    assert!(window.read(STDERR_FILE).contains("saved camera-1.path"));
    let path = io::read_camera_path(window.read("camera-1.path").as_bytes(), "").unwrap();
    let (_, end) = path.keys().next_back().unwrap();
    assert!((end.translation.y - last[2]).abs() < 1e-6);
}
