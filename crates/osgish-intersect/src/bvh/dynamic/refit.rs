//! Refitting the AABBs above a child that has moved or has been removed.

use super::{ChildLocation, DynamicBvh};
use crate::bvh::{Aabb32, ChildRef, NODE_WIDTH};

impl DynamicBvh {
    /// Gives a lane a box, and widens those above it that do not hold that.
    #[inline(always)]
    pub(super) fn enlarge_ancestors(&mut self, mut at: ChildLocation, mut new: Aabb32) {
        loop {
            self.nodes[at.node as usize].set_child_aabb(usize::from(at.lane) % NODE_WIDTH, new);
            let links = &mut self.links[at.node as usize];
            if links.bounds.contains(&new) {
                return;
            }
            links.bounds = links.bounds.union(new);
            let Some(parent_location) = links.parent_location else {
                return;
            };
            (at, new) = (parent_location, links.bounds);
        }
    }

    /// Shrinks the box of a node that has lost something, and those above it.
    pub(super) fn refit_ancestors(&mut self, mut index: usize) {
        loop {
            let (bounds, links) = (self.nodes[index].aabb(), &mut self.links[index]);
            let has_shrunk = !bounds.contains(&links.bounds);
            links.bounds = bounds;
            let Some(parent_location) = links.parent_location.filter(|_| has_shrunk) else {
                return;
            };
            index = parent_location.node as usize;
            self.nodes[index].set_child_aabb(parent_location.lane.into(), bounds);
        }
    }

    /// Empties a lane, and drops the nodes that are then empty. Returns the lowest that is left.
    pub(super) fn remove_child(&mut self, ChildLocation { node, lane }: ChildLocation) -> usize {
        let (index, node) = (node as usize, &mut self.nodes[node as usize]);
        node.set_child(lane.into(), ChildRef::NONE, Aabb32::EMPTY);
        let is_empty = node.children == [ChildRef::NONE; NODE_WIDTH];
        let Some(parent_location) = self.links[index].parent_location.take_if(|_| is_empty) else {
            return index;
        };
        self.free_nodes.push(index);
        self.remove_child(parent_location)
    }
}
