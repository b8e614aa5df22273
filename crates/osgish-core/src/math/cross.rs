//! Cross products and triangle normals that stay accurate when their terms nearly cancel.

use nalgebra::{Point3, Vector3};

/// Returns a cross product in which every component is accurate, even for nearly parallel vectors.
///
/// It uses Kahan's algorithm for a difference of products. That algorithm relies on fused
/// multiply-add (`mul_add`), which gives the same result on every processor.
#[inline]
pub fn precise_cross(u: &Vector3<f64>, v: &Vector3<f64>) -> Vector3<f64> {
    let minor = |i: usize, j: usize| {
        let product = u[j] * v[i];
        u[i].mul_add(v[j], -product) - u[j].mul_add(v[i], -product)
    };
    Vector3::new(minor(1, 2), minor(2, 0), minor(0, 1))
}

/// Returns the scale of the rounding error in each component of `u × v`. A component is a
/// difference of two products, `p − q`, and its error is proportional to the scale `|p| + |q|`.
pub fn cross_magnitudes(u: &Vector3<f64>, v: &Vector3<f64>) -> Vector3<f64> {
    let terms = |i: usize, j: usize| (u[i] * v[j]).abs() + (u[j] * v[i]).abs();
    Vector3::new(terms(1, 2), terms(2, 0), terms(0, 1))
}

/// Returns `(b − a) × (c − a)` for a triangle whose corners may differ vastly in magnitude.
///
/// The usual formula is the cross product of the two shortest edges. But if one corner is very
/// distant, computing an edge to it rounds away the coordinates of the near corner. The equivalent
/// formula `a × b + b × c + c × a` needs no edges. This function uses whichever formula has the
/// smaller error bound.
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
