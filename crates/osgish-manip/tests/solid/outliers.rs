//! Worlds with a stray vertex or a runaway instance.

use osgish_core::HeightField;

use crate::*;

/// Calls `check` for a yard of 20 by 20 around the origin, with each kind and size of outlier.
fn for_each_yard(check: impl Fn(&Scene)) {
    let yard = HeightField::new(11, [0.0; 121])
        .with_spacing([2.0, 2.0])
        .build()
        .unwrap();
    let yard = moved(
        &yard,
        &Matrix4::new_translation(&Vector3::new(-10.0, -10.0, 0.0)),
    );
    let ways = [
        [0.0, 0.0, -1.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [1.0, -1.0, -1.0],
    ]
    .map(Vector3::from);
    for magnitude in [
        1e6,
        1e9,
        1e13,
        1e16,
        1e20,
        3.4e38,
        1e100,
        1e200,
        f64::MAX,
        f64::INFINITY,
    ] {
        for way in ways {
            println!("{magnitude:e} toward {way:?}");
            let far = Point3::new(10.0, -10.0, 0.0) + way * magnitude;
            let mut scene = scene_of([yard.clone()]);
            let body = add_movable(&mut scene, [block(0.0..1.0, 0.0..1.0, 0.0..1.0)]);
            move_to(&mut scene, body, far.into());
            check(&scene);

            let is_corner = |vertex: Point3<f64>| vertex.x == 10.0 && vertex.y == -10.0;
            if let Ok(torn) =
                yard.map_vertices(|vertex| if is_corner(vertex) { far } else { vertex })
            {
                check(&scene_of([torn]));
            }
        }
    }
}

#[test]
fn home_is_on_the_ground_and_a_walk_goes_on_from_there() {
    for_each_yard(|scene| {
        let mut walker = Walker::default();
        walker.home(scene);
        assert_near(eye(&walker), [0.0, 0.0, 1.5]);
        assert_near(walk(&mut walker, [0.0, 2.0], 2.0, scene), [0.0, 4.0, 1.5]);
    });
}

#[test]
fn a_drop_ends_on_the_ground_and_a_fall_out_of_the_world_ends_too() {
    for_each_yard(|scene| {
        let mut walker = walker_at([3.0, 9.0, 4.0], scene);
        assert_near(walk(&mut walker, [0.0; 2], 2.0, scene), [3.0, 9.0, 1.5]);
        walk(&mut walker, [0.0, PACE], 1.5, scene);
        assert_within(
            walk(&mut walker, [0.0; 2], 3.0, scene),
            [3.0, 10.0, 1.5],
            0.1,
        );
    });
}

#[test]
fn the_sphere_that_gives_manipulators_their_home_and_scale_leaves_the_outlier_out() {
    for_each_yard(|scene| {
        let sphere = CollisionWorld::bounding_sphere(scene).unwrap();
        assert_near(sphere.center, [0.0; 3]);
        assert!((sphere.radius - 200_f64.sqrt()).abs() < 1e-9);
    });
}

#[test]
fn it_can_drop_to_ground_that_is_an_outlier_itself() {
    let mut scene = on_floor([]);
    let island = add_movable(&mut scene, [floor()]);
    move_to(&mut scene, island, [0.0, 0.0, -1e8]);
    let mut walker = walker_at([0.0, 0.0, 40.0 - 1e8], &scene);
    assert_within(
        walk(&mut walker, [0.0; 2], 4.0, &scene),
        [0.0, 0.0, 1.5 - 1e8],
        1e-3,
    );
}
