//! Tests of opening several files as one scene.

use std::fs;

use osgish::io::merge;
use osgish::{CoordinateSystem, Ellipsoid, Geodetic, Point3, Scene, Shape, Transform};
use serde_json::Value;
use tempfile::TempDir;

use crate::motion::folder_with_animated_box;
use crate::paging::paged_world;
use crate::{TRIANGLE, assert_column, column, run, run_in};

/// UTM zone 33N, which is EPSG:32633, as ESRI's programs spell it.
const UTM_33: &str = r#"PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",
    SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],
    UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],
    PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],
    PARAMETER["Central_Meridian",15.0],PARAMETER["Scale_Factor",0.9996],
    PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;

/// Returns a folder with the given files.
pub(crate) fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Returns a level grid of 4 by 4 cells, whose south-west corner is at `x`, `y`.
fn grid(x: f64, y: f64, cell_size: f64, height: u32) -> String {
    let heights = format!("{height} ").repeat(16);
    format!("ncols 4\nnrows 4\nxllcorner {x}\nyllcorner {y}\ncellsize {cell_size}\n{heights}\n")
}

/// Returns a cube with sides of 2 at `center`, in a coordinate system.
pub(crate) fn cube_in(system: CoordinateSystem, center: [f64; 3]) -> Scene {
    let mut scene = Scene::with_root(system);
    let place = Transform::from_translation(center);
    let place = scene.add(scene.root(), place).unwrap();
    let cube = Shape::cuboid([1.0; 3]).build().unwrap();
    scene.add(place, cube).unwrap();
    scene
}

pub(crate) fn system(definition: &str) -> CoordinateSystem {
    CoordinateSystem::new().with_definition("WKT", definition)
}

/// Merges two scenes, and returns the centre of the second and the warnings.
fn place_second(base: Scene, second: Scene) -> (Point3<f64>, String) {
    let merged = merge([("base", base), ("second", second)]).unwrap();
    let node = merged.scene.root_node().child(1).unwrap();
    let warnings = merged.warnings.iter().map(ToString::to_string).collect();
    (node.bounding_box().unwrap().center(), warnings)
}

#[test]
fn paths_tell_the_files_apart_and_a_single_file_gets_no_name() {
    let folder = folder_with(&[
        ("x/a/s.obj", TRIANGLE),
        ("x/b/s.obj", TRIANGLE),
        ("x/t.obj", TRIANGLE),
    ]);
    let first_names = |files: &str| -> Vec<String> {
        let arguments = format!("intersect {files} --segments -");
        let hits = run_in(folder.path(), &arguments, "1,1,1,1,1,-1\n").stdout;
        column(&hits, "path")
            .into_iter()
            .map(String::from)
            .collect()
    };
    assert_eq!(first_names("x/t.obj"), [""]);
    assert_eq!(
        first_names("x/a/s.obj x/b/s.obj --mask 1 x/t.obj ./x/t.obj"),
        ["a/s.obj", "b/s.obj", "t.obj", "t.obj (2)"]
    );
    run("info - demo:town -", "").assert_reports(2, "only one input");
}

#[test]
fn a_grid_with_buildings_keeps_its_coordinate_system_and_its_cells() {
    let roof = "v 500010 6000010 9\nv 500030 6000010 9\nv 500010 6000030 9\nf 1 2 3\n";
    let folder = folder_with(&[
        ("g.asc", &grid(5e5, 6e6, 10.0, 5)),
        ("g.prj", UTM_33),
        ("roof.obj", roof),
    ]);
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input);

    // The second point is in the half cell that the grid's triangles do not cover.
    let points = "500012,6000012\n500001,6000001\n";
    let heights = run("height roof.obj g.asc --up-axis z --points -", points);
    assert_column(&heights.stdout, "z", &[9.0, 5.0]);
    assert_eq!(heights.stderr, "");

    let header = |files: &str| {
        run(
            &format!("viewshed {files} --from 500035,6000035 -o v.asc"),
            "",
        )
        .assert_silent_success();
        let raster = fs::read_to_string(folder.path().join("v.asc")).unwrap();
        let system = fs::read_to_string(folder.path().join("v.prj")).unwrap();
        (raster.lines().take(5).collect::<String>(), system)
    };
    assert_eq!(header("roof.obj g.asc --up-axis z"), header("g.asc"));

    run("info g.asc roof.obj", "").assert_reports(0, "lies outside g.asc");
    run("info g.asc roof.obj --up-axis y", "").assert_reports(2, "one axis for each");
    run("info g.asc roof.obj --up-axis z,y,z", "").assert_reports(2, "has 3 values");
    run("info g.asc roof.obj --up-axis z,y", "").assert_reports(0, "lies outside g.asc");
}

#[test]
fn neighbouring_grids_in_degrees_lie_side_by_side() {
    let folder = folder_with(&[
        ("w.asc", &grid(10.0, 46.0, 0.0625, 100)),
        ("e.asc", &grid(10.25, 46.125, 0.0625, 200)),
    ]);
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input);
    // The first grid's metres per degree do not hold for a grid that lies far to the north.
    fs::write(folder.path().join("n.asc"), grid(10.0, 60.0, 0.0625, 100)).unwrap();
    assert_column(
        &run("distance w.asc e.asc --points -", "0,0,150\n").stdout,
        "distance",
        &[50.0],
    );
    run("distance w.asc n.asc --points -", "0,0,150\n").assert_reports(1, "scale is off");

    let points = "lon,lat\n10.249,46.2\n10.251,46.2\n10.499,46.374\n";
    for files in ["w.asc e.asc", "e.asc w.asc"] {
        let heights = run(&format!("height {files} --points -"), points).stdout;
        assert_column(&heights, "z", &[100.0, 200.0, 200.0]);

        run(
            &format!("viewshed {files} --lonlat --from 10.1,46.1 -o v.asc"),
            "",
        );
        let raster = fs::read_to_string(folder.path().join("v.asc")).unwrap();
        let size: Vec<&str> = raster.split_whitespace().take(4).collect();
        assert_eq!(size, ["ncols", "8", "nrows", "6"]);
    }
}

#[test]
fn a_scene_in_the_same_system_is_moved_by_its_origin_and_scaled_by_its_unit() {
    let base = || cube_in(system("EPSG:32633").with_origin([5e5, 6e6, 10.0]), [0.0; 3]);
    let other = system(UTM_33).with_origin([500_100.0, 6e6, 100.0]);
    let (center, warnings) = place_second(
        base(),
        cube_in(other.with_height_unit(0.5), [1.0, 2.0, 4.0]),
    );
    assert_eq!((center, &*warnings), (Point3::new(101.0, 2.0, 42.0), ""));

    let plain = |center| cube_in(CoordinateSystem::new(), center);
    let (center, warnings) = place_second(base(), plain([500_020.0, 6_000_030.0, 15.0]));
    assert_eq!(center, Point3::new(20.0, 30.0, 5.0));
    assert!(warnings.contains("map coordinates of base"), "{warnings}");

    let (center, warnings) = place_second(base(), plain([1.0, 0.5, 5.0]));
    assert_eq!(center, Point3::new(1.0, 0.5, 5.0));
    assert!(
        warnings.ends_with("relative to the origin of base"),
        "{warnings}"
    );

    // These are map coordinates that were read with the wrong up axis.
    let (_, warnings) = place_second(base(), plain([500_020.0, -15.0, 6_000_030.0]));
    assert!(warnings.contains("its up axis"), "{warnings}");

    let mut nested = Scene::with_root(Transform::default());
    let inner = cube_in(system("EPSG:32632"), [0.0; 3]);
    nested.graft(nested.root(), inner.root_node()).unwrap();
    let (_, warnings) = place_second(base(), nested);
    assert!(warnings.contains("has one of its own"), "{warnings}");
}

#[test]
fn a_survey_in_enu_coordinates_is_placed_on_a_globe() {
    let globe = CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84);
    let survey = cube_in(system("ENU:46,10"), [0.0, 0.0, 300.0]);
    let (center, _) = place_second(cube_in(globe, [0.0; 3]), survey);
    let expected = Ellipsoid::WGS84.point_at(Geodetic {
        latitude: 46_f64.to_radians(),
        longitude: 10_f64.to_radians(),
        height: 300.0,
    });
    assert!((center - expected).norm() < 1e-6, "{center}");
}

#[test]
fn scenes_in_different_systems_are_refused() {
    // These differ from UTM zone 33N in the zone, the datum, the hemisphere and the kind.
    for other in [
        "EPSG:32632",
        "EPSG:23033",
        "EPSG:32733",
        "EPSG:4326",
        "ENU:54,15",
        "LOCAL",
    ] {
        let scenes =
            ["EPSG:32633", other].map(|name| (name, cube_in(system(name), [5e5, 6e6, 0.0])));
        let error = merge(scenes).unwrap_err().to_string();
        let cause = format!("{other}: its coordinate system (\"{other}\") differs");
        assert!(error.starts_with(&cause), "{error}");
    }
}

#[test]
fn paging_and_clips_work_in_every_file() {
    let world = paged_world();
    let boxes = folder_with_animated_box();
    for name in ["box.glb", "box.osgb"] {
        fs::copy(boxes.path().join(name), world.path().join(name)).unwrap();
    }
    let run = |arguments: &str, input| run_in(world.path(), arguments, input);
    let heights = |files: &str| {
        let arguments = format!("intersect {files} --segments - --time 3.5 --animation sink");
        run(&arguments, "0.5,0.25,9,0.5,0.25,-7\n").stdout
    };
    let info = run("info box.glb box.osgb", "").stdout;
    assert_eq!(info.matches(r#"1 "sink""#).count(), 2, "{info}");

    let expected = [5.0, -5.0, -6.0, -6.0];
    assert_column(&heights("box.glb w.osgb box.osgb"), "z", &expected);
    for output in ["all.osgb", "all.glb"] {
        run(&format!("convert box.glb w.osgb box.osgb {output}"), "");
        assert_column(&heights(output), "z", &expected);
    }
}

#[test]
fn a_forgotten_output_does_not_destroy_the_last_scene() {
    let folder = folder_with(&[
        ("a.obj", TRIANGLE),
        ("b.obj", TRIANGLE),
        ("c.obj", TRIANGLE),
    ]);
    let run = |arguments: &str| run_in(folder.path(), arguments, "");
    let triangles = || {
        let info: Value = serde_json::from_str(&run("info c.obj --json").stdout).unwrap();
        info["triangles"].as_u64()
    };

    run("convert a.obj b.obj c.obj").assert_reports(2, "--overwrite");
    assert_eq!(triangles(), Some(1));
    run("convert a.obj b.obj c.obj --overwrite").assert_reports(0, "");
    assert_eq!(triangles(), Some(2));
    // A single scene replaces its output, and flags may stand anywhere.
    run("convert a.obj --up-axis z c.obj").assert_reports(0, "");
    assert_eq!(triangles(), Some(1));
    run("convert a.obj").assert_reports(2, "<OUT>");
}
