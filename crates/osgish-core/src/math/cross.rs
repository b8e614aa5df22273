//! Cross products and normals that keep their digits under cancellation.

use nalgebra::{Point3, Vector3};

/// Returns a cross product in which every component is accurate, even for nearly parallel vectors.
///
/// It uses Kahan's difference of products. The fused operation gives the same bits on every processor.
#[inline]
pub fn precise_cross(u: &Vector3<f64>, v: &Vector3<f64>) -> Vector3<f64> {
    let minor = |i: usize, j: usize| {
        let product = u[j] * v[i];
        u[i].mul_add(v[j], -product) - u[j].mul_add(v[i], -product)
    };
    Vector3::new(minor(1, 2), minor(2, 0), minor(0, 1))
}

/// Returns the sum of the magnitudes of the two products in each component of a cross product,
/// to which its rounding error is proportional.
pub fn cross_magnitudes(u: &Vector3<f64>, v: &Vector3<f64>) -> Vector3<f64> {
    let terms = |i: usize, j: usize| (u[i] * v[j]).abs() + (u[j] * v[i]).abs();
    Vector3::new(terms(1, 2), terms(2, 0), terms(0, 1))
}

/// Returns `(b − a) × (c − a)` for a triangle whose corners may differ vastly in magnitude.
///
/// Subtracting a far corner erases the near ones. This takes the two shortest edges or else the sum
/// of the edges' moments about the origin, whichever has the smaller error bound.
#[cold]
pub fn precise_normal(corners: &[Point3<f64>; 3]) -> Vector3<f64> {
    let ends = |edge: usize| [corners[edge].coords, corners[(edge + 1) % 3].coords];
    let edges = [0, 1, 2].map(ends).map(|[from, to]| to - from);
    let longest = Vector3::from(edges.map(|edge| edge.amax())).imax();
    let first = &edges[(longest + 1) % 3];
    let second = &edges[(longest + 2) % 3];

    let moments = [0, 1, 2]
        .map(ends)
        .map(|[from, to]| precise_cross(&from, &to));
    let moment_error: f64 = moments.iter().map(Vector3::amax).sum();
    if moment_error < cross_magnitudes(first, second).max() {
        moments.iter().sum()
    } else {
        precise_cross(first, second)
    }
}
