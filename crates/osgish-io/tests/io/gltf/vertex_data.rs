//! Tests of glTF vertex data: primitive modes, sparse and quantised accessors, GPU instancing, and
//! meshopt and Draco compression.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

use super::builder::{
    BYTE, FLOAT, TRIANGLE, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, add_accessor,
    add_float_accessor, add_view, float_bytes, new_document, push, triangle_document,
};
use super::{assert_near, first_geometry, load_document};
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Returns a triangle whose positions are in a sparse accessor.
///
/// The accessor has no buffer view, so its base values are zero. The sparse values replace the
/// second and third positions.
pub(super) fn sparse() -> Value {
    let mut document = new_document(json!({ "attributes": { "POSITION": 0 } }));
    let indices = add_view(&mut document, &[1, 2]);
    let values = add_view(&mut document, &float_bytes(TRIANGLE[1..].as_flattened()));
    document["accessors"] = json!([{
        "componentType": FLOAT, "count": 3, "type": "VEC3",
        "sparse": {
            "count": 2,
            "indices": { "bufferView": indices, "componentType": UNSIGNED_BYTE },
            "values": { "bufferView": values },
        },
    }]);
    document
}

/// Returns a triangle with two GPU instances, at heights 11 and 12.
pub(super) fn instanced() -> Value {
    let mut document = triangle_document(&TRIANGLE);

    // The second instance is rotated by 180° about the up axis, and scaled by 4.
    let translations = [[0.0, 1.0, 0.0], [2.0, 2.0, -2.0]];
    let rotations = [0, 0, 0, 127, 0, 127, 0, 0];
    let scales = [[1.0; 3], [4.0; 3]];
    let rotation_accessor =
        json!({ "componentType": BYTE, "normalized": true, "count": 2, "type": "VEC4" });
    add_float_accessor(&mut document, &translations);
    add_accessor(&mut document, &rotations, rotation_accessor);
    add_float_accessor(&mut document, &scales);

    let attributes = json!({ "TRANSLATION": 1, "ROTATION": 2, "SCALE": 3 });
    document["nodes"][0] = json!({
        "mesh": 0,
        "translation": [0, 10, 0],
        "extras": { "nodeMask": 6 },
        "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } },
    });
    document
}

/// Returns a triangle that is compressed with the given meshopt extension.
///
/// The positions use the exponential filter and decode to twice [`TRIANGLE`]. The normals use the
/// octahedral filter and point along the file's z axis.
pub(super) fn meshopt(extension: &str) -> Value {
    // Compress the three streams.
    let encode_vertices = |bytes: &[u8]| {
        let version = extension.starts_with("KHR").into();
        let encoding = codec::VertexEncoding::new(version, 2).unwrap();
        let stride = bytes.len() / 3;
        codec::encode_vertex_buffer(bytes, 3, stride, encoding, &mut Workspace::default())
    };
    // The exponential filter has a mantissa in the low 24 bits, and an exponent in the high 8 bits.
    // The exponent is 1 here.
    let filtered_positions: Vec<u8> = TRIANGLE
        .as_flattened()
        .iter()
        .flat_map(|&mantissa| ((mantissa as i32 & 0xFF_FFFF) | (1 << 24)).to_le_bytes())
        .collect();
    let positions = encode_vertices(&filtered_positions);
    let normals = encode_vertices(&[0, 0, 127, 0].repeat(3));
    let indices =
        codec::encode_index_buffer(&[0, 1, 2], Default::default(), &mut Workspace::default());

    // Add a buffer, a view and an accessor for each stream.
    let mut document =
        new_document(json!({ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2 }));
    for (compressed, stride, mode, filter, component_type, accessor_type) in [
        (positions, 12, "ATTRIBUTES", "EXPONENTIAL", FLOAT, "VEC3"),
        (normals, 4, "ATTRIBUTES", "OCTAHEDRAL", BYTE, "VEC3"),
        (indices, 2, "TRIANGLES", "NONE", UNSIGNED_SHORT, "SCALAR"),
    ] {
        let compressed = compressed.unwrap();
        let index = add_view(&mut document, &compressed);
        document["bufferViews"][index] = json!({
            "buffer": 3, "byteLength": 3 * stride, "byteStride": stride,
            "extensions": { extension: {
                "buffer": index, "byteLength": compressed.len(), "byteStride": stride,
                "count": 3, "mode": mode, "filter": filter,
            }},
        });
        let accessor = json!({
            "bufferView": index, "componentType": component_type,
            "normalized": component_type == BYTE, "count": 3, "type": accessor_type,
        });
        push(&mut document, "accessors", accessor);
    }

    // Buffer 3 is the fallback for uncompressed data, and has no contents.
    push(&mut document, "buffers", json!({ "byteLength": 36 }));
    document["extensionsRequired"] = json!([extension]);
    document
}

/// Returns a red triangle as a Draco stream, with sequential encoding and uncompressed values.
pub(super) fn draco() -> Value {
    let header = b"DRACO\x02\x02\x01\0\0\0";
    let face_and_point_counts = [1, 3];
    // The first byte selects uncompressed indices.
    let face = [1, 0, 1, 2];
    let decoder_and_attribute_counts = [1, 2];
    // An attribute's five bytes are its semantic, data type, component count, "normalised" flag and
    // unique id.
    let position_attribute = [0, 9, 3, 0, 7];
    let color_attribute = [2, 2, 3, 1, 8];
    let generic_decoders = [0, 0];
    let positions = float_bytes(TRIANGLE.as_flattened());
    let colors = [255, 0, 0].repeat(3);
    let stream = [
        &header[..],
        &face_and_point_counts,
        &face,
        &decoder_and_attribute_counts,
        &position_attribute,
        &color_attribute,
        &generic_decoders,
        &positions,
        &colors,
    ];

    let mut document = new_document(json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1 },
        "extensions": { "KHR_draco_mesh_compression": {
            "bufferView": 0, "attributes": { "POSITION": 7, "COLOR_0": 8 },
        }},
    }));
    add_view(&mut document, &stream.concat());
    document["accessors"] = json!([
        { "componentType": FLOAT, "count": 3, "type": "VEC3" },
        { "componentType": UNSIGNED_BYTE, "normalized": true, "count": 3, "type": "VEC3" },
    ]);
    document
}

#[test]
fn each_mode_makes_the_expected_primitives_from_four_vertices() {
    for (mode, triangles, lines, points) in [
        (0, 0, 0, 4), // points
        (1, 0, 2, 0), // lines
        (2, 0, 4, 0), // line loop
        (3, 0, 3, 0), // line strip
        (4, 1, 0, 0), // triangles
        (5, 2, 0, 0), // triangle strip
        (6, 2, 0, 0), // triangle fan
    ] {
        let mut document = new_document(json!({ "attributes": { "POSITION": 0 }, "mode": mode }));
        add_float_accessor(&mut document, &[[0.0; 3]; 4]);

        let geometry = first_geometry(&document);

        assert_eq!(geometry.triangle_count(), triangles, "mode {mode}");
        assert_eq!(geometry.lines().len(), lines, "mode {mode}");
        assert_eq!(geometry.points().len(), points, "mode {mode}");
    }
}

#[test]
fn sparse_values_replace_zeros_if_the_accessor_has_no_view() {
    let scene = load_document(&sparse());

    assert_eq!(surfaces_at(&scene, 0.3, 0.4), ["@0"]);
}

#[test]
fn sparse_values_replace_the_values_in_the_view() {
    let mut document = sparse();
    let view = add_view(&mut document, &float_bytes(&[5.0; 9]));
    document["accessors"][0]["bufferView"] = view.into();

    let geometry = first_geometry(&document);

    let x_coordinates: Vec<f64> = geometry.vertices().map(|vertex| vertex.x).collect();
    assert_eq!(x_coordinates, [5.0, 1.0, 0.0]);
}

#[test]
fn quantized_values_are_scaled_only_if_they_are_normalized() {
    for (is_normalized, expected) in [(false, [-128.0, 0.0, 127.0]), (true, [-1.0, 0.0, 1.0])] {
        let mut document = new_document(json!({ "attributes": { "POSITION": 0 }, "mode": 0 }));
        let accessor = json!({
            "componentType": BYTE, "normalized": is_normalized, "count": 1, "type": "VEC3",
        });
        add_accessor(&mut document, &[128, 0, 127], accessor);

        assert_eq!(first_geometry(&document).vertex(0), Some(expected.into()));
    }
}

#[test]
fn gpu_instances_become_transforms_that_share_one_geode() {
    let scene = load_document(&instanced());

    assert_eq!(surfaces_at(&scene, 0.3, 0.4), ["@12", "@11"]);
    // The seven nodes are the rotation to z-up, the glTF scene, the glTF node, two instance
    // transforms, one geode and one drawable.
    assert_eq!(scene.node_count(), 7);
}

#[test]
fn meshopt_views_are_decompressed_and_their_filters_are_applied() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let geometry = first_geometry(&meshopt(extension));

        assert_eq!(geometry.vertex(2), Some([0.0, 0.0, -2.0].into()));
        assert_near(geometry.normal(1).unwrap().as_slice(), &[0.0, 0.0, 1.0]);
        assert_eq!(geometry.triangle(0), Some([0, 1, 2]));
    }
}

#[test]
fn draco_attributes_are_found_by_their_unique_ids() {
    let geometry = first_geometry(&draco());

    assert_eq!(geometry.vertex(2), Some([0.0, 0.0, -1.0].into()));
    assert_eq!(geometry.color(0), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(geometry.triangle(0), Some([0, 1, 2]));
}

#[test]
fn cameras_and_tangents_are_skipped_with_a_warning() {
    let mut document = sparse();
    document["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] = json!(0);
    document["cameras"] = json!([{}]);

    let file = load("a.gltf", document.to_string());

    assert_eq!(count_triangles(&file.scene), 1);
    let expected = [
        "a.gltf: cameras are skipped",
        r#"a.gltf: meshes[0]: the attribute "TANGENT" is skipped"#,
    ];
    assert_eq!(warnings(&file), expected);
}

#[test]
fn damaged_data_and_oversized_counts_are_errors_that_name_the_item() {
    let compressed = || meshopt("EXT_meshopt_compression");
    let meshopt_view = "/bufferViews/0/extensions/EXT_meshopt_compression";
    let draco_position_id =
        "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION";
    let mut scale_only_instances = instanced();
    scale_only_instances["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({ "SCALE": 3 });

    // Each case replaces the number at a JSON pointer.
    for (mut document, pointer, value, cause) in [
        (
            sparse(),
            "/accessors/0/count",
            2,
            "accessors[0]: sparse index 2 is out of range",
        ),
        (
            sparse(),
            "/accessors/0/count",
            u64::MAX,
            "accessors[0]: too many vertices",
        ),
        (
            sparse(),
            "/accessors/0/sparse/count",
            3,
            "accessors[0]: it runs past",
        ),
        (
            sparse(),
            "/accessors/0/componentType",
            u64::from(UNSIGNED_INT),
            "accessors[0]: component type",
        ),
        (
            instanced(),
            "/accessors/1/count",
            1,
            "nodes[0]: its instance attributes have different counts",
        ),
        (
            scale_only_instances,
            "/accessors/3/count",
            1 << 20,
            "nodes[0]: too many vertices",
        ),
        (
            compressed(),
            &format!("{meshopt_view}/count"),
            1 << 40,
            "bufferViews[0]: the file unpacks",
        ),
        (
            compressed(),
            &format!("{meshopt_view}/byteLength"),
            5,
            "bufferViews[0]: its meshopt data",
        ),
        (
            draco(),
            "/bufferViews/0/byteLength",
            20,
            "bufferViews[0]: its Draco data",
        ),
        (
            draco(),
            draco_position_id,
            1,
            "accessors[0]: the Draco data has no attribute",
        ),
    ] {
        *document.pointer_mut(pointer).unwrap() = value.into();

        let message = read_error("a.gltf", document.to_string());

        assert!(message.contains(cause), "{message}");
    }
}
