//! A segment in a geometry's own frame, with the rounding error that it got on the way.

use fearless_simd::{f64x4, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::internal::InverseAffine;

use crate::bvh::PacketPoints;
use crate::segment::LineSegment;
use crate::simd::{from_f64x4, sum_xyz, to_f64x4};
use crate::triangle::{LocalSegment, RELATIVE_ERROR};

/// The way from the world into a geometry's frame.
#[derive(Debug)]
pub(crate) struct LocalSpace {
    to_local: InverseAffine,
    /// No slack is over this much for each unit of a world segment's size, plus the least.
    error_bound_per_unit: f64,
    min_error_bound: f64,
}

impl LocalSpace {
    #[inline]
    pub(crate) fn new(to_local: InverseAffine, mesh_magnitudes: Vector3<f64>) -> Self {
        let stretch = to_local.linear.abs().sum();
        let shift = stretch * to_local.world_origin.coords.abs().sum();
        Self {
            to_local,
            error_bound_per_unit: RELATIVE_ERROR * stretch,
            min_error_bound: RELATIVE_ERROR * (shift + mesh_magnitudes.sum()),
        }
    }

    #[cold]
    pub(super) fn segment_to_local(
        &self,
        world: &LineSegment,
        mesh_magnitude: f64,
    ) -> LocalSegment {
        let InverseAffine {
            linear,
            world_origin,
        } = &self.to_local;
        let size = |end: Point3<f64>| linear.abs() * (end.coords.abs() + world_origin.coords.abs());
        let error_bound = |end| size(end).add_scalar(mesh_magnitude) * RELATIVE_ERROR;
        LocalSegment {
            segment: LineSegment::new(
                self.to_local.point(world.start),
                self.to_local.point(world.end),
            ),
            start_error_bound: error_bound(world.start),
            end_error_bound: error_bound(world.end),
        }
    }

    /// The same ends, and a bound on both their slacks together.
    #[inline(always)]
    pub(super) fn segment_to_local_fast<S: Simd>(
        &self,
        simd: S,
        world: &LineSegment,
    ) -> ([f64x4<S>; 2], f64) {
        let [x, y, z] = self.columns(simd);
        let origin = to_f64x4(simd, self.to_local.world_origin.coords);
        let [start, end] = world.simd_endpoints(simd);
        let size = (start.abs() + end.abs()).reduce_max();
        let (start, end) = (start - origin, end - origin);
        let ends = [
            x * start[0] + y * start[1] + z * start[2],
            x * end[0] + y * end[1] + z * end[2],
        ];
        (ends, self.error_bound(size))
    }

    /// Likewise for a packet, none of whose segments has a greater `size`.
    #[inline(always)]
    pub(super) fn packet_to_local(
        &self,
        world: &[PacketPoints; 2],
        size: f64,
    ) -> ([PacketPoints; 2], f64) {
        let InverseAffine {
            linear,
            world_origin: origin,
        } = &self.to_local;
        let mut ends = [PacketPoints::default(); 2];
        for (local, [x, y, z]) in ends.iter_mut().zip(world) {
            for (axis, local) in local.iter_mut().enumerate() {
                for (member, local) in local.iter_mut().enumerate() {
                    *local = linear[(axis, 0)] * (x[member] - origin.x)
                        + linear[(axis, 1)] * (y[member] - origin.y)
                        + linear[(axis, 2)] * (z[member] - origin.z);
                }
            }
        }
        (ends, self.error_bound(size))
    }

    #[inline(always)]
    fn error_bound(&self, size: f64) -> f64 {
        self.error_bound_per_unit * size + 2.0 * self.min_error_bound
    }

    /// A normal in the world, by the inverse transpose. It is not of unit length, but whatever
    /// the scale, its length can be squared.
    pub(super) fn normal_to_world(&self, local: Vector3<f64>) -> Vector3<f64> {
        let world = self.to_local.linear.tr_mul(&(local / local.amax() / 4.0));
        world / world.amax()
    }

    /// The same direction, unless the scale is extreme.
    #[inline(always)]
    pub(super) fn normal_to_world_fast<S: Simd>(
        &self,
        simd: S,
        local: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        let ([x, y, z], normal) = (self.columns(simd), to_f64x4(simd, local));
        let world = sum_xyz([x * normal, y * normal, z * normal, z * normal]);
        let is_tame =
            world.abs().simd_le(1e150).all_true() && world.abs().simd_ge(1e-150).any_true();
        is_tame.then_some(from_f64x4(world))
    }

    #[inline(always)]
    fn columns<S: Simd>(&self, simd: S) -> [f64x4<S>; 3] {
        let [x, y, z] = self.to_local.linear.data.0;
        [
            to_f64x4(simd, x.into()),
            to_f64x4(simd, y.into()),
            to_f64x4(simd, z.into()),
        ]
    }
}
