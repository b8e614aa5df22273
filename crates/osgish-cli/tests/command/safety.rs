//! Tests that a run does not copy private files into its output, overwrite its inputs, or leave
//! temporary files behind. This file also tests that a run limits its memory use.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use signal_hook::consts::SIGTERM;
use tempfile::TempDir;

use crate::{THROUGH_THE_BRIDGE, TRIANGLE, run_in};

/// The contents of the house's texture file. The bytes are easy to find in another file.
const TEXTURE: &[u8] = b"\x89PNG SECRET";

/// A shell command that does nothing.
const NO_SETUP: &str = ":";

/// Returns a folder in which `site.osg` links to `models/house.obj`, whose material
/// `models/house.mtl` uses the texture `maps/wall.png`.
fn textured_house() -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    write("maps/wall.png", TEXTURE);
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

/// Returns a shell command that runs `setup`, and then replaces itself with `osgish`.
fn osgish_in_shell(folder: &Path, setup: &str, arguments: &str) -> Command {
    let script = format!("{setup}; exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    command
        .current_dir(folder)
        .args(["-c", &script, env!("CARGO_BIN_EXE_osgish")]);
    command
}

/// Starts an `intersect` that will replace `hits.csv`, and sends it `signal` before its input ends.
fn start_and_signal(folder: &Path, setup: &str, signal: &str) -> Child {
    fs::write(folder.join("hits.csv"), "old").unwrap();
    let mut child = osgish_in_shell(
        folder,
        setup,
        "intersect demo:town --segments - -o hits.csv",
    )
    .stdin(Stdio::piped())
    .spawn()
    .unwrap();

    // The rows do not fit in a pipe's buffer, so the write returns only once the child is reading.
    let rows = THROUGH_THE_BRIDGE.repeat(20_000);
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(rows.as_bytes()).unwrap();

    let kill = format!("kill -{signal} {}", child.id());
    let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert!(status.success());
    child
}

/// Returns the peak resident memory of a running process, in kilobytes.
fn peak_resident_kilobytes(child: &Child) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    peak.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn convert_copies_a_file_from_outside_the_scene_folder_only_with_allow_folder() {
    let folder = textured_house();
    let convert = |flags: &str| {
        let arguments = format!("convert models/house.obj house.glb{flags}");
        run_in(folder.path(), &arguments, "")
    };
    let output_has_texture = || {
        let bytes = fs::read(folder.path().join("house.glb")).unwrap();
        bytes.windows(TEXTURE.len()).any(|window| window == TEXTURE)
    };

    let outcome = convert("");
    outcome.assert_reports(0, "wall.png");
    outcome.assert_reports(0, "--allow-folder DIR");
    assert!(!output_has_texture());

    assert_eq!(convert(" --allow-folder maps").status, 0);
    assert!(output_has_texture());

    assert_eq!(convert(" --allow-folder nowhere").status, 2);
}

#[test]
fn a_linked_texture_is_not_overwritten_even_if_it_looks_like_an_earlier_output() {
    // The texture is a picture that osgish rendered, so it could be mistaken for an earlier run's
    // output, and therefore for a file that is safe to replace. Give the texture several output
    // file extensions in turn.
    let folder = textured_house();
    let run = |arguments: &str| run_in(folder.path(), arguments, "");
    assert_eq!(run("render demo:town --size 8x8 -o made.png").status, 0);
    let picture = fs::read(folder.path().join("made.png")).unwrap();

    for name in ["a.png", "a.tif", "a.gif", "a.svg", "a.csv", "a.path"] {
        let material = format!("newmtl paint\nmap_Kd ../{name}");
        fs::write(folder.path().join("models/house.mtl"), material).unwrap();
        fs::write(folder.path().join(name), &picture).unwrap();

        run(&format!("info site.osg -o {name}")).assert_reports(2, "would be overwritten");
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), picture);
    }
}

#[test]
fn an_output_cannot_overwrite_a_file_that_the_scene_links_to_indirectly() {
    let folder = textured_house();
    let run = |arguments| run_in(folder.path(), arguments, "");
    for arguments in [
        "render site.osg --size 8x8 -o maps/wall.png",
        "info site.osg -o models/house.mtl",
        "intersect site.osg --segments - -o models/house.mtl",
    ] {
        run(arguments).assert_reports(2, "would be overwritten");
    }
    assert_eq!(
        fs::read(folder.path().join("maps/wall.png")).unwrap(),
        TEXTURE
    );

    // An unrelated file can be created, and then overwritten.
    for _ in 0..2 {
        assert_eq!(run("render site.osg --size 8x8 -o new.png").status, 0);
    }
}

#[test]
fn writing_to_dev_stdout_keeps_the_other_contents_of_a_redirected_file() {
    let folder = TempDir::new().unwrap();
    let log_path = folder.path().join("log");
    let mut log = File::create(&log_path).unwrap();

    log.write_all(b"before\n").unwrap();
    let status = osgish_in_shell(
        folder.path(),
        NO_SETUP,
        "info demo:hills --json -o /dev/stdout",
    )
    .stdout(log.try_clone().unwrap())
    .status()
    .unwrap();
    assert!(status.success());
    log.write_all(b"after").unwrap();

    let text = fs::read_to_string(&log_path).unwrap();
    assert!(
        text.starts_with("before\n{") && text.ends_with("}\nafter"),
        "{text}"
    );
}

#[test]
fn a_signal_keeps_the_old_output_and_leaves_no_temporary_file() {
    let folder = TempDir::new().unwrap();
    // `wait` closes standard input, so the input appears to end normally just after the signal.
    let status = start_and_signal(folder.path(), NO_SETUP, "TERM")
        .wait()
        .unwrap();

    assert_eq!(status.signal(), Some(SIGTERM));
    assert_eq!(fs::read(folder.path().join("hits.csv")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_signal_that_the_parent_shell_ignores_stays_ignored() {
    let folder = TempDir::new().unwrap();
    let status = start_and_signal(folder.path(), "trap '' HUP", "HUP")
        .wait()
        .unwrap();

    assert!(status.success());
    let hits = fs::read(folder.path().join("hits.csv")).unwrap();
    assert!(hits.starts_with(b"segment,"));
}

#[test]
fn a_picture_too_large_for_memory_gives_an_error_instead_of_a_crash() {
    let folder = TempDir::new().unwrap();
    for arguments in [
        "render demo:hills -o big.png",
        "drive demo:hills --film big.gif -o lap.csv",
    ] {
        let arguments = format!("{arguments} --size 16384x16384 --threads 1");
        let output = osgish_in_shell(folder.path(), "ulimit -v 1500000", &arguments)
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(stderr.contains("not enough memory"), "{stderr}");
    }
}

#[test]
fn segments_with_many_hits_are_printed_in_order_within_bounded_memory() {
    const TRIANGLES: usize = 400;
    const SEGMENTS: usize = 3000;
    const HITS: usize = TRIANGLES * SEGMENTS;
    const MAX_PEAK_KILOBYTES: u64 = 150_000;

    // Every segment passes through a stack of horizontal triangles. OBJ files have y up.
    let folder = TempDir::new().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let stack: String = (0..TRIANGLES)
        .map(|height| format!("v -9 {height} 9\nv 9 {height} 9\nv 0 {height} -9\nf -3 -2 -1\n"))
        .collect();
    write("stack.obj", &stack);
    write("paged.osg", "ProxyNode { FileNameList 1 { stack.obj } }");
    write("up.csv", &"0,0,-1,0,0,511\n".repeat(SEGMENTS));

    for scene in ["stack.obj", "paged.osg"] {
        let arguments = format!("intersect {scene} --segments up.csv --threads 2");
        let mut child = osgish_in_shell(folder.path(), NO_SETUP, &arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();

        let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
        let mut peak_kilobytes = 0;
        for hit in 0..HITS {
            // The child is still running here, because the remaining rows do not fit in the pipe.
            if hit == HITS - 20_000 {
                peak_kilobytes = peak_resident_kilobytes(&child);
            }
            let row = rows.next().unwrap().unwrap();
            let segment = hit / TRIANGLES;
            assert!(row.starts_with(&format!("{segment},")));
        }

        assert!(rows.next().is_none());
        assert!(child.wait().unwrap().success());
        assert!(
            peak_kilobytes < MAX_PEAK_KILOBYTES,
            "{scene}: {peak_kilobytes} kB"
        );
    }
}

#[test]
fn each_of_several_scenes_keeps_its_own_folder_and_its_linked_files() {
    let folder = textured_house();
    let run = |arguments: &str| run_in(folder.path(), arguments, "");
    // The texture is inside this scene's folder, but that does not permit the house to copy it.
    fs::write(folder.path().join("sail.obj"), TRIANGLE).unwrap();
    for (flags, has_texture) in [
        ("", false),
        (" --optimize", false),
        (" --allow-folder maps", true),
    ] {
        let arguments = format!("convert sail.obj models/house.obj all.glb --overwrite{flags}");
        run(&arguments).assert_reports(0, "");
        let bytes = fs::read(folder.path().join("all.glb")).unwrap();
        let is_copied = bytes.windows(TEXTURE.len()).any(|window| window == TEXTURE);
        assert_eq!(is_copied, has_texture, "{flags}");
    }

    for arguments in [
        "render sail.obj site.osg --size 8x8 -o maps/wall.png",
        "info site.osg sail.obj -o sail.obj",
        "clash sail.obj site.osg -o models/house.mtl",
        "distance sail.obj site.osg --points - -o maps/wall.png",
        "convert sail.obj site.osg models/house.obj --overwrite --optimize",
        "convert site.osg sail.obj ./sail.obj --overwrite",
    ] {
        run(arguments).assert_reports(2, "would be overwritten");
    }
}
