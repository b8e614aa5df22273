//! Functions that build small glTF documents, whose buffers are embedded as data URIs.

use base64::prelude::*;
use serde_json::{Value, json};

// Values of an accessor's `componentType`.
pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

/// The vertices of a triangle, with y up. The triangle lies in the plane z = 0 after import.
pub(super) const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]];

/// Returns a document with one node, whose mesh has one primitive. The caller adds the accessors.
pub(super) fn new_document(primitive: Value) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [primitive] }],
        "accessors": [], "bufferViews": [], "buffers": [],
    })
}

/// Returns a document with one node, whose mesh is one triangle.
pub(super) fn triangle_document(vertices: &[[f32; 3]; 3]) -> Value {
    let mut document = new_document(json!({ "attributes": { "POSITION": 0 } }));
    add_float_accessor(&mut document, vertices);
    document
}

/// Appends an item to one of the document's top-level arrays, and returns the item's index.
pub(super) fn push(document: &mut Value, array_name: &str, item: Value) -> usize {
    let array = document[array_name].as_array_mut().unwrap();
    array.push(item);
    array.len() - 1
}

/// Adds a buffer and a view of the whole buffer. Both get the same index, which is returned.
pub(super) fn add_view(document: &mut Value, bytes: &[u8]) -> usize {
    let buffer = json!({ "uri": data_uri(bytes), "byteLength": bytes.len() });
    let buffer_index = push(document, "buffers", buffer);
    let view = json!({ "buffer": buffer_index, "byteLength": bytes.len() });
    push(document, "bufferViews", view)
}

/// Adds an accessor that reads `bytes` through a new view, and returns its index.
pub(super) fn add_accessor(document: &mut Value, bytes: &[u8], mut accessor: Value) -> usize {
    accessor["bufferView"] = add_view(document, bytes).into();
    push(document, "accessors", accessor)
}

/// Adds an accessor of `f32` vectors with `N` components, and returns its index.
pub(super) fn add_float_accessor<const N: usize>(
    document: &mut Value,
    vectors: &[[f32; N]],
) -> usize {
    let accessor =
        json!({ "componentType": FLOAT, "count": vectors.len(), "type": format!("VEC{N}") });
    add_accessor(document, &float_bytes(vectors.as_flattened()), accessor)
}

pub(super) fn float_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().copied().flat_map(f32::to_le_bytes).collect()
}

pub(super) fn data_uri(bytes: &[u8]) -> String {
    let base64 = BASE64_STANDARD.encode(bytes);
    format!("data:application/octet-stream;base64,{base64}")
}
