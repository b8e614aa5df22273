//! The files that a run must not copy, lose or leave behind, and the memory that it may take.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::{THROUGH_THE_BRIDGE, run_in};

const PICTURE: &[u8] = b"\x89PNG SECRET";

/// Returns a folder with `models/house.obj`, whose texture is `maps/wall.png`.
fn textured_house() -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    write("maps/wall.png", PICTURE);
    write("models/house.mtl", b"newmtl paint\nmap_Kd ../maps/wall.png");
    write(
        "models/house.obj",
        b"mtllib house.mtl\nusemtl paint\nv 0 0 0\nv 6 0 0\nv 0 0 -8\nvt 0 0\nf 1/1 2/1 3/1",
    );
    write(
        "site.osg",
        b"ProxyNode { Center 0 0 0 Radius 9 FileNameList 1 { models/house.obj } }",
    );
    folder
}

/// Starts the command from a shell, which first runs `setup`.
fn shell(folder: &Path, setup: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("{setup}; exec \"$0\" {arguments}");
    command
        .current_dir(folder)
        .args(["-c", &script, env!("CARGO_BIN_EXE_osgish")]);
    command
}

/// Starts a run that is replacing `hits.csv` and waits for more input, and sends it a signal.
fn signalled(folder: &Path, setup: &str, signal: &str) -> Child {
    fs::write(folder.join("hits.csv"), "old").unwrap();
    let mut command = shell(
        folder,
        setup,
        "intersect demo:town --segments - -o hits.csv",
    );
    let mut run = command.stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the run has begun to read when it returns.
    let rows = THROUGH_THE_BRIDGE.repeat(20_000);
    run.stdin
        .as_mut()
        .unwrap()
        .write_all(rows.as_bytes())
        .unwrap();
    let kill = format!("kill -{signal} {}", run.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    run
}

#[test]
fn convert_names_an_outside_file_and_copies_it_only_with_allow_folder() {
    let folder = textured_house();
    let holds_picture = || {
        let bytes = fs::read(folder.path().join("house.glb")).unwrap();
        bytes.windows(PICTURE.len()).any(|window| window == PICTURE)
    };
    let convert = |flags: &str| {
        run_in(
            folder.path(),
            &format!("convert models/house.obj house.glb{flags}"),
            "",
        )
    };
    let (status, _, errors) = convert("");
    assert!(
        status == 0 && errors.contains("wall.png") && errors.contains("--allow-folder DIR"),
        "{errors}"
    );
    assert!(!holds_picture());
    assert_eq!(convert(" --allow-folder maps").0, 0);
    assert!(holds_picture());
    assert_eq!(convert(" --allow-folder nowhere").0, 2);
}

#[test]
fn a_linked_files_texture_is_kept_whoever_wrote_it_and_whatever_its_name() {
    let folder = textured_house();
    let run = |call: &str| run_in(folder.path(), call, "");
    assert_eq!(run("render demo:town --size 8x8 -o made.png").0, 0);
    let picture = fs::read(folder.path().join("made.png")).unwrap();
    for name in ["a.png", "a.tif", "a.gif", "a.svg", "a.csv", "a.path"] {
        let material = format!("newmtl paint\nmap_Kd ../{name}");
        fs::write(folder.path().join("models/house.mtl"), material).unwrap();
        fs::write(folder.path().join(name), &picture).unwrap();
        let (status, _, errors) = run(&format!("info site.osg -o {name}"));
        assert!(
            status == 2 && errors.contains("would be overwritten"),
            "{name}: {errors}"
        );
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), picture);
    }
}

#[test]
fn no_output_replaces_a_file_that_a_linked_file_names() {
    let folder = textured_house();
    for call in [
        "render site.osg --size 8x8 -o maps/wall.png",
        "info site.osg -o models/house.mtl",
        "intersect site.osg --segments - -o models/house.mtl",
    ] {
        let (status, _, errors) = run_in(folder.path(), call, "");
        assert!(
            status == 2 && errors.contains("would be overwritten"),
            "{call}: {errors}"
        );
    }
    assert_eq!(
        fs::read(folder.path().join("maps/wall.png")).unwrap(),
        PICTURE
    );
    for _ in 0..2 {
        assert_eq!(
            run_in(folder.path(), "render site.osg --size 8x8 -o new.png", "").0,
            0
        );
    }
}

#[test]
fn dev_stdout_writes_between_the_other_output_to_the_same_file() {
    let folder = TempDir::new().unwrap();
    let mut log = File::create(folder.path().join("log")).unwrap();
    log.write_all(b"before\n").unwrap();
    let mut command = shell(folder.path(), ":", "info demo:hills --json -o /dev/stdout");
    assert!(
        command
            .stdout(log.try_clone().unwrap())
            .status()
            .unwrap()
            .success()
    );
    log.write_all(b"after").unwrap();
    let text = fs::read_to_string(folder.path().join("log")).unwrap();
    assert!(
        text.starts_with("before\n{") && text.ends_with("}\nafter"),
        "{text}"
    );
}

#[test]
fn a_signal_leaves_the_old_file_and_no_other_even_if_the_input_then_ends() {
    let folder = TempDir::new().unwrap();
    let status = signalled(folder.path(), ":", "TERM").wait().unwrap();
    assert_eq!(status.signal(), Some(15));
    assert_eq!(fs::read(folder.path().join("hits.csv")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    let folder = TempDir::new().unwrap();
    assert!(
        signalled(folder.path(), "trap '' HUP", "HUP")
            .wait()
            .unwrap()
            .success()
    );
    assert!(
        fs::read(folder.path().join("hits.csv"))
            .unwrap()
            .starts_with(b"segment,")
    );
}

#[test]
fn a_picture_too_large_for_memory_is_a_message() {
    let folder = TempDir::new().unwrap();
    for call in [
        "render demo:hills -o big.png",
        "drive demo:hills --film big.gif -o lap.csv",
    ] {
        let call = format!("{call} --size 16384x16384 --threads 1");
        let output = shell(folder.path(), "ulimit -v 1500000", &call)
            .output()
            .unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && errors.contains("not enough memory"),
            "{errors}"
        );
    }
}

#[test]
fn segments_with_many_hits_are_printed_in_order_within_bounded_memory() {
    const SHEETS: usize = 400;
    const SEGMENTS: usize = 3000;
    let folder = TempDir::new().unwrap();
    let sheets: String = (0..SHEETS)
        .map(|z| format!("v -9 {z} 9\nv 9 {z} 9\nv 0 {z} -9\nf -3 -2 -1\n"))
        .collect();
    fs::write(folder.path().join("sheets.obj"), sheets).unwrap();
    fs::write(
        folder.path().join("paged.osg"),
        "ProxyNode { FileNameList 1 { sheets.obj } }",
    )
    .unwrap();
    fs::write(
        folder.path().join("up.csv"),
        "0,0,-1,0,0,511\n".repeat(SEGMENTS),
    )
    .unwrap();
    for scene in ["sheets.obj", "paged.osg"] {
        let mut command = shell(
            folder.path(),
            ":",
            &format!("intersect {scene} --segments up.csv --threads 2"),
        );
        let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut rows = BufReader::new(run.stdout.take().unwrap()).lines().skip(1);
        let mut peak_kilobytes = 0;
        for row in 0..SHEETS * SEGMENTS {
            // The run is still alive here, since the rows that are left do not fit in the pipe.
            if row == SHEETS * SEGMENTS - 20_000 {
                let status = fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
                let peak = status
                    .lines()
                    .find_map(|line| line.strip_prefix("VmHWM:"))
                    .unwrap();
                peak_kilobytes = peak.trim().trim_end_matches(" kB").parse().unwrap();
            }
            assert!(
                rows.next()
                    .unwrap()
                    .unwrap()
                    .starts_with(&format!("{},", row / SHEETS))
            );
        }
        assert!(rows.next().is_none() && run.wait().unwrap().success());
        assert!(peak_kilobytes < 150_000, "{scene}: {peak_kilobytes} kB");
    }
}
