//! The way down for many segments, a step at a time.
//!
//! A step has no branch to mispredict, and ends by fetching what the next will need. While that
//! comes from memory, the other segments take their steps.

use std::array;
use std::hint::select_unpredictable;

use bytemuck::cast_ref;
use fearless_simd::{i32x8, i32x16, prelude::*, u32x8};

use crate::bvh::ray::{Key, LANE_BITS, MISS, last_key};
use crate::bvh::{Bvh, Child, Ray, WIDTH};
use crate::simd::bits;

/// How many segments are under way at once. Each has a *track*, and a set of those is a `u64`.
pub(crate) const TRACKS: usize = u64::BITS as usize;

/// A search on each track, each in a tree of its own.
pub(crate) struct Descents<'a, L> {
    trees: [Bvh<'a, L>; TRACKS],
    rays: [Ray; TRACKS],
    farthest: [f32; TRACKS],
    /// Nothing, for a search that must go back to a fork or is over.
    at: [Child; TRACKS],
    /// A stack for each track, interleaved: a track's places are [`TRACKS`] apart.
    forks: Vec<Fork>,
    /// Each track's first free place there.
    tops: [u32; TRACKS],
}

/// When a child is brought from memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetch {
    Ahead,
    /// For a tree that stays in the cache, where asking early is only more work.
    OnUse,
}

/// A node with children left to visit. The others have the key of a miss.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Fork {
    keys: [Key; WIDTH],
    children: [Child; WIDTH],
}

/// The tracks, by where they are.
#[derive(Clone, Copy)]
pub(crate) struct Stages {
    pub(crate) at_node: u64,
    pub(crate) at_leaf: u64,
    pub(crate) at_end: u64,
}

impl<'a, L> Descents<'a, L> {
    pub(crate) fn new() -> Self {
        let tree = |_| Bvh {
            root: Child::NONE,
            nodes: &[],
            leaves: &[],
        };
        Self {
            trees: array::from_fn(tree),
            rays: [Ray::UNUSED; TRACKS],
            farthest: [0.0; TRACKS],
            at: [Child::NONE; TRACKS],
            forks: Vec::with_capacity(8 * TRACKS),
            tops: array::from_fn(|track| track as u32),
        }
    }

    /// Starts a search on a track that is at its end.
    #[inline(always)]
    pub(crate) fn start(&mut self, track: usize, bvh: Bvh<'a, L>, ray: Ray, reach: f64) {
        (self.at[track], self.farthest[track]) = (bvh.root, ray.distance_at(reach));
        (self.trees[track], self.rays[track]) = (bvh, ray);
    }

    /// The leaf that a track is at, which it is then done with.
    #[inline(always)]
    pub(crate) fn take_leaf(&mut self, track: usize) -> &'a L {
        let at = std::mem::replace(&mut self.at[track], Child::NONE);
        &self.trees[track].leaves[at.index()]
    }

    /// Spares a track what lies beyond the ratio `reach`.
    #[inline(always)]
    pub(crate) fn shorten(&mut self, track: usize, reach: f64) {
        self.farthest[track] = self.rays[track].distance_at(reach);
        self.tops[track] = select_unpredictable(reach < 0.0, track as u32, self.tops[track]);
    }

    /// Tests each track's node. It goes on to an only child, and stacks several.
    #[inline(always)]
    pub(crate) fn step<S: Simd>(&mut self, simd: S, tracks: u64, fetch: Fetch) {
        if self.tops.iter().fold(0, |highest, &top| top.max(highest)) as usize >= self.forks.len() {
            self.forks.extend([Fork::UNUSED; TRACKS]);
        }
        let forks = &mut self.forks[..];
        for track in bits(tracks) {
            let (bvh, at, top) = (&self.trees[track], self.at[track], self.tops[track]);
            let (node, fork) = (&bvh.nodes[at.0 as usize], &mut forks[top as usize]);
            let met = self.rays[track].test(simd, node, self.farthest[track]);
            let count = met.lanes().count_ones();
            let first = node.children[met.lanes().trailing_zeros() as usize % WIDTH];
            // The fork is always written, but counts only if the top moves past it.
            fork.keys = *met.keys();
            fork.children = node.children;
            self.tops[track] = select_unpredictable(count > 1, top + TRACKS as u32, top);
            self.at[track] = select_unpredictable(count == 1, first, Child::NONE);
            if fetch == Fetch::Ahead {
                bvh.prefetch(select_unpredictable(count == 1, first, at));
            }
        }
    }

    /// Sends each of these tracks that is nowhere back to its last fork, and on to the nearest child.
    #[inline(always)]
    pub(crate) fn move_on<S: Simd>(&mut self, simd: S, tracks: u64, fetch: Fetch) -> Stages {
        let mut nowhere = self.nowhere(simd);
        let has_fork = !below(simd, cast_ref(&self.tops), TRACKS as i32);
        let at_end = nowhere & !has_fork;
        for track in bits(tracks & nowhere & has_fork) {
            let (top, lower) = (self.tops[track], self.tops[track] - TRACKS as u32);
            let fork = &mut self.forks[lower as usize];
            let keys = u32x8::load_array(simd, fork.keys);
            let (nearest, last) = (keys.reduce_min(), last_key(self.farthest[track]));
            // Read as signed, the key of a miss is the only negative one.
            let is_done = keys.simd_eq(nearest) | keys.bitcast::<i32x8<S>>().simd_gt(last);
            let others = is_done.select(u32x8::splat(simd, MISS), keys);
            fork.keys = *others;
            let is_spent = others.bitcast::<i32x8<S>>().simd_lt(0).all_true();
            self.tops[track] = select_unpredictable(is_spent, lower, top);

            let child = fork.children[(nearest & LANE_BITS) as usize];
            let is_near = nearest.cast_signed() <= last;
            self.at[track] = select_unpredictable(is_near, child, Child::NONE);
            nowhere ^= u64::from(is_near) << track;
            let bvh = &self.trees[track];
            if fetch == Fetch::Ahead {
                bvh.prefetch(select_unpredictable(is_near, child, bvh.root));
            }
        }
        // Read as signed, only a node is not negative.
        let at_node = !below(simd, cast_ref(&self.at), 0);
        Stages {
            at_node,
            at_leaf: !at_node & !nowhere,
            at_end,
        }
    }

    /// Fetches what these tracks are at.
    #[inline(always)]
    pub(crate) fn prefetch(&self, tracks: u64) {
        for track in bits(tracks) {
            self.trees[track].prefetch(self.at[track]);
        }
    }

    #[inline(always)]
    fn nowhere<S: Simd>(&self, simd: S) -> u64 {
        let mut tracks = 0;
        for (number, part) in bytemuck::cast_slice(&self.at).chunks_exact(8).enumerate() {
            tracks |= u32x8::from_slice(simd, part)
                .simd_eq(Child::NONE.0)
                .to_bitmask()
                << (8 * number);
        }
        tracks
    }
}

impl Fork {
    const UNUSED: Self = Self {
        keys: [MISS; WIDTH],
        children: [Child::NONE; WIDTH],
    };
}

/// The tracks whose value is less than the bound.
#[inline(always)]
fn below<S: Simd>(simd: S, values: &[i32; TRACKS], bound: i32) -> u64 {
    let mut tracks = 0;
    for (number, part) in values.chunks_exact(16).enumerate() {
        tracks |= i32x16::from_slice(simd, part).simd_lt(bound).to_bitmask() << (16 * number);
    }
    tracks
}
