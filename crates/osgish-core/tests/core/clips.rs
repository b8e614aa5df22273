//! Keyframes, paths, spins, clips and their blending.

use std::f64::consts::{FRAC_PI_2, PI};

use osgish_core::{
    AnimationError, AnimationPath, AnimationPathCallback, Animator, Channel, ChannelTarget, Clip,
    Curve, Isometry3, Keyframes, LoopMode, Matrix4, Node, NodeId, Point3, PositionAttitude, Scene,
    SceneError, Spin, Transform, TransformElement, UnitQuaternion, Update, Vector3,
};

fn matrix_at(scene: &mut Scene, id: NodeId, time: f64) -> Matrix4<f64> {
    scene.accept_mut(&mut Update::at(time)).unwrap();
    scene.node(id).unwrap().transform().unwrap().matrix()
}

#[track_caller]
fn assert_near(actual: Matrix4<f64>, expected: Matrix4<f64>) {
    assert!(
        (actual - expected).amax() < 1e-12,
        "{actual} is not {expected}"
    );
}

fn translation(x: f64, y: f64, z: f64) -> Matrix4<f64> {
    Matrix4::new_translation(&Vector3::new(x, y, z))
}

fn animator(scene: &mut Scene) -> &mut Animator {
    let root = scene.node_mut(scene.root()).unwrap();
    root.update_callback_mut().unwrap()
}

#[test]
fn keyframes_step_jump_and_follow_bezier_curves() -> Result<(), AnimationError> {
    let step = Keyframes::<f64>::step([(1.0, 5.0), (2.0, 7.0)])?;
    assert_eq!(
        [0.0, 1.9, 2.0].map(|time| step.value_at(time)),
        [5.0, 5.0, 7.0]
    );
    let jump = Keyframes::<f64>::linear([(0.0, 0.0), (1.0, 2.0), (1.0, 8.0), (2.0, 6.0)])?;
    assert_eq!(
        [0.5, 1.0, 1.5].map(|time| jump.value_at(time)),
        [1.0, 8.0, 7.0]
    );
    let curve = Keyframes::<f64>::bezier([(0.0, 0.0, [8.0, 16.0]), (2.0, 8.0, [99.0, 99.0])])?;
    assert_eq!(curve.value_at(1.0), 10.0);

    for keys in [
        &[][..],
        &[(1.0, 0.0), (0.0, 0.0)],
        &[(f64::NAN, 0.0)],
        &[(0.0, f64::INFINITY)],
    ] {
        assert!(
            Keyframes::<f64>::linear(keys.iter().copied()).is_err(),
            "{keys:?}"
        );
    }
    Ok(())
}

#[test]
fn a_path_has_a_scale_a_pivot_an_inverse_and_its_own_time() {
    let end = Isometry3::new(Vector3::new(8.0, 0.0, 4.0), Vector3::z() * FRAC_PI_2);
    let scale = Vector3::new(1.0, 2.0, 4.0);
    let keys = [
        (1.0, Isometry3::identity(), Vector3::repeat(1.0)),
        (3.0, end, scale),
    ];
    let path = AnimationPath::from_scaled_keys(keys).with_loop_mode(None);
    let mut callback = AnimationPathCallback::new(path);
    callback.pivot = Point3::new(1.0, 0.0, 0.0);
    callback.time_offset = 10.0;
    callback.time_multiplier = 0.5;

    let at_end = end.to_homogeneous().prepend_nonuniform_scaling(&scale);
    for (is_inverse, at_end) in [(false, at_end), (true, at_end.try_inverse().unwrap())] {
        callback.is_inverse = is_inverse;
        let node = Node::new(Transform::default()).with_update_callback(callback.clone());
        let mut scene = Scene::with_root(node);
        let root = scene.root();
        assert_near(
            matrix_at(&mut scene, root, 16.0),
            at_end * translation(-1.0, 0.0, 0.0),
        );
        assert_near(
            matrix_at(&mut scene, root, 12.0),
            translation(-1.0, 0.0, 0.0),
        );
    }
}

#[test]
fn a_path_starts_when_it_is_added_and_waits_while_it_is_paused() -> Result<(), SceneError> {
    let mut scene = Scene::with_root(Transform::default());
    let root = scene.root();
    scene.accept_mut(&mut Update::at(100.0))?;
    let keys = [
        (0.0, Isometry3::identity()),
        (9.0, Isometry3::translation(9.0, 0.0, 0.0)),
    ];
    let callback = AnimationPathCallback::new(AnimationPath::from_iter(keys));
    scene.node_mut(root)?.add_update_callback(callback);

    for (is_paused, time, x) in [(false, 102.0, 2.0), (true, 105.0, 2.0), (false, 106.0, 3.0)] {
        let callback = scene
            .node_mut(root)?
            .update_callback_mut::<AnimationPathCallback>();
        callback.unwrap().is_paused = is_paused;
        assert_near(matrix_at(&mut scene, root, time), translation(x, 0.0, 0.0));
    }
    Ok(())
}

#[test]
fn a_spin_and_its_path_move_alike() {
    let start = Isometry3::new(Vector3::x(), Vector3::y())
        .to_homogeneous()
        .prepend_scaling(2.0);
    for rate in [-1.5, 0.0, 2.0] {
        let spin = Spin::new([1.0, 2.0, 3.0], Vector3::z_axis(), rate);
        let path = spin.to_path(&start).unwrap();
        let mut scene = Scene::new();
        let node = Node::new(Transform::new(start));
        let spun = scene
            .add(scene.root(), node.clone().with_update_callback(spin))
            .unwrap();
        let led = scene
            .add(scene.root(), node.with_update_callback(path))
            .unwrap();
        for time in [0.0, 1.0, 7.7] {
            assert_near(
                matrix_at(&mut scene, spun, time),
                matrix_at(&mut scene, led, time),
            );
        }
    }
}

#[test]
fn clips_blend_with_each_other_and_with_the_rest_pose() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let node = scene.add(scene.root(), Transform::from_translation([0.0, 0.0, 8.0]))?;
    let slide = |name, to: [f64; 3]| {
        let keys = Keyframes::linear([(0.0, [0.0; 3]), (8.0, to)]).unwrap();
        Clip::new(name, [Channel::translation(node, keys)])
    };
    let clips = [
        slide("east", [8.0, 0.0, 0.0]),
        slide("north", [0.0, 8.0, 0.0]),
    ];
    scene
        .node_mut(scene.root())?
        .add_update_callback(Animator::new(clips));
    assert_near(matrix_at(&mut scene, node, 1.0), translation(0.0, 0.0, 8.0));

    animator(&mut scene).play("east")?;
    assert_near(matrix_at(&mut scene, node, 3.0), translation(2.0, 0.0, 0.0));
    animator(&mut scene).set_weight("east", 0.25)?;
    assert_near(matrix_at(&mut scene, node, 5.0), translation(1.0, 0.0, 6.0));
    animator(&mut scene).set_weight(1, 1.75)?;
    assert_near(matrix_at(&mut scene, node, 9.0), translation(1.0, 3.5, 0.0));
    animator(&mut scene).stop();
    assert_near(matrix_at(&mut scene, node, 9.0), translation(0.0, 0.0, 8.0));

    let error = animator(&mut scene).play("west").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"there is no clip "west"; the clips are ["east", "north"]"#
    );
    Ok(())
}

#[test]
fn a_clip_loops_swings_or_holds_at_its_own_speed() {
    let clip = Clip::new("", []).with_duration(4.0).with_speed(2.0);
    let times = |mode| {
        [1.0, 2.0, 2.5, 1e6 + 0.5].map(|t| clip.clone().with_loop_mode(mode).keyframe_time(t))
    };
    assert_eq!(times(Some(LoopMode::Loop)), [2.0, 4.0, 1.0, 1.0]);
    assert_eq!(times(Some(LoopMode::Swing)), [2.0, 4.0, 3.0, 1.0]);
    assert_eq!(times(None), [2.0, 4.0, 4.0, 4.0]);
}

#[test]
fn a_channel_replaces_only_its_own_part_of_any_matrix() -> Result<(), SceneError> {
    let parts = PositionAttitude {
        attitude: UnitQuaternion::from_euler_angles(1.0, 2.0, 3.0),
        scale: Vector3::new(-1.0, 2.0, 3.0),
        pivot: Point3::new(1.0, 1.0, 0.0),
        ..PositionAttitude::default()
    };
    let pivoted = Transform::from_position_attitude(parts);
    let mut sheared = pivoted.matrix();
    sheared.m12 += 0.5;
    sheared.set_column(3, &Point3::origin().to_homogeneous());
    let flat = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 0.0, 1.0));

    for rest in [pivoted, Transform::new(sheared), Transform::new(flat)] {
        let mut scene = Scene::with_root(rest.clone());
        let root = scene.root();
        let keys = Keyframes::step([(0.0, [1.0, 2.0, 3.0])])?;
        let mut animator = Animator::new([Clip::new("", [Channel::translation(root, keys)])]);
        animator.play(0)?;
        scene.node_mut(root)?.add_update_callback(animator);
        assert_near(
            matrix_at(&mut scene, root, 0.0),
            translation(1.0, 2.0, 3.0) * rest.matrix(),
        );
    }
    Ok(())
}

#[test]
fn a_grafted_model_animates_its_own_nodes() -> Result<(), SceneError> {
    let mut model = Scene::new();
    let door = model.add(model.root(), Transform::default())?;
    let angles = Curve::Scalar(Keyframes::linear([(0.0, 0.0), (2.0, 2.0 * PI)])?);
    let stack = [
        TransformElement::Translation(Vector3::x()),
        TransformElement::AxisAngle(Vector3::z_axis(), 0.0),
    ];
    let clip = Clip::new("", [Channel::new(door, ChannelTarget::Element(1), angles)]);
    let mut animator = Animator::new([clip]).with_stack(door, stack);
    animator.play(0)?;
    model.node_mut(model.root())?.add_update_callback(animator);

    let mut scene = Scene::new();
    let copy = scene
        .graft(scene.root(), model.root_node())?
        .of(door)
        .unwrap();
    let expected = Isometry3::new(Vector3::x(), Vector3::z() * 1.5 * PI).to_homogeneous();
    assert_near(matrix_at(&mut scene, copy, 1.5), expected);
    Ok(())
}

/// Returns a scene whose root slides along x at one unit a second, in a clip of 8 seconds.
fn sliding_scene() -> Scene {
    let mut scene = Scene::with_root(Transform::default());
    let root = scene.root();
    let keys = Keyframes::linear([(0.0, [0.0; 3]), (8.0, [8.0, 0.0, 0.0])]).unwrap();
    let mut animator = Animator::new([Clip::new("", [Channel::translation(root, keys)])]);
    animator.play(0).unwrap();
    scene.node_mut(root).unwrap().add_update_callback(animator);
    scene
}

#[test]
fn a_playing_clip_can_be_sought_slowed_and_played_to_its_end() -> Result<(), SceneError> {
    let mut scene = sliding_scene();
    let root = scene.root();
    assert_eq!(matrix_at(&mut scene, root, 9.0).m14, 1.0);
    animator(&mut scene).set_speed(0, 0.5)?;
    assert_eq!(matrix_at(&mut scene, root, 11.0).m14, 2.0);
    animator(&mut scene).set_loop_mode(0, None)?;
    assert_eq!(matrix_at(&mut scene, root, 13.0).m14, 3.0);
    animator(&mut scene).set_time(0, 6.0)?;
    assert_eq!(matrix_at(&mut scene, root, 15.0).m14, 7.0);
    assert_eq!(matrix_at(&mut scene, root, 99.0).m14, 8.0);
    assert_eq!(animator(&mut scene).time(0)?, Some(8.0));
    Ok(())
}

#[test]
fn a_graft_continues_on_the_clock_of_its_new_scene() -> Result<(), SceneError> {
    let mut model = sliding_scene();
    model.accept_mut(&mut Update::at(1.0))?;
    let mut scene = Scene::new();
    scene.accept_mut(&mut Update::at(100.0))?;
    let copy = scene.graft(scene.root(), model.root_node())?.top();
    assert_eq!(matrix_at(&mut scene, copy, 102.0).m14, 3.0);
    Ok(())
}

#[test]
fn an_edit_to_a_part_that_is_not_animated_is_kept() -> Result<(), SceneError> {
    let mut scene = sliding_scene();
    let root = scene.root();
    let enlarged = matrix_at(&mut scene, root, 1.0).prepend_scaling(2.0);
    scene.node_mut(root)?.transform_mut()?.set_matrix(enlarged);
    assert_near(
        matrix_at(&mut scene, root, 3.0),
        translation(2.0, 0.0, 0.0) * enlarged,
    );
    animator(&mut scene).stop();
    assert_near(matrix_at(&mut scene, root, 4.0), Matrix4::new_scaling(2.0));

    let spin = Spin::new([0.0; 3], Vector3::z_axis(), PI);
    let wheel = scene.add(
        root,
        Node::new(Transform::default()).with_update_callback(spin),
    )?;
    let moved = translation(5.0, 0.0, 0.0) * matrix_at(&mut scene, wheel, 5.0);
    scene.node_mut(wheel)?.transform_mut()?.set_matrix(moved);
    assert_near(
        matrix_at(&mut scene, wheel, 6.0),
        translation(5.0, 0.0, 0.0),
    );
    Ok(())
}
