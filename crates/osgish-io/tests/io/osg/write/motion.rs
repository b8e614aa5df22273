//! Tests of writing paths, clips, skins and morphs. The script `.ci/written-motion` checks that OSG
//! itself plays such files in the same way.

use osgish_core::*;

use super::random_motion::{CLIP_COUNT, corners_at, random_scene};
use super::{OUTPUT_NAMES, round_trip, triangle_at, write_to_bytes};
use crate::load;

const TIMES: [f64; 5] = [0.0, 0.37, 1.0, 2.9, 11.3];

/// Asserts that each triangle corner of either scene is near one of the other's, at several times.
/// The order may differ, because bones are written before their siblings.
#[track_caller]
fn assert_same_motion(a: &Scene, b: &Scene, clip: usize, tolerance: f64, label: &str) {
    for time in TIMES {
        let corners = [a, b].map(|scene| corners_at(scene, clip, time));
        assert_eq!(corners[0].len(), corners[1].len(), "{label}");
        for (own, other) in [(0, 1), (1, 0)] {
            for corner in &corners[own] {
                let distances = corners[other].iter().map(|other| (other - corner).norm());
                let distance = distances.fold(f64::INFINITY, f64::min);
                assert!(
                    distance <= tolerance,
                    "{label}, clip {clip}, time {time}: {corner} is off by {distance}"
                );
            }
        }
    }
}

fn as_text(scene: &Scene) -> (String, Vec<String>) {
    let (bytes, warnings) = write_to_bytes(scene, "a.osgt");
    (String::from_utf8(bytes).unwrap(), warnings)
}

/// Returns a scene whose root is a transform with a triangle and one clip.
fn driven_triangle(clip: impl FnOnce(NodeId) -> Clip) -> Scene {
    let mut scene = Scene::with_root(Transform::default());
    let root = scene.root();
    scene.add(root, triangle_at([0.0; 3])).unwrap();
    let animator = Animator::new([clip(root)]);
    scene.node_mut(root).unwrap().add_update_callback(animator);
    scene
}

/// Adds a joint that rises, and before it a mesh that is bound to it. Returns the joint.
fn add_figure(scene: &mut Scene) -> NodeId {
    let figure = scene.add(scene.root(), Group::new()).unwrap();
    let stand = Transform::from_translation([4.0, 0.0, 0.0]);
    let stand = scene.add(figure, stand).unwrap();
    let hip = Node::new(Transform::default()).with_name("hip");
    let hip = scene.add(figure, hip).unwrap();
    let skin = Skin::new([Joint::new(hip, Matrix4::identity())], [[(0, 1.0)]; 3]).unwrap();
    let mesh = Drawable::new(triangle_at([0.0; 3])).with_skin(skin);
    scene.add(stand, mesh.unwrap()).unwrap();

    let rise = Keyframes::linear([(0.0, [0.0; 3]), (4.0, [0.0, 0.0, 8.0])]).unwrap();
    let animator = Animator::new([Clip::new("rise", [Channel::translation(hip, rise)])]);
    scene
        .node_mut(figure)
        .unwrap()
        .add_update_callback(animator);
    hip
}

#[test]
fn random_scenes_move_in_the_same_way_after_a_round_trip() {
    for seed in 0..60 {
        let scene = random_scene(seed);
        for name in OUTPUT_NAMES {
            let file = load(name, write_to_bytes(&scene, name).0);
            assert_eq!(file.warnings, [], "seed {seed}");
            for clip in 0..CLIP_COUNT {
                assert_same_motion(&scene, &file.scene, clip, 2e-3, &format!("seed {seed}"));
            }
        }
    }
}

#[test]
fn joints_become_bones_that_keep_their_names_and_come_before_their_meshes() {
    let mut scene = Scene::new();
    add_figure(&mut scene);
    add_figure(&mut scene);

    let (text, _) = as_text(&scene);
    assert!(text.find("osgAnimation::Bone") < text.find("osgAnimation::RigGeometry"));
    // The second trip starts from skins that are measured in a skeleton's frame.
    for name in OUTPUT_NAMES {
        let read_back = round_trip(&round_trip(&scene, name), name);
        let nodes = read_back.root_node().descendants();
        assert_eq!(
            nodes.filter_map(NodeRef::name).collect::<Vec<_>>(),
            ["hip"; 2]
        );
        assert_eq!(read_back.node_count(), scene.node_count());
        assert_same_motion(&scene, &read_back, 0, 1e-6, name);
    }
}

#[test]
fn a_clip_keeps_its_name_speed_loop_mode_and_duration() {
    let keys = Keyframes::step([(1.0, [0.0; 3]), (2.0, [1.0; 3]), (6.0, [2.0; 3])]).unwrap();
    for (duration, loop_mode) in [(8.0, None), (3.0, Some(LoopMode::Swing)), (5.0, None)] {
        let scene = driven_triangle(|node| {
            Clip::new("hop on", [Channel::translation(node, keys.clone())])
                .with_duration(duration)
                .with_speed(2.0)
                .with_loop_mode(loop_mode)
        });
        for name in OUTPUT_NAMES {
            let read_back = round_trip(&scene, name);

            let mut animators = read_back.root_node().find_by_callback::<Animator>();
            let clip = animators.next().unwrap().1.clips().next().unwrap();
            let settings = (clip.name(), clip.speed(), clip.loop_mode(), clip.duration());
            assert_eq!(settings, ("hop on", 2.0, loop_mode, duration));
            assert_same_motion(&scene, &read_back, 0, 0.0, name);
        }
    }
}

#[test]
fn a_distant_translation_keeps_its_precision() {
    let start = Vector3::new(500_000.01, 5_400_000.02, 12.0);
    let keys = Keyframes::linear([(0.0, start), (4.0, start.add_scalar(1.0))]).unwrap();
    let scene = driven_triangle(|node| Clip::new("", [Channel::translation(node, keys)]));

    for name in OUTPUT_NAMES {
        assert_same_motion(&scene, &round_trip(&scene, name), 0, 1e-6, name);
    }
}

#[test]
fn matrix_and_angle_channels_move_in_the_same_way_after_a_round_trip() {
    let matrices = [(0.0, Matrix4::identity()), (1.0, Matrix4::new_scaling(2.0))];
    let angles = Keyframes::linear([(0.0, 0.0), (3.0, 7.0)]).unwrap();
    let stack = [
        TransformElement::Matrix(Matrix4::identity()),
        TransformElement::AxisAngle(Vector3::x_axis(), 0.5),
    ];
    let mut scene = Scene::with_root(Transform::default());
    let root = scene.root();
    scene.add(root, triangle_at([0.0; 3])).unwrap();
    let curves = [
        Curve::Matrix(Keyframes::step(matrices).unwrap()),
        Curve::Scalar(angles),
    ];
    let channels = (0..)
        .zip(curves)
        .map(|(index, curve)| Channel::new(root, ChannelTarget::Element(index), curve));
    let animator = Animator::new([Clip::new("", channels)]).with_stack(root, stack);
    scene.node_mut(root).unwrap().add_update_callback(animator);

    for name in OUTPUT_NAMES {
        assert_same_motion(&scene, &round_trip(&scene, name), 0, 1e-6, name);
    }
}

#[test]
fn a_weight_that_goes_below_zero_gets_a_negated_target() {
    let morph = Morph::new([MorphTarget::new([[0.0, 0.0, 1.0]; 3]).unwrap()]);
    let mesh = Drawable::new(triangle_at([0.0; 3])).with_morph(morph);
    let mut scene = Scene::with_root(mesh.unwrap());
    let root = scene.root();
    let keys = Keyframes::linear([(0.0, -1.0), (4.0, 3.0)]).unwrap();
    let animator = Animator::new([Clip::new("", [Channel::morph_weight(root, 0, keys)])]);
    scene.node_mut(root).unwrap().add_update_callback(animator);

    let read_back = round_trip(&scene, "a.osgb");

    assert_same_motion(&scene, &read_back, 0, 1e-6, "morph");
    let mut nodes = read_back.root_node().descendants();
    let morph = nodes.find_map(|node| node.drawable()?.morph()).unwrap();
    assert_eq!(morph.targets().len(), 2);
}

#[test]
fn a_scene_that_has_been_updated_keeps_its_rest_pose() {
    for seed in 0..10 {
        let scene = random_scene(seed);
        let mut updated = scene.clone();
        let animators = scene.root_node().find_by_callback::<Animator>();
        for (host, _) in animators {
            let host = updated.node_mut(host.id()).unwrap();
            host.update_callback_mut::<Animator>()
                .unwrap()
                .play(0)
                .unwrap();
        }
        updated.accept_mut(&mut Update::at(1.3)).unwrap();

        let read_back = load("a", write_to_bytes(&updated, "a.osgb").0).scene;

        assert_same_motion(&scene, &read_back, 1, 2e-3, &format!("seed {seed}"));
    }
}

#[test]
fn a_path_that_many_nodes_follow_is_stored_once() {
    let keys = [
        (0.0, Isometry3::identity()),
        (2.0, Isometry3::translation(1.0, 0.0, 0.0)),
    ];
    let mut callback = AnimationPathCallback::new(AnimationPath::from_iter(keys));
    let mut scene = Scene::new();
    for is_paused in [false, true, false] {
        callback.is_paused = is_paused;
        callback.time_offset += 1.0;
        let node = Node::new(Transform::default()).with_update_callback(callback.clone());
        scene.add(scene.root(), node).unwrap();
    }
    let callbacks = |scene: &Scene| {
        let found = scene
            .root_node()
            .find_by_callback::<AnimationPathCallback>();
        found
            .map(|(_, callback)| callback.clone())
            .collect::<Vec<_>>()
    };

    assert_eq!(as_text(&scene).0.matches("TimeControlPointMap").count(), 1);
    for name in OUTPUT_NAMES {
        assert_eq!(callbacks(&round_trip(&scene, name)), callbacks(&scene));
    }
}

#[test]
fn motion_that_osg_cannot_play_gives_one_warning() {
    let spin = Spin::new([0.0; 3], Vector3::z_axis(), 1.0);
    let own = |_: &mut UpdateContext| Ok(Flow::Continue);
    let uneven = Transform::new(Matrix4::new_nonuniform_scaling(&Vector3::new(
        1.0, 2.0, 3.0,
    )));
    let mut spun_joint = Scene::new();
    let hip = add_figure(&mut spun_joint);
    spun_joint
        .node_mut(hip)
        .unwrap()
        .add_update_callback(spin.clone());

    for (scene, cause) in [
        (
            Scene::with_root(Node::new(Group::new()).with_update_callback(own)),
            "own update callbacks",
        ),
        (
            Scene::with_root(Node::new(uneven).with_update_callback(spin)),
            "uneven scale",
        ),
        (
            driven_triangle(|_| Clip::new("", []).with_speed(-1.0)),
            "backward",
        ),
        (spun_joint, "only clips move the bones"),
    ] {
        let (_, warnings) = as_text(&scene);
        assert!(
            matches!(&warnings[..], [warning] if warning.contains(cause)),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_paused_sequence_still_shows_its_child() {
    let mut sequence = Sequence::new([1.0; 2]);
    sequence.set_current(1);
    sequence.set_playback(Playback::Paused);
    let mut scene = Scene::with_root(sequence);
    for height in [1.0, 2.0] {
        scene
            .add(scene.root(), triangle_at([0.0, 0.0, height]))
            .unwrap();
    }

    let (text, warnings) = as_text(&scene);

    assert!(warnings[0].contains("written as a switch"), "{warnings:?}");
    assert_same_motion(&scene, &load("a", text).scene, 0, 0.0, "sequence");
}

#[test]
fn obj_gets_the_current_pose_and_the_first_step_of_a_sequence_with_warnings() {
    let mut scene = Scene::new();
    let hip = add_figure(&mut scene);
    let mut hip = scene.node_mut(hip).unwrap();
    hip.set_kind(Transform::from_translation([0.0, 0.0, 5.0]))
        .unwrap();
    hip.metadata_mut().set_value("side", "left");
    let film = scene.add(scene.root(), Sequence::new([1.0; 2])).unwrap();
    for height in [1.0, 2.0] {
        scene.add(film, triangle_at([0.0, 0.0, height])).unwrap();
    }

    let (bytes, warnings) = write_to_bytes(&scene, "a.obj");

    let corners = corners_at(&load("a.obj", bytes).scene, 0, 0.0);
    let heights = corners
        .iter()
        .map(|corner| corner.z.round())
        .collect::<Vec<_>>();
    assert_eq!(heights, [5.0, 5.0, 5.0, 1.0, 1.0, 1.0]);
    for cause in ["motion is left out", "named values are left out"] {
        let matching = warnings.iter().filter(|warning| warning.contains(cause));
        assert_eq!(matching.count(), 1, "{warnings:?}");
    }
}
