//! Calls of `view` that open no window. `tests/window.rs` tests the window itself.

use tempfile::TempDir;

use crate::run_in;

#[cfg(feature = "viewer")]
#[test]
fn view_refuses_to_write_two_outputs_to_one_file() {
    let folder = TempDir::new().unwrap();
    let (status, _, errors) = run_in(folder.path(), "view --record a.csv -o a.csv", "");
    assert!(status == 2 && errors.contains("two outputs"), "{errors}");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[cfg(all(feature = "viewer", target_os = "linux"))]
#[test]
fn with_no_display_view_points_to_render_and_keeps_an_old_recording() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("old.csv"), "old").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_osgish"));
    let command = command
        .current_dir(&folder)
        .args(["view", "--record", "old.csv"]);
    let output = command.env_clear().output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        message.contains("no display") && message.contains("osgish render"),
        "{message}"
    );
    assert_eq!(
        std::fs::read(folder.path().join("old.csv")).unwrap(),
        b"old"
    );
}

#[cfg(not(feature = "viewer"))]
#[test]
fn without_the_viewer_any_call_of_view_says_how_to_get_it() {
    let folder = TempDir::new().unwrap();
    for arguments in [
        "view",
        "view --help",
        "view --profile solid",
        "view demo:town --record lap.csv --eye -1,0,2",
    ] {
        let (status, _, errors) = run_in(folder.path(), arguments, "");
        assert_eq!(status, 1, "{arguments}: {errors}");
        assert!(
            errors.contains("cargo install --locked --path crates/osgish-cli")
                && errors.contains("--no-default-features"),
            "{arguments}: {errors}"
        );
    }
}
