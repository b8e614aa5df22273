//! Tests of `extras`, which hold a node's descriptions and named values.

use osgish_core::{Group, Node, Scene, Value, Vector3};
use osgish_io::internal::value_to_json;
use serde_json::{Value as Json, json};

use super::builder::{TRIANGLE, triangle_document};
use super::load_document;
use super::write::{assert_too_large, glb_json, round_trip, write_glb};

/// Returns a document whose node, mesh and scene each have `extras`.
pub(super) fn annotated() -> Json {
    let mut document = triangle_document(&TRIANGLE);
    document["nodes"][0]["name"] = json!("pump");
    document["nodes"][0]["extras"] = json!({
        "descriptions": ["new"], "nodeMask": 6,
        "id": -42, "ratio": 2.0, "bytes": 1_u64 << 40, "serial": u64::MAX, "inlet": [0, 1.5, 2],
        "on": true, "tag": "[1]", "none": null, "service": { "parts": ["seal", 2, null] },
    });
    document["meshes"][0]["extras"] = json!({ "descriptions": [1] });
    document["scenes"] = json!([{ "name": "hall", "nodes": [0], "extras": "just text" }]);
    document
}

#[test]
fn extras_become_descriptions_and_typed_values() {
    // An index with a decimal point makes the reader take its slower route through the JSON.
    for mesh in [json!(0), json!(0.0)] {
        let mut document = annotated();
        document["nodes"][0]["mesh"] = mesh;

        let scene = load_document(&document);

        let hall = scene.root_node().child(0).unwrap();
        assert_eq!(hall.metadata().value("extras"), Some(&"just text".into()));
        let pump = hall.child(0).unwrap();
        assert_eq!(pump.mask().bits(), 6);
        assert!(pump.metadata().descriptions().eq(["new"]));
        for (name, expected) in [
            ("id", Some(Value::I32(-42))),
            ("ratio", Some(Value::F64(2.0))),
            ("bytes", Some(Value::F64(40_f64.exp2()))),
            ("inlet", Some(Vector3::new(0.0, 1.5, 2.0).into())),
            ("none", Some(Value::Json("null".into()))),
            ("nodeMask", None),
        ] {
            assert_eq!(pump.metadata().value(name), expected.as_ref(), "{name}");
        }
    }
}

#[test]
fn a_glb_gets_extras_back_as_they_were() {
    let document = annotated();

    let (bytes, warnings) = write_glb(&load_document(&document));

    assert_eq!(warnings, "");
    let json = glb_json(&bytes);
    for list in ["nodes", "meshes", "scenes"] {
        assert_eq!(json[list][0]["extras"], document[list][0]["extras"]);
        assert_eq!(json[list][0]["name"], document[list][0]["name"]);
    }
}

#[test]
fn a_value_never_becomes_a_mask() {
    let mut scene = Scene::new();
    let root = scene.node_mut(scene.root()).unwrap();
    root.metadata_mut().set_value("nodeMask", 0);

    let result = round_trip(&scene);

    assert_eq!(result.json["nodes"][0]["extras"], Json::Null);
    assert!(result.warnings.contains("nodeMask"));
}

#[test]
fn json_has_short_floats_and_null_for_what_is_not_finite() {
    for (value, expected) in [
        (Value::F32(0.1), "0.1"),
        (Value::U32(4_000_000_000), "4000000000"),
        (Value::F64(f64::NAN), "null"),
        (Value::Vec2f([0.3, f32::INFINITY].into()), "[0.3,null]"),
    ] {
        assert_eq!(value_to_json(&value).to_string(), expected);
    }
}

#[test]
fn an_empty_list_of_descriptions_is_kept() {
    let mut document = triangle_document(&TRIANGLE);
    document["nodes"][0]["extras"] = json!({ "descriptions": [] });

    let json = round_trip(&load_document(&document)).json;

    assert_eq!(json["nodes"][0]["extras"], document["nodes"][0]["extras"]);
}

#[test]
fn the_instances_of_a_mesh_share_its_large_extras() {
    let mut document = triangle_document(&TRIANGLE);
    document["meshes"][0]["extras"] = json!({ "notes": "x".repeat(1 << 20) });
    document["nodes"] = json!(vec![json!({ "mesh": 0, "name": "bolt" }); 2_000]);
    document["scenes"] = json!([{ "nodes": (0..2_000).collect::<Vec<_>>() }]);

    let (bytes, _) = write_glb(&load_document(&document));

    assert!((1 << 20..2 << 20).contains(&bytes.len()));
}

#[test]
fn too_many_copies_of_a_nodes_extras_are_refused() {
    let mut scene = Scene::new();
    let shared = scene.insert(Node::new(Group::new()));
    let node = scene.node_mut(shared).unwrap();
    node.metadata_mut().add_description("x".repeat(1 << 20));
    for _ in 0..2_000 {
        let parent = scene.add(scene.root(), Group::new()).unwrap();
        scene.link(parent, shared).unwrap();
    }

    assert_too_large(&scene, "a.glb", "metadata");
}
