//! [`OrientedBvh`], an 8-wide BVH of oriented bounding boxes (OBBs), for long, thin items.
//!
//! The AABB of a long diagonal item is nearly empty, so a ray enters the AABBs of a fixed fraction
//! of such items, however many there are. Neighbouring items usually point the same way, and then a
//! box that is turned to match them is tight (Woop, Benthin, Wald, Johnson and Tabellion,
//! "Exploiting Local Orientation Similarity for Efficient Ray Traversal of Hair and Fur", 2014).
//! Unlike spatial splits, this keeps each item in one leaf.
//!
//! The paper mixes AABBs and OBBs in one tree. Here every box is an OBB.

mod build;
mod node;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use smallvec::SmallVec;

pub(crate) use build::Segment32;
use node::{ObbNode, ObbRay};

use super::{ChildRef, NODE_WIDTH, PaddedRay};
use crate::buffer::AlignedBuffer;
use crate::simd::{prefetch, set_bits};

/// The largest number of nodes that one round of a traversal tests. Their children fill the bits
/// of a `u64`.
const NODES_PER_ROUND: usize = u64::BITS as usize / NODE_WIDTH;

/// A BVH of OBBs in [BVH space](super::BvhSpace), with leaves of type `L`. The root is node 0.
#[derive(Debug)]
pub(crate) struct OrientedBvh<L> {
    nodes: AlignedBuffer<ObbNode>,
    leaves: AlignedBuffer<L>,
    /// The place of each node and of each leaf in its parent. The root has none.
    node_places: Vec<Option<Place>>,
    leaf_places: Vec<Place>,
    /// The sum of the OBBs' half areas.
    cost: f64,
}

/// One lane of one node.
#[derive(Clone, Copy, Debug)]
struct Place {
    node: u32,
    lane: u8,
}

impl<L: Pod> OrientedBvh<L> {
    pub(crate) fn leaves(&self) -> &[L] {
        &self.leaves
    }

    /// Returns the cost by the surface area heuristic (SAH): the sum of the OBBs' half areas.
    pub(crate) fn cost(&self) -> f64 {
        self.cost
    }

    /// Returns the memory used in bytes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
            + size_of_val(&*self.leaves)
            + size_of_val(&*self.node_places)
            + size_of_val(&*self.leaf_places)
    }

    /// Replaces a leaf, and grows the OBBs above it to enclose `points`. OBBs never shrink or turn.
    pub(crate) fn set_leaf(&mut self, index: usize, leaf: L, points: &[[f32; 3]]) {
        self.leaves[index] = leaf;
        // An OBB encloses the points below it, but not its children's OBBs. So the loop cannot stop
        // at an OBB that does not grow.
        let mut next = Some(self.leaf_places[index]);
        while let Some(Place { node, lane }) = next {
            self.cost += self.nodes[node as usize].enclose(lane.into(), points);
            next = self.node_places[node as usize];
        }
    }

    /// Visits each leaf whose OBB the ray enters at or before `t_max`, roughly nearest first.
    ///
    /// `visit` may return a smaller `t_max`. A negative `t_max` ends the traversal.
    ///
    /// A ray through a volume of thin items enters hundreds of OBBs, and would stall on a cache
    /// miss and a mispredicted branch at each. So the traversal works in rounds, each of which
    /// tests several nodes before it looks at any result. That makes such a ray twice as fast.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd>(
        &self,
        ray: &PaddedRay<S>,
        t_max: f64,
        mut visit: impl FnMut(&L) -> Option<f64>,
    ) {
        let nodes = &*self.nodes;
        let leaves = &*self.leaves;
        let obb_ray = ObbRay::new(ray);
        let mut ray_t_max = ray.t_mapping.ray_t_at(t_max);
        let mut stack = SmallVec::<[StackEntry; 256]>::new();
        stack.push(StackEntry::new(0.0, ChildRef::node(0)));

        // The children of a round's nodes. Each has one bit in the masks.
        let mut children = [[ChildRef::NONE; NODE_WIDTH]; NODES_PER_ROUND];
        let mut t_enters = [[0.0; NODE_WIDTH]; NODES_PER_ROUND];
        while !stack.is_empty() {
            // Test the nearest nodes, with no branch on the results.
            let stack_base = stack.len().saturating_sub(NODES_PER_ROUND);
            let mut hit_mask = 0;
            let mut leaf_mask = 0;
            for (index, entry) in stack[stack_base..].iter().rev().enumerate() {
                if entry.t_enter() <= ray_t_max {
                    let node = &nodes[entry.node()];
                    let (is_hit, t_enter) = obb_ray.intersect_node(node, ray_t_max);
                    hit_mask |= is_hit << (index * NODE_WIDTH);
                    leaf_mask |= node.leaf_mask(ray.origin.simd) << (index * NODE_WIDTH);
                    children[index] = node.children;
                    t_enters[index] = *t_enter;
                }
            }
            stack.truncate(stack_base);
            let children = children.as_flattened();
            let t_enters = t_enters.as_flattened();

            // Prefetch the children that the ray hits. Push the nodes, with the nearest on top.
            for bit in set_bits(hit_mask & leaf_mask) {
                prefetch(leaves.as_ptr().wrapping_add(children[bit].index()).cast());
            }
            for bit in set_bits(hit_mask & !leaf_mask) {
                nodes[children[bit].index()].prefetch();
                stack.push(StackEntry::new(t_enters[bit], children[bit]));
            }
            stack[stack_base..].sort_unstable_by(|a, b| b.cmp(a));

            for bit in set_bits(hit_mask & leaf_mask) {
                if t_enters[bit] <= ray_t_max
                    && let Some(t_max) = visit(&leaves[children[bit].index()])
                {
                    if t_max < 0.0 {
                        return;
                    }
                    ray_t_max = ray.t_mapping.ray_t_at(t_max);
                }
            }
        }
    }
}

/// A node, with the distance at which the ray enters it in the high 32 bits. Entries sort by that
/// distance, because non-negative floats sort like their bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(t_enter: f32, node: ChildRef) -> Self {
        Self(u64::from(t_enter.abs().to_bits()) << 32 | u64::from(node.0))
    }

    #[inline(always)]
    fn t_enter(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn node(self) -> usize {
        self.0 as u32 as usize
    }
}

impl<L: Pod> Clone for OrientedBvh<L> {
    fn clone(&self) -> Self {
        Self {
            nodes: AlignedBuffer::from_slice(&self.nodes),
            leaves: AlignedBuffer::from_slice(&self.leaves),
            node_places: self.node_places.clone(),
            leaf_places: self.leaf_places.clone(),
            cost: self.cost,
        }
    }
}
