//! Tests of `Terrain::heights`, which finds the ground at a position.

use super::*;
use crate::unit_triangle;

#[test]
fn missing_ground_is_distinguished_from_height_zero() {
    let scene = Scene::with_root(unit_triangle());
    let terrain = world_terrain(&scene);

    assert_eq!(height_at(&terrain, [5.0, 5.0, 100.0]), None);
    assert_eq!(height_at(&terrain, [5.0, 5.0]), None);
    assert_eq!(height_at(&world_terrain(&Scene::new()), [0.0, 0.0]), None);

    let ground = ground_at(&terrain, [0.25, 0.25, 100.0]).unwrap();
    assert_eq!(ground.point().z, 0.0);
    assert_eq!(ground.distance(), 100.0);
}

#[test]
fn the_z_of_a_position_selects_the_surface_under_an_overhang() {
    let mut scene = Scene::new();
    add_cuboid(&mut scene, [0.0, 0.0, -1.0], [8.0, 8.0, 0.0]);
    add_cuboid(&mut scene, [0.0, 0.0, 3.0], [4.0, 8.0, 4.0]);
    let terrain = world_terrain(&scene);

    // Without a z, the ground is the top surface.
    assert_eq!(height_at(&terrain, [2.0, 3.0]), Some(4.0));
    assert_eq!(height_at(&terrain, [6.0, 3.0]), Some(0.0));

    // With a z, the ground is the first surface at or below that z. If the z is below every
    // surface, the ground is the lowest surface.
    let cases = [
        (1e300, 4.0),
        (4.0, 4.0),
        (3.5, 3.0),
        (2.999_999, 0.0),
        (0.0, 0.0),
        (-1.5, -1.0),
        (-1e300, -1.0),
    ];
    for (z, expected) in cases {
        assert_eq!(height_at(&terrain, [2.0, 3.0, z]), Some(expected), "{z}");
    }
    for z in [f64::NEG_INFINITY, f64::NAN] {
        assert_eq!(height_at(&terrain, [2.0, 3.0, z]), None, "{z}");
    }
}

#[test]
fn a_query_at_a_returned_ground_point_finds_the_same_point() {
    let rng = &mut Rng::with_seed(3);
    let heights = hill_heights(rng);
    let near_grid = grid_scene(&heights, Point2::origin());
    let far_grid = grid_scene(&heights, UTM_ORIGIN);
    let globe = globe_scene(&heights, [10.0, 45.0], 1e-4);
    let cases = [
        (world_terrain(&near_grid), [0.0; 2], 1.0),
        (world_terrain(&far_grid), UTM_ORIGIN.into(), 1.0),
        (lonlat_terrain(&globe), [10.0, 45.0], 1e-4),
    ];

    for (terrain, origin, step) in cases {
        for _ in 0..200 {
            let position = origin.map(|start| start + step * (1.0 + 20.0 * rng.f64()));
            let point = ground_at(&terrain, position).unwrap().point();

            let ground = ground_at(&terrain, point).unwrap();

            assert_near(ground.point().z, point.z, 1e-8);
            assert_near(ground.distance(), 0.0, 1e-8);
        }
    }
}

#[test]
fn on_a_globe_heights_are_measured_along_the_ellipsoids_normal() {
    let hills = hill_heights(&mut Rng::with_seed(4));
    let heights: Vec<f64> = hills.iter().map(|height| 100.0 * height).collect();
    // The second grid crosses the antimeridian and the equator, and the third is near a pole.
    for origin in [[10.0, 45.0], [179.9, -0.1], [-70.0, -89.9]] {
        let scene = globe_scene(&heights, origin, 0.01);
        let geocentric = world_terrain(&scene);
        let geodetic = lonlat_terrain(&scene);

        for column in 1..SIDE - 1 {
            let row = SIDE - 1 - column;
            let lon = origin[0] + 0.01 * column as f64;
            let lat = origin[1] + 0.01 * row as f64;
            let height = heights[row * SIDE + column];

            // Query without a height.
            let point = ground_at(&geodetic, [lon, lat]).unwrap().point();
            assert_eq!(point.xy(), Point2::new(lon, lat));
            assert_near(point.z, height, 1e-6);

            // Query from one metre under the ground.
            let ground = ground_at(&geodetic, [lon, lat, height - 1.0]).unwrap();
            assert_near(ground.distance(), -1.0, 1e-6);
            let ground = ground_at(&geocentric, ecef(lon, lat, height - 1.0)).unwrap();
            assert_near(ground.distance(), -1.0, 1e-6);

            // Query from high above the ground.
            let ground = ground_at(&geocentric, ecef(lon, lat, 9000.0)).unwrap();
            assert_near((ground.point() - ecef(lon, lat, height)).norm(), 0.0, 1e-6);
            assert_near(ground.distance(), 9000.0 - height, 1e-6);

            // A query at the antipode must not find this ground through the planet.
            assert_eq!(height_at(&geodetic, [lon + 180.0, -lat]), None);
            assert_eq!(
                ground_at(&geocentric, ecef(lon + 180.0, -lat, 9000.0)),
                None
            );
        }
    }
}

#[test]
fn a_planar_grid_in_degrees_accepts_either_longitude_across_the_antimeridian() {
    let system = CoordinateSystem::new()
        .with_origin(Point3::new(179.0, 40.0, 0.0))
        .with_scale(Vector3::new(0.25, 0.125, 1.0));
    let mut scene = Scene::with_root(system);
    let heights = hill_heights(&mut Rng::with_seed(5));
    scene
        .add(scene.root(), grid_mesh(&heights, Point3::new))
        .unwrap();

    for longitude in [181.0, -179.0] {
        let height = height_at(&lonlat_terrain(&scene), [longitude, 41.0]);
        assert_eq!(height, Some(heights[8 * SIDE + 8]));
    }
}

/// A query lists at most 100,000 instances of missing files. This scene has one more than that.
#[test]
fn a_missing_file_is_reported_beyond_the_limit_on_listed_instances() {
    let mut scene = Scene::new();
    let lod = scene.insert(Lod::new([100.0..1e9, 0.0..100.0]));
    scene.add(lod, unit_triangle()).unwrap();
    scene.add(lod, External::new("fine.osgb")).unwrap();
    for index in 0..=100_000 {
        let offset = Vector3::new(10.0 * f64::from(index), 0.0, 0.0);
        let transform = Transform::new(Matrix4::new_translation(&offset));
        let parent = scene.add(scene.root(), transform).unwrap();
        scene.link(parent, lod).unwrap();
    }

    let on_last_instance = [1_000_000.25, 0.25];
    let answers = world_terrain(&scene).heights(&[on_last_instance.into()]);

    assert_eq!(answers[0].missing(), Some("fine.osgb".as_ref()));
}
