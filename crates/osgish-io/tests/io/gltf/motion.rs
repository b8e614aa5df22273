//! Tests of reading animations, skins and morph targets.

use osgish_core::{Animator, Point3, Scene, Update};
use osgish_io::{ReadErrorKind, read_from};
use serde_json::{Value, json};

use super::builder::{
    FLOAT, TRIANGLE, UNSIGNED_BYTE, add_accessor, add_float_accessor, float_bytes, push,
    triangle_document,
};
use super::{assert_near, drawables, load_document};
use crate::{assert_single_warning, count_triangles, load};

/// Returns a triangle that is morphed and skinned, and an animation of each kind of property.
///
/// Vertex 0 follows the joint `hip`, vertex 1 its child `knee`, and vertex 2 both equally. The
/// mesh's own node has a translation, which must have no effect.
pub(super) fn figure() -> Value {
    let mut document = triangle_document(&TRIANGLE);
    let joints = add_bytes(&mut document, &[0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0], false);
    let weights = add_bytes(
        &mut document,
        &[255, 0, 0, 0, 255, 0, 0, 0, 9, 0, 0, 0],
        true,
    );
    let more_joints = add_bytes(&mut document, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0], false);
    let more_weights = add_bytes(&mut document, &[0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0], true);
    let wider = add_floats(
        &mut document,
        "VEC3",
        3,
        &[0., 0., 0., 1., 0., 0., 0., 0., 0.],
    );
    document["meshes"][0] = json!({
        "weights": [0.5],
        "extras": { "targetNames": ["wider"] },
        "primitives": [{
            "attributes": {
                "POSITION": 0,
                "JOINTS_0": joints, "WEIGHTS_0": weights,
                "JOINTS_1": more_joints, "WEIGHTS_1": more_weights,
            },
            "targets": [{ "POSITION": wider }],
        }],
    });
    document["nodes"] = json!([
        { "name": "skin", "mesh": 0, "skin": 0, "translation": [9, 9, 9] },
        { "name": "hip", "children": [2] },
        { "name": "knee", "translation": [0, 3, 0] },
    ]);

    #[rustfmt::skip]
    let inverse_binds = add_floats(&mut document, "MAT4", 2, &[
        1., 0., 0., 0.,  0., 1., 0., 0.,  0., 0., 1., 0.,  0., 0., 0., 1.,
        1., 0., 0., 0.,  0., 1., 0., 0.,  0., 0., 1., 0.,  0., -1., 0., 1.,
    ]);
    document["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": inverse_binds }]);

    let times = add_floats(&mut document, "SCALAR", 2, &[0.0, 2.0]);
    let rise = add_floats(&mut document, "VEC3", 2, &[0., 1., 0., 0., 5., 0.]);
    let spline = add_floats(&mut document, "SCALAR", 6, &[0., 0., 4., 0., 1., 0.]);
    let turn = add_floats(&mut document, "VEC4", 2, &[0., 1., 0., 0., 0., 0., 0., 1.]);
    let animation = |name, node, path, output, interpolation| {
        json!({
            "name": name,
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": times, "output": output, "interpolation": interpolation }],
        })
    };
    document["animations"] = json!([
        animation("rise", 2, "translation", rise, "LINEAR"),
        animation("swell", 0, "weights", spline, "CUBICSPLINE"),
        animation("turn", 1, "rotation", turn, "STEP"),
    ]);
    document
}

/// Adds an accessor of four bytes for each element, and returns its index.
fn add_bytes(document: &mut Value, bytes: &[u8], is_normalized: bool) -> usize {
    let accessor = json!({
        "componentType": UNSIGNED_BYTE, "normalized": is_normalized,
        "count": bytes.len() / 4, "type": "VEC4",
    });
    add_accessor(document, bytes, accessor)
}

fn add_floats(document: &mut Value, kind: &str, count: usize, values: &[f32]) -> usize {
    let accessor = json!({ "componentType": FLOAT, "count": count, "type": kind });
    add_accessor(document, &float_bytes(values), accessor)
}

/// Returns the world coordinates of each triangle's corners at a time. If the root has an animator,
/// it plays the clip at index `clip`.
pub(super) fn corners_at(scene: &Scene, clip: usize, time: f64) -> Vec<f64> {
    let mut scene = scene.clone();
    let root = scene.node_mut(scene.root()).unwrap();
    if let Some(animator) = root.update_callback_mut::<Animator>() {
        animator.play(clip).unwrap();
    }
    scene.accept_mut(&mut Update::at(time)).unwrap();
    corners(&scene)
}

pub(super) fn corners(scene: &Scene) -> Vec<f64> {
    let mut coordinates = Vec::new();
    for (node, matrix) in scene.root_node().instances(Default::default()) {
        let Some(geometry) = node.geometry() else {
            continue;
        };
        for index in geometry.triangles().flatten() {
            let corner: Point3<f64> = matrix.transform_point(&geometry.vertex(index).unwrap());
            coordinates.extend(corner.iter());
        }
    }
    coordinates
}

const AT_REST: [f64; 9] = [0.0, 0.0, 0.0, 1.5, 0.0, 2.0, 0.0, 1.0, 1.0];

#[test]
fn a_mesh_at_rest_is_morphed_and_placed_by_its_joints() {
    let file = load("a.gltf", figure().to_string());

    assert_eq!(file.warnings, []);
    assert_near(&corners(&file.scene), &AT_REST);
    let morph = drawables(&file.scene)[0].drawable().unwrap().morph();
    assert_eq!(
        morph.unwrap().targets().next().unwrap().name(),
        Some("wider")
    );
}

#[test]
fn the_first_animation_plays_and_loops() {
    let mut scene = load_document(&figure());

    scene.accept_mut(&mut Update::at(3.5)).unwrap();

    let expected = [0.0, 0.0, 0.0, 1.5, 0.0, 3.0, 0.0, 1.0, 1.5];
    assert_near(&corners(&scene), &expected);
    let animator = scene.root_node().update_callback::<Animator>().unwrap();
    let names: Vec<_> = animator.clips().map(|clip| clip.name()).collect();
    assert_eq!(names, ["rise", "swell", "turn"]);
}

#[test]
fn splines_scale_their_tangents_and_steps_hold() {
    let scene = load_document(&figure());

    // Halfway, the weight is the mean of 0 and 1, plus 1/8 of the span times the tangent of 4.
    assert_near(&corners_at(&scene, 1, 1.0)[3..4], &[2.5]);
    assert_near(&corners_at(&scene, 2, 1.9)[3..4], &[-1.5]);
}

#[test]
fn nodes_that_share_a_mesh_have_their_own_weights() {
    let mut document = figure();
    push(&mut document, "nodes", json!({ "mesh": 0 }));
    push(
        &mut document,
        "nodes",
        json!({ "mesh": 0, "weights": [-3] }),
    );

    let corners = corners_at(&load_document(&document), 1, 1.0);

    assert_near(&[corners[3], corners[12], corners[21]], &[2.5, 1.5, -2.0]);
}

#[test]
fn a_singular_transform_above_a_skinned_mesh_is_ignored() {
    let mut stored = figure();
    stored["nodes"][0]["scale"] = json!([0, 0, 0]);
    assert_near(&corners(&load_document(&stored)), &AT_REST);

    // This scale's x and z are always 0.
    let mut animated = figure();
    push(&mut animated, "nodes", json!({ "children": [0] }));
    animated["animations"][0]["channels"][0]["target"] = json!({ "node": 3, "path": "scale" });
    assert_near(&corners_at(&load_document(&animated), 0, 1.0), &AT_REST);
}

#[test]
fn weights_and_offsets_follow_the_vertices_that_a_primitive_keeps() {
    // The triangle uses only the last 3 of 12 vertices.
    let mut document = figure();
    let mut positions = [[7.0; 3]; 12];
    positions[9..].copy_from_slice(&TRIANGLE);
    let mut offsets = [[0.0; 3]; 12];
    offsets[10][0] = 1.0;
    let mut joints = [0; 48];
    joints[40] = 1;
    let indices = json!({ "componentType": UNSIGNED_BYTE, "count": 3, "type": "SCALAR" });
    let primitive = json!({
        "indices": add_accessor(&mut document, &[9, 10, 11], indices),
        "attributes": {
            "POSITION": add_float_accessor(&mut document, &positions),
            "JOINTS_0": add_bytes(&mut document, &joints, false),
            "WEIGHTS_0": add_float_accessor(&mut document, &[[1.0, 0.0, 0.0, 0.0]; 12]),
        },
        "targets": [{ "POSITION": add_float_accessor(&mut document, &offsets) }],
    });
    document["meshes"][0]["primitives"][0] = primitive;

    let expected = [0.0, 0.0, 0.0, 1.5, 0.0, 2.0, 0.0, 1.0, 0.0];
    assert_near(&corners(&load_document(&document)), &expected);
}

#[test]
fn damaged_motion_is_skipped_with_a_warning() {
    #[rustfmt::skip]
    let damages = [
        ("/skins/0/joints", json!([1]), "meshes[0]: a primitive's skin is skipped"),
        ("/skins/0/joints", json!([1, 9]), "joint nodes[9] is not in the scene"),
        ("/skins/0/joints", json!([0, 1, 2]), "3 joints, but 2 inverse bind matrices"),
        ("/nodes/0/skin", json!(1), "skins[1]: a skin is skipped"),
        ("/accessors/2/count", json!(2), "weights for 2 vertices, but positions for 3"),
        ("/accessors/5/count", json!(2), "morph offsets for 2 vertices"),
        ("/meshes/0/weights", json!([1, 2]), "2 weights for 1 morph targets"),
        ("/accessors/9/count", json!(5), "has 5 values, but needs 6"),
        ("/animations/0/channels/0/sampler", json!(1), "sampler is not in the animation"),
        ("/animations/0/channels/0/target/node", json!(3), "nodes[3]: a channel is skipped"),
        ("/animations/0/channels/0/target/path", json!("pointer"), "drives no node's"),
        ("/animations/1/channels/0/target/node", json!(1), "no morph targets"),
        ("/animations/2/samplers/0/interpolation", json!("SINE"), "interpolation is unknown"),
    ];
    for (pointer, value, cause) in damages {
        let mut document = figure();
        *document.pointer_mut(pointer).unwrap() = value;

        let file = load("a.gltf", document.to_string());

        assert_single_warning(&file, cause);
        assert_eq!(count_triangles(&file.scene), 1);
    }
}

#[test]
fn naming_one_accessor_many_times_is_shared_or_refused() {
    // A thousand channels share one sampler of 50,000 keys.
    let mut document = figure();
    let zeros = |kind| json!({ "componentType": FLOAT, "count": 50_000, "type": kind });
    let input = push(&mut document, "accessors", zeros("SCALAR"));
    let output = push(&mut document, "accessors", zeros("VEC3"));
    let channel = document["animations"][0]["channels"][0].clone();
    document["animations"][0]["channels"] = vec![channel; 1000].into();
    document["animations"][0]["samplers"][0] = json!({ "input": input, "output": output });
    assert_eq!(load("a.gltf", document.to_string()).warnings, []);

    // Each of many nodes would need a pose of 50,000 vertices.
    let attributes = json!({ "POSITION": output });
    let primitive = json!({ "attributes": attributes, "targets": [attributes], "mode": 0 });
    document["meshes"][0]["primitives"][0] = primitive;
    document["nodes"] = vec![json!({ "mesh": 0, "weights": [1] }); 1000].into();
    let error = read_from(document.to_string().as_bytes(), "a.gltf").unwrap_err();
    assert!(matches!(error.kind(), ReadErrorKind::TooLarge { .. }));
}
