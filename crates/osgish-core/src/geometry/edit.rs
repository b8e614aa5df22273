//! The copy-on-write edits that deform a [`Geometry`].

use nalgebra::{Point3, Vector3};

use super::attributes::Attribute;
use super::{Geometry, Vertices};
use crate::error::GeometryError;

impl Geometry {
    /// Gives every vertex a new position. The primitives, normals, UVs and colours are unchanged.
    ///
    /// # Errors
    /// Fails, and changes nothing, if there is not exactly one position for each vertex, or if a
    /// coordinate is not finite or is beyond ±3.4e38.
    #[doc(alias = "setVertexArray")]
    pub fn set_vertices(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>,
    ) -> Result<(), GeometryError> {
        let vertices = Vertices::new(vertices);
        let expected = self.0.vertices.len();
        if vertices.len() != expected {
            return Err(GeometryError::WrongVertexCount { expected });
        }
        let primitives = self.0.primitives.clone();
        *self = Self::from_parts(vertices, primitives, self.0.attributes.clone())?;
        Ok(())
    }

    /// Moves some vertices, each given by its index and its new position. If an index is repeated,
    /// its last position counts.
    ///
    /// # Errors
    /// Fails, and changes nothing, if an index is out of range, or if a coordinate is not finite or
    /// is beyond ±3.4e38.
    pub fn move_vertices(
        &mut self,
        moves: impl IntoIterator<Item = (u32, impl Into<Point3<f64>>)>,
    ) -> Result<(), GeometryError> {
        let mut vertices: Vec<Point3<f64>> = self.vertices().collect();
        let vertex_count = vertices.len();
        for (index, position) in moves {
            let out_of_range = GeometryError::IndexOutOfRange {
                index,
                vertex_count,
            };
            *vertices.get_mut(index as usize).ok_or(out_of_range)? = position.into();
        }
        self.set_vertices(vertices)
    }

    /// Gives every vertex a new shading normal.
    ///
    /// # Errors
    /// Fails, and changes nothing, if there is not exactly one finite normal for each vertex.
    #[doc(alias = "setNormalArray")]
    pub fn set_normals(
        &mut self,
        normals: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
    ) -> Result<(), GeometryError> {
        *self = self.to_builder().with_normals(normals).build()?;
        Ok(())
    }

    /// Replaces the normals with smooth normals that are computed from the triangles.
    #[doc(alias = "SmoothingVisitor")]
    pub fn recompute_normals(&mut self) {
        let mut sums = vec![Vector3::zeros(); self.0.vertices.len()];
        for (triangle, indices) in self.triangles().enumerate() {
            let [a, b, c] = self.corners_of(triangle as u32);
            for index in indices {
                sums[index as usize] += (b - a).cross(&(c - a));
            }
        }
        let unit = |sum: Vector3<f64>| sum.try_normalize(0.0).unwrap_or_default().into();
        let mut attributes = self.0.attributes.clone();
        attributes.normals = Attribute::new(sums.into_iter().map(unit));
        let primitives = self.0.primitives.clone();
        *self = Self::from_parts(self.0.vertices.clone(), primitives, attributes)
            .expect("unit normals are finite");
    }
}
