//! Finds the triangle of one instance that is closest to a point, culling in `f32`.
//!
//! The traversal shrinks its radius by each leaf's upper bounds, and only notes the leaf's lower
//! bounds. The `f64` test then runs on the few triangles whose lower bounds are still within the
//! radius: nearly always just the closest triangle and those that tie with it. That takes half the
//! time of the plain twin, [`ShapeQuery::traverse`], or less.
//!
//! A point *touches* a triangle if their distance is mostly rounding error. If it touches several,
//! the winner can depend on the order of the tests, so the plain twin decides.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use fearless_simd::{Level, f32x8, f64x4, prelude::*, u32x8};
use nalgebra::{Point3, Vector3};
use osgish_core::PrimitiveKind;

use super::leaf::LANES;
use super::{Blas, ShapeQuery, TriangleLeaf};
use crate::bvh::BvhPoint;
use crate::hit::Faces;
use crate::intersector::{Candidate, Intersector};
use crate::simd::{call_outlined, dispatch, fast_min};
use crate::triangle::distance::ClosestPoints;
use crate::triangle::distance_simd::closest_to_origin;
use crate::triangle::oversized::robust_closest_to_point;
use crate::triangle::vectors::Vectors;

/// The number of leaves that can wait for the `f64` test. Their lanes fill a 64-bit mask.
const MAX_PENDING_LEAVES: usize = u64::BITS as usize / LANES;

/// The distance within which a point touches a triangle, as a fraction of a corner's distance.
const TOUCH_RATIO: f64 = 1e-7;

/// An intersector that looks for the triangle closest to a point. Its priorities are squared
/// distances from that point.
pub(crate) trait ClosestPointShape: Intersector {
    fn point(&self) -> Point3<f64>;

    /// Does the same as [`Intersector::test_primitive`], given the triangle's closest point.
    fn test_closest(&mut self, candidate: &Candidate<'_>, closest: ClosestPoints);
}

/// The leaves that wait for the `f64` test.
struct PendingLeaves<'a, S: Simd> {
    leaves: [&'a TriangleLeaf; MAX_PENDING_LEAVES],
    /// The lower bounds on the squared distances of each leaf's triangles.
    lower_bounds: [f32x8<S>; MAX_PENDING_LEAVES],
    len: usize,
}

impl ShapeQuery<'_> {
    /// Finds the same triangle as [`traverse`](Self::traverse), and passes the shape few others.
    #[inline(always)]
    pub(crate) fn find_closest(&self, level: Level, shape: &mut impl ClosestPointShape) {
        dispatch!(level, simd => self.find_closest_simd(simd, shape));
    }

    #[inline(always)]
    fn find_closest_simd<S: Simd>(&self, simd: S, shape: &mut impl ClosestPointShape) {
        let blas: &Blas = Blas::get_or_build(self.geometry);
        let bvh = blas.bvh();
        let transform = self
            .to_local
            .as_ref()
            .map(|inverse| (self.to_world, inverse));
        let point = BvhPoint::new(shape.point(), &blas.space, bvh.leaves.len(), transform);
        // A back face does not count, so its distance must not shrink the search radius.
        let (Some(point), Some(first_leaf), Faces::Both) = (point, bvh.leaves.first(), self.faces)
        else {
            _ = self.traverse(shape);
            return;
        };

        let mut pending = PendingLeaves {
            leaves: [first_leaf; _],
            lower_bounds: [f32x8::splat(simd, 0.0); _],
            len: 0,
        };
        let mut outcome = ControlFlow::Continue(());
        let radius_squared = bvh.traverse_near(
            simd,
            &point,
            point.radius_squared(shape.cutoff()),
            #[inline(always)]
            |leaf, radius_squared| {
                let [lower, upper] = leaf.distance_bounds(simd, &point);
                // As unsigned integers, positive floats keep their order, and NaN comes last.
                let lowest = f32::from_bits(upper.bitcast::<u32x8<S>>().reduce_min());
                let radius_squared = fast_min(lowest, radius_squared);
                pending.push(leaf, lower);
                if pending.len < MAX_PENDING_LEAVES {
                    return radius_squared;
                }
                let candidates = pending.take_candidates(radius_squared);
                outcome = self.test_candidates(simd, blas, &pending, candidates, shape);
                if outcome.is_break() {
                    return f32::NEG_INFINITY;
                }
                fast_min(point.radius_squared(shape.cutoff()), radius_squared)
            },
        );

        let candidates = pending.take_candidates(radius_squared);
        if candidates.is_power_of_two() {
            let (leaf, lane) = pending.triangle(candidates.trailing_zeros());
            call_outlined(
                simd,
                #[inline(always)]
                || shape.test_primitive(&self.triangle(blas, leaf, lane)),
            );
        } else if outcome.is_break()
            || self
                .test_candidates(simd, blas, &pending, candidates, shape)
                .is_break()
        {
            _ = self.traverse(shape);
            return;
        }
        if blas.has_outliers() {
            _ = self.test_outliers(shape, PrimitiveKind::Triangle, &blas.outliers);
        }
    }

    /// Tests the pending triangles that have a bit in `candidates`. Returns `Break` if the point
    /// touches one of them.
    #[inline(always)]
    fn test_candidates<S: Simd>(
        &self,
        simd: S,
        blas: &Blas,
        pending: &PendingLeaves<'_, S>,
        mut candidates: u64,
        shape: &mut impl ClosestPointShape,
    ) -> ControlFlow<()> {
        while candidates != 0 {
            // Take four candidates. If there are fewer, repeat the first.
            let first = pending.triangle(candidates.trailing_zeros());
            let mut triangles = [first; 4];
            for triangle in &mut triangles {
                let next = pending.triangle(candidates.trailing_zeros());
                *triangle = select_unpredictable(candidates == 0, first, next);
                candidates &= candidates.wrapping_sub(1);
            }
            call_outlined(
                simd,
                #[inline(always)]
                || self.test_four(simd, blas, &triangles, shape),
            )?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    pub(super) fn triangle(&self, blas: &Blas, leaf: &TriangleLeaf, lane: usize) -> Candidate<'_> {
        let corners = blas.corners(self.geometry, leaf, lane);
        self.candidate(PrimitiveKind::Triangle, leaf.primitive(lane), corners)
    }

    /// Passes the closest of four triangles to the shape. Each is given by its leaf and its lane.
    #[inline(always)]
    fn test_four<S: Simd>(
        &self,
        simd: S,
        blas: &Blas,
        triangles: &[(&TriangleLeaf, usize); 4],
        shape: &mut impl ClosestPointShape,
    ) -> ControlFlow<()> {
        let primitives = triangles.map(|(leaf, lane)| leaf.primitive(lane));
        let corners = self.world_corners(simd, blas, triangles);
        let point = shape.point();
        let origin = splat(simd, point.coords);
        let [a, b, c] = corners;
        let Some(offsets) = closest_to_origin([a - origin, b - origin, c - origin]) else {
            return self.test_singly(blas, triangles, shape);
        };

        // Among the nearest triangles, the lowest primitive index wins. Comparing packed keys
        // avoids unpredictable branches.
        let distances_squared = offsets.dot(offsets);
        let nearest = distances_squared.simd_eq(distances_squared.reduce_min());
        let nearest = nearest.to_bitmask();
        let mut winner = u64::MAX;
        for (index, primitive) in (0..).zip(primitives) {
            let is_farther = !nearest >> index & 1;
            winner = winner.min(is_farther << 34 | u64::from(primitive) << 2 | index);
        }

        let index = winner as usize % 4;
        let extract = |vectors: &Vectors<f64x4<S>>| {
            Vector3::new(vectors.x[index], vectors.y[index], vectors.z[index])
        };
        let offset = extract(&offsets);
        let candidate = Candidate {
            instance: &self.instance,
            kind: PrimitiveKind::Triangle,
            primitive: (winner >> 2) as u32,
            corners: [extract(&a).into(), extract(&b).into(), extract(&c).into()],
        };
        let closest = ClosestPoints {
            on_triangle: point + offset,
            to_segment: -offset,
        };
        shape.test_closest(&candidate, closest);
        ControlFlow::Continue(())
    }

    /// Returns the first, second and third corners of four triangles.
    #[inline(always)]
    fn world_corners<S: Simd>(
        &self,
        simd: S,
        blas: &Blas,
        triangles: &[(&TriangleLeaf, usize); 4],
    ) -> [Vectors<f64x4<S>>; 3] {
        let [p, q, r, s] = *triangles;
        let p = blas.corners(self.geometry, p.0, p.1);
        let q = blas.corners(self.geometry, q.0, q.1);
        let r = blas.corners(self.geometry, r.0, r.1);
        let s = blas.corners(self.geometry, s.0, s.1);
        let mut corners = [splat(simd, Vector3::zeros()); 3];
        for (index, corner) in corners.iter_mut().enumerate() {
            let [p, q, r, s] = [p[index], q[index], r[index], s[index]];
            *corner = Vectors {
                x: [p.x, q.x, r.x, s.x].simd_into(simd),
                y: [p.y, q.y, r.y, s.y].simd_into(simd),
                z: [p.z, q.z, r.z, s.z].simd_into(simd),
            };
        }
        if self.to_local.is_some() {
            // This rounds as `transform_point` does.
            let [x, y, z, origin] = [0, 1, 2, 3].map(|index| self.to_world.column(index).xyz());
            for corner in &mut corners {
                *corner = splat(simd, x) * corner.x
                    + splat(simd, y) * corner.y
                    + splat(simd, z) * corner.z
                    + splat(simd, origin);
            }
        }
        corners
    }

    /// Does the work of [`test_four`](Self::test_four) for triangles that may be oversized.
    #[cold]
    #[inline(never)]
    fn test_singly(
        &self,
        blas: &Blas,
        triangles: &[(&TriangleLeaf, usize); 4],
        shape: &mut impl ClosestPointShape,
    ) -> ControlFlow<()> {
        let point = shape.point();
        for &(leaf, lane) in triangles {
            let candidate = self.triangle(blas, leaf, lane);
            let corners = &candidate.corners;
            if let Some(closest) = robust_closest_to_point(corners, point, shape.cutoff()) {
                let distance = closest.to_segment.amax();
                if corners
                    .iter()
                    .any(|corner| distance < TOUCH_RATIO * (corner - point).amax())
                {
                    return ControlFlow::Break(());
                }
                shape.test_closest(&candidate, closest);
            }
        }
        ControlFlow::Continue(())
    }
}

impl<'a, S: Simd> PendingLeaves<'a, S> {
    #[inline(always)]
    fn push(&mut self, leaf: &'a TriangleLeaf, lower_bounds: f32x8<S>) {
        self.leaves[self.len] = leaf;
        self.lower_bounds[self.len] = lower_bounds;
        self.len += 1;
    }

    /// Returns the leaf and the lane for a bit of [`take_candidates`](Self::take_candidates).
    #[inline(always)]
    fn triangle(&self, bit: u32) -> (&'a TriangleLeaf, usize) {
        let bit = bit as usize;
        (self.leaves[bit / LANES % MAX_PENDING_LEAVES], bit % LANES)
    }

    /// Empties the list, and returns a bit for each triangle that may be within the search radius.
    #[inline(always)]
    fn take_candidates(&mut self, radius_squared: f32) -> u64 {
        let mut candidates = 0;
        for (index, lower) in self.lower_bounds[..self.len].iter().enumerate() {
            candidates |= lower.simd_le(radius_squared).to_bitmask() << (index * LANES);
        }
        self.len = 0;
        candidates
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, vector: Vector3<f64>) -> Vectors<f64x4<S>> {
    Vectors {
        x: f64x4::splat(simd, vector.x),
        y: f64x4::splat(simd, vector.y),
        z: f64x4::splat(simd, vector.z),
    }
}
