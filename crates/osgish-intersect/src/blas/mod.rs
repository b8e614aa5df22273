//! The bottom-level acceleration structure (BLAS): the BVH over one geometry, and the queries on
//! it.
//!
//! An [`Instance`] is a BLAS with a transform. It receives segments from the scene's top-level BVH
//! (the TLAS), or from a walk of the scene graph. It finds a segment's nearest hit in these steps:
//!
//! 1. [`local_space`] transforms the segment to the geometry's space and bounds the rounding error.
//! 2. [`Bvh::traverse`] visits the leaves front to back.
//! 3. [`leaf`] tests a leaf's eight triangles at once in `f32`, and rejects the certain misses.
//! 4. [`BlasQuery::intersect_leaf`] tests each remaining triangle in `f64`: with Möller–Trumbore,
//!    and then with the watertight test if the result is uncertain.
//! 5. Each hit goes to the `HitCollector`, which lowers `t_max` so that step 2 skips farther
//!    leaves.
//!
//! A batch of segments replaces step 2 with its own traversal, and uses a [`BlasQuery`] for the
//! other steps. Shapes other than segments use [`ShapeQuery`].
//!
//! A triangle is an *outlier* if a corner is extremely far from the rest of the mesh, or if its
//! coordinates are tiny compared with the mesh's. Outliers have their own `f64` BVH and use the
//! [Plücker test](crate::triangle::plucker). All other triangles are *inliers*.
//!
//! A mesh with many long, thin triangles also has a tree of oriented boxes. See [`slivers`].
//!
//! Inside tests count the crossings of a ray exactly. See [`winding`].
//!
//! After a geometry's vertices have moved, [`refit`] updates the BLAS for the next query.

#[cfg(test)]
pub(crate) mod brute_force;
mod build;
mod closest;
mod dual;
mod inliers;
mod instance;
mod leaf;
mod line_point;
mod local_space;
mod packet;
mod refit;
mod shape;
mod slivers;
#[cfg(test)]
mod tests;
mod traverse;
mod triangle_pair;
mod winding;

use std::sync::{Arc, OnceLock};

use nalgebra::{Point3, Vector3};
use osgish_core::{Geometry, PrimitiveKind};

pub(crate) use closest::ClosestPointShape;
use inliers::Inliers;
pub(crate) use instance::Instance;
pub(crate) use leaf::TriangleLeaf;
use line_point::LinePointBvh;
pub(crate) use packet::{BlasPacket, Packet};
use refit::RefitMaps;
pub(crate) use shape::ShapeQuery;
use slivers::SliverBvh;
pub(crate) use traverse::BlasQuery;
pub(crate) use winding::{Crossings, Shells, WorldBoundary};

use crate::bvh::{Bvh, BvhSpace, OutlierBvh, RefittableBvh};

/// The BVH over a geometry's non-degenerate triangles, in the geometry's local space.
#[derive(Clone, Debug)]
pub(crate) struct Blas {
    space: BvhSpace,
    triangles: RefittableBvh<TriangleLeaf>,
    /// Whether the `f32` corners in the leaves convert back to the exact vertices. If they do, the
    /// `f64` triangle test need not load the geometry's vertices from memory.
    has_exact_vertices: bool,
    /// Whether the build put each of the geometry's triangles, whole, into one leaf.
    has_every_triangle: bool,
    /// The outlier triangles, identified by primitive index.
    outliers: OutlierBvh,
    /// A second tree over the inliers, if many are slivers. Segments then skip `triangles`.
    slivers: Option<Box<SliverBvh>>,
    /// The extent of the inliers, to which `space` is fitted.
    inliers: Inliers,
    /// The BVHs over the geometry's points and its lines, in that order. They share `space`, and
    /// each is built on first use.
    line_point_bvhs: Box<[OnceLock<LinePointBvh>; 2]>,
    refit_maps: Option<Box<RefitMaps>>,
    /// The closed and open shells, which the first inside test finds.
    shells: OnceLock<Box<Shells>>,
}

impl Blas {
    /// Returns the geometry's BLAS, which is built on first use and cached in the geometry.
    ///
    /// The first use after an edit refits the BLAS, or a copy if another geometry shares it.
    pub(crate) fn get_or_build(geometry: &Geometry) -> &Arc<Self> {
        geometry.cache().get_or_update(|stale| {
            let refitted = stale.and_then(|(mut blas, moved)| {
                Arc::<Self>::make_mut(&mut blas).refit(geometry, &moved)?;
                Some(blas)
            });
            refitted.unwrap_or_else(|| Arc::new(Self::build(geometry)))
        })
    }

    /// Returns the shells of the geometry that the BLAS belongs to.
    #[inline(always)]
    pub(crate) fn shells(&self, geometry: &Geometry) -> &Shells {
        self.shells
            .get_or_init(|| Box::new(Shells::build(geometry)))
    }

    /// Returns the memory used in bytes, not counting the BVHs over lines and points, the shells,
    /// or the maps for refitting.
    pub(crate) fn bytes(&self) -> usize {
        let sliver_bytes = self.slivers.as_deref().map_or(0, SliverBvh::bytes);
        size_of::<Self>() + self.triangles.bytes() + self.outliers.bytes() + sliver_bytes
    }

    #[inline(always)]
    pub(crate) fn has_inliers(&self) -> bool {
        !self.triangles.is_empty()
    }

    #[inline(always)]
    pub(crate) fn has_outliers(&self) -> bool {
        !self.outliers.is_empty()
    }

    /// Returns whether a segment needs only the ordinary BVH: there is no tree for outliers or for
    /// slivers.
    #[inline(always)]
    pub(crate) fn is_ordinary(&self) -> bool {
        !self.has_outliers() && self.slivers.is_none()
    }

    /// Returns the inliers' largest absolute coordinate on each axis. The bound on their rounding
    /// error is derived from these values.
    #[inline]
    pub(crate) fn inlier_magnitudes(&self) -> Vector3<f64> {
        self.inliers
            .aabb
            .map(|bounds| bounds.magnitudes())
            .unwrap_or_default()
    }

    #[inline(always)]
    fn bvh(&self) -> Bvh<'_, TriangleLeaf> {
        self.triangles.view()
    }

    fn line_point_bvh(&self, geometry: &Geometry, kind: PrimitiveKind) -> &LinePointBvh {
        let cell = &self.line_point_bvhs[usize::from(kind == PrimitiveKind::Line)];
        cell.get_or_init(|| LinePointBvh::build(geometry, kind, self))
    }

    /// Returns the exact local corners of one of a leaf's eight triangles.
    #[inline(always)]
    fn corners(&self, geometry: &Geometry, leaf: &TriangleLeaf, lane: usize) -> [Point3<f64>; 3] {
        if self.has_exact_vertices {
            let corner = |corner| self.space.to_source_space(leaf.corner(lane, corner));
            [corner(0), corner(1), corner(2)]
        } else {
            geometry.corners_of(leaf.primitive(lane))
        }
    }
}
