//! Tests of how results are written: escaping names, replacing files and handling a closed pipe.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{THROUGH_THE_BRIDGE, TRIANGLE, run_in};

#[test]
fn a_node_name_cannot_inject_a_formula_or_a_terminal_command() {
    // The group's name is a spreadsheet formula followed by the code that clears a terminal.
    let folder = TempDir::new().unwrap();
    let obj = format!("g =1+1,\"x\"\x1b[2J\n{TRIANGLE}");
    fs::write(folder.path().join("a.obj"), obj).unwrap();

    let segment = "0.2,0.2,1,0.2,0.2,-1";
    let hits = run_in(folder.path(), "intersect a.obj --segments -", segment).stdout;
    assert!(hits.ends_with(",0,\"'=1+1,\"\"x\"\"\x1b[2J\"\n"), "{hits}");

    let tree = run_in(folder.path(), "info a.obj", "").stdout;
    assert!(
        tree.contains(r"\u{1b}[2J") && !tree.contains('\x1b'),
        "{tree}"
    );
}

#[test]
fn an_output_file_is_replaced_only_on_success_and_never_if_it_is_an_input() {
    let folder = TempDir::new().unwrap();
    // Returns the exit status and the number of lines that `hits.csv` has afterwards.
    let attempt = |segments: &str, input: &str| {
        let arguments = format!("intersect demo:town --segments {segments} -o hits.csv");
        let status = run_in(folder.path(), &arguments, input).status;
        // No temporary file is left behind.
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        let hits = fs::read_to_string(folder.path().join("hits.csv")).unwrap();
        (status, hits.lines().count())
    };

    assert_eq!(attempt("-", THROUGH_THE_BRIDGE), (0, 4));
    assert_eq!(attempt("-", "oops"), (1, 4));
    assert_eq!(attempt("./hits.csv", ""), (2, 4));
    assert_eq!(attempt("-", ""), (0, 1));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_osgish"))
        .args(["drive", "demo:hills"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());

    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_eq!(output.stderr, b"");
}
