//! Tests of how terrain queries handle planetary curvature, refraction, units and map scale.

use std::f64::consts::TAU;

use osgish_core::{Ellipsoid, Geometry, Scene};
use osgish_intersect::terrain::{Lookout, Terrain};

use super::{
    assert_near, coordinate_system, grid_scene, ground_at, is_visible, level_mesh_scene,
    lonlat_terrain, scene_terrain, sight, slice_length,
};

/// The Earth's equatorial radius, in metres.
const EARTH_RADIUS: f64 = 6_378_137.0;

/// The Moon's radius, in metres.
const MOON_RADIUS: f64 = 1_737_400.0;

/// The US survey foot, in metres.
const US_FOOT: f64 = 1200.0 / 3937.0;

/// The refraction coefficient that terrain queries use on the Earth by default.
const DEFAULT_REFRACTION: f64 = 1.0 / 7.0;

/// Returns the distance to the horizon from an eye above a sphere.
fn horizon_distance(eye_height: f64, radius: f64, refraction: f64) -> f64 {
    (2.0 * radius * eye_height / (1.0 - refraction)).sqrt()
}

/// Asserts that the horizon is `distance` away, to within 0.5%, for an eye above the origin that
/// looks east.
#[track_caller]
fn assert_horizon(terrain: &Terrain<'_>, eye_height: f64, distance: f64) {
    let eye = [0.0, 0.0, eye_height];
    assert!(is_visible(terrain, eye, [0.995 * distance, 0.0, 0.0]));
    assert!(!is_visible(terrain, eye, [1.005 * distance, 0.0, 0.0]));
}

/// Returns two scenes that each hold a level square at height 0: one as an elevation grid, and one
/// as a mesh. `definition` is their coordinate system.
fn sea_level_scenes(definition: &str, half_width: f64) -> [Scene; 2] {
    let row: &[f64] = &[0.0; 3];
    [
        grid_scene(definition, [-half_width; 2], half_width, &[row; 3]),
        level_mesh_scene(coordinate_system(definition), half_width, 0.0),
    ]
}

#[test]
fn the_horizon_distance_depends_on_the_refraction_coefficient() {
    for scene in sea_level_scenes("+proj=tmerc +datum=WGS84", 50e3) {
        let default_horizon = horizon_distance(25.0, EARTH_RADIUS, DEFAULT_REFRACTION);
        assert_horizon(&scene_terrain(&scene), 25.0, default_horizon);

        for refraction in [-0.5, 0.0, 0.25] {
            let terrain = scene_terrain(&scene).with_refraction(refraction).unwrap();
            let horizon = horizon_distance(25.0, EARTH_RADIUS, refraction);
            assert_horizon(&terrain, 25.0, horizon);
        }

        // A coefficient of 1 cancels the curvature.
        let flat = scene_terrain(&scene).with_refraction(1.0).unwrap();
        assert!(is_visible(&flat, [-50e3, 0.0, 0.0], [50e3, 0.0, 0.0]));

        assert!(scene_terrain(&scene).with_refraction(f64::NAN).is_err());
    }
}

#[test]
fn a_sight_line_is_blocked_where_it_first_dips_below_sea_level() {
    for scene in sea_level_scenes("+proj=tmerc +datum=WGS84", 50e3) {
        let answer = sight(
            &scene_terrain(&scene),
            [0.0, -30e3, 25.0],
            [0.0, 30e3, 25.0],
        );

        // The line is 25 m above the sea at both ends, and lower in between because the Earth is
        // curved. At position y it has dropped by (1 - refraction) * ((30 km)² - y²) / 2R, where R
        // is the Earth's radius. It meets the sea where y² = (30 km)² - horizon².
        let horizon = horizon_distance(25.0, EARTH_RADIUS, DEFAULT_REFRACTION);
        let obstacle = answer.surface().unwrap().point();
        assert_near(obstacle.y, -(9e8 - horizon.powi(2)).sqrt(), 0.5);
        assert_near(obstacle.z, 0.0, 1e-9);
    }
}

#[test]
fn the_moon_has_its_own_radius_and_no_refraction() {
    for scene in sea_level_scenes("+proj=eqc +R=1737400", 20e3) {
        let terrain = scene_terrain(&scene);

        assert_eq!(terrain.refraction(), Some(0.0));
        assert_horizon(&terrain, 25.0, horizon_distance(25.0, MOON_RADIUS, 0.0));
    }
}

#[test]
fn a_scene_that_is_not_georeferenced_is_flat() {
    for definition in ["", r#"LOCAL_CS["site",UNIT["metre",1]]"#] {
        for scene in sea_level_scenes(definition, 50e3) {
            let terrain = scene_terrain(&scene);

            assert_eq!(terrain.refraction(), None);
            assert_eq!(terrain.warnings(), []);
            assert!(is_visible(&terrain, [-50e3, 0.0, 0.1], [50e3, 0.0, 0.0]));
        }
    }
}

#[test]
fn a_tangent_plane_gets_refraction_but_no_curvature_correction() {
    let mut scene = level_mesh_scene(coordinate_system("ENU:50,8"), 20e3, 0.0);
    let wall = Geometry::new(
        [[0.0, -9.0, 0.0], [0.0, 9.0, 0.0], [0.0, 0.0, 10.0]],
        [[0, 1, 2]],
    );
    scene.add(scene.root(), wall.unwrap()).unwrap();

    let terrain = scene_terrain(&scene);

    // The wall is 10 m high, and refraction lifts the middle of a 20 km line by 1.12 m.
    assert!(is_visible(&terrain, [-10e3, 0.0, 8.9], [10e3, 0.0, 8.9]));
    assert!(!is_visible(&terrain, [-10e3, 0.0, 8.85], [10e3, 0.0, 8.85]));
}

#[test]
fn a_coordinate_system_in_feet_uses_feet_for_both_distances_and_heights() {
    for scene in sea_level_scenes("+proj=tmerc +datum=WGS84 +units=us-ft", 100e3) {
        let terrain = scene_terrain(&scene);

        let horizon_in_meters = horizon_distance(50.0 * US_FOOT, EARTH_RADIUS, DEFAULT_REFRACTION);
        assert_horizon(&terrain, 50.0, horizon_in_meters / US_FOOT);

        // The default eye height is 2 m.
        let lookout = Lookout::new([0.0, 0.0]).with_cell_size(50e3);
        let viewshed = terrain.viewshed(&lookout).unwrap();
        assert_near(viewshed.eye_height().unwrap(), 2.0 / US_FOOT, 1e-9);
    }
}

#[test]
fn normals_are_correct_when_heights_and_distances_have_different_units() {
    let esri_wkt = r#"PROJCS["a",GEOGCS["b",DATUM["D_WGS_1984",SPHEROID["c",6378137,298.257223563]]],
        PROJECTION["Transverse_Mercator"],UNIT["Meter",1]],VERTCS["d",UNIT["Foot",0.3048]]"#;
    let arc_info = "Projection UTM\nZone 10\nDatum NAD83\nZunits FEET\nUnits METERS";

    // In each case, `rise` is the cell size converted to the unit of the heights, so the ground
    // slopes at 45°.
    for (prj, [x, y], rise) in [
        ("EPSG:2227+5703", [6e6, 2e6], 10.0 * US_FOOT),
        ("EPSG:26910+6360", [5e5, 4e6], 10.0 / US_FOOT),
        ("EPSG:2227", [6e6, 2e6], 10.0),
        (esri_wkt, [0.0, 0.0], 10.0 / 0.3048),
        (arc_info, [5e5, 4e6], 10.0 / US_FOOT),
    ] {
        let scene = grid_scene(prj, [x, y], 10.0, &[&[0.0, rise], &[0.0, rise]]);

        let ground = ground_at(&scene_terrain(&scene), [x + 5.0, y + 2.0]).unwrap();

        assert_near(ground.point().z, rise / 2.0, 1e-9);
        assert_near(ground.normal().z, 0.5_f64.sqrt(), 1e-9);
    }
}

#[test]
fn web_mercator_distances_are_converted_to_ground_distances() {
    // One metre eastwards on the map is `scale` metres on the ground. The scale is
    // cos φ / sqrt(1 - e² sin² φ), for the latitude φ = 60.2° and the ellipsoid's eccentricity e.
    let [x, y] = [2_771_855.32, 8_444_400.93];
    let scale = 0.498_231_4;
    let ramp: Vec<f64> = (0..21)
        .map(|column| f64::from(column) * 10.0 * scale)
        .collect();
    let scene = grid_scene("EPSG:3857", [x - 100.0, y - 100.0], 10.0, &[&ramp[..]; 21]);
    let terrain = scene_terrain(&scene);

    let length = slice_length(&terrain, [x - 100.0, y], [x + 100.0, y]);
    assert_near(length, 200.0 * scale, 1e-3);

    // The ramp slopes at 45° on the ground.
    let normal = ground_at(&terrain, [x + 1.0, y]).unwrap().normal();
    assert_near(normal.z, 0.5_f64.sqrt(), 1e-5);

    // A cell is about 5 m wide on the ground, so the radius covers four cells on each side.
    let lookout = Lookout::new([x, y]).with_radius(21.0);
    let viewshed = terrain.viewshed(&lookout).unwrap();
    let cells_in_range = (0..21).filter_map(|column| viewshed.visibility(column, 10));
    assert_eq!(cells_in_range.count(), 9);
}

#[test]
fn lonlat_distances_are_accurate_across_a_large_grid() {
    let row: &[f64] = &[0.0; 11];
    let scene = grid_scene("EPSG:4326", [5.0, 50.0], 1.0, &[row; 11]);
    let terrain = lonlat_terrain(&scene);

    // The expected distances were computed with PROJ's `geod`.
    for (from, to, meters) in [
        ([5.0, 60.0], [15.0, 60.0], 557_468.586),
        ([5.0, 50.0], [15.0, 50.0], 716_422.977),
        ([5.0, 50.0], [15.0, 60.0], 1_280_889.224),
    ] {
        assert_near(slice_length(&terrain, from, to), meters, 1e-5 * meters);
    }

    // A cell is 55.8 km wide at the grid's northern edge, where the observer stands, and 64.0 km
    // wide at the grid's centre. A radius of 57 km therefore reaches the neighbouring cell only if
    // the query uses the scale at the observer.
    let lookout = Lookout::new([5.0, 60.0]).with_radius(57e3);
    let viewshed = terrain.viewshed(&lookout).unwrap();
    assert!(viewshed.visibility(1, 0).is_some());
    assert!(viewshed.visibility(2, 0).is_none());
}

#[test]
fn a_slice_can_circle_a_whole_planet() {
    let row: &[f64] = &[0.0; 5];
    let scene = grid_scene("+proj=longlat +R=1737400", [0.0, -45.0], 90.0, &[row; 2]);

    let length = slice_length(&lonlat_terrain(&scene), [0.0, 0.0], [360.0, 0.0]);

    let moon = Ellipsoid::new(MOON_RADIUS, MOON_RADIUS).unwrap();
    assert_near(length, TAU * moon.equator_radius(), 1.0);
}
