//! The terms that a boundary's edges add to a winding number.
//!
//! Hang a skirt from the boundary down to z = −∞. That closes the surface, and a ray along +z never
//! crosses the skirt. So the surface's winding number is the ray's crossings less the skirt's
//! winding number, which has one term for each edge.

use nalgebra::{Matrix3, Point3, Vector3};

use super::predicates::side;

/// Returns the solid angle at a point of the triangle between an edge and z = −∞ (Van Oosterom and
/// Strackee, "The Solid Angle of a Plane Triangle", 1983).
///
/// The angle jumps by 4π where the ray passes the edge, so its sign comes from the predicate that
/// decides the crossings. Reversing the edge negates the angle exactly, so seams cancel.
pub(super) fn edge_angle(edge: [Point3<f64>; 2], point: Point3<f64>) -> f64 {
    let [a, b] = edge.map(|end| {
        let offset = end - point;
        if offset.x == 0.0 && offset.y == 0.0 && offset.z > 0.0 {
            // The ray meets the vertex. This is the limit as the ray moves off it along +x.
            return -Vector3::x();
        }
        Vector3::new(offset.x, offset.y, length_less_z(offset))
    });
    let angle = a.xy().perp(&b.xy()).abs().atan2(a.dot(&b));
    -2.0 * angle * f64::from(side(edge, point))
}

/// Approximates the sum of [`edge_angle`] over a node, whose centre is at `offset` from the point.
///
/// The sum is the line integral of the field (y, −x, 0) / r(r − z).
pub(super) fn expanded_angle(
    offset: Vector3<f64>,
    sum: Vector3<f64>,
    moment: &Matrix3<f64>,
) -> f64 {
    let length = offset.norm();
    let gap = length_less_z(offset);
    let factor = (length * gap).recip();
    let swirl = Vector3::new(offset.y, -offset.x, 0.0);
    let gradient = (Vector3::z() * length - offset * (1.0 + gap / length)) * (factor * factor);
    factor * (swirl.dot(&sum) + moment.m21 - moment.m12) + gradient.dot(&(moment * swirl))
}

/// Returns a vector's length minus its z, without cancellation.
fn length_less_z(vector: Vector3<f64>) -> f64 {
    if vector.z > 0.0 {
        vector.xy().norm_squared() / (vector.norm() + vector.z)
    } else {
        vector.norm() - vector.z
    }
}
