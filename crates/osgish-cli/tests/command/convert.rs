//! Tests of `osgish convert`.

use std::fs;

use tempfile::TempDir;

use crate::{THROUGH_THE_BRIDGE, column, run_in, stdout_of};

#[test]
fn each_format_gives_the_same_hits_and_a_failed_conversion_keeps_the_old_file() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input);

    let original_hits = stdout_of("intersect demo:town --segments -", THROUGH_THE_BRIDGE);
    for name in ["a.osgb", "a.osgt", "a.GLB", "a.obj"] {
        assert_eq!(run(&format!("convert demo:town {name}"), "").status, 0);
        let hits = run(
            &format!("intersect {name} --segments -"),
            THROUGH_THE_BRIDGE,
        )
        .stdout;
        assert_eq!(
            column(&hits, "ratio"),
            column(&original_hits, "ratio"),
            "{name}"
        );
    }

    let old_bytes = fs::read(folder.path().join("a.osgb")).unwrap();
    let invalid_obj = "v 0 0 0\nf 1 2 3";
    for (arguments, status) in [
        ("convert a.osgb a.osgb", 2),     // The output is the input.
        ("convert - a.osgb", 1),          // The input is invalid.
        ("convert gone.obj a.fbx", 2),    // The output format is not supported.
        ("convert a.obj gone/a.osgb", 1), // The output folder does not exist.
    ] {
        assert_eq!(run(arguments, invalid_obj).status, status, "{arguments}");
    }
    assert_eq!(fs::read(folder.path().join("a.osgb")).unwrap(), old_bytes);
}
