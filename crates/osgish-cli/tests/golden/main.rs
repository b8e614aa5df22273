//! Runs `osgish` on each case in the workspace's `tests/golden` folder, and compares the output
//! with results recorded from real OSG. That folder's README describes the cases and the
//! tolerances.

mod compare;

use std::fs;
use std::path::PathBuf;

use assert_cmd::cargo::cargo_bin_cmd;

use compare::{Mismatch, Options};

fn golden_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/golden")
}

fn read(name: &str) -> String {
    fs::read_to_string(golden_folder().join(name)).unwrap()
}

type Comparison = fn(&str, &str, &Options) -> Result<(), Mismatch>;

/// Runs every case of one subcommand, and returns how many there are.
fn check_cases(subcommand: &str, compare: Comparison) -> usize {
    let mut count = 0;
    let mut failures = Vec::new();
    for case in read("cases.tsv").lines() {
        let [arguments, recording, options] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a case has three columns: {case}");
        };
        if !arguments.starts_with(subcommand) {
            continue;
        }
        count += 1;

        let mut command = cargo_bin_cmd!("osgish");
        command.current_dir(golden_folder());
        command.args(arguments.split(' '));
        let run = command.assert().success();
        let output = str::from_utf8(&run.get_output().stdout).unwrap();
        if let Err(mismatch) = compare(&read(recording), output, &Options::parse(options)) {
            failures.push(format!("osgish {arguments}\n  {mismatch}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    count
}

#[test]
fn triangle_counts_and_bounds_match_osg() {
    assert_eq!(check_cases("info", compare::info), 19);
}

#[test]
fn hits_match_osg() {
    assert_eq!(check_cases("intersect", compare::hits), 31);
}

#[test]
fn camera_paths_match_osg() {
    assert_eq!(check_cases("drive", compare::camera_path), 83);
}

#[test]
fn the_comparisons_notice_a_wrong_number_or_name_or_count() {
    let changes: [(Comparison, &str, &str, &str); 5] = [
        (compare::hits, "hits-dag.csv", "16.67850648", "16.679"),
        (compare::hits, "hits-dag.csv", "dag/sheared", "dag/other"),
        (compare::hits, "hits-dag.csv", "\n1,0.057", "\n0,0.057"),
        (compare::camera_path, "osg3-dag-home.csv", "0.8392", "0.84"),
        (compare::info, "info-empty.json", ": 0,", ": 1,"),
    ];
    let options = Options::default();
    for (compare, file, right, wrong) in changes {
        let recording = read(&format!("expected/{file}"));
        assert_eq!(compare(&recording, &recording, &options), Ok(()));
        let changed = recording.replacen(right, wrong, 1);
        assert!(compare(&recording, &changed, &options).is_err(), "{wrong}");
    }
}
