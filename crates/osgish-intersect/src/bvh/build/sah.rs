//! Where to cut a list of boxes in two: by the surface area heuristic over bins
//! (Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007).

use std::array;

use bytemuck::{Pod, Zeroable};
use osgish_core::BoundingBox;

use crate::bvh::{Aabb32, BvhSpace};

const BINS: usize = 16;

/// A long list is judged by about this many of its items.
const SAMPLES: usize = 256;

/// A box to build a tree over, with a number of up to 48 bits in its spare lanes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PrimRef(pub(in crate::bvh) Aabb32);

impl PrimRef {
    #[inline]
    pub(crate) fn new(space: &BvhSpace, bounds: &BoundingBox, number: u64) -> Self {
        let mut bounds = space.to_aabb32(bounds);
        // In halves, which an `f32` holds exactly.
        (bounds.min[3], bounds.max[3]) = (
            (number >> 24) as i32 as f32,
            (number % (1 << 24)) as i32 as f32,
        );
        Self(bounds)
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        u64::from(self.0.min[3] as u32) << 24 | u64::from(self.0.max[3] as u32)
    }
}

/// Moves the items on one side of the best cut to the front, and returns their number.
/// `None` if there is no cut, as when all have one centre.
pub(super) fn partition<const LEAF_SIZE: usize>(items: &mut [PrimRef]) -> Option<usize> {
    let (axis, plane) = find_best_split::<LEAF_SIZE>(items)?;
    let mut left_len = 0;
    for index in 0..items.len() {
        // Swapping every time is quicker than a branch that cannot be predicted.
        let Aabb32 { min, max } = &items[index].0;
        let goes_left = min[axis % 3] + max[axis % 3] < plane;
        items.swap(index, left_len);
        left_len += usize::from(goes_left);
    }
    (0 < left_len && left_len < items.len()).then_some(left_len)
}

/// The axis, and the doubled centre on it, with the least sum of area times number of leaves.
fn find_best_split<const LEAF_SIZE: usize>(items: &[PrimRef]) -> Option<(usize, f32)> {
    // An odd stride is less apt to fall in step with a grid.
    let stride = (items.len() / SAMPLES) | 1;
    let samples = || items.iter().step_by(stride).map(|item| item.0);
    let bins = Bins::over(samples());
    let mut tallies = [[SahBin::EMPTY; BINS]; 3];
    for bounds in samples() {
        for (tallies, bin) in tallies.iter_mut().zip(bins.of(&bounds)) {
            let count = stride as u32;
            tallies[bin % BINS] = tallies[bin % BINS].plus(SahBin { bounds, count });
        }
    }
    let (mut best, mut least_cost) = (None, f32::INFINITY);
    for (axis, tallies) in tallies.iter().enumerate() {
        let (mut left, mut right) = (SahBin::EMPTY, SahBin::EMPTY);
        let mut right_costs = [0.0; BINS];
        for bin in (1..bins.count).rev() {
            right = right.plus(tallies[bin]);
            right_costs[bin] = right.cost(LEAF_SIZE);
        }
        for bin in 1..bins.count {
            left = left.plus(tallies[bin - 1]);
            let cost = left.cost(LEAF_SIZE) + right_costs[bin];
            if cost < least_cost {
                (best, least_cost) = (Some((axis, bin)), cost);
            }
        }
    }
    best.map(|(axis, bin)| (axis, bins.start[axis] + bin as f32 / bins.per_unit[axis]))
}

/// Equal slices of the space that the items' doubled centres span, along each axis.
struct Bins {
    count: usize,
    start: [f32; 4],
    per_unit: [f32; 4],
}

impl Bins {
    fn over(boxes: impl ExactSizeIterator<Item = Aabb32>) -> Self {
        let count = boxes.len().min(BINS);
        let centers = boxes.map(|bounds| bounds.doubled_center());
        let span = centers.fold(Aabb32::EMPTY, |span, at| {
            span.union(Aabb32 { min: at, max: at })
        });
        Self {
            count,
            start: span.min,
            // A little short, so that the last centre is in the last bin.
            per_unit: array::from_fn(|axis| (count as f32 - 0.01) / span.extent(axis).max(1e-30)),
        }
    }

    #[inline]
    fn of(&self, bounds: &Aabb32) -> [usize; 4] {
        // Adding this leaves a number's whole part in the lowest bits, more quickly than a cast.
        const WHOLE: f32 = (3 << 22) as f32;
        let center = bounds.doubled_center();
        let bin =
            |axis: usize| (center[axis] - self.start[axis]) * self.per_unit[axis] - 0.5 + WHOLE;
        array::from_fn(|axis| bin(axis).to_bits() as usize)
    }
}

#[derive(Clone, Copy)]
struct SahBin {
    bounds: Aabb32,
    count: u32,
}

impl SahBin {
    const EMPTY: Self = Self {
        bounds: Aabb32::EMPTY,
        count: 0,
    };

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            count: self.count + other.count,
        }
    }

    /// For no items this is ∞ × 0, which is never less than anything.
    #[inline]
    fn cost(&self, leaf_size: usize) -> f32 {
        self.bounds.half_area() * self.count.div_ceil(leaf_size as u32) as f32
    }
}
