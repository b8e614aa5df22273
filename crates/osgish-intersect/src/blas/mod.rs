//! One question against one geometry. `shape.rs` serves any shape; the rest is for a segment,
//! in the geometry's own frame.
//!
//! `watertight.rs` says what a hit is, and `brute_force.rs` applies that to every triangle. `traverse.rs`
//! gets the same sooner: by the tree, then `leaf.rs` in `f32`, then `moller_trumbore.rs` in `f64`.
//!
//! Triangles with a stray corner have a tree of their own, and the test of `plucker.rs`.

#[cfg(test)]
pub(crate) mod brute_force;
mod build;
mod instance;
mod leaf;
mod line_point;
mod local_space;
mod shape;
#[cfg(test)]
mod tests;
mod traverse;
mod triangle_pair;

use std::sync::{Arc, OnceLock};

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Geometry, PrimitiveKind};

pub(crate) use instance::Instance;
pub(crate) use leaf::TriangleLeaf;
use line_point::LinePointBvh;
pub(crate) use shape::ShapeQuery;
pub(crate) use traverse::BlasQuery;

use crate::buffer::AlignedBuffer;
use crate::bvh::{Bvh, Bvh8Node, BvhSpace, ChildRef, OutlierBvh};

/// A tree over a geometry's triangles, less the degenerate ones.
#[derive(Debug)]
pub(crate) struct Blas {
    space: BvhSpace,
    root: ChildRef,
    nodes: AlignedBuffer<Bvh8Node>,
    leaves: AlignedBuffer<TriangleLeaf>,
    /// Whether the leaves have every digit of the corners, so that a hit need not fetch the mesh.
    has_exact_vertices: bool,
    outliers: OutlierBvh,
    /// The box around the vertices that are not stray, to which the frame is fitted.
    inlier_aabb: Option<BoundingBox>,
    /// Over its lines and its points, in the same frame, once those are asked for.
    line_point_bvhs: Box<[OnceLock<LinePointBvh>; 2]>,
}

impl Blas {
    /// The geometry's tree, which is built on first use.
    pub(crate) fn get_or_build(geometry: &Geometry) -> &Arc<Self> {
        let build = || Arc::new(Self::build(geometry));
        geometry.cache().get_or_build(build)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.nodes)
            + size_of_val(&*self.leaves)
            + self.outliers.bytes()
    }

    #[inline(always)]
    pub(crate) fn has_inliers(&self) -> bool {
        self.root != ChildRef::NONE
    }

    #[inline(always)]
    pub(crate) fn has_outliers(&self) -> bool {
        !self.outliers.is_empty()
    }

    /// Returns how far the inliers extend from the origin along each axis, which sets their tolerance.
    #[inline]
    pub(crate) fn inlier_magnitudes(&self) -> Vector3<f64> {
        self.inlier_aabb
            .map(|bounds| bounds.magnitudes())
            .unwrap_or_default()
    }

    #[inline(always)]
    fn bvh(&self) -> Bvh<'_, TriangleLeaf> {
        Bvh {
            root: self.root,
            nodes: &self.nodes,
            leaves: &self.leaves,
        }
    }

    fn line_point_bvh(&self, geometry: &Geometry, kind: PrimitiveKind) -> &LinePointBvh {
        let tree = &self.line_point_bvhs[usize::from(kind == PrimitiveKind::Line)];
        tree.get_or_init(|| LinePointBvh::build(geometry, kind, self))
    }

    /// The corners of a leaf's triangle.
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
