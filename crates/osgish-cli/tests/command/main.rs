//! End-to-end tests that run the `osgish` binary, and the helpers that they share.

mod convert;
mod drive;
mod info;
mod intersect;
mod motion;
mod output;
mod paging;
mod pictures;
mod safety;
mod several_files;
mod solids;
mod terrain;
mod usage;
mod view;

use std::path::Path;

use assert_cmd::Command;

/// An OBJ file with one triangle.
const TRIANGLE: &str = "v 0 0 0\nv 6 0 0\nv 0 0 -8\nf 1 2 3\n";

/// A vertical segment in `demo:town` that hits the bridge's top, its underside and the street.
const THROUGH_THE_BRIDGE: &str = "0,27,8,0,27,-8\n";

/// The number of frames in the lap that `osgish drive` follows by default, not counting the frame
/// at time 0.
const LAP_FRAMES: usize = 2160;

/// The result of running the command.
#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    /// Asserts that the command exited with `status`, and printed `message` on standard error.
    #[track_caller]
    fn assert_reports(&self, status: i32, message: &str) {
        assert!(
            self.status == status && self.stderr.contains(message),
            "expected status {status} and {message:?}, but got status {} and {:?}",
            self.status,
            self.stderr
        );
    }

    /// Asserts that the command succeeded and printed nothing.
    #[track_caller]
    fn assert_silent_success(&self) {
        assert!(
            self.status == 0 && self.stdout.is_empty() && self.stderr.is_empty(),
            "{self:?}"
        );
    }
}

/// Runs `osgish` in `folder`, with `input` as standard input. `arguments` is split at each space.
fn run_in(folder: &Path, arguments: &str, input: &str) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_osgish"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .write_stdin(input)
        .output()
        .unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs `osgish` in the current folder.
fn run(arguments: &str, input: &str) -> Outcome {
    run_in(Path::new("."), arguments, input)
}

/// Runs `osgish`, asserts that it succeeds, and returns its standard output.
#[track_caller]
fn stdout_of(arguments: &str, input: &str) -> String {
    let outcome = run(arguments, input);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stdout
}

/// Returns the cells in the named column of a CSV table. Quoted commas are not supported.
fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = table.lines().map(|line| line.split(','));
    let mut header = rows.next().unwrap();
    let index = header.position(|heading| heading == name).unwrap();
    rows.map(|mut cells| cells.nth(index).unwrap()).collect()
}

/// Returns the named column of a CSV table as numbers.
fn numeric_column(table: &str, name: &str) -> Vec<f64> {
    column(table, name)
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect()
}

/// Asserts that the named column holds the `expected` numbers, to within 1e-9.
#[track_caller]
fn assert_column(table: &str, name: &str, expected: &[f64]) {
    let actual = numeric_column(table, name);
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9;
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_near),
        "{name}: {actual:?}"
    );
}
