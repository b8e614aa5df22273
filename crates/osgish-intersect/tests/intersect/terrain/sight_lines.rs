//! Tests of `Terrain::sights`, which finds the first obstacle on a line of sight.

use super::*;
use crate::unit_triangle;

fn first_obstacle(
    terrain: &Terrain<'_>,
    from: impl Into<Point3<f64>>,
    to: impl Into<Point3<f64>>,
) -> Option<Surface> {
    let line = LineSegment::new(from.into(), to.into());
    terrain.sights(&[line])[0].surface().cloned()
}

#[test]
fn a_point_on_a_surface_is_not_hidden_by_that_surface() {
    let scene = Scene::with_root(unit_triangle());
    let terrain = world_terrain(&scene);
    let eye = [0.0, 0.0, 10.0];
    let on_surface = [0.25, 0.25, 0.0];
    let under_surface = [0.25, 0.25, -0.1];

    assert_eq!(first_obstacle(&terrain, eye, on_surface), None);
    assert_eq!(first_obstacle(&terrain, on_surface, eye), None);
    assert_eq!(first_obstacle(&terrain, eye, eye), None);
    let obstacle = first_obstacle(&terrain, eye, under_surface).unwrap();
    assert_near(obstacle.point().x, 0.25 / 1.01, 1e-15);
}

#[test]
fn a_high_observer_sees_the_ground_but_not_points_just_under_it() {
    let rng = &mut Rng::with_seed(6);
    for origin in [Point2::origin(), UTM_ORIGIN] {
        let scene = grid_scene(&hill_heights(rng), origin);
        let terrain = world_terrain(&scene);
        let eye = [origin.x + 11.0, origin.y + 12.0, 100.0];

        for _ in 0..300 {
            let position = origin + Vector2::new(rng.f64(), rng.f64()) * 23.0;
            let target = ground_at(&terrain, position).unwrap().point();
            assert_eq!(first_obstacle(&terrain, eye, target), None);
            assert!(first_obstacle(&terrain, eye, target - Vector3::z() * 1e-4).is_some());
        }
    }
}

#[test]
fn an_observer_on_a_floor_is_blocked_by_the_wall_ahead_and_not_by_the_floor() {
    let mut scene = Scene::new();
    add_cuboid(&mut scene, [0.0, 0.0, -1.0], [20.0, 8.0, 0.0]);
    add_cuboid(&mut scene, [8.0, 0.0, 0.0], [9.0, 8.0, 5.0]);
    let terrain = world_terrain(&scene);

    let obstacle = first_obstacle(&terrain, [2.0, 3.0, 0.0], [18.0, 3.0, 1e-3]).unwrap();

    assert_near(obstacle.point().x, 8.0, 1e-12);
    assert_near(obstacle.distance(), 6.0, 1e-6);
}

#[test]
fn a_globe_hides_a_target_beyond_the_horizon() {
    let scene = globe_scene(&FLAT, [10.0, 45.0], 0.02);
    let geocentric = world_terrain(&scene).with_refraction(0.0).unwrap();
    let geodetic = lonlat_terrain(&scene).with_refraction(0.0).unwrap();
    let to_ecef = |[longitude, latitude, height]: [f64; 3]| ecef(longitude, latitude, height);

    // The two ends are 44 km apart, and the sea bulges by 39 m between them.
    for (height, is_hidden) in [(35.0, true), (45.0, false)] {
        let from = [10.2, 45.02, height];
        let to = [10.2, 45.42, height];

        let geodetic_obstacle = first_obstacle(&geodetic, from, to);
        let geocentric_obstacle = first_obstacle(&geocentric, to_ecef(from), to_ecef(to));

        assert_eq!(geodetic_obstacle.is_some(), is_hidden);
        assert_eq!(geocentric_obstacle.is_some(), is_hidden);
        if let Some((a, b)) = geodetic_obstacle.zip(geocentric_obstacle) {
            assert_near((to_ecef(a.point().into()) - b.point()).norm(), 0.0, 1e-6);
        }
    }
}
