//! The region of a triangle cache, and capsules in *region space*.
//!
//! In region space, the region's centre is the origin and its largest half size is 1. `f32` is
//! precise enough there for culling, whatever the region's size and place.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;

use crate::queries::Capsule;
use crate::simd::{fast_max, fast_min};

/// An AABB in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub(super) center: Point3<f64>,
    half_size: Vector3<f64>,
    /// The factor that converts a length to region space.
    pub(super) scale: f64,
}

/// The volume that a capsule sweeps out, in region space.
pub(super) struct SweptCapsule {
    /// The start of the capsule's axis, before the motion.
    pub(super) start: Vector3<f32>,
    /// The vector from the start of the axis to its end.
    pub(super) axis: Vector3<f32>,
    pub(super) motion: Vector3<f32>,
    pub(super) radius: f32,
}

impl Region {
    /// Returns `None` if the AABB is not finite, or has no size.
    pub(super) fn new(bounds: &BoundingBox) -> Option<Self> {
        let center = bounds.center();
        let half_size = bounds.half_size();
        let scale = half_size.max().recip();
        let is_valid = (center.coords + half_size).sum().is_finite() && scale.is_normal();
        is_valid.then_some(Self {
            center,
            half_size,
            scale,
        })
    }

    /// Converts a moving capsule to region space. Returns `None` if it is invalid, or leaves the
    /// region.
    #[inline(always)]
    pub(super) fn swept(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<SweptCapsule> {
        let start = capsule.axis.start - self.center;
        let end = capsule.axis.end - self.center;
        let mut is_inside = capsule.radius >= 0.0;
        for axis in 0..3 {
            let limit = self.half_size[axis] - capsule.radius;
            for coordinate in [start[axis], end[axis]] {
                is_inside &=
                    (coordinate.abs() <= limit) & ((coordinate + motion[axis]).abs() <= limit);
            }
        }

        let convert = |length: f64| (length * self.scale) as f32;
        let convert_vector =
            |v: Vector3<f64>| Vector3::new(convert(v.x), convert(v.y), convert(v.z));
        is_inside.then(|| SweptCapsule {
            start: convert_vector(start),
            axis: convert_vector(end - start),
            motion: convert_vector(motion),
            radius: convert(capsule.radius),
        })
    }
}

impl SweptCapsule {
    /// Returns the least and the greatest coordinate of the volume on one axis.
    #[inline(always)]
    pub(super) fn extent(&self, axis: usize) -> [f32; 2] {
        let below = fast_min(self.axis[axis], 0.0) + fast_min(self.motion[axis], 0.0);
        let above = fast_max(self.axis[axis], 0.0) + fast_max(self.motion[axis], 0.0);
        let start = self.start[axis];
        [start + below - self.radius, start + above + self.radius]
    }
}
