use fearless_simd::{f64x4, prelude::*};
use osgish_core::internal::PathKey;

use super::leaf::RayShear;
use super::{Instance, TriangleLeaf};
use crate::bvh::{Bvh, PacketPoints, PaddedRay, RayPacket, TraversalRay};
use crate::hit::Faces;
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::{set_bits, to_f64x4};
use crate::triangle::moller_trumbore::{self, FastTest};
use crate::triangle::plucker::{MAX_MESH_MAGNITUDE_RATIO, PluckerRay};
use crate::triangle::watertight::WatertightRay;
use crate::triangle::{LocalSegment, SEAM_ERROR_FACTOR, TriangleHit};

/// How many slacks from a triangle's box a segment may pass and still need the test.
const MARGIN_ERROR_FACTOR: f64 = 4.0 * SEAM_ERROR_FACTOR;

/// A segment on its way through an instance.
pub(crate) struct BlasQuery<'a> {
    instance: &'a Instance,
    world: &'a LineSegment,
    local_ends: [[f64; 4]; 2],
    /// No less than the rounding error of those.
    error_bound: f64,
    shear: RayShear,
}

impl<'a> BlasQuery<'a> {
    /// `None` if the segment comes nowhere near.
    #[inline(always)]
    pub(crate) fn new<S: Simd>(
        simd: S,
        instance: &'a Instance,
        world: &'a LineSegment,
    ) -> Option<(Self, TraversalRay)> {
        let space = &instance.blas.space;
        let (ends, error_bound) = instance.local_space.segment_to_local_fast(simd, world);
        let line = match PaddedRay::try_new_fast(space, ends, MARGIN_ERROR_FACTOR * error_bound) {
            Some(line) => line,
            None => {
                let local = local_segment(instance, world);
                let margin = local.start_error_bound * MARGIN_ERROR_FACTOR;
                PaddedRay::new_clipped(simd, space, &local.segment, margin)?
            }
        };
        let search = Self {
            instance,
            world,
            local_ends: [*ends[0], *ends[1]],
            error_bound,
            shear: RayShear::new(&line),
        };
        Some((search, TraversalRay::new(&line)))
    }

    /// The way in for a packet whose segments are no greater than `size`, unless one is not ordinary.
    #[inline(always)]
    pub(crate) fn prepare_packet<S: Simd>(
        simd: S,
        instance: &'a Instance,
        world: &[PacketPoints; 2],
        size: f64,
    ) -> Option<(Bvh<'a, TriangleLeaf>, RayPacket<S>)> {
        let (ends, error_bound) = instance.local_space.packet_to_local(world, size);
        let packet = RayPacket::try_new(
            simd,
            &instance.blas.space,
            &ends,
            MARGIN_ERROR_FACTOR * error_bound,
        )?;
        Some((instance.blas.bvh(), packet))
    }

    #[inline(always)]
    pub(crate) fn bvh(&self) -> Bvh<'a, TriangleLeaf> {
        self.instance.blas.bvh()
    }

    /// The lanes of a leaf that are worth a test in `f64`.
    #[inline(always)]
    pub(crate) fn candidate_mask<S: Simd>(&self, simd: S, leaf: &TriangleLeaf) -> u64 {
        leaf.candidate_mask(simd, &self.shear)
    }

    /// Adds those that the segment crosses to `collector`.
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
            let (primitive, [start, end]) = (leaf.primitive(lane), self.local_ends);
            let ends = [start.simd_into(simd), end.simd_into(simd)];
            match moller_trumbore::intersect(
                ends,
                self.error_bound,
                self.corners(simd, leaf, lane),
                primitive,
            ) {
                FastTest::Hit(triangle_hit) => {
                    match self
                        .instance
                        .local_space
                        .normal_to_world_fast(simd, triangle_hit.normal)
                    {
                        Some(normal) => keep(
                            TriangleHit {
                                normal,
                                ..triangle_hit
                            },
                            self.world,
                            path,
                            collector,
                        ),
                        None => self.intersect_watertight(primitive, path, collector),
                    }
                }
                FastTest::Miss => {}
                FastTest::Uncertain => self.intersect_watertight(primitive, path, collector),
            }
        }
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, leaf: &TriangleLeaf, lane: usize) -> [f64x4<S>; 3] {
        let Instance { blas, geometry, .. } = self.instance;
        if blas.has_exact_vertices {
            let a = blas.space.to_source_space_simd(simd, leaf.corner(lane, 0));
            let b = blas.space.to_source_space_simd(simd, leaf.corner(lane, 1));
            let c = blas.space.to_source_space_simd(simd, leaf.corner(lane, 2));
            [a, b, c]
        } else {
            let [a, b, c] = geometry.corners_of(leaf.primitive(lane)).map(|p| p.coords);
            [to_f64x4(simd, a), to_f64x4(simd, b), to_f64x4(simd, c)]
        }
    }

    #[cold]
    #[inline(never)]
    fn intersect_watertight<'p>(
        &self,
        primitive: u32,
        path: &'p PathKey,
        collector: &mut HitCollector<'p>,
    ) {
        let corners = self.instance.geometry.corners_of(primitive);
        let local = local_segment(self.instance, self.world);
        let LineSegment { start, end } = local.segment;
        let magnitude = start.coords.amax().max(end.coords.amax());
        let mesh_magnitude = self.instance.blas.inlier_magnitudes().max();
        // Under a runaway scale, the mesh's tolerance can be longer than the whole segment.
        let triangle_hit = if MAX_MESH_MAGNITUDE_RATIO * magnitude < mesh_magnitude {
            let local = self.instance.local_space.segment_to_local(self.world, 0.0);
            PluckerRay::new(&local, 0.0).intersect(&corners, primitive)
        } else {
            WatertightRay::new(&local).intersect(&corners, primitive)
        };
        if let Some(triangle_hit) = triangle_hit {
            let normal = self
                .instance
                .local_space
                .normal_to_world(triangle_hit.normal);
            keep(
                TriangleHit {
                    normal,
                    ..triangle_hit
                },
                self.world,
                path,
                collector,
            );
        }
    }
}

/// Adds a segment's crossings of an instance's outlying triangles to `collector`.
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
    let test = PluckerRay::new(&local, instance.blas.inlier_magnitudes().max());
    instance
        .blas
        .outliers
        .traverse(&test.slab_ray, collector.t_max, |primitive, _| {
            if let Some(triangle_hit) =
                test.intersect(&instance.geometry.corners_of(primitive), primitive)
            {
                let normal = instance.local_space.normal_to_world(triangle_hit.normal);
                keep(
                    TriangleHit {
                        normal,
                        ..triangle_hit
                    },
                    world,
                    path,
                    collector,
                );
            }
            collector.t_max
        });
}

/// Adds a crossing whose normal is in the world, if its face counts.
#[inline(always)]
fn keep<'p>(
    triangle_hit: TriangleHit,
    world: &LineSegment,
    path: &'p PathKey,
    collector: &mut HitCollector<'p>,
) {
    if collector.faces == Faces::Both || triangle_hit.normal.dot(&world.direction()) < 0.0 {
        collector.add(triangle_hit, path);
    }
}

fn local_segment(instance: &Instance, world: &LineSegment) -> LocalSegment {
    let mesh_magnitude = instance.blas.inlier_magnitudes().max();
    instance.local_space.segment_to_local(world, mesh_magnitude)
}
