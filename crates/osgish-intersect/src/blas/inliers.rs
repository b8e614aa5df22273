//! Decides which of a geometry's vertices and triangles are outliers.
//!
//! An *outlier vertex* is extremely far from the rest of the mesh. An *outlier triangle* is one
//! that cannot share the mesh's bound on rounding error. Either it has an outlier vertex, or all
//! its coordinates are tiny compared with the mesh's largest. All other vertices and triangles are
//! *inliers*.
//!
//! The two kinds of triangle get different tests. A build and a refit both decide here, so that
//! their hits agree to the bit.

use nalgebra::Point3;
use osgish_core::internal::Cluster;
use osgish_core::{BoundingBox, Geometry};

use crate::triangle::plucker::MAX_MESH_MAGNITUDE_RATIO;

/// The largest distance of an inlier vertex from the centre of the mesh's [`Cluster`] (the bulk of
/// its vertices), as a multiple of the cluster's radius.
const MAX_INLIER_RADII: f64 = 16_384.0;

/// The limits that separate a geometry's inliers from its outliers.
#[derive(Clone, Debug)]
pub(super) struct Inliers {
    /// The AABB of the inlier vertices, or `None` if no vertex is an inlier.
    pub(super) aabb: Option<BoundingBox>,
    /// The region that inlier vertices lie in, or `None` if there is no outlier vertex.
    pub(super) region: Option<Box<BoundingBox>>,
    /// An inlier triangle has a coordinate of at least this magnitude. All inliers share one bound
    /// on their rounding error, which would be too coarse for a triangle that has none.
    pub(super) min_magnitude: f64,
}

impl Inliers {
    pub(super) fn find(geometry: &Geometry, cluster: Option<&Cluster>) -> Self {
        let bounds = geometry.bounding_box();
        let region = cluster
            .map(|cluster| cluster.cube(MAX_INLIER_RADII))
            .filter(|region| bounds.is_some_and(|bounds| !region.contains_box(&bounds)));
        let aabb = region.map_or(bounds, |region| geometry.box_within(&region));
        let magnitude = aabb.map_or(0.0, |aabb| aabb.magnitudes().max());
        Self {
            aabb,
            region: region.map(Box::new),
            min_magnitude: magnitude / MAX_MESH_MAGNITUDE_RATIO,
        }
    }

    pub(super) fn contains_box(&self, bounds: &BoundingBox) -> bool {
        self.aabb.is_some_and(|aabb| aabb.contains_box(bounds))
    }

    #[inline]
    pub(super) fn contains_triangle(&self, corners: [Point3<f64>; 3]) -> bool {
        // Fast path: if the mesh has no distant vertex, one coordinate that is not tiny proves that
        // a triangle is an inlier. The first corner nearly always has such a coordinate.
        let [first, ..] = corners;
        (self.region.is_none() && first.x.abs() + first.y.abs() >= 2.0 * self.min_magnitude)
            || self.contains_all_of(corners)
    }

    #[cold]
    fn contains_all_of(&self, corners: [Point3<f64>; 3]) -> bool {
        let bounds = BoundingBox::around(corners).expect("a triangle has three corners");
        self.contains_box(&bounds) && bounds.magnitudes().max() >= self.min_magnitude
    }
}
