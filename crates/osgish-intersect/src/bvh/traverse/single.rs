//! The way down for a segment on its own. `descents.rs` comes to the same leaves in the same order.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use crate::bvh::ray::{Key, last_key};
use crate::bvh::{Bvh, Child, Node, Ray, WIDTH};

/// With the nearest on top. A search of any ordinary tree allocates nothing.
type Stack = SmallVec<[Pending; 96]>;

/// A child still to be visited, under its key, so that one comparison orders two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending(u64);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf that the ray meets by the ratio `reach`, near ones first.
    /// The visit may answer with a shorter reach, and a negative one ends the search.
    #[inline(always)]
    pub(crate) fn search<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        reach: f64,
        mut visit: impl FnMut(&'a L) -> Option<f64>,
    ) {
        // Left to itself, the compiler would unpack the ray into more registers than there are.
        let ray = std::hint::black_box(ray);
        let (mut at, mut farthest) = (self.root, ray.distance_at(reach));
        let mut pending = Stack::new();
        loop {
            if at.is_node() {
                let node = &self.nodes[at.0 as usize];
                let met = ray.test(simd, node, farthest);
                let lanes = met.lanes();
                if lanes != 0 {
                    at = if lanes & (lanes - 1) == 0 {
                        node.children[lanes.trailing_zeros() as usize % WIDTH]
                    } else {
                        self.take_nearest(node, lanes, &met.keys(), &mut pending)
                    };
                    continue;
                }
            } else if let Some(reach) = visit(&self.leaves[at.index()]) {
                if reach < 0.0 {
                    return;
                }
                farthest = ray.distance_at(reach);
            }
            at = loop {
                match pending.pop() {
                    Some(next) if next.key().cast_signed() <= last_key(farthest) => {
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
        node: &Node,
        mut lanes: u64,
        keys: &[Key; WIDTH],
        pending: &mut Stack,
    ) -> Child {
        let mut next = || {
            let lane = lanes.trailing_zeros() as usize % WIDTH;
            lanes &= lanes - 1;
            self.prefetch(node.children[lane]);
            (Pending::new(keys[lane], node.children[lane]), lanes == 0)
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

impl Pending {
    #[inline(always)]
    fn new(key: Key, child: Child) -> Self {
        Self(u64::from(key) << 32 | u64::from(child.0))
    }

    #[inline(always)]
    fn key(self) -> Key {
        (self.0 >> 32) as Key
    }

    #[inline(always)]
    fn child(self) -> Child {
        Child(self.0 as u32)
    }
}
