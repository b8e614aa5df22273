//! The ways in which vertices are stored.

use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

use super::{
    CORNERS, add_accessor, add_floats, add_view, assert_near, first_geometry, floats, push, sketch,
};
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Zeros, of which the second and third are replaced.
pub(super) fn sparse() -> Value {
    let mut document = sketch(json!({ "attributes": { "POSITION": 0 } }));
    let indices = add_view(&mut document, &[1, 2]);
    let values = add_view(&mut document, &floats(CORNERS[1..].as_flattened()));
    document["accessors"] = json!([{ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": {
        "count": 2,
        "indices": { "bufferView": indices, "componentType": 5121 },
        "values": { "bufferView": values },
    }}]);
    document
}

pub(super) fn instanced() -> Value {
    let mut document = sketch(json!({ "attributes": { "POSITION": 0 } }));
    add_floats(&mut document, &CORNERS);
    add_floats(&mut document, &[[0.0, 1.0, 0.0], [2.0, 2.0, -2.0]]);
    let half_turn =
        json!({ "componentType": 5120, "normalized": true, "count": 2, "type": "VEC4" });
    add_accessor(&mut document, &[0, 0, 0, 127, 0, 127, 0, 0], half_turn);
    add_floats(&mut document, &[[1.0; 3], [4.0; 3]]);
    let attributes = json!({ "TRANSLATION": 1, "ROTATION": 2, "SCALE": 3 });
    document["nodes"][0] = json!({
        "mesh": 0,
        "translation": [0, 10, 0],
        "extras": { "nodeMask": 6 },
        "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } },
    });
    document
}

/// The corners, doubled by an exponent of 1, with octahedral normals along the file's z.
pub(super) fn meshopt(extension: &str) -> Value {
    let vertices = |bytes: &[u8]| {
        let encoding = codec::VertexEncoding::new(extension.starts_with("KHR").into(), 2).unwrap();
        codec::encode_vertex_buffer(
            bytes,
            3,
            bytes.len() / 3,
            encoding,
            &mut Workspace::default(),
        )
    };
    let doubled = |&x: &f32| (x as i32 & 0xFF_FFFF | 1 << 24).to_le_bytes();
    let positions = vertices(&Vec::from_iter(
        CORNERS.as_flattened().iter().flat_map(doubled),
    ));
    let normals = vertices(&[0, 0, 127, 0].repeat(3));
    let indices =
        codec::encode_index_buffer(&[0, 1, 2], Default::default(), &mut Workspace::default());

    let mut document =
        sketch(json!({ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2 }));
    for (packed, stride, mode, filter, component, shape) in [
        (positions, 12, "ATTRIBUTES", "EXPONENTIAL", 5126, "VEC3"),
        (normals, 4, "ATTRIBUTES", "OCTAHEDRAL", 5120, "VEC3"),
        (indices, 2, "TRIANGLES", "NONE", 5123, "SCALAR"),
    ] {
        let packed = packed.unwrap();
        let at = add_view(&mut document, &packed);
        document["bufferViews"][at] = json!({
            "buffer": 3, "byteLength": 3 * stride, "byteStride": stride,
            "extensions": { extension: {
                "buffer": at, "byteLength": packed.len(), "byteStride": stride,
                "count": 3, "mode": mode, "filter": filter,
            }},
        });
        let accessor = json!({
            "bufferView": at, "componentType": component, "normalized": component == 5120,
            "count": 3, "type": shape,
        });
        push(&mut document, "accessors", accessor);
    }
    push(&mut document, "buffers", json!({ "byteLength": 36 }));
    document["extensionsRequired"] = json!([extension]);
    document
}

/// A sequential stream whose numbers are stored as they are.
pub(super) fn draco() -> Value {
    let header = b"DRACO\x02\x02\x01\0\0\0";
    let (counts, face) = ([1, 3], [1, 0, 1, 2]);
    // Each is its meaning, its type, its width, whether it is normalised, and its id.
    let (position, color) = ([0, 9, 3, 0, 7], [2, 2, 3, 1, 8]);
    let (corners, reds) = (floats(CORNERS.as_flattened()), [255, 0, 0].repeat(3));
    let stream = [
        &header[..],
        &counts,
        &face,
        &[1, 2],
        &position,
        &color,
        &[0, 0],
        &corners,
        &reds,
    ];
    let mut document = sketch(json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1 },
        "extensions": { "KHR_draco_mesh_compression": {
            "bufferView": 0, "attributes": { "POSITION": 7, "COLOR_0": 8 },
        }},
    }));
    add_view(&mut document, &stream.concat());
    document["accessors"] = json!([
        { "componentType": 5126, "count": 3, "type": "VEC3" },
        { "componentType": 5121, "normalized": true, "count": 3, "type": "VEC3" },
    ]);
    document
}

#[test]
fn every_mode_makes_its_primitives() {
    let expected = [
        (0, 0, 4),
        (0, 2, 0),
        (0, 4, 0),
        (0, 3, 0),
        (1, 0, 0),
        (2, 0, 0),
        (2, 0, 0),
    ];
    for (mode, expected) in expected.into_iter().enumerate() {
        let mut document = sketch(json!({ "attributes": { "POSITION": 0 }, "mode": mode }));
        add_floats(&mut document, &[[0.0; 3]; 4]);
        let it = first_geometry(&document);
        assert_eq!(
            (it.triangle_count(), it.lines().len(), it.points().len()),
            expected
        );
    }
}

#[test]
fn sparse_values_replace_zeros_or_what_is_in_the_view() {
    let mut document = sparse();
    assert_eq!(
        surfaces_at(&load("a.gltf", document.to_string()).scene, 0.3, 0.4),
        ["@0"]
    );
    document["accessors"][0]["bufferView"] = add_view(&mut document, &floats(&[5.0; 9])).into();
    let xs = Vec::from_iter(first_geometry(&document).vertices().map(|it| it.x));
    assert_eq!(xs, [5.0, 1.0, 0.0]);
}

#[test]
fn quantised_numbers_are_scaled_only_if_they_are_normalised() {
    for (is_normalized, expected) in [(false, [-128.0, 0.0, 127.0]), (true, [-1.0, 0.0, 1.0])] {
        let mut document = sketch(json!({ "attributes": { "POSITION": 0 }, "mode": 0 }));
        let accessor = json!({ "componentType": 5120, "normalized": is_normalized, "count": 1, "type": "VEC3" });
        add_accessor(&mut document, &[128, 0, 127], accessor);
        assert_eq!(first_geometry(&document).vertex(0), Some(expected.into()));
    }
}

#[test]
fn instances_are_transforms_over_one_geode() {
    let scene = load("a.gltf", instanced().to_string()).scene;
    assert_eq!(surfaces_at(&scene, 0.3, 0.4), ["@12", "@11"]);
    // The turn, the scene, the node, two instances, a geode and a drawable.
    assert_eq!(scene.node_count(), 7);
}

#[test]
fn meshopt_views_are_unpacked_and_filtered() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let geometry = first_geometry(&meshopt(extension));
        assert_eq!(geometry.vertex(2), Some([0.0, 0.0, -2.0].into()));
        assert_near(geometry.normal(1).unwrap().as_slice(), &[0.0, 0.0, 1.0]);
        assert_eq!(geometry.triangle(0), Some([0, 1, 2]));
    }
}

#[test]
fn draco_attributes_are_found_by_their_ids() {
    let geometry = first_geometry(&draco());
    assert_eq!(geometry.vertex(2), Some([0.0, 0.0, -1.0].into()));
    assert_eq!(geometry.color(0), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(geometry.triangle(0), Some([0, 1, 2]));
}

#[test]
fn what_is_skipped_is_warned_of() {
    let mut document = sparse();
    document["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] = json!(0);
    document["animations"] = json!([{}]);
    let file = load("a.gltf", document.to_string());
    assert_eq!(count_triangles(&file.scene), 1);
    let expected = [
        "a.gltf: animations are skipped",
        r#"a.gltf: meshes[0]: the attribute "TANGENT" is skipped"#,
    ];
    assert_eq!(warnings(&file), expected);
}

#[test]
fn damage_and_mere_counts_are_refused_at_their_item() {
    let packed = || meshopt("EXT_meshopt_compression");
    let stream = "/bufferViews/0/extensions/EXT_meshopt_compression";
    let draco_id =
        "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION";
    let mut crowd = instanced();
    crowd["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({ "SCALE": 3 });
    for (mut document, pointer, value, cause) in [
        (
            sparse(),
            "/accessors/0/count",
            2,
            "accessors[0]: sparse index 2 is past",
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
            5125,
            "accessors[0]: component type",
        ),
        (
            instanced(),
            "/accessors/1/count",
            1,
            "nodes[0]: its instances' attributes differ",
        ),
        (
            crowd,
            "/accessors/3/count",
            1 << 20,
            "nodes[0]: too many vertices",
        ),
        (
            packed(),
            &format!("{stream}/count"),
            1 << 40,
            "bufferViews[0]: the file unpacks",
        ),
        (
            packed(),
            &format!("{stream}/byteLength"),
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
            draco_id,
            1,
            "accessors[0]: the Draco data has no attribute",
        ),
    ] {
        *document.pointer_mut(pointer).unwrap() = value.into();
        let message = read_error("a.gltf", document.to_string());
        assert!(message.contains(cause), "{message}");
    }
}
