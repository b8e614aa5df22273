//! [`RefittableBvh`], a BVH that keeps its topology when its items move.
//!
//! A *refit* recomputes AABBs from the leaves upwards. It is far quicker than a build, but the tree
//! [decays](decay) when items that share a node drift apart.

mod decay;
mod insert;
mod search;

use std::num::NonZeroU8;

use bytemuck::Pod;

use super::{Aabb32, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH};
use crate::buffer::AlignedBuffer;
use decay::{Decay, area, cost_of};

const BEGIN_INVARIANT: &str = "`begin_refit` is called before any edit";

/// A BVH with leaves of type `L`. Every node comes after its parent in `nodes`.
#[derive(Debug)]
pub(crate) struct RefittableBvh<L> {
    root: ChildRef,
    /// After an insertion, the nodes and the leaves are followed by spare room.
    nodes: AlignedBuffer<Bvh8Node>,
    leaves: AlignedBuffer<L>,
    decay: Decay,
    /// This is `None` until [`begin_refit`](Self::begin_refit), so a static BVH does not store it.
    state: Option<Box<RefitState>>,
}

#[derive(Clone, Debug)]
struct RefitState {
    /// The place of each node and of each leaf in its parent. The root has none.
    node_places: Vec<Option<Place>>,
    leaf_places: Vec<Option<Place>>,
    built_leaf_count: usize,
}

/// One lane of one node.
#[derive(Clone, Copy, Debug)]
struct Place {
    node: u32,
    /// The offset leaves a value for `None`, so an `Option<Place>` takes no more memory.
    lane_plus_one: NonZeroU8,
}

impl<L: Pod> RefittableBvh<L> {
    pub(crate) fn new(
        root: ChildRef,
        nodes: AlignedBuffer<Bvh8Node>,
        leaves: AlignedBuffer<L>,
    ) -> Self {
        Self {
            root,
            decay: Decay::new(&nodes),
            nodes,
            leaves,
            state: None,
        }
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> Bvh<'_, L> {
        Bvh {
            root: self.root,
            nodes: &self.nodes,
            leaves: &self.leaves,
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.root == ChildRef::NONE
    }

    pub(crate) fn leaves(&self) -> &[L] {
        match &self.state {
            Some(state) => &self.leaves[..state.leaf_places.len()],
            None => &self.leaves,
        }
    }

    /// Returns the size of the nodes and leaves in bytes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.leaves)
    }

    /// Prepares for edits. The first call links each child to its parent. `space` is the space
    /// that the AABBs are in.
    pub(crate) fn begin_refit(&mut self, space: &BvhSpace) {
        if self.state.is_some() {
            return;
        }
        self.note_built_state(space);
        let mut state = RefitState {
            node_places: vec![None; self.nodes.len()],
            leaf_places: vec![None; self.leaves.len()],
            built_leaf_count: self.leaves.len(),
        };
        for (index, node) in self.nodes.iter().enumerate() {
            for lane in node.used_lanes() {
                *state.place_mut(node.children[lane]) = Some(Place::new(index, lane));
            }
        }
        self.state = Some(Box::new(state));
    }

    /// Refits the whole tree in one pass over the leaves and one over the nodes. `update` receives
    /// each leaf with its index, and returns the leaf's new AABB.
    #[inline(always)]
    pub(crate) fn refit_all(&mut self, mut update: impl FnMut(usize, &mut L) -> Aabb32) {
        let state = self.state.as_ref().expect(BEGIN_INVARIANT);
        let nodes = &mut *self.nodes;
        for (index, (leaf, place)) in self.leaves.iter_mut().zip(&state.leaf_places).enumerate() {
            let bounds = update(index, leaf);
            if let Some(place) = place {
                nodes[place.node as usize].set_child_aabb(place.lane(), bounds);
            }
        }

        self.decay.cost = 0.0;
        self.decay.refit_count += state.leaf_places.len();
        for (index, place) in state.node_places.iter().enumerate().rev() {
            self.decay.cost += cost_of(&nodes[index]);
            if let Some(place) = place {
                let bounds = nodes[index].aabb();
                nodes[place.node as usize].set_child_aabb(place.lane(), bounds);
            }
        }
    }

    /// Replaces one leaf, and refits its ancestors.
    pub(crate) fn refit_leaf(&mut self, index: usize, leaf: L, mut bounds: Aabb32) {
        self.leaves[index] = leaf;
        let state = self.state.as_ref().expect(BEGIN_INVARIANT);
        self.decay.refit_count += 1;
        let mut next = state.leaf_places[index];
        while let Some(place) = next {
            let node = &mut self.nodes[place.node as usize];
            let old_bounds = node.child_aabb(place.lane());
            if old_bounds.contains(&bounds) && bounds.contains(&old_bounds) {
                return;
            }
            self.decay.cost += area(&bounds) - area(&old_bounds);
            node.set_child_aabb(place.lane(), bounds);
            bounds = node.aabb();
            next = state.node_places[place.node as usize];
        }
    }

    /// Returns the leaves whose AABBs may overlap `region`.
    pub(crate) fn leaves_near(&self, region: &Aabb32) -> Vec<&L> {
        let mut leaves = Vec::new();
        let mut stack = vec![self.root];
        while let Some(child) = stack.pop() {
            if child.is_node() {
                let node = &self.nodes[child.index()];
                let lanes = (0..NODE_WIDTH).filter(|&lane| node.child_aabb(lane).overlaps(region));
                stack.extend(lanes.map(|lane| node.children[lane]));
            } else if child != ChildRef::NONE {
                leaves.push(&self.leaves[child.index()]);
            }
        }
        leaves
    }
}

impl<L: Pod> Clone for RefittableBvh<L> {
    fn clone(&self) -> Self {
        Self {
            root: self.root,
            nodes: padded_copy(&self.nodes, self.nodes.len()),
            leaves: padded_copy(&self.leaves, self.leaves.len()),
            decay: self.decay.clone(),
            state: self.state.clone(),
        }
    }
}

impl RefitState {
    fn place_mut(&mut self, child: ChildRef) -> &mut Option<Place> {
        if child.is_node() {
            &mut self.node_places[child.index()]
        } else {
            &mut self.leaf_places[child.index()]
        }
    }
}

impl Place {
    fn new(node: usize, lane: usize) -> Self {
        Self {
            node: node as u32,
            lane_plus_one: NonZeroU8::MIN.saturating_add(lane as u8),
        }
    }

    #[inline(always)]
    fn lane(self) -> usize {
        usize::from(self.lane_plus_one.get() - 1) % NODE_WIDTH
    }
}

/// Returns a buffer of `len` items that starts with a copy of `items`.
fn padded_copy<T: Pod>(items: &[T], len: usize) -> AlignedBuffer<T> {
    let mut buffer = AlignedBuffer::zeroed(len);
    buffer[..items.len()].copy_from_slice(items);
    buffer
}
