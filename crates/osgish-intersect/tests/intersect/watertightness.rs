//! Tests that a segment through a shared edge or vertex is neither missed nor reported twice.

use std::f64::consts::PI;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{
    checked_hits, downward_segment, hit_ratios, random_vector, scaling, transformed_scene,
    unit_triangle,
};

/// Returns a random segment through `target`, from above or from below.
///
/// The segment is steep enough to cross a roughly horizontal surface only at `target`.
fn steep_segment(target: Point3<f64>, rng: &mut Rng) -> LineSegment {
    let rise = if rng.bool() { 2.0 } else { -2.0 };
    let offset = random_vector(rng).xy().push(rise);
    LineSegment::new(target + offset * (0.5 + 9.0 * rng.f64()), target - offset)
}

fn transform_segment(matrix: &Matrix4<f64>, segment: LineSegment) -> LineSegment {
    LineSegment::new(
        matrix.transform_point(&segment.start),
        matrix.transform_point(&segment.end),
    )
}

/// Returns a random rotation. Sometimes it is combined with a non-uniform scale that mirrors, and
/// sometimes with a translation as large as the Earth's radius.
fn random_matrix(rng: &mut Rng) -> Matrix4<f64> {
    let translation = random_vector(rng) * [0.0, 50.0, 6e6][rng.usize(..3)];
    let scale = [scaling(1.0, 1.0, 1.0), scaling(-7.0, 0.2, 1.3)][rng.usize(..2)];
    Isometry3::new(translation, random_vector(rng) * 3.0).to_homogeneous() * scale
}

#[test]
fn the_diagonal_of_a_square_is_hit_once() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [4.0, 0.0, 0.0],
        [4.0, 4.0, 0.0],
        [0.0, 4.0, 0.0],
    ];
    let scene = Scene::with_root(Geometry::new(vertices, [[0, 1, 2], [0, 2, 3]]).unwrap());

    assert_eq!(hit_ratios(&scene, downward_segment(1.0, 1.0)), [0.5]);
}

#[test]
fn the_diagonal_of_a_random_quad_is_hit_once_by_slanted_segments() {
    let rng = &mut Rng::with_seed(1);
    let square = [[0.0, 0.0], [7.0, 0.0], [7.0, 7.0], [0.0, 7.0]];
    for _ in 0..1000 {
        let vertices = square.map(|[x, y]| Point3::new(x, y, 0.0) + random_vector(rng));
        let scene = Scene::with_root(Geometry::new(vertices, [[0, 1, 2], [0, 2, 3]]).unwrap());

        for _ in 0..200 {
            let on_diagonal = vertices[0].lerp(&vertices[2], rng.f64());
            let segment = steep_segment(on_diagonal, rng);
            let hits = Query::new(&scene).all_hits(segment);
            assert_eq!(hits.len(), 1, "{vertices:?} {segment:?}");
        }
    }
}

#[test]
fn the_center_and_inner_edges_of_an_unwelded_fan_are_hit_once_under_any_matrix() {
    let rng = &mut Rng::with_seed(2);
    // Two pairs of these angles are very close, so the fan has two sliver triangles.
    let angles = [0.0, 1e-6, 1.0, 1.001, 2.0, 3.0, 4.0, 5.0, 0.0_f64];
    let rim = angles.map(|angle| Point3::new(angle.cos(), angle.sin(), 0.1 * (3.0 * angle).sin()));
    for _ in 0..300 {
        let center = Point3::from(random_vector(rng) * 0.1);
        let vertices = rim.array_windows().flat_map(|&[a, b]| [center, a, b]);
        let fan = Geometry::builder(vertices).with_primitives(PrimitiveMode::Triangles, 0..24);
        let matrix = random_matrix(rng);
        let scene = transformed_scene(matrix, fan.build().unwrap());

        for rim_vertex in rim {
            let on_edge = center.lerp(&rim_vertex, 0.9 * rng.f64());
            for target in [center, on_edge] {
                let segment = transform_segment(&matrix, steep_segment(target, rng));
                assert_eq!(
                    checked_hits(&scene, segment).len(),
                    1,
                    "{matrix} {segment:?}"
                );
            }
        }
    }
}

#[test]
fn a_t_junction_between_triangles_that_share_no_vertex_is_hit_once() {
    // Both triangles have an edge on the x axis. Those edges overlap from x = 1 to x = 3.
    let first = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [2.0, 3.0, 0.0]];
    let second = [[1.0, 0.0, 0.0], [2.0, -3.0, 0.0], [3.0, 0.0, 0.0]];
    let junction = Geometry::new([first, second].concat(), [[0, 1, 2], [3, 4, 5]]).unwrap();
    let rng = &mut Rng::with_seed(6);

    for _ in 0..500 {
        let matrix = random_matrix(rng);
        let scene = transformed_scene(matrix, junction.clone());
        let target = Point3::new(1.0 + 2.0 * rng.f64(), 0.0, 0.0);
        let segment = transform_segment(&matrix, steep_segment(target, rng));
        assert_eq!(
            checked_hits(&scene, segment).len(),
            1,
            "{matrix} {segment:?}"
        );
    }
}

#[test]
fn boundary_edges_and_vertices_are_hit_under_any_matrix() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..2000 {
        let matrix = random_matrix(rng);
        let scene = transformed_scene(matrix, unit_triangle());
        // The targets are a point on each edge, and two of the vertices.
        let t = rng.f64();
        let targets = [[t, 0.0], [0.0, t], [t, 1.0 - t], [1.0, 0.0], [0.0, 0.0]];

        for [x, y] in targets {
            let segment = transform_segment(&matrix, steep_segment(Point3::new(x, y, 0.0), rng));
            assert_eq!(
                checked_hits(&scene, segment).len(),
                1,
                "{matrix} {segment:?}"
            );
        }
    }
}

#[test]
fn no_segment_slips_between_adjacent_tiles_with_different_transforms() {
    let rng = &mut Rng::with_seed(4);
    // This transform maps the unit triangle onto the other half of the unit square.
    let half_turn = Isometry3::new(Vector3::new(1.0, 1.0, 0.0), Vector3::z() * PI).to_homogeneous();
    for _ in 0..500 {
        let matrix = random_matrix(rng);
        let mut scene = transformed_scene(matrix, unit_triangle());
        let other_half = scene.add(scene.root(), Transform::new(half_turn)).unwrap();
        scene.add(other_half, unit_triangle()).unwrap();

        for _ in 0..20 {
            let t = rng.f64();
            let on_diagonal = Point3::new(t, 1.0 - t, 0.0);
            let segment = transform_segment(&matrix, steep_segment(on_diagonal, rng));
            assert!(
                !checked_hits(&scene, segment).is_empty(),
                "{matrix} {segment:?}"
            );
        }
    }
}

#[test]
fn splitting_a_segment_at_a_surface_does_not_lose_the_hit() {
    let rng = &mut Rng::with_seed(5);
    let target = Point3::new(0.3, 0.3, 0.0);
    for _ in 0..2000 {
        let matrix = random_matrix(rng);
        let scene = transformed_scene(matrix, unit_triangle());
        let segment = transform_segment(&matrix, steep_segment(target, rng));
        let hit_counts_if_split_at = |point| {
            let halves = [
                LineSegment::new(segment.start, point),
                LineSegment::new(point, segment.end),
            ];
            halves.map(|half| checked_hits(&scene, half).len())
        };

        // If the split is on the surface, both halves hit.
        let on_surface = matrix.transform_point(&target);
        assert_eq!(
            hit_counts_if_split_at(on_surface),
            [1, 1],
            "{matrix} {segment:?}"
        );

        // A computed hit point has the rounding error of the segment's coordinates, so it may lie
        // just off the surface. At least one half must still hit.
        let hit_point = checked_hits(&scene, segment)[0].world_point();
        assert_ne!(
            hit_counts_if_split_at(hit_point),
            [0, 0],
            "{matrix} {segment:?}"
        );
    }
}

#[test]
fn a_segment_in_the_plane_of_a_face_has_one_hit_at_each_edge_that_it_crosses() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
    ];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let tetrahedron = Scene::with_root(Geometry::new(vertices, faces).unwrap());

    let across_base = LineSegment::new([-1.0, 0.5, 0.0], [1.0, 0.5, 0.0]);
    assert_eq!(hit_ratios(&tetrahedron, across_base), [0.5, 0.75]);
}

#[test]
fn two_triangles_folded_almost_together_are_hit_separately() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 0.0, 1e-9],
    ];
    let fold = Scene::with_root(Geometry::new(vertices, [[0, 1, 2], [0, 3, 2]]).unwrap());

    assert_eq!(checked_hits(&fold, downward_segment(0.5, 0.0)).len(), 2);
}
