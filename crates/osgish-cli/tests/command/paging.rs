//! A scene that names other files.

use std::fs;

use osgish::{BoundingSphere, External, Group, Lod, LodCenter, Scene, Shape, Transform};
use tempfile::TempDir;

use crate::{assert_column, column, run_in};

/// Two tiles, about x = 0 and x = 100, whose tops are at 1 when coarse and at 5 when fine.
/// The second's file is missing.
fn world() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::with_root(Group::new());
    let block = |top| Shape::cuboid([20.0, 20.0, top]).build().unwrap();
    for (x, name) in [(0.0, "west.osgb"), (100.0, "east.osgb")] {
        let place = scene.add(scene.root(), Transform::from_translation([x, 0.0, 0.0]));
        let center = [0.0; 3].into();
        let radius = 30.0;
        let sphere = LodCenter::Sphere(BoundingSphere { center, radius });
        let lod = Lod::paged([50.0..1e9, 0.0..50.0]).with_center(sphere);
        let lod = scene.add(place.unwrap(), lod).unwrap();
        scene.add(lod, block(1.0)).unwrap();
        scene
            .add(lod, External::new(folder.path().join(name)))
            .unwrap();
    }
    osgish::io::write(&scene, folder.path().join("w.osgb")).unwrap();
    let west = folder.path().join("west.osgb");
    osgish::io::write(&Scene::with_root(block(5.0)), west).unwrap();
    folder
}

#[test]
fn the_rows_that_a_missing_tile_affects_name_it() {
    let folder = world();
    let down = "0,0,9,0,0,0\n100,0,9,100,0,0\n";
    let cases = [
        ("height w.osgb --points -", "0,0\n100,0\n"),
        ("sight w.osgb --segments -", down),
        ("intersect w.osgb --segments -", down),
    ];
    for (arguments, input) in cases {
        let (status, table, errors) =
            run_in(folder.path(), &format!("{arguments} --memory 1M"), input);
        assert_eq!(status, 0);
        assert_column(&table, "z", &[5.0, 1.0]);
        assert_eq!(column(&table, "missing"), ["", "east.osgb"]);
        assert!(
            errors.lines().count() == 1 && errors.contains("east.osgb"),
            "{errors}"
        );
    }

    let misses = "0,0,9,0,0,8\n".to_owned() + &"100,0,9,100,0,4\n".repeat(12);
    let (_, table, errors) = run_in(folder.path(), "intersect w.osgb --segments -", &misses);
    assert_eq!(table.lines().count(), 1);
    assert!(
        errors.contains("missing file: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more\n"),
        "{errors}"
    );
    let (_, table, _) = run_in(folder.path(), "slice w.osgb --from 0,0 --to 100,0", "");
    let missing = column(&table, "missing");
    assert_eq!((missing[0], missing[missing.len() - 1]), ("", "east.osgb"));
    let (_, _, errors) = run_in(
        folder.path(),
        "viewshed w.osgb --from 0,0 --cell 10 -o v.asc",
        "",
    );
    assert!(
        errors.contains("a missing file could change 16 cells"),
        "{errors}"
    );

    for (x, z, missing) in [(0, 6.5, ""), (100, 2.5, "east.osgb")] {
        let arguments = format!("drive w.osgb --events - --eye {x},0,7 --look {x},1,7");
        let (_, table, _) = run_in(folder.path(), &arguments, "0,frame,0,0,L,\n0.1,frame\n");
        assert_column(&table, "z", &[7.0, z]);
        assert_eq!(column(&table, "missing")[1], missing);
    }
}

#[test]
fn a_tile_is_read_only_if_it_is_touched_and_never_with_no_paging() {
    let folder = world();
    fs::write(folder.path().join("east.osgb"), "damaged").unwrap();
    let (_, _, errors) = run_in(
        folder.path(),
        "height w.osgb --points - --timing",
        "0,0\n1,1",
    );
    assert!(
        errors.starts_with("timing ") && errors.contains(" tiles=1 tile_reads=1 "),
        "{errors}"
    );

    let (_, table, _) = run_in(folder.path(), "height w.osgb --points - --no-paging", "0,0");
    assert_eq!(
        (column(&table, "z"), column(&table, "missing")),
        (vec!["1.0"], vec!["west.osgb"])
    );

    let (_, totals, _) = run_in(folder.path(), "info w.osgb --json --memory 1M", "");
    let totals: serde_json::Value = serde_json::from_str(&totals).unwrap();
    assert_eq!(
        (&totals["triangles"], &totals["bounds"]["max"][2]),
        (&24.into(), &5.0.into())
    );
    assert!(
        totals["warnings"][0]
            .as_str()
            .unwrap()
            .contains("east.osgb")
    );
}

#[test]
fn no_output_takes_the_place_of_a_file_that_the_scene_links_to() {
    let folder = world();
    let tile = || fs::read(folder.path().join("west.osgb")).unwrap();
    let before = tile();
    for arguments in [
        "info w.osgb -o west.osgb",
        "drive w.osgb --probes west.osgb",
    ] {
        let (status, _, errors) = run_in(folder.path(), arguments, "");
        assert!(
            status == 2 && errors.contains("links to west.osgb"),
            "{errors}"
        );
    }
    assert_eq!(tile(), before);
}

#[test]
fn the_timing_line_comes_after_a_pagers_warnings() {
    let arguments = "sight w.osgb --segments - --timing";
    let (_, _, errors) = run_in(world().path(), arguments, "100,0,9,100,0,0\n");
    let starts: Vec<_> = errors.lines().map(|line| &line[..7]).collect();
    assert_eq!(starts, ["warning", "timing "]);
}

#[test]
fn a_warning_that_several_files_share_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::new();
    for name in ["a.obj", "b.obj"].map(|it| folder.path().join(it)) {
        fs::write(&name, format!("{}what\n", crate::TRIANGLE)).unwrap();
        scene.add(scene.root(), External::new(name)).unwrap();
    }
    osgish::io::write(&scene, folder.path().join("w.osgb")).unwrap();
    for arguments in ["info w.osgb", "convert w.osgb w.osgt"] {
        let (_, _, errors) = run_in(folder.path(), arguments, "");
        assert!(
            errors.contains("a.obj:5: ") && errors.contains("(2 times, here and in other files)"),
            "{errors}"
        );
    }
}
