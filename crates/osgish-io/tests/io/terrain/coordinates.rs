//! Tests of terrain queries in longitude and latitude, and in map coordinates (a projection's
//! eastings and northings).
//!
//! The expected map positions were computed with `gdaltransform` 3.6.2.

use std::panic;

use fastrand::Rng;
use osgish_core::{Geometry, Point2, Scene};
use osgish_intersect::terrain::{Coordinates, Lookout, TerrainWarning};

use super::{
    assert_near, coordinate_system, grid_scene, ground_at, height_at, level_mesh_scene,
    lonlat_terrain, scene_terrain, sight, slice_length,
};
use crate::exercise::query_terrain;

/// The British National Grid in ESRI's dialect of WKT, without an EPSG code.
const BRITISH_GRID: &str = concat!(
    r#"PROJCS["British_National_Grid","#,
    r#"GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],"#,
    r#"PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],"#,
    r#"PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],"#,
    r#"PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],"#,
    r#"PARAMETER["Scale_Factor",0.9996012717],PARAMETER["Latitude_Of_Origin",49.0],"#,
    r#"UNIT["Meter",1.0]]"#,
);

/// A WKT definition whose central meridian is 113.5°, although its EPSG code implies 114°.
const MOVED_MERIDIAN: &str = concat!(
    r#"PROJCS["site","#,
    r#"GEOGCS["CGCS2000",DATUM["China_2000",SPHEROID["CGCS2000",6378137,298.257222101]],"#,
    r#"PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],"#,
    r#"PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",113.5],"#,
    r#"PARAMETER["scale_factor",1],PARAMETER["false_easting",500000],"#,
    r#"PARAMETER["false_northing",70],UNIT["metre",1],AUTHORITY["EPSG","4547"]]"#,
);

#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
}

/// Returns a scene with a sloping triangle, in the coordinate system `definition`. The triangle's
/// local origin is at the map position `origin`.
///
/// The ground's height is 10 at the origin, and rises by 1 for each unit along `uphill`.
fn slope(definition: &str, origin: [f64; 2], uphill: Axis) -> Scene {
    let corners = [[-900.0, -900.0], [900.0, -900.0], [0.0, 900.0]];
    let vertices = corners.map(|[x, y]| match uphill {
        Axis::X => [x, y, x],
        Axis::Y => [x, y, y],
    });
    let triangle = Geometry::new(vertices, [[0, 1, 2]]).unwrap();

    let system = coordinate_system(definition).with_origin([origin[0], origin[1], 10.0]);
    let mut scene = Scene::with_root(system);
    scene.add(scene.root(), triangle).unwrap();
    scene
}

/// Returns the warnings for queries in longitude and latitude, on a scene whose coordinate system
/// is `definition`.
fn lonlat_warnings(definition: &str) -> Vec<TerrainWarning> {
    lonlat_terrain(&slope(definition, [5e5, 4e6], Axis::X)).warnings()
}

#[test]
fn longitude_and_latitude_project_to_the_same_map_position_as_in_gdal() {
    for (definition, lonlat, map_position) in [
        (
            "EPSG:32633+5773",
            [14.2, 53.1],
            [446_436.315_631, 5_883_693.843_780],
        ),
        (
            "epsg:32756",
            [151.2, -33.9],
            [333_568.941_012, 6_247_473.336_844],
        ),
        (
            "EPSG:3857",
            [24.9, 60.2],
            [2_771_855.320_753, 8_444_400.929_761],
        ),
        (
            "EPSG:3395",
            [24.9, 60.2],
            [2_771_855.320_753, 8_407_286.916_711],
        ),
        (
            "EPSG:9794",
            [2.35, 48.85],
            [652_301.564_831, 6_861_302.725_900],
        ),
        (
            "EPSG:2227",
            [-122.4, 37.8],
            [6_012_748.494_294, 2_119_332.352_093],
        ),
        (
            "EPSG:5070",
            [-105.0, 39.7],
            [-763_644.571_915, 1_889_548.382_721],
        ),
        (
            "EPSG:3031",
            [166.7, -77.8],
            [306_055.514_377, -1_294_705.936_765],
        ),
        (
            "EPSG:3413",
            [-38.5, 72.6],
            [214_965.099_302, -1_886_724.462_233],
        ),
        (
            "EPSG:2056",
            [7.66, 45.98],
            [2_617_155.315_118, 1_092_072.046_977],
        ),
        (
            "EPSG:27700",
            [-3.2, 55.95],
            [325_160.296_936, 673_646.563_033],
        ),
        (
            BRITISH_GRID,
            [-3.2, 55.95],
            [325_160.296_936, 673_646.563_033],
        ),
        (
            MOVED_MERIDIAN,
            [113.6, 22.4],
            [510_297.009_292, 2_478_167.095_851],
        ),
        (
            "+proj=stere +lat_0=-90 +R=1737400",
            [30.0, -85.0],
            [75_856.522_209, 131_387.350_552],
        ),
    ] {
        // On a slope, a projection error along the uphill axis shows as a height error.
        for uphill in [Axis::X, Axis::Y] {
            let scene = slope(definition, map_position, uphill);
            let terrain = lonlat_terrain(&scene);

            assert_near(height_at(&terrain, lonlat).expect(definition), 10.0, 1e-3);

            // A hit is converted back to longitude and latitude.
            let [longitude, latitude] = lonlat;
            let answer = sight(
                &terrain,
                [longitude, latitude, 50.0],
                [longitude, latitude, 0.0],
            );
            let obstacle = answer.surface().unwrap().point();
            assert_near((obstacle.xy() - Point2::from(lonlat)).norm(), 0.0, 1e-9);
        }
    }
}

#[test]
fn a_datum_close_to_wgs84_or_on_another_planet_gives_no_warning() {
    for definition in [
        "EPSG:26917",
        "EPSG:25832",
        "EPSG:4547",
        MOVED_MERIDIAN,
        "+proj=eqc +R=3396190",
    ] {
        assert_eq!(lonlat_warnings(definition), [], "{definition}");
    }
}

#[test]
fn a_datum_far_from_wgs84_is_shifted_with_a_warning() {
    for definition in [
        "EPSG:23032",
        "EPSG:2100",
        BRITISH_GRID,
        "+proj=utm +zone=32 +datum=potsdam",
    ] {
        let warnings = lonlat_warnings(definition);

        assert!(
            matches!(&warnings[..], [TerrainWarning::DatumShifted { .. }]),
            "{definition}"
        );
    }
}

/// A coordinate system's definition can name a file, such as a grid of datum shifts. osgish never
/// opens such a file.
#[test]
fn a_datum_that_needs_a_grid_file_is_not_shifted_and_gives_a_warning() {
    for definition in [
        "EPSG:26717",
        "+proj=utm +zone=17 +ellps=clrk66 +nadgrids=conus",
    ] {
        let warnings = lonlat_warnings(definition);

        assert!(
            matches!(&warnings[..], [TerrainWarning::DatumNotShifted { .. }]),
            "{definition}"
        );
    }
}

#[test]
fn queries_in_scene_coordinates_give_no_datum_warning() {
    let scene = slope("EPSG:23032", [5e5, 4e6], Axis::X);

    assert_eq!(scene_terrain(&scene).warnings(), []);
}

#[test]
fn the_datum_shift_also_applies_to_a_grid_in_degrees() {
    // These are the same position in two datums.
    let wgs84 = [-3.2, 55.95];
    let osgb36 = [-3.198_576_831_7, 55.950_057_682_5];
    let scene = grid_scene(
        "EPSG:4277",
        osgb36,
        0.001,
        &[&[0.0, 100.0], &[100.0, 200.0]],
    );

    let height = height_at(&lonlat_terrain(&scene), wgs84);

    assert_near(height.unwrap(), 0.0, 1e-3);
}

#[test]
fn with_an_unsupported_definition_lonlat_queries_fail_but_the_curvature_still_applies() {
    let deeply_nested = format!("PROJCS[{}", "A[".repeat(20_000));

    for (definition, cause) in [
        ("EPSG:27200", "New Zealand Map Grid"),
        ("+proj=gnom +datum=WGS84", "gnom"),
        ("EPSG:1", "EPSG:1 is not known"),
        (&deeply_nested, "not understood"),
    ] {
        let scene = slope(definition, [0.0; 2], Axis::X);

        let error = scene_terrain(&scene).with_lonlat().unwrap_err();

        assert!(error.to_string().contains(cause), "{error}");
        // Only curved terrain has a refraction coefficient.
        assert!(scene_terrain(&scene).refraction().is_some());
        assert!(
            scene_terrain(&scene).warnings()[0]
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn map_coordinates_are_scene_coordinates_plus_the_origin() {
    let scene = slope("EPSG:32633", [4e5, 6e6], Axis::X);
    let map_terrain = scene_terrain(&scene)
        .with_coordinates(Coordinates::Map)
        .unwrap();

    let scene_height = height_at(&scene_terrain(&scene), [30.0, 7.0]);
    let map_ground = ground_at(&map_terrain, [400_030.0, 6_000_007.0, 41.5]).unwrap();

    assert_eq!(scene_height, Some(30.0));
    assert_eq!(map_ground.point(), [400_030.0, 6_000_007.0, 40.0].into());
    assert_eq!(map_ground.distance(), 1.5);
}

#[test]
fn lonlat_heights_on_a_tangent_plane_are_measured_from_the_ellipsoid() {
    let scene = level_mesh_scene(coordinate_system("ENU:22.5,114.25"), 9000.0, 12.0);
    let origin = [114.25, 22.5];
    // This position is 3,000 m east and 4,000 m north of the origin.
    let position = [114.279_163_096_223, 22.536_118_798_65];

    let terrain = lonlat_terrain(&scene);

    assert_near(height_at(&terrain, position).unwrap(), 13.966_064, 1e-4);
    assert_near(slice_length(&terrain, origin, position), 5000.0, 0.02);
}

#[test]
fn a_viewshed_is_in_map_coordinates_even_if_the_query_used_lonlat() {
    let origin = [446_436.315_631, 5_883_693.843_780];
    let scene = slope("EPSG:32633", origin, Axis::X);
    let map_terrain = scene_terrain(&scene)
        .with_coordinates(Coordinates::Map)
        .unwrap();
    let lookout = |position: [f64; 2]| Lookout::new(position).with_cell_size(100.0);

    let from_lonlat = lonlat_terrain(&scene)
        .viewshed(&lookout([14.2, 53.1]))
        .unwrap();
    let from_map = map_terrain.viewshed(&lookout(origin)).unwrap();

    assert_eq!(from_lonlat.coordinates(), Coordinates::Map);
    assert_eq!(from_lonlat.raster(), from_map.raster());
    let observer_error = (from_lonlat.observer() - Point2::from(origin)).norm();
    assert_near(observer_error, 0.0, 1e-3);
}

#[test]
fn a_grid_without_a_coordinate_system_is_treated_as_degrees_only_by_lonlat_queries() {
    // With no coordinate system, the reader guesses the unit from the cell size. If the size is a
    // multiple of 0.001, as 0.02 is, the reader assumes that it is a length and not degrees.
    let scene = grid_scene("", [20.0, 0.0], 0.02, &[&[0.0, 8.0], &[0.0, 8.0]]);
    let west = [20.0, 0.0];
    let east = [20.02, 0.0];

    assert_near(
        slice_length(&scene_terrain(&scene), west, east),
        0.02,
        1e-12,
    );

    let terrain = lonlat_terrain(&scene);
    let cell_width_in_meters = 2226.39;
    assert!(matches!(
        terrain.warnings()[..],
        [TerrainWarning::AssumedDegrees { .. }]
    ));
    assert_near(
        slice_length(&terrain, west, east),
        cell_width_in_meters,
        0.01,
    );
    let normal = ground_at(&terrain, [20.01, 0.005]).unwrap().normal();
    assert_near(normal.x, -8.0 / cell_width_in_meters, 1e-6);
}

#[test]
fn a_scene_with_two_different_coordinate_systems_is_not_georeferenced() {
    let zone_33 = slope("EPSG:32633", [4e5, 6e6], Axis::X);
    let zone_34 = slope("EPSG:32634", [4e5, 6e6], Axis::X);
    let mut scene = Scene::new();

    scene.graft(scene.root(), zone_33.root_node()).unwrap();
    assert!(scene_terrain(&scene).with_lonlat().is_ok());

    scene.graft(scene.root(), zone_34.root_node()).unwrap();
    assert!(scene_terrain(&scene).with_lonlat().is_err());
    assert_eq!(scene_terrain(&scene).warnings().len(), 1);
}

/// Replaces the first number after a random offset with an extreme value or a stray character.
fn corrupt_a_number(definition: &mut Vec<u8>, rng: &mut Rng) {
    const REPLACEMENTS: [&str; 10] = ["-1", "0", "90", "1e308", "nan", "[", "]", "\"", "\x1b", "é"];

    let offset = rng.usize(..definition.len());
    let start = (offset..definition.len())
        .find(|&index| definition[index].is_ascii_digit())
        .unwrap_or(offset);
    let length = definition[start..]
        .iter()
        .take_while(|byte| b"0123456789.".contains(byte))
        .count();
    let replacement = rng.choice(REPLACEMENTS).unwrap();
    definition.splice(start..start + length, replacement.bytes());
}

#[test]
fn a_corrupted_definition_gives_results_or_a_printable_error() {
    let definitions = [
        BRITISH_GRID,
        "EPSG:2227+6360",
        "ENU:22.5,114.25",
        "+proj=lcc +lat_1=44 +lat_2=48 +a=6378137 +rf=298.25 +to_meter=0.3 +towgs84=1,2,30",
        "+proj=stere +lat_0=90 +lat_ts=71 +k=1 +R=1737400 +vto_meter=1",
        "+proj=aea +lat_1=44 +lat_2=48 +pm=2 +axis=enu",
        "+proj=utm +zone=33 +a=6378137 +b=6356752",
    ];
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = rng.choice(definitions).unwrap().as_bytes().to_vec();
        for _ in 0..rng.usize(1..3) {
            corrupt_a_number(&mut bytes, &mut rng);
        }
        let definition = String::from_utf8_lossy(&bytes);

        let result =
            panic::catch_unwind(|| query_terrain(&slope(&definition, [4e5, 3e5], Axis::X)));

        assert!(result.is_ok(), "seed {seed}: {definition:?}");
    }
}
