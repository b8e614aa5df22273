//! The box test.

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*, u32x8};

use super::padded_ray::TMapping;
use super::{Bvh8Node, NODE_WIDTH, PaddedRay};

/// Stands in for a direction of zero, so that no product is 0 × ∞. The padding covers its drift.
pub(super) const MIN_DIRECTION_COMPONENT: f32 = 1e-30;

/// Where a ray enters a box, in bits that sort as the distances do, with the box's lane
/// in the lowest three. One comparison thus finds both the nearest box and where it is.
pub(super) type SortKey = u32;

/// The key of a box that the ray does not meet.
pub(super) const MISS_KEY: SortKey = SortKey::MAX;
pub(super) const LANE_MASK: SortKey = NODE_WIDTH as SortKey - 1;

/// A line, made ready for boxes.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub(crate) struct TraversalRay {
    /// A plane at `p` is at the distance `(start - p) * rate`. The starts differ by the padding.
    neg_inv_dir: [f32; 4],
    near_starts: [f32; 4],
    far_starts: [f32; 4],
    sides: Sides,
    t_mapping: TMapping,
}

/// Which of an axis's planes a ray comes to first, for x, y and z, and which last.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
struct Sides {
    near: [Side; 4],
    far: [Side; 4],
}

/// Where those planes start in a node.
#[derive(Clone, Copy, Debug)]
enum Side {
    Least = 0,
    Greatest = NODE_WIDTH as isize,
}

/// By the sign bits of a direction.
static SIDES: [Sides; 8] = {
    let mut table = [TraversalRay::UNUSED.sides; 8];
    let mut place = 0;
    while place < 8 * 3 {
        let (signs, axis) = (place / 3, place % 3);
        if signs >> axis & 1 == 1 {
            (table[signs].near[axis], table[signs].far[axis]) = (Side::Greatest, Side::Least);
        }
        place += 1;
    }
    table
};

/// The outcome of a test, for each of a node's boxes.
pub(super) struct NodeHits<S: Simd> {
    is_met: mask32x8<S>,
    distances: f32x8<S>,
}

impl TraversalRay {
    /// For a track that has yet to start.
    pub(super) const UNUSED: Self = Self {
        neg_inv_dir: [0.0; 4],
        near_starts: [0.0; 4],
        far_starts: [0.0; 4],
        sides: Sides {
            near: [Side::Least; 4],
            far: [Side::Greatest; 4],
        },
        t_mapping: TMapping::IDENTITY,
    };

    #[inline(always)]
    pub(crate) fn new<S: Simd>(line: &PaddedRay<S>) -> Self {
        let PaddedRay {
            origin,
            direction,
            padding,
            t_mapping,
        } = *line;
        let forward = padding.copysign(direction);
        let never_zero = direction
            .abs()
            .max(MIN_DIRECTION_COMPONENT)
            .copysign(direction);
        Self {
            neg_inv_dir: *(f32x4::splat(origin.simd, -1.0) / never_zero),
            near_starts: *(origin + forward),
            far_starts: *(origin - forward),
            sides: SIDES[direction.is_sign_negative().to_bitmask() as usize % 8],
            t_mapping,
        }
    }

    #[inline(always)]
    pub(super) fn ray_t_at(&self, ratio: f64) -> f32 {
        self.t_mapping.ray_t_at(ratio)
    }

    /// Which of the node's boxes the ray meets by `t_max`.
    #[inline(always)]
    pub(super) fn intersect_node<S: Simd>(
        &self,
        simd: S,
        node: &Bvh8Node,
        t_max: f32,
    ) -> NodeHits<S> {
        let [near_x, far_x] = self.slab(simd, node, 0);
        let [near_y, far_y] = self.slab(simd, node, 1);
        let [near_z, far_z] = self.slab(simd, node, 2);
        let enter = near_x.max(near_y).max(near_z.max(0.0));
        let leave = far_x.min(far_y).min(far_z.min(t_max));
        NodeHits {
            is_met: enter.simd_le(leave),
            distances: enter,
        }
    }

    /// The distances at which the ray is level with the boxes' two faces on one axis.
    #[inline(always)]
    fn slab<S: Simd>(&self, simd: S, node: &Bvh8Node, axis: usize) -> [f32x8<S>; 2] {
        let planes = |side: Side| &node.child_aabbs[axis][side as usize..][..NODE_WIDTH];
        let near = f32x8::from_slice(simd, planes(self.sides.near[axis]));
        let far = f32x8::from_slice(simd, planes(self.sides.far[axis]));
        [
            (f32x8::splat(simd, self.near_starts[axis]) - near) * self.neg_inv_dir[axis],
            (f32x8::splat(simd, self.far_starts[axis]) - far) * self.neg_inv_dir[axis],
        ]
    }
}

impl<S: Simd> NodeHits<S> {
    #[inline(always)]
    pub(super) fn hit_mask(&self) -> u64 {
        self.is_met.to_bitmask()
    }

    #[inline(always)]
    pub(super) fn sort_keys(&self) -> u32x8<S> {
        let misses = u32x8::splat(self.distances.simd, MISS_KEY);
        self.is_met.select(to_sort_keys(self.distances), misses)
    }
}

/// Each lane's key, by its number's size.
#[inline(always)]
pub(super) fn to_sort_keys<S: Simd>(numbers: f32x8<S>) -> u32x8<S> {
    let lanes = u32x8::load_array(numbers.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    numbers.abs().bitcast::<u32x8<S>>() & !LANE_MASK | lanes
}

/// The greatest key of a box that starts by `t_max`. It is signed, as that may be negative.
#[inline(always)]
pub(super) fn max_sort_key(t_max: f32) -> i32 {
    (t_max.to_bits() | LANE_MASK).cast_signed()
}
