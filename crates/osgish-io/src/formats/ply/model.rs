//! Collects the rows of a PLY file, and converts them to meshes. A row is one vertex, face, edge or
//! list of triangle strips.
//!
//! A file may store its faces before its vertices, so no face is triangulated until every row has
//! been read.

use osgish_core::PrimitiveMode;

use super::body::{Body, to_exact_u32};
use super::header::Element;
use super::semantic::Semantic;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh, Primitives, is_valid_coordinate};
use crate::import::triangulate::Triangulator;

/// The index that ends one triangle strip and starts the next.
const RESTART_INDEX: f64 = -1.0;

/// The stand-in position for an out-of-range vertex index.
const INVALID_POSITION: [f64; 3] = [f64::NAN; 3];

/// The vertices and primitives that have been read so far.
#[derive(Default)]
pub(super) struct Model {
    /// The number of vertices that the header declares.
    vertex_count: u32,
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    /// The vertex index of each corner of each face, in file order.
    corners: Vec<u32>,
    /// The number of corners in each face.
    face_sizes: Vec<u32>,
    /// Two numbers, u and v, for each entry of `corners`. The list ends at the last face with UVs.
    corner_uvs: Vec<f32>,
    strips: Vec<Vec<u32>>,
    edges: Vec<[u32; 2]>,
}

impl Model {
    pub(super) fn new(vertex_count: u32) -> Self {
        Self {
            vertex_count,
            ..Self::default()
        }
    }

    /// Reads one row of `element`. `semantics` holds the meaning of each of its properties.
    pub(super) fn read_row(
        &mut self,
        element: &Element,
        semantics: &[Semantic],
        body: &mut Body,
    ) -> Result<()> {
        let first_corner = self.corners.len();
        let first_uv = self.corner_uvs.len();

        // Each of these vectors stays `None` until one of its components is read.
        let mut position = None;
        let mut normal = None;
        let mut uv = None;
        let mut color = None;
        let mut edge = None;
        for (property, &semantic) in element.properties.iter().zip(semantics) {
            let value_count = body.read_value_count(property)?;
            match semantic {
                Semantic::FaceIndices => self.face_sizes.push(value_count),
                Semantic::StripIndices => self.strips.push(Vec::new()),
                _ => {}
            }
            for _ in 0..value_count {
                let value = body.read_number(property.value_type)?;
                match semantic {
                    Semantic::Position(axis) => {
                        position.get_or_insert([0.0; 3])[axis] = valid_or_nan(value);
                    }
                    Semantic::Normal(axis) => normal.get_or_insert([0.0; 3])[axis] = value as f32,
                    Semantic::Uv(axis) => uv.get_or_insert([0.0; 2])[axis] = value as f32,
                    Semantic::Color(channel) => {
                        let intensity = value / property.value_type.full_intensity();
                        color.get_or_insert([1.0; 4])[channel] = intensity as f32;
                    }
                    Semantic::EdgeVertex(end) => {
                        edge.get_or_insert([0; 2])[end] = self.vertex_index(value, body)?;
                    }
                    Semantic::FaceIndices => self.corners.push(self.vertex_index(value, body)?),
                    Semantic::FaceUvs => self.corner_uvs.push(value as f32),
                    Semantic::StripIndices if value == RESTART_INDEX => {
                        self.strips.push(Vec::new())
                    }
                    Semantic::StripIndices => {
                        let index = self.vertex_index(value, body)?;
                        self.strips
                            .last_mut()
                            .expect("each list starts a strip")
                            .push(index);
                    }
                    Semantic::Skipped => {}
                }
            }
        }

        self.positions.extend(position);
        self.normals.extend(normal);
        self.uvs.extend(uv);
        self.colors.extend(color);
        self.edges.extend(edge);
        self.align_corner_uvs(first_corner, first_uv, body)?;
        body.end_row()
    }

    /// Converts a number from the file to a vertex index.
    fn vertex_index(&self, number: f64, body: &Body) -> Result<u32> {
        if number.fract() != 0.0 {
            let cause = format!("expected a vertex index, found {number}");
            return Err(body.place().malformed(cause));
        }
        // An index out of range is not an error: `Mesh::build` drops the primitives that use it.
        // An index that does not fit in a `u32` becomes `vertex_count`, which is out of range too.
        Ok(to_exact_u32(number).unwrap_or(self.vertex_count))
    }

    /// Keeps `corner_uvs` parallel to `corners` after a row has been appended to both. Earlier
    /// faces that had no UVs are given zeros.
    ///
    /// `first_corner` and `first_uv` are the lengths of the two lists before the row.
    fn align_corner_uvs(
        &mut self,
        first_corner: usize,
        first_uv: usize,
        body: &Body,
    ) -> Result<()> {
        let found = self.corner_uvs.len() - first_uv;
        if found == 0 {
            return Ok(());
        }
        let expected = 2 * (self.corners.len() - first_corner);
        if found != expected {
            let cause = format!("expected {expected} numbers in texcoord, found {found}");
            return Err(body.place().malformed(cause));
        }
        let padding = std::iter::repeat_n(0.0, 2 * first_corner - first_uv);
        self.corner_uvs.splice(first_uv..first_uv, padding);
        Ok(())
    }

    /// Returns up to two meshes: first the faces, and then the strips and edges.
    ///
    /// A file with no faces, strips or edges becomes a single point cloud.
    pub(super) fn into_meshes(mut self, import: &mut Import) -> Result<Vec<Mesh>> {
        let mut meshes = Vec::new();
        if !self.strips.is_empty() || !self.edges.is_empty() {
            let mut mesh = self.gather_vertices(0..self.positions.len());
            for strip in self.strips.drain(..) {
                mesh.primitives.push(PrimitiveMode::TriangleStrip, strip);
            }
            mesh.primitives
                .push(PrimitiveMode::Lines, self.edges.drain(..).flatten());
            meshes.push(mesh);
        }
        if !self.face_sizes.is_empty() {
            meshes.insert(0, self.into_face_mesh(import)?);
        } else if meshes.is_empty() {
            let points: Vec<u32> = (0..self.vertex_count).collect();
            meshes.push(self.into_mesh(Primitives::from_indices(PrimitiveMode::Points, points)));
        }
        Ok(meshes)
    }

    fn into_face_mesh(mut self, import: &mut Import) -> Result<Mesh> {
        let mut triangles = self.triangulate_faces(import)?;
        if self.corner_uvs.is_empty() {
            for index in &mut triangles {
                *index = self.corners[*index as usize];
            }
            return Ok(self.into_mesh(Primitives::from_indices(
                PrimitiveMode::Triangles,
                triangles,
            )));
        }

        // Each corner has its own UV, so each corner becomes a separate vertex.
        let mut mesh = self.gather_vertices(self.corners.iter().map(|&vertex| vertex as usize));
        self.corner_uvs.resize(2 * self.corners.len(), 0.0);
        mesh.uvs = Some(Array::from_f32(2, self.corner_uvs));
        mesh.primitives = Primitives::from_indices(PrimitiveMode::Triangles, triangles);
        Ok(mesh)
    }

    /// Triangulates every face, and returns three indices into `corners` for each triangle.
    fn triangulate_faces(&self, import: &mut Import) -> Result<Vec<u32>> {
        let mut triangulator = Triangulator::default();
        let mut triangles = Vec::with_capacity(self.corners.len());
        let mut first_corner = 0;
        for &size in &self.face_sizes {
            if size < 3 {
                import.warn(
                    Place::File,
                    "a face with fewer than three corners is skipped",
                );
            }
            let face = &self.corners[first_corner as usize..][..size as usize];
            let outline = face.iter().map(|&vertex| {
                *self
                    .positions
                    .get(vertex as usize)
                    .unwrap_or(&INVALID_POSITION)
            });
            let corners = triangulator.triangulate(outline, &Place::File, import)?;
            triangles.extend(corners.iter().map(|corner| first_corner + corner));
            first_corner += size;
        }
        Ok(triangles)
    }

    /// Returns a mesh that has a copy of each listed vertex, and no primitives.
    fn gather_vertices(&self, indices: impl Iterator<Item = usize> + Clone) -> Mesh {
        let gathered = Self {
            positions: gather(&self.positions, indices.clone(), INVALID_POSITION),
            normals: gather(&self.normals, indices.clone(), [0.0; 3]),
            uvs: gather(&self.uvs, indices.clone(), [0.0; 2]),
            colors: gather(&self.colors, indices, [0.0; 4]),
            ..Self::default()
        };
        gathered.into_mesh(Primitives::default())
    }

    /// Moves the vertex attributes into a mesh with the given primitives.
    fn into_mesh(self, primitives: Primitives) -> Mesh {
        Mesh {
            vertices: Array::from_f64(3, self.positions.into_flattened()),
            normals: optional_array(self.normals),
            uvs: optional_array(self.uvs),
            colors: optional_array(self.colors),
            primitives,
        }
    }
}

/// Returns the values at `indices`, with `fallback` for any index that is out of range. An empty
/// attribute stays empty.
fn gather<T: Copy>(values: &[T], indices: impl Iterator<Item = usize>, fallback: T) -> Vec<T> {
    if values.is_empty() {
        return Vec::new();
    }
    indices
        .map(|index| *values.get(index).unwrap_or(&fallback))
        .collect()
}

/// Converts an attribute to an array, or returns `None` if the attribute is empty.
fn optional_array<const N: usize>(values: Vec<[f32; N]>) -> Option<Array> {
    (!values.is_empty()).then(|| Array::from_f32(N, values.into_flattened()))
}

/// Replaces a coordinate beyond the range of `f32` with NaN, so that triangulation cannot overflow.
fn valid_or_nan(coordinate: f64) -> f64 {
    if is_valid_coordinate(&coordinate) {
        coordinate
    } else {
        f64::NAN
    }
}
