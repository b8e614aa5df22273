//! Adds leaves to a [`RefittableBvh`], for items that the build left out.

use bytemuck::Pod;

use super::{BEGIN_INVARIANT, Place, RefittableBvh, area, padded_copy};
use crate::buffer::AlignedBuffer;
use crate::bvh::{Aabb32, Bvh8Node, ChildRef, MAX_INSERTION_DEPTH, NODE_WIDTH, scatter};

/// Insertions may add one leaf for this many built leaves. An inserted leaf holds a single item, so
/// more of them would waste memory.
const MIN_BUILT_LEAVES_PER_INSERTION: usize = 4;

impl<L: Pod> RefittableBvh<L> {
    /// Returns whether `count` more leaves may be inserted. If not, the tree must be rebuilt.
    pub(crate) fn has_room_for(&self, count: usize) -> bool {
        let state = self.state.as_ref().expect(BEGIN_INVARIANT);
        let inserted = state.leaf_places.len() - state.built_leaf_count;
        inserted + count <= state.built_leaf_count / MIN_BUILT_LEAVES_PER_INSERTION
    }

    /// Appends leaves with their AABBs, and links them into the tree. Returns `None` if the tree
    /// must be rebuilt instead, because it would become too large or too deep.
    pub(crate) fn insert(&mut self, new: Vec<(L, Aabb32)>) -> Option<()> {
        if !self.has_room_for(new.len()) {
            return None;
        }
        let state = self.state.as_mut().expect(BEGIN_INVARIANT);
        let first = state.leaf_places.len();
        let count = first + new.len();
        state.leaf_places.resize(count, None);
        reserve(&mut self.leaves, count);

        let mut new: Vec<(usize, (L, Aabb32))> = (first..).zip(new).collect();
        scatter(&mut new, |&(index, _)| index as u32);
        for (index, (leaf, bounds)) in new {
            let place = self.make_room_near(&bounds)?;
            self.link(ChildRef::leaf(index), place);
            self.refit_leaf(index, leaf, bounds);
        }
        Some(())
    }

    /// Returns an unused lane near `bounds`, by descending into the child that would grow least.
    fn make_room_near(&mut self, bounds: &Aabb32) -> Option<Place> {
        let mut index = self.root.index();
        for _ in 0..MAX_INSERTION_DEPTH {
            let node = &self.nodes[index];
            let cost = |lane: usize| {
                let child = node.child_aabb(lane);
                let union_area = area(&child.union(*bounds));
                // Non-negative floats sort like their bits.
                [union_area - area(&child), union_area].map(|cost| cost.abs().to_bits())
            };
            let lane = node.used_lanes().min_by_key(|&lane| cost(lane))?;
            if node.children[lane].is_node() {
                index = node.children[lane].index();
                continue;
            }
            let unused = (0..NODE_WIDTH).find(|&lane| node.children[lane] == ChildRef::NONE);
            return Some(match unused {
                Some(unused) => Place::new(index, unused),
                None => Place::new(self.push_down(Place::new(index, lane)), 1),
            });
        }
        None
    }

    /// Replaces a leaf with a new node that has the leaf in lane 0, and returns the node's index.
    fn push_down(&mut self, place: Place) -> usize {
        let parent = &self.nodes[place.node as usize];
        let leaf = parent.children[place.lane()];
        let bounds = parent.child_aabb(place.lane());

        let state = self.state.as_mut().expect(BEGIN_INVARIANT);
        let index = state.node_places.len();
        state.node_places.push(None);
        self.decay.cost += area(&bounds);
        reserve(&mut self.nodes, index + 1);
        self.nodes[index] = Bvh8Node::empty();
        self.nodes[index].set_child_aabb(0, bounds);

        self.link(ChildRef::node(index), place);
        self.link(leaf, Place::new(index, 0));
        index
    }

    fn link(&mut self, child: ChildRef, place: Place) {
        self.nodes[place.node as usize].children[place.lane()] = child;
        let state = self.state.as_mut().expect(BEGIN_INVARIANT);
        *state.place_mut(child) = Some(place);
    }
}

/// Makes a buffer at least `len` long. It grows by a fraction, so that copies are rare.
fn reserve<T: Pod>(buffer: &mut AlignedBuffer<T>, len: usize) {
    if buffer.len() < len {
        *buffer = padded_copy(buffer, len + len / 8);
    }
}
