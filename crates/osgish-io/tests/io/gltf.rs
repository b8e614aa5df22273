use std::fs;

use base64::prelude::*;

use crate::{load, refusal, surfaces, triangles, warnings};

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
    json(Some(&format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(buffer())
    )))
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
            surfaces(&read.scene, 0.3, 0.4),
            ["top/parts/mesh@5", "top/matrix/mesh@1"]
        );
        assert_eq!((triangles(&read.scene), read.scene.node_count()), (2, 7));
        assert!(
            matches!(&warnings(&read)[..], [only] if only.ends_with(": materials are skipped"))
        );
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
            r#""count": 3, "type": "VEC3""#,
            r#""count": 2, "type": "VEC3""#,
            "meshes[0]: index 2 is past the last of 2 vertices",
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
            r#""type": "VEC3""#,
            r#""type": "VEC3", "sparse": {}"#,
            "accessors[0]: accessors that are sparse",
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
        let message = refusal("a.gltf", embedded().replace(sound, damaged));
        assert!(
            message.starts_with(&format!("a.gltf: {cause}")),
            "{message}"
        );
    }
    assert!(
        refusal("a.gltf", embedded().replace("\"mesh\": 0", "\"mesh\": -1"))
            .starts_with("a.gltf:4: ")
    );
    assert_eq!(
        refusal("a.glb", &glb()[..100]),
        "a.glb: byte 100: the file ends before its last chunk does"
    );
}
