//! The plain version, with no tree and no SIMD. A test holds the search equal to it.

use nalgebra::Matrix4;
use osgish_core::Scene;
use osgish_core::internal::{InverseAffine, PathKey};

use super::local_space::LocalFrame;
use crate::hit::collector::Finds;
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::Crossing;
use crate::triangle::watertight::TriangleTest;

/// All the hits on a scene of one drawable.
pub(crate) fn hits(scene: &Scene, segment: &LineSegment) -> Vec<Hit> {
    let geometry = scene.root_node().geometry().unwrap();
    let magnitudes = geometry.bounding_box().unwrap().magnitudes();
    let frame = LocalFrame::new(
        InverseAffine::new(&Matrix4::identity()).unwrap(),
        magnitudes,
    );
    let local = frame.segment(segment, magnitudes.max());

    let path = PathKey::new(scene.root());
    let mut finds = Finds::new(scene, HitLimit::All, Faces::Both, 1.0);
    for primitive in 0..geometry.triangle_count() as u32 {
        if let Some(corners) = geometry.corners_with_area(primitive)
            && let Some(crossing) = TriangleTest::new(&local).cross(&corners, primitive)
        {
            let normal = frame.normal(crossing.normal);
            finds.add(Crossing { normal, ..crossing }, &path);
        }
    }
    let mut hits = Vec::new();
    finds.take_into(segment, &mut hits);
    hits
}
