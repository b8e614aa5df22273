//! Decides when refits have made a BVH so slow that it should be rebuilt.
//!
//! Decay is measured by the surface area heuristic (SAH): the *cost* of a tree is the total area of
//! its AABBs.

use bytemuck::Pod;

use super::RefittableBvh;
use crate::bvh::{Aabb32, Bvh8Node, BvhSpace, NODE_WIDTH};
use crate::simd::fast_max;

/// The factor by which the cost may grow, relative to the root's area, before the tree has decayed.
const MAX_COST_GROWTH: f64 = 2.0;

/// The allowed cost grows with the root's area, but by at most this factor. Otherwise one item that
/// flies far away would raise the limit enough to hide any decay.
const MAX_ROOT_GROWTH: f64 = 8.0;

/// A tree does not count as decayed until one leaf in this many has been refitted. So edits of a
/// few leaves cannot cause one rebuild after another.
const MAX_LEAVES_PER_REFIT: usize = 128;

/// The present cost of a tree, and the state of the tree as built.
#[derive(Clone, Debug)]
pub(super) struct Decay {
    /// The current cost, in BVH space.
    pub(super) cost: f64,
    /// The number of leaf refits since the build.
    pub(super) refit_count: usize,
    /// This is `None` until the first refit.
    built: Option<Box<Built>>,
}

/// The measures of a tree just after its build. The areas are in source space.
#[derive(Clone, Debug)]
struct Built {
    cost: f64,
    root_area: f64,
    leaf_count: usize,
}

impl Decay {
    /// Measures a new tree. Doing so now spares the first small edit a pass over all the nodes.
    pub(super) fn new(nodes: &[Bvh8Node]) -> Self {
        Self {
            cost: nodes.iter().map(cost_of).sum(),
            refit_count: 0,
            built: None,
        }
    }
}

impl<L: Pod> RefittableBvh<L> {
    /// Returns whether the tree has become so slow that it should be rebuilt. `space` is the space
    /// that the AABBs are in now.
    pub(crate) fn has_decayed(&self, space: &BvhSpace) -> bool {
        self.decay.built.as_ref().is_some_and(|built| {
            let root_growth = space.to_source_area(self.root_area()) / built.root_area;
            let max_cost = MAX_COST_GROWTH * built.cost * root_growth.min(MAX_ROOT_GROWTH);
            space.to_source_area(self.decay.cost) > max_cost
                && self.decay.refit_count >= built.leaf_count / MAX_LEAVES_PER_REFIT
        })
    }

    #[cfg(test)]
    pub(crate) fn is_refitted(&self) -> bool {
        self.decay.built.is_some()
    }

    /// Notes the measures of the tree as built, unless an earlier refit has done so.
    pub(super) fn note_built_state(&mut self, space: &BvhSpace) {
        if self.decay.built.is_none() {
            self.decay.built = Some(Box::new(Built {
                cost: space.to_source_area(self.decay.cost),
                root_area: space.to_source_area(self.root_area()),
                leaf_count: self.leaves.len(),
            }));
        }
    }

    fn root_area(&self) -> f64 {
        self.nodes.first().map_or(0.0, |root| area(&root.aabb()))
    }
}

/// Returns the total area of a node's children.
#[inline(always)]
pub(super) fn cost_of(node: &Bvh8Node) -> f64 {
    (0..NODE_WIDTH)
        .map(|lane| area(&node.child_aabb(lane)))
        .sum()
}

/// Returns half the surface area of an AABB, or zero if the AABB is empty.
#[inline(always)]
pub(super) fn area(bounds: &Aabb32) -> f64 {
    let extent = |axis| fast_max(bounds.extent(axis), 0.0);
    f64::from(extent(0) * (extent(1) + extent(2)) + extent(1) * extent(2))
}
