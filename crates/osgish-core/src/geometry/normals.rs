//! The copy-on-write edits that replace a [`Geometry`]'s shading normals.

use std::sync::Arc;

use nalgebra::Vector3;

use super::attributes::Attribute;
use super::moved::{MovedVertices, sorted_set};
use super::{Geometry, PrimitiveKind};
use crate::error::GeometryError;
use crate::math::direction;

impl Geometry {
    /// Gives every vertex a new shading normal. The BVH is kept as it is.
    ///
    /// # Errors
    /// Fails, and changes nothing, if there is not exactly one finite normal for each vertex.
    #[doc(alias = "setNormalArray")]
    pub fn set_normals(
        &mut self,
        normals: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
    ) -> Result<(), GeometryError> {
        let vertex_count = self.0.vertices.len();
        let normals = normals.into_iter().take(vertex_count + 1);
        let normals = Attribute::new(normals.map(|normal| normal.into().into()));
        normals.check("normals", vertex_count)?;

        let mesh = Arc::make_mut(&mut self.0);
        mesh.attributes.normals = normals;
        if let Some(edits) = &mut mesh.edits {
            edits.moved_since_normals = MovedVertices::All;
        }
        Ok(())
    }

    /// Replaces the normals with smooth normals. A vertex's normal is the mean of the normals of
    /// its triangles, weighted by their areas. It is zero if there are none, or if they cancel out.
    ///
    /// Vertices are neither merged nor split, so a hard edge stays hard. This suits a mesh that is
    /// being deformed. To decide which edges are hard, use a [`Smoother`](crate::Smoother).
    ///
    /// The first call computes every normal. A later call computes only those that
    /// [`move_vertices`](Self::move_vertices) has affected since.
    pub fn recompute_normals(&mut self) {
        let moved = self
            .0
            .edits
            .as_ref()
            .map(|edits| &edits.moved_since_normals);
        match moved {
            Some(MovedVertices::Few { indices, .. }) if indices.is_empty() => return,
            Some(MovedVertices::Few { indices, .. }) => {
                let changes = self.normals_around(indices);
                Arc::make_mut(&mut self.0).attributes.normals.set(changes);
            }
            _ => {
                let normals = self.all_normals();
                Arc::make_mut(&mut self.0).attributes.normals = normals;
            }
        }

        let mesh = Arc::make_mut(&mut self.0);
        let edits = mesh.edits.get_or_insert_default();
        edits.moved_since_normals = MovedVertices::NONE;
    }

    fn all_normals(&self) -> Attribute<3> {
        let mut sums = vec![Vector3::zeros(); self.0.vertices.len()];
        for (triangle, vertices) in self.triangles().enumerate() {
            let normal = self.area_normal(triangle as u32);
            for vertex in vertices {
                sums[vertex as usize] += normal;
            }
        }
        Attribute::new(sums.into_iter().map(unit_or_zero))
    }

    /// Returns the normal of each vertex that shares a triangle with a moved vertex. The triangles
    /// are summed in the same order as in [`all_normals`](Self::all_normals), so the bits agree.
    fn normals_around(&self, moved: &[u32]) -> Vec<(u32, [f64; 3])> {
        let triangles = self.primitives_using(PrimitiveKind::Triangle, moved);
        let corners = triangles
            .into_iter()
            .filter_map(|triangle| self.triangle(triangle as usize));
        let normal = |vertex: u32| {
            let triangles = self.primitives_at(PrimitiveKind::Triangle, vertex).iter();
            let sum = triangles.map(|&triangle| self.area_normal(triangle)).sum();
            (vertex, unit_or_zero(sum))
        };
        let vertices = sorted_set(corners.flatten());
        vertices.into_iter().map(normal).collect()
    }

    /// Returns a triangle's normal, whose length is twice the triangle's area.
    fn area_normal(&self, triangle: u32) -> Vector3<f64> {
        let [a, b, c] = self.corners_of(triangle);
        (b - a).cross(&(c - a))
    }
}

fn unit_or_zero(vector: Vector3<f64>) -> [f64; 3] {
    direction(vector).map_or([0.0; 3], |unit| unit.into_inner().into())
}
