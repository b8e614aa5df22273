//! Tracks the best triangle during a query that returns a single result.

use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use crate::intersector::{Candidate, CandidateInstance};

/// The best triangle so far. Each triangle has a *priority*, such as its squared distance from the
/// query's shape, and the lowest value wins.
///
/// Keeping the triangle lets a query build its result once, after the traversal.
pub(super) struct NearestTriangle {
    /// The triangle's priority. Until a triangle is found, this is the largest acceptable value.
    pub(super) priority: f64,
    triangle: Option<StoredTriangle>,
}

/// An owned copy of the data needed to recreate a [`Candidate`].
struct StoredTriangle {
    path: PathKey,
    handedness: f64,
    primitive: u32,
    corners: [Point3<f64>; 3],
}

impl NearestTriangle {
    /// Creates an empty tracker that ignores triangles with a priority above `max_priority`.
    #[inline]
    pub(super) fn new(max_priority: f64) -> Self {
        Self {
            priority: max_priority,
            triangle: None,
        }
    }

    /// Stores `candidate` if its priority is the lowest so far, and returns whether it did.
    ///
    /// Ties are broken by the scene graph's traversal order and then by primitive index, so that
    /// the result does not depend on the structure of the BVHs.
    #[inline(always)]
    pub(super) fn update(&mut self, candidate: &Candidate<'_>, priority: f64) -> bool {
        let instance = candidate.instance;
        let wins_tie = |stored: &StoredTriangle| {
            let scene = instance.drawable.scene();
            let by_path = instance.path.walk_order(&stored.path, scene);
            let by_primitive = candidate.primitive.cmp(&stored.primitive);
            by_path.then(by_primitive).is_lt()
        };
        let is_best = priority < self.priority
            || (priority == self.priority && self.triangle.as_ref().is_none_or(wins_tie));
        if is_best {
            self.priority = priority;
            self.triangle = Some(StoredTriangle {
                path: instance.path.clone(),
                handedness: instance.handedness,
                primitive: candidate.primitive,
                corners: candidate.corners,
            });
        }
        is_best
    }

    /// Recreates the stored triangle as a [`Candidate`] whose eye point is `eye`, and passes it to
    /// `make_result`. Returns `None` if no triangle was found.
    #[inline(always)]
    pub(super) fn map_candidate<T>(
        &self,
        scene: &Scene,
        eye: Point3<f64>,
        make_result: impl FnOnce(&Candidate<'_>) -> Option<T>,
    ) -> Option<T> {
        let triangle = self.triangle.as_ref()?;
        let instance = CandidateInstance {
            drawable: scene.node(triangle.path.bottom()).ok()?,
            path: &triangle.path,
            handedness: triangle.handedness,
            eye,
        };
        make_result(&Candidate {
            instance: &instance,
            kind: PrimitiveKind::Triangle,
            primitive: triangle.primitive,
            corners: triangle.corners,
        })
    }
}
