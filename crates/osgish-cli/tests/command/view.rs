//! Tests of `osgish view` that open no window. `tests/window/` tests the window itself.

use tempfile::TempDir;

use crate::run_in;

#[cfg(feature = "viewer")]
#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = TempDir::new().unwrap();
    run_in(folder.path(), "view --record a.csv -o a.csv", "").assert_reports(2, "two outputs");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[cfg(feature = "viewer")]
#[test]
fn a_camera_path_is_checked_before_the_window_opens() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("lap.path"), "0 1 2 3 x").unwrap();
    for (arguments, status, message) in [
        ("view -p lap.path", 1, "lap.path:1"),
        ("view -p missing.path", 1, "missing.path"),
        ("view -p lap.path -o lap.path", 2, "would be overwritten"),
        (
            "view -p lap.path --record lap.path",
            2,
            "would be overwritten",
        ),
    ] {
        run_in(folder.path(), arguments, "").assert_reports(status, message);
    }
}

#[cfg(all(feature = "viewer", target_os = "linux"))]
#[test]
fn without_a_display_the_error_suggests_render_and_an_old_recording_is_kept() {
    let folder = TempDir::new().unwrap();
    let recording = folder.path().join("old.csv");
    std::fs::write(&recording, "old").unwrap();

    // Clearing the environment hides any X11 or Wayland display.
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_osgish"))
        .current_dir(&folder)
        .args(["view", "--record", "old.csv"])
        .env_clear()
        .output()
        .unwrap();

    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        stderr.contains("no display") && stderr.contains("osgish render"),
        "{stderr}"
    );
    assert_eq!(std::fs::read(&recording).unwrap(), b"old");
}

#[cfg(not(feature = "viewer"))]
#[test]
fn without_the_viewer_feature_the_error_explains_how_to_get_the_viewer() {
    let folder = TempDir::new().unwrap();
    for arguments in [
        "view",
        "view --help",
        "view --profile solid",
        "view demo:town --record lap.csv --eye -1,0,2",
    ] {
        let outcome = run_in(folder.path(), arguments, "");
        outcome.assert_reports(1, "cargo install --locked --path crates/osgish-cli");
        outcome.assert_reports(1, "--no-default-features");
    }
}
