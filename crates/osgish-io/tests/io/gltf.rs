//! Tests of reading `.gltf` and `.glb` files: their buffers, JSON and nodes.
//!
//! The submodules test vertex data, materials, motion, extras and the GLB writer. `surfaces_at`
//! casts a ray down, and describes each hit as `node/path@height`.

mod builder;
mod extras;
mod materials;
mod motion;
mod vertex_data;
mod write;
mod write_motion;

use std::fs;

use osgish_core::{Geometry, NodeRef, Scene};
use serde_json::{Value, json};

use self::builder::{TRIANGLE, data_uri, float_bytes, triangle_document};
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Returns the names and bytes of the *specimens*: small, valid glTF files that together use every
/// supported feature.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let to_bytes = |document: Value| document.to_string().into_bytes();
    vec![
        ("embedded.gltf", embedded().into()),
        ("binary.glb", glb()),
        ("sparse.gltf", to_bytes(vertex_data::sparse())),
        ("instanced.gltf", to_bytes(vertex_data::instanced())),
        (
            "meshopt.gltf",
            to_bytes(vertex_data::meshopt("EXT_meshopt_compression")),
        ),
        ("draco.gltf", to_bytes(vertex_data::draco())),
        ("painted.gltf", to_bytes(materials::three_materials())),
        ("animated.gltf", to_bytes(motion::figure())),
        ("annotated.gltf", to_bytes(extras::annotated())),
    ]
}

/// Returns the buffer of the sample scene: three positions with a stride of 16 bytes, then three
/// 16-bit indices. After import, the positions are (0, 0, 0), (1, 0, 0) and (0, 1, 0).
fn sample_buffer() -> Vec<u8> {
    let padded_positions = TRIANGLE.map(|[x, y, z]| [x, y, z, 9.0]);
    let mut buffer = float_bytes(padded_positions.as_flattened());
    buffer.extend([0, 0, 1, 0, 2, 0, 0, 0]);
    buffer
}

/// Returns the JSON of the sample scene, in which two nodes share a mesh of one triangle.
///
/// `buffer_uri` is `None` in a GLB file, where the buffer is a chunk.
fn sample_json(buffer_uri: Option<&str>) -> String {
    let uri = buffer_uri
        .map(|uri| format!(r#""uri": "{uri}","#))
        .unwrap_or_default();
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": [0] }}], "materials": [{{}}],
"nodes": [
  {{ "name": "top", "children": [1, 2], "translation": [0, 2, 0] }},
  {{ "name": "parts", "mesh": 0, "translation": [1, 3, -1], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2] }},
  {{ "name": "matrix", "mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,-1,0,1] }}],
"meshes": [{{ "name": "mesh", "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "indices": 1 }}] }}],
"accessors": [
  {{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }},
  {{ "bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR" }}],
"bufferViews": [
  {{ "buffer": 0, "byteLength": 48, "byteStride": 16 }},
  {{ "buffer": 0, "byteOffset": 48, "byteLength": 6 }}],
"buffers": [{{ {uri} "byteLength": 56 }}] }}"#
    )
}

/// Returns the sample scene as a `.gltf` file whose buffer is embedded as a data URI.
pub(crate) fn embedded() -> String {
    sample_json(Some(&data_uri(&sample_buffer())))
}

/// Returns the sample scene as a `.glb` file.
pub(crate) fn glb() -> Vec<u8> {
    const VERSION: usize = 2;
    /// The size of the file header and the two chunk headers.
    const HEADER_BYTES: usize = 28;

    let json = sample_json(None);
    let buffer = sample_buffer();
    let u32_bytes = |value: usize| (value as u32).to_le_bytes();
    let file_length = HEADER_BYTES + json.len() + buffer.len();

    let header = [*b"glTF", u32_bytes(VERSION), u32_bytes(file_length)].concat();
    let json_chunk = [&u32_bytes(json.len()), b"JSON", json.as_bytes()].concat();
    let binary_chunk = [&u32_bytes(buffer.len()), b"BIN\0", &buffer[..]].concat();
    [header, json_chunk, binary_chunk].concat()
}

fn load_document(document: &Value) -> Scene {
    load("a.gltf", document.to_string()).scene
}

fn drawables(scene: &Scene) -> Vec<NodeRef<'_>> {
    let nodes = scene.root_node().descendants();
    nodes.filter(|node| node.geometry().is_some()).collect()
}

/// Reads a document and returns its first geometry.
fn first_geometry(document: &Value) -> Geometry {
    let scene = load_document(document);
    drawables(&scene)[0].geometry().unwrap().clone()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "{actual:?}");
    for (value, expected_value) in actual.iter().zip(expected) {
        assert!((value - expected_value).abs() < 1e-4, "{actual:?}");
    }
}

#[test]
fn a_buffer_can_be_a_data_uri_a_glb_chunk_or_a_separate_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(&path, sample_json(Some("my%20data.bin"))).unwrap();
    fs::write(folder.path().join("my data.bin"), sample_buffer()).unwrap();

    let files = [
        load("a.gltf", embedded()),
        load("a.glb", glb()),
        osgish_io::read(&path).unwrap(),
    ];

    for file in files {
        assert_eq!(
            surfaces_at(&file.scene, 0.3, 0.4),
            ["top/parts/mesh@5", "top/matrix/mesh@1"]
        );
        assert_eq!(count_triangles(&file.scene), 2);
        assert_eq!(file.scene.node_count(), 7);
        assert_eq!(file.warnings, []);
    }
}

#[test]
fn a_missing_buffer_file_is_an_error_that_names_its_uri() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(&path, sample_json(Some("my%20data.bin"))).unwrap();

    let message = osgish_io::read(&path).unwrap_err().to_string();

    assert!(message.contains(r#"buffers[0]: cannot open "my%20data.bin""#));
}

#[test]
fn damaged_or_unsupported_content_is_an_error_that_names_the_item() {
    let cases = [
        (
            r#""count": 3, "type": "VEC3""#,
            r#""count": 4, "type": "VEC3""#,
            "accessors[0]: it runs past the end of its buffer view",
        ),
        (
            r#""name": "matrix","#,
            r#""children": [0],"#,
            "nodes[0]: it is its own ancestor",
        ),
        (
            "[1, 2]",
            "[1, 7]",
            "nodes[7]: the file refers to this item, but the list has only 3",
        ),
        (
            r#""byteStride": 16"#,
            r#""byteStride": 8"#,
            "accessors[0]: its elements are longer than",
        ),
        (
            r#""materials""#,
            r#""extensionsRequired": ["X_squeeze"], "materials""#,
            r#"it needs the extension "X_squeeze""#,
        ),
        (
            "data:application/octet-stream;base64,",
            "https://example.org/",
            "buffers[0]: \"https://example.org/",
        ),
        (
            "\"mesh\": 0",
            "\"mesh\": -1",
            "not valid glTF 2: nodes[1].mesh: ",
        ),
    ];
    for (valid, damaged, cause) in cases {
        let message = read_error("a.gltf", embedded().replace(valid, damaged));
        assert!(
            message.starts_with(&format!("a.gltf: {cause}")),
            "{message}"
        );
    }
}

#[test]
fn a_truncated_glb_is_an_error_that_gives_the_byte_offset() {
    assert_eq!(
        read_error("a.glb", &glb()[..100]),
        "a.glb: byte 100: the file ends before its last chunk does"
    );
}

#[test]
fn a_buffer_uri_can_be_a_windows_path_but_not_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/mesh.bin"), sample_buffer()).unwrap();
    fs::write(folder.path().join("beside.bin"), sample_buffer()).unwrap();

    for uri in [r"Data\\MESH.bin", r"C:\\models\\beside.bin"] {
        fs::write(&path, sample_json(Some(uri))).unwrap();
        assert_eq!(count_triangles(&osgish_io::read(&path).unwrap().scene), 2);
    }

    fs::write(&path, sample_json(Some("data"))).unwrap();
    let message = osgish_io::read(&path).unwrap_err().to_string();
    assert!(message.ends_with("not a regular file"), "{message}");
}

#[test]
fn a_name_that_is_not_utf8_is_decoded_with_a_warning() {
    let text = embedded();
    let (before, after) = text.split_once("top").unwrap();
    let latin1_name = b"b\xE2timent ferm\xE9";

    let file = load(
        "a.gltf",
        [before.as_bytes(), latin1_name, after.as_bytes()].concat(),
    );

    assert_eq!(
        surfaces_at(&file.scene, 0.3, 0.4)[0],
        "bâtiment fermé/parts/mesh@5"
    );
    assert!(warnings(&file)[0].contains("not UTF-8"));
}

#[test]
fn every_specimen_is_read_without_a_warning() {
    for (name, bytes) in specimens() {
        let file = load(name, bytes);

        assert!(count_triangles(&file.scene) > 0, "{name}");
        assert_eq!(file.warnings, []);
    }
}

#[test]
fn equivalent_json_gives_the_same_scene() {
    let expected = surfaces_at(&load("a", embedded()).scene, 0.25, 0.25);

    for (original, equivalent) in [
        // Integers written as floats.
        (r#""count": 3,"#, r#""count": 3.0,"#),
        ("5126", "5.126e3"),
        ("[1, 2]", "[1.0, 2E0]"),
        // A repeated key, whose last value is used.
        (
            r#""name": "top","#,
            r#""translation": [9, 9, 9], "name": "top","#,
        ),
        // A null in place of an absent object.
        (r#""name": "top","#, r#""name": "top", "extensions": null,"#),
        // Trailing NUL bytes.
        ("56 }] }", "56 }] }\0\0"),
    ] {
        assert!(embedded().contains(original), "{original}");

        let scene = load("a", embedded().replace(original, equivalent)).scene;

        assert_eq!(surfaces_at(&scene, 0.25, 0.25), expected, "{equivalent}");
    }
}

#[test]
fn a_fractional_count_is_an_error_that_names_the_property() {
    let text = embedded().replace(r#""count": 3,"#, r#""count": 3.5,"#);

    assert!(read_error("a", text).contains("accessors[0].count"));
}

#[test]
fn invalid_json_is_an_error_that_names_the_line() {
    let text = embedded().replace("[1, 2]", "[1 2]");

    assert!(read_error("a", text).starts_with("a:3: "));
}

#[test]
fn a_cesium_rtc_center_is_a_z_up_translation_and_an_invisible_node_is_not_hit() {
    let mut document = triangle_document(&TRIANGLE);
    document["extensions"] = json!({ "CESIUM_RTC": { "center": [100, 200, 30] } });
    document["extensionsRequired"] = json!(["CESIUM_RTC", "KHR_node_visibility"]);

    let visible = load("a", document.to_string()).scene;
    document["nodes"][0]["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    let invisible = load("a", document.to_string()).scene;

    assert_eq!(surfaces_at(&visible, 100.25, 200.25), ["@30"]);
    assert!(surfaces_at(&invisible, 100.25, 200.25).is_empty());
}

#[test]
fn a_mesh_scaled_to_a_plane_is_written_and_a_mesh_scaled_to_a_point_is_dropped() {
    let mut document = triangle_document(&[[0.0, 5.0, 0.0], [1.0, 6.0, 0.0], [0.0, 7.0, -1.0]]);
    document["nodes"] = json!([
        { "children": [1, 2], "translation": [0, 1, 0] },
        { "mesh": 0, "scale": [2, 0, 2], "translation": [0, 3, 0] },
        { "mesh": 0, "scale": [0, 0, 0] },
    ]);
    let scene = load("a", document.to_string()).scene;
    let folder = tempfile::tempdir().unwrap();

    for name in ["flat.glb", "flat.obj"] {
        let path = folder.path().join(name);
        osgish_io::write(&scene, &path).unwrap();
        let read_back = osgish_io::read(path).unwrap().scene;

        assert_eq!(drawables(&read_back).len(), 1, "{name}");
        let surfaces = surfaces_at(&read_back, 0.9, 0.9);
        assert!(
            matches!(&surfaces[..], [surface] if surface.ends_with("@4")),
            "{name}"
        );
    }
}

#[test]
fn a_material_keeps_its_sidedness_and_a_mesh_without_a_material_is_written_double_sided() {
    for (material, is_double_sided) in [
        (None, true),
        (Some(json!({})), false),
        (Some(json!({ "doubleSided": true })), true),
    ] {
        let mut document = triangle_document(&TRIANGLE);
        if let Some(material) = material {
            document["materials"] = json!([material]);
            document["meshes"][0]["primitives"][0]["material"] = json!(0);
        }
        let scene = load("a", document.to_string()).scene;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glb");

        osgish_io::write(&scene, &path).unwrap();

        let written = ::gltf::Gltf::from_slice(&fs::read(path).unwrap()).unwrap();
        let material = written.materials().next().unwrap();
        assert_eq!(material.double_sided(), is_double_sided);
        assert_eq!(material.pbr_metallic_roughness().metallic_factor(), 0.0);
    }
}
