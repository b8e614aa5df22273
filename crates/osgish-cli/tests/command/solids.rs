//! Tests of `osgish distance` and `osgish clash`.

use osgish::{External, Node, Scene, Shape, Transform};
use tempfile::TempDir;

use crate::motion::folder_with_animated_box;
use crate::paging::paged_world;
use crate::several_files::{cube_in, system};
use crate::{assert_column, column, numeric_column, run, run_in, stdout_of};

/// Writes a scene of named cubes with sides of 2, each centred at its x on the x axis.
fn write_cubes(folder: &TempDir, file: &str, cubes: &[(&str, f64)]) {
    let mut scene = Scene::new();
    for &(name, x) in cubes {
        let place = Node::new(Transform::from_translation([x, 0.0, 0.0])).with_name(name);
        let place = scene.add(scene.root(), place).unwrap();
        let cube = Shape::cuboid([1.0; 3]).build().unwrap();
        scene.add(place, cube).unwrap();
    }
    osgish::io::write(&scene, folder.path().join(file)).unwrap();
}

#[test]
fn a_distance_is_negative_inside_and_comes_with_the_nearest_point() {
    let folder = TempDir::new().unwrap();
    write_cubes(&folder, "a.osgb", &[("west", 0.0), ("east", 10.0)]);
    let points = "id,x,y,z\nin,0.75,0,0\nout,14,5,0\non,1,0.5,0\n";
    let table = run_in(folder.path(), "distance a.osgb --points -", points).stdout;
    assert!(
        table.starts_with("point,distance,x,y,z,path,id\n"),
        "{table}"
    );
    assert_column(&table, "distance", &[-0.25, 5.0, 0.0]);
    assert_column(&table, "x", &[1.0, 11.0, 1.0]);
    assert_eq!(column(&table, "path"), ["west", "east", "west"]);
    assert_eq!(column(&table, "id"), ["in", "out", "on"]);
}

#[test]
fn a_point_needs_a_z_and_an_empty_scene_has_no_distances() {
    let arguments = "distance demo:town --points -";
    run(arguments, "x,y\n1,2\n").assert_reports(1, "point 0: there is no z");
    run(arguments, "x,y,z\n1,2,3\n1,2,\n").assert_reports(1, "point 1: there is no z");
    let table = stdout_of(&format!("{arguments} --mask 0"), "1,2,3\n");
    assert_eq!(table, "point,distance,x,y,z,path\n0,,,,,\n");
}

#[test]
fn a_long_table_gives_the_same_rows_on_any_number_of_threads() {
    let point = |row: u32| format!("{},{},{}.5\n", row % 61, row % 47, row % 13);
    let points: String = (0..20_000).map(point).collect();
    let table = |threads| {
        stdout_of(
            &format!("distance demo:town --points - --threads {threads}"),
            &points,
        )
    };
    let expected = table(1);
    assert_eq!(column(&expected, "point").last(), Some(&"19999"));
    assert!(table(3) == expected);
}

#[test]
fn points_may_be_in_map_coordinates_or_degrees_but_the_scene_needs_one_unit() {
    let folder = TempDir::new().unwrap();
    let site = system("EPSG:32633").with_origin([5e5, 0.0, 40.0]);
    for (file, system) in [
        ("m.osgb", site.clone()),
        ("ft.osgb", site.with_height_unit(0.3048)),
    ] {
        osgish::io::write(&cube_in(system, [0.0; 3]), folder.path().join(file)).unwrap();
    }
    let run = |arguments, input| run_in(folder.path(), arguments, input);
    for (points, x) in [
        ("easting,northing,z\n500000,0,44\n", 5e5),
        ("lon,lat,z\n15,0,44\n", 15.0),
    ] {
        let table = run("distance m.osgb --points -", points).stdout;
        assert_column(&table, "distance", &[3.0]);
        assert_column(&table, "x", &[x]);
        assert_column(&table, "z", &[41.0]);
    }
    run("distance ft.osgb --points -", "0,0,9\n").assert_reports(1, "same unit");
    run("clash ft.osgb m.osgb --within 1", "").assert_reports(1, "same unit");
}

#[test]
fn clashes_are_listed_nearest_first_and_a_scene_is_not_paired_with_itself() {
    let folder = TempDir::new().unwrap();
    write_cubes(
        &folder,
        "a.osgb",
        &[("wall", 0.0), ("beam", 1.5), ("post", 10.0)],
    );
    write_cubes(&folder, "b.osgb", &[("duct", 12.5), ("pipe", -1.5)]);
    let clash = |arguments: &str| run_in(folder.path(), &format!("clash {arguments}"), "").stdout;

    assert_eq!(column(&clash("a.osgb b.osgb"), "path1"), ["pipe"]);
    let table = clash("a.osgb --within 0.75 b.osgb");
    assert_eq!(column(&table, "path0"), ["wall", "post"]);
    assert_eq!(column(&table, "path1"), ["pipe", "duct"]);
    assert_column(&table, "distance", &[0.0, 0.5]);
    let gap = ["x0", "x1"].map(|name| numeric_column(&table, name)[1]);
    assert_eq!(gap, [11.0, 11.5]);

    let table = clash("a.osgb ./a.osgb");
    assert_eq!(
        [column(&table, "path0"), column(&table, "path1")],
        [["wall"], ["beam"]]
    );
}

#[test]
fn clash_needs_two_scenes_and_a_valid_distance() {
    for (arguments, message) in [
        ("demo:town", "two scenes"),
        ("demo:town demo:town demo:hills", "two scenes"),
        ("- -", "only one input"),
        ("demo:town demo:hills --within -1", "0 or more"),
        ("demo:town demo:hills --within nan", "0 or more"),
    ] {
        run(&format!("clash {arguments}"), "").assert_reports(2, message);
    }
}

#[test]
fn both_subcommands_pose_the_scene() {
    let folder = folder_with_animated_box();
    write_cubes(&folder, "a.osgb", &[("floor", 0.0)]);
    for (arguments, distance) in [
        ("distance box.glb --points -", 2.0),
        ("clash a.osgb box.glb --within 9", 1.0),
    ] {
        let table = run_in(folder.path(), &format!("{arguments} --time 3"), "0,0,0\n").stdout;
        assert_column(&table, "distance", &[distance]);
    }
}

#[test]
fn a_paged_scene_is_measured_at_its_finest_level_and_a_missing_tile_is_named() {
    let folder = paged_world();
    let run = |arguments, input| run_in(folder.path(), arguments, input);
    let points = "0,0,3\n100,0,3\n";
    let table = run("distance w.osgb --points -", points).stdout;
    assert_column(&table, "distance", &[-2.0, 2.0]);
    assert_eq!(column(&table, "missing"), ["", "east.osgb"]);
    let table = run("distance w.osgb --points - --no-paging", points).stdout;
    assert_eq!(column(&table, "missing"), ["west.osgb", "east.osgb"]);

    write_cubes(&folder, "a.osgb", &[("west", 0.0), ("east", 100.0)]);
    let outcome = run("clash a.osgb w.osgb --within 5", "");
    outcome.assert_reports(0, "pairs may be missing");
    assert_column(&outcome.stdout, "distance", &[0.0, 4.0]);
    assert_eq!(column(&outcome.stdout, "missing"), ["east.osgb", ""]);
}

#[test]
fn linked_files_that_exceed_the_budget_are_refused() {
    let folder = TempDir::new().unwrap();
    let tile = folder.path().join("hills.osgb");
    osgish::io::write(&osgish::demo::hills(), &tile).unwrap();
    let mut scene = Scene::new();
    scene.add(scene.root(), External::new(tile)).unwrap();
    osgish::io::write(&scene, folder.path().join("w.osgb")).unwrap();

    for arguments in ["distance w.osgb --points -", "clash demo:town w.osgb"] {
        let run = |memory| {
            run_in(
                folder.path(),
                &format!("{arguments} --memory {memory}"),
                "0,0,50\n",
            )
        };
        let outcome = run("1M");
        outcome.assert_reports(1, "w.osgb: its linked files must all be in memory");
        assert_eq!(outcome.stdout, "");
        assert!(run("50M").stdout.lines().count() > 1);
    }
}
