//! Tests of `--time` and `--animation`, and of time passing in a drive.

use osgish::{Animator, Channel, Clip, Keyframes, Node, Scene, Shape, Transform};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_column, numeric_column, run, run_in, stdout_of};

const DOWN_THE_LIFT_SHAFT: &str = "5.6,27,8,5.6,27,-8\n";

/// Returns a folder with `box.glb` and `box.osgb`. The box's top is at z = 1. Its clip `1` raises
/// it by 1 each second, and its clip `sink` lowers it by 2 each second.
pub(crate) fn folder_with_animated_box() -> TempDir {
    let mut scene = Scene::new();
    let mover = Node::new(Transform::default()).with_name("box");
    let mover = scene.add(scene.root(), mover).unwrap();
    scene
        .add(mover, Shape::cuboid([1.0; 3]).build().unwrap())
        .unwrap();
    scene
        .node_mut(mover)
        .unwrap()
        .metadata_mut()
        .set_value("mass", 2.5);
    let clips = [("1", 4.0), ("sink", -8.0)].map(|(name, z)| {
        let keys = Keyframes::linear([(0.0, [0.0; 3]), (4.0, [0.0, 0.0, z])]).unwrap();
        Clip::new(name, [Channel::translation(mover, keys)])
    });
    let mut root = scene.node_mut(scene.root()).unwrap();
    root.add_update_callback(Animator::new(clips));

    let folder = TempDir::new().unwrap();
    for name in ["box.glb", "box.osgb"] {
        osgish::io::write(&scene, folder.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn a_clip_is_chosen_by_name_before_index_and_the_first_is_the_default() {
    let folder = folder_with_animated_box();
    for file in ["box.glb", "box.osgb"] {
        let height = |flags: &str| {
            run_in(
                folder.path(),
                &format!("height {file} --points -{flags}"),
                "0,0\n",
            )
        };
        assert_column(&height("").stdout, "z", &[1.0]);
        assert_column(&height(" --time 2").stdout, "z", &[3.0]);
        assert_column(&height(" --time 4000002").stdout, "z", &[3.0]);
        assert_column(&height(" --time 2 --animation 1").stdout, "z", &[3.0]);
        assert_column(&height(" --time 2 --animation 0").stdout, "z", &[3.0]);
        assert_column(&height(" --time 2 --animation sink").stdout, "z", &[-3.0]);
        height(" --animation 2").assert_reports(2, r#"the scene has ["1", "sink"]"#);
        height(" --time inf").assert_reports(2, "expected a finite number");
    }
    run("info demo:town --animation walk", "").assert_reports(2, "the scene has none");
}

#[test]
fn convert_keeps_the_motion_unless_it_is_given_a_time() {
    let folder = folder_with_animated_box();
    let info_after = |conversion: &str| -> Value {
        assert_eq!(run_in(folder.path(), conversion, "").status, 0);
        let info = run_in(folder.path(), "info out.osgt --json --time 3", "");
        serde_json::from_str(&info.stdout).unwrap()
    };
    let top = |info: &Value| info["bounds"]["max"][2].as_f64().unwrap().round();

    let moving = info_after("convert box.glb out.osgt");
    assert_eq!(top(&moving), 4.0);
    assert_eq!(moving["animations"], json!(["1", "sink"]));
    let still = info_after("convert box.glb out.osgt --time 1");
    assert_eq!(top(&still), 2.0);
    assert_eq!(still["animations"], json!([]));
    assert_eq!(still["values"][0]["values"], json!({"mass": 2.5}));
}

#[test]
fn the_towns_lift_rises_and_carries_the_solid_body() {
    let hits = stdout_of(
        "intersect demo:town --time 7 --hits nearest --segments -",
        DOWN_THE_LIFT_SHAFT,
    );
    assert_column(&hits, "z", &[4.0]);

    // The events start late, at the beginning of one of the lift's 16-second cycles.
    let frames: String = (0..=240)
        .map(|frame| format!("{},frame\n", 158.0 + f64::from(frame) / 30.0))
        .collect();
    let drive =
        "drive demo:town --profile solid --time 2 --eye 5.6,27,1.6 --look 5.6,30,1.6 --events -";
    let heights = numeric_column(&stdout_of(drive, &format!("time,event\n{frames}")), "z");
    assert!(
        (heights[240] - heights[30] - 3.9).abs() < 0.01,
        "{heights:?}"
    );
}
