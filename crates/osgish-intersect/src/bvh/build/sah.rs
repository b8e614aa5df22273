//! Binned surface area heuristic (SAH) split (Wald, "On fast Construction of SAH-based Bounding
//! Volume Hierarchies", 2007).
//!
//! There are two departures from the paper. Large nodes are binned from a sample of their items,
//! which keeps the top levels cheap. In a split's cost, each side is weighted by the number of
//! leaves that it needs, not by its number of items. This favours full leaves.

use std::array;

use bytemuck::{Pod, Zeroable};
use osgish_core::BoundingBox;

use crate::bvh::{Aabb32, BvhSpace};

/// The largest number of bins on each axis.
const MAX_BINS: usize = 16;

/// The approximate number of items that are sampled from a large node.
const SAMPLE_COUNT: usize = 256;

/// The minimum length that the bins span along an axis. A smaller extent is raised to this length,
/// to avoid a division by zero.
const MIN_BINNED_EXTENT: f32 = 1e-30;

/// The number of bits in each half of a [`PrimRef`]'s ID. An `f32` holds an integer of this size
/// exactly.
const ID_HALF_BITS: u32 = f32::MANTISSA_DIGITS;

/// An item as the builder sees it: an AABB, with an ID of up to 48 bits in the spare fourth
/// coordinates of its two corners.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PrimRef(pub(in crate::bvh) Aabb32);

impl PrimRef {
    #[inline]
    pub(crate) fn new(space: &BvhSpace, bounds: &BoundingBox, id: u64) -> Self {
        let mut bounds = space.to_aabb32(bounds);
        // Store the ID as two halves, each of which an `f32` holds exactly.
        bounds.min[3] = (id >> ID_HALF_BITS) as i32 as f32;
        bounds.max[3] = (id % (1 << ID_HALF_BITS)) as i32 as f32;
        Self(bounds)
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        u64::from(self.0.min[3] as u32) << ID_HALF_BITS | u64::from(self.0.max[3] as u32)
    }
}

/// Partitions the items at the best split, and returns the number of items on the left.
///
/// Returns `None` if no split separates the items, for example if they all have the same centre.
pub(super) fn partition<const LEAF_SIZE: usize>(items: &mut [PrimRef]) -> Option<usize> {
    let (axis, position) = find_best_split::<LEAF_SIZE>(items)?;
    let mut left_len = 0;
    for index in 0..items.len() {
        // An unconditional swap is faster than an unpredictable branch. `% 3` avoids bounds checks.
        let Aabb32 { min, max } = &items[index].0;
        let goes_left = min[axis % 3] + max[axis % 3] < position;
        items.swap(index, left_len);
        left_len += usize::from(goes_left);
    }
    (0 < left_len && left_len < items.len()).then_some(left_len)
}

/// Returns the axis and the position of the split with the lowest SAH cost. The position is
/// doubled, because it is compared with each item's `min + max` ([`Aabb32::doubled_center`]).
fn find_best_split<const LEAF_SIZE: usize>(items: &[PrimRef]) -> Option<(usize, f32)> {
    // Bin a sample of the items. An odd stride is less likely to alias with a regular grid.
    let stride = (items.len() / SAMPLE_COUNT) | 1;
    let samples = || items.iter().step_by(stride).map(|item| item.0);
    let mapping = BinMapping::new(samples());
    let mut bins_by_axis = [[SahBin::EMPTY; MAX_BINS]; 3];
    for bounds in samples() {
        for (bins, bin) in bins_by_axis.iter_mut().zip(mapping.bin_indices(&bounds)) {
            let count = stride as u32;
            bins[bin % MAX_BINS] = bins[bin % MAX_BINS].merge(SahBin { bounds, count });
        }
    }

    // Sweep each axis from the right and then from the left, to evaluate every bin boundary.
    let mut best = None;
    let mut best_cost = f32::INFINITY;
    for (axis, bins) in bins_by_axis.iter().enumerate() {
        let mut right = SahBin::EMPTY;
        let mut right_costs = [0.0; MAX_BINS];
        for bin in (1..mapping.count).rev() {
            right = right.merge(bins[bin]);
            right_costs[bin] = right.cost(LEAF_SIZE);
        }
        let mut left = SahBin::EMPTY;
        for bin in 1..mapping.count {
            left = left.merge(bins[bin - 1]);
            let cost = left.cost(LEAF_SIZE) + right_costs[bin];
            if cost < best_cost {
                best = Some((axis, bin));
                best_cost = cost;
            }
        }
    }

    let (axis, bin) = best?;
    let position = mapping.start[axis] + bin as f32 / mapping.bins_per_unit[axis];
    Some((axis, position))
}

/// The mapping from an AABB's doubled centre (`min + max`) to one of several equal bins on each
/// axis.
struct BinMapping {
    count: usize,
    start: [f32; 4],
    bins_per_unit: [f32; 4],
}

impl BinMapping {
    fn new(aabbs: impl ExactSizeIterator<Item = Aabb32>) -> Self {
        let count = aabbs.len().min(MAX_BINS);
        let centers = aabbs.map(|bounds| bounds.doubled_center());
        let center_bounds = centers.fold(Aabb32::EMPTY, |center_bounds, center| {
            center_bounds.union(Aabb32 {
                min: center,
                max: center,
            })
        });
        Self {
            count,
            start: center_bounds.min,
            // Subtracting 0.01 keeps the largest centre inside the last bin.
            bins_per_unit: array::from_fn(|axis| {
                (count as f32 - 0.01) / center_bounds.extent(axis).max(MIN_BINNED_EXTENT)
            }),
        }
    }

    /// Returns an AABB's bin on each axis. Only the low bits of each value are the bin index, so
    /// the caller must reduce the value modulo [`MAX_BINS`].
    #[inline]
    fn bin_indices(&self, bounds: &Aabb32) -> [usize; 4] {
        // Adding 1.5 × 2²³ rounds a float to an integer and leaves that integer in the low mantissa
        // bits, which is faster than a cast. Subtracting 0.5 first makes it round down.
        const ROUNDING_BIAS: f32 = (3 << 22) as f32;
        let center = bounds.doubled_center();
        let bin = |axis: usize| {
            (center[axis] - self.start[axis]) * self.bins_per_unit[axis] - 0.5 + ROUNDING_BIAS
        };
        array::from_fn(|axis| bin(axis).to_bits() as usize)
    }
}

/// The items in one or more bins: their combined AABB, and an estimate of their number.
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
    fn merge(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            count: self.count + other.count,
        }
    }

    /// Returns the SAH cost: the area times the number of leaves that the items need.
    ///
    /// An empty bin gives ∞ × 0, which is NaN. NaN is never less than the best cost so far, so a
    /// split with an empty side is never chosen.
    #[inline]
    fn cost(&self, leaf_size: usize) -> f32 {
        self.bounds.half_area() * self.count.div_ceil(leaf_size as u32) as f32
    }
}
