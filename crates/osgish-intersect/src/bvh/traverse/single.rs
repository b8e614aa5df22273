//! Depth-first, front-to-back traversal of a single ray, with an explicit stack.
//!
//! The [interleaved traversal](super::interleaved) visits the same leaves in the same order.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

use crate::bvh::ray::{SortKey, max_sort_key};
use crate::bvh::{Bvh, Bvh8Node, ChildRef, NODE_WIDTH, TraversalRay};
use crate::simd::prefetch_value;

/// The children that remain to be visited, with the nearest sibling on top.
#[derive(Default)]
struct Stack {
    /// The top of the stack. It has room for any ordinary BVH, so traversal does not allocate.
    top: ArrayVec<StackEntry, 96>,
    /// The entries below `top`.
    spilled: Vec<StackEntry>,
}

/// A child and its sort key, which encodes the child's distance along the ray. The key is in the
/// high 32 bits, so entries sort by distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StackEntry(u64);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB the ray enters at or before `t_max`, nearest child first.
    ///
    /// `visit` may return a smaller `t_max`. A negative `t_max` ends the traversal.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd>(
        &self,
        simd: S,
        ray: &TraversalRay,
        t_max: f64,
        mut visit: impl FnMut(&'a L) -> Option<f64>,
    ) {
        let mut ray_t_max = ray.ray_t_at(t_max);
        let mut stack = Stack::default();
        let mut next = Some(self.root);
        while let Some(child) = next
            && let Some(leaf) = self.find_leaf(simd, ray, ray_t_max, child, &mut stack)
        {
            if let Some(t_max) = visit(leaf) {
                if t_max < 0.0 {
                    return;
                }
                ray_t_max = ray.ray_t_at(t_max);
            }
            next = stack.pop(ray_t_max);
        }
    }

    /// Returns the next leaf that the ray enters, in the subtree at `current` or else on the stack.
    #[inline(always)]
    fn find_leaf<S: Simd>(
        &self,
        simd: S,
        ray: &TraversalRay,
        ray_t_max: f32,
        mut current: ChildRef,
        stack: &mut Stack,
    ) -> Option<&'a L> {
        while current.is_node() {
            // The ray stays in registers only if the inner loop calls no function. `black_box`
            // stops the compiler from loading the ray any earlier.
            stack.make_room();
            let ray = std::hint::black_box(ray).splat(simd);
            while current.is_node() {
                let node = &self.nodes[current.0 as usize];
                // The children are read only after the test, and may have their own cache line.
                prefetch_value(&node.children[0]);
                let node_hits = ray.intersect_node(node, ray_t_max);
                let hit_mask = node_hits.hit_mask();
                if hit_mask == 0 {
                    current = stack.pop(ray_t_max)?;
                } else if hit_mask & (hit_mask - 1) == 0 {
                    current = node.children[hit_mask.trailing_zeros() as usize % NODE_WIDTH];
                } else {
                    let keys = node_hits.sort_keys();
                    current = self.push_all_but_nearest(node, hit_mask, &keys, stack);
                    if !stack.has_room() {
                        break;
                    }
                }
            }
        }
        let leaf = &self.leaves[current.index()];
        prefetch_value(leaf);
        Some(leaf)
    }

    /// Returns the nearest of the two or more children in `hit_mask`, and pushes the others in
    /// order from far to near.
    #[inline(always)]
    fn push_all_but_nearest(
        &self,
        node: &Bvh8Node,
        mut hit_mask: u64,
        keys: &[SortKey; NODE_WIDTH],
        stack: &mut Stack,
    ) -> ChildRef {
        // Returns the entry for the next child that is hit, and whether it is the last one.
        let mut next_hit = || {
            let lane = hit_mask.trailing_zeros() as usize % NODE_WIDTH;
            hit_mask &= hit_mask - 1;
            self.prefetch(node.children[lane]);
            (
                StackEntry::new(keys[lane], node.children[lane]),
                hit_mask == 0,
            )
        };
        let (a, _) = next_hit();
        let (b, mut is_last) = next_hit();
        let mut nearest = a.min(b);
        let mut second = a.max(b);

        // Insertion sort with `min` and `max`, because branches on distances are unpredictable.
        let stack = &mut stack.top;
        let stack_base = stack.len();
        while !is_last {
            let mut other;
            (other, is_last) = next_hit();
            (nearest, other) = (nearest.min(other), nearest.max(other));
            (second, other) = (second.min(other), second.max(other));
            for stacked in &mut stack[stack_base..] {
                (other, *stacked) = (other.min(*stacked), other.max(*stacked));
            }
            stack.push(other);
        }
        stack.push(second);
        nearest.child()
    }
}

impl Stack {
    /// Pops the next child, skipping any that start beyond `ray_t_max`.
    #[inline(always)]
    fn pop(&mut self, ray_t_max: f32) -> Option<ChildRef> {
        loop {
            let entry = self.top.pop().or_else(|| self.spilled.pop())?;
            if entry.key().cast_signed() <= max_sort_key(ray_t_max) {
                return Some(entry.child());
            }
        }
    }

    /// Returns whether a node's children fit on the top of the stack.
    #[inline(always)]
    fn has_room(&self) -> bool {
        self.top.len() <= self.top.capacity() - NODE_WIDTH
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if !self.has_room() {
            self.spill();
        }
    }

    #[cold]
    #[inline(never)]
    fn spill(&mut self) {
        self.spilled.extend(self.top.drain(..));
    }
}

impl StackEntry {
    #[inline(always)]
    fn new(key: SortKey, child: ChildRef) -> Self {
        Self(u64::from(key) << 32 | u64::from(child.0))
    }

    #[inline(always)]
    fn key(self) -> SortKey {
        (self.0 >> 32) as SortKey
    }

    #[inline(always)]
    fn child(self) -> ChildRef {
        ChildRef(self.0 as u32)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::bvh::{Aabb32, BvhSpace, PaddedRay};
    use crate::segment::LineSegment;
    use crate::simd::dispatch;

    #[test]
    fn a_deep_bvh_is_traversed_front_to_back() {
        // Each node's nearest child is the next node, so all its leaves go on the stack.
        const DEPTH: usize = 50;
        let slab = |from: usize, to: usize| Aabb32 {
            min: [from as f32 / 512.0, -1.0, -1.0, 0.0],
            max: [to as f32 / 512.0, 1.0, 1.0, 0.0],
        };
        let mut nodes = vec![Bvh8Node::empty(); DEPTH];
        for (index, node) in nodes.iter_mut().enumerate() {
            let first_leaf = 7 * (DEPTH - 1 - index);
            for (lane, leaf) in (0..7).zip(first_leaf..) {
                node.set_child(lane, ChildRef::leaf(leaf), slab(leaf, leaf + 1));
            }
            if first_leaf > 0 {
                node.set_child(7, ChildRef::node(index + 1), slab(0, first_leaf));
            }
        }
        let leaves: Vec<usize> = (0..7 * DEPTH).collect();
        let bvh = Bvh {
            root: ChildRef::node(0),
            nodes: &nodes,
            leaves: &leaves,
        };

        let space = BvhSpace::new(None, Default::default());
        let segment = LineSegment::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
        let mut visited = Vec::new();
        dispatch!(Level::new(), simd => {
            let ray = PaddedRay::try_new_fast(&space, segment.simd_endpoints(simd), 0.0).unwrap();
            bvh.traverse(simd, &TraversalRay::new(&ray), 1.0, |&leaf| {
                visited.push(leaf);
                None
            });
        });
        assert_eq!(visited, leaves);
    }
}
