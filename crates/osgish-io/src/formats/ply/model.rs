//! What the rows of a file add up to. Faces may come before their vertices, so they wait for the end.

use osgish_core::PrimitiveMode;

use super::body::{Body, whole};
use super::header::Element;
use super::role::Role;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh, Primitives, is_valid_coordinate};
use crate::import::triangulate::Triangulator;

/// The index that ends one strip and starts the next.
const RESTART: f64 = -1.0;

/// The position of a vertex that does not exist.
const NOWHERE: [f64; 3] = [f64::NAN; 3];

#[derive(Default)]
pub(super) struct Model {
    /// As the header has it.
    vertex_count: u32,
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    /// The vertices of all faces, how many each face has, and two numbers for each if it has UVs.
    corners: Vec<u32>,
    face_sizes: Vec<u32>,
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

    pub(super) fn read_row(
        &mut self,
        element: &Element,
        roles: &[Role],
        body: &mut Body,
    ) -> Result<()> {
        let (mut position, mut normal, mut uv, mut color, mut edge) = Default::default();
        let (first_corner, first_uv) = (self.corners.len(), self.corner_uvs.len());
        for (property, &role) in element.properties.iter().zip(roles) {
            let length = body.length(property)?;
            match role {
                Role::FaceCorners => self.face_sizes.push(length),
                Role::Strips => self.strips.push(Vec::new()),
                _ => {}
            }
            for _ in 0..length {
                let number = body.number(property.scalar)?;
                match role {
                    Role::Position(at) => set(&mut position, at, 0.0, coordinate(number)),
                    Role::Normal(at) => set(&mut normal, at, 0.0, number as f32),
                    Role::Uv(at) => set(&mut uv, at, 0.0, number as f32),
                    Role::Color(at) => {
                        set(
                            &mut color,
                            at,
                            1.0,
                            (number / property.scalar.full_color()) as f32,
                        );
                    }
                    Role::EdgeEnd(at) => set(&mut edge, at, 0, self.vertex(number, body)?),
                    Role::FaceCorners => self.corners.push(self.vertex(number, body)?),
                    Role::FaceUvs => self.corner_uvs.push(number as f32),
                    Role::Strips if number == RESTART => self.strips.push(Vec::new()),
                    Role::Strips => {
                        let vertex = self.vertex(number, body)?;
                        self.strips.last_mut().expect("one is begun").push(vertex);
                    }
                    Role::Skipped => {}
                }
            }
        }
        self.positions.extend::<Option<_>>(position);
        self.normals.extend::<Option<_>>(normal);
        self.uvs.extend::<Option<_>>(uv);
        self.colors.extend::<Option<_>>(color);
        self.edges.extend::<Option<_>>(edge);
        self.align_uvs(first_corner, first_uv, body)?;
        body.end_row()
    }

    fn vertex(&self, number: f64, body: &Body) -> Result<u32> {
        if number.fract() != 0.0 {
            return Err(body
                .place()
                .malformed(format!("expected a vertex index, found {number}")));
        }
        // One that is out of range costs only its face, when the mesh is built.
        Ok(whole(number).unwrap_or(self.vertex_count))
    }

    /// Moves this row's UVs to its corners, past those of any faces that have none.
    fn align_uvs(&mut self, first_corner: usize, first_uv: usize, body: &Body) -> Result<()> {
        let found = self.corner_uvs.len() - first_uv;
        let wanted = 2 * (self.corners.len() - first_corner);
        if found == wanted && found > 0 {
            let gap = std::iter::repeat_n(0.0, 2 * first_corner - first_uv);
            self.corner_uvs.splice(first_uv..first_uv, gap);
        } else if found > 0 {
            let cause = format!("expected {wanted} numbers in texcoord, found {found}");
            return Err(body.place().malformed(cause));
        }
        Ok(())
    }

    /// One of the faces, and one of the strips and edges. With none of those, the vertices are points.
    pub(super) fn into_meshes(mut self, import: &mut Import) -> Result<Vec<Mesh>> {
        let mut meshes = Vec::new();
        if !self.strips.is_empty() || !self.edges.is_empty() {
            let mut mesh = self.gather(0..self.positions.len());
            for strip in self.strips.drain(..) {
                mesh.primitives.push(PrimitiveMode::TriangleStrip, strip);
            }
            (mesh.primitives).push(PrimitiveMode::Lines, self.edges.drain(..).flatten());
            meshes.push(mesh);
        }
        if !self.face_sizes.is_empty() {
            meshes.insert(0, self.into_faces(import)?);
        } else if meshes.is_empty() {
            let points = Vec::from_iter(0..self.vertex_count);
            meshes.push(self.into_mesh(Primitives::from_indices(PrimitiveMode::Points, points)));
        }
        Ok(meshes)
    }

    fn into_faces(mut self, import: &mut Import) -> Result<Mesh> {
        let (mut triangulator, mut start) = (Triangulator::default(), 0);
        let mut triangles = Vec::with_capacity(self.corners.len());
        for &size in &self.face_sizes {
            if size < 3 {
                import.warn(
                    Place::File,
                    "a face with fewer than three corners is skipped",
                );
            }
            let face = &self.corners[start as usize..][..size as usize];
            let outline = face
                .iter()
                .map(|&at| *self.positions.get(at as usize).unwrap_or(&NOWHERE));
            let corners = triangulator.triangulate(outline, &Place::File, import)?;
            triangles.extend(corners.iter().map(|corner| start + corner));
            start += size;
        }
        let whole = |triangles| Primitives::from_indices(PrimitiveMode::Triangles, triangles);
        if self.corner_uvs.is_empty() {
            (triangles.iter_mut()).for_each(|at| *at = self.corners[*at as usize]);
            return Ok(self.into_mesh(whole(triangles)));
        }
        // Each corner has a UV of its own, and so becomes a vertex.
        let mut mesh = self.gather(self.corners.iter().map(|&at| at as usize));
        self.corner_uvs.resize(2 * self.corners.len(), 0.0);
        mesh.uvs = Some(Array::from_f32(2, self.corner_uvs));
        mesh.primitives = whole(triangles);
        Ok(mesh)
    }

    fn gather(&self, vertices: impl Iterator<Item = usize> + Clone) -> Mesh {
        fn some<T: Copy>(all: &[T], indices: impl Iterator<Item = usize>, blank: T) -> Vec<T> {
            if all.is_empty() {
                return Vec::new();
            }
            indices.map(|at| *all.get(at).unwrap_or(&blank)).collect()
        }
        let gathered = Self {
            positions: some(&self.positions, vertices.clone(), NOWHERE),
            normals: some(&self.normals, vertices.clone(), [0.0; 3]),
            uvs: some(&self.uvs, vertices.clone(), [0.0; 2]),
            colors: some(&self.colors, vertices, [0.0; 4]),
            ..Self::default()
        };
        gathered.into_mesh(Primitives::default())
    }

    fn into_mesh(self, primitives: Primitives) -> Mesh {
        fn array<const N: usize>(all: Vec<[f32; N]>) -> Option<Array> {
            (!all.is_empty()).then(|| Array::from_f32(N, all.into_flattened()))
        }
        Mesh {
            vertices: Array::from_f64(3, self.positions.into_flattened()),
            normals: array(self.normals),
            uvs: array(self.uvs),
            colors: array(self.colors),
            primitives,
        }
    }
}

/// Sets one part of something whose others are `blank` until they are set.
fn set<T: Copy, const N: usize>(whole: &mut Option<[T; N]>, at: usize, blank: T, part: T) {
    whole.get_or_insert([blank; N])[at] = part;
}

/// Makes NaN of a number that no vertex can have, so that it spoils no arithmetic on its faces.
fn coordinate(number: f64) -> f64 {
    if is_valid_coordinate(&number) {
        number
    } else {
        f64::NAN
    }
}
