//! Refitting the AABBs above a child that has moved or has been removed.

use super::{Lane, MovingBvh};
use crate::bvh::{Box32, Child, WIDTH};

impl MovingBvh {
    /// Gives a lane a box, and widens those above it that do not hold that.
    #[inline(always)]
    pub(super) fn widen(&mut self, mut at: Lane, mut new: Box32) {
        loop {
            self.nodes[at.node as usize].set_box(usize::from(at.lane) % WIDTH, new);
            let ties = &mut self.ties[at.node as usize];
            if ties.bounds.contains(&new) {
                return;
            }
            ties.bounds = ties.bounds.union(new);
            let Some(above) = ties.above else {
                return;
            };
            (at, new) = (above, ties.bounds);
        }
    }

    /// Shrinks the box of a node that has lost something, and those above it.
    pub(super) fn tighten(&mut self, mut index: usize) {
        loop {
            let (bounds, ties) = (self.nodes[index].whole_box(), &mut self.ties[index]);
            let has_shrunk = !bounds.contains(&ties.bounds);
            ties.bounds = bounds;
            let Some(above) = ties.above.filter(|_| has_shrunk) else {
                return;
            };
            index = above.node as usize;
            self.nodes[index].set_box(above.lane.into(), bounds);
        }
    }

    /// Empties a lane, and drops the nodes that are then empty. Returns the lowest that is left.
    pub(super) fn take_out(&mut self, Lane { node, lane }: Lane) -> usize {
        let (index, node) = (node as usize, &mut self.nodes[node as usize]);
        node.set(lane.into(), Child::NONE, Box32::EMPTY);
        let is_empty = node.children == [Child::NONE; WIDTH];
        let Some(above) = self.ties[index].above.take_if(|_| is_empty) else {
            return index;
        };
        self.spare_nodes.push(index);
        self.take_out(above)
    }
}
