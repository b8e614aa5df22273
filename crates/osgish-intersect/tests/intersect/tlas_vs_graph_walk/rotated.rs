//! Rotated instances, whose AABBs in the TLAS are tighter than those that a graph walk uses.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Geometry, NodeId, Scene, Transform};
use osgish_intersect::LineSegment;

use crate::checked_hits;

/// Returns a scene with a triangle below `matrix`, and that triangle. A second instance makes
/// queries use the TLAS's AABBs.
fn triangle_below(matrix: Matrix4<f64>) -> (Scene, NodeId) {
    let corners = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    let mut scene = Scene::new();
    let transforms = [
        Transform::new(matrix),
        Transform::from_translation([-5.0; 3]),
    ];
    let [triangle, _] = transforms.map(|transform| {
        let parent = scene.add(scene.root(), transform).unwrap();
        let geometry = Geometry::new(corners, [[0, 1, 2]]).unwrap();
        scene.add(parent, geometry).unwrap()
    });
    (scene, triangle)
}

fn vertical(x: f64) -> LineSegment {
    LineSegment::new([x, 0.0, 100.0], [x, 0.0, -100.0])
}

#[test]
fn a_vertex_that_moves_within_the_geometrys_aabb_is_found() {
    let (mut scene, triangle) = triangle_below(Matrix4::new_rotation(Vector3::z() * FRAC_PI_4));
    assert!(checked_hits(&scene, vertical(1.3)).is_empty());
    let geometry = scene.node_mut(triangle).unwrap().geometry_mut().unwrap();
    geometry.move_vertices([(0, [1.0, -1.0, 0.0])]).unwrap();
    assert_eq!(checked_hits(&scene, vertical(1.3)).len(), 1);
}

#[test]
fn a_hit_within_the_large_tolerance_of_a_flattened_instance_is_kept() {
    let matrix = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 1.0, 1e-10))
        * Matrix4::new_rotation(Vector3::x() * 0.6_f64.asin())
        * Matrix4::new_rotation(Vector3::z() * FRAC_PI_4);
    let (scene, _) = triangle_below(matrix);
    let just_outside = vertical(FRAC_1_SQRT_2 + 5e-4);
    assert_eq!(checked_hits(&scene, just_outside).len(), 1);
}
