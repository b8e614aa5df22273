//! One question against one geometry. `explore.rs` serves any shape; the rest is for a segment,
//! in the geometry's own frame.
//!
//! `triangle.rs` says what a hit is, and `plain.rs` applies that to every triangle. `search.rs`
//! gets the same sooner: by the tree, then `leaf.rs` in `f32`, then `clear.rs` in `f64`.
//!
//! Triangles with a stray corner have a tree of their own, and the test of `outliers.rs`.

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
pub(crate) use leaf::Leaf;
use line_point::LooseTree;
pub(crate) use shape::Exploration;
pub(crate) use traverse::MeshSearch;

use crate::buffer::Block;
use crate::bvh::{Bvh, Child, Frame, Node, OutlierBvh};

/// A tree over a geometry's triangles, less the degenerate ones.
#[derive(Debug)]
pub(crate) struct MeshTree {
    frame: Frame,
    root: Child,
    nodes: Block<Node>,
    leaves: Block<Leaf>,
    /// Whether the leaves have every digit of the corners, so that a hit need not fetch the mesh.
    is_exact: bool,
    outliers: OutlierBvh,
    /// The box around the vertices that are not stray, to which the frame is fitted.
    inlier_box: Option<BoundingBox>,
    /// Over its lines and its points, in the same frame, once those are asked for.
    loose: Box<[OnceLock<LooseTree>; 2]>,
}

impl MeshTree {
    /// The geometry's tree, which is built on first use.
    pub(crate) fn of(geometry: &Geometry) -> &Arc<Self> {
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
        self.root != Child::NONE
    }

    #[inline(always)]
    pub(crate) fn has_outliers(&self) -> bool {
        !self.outliers.is_empty()
    }

    /// Returns how far the inliers extend from the origin along each axis, which sets their tolerance.
    #[inline]
    pub(crate) fn inlier_magnitudes(&self) -> Vector3<f64> {
        self.inlier_box
            .map(|bounds| bounds.magnitudes())
            .unwrap_or_default()
    }

    #[inline(always)]
    fn bvh(&self) -> Bvh<'_, Leaf> {
        Bvh {
            root: self.root,
            nodes: &self.nodes,
            leaves: &self.leaves,
        }
    }

    fn loose(&self, geometry: &Geometry, kind: PrimitiveKind) -> &LooseTree {
        let tree = &self.loose[usize::from(kind == PrimitiveKind::Line)];
        tree.get_or_init(|| LooseTree::build(geometry, kind, self))
    }

    /// The corners of a leaf's triangle.
    #[inline(always)]
    fn corners(&self, geometry: &Geometry, leaf: &Leaf, lane: usize) -> [Point3<f64>; 3] {
        if self.is_exact {
            let corner = |corner| self.frame.to_item(leaf.corner(lane, corner));
            [corner(0), corner(1), corner(2)]
        } else {
            geometry.corners_of(leaf.primitive(lane))
        }
    }
}
