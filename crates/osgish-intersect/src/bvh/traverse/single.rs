//! The way down for a segment on its own. `interleaved.rs` comes to the same leaves in the same order.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use crate::bvh::ray::{SortKey, max_sort_key};
use crate::bvh::{Bvh, Bvh8Node, ChildRef, NODE_WIDTH, TraversalRay};

/// With the nearest on top. A search of any ordinary tree allocates nothing.
type Stack = SmallVec<[StackEntry; 96]>;

/// A child still to be visited, under its key, so that one comparison orders two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StackEntry(u64);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf that the ray meets by the ratio `t_max`, near ones first.
    /// The visit may answer with a shorter reach, and a negative one ends the search.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd>(
        &self,
        simd: S,
        ray: &TraversalRay,
        t_max: f64,
        mut visit: impl FnMut(&'a L) -> Option<f64>,
    ) {
        // Left to itself, the compiler would unpack the ray into more registers than there are.
        let ray = std::hint::black_box(ray);
        let (mut at, mut ray_t_max) = (self.root, ray.ray_t_at(t_max));
        let mut pending = Stack::new();
        loop {
            if at.is_node() {
                let node = &self.nodes[at.0 as usize];
                let node_hits = ray.intersect_node(simd, node, ray_t_max);
                let lanes = node_hits.hit_mask();
                if lanes != 0 {
                    at = if lanes & (lanes - 1) == 0 {
                        node.children[lanes.trailing_zeros() as usize % NODE_WIDTH]
                    } else {
                        self.take_nearest(node, lanes, &node_hits.sort_keys(), &mut pending)
                    };
                    continue;
                }
            } else if let Some(t_max) = visit(&self.leaves[at.index()]) {
                if t_max < 0.0 {
                    return;
                }
                ray_t_max = ray.ray_t_at(t_max);
            }
            at = loop {
                match pending.pop() {
                    Some(next) if next.key().cast_signed() <= max_sort_key(ray_t_max) => {
                        break next.child();
                    }
                    Some(_) => {}
                    None => return,
                }
            };
        }
    }

    /// Returns the nearest of two or more children, and stacks the others.
    #[inline(always)]
    fn take_nearest(
        &self,
        node: &Bvh8Node,
        mut lanes: u64,
        keys: &[SortKey; NODE_WIDTH],
        pending: &mut Stack,
    ) -> ChildRef {
        let mut next = || {
            let lane = lanes.trailing_zeros() as usize % NODE_WIDTH;
            lanes &= lanes - 1;
            self.prefetch(node.children[lane]);
            (StackEntry::new(keys[lane], node.children[lane]), lanes == 0)
        };
        let ((a, _), (b, mut is_last)) = (next(), next());
        let (mut nearest, mut second) = (a.min(b), a.max(b));
        // An insertion sort by minima and maxima, as its branches could not be predicted.
        let bottom = pending.len();
        while !is_last {
            let mut other;
            (other, is_last) = next();
            (nearest, other) = (nearest.min(other), nearest.max(other));
            (second, other) = (second.min(other), second.max(other));
            for stacked in &mut pending[bottom..] {
                (other, *stacked) = (other.min(*stacked), other.max(*stacked));
            }
            pending.push(other);
        }
        pending.push(second);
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
