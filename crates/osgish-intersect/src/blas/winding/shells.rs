//! A geometry's closed and open shells, which are cached with its BLAS.
//!
//! A *shell* is a set of triangles that are connected by edges. Vertices are matched by position,
//! so a triangle soup can be closed.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{Matrix3, Point3, Vector3};
use osgish_core::internal::MovedVertices;
use osgish_core::{Geometry, PrimitiveKind};

use super::boundary::{Boundary, repeat_edge};
use super::half_edges::{edges, net_uses, sorted_half_edges, weld};
use super::weights::{Weight, choose_weights};
use crate::bvh::OutlierBvh;
use crate::parallel::BuildPool;
use crate::triangle::plucker::padded_triangle_aabb;

/// The data that a geometry needs for winding numbers.
#[derive(Clone, Debug)]
pub(crate) struct Shells {
    /// Each triangle's weight. The list is empty if every weight is [`Weight::PLAIN`].
    weights: Vec<Weight>,
    pub(super) boundary: Arc<Boundary>,
    /// The triangles with three distinct corners on one line, which the BLAS leaves out. Rounding
    /// can give them an area in world space, and a ray would leak through it.
    pub(super) collinear: OutlierBvh,
    /// The sum of the open triangles' area vectors.
    net_area: Vector3<f64>,
    /// The same sum with each component taken as positive.
    gross_area: Vector3<f64>,
    /// Whether each vertex is on the boundary, or on a *seam*, where vertices share a position.
    is_on_seam_or_boundary: Vec<bool>,
}

impl Shells {
    pub(in crate::blas) fn build(geometry: &Geometry) -> Self {
        let welded = weld(geometry);
        let half_edges = sorted_half_edges(geometry, &welded);
        let mut weights = choose_weights(geometry, &half_edges);

        let mut is_on_seam_or_boundary = vec![false; welded.len()];
        for (vertex, &first) in welded.iter().enumerate() {
            if first as usize != vertex {
                is_on_seam_or_boundary[vertex] = true;
                is_on_seam_or_boundary[first as usize] = true;
            }
        }
        let mut boundary_edges = Vec::new();
        for edge in edges(&half_edges) {
            let excess = net_uses(edge, |triangle| weights[triangle].open);
            if excess != 0 {
                let ends = edge[0].ends.map(|end| {
                    is_on_seam_or_boundary[end as usize] = true;
                    geometry
                        .vertex(end)
                        .expect("a triangle's indices are in range")
                });
                boundary_edges.extend(repeat_edge(ends, excess));
            }
        }

        let mut collinear = Vec::new();
        let mut net_area = Vector3::zeros();
        let mut gross_area = Vector3::zeros();
        for (triangle, weight) in (0..).zip(&mut weights) {
            let corners @ [a, b, c] = geometry.corners_of(triangle);
            if a == b || b == c || c == a {
                // No ray crosses this triangle, so it need not spoil a list of plain weights.
                *weight = Weight::PLAIN;
            } else if geometry.corners_with_area(triangle).is_none() {
                collinear.push((triangle, padded_triangle_aabb(corners)));
            }
            let area = area(corners) * f64::from(weight.open);
            net_area += area;
            gross_area += area.abs();
        }
        if weights.iter().all(|&weight| weight == Weight::PLAIN) {
            weights = Vec::new();
        }

        Self {
            weights,
            boundary: Arc::new(Boundary::build(boundary_edges)),
            collinear: BuildPool::install(collinear.len(), |pool| {
                OutlierBvh::build(&collinear, pool)
            }),
            net_area,
            gross_area,
            is_on_seam_or_boundary,
        }
    }

    /// Follows an edit that leaves the seams and the boundary alone, such as digging in a terrain.
    /// Returns `None` after any other edit, which needs a new build.
    pub(in crate::blas) fn refitted(
        mut self,
        geometry: &Geometry,
        moved: &MovedVertices,
    ) -> Option<Self> {
        let MovedVertices::Few {
            indices,
            old_positions,
        } = moved
        else {
            return None;
        };
        if indices
            .iter()
            .any(|&vertex| self.is_on_seam_or_boundary[vertex as usize])
        {
            return None;
        }
        // In reverse order, each vertex keeps its oldest position.
        let old_positions: BTreeMap<_, _> = indices.iter().zip(old_positions).rev().collect();
        for triangle in geometry.primitives_using(PrimitiveKind::Triangle, indices) {
            let corners = geometry.corners_with_area(triangle)?;
            let mut old_corners = corners;
            for (corner, vertex) in old_corners
                .iter_mut()
                .zip(geometry.triangle(triangle as usize)?)
            {
                *corner = old_positions.get(&vertex).map_or(*corner, |&&old| old);
            }
            // A triangle that had no area is listed in `collinear`.
            if area(old_corners) == Vector3::zeros() {
                return None;
            }
            if self.weight(triangle).open != 0 {
                self.gross_area += area(corners).abs() - area(old_corners).abs();
            }
        }
        Some(self)
    }

    #[inline(always)]
    pub(crate) fn is_closed(&self) -> bool {
        self.boundary.is_empty()
    }

    /// Returns whether every triangle counts once, as it is wound, in a closed shell.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.weights.is_empty()
    }

    #[inline(always)]
    pub(crate) fn weight(&self, triangle: u32) -> Weight {
        let weight = self.weights.get(triangle as usize);
        weight.copied().unwrap_or(Weight::PLAIN)
    }

    /// Returns the sum of the open triangles' area vectors under a linear map, and an estimate of
    /// their total area. The sum is zero if the triangles have no holes.
    pub(crate) fn open_areas(&self, linear: &Matrix3<f64>) -> (Vector3<f64>, f64) {
        let [x, y, z] = linear.data.0.map(Vector3::from);
        let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
        let net_area = cofactors * self.net_area * linear.determinant().signum();
        let gross_area = (cofactors * Matrix3::from_diagonal(&self.gross_area)).norm();
        (net_area, gross_area)
    }
}

/// Returns twice a triangle's area, as a vector along its normal.
fn area([a, b, c]: [Point3<f64>; 3]) -> Vector3<f64> {
    (b - a).cross(&(c - a))
}
