//! The command, as a user calls it.

mod calls;
mod paging;
mod pictures;
mod safety;
mod terrain;
mod view;

use std::fs;
use std::path::Path;
use std::process::Stdio;

use assert_cmd::Command;

const TRIANGLE: &str = "v 0 0 0\nv 6 0 0\nv 0 0 -8\nf 1 2 3\n";
const THROUGH_THE_BRIDGE: &str = "0,27,8,0,27,-8\n";

/// The exit status, standard output and standard error.
fn run_in(folder: &Path, arguments: &str, input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_osgish"));
    let output = command
        .current_dir(folder)
        .args(arguments.split(' '))
        .write_stdin(input)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn run(arguments: &str, input: &str) -> (i32, String, String) {
    run_in(Path::new("."), arguments, input)
}

#[track_caller]
fn output(arguments: &str, input: &str) -> String {
    let (status, output, errors) = run(arguments, input);
    assert_eq!(status, 0, "{errors}");
    output
}

fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = table.lines().map(|line| line.split(','));
    let index = rows
        .next()
        .unwrap()
        .position(|header| header == name)
        .unwrap();
    rows.map(|mut cells| cells.nth(index).unwrap()).collect()
}

#[track_caller]
fn assert_column(table: &str, name: &str, expected: &[f64]) {
    let found: Vec<f64> = column(table, name)
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect();
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{name}: {found:?}"
    );
}

#[test]
fn intersect_prints_hits_by_segment_and_ratio() {
    let input = format!("0,0,9,0,0,8\n{THROUGH_THE_BRIDGE}");
    let expected = "segment,ratio,x,y,z,nx,ny,nz,primitive,path
1,0.25,0.0,27.0,4.0,0.0,0.0,1.0,2,town/bridge
1,0.28125,0.0,27.0,3.5,0.0,0.0,-1.0,0,town/bridge
1,0.5,0.0,27.0,0.0,0.0,0.0,1.0,1,town/streets
";
    assert_eq!(output("intersect demo:town --segments -", &input), expected);
    for (flags, rows) in [("--hits nearest", 1), ("--hits any", 1), ("--mask 0x0", 0)] {
        assert_eq!(
            output(&format!("intersect demo:town --segments - {flags}"), &input)
                .lines()
                .count(),
            1 + rows
        );
    }
}

#[test]
fn a_long_input_keeps_its_numbering_on_any_number_of_threads() {
    let input = "0,0,9,0,0,8\n".repeat(70_000) + THROUGH_THE_BRIDGE;
    for threads in [1, 3] {
        let (_, table, errors) = run(
            &format!("intersect demo:town --segments - --threads {threads} --timing"),
            &input,
        );
        assert_eq!(column(&table, "segment"), ["70000"; 3]);
        assert!(
            errors.starts_with("timing load_s=")
                && errors.contains(" segments=70001 hits=3 build_cpu_s="),
            "{errors}"
        );
    }
}

#[test]
fn drive_prints_each_frame_and_each_probe() {
    let folder = tempfile::tempdir().unwrap();
    let events = "0,frame,0,0,L,\n0.2,frame,,,,\n0.2,keydown,,,,x\n1.2,frame,,,,\n";
    let arguments =
        "drive demo:town --events - --eye -3,55,20 --look -3,56,20 --height 2 --probes probes.csv";
    let (_, cameras, _) = run_in(folder.path(), arguments, events);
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
fn drive_takes_a_profile_and_a_pitch_mode() {
    let events = "0,keydown,,,,q\n0,frame,0,1,,\n9,frame,,,,\n";
    let cameras = output(
        "drive demo:town --events - --eye 3,55,1.5 --look 3,56,1.5 --profile osg2 --pitch absolute",
        events,
    );
    assert_column(&cameras, "y", &[55.0, 66.0 - 1.95]);
    assert_column(&cameras, "fz", &[0.0, -f64::sin(0.5)]);
}

#[test]
fn the_built_in_lap_keeps_to_the_ground_of_both_demos_and_crosses_the_bridge() {
    for demo in ["hills", "town"] {
        let cameras = output(&format!("drive demo:{demo}"), "");
        assert_eq!(column(&cameras, "contact")[1..], ["ground"; 2160], "{demo}");
        assert_eq!(column(&cameras, "z").contains(&"5.5"), demo == "town");
    }
}

#[test]
fn the_solid_lap_goes_over_the_bridge_in_at_the_door_up_the_stairs_and_back() {
    let cameras = output("drive demo:town --profile solid", "");
    let [y, z] = ["y", "z"].map(|name| {
        column(&cameras, name)
            .iter()
            .map(|cell| cell.parse::<f64>().unwrap())
            .collect::<Vec<_>>()
    });
    let mut eyes = y.into_iter().zip(z);
    let sights = [
        (27.0, 5.5),
        (66.0, 1.5),
        (76.0, 4.5),
        (66.0, 1.5),
        (27.0, 5.5),
    ];
    for sight in sights {
        assert!(
            eyes.any(|(y, z)| (y - sight.0).abs() < 0.1 && (z - sight.1).abs() < 0.01),
            "{sight:?}"
        );
    }
    assert!(!cameras.contains("air"));
    assert!(!output("drive demo:hills --profile solid", "").contains("air"));
}

#[test]
fn the_solid_profile_takes_its_measures_and_prints_its_probes() {
    let drive = |flags: &str, start: &str| {
        let events = "0,keydown,,,,q\n0,frame,0,1,,\n1,frame,,,,\n";
        output(
            &format!("drive demo:town --profile solid --events - {start} {flags}"),
            events,
        )
    };
    let at_a_wall = "--eye 3,65,1.5 --look 3,66,1.5";
    assert_column(&drive("--radius 0.5", at_a_wall), "y", &[65.0, 65.5]);
    assert_column(&drive("--max-speed 0.25", at_a_wall), "speed", &[0.0, 0.25]);
    assert_column(
        &drive("--gravity 2", "--eye 0,0,9 --look 0,1,9"),
        "z",
        &[9.0, 8.0],
    );
    for (flags, start, contact) in [
        ("--step 0.2", "--eye 7,0,1.5 --look 8,0,1.5", "ground"),
        (
            "--step 0.1",
            "--eye 7,0,1.5 --look 8,0,1.5",
            "blocked+ground",
        ),
        (
            "--slope 10",
            "--eye 0,5,1.5 --look 0,6,1.5",
            "blocked+ground",
        ),
    ] {
        assert_eq!(column(&drive(flags, start), "contact"), ["idle", contact]);
    }
    let folder = tempfile::tempdir().unwrap();
    let arguments = "drive demo:town --profile solid --events - --probes - -o cameras.csv";
    let (_, probes, _) = run_in(folder.path(), arguments, "0,frame\n0.01,move\n0.01,frame\n");
    assert_eq!(column(&probes, "probe"), ["fall", "step", "height"]);
}

#[test]
fn info_prints_totals_and_warnings() {
    let (_, json, errors) = run(
        "info - --json --no-paging",
        &format!("{TRIANGLE}usemtl red\n"),
    );
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let expected = serde_json::json!({
        "nodes": 3, "coordinate_system": null,
        "triangles": 1,
        "bounds": { "min": [0.0, 0.0, 0.0], "max": [6.0, 8.0, 0.0] },
        "sphere": { "center": [3.0, 4.0, 0.0], "radius": 5.0 },
        "warnings": ["standard input:5: the material \"red\" is missing"],
    });
    assert_eq!(
        (json, &*errors),
        (
            expected,
            "warning: standard input:5: the material \"red\" is missing\n"
        )
    );
    assert!(
        output("info demo:town", "")
            .contains("    Drawable  \"tower\"  12 triangles  (shared, as above)\n")
    );
}

#[test]
fn a_name_from_a_file_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("a.obj"),
        format!("g =1+1,\"x\"\x1b[2J\n{TRIANGLE}"),
    )
    .unwrap();
    let (_, hits, _) = run_in(
        folder.path(),
        "intersect a.obj --segments -",
        "0.2,0.2,1,0.2,0.2,-1",
    );
    assert!(hits.ends_with(",0,\"'=1+1,\"\"x\"\"\x1b[2J\"\n"), "{hits}");
    let (_, tree, _) = run_in(folder.path(), "info a.obj", "");
    assert!(
        tree.contains(r"\u{1b}[2J") && !tree.contains('\x1b'),
        "{tree}"
    );
}

#[test]
fn bad_input_is_status_1_and_a_wrong_call_is_2() {
    let cases = [
        ("info nowhere.obj", 1, "error: nowhere.obj: "),
        (
            "intersect demo:town --segments -",
            1,
            "error: standard input:1: expected 6 columns",
        ),
        (
            "drive demo:town --events nowhere.csv",
            1,
            "error: nowhere.csv: ",
        ),
        ("info demo:moon", 2, "demo:hills or demo:town"),
        ("info demo:town --mask 0x100000000", 2, "32 bits"),
        ("intersect - --segments -", 2, "only one input"),
        (
            "intersect demo:town --segments - --threads 0",
            2,
            "--threads",
        ),
        ("drive demo:town --eye 0,0,1", 2, "--look"),
        (
            "drive demo:town --eye 0,0,1 --look 0,0,9",
            2,
            "no direction",
        ),
        ("drive demo:town --height -1", 2, "height"),
        ("drive demo:town --height 1e308", 2, "height"),
        (
            "drive demo:town --radius 1",
            2,
            "--radius needs --profile solid",
        ),
        ("drive demo:town --profile solid --radius 0", 2, "radius"),
        ("drive demo:town --profile solid --slope nan", 2, "slope"),
        (
            "drive demo:town --profile solid --step 2",
            2,
            "above the eye",
        ),
        ("drive demo:town --probes -", 2, "two outputs"),
        (
            "drive demo:town --probes ./p.csv -o p.csv",
            2,
            "two outputs",
        ),
    ];
    for (arguments, expected, cause) in cases {
        let (status, output, errors) = run(arguments, "1,2,3\n");
        assert!(
            status == expected && errors.contains(cause),
            "{arguments}: {status} {errors}"
        );
        assert_eq!(output, "", "{arguments}");
    }
}

#[test]
fn an_output_file_is_replaced_only_by_a_whole_one_and_never_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let hits = folder.path().join("hits.csv");
    let attempt = |segments: &str, input: &str| {
        let arguments = format!("intersect demo:town --segments {segments} -o hits.csv");
        let (status, ..) = run_in(folder.path(), &arguments, input);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        (status, fs::read_to_string(&hits).unwrap().lines().count())
    };
    assert_eq!(attempt("-", THROUGH_THE_BRIDGE), (0, 4));
    assert_eq!(attempt("-", "oops"), (1, 4));
    assert_eq!(attempt("./hits.csv", ""), (2, 4));
    assert_eq!(attempt("-", ""), (0, 1));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_osgish"));
    command
        .args(["drive", "demo:hills"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn what_is_printed_before_a_late_error_does_not_depend_on_the_threads() {
    let input = THROUGH_THE_BRIDGE.repeat(20_000) + "oops\n";
    for threads in [1, 3] {
        let arguments = format!("intersect demo:town --segments - --hits any --threads {threads}");
        let (status, table, errors) = run(&arguments, &input);
        assert_eq!((status, table.lines().count()), (1, 1 + 16_384));
        assert!(errors.contains(":20001: "), "{errors}");
    }
}

#[test]
fn convert_writes_each_format_and_spares_what_it_must() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input);
    let ratios = |table: &str| column(table, "ratio").join(" ");
    let expected = ratios(&output(
        "intersect demo:town --segments -",
        THROUGH_THE_BRIDGE,
    ));
    for name in ["a.osgb", "a.osgt", "a.GLB", "a.obj"] {
        assert_eq!(run(&format!("convert demo:town {name}"), "").0, 0);
        let (_, hits, _) = run(
            &format!("intersect {name} --segments -"),
            THROUGH_THE_BRIDGE,
        );
        assert_eq!(ratios(&hits), expected, "{name}");
    }
    let old = fs::read(folder.path().join("a.osgb")).unwrap();
    let calls = [
        ("a.osgb a.osgb", 2),
        ("- a.osgb", 1),
        ("gone.obj a.fbx", 2),
        ("a.obj gone/a.osgb", 1),
    ];
    for (call, status) in calls {
        assert_eq!(
            run(&format!("convert {call}"), "v 0 0 0\nf 1 2 3").0,
            status,
            "{call}"
        );
    }
    assert_eq!(fs::read(folder.path().join("a.osgb")).unwrap(), old);
}

#[test]
fn info_gives_a_surveys_origin_and_heeds_the_up_axis() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input).1;
    fs::create_dir_all(folder.path().join("Data/Tile")).unwrap();
    run("convert - Data/Tile/Tile.osgb --up-axis Z", TRIANGLE);
    let xml = "<ModelMetadata><SRS>EPSG:4547</SRS><SRSOrigin>501027.524,2488718.808,0</SRSOrigin></ModelMetadata>";
    fs::write(folder.path().join("metadata.xml"), xml).unwrap();
    let text = run("info .", "");
    assert!(
        text.contains("bounds     (0, 0, -8) to (6, 0, 0)\n"),
        "{text}"
    );
    assert!(
        text.ends_with("system     EPSG:4547\norigin     (501027.524, 2488718.808, 0)\n"),
        "{text}"
    );
    let json: serde_json::Value = serde_json::from_str(&run("info . --json", "")).unwrap();
    assert_eq!(json["coordinate_system"]["origin"][1], 2_488_718.808);
}
