//! Writes meshes.
//!
//! A geometry's vertices and indices are stored once, even if several drawables use the geometry
//! with different materials.

use std::io;
use std::rc::Rc;

use nalgebra::Vector3;
use osgish_core::{Geometry, NodeRef};
use serde_json::{Value, json};

use super::Writer;
use super::extras::Extras;
use super::influences::{WrittenInfluences, fits_in_gltf};
use super::morph::MeshMorph;
use crate::export::ExportedMaterial;
use crate::formats::gltf::{TARGET_NAMES_KEY, color};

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

/// The accessors of a drawable's morph and skin, which all its instances share.
#[derive(Clone, Default)]
pub(super) struct WrittenDeformer {
    /// A primitive's `targets`, and the rest of the morph.
    pub(super) morph: Option<(Value, Rc<MeshMorph>)>,
    pub(super) influences: Option<WrittenInfluences>,
}

/// The skin and the morph of a glTF node's mesh. Primitives can share a mesh only if theirs are
/// equal.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Deformation {
    /// The index of the skin.
    pub(super) skin: Option<usize>,
    pub(super) morph: Option<Rc<MeshMorph>>,
}

/// A mesh that has not been written yet.
#[derive(Default)]
pub(super) struct GltfMesh {
    pub(super) primitives: Vec<Value>,
    pub(super) deformation: Deformation,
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

    /// Returns whether a node is a drawable whose morph or skin can be written. If its skin does
    /// not fit, this warns, and the caller writes the current pose instead.
    pub(super) fn keeps_deformer(&mut self, node: NodeRef<'_>) -> bool {
        match node.drawable().map(|own| (own.skin(), own.morph())) {
            None | Some((None, None)) => false,
            Some((Some(skin), _)) if !fits_in_gltf(skin) => {
                let message = "a skin with too many joints for glTF is written in its current pose";
                self.export.warn(message);
                false
            }
            Some(_) => true,
        }
    }

    /// Adds a drawable's morph targets and skin weights, and makes `primitives` refer to them.
    pub(super) fn add_deformer(
        &mut self,
        node: NodeRef<'_>,
        primitives: &mut [Value],
    ) -> io::Result<WrittenDeformer> {
        let drawable = node.drawable().expect("only a drawable is deformed");
        if !self.deformers.contains_key(&node.id()) {
            let mut written = WrittenDeformer::default();
            if let Some(morph) = drawable.morph().filter(|morph| morph.targets().len() > 0) {
                let has_normals = drawable.base_geometry().normal(0).is_some();
                let targets = self.add_targets(morph, has_normals)?;
                written.morph = Some((targets, self.mesh_morph(node.id(), morph)?.into()));
            }
            if let Some(skin) = drawable.skin() {
                written.influences = Some(self.add_influences(skin, node)?);
            }
            self.deformers.insert(node.id(), written);
        }

        let written = self.deformers[&node.id()].clone();
        for primitive in primitives {
            if let Some((targets, _)) = &written.morph {
                primitive["targets"] = targets.clone();
            }
            for (name, accessor) in written.influences.iter().flat_map(|own| &own.attributes) {
                primitive["attributes"][name] = json!(accessor);
            }
        }
        Ok(written)
    }

    /// Adds a mesh, and returns its index and its deformation. Returns `None` if it has no
    /// primitives, because glTF forbids an empty mesh.
    pub(super) fn add_mesh(
        &mut self,
        mesh: GltfMesh,
        name: Option<&str>,
        extras: Option<Rc<Extras>>,
    ) -> io::Result<Option<(usize, Deformation)>> {
        if mesh.primitives.is_empty() {
            return Ok(None);
        }
        let mut json = json!({});
        json["primitives"] = Value::Array(mesh.primitives);
        if let Some(name) = name {
            json["name"] = json!(name);
        }
        let morph = mesh.deformation.morph.as_deref();
        if let Some(morph) = morph {
            json["weights"] = json!(morph.weights);
            let has_room = extras.as_ref().is_none_or(|extras| extras.json.is_object());
            if has_room && morph.names.iter().any(|name| !name.is_empty()) {
                json["extras"][TARGET_NAMES_KEY] = json!(morph.names);
            }
        }

        // three.js animates the wrong node's weights if nodes share a mesh of several primitives.
        if morph.is_some_and(|morph| !morph.drivers.is_empty()) {
            let index = self.push_mesh(json, extras.as_deref())?;
            return Ok(Some((index, mesh.deformation)));
        }
        let key = (extras.as_ref().map(Rc::as_ptr), json.to_string());
        let index = match self.meshes.get(&key) {
            Some(&index) => index,
            None => self.push_mesh(json, extras.as_deref())?,
        };
        self.meshes.insert(key, index);
        Ok(Some((index, mesh.deformation)))
    }

    /// Appends a mesh with `extras`, which are merged with any target names that it has.
    fn push_mesh(&mut self, mut mesh: Value, extras: Option<&Extras>) -> io::Result<usize> {
        self.extras.charge(extras)?;
        let Some((extras, own)) = extras.zip(mesh.get_mut("extras")) else {
            return self.output.push_with_extras("meshes", &mesh, extras);
        };
        let names = own[TARGET_NAMES_KEY].take();
        *own = extras.json.clone();
        own[TARGET_NAMES_KEY] = names;
        self.output.push("meshes", &mesh)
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
            let indices = self.add_indices(&indices)?;
            primitives.push(json!({ "attributes": attributes, "indices": indices, "mode": mode }));
        }
        Ok(WrittenGeometry {
            offset: positions.offset,
            primitives,
        })
    }

    /// Adds an accessor for each vertex attribute, and returns a primitive's `attributes` object.
    fn add_attributes(&mut self, geometry: &Geometry, positions: &[[f32; 3]]) -> io::Result<Value> {
        let mut attributes = json!({ "POSITION": self.add_positions(positions)? });

        let normals: Vec<[f32; 3]> =
            collect_attribute(|vertex| Some(self.unit_normal(geometry.normal(vertex)?).into()));
        // Flip v, because glTF has v = 0 at the top of an image and osgish has it at the bottom.
        let uvs = collect_attribute(|vertex| geometry.uv(vertex).map(|uv| [uv.x, 1.0 - uv.y]));
        let colors = collect_attribute(|vertex| geometry.color(vertex).map(color::srgb_to_linear));
        if !normals.is_empty() {
            attributes["NORMAL"] = self.add_attribute(&normals)?.into();
        }
        if !uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.add_attribute(&uvs)?.into();
        }
        if !colors.is_empty() {
            attributes["COLOR_0"] = self.add_attribute(&colors)?.into();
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
