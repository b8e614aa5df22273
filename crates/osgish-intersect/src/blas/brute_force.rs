//! The plain version, with no tree and no SIMD. A test holds the search equal to it.

use nalgebra::Matrix4;
use osgish_core::Scene;
use osgish_core::internal::{InverseAffine, PathKey};

use super::local_space::LocalSpace;
use crate::hit::collector::HitCollector;
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::TriangleHit;
use crate::triangle::watertight::WatertightRay;

/// All the hits on a scene of one drawable.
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
        if let Some(corners) = geometry.corners_with_area(primitive)
            && let Some(triangle_hit) = WatertightRay::new(&local).intersect(&corners, primitive)
        {
            let normal = local_space.normal_to_world(triangle_hit.normal);
            collector.add(
                TriangleHit {
                    normal,
                    ..triangle_hit
                },
                &path,
            );
        }
    }
    let mut hits = Vec::new();
    collector.drain_into(segment, &mut hits);
    hits
}
