//! Tests of one segment against one mesh, with results that can be worked out by hand.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{
    assert_all_near, assert_no_hits, checked_hits, downward_segment, hit_ratios, random_vector,
    scaling, transformed_scene, translation, triangle, unit_triangle,
};

#[test]
fn a_triangle_is_hit_by_a_segment_that_runs_along_a_face_or_an_edge_of_its_aabb() {
    let scene = Scene::with_root(unit_triangle());

    assert_eq!(hit_ratios(&scene, downward_segment(0.0, 0.5)), [0.5]);
    assert_eq!(hit_ratios(&scene, downward_segment(1.0, 0.0)), [0.5]);
    assert_no_hits(&scene, downward_segment(-1e-13, 0.5));
}

#[test]
fn a_triangle_collapsed_to_a_point_is_not_hit() {
    let scene = Scene::with_root(triangle([[0.0; 3]; 3]));

    assert_no_hits(&scene, downward_segment(0.0, 0.0));
}

#[test]
fn a_segment_includes_both_of_its_ends() {
    let scene = Scene::with_root(unit_triangle());
    let above = [0.25, 0.25, 1.0];
    let on_triangle = [0.25, 0.25, 0.0];

    assert_eq!(
        hit_ratios(&scene, LineSegment::new(above, on_triangle)),
        [1.0]
    );
    assert_eq!(
        hit_ratios(&scene, LineSegment::new(on_triangle, above)),
        [0.0]
    );
    assert_no_hits(&scene, LineSegment::new(above, [0.25, 0.25, 1e-13]));
}

#[test]
fn a_zero_length_or_non_finite_segment_hits_nothing() {
    let scene = Scene::with_root(unit_triangle());

    for z in [0.0, f64::NAN, f64::INFINITY] {
        assert_no_hits(&scene, LineSegment::new([0.25, 0.25, 0.0], [0.25, 0.25, z]));
    }
}

#[test]
fn very_short_and_very_long_segments_hit_accurately() {
    let scene = Scene::with_root(unit_triangle());

    for half_length in [1e-9, 1e30, 1e300] {
        let segment_at = |x| LineSegment::new([x, 0.25, half_length], [x, 0.25, -half_length]);
        assert_eq!(hit_ratios(&scene, segment_at(0.25)), [0.5]);
        assert_no_hits(&scene, segment_at(0.8));
    }

    let slanted = LineSegment::new([-0.75, 0.25, 1.0], [1e30, 0.25, -1e30]);
    let point = checked_hits(&scene, slanted)[0].world_point();
    assert_all_near(point.coords.as_slice(), &[0.25, 0.25, 0.0]);
}

#[test]
fn a_segment_in_the_triangles_plane_hits_nothing_under_any_pose() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..500 {
        let pose = Isometry3::new(random_vector(rng) * 50.0, random_vector(rng) * 3.0);
        let matrix = pose.to_homogeneous();
        let in_plane = |x, y| matrix.transform_point(&Point3::new(x, y, 0.0));
        let end_x = 10_f64.powi(rng.i32(0..7));
        let segment = LineSegment::new(in_plane(-2.0, 0.25), in_plane(end_x, 0.3));

        assert_no_hits(&transformed_scene(matrix, unit_triangle()), segment);
    }
}

#[test]
fn a_grazing_hit_lies_inside_its_triangles_aabb() {
    let rng = &mut Rng::with_seed(2);
    // Adding a large offset rounds each point, which tilts a coplanar segment slightly out of the
    // plane.
    let to_world = |point: Vector3<f64>| Point3::from((point * 0.1).add_scalar(5.4e6));
    let mut hit_count = 0;
    for _ in 0..20_000 {
        let mut integer_vector = |max: i32| Vector3::from_fn(|_, _| f64::from(rng.i32(-max..=max)));
        let vertices = [(); 3].map(|()| integer_vector(2));
        let target = integer_vector(1);
        let direction = integer_vector(2);
        // Keep only the segments that are parallel to the triangle before rounding.
        let normal = (vertices[1] - vertices[0]).cross(&(vertices[2] - vertices[0]));
        if normal.dot(&direction) != 0.0 {
            continue;
        }
        let geometry = Geometry::new(vertices.map(to_world), [[0, 1, 2]]).unwrap();
        let bounds = geometry.bounding_box().unwrap();
        let start = to_world(target - direction * 1e7);
        let end = to_world(target + direction * 4.0);
        let segment = LineSegment::new(start, end);

        for hit in checked_hits(&Scene::with_root(geometry), segment) {
            let distance_outside = (hit.world_point() - bounds.center()).abs() - bounds.half_size();
            assert!(distance_outside.max() < 1e-6, "{vertices:?} {segment:?}");
            hit_count += 1;
        }
    }
    assert!(hit_count > 20, "only {hit_count} hits");
}

#[test]
fn a_normal_is_transformed_by_the_inverse_transpose_and_has_unit_length() {
    let slope = triangle([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let stretched = transformed_scene(scaling(2.0, 1.0, 1.0), slope);
    let segment = LineSegment::new([0.5, 0.25, 2.0], [0.5, 0.25, 0.0]);
    let hit = &checked_hits(&stretched, segment)[0];
    assert_eq!(hit.ratio(), 0.75);
    assert_eq!(hit.world_point(), Point3::new(0.5, 0.25, 0.5));
    assert_eq!(hit.barycentric(), [0.25, 0.25, 0.5]);
    assert_all_near(
        hit.world_normal().as_slice(),
        &[1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0],
    );

    let mirrored = transformed_scene(scaling(1.0, 1.0, -1.0), unit_triangle());
    let hit = &checked_hits(&mirrored, downward_segment(0.25, 0.25))[0];
    assert_eq!(hit.world_normal(), -Vector3::z_axis());
}

#[test]
fn a_tiny_triangle_under_a_huge_scale_has_a_unit_normal() {
    let tiny = triangle([[0.0; 3], [1e-80, 0.0, 0.0], [0.0, 1e-80, 0.0]]);
    let scene = transformed_scene(scaling(1e60, 1e60, 1e170), tiny);
    let segment = LineSegment::new([2e-21, 2e-21, 1e90], [2e-21, 2e-21, -1e90]);

    let hit = &checked_hits(&scene, segment)[0];

    assert_eq!(hit.world_normal(), Vector3::z_axis());
}

#[test]
fn tiny_and_huge_triangles_are_hit_when_scaled_to_unit_size() {
    for size in [1e-6, 1e-60, 1e30] {
        let geometry = unit_triangle()
            .map_vertices(|vertex| vertex * size)
            .unwrap();
        let scene = transformed_scene(Matrix4::new_scaling(1.0 / size), geometry);

        let hit = &checked_hits(&scene, downward_segment(0.25, 0.25))[0];

        assert_all_near(&[hit.ratio(), hit.world_normal().z], &[0.5, 1.0]);
    }
}

#[test]
fn a_small_cube_at_the_earths_radius_is_hit() {
    let vertices = (0..8).map(|i| [1, 2, 4].map(|bit| if i & bit == 0 { -0.05 } else { 0.05 }));
    let quad_indices = [
        0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5,
    ];
    let cube = Geometry::builder(vertices).with_primitives(PrimitiveMode::Quads, quad_indices);
    let x = 6_378_137.1;
    let mut scene = Scene::new();
    let transform = Transform::from_translation([x, 0.0, 0.0]);
    let transform = scene.add(scene.root(), transform).unwrap();
    scene.add_geode(transform, cube.build()).unwrap();

    let segment = LineSegment::new([x, 0.02, 5.0], [x, 0.02, -5.0]);
    assert_all_near(&hit_ratios(&scene, segment), &[0.495, 0.505]);
}

#[test]
fn triangles_whose_vertices_are_not_exact_in_f32_are_hit() {
    let (x, y) = (500_000.0, 5_400_000.1);
    let far = Scene::with_root(triangle([
        [x, y, 0.0],
        [x + 1.0, y, 0.0],
        [x, 5_400_000.2, 0.0],
    ]));
    assert_eq!(
        hit_ratios(&far, downward_segment(500_000.25, 5_400_000.125)),
        [0.5]
    );

    let near = Scene::with_root(triangle([
        [0.0, 0.0, 0.0],
        [1.1, 0.0, 0.0],
        [0.0, 1.1, 0.0],
    ]));
    assert_eq!(hit_ratios(&near, downward_segment(0.25, 0.25)), [0.5]);
}

#[test]
fn building_the_bvh_does_not_renumber_triangles_or_reorder_the_geometry() {
    // The mesh is a row of 100 triangles, two units apart and listed in order of decreasing x.
    let vertices: Vec<Point3<f64>> = (0..100)
        .rev()
        .map(|step| f64::from(2 * step))
        .flat_map(|x| [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 1.0, 0.0]])
        .map(Point3::from)
        .collect();
    let triangles: Vec<[u32; 3]> = (0..100).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let geometry = Geometry::new(vertices.clone(), triangles.clone()).unwrap();
    let scene = Scene::with_root(geometry.clone());

    let hit = &checked_hits(&scene, downward_segment(74.25, 0.25))[0];

    assert_eq!(hit.primitive(), 62);
    assert!(geometry.vertices().eq(vertices));
    assert!(geometry.triangles().eq(triangles));
}

#[test]
fn the_primitive_index_in_a_strip_counts_degenerate_triangles() {
    let square = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 0.0],
    ];
    for (indices, expected_primitive) in [(vec![0, 1, 2, 3], 1), (vec![0, 0, 0, 1, 2, 3], 3)] {
        let strip =
            Geometry::builder(square).with_primitives(PrimitiveMode::TriangleStrip, indices);
        let scene = Scene::with_root(strip.build().unwrap());

        let hit = &checked_hits(&scene, downward_segment(0.75, 0.75))[0];

        assert_eq!(hit.primitive(), expected_primitive);
        assert_eq!(hit.world_normal(), Vector3::z_axis());
    }
}

#[test]
fn coincident_triangles_are_all_hit_in_index_order() {
    let copies = Geometry::new(unit_triangle().vertices(), vec![[0, 1, 2]; 1000]).unwrap();

    let hits = checked_hits(&Scene::with_root(copies), downward_segment(0.25, 0.25));

    assert!(hits.iter().map(Hit::primitive).eq(0..1000));
}

#[test]
fn a_mesh_translated_to_the_limit_of_f64_causes_no_panic() {
    let vertices = (0..5)
        .map(f64::from)
        .flat_map(|z| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]);
    let stack = Geometry::new(vertices, (0..5).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
    let scene = transformed_scene(translation(1e308, 0.0, 0.0), stack);

    assert_no_hits(
        &scene,
        LineSegment::new([1e308, 0.2, 9.0], [1e308, 0.2, -1.0]),
    );
}
