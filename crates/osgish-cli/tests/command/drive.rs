//! Tests of the tables that `osgish drive` prints. The plot and the film that the command writes
//! are tested in `pictures.rs`.
//!
//! The *lap* is the built-in route that the command follows by default. The *solid lap* is the lap
//! driven with `--profile solid`. A *probe* is one ray cast or shape cast made during the drive.

use std::fs;

use tempfile::TempDir;

use crate::{LAP_FRAMES, assert_column, column, numeric_column, run, run_in, stdout_of};

#[test]
fn each_frame_and_each_probe_has_a_row() {
    let folder = TempDir::new().unwrap();
    let events = "0,frame,0,0,L,\n0.2,frame,,,,\n0.2,keydown,,,,x\n1.2,frame,,,,\n";
    let arguments =
        "drive demo:town --events - --eye -3,55,20 --look -3,56,20 --height 2 --probes probes.csv";

    let cameras = run_in(folder.path(), arguments, events).stdout;
    assert!(cameras.starts_with("time,x,y,z,fx,fy,fz,ux,uy,uz,speed,contact\n"));
    assert_eq!(
        column(&cameras, "contact"),
        ["idle", "fall", "blocked+ground"]
    );
    assert_column(&cameras, "y", &[55.0, 55.8, 61.0]);
    assert_column(&cameras, "z", &[20.0, 2.0, 2.0]);
    assert_column(&cameras, "speed", &[0.0, 4.0, 0.0]);

    let probes = fs::read_to_string(folder.path().join("probes.csv")).unwrap();
    assert!(probes.starts_with("time,probe,x0,y0,z0,x1,y1,z1,hit,x,y,z,nx,ny,nz\n"));
    assert_eq!(
        column(&probes, "probe"),
        ["forward", "ground", "fall", "forward", "ground"]
    );
    assert_eq!(column(&probes, "hit"), ["0", "0", "1", "1", "1"]);
    assert_eq!(column(&probes, "nz"), ["", "", "1.0", "0.0", "1.0"]);
}

#[test]
fn the_profile_and_pitch_flags_take_effect() {
    let events = "0,keydown,,,,q\n0,frame,0,1,,\n9,frame,,,,\n";
    let cameras = stdout_of(
        "drive demo:town --events - --eye 3,55,1.5 --look 3,56,1.5 --profile osg2 --pitch absolute",
        events,
    );
    // The wall is at y = 66. OSG 2.4 stops 1.3 eye heights short of a wall, and the eye height is
    // 1.5, so the gap is 1.95.
    assert_column(&cameras, "y", &[55.0, 66.0 - 1.95]);
    assert_column(&cameras, "fz", &[0.0, -f64::sin(0.5)]);
}

#[test]
fn the_built_in_lap_stays_on_the_ground_in_both_demos_and_crosses_the_bridge() {
    for demo in ["hills", "town"] {
        let cameras = stdout_of(&format!("drive demo:{demo}"), "");
        assert_eq!(
            column(&cameras, "contact")[1..],
            ["ground"; LAP_FRAMES],
            "{demo}"
        );

        // The bridge's deck is at z = 4, and the eye is 1.5 above the ground.
        let crosses_bridge = column(&cameras, "z").contains(&"5.5");
        assert_eq!(crosses_bridge, demo == "town");
    }
}

#[test]
fn the_solid_lap_crosses_the_bridge_enters_the_door_climbs_the_stairs_and_returns() {
    let cameras = stdout_of("drive demo:town --profile solid", "");

    // Each waypoint is the eye's y and z. The search for each waypoint continues from the previous
    // waypoint, so their order is checked too.
    let bridge = (27.0, 5.5);
    let door = (66.0, 1.5);
    let upstairs = (76.0, 4.5);
    let mut eyes = numeric_column(&cameras, "y")
        .into_iter()
        .zip(numeric_column(&cameras, "z"));
    for (y, z) in [bridge, door, upstairs, door, bridge] {
        assert!(
            eyes.any(|(eye_y, eye_z)| (eye_y - y).abs() < 0.1 && (eye_z - z).abs() < 0.01),
            "the eye did not reach y = {y}, z = {z}"
        );
    }

    assert!(!cameras.contains("air"));
    assert!(!stdout_of("drive demo:hills --profile solid", "").contains("air"));
}

#[test]
fn the_solid_body_flags_take_effect() {
    let drive = |flags: &str, start: &str| {
        // Drive at full speed for one second.
        let events = "0,keydown,,,,q\n0,frame,0,1,,\n1,frame,,,,\n";
        let arguments = format!("drive demo:town --profile solid --events - {start} {flags}");
        stdout_of(&arguments, events)
    };
    let before_wall = "--eye 3,65,1.5 --look 3,66,1.5";
    let before_kerb = "--eye 7,0,1.5 --look 8,0,1.5";
    let before_ramp = "--eye 0,5,1.5 --look 0,6,1.5";
    let in_the_air = "--eye 0,0,9 --look 0,1,9";

    assert_column(&drive("--radius 0.5", before_wall), "y", &[65.0, 65.5]);
    assert_column(
        &drive("--max-speed 0.25", before_wall),
        "speed",
        &[0.0, 0.25],
    );
    assert_column(&drive("--gravity 2", in_the_air), "z", &[9.0, 8.0]);
    for (flags, start, contact) in [
        ("--step 0.2", before_kerb, "ground"),
        ("--step 0.1", before_kerb, "blocked+ground"),
        ("--slope 10", before_ramp, "blocked+ground"),
    ] {
        assert_eq!(column(&drive(flags, start), "contact"), ["idle", contact]);
    }
}

#[test]
fn the_solid_profile_prints_its_own_kinds_of_probe() {
    let folder = TempDir::new().unwrap();
    let arguments = "drive demo:town --profile solid --events - --probes - -o cameras.csv";
    let probes = run_in(folder.path(), arguments, "0,frame\n0.01,move\n0.01,frame\n").stdout;
    assert_eq!(column(&probes, "probe"), ["fall", "step", "height"]);
}

#[test]
fn a_drive_is_the_same_on_any_number_of_threads() {
    assert_eq!(
        stdout_of("drive demo:town --threads 1", ""),
        stdout_of("drive demo:town", "")
    );
}

#[test]
fn command_events_have_the_same_effect_as_flags() {
    let replay = "drive demo:town --events -";
    let moves = "0,push,0.3,0.2,L,\n0,frame\n0.5,frame\n1,frame\n";
    let flags =
        "--profile solid --height 2 --max-speed 3 --pitch absolute --eye 0,-9,2 --look 1,0,2";
    let commands = "0,profile,,,,solid\n\
                    0,set,,,,height 2\n\
                    0,set,,,,max-speed 3\n\
                    0,set,,,,pitch absolute\n\
                    0,place,,,,0 -9 2 1 0 2 0 0 1\n";
    let with_flags = stdout_of(&format!("{replay} {flags}"), moves);
    let with_commands = stdout_of(replay, &format!("{commands}{moves}"));
    assert_eq!(with_commands, with_flags);

    // A mask of 0 hides the ground.
    let masked = stdout_of(replay, &format!("0,set,,,,mask 0\n{moves}"));
    assert_eq!(column(&masked, "contact"), ["idle", "air", "air"]);

    // An invalid setting is reported with the event's time.
    run(replay, "2.5,set,,,,radius 9\n")
        .assert_reports(1, "standard input: the event at 2.5 s: a radius of 9");
}

#[test]
fn the_built_in_lap_moves_every_manipulator() {
    for name in ["trackball", "orbit", "terrain", "firstperson", "flight"] {
        let cameras = stdout_of(&format!("drive demo:hills --manipulator {name}"), "");
        let forward_x = column(&cameras, "fx");
        let eye_y = column(&cameras, "y");
        let has_turned = forward_x[0] != forward_x[LAP_FRAMES];
        let has_moved = eye_y[0] != eye_y[LAP_FRAMES];
        assert!(has_turned || has_moved, "{name}");
        assert!(
            eye_y[LAP_FRAMES].parse::<f64>().unwrap().abs() < 1e4,
            "{name}"
        );
    }
}

#[test]
fn a_scroll_event_zooms_the_orbit_manipulator() {
    let cameras = stdout_of(
        "drive demo:town --manipulator orbit --events - --eye 0,-100,0 --look 0,0,0",
        "0,scroll,,,,down\n0,frame\n",
    );
    assert_column(&cameras, "y", &[-90.0]);
}
