//! The queue of *candidates*, which wait for the `f64` test. Each is a ray and a triangle that have
//! passed the `f32` test.

use std::{iter, mem};

use fearless_simd::Simd;

use crate::blas::TriangleLeaf;
use crate::blas::leaf::{LANES, RayShears};
use crate::lanes::PACKET_SIZE;
use crate::simd::set_bits;

/// A ray of a packet, and the triangle in one lane of a leaf.
pub(super) struct Candidate {
    pub(super) ray: usize,
    pub(super) leaf_index: usize,
    pub(super) lane: usize,
}

#[derive(Default)]
pub(super) struct CandidateQueue {
    /// Only the first `len` items are in use.
    items: Vec<Item>,
    len: usize,
}

/// One or more candidates that share a ray and a leaf.
#[derive(Clone, Copy, Default)]
struct Item {
    leaf_index: u32,
    ray: u8,
    /// A bit for each triangle.
    lanes: u8,
}

impl CandidateQueue {
    /// Returns the number of items, each of which has at least one candidate.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Runs the `f32` test of each ray in `rays` on a leaf, and adds the candidates.
    #[inline(always)]
    pub(super) fn add_leaf<S: Simd>(
        &mut self,
        simd: S,
        (leaf_index, leaf): (usize, &TriangleLeaf),
        rays: u64,
        shears: &RayShears,
    ) {
        let free_items = self.free_items();
        let mut count = 0;
        // To avoid a branch, an item is always written, and kept only if it has a triangle.
        for ray in set_bits(rays) {
            let lanes = leaf.candidate_mask(simd, &shears.get(ray));
            free_items[count % PACKET_SIZE] = Item {
                leaf_index: leaf_index as u32,
                ray: ray as u8,
                lanes: lanes as u8,
            };
            count += usize::from(lanes != 0);
        }
        self.len += count;
    }

    /// Adds the triangle in one lane of a leaf as a candidate for each ray in `rays`.
    #[inline(always)]
    pub(super) fn add_triangle(&mut self, leaf_index: usize, lane: usize, rays: u64) {
        for (item, ray) in self.free_items().iter_mut().zip(set_bits(rays)) {
            *item = Item {
                leaf_index: leaf_index as u32,
                ray: ray as u8,
                lanes: 1 << lane,
            };
        }
        self.len += rays.count_ones() as usize;
    }

    /// Returns room for an item for each ray.
    #[inline(always)]
    fn free_items(&mut self) -> &mut [Item] {
        if self.items.len() < self.len + PACKET_SIZE {
            self.items.extend([Item::default(); 2 * PACKET_SIZE]);
        }
        &mut self.items[self.len..][..PACKET_SIZE]
    }

    /// Empties the queue, and returns its candidates.
    #[inline(always)]
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Candidate> {
        let items = &mut self.items[..mem::take(&mut self.len)];
        let mut position = 0;
        iter::from_fn(move || {
            let item = items.get_mut(position)?;
            let lane = item.lanes.trailing_zeros() as usize % LANES;
            match item.lanes & (item.lanes - 1) {
                0 => position += 1,
                other_lanes => item.lanes = other_lanes,
            }
            Some(Candidate {
                ray: item.ray.into(),
                leaf_index: item.leaf_index as usize,
                lane,
            })
        })
    }
}
