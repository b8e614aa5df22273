//! The line segment, its `f64` slab test, and the margins that keep AABB tests conservative.
//!
//! The parameter `t` runs from 0 at a segment's start to 1 at its end. The public API calls it the
//! ratio.

use fearless_simd::{Simd, f64x4};
use nalgebra::{Point2, Point3, Vector3};
use osgish_core::internal::median;
use osgish_core::{BoundingBox, Camera};

use crate::simd::to_f64x4;

/// The margin added to world-space AABBs, as a fraction of the magnitude of the coordinates
/// involved. It is deliberately far larger than the triangle test's normal rounding error, because
/// a transform with a non-uniform scale can magnify that error.
const WORLD_MARGIN: f64 = 1e-11;

/// The ratio that limits how much a huge coordinate on one axis can widen an AABB's margins on the
/// other two axes.
///
/// Normally the margin on every axis is proportional to the largest coordinate. If that coordinate
/// is huge, such a margin would swamp the other two axes. So when their margins are computed, the
/// largest coordinate is capped at `MAX_AXIS_RATIO` times the second largest.
const MAX_AXIS_RATIO: f64 = (1 << 20) as f64;

/// The window depth that replaces 1 when a camera's far plane is at infinity.
const ALMOST_FAR_DEPTH: f64 = 1.0 - 1e-9;

/// A line segment between two points, including both endpoints.
///
/// A segment hits nothing if it is not finite, or if its length is within the rounding error of
/// its endpoints.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LineSegment {
    /// The start point, at ratio 0.
    pub start: Point3<f64>,
    /// The end point, at ratio 1.
    pub end: Point3<f64>,
}

impl LineSegment {
    /// Creates the segment between two points.
    pub fn new(start: impl Into<Point3<f64>>, end: impl Into<Point3<f64>>) -> Self {
        Self {
            start: start.into(),
            end: end.into(),
        }
    }

    /// Returns the segment through a pixel, from the camera's near plane to its far plane, or
    /// `None` if the camera cannot unproject the pixel.
    ///
    /// If the far plane is at infinity, the segment ends about 10⁹ times as far from the eye as it
    /// starts.
    #[doc(alias = "WINDOW")]
    pub fn through_pixel(camera: &Camera, pixel: impl Into<Point2<f64>>) -> Option<Self> {
        let pixel = pixel.into();
        let at_depth = |depth| camera.unproject(Point3::new(pixel.x, pixel.y, depth));
        let start = at_depth(0.0)?;
        let end = at_depth(1.0).or_else(|| at_depth(ALMOST_FAR_DEPTH))?;
        Some(Self::new(start, end))
    }

    /// Returns the point at `ratio` along the segment. Ratios 0 and 1 give the endpoints exactly.
    #[inline]
    pub fn point_at(&self, ratio: f64) -> Point3<f64> {
        // Measure from the nearer endpoint, which is selected by index to avoid a branch.
        let nearer = u8::from(ratio > 0.5);
        let endpoint = [&self.start, &self.end][usize::from(nearer)];
        endpoint + self.direction() * (ratio - f64::from(nearer))
    }

    #[inline(always)]
    pub(crate) fn simd_endpoints<S: Simd>(&self, simd: S) -> [f64x4<S>; 2] {
        // The caller has often just stored the segment, and a load that spans two of those stores
        // waits until the previous query has finished. Reading neighbouring coordinates through
        // two pointers keeps the compiler from merging the loads.
        let same = std::hint::black_box(self);
        [
            to_f64x4(simd, Vector3::new(self.start.x, same.start.y, self.start.z)),
            to_f64x4(simd, Vector3::new(same.end.x, self.end.y, same.end.z)),
        ]
    }

    /// Returns the vector from the start to the end, which is not normalised.
    #[inline]
    pub(crate) fn direction(&self) -> Vector3<f64> {
        self.end - self.start
    }

    /// Returns whether the segment is finite and has a non-zero length.
    #[inline]
    pub(crate) fn can_hit(&self) -> bool {
        self.start != self.end && self.direction().iter().all(|x| x.is_finite())
    }

    /// Returns the values of `t` at which the segment enters and exits an AABB that is padded by
    /// `margin`, or `None` on a miss.
    #[inline]
    pub(crate) fn clip_to_aabb(
        &self,
        bounds: &BoundingBox,
        margin: Vector3<f64>,
    ) -> Option<[f64; 2]> {
        SlabRay::new(self.start, self.direction(), margin).clip_to_aabb(bounds)
    }
}

/// A segment prepared for `f64` slab tests against AABBs, each of which is padded by a margin.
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

    /// Returns the values of `t` at which the segment enters and exits the padded AABB, or `None`
    /// on a miss.
    #[inline]
    pub(crate) fn clip_to_aabb(&self, bounds: &BoundingBox) -> Option<[f64; 2]> {
        let mut t_enter = 0.0;
        let mut t_exit = 1.0;
        for axis in 0..3 {
            let start = self.start[axis];
            let inv_dir = self.inv_dir[axis];
            let margin = self.margin[axis];
            let t_low = (bounds.min[axis] - margin - start) * inv_dir;
            let t_high = (bounds.max[axis] + margin - start) * inv_dir;
            let (t_near, t_far) = if inv_dir < 0.0 {
                (t_high, t_low)
            } else {
                (t_low, t_high)
            };
            // A segment that lies in the plane of a face gives 0 × ∞, which is NaN. These
            // comparisons ignore a NaN, so that face does not clip the segment.
            t_enter = if t_near > t_enter { t_near } else { t_enter };
            t_exit = if t_far < t_exit { t_far } else { t_exit };
        }
        (t_enter <= t_exit).then_some([t_enter, t_exit])
    }
}

/// Returns the margin by which to pad world-space AABBs for a segment. The arguments are the
/// largest absolute coordinates of the segment's start and of the AABBs.
#[inline(always)]
pub(crate) fn world_margin(start_magnitude: f64, aabb_magnitude: f64) -> f64 {
    WORLD_MARGIN * (start_magnitude + aabb_magnitude)
}

/// Returns the margin on each axis for a point or an AABB. `magnitudes` holds its largest absolute
/// coordinate on each axis.
///
/// Unlike [`world_margin`], this suits coordinates that differ by many orders of magnitude.
#[inline]
pub(crate) fn axis_margins(magnitudes: Vector3<f64>) -> Vector3<f64> {
    let shared = magnitudes.max().min(MAX_AXIS_RATIO * median(magnitudes));
    magnitudes.map(|own| WORLD_MARGIN * own.max(shared))
}

/// Returns a world-space AABB padded by its [`axis_margins`].
pub(crate) fn padded_world_aabb(bounds: &BoundingBox) -> BoundingBox {
    let margins = axis_margins(bounds.magnitudes());
    BoundingBox {
        min: (bounds.min - margins).map(|x| x.max(f64::MIN)),
        max: (bounds.max + margins).map(|x| x.min(f64::MAX)),
    }
}
