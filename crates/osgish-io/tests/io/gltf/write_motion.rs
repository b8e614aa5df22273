//! Tests that a GLB moves as the scene that it was written from does.

use osgish_core::TransformElement::{AxisAngle, Matrix, Rotation, Scale, Translation};
use osgish_core::{
    AnimationPath, AnimationPathCallback, Animator, Channel, ChannelTarget, Clip, Curve, Drawable,
    Flow, Geometry, Isometry3, Joint, Keyframes, LoopMode, Matrix4, Morph, MorphTarget, Node,
    NodeId, PositionAttitude, Scene, Skin, Spin, Transform, UnitQuaternion, Update, UpdateContext,
    Vector3,
};

use super::load_document;
use super::motion::{corners, corners_at, figure};
use super::write::{RoundTrip, assert_too_large, round_trip};

const LOOP_MODES: [Option<LoopMode>; 3] = [Some(LoopMode::Loop), Some(LoopMode::Swing), None];

/// Writes a scene as GLB, and asserts that each animation read back gives the scene's poses.
#[track_caller]
fn assert_same_motion(scene: &Scene, tolerance: f64) -> RoundTrip {
    let result = round_trip(scene);
    let animator = result.scene.root_node().update_callback::<Animator>();
    for (index, clip) in animator.unwrap().clips().enumerate() {
        for step in 0..20 {
            let time = clip.duration() * (f64::from(step) + 0.37) / 20.0;
            let expected = corners_at(scene, index, time);
            let actual = corners_at(&result.scene, index, time);
            let mut errors = actual.iter().zip(&expected).map(|(a, b)| (a - b).abs());
            assert!(
                actual.len() == expected.len() && errors.all(|error| error < tolerance),
                "clip {index} at {time} s gives {actual:?}, and not {expected:?}"
            );
        }
    }
    result
}

fn durations(result: &RoundTrip) -> Vec<f64> {
    let animator = result.scene.root_node().update_callback::<Animator>();
    animator.unwrap().clips().map(Clip::duration).collect()
}

fn triangle() -> Geometry {
    Geometry::new([[1., 0., 0.], [0., 2., 0.], [0., 0., 3.]], [[0, 1, 2]]).unwrap()
}

fn random_vector(rng: &mut fastrand::Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 0.5 + rng.f64())
}

fn random_transform(rng: &mut fastrand::Rng) -> Transform {
    Transform::from_position_attitude(PositionAttitude {
        position: random_vector(rng).into(),
        attitude: UnitQuaternion::new(random_vector(rng)),
        scale: random_vector(rng),
        ..PositionAttitude::default()
    })
}

/// Returns a path with keyframes from 1 s to `1 + period` s.
fn random_path(rng: &mut fastrand::Rng, period: f64) -> AnimationPath {
    AnimationPath::from_scaled_keys([0.0, 0.3, 1.0].map(|fraction| {
        let pose = Isometry3::new(random_vector(rng), random_vector(rng) * 2.0);
        (1.0 + fraction * period, pose, random_vector(rng))
    }))
}

fn add_moving(scene: &mut Scene, parent: NodeId, rng: &mut fastrand::Rng) -> NodeId {
    let callback = AnimationPathCallback::new(random_path(rng, 2.0));
    let node = Node::new(random_transform(rng)).with_update_callback(callback);
    scene.add(parent, node).unwrap()
}

fn add_animator(scene: &mut Scene, id: NodeId, mut animator: Animator) {
    animator.play(0).unwrap();
    scene.node_mut(id).unwrap().add_update_callback(animator);
}

#[test]
fn gltf_keeps_its_nodes_and_its_kinds_of_sampler() {
    let scene = load_document(&figure());

    let result = assert_same_motion(&scene, 1e-5);

    assert_eq!(result.warnings, "");
    assert_eq!(corners(&result.scene), corners(&scene));
    assert_eq!(result.gltf.nodes().len(), 3);
    let kinds = [
        ("rise", "LINEAR"),
        ("swell", "CUBICSPLINE"),
        ("turn", "STEP"),
    ];
    for (index, (name, interpolation)) in kinds.into_iter().enumerate() {
        let animation = &result.json["animations"][index];
        assert_eq!(animation["name"], name);
        assert_eq!(animation["samplers"][0]["interpolation"], interpolation);
    }
}

#[test]
fn paths_keep_their_timing_pivots_and_inverses() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..24 {
        let path = random_path(&mut rng, 2.0).with_loop_mode(LOOP_MODES[case % 3]);
        let mut callback = AnimationPathCallback::new(path);
        callback.pivot = random_vector(&mut rng).into();
        callback.is_inverse = case % 2 == 1;
        callback.time_offset = 4.0 + rng.f64();
        callback.time_multiplier = [0.7, -3.0][case / 12];
        let mut transform = random_transform(&mut rng);
        if rng.bool() {
            transform.set_matrix(transform.matrix());
        }
        let tolerance = if callback.is_inverse { 2e-3 } else { 1e-4 };
        let mut scene = Scene::with_root(Node::new(transform).with_update_callback(callback));
        scene.add(scene.root(), triangle()).unwrap();

        let result = assert_same_motion(&scene, tolerance);

        assert_eq!(result.warnings.contains("only once"), case % 3 == 2);
    }
}

#[test]
fn shorter_motions_repeat_in_every_animation_and_every_instance() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut scene = Scene::new();
    let root = scene.root();
    let carrier = add_moving(&mut scene, root, &mut rng);
    let spin = Spin::new([1.0, 0.0, 0.0], Vector3::z_axis(), -std::f64::consts::TAU);
    let wheel = Node::new(random_transform(&mut rng)).with_update_callback(spin);
    let wheel = scene.add(carrier, wheel).unwrap();
    scene.add(wheel, triangle()).unwrap();
    let lift = scene.add(root, Transform::default()).unwrap();
    scene.link(lift, wheel).unwrap();
    let rise = Keyframes::linear([(0.0, [0.0; 3]), (6.0, [0.0, 0.0, 3.0])]).unwrap();
    let clips = [
        Clip::new("rise", [Channel::translation(lift, rise)]),
        Clip::new("wait", []),
    ];
    add_animator(&mut scene, root, Animator::new(clips));

    let result = assert_same_motion(&scene, 1e-4);

    assert_eq!(durations(&result), [6.0, 2.0]);
    assert_eq!(result.warnings, "");
}

#[test]
fn any_stack_keeps_its_motion_speed_and_loop_mode() {
    let mut rng = fastrand::Rng::with_seed(3);
    for loop_mode in LOOP_MODES {
        let mut scene = Scene::new();
        let root = scene.root();
        let node = scene.add(root, Transform::default()).unwrap();
        scene.add(node, triangle()).unwrap();
        let mut vector = || random_vector(&mut rng);
        let shear = Matrix4::new_nonuniform_scaling(&vector()) * Matrix4::new_rotation(vector());
        let stack = [
            Scale(vector()),
            AxisAngle(Vector3::y_axis(), 0.0),
            Translation(vector()),
            Matrix(shear),
            Rotation(UnitQuaternion::new(vector())),
            Matrix(Matrix4::identity()),
        ];
        let spline = [0.5, 1.5, 3.0].map(|time| (time, vector(), [vector(), vector()]));
        let sizes = [0.0, 1.0, 1.0, 2.5].map(|time| (time, Matrix4::new_scaling(vector().x)));
        let curves = [
            (
                0,
                Curve::Vector(Keyframes::step([(0.0, vector()), (1.0, vector())]).unwrap()),
            ),
            (
                1,
                Curve::Scalar(Keyframes::linear([(0.0, 0.0), (2.0, 9.0)]).unwrap()),
            ),
            (2, Curve::Vector(Keyframes::bezier(spline).unwrap())),
            (5, Curve::Matrix(Keyframes::linear(sizes).unwrap())),
        ];
        let channels =
            curves.map(|(i, curve)| Channel::new(node, ChannelTarget::Element(i), curve));
        let clip = Clip::new("", channels).with_loop_mode(loop_mode);
        let clip = clip.with_duration(2.5).with_speed(0.5);
        add_animator(
            &mut scene,
            root,
            Animator::new([clip]).with_stack(node, stack),
        );

        let result = assert_same_motion(&scene, 1e-4);

        let is_swing = loop_mode == Some(LoopMode::Swing);
        assert_eq!(durations(&result), [if is_swing { 10.0 } else { 5.0 }]);
    }
}

#[test]
fn weights_with_different_keyframes_and_animators_share_a_channel() {
    let mut rng = fastrand::Rng::with_seed(4);
    let targets = [(); 4].map(|()| MorphTarget::new([(); 3].map(|()| random_vector(&mut rng))));
    let mut morph = Morph::new(targets.map(Result::unwrap));
    morph.set_weight(3, 0.25);
    let mut scene = Scene::new();
    let root = scene.root();
    let face = Drawable::new(triangle()).with_morph(morph).unwrap();
    let face = scene.add(root, face).unwrap();
    let curves = [
        Keyframes::step([(0.0, 1.0), (0.7, -1.0), (1.0, 2.0)]),
        Keyframes::linear([(0.2, 1.0), (4.0, 0.0)]),
        Keyframes::bezier([(0.0, 0.0, [2.0, -1.0]), (2.0, 1.0, [0.0; 2])]),
    ];
    for (target, keys) in curves.into_iter().enumerate() {
        let channel = Channel::morph_weight(face, target, keys.unwrap());
        add_animator(
            &mut scene,
            root,
            Animator::new([Clip::new("smile", [channel])]),
        );
    }

    let result = assert_same_motion(&scene, 1e-5);

    assert_eq!(durations(&result), [4.0]);
}

#[test]
fn a_node_that_grows_from_nothing_keeps_its_children() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut scene = Scene::new();
    let root = scene.root();
    let seed = Transform::from_position_attitude(PositionAttitude {
        scale: Vector3::zeros(),
        ..PositionAttitude::default()
    });
    let seed = scene.add(root, seed).unwrap();
    let leaf = scene.add(seed, random_transform(&mut rng)).unwrap();
    scene.add(leaf, triangle()).unwrap();
    let grow = Keyframes::linear([(0.0, [0.0; 3]), (1.0, [1.0; 3])]).unwrap();
    let clip = Clip::new("grow", [Channel::scale(seed, grow)]);
    add_animator(&mut scene, root, Animator::new([clip]));

    assert_eq!(assert_same_motion(&scene, 1e-5).warnings, "");
}

#[test]
fn skins_keep_their_skeletons_offsets_and_instances() {
    let mut rng = fastrand::Rng::with_seed(6);
    for case in 0..16 {
        let [has_skeleton, is_shared, is_hidden, is_far] = [1, 2, 4, 8].map(|bit| case & bit != 0);
        let mut scene = Scene::new();
        let root = scene.root();
        let skeleton = add_moving(&mut scene, root, &mut rng);
        let hip = add_moving(&mut scene, skeleton, &mut rng);
        let knee = add_moving(&mut scene, hip, &mut rng);
        let removed = scene.add(root, Transform::default()).unwrap();
        let place = random_transform(&mut rng);
        let holder = scene.add(skeleton, place.clone()).unwrap();

        // A joint may be listed twice. The last joint is missing, and the last vertex has no other.
        let origin = Vector3::repeat(if is_far { 100.0001 } else { 0.0 });
        let third = if case % 3 == 0 { knee } else { skeleton };
        let joints = [hip, knee, third, removed].map(|node| {
            let mut joint = Joint::new(node, random_transform(&mut rng).matrix());
            joint.inverse_bind.prepend_translation_mut(&-origin);
            joint.skeleton = has_skeleton.then_some(skeleton);
            joint
        });
        let weights = [
            vec![(0, 2.0), (1, 1.0), (0, 1.0), (3, 5.0)],
            vec![(2, 0.5)],
            vec![(3, 1.0)],
        ];
        let mut skin = Skin::new(joints, weights).unwrap();
        if has_skeleton {
            skin = skin.with_offset(place.matrix().try_inverse().unwrap());
        }
        let geometry = triangle().map_vertices(|vertex| vertex + origin).unwrap();
        let mesh = Drawable::new(geometry).with_skin(skin).unwrap();
        let mesh = scene.add(holder, mesh).unwrap();
        scene.remove(removed).unwrap();
        if is_shared {
            for shared in [skeleton, mesh] {
                let parent = add_moving(&mut scene, root, &mut rng);
                scene.link(parent, shared).unwrap();
            }
        }
        if is_hidden {
            scene.node_mut(knee).unwrap().set_mask(0);
            let mut unmasked = scene.clone();
            unmasked.node_mut(knee).unwrap().set_mask(1);
            let actual = corners_at(&round_trip(&scene).scene, 0, 0.7);
            super::assert_near(&actual[..6], &corners_at(&unmasked, 0, 0.7)[..6]);
        } else {
            assert_same_motion(&scene, 2e-4);
        }
    }
}

#[test]
fn an_applications_own_callback_gets_a_warning() {
    let callback = |_: &mut UpdateContext| Ok(Flow::Continue);
    let scene = Scene::with_root(Node::new(triangle()).with_update_callback(callback));

    let result = round_trip(&scene);

    assert_eq!(result.gltf.animations().len(), 0);
    assert!(result.warnings.contains("update callbacks"));
}

#[test]
fn the_first_animation_plays_the_first_clip_of_every_animator() {
    let mut scene = Scene::new();
    let root = scene.root();
    for names in [&["walk"][..], &["run", "walk"]] {
        let node = scene.add(root, Transform::default()).unwrap();
        scene.add(node, triangle()).unwrap();
        let clips = names.iter().map(|&name| {
            let keys = Keyframes::linear([(0.0, [0.0; 3]), (1.0, [name.len() as f64; 3])]);
            Clip::new(name, [Channel::translation(node, keys.unwrap())])
        });
        add_animator(&mut scene, node, Animator::new(clips));
    }

    let result = round_trip(&scene);

    let actual = corners_at(&result.scene, 0, 0.5);
    scene.accept_mut(&mut Update::at(0.5)).unwrap();
    super::assert_near(&actual, &corners(&scene));
    let names = result.gltf.animations().map(|animation| animation.name());
    assert!(names.eq([None, Some("walk"), Some("run")]));
}

#[test]
fn a_later_clip_that_plays_and_channels_that_clash_get_warnings() {
    let mut scene = Scene::with_root(Transform::default());
    let root = scene.root();
    let keys = |end| Keyframes::linear([(0.0, [0.0; 3]), (1.0, [end; 3])]).unwrap();
    let channels = [1.0, 2.0].map(|end| Channel::translation(root, keys(end)));
    let mut animator = Animator::new([Clip::new("a", []), Clip::new("b", channels)]);
    animator.play(1).unwrap();
    scene.node_mut(root).unwrap().add_update_callback(animator);

    let warnings = round_trip(&scene).warnings;

    assert!(warnings.contains("clips that are playing"), "{warnings}");
    assert!(warnings.contains("only the last"), "{warnings}");
}

#[test]
fn a_path_whose_time_overflows_repeats_a_bounded_number_of_times() {
    let mut scene = Scene::new();
    for (period, multiplier) in [(1e305, 1e308), (10.0, 1.0)] {
        let keys = [(0.0, 0.0), (period, 1.0)].map(|(time, x)| {
            (
                time,
                Isometry3::translation(x, 0.0, 0.0),
                Vector3::repeat(1.0),
            )
        });
        let mut callback = AnimationPathCallback::new(AnimationPath::from_scaled_keys(keys));
        callback.time_multiplier = multiplier;
        let node = Node::new(Transform::default()).with_update_callback(callback);
        scene.add(scene.root(), node).unwrap();
    }

    assert_eq!(durations(&round_trip(&scene)), [10.0]);
}

#[test]
fn too_many_copies_of_a_path_or_a_curve_are_refused() {
    let times = (0..20_000).map(f64::from);
    let pose = |time| (time, Isometry3::identity(), Vector3::repeat(1.0));
    let path = AnimationPathCallback::new(AnimationPath::from_scaled_keys(times.clone().map(pose)));
    let keys = Keyframes::linear(times.map(|time| (time, [1.0; 3]))).unwrap();

    let mut with_paths = Scene::new();
    let mut with_clip = Scene::new();
    let root = with_clip.root();
    let mut channels = Vec::new();
    for _ in 0..2_000 {
        let node = Node::new(Transform::default()).with_update_callback(path.clone());
        with_paths.add(with_paths.root(), node).unwrap();
        let node = with_clip.add(root, Transform::default()).unwrap();
        channels.push(Channel::translation(node, keys.clone()));
    }
    add_animator(
        &mut with_clip,
        root,
        Animator::new([Clip::new("", channels)]),
    );

    assert_too_large(&with_paths, "a.glb", "keyframes");
    assert_too_large(&with_clip, "a.glb", "keyframes");
    assert_too_large(&with_clip, "a.osgb", "keyframes");
}
