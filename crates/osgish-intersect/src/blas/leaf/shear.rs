//! The shear that projects points along a ray, for the `f32` triangle test.

use fearless_simd::{f32x4, f32x16, mask32x16, prelude::*, u32x16};

use super::LANES;
use crate::bvh::{PaddedRay, PaddedRays, RELATIVE_PADDING};
use crate::lanes::{GROUP_SIZE, Lanes};

/// The error of a projected coordinate that comes from a triangle's corners, whose coordinates are
/// at most 2 in BVH space.
const CORNER_ERROR_BOUND: f32 = 2.0 * RELATIVE_PADDING;

/// The projection along a ray, onto a plane in which the ray is a point at the origin.
///
/// The axes are permuted so that the ray's dominant axis is last. A point then projects to
/// `point[i] + point[2] * slope[i] - offset[i]`, for `i` = 0 and 1.
#[derive(Clone, Debug)]
pub(in crate::blas) struct RayShear {
    pub(super) axes: [Axis; 3],
    pub(super) slope: [f32; 2],
    pub(super) offset: [f32; 2],
    /// An upper bound on the error of a projected coordinate.
    pub(super) error_bound: f32,
}

/// A [`RayShear`] for each ray of a packet.
#[derive(Default)]
pub(in crate::blas) struct RayShears {
    /// The indices into [`AXIS_PERMUTATIONS`]: 1 for x, 2 for y and 4 for z.
    dominant_axes: Lanes<u32>,
    slopes: [Lanes<f32>; 2],
    offsets: [Lanes<f32>; 2],
    error_bounds: Lanes<f32>,
}

/// The shears of one group of rays. Their axes differ, so each shear is written out as a matrix: a
/// point projects to `rows[i] · point - offsets[i]`.
pub(super) struct ShearGroup<S: Simd> {
    pub(super) rows: [[f32x16<S>; 3]; 2],
    pub(super) offsets: [f32x16<S>; 2],
    pub(super) error_bound: f32x16<S>,
}

/// A cyclic permutation of the three axes.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct AxisPermutation {
    order: [Axis; 3],
    /// The byte shuffle that applies the permutation to an `f32x4`.
    shuffle: [u8; 16],
}

/// An axis. The value is the offset of its coordinates in a leaf.
#[derive(Clone, Copy, Debug)]
pub(super) enum Axis {
    X = 0,
    Y = 2 * LANES as isize,
    Z = 4 * LANES as isize,
}

/// The axis permutations, indexed by a bit mask that marks the direction's largest component (or
/// several, if they tie). A table lookup avoids an unpredictable branch.
static AXIS_PERMUTATIONS: [AxisPermutation; 8] = {
    let x = AxisPermutation {
        order: [Axis::Y, Axis::Z, Axis::X],
        shuffle: [4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 0, 1, 2, 3],
    };
    let y = AxisPermutation {
        order: [Axis::Z, Axis::X, Axis::Y],
        shuffle: [8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7],
    };
    let z = AxisPermutation {
        order: [Axis::X, Axis::Y, Axis::Z],
        shuffle: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 8, 9, 10, 11],
    };
    [x, x, y, y, z, z, z, z]
};

impl RayShear {
    #[inline(always)]
    pub(in crate::blas) fn new<S: Simd>(ray: &PaddedRay<S>) -> Self {
        let lengths = ray.direction.abs();
        let axes =
            &AXIS_PERMUTATIONS[lengths.simd_eq(lengths.reduce_max()).to_bitmask() as usize % 8];
        let direction = ray.direction.swizzle_dyn(axes.shuffle);
        let origin = ray.origin.swizzle_dyn(axes.shuffle);
        let slope: f32x4<S> = direction / -direction[2];
        let offset = slope.mul_add(origin[2], origin);
        Self {
            axes: axes.order,
            slope: [slope[0], slope[1]],
            offset: [offset[0], offset[1]],
            error_bound: ray.padding.reduce_sum() + CORNER_ERROR_BOUND,
        }
    }
}

impl RayShears {
    /// Does the same as [`RayShear::new`] for one group of rays.
    #[inline(always)]
    pub(in crate::blas) fn set<S: Simd>(&mut self, group: usize, rays: &PaddedRays<S>) {
        let [x, y, z] = rays.direction;
        let is_z = z.abs().simd_ge(x.abs().max(y.abs()));
        let is_y = y.abs().simd_ge(x.abs());
        let direction = permute(rays.direction, is_y, is_z);
        let origin = permute(rays.origin, is_y, is_z);
        for axis in 0..2 {
            let slope = direction[axis] / -direction[2];
            self.slopes[axis].store(group, slope);
            self.offsets[axis].store(group, slope.mul_add(origin[2], origin[axis]));
        }
        let [pad_x, pad_y, pad_z] = rays.padding;
        self.error_bounds
            .store(group, pad_x + pad_y + pad_z + CORNER_ERROR_BOUND);

        let x_bit = u32x16::splat(x.simd, 1);
        let dominant_axes = is_z.select(x_bit << 2, is_y.select(x_bit << 1, x_bit));
        dominant_axes.store_slice(&mut self.dominant_axes.0[GROUP_SIZE * group..][..GROUP_SIZE]);
    }

    #[inline(always)]
    pub(super) fn group<S: Simd>(&self, simd: S, group: usize) -> ShearGroup<S> {
        let dominant_axes =
            u32x16::load_array_ref(simd, &self.dominant_axes.0.as_chunks().0[group]);
        // Undo each ray's permutation. Those for a dominant x and a dominant y are each other's
        // inverses, so `is_x` takes the place of `is_y`.
        let (is_x, is_z) = (dominant_axes.simd_eq(1), dominant_axes.simd_eq(4));
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        ShearGroup {
            rows: [
                permute([one, zero, self.slopes[0].load(simd, group)], is_x, is_z),
                permute([zero, one, self.slopes[1].load(simd, group)], is_x, is_z),
            ],
            offsets: [
                self.offsets[0].load(simd, group),
                self.offsets[1].load(simd, group),
            ],
            error_bound: self.error_bounds.load(simd, group),
        }
    }

    #[inline(always)]
    pub(in crate::blas) fn get(&self, ray: usize) -> RayShear {
        RayShear {
            axes: AXIS_PERMUTATIONS[self.dominant_axes[ray] as usize % 8].order,
            slope: [self.slopes[0][ray], self.slopes[1][ray]],
            offset: [self.offsets[0][ray], self.offsets[1][ray]],
            error_bound: self.error_bounds[ray],
        }
    }
}

/// Permutes each lane's axes cyclically. The last axis is z if `is_z`, or else y if `is_y`, or else
/// x.
#[inline(always)]
fn permute<S: Simd>(
    [x, y, z]: [f32x16<S>; 3],
    is_y: mask32x16<S>,
    is_z: mask32x16<S>,
) -> [f32x16<S>; 3] {
    [
        is_z.select(x, is_y.select(z, y)),
        is_z.select(y, is_y.select(x, z)),
        is_z.select(z, is_y.select(y, x)),
    ]
}
