use nalgebra::{Matrix4, Unit, Vector3};
use osgish_core::Geometry;
use osgish_core::internal::{PathKey, ToLocal};

use crate::mesh::{Crossings, LocalFrame, MeshTree};
use crate::{Hit, HitLimit, LineSegment};

/// A geometry at its place in the world. The walk and the index both end here.
#[derive(Debug)]
pub(crate) struct Instance {
    geometry: Geometry,
    frame: LocalFrame,
}

/// What is asked of an instance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    pub(crate) segment: LineSegment,
    pub(crate) limit: HitLimit,
    /// Hits beyond this ratio are of no use.
    pub(crate) reach: f64,
}

impl Instance {
    /// `None` where nothing can be hit: for an empty geometry, or a matrix that cannot be inverted.
    pub(crate) fn new(geometry: &Geometry, to_world: &Matrix4<f64>) -> Option<Self> {
        Some(Self {
            frame: LocalFrame::new(ToLocal::new(to_world)?, &geometry.bounding_box()?),
            geometry: geometry.clone(),
        })
    }

    /// Reports the hits by rising ratio.
    #[inline]
    pub(crate) fn intersect(
        &self,
        question: &Question,
        path: impl Fn() -> PathKey,
        mut report: impl FnMut(Hit),
    ) {
        let local = self.frame.segment(&question.segment);
        let mut crossings = Crossings::new(question.limit);
        MeshTree::of(&self.geometry).search(&self.geometry, &local, question.reach, &mut crossings);
        for crossing in crossings.as_slice() {
            report(Hit {
                ratio: crossing.ratio,
                world_point: question.segment.point_at(crossing.ratio),
                world_normal: self.world_normal(crossing.normal),
                barycentric: crossing.weights,
                primitive: crossing.primitive,
                path: path(),
            });
        }
    }

    /// By the inverse transpose.
    #[inline]
    fn world_normal(&self, local_normal: Vector3<f64>) -> Unit<Vector3<f64>> {
        let normal = self.frame.to_local.linear.tr_mul(&local_normal);
        // At an extreme scale, the square of its length would overflow or vanish.
        let is_tame = normal.norm_squared().is_normal();
        Unit::new_normalize(if is_tame {
            normal
        } else {
            normal / normal.amax()
        })
    }
}
