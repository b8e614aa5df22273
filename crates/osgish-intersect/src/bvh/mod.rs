//! A tree of boxes with eight children to a node, over triangles or over instances.
//!
//! Read the layout here, then `ray.rs` for the box test and `single.rs` for the way down.
//! `packet.rs` is that for sixteen segments at once, and `shape.rs` for any other shape.
//! `build` makes a tree, and `dynamic` keeps one up to date. Items that are too far out for
//! `f32` go in the second tree of `outliers.rs`.

mod build;
mod dynamic;
mod outliers;
mod padded_ray;
mod ray;
mod space;
mod traverse;

use bytemuck::{Pod, Zeroable};

pub(crate) use build::{BuiltBvh, PrimRef};
pub(crate) use dynamic::DynamicBvh;
pub(crate) use outliers::OutlierBvh;
pub(crate) use padded_ray::PaddedRay;
pub(crate) use ray::TraversalRay;
use space::Aabb32;
pub(crate) use space::{BvhSpace, RELATIVE_PADDING, centroid, is_near_cluster};
pub(crate) use traverse::interleaved::{InterleavedTraversal, Prefetch, RAYS_IN_FLIGHT, SlotMasks};
pub(crate) use traverse::packet::{PACKET_SIZE, PacketPoints, PacketState, RayPacket};
pub(crate) use traverse::shape::{BvhToWorld, transform_outlier_aabb};

use crate::simd::{fast_max, fast_min, prefetch};

const NODE_WIDTH: usize = 8;

/// A tree to search, whose leaves are `L`s.
pub(crate) struct Bvh<'a, L> {
    pub(crate) root: ChildRef,
    pub(crate) nodes: &'a [Bvh8Node],
    pub(crate) leaves: &'a [L],
}

/// Eight boxes stored by coordinate, so that one vector operation serves them all: four cache lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Bvh8Node {
    child_aabbs: Aabb8,
    children: [ChildRef; NODE_WIDTH],
}

/// Eight boxes. For x, y and z: the least values, then the greatest.
pub(crate) type Aabb8 = [[f32; 2 * NODE_WIDTH]; 3];

/// The index of a node or, with the top bit set, of a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ChildRef(u32);

impl<L> Bvh<'_, L> {
    #[inline(always)]
    fn prefetch(&self, child: ChildRef) {
        let node = self.nodes.as_ptr().wrapping_add(child.index()).cast();
        let leaf = self.leaves.as_ptr().wrapping_add(child.index()).cast();
        prefetch(std::hint::select_unpredictable(child.is_node(), node, leaf));
    }
}

impl ChildRef {
    const LEAF: u32 = 1 << 31;

    /// What an unused lane holds, and where a search ends.
    pub(crate) const NONE: Self = Self(u32::MAX);

    fn node(index: usize) -> Self {
        assert!(index < Self::NONE.index(), "memory runs out long before");
        Self(index as u32)
    }

    fn leaf(index: usize) -> Self {
        Self(Self::node(index).0 | Self::LEAF)
    }

    #[inline(always)]
    pub(crate) fn is_node(self) -> bool {
        self.0 < Self::LEAF
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

impl Bvh8Node {
    /// An unused lane's box is inside out, so no ray meets it.
    fn empty() -> Self {
        let mut node = Self::zeroed();
        (0..NODE_WIDTH).for_each(|lane| node.set_child(lane, ChildRef::NONE, Aabb32::EMPTY));
        node
    }

    #[inline]
    fn child_aabb(&self, lane: usize) -> Aabb32 {
        let [x, y, z] = &self.child_aabbs;
        let corner = |at: usize| [x[at], y[at], z[at], 0.0];
        Aabb32 {
            min: corner(lane),
            max: corner(NODE_WIDTH + lane),
        }
    }

    #[inline]
    fn set_child(&mut self, lane: usize, child: ChildRef, bounds: Aabb32) {
        self.children[lane] = child;
        self.set_child_aabb(lane, bounds);
    }

    #[inline]
    fn set_child_aabb(&mut self, lane: usize, bounds: Aabb32) {
        for (axis, planes) in self.child_aabbs.iter_mut().enumerate() {
            (planes[lane], planes[NODE_WIDTH + lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// The lanes that are in use.
    fn used_lanes(&self) -> impl Iterator<Item = usize> {
        (0..NODE_WIDTH).filter(|&lane| self.children[lane] != ChildRef::NONE)
    }

    fn aabb(&self) -> Aabb32 {
        let mut whole = Aabb32::EMPTY;
        for (axis, planes) in self.child_aabbs.iter().enumerate() {
            let (min, max) = planes.split_at(NODE_WIDTH);
            whole.min[axis] = min.iter().copied().fold(f32::INFINITY, fast_min);
            whole.max[axis] = max.iter().copied().fold(f32::NEG_INFINITY, fast_max);
        }
        whole
    }
}
