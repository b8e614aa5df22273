use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use crate::intersector::{Candidate, CandidateInstance};

/// The triangle with the least measure so far. Only the last is worth making an answer of.
pub(super) struct NearestTriangle {
    pub(super) priority: f64,
    triangle: Option<Triangle>,
}

struct Triangle {
    path: PathKey,
    handedness: f64,
    primitive: u32,
    corners: [Point3<f64>; 3],
}

impl NearestTriangle {
    pub(super) fn new(priority: f64) -> Self {
        Self {
            priority,
            triangle: None,
        }
    }

    /// Ties go by the order of traversal, so that no answer depends on the shape of a tree.
    #[inline]
    pub(super) fn update(&mut self, candidate: &Candidate<'_>, priority: f64) {
        let instance = candidate.instance;
        let precedes = |best: &Triangle| {
            let by_path = instance
                .path
                .walk_order(&best.path, instance.drawable.scene());
            by_path
                .then(candidate.primitive.cmp(&best.primitive))
                .is_lt()
        };
        if priority < self.priority
            || (priority == self.priority && self.triangle.as_ref().is_none_or(precedes))
        {
            self.priority = priority;
            self.triangle = Some(Triangle {
                path: instance.path.clone(),
                handedness: instance.handedness,
                primitive: candidate.primitive,
                corners: candidate.corners,
            });
        }
    }

    /// What `answer` makes of the triangle, for a question from `eye`.
    pub(super) fn map_candidate<T>(
        &self,
        scene: &Scene,
        eye: Point3<f64>,
        answer: impl FnOnce(&Candidate<'_>) -> Option<T>,
    ) -> Option<T> {
        let Triangle {
            ref path,
            handedness,
            primitive,
            corners,
        } = *self.triangle.as_ref()?;
        let drawable = scene.node(path.bottom()).ok()?;
        let instance = &CandidateInstance {
            drawable,
            path,
            handedness,
            eye,
        };
        answer(&Candidate {
            instance,
            kind: PrimitiveKind::Triangle,
            primitive,
            corners,
        })
    }
}
