//! Help, completions, and calls that are refused before any work.

use crate::{output, run};

#[test]
fn every_subcommand_has_an_example_and_is_completed() {
    let help = output("--help", "");
    let script = output("completions bash", "");
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|&name| name != "help").collect();
    assert_eq!(names.len(), 11);
    for name in names {
        // Without the viewer, `view --help` fails like any other call of `view`.
        let help = if name == "view" && !cfg!(feature = "viewer") {
            output("help view", "")
        } else {
            output(&format!("{name} --help"), "")
        };
        let (_, examples) = help.split_once("\nExample").expect(name);
        assert!(examples.contains(&format!("osgish {name} ")), "{name}");
        assert!(script.contains(&format!("osgish,{name})")), "{name}");
    }
}

#[test]
fn a_flag_that_would_do_nothing_or_the_wrong_thing_is_refused() {
    for (arguments, cause) in [
        ("drive demo:town --fov 30", "--film"),
        ("info demo:town --up-axis y", "--up-axis"),
        ("slice demo:town --from 0,0 --to 1,1 -o a.png", "--plot"),
    ] {
        let (status, _, errors) = run(arguments, "");
        assert!(status == 2 && errors.contains(cause), "{errors}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_scene_is_read() {
    for arguments in [
        "render absent.obj -o nowhere/a.png",
        "viewshed absent.obj --from 0,0 -o nowhere/a.tif",
        "convert absent.obj nowhere/a.glb",
    ] {
        let (status, _, errors) = run(arguments, "");
        assert!(status == 1 && errors.contains("nowhere"), "{errors}");
    }
}

#[test]
fn a_drive_is_the_same_on_any_number_of_threads() {
    assert_eq!(
        output("drive demo:town --threads 1", ""),
        output("drive demo:town", "")
    );
}
