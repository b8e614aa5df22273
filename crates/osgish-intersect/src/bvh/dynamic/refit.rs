//! Refitting the AABBs above a child that has moved or has been removed.

use super::{ChildLocation, DynamicBvh};
use crate::bvh::{Aabb32, ChildRef, NODE_WIDTH};

impl DynamicBvh {
    /// Sets a child's AABB, and enlarges each ancestor that does not contain the new AABB.
    #[inline(always)]
    pub(super) fn enlarge_ancestors(&mut self, mut location: ChildLocation, mut bounds: Aabb32) {
        loop {
            self.nodes[location.node as usize]
                .set_child_aabb(usize::from(location.lane) % NODE_WIDTH, bounds);
            let links = &mut self.links[location.node as usize];
            if links.bounds.contains(&bounds) {
                return;
            }
            links.bounds = links.bounds.union(bounds);
            let Some(parent_location) = links.parent_location else {
                return;
            };
            location = parent_location;
            bounds = links.bounds;
        }
    }

    /// Recomputes the AABB of a node that has lost a child, and refits the node's ancestors. The
    /// refit stops at the first AABB that does not shrink.
    pub(super) fn refit_ancestors(&mut self, mut index: usize) {
        loop {
            let bounds = self.nodes[index].aabb();
            let links = &mut self.links[index];
            let has_shrunk = !bounds.contains(&links.bounds);
            links.bounds = bounds;
            let Some(parent_location) = links.parent_location.filter(|_| has_shrunk) else {
                return;
            };
            index = parent_location.node as usize;
            self.nodes[index].set_child_aabb(parent_location.lane.into(), bounds);
        }
    }

    /// Removes a child. If that leaves its parent empty, the parent is freed too, and so on
    /// upwards. The root is never freed. Returns the index of the lowest remaining ancestor.
    pub(super) fn remove_child(&mut self, ChildLocation { node, lane }: ChildLocation) -> usize {
        let index = node as usize;
        let node = &mut self.nodes[index];
        node.set_child(lane.into(), ChildRef::NONE, Aabb32::EMPTY);
        let is_empty = node.children == [ChildRef::NONE; NODE_WIDTH];
        let Some(parent_location) = self.links[index].parent_location.take_if(|_| is_empty) else {
            return index;
        };
        self.free_nodes.push(index);
        self.remove_child(parent_location)
    }
}
