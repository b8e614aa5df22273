//! Transforms between world space and a geometry's local space, with rounding error bounds.

use std::ops::{Add, Mul};

use fearless_simd::{f64x4, mask64x8, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::internal::InverseAffine;

use crate::lanes::{PacketPoints, transform_packet};
use crate::segment::LineSegment;
use crate::simd::{from_f64x4, sum_xyz, to_f64x4};
use crate::triangle::moller_trumbore8::{Vector3x8, max_abs};
use crate::triangle::{LocalSegment, RELATIVE_ERROR};

/// The range in which a normal's largest component can be squared without underflow or overflow.
const MIN_NORMAL_COMPONENT: f64 = 1e-150;
const MAX_NORMAL_COMPONENT: f64 = 1e150;

/// The transform from world space to a geometry's local space, with a bound on its rounding error.
#[derive(Debug)]
pub(crate) struct LocalSpace {
    to_local: InverseAffine,
    /// A transformed point's error is at most `error_bound_per_unit * magnitude + min_error_bound`,
    /// where `magnitude` is the point's largest absolute world coordinate.
    error_bound_per_unit: f64,
    min_error_bound: f64,
}

impl LocalSpace {
    #[inline]
    pub(crate) fn new(to_local: InverseAffine, mesh_magnitudes: Vector3<f64>) -> Self {
        let linear_magnitude = to_local.linear.abs().sum();
        let translation_magnitude = linear_magnitude * to_local.world_origin.coords.abs().sum();
        Self {
            to_local,
            error_bound_per_unit: RELATIVE_ERROR * linear_magnitude,
            min_error_bound: RELATIVE_ERROR * (translation_magnitude + mesh_magnitudes.sum()),
        }
    }

    /// Transforms a segment to local space, with an error bound for each endpoint and axis.
    ///
    /// `mesh_magnitude` is the largest absolute coordinate of the triangles to be tested. It widens
    /// the bounds to cover those triangles' rounding error too.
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
        let magnitude =
            |end: Point3<f64>| linear.abs() * (end.coords.abs() + world_origin.coords.abs());
        let error_bound = |end| magnitude(end).add_scalar(mesh_magnitude) * RELATIVE_ERROR;
        LocalSegment {
            segment: LineSegment::new(
                self.to_local.point(world.start),
                self.to_local.point(world.end),
            ),
            start_error_bound: error_bound(world.start),
            end_error_bound: error_bound(world.end),
        }
    }

    /// Returns the same endpoints as [`segment_to_local`](Self::segment_to_local), and a single
    /// looser bound on the sum of both endpoints' errors.
    #[inline(always)]
    pub(super) fn segment_to_local_fast<S: Simd>(
        &self,
        simd: S,
        world: &LineSegment,
    ) -> ([f64x4<S>; 2], f64) {
        let [x, y, z] = self.columns(simd);
        let origin = to_f64x4(simd, self.to_local.world_origin.coords);
        let [start, end] = world.simd_endpoints(simd);
        let magnitude = (start.abs() + end.abs()).reduce_max();
        let start = start - origin;
        let end = end - origin;
        let ends = [
            x * start[0] + y * start[1] + z * start[2],
            x * end[0] + y * end[1] + z * end[2],
        ];
        (ends, self.error_bound(magnitude))
    }

    /// Transforms the `active` rays of a packet, with the same result as
    /// [`segment_to_local`](Self::segment_to_local).
    #[inline(always)]
    pub(super) fn packet_to_local<S: Simd>(
        &self,
        simd: S,
        world: &[PacketPoints; 2],
        active: u64,
        local: &mut [PacketPoints; 2],
    ) {
        transform_packet(simd, &self.to_local, world, active, local);
    }

    /// Returns a bound on the sum of both endpoints' errors in local space. `magnitude` is the
    /// largest `|start| + |end|` on any axis in world space.
    #[inline(always)]
    pub(super) fn error_bound<T>(&self, magnitude: T) -> T
    where
        T: Mul<f64, Output = T> + Add<f64, Output = T>,
    {
        magnitude * self.error_bound_per_unit + 2.0 * self.min_error_bound
    }

    /// Transforms a normal to world space by the inverse transpose.
    ///
    /// The result's largest component is ±1, so computing its length cannot overflow or underflow.
    pub(super) fn normal_to_world(&self, local: Vector3<f64>) -> Vector3<f64> {
        // Scale the components to at most 1/4 first, so that a sum of three products cannot
        // overflow.
        let world = self.to_local.linear.tr_mul(&(local / local.amax() / 4.0));
        world / world.amax()
    }

    /// Transforms a normal to world space without rescaling it. Returns `None` if the squared
    /// length of the result could overflow or underflow.
    #[inline(always)]
    pub(super) fn normal_to_world_fast<S: Simd>(
        &self,
        simd: S,
        local: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        let [x, y, z] = self.columns(simd);
        let normal = to_f64x4(simd, local);
        let world = sum_xyz([x * normal, y * normal, z * normal, z * normal]);
        let is_in_range = world.abs().simd_le(MAX_NORMAL_COMPONENT).all_true()
            && world.abs().simd_ge(MIN_NORMAL_COMPONENT).any_true();
        is_in_range.then_some(from_f64x4(world))
    }

    /// Does the same as [`normal_to_world_fast`](Self::normal_to_world_fast) for eight normals, and
    /// returns the lanes whose results are in range.
    #[inline(always)]
    pub(super) fn normals_to_world_fast<S: Simd>(
        &self,
        local: Vector3x8<S>,
    ) -> (Vector3x8<S>, mask64x8<S>) {
        let [x, y, z] = local.into();
        let mut world = [x, y, z];
        let mut is_in_range = mask64x8::splat(x.simd, true);
        for (component, column) in world.iter_mut().zip(&self.to_local.linear.data.0) {
            *component = x * column[0] + y * column[1] + z * column[2];
            is_in_range &= component.abs().simd_le(MAX_NORMAL_COMPONENT);
        }
        let world = world.into();
        (
            world,
            is_in_range & max_abs(world).simd_ge(MIN_NORMAL_COMPONENT),
        )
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
