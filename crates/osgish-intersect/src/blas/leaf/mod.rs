//! A BLAS leaf, which holds up to eight triangles, and the `f32` SIMD test that culls all eight
//! against a ray at once.

mod distance;
mod refit;
mod shear;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use osgish_core::Geometry;

use super::triangle_pair::TrianglePair;
use crate::bvh::{Aabb8, BvhSpace, RELATIVE_PADDING};
use crate::simd::{fast_max, fast_min};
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
        let index = self.corner_index(lane, corner);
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

    /// Returns a bit for each triangle that the ray's infinite line may hit.
    ///
    /// This is the edge test of [`watertight`](crate::triangle::watertight), with an error bound
    /// wide enough for `f32`. It can give false positives, but never rejects a hit.
    #[inline(always)]
    pub(super) fn candidate_mask<S: Simd>(&self, simd: S, shear: &RayShear) -> u64 {
        let apex = self.project(simd, shear, 0);
        let shared = self.project(simd, shear, LANES);
        let partner = Projected {
            x: swap_partners(shared.x),
            y: swap_partners(shared.y),
        };
        let a = apex.edge_function(shared);
        let b = shared.edge_function(partner);
        let c = partner.edge_function(apex);

        // An edge function multiplies projected coordinates, so its error is bounded by the error
        // of a coordinate times the sum of the corners' magnitudes. The ray misses if it is
        // certainly left of one edge and certainly right of another. So a triangle is kept if the
        // ray may be on the same side of all three edges. The NaN of an unused lane fails both
        // comparisons, so that lane is never kept.
        let magnitude = apex.l1_norm() + shared.l1_norm() + swap_partners(shared.l1_norm());
        let error_bound = (magnitude + 2.0 * shear.error_bound) * shear.error_bound;
        (a.min(b).min(c).simd_ge(-error_bound) | a.max(b).max(c).simd_le(error_bound)).to_bitmask()
    }

    /// Projects eight vertices along the ray: the apexes if `offset` is 0, or the shared vertices
    /// if `offset` is [`LANES`].
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, shear: &RayShear, offset: usize) -> Projected<S> {
        let values = |axis: usize| &self.coordinates[shear.axes[axis] as usize + offset..][..LANES];
        let [x, y] = [values(0), values(1)];
        let depth = f32x8::from_slice(simd, values(2));
        Projected {
            x: depth.mul_add(shear.slope[0], f32x8::from_slice(simd, x)) - shear.offset[0],
            y: depth.mul_add(shear.slope[1], f32x8::from_slice(simd, y)) - shear.offset[1],
        }
    }
}

/// Eight points projected along a ray, onto a plane in which the ray is a point at the origin.
#[derive(Clone, Copy)]
struct Projected<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
}

impl<S: Simd> Projected<S> {
    /// Returns twice the signed area of the triangle formed by the origin, `self` and `to`.
    #[inline(always)]
    fn edge_function(self, to: Self) -> f32x8<S> {
        self.x.mul_sub(to.y, self.y * to.x)
    }

    #[inline(always)]
    fn l1_norm(self) -> f32x8<S> {
        self.x.abs() + self.y.abs()
    }
}

/// Swaps each lane's value with its partner lane's value.
#[inline(always)]
fn swap_partners<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    high.combine(low)
}
