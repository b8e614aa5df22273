//! Conversion of an `f64` segment to an `f32` ray in a BVH's own coordinates ([`BvhSpace`]).
//!
//! Rounding must never lose a hit, so AABB tests allow the ray some slack. The caller supplies a
//! *margin* that covers its own `f64` rounding error. The ray's *padding* is that margin plus the
//! error of `f32`. A segment that starts far away is first *clipped*, so that it starts near the
//! BVH.

use fearless_simd::{f32x4, f32x8, f64x4, prelude::*};
use nalgebra::Vector3;

use super::{BvhSpace, RELATIVE_PADDING};
use crate::segment::LineSegment;
use crate::simd::to_f64x4;

/// The smallest padding, which covers the error of values that underflow in `f32`.
pub(super) const MIN_PADDING: f32 = 1e-24;

/// The largest coordinate, in BVH space, that a ray's origin can have without being clipped. The
/// padding grows with the origin's coordinates, so a more distant origin would make culling
/// ineffective.
pub(super) const MAX_ORIGIN_COORDINATE: f32 = 1024.0;

/// The largest margin, in BVH space, that [`PaddedRay::try_new_fast`] accepts.
pub(super) const MAX_MARGIN: f64 = 1e-5;

/// The limits on the magnitude of a ray direction's largest component, in BVH space. The `f32`
/// arithmetic is safe only between these limits.
pub(super) const MIN_DIRECTION_LENGTH: f32 = 1e-9;
pub(super) const MAX_DIRECTION_LENGTH: f32 = 1e9;

/// A segment as an `f32` ray in BVH space, with a padding on each axis that covers all rounding.
pub(crate) struct PaddedRay<S: Simd> {
    pub(crate) origin: f32x4<S>,
    pub(crate) direction: f32x4<S>,
    pub(crate) padding: f32x4<S>,
    pub(super) t_mapping: TMapping,
}

/// The linear map from the segment's `t` to the distance along the ray, in units of the ray's
/// direction. It is the identity unless the segment was clipped.
#[derive(Clone, Copy, Debug)]
pub(super) struct TMapping {
    origin_t: f64,
    distance_per_t: f64,
}

impl<S: Simd> PaddedRay<S> {
    /// Converts a segment that starts near the BVH and has a moderate length and margin.
    ///
    /// Returns `None` for any other segment, which needs [`new_clipped`](Self::new_clipped).
    #[inline(always)]
    pub(crate) fn try_new_fast(
        space: &BvhSpace,
        [start, end]: [f64x4<S>; 2],
        margin: f64,
    ) -> Option<Self> {
        let simd = start.simd;
        let center = f64x4::load_array(simd, space.center);
        let margin = margin * space.scale;

        // The low four lanes hold the origin, and the high four hold the direction.
        let packed = ((start - center) * space.scale).narrow((end - start) * space.scale);
        let upper_limits = f32x4::splat(simd, MAX_ORIGIN_COORDINATE)
            .combine(f32x4::splat(simd, MAX_DIRECTION_LENGTH));
        // At least one component of the direction must reach `MIN_DIRECTION_LENGTH`. The `any_true`
        // test below covers all eight lanes, so the origin's lanes get a limit that is too high
        // for them to reach.
        let lower_limits =
            f32x4::splat(simd, f32::MAX).combine(f32x4::splat(simd, MIN_DIRECTION_LENGTH));
        let magnitudes: f32x8<S> = packed.abs();
        let is_in_range = magnitudes.simd_le(upper_limits).all_true()
            && magnitudes.simd_ge(lower_limits).any_true()
            && margin <= MAX_MARGIN;
        if !is_in_range {
            return None;
        }

        let (origin, direction) = packed.split();
        Some(Self::from_margin(
            origin,
            direction,
            f32x4::splat(simd, margin as f32),
            TMapping::IDENTITY,
        ))
    }

    /// Converts any segment, by first moving its start forwards to where the segment enters
    /// [`BvhSpace::max_bounds`].
    ///
    /// Returns `None` if the segment cannot hit anything within those bounds, padded by `margin`.
    #[inline(always)]
    pub(crate) fn new_clipped(
        simd: S,
        space: &BvhSpace,
        segment: &LineSegment,
        margin: Vector3<f64>,
    ) -> Option<Self> {
        let ([origin, direction, margin], t_mapping) = clip(space, segment, margin)?;
        let (origin, direction) = to_f64x4(simd, origin)
            .narrow(to_f64x4(simd, direction))
            .split();
        let margin = to_f64x4(simd, margin);
        Some(Self::from_margin(
            origin,
            direction,
            margin.narrow(margin).split().0,
            t_mapping,
        ))
    }

    #[inline(always)]
    fn from_margin(
        origin: f32x4<S>,
        direction: f32x4<S>,
        margin: f32x4<S>,
        t_mapping: TMapping,
    ) -> Self {
        let padding = margin + MIN_PADDING + origin.abs() * RELATIVE_PADDING;
        Self {
            origin,
            direction,
            padding,
            t_mapping,
        }
    }
}

/// Clips a segment to the BVH's maximum bounds, and returns `[origin, direction, margin]` in BVH
/// space. The origin is the entry point, and the direction's largest component is ±1.
#[cold]
fn clip(
    space: &BvhSpace,
    segment: &LineSegment,
    margin: Vector3<f64>,
) -> Option<([Vector3<f64>; 3], TMapping)> {
    // Double the margin, because clipping adds rounding error of its own.
    let margin = margin * 2.0;
    let [t_enter, _] = segment
        .clip_to_aabb(&space.max_bounds(), margin)
        .filter(|_| segment.can_hit())?;

    let segment_direction = segment.direction();
    let margin = margin * space.scale;
    let direction = segment_direction / segment_direction.amax();
    let origin = space.to_bvh_space(segment.start + segment_direction * t_enter);
    // This check also rejects the NaN that an overflow produces.
    let is_within = |vector: &Vector3<f64>, bound: f64| vector.iter().all(|x| x.abs() <= bound);
    if !(is_within(&margin, 1.0) && is_within(&origin, MAX_ORIGIN_COORDINATE.into())) {
        // The segment's rounding error is as large as the whole BVH, so nothing can be culled.
        // Use a margin that puts the origin inside every AABB.
        let full_margin = Vector3::repeat(MAX_ORIGIN_COORDINATE.into());
        return Some((
            [Vector3::zeros(), direction, full_margin],
            TMapping::IDENTITY,
        ));
    }
    let t_mapping = TMapping {
        origin_t: t_enter,
        distance_per_t: (segment_direction.amax() * space.scale).min(f64::MAX),
    };
    Some(([origin, direction, margin], t_mapping))
}

impl TMapping {
    pub(super) const IDENTITY: Self = Self {
        origin_t: 0.0,
        distance_per_t: 1.0,
    };

    #[inline(always)]
    pub(super) fn ray_t_at(&self, t: f64) -> f32 {
        ((t - self.origin_t) * self.distance_per_t) as f32
    }
}
