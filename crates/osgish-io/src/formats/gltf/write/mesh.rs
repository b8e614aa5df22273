//! Writes meshes and their accessors.
//!
//! A geometry's vertices and indices are stored once, even if several drawables use the geometry
//! with different materials.

use std::io;

use nalgebra::Vector3;
use osgish_core::Geometry;
use serde_json::{Value, json};

use super::Writer;
use super::output::BufferTarget;
use crate::export::ExportedMaterial;
use crate::formats::gltf::accessor::ComponentType;
use crate::formats::gltf::color;

// The codes of glTF's primitive modes.
const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

/// A geometry whose accessors have been written.
#[derive(Clone, Default)]
pub(super) struct WrittenGeometry {
    /// The translation that the geometry's node must apply, if the vertices were moved towards the
    /// origin to keep their precision as `f32`.
    pub(super) offset: Option<Vector3<f64>>,
    /// The JSON of up to three primitives: the geometry's triangles, lines and points.
    pub(super) primitives: Vec<Value>,
}

impl Writer<'_> {
    /// Adds a drawable's geometry and material, and returns primitives that refer to both.
    pub(super) fn add_drawable(
        &mut self,
        geometry: &Geometry,
        appearance: &ExportedMaterial,
    ) -> io::Result<WrittenGeometry> {
        if !self.geometries.contains_key(geometry) {
            let written = self.add_geometry(geometry)?;
            self.geometries.insert(geometry.clone(), written);
        }
        let mut written = self.geometries[geometry].clone();
        for primitive in &mut written.primitives {
            primitive["material"] = json!(self.add_material(&appearance.material, geometry)?);
            if !appearance.uses_vertex_colors
                && let Some(attributes) = primitive["attributes"].as_object_mut()
            {
                attributes.remove("COLOR_0");
            }
        }
        Ok(written)
    }

    /// Adds a mesh, and returns its index. Returns `None` if `primitives` is empty, because glTF
    /// forbids an empty mesh.
    pub(super) fn add_mesh(
        &mut self,
        name: Option<&str>,
        primitives: Vec<Value>,
    ) -> io::Result<Option<usize>> {
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut mesh = json!({});
        mesh["primitives"] = Value::Array(primitives);
        if let Some(name) = name {
            mesh["name"] = json!(name);
        }
        self.output.push_unique("meshes", &mesh).map(Some)
    }

    /// Adds a geometry's accessors, and returns its primitives without materials.
    fn add_geometry(&mut self, geometry: &Geometry) -> io::Result<WrittenGeometry> {
        let triangles: Vec<[u32; 3]> = geometry.triangles().collect();
        let lines: Vec<[u32; 2]> = geometry.lines().collect();
        let mut index_lists = vec![
            (TRIANGLES, triangles.into_flattened()),
            (LINES, lines.into_flattened()),
            (POINTS, geometry.points().collect()),
        ];
        index_lists.retain(|(_, indices)| !indices.is_empty());
        if index_lists.is_empty() {
            return Ok(WrittenGeometry::default());
        }

        let positions = self.export.f32_vertices(geometry);
        let attributes = self.add_attributes(geometry, &positions.vertices)?;
        let mut primitives = Vec::new();
        for (mode, indices) in index_lists {
            let indices = self.add_index_accessor(&indices)?;
            primitives.push(json!({ "attributes": attributes, "indices": indices, "mode": mode }));
        }
        Ok(WrittenGeometry {
            offset: positions.offset,
            primitives,
        })
    }

    /// Adds an accessor for each vertex attribute, and returns a primitive's `attributes` object.
    fn add_attributes(&mut self, geometry: &Geometry, positions: &[[f32; 3]]) -> io::Result<Value> {
        // glTF requires the bounds (`min` and `max`) to match the positions exactly. A reader may
        // parse the bounds as `f64`, and the shortest decimal form of an `f32` would then be
        // slightly off. So the bounds are converted to `f64` before they are written.
        let reduce_axes = |pick: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|axis| {
                positions
                    .iter()
                    .map(|position| position[axis].into())
                    .reduce(pick)
            })
        };
        let bounds = json!({ "min": reduce_axes(f64::min), "max": reduce_axes(f64::max) });
        let mut attributes = json!({ "POSITION": self.add_float_accessor(positions, bounds)? });

        let normals: Vec<[f32; 3]> =
            collect_attribute(|vertex| Some(self.unit_normal(geometry.normal(vertex)?).into()));
        // Flip v, because glTF has v = 0 at the top of an image and osgish has it at the bottom.
        let uvs = collect_attribute(|vertex| geometry.uv(vertex).map(|uv| [uv.x, 1.0 - uv.y]));
        let colors = collect_attribute(|vertex| geometry.color(vertex).map(color::srgb_to_linear));
        if !normals.is_empty() {
            attributes["NORMAL"] = self.add_float_accessor(&normals, json!({}))?.into();
        }
        if !uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.add_float_accessor(&uvs, json!({}))?.into();
        }
        if !colors.is_empty() {
            attributes["COLOR_0"] = self.add_float_accessor(&colors, json!({}))?.into();
        }
        Ok(attributes)
    }

    /// Scales a normal to unit length, as glTF requires.
    fn unit_normal(&mut self, normal: Vector3<f64>) -> Vector3<f64> {
        normal.try_normalize(0.0).unwrap_or_else(|| {
            self.export.warn("a zero-length normal is written as +z");
            Vector3::z()
        })
    }

    /// Adds an accessor of float vectors, and returns its index. `accessor` holds any extra
    /// properties, such as `min` and `max`.
    fn add_float_accessor<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        mut accessor: Value,
    ) -> io::Result<usize> {
        let bytes = elements
            .as_flattened()
            .iter()
            .flat_map(|value| value.to_le_bytes());
        let target = Some(BufferTarget::ArrayBuffer);
        let view = self
            .output
            .push_buffer_view(size_of_val(elements), bytes, target)?;
        accessor["bufferView"] = json!(view);
        accessor["componentType"] = json!(ComponentType::F32 as u32);
        accessor["count"] = json!(elements.len());
        accessor["type"] = json!(format!("VEC{N}"));
        self.output.push("accessors", &accessor)
    }

    /// Adds an accessor of indices, as `u16` if they fit, and returns the accessor's index.
    fn add_index_accessor(&mut self, indices: &[u32]) -> io::Result<usize> {
        // glTF forbids the index `u16::MAX`, because graphics APIs use it for primitive restart.
        let (component_type, size) = if indices.iter().all(|&index| index < u16::MAX.into()) {
            (ComponentType::U16, size_of::<u16>())
        } else {
            (ComponentType::U32, size_of::<u32>())
        };
        let bytes = indices
            .iter()
            .flat_map(|index| index.to_le_bytes().into_iter().take(size));
        let target = Some(BufferTarget::ElementArrayBuffer);
        let view = self
            .output
            .push_buffer_view(indices.len() * size, bytes, target)?;
        let accessor = json!({
            "bufferView": view,
            "componentType": component_type as u32,
            "count": indices.len(),
            "type": "SCALAR",
        });
        self.output.push("accessors", &accessor)
    }
}

/// Calls `value_at` for each vertex until it returns `None`, and returns the values as `f32`. The
/// result is empty if the geometry lacks the attribute.
fn collect_attribute<const N: usize>(
    value_at: impl FnMut(u32) -> Option<[f64; N]>,
) -> Vec<[f32; N]> {
    (0..u32::MAX)
        .map_while(value_at)
        .map(|element| element.map(|component| component as f32))
        .collect()
}
