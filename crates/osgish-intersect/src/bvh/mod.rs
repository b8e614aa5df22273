//! An 8-wide bounding volume hierarchy (BVH8) with `f32` AABBs, used by both the BLAS and the TLAS.
//!
//! An *item* is an object that a BVH is built over: a triangle pair, a line, a point or an
//! instance. A *lane* is one of a node's eight child positions, so called because each child is
//! tested in its own SIMD lane.
//!
//! To trace a segment, a caller takes three steps:
//!
//! 1. [`PaddedRay`] converts the segment to `f32` in the BVH's own coordinates ([`BvhSpace`]), with
//!    enough padding that rounding never loses a hit.
//! 2. [`TraversalRay`] precomputes the slab test against the eight AABBs of a node.
//! 3. [`Bvh::traverse`] visits the leaves front to back. The caller intersects each leaf and
//!    returns a smaller `t_max`, which culls everything behind the closest hit so far.
//!
//! The [`traverse`] module also has traversals for batches of segments and for other shapes.
//! [`BuiltBvh::build`] builds a static BVH, and [`DynamicBvh`] maintains one under edits.
//! [`RefittableBvh`] keeps a built BVH's topology while its items move.
//! *Outliers*, which are items too far from the rest for `f32`, go in a separate [`OutlierBvh`].
//! An [`OrientedBvh`] culls long, thin items that AABBs cannot.

mod build;
mod dynamic;
mod oriented;
mod outliers;
mod packet;
mod padded_ray;
mod ray;
mod refit;
mod space;
mod traverse;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x8};

pub(crate) use build::{BuiltBvh, PrimRef, SahCost};
pub(crate) use dynamic::DynamicBvh;
pub(crate) use oriented::{OrientedBvh, Segment32};
pub(crate) use outliers::OutlierBvh;
pub(crate) use packet::PaddedRays;
pub(crate) use padded_ray::PaddedRay;
pub(crate) use ray::TraversalRay;
pub(crate) use refit::RefittableBvh;
pub(crate) use space::{Aabb32, BvhSpace, RELATIVE_PADDING, centroid, is_near_cluster};
pub(crate) use traverse::dual::{Affine, BvhPair, Subtree};
pub(crate) use traverse::interleaved::{InterleavedTraversal, Prefetch, RAYS_IN_FLIGHT, SlotMasks};
pub(crate) use traverse::packet::{PacketState, PacketTraversal};
pub(crate) use traverse::point::BvhPoint;
pub(crate) use traverse::shape::{BvhToWorld, ChildPriorities, aabb_gaps, transform_outlier_aabb};
pub(crate) use traverse::upward::UpwardRay;

use crate::simd::{fast_max, fast_min, prefetch};

/// The maximum number of children of a node.
const NODE_WIDTH: usize = 8;

/// The depth at which inserting an item into a built BVH makes a rebuild necessary.
const MAX_INSERTION_DEPTH: usize = 64;

/// A borrowed view of a BVH with leaves of type `L`. The traversals are methods of this type.
pub(crate) struct Bvh<'a, L> {
    pub(crate) root: ChildRef,
    pub(crate) nodes: &'a [Bvh8Node],
    pub(crate) leaves: &'a [L],
}

/// An inner node, which holds its children's AABBs and spans four cache lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Bvh8Node {
    child_aabbs: Aabb8,
    children: [ChildRef; NODE_WIDTH],
}

/// Eight AABBs as a structure of arrays, so that one SIMD operation covers all of them. Each axis
/// has the eight minima followed by the eight maxima.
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
    const LEAF_BIT: u32 = 1 << 31;

    /// No child: the value of an unused lane, and the root of an empty BVH.
    pub(crate) const NONE: Self = Self(u32::MAX);

    fn node(index: usize) -> Self {
        assert!(
            index < Self::NONE.index(),
            "a BVH has fewer than 2^31 - 1 nodes or leaves"
        );
        Self(index as u32)
    }

    fn leaf(index: usize) -> Self {
        Self(Self::node(index).0 | Self::LEAF_BIT)
    }

    #[inline(always)]
    pub(crate) fn is_node(self) -> bool {
        self.0 < Self::LEAF_BIT
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }
}

impl Bvh8Node {
    /// Returns a node without children. Its AABBs are inverted (min > max), so no ray hits them.
    fn empty() -> Self {
        let mut node = Self::zeroed();
        for lane in 0..NODE_WIDTH {
            node.set_child(lane, ChildRef::NONE, Aabb32::EMPTY);
        }
        node
    }

    #[inline]
    fn child_aabb(&self, lane: usize) -> Aabb32 {
        let [x, y, z] = &self.child_aabbs;
        let corner = |index: usize| [x[index], y[index], z[index], 0.0];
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
            planes[lane] = bounds.min[axis];
            planes[NODE_WIDTH + lane] = bounds.max[axis];
        }
    }

    /// Returns the lanes that hold a child.
    fn used_lanes(&self) -> impl Iterator<Item = usize> {
        (0..NODE_WIDTH).filter(|&lane| self.children[lane] != ChildRef::NONE)
    }

    /// Returns a bit for each lane that holds a child.
    #[inline(always)]
    fn used_mask<S: Simd>(&self, simd: S) -> u64 {
        let children = u32x8::load_array(simd, bytemuck::cast(self.children));
        children.simd_lt(ChildRef::NONE.0).to_bitmask()
    }

    /// Returns the union of the children's AABBs.
    #[inline]
    fn aabb(&self) -> Aabb32 {
        let mut bounds = Aabb32::EMPTY;
        for (axis, planes) in self.child_aabbs.iter().enumerate() {
            let (min, max) = planes.split_at(NODE_WIDTH);
            bounds.min[axis] = min.iter().copied().fold(f32::INFINITY, fast_min);
            bounds.max[axis] = max.iter().copied().fold(f32::NEG_INFINITY, fast_max);
        }
        bounds
    }
}

/// Returns a bit for each of a node's children that is a leaf or is unused.
#[inline(always)]
fn leaf_mask<S: Simd>(simd: S, children: [ChildRef; NODE_WIDTH]) -> u64 {
    let children = u32x8::load_array(simd, bytemuck::cast(children));
    children.simd_ge(ChildRef::LEAF_BIT).to_bitmask()
}

/// Sorts items by their bit-reversed IDs. Consecutive IDs usually lie in a row, and inserting them
/// in that order would grow a chain of nodes.
fn scatter<T>(items: &mut [T], id: impl Fn(&T) -> u32) {
    items.sort_unstable_by_key(|item| id(item).reverse_bits());
}
