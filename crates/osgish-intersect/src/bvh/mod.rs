//! A tree of boxes with eight children to a node, over triangles or over instances.
//!
//! Read the layout here, then `ray.rs` for the box test and `search.rs` for the way down.
//! `packet.rs` is that for sixteen segments at once, and `explore.rs` for any other shape.
//! `build.rs` makes a tree, and `moving` keeps one up to date. Items that are too far out for
//! `f32` go in the second tree of `outliers.rs`.

mod build;
mod dynamic;
mod outliers;
mod padded_ray;
mod ray;
mod space;
mod traverse;

use bytemuck::{Pod, Zeroable};

pub(crate) use build::{Built, Item};
pub(crate) use dynamic::MovingBvh;
pub(crate) use outliers::OutlierBvh;
pub(crate) use padded_ray::Line;
pub(crate) use ray::Ray;
use space::Box32;
pub(crate) use space::{Frame, PADDING, is_amid, mean};
pub(crate) use traverse::interleaved::{Descents, Fetch, Stages, TRACKS};
pub(crate) use traverse::packet::{MEMBERS, Packet, Points, Progress};
pub(crate) use traverse::shape::{Placement, transform_outlier_box};

use crate::simd::{greatest, least, prefetch};

const WIDTH: usize = 8;

/// A tree to search, whose leaves are `L`s.
pub(crate) struct Bvh<'a, L> {
    pub(crate) root: Child,
    pub(crate) nodes: &'a [Node],
    pub(crate) leaves: &'a [L],
}

/// Eight boxes stored by coordinate, so that one vector operation serves them all: four cache lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Node {
    planes: Planes,
    children: [Child; WIDTH],
}

/// Eight boxes. For x, y and z: the least values, then the greatest.
pub(crate) type Planes = [[f32; 2 * WIDTH]; 3];

/// The index of a node or, with the top bit set, of a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Child(u32);

impl<L> Bvh<'_, L> {
    #[inline(always)]
    fn prefetch(&self, child: Child) {
        let node = self.nodes.as_ptr().wrapping_add(child.index()).cast();
        let leaf = self.leaves.as_ptr().wrapping_add(child.index()).cast();
        prefetch(std::hint::select_unpredictable(child.is_node(), node, leaf));
    }
}

impl Child {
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

impl Node {
    /// An unused lane's box is inside out, so no ray meets it.
    fn empty() -> Self {
        let mut node = Self::zeroed();
        (0..WIDTH).for_each(|lane| node.set(lane, Child::NONE, Box32::EMPTY));
        node
    }

    #[inline]
    fn lane_box(&self, lane: usize) -> Box32 {
        let [x, y, z] = &self.planes;
        let corner = |at: usize| [x[at], y[at], z[at], 0.0];
        Box32 {
            min: corner(lane),
            max: corner(WIDTH + lane),
        }
    }

    #[inline]
    fn set(&mut self, lane: usize, child: Child, bounds: Box32) {
        self.children[lane] = child;
        self.set_box(lane, bounds);
    }

    #[inline]
    fn set_box(&mut self, lane: usize, bounds: Box32) {
        for (axis, planes) in self.planes.iter_mut().enumerate() {
            (planes[lane], planes[WIDTH + lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// The lanes that are in use.
    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..WIDTH).filter(|&lane| self.children[lane] != Child::NONE)
    }

    fn whole_box(&self) -> Box32 {
        let mut whole = Box32::EMPTY;
        for (axis, planes) in self.planes.iter().enumerate() {
            let (min, max) = planes.split_at(WIDTH);
            whole.min[axis] = min.iter().copied().fold(f32::INFINITY, least);
            whole.max[axis] = max.iter().copied().fold(f32::NEG_INFINITY, greatest);
        }
        whole
    }
}
