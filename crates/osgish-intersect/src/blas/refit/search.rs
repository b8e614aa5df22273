//! Refits a BLAS after a few vertices have moved, without any map from vertices to leaves.
//!
//! A leaf's AABB contains the old position of each of its vertices, so the BVH itself can find the
//! leaves. For two million triangles, that saves building 40 MB of maps at the first edit. The
//! search handles only the ordinary case, in which every triangle is an inlier with an area, both
//! before and after the edit. It leaves the rest to the maps in the parent module.

use nalgebra::Point3;
use osgish_core::Geometry;

use crate::blas::{Blas, TriangleLeaf};

impl Blas {
    /// Rewrites the leaves around the old positions of the moved vertices. `near_limits` has the
    /// triangles that may have become outliers without moving.
    ///
    /// Returns `None` if the case is not ordinary. Some of the leaves may then have been rewritten.
    pub(super) fn refit_by_search(
        &mut self,
        geometry: &Geometry,
        old_positions: &[Point3<f64>],
        near_limits: &[u32],
    ) -> Option<()> {
        let is_inlier = |&triangle: &u32| self.inlier_corners(geometry, triangle).is_some();
        if !self.has_every_triangle
            || self.slivers.is_some()
            || self.refit_maps.is_some()
            || !near_limits.iter().all(is_inlier)
        {
            return None;
        }

        let space = &self.space;
        let to_point = |&position| space.to_bvh_space(position).cast::<f32>().into();
        let points = old_positions.iter().map(to_point).collect();
        self.triangles.refit_around(space, points, |leaf| {
            for triangle in leaf.triangles() {
                let corners = geometry.corners_with_area(triangle);
                let corners = corners.filter(|&corners| self.inliers.contains_triangle(corners))?;
                self.has_exact_vertices = self.has_exact_vertices
                    && corners.iter().all(|&corner| space.round_trips(corner));
            }
            if leaf.pairs().any(|pair| pair.is_torn(geometry)) {
                return None;
            }
            *leaf = TriangleLeaf::new(geometry, space, leaf.pairs());
            Some(leaf.aabb())
        })
    }
}
