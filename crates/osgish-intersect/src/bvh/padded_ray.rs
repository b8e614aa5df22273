//! A segment on its way from `f64` into a tree's `f32`.

use fearless_simd::{f32x4, f32x8, f64x4, prelude::*};
use nalgebra::Vector3;

use super::{BvhSpace, RELATIVE_PADDING};
use crate::segment::LineSegment;
use crate::simd::to_f64x4;

/// Covers what is too small for an `f32`.
pub(super) const MIN_PADDING: f32 = 1e-24;

/// From farther off than this, in the tree's frame, a start would blur the boxes.
pub(super) const MAX_ORIGIN_COORDINATE: f32 = 128.0;

/// So would a margin wider than this.
pub(super) const MAX_MARGIN: f64 = 1e-5;

/// The lengths that are safe to compute with in `f32`.
pub(super) const MIN_DIRECTION_LENGTH: f32 = 1e-9;
pub(super) const MAX_DIRECTION_LENGTH: f32 = 1e9;

/// A segment in a tree's frame, thickened by all that rounding can do to it.
pub(crate) struct PaddedRay<S: Simd> {
    pub(crate) origin: f32x4<S>,
    pub(crate) direction: f32x4<S>,
    pub(crate) padding: f32x4<S>,
    pub(super) t_mapping: TMapping,
}

/// From a ratio along the segment to a distance along the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct TMapping {
    origin_ratio: f64,
    distance_per_ratio: f64,
}

impl<S: Simd> PaddedRay<S> {
    /// The line of an ordinary segment: near the items, and of a moderate length and margin.
    #[inline(always)]
    pub(crate) fn try_new_fast(
        space: &BvhSpace,
        [start, end]: [f64x4<S>; 2],
        margin: f64,
    ) -> Option<Self> {
        let simd = start.simd;
        let center = f64x4::load_array(simd, space.center);
        let both = ((start - center) * space.scale).narrow((end - start) * space.scale);
        let limits = f32x4::splat(simd, MAX_ORIGIN_COORDINATE)
            .combine(f32x4::splat(simd, MAX_DIRECTION_LENGTH));
        let least = f32x4::splat(simd, f32::MAX).combine(f32x4::splat(simd, MIN_DIRECTION_LENGTH));
        let (sizes, margin): (f32x8<S>, _) = (both.abs(), margin * space.scale);
        if !(sizes.simd_le(limits).all_true()
            && sizes.simd_ge(least).any_true()
            && margin <= MAX_MARGIN)
        {
            return None;
        }
        let (origin, direction) = both.split();
        Some(Self::padded(
            origin,
            direction,
            f32x4::splat(simd, margin as f32),
            TMapping::IDENTITY,
        ))
    }

    /// The line of any segment. `None` if it does not come within `margin` of the items.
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
        Some(Self::padded(
            origin,
            direction,
            margin.narrow(margin).split().0,
            t_mapping,
        ))
    }

    #[inline(always)]
    fn padded(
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

/// An origin where the segment comes near the items, a direction of unit size, and the margin.
#[cold]
fn clip(
    space: &BvhSpace,
    segment: &LineSegment,
    margin: Vector3<f64>,
) -> Option<([Vector3<f64>; 3], TMapping)> {
    // Twice the margin, as the clip itself rounds.
    let margin = margin * 2.0;
    let [enter, _] = segment
        .clip_to_aabb(&space.max_bounds(), margin)
        .filter(|_| segment.can_hit())?;
    let (span, margin) = (segment.direction(), margin * space.scale);
    let direction = span / span.amax();
    let origin = space.to_bvh_space(segment.start + span * enter);
    // A NaN, from a sum that overflowed, fails this too.
    let is_within = |v: &Vector3<f64>, bound: f64| v.iter().all(|x| x.abs() <= bound);
    if !(is_within(&margin, 1.0) && is_within(&origin, MAX_ORIGIN_COORDINATE.into())) {
        // The segment is too vague to tell one box from another, so it starts in them all.
        let everywhere = Vector3::repeat(MAX_ORIGIN_COORDINATE.into());
        return Some((
            [Vector3::zeros(), direction, everywhere],
            TMapping::IDENTITY,
        ));
    }
    let t_mapping = TMapping {
        origin_ratio: enter,
        distance_per_ratio: (span.amax() * space.scale).min(f64::MAX),
    };
    Some(([origin, direction, margin], t_mapping))
}

impl TMapping {
    pub(super) const IDENTITY: Self = Self {
        origin_ratio: 0.0,
        distance_per_ratio: 1.0,
    };

    #[inline(always)]
    pub(super) fn ray_t_at(&self, ratio: f64) -> f32 {
        ((ratio - self.origin_ratio) * self.distance_per_ratio) as f32
    }
}
