//! [`Instance`], a geometry placed in the world. Segment queries enter the BLAS here.
//!
//! *Outliers* are the triangles that have an extremely distant corner, or whose coordinates are
//! tiny compared with the rest of their mesh. They have a separate BVH. All other triangles are
//! *inliers*.

use std::sync::Arc;

use fearless_simd::{Level, prelude::*};
use nalgebra::Matrix4;
use osgish_core::Geometry;
use osgish_core::internal::{InverseAffine, PathKey};

use super::local_space::LocalSpace;
use super::traverse::{BlasQuery, intersect_outlier_triangles};
use super::{Blas, BlasPacket, Packet};
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::{dispatch, set_bits};

/// A geometry's BLAS together with the transform from world space to the geometry's local space.
#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) geometry: Geometry,
    pub(crate) blas: Arc<Blas>,
    pub(crate) local_space: LocalSpace,
}

impl Instance {
    /// Creates an instance, building the BLAS if necessary. Returns `None` if nothing can be hit,
    /// because the geometry has no usable triangles or the matrix is not invertible.
    #[inline]
    pub(crate) fn new(geometry: &Geometry, to_world: &Matrix4<f64>) -> Option<Self> {
        let to_local = InverseAffine::new(to_world)?;
        let blas = Blas::get_or_build(geometry);
        let local_space = LocalSpace::new(to_local, blas.inlier_magnitudes());
        (blas.has_inliers() || blas.has_outliers()).then(|| Self {
            geometry: geometry.clone(),
            blas: blas.clone(),
            local_space,
        })
    }

    /// Adds the segment's hits on both outliers and inliers to `collector`, labelled with `path`.
    ///
    /// This does its own SIMD dispatch. Code that is already inside a dispatch calls
    /// [`intersect_extra_trees`](Self::intersect_extra_trees) and then
    /// [`intersect_inliers`](Self::intersect_inliers).
    pub(crate) fn intersect<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if self.intersect_extra_trees(path, segment, collector) {
            dispatch!(Level::new(), simd => self.intersect_inliers(simd, path, segment, collector));
        }
    }

    /// Does the same as [`intersect`](Self::intersect) for the `active` rays of a packet. Returns
    /// the rays that are out of range for a packet, which the caller must trace singly.
    #[inline(always)]
    pub(crate) fn intersect_packet<'a, S: Simd>(
        &'a self,
        simd: S,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
        active: u64,
        memory: &mut BlasPacket,
    ) -> u64 {
        if !self.blas.has_inliers() || self.blas.slivers.is_some() {
            return active;
        }
        let out_of_range = memory.intersect(simd, self, path, packet, active);
        if self.blas.has_outliers() {
            for ray in set_bits(active & !out_of_range) {
                packet.with_ray(ray, |segment, collector| {
                    intersect_outlier_triangles(self, path, segment, collector);
                });
            }
        }
        out_of_range
    }

    /// Adds the segment's hits on the outlier triangles to `collector`, and those on the inliers
    /// too if the mesh has a tree for [slivers](super::slivers). Returns whether the caller still
    /// needs to call [`intersect_inliers`](Self::intersect_inliers).
    #[inline(always)]
    pub(crate) fn intersect_extra_trees<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) -> bool {
        self.blas.is_ordinary() || self.intersect_outliers_and_slivers(path, segment, collector)
    }

    #[inline(never)]
    fn intersect_outliers_and_slivers<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) -> bool {
        if self.blas.has_outliers() {
            intersect_outlier_triangles(self, path, segment, collector);
        }
        if !self.blas.has_inliers() || collector.t_max < 0.0 {
            return false;
        }
        let Some(slivers) = &self.blas.slivers else {
            return true;
        };
        slivers.intersect(self, path, segment, collector);
        false
    }

    /// Adds the segment's hits on the inlier triangles to `collector`, labelled with `path`.
    #[inline(always)]
    pub(crate) fn intersect_inliers<'a, S: Simd>(
        &self,
        simd: S,
        path: &'a PathKey,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        let Some((blas_query, ray)) = BlasQuery::new(simd, self, segment) else {
            return;
        };
        // `black_box` keeps the query in memory. Otherwise the compiler would try to hold its
        // fields in registers throughout the traversal loop, run out of registers, and spill.
        let blas_query = std::hint::black_box(&blas_query);
        blas_query.bvh().traverse_for(
            simd,
            &ray,
            collector,
            #[inline(always)]
            |leaf, collector| {
                let candidates = blas_query.candidate_mask(simd, leaf);
                if candidates != 0 {
                    blas_query.intersect_leaf(simd, leaf, candidates, path, collector);
                }
                candidates != 0
            },
        );
    }
}
