//! Refits the leaves around some points, which it finds by searching from the root.
//!
//! The other refits climb from a leaf, and need a link from every child to its parent. This one
//! needs no table, so even the first small edit of a large tree takes only microseconds.

use std::ops::Range;

use bytemuck::Pod;

use super::{RefittableBvh, area};
use crate::bvh::{Aabb32, BvhSpace};

/// The search gives up when it has followed the average point into this many nodes and leaves. In a
/// mesh whose AABBs do not overlap much, a vertex lies in about a dozen.
const MAX_VISITS_PER_POINT: usize = 128;

struct Search<F> {
    /// The points within each node on the path from the root, one list after another.
    points: Vec<[f32; 3]>,
    visits_left: usize,
    update: F,
}

impl<L: Pod> RefittableBvh<L> {
    /// Passes each leaf whose AABB contains any of the points to `update`, and refits the
    /// ancestors of those leaves. The points are in `space`, as the AABBs are.
    ///
    /// `update` returns the leaf's new AABB, or `None` to leave the leaf as it is and give up. The
    /// search also gives up if it takes too long. The result is then `None`, and the tree is valid,
    /// but some leaves have not been visited.
    pub(crate) fn refit_around(
        &mut self,
        space: &BvhSpace,
        points: Vec<[f32; 3]>,
        update: impl FnMut(&mut L) -> Option<Aabb32>,
    ) -> Option<()> {
        self.note_built_state(space);
        let root = self.root.is_node().then_some(self.root.index())?;
        let count = points.len();
        let mut search = Search {
            points,
            visits_left: MAX_VISITS_PER_POINT * count,
            update,
        };
        self.refit_children(root, 0..count, &mut search)
    }

    /// Refits those children of a node that contain any of a range of the search's points.
    fn refit_children(
        &mut self,
        index: usize,
        range: Range<usize>,
        search: &mut Search<impl FnMut(&mut L) -> Option<Aabb32>>,
    ) -> Option<()> {
        let node = self.nodes[index];
        for lane in node.used_lanes() {
            let old_bounds = node.child_aabb(lane);
            search.points.truncate(range.end);
            for position in range.clone() {
                let point = search.points[position];
                if contains(&old_bounds, point) {
                    search.points.push(point);
                }
            }
            let inside = range.end..search.points.len();
            if inside.is_empty() {
                continue;
            }
            search.visits_left = search.visits_left.checked_sub(inside.len())?;

            let child = node.children[lane];
            let (outcome, bounds) = if child.is_node() {
                let outcome = self.refit_children(child.index(), inside, search);
                (outcome, self.nodes[child.index()].aabb())
            } else {
                let leaf = &mut self.leaves[child.index()];
                self.decay.refit_count += 1;
                (Some(()), (search.update)(leaf)?)
            };
            self.decay.cost += area(&bounds) - area(&old_bounds);
            self.nodes[index].set_child_aabb(lane, bounds);
            outcome?;
        }
        Some(())
    }
}

#[inline]
fn contains(bounds: &Aabb32, point: [f32; 3]) -> bool {
    let contains_on =
        |axis: usize| (bounds.min[axis] <= point[axis]) & (point[axis] <= bounds.max[axis]);
    contains_on(0) & contains_on(1) & contains_on(2)
}
