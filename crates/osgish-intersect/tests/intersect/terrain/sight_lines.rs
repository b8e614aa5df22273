use super::*;
use crate::triangle;

fn obstacle(
    terrain: &Terrain<'_>,
    from: impl Into<Point3<f64>>,
    to: impl Into<Point3<f64>>,
) -> Option<Surface> {
    let line = LineSegment::new(from.into(), to.into());
    terrain.sights(&[line])[0].surface().cloned()
}

#[test]
fn a_target_does_not_hide_itself() {
    let scene = Scene::with_root(triangle());
    let (terrain, eye) = (terrain(&scene), [0.0, 0.0, 10.0]);
    assert_eq!(obstacle(&terrain, eye, [0.25, 0.25, 0.0]), None);
    assert_eq!(obstacle(&terrain, [0.25, 0.25, 0.0], eye), None);
    assert_eq!(obstacle(&terrain, eye, eye), None);
    let hiding = obstacle(&terrain, eye, [0.25, 0.25, -0.1]).unwrap();
    assert_near(hiding.point().x, 0.25 / 1.01, 1e-15);
}

#[test]
fn all_the_ground_is_seen_from_high_above_and_nothing_just_under_it() {
    let random = &mut Rng::with_seed(6);
    for first in [Point2::origin(), Point2::new(500_000.1, 5_000_000.7)] {
        let scene = grid(&hills(random), first);
        let terrain = terrain(&scene);
        let eye = [first.x + 11.0, first.y + 12.0, 100.0];
        for _ in 0..300 {
            let place = first + Vector2::new(random.f64(), random.f64()) * 23.0;
            let target = ground(&terrain, place).unwrap().point();
            assert_eq!(obstacle(&terrain, eye, target), None);
            assert!(obstacle(&terrain, eye, target - Vector3::z() * 1e-4).is_some());
        }
    }
}

#[test]
fn the_obstacle_is_the_first_beyond_the_surface_that_the_observer_is_on() {
    let mut scene = Scene::new();
    add_box(&mut scene, [0.0, 0.0, -1.0], [20.0, 8.0, 0.0]);
    add_box(&mut scene, [8.0, 0.0, 0.0], [9.0, 8.0, 5.0]);
    let wall = obstacle(&terrain(&scene), [2.0, 3.0, 0.0], [18.0, 3.0, 1e-3]).unwrap();
    assert_near(wall.point().x, 8.0, 1e-12);
    assert_near(wall.distance(), 6.0, 1e-6);
}

#[test]
fn a_globe_hides_what_is_over_the_horizon() {
    let scene = globe(&[0.0; SIDE * SIDE], [10.0, 45.0], 0.02);
    let geocentric = terrain(&scene).with_refraction(0.0).unwrap();
    let geodetic = in_lonlat(&scene).with_refraction(0.0).unwrap();
    // Over these 44 km the sea bulges by 39 m.
    for (height, is_hidden) in [(35.0, true), (45.0, false)] {
        let [from, to] = [45.02, 45.42].map(|latitude| [10.2, latitude, height]);
        let in_world = |[x, y, z]: [f64; 3]| on_earth(x, y, z);
        let by_degrees = obstacle(&geodetic, from, to);
        let by_metres = obstacle(&geocentric, in_world(from), in_world(to));
        assert_eq!([by_degrees.is_some(), by_metres.is_some()], [is_hidden; 2]);
        if let Some((a, b)) = by_degrees.zip(by_metres) {
            assert_near((in_world(a.point().into()) - b.point()).norm(), 0.0, 1e-6);
        }
    }
}
