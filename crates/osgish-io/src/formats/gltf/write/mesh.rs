//! Geometries, each stored once however many drawables and materials it has.

use std::io;

use nalgebra::Vector3;
use osgish_core::Geometry;
use serde_json::{Value, json};

use super::Writer;
use super::output::Target;
use crate::export::ExportedMaterial;
use crate::formats::gltf::accessor::Component;
use crate::formats::gltf::color;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

/// A geometry in the file.
#[derive(Clone, Default)]
pub(super) struct Stored {
    /// What a node must add to its vertices.
    pub(super) offset: Option<Vector3<f64>>,
    pub(super) primitives: Vec<Value>,
}

impl Writer<'_> {
    pub(super) fn drawable(
        &mut self,
        geometry: &Geometry,
        look: &ExportedMaterial,
    ) -> io::Result<Stored> {
        if !self.geometries.contains_key(geometry) {
            let stored = self.geometry(geometry)?;
            self.geometries.insert(geometry.clone(), stored);
        }
        let mut stored = self.geometries[geometry].clone();
        for primitive in &mut stored.primitives {
            primitive["material"] = json!(self.material(&look.material, geometry)?);
            if !look.uses_vertex_colors
                && let Some(attributes) = primitive["attributes"].as_object_mut()
            {
                attributes.remove("COLOR_0");
            }
        }
        Ok(stored)
    }

    /// `None` if there are no primitives, as a mesh must have some.
    pub(super) fn mesh(
        &mut self,
        name: Option<&str>,
        primitives: Vec<Value>,
    ) -> io::Result<Option<usize>> {
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut mesh = Value::from_iter([("primitives", primitives)]);
        if let Some(name) = name {
            mesh["name"] = json!(name);
        }
        self.output.share("meshes", &mesh).map(Some)
    }

    fn geometry(&mut self, geometry: &Geometry) -> io::Result<Stored> {
        let mut runs = vec![
            (
                TRIANGLES,
                Vec::from_iter(geometry.triangles()).into_flattened(),
            ),
            (LINES, Vec::from_iter(geometry.lines()).into_flattened()),
            (POINTS, Vec::from_iter(geometry.points())),
        ];
        runs.retain(|(_, indices)| !indices.is_empty());
        if runs.is_empty() {
            return Ok(Stored::default());
        }
        let singles = self.export.f32_vertices(geometry);
        let attributes = self.attributes(geometry, &singles.vertices)?;
        let primitives = runs.iter().map(|(mode, indices)| {
            let indices = self.indices(indices)?;
            Ok(json!({ "attributes": attributes, "indices": indices, "mode": mode }))
        });
        Ok(Stored {
            offset: singles.offset,
            primitives: primitives.collect::<io::Result<_>>()?,
        })
    }

    fn attributes(&mut self, geometry: &Geometry, vertices: &[[f32; 3]]) -> io::Result<Value> {
        // As f64, since the digits that single out an f32 need not be its value.
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|axis| vertices.iter().map(|it| it[axis].into()).reduce(pick))
        };
        let bounds = json!({ "min": extreme(f64::min), "max": extreme(f64::max) });
        let mut attributes = json!({ "POSITION": self.reals(vertices, bounds)? });

        let normals = each_vertex(|at| Some(self.unit(geometry.normal(at)?).into()));
        let uvs = each_vertex(|at| geometry.uv(at).map(|uv| [uv.x, 1.0 - uv.y]));
        let colors = each_vertex(|at| geometry.color(at).map(color::to_linear));
        if !normals.is_empty() {
            attributes["NORMAL"] = self.reals::<3>(&normals, json!({}))?.into();
        }
        if !uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.reals(&uvs, json!({}))?.into();
        }
        if !colors.is_empty() {
            attributes["COLOR_0"] = self.reals(&colors, json!({}))?.into();
        }
        Ok(attributes)
    }

    fn unit(&mut self, normal: Vector3<f64>) -> Vector3<f64> {
        normal.try_normalize(0.0).unwrap_or_else(|| {
            self.export.warn("a normal of no length is written as +z");
            Vector3::z()
        })
    }

    /// Completes an accessor, and adds it.
    fn reals<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        mut accessor: Value,
    ) -> io::Result<usize> {
        let bytes = elements.as_flattened().iter().flat_map(|x| x.to_le_bytes());
        let view = (self.output).view(size_of_val(elements), bytes, Some(Target::Vertices))?;
        accessor["bufferView"] = json!(view);
        accessor["componentType"] = json!(Component::F32 as u32);
        accessor["count"] = json!(elements.len());
        accessor["type"] = json!(format!("VEC{N}"));
        self.output.push("accessors", &accessor)
    }

    fn indices(&mut self, indices: &[u32]) -> io::Result<usize> {
        // The largest number of a type is forbidden, as it would restart a strip.
        let (component, size) = if indices.iter().all(|&index| index < u16::MAX.into()) {
            (Component::U16, size_of::<u16>())
        } else {
            (Component::U32, size_of::<u32>())
        };
        let bytes = (indices.iter()).flat_map(|index| index.to_le_bytes().into_iter().take(size));
        let view = (self.output).view(indices.len() * size, bytes, Some(Target::Indices))?;
        let accessor = json!({
            "bufferView": view,
            "componentType": component as u32,
            "count": indices.len(),
            "type": "SCALAR",
        });
        self.output.push("accessors", &accessor)
    }
}

/// An attribute for all the vertices, or for none.
fn each_vertex<const N: usize>(get: impl FnMut(u32) -> Option<[f64; N]>) -> Vec<[f32; N]> {
    let elements = (0..u32::MAX).map_while(get);
    elements.map(|element| element.map(|x| x as f32)).collect()
}
