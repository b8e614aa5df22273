//! Counts the signed crossings of an instance by the ray that goes from a point along +z.
//!
//! The count is exact for the world-space corners that every other query sees. The point is never
//! rounded: the corners are transformed instead. An `f32` filter in local space decides nearly all
//! points first, and gives up if any rounding could change the count.

use std::ops::ControlFlow;

use fearless_simd::{Level, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::internal::{linear_part, transform_point};
use osgish_core::{BoundingBox, Flow, PrimitiveKind};

use super::Shells;
use super::predicates::crossing;
use crate::blas::{Blas, ShapeQuery};
use crate::bvh::UpwardRay;
use crate::intersector::{Candidate, Intersector};
use crate::simd::{dispatch, set_bits};

/// A bound on the rounding error of a transformed point, as a fraction of the terms summed.
const TRANSFORM_ERROR: f64 = 8.0 * f64::EPSILON;

/// The sums of a ray's signed crossings. Leaving through a front face counts 1, and entering −1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Crossings {
    /// The sum over the closed shells, which is their winding number.
    pub(crate) closed: i32,
    /// The sum over the open shells.
    pub(crate) open: i32,
}

impl Crossings {
    #[inline(always)]
    fn add(&mut self, shells: &Shells, triangle: u32, sign: i32) {
        let weight = shells.weight(triangle);
        self.closed += sign * i32::from(weight.closed);
        self.open += sign * i32::from(weight.open);
    }
}

impl ShapeQuery<'_> {
    /// Returns the crossings of the ray from a world-space point, or `None` if the point lies on a
    /// triangle. `blas` must be the geometry's.
    #[inline(always)]
    pub(crate) fn crossings(
        &self,
        level: Level,
        blas: &Blas,
        point: Point3<f64>,
    ) -> Option<Crossings> {
        let shells = blas.shells(self.geometry);
        let filtered = dispatch!(level, simd => self.filter_crossings(simd, blas, shells, point));
        filtered.or_else(|| self.exact_crossings(shells, point))
    }

    /// Returns the crossings if `f32` arithmetic in local space can prove them.
    #[inline(always)]
    pub(super) fn filter_crossings<S: Simd>(
        &self,
        simd: S,
        blas: &Blas,
        shells: &Shells,
        point: Point3<f64>,
    ) -> Option<Crossings> {
        // Any ray serves for closed shells, but the terms of a boundary assume the world's +z.
        let up = self.to_world.column(2);
        let has_same_up = up.x == 0.0 && up.y == 0.0 && up.z > 0.0;
        if blas.has_outliers() || !(shells.is_closed() || has_same_up) {
            return None;
        }
        let (local_point, error) = self.local_point(blas, point);
        let ray = UpwardRay::new(local_point, error, &blas.space)?;

        let mut crossings = Crossings::default();
        let outcome = blas.bvh().traverse_upward(
            simd,
            &ray,
            #[inline(always)]
            |leaf| {
                let Some([exits, entries]) = leaf.crossings(simd, &ray) else {
                    return ControlFlow::Break(());
                };
                if shells.is_plain() {
                    crossings.closed += exits.count_ones() as i32 - entries.count_ones() as i32;
                } else {
                    for lane in set_bits(exits | entries) {
                        let sign = 2 * (exits >> lane & 1) as i32 - 1;
                        crossings.add(shells, leaf.primitive(lane), sign);
                    }
                }
                ControlFlow::Continue(())
            },
        );
        outcome.is_continue().then_some(crossings)
    }

    /// Transforms a point to local space. Also returns a bound on the error of its offset from any
    /// corner, which includes the rounding of that corner in world space.
    #[inline(always)]
    fn local_point(&self, blas: &Blas, point: Point3<f64>) -> (Point3<f64>, f64) {
        let Some(to_local) = &self.to_local else {
            return (point, 0.0);
        };
        let local_point = to_local.point(point);
        let residual = (transform_point(self.to_world, local_point) - point).abs();
        let local_terms = local_point.coords.abs() + blas.inlier_magnitudes();
        let terms: Vector3<f64> =
            linear_part(self.to_world).abs() * local_terms + to_local.world_origin.coords.abs();
        let error = to_local.linear.abs() * (residual + terms * TRANSFORM_ERROR);
        (local_point, 2.0 * error.sum())
    }

    #[inline(never)]
    pub(super) fn exact_crossings(&self, shells: &Shells, point: Point3<f64>) -> Option<Crossings> {
        let mut counter = CrossingCounter {
            point,
            shells,
            crossings: Crossings::default(),
            is_on_surface: false,
        };
        _ = self.traverse(&mut counter);
        if counter.is_on_surface {
            return None;
        }
        _ = self.test_outliers(&mut counter, PrimitiveKind::Triangle, &shells.collinear);
        Some(counter.crossings)
    }
}

struct CrossingCounter<'a> {
    point: Point3<f64>,
    shells: &'a Shells,
    crossings: Crossings,
    is_on_surface: bool,
}

impl Intersector for CrossingCounter<'_> {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        UpwardRay::meets(self.point, bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        match crossing(candidate.corners, self.point) {
            Some(0) => {}
            Some(sign) => {
                let sign = sign * candidate.instance.handedness as i32;
                self.crossings.add(self.shells, candidate.primitive, sign);
            }
            None => self.is_on_surface = true,
        }
        Flow::Continue
    }
}
