//! Reconstructs how a mesh deformed between a checkpoint (time 0) and now (time 1).
//!
//! Each vertex is taken to move evenly along a straight line in the drawable's frame.

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::{Checkpoint, MovingTriangle, linear_part};
use osgish_core::{BoundingBox, NodeRef};

use super::{Motion, Route};

/// The triangles of an instance that may have deformed onto a route.
#[derive(Default)]
pub(super) struct Deformation {
    /// The triangles, in ascending order.
    triangles: Vec<MovingTriangle>,
    /// The farthest that a corner moves by deforming, in world units.
    pub(super) travel: f64,
}

impl Deformation {
    /// Finds the triangles of a drawable that has the given motion. The result is `None` if there
    /// are none. Triangles that have moved too far to have travelled are left out.
    pub(super) fn new(
        drawable: NodeRef<'_>,
        motion: &Motion,
        route: &Route<'_>,
        since: &Checkpoint,
    ) -> Option<Self> {
        if !drawable.has_deformed(since) {
            return None;
        }
        let region = motion.to_local(route.bounds_on(motion)?, 1.0)?;
        let mut triangles = drawable.moving_triangles(since, &region);

        let to_world = [0.0, 1.0].map(|time| linear_part(&motion.at(time)));
        let distances = |triangle: &MovingTriangle| {
            let offsets = [0, 1, 2].map(|i| triangle.new[i] - triangle.old[i]);
            let distances = to_world.map(|matrix| offsets.map(|offset| (matrix * offset).norm()));
            distances.into_iter().flatten()
        };
        triangles.retain(|triangle| distances(triangle).all(|x| x <= route.max_travel()));
        let travel = triangles.iter().flat_map(distances).reduce(f64::max)?;
        Some(Self { triangles, travel })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// Returns whether the triangle with the given index is one of those that deform.
    pub(super) fn contains(&self, index: usize) -> bool {
        let found = self.triangles.binary_search_by_key(&index, |own| own.index);
        found.is_ok()
    }

    /// Returns an AABB around the triangles as they are now, given the instance's matrix.
    pub(super) fn bounds(&self, to_world: &Matrix4<f64>) -> Option<BoundingBox> {
        let corners = self.triangles.iter().flat_map(|triangle| triangle.new);
        BoundingBox::around(corners)?.transformed(to_world)
    }

    /// Returns the index and the corners of each triangle that was near `region` at a time. The
    /// region and the corners are in the drawable's frame.
    pub(super) fn triangles_at(
        &self,
        time: f64,
        region: BoundingBox,
    ) -> impl Iterator<Item = (usize, [Point3<f64>; 3])> {
        self.triangles.iter().filter_map(move |triangle| {
            let corners = [0, 1, 2].map(|i| triangle.old[i].lerp(&triangle.new[i], time));
            let is_near = BoundingBox::around(corners)?.intersects(&region);
            is_near.then_some((triangle.index, corners))
        })
    }
}
