//! A brute-force segment query, which runs the watertight test on every triangle without a BVH or
//! SIMD. The TLAS tests use it as a reference, to check that BVH traversal returns the same hits.

use nalgebra::Matrix4;
use osgish_core::Scene;
use osgish_core::internal::{InverseAffine, PathKey};

use super::local_space::LocalSpace;
use crate::hit::collector::HitCollector;
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::watertight::WatertightRay;

/// Returns all hits of a segment on a scene whose root is a drawable.
pub(crate) fn all_hits(scene: &Scene, segment: &LineSegment) -> Vec<Hit> {
    let geometry = scene.root_node().geometry().unwrap();
    let magnitudes = geometry.bounding_box().unwrap().magnitudes();
    let local_space = LocalSpace::new(
        InverseAffine::new(&Matrix4::identity()).unwrap(),
        magnitudes,
    );
    let local = local_space.segment_to_local(segment, magnitudes.max());

    let path = PathKey::new(scene.root());
    let mut collector = HitCollector::new(scene, HitLimit::All, Faces::Both, 1.0);
    for primitive in 0..geometry.triangle_count() as u32 {
        let Some(corners) = geometry.corners_with_area(primitive) else {
            continue;
        };
        if let Some(mut hit) = WatertightRay::new(&local).intersect(&corners, primitive) {
            hit.normal = local_space.normal_to_world(hit.normal);
            collector.add(hit, &path);
        }
    }

    let mut hits = Vec::new();
    collector.drain_into(segment, &mut hits);
    hits
}
