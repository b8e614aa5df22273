//! One mesh and one segment, with answers that can be worked out by hand.

use osgish_core::*;
use osgish_intersect::*;

use crate::{assert_close, down, hits, jitter, ratios, scaling, triangle, triangle_of, under};

#[test]
fn a_segment_in_a_face_or_an_edge_of_a_flat_box_hits() {
    let scene = Scene::with_root(triangle());
    assert_eq!(ratios(&scene, down(0.0, 0.5)), [0.5]);
    assert_eq!(ratios(&scene, down(1.0, 0.0)), [0.5]);
    assert_eq!(ratios(&scene, down(-1e-13, 0.5)), [0.0; 0]);
    assert_eq!(
        ratios(
            &Scene::with_root(triangle_of([[0.0; 3]; 3])),
            down(0.0, 0.0)
        ),
        [0.0; 0]
    );
}

#[test]
fn both_ends_of_a_segment_count() {
    let scene = Scene::with_root(triangle());
    let (above, on) = ([0.25, 0.25, 1.0], [0.25, 0.25, 0.0]);
    assert_eq!(ratios(&scene, LineSegment::new(above, on)), [1.0]);
    assert_eq!(ratios(&scene, LineSegment::new(on, above)), [0.0]);
    assert_eq!(
        ratios(&scene, LineSegment::new(above, [0.25, 0.25, 1e-13])),
        [0.0; 0]
    );
}

#[test]
fn a_segment_of_no_length_or_not_finite_hits_nothing() {
    let scene = Scene::with_root(triangle());
    for z in [0.0, f64::NAN, f64::INFINITY] {
        assert_eq!(
            ratios(&scene, LineSegment::new([0.25, 0.25, 0.0], [0.25, 0.25, z])),
            [0.0; 0]
        );
    }
}

#[test]
fn a_segment_of_any_length_hits() {
    let scene = Scene::with_root(triangle());
    for length in [1e-9, 1e30, 1e300] {
        let through = |x| LineSegment::new([x, 0.25, length], [x, 0.25, -length]);
        assert_eq!(ratios(&scene, through(0.25)), [0.5]);
        assert_eq!(ratios(&scene, through(0.8)), [0.0; 0]);
    }
    let ray = hits(
        &scene,
        LineSegment::new([-0.75, 0.25, 1.0], [1e30, 0.25, -1e30]),
    );
    assert_close(ray[0].world_point().coords.as_slice(), &[0.25, 0.25, 0.0]);
}

#[test]
fn a_segment_in_the_triangles_plane_hits_nothing_however_it_is_turned() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let matrix = Isometry3::new(jitter(random) * 50.0, jitter(random) * 3.0).to_homogeneous();
        let at = |x, y| matrix.transform_point(&Point3::new(x, y, 0.0));
        let segment = LineSegment::new(at(-2.0, 0.25), at(10_f64.powi(random.i32(0..7)), 0.3));
        assert_eq!(ratios(&under(matrix, triangle()), segment), [0.0; 0]);
    }
}

#[test]
fn a_grazing_hit_lies_in_its_triangles_box() {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut found = 0;
    for _ in 0..20_000 {
        let mut step = |reach: i32| Vector3::from_fn(|_, _| f64::from(random.i32(-reach..=reach)));
        let place = |point: Vector3<f64>| Point3::from((point * 0.1).add_scalar(5.4e6));
        let (corners, through, along) = ([step(2), step(2), step(2)], step(1), step(2));
        // In the plane that the triangle has before it is rounded.
        if (corners[1] - corners[0])
            .cross(&(corners[2] - corners[0]))
            .dot(&along)
            != 0.0
        {
            continue;
        }
        let triangle = Geometry::new(corners.map(place), [[0, 1, 2]]).unwrap();
        let bounds = triangle.bounding_box().unwrap();
        let segment = LineSegment::new(place(through - along * 1e7), place(through + along * 4.0));
        for hit in hits(&Scene::with_root(triangle), segment) {
            let outside = (hit.world_point() - bounds.center()).abs() - bounds.half_size();
            assert!(outside.max() < 1e-6, "{corners:?} {segment:?}");
            found += 1;
        }
    }
    assert!(found > 20, "only {found} hits");
}

#[test]
fn a_normal_goes_by_the_inverse_transpose_and_has_unit_length() {
    let slope = triangle_of([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let segment = LineSegment::new([0.5, 0.25, 2.0], [0.5, 0.25, 0.0]);
    let hit = &hits(&under(scaling(2.0, 1.0, 1.0), slope), segment)[0];
    assert_eq!(
        (hit.ratio(), hit.world_point()),
        (0.75, Point3::new(0.5, 0.25, 0.5))
    );
    assert_eq!(hit.barycentric(), [0.25, 0.25, 0.5]);
    assert_close(
        hit.world_normal().as_slice(),
        &[1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0],
    );

    let mirrored = under(scaling(1.0, 1.0, -1.0), triangle());
    assert_eq!(
        hits(&mirrored, down(0.25, 0.25))[0].world_normal(),
        -Vector3::z_axis()
    );
}

#[test]
fn no_triangle_is_too_small_or_too_large() {
    for size in [1e-6, 1e-60, 1e30] {
        let sized = triangle().map_vertices(|vertex| vertex * size).unwrap();
        let hit = &hits(
            &under(Matrix4::new_scaling(1.0 / size), sized),
            down(0.25, 0.25),
        )[0];
        assert_close(&[hit.ratio(), hit.world_normal().z], &[0.5, 1.0]);
    }
}

#[test]
fn a_small_cube_at_the_earths_radius_is_hit() {
    let corners = (0..8).map(|i| [1, 2, 4].map(|bit| if i & bit == 0 { -0.05 } else { 0.05 }));
    let sides = [
        0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5,
    ];
    let cube = Geometry::builder(corners).with_primitives(PrimitiveMode::Quads, sides);
    let mut scene = Scene::new();
    let far = scene
        .add(
            scene.root(),
            Transform::from_translation([6_378_137.1, 0.0, 0.0]),
        )
        .unwrap();
    scene.add_geode(far, cube.build()).unwrap();
    let segment = LineSegment::new([6_378_137.1, 0.02, 5.0], [6_378_137.1, 0.02, -5.0]);
    assert_close(&ratios(&scene, segment), &[0.495, 0.505]);
}

#[test]
fn vertices_that_need_f64_are_hit_like_any() {
    let (x, y) = (500_000.0, 5_400_000.1);
    let far = triangle_of([[x, y, 0.0], [x + 1.0, y, 0.0], [x, 5_400_000.2, 0.0]]);
    assert_eq!(
        ratios(&Scene::with_root(far), down(500_000.25, 5_400_000.125)),
        [0.5]
    );
    let near = triangle_of([[0.0, 0.0, 0.0], [1.1, 0.0, 0.0], [0.0, 1.1, 0.0]]);
    assert_eq!(ratios(&Scene::with_root(near), down(0.25, 0.25)), [0.5]);
}

#[test]
fn a_hit_has_the_triangles_own_number_and_the_arrays_stay_as_they_were() {
    let copy =
        |k: u32| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| [x + f64::from(2 * k), y, 0.0]);
    let corners: Vec<_> = (0..100).rev().flat_map(copy).map(Point3::from).collect();
    let triangles: Vec<_> = (0..100).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let geometry = Geometry::new(corners.clone(), triangles.clone()).unwrap();
    assert_eq!(
        hits(&Scene::with_root(geometry.clone()), down(74.25, 0.25))[0].primitive(),
        62
    );
    assert!(geometry.vertices().eq(corners) && geometry.triangles().eq(triangles));
}

#[test]
fn strips_count_by_triangle_and_degenerate_ones_keep_their_number() {
    let square = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 0.0],
    ];
    for (indices, primitive) in [(&[0, 1, 2, 3][..], 1), (&[0, 0, 0, 1, 2, 3], 3)] {
        let strip = Geometry::builder(square)
            .with_primitives(PrimitiveMode::TriangleStrip, indices.to_vec());
        let hit = &hits(&Scene::with_root(strip.build().unwrap()), down(0.75, 0.75))[0];
        assert_eq!(
            (hit.primitive(), hit.world_normal()),
            (primitive, Vector3::z_axis())
        );
    }
}

#[test]
fn equal_triangles_are_each_hit_in_their_order() {
    let copies = Geometry::new(triangle().vertices(), vec![[0, 1, 2]; 1000]).unwrap();
    assert!(
        hits(&Scene::with_root(copies), down(0.25, 0.25))
            .iter()
            .map(Hit::primitive)
            .eq(0..1000)
    );
}

#[test]
fn a_model_at_the_end_of_the_numbers_gives_no_panic() {
    let corners = (0..5).flat_map(|z| [[0, 0, z], [1, 0, z], [0, 1, z]].map(|p| p.map(f64::from)));
    let stack = Geometry::new(corners, (0..5).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
    let scene = under(
        Matrix4::new_translation(&Vector3::new(1e308, 0.0, 0.0)),
        stack,
    );
    let segment = LineSegment::new([1e308, 0.2, 9.0], [1e308, 0.2, -1.0]);
    assert_eq!(ratios(&scene, segment), [0.0; 0]);
}

#[test]
fn a_normal_has_unit_length_however_small_the_model_and_large_its_scale() {
    let speck = triangle_of([[0.0; 3], [1e-80, 0.0, 0.0], [0.0, 1e-80, 0.0]]);
    let scene = under(scaling(1e60, 1e60, 1e170), speck);
    let segment = LineSegment::new([2e-21, 2e-21, 1e90], [2e-21, 2e-21, -1e90]);
    assert_eq!(hits(&scene, segment)[0].world_normal(), Vector3::z_axis());
}
