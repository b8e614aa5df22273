//! Tests of writing descriptions and named values.

use nalgebra::{Quaternion, Vector2, Vector4};
use osgish_core::*;

use super::{OUTPUT_NAMES, round_trip, write_to_bytes};

fn every_kind_of_value() -> Metadata {
    let matrix = Matrix4::from_fn(|row, column| (4 * row + column) as f64 + 0.5);
    let values = [
        Value::Bool(true),
        Value::I8(-128),
        Value::U8(255),
        Value::I16(-32_000),
        Value::U16(65_000),
        Value::I32(i32::MIN),
        Value::U32(u32::MAX),
        Value::F32(0.1),
        Value::F64(0.1),
        Value::String("two \"lines\"\n} 地面\\".into()),
        Value::String(String::new()),
        Value::Vec2f(Vector2::new(1.0, 2.0)),
        Value::Vec3f(Vector3::new(1.0, 2.0, 3.0)),
        Value::Vec4f(Vector4::new(1.0, 2.0, 3.0, 4.0)),
        Value::Vec2d(Vector2::new(0.1, 0.2)),
        Value::Vec3d(Vector3::new(0.1, 0.2, 0.3)),
        Value::Vec4d(Vector4::new(0.1, 0.2, 0.3, 0.4)),
        Value::Plane([0.0, 0.6, 0.8, -7.0]),
        Value::Quat(Quaternion::new(1.0, 2.0, 3.0, 4.0)),
        Value::Matrixf(Box::new(matrix.cast())),
        Value::Matrixd(Box::new(matrix)),
    ];
    let mut metadata = Metadata::default();
    for (index, value) in values.into_iter().enumerate() {
        metadata.set_value(format!("value {index}"), value);
    }
    metadata.add_description("Surveyed { in } May");
    metadata.add_description("");
    metadata
}

#[test]
fn each_value_keeps_its_class_and_shared_metadata_is_stored_once() {
    let metadata = every_kind_of_value();
    let mut scene = Scene::new();
    let kinds: [NodeKind; 3] = [
        Geode::new().into(),
        super::triangle_at([0.0; 3]).into(),
        Transform::default().into(),
    ];
    for kind in kinds {
        let node = Node::new(kind).with_metadata(metadata.clone());
        scene.add(scene.root(), node).unwrap();
    }

    for name in OUTPUT_NAMES {
        let read_back = round_trip(&scene, name);
        let found: Vec<_> = read_back
            .root_node()
            .children()
            .map(NodeRef::metadata)
            .collect();
        assert_eq!(found, [&metadata; 3], "{name}");
    }
    let text = String::from_utf8(write_to_bytes(&scene, "a.osgt").0).unwrap();
    assert_eq!(text.matches("Surveyed").count(), 1);
}

#[test]
fn a_coordinate_system_keeps_its_origin_beside_its_values_and_json_becomes_a_string() {
    let system = CoordinateSystem::new().with_origin([1.0, 2.0, 3.0]);
    let mut scene = Scene::with_root(system.clone());
    let metadata = scene.node_mut(scene.root()).unwrap().metadata_mut();
    metadata.set_value("parts", Value::Json(r#"["seal",2]"#.into()));

    for name in OUTPUT_NAMES {
        let read_back = round_trip(&scene, name);
        let root = read_back.root_node();
        assert_eq!(root.coordinate_system(), Some(&system));
        let values: Vec<_> = root.metadata().values().collect();
        assert_eq!(values, [("parts", &Value::from(r#"["seal",2]"#))]);
    }
}
