//! A segment on its way from `f64` into a tree's `f32`.

use fearless_simd::{f32x4, f32x8, f64x4, prelude::*};
use nalgebra::Vector3;

use super::{Frame, PADDING};
use crate::segment::LineSegment;
use crate::simd::to_lanes;

/// Covers what is too small for an `f32`.
pub(super) const LEAST_PADDING: f32 = 1e-24;

/// From farther off than this, in the tree's frame, a start would blur the boxes.
pub(super) const FARTHEST_START: f32 = 128.0;

/// So would a margin wider than this.
pub(super) const WIDEST_MARGIN: f64 = 1e-5;

/// The lengths that are safe to compute with in `f32`.
pub(super) const SHORTEST: f32 = 1e-9;
pub(super) const LONGEST: f32 = 1e9;

/// A segment in a tree's frame, thickened by all that rounding can do to it.
pub(crate) struct Line<S: Simd> {
    pub(crate) origin: f32x4<S>,
    pub(crate) direction: f32x4<S>,
    pub(crate) padding: f32x4<S>,
    pub(super) ruler: Ruler,
}

/// From a ratio along the segment to a distance along the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruler {
    origin_ratio: f64,
    distance_per_ratio: f64,
}

impl<S: Simd> Line<S> {
    /// The line of an ordinary segment: near the items, and of a moderate length and margin.
    #[inline(always)]
    pub(crate) fn quick(frame: &Frame, [start, end]: [f64x4<S>; 2], margin: f64) -> Option<Self> {
        let simd = start.simd;
        let center = f64x4::load_array(simd, frame.center);
        let both = ((start - center) * frame.scale).narrow((end - start) * frame.scale);
        let limits = f32x4::splat(simd, FARTHEST_START).combine(f32x4::splat(simd, LONGEST));
        let least = f32x4::splat(simd, f32::MAX).combine(f32x4::splat(simd, SHORTEST));
        let (sizes, margin): (f32x8<S>, _) = (both.abs(), margin * frame.scale);
        if !(sizes.simd_le(limits).all_true()
            && sizes.simd_ge(least).any_true()
            && margin <= WIDEST_MARGIN)
        {
            return None;
        }
        let (origin, direction) = both.split();
        Some(Self::padded(
            origin,
            direction,
            f32x4::splat(simd, margin as f32),
            Ruler::RATIO,
        ))
    }

    /// The line of any segment. `None` if it does not come within `margin` of the items.
    #[inline(always)]
    pub(crate) fn clipped(
        simd: S,
        frame: &Frame,
        segment: &LineSegment,
        margin: Vector3<f64>,
    ) -> Option<Self> {
        let ([origin, direction, margin], ruler) = clip(frame, segment, margin)?;
        let (origin, direction) = to_lanes(simd, origin)
            .narrow(to_lanes(simd, direction))
            .split();
        let margin = to_lanes(simd, margin);
        Some(Self::padded(
            origin,
            direction,
            margin.narrow(margin).split().0,
            ruler,
        ))
    }

    #[inline(always)]
    fn padded(origin: f32x4<S>, direction: f32x4<S>, margin: f32x4<S>, ruler: Ruler) -> Self {
        let padding = margin + LEAST_PADDING + origin.abs() * PADDING;
        Self {
            origin,
            direction,
            padding,
            ruler,
        }
    }
}

/// An origin where the segment comes near the items, a direction of unit size, and the margin.
#[cold]
fn clip(
    frame: &Frame,
    segment: &LineSegment,
    margin: Vector3<f64>,
) -> Option<([Vector3<f64>; 3], Ruler)> {
    // Twice the margin, as the clip itself rounds.
    let margin = margin * 2.0;
    let [enter, _] = segment
        .clip(&frame.room(), margin)
        .filter(|_| segment.can_hit())?;
    let (span, margin) = (segment.span(), margin * frame.scale);
    let direction = span / span.amax();
    let origin = frame.to_tree(segment.start + span * enter);
    // A NaN, from a sum that overflowed, fails this too.
    let is_within = |v: &Vector3<f64>, bound: f64| v.iter().all(|x| x.abs() <= bound);
    if !(is_within(&margin, 1.0) && is_within(&origin, FARTHEST_START.into())) {
        // The segment is too vague to tell one box from another, so it starts in them all.
        let everywhere = Vector3::repeat(FARTHEST_START.into());
        return Some(([Vector3::zeros(), direction, everywhere], Ruler::RATIO));
    }
    let ruler = Ruler {
        origin_ratio: enter,
        distance_per_ratio: (span.amax() * frame.scale).min(f64::MAX),
    };
    Some(([origin, direction, margin], ruler))
}

impl Ruler {
    pub(super) const RATIO: Self = Self {
        origin_ratio: 0.0,
        distance_per_ratio: 1.0,
    };

    #[inline(always)]
    pub(super) fn distance_at(&self, ratio: f64) -> f32 {
        ((ratio - self.origin_ratio) * self.distance_per_ratio) as f32
    }
}
