//! Worlds with an outlier: one vertex or one instance that is extremely far from everything else.

use osgish_core::HeightField;

use crate::*;

/// Calls `check` with many scenes. Each has a flat yard of 20 by 20 around the origin, and one
/// outlier. The outlier is either a vertex or an instance, at various distances and in various
/// directions.
fn for_each_yard(check: impl Fn(&Scene)) {
    let yard = HeightField::new(11, [0.0; 121])
        .with_spacing([2.0, 2.0])
        .build()
        .unwrap();
    let yard = transformed(
        &yard,
        &Matrix4::new_translation(&Vector3::new(-10.0, -10.0, 0.0)),
    );
    let directions = [
        [0.0, 0.0, -1.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [1.0, -1.0, -1.0],
    ]
    .map(Vector3::from);
    let magnitudes = [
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
    ];

    for magnitude in magnitudes {
        for direction in directions {
            println!("{magnitude:e} toward {direction:?}");
            let far = Point3::new(10.0, -10.0, 0.0) + direction * magnitude;

            // Move a separate instance far away.
            let mut scene = scene_of([yard.clone()]);
            let instance = add_movable(&mut scene, [block(0.0..1.0, 0.0..1.0, 0.0..1.0)]);
            move_to(&mut scene, instance, far.into());
            check(&scene);

            // Move one corner of the yard far away, unless the geometry rejects that position.
            let is_corner = |vertex: Point3<f64>| vertex.x == 10.0 && vertex.y == -10.0;
            if let Ok(stretched) =
                yard.map_vertices(|vertex| if is_corner(vertex) { far } else { vertex })
            {
                check(&scene_of([stretched]));
            }
        }
    }
}

#[test]
fn the_walker_finds_its_home_and_walks_despite_an_outlier() {
    for_each_yard(|scene| {
        let mut walker = Walker::default();
        walker.home(scene);
        assert_near(eye(&walker), [0.0, 0.0, 1.5]);
        assert_near(walk(&mut walker, [0.0, 2.0], 2.0, scene), [0.0, 4.0, 1.5]);
    });
}

#[test]
fn the_walker_lands_and_respawns_despite_an_outlier() {
    for_each_yard(|scene| {
        let mut walker = walker_at([3.0, 9.0, 4.0], scene);
        assert_near(stand(&mut walker, 2.0, scene), [3.0, 9.0, 1.5]);
        walk(&mut walker, [0.0, WALK_SPEED], 1.5, scene);
        assert_within(stand(&mut walker, 3.0, scene), [3.0, 10.0, 1.5], 0.1);
    });
}

#[test]
fn the_worlds_bounding_sphere_excludes_an_outlier() {
    for_each_yard(|scene| {
        let sphere = CollisionWorld::bounding_sphere(scene).unwrap();
        assert_near(sphere.center, [0.0; 3]);
        assert!((sphere.radius - 200_f64.sqrt()).abs() < 1e-9);
    });
}

#[test]
fn the_walker_can_land_on_ground_that_is_itself_an_outlier() {
    let mut scene = on_floor([]);
    let island = add_movable(&mut scene, [floor()]);
    move_to(&mut scene, island, [0.0, 0.0, -1e8]);
    let mut walker = walker_at([0.0, 0.0, 40.0 - 1e8], &scene);
    assert_within(stand(&mut walker, 4.0, &scene), [0.0, 0.0, 1.5 - 1e8], 1e-3);
}
