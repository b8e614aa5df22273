//! glTF: here its containers and nodes, and the rest in the modules.

mod data;
mod looks;
mod write;

use std::fs;

use base64::prelude::*;
use osgish_core::{Geometry, NodeRef, Scene};
use serde_json::{Value, json};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Small sound files that between them use every feature.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let text = |document: Value| document.to_string().into_bytes();
    vec![
        ("embedded.gltf", embedded().into()),
        ("binary.glb", glb()),
        ("sparse.gltf", text(data::sparse())),
        ("instanced.gltf", text(data::instanced())),
        (
            "meshopt.gltf",
            text(data::meshopt("EXT_meshopt_compression")),
        ),
        ("draco.gltf", text(data::draco())),
        ("painted.gltf", text(looks::painted())),
    ]
}

/// One node with one mesh, whose accessors are yet to be added.
fn sketch(primitive: Value) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [primitive] }],
        "accessors": [], "bufferViews": [], "buffers": [],
    })
}

fn push(document: &mut Value, list: &str, item: Value) -> usize {
    let list = document[list].as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

fn data_uri(bytes: &[u8]) -> String {
    format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(bytes)
    )
}

/// A view with a buffer of its own, which has the same index.
fn add_view(document: &mut Value, bytes: &[u8]) -> usize {
    let buffer = json!({ "uri": data_uri(bytes), "byteLength": bytes.len() });
    let buffer = push(document, "buffers", buffer);
    push(
        document,
        "bufferViews",
        json!({ "buffer": buffer, "byteLength": bytes.len() }),
    )
}

fn add_accessor(document: &mut Value, bytes: &[u8], mut accessor: Value) {
    accessor["bufferView"] = add_view(document, bytes).into();
    push(document, "accessors", accessor);
}

fn add_floats<const N: usize>(document: &mut Value, elements: &[[f32; N]]) {
    let accessor =
        json!({ "componentType": 5126, "count": elements.len(), "type": format!("VEC{N}") });
    add_accessor(document, &floats(elements.as_flattened()), accessor);
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|x| x.to_le_bytes()).collect()
}

/// Flat on the ground once z is up.
const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]];

fn drawables(scene: &Scene) -> Vec<NodeRef<'_>> {
    let nodes = scene.root_node().descendants();
    nodes.filter(|node| node.geometry().is_some()).collect()
}

fn first_geometry(document: &Value) -> Geometry {
    let scene = load("a.gltf", document.to_string()).scene;
    drawables(&scene)[0].geometry().unwrap().clone()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near && found.len() == expected.len(), "{found:?}");
}

/// Three positions 16 bytes apart, which make the triangle (0,0,0) (1,0,0) (0,1,0) once z is up,
/// and then three indices.
fn buffer() -> Vec<u8> {
    let positions = [
        0.0, 0.0, 0.0, 9.0, 1.0, 0.0, 0.0, 9.0, 0.0, 0.0, -1.0, 9.0_f32,
    ];
    positions
        .iter()
        .flat_map(|x| x.to_le_bytes())
        .chain([0, 0, 1, 0, 2, 0, 0, 0])
        .collect()
}

fn json(uri: Option<&str>) -> String {
    let uri = uri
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

pub(crate) fn embedded() -> String {
    json(Some(&data_uri(&buffer())))
}

pub(crate) fn glb() -> Vec<u8> {
    let (json, buffer) = (json(None), buffer());
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let header = [
        *b"glTF",
        size(2),
        size(28 + json.len() + buffer.len()),
        size(json.len()),
        *b"JSON",
    ];
    [
        header.as_flattened(),
        json.as_bytes(),
        &size(buffer.len()),
        b"BIN\0",
        &buffer,
    ]
    .concat()
}

#[test]
fn a_buffer_may_be_in_the_json_in_a_chunk_or_in_a_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(&path, json(Some("my%20data.bin"))).unwrap();
    assert!(
        osgish_io::read(&path)
            .unwrap_err()
            .to_string()
            .contains(r#"buffers[0]: cannot open "my%20data.bin""#)
    );
    fs::write(folder.path().join("my data.bin"), buffer()).unwrap();

    for read in [
        load("a.gltf", embedded()),
        load("a.glb", glb()),
        osgish_io::read(&path).unwrap(),
    ] {
        assert_eq!(
            surfaces_at(&read.scene, 0.3, 0.4),
            ["top/parts/mesh@5", "top/matrix/mesh@1"]
        );
        assert_eq!(
            (count_triangles(&read.scene), read.scene.node_count()),
            (2, 7)
        );
        assert_eq!(warnings(&read), [""; 0]);
    }
}

#[test]
fn damage_and_what_is_not_read_are_errors_that_name_the_item() {
    let cases = [
        (
            r#""count": 3, "type": "VEC3""#,
            r#""count": 4, "type": "VEC3""#,
            "accessors[0]: it runs past the end of its buffer",
        ),
        (
            r#""name": "matrix","#,
            r#""children": [0],"#,
            "nodes[0]: it is its own ancestor",
        ),
        (
            "[1, 2]",
            "[1, 7]",
            "nodes[7]: it is referred to, but there are only 3",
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
    ];
    for (sound, damaged, cause) in cases {
        let message = read_error("a.gltf", embedded().replace(sound, damaged));
        assert!(
            message.starts_with(&format!("a.gltf: {cause}")),
            "{message}"
        );
    }
    assert!(
        read_error("a.gltf", embedded().replace("\"mesh\": 0", "\"mesh\": -1"))
            .starts_with("a.gltf: not sound glTF 2: nodes[1].mesh: ")
    );
    assert_eq!(
        read_error("a.glb", &glb()[..100]),
        "a.glb: byte 100: the file ends before its last chunk does"
    );
}

#[test]
fn a_buffer_named_on_windows_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/mesh.bin"), buffer()).unwrap();
    fs::write(folder.path().join("beside.bin"), buffer()).unwrap();
    for uri in [r"Data\\MESH.bin", r"C:\\models\\beside.bin"] {
        fs::write(&path, json(Some(uri))).unwrap();
        assert_eq!(count_triangles(&osgish_io::read(&path).unwrap().scene), 2);
    }
    fs::write(&path, json(Some("data"))).unwrap();
    let error = osgish_io::read(&path).unwrap_err().to_string();
    assert!(error.ends_with("not a regular file"), "{error}");
}

#[test]
fn names_that_are_not_utf8_are_read_with_a_warning() {
    let text = embedded();
    let (before, after) = text.split_once("top").unwrap();
    let file = load(
        "a.gltf",
        [before.as_bytes(), b"b\xE2timent ferm\xE9", after.as_bytes()].concat(),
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
        assert_eq!(warnings(&file), [""; 0]);
    }
}

#[test]
fn json_that_the_specification_allows_gives_the_same_scene() {
    let expected = surfaces_at(&load("a", embedded()).scene, 0.25, 0.25);
    for (plain, other) in [
        (r#""count": 3,"#, r#""count": 3.0,"#),
        ("5126", "5.126e3"),
        ("[1, 2]", "[1.0, 2E0]"),
        (
            r#""name": "top","#,
            r#""translation": [9, 9, 9], "name": "top","#,
        ),
        (r#""name": "top","#, r#""name": "top", "extensions": null,"#),
        ("56 }] }", "56 }] }\0\0"),
    ] {
        assert!(embedded().contains(plain), "{plain}");
        let scene = load("a", embedded().replace(plain, other)).scene;
        assert_eq!(surfaces_at(&scene, 0.25, 0.25), expected, "{other}");
    }
    let fraction = embedded().replace(r#""count": 3,"#, r#""count": 3.5,"#);
    assert!(read_error("a", fraction).contains("accessors[0].count"));
    assert!(read_error("a", embedded().replace("[1, 2]", "[1 2]")).starts_with("a:3: "));
}

#[test]
fn an_invisible_node_is_masked_off_and_a_cesium_centre_is_added_with_z_up() {
    let mut document = sketch(json!({ "attributes": { "POSITION": 0 } }));
    add_floats(&mut document, &CORNERS);
    document["extensions"] = json!({ "CESIUM_RTC": { "center": [100, 200, 30] } });
    document["extensionsRequired"] = json!(["CESIUM_RTC", "KHR_node_visibility"]);
    let hits =
        |document: &Value| surfaces_at(&load("a", document.to_string()).scene, 100.25, 200.25);
    assert_eq!(hits(&document), ["@30"]);
    document["nodes"][0]["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    assert_eq!(hits(&document), [""; 0]);
}

#[test]
fn a_flattened_mesh_is_written_where_it_is_drawn_and_a_collapsed_one_is_not() {
    let mut document = sketch(json!({ "attributes": { "POSITION": 0 } }));
    add_floats(
        &mut document,
        &[[0.0, 5.0, 0.0], [1.0, 6.0, 0.0], [0.0, 7.0, -1.0]],
    );
    document["nodes"] = json!([
        { "children": [1, 2], "translation": [0, 1, 0] },
        { "mesh": 0, "scale": [2, 0, 2], "translation": [0, 3, 0] },
        { "mesh": 0, "scale": [0, 0, 0] },
    ]);
    let scene = load("a", document.to_string()).scene;
    let folder = tempfile::tempdir().unwrap();
    for name in ["flat.glb", "flat.obj"] {
        let file = folder.path().join(name);
        osgish_io::write(&scene, &file).unwrap();
        let written = osgish_io::read(file).unwrap().scene;
        assert_eq!(drawables(&written).len(), 1, "{name}");
        assert!(
            matches!(&surfaces_at(&written, 0.9, 0.9)[..], [hit] if hit.ends_with("@4")),
            "{name}"
        );
    }
}

#[test]
fn a_material_keeps_its_sides_and_a_mesh_with_none_is_written_with_both() {
    for (material, is_double_sided) in [
        (None, true),
        (Some(json!({})), false),
        (Some(json!({ "doubleSided": true })), true),
    ] {
        let mut document = sketch(json!({ "attributes": { "POSITION": 0 } }));
        add_floats(&mut document, &CORNERS);
        if let Some(material) = material {
            document["materials"] = json!([material]);
            document["meshes"][0]["primitives"][0]["material"] = json!(0);
        }
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.glb");
        osgish_io::write(&load("a", document.to_string()).scene, &file).unwrap();
        let written = ::gltf::Gltf::open(file).unwrap();
        let material = written.materials().next().unwrap();
        assert_eq!(material.double_sided(), is_double_sided);
        assert_eq!(material.pbr_metallic_roughness().metallic_factor(), 0.0);
    }
}
