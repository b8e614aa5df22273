//! A segment in a geometry's own frame, with the rounding error that it got on the way.

use fearless_simd::{f64x4, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::internal::InverseAffine;

use crate::bvh::Points;
use crate::segment::LineSegment;
use crate::simd::{from_lanes, sums, to_lanes};
use crate::triangle::{LocalSegment, SLACK};

/// The way from the world into a geometry's frame.
#[derive(Debug)]
pub(crate) struct LocalFrame {
    to_local: InverseAffine,
    /// No slack is over this much for each unit of a world segment's size, plus the least.
    slack_per_unit: f64,
    least_slack: f64,
}

impl LocalFrame {
    #[inline]
    pub(crate) fn new(to_local: InverseAffine, mesh_magnitudes: Vector3<f64>) -> Self {
        let stretch = to_local.linear.abs().sum();
        let shift = stretch * to_local.world_origin.coords.abs().sum();
        Self {
            to_local,
            slack_per_unit: SLACK * stretch,
            least_slack: SLACK * (shift + mesh_magnitudes.sum()),
        }
    }

    #[cold]
    pub(super) fn segment(&self, world: &LineSegment, mesh_magnitude: f64) -> LocalSegment {
        let InverseAffine {
            linear,
            world_origin,
        } = &self.to_local;
        let size = |end: Point3<f64>| linear.abs() * (end.coords.abs() + world_origin.coords.abs());
        let slack = |end| size(end).add_scalar(mesh_magnitude) * SLACK;
        LocalSegment {
            segment: LineSegment::new(
                self.to_local.point(world.start),
                self.to_local.point(world.end),
            ),
            start_slack: slack(world.start),
            end_slack: slack(world.end),
        }
    }

    /// The same ends, and a bound on both their slacks together.
    #[inline(always)]
    pub(super) fn quick_segment<S: Simd>(
        &self,
        simd: S,
        world: &LineSegment,
    ) -> ([f64x4<S>; 2], f64) {
        let [x, y, z] = self.columns(simd);
        let origin = to_lanes(simd, self.to_local.world_origin.coords);
        let [start, end] = world.ends(simd);
        let size = (start.abs() + end.abs()).reduce_max();
        let (start, end) = (start - origin, end - origin);
        let ends = [
            x * start[0] + y * start[1] + z * start[2],
            x * end[0] + y * end[1] + z * end[2],
        ];
        (ends, self.slack(size))
    }

    /// Likewise for a packet, none of whose segments has a greater `size`.
    #[inline(always)]
    pub(super) fn quick_packet(&self, world: &[Points; 2], size: f64) -> ([Points; 2], f64) {
        let InverseAffine {
            linear,
            world_origin: origin,
        } = &self.to_local;
        let mut ends = [Points::default(); 2];
        for (local, [x, y, z]) in ends.iter_mut().zip(world) {
            for (axis, local) in local.iter_mut().enumerate() {
                for (member, local) in local.iter_mut().enumerate() {
                    *local = linear[(axis, 0)] * (x[member] - origin.x)
                        + linear[(axis, 1)] * (y[member] - origin.y)
                        + linear[(axis, 2)] * (z[member] - origin.z);
                }
            }
        }
        (ends, self.slack(size))
    }

    #[inline(always)]
    fn slack(&self, size: f64) -> f64 {
        self.slack_per_unit * size + 2.0 * self.least_slack
    }

    /// A normal in the world, by the inverse transpose. It is not of unit length, but whatever
    /// the scale, its length can be squared.
    pub(super) fn normal(&self, local: Vector3<f64>) -> Vector3<f64> {
        let world = self.to_local.linear.tr_mul(&(local / local.amax() / 4.0));
        world / world.amax()
    }

    /// The same direction, unless the scale is extreme.
    #[inline(always)]
    pub(super) fn quick_normal<S: Simd>(
        &self,
        simd: S,
        local: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        let ([x, y, z], normal) = (self.columns(simd), to_lanes(simd, local));
        let world = sums([x * normal, y * normal, z * normal, z * normal]);
        let is_tame =
            world.abs().simd_le(1e150).all_true() && world.abs().simd_ge(1e-150).any_true();
        is_tame.then_some(from_lanes(world))
    }

    #[inline(always)]
    fn columns<S: Simd>(&self, simd: S) -> [f64x4<S>; 3] {
        let [x, y, z] = self.to_local.linear.data.0;
        [
            to_lanes(simd, x.into()),
            to_lanes(simd, y.into()),
            to_lanes(simd, z.into()),
        ]
    }
}
