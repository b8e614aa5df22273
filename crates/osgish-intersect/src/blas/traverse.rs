//! Intersection of one segment with the triangles in the leaves of a mesh's BVH (its BLAS).
//!
//! A triangle is an *outlier* if it has a corner extremely far from the rest of the mesh, or if its
//! coordinates are tiny compared with the mesh's. Outliers have a separate BVH. All other triangles
//! are *inliers*.

use fearless_simd::{f64x4, prelude::*};
use osgish_core::internal::PathKey;

use super::leaf::RayShear;
use super::{Instance, TriangleLeaf};
use crate::bvh::{Bvh, PaddedRay, TraversalRay};
use crate::hit::Faces;
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::{set_bits, to_f64x4};
use crate::triangle::moller_trumbore::{self, FastTest};
use crate::triangle::plucker::{MAX_MESH_MAGNITUDE_RATIO, PluckerRay};
use crate::triangle::watertight::WatertightRay;
use crate::triangle::{LocalSegment, SEAM_ERROR_FACTOR, TriangleHit};

/// The ratio of a ray's *margin* to the bound on the ray's rounding error. Traversal of the BLAS
/// still visits an AABB that the ray misses by no more than the margin. The margin is needed
/// because a triangle test can accept a segment that passes slightly outside the triangle's AABB,
/// and traversal must not cull such a triangle.
pub(super) const MARGIN_ERROR_FACTOR: f64 = 4.0 * SEAM_ERROR_FACTOR;

/// A segment prepared for intersection with the inlier triangles of one instance.
pub(crate) struct BlasQuery<'a> {
    instance: &'a Instance,
    world: &'a LineSegment,
    /// The segment's start and end in the geometry's local space.
    local_ends: [[f64; 4]; 2],
    /// An upper bound on the rounding error of `local_ends`.
    error_bound: f64,
    shear: RayShear,
}

impl<'a> BlasQuery<'a> {
    /// Transforms a world-space segment to an instance's local space, and returns the query and the
    /// ray with which to traverse [`bvh`](Self::bvh). Returns `None` if the segment certainly
    /// misses.
    #[inline(always)]
    pub(crate) fn new<S: Simd>(
        simd: S,
        instance: &'a Instance,
        world: &'a LineSegment,
    ) -> Option<(Self, TraversalRay)> {
        let space = &instance.blas.space;
        let (ends, error_bound) = instance.local_space.segment_to_local_fast(simd, world);
        let ray = match PaddedRay::try_new_fast(space, ends, MARGIN_ERROR_FACTOR * error_bound) {
            Some(ray) => ray,
            None => {
                let local = local_segment(instance, world);
                let margin = local.start_error_bound * MARGIN_ERROR_FACTOR;
                PaddedRay::new_clipped(simd, space, &local.segment, margin)?
            }
        };
        let query = Self {
            instance,
            world,
            local_ends: [*ends[0], *ends[1]],
            error_bound,
            shear: RayShear::new(&ray),
        };
        Some((query, TraversalRay::new(&ray)))
    }

    #[inline(always)]
    pub(crate) fn bvh(&self) -> Bvh<'a, TriangleLeaf> {
        self.instance.blas.bvh()
    }

    /// Returns a bit for each triangle of a leaf that passes the conservative `f32` test.
    #[inline(always)]
    pub(crate) fn candidate_mask<S: Simd>(&self, simd: S, leaf: &TriangleLeaf) -> u64 {
        leaf.candidate_mask(simd, &self.shear)
    }

    /// Runs the `f64` test on each triangle whose bit is set in `candidates`, and adds the hits to
    /// `collector`.
    #[inline(always)]
    pub(crate) fn intersect_leaf<'p, S: Simd>(
        &self,
        simd: S,
        leaf: &TriangleLeaf,
        candidates: u64,
        path: &'p PathKey,
        collector: &mut HitCollector<'p>,
    ) {
        for lane in set_bits(candidates) {
            let primitive = leaf.primitive(lane);
            let [start, end] = self.local_ends;
            let ends = [start.simd_into(simd), end.simd_into(simd)];
            let corners = self.corners(simd, leaf, lane);
            match moller_trumbore::intersect(ends, self.error_bound, corners, primitive) {
                FastTest::Hit(hit) => {
                    let local_space = &self.instance.local_space;
                    match local_space.normal_to_world_fast(simd, hit.normal) {
                        Some(normal) => {
                            add_hit(TriangleHit { normal, ..hit }, self.world, path, collector)
                        }
                        None => intersect_watertight(
                            self.instance,
                            self.world,
                            primitive,
                            path,
                            collector,
                        ),
                    }
                }
                FastTest::Miss => {}
                FastTest::Uncertain => {
                    intersect_watertight(self.instance, self.world, primitive, path, collector)
                }
            }
        }
    }

    /// The SIMD version of [`Blas::corners`](super::Blas::corners).
    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, leaf: &TriangleLeaf, lane: usize) -> [f64x4<S>; 3] {
        let Instance { blas, geometry, .. } = self.instance;
        if blas.has_exact_vertices {
            let a = blas.space.to_source_space_simd(simd, leaf.corner(lane, 0));
            let b = blas.space.to_source_space_simd(simd, leaf.corner(lane, 1));
            let c = blas.space.to_source_space_simd(simd, leaf.corner(lane, 2));
            [a, b, c]
        } else {
            let [a, b, c] = geometry
                .corners_of(leaf.primitive(lane))
                .map(|corner| corner.coords);
            [to_f64x4(simd, a), to_f64x4(simd, b), to_f64x4(simd, c)]
        }
    }
}

/// Runs the slow, robust test on a triangle that the fast path could not resolve.
#[cold]
#[inline(never)]
pub(super) fn intersect_watertight<'p>(
    instance: &Instance,
    world: &LineSegment,
    primitive: u32,
    path: &'p PathKey,
    collector: &mut HitCollector<'p>,
) {
    let corners = instance.geometry.corners_of(primitive);
    let local = local_segment(instance, world);
    let LineSegment { start, end } = local.segment;
    let magnitude = start.coords.amax().max(end.coords.amax());
    let mesh_magnitude = instance.blas.inlier_magnitudes().max();

    // If the instance is scaled up enormously, the segment is tiny in local space, and can be
    // shorter than the mesh's rounding error. The Plücker test handles that case, because its
    // error bound does not depend on the size of the mesh.
    let hit = if MAX_MESH_MAGNITUDE_RATIO * magnitude < mesh_magnitude {
        let local = instance.local_space.segment_to_local(world, 0.0);
        PluckerRay::new(&local, 0.0).intersect(&corners, primitive)
    } else {
        WatertightRay::new(&local).intersect(&corners, primitive)
    };
    if let Some(hit) = hit {
        let normal = instance.local_space.normal_to_world(hit.normal);
        add_hit(TriangleHit { normal, ..hit }, world, path, collector);
    }
}

/// Adds a segment's hits on an instance's outlier triangles to `collector`.
#[inline(never)]
pub(crate) fn intersect_outlier_triangles<'p>(
    instance: &Instance,
    path: &'p PathKey,
    world: &LineSegment,
    collector: &mut HitCollector<'p>,
) {
    let local = instance.local_space.segment_to_local(world, 0.0);
    if !local.segment.can_hit() {
        return;
    }

    let ray = PluckerRay::new(&local, instance.blas.inlier_magnitudes().max());
    let outliers = &instance.blas.outliers;
    outliers.traverse(&ray.slab_ray, collector.t_max, |primitive, _| {
        let corners = instance.geometry.corners_of(primitive);
        if let Some(hit) = ray.intersect(&corners, primitive) {
            let normal = instance.local_space.normal_to_world(hit.normal);
            add_hit(TriangleHit { normal, ..hit }, world, path, collector);
        }
        collector.t_max
    });
}

/// Adds a hit to `collector`, unless back-face culling rejects it. The normal is in world space.
#[inline(always)]
pub(super) fn add_hit<'p>(
    hit: TriangleHit,
    world: &LineSegment,
    path: &'p PathKey,
    collector: &mut HitCollector<'p>,
) {
    if collector.faces == Faces::Both || hit.normal.dot(&world.direction()) < 0.0 {
        collector.add(hit, path);
    }
}

/// Transforms a segment to an instance's local space. The result's error bounds are valid for tests
/// against the instance's inliers.
pub(super) fn local_segment(instance: &Instance, world: &LineSegment) -> LocalSegment {
    let mesh_magnitude = instance.blas.inlier_magnitudes().max();
    instance.local_space.segment_to_local(world, mesh_magnitude)
}
