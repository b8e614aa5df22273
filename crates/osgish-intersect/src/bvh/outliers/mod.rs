//! A BVH with `f64` AABBs, for *outliers*: items that an `f32` BVH cannot hold accurately, such as
//! those extremely far from the rest.
//!
//! Outliers can span the whole range of `f64`, where surface areas overflow or are dominated by one
//! item. The surface area heuristic (SAH) is therefore evaluated in *rank space*: each coordinate
//! is replaced by its position in the sorted list of all coordinates on the same axis.

mod edit;

use std::ops::ControlFlow;

use nalgebra::Point3;
use osgish_core::BoundingBox;
use smallvec::SmallVec;

use super::{BuiltBvh, BvhSpace, PrimRef};
use crate::intersector::Intersector;
use crate::parallel::BuildPool;
use crate::segment::SlabRay;

/// A BVH over AABBs of any magnitude, with one item per leaf.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutlierBvh {
    /// The root comes first, and the children of each node are adjacent.
    nodes: Vec<OutlierNode>,
    /// This is `None` until the first edit.
    links: Option<Box<edit::Links>>,
}

#[derive(Clone, Copy, Debug)]
struct OutlierNode {
    bounds: BoundingBox,
    /// The index of the first child or, in a leaf, the item's ID.
    first: u32,
    /// Zero for a leaf.
    child_count: u32,
}

impl OutlierBvh {
    /// Builds a BVH from each item's ID and AABB.
    pub(crate) fn build(aabbs: &[(u32, BoundingBox)], pool: BuildPool) -> Self {
        let Some(&(_, placeholder_bounds)) = aabbs.first() else {
            return Self::default();
        };
        let mut items = items_in_rank_space(aabbs);
        let built = BuiltBvh::build::<1>(&mut items, pool);

        // Copy the topology in breadth-first order. The inner nodes get their AABBs afterwards.
        let mut children = vec![built.root];
        let mut nodes = Vec::with_capacity(built.nodes.len() + aabbs.len());
        while let Some(&child) = children.get(nodes.len()) {
            nodes.push(if child.is_node() {
                let node = &built.nodes[child.index()];
                let first = children.len();
                children.extend(node.used_lanes().map(|lane| node.children[lane]));
                OutlierNode {
                    bounds: placeholder_bounds,
                    first: first as u32,
                    child_count: (children.len() - first) as u32,
                }
            } else {
                let (id, bounds) = aabbs[items[child.index()].id() as usize];
                OutlierNode {
                    bounds,
                    first: id,
                    child_count: 0,
                }
            });
        }

        // Refit the inner nodes from the bottom up.
        let mut bvh = Self { nodes, links: None };
        for index in (0..bvh.nodes.len()).rev() {
            bvh.refit_node(index);
        }
        bvh
    }

    /// Recomputes an inner node's AABB from its children. A leaf is left as it is.
    fn refit_node(&mut self, index: usize) {
        let children = self.nodes[index].children(&self.nodes).iter();
        if let Some(bounds) = children
            .map(|child| child.bounds)
            .reduce(BoundingBox::union)
        {
            self.nodes[index].bounds = bounds;
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Returns the size of the nodes in bytes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    /// Visits each item whose AABB the segment enters at or before `t_max`, nearest child first.
    ///
    /// `visit` receives the item's ID and the `t` at which the segment exits the item's AABB. It
    /// returns the new `t_max`.
    pub(crate) fn traverse(
        &self,
        slab_ray: &SlabRay,
        mut t_max: f64,
        mut visit: impl FnMut(u32, f64) -> f64,
    ) {
        let mut stack = SmallVec::<[(&OutlierNode, [f64; 2]); 32]>::new();
        let mut siblings = self.nodes.get(..1).unwrap_or_default();
        loop {
            let stack_base = stack.len();
            for node in siblings {
                if let Some(t_range) = slab_ray.clip_to_aabb(&node.bounds) {
                    stack.push((node, t_range));
                }
            }
            // Put the nearest child on top of the stack.
            stack[stack_base..].sort_unstable_by(|(_, [a, _]), (_, [b, _])| b.total_cmp(a));
            siblings = loop {
                match stack.pop() {
                    None => return,
                    Some((_, [t_enter, _])) if t_enter > t_max => {}
                    Some((leaf, [_, t_exit])) if leaf.child_count == 0 => {
                        t_max = visit(leaf.first, t_exit);
                    }
                    Some((node, _)) => break node.children(&self.nodes),
                }
            };
        }
    }

    /// Visits each item whose AABB passes [`Intersector::test_box`], until `visit` returns `Break`.
    ///
    /// The order is depth first, and siblings are visited in increasing order of their `test_box`
    /// values. `to_world` transforms an AABB to world space, or returns `None` to cull it.
    pub(crate) fn traverse_shape<I: Intersector + ?Sized, B>(
        &self,
        to_world: impl Fn(&BoundingBox) -> Option<BoundingBox>,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut stack = SmallVec::<[(&OutlierNode, f64); 32]>::new();
        let mut siblings = self.nodes.get(..1).unwrap_or_default();
        loop {
            let stack_base = stack.len();
            for node in siblings {
                if let Some(priority) =
                    to_world(&node.bounds).and_then(|bounds| shape.test_box(&bounds))
                {
                    stack.push((node, priority.min(f64::MAX)));
                }
            }
            stack[stack_base..].sort_unstable_by(|(_, a), (_, b)| b.total_cmp(a));
            siblings = loop {
                match stack.pop() {
                    None => return ControlFlow::Continue(()),
                    Some((_, priority)) if priority > shape.cutoff() => {}
                    Some((leaf, _)) if leaf.child_count == 0 => visit(shape, leaf.first)?,
                    Some((node, _)) => break node.children(&self.nodes),
                }
            };
        }
    }
}

impl OutlierNode {
    fn children<'a>(&self, nodes: &'a [Self]) -> &'a [Self] {
        match self.child_count {
            0 => &[],
            count => &nodes[self.first as usize..][..count as usize],
        }
    }
}

/// Returns the AABBs in rank space, scaled to the range 0 to 1. Each result's ID is its index in
/// `aabbs`, not the item's own ID.
fn items_in_rank_space(aabbs: &[(u32, BoundingBox)]) -> Vec<PrimRef> {
    let mut ranked: Vec<BoundingBox> = aabbs.iter().map(|(_, bounds)| *bounds).collect();
    for axis in 0..3 {
        // Plane `2 * i` is the minimum of AABB `i`, and plane `2 * i + 1` is its maximum.
        let mut planes: Vec<(f64, usize)> = aabbs
            .iter()
            .flat_map(|(_, bounds)| [bounds.min[axis], bounds.max[axis]])
            .zip(0..)
            .collect();
        planes.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
        let equal_runs = planes.chunk_by(|(a, _), (b, _)| a == b);
        let step = (equal_runs.clone().count() as f64).recip();
        for (rank, equal_planes) in equal_runs.enumerate() {
            for &(_, index) in equal_planes {
                let BoundingBox { min, max } = &mut ranked[index / 2];
                let corner = if index % 2 == 0 { min } else { max };
                corner[axis] = rank as f64 * step;
            }
        }
    }
    let space = BvhSpace::new(None, Point3::origin());
    (0..)
        .zip(&ranked)
        .map(|(index, bounds)| PrimRef::new(&space, bounds, index))
        .collect()
}
