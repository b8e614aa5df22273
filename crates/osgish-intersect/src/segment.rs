use fearless_simd::{Simd, f64x4};
use nalgebra::{Point2, Point3, Vector3};
use osgish_core::internal::median;
use osgish_core::{BoundingBox, Camera};

use crate::simd::to_f64x4;

/// What world-space boxes grow by, for each unit of the coordinates in play. It is far more than
/// the triangle test's own slack, which an unevenly scaled instance magnifies.
const WORLD_MARGIN: f64 = 1e-11;

/// One coordinate counts toward the margin on the other axes up to this many times the second
/// largest. A stray coordinate then widens a box only along its own axis.
const MAX_AXIS_RATIO: f64 = (1 << 20) as f64;

/// The straight way from one point to another, both included.
///
/// A segment hits nothing if it is not finite, or is no longer than the rounding of its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineSegment {
    /// The point at ratio 0.
    pub start: Point3<f64>,
    /// The point at ratio 1.
    pub end: Point3<f64>,
}

impl LineSegment {
    /// The segment between two points.
    pub fn new(start: impl Into<Point3<f64>>, end: impl Into<Point3<f64>>) -> Self {
        Self {
            start: start.into(),
            end: end.into(),
        }
    }

    /// What a camera sees at a pixel, from the near plane to the far one; `None` if it sees nothing.
    /// With no far plane, it ends about a thousand million times as far off as it starts.
    #[doc(alias = "WINDOW")]
    pub fn through_pixel(camera: &Camera, pixel: impl Into<Point2<f64>>) -> Option<Self> {
        let pixel = pixel.into();
        let at_depth = |depth| camera.unproject(Point3::new(pixel.x, pixel.y, depth));
        Some(Self::new(
            at_depth(0.0)?,
            at_depth(1.0).or_else(|| at_depth(1.0 - 1e-9))?,
        ))
    }

    /// The point that far along. Ratios 0 and 1 give the ends exactly.
    #[inline]
    pub fn point_at(&self, ratio: f64) -> Point3<f64> {
        let from_end = u8::from(ratio > 0.5);
        [&self.start, &self.end][usize::from(from_end)]
            + self.direction() * (ratio - f64::from(from_end))
    }

    #[inline(always)]
    pub(crate) fn simd_endpoints<S: Simd>(&self, simd: S) -> [f64x4<S>; 2] {
        [
            to_f64x4(simd, self.start.coords),
            to_f64x4(simd, self.end.coords),
        ]
    }

    #[inline]
    pub(crate) fn direction(&self) -> Vector3<f64> {
        self.end - self.start
    }

    #[inline]
    pub(crate) fn can_hit(&self) -> bool {
        self.start != self.end && self.direction().iter().all(|x| x.is_finite())
    }

    /// The ratios at which the segment enters and leaves a box that has grown by `margin`.
    #[inline]
    pub(crate) fn clip_to_aabb(
        &self,
        bounds: &BoundingBox,
        margin: Vector3<f64>,
    ) -> Option<[f64; 2]> {
        SlabRay::new(self.start, self.direction(), margin).clip_to_aabb(bounds)
    }
}

/// A segment, made ready for boxes that have grown by a margin.
pub(crate) struct SlabRay {
    start: Point3<f64>,
    inv_dir: Vector3<f64>,
    margin: Vector3<f64>,
}

impl SlabRay {
    #[inline]
    pub(crate) fn new(start: Point3<f64>, direction: Vector3<f64>, margin: Vector3<f64>) -> Self {
        let inv_dir = direction.map(f64::recip);
        Self {
            start,
            inv_dir,
            margin,
        }
    }

    /// The ratios at which it enters and leaves a box.
    #[inline]
    pub(crate) fn clip_to_aabb(&self, bounds: &BoundingBox) -> Option<[f64; 2]> {
        let (mut enter, mut leave) = (0.0, 1.0);
        for axis in 0..3 {
            let (start, rate, margin) = (self.start[axis], self.inv_dir[axis], self.margin[axis]);
            let low = (bounds.min[axis] - margin - start) * rate;
            let high = (bounds.max[axis] + margin - start) * rate;
            let (near, far) = if rate < 0.0 { (high, low) } else { (low, high) };
            // In the plane of a face these are 0 × ∞, and a NaN rightly changes nothing.
            enter = if near > enter { near } else { enter };
            leave = if far < leave { far } else { leave };
        }
        (enter <= leave).then_some([enter, leave])
    }
}

/// How near a segment must pass to a world-space box to be let in, given the largest coordinates
/// of its start and of the box.
#[inline(always)]
pub(crate) fn world_margin(start: f64, reach: f64) -> f64 {
    WORLD_MARGIN * (start + reach)
}

/// Returns the share of that margin, on each axis, that is due to a point or a box with these
/// magnitudes. They may differ vastly.
#[inline]
pub(crate) fn axis_margins(magnitudes: Vector3<f64>) -> Vector3<f64> {
    let shared = magnitudes.max().min(MAX_AXIS_RATIO * median(magnitudes));
    magnitudes.map(|own| WORLD_MARGIN * own.max(shared))
}

/// Returns a world-space box grown by its [`axis_margins`].
pub(crate) fn padded_world_aabb(bounds: &BoundingBox) -> BoundingBox {
    let margins = axis_margins(bounds.magnitudes());
    BoundingBox {
        min: (bounds.min - margins).map(|x| x.max(f64::MIN)),
        max: (bounds.max + margins).map(|x| x.min(f64::MAX)),
    }
}
