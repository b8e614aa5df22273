//! Tests of `--help`, shell completions, and the errors for invalid command lines and inputs.

use crate::{run, stdout_of};

#[test]
fn every_subcommand_has_an_example_and_a_shell_completion() {
    let main_help = stdout_of("--help", "");
    let names: Vec<&str> = main_help
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next())
        .filter(|&name| name != "help")
        .collect();
    assert_eq!(names.len(), 13);

    let script = stdout_of("completions bash", "");
    for name in names {
        // In a build without the `viewer` feature, every use of `view` fails, even `view --help`.
        let help = if name == "view" && !cfg!(feature = "viewer") {
            stdout_of("help view", "")
        } else {
            stdout_of(&format!("{name} --help"), "")
        };
        let (_, examples) = help.split_once("\nExample").expect(name);
        assert!(examples.contains(&format!("osgish {name} ")), "{name}");
        assert!(script.contains(&format!("osgish,{name})")), "{name}");
    }
}

#[test]
fn bad_input_exits_with_status_1() {
    for (arguments, message) in [
        ("info nowhere.obj", "error: nowhere.obj: "),
        (
            "intersect demo:town --segments -",
            "error: standard input:1: expected 6 columns",
        ),
        (
            "drive demo:town --events nowhere.csv",
            "error: nowhere.csv: ",
        ),
    ] {
        let outcome = run(arguments, "1,2,3\n");
        outcome.assert_reports(1, message);
        assert_eq!(outcome.stdout, "", "{arguments}");
    }
}

#[test]
fn a_usage_error_exits_with_status_2() {
    for (arguments, message) in [
        ("info demo:moon", "demo:hills or demo:town"),
        ("info demo:town --mask 0x100000000", "32 bits"),
        ("intersect - --segments -", "only one input"),
        ("intersect demo:town --segments - --threads 0", "--threads"),
        ("drive demo:town --eye 0,0,1", "--look"),
        (
            "drive demo:town --eye 0,0,1 --look 0,0,9",
            "the view direction is undefined",
        ),
        ("drive demo:town --height -1", "height"),
        ("drive demo:town --height 1e308", "height"),
        (
            "drive demo:town --radius 1",
            "--radius needs --profile solid",
        ),
        ("drive demo:town --profile solid --radius 0", "radius"),
        ("drive demo:town --profile solid --slope nan", "slope"),
        ("drive demo:town --profile solid --step 2", "above the eye"),
        ("drive demo:town --probes -", "two outputs"),
        ("drive demo:town --probes ./p.csv -o p.csv", "two outputs"),
    ] {
        let outcome = run(arguments, "1,2,3\n");
        outcome.assert_reports(2, message);
        assert_eq!(outcome.stdout, "", "{arguments}");
    }
}

#[test]
fn a_flag_that_does_not_apply_is_a_usage_error() {
    for (arguments, message) in [
        ("drive demo:town --fov 30", "--film"),
        ("info demo:town --up-axis y", "--up-axis"),
        ("slice demo:town --from 0,0 --to 1,1 -o a.png", "--plot"),
    ] {
        run(arguments, "").assert_reports(2, message);
    }
}

#[test]
fn an_unwritable_output_is_reported_before_the_scene_is_read() {
    // The scene is missing too, so the message shows which was checked first.
    for arguments in [
        "render absent.obj -o nowhere/a.png",
        "viewshed absent.obj --from 0,0 -o nowhere/a.tif",
        "convert absent.obj nowhere/a.glb",
    ] {
        run(arguments, "").assert_reports(1, "nowhere");
    }
}
