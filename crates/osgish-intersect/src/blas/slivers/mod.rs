//! A second tree for a mesh that has many *slivers*: long, thin triangles, such as those of a fan.
//!
//! AABBs cull diagonal slivers badly. If the surface area heuristic (SAH) shows that an
//! [`OrientedBvh`] is much faster, the BLAS gets one over all its inliers, and segments traverse
//! that tree instead. Other shapes still use the ordinary BVH, which is also the reference in the
//! tests. On a fan of 200,000 triangles, a segment becomes about 50 times as fast.
//!
//! The tree takes at most 90 bytes for each triangle pair or unpaired triangle, on top of the
//! ordinary BVH.

#[cfg(test)]
mod tests;

use fearless_simd::{Level, prelude::*};
use nalgebra::Vector3;
use osgish_core::Geometry;
use osgish_core::internal::{MovedVertices, PathKey, sorted_set};
use smallvec::SmallVec;

use super::leaf::{PAIRS_PER_LEAF, RayShear};
use super::traverse::{MARGIN_ERROR_FACTOR, local_segment};
use super::triangle_pair::TrianglePair;
use super::{Blas, BlasQuery, Instance, TriangleLeaf};
use crate::bvh::{BvhSpace, OrientedBvh, PaddedRay, PrimRef, SahCost, Segment32};
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::dispatch;

/// The ordinary BVH is fast enough if a random ray through it visits at most this many nodes
/// and leaves.
const MIN_VISITS: f64 = 64.0;

/// The factor by which the oriented BVH must lower the SAH cost. Its nodes take longer to test,
/// and a batch traces it one segment at a time.
const MIN_GAIN: f64 = 3.0;

/// A triangle is a sliver if its AABB has this many times its own surface area.
const MIN_SLIVER_RATIO: f64 = 16.0;

/// The approximate number of triangles that are sampled to see whether a mesh has slivers.
const SAMPLE_COUNT: usize = 1024;

/// The oriented BVH over the inliers of a BLAS.
#[derive(Clone, Debug)]
pub(super) struct SliverBvh {
    bvh: OrientedBvh<TriangleLeaf>,
    /// The SAH cost of the ordinary BVH when it was built.
    ordinary_cost: f64,
    /// The index of each triangle's leaf. It is empty until the first refit.
    leaf_of: Vec<Option<u32>>,
}

impl SliverBvh {
    /// Builds the tree over the triangle pairs in `items`, or returns `None` if it does not pay.
    /// `ordinary` is the cost of the ordinary BVH over the same items.
    pub(super) fn build(
        geometry: &Geometry,
        space: &BvhSpace,
        items: &[PrimRef],
        ordinary: SahCost,
    ) -> Option<Box<Self>> {
        let ordinary_cost = ordinary.total_area;
        if items.is_empty() || ordinary_cost <= MIN_VISITS * ordinary.root_area {
            return None;
        }
        let first_triangle = |item: &PrimRef| {
            let corners = geometry.corners_of(TrianglePair::from_bits(item.id()).primitive);
            corners.map(|corner| space.to_bvh_space(corner))
        };

        // Build nothing unless the slivers' own AABBs explain a good part of the cost.
        let stride = (items.len() / SAMPLE_COUNT) | 1;
        let samples = items.iter().step_by(stride).map(first_triangle);
        let sliver_area = samples.filter_map(sliver_aabb_area).sum::<f64>() * stride as f64;
        if MIN_GAIN * sliver_area / (PAIRS_PER_LEAF as f64) < ordinary_cost {
            return None;
        }

        let mut segments: Vec<Segment32> = items
            .iter()
            .map(|item| Segment32::new(longest_edge(first_triangle(item)), item.id()))
            .collect();
        let (bvh, leaf_ranges) = OrientedBvh::build(&mut segments, PAIRS_PER_LEAF);
        let mut slivers = Box::new(Self {
            bvh,
            ordinary_cost,
            leaf_of: Vec::new(),
        });
        for (index, range) in leaf_ranges.into_iter().enumerate() {
            let pairs = segments[range].iter();
            let pairs = pairs.map(|segment| TrianglePair::from_bits(segment.id));
            slivers.set_leaf(index, TriangleLeaf::new(geometry, space, pairs));
        }
        (MIN_GAIN * slivers.bvh.cost() <= ordinary_cost).then_some(slivers)
    }

    /// Returns the memory used in bytes, not counting the map for refitting.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.bvh.bytes()
    }

    /// Rewrites the leaves of some triangles that have changed, while the space of `blas` has not.
    ///
    /// Returns `None` if the tree no longer pays, or if an inlier has no place in it.
    fn refitted(
        mut self: Box<Self>,
        blas: &mut Blas,
        geometry: &Geometry,
        triangles: &[u32],
    ) -> Option<Box<Self>> {
        if self.leaf_of.is_empty() {
            self.leaf_of = vec![None; geometry.triangle_count()];
            for (index, leaf) in (0..).zip(self.bvh.leaves()) {
                for triangle in leaf.triangles() {
                    self.leaf_of[triangle as usize] = Some(index);
                }
            }
        }

        let mut leaves = Vec::new();
        for &triangle in triangles {
            match self.leaf_of[triangle as usize] {
                Some(index) => leaves.push(index),
                None if blas.inlier_corners(geometry, triangle).is_some() => return None,
                None => {}
            }
        }
        for index in sorted_set(leaves) {
            let old_leaf = self.bvh.leaves()[index as usize];
            if old_leaf.pairs().any(|pair| pair.is_torn(geometry)) {
                return None;
            }
            self.set_leaf(index as usize, blas.pack_leaf(geometry, old_leaf.pairs()));
        }
        (self.bvh.cost() <= self.ordinary_cost).then_some(self)
    }

    fn set_leaf(&mut self, index: usize, leaf: TriangleLeaf) {
        // A disabled triangle has a NaN corner, and its other corners may be outliers.
        let triangles = leaf
            .used_lanes()
            .map(|lane| [0, 1, 2].map(|corner| leaf.corner(lane, corner)));
        let corners: SmallVec<[[f32; 3]; 6 * PAIRS_PER_LEAF]> = triangles
            .filter(|corners| corners.iter().all(|[x, _, _]| !x.is_nan()))
            .flatten()
            .collect();
        self.bvh.set_leaf(index, leaf, &corners);
    }

    /// Adds a segment's hits on an instance's inliers to `collector`.
    pub(super) fn intersect<'p>(
        &self,
        instance: &Instance,
        path: &'p PathKey,
        world: &LineSegment,
        collector: &mut HitCollector<'p>,
    ) {
        let space = &instance.blas.space;
        let local = local_segment(instance, world);
        let margin = local.start_error_bound * MARGIN_ERROR_FACTOR;
        // Always clip the ray. The padding of one that starts far away would span many slivers.
        dispatch!(Level::new(), simd => {
            if let Some(ray) = PaddedRay::new_clipped(simd, space, &local.segment, margin) {
                self.traverse(&ray, instance, path, world, collector);
            }
        });
    }

    #[inline(always)]
    fn traverse<'p, S: Simd>(
        &self,
        ray: &PaddedRay<S>,
        instance: &Instance,
        path: &'p PathKey,
        world: &LineSegment,
        collector: &mut HitCollector<'p>,
    ) {
        let simd = ray.origin.simd;
        let Some((blas_query, _)) = BlasQuery::new(simd, instance, world) else {
            return;
        };
        let shear = RayShear::new(ray);
        self.bvh.traverse(
            ray,
            collector.t_max,
            #[inline(always)]
            |leaf| {
                let candidates = leaf.candidate_mask(simd, &shear);
                if candidates == 0 {
                    return None;
                }
                blas_query.intersect_leaf(simd, leaf, candidates, path, collector);
                Some(collector.t_max)
            },
        );
    }
}

impl Blas {
    /// Updates the tree for slivers, if there is one, after the given triangles have changed.
    ///
    /// After a full refit the tree is dropped, until the BLAS is next rebuilt. Fitting new OBBs in
    /// every frame would take many times as long as the rest of the refit.
    pub(super) fn refit_slivers(
        &mut self,
        geometry: &Geometry,
        moved: &MovedVertices,
        triangles: &[u32],
    ) {
        if let (Some(slivers), MovedVertices::Few { .. }) = (self.slivers.take(), moved) {
            self.slivers = slivers.refitted(self, geometry, triangles);
        }
    }
}

/// Returns half the surface area of a triangle's AABB, if the triangle is a sliver.
fn sliver_aabb_area([a, b, c]: [Vector3<f64>; 3]) -> Option<f64> {
    let size = a.sup(&b).sup(&c) - a.inf(&b).inf(&c);
    let half_area = size.dot(&size.yzx());
    let triangle_area = (b - a).cross(&(c - a)).norm() / 2.0;
    (half_area >= MIN_SLIVER_RATIO * triangle_area).then_some(half_area)
}

fn longest_edge([a, b, c]: [Vector3<f64>; 3]) -> [Vector3<f32>; 2] {
    let length = |[start, end]: [Vector3<f64>; 2]| (end - start).norm_squared();
    let mut longest = [a, b];
    for edge in [[b, c], [c, a]] {
        if length(edge) > length(longest) {
            longest = edge;
        }
    }
    longest.map(Vector3::cast)
}
