//! The box test.

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*, u32x8};

use super::padded_ray::Ruler;
use super::{Line, Node, WIDTH};

/// Stands in for a direction of zero, so that no product is 0 × ∞. The padding covers its drift.
pub(super) const FLATTEST: f32 = 1e-30;

/// Where a ray enters a box, in bits that sort as the distances do, with the box's lane
/// in the lowest three. One comparison thus finds both the nearest box and where it is.
pub(super) type Key = u32;

/// The key of a box that the ray does not meet.
pub(super) const MISS: Key = Key::MAX;
pub(super) const LANE_BITS: Key = WIDTH as Key - 1;

/// A line, made ready for boxes.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub(crate) struct Ray {
    /// A plane at `p` is at the distance `(start - p) * rate`. The starts differ by the padding.
    rates: [f32; 4],
    near_starts: [f32; 4],
    far_starts: [f32; 4],
    sides: Sides,
    ruler: Ruler,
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
    Greatest = WIDTH as isize,
}

/// By the sign bits of a direction.
static SIDES: [Sides; 8] = {
    let mut table = [Ray::UNUSED.sides; 8];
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
pub(super) struct Met<S: Simd> {
    is_met: mask32x8<S>,
    distances: f32x8<S>,
}

impl Ray {
    /// For a track that has yet to start.
    pub(super) const UNUSED: Self = Self {
        rates: [0.0; 4],
        near_starts: [0.0; 4],
        far_starts: [0.0; 4],
        sides: Sides {
            near: [Side::Least; 4],
            far: [Side::Greatest; 4],
        },
        ruler: Ruler::RATIO,
    };

    #[inline(always)]
    pub(crate) fn along<S: Simd>(line: &Line<S>) -> Self {
        let Line {
            origin,
            direction,
            padding,
            ruler,
        } = *line;
        let forward = padding.copysign(direction);
        let never_zero = direction.abs().max(FLATTEST).copysign(direction);
        Self {
            rates: *(f32x4::splat(origin.simd, -1.0) / never_zero),
            near_starts: *(origin + forward),
            far_starts: *(origin - forward),
            sides: SIDES[direction.is_sign_negative().to_bitmask() as usize % 8],
            ruler,
        }
    }

    #[inline(always)]
    pub(super) fn distance_at(&self, ratio: f64) -> f32 {
        self.ruler.distance_at(ratio)
    }

    /// Which of the node's boxes the ray meets by `farthest`.
    #[inline(always)]
    pub(super) fn test<S: Simd>(&self, simd: S, node: &Node, farthest: f32) -> Met<S> {
        let [near_x, far_x] = self.slab(simd, node, 0);
        let [near_y, far_y] = self.slab(simd, node, 1);
        let [near_z, far_z] = self.slab(simd, node, 2);
        let enter = near_x.max(near_y).max(near_z.max(0.0));
        let leave = far_x.min(far_y).min(far_z.min(farthest));
        Met {
            is_met: enter.simd_le(leave),
            distances: enter,
        }
    }

    /// The distances at which the ray is level with the boxes' two faces on one axis.
    #[inline(always)]
    fn slab<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> [f32x8<S>; 2] {
        let planes = |side: Side| &node.planes[axis][side as usize..][..WIDTH];
        let near = f32x8::from_slice(simd, planes(self.sides.near[axis]));
        let far = f32x8::from_slice(simd, planes(self.sides.far[axis]));
        [
            (f32x8::splat(simd, self.near_starts[axis]) - near) * self.rates[axis],
            (f32x8::splat(simd, self.far_starts[axis]) - far) * self.rates[axis],
        ]
    }
}

impl<S: Simd> Met<S> {
    #[inline(always)]
    pub(super) fn lanes(&self) -> u64 {
        self.is_met.to_bitmask()
    }

    #[inline(always)]
    pub(super) fn keys(&self) -> u32x8<S> {
        let misses = u32x8::splat(self.distances.simd, MISS);
        self.is_met.select(keys_of(self.distances), misses)
    }
}

/// Each lane's key, by its number's size.
#[inline(always)]
pub(super) fn keys_of<S: Simd>(numbers: f32x8<S>) -> u32x8<S> {
    let lanes = u32x8::load_array(numbers.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    numbers.abs().bitcast::<u32x8<S>>() & !LANE_BITS | lanes
}

/// The greatest key of a box that starts by `farthest`. It is signed, as that may be negative.
#[inline(always)]
pub(super) fn last_key(farthest: f32) -> i32 {
    (farthest.to_bits() | LANE_BITS).cast_signed()
}
