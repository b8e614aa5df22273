//! Longitude and latitude, and map coordinates. The expected places are from `gdaltransform` 3.6.2.

use super::*;

const BRITISH_GRID: &str = r#"PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]"#;

/// Its code is that of the meridian 114.
const MOVED_MERIDIAN: &str = r#"PROJCS["site",GEOGCS["CGCS2000",DATUM["China_2000",SPHEROID["CGCS2000",6378137,298.257222101]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",113.5],PARAMETER["scale_factor",1],PARAMETER["false_easting",500000],PARAMETER["false_northing",70],UNIT["metre",1],AUTHORITY["EPSG","4547"]]"#;

/// Returns a survey whose ground is 10 high at its origin, and rises by 1 for each unit along an axis.
fn survey(definition: &str, origin: [f64; 2], axis: usize) -> Scene {
    let mut scene = Scene::with_root(system(definition).with_origin([origin[0], origin[1], 10.0]));
    let corners = [[-900.0, -900.0], [900.0, -900.0], [0.0, 900.0]];
    let vertices = corners.map(|corner| [corner[0], corner[1], corner[axis]]);
    scene
        .add(scene.root(), Geometry::new(vertices, [[0, 1, 2]]).unwrap())
        .unwrap();
    scene
}

fn in_lonlat(scene: &Scene) -> Terrain<'_> {
    terrain(scene).with_lonlat().unwrap()
}

#[test]
fn degrees_find_the_place_that_gdal_finds() {
    for (definition, lonlat, on_map) in [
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
        for axis in 0..2 {
            let scene = survey(definition, on_map, axis);
            let terrain = in_lonlat(&scene);
            assert_near(height(&terrain, lonlat).expect(definition), 10.0, 1e-3);

            let down = sight(
                &terrain,
                [lonlat[0], lonlat[1], 50.0],
                [lonlat[0], lonlat[1], 0.0],
            );
            let obstacle = down.surface().unwrap().point();
            assert_near((obstacle.xy() - Point2::from(lonlat)).norm(), 0.0, 1e-9);
        }
    }
}

#[test]
fn a_datum_that_is_far_from_wgs84_is_named() {
    let warnings = |definition| in_lonlat(&survey(definition, [5e5, 4e6], 0)).warnings();
    for quiet in [
        "EPSG:26917",
        "EPSG:25832",
        "EPSG:4547",
        MOVED_MERIDIAN,
        "+proj=eqc +R=3396190",
    ] {
        assert_eq!(warnings(quiet), [], "{quiet}");
    }
    for shifted in [
        "EPSG:23032",
        "EPSG:2100",
        BRITISH_GRID,
        "+proj=utm +zone=32 +datum=potsdam",
    ] {
        assert!(
            matches!(
                &warnings(shifted)[..],
                [TerrainWarning::DatumShifted { .. }]
            ),
            "{shifted}"
        );
    }
    // No file that a definition names is opened.
    for unshifted in [
        "EPSG:26717",
        "+proj=utm +zone=17 +ellps=clrk66 +nadgrids=conus",
    ] {
        assert!(
            matches!(
                &warnings(unshifted)[..],
                [TerrainWarning::DatumNotShifted { .. }]
            ),
            "{unshifted}"
        );
    }
    assert_eq!(terrain(&survey("EPSG:23032", [5e5, 4e6], 0)).warnings(), []);
}

#[test]
fn a_grid_in_another_datum_s_degrees_is_shifted_too() {
    let first = [-3.198_576_831_7, 55.950_057_682_5];
    let scene = grid("EPSG:4277", first, 0.001, &[&[0.0, 100.0], &[100.0, 200.0]]);
    assert_near(
        height(&in_lonlat(&scene), [-3.2, 55.95]).unwrap(),
        0.0,
        1e-3,
    );
}

#[test]
fn what_cannot_be_projected_is_refused_by_name_and_still_curves() {
    let deep = format!("PROJCS[{}", "A[".repeat(20_000));
    for (definition, cause) in [
        ("EPSG:27200", "New Zealand Map Grid"),
        ("+proj=gnom +datum=WGS84", "gnom"),
        ("EPSG:1", "EPSG:1 is not known"),
        (&deep, "not understood"),
    ] {
        let scene = survey(definition, [0.0; 2], 0);
        let error = terrain(&scene).with_lonlat().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(terrain(&scene).refraction().is_some());
        assert!(terrain(&scene).warnings()[0].to_string().contains(cause));
    }
}

#[test]
fn map_coordinates_add_a_survey_s_origin() {
    let scene = survey("EPSG:32633", [4e5, 6e6], 0);
    assert_eq!(height(&terrain(&scene), [30.0, 7.0]), Some(30.0));
    let terrain = terrain(&scene).with_coordinates(Coordinates::Map).unwrap();
    let found = ground(&terrain, [400_030.0, 6_000_007.0, 41.5]).unwrap();
    assert_eq!(
        (found.point(), found.distance()),
        ([400_030.0, 6_000_007.0, 40.0].into(), 1.5)
    );
}

#[test]
fn a_tangent_plane_gives_heights_over_the_ellipsoid() {
    let scene = plain(system("ENU:22.5,114.25"), 9000.0, 12.0);
    let place = [114.279_163_096_223, 22.536_118_798_65];
    assert_near(height(&in_lonlat(&scene), place).unwrap(), 13.966_064, 1e-4);
    // It is the local point 3000, 4000.
    let slice = in_lonlat(&scene).slice([114.25, 22.5], place).unwrap();
    assert_near(slice.length(), 5000.0, 0.02);
}

#[test]
fn a_viewshed_is_on_the_map_however_it_was_asked() {
    let origin = [446_436.315_631, 5_883_693.843_780];
    let scene = survey("EPSG:32633", origin, 0);
    let viewshed = |terrain: Terrain<'_>, place: [f64; 2]| {
        terrain
            .viewshed(&Lookout::new(place).with_cell_size(100.0))
            .unwrap()
    };
    let by_degrees = viewshed(in_lonlat(&scene), [14.2, 53.1]);
    let on_map = viewshed(
        terrain(&scene).with_coordinates(Coordinates::Map).unwrap(),
        origin,
    );
    assert_eq!(
        (by_degrees.coordinates(), by_degrees.raster()),
        (Coordinates::Map, on_map.raster())
    );
    assert_near(
        (by_degrees.observer() - Point2::from(origin)).norm(),
        0.0,
        1e-3,
    );
}

#[test]
fn round_cells_with_no_system_are_lengths_until_they_are_asked_in_degrees() {
    let scene = grid("", [20.0, 0.0], 0.02, &[&[0.0, 8.0], &[0.0, 8.0]]);
    assert_near(
        terrain(&scene)
            .slice([20.0, 0.0], [20.02, 0.0])
            .unwrap()
            .length(),
        0.02,
        1e-12,
    );
    let terrain = in_lonlat(&scene);
    assert!(matches!(
        terrain.warnings()[..],
        [TerrainWarning::AssumedDegrees { .. }]
    ));
    assert_near(
        terrain.slice([20.0, 0.0], [20.02, 0.0]).unwrap().length(),
        2226.39,
        0.01,
    );
    assert_near(
        ground(&terrain, [20.01, 0.005]).unwrap().normal().x,
        -8.0 / 2226.39,
        1e-6,
    );
}

#[test]
fn parts_in_different_systems_have_no_place() {
    let mut scene = Scene::new();
    scene
        .graft(
            scene.root(),
            survey("EPSG:32633", [4e5, 6e6], 0).root_node(),
        )
        .unwrap();
    assert!(terrain(&scene).with_lonlat().is_ok());
    scene
        .graft(
            scene.root(),
            survey("EPSG:32634", [4e5, 6e6], 0).root_node(),
        )
        .unwrap();
    assert!(terrain(&scene).with_lonlat().is_err() && terrain(&scene).warnings().len() == 1);
}

#[test]
fn a_damaged_definition_gives_answers_or_a_printable_error() {
    const WORDS: [&str; 10] = ["-1", "0", "90", "1e308", "nan", "[", "]", "\"", "\x1b", "é"];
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
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut bytes = random.choice(definitions).unwrap().as_bytes().to_vec();
        for _ in 0..random.usize(1..3) {
            let from = random.usize(..bytes.len());
            let start = (from..bytes.len())
                .find(|&at| bytes[at].is_ascii_digit())
                .unwrap_or(from);
            let digits = bytes[start..]
                .iter()
                .take_while(|byte| b"0123456789.".contains(byte))
                .count();
            bytes.splice(start..start + digits, random.choice(WORDS).unwrap().bytes());
        }
        let definition = String::from_utf8_lossy(&bytes);
        let ask = || crate::exercise::query_terrain(&survey(&definition, [4e5, 3e5], 0));
        assert!(
            std::panic::catch_unwind(ask).is_ok(),
            "seed {seed}: {definition:?}"
        );
    }
}
