//! Tests of `osgish convert`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::{THROUGH_THE_BRIDGE, assert_column, column, numeric_column, run_in, stdout_of};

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

#[test]
fn optimizing_removes_nodes_and_keeps_the_hits_at_any_time() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str, input: &str| run_in(folder.path(), arguments, input).stdout;
    run("convert demo:town plain.osgb", "");
    run("convert demo:town --optimize fast.osgb", "");

    let node_count = |file| {
        let info: Value = serde_json::from_str(&run(&format!("info {file} --json"), "")).unwrap();
        info["nodes"].as_u64().unwrap()
    };
    assert!(node_count("fast.osgb") < node_count("plain.osgb"));

    let segments = format!("{THROUGH_THE_BRIDGE}5.6,27,8,5.6,27,-8\n");
    for time in [0, 7] {
        let hits = |file| {
            run(
                &format!("intersect {file} --segments - --time {time}"),
                &segments,
            )
        };
        let heights = numeric_column(&hits("plain.osgb"), "z");
        assert!(heights.len() > 3);
        assert_column(&hits("fast.osgb"), "z", &heights);
    }
}

#[test]
fn optimizing_keeps_a_transform_that_its_file_marks_as_dynamic() {
    let transform = |name, variance| {
        format!(
            "MatrixTransform {{ name {name} DataVariance {variance} \
             Matrix {{ 1 0 0 0  0 1 0 0  0 0 1 0  0 0 9 1 }} \
             Geode {{ ShapeDrawable {{ Box {{ Center 0 0 0 HalfLengths 1 1 1 }} }} }} }}"
        )
    };
    let (door, wall) = (transform("door", "DYNAMIC"), transform("wall", "STATIC"));
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("a.osg"),
        format!("Group {{ {door} {wall} }}"),
    )
    .unwrap();

    // The mark must also survive both of the formats that are written.
    for files in ["a.osg b.osgt", "b.osgt c.osgb", "c.osgb d.osgb --optimize"] {
        run_in(folder.path(), &format!("convert {files}"), "").assert_reports(0, "");
    }
    let scene = osgish::io::read(folder.path().join("d.osgb"))
        .unwrap()
        .scene;
    let transforms = scene.nodes().filter(|node| node.transform().is_some());
    let names: Vec<_> = transforms.map(|node| node.name()).collect();
    assert_eq!(names, [Some("door")]);
}
