//! Tests of the subcommands on a paged scene, whose tiles are in separate files.

use std::fs;

use osgish::{BoundingSphere, External, Group, Lod, LodCenter, Scene, Shape, Transform};
use serde_json::Value;
use tempfile::TempDir;

use crate::{TRIANGLE, assert_column, column, run_in};

/// Returns a folder with `w.osgb`, a scene of two paged tiles centred at x = 0 and x = 100.
///
/// Each tile is a block, whose top is at z = 1 in the coarse level and at z = 5 in the fine level.
/// The fine levels are in `west.osgb` and `east.osgb`, but `east.osgb` is missing.
pub(crate) fn paged_world() -> TempDir {
    let folder = TempDir::new().unwrap();
    let block = |top| Shape::cuboid([20.0, 20.0, top]).build().unwrap();

    let mut scene = Scene::with_root(Group::new());
    for (x, name) in [(0.0, "west.osgb"), (100.0, "east.osgb")] {
        let transform = Transform::from_translation([x, 0.0, 0.0]);
        let transform = scene.add(scene.root(), transform).unwrap();
        let sphere = LodCenter::Sphere(BoundingSphere {
            center: [0.0; 3].into(),
            radius: 30.0,
        });
        let lod = Lod::paged([50.0..1e9, 0.0..50.0]).with_center(sphere);
        let lod = scene.add(transform, lod).unwrap();
        scene.add(lod, block(1.0)).unwrap();
        scene
            .add(lod, External::new(folder.path().join(name)))
            .unwrap();
    }
    osgish::io::write(&scene, folder.path().join("w.osgb")).unwrap();

    let west_tile = Scene::with_root(block(5.0));
    osgish::io::write(&west_tile, folder.path().join("west.osgb")).unwrap();
    folder
}

#[test]
fn a_row_affected_by_a_missing_tile_names_the_tile() {
    let folder = paged_world();
    let vertical_segments = "0,0,9,0,0,0\n100,0,9,100,0,0\n";
    for (arguments, input) in [
        ("height w.osgb --points -", "0,0\n100,0\n"),
        ("sight w.osgb --segments -", vertical_segments),
        ("intersect w.osgb --segments -", vertical_segments),
    ] {
        let outcome = run_in(folder.path(), &format!("{arguments} --memory 1M"), input);
        outcome.assert_reports(0, "east.osgb");
        assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
        assert_column(&outcome.stdout, "z", &[5.0, 1.0]);
        assert_eq!(column(&outcome.stdout, "missing"), ["", "east.osgb"]);
    }

    let profile = run_in(folder.path(), "slice w.osgb --from 0,0 --to 100,0", "").stdout;
    let missing = column(&profile, "missing");
    assert_eq!(missing.first(), Some(&""));
    assert_eq!(missing.last(), Some(&"east.osgb"));

    for (x, eye_z, missing) in [(0, 6.5, ""), (100, 2.5, "east.osgb")] {
        let arguments = format!("drive w.osgb --events - --eye {x},0,7 --look {x},1,7");
        let cameras = run_in(folder.path(), &arguments, "0,frame,0,0,L,\n0.1,frame\n").stdout;
        assert_column(&cameras, "z", &[7.0, eye_z]);
        assert_eq!(column(&cameras, "missing")[1], missing);
    }
}

#[test]
fn a_warning_lists_the_segments_that_might_have_hit_a_missing_tile() {
    // No segment hits anything. The first is over the western tile, and the other 12 are over the
    // missing eastern tile.
    let segments = "0,0,9,0,0,8\n".to_owned() + &"100,0,9,100,0,4\n".repeat(12);
    let outcome = run_in(
        paged_world().path(),
        "intersect w.osgb --segments -",
        &segments,
    );
    outcome.assert_reports(
        0,
        "missing file: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more\n",
    );
    assert_eq!(outcome.stdout.lines().count(), 1);
}

#[test]
fn a_warning_counts_the_viewshed_cells_that_a_missing_tile_could_change() {
    let arguments = "viewshed w.osgb --from 0,0 --cell 10 -o v.asc";
    run_in(paged_world().path(), arguments, "")
        .assert_reports(0, "a missing file could change 16 cells");
}

#[test]
fn a_tile_is_read_only_when_it_is_needed_and_never_with_no_paging() {
    let folder = paged_world();
    let run = |arguments, input| run_in(folder.path(), arguments, input);
    fs::write(folder.path().join("east.osgb"), "damaged").unwrap();

    // Both points are on the western tile, so the damaged tile causes no warning.
    let stderr = run("height w.osgb --points - --timing", "0,0\n1,1").stderr;
    assert!(
        stderr.starts_with("timing ") && stderr.contains(" tiles=1 tile_reads=1 "),
        "{stderr}"
    );

    // `--no-paging` leaves only the coarse level.
    let heights = run("height w.osgb --points - --no-paging", "0,0").stdout;
    assert_eq!(column(&heights, "z"), ["1.0"]);
    assert_eq!(column(&heights, "missing"), ["west.osgb"]);

    // `info` reads every tile.
    let json = run("info w.osgb --json --memory 1M", "").stdout;
    let totals: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(totals["triangles"], Value::from(24));
    assert_eq!(totals["bounds"]["max"][2], Value::from(5.0));
    let warning = totals["warnings"][0].as_str().unwrap();
    assert!(warning.contains("east.osgb"));
}

#[test]
fn an_output_cannot_overwrite_a_tile() {
    let folder = paged_world();
    let read_tile = || fs::read(folder.path().join("west.osgb")).unwrap();
    let original = read_tile();
    for arguments in [
        "info w.osgb -o west.osgb",
        "drive w.osgb --probes west.osgb",
    ] {
        run_in(folder.path(), arguments, "").assert_reports(2, "links to west.osgb");
    }
    assert_eq!(read_tile(), original);
}

#[test]
fn the_timing_line_comes_after_the_paging_warnings() {
    let arguments = "sight w.osgb --segments - --timing";
    let stderr = run_in(paged_world().path(), arguments, "100,0,9,100,0,0\n").stderr;
    let line_starts: Vec<&str> = stderr.lines().map(|line| &line[..7]).collect();
    assert_eq!(line_starts, ["warning", "timing "]);
}

#[test]
fn the_same_warning_from_several_files_is_printed_with_a_count() {
    // The scene links to two files, and both have an unknown keyword on line 5.
    let folder = TempDir::new().unwrap();
    let mut scene = Scene::new();
    for name in ["a.obj", "b.obj"] {
        let path = folder.path().join(name);
        fs::write(&path, format!("{TRIANGLE}what\n")).unwrap();
        scene.add(scene.root(), External::new(path)).unwrap();
    }
    osgish::io::write(&scene, folder.path().join("w.osgb")).unwrap();

    for arguments in ["info w.osgb", "convert w.osgb w.osgt"] {
        let stderr = run_in(folder.path(), arguments, "").stderr;
        assert!(
            stderr.contains("a.obj:5: ") && stderr.contains("(2 times, here and in other files)"),
            "{stderr}"
        );
    }
}
