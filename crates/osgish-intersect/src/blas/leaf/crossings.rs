//! Tests a ray along +z against a leaf's eight triangles in `f32`, with bounds on the error.

use fearless_simd::{f32x8, prelude::*};

use super::{LANES, TriangleLeaf, swap_partners};
use crate::bvh::UpwardRay;

/// A bound on the rounding error of an offset, as a fraction of the offset.
const RELATIVE_ERROR: f32 = 2.0 * f32::EPSILON;

impl TriangleLeaf {
    /// Returns a bit for each triangle that the ray crosses from its back, and a bit for each that
    /// it crosses from its front. Returns `None` if rounding could change either.
    #[inline(always)]
    pub(in crate::blas) fn crossings<S: Simd>(&self, simd: S, ray: &UpwardRay) -> Option<[u64; 2]> {
        let [ax, bx, cx] = self.corner_offsets(simd, ray, 0);
        let [ay, by, cy] = self.corner_offsets(simd, ray, 1);
        let [az, bz, cz] = self.corner_offsets(simd, ray, 2);

        // Each edge function is twice the signed area between the ray and an edge, seen from above.
        let u = bx.mul_sub(cy, by * cx);
        let v = cx.mul_sub(ay, cy * ax);
        let w = ax.mul_sub(by, ay * bx);
        let reach = max_abs(ax, bx, cx).max(max_abs(ay, by, cy));
        let offset_error = reach.mul_add(RELATIVE_ERROR, ray.error);
        let area_error = (reach + offset_error) * offset_error * 8.0;
        let lowest = u.min(v).min(w);
        let highest = u.max(v).max(w);
        let is_beside = lowest.simd_lt(-area_error) & highest.simd_gt(area_error);
        let faces_up = lowest.simd_gt(area_error);
        let faces_down = highest.simd_lt(-area_error);

        // The volume is positive if the ray starts behind the triangle.
        let volume = u.mul_add(az, v.mul_add(bz, w * cz));
        let height = max_abs(az, bz, cz);
        let height_error = height.mul_add(2.0 * RELATIVE_ERROR, ray.error);
        let volume_error = ((u + v + w).abs() * 2.0)
            .mul_add(height_error, (height + height_error) * area_error * 3.0);
        let is_behind = volume.simd_gt(volume_error);
        let is_in_front = volume.simd_lt(-volume_error);

        // The volume of an unused lane is NaN.
        let is_used = volume.simd_eq(volume);
        let is_certain = is_beside | ((faces_up | faces_down) & (is_behind | is_in_front));
        if (is_used & !is_certain).any_true() {
            return None;
        }
        Some([
            (faces_up & is_behind).to_bitmask(),
            (faces_down & is_in_front).to_bitmask(),
        ])
    }

    /// Returns the offsets along an axis from the ray's start to the corners, in winding order.
    #[inline(always)]
    fn corner_offsets<S: Simd>(&self, simd: S, ray: &UpwardRay, axis: usize) -> [f32x8<S>; 3] {
        let (apexes, shared) = self.coordinates[axis * 2 * LANES..][..2 * LANES].split_at(LANES);
        let apexes = f32x8::from_slice(simd, apexes) - ray.start[axis];
        let shared = f32x8::from_slice(simd, shared) - ray.start[axis];
        [apexes, shared, swap_partners(shared)]
    }
}

#[inline(always)]
fn max_abs<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>) -> f32x8<S> {
    a.abs().max(b.abs()).max(c.abs())
}
