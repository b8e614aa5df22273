//! Depth-first, front-to-back traversal of a single ray, with an explicit stack.
//!
//! The [interleaved traversal](super::interleaved) visits the same leaves in the same order.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use crate::bvh::ray::{SortKey, max_sort_key};
use crate::bvh::{Bvh, Bvh8Node, ChildRef, NODE_WIDTH, TraversalRay};

/// The children that remain to be visited, with the nearest sibling on top. The inline capacity is
/// enough for any ordinary BVH, so traversal does not allocate.
type Stack = SmallVec<[StackEntry; 96]>;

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
        // `black_box` keeps the ray in memory. Otherwise the compiler would try to hold all its
        // fields in registers, run out of registers, and spill.
        let ray = std::hint::black_box(ray);
        let mut current = self.root;
        let mut ray_t_max = ray.ray_t_at(t_max);
        let mut stack = Stack::new();
        loop {
            // Descend into the nearest child that the ray hits, or visit the leaf.
            if current.is_node() {
                let node = &self.nodes[current.0 as usize];
                let node_hits = ray.intersect_node(simd, node, ray_t_max);
                let hit_mask = node_hits.hit_mask();
                if hit_mask != 0 {
                    let is_single_hit = hit_mask & (hit_mask - 1) == 0;
                    current = if is_single_hit {
                        let child = node.children[hit_mask.trailing_zeros() as usize % NODE_WIDTH];
                        // Some of the child's cache lines are read only after a test of the others.
                        self.prefetch(child);
                        child
                    } else {
                        self.push_all_but_nearest(
                            node,
                            hit_mask,
                            &node_hits.sort_keys(),
                            &mut stack,
                        )
                    };
                    continue;
                }
            } else if let Some(t_max) = visit(&self.leaves[current.index()]) {
                if t_max < 0.0 {
                    return;
                }
                ray_t_max = ray.ray_t_at(t_max);
            }

            // Pop the next child, skipping any that start beyond `t_max`.
            current = loop {
                match stack.pop() {
                    Some(next) if next.key().cast_signed() <= max_sort_key(ray_t_max) => {
                        break next.child();
                    }
                    Some(_) => {}
                    None => return,
                }
            };
        }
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
