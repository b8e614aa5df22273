use super::*;
use crate::triangle;

#[test]
fn no_ground_is_not_height_zero() {
    let scene = Scene::with_root(triangle());
    assert_eq!(height(&terrain(&scene), [5.0, 5.0, 100.0]), None);
    assert_eq!(height(&terrain(&scene), [5.0, 5.0]), None);
    assert_eq!(height(&terrain(&Scene::new()), [0.0, 0.0]), None);
    let below = ground(&terrain(&scene), [0.25, 0.25, 100.0]).unwrap();
    assert_eq!((below.point().z, below.distance()), (0.0, 100.0));
}

#[test]
fn under_an_overhang_the_ground_is_the_first_surface_at_or_below() {
    let mut scene = Scene::new();
    add_box(&mut scene, [0.0, 0.0, -1.0], [8.0, 8.0, 0.0]);
    add_box(&mut scene, [0.0, 0.0, 3.0], [4.0, 8.0, 4.0]);
    let terrain = terrain(&scene);
    assert_eq!(height(&terrain, [2.0, 3.0]), Some(4.0));
    assert_eq!(height(&terrain, [6.0, 3.0]), Some(0.0));
    let expected = [
        (1e300, 4.0),
        (4.0, 4.0),
        (3.5, 3.0),
        (2.999_999, 0.0),
        (0.0, 0.0),
        (-1.5, -1.0),
        (-1e300, -1.0),
    ];
    for (z, ground) in expected {
        assert_eq!(height(&terrain, [2.0, 3.0, z]), Some(ground), "{z}");
    }
    for z in [f64::NEG_INFINITY, f64::NAN] {
        assert_eq!(height(&terrain, [2.0, 3.0, z]), None, "{z}");
    }
}

#[test]
fn a_point_of_the_ground_stands_on_it() {
    let random = &mut Rng::with_seed(3);
    let heights = hills(random);
    let first = [500_000.1, 5_000_000.7];
    let [near, far] = [[0.0; 2], first].map(|first| grid(&heights, first.into()));
    let round = globe(&heights, [10.0, 45.0], 1e-4);
    for (terrain, first, step) in [
        (terrain(&near), [0.0; 2], 1.0),
        (terrain(&far), first, 1.0),
        (in_lonlat(&round), [10.0, 45.0], 1e-4),
    ] {
        for _ in 0..200 {
            let place = first.map(|first| first + step * (1.0 + 20.0 * random.f64()));
            let point = ground(&terrain, place).unwrap().point();
            let again = ground(&terrain, point).expect("it is at the point");
            assert_near(again.point().z, point.z, 1e-8);
            assert_near(again.distance(), 0.0, 1e-8);
        }
    }
}

#[test]
fn on_a_globe_down_is_the_ellipsoid_s() {
    let heights = Vec::from_iter(hills(&mut Rng::with_seed(4)).iter().map(|it| 100.0 * it));
    for first in [[10.0, 45.0], [179.9, -0.1], [-70.0, -89.9]] {
        let scene = globe(&heights, first, 0.01);
        let (geocentric, geodetic) = (terrain(&scene), in_lonlat(&scene));
        for (x, y) in (1..SIDE - 1).zip((1..SIDE - 1).rev()) {
            let expected = heights[y * SIDE + x];
            let [x, y] = [first[0] + 0.01 * x as f64, first[1] + 0.01 * y as f64];
            let found = ground(&geodetic, [x, y]).unwrap().point();
            assert_eq!(found.xy(), Point2::new(x, y));
            assert_near(found.z, expected, 1e-6);
            let above = ground(&geodetic, [x, y, expected - 1.0]).unwrap();
            assert_near(above.distance(), -1.0, 1e-6);
            let above = ground(&geocentric, on_earth(x, y, expected - 1.0)).unwrap();
            assert_near(above.distance(), -1.0, 1e-6);
            assert_eq!(height(&geodetic, [x + 180.0, -y]), None, "the far side");

            let below = ground(&geocentric, on_earth(x, y, 9000.0)).unwrap();
            assert_near((below.point() - on_earth(x, y, expected)).norm(), 0.0, 1e-6);
            assert_near(below.distance(), 9000.0 - expected, 1e-6);
            let far_side = on_earth(x + 180.0, -y, 9000.0);
            assert_eq!(ground(&geocentric, far_side), None);
        }
    }
}

#[test]
fn a_flat_grid_in_degrees_is_asked_in_them() {
    let system = CoordinateSystem::new().with_origin(Point3::new(179.0, 40.0, 0.0));
    let mut scene = Scene::with_root(system.with_scale(Vector3::new(0.25, 0.125, 1.0)));
    let heights = hills(&mut Rng::with_seed(5));
    (scene.add(scene.root(), mesh(&heights, Point3::new))).unwrap();
    for longitude in [181.0, -179.0] {
        let found = height(&in_lonlat(&scene), [longitude, 41.0]);
        assert_eq!(found, Some(heights[8 * SIDE + 8]));
    }
}
