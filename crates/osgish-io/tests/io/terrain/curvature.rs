//! The planet's curvature, units of length, and the scale of maps.

use osgish_core::Ellipsoid;

use super::*;

const EARTH: f64 = 6_378_137.0;
const FOOT: f64 = 1200.0 / 3937.0;

fn horizon(eye: f64, radius: f64, refraction: f64) -> f64 {
    (2.0 * radius * eye / (1.0 - refraction)).sqrt()
}

/// Checks that an eye at the origin sees the ground to the east just as far as `distance`.
#[track_caller]
fn assert_horizon(terrain: &Terrain<'_>, eye: f64, distance: f64) {
    assert!(sees(terrain, [0.0, 0.0, eye], [0.995 * distance, 0.0, 0.0]));
    assert!(!sees(
        terrain,
        [0.0, 0.0, eye],
        [1.005 * distance, 0.0, 0.0]
    ));
}

fn seas(definition: &str, reach: f64) -> [Scene; 2] {
    let level: &[f64] = &[0.0; 3];
    [
        grid(definition, [-reach; 2], reach, &[level; 3]),
        plain(system(definition), reach, 0.0),
    ]
}

#[test]
fn the_sea_has_a_horizon_on_a_grid_and_on_a_mesh() {
    for scene in seas("+proj=tmerc +datum=WGS84", 50e3) {
        assert_horizon(&terrain(&scene), 25.0, horizon(25.0, EARTH, 1.0 / 7.0));
        for refraction in [-0.5, 0.0, 0.25] {
            let terrain = terrain(&scene).with_refraction(refraction).unwrap();
            assert_horizon(&terrain, 25.0, horizon(25.0, EARTH, refraction));
        }
        let flat = terrain(&scene).with_refraction(1.0).unwrap();
        assert!(sees(&flat, [-50e3, 0.0, 0.0], [50e3, 0.0, 0.0]));
        assert!(terrain(&scene).with_refraction(f64::NAN).is_err());

        // The obstacle is at sea level, where the line first dips: 25 = 6/7 x (60 km - x) / 2R.
        let answer = sight(&terrain(&scene), [0.0, -30e3, 25.0], [0.0, 30e3, 25.0]);
        let obstacle = answer.surface().unwrap().point();
        assert_near(
            obstacle.y,
            -(9e8 - horizon(25.0, EARTH, 1.0 / 7.0).powi(2)).sqrt(),
            0.5,
        );
        assert_near(obstacle.z, 0.0, 1e-9);
    }
}

#[test]
fn another_planet_has_its_own_radius_and_no_air() {
    for scene in seas("+proj=eqc +R=1737400", 20e3) {
        assert_eq!(terrain(&scene).refraction(), Some(0.0));
        assert_horizon(&terrain(&scene), 25.0, horizon(25.0, 1_737_400.0, 0.0));
    }
}

#[test]
fn a_scene_with_no_place_on_a_planet_is_flat() {
    for scene in [
        seas("", 50e3),
        seas(r#"LOCAL_CS["site",UNIT["metre",1]]"#, 50e3),
    ]
    .iter()
    .flatten()
    {
        assert_eq!(
            (terrain(scene).refraction(), terrain(scene).warnings()),
            (None, vec![])
        );
        assert!(sees(&terrain(scene), [-50e3, 0.0, 0.1], [50e3, 0.0, 0.0]));
    }
}

#[test]
fn a_tangent_plane_gets_only_the_refraction() {
    let mut scene = plain(system("ENU:50,8"), 20e3, 0.0);
    let wall = Geometry::new(
        [[0.0, -9.0, 0.0], [0.0, 9.0, 0.0], [0.0, 0.0, 10.0]],
        [[0, 1, 2]],
    );
    scene.add(scene.root(), wall.unwrap()).unwrap();
    // Over 20 km, refraction lifts the middle of a line by 1.12 m.
    assert!(sees(&terrain(&scene), [-10e3, 0.0, 8.9], [10e3, 0.0, 8.9]));
    assert!(!sees(
        &terrain(&scene),
        [-10e3, 0.0, 8.85],
        [10e3, 0.0, 8.85]
    ));
}

#[test]
fn feet_are_feet_across_and_up() {
    for scene in seas("+proj=tmerc +datum=WGS84 +units=us-ft", 100e3) {
        assert_horizon(
            &terrain(&scene),
            50.0,
            horizon(50.0 * FOOT, EARTH, 1.0 / 7.0) / FOOT,
        );
        let viewshed = terrain(&scene).viewshed(&Lookout::new([0.0, 0.0]).with_cell_size(50e3));
        assert_near(viewshed.unwrap().eye_height().unwrap(), 2.0 / FOOT, 1e-9);
    }
}

#[test]
fn a_slope_is_true_where_heights_have_another_unit() {
    let esri = r#"PROJCS["a",GEOGCS["b",DATUM["D_WGS_1984",SPHEROID["c",6378137,298.257223563]]],
        PROJECTION["Transverse_Mercator"],UNIT["Meter",1]],VERTCS["d",UNIT["Foot",0.3048]]"#;
    for (prj, first, rise) in [
        ("EPSG:2227+5703", [6e6, 2e6], 10.0 * FOOT),
        ("EPSG:26910+6360", [5e5, 4e6], 10.0 / FOOT),
        ("EPSG:2227", [6e6, 2e6], 10.0),
        (esri, [0.0, 0.0], 10.0 / 0.3048),
        (
            "Projection UTM\nZone 10\nDatum NAD83\nZunits FEET\nUnits METERS",
            [5e5, 4e6],
            10.0 / FOOT,
        ),
    ] {
        let scene = grid(prj, first, 10.0, &[&[0.0, rise], &[0.0, rise]]);
        let found = ground(&terrain(&scene), [first[0] + 5.0, first[1] + 2.0]).unwrap();
        assert_near(found.point().z, rise / 2.0, 1e-9);
        assert_near(found.normal().z, 0.5_f64.sqrt(), 1e-9);
    }
}

#[test]
fn web_mercator_is_measured_on_the_ground() {
    // At 60.2° north, a map metre to the east is cos φ / sqrt(1 - e² sin² φ) on the ground.
    let [x, y] = [2_771_855.32, 8_444_400.93];
    let scale = 0.498_231_4;
    let ramp: Vec<f64> = (0..21)
        .map(|column| f64::from(column) * 10.0 * scale)
        .collect();
    let scene = grid("EPSG:3857", [x - 100.0, y - 100.0], 10.0, &[&ramp[..]; 21]);
    let terrain = terrain(&scene);
    assert_near(
        terrain
            .slice([x - 100.0, y], [x + 100.0, y])
            .unwrap()
            .length(),
        200.0 * scale,
        1e-3,
    );
    assert_near(
        ground(&terrain, [x + 1.0, y]).unwrap().normal().z,
        0.5_f64.sqrt(),
        1e-5,
    );
    let viewshed = terrain
        .viewshed(&Lookout::new([x, y]).with_radius(21.0))
        .unwrap();
    assert_eq!(
        (0..21)
            .filter(|&column| viewshed.visibility(column, 10).is_some())
            .count(),
        9
    );
}

#[test]
fn distances_in_degrees_are_true_all_over_a_large_grid() {
    let level: &[f64] = &[0.0; 11];
    let scene = grid("EPSG:4326", [5.0, 50.0], 1.0, &[level; 11]);
    let terrain = terrain(&scene).with_lonlat().unwrap();
    // From PROJ's geod.
    for (from, to, metres) in [
        ([5.0, 60.0], [15.0, 60.0], 557_468.586),
        ([5.0, 50.0], [15.0, 50.0], 716_422.977),
        ([5.0, 50.0], [15.0, 60.0], 1_280_889.224),
    ] {
        assert_near(
            terrain.slice(from, to).unwrap().length(),
            metres,
            1e-5 * metres,
        );
    }
    // A degree of longitude is 55.8 km at the northern edge, and 64.0 km at the centre.
    let viewshed = terrain
        .viewshed(&Lookout::new([5.0, 60.0]).with_radius(57e3))
        .unwrap();
    assert!(viewshed.visibility(1, 0).is_some() && viewshed.visibility(2, 0).is_none());
}

#[test]
fn a_slice_can_go_all_around_a_planet() {
    let level: &[f64] = &[0.0; 5];
    let scene = grid("+proj=longlat +R=1737400", [0.0, -45.0], 90.0, &[level; 2]);
    let slice = terrain(&scene)
        .with_lonlat()
        .unwrap()
        .slice([0.0, 0.0], [360.0, 0.0])
        .unwrap();
    let moon = Ellipsoid::new(1_737_400.0, 1_737_400.0).unwrap();
    assert_near(
        slice.length(),
        std::f64::consts::TAU * moon.equator_radius(),
        1.0,
    );
}
