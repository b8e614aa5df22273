use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use crate::intersector::{Candidate, Owner};

/// The triangle with the least measure so far. Only the last is worth making an answer of.
pub(super) struct Best {
    pub(super) measure: f64,
    triangle: Option<Triangle>,
}

struct Triangle {
    path: PathKey,
    handedness: f64,
    primitive: u32,
    corners: [Point3<f64>; 3],
}

impl Best {
    pub(super) fn up_to(measure: f64) -> Self {
        Self {
            measure,
            triangle: None,
        }
    }

    /// Ties go by the order of traversal, so that no answer depends on the shape of a tree.
    #[inline]
    pub(super) fn offer(&mut self, candidate: &Candidate<'_>, measure: f64) {
        let owner = candidate.owner;
        let precedes = |best: &Triangle| {
            let by_path = owner.path.walk_order(&best.path, owner.drawable.scene());
            by_path
                .then(candidate.primitive.cmp(&best.primitive))
                .is_lt()
        };
        if measure < self.measure
            || (measure == self.measure && self.triangle.as_ref().is_none_or(precedes))
        {
            self.measure = measure;
            self.triangle = Some(Triangle {
                path: owner.path.clone(),
                handedness: owner.handedness,
                primitive: candidate.primitive,
                corners: candidate.corners,
            });
        }
    }

    /// What `answer` makes of the triangle, for a question from `eye`.
    pub(super) fn finish<T>(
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
        let owner = &Owner {
            drawable,
            path,
            handedness,
            eye,
        };
        answer(&Candidate {
            owner,
            kind: PrimitiveKind::Triangle,
            primitive,
            corners,
        })
    }
}
