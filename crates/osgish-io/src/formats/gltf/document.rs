//! The glTF JSON schema, reduced to the properties that the reader uses.
//!
//! Types and fields have the names that the glTF 2.0 specification gives them. A field of type
//! `IgnoredAny` is only checked for presence, so that the reader can warn when it skips that
//! property. The schema of materials is in `material.rs`.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{material, meshopt};
use crate::Place;
use crate::error::Result;

/// The root object of the JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) asset: Asset,
    /// The index of the default scene.
    pub(super) scene: Option<usize>,
    #[serde(default)]
    pub(super) scenes: Vec<Scene>,
    #[serde(default)]
    pub(super) nodes: Vec<Node>,
    #[serde(default)]
    pub(super) meshes: Vec<Mesh>,
    #[serde(default)]
    pub(super) accessors: Vec<Accessor>,
    #[serde(default)]
    pub(super) buffer_views: Vec<BufferView>,
    #[serde(default)]
    pub(super) buffers: Vec<Buffer>,
    #[serde(default)]
    pub(super) extensions_used: Vec<String>,
    #[serde(default)]
    pub(super) extensions_required: Vec<String>,
    #[serde(default)]
    pub(super) materials: Vec<material::GltfMaterial>,
    #[serde(default)]
    pub(super) textures: Vec<Texture>,
    #[serde(default)]
    pub(super) images: Vec<Image>,
    #[serde(default)]
    pub(super) samplers: Vec<Sampler>,
    #[serde(default)]
    pub(super) animations: Vec<Animation>,
    #[serde(default)]
    pub(super) skins: Vec<Skin>,
    pub(super) cameras: Option<IgnoredAny>,
    #[serde(default)]
    pub(super) extensions: DocumentExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct DocumentExtensions {
    #[serde(rename = "CESIUM_RTC")]
    pub(super) relative_to_center: Option<RelativeToCenter>,
}

/// The `CESIUM_RTC` extension, which makes all positions relative to a centre point.
#[derive(Deserialize)]
pub(super) struct RelativeToCenter {
    pub(super) center: [f64; 3],
}

#[derive(Deserialize)]
pub(super) struct Asset {
    pub(super) version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) name: String,
    pub(super) nodes: Vec<usize>,
    pub(super) extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) children: Vec<usize>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    /// The morph weights, which override the mesh's.
    pub(super) weights: Option<Vec<f64>>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extensions: NodeExtensions,
    pub(super) extras: Value,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility", default)]
    pub(super) visibility: Visibility,
}

#[derive(Default, Deserialize)]
pub(super) struct Visibility {
    pub(super) visible: Option<bool>,
}

/// The `EXT_mesh_gpu_instancing` extension of a node.
#[derive(Deserialize)]
pub(super) struct Instancing {
    /// The accessor of each per-instance attribute, by name.
    pub(super) attributes: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub(super) name: String,
    pub(super) primitives: Vec<Primitive>,
    /// The default morph weights.
    pub(super) weights: Option<Vec<f64>>,
    #[serde(default)]
    pub(super) extras: Value,
    #[serde(skip)]
    target_count: OnceCell<usize>,
}

impl Mesh {
    /// Returns the number of morph targets. Primitives that have none do not count.
    pub(super) fn target_count(&self) -> usize {
        let counts = self.primitives.iter().map(|own| own.targets.len());
        *self.target_count.get_or_init(|| counts.max().unwrap_or(0))
    }
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    /// The accessor of each vertex attribute, by name.
    pub(super) attributes: BTreeMap<String, usize>,
    pub(super) indices: Option<usize>,
    pub(super) mode: Option<usize>,
    pub(super) material: Option<usize>,
    /// The accessor of each attribute of each morph target, by name.
    #[serde(default)]
    pub(super) targets: Vec<BTreeMap<String, usize>>,
    #[serde(default)]
    pub(super) extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<Draco>,
}

/// The `KHR_draco_mesh_compression` extension of a primitive.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub(super) buffer_view: usize,
    /// The unique id of each attribute in the Draco data, by name.
    pub(super) attributes: BTreeMap<String, u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<usize>,
    pub(super) inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub(super) name: String,
    pub(super) channels: Vec<Channel>,
    pub(super) samplers: Vec<AnimationSampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub(super) sampler: usize,
    pub(super) target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub(super) node: Option<usize>,
    pub(super) path: TargetPath,
}

/// The property of a node that a channel drives.
#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub(super) enum TargetPath {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// A path that an extension defines.
    #[serde(other)]
    Other,
}

impl TargetPath {
    /// Returns the index of the property in a transform's default stack.
    pub(super) fn stack_index(self) -> Option<usize> {
        let stack = [Self::Translation, Self::Rotation, Self::Scale];
        stack.into_iter().position(|path| path == self)
    }
}

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, Hash)]
pub(super) struct AnimationSampler {
    /// The accessor of the times.
    pub(super) input: usize,
    /// The accessor of the values.
    pub(super) output: usize,
    #[serde(default)]
    pub(super) interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) component_type: u32,
    #[serde(default)]
    pub(super) normalized: bool,
    pub(super) count: usize,
    #[serde(rename = "type")]
    pub(super) accessor_type: AccessorType,
    pub(super) sparse: Option<Sparse>,
}

/// The sparse part of an accessor: values that replace some of the elements in its buffer view.
#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: usize,
    pub(super) indices: SparseArray,
    pub(super) values: SparseArray,
}

/// The location of a sparse accessor's indices or values.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub(super) buffer_view: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    /// The component type of the indices. The values use the accessor's component type instead.
    #[serde(default)]
    pub(super) component_type: u32,
}

/// The type of an accessor's elements. The discriminant is the number of components.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum AccessorType {
    Scalar = 1,
    Vec2,
    Vec3,
    Vec4,
    Mat4 = 16,
    /// A smaller matrix type or an unknown type, which the reader never accepts.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub(super) buffer: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    /// The distance between elements in bytes, or 0 if they are tightly packed.
    #[serde(default)]
    pub(super) byte_stride: usize,
    #[serde(default)]
    pub(super) extensions: BufferViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct BufferViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<meshopt::Compression>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
    pub(super) byte_length: u64,
}

#[derive(Deserialize)]
pub(super) struct Texture {
    pub(super) source: Option<usize>,
    pub(super) sampler: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    pub(super) uri: Option<String>,
    pub(super) buffer_view: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sampler {
    pub(super) wrap_s: Option<u32>,
    pub(super) wrap_t: Option<u32>,
}

/// Returns an item of one of the document's arrays, and the item's location for messages.
///
/// # Errors
/// If `index` is out of range.
pub(super) fn get_item<'a, T>(
    items: &'a [T],
    array_name: &'static str,
    index: usize,
) -> Result<(&'a T, Place)> {
    let place = Place::Item(array_name, index);
    match items.get(index) {
        Some(item) => Ok((item, place)),
        None => Err(place.malformed(format!(
            "the file refers to this item, but the list has only {}",
            items.len()
        ))),
    }
}
