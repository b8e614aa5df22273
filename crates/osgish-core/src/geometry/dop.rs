//! Tight AABBs for the rotated instances of a geometry.
//!
//! Transforming an AABB rotates its empty corners too, which can make the result much wider
//! than the geometry. A *26-DOP* (discrete oriented polytope) cuts those corners off (Klosowski and
//! others, "Efficient Collision Detection Using Bounding Volume Hierarchies of k-DOPs", 1998).
//! In a city of rotated buildings, that saves a single segment nearly a tenth of its time.

use nalgebra::{Matrix4, Point3, Vector3};

use super::Geometry;
use crate::math::{BoundingBox, linear_part};

/// The most vertices for which a DOP is computed. The limit keeps a query from reading a large
/// mesh that it may never reach.
const MAX_VERTICES: usize = 1 << 16;

/// The largest condition number of a matrix for which an AABB is tightened. A triangle test accepts
/// hits just outside the triangle, and in world space that tolerance grows with this number.
const MAX_CONDITION: f64 = 256.0;

/// The padding for rounding error, as a fraction of the terms that are summed.
const ROUNDING_PADDING: f64 = 1e-12;

/// The padding for grazing hits, which may lie beyond a triangle's edge, as a fraction of the
/// geometry's size.
const SIZE_PADDING: f64 = 1e-6;

/// The index of the direction (0, 0, 0). The direction (x, y, z) has the index
/// `CENTER + x + 3 * y + 9 * z`, so opposite directions have indices that add up to `2 * CENTER`.
const CENTER: usize = 13;

/// The largest dot product of a point set with each direction whose components are -1, 0 or 1.
#[derive(Clone, Debug)]
pub(super) struct Dop([f64; 2 * CENTER + 1]);

impl Geometry {
    /// Returns an AABB around the transformed geometry that lies within its transformed
    /// [`bounding_box`](Self::bounding_box). Returns `None` if the matrix keeps the axes aligned,
    /// or if a tighter AABB is unsafe or unlikely to repay its cost.
    #[doc(hidden)]
    pub fn tight_box(&self, matrix: &Matrix4<f64>) -> Option<BoundingBox> {
        let linear = linear_part(matrix);
        let keeps_axes = linear.iter().filter(|&&x| x != 0.0).count() <= 3;
        // The cube of the norm, divided by the determinant, is at least the condition number.
        let unit = linear / linear.amax();
        let is_well_conditioned = unit.norm().powi(3) <= MAX_CONDITION * unit.determinant().abs();
        if keeps_axes || !is_well_conditioned {
            return None;
        }

        let dop = self.dop()?;
        let local = self.bounding_box()?;
        let local_padding =
            ROUNDING_PADDING * dop.magnitude() + SIZE_PADDING * (local.max - local.min).sum();
        let mut bounds = local.transformed(matrix)?;
        for (axis, row) in linear.row_iter().enumerate() {
            let [min, max] = dop.range_along(row.transpose());
            let offset = matrix[(axis, 3)];
            let padding = row.amax() * local_padding + ROUNDING_PADDING * offset.abs();
            let [min, max] = [min + offset - padding, max + offset + padding];
            if !(min.is_finite() && max.is_finite()) {
                return None;
            }
            bounds.min[axis] = bounds.min[axis].max(min);
            bounds.max[axis] = bounds.max[axis].min(max);
        }
        Some(bounds)
    }

    /// Returns the DOP of all the vertices, unless it is unlikely to repay its cost.
    fn dop(&self) -> Option<&Dop> {
        let mesh = &*self.0;
        // A geometry that has been edited will probably be edited again. One with more vertices
        // than triangle corners is mostly lines or points, or shares a large array of vertices.
        let max_vertices = MAX_VERTICES.min(mesh.primitives.corners.count());
        if mesh.edits.is_some() || mesh.vertices.len() > max_vertices {
            return None;
        }
        Some(
            mesh.dop
                .get_or_init(|| Box::new(Dop::around(self.vertices()))),
        )
    }
}

impl Dop {
    fn around(points: impl Iterator<Item = Point3<f64>>) -> Self {
        let mut extents = [f64::MIN; _];
        for point in points {
            let [x, y, z] = [point.x, point.y, point.z].map(|value| [-value, 0.0, value]);
            for (index, extent) in extents.iter_mut().enumerate() {
                let value = x[index % 3] + y[index / 3 % 3] + z[index / 9];
                *extent = if value > *extent { value } else { *extent };
            }
        }
        Self(extents)
    }

    /// Returns a lower and an upper bound on the points' dot products with `direction`.
    ///
    /// The direction is a sum of three of the DOP's directions with non-negative weights. For
    /// example, (5, -3, 2) is 2 × (1, 0, 0) + 1 × (1, -1, 0) + 2 × (1, -1, 1). The same weighted
    /// sum of their extents is a bound.
    fn range_along(&self, direction: Vector3<f64>) -> [f64; 2] {
        let mut terms = [(direction.x, 1), (direction.y, 3), (direction.z, 9)];
        terms.sort_unstable_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let mut index = CENTER;
        let (mut min, mut max) = (0.0, 0.0);
        for (rank, &(component, stride)) in terms.iter().enumerate() {
            index = if component < 0.0 {
                index - stride
            } else {
                index + stride
            };
            let weight = component.abs() - terms.get(rank + 1).map_or(0.0, |next| next.0.abs());
            min -= weight * self.0[2 * CENTER - index];
            max += weight * self.0[index];
        }
        [min, max]
    }

    /// Returns the largest sum of a point's absolute coordinates.
    fn magnitude(&self) -> f64 {
        self.0.into_iter().fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_4;

    use super::*;

    #[test]
    fn a_tight_box_contains_the_transformed_vertices() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = || Vector3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
        let mut tighter_count = 0;
        for exponent in (0..1000).map(|case| case % 12) {
            let offset = vector() * 10_f64.powi(exponent);
            let vertices = [(); 6].map(|()| Point3::from(offset + vector()));
            let geometry = Geometry::new(vertices, [[0, 1, 2], [3, 4, 5]]).unwrap();
            let matrix = Matrix4::new_rotation(vector() * 3.0)
                .prepend_nonuniform_scaling(&vector().map(|x| x + x.signum() / 4.0))
                .prepend_translation(&-offset);
            let tight = geometry.tight_box(&matrix).unwrap();
            let loose = geometry
                .bounding_box()
                .unwrap()
                .transformed(&matrix)
                .unwrap();
            let is_inside = |vertex| tight.contains(matrix.transform_point(vertex));
            assert!(vertices.iter().all(is_inside));
            assert!(loose.contains_box(&tight));
            tighter_count += usize::from(tight != loose);
        }
        assert!(tighter_count > 900, "{tighter_count}");
    }

    #[test]
    fn the_box_is_tight_until_the_geometry_is_edited() {
        let diamond = [
            [1.0, 0.0, 0.0],
            [0.0, 1.0, 0.0],
            [-1.0, 0.0, 0.0],
            [0.0, -1.0, 0.0],
        ];
        let mut geometry = Geometry::new(diamond, [[0, 1, 2], [0, 2, 3]]).unwrap();
        let matrix = Matrix4::new_rotation(Vector3::z() * FRAC_PI_4);
        let reach = geometry.tight_box(&matrix).unwrap().max.x;
        assert!((reach - 0.5_f64.sqrt()).abs() < 1e-5);
        geometry.move_vertices([(0, [1.0, -1.0, 0.0])]).unwrap();
        assert_eq!(geometry.tight_box(&matrix), None);
    }
}
