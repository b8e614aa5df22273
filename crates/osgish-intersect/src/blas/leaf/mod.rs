//! A BLAS leaf, which holds up to eight triangles. [`cull`] tests them against rays in `f32`.

mod crossings;
mod cull;
mod distance;
mod refit;
mod shear;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use osgish_core::Geometry;

use super::triangle_pair::TrianglePair;
use crate::bvh::{Aabb8, BvhSpace, RELATIVE_PADDING};
use crate::simd::{fast_max, fast_min};
use crate::triangle::vectors::Vectors;
pub(super) use refit::LeafVertices;
use shear::Axis;
pub(super) use shear::{RayShear, RayShears};

/// The number of triangle pairs in a full leaf.
pub(super) const PAIRS_PER_LEAF: usize = 4;

/// The number of triangles in a full leaf. Each has one SIMD lane. The triangles of pair `i` are in
/// lanes `i` and `i + 4`, which are called *partner lanes*.
pub(super) const LANES: usize = 2 * PAIRS_PER_LEAF;

/// Up to four triangle pairs, as a structure of arrays that spans four cache lines. The coordinates
/// are in [BVH space](BvhSpace): the mesh's frame, recentred and scaled to about unit size.
///
/// ```text
///               ● shared i
///             ╱ │ ╲
///     apex i ●  │  ● apex i + 4
///             ╲ │ ╱
///               ● shared i + 4
/// ```
///
/// The two triangles of a pair share an edge, and a triangle's *apex* is the corner opposite that
/// edge. Each triangle has one SIMD lane, which stores the apex and one end of the shared edge. The
/// other end is stored in the partner lane. In winding order, starting from the apex, the
/// triangle's corners are thus the apex, the lane's own shared vertex and the partner lane's shared
/// vertex. The apex of an unused or disabled lane is NaN.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct TriangleLeaf {
    /// For each axis, the eight apexes followed by the eight shared vertices.
    coordinates: [f32; 3 * 2 * LANES],
    /// The primitive index of each pair's first triangle.
    primitives: [u32; PAIRS_PER_LEAF],
    /// For each lane, the indices of the triangle's three corners among the 16 stored vertices, in
    /// the geometry's corner order. Each index takes four bits.
    corner_indices: [u16; LANES],
}

impl TriangleLeaf {
    pub(super) const EMPTY: Self = Self {
        coordinates: [f32::NAN; _],
        primitives: [0; _],
        corner_indices: [0; _],
    };

    pub(super) fn new(
        geometry: &Geometry,
        space: &BvhSpace,
        pairs: impl Iterator<Item = TrianglePair>,
    ) -> Self {
        let mut leaf = Self::EMPTY;
        for (lane, pair) in (0..PAIRS_PER_LEAF).zip(pairs) {
            leaf.primitives[lane] = pair.primitive;
            leaf.set_triangle(geometry, space, lane, pair.apex);
            if let Some(apex) = pair.second_apex {
                leaf.set_triangle(geometry, space, lane + PAIRS_PER_LEAF, apex);
            }
        }
        leaf
    }

    /// Stores a lane's triangle. `apex` is the index of the corner opposite the shared edge.
    #[inline]
    fn set_triangle(&mut self, geometry: &Geometry, space: &BvhSpace, lane: usize, apex: u8) {
        let vertex_indices = [lane, LANES + lane, LANES + (lane ^ PAIRS_PER_LEAF)];
        let corners = geometry.corners_of(self.primitive(lane));
        for (corner, point) in corners.into_iter().enumerate() {
            let index = vertex_indices[(corner + 3 - usize::from(apex)) % 3];
            let point = space.to_bvh_space(point);
            for axis in 0..3 {
                self.coordinates[axis * 2 * LANES + index] = point[axis] as f32;
            }
            self.corner_indices[lane] |= (index << (4 * corner)) as u16;
        }
    }

    /// Returns the primitive index of a lane's triangle.
    #[inline(always)]
    pub(super) fn primitive(&self, lane: usize) -> u32 {
        self.primitives[lane % PAIRS_PER_LEAF] + (lane / PAIRS_PER_LEAF) as u32
    }

    /// Returns a corner of a lane's triangle in BVH space. Corners are numbered as in the geometry.
    #[inline(always)]
    pub(super) fn corner(&self, lane: usize, corner: usize) -> [f32; 3] {
        self.vertex(self.corner_index(lane, corner))
    }

    /// Returns the corners of all eight triangles in BVH space, starting with the apexes.
    #[inline(always)]
    pub(super) fn corners8<S: Simd>(&self, simd: S) -> [Vectors<f32x8<S>>; 3] {
        let mut corners = [[f32x8::splat(simd, 0.0); 3]; 3];
        for (axis, values) in self.coordinates.chunks_exact(2 * LANES).enumerate() {
            corners[0][axis] = f32x8::from_slice(simd, &values[..LANES]);
            corners[1][axis] = f32x8::from_slice(simd, &values[LANES..]);
            corners[2][axis] = swap_partners(corners[1][axis]);
        }
        corners.map(Vectors::from)
    }

    /// Returns one of the 16 stored vertices.
    #[inline(always)]
    fn vertex(&self, index: usize) -> [f32; 3] {
        let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| axis as usize + index);
        let coordinates = &self.coordinates;
        [coordinates[x], coordinates[y], coordinates[z]]
    }

    /// Returns the index of a triangle's corner among the 16 stored vertices.
    #[inline(always)]
    fn corner_index(&self, lane: usize, corner: usize) -> usize {
        usize::from(self.corner_indices[lane % LANES] >> (4 * corner)) % (2 * LANES)
    }

    /// Returns each triangle's AABB, rounded outward. The AABB of an unused lane is NaN.
    #[inline]
    pub(super) fn aabbs(&self) -> Aabb8 {
        let mut planes = [[0.0; 2 * LANES]; 3];
        for (planes, values) in planes
            .iter_mut()
            .zip(self.coordinates.as_chunks::<{ 2 * LANES }>().0)
        {
            for lane in 0..LANES {
                let apex = values[lane];
                let shared = values[LANES + lane];
                let partner = values[LANES + (lane ^ PAIRS_PER_LEAF)];
                // Pass the apex second, so that the NaN of an unused lane propagates. `fast_min`
                // and `fast_max` return their second argument if either argument is NaN.
                let min = fast_min(fast_min(shared, partner), apex);
                let max = fast_max(fast_max(shared, partner), apex);
                planes[lane] = min - min.abs() * RELATIVE_PADDING;
                planes[LANES + lane] = max + max.abs() * RELATIVE_PADDING;
            }
        }
        planes
    }
}

/// Swaps each lane's value with its partner lane's value.
#[inline(always)]
fn swap_partners<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    high.combine(low)
}
