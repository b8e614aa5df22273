//! [`MeshArrays`], from which the editing visitors assemble new geometries.

use nalgebra::{Point2, Point3, Vector3};

use crate::error::GeometryError;
use crate::geometry::{Geometry, PrimitiveMode};

/// The arrays of a geometry under construction. The array of an absent attribute is empty.
#[derive(Default)]
pub(super) struct MeshArrays {
    pub(super) positions: Vec<Point3<f64>>,
    pub(super) normals: Vec<Vector3<f64>>,
    uvs: Vec<Point2<f64>>,
    colors: Vec<[f64; 4]>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) lines: Vec<[u32; 2]>,
    pub(super) points: Vec<u32>,
}

impl MeshArrays {
    /// Appends a copy of one of a geometry's vertices, with all its attributes.
    pub(super) fn push_vertex(&mut self, geometry: &Geometry, vertex: u32) {
        self.positions.extend(geometry.vertex(vertex));
        self.normals.extend(geometry.normal(vertex));
        self.uvs.extend(geometry.uv(vertex));
        self.colors.extend(geometry.color(vertex));
    }

    /// Appends a geometry's primitives, and the vertices that they use. Unused vertices are left
    /// out, because many geometries may each use a small part of one shared array.
    ///
    /// Degenerate triangles are left out too, since rounding could later give them an area.
    pub(super) fn append(&mut self, geometry: &Geometry) {
        // Each entry is a vertex's new index plus one, or 0 if the vertex has not been copied.
        // Zeroed memory costs almost nothing until it is touched.
        let mut slots = vec![0; geometry.vertices().len()];
        let mut new_index = |mesh: &mut Self, vertex: u32| {
            let slot = &mut slots[vertex as usize];
            if *slot == 0 {
                mesh.push_vertex(geometry, vertex);
                *slot = mesh.positions.len() as u32;
            }
            *slot - 1
        };

        for (primitive, triangle) in (0..).zip(geometry.triangles()) {
            if geometry.corners_with_area(primitive).is_some() {
                let triangle = triangle.map(|vertex| new_index(self, vertex));
                self.triangles.push(triangle);
            }
        }
        for line in geometry.lines() {
            let line = line.map(|vertex| new_index(self, vertex));
            self.lines.push(line);
        }
        for point in geometry.points() {
            let point = new_index(self, point);
            self.points.push(point);
        }
    }

    pub(super) fn build(self) -> Result<Geometry, GeometryError> {
        let mut builder = Geometry::builder(self.positions)
            .with_primitives(PrimitiveMode::Triangles, self.triangles.into_flattened())
            .with_primitives(PrimitiveMode::Lines, self.lines.into_flattened())
            .with_primitives(PrimitiveMode::Points, self.points);
        if !self.normals.is_empty() {
            builder = builder.with_normals(self.normals);
        }
        if !self.uvs.is_empty() {
            builder = builder.with_uvs(self.uvs);
        }
        if !self.colors.is_empty() {
            builder = builder.with_colors(self.colors);
        }
        builder.build()
    }
}
