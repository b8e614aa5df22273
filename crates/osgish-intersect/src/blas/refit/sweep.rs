//! Rewrites all the leaves of a BLAS in one streaming SIMD pass, after most vertices have moved.
//!
//! The pass handles only the ordinary case, in which every triangle of a leaf is clearly an inlier
//! with an area. It leaves each doubtful leaf to the exact code in the parent module.

use fearless_simd::{Level, prelude::*};
use osgish_core::Geometry;

use super::{NO_LEAF, RefitMaps};
use crate::blas::Blas;
use crate::blas::leaf::LeafVertices;
use crate::bvh::Aabb32;
use crate::simd::{dispatch, to_f64x4};
use crate::triangle::plucker::MAX_MESH_MAGNITUDE_RATIO;

/// A triangle is doubtful if its area, divided by the length of its edges, is below this width in
/// BVH space.
///
/// Rounding to `f32` gives a degenerate triangle a width of less than 2⁻¹⁹. An outlier with tiny
/// coordinates has edges of at most `8 / MAX_MESH_MAGNITUDE_RATIO` on each axis, and the width is
/// summed over three axes.
const MIN_WIDTH: f32 = (32.0 / MAX_MESH_MAGNITUDE_RATIO) as f32;

/// In a mesh that is smaller than this, an area can underflow in `f64` although it does not in BVH
/// space. Every triangle of such a mesh is doubtful.
const MIN_MESH_SIZE: f64 = 1e-100;

/// The tables that drive the pass.
#[derive(Clone, Debug)]
pub(super) struct Sweep {
    /// The vertices that each leaf stores.
    leaves: Vec<LeafVertices>,
    /// The pairs of vertices that a leaf stores as one, because their positions were equal. Each
    /// comes with the index of that leaf.
    welds: Vec<(u32, [u32; 2])>,
    /// The triangles that are in no leaf.
    laneless: Vec<u32>,
    /// The vertices in BVH space, with NaN for an outlier. Keeping the buffer saves allocating it
    /// in every frame.
    points: Vec<[f32; 4]>,
}

impl Blas {
    /// Rewrites every leaf and refits every node. Returns the triangles that remain to be settled.
    pub(super) fn sweep(&mut self, geometry: &Geometry, maps: &mut RefitMaps) -> Vec<u32> {
        let sweep = maps
            .sweep
            .get_or_insert_with(|| Sweep::new(self, geometry, &maps.leaf_of));
        let mut doubtful_leaves = dispatch!(Level::new(), simd => {
            self.convert_vertices(simd, geometry, &mut sweep.points);
            self.rewrite_leaves(simd, sweep)
        });

        let is_torn = |[a, b]: [u32; 2]| geometry.vertex(a) != geometry.vertex(b);
        let torn = sweep.welds.iter().filter(|&&(_, weld)| is_torn(weld));
        doubtful_leaves.extend(torn.map(|&(leaf, _)| leaf as usize));
        let leaves = self.triangles.leaves();
        let doubtful = doubtful_leaves.into_iter().map(|index| &leaves[index]);
        let triangles = doubtful.flat_map(|leaf| leaf.triangles());
        triangles.chain(sweep.laneless.iter().copied()).collect()
    }

    /// Converts the vertices to BVH space, and notes whether that is exact.
    #[inline(always)]
    fn convert_vertices<S: Simd>(&mut self, simd: S, geometry: &Geometry, points: &mut [[f32; 4]]) {
        let space = self.space.clone();
        let mut is_exact = true;
        for (point, vertex) in points.iter_mut().zip(geometry.vertices()) {
            let vertex = to_f64x4(simd, vertex.coords);
            let converted @ [x, y, z, _] = *space.to_bvh_space_simd(vertex);
            let restored = space.to_source_space_simd(simd, [x, y, z]);
            is_exact &= restored.simd_eq(vertex).all_true();
            *point = converted;
        }
        self.has_exact_vertices = is_exact;

        if let Some(region) = &self.inliers.region {
            for (point, vertex) in points.iter_mut().zip(geometry.vertices()) {
                if !region.contains(vertex) {
                    *point = [f32::NAN; 4];
                }
            }
        }
    }

    /// Returns the indices of the doubtful leaves, which are given empty AABBs for now.
    #[inline(always)]
    fn rewrite_leaves<S: Simd>(&mut self, simd: S, sweep: &Sweep) -> Vec<usize> {
        let min_width = match self.inliers.aabb {
            Some(bounds) if bounds.half_size().max() >= MIN_MESH_SIZE => MIN_WIDTH,
            _ => f32::INFINITY,
        };
        let mut doubtful_leaves = Vec::new();
        let points = &sweep.points[..];
        let tables = &sweep.leaves[..];
        self.triangles.refit_all(
            #[inline(always)]
            |index, leaf| {
                let bounds = leaf.load(simd, &tables[index], points, min_width);
                bounds.unwrap_or_else(|| {
                    doubtful_leaves.push(index);
                    Aabb32::EMPTY
                })
            },
        );
        doubtful_leaves
    }
}

impl Sweep {
    fn new(blas: &Blas, geometry: &Geometry, leaf_of: &[u32]) -> Self {
        let mut welds = Vec::new();
        let leaves = (0..)
            .zip(blas.triangles.leaves())
            .map(|(index, leaf)| leaf.vertices(geometry, |weld| welds.push((index, weld))))
            .collect();
        let laneless = (0..).zip(leaf_of).filter(|&(_, &leaf)| leaf == NO_LEAF);
        Self {
            leaves,
            welds,
            laneless: laneless.map(|(triangle, _)| triangle).collect(),
            points: vec![[0.0; 4]; geometry.vertices().len()],
        }
    }
}
