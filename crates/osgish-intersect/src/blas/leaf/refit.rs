//! The operations on a [`TriangleLeaf`] that only a refit needs.

use std::array;

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*};
use osgish_core::Geometry;

use super::{LANES, PAIRS_PER_LEAF, TriangleLeaf, swap_partners};
use crate::blas::triangle_pair::TrianglePair;
use crate::bvh::{Aabb32, RELATIVE_PADDING};
use crate::simd::{fast_max, fast_min, set_bits};

/// The geometry's index for each vertex that a leaf stores.
#[derive(Clone, Debug)]
pub(in crate::blas) struct LeafVertices {
    /// The eight apexes, and then the eight shared vertices. An unused entry repeats a used one, so
    /// that it does not change the leaf's AABB.
    indices: [u32; 2 * LANES],
    /// A bit for each lane that has a triangle.
    used_mask: u8,
}

impl TriangleLeaf {
    /// Returns the lanes that have a triangle, whether or not they are disabled.
    pub(in crate::blas) fn used_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(self.used_mask().into())
    }

    /// Returns the primitive index of each used lane.
    pub(in crate::blas) fn triangles(&self) -> impl Iterator<Item = u32> {
        self.used_lanes().map(|lane| self.primitive(lane))
    }

    /// Returns the pairs that the leaf was made from.
    pub(in crate::blas) fn pairs(&self) -> impl Iterator<Item = TrianglePair> {
        let apex = |lane: usize| {
            let corner = (0..3).find(|&corner| self.corner_index(lane, corner) == lane)?;
            (self.corner_indices[lane] != 0).then_some(corner as u8)
        };
        (0..PAIRS_PER_LEAF).map_while(move |lane| {
            Some(TrianglePair {
                primitive: self.primitives[lane],
                apex: apex(lane)?,
                second_apex: apex(lane + PAIRS_PER_LEAF),
            })
        })
    }

    /// Hides a lane's triangle from all queries.
    pub(in crate::blas) fn disable(&mut self, lane: usize) {
        for axis in 0..3 {
            self.coordinates[axis * 2 * LANES + lane] = f32::NAN;
        }
    }

    /// Returns the AABB of the enabled triangles, rounded outward.
    pub(in crate::blas) fn aabb(&self) -> Aabb32 {
        let mut bounds = Aabb32::EMPTY;
        for (axis, planes) in self.aabbs().iter().enumerate() {
            // The running value is the second argument, so a NaN is skipped.
            for lane in 0..LANES {
                bounds.min[axis] = fast_min(planes[lane], bounds.min[axis]);
                bounds.max[axis] = fast_max(planes[LANES + lane], bounds.max[axis]);
            }
        }
        bounds
    }

    /// Returns the vertices that the leaf stores. Where the two triangles of a pair have different
    /// vertices at one end of their shared edge, calls `on_weld` with both.
    pub(in crate::blas) fn vertices(
        &self,
        geometry: &Geometry,
        mut on_weld: impl FnMut([u32; 2]),
    ) -> LeafVertices {
        let mut indices = [None; 2 * LANES];
        for lane in self.used_lanes() {
            let vertices = geometry.triangle(self.primitive(lane) as usize);
            for (corner, vertex) in vertices.into_iter().flatten().enumerate() {
                let stored = *indices[self.corner_index(lane, corner)].get_or_insert(vertex);
                if stored != vertex {
                    on_weld([stored, vertex]);
                }
            }
        }
        let first = indices[0].expect("a leaf's first lane is used");
        LeafVertices {
            indices: indices.map(|index| index.unwrap_or(first)),
            used_mask: self.used_mask(),
        }
    }

    /// Loads the coordinates from `points`, which holds all the geometry's vertices in BVH space,
    /// and enables every used lane. Returns the leaf's AABB, rounded outward.
    ///
    /// Returns `None` if a triangle has a NaN corner, or is not wider than `min_width`. The width
    /// is the L1 norm of two edges' cross product, divided by the sum of those edges' L1 norms.
    #[inline(always)]
    pub(in crate::blas) fn load<S: Simd>(
        &mut self,
        simd: S,
        vertices: &LeafVertices,
        points: &[[f32; 4]],
        min_width: f32,
    ) -> Option<Aabb32> {
        let mut rows = [f32x4::splat(simd, 0.0); 2 * LANES];
        for (row, &index) in rows.iter_mut().zip(&vertices.indices) {
            *row = points[index as usize].simd_into(simd);
        }
        let mut min = rows[0];
        let mut max = rows[0];
        for &row in &rows[1..] {
            min = min.min(row);
            max = max.max(row);
        }

        // Store the coordinates axis by axis, and find two edges of each triangle.
        let apexes = transpose(&rows[..LANES]);
        let shared = transpose(&rows[LANES..]);
        let is_used = mask32x8::from_bitmask(simd, vertices.used_mask.into());
        let mut u = shared;
        let mut v = shared;
        for axis in 0..3 {
            let stored = &mut self.coordinates[axis * 2 * LANES..][..2 * LANES];
            let apexes_or_nan = is_used.select(apexes[axis], f32x8::splat(simd, f32::NAN));
            apexes_or_nan.store_slice(&mut stored[..LANES]);
            shared[axis].store_slice(&mut stored[LANES..]);
            u[axis] = shared[axis] - apexes[axis];
            v[axis] = swap_partners(shared[axis]) - apexes[axis];
        }

        let area = (u[1] * v[2] - u[2] * v[1]).abs()
            + (u[2] * v[0] - u[0] * v[2]).abs()
            + (u[0] * v[1] - u[1] * v[0]).abs();
        let length =
            (u[0].abs() + v[0].abs()) + (u[1].abs() + v[1].abs()) + (u[2].abs() + v[2].abs());
        let is_wide = area.simd_gt(length * min_width);
        let bounds = Aabb32 {
            min: *(min - min.abs() * RELATIVE_PADDING),
            max: *(max + max.abs() * RELATIVE_PADDING),
        };
        (is_wide | !is_used).all_true().then_some(bounds)
    }

    /// A used lane has a corner among the shared vertices, so its corner indices are not all zero.
    fn used_mask(&self) -> u8 {
        let bits: [u8; LANES] =
            array::from_fn(|lane| u8::from(self.corner_indices[lane] != 0) << lane);
        bits.into_iter().sum()
    }
}

/// Converts eight points to their eight x, eight y and eight z coordinates.
#[inline(always)]
fn transpose<S: Simd>(points: &[f32x4<S>]) -> [f32x8<S>; 3] {
    let low = transpose_four(&points[..4]);
    let high = transpose_four(&points[4..]);
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
    ]
}

#[inline(always)]
fn transpose_four<S: Simd>(points: &[f32x4<S>]) -> [f32x4<S>; 3] {
    let even_xy = points[0].zip_low(points[2]);
    let odd_xy = points[1].zip_low(points[3]);
    let even_z = points[0].zip_high(points[2]);
    let odd_z = points[1].zip_high(points[3]);
    [
        even_xy.zip_low(odd_xy),
        even_xy.zip_high(odd_xy),
        even_z.zip_low(odd_z),
    ]
}
