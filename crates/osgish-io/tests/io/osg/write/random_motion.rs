//! Seeded scenes with clips, skins and morphs in arbitrary places, and a way to compare poses.

use std::array;
use std::collections::HashSet;

use fastrand::Rng;
use osgish_core::*;

/// The number of clips that each animator has.
pub(super) const CLIP_COUNT: usize = 3;

/// Returns a random hierarchy with deformed meshes, an animator, and some paths and spins.
pub(super) fn random_scene(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let mut scene = Scene::new();

    // Names repeat, and some nodes have none.
    let mut groups = vec![scene.root()];
    for _ in 0..rng.usize(3..10) {
        let kind: NodeKind = match rng.u8(..10) {
            0 => Group::new().into(),
            1 => Switch::new([]).into(),
            _ => random_transform(rng).into(),
        };
        let name = pick(rng, &["", "arm", "arm_2", "left \"leg\""]);
        let node = Node::new(kind).with_name(name);
        groups.push(scene.add(pick(rng, &groups), node).unwrap());
    }

    let mut morphed = Vec::new();
    for _ in 0..rng.usize(1..4) {
        let mut parent = pick(rng, &groups);
        if rng.bool() {
            parent = scene.add(parent, Geode::new()).unwrap();
        }
        for _ in 0..rng.usize(1..3) {
            let mesh = random_mesh(rng, &groups);
            let has_morph = mesh.morph().is_some();
            let mesh = scene.add(parent, mesh).unwrap();
            morphed.extend(has_morph.then_some(mesh));
            if rng.u8(..6) == 0 {
                scene.link(pick(rng, &groups), mesh).unwrap();
            }
        }
    }

    let mut animator = Animator::default();
    for index in 0..CLIP_COUNT {
        let mut channels = Vec::new();
        for _ in 0..rng.usize(1..4) {
            let node = pick(rng, &groups);
            channels.push(match rng.u8(..3) {
                0 => Channel::translation(node, random_keys(rng, |rng| vector(rng, -2.0, 2.0))),
                1 => Channel::rotation(node, random_keys(rng, rotation)),
                _ => Channel::scale(node, random_keys(rng, |rng| vector(rng, 0.7, 1.4))),
            });
        }
        // A blend of two scales is not undone by the blend of their inverses, so a file cannot
        // hold one above a mesh that is bound to copies of its joints.
        let mut scaled = HashSet::new();
        channels.retain(|channel| {
            channel.target != ChannelTarget::Element(2) || scaled.insert(channel.node)
        });
        for &mesh in &morphed {
            let keys = random_keys(rng, |rng| number(rng, -1.0, 1.5));
            channels.push(Channel::morph_weight(mesh, rng.usize(..3), keys));
        }
        animator.add_clip(with_random_timing(
            Clip::new(format!("clip {index}"), channels),
            rng,
        ));
    }
    let mut host = scene.node_mut(pick(rng, &groups)).unwrap();
    host.add_update_callback(animator);

    let mover = Node::new(Transform::from_translation(vector(rng, -2.0, 2.0)));
    let mover = scene
        .add(pick(rng, &groups), with_random_path(mover, rng))
        .unwrap();
    scene.add(mover, random_triangles(rng)).unwrap();
    scene
}

/// Returns the corners of the scene's triangles in world space, while a clip plays.
pub(super) fn corners_at(scene: &Scene, clip: usize, time: f64) -> Vec<Point3<f64>> {
    let mut scene = scene.clone();
    let animators = scene.root_node().find_by_callback::<Animator>();
    for host in animators.map(|(node, _)| node.id()).collect::<Vec<_>>() {
        let animator: &mut Animator = scene.node_mut(host).unwrap().update_callback_mut().unwrap();
        if clip < animator.clips().len() {
            animator.play(clip).unwrap();
        }
    }
    scene.accept_mut(&mut Update::at(time)).unwrap();

    let mut corners = Vec::new();
    scene.visit(Traversal::default(), |visit| {
        if let Some(geometry) = visit.node().geometry() {
            let local = geometry
                .triangles()
                .flatten()
                .flat_map(|index| geometry.vertex(index));
            corners.extend(local.map(|corner| visit.matrix().transform_point(&corner)));
        }
        Flow::Continue
    });
    corners
}

fn random_mesh(rng: &mut Rng, groups: &[NodeId]) -> Drawable {
    let geometry = random_triangles(rng);
    let count = geometry.vertices().len();
    let mut mesh = Drawable::new(geometry);
    if rng.bool() {
        let mut target = || MorphTarget::new((0..count).map(|_| vector(rng, -1.0, 1.0))).unwrap();
        let mut morph = Morph::new([target(), target()]);
        morph.set_weight(rng.usize(..3), number(rng, -1.0, 1.0));
        mesh = mesh.with_morph(morph).unwrap();
    }
    if rng.u8(..4) == 0 {
        return mesh;
    }

    let skeleton = (rng.u8(..6) == 0).then(|| pick(rng, groups));
    let joints: [Joint; 3] = array::from_fn(|_| {
        let mut joint = Joint::new(pick(rng, &groups[1..]), random_transform(rng).matrix());
        joint.skeleton = skeleton;
        joint
    });
    let mut weights = || {
        (0..rng.usize(..4))
            .map(|_| (rng.usize(..3), rng.f64()))
            .collect::<Vec<_>>()
    };
    let mut skin = Skin::new(joints, (0..count).map(|_| weights())).unwrap();
    if skeleton.is_some() {
        skin = skin.with_offset(random_transform(rng).matrix());
    }
    mesh.with_skin(skin).unwrap()
}

/// Returns two triangles, which are sometimes far enough from the origin to be recentred.
fn random_triangles(rng: &mut Rng) -> Geometry {
    let center = Point3::new(pick(rng, &[0.0, 0.0, 0.0, 20.0]), 0.0, 0.0);
    let corners: [_; 4] = array::from_fn(|_| center + vector(rng, -1.0, 1.0));
    Geometry::new(corners, [[0, 1, 2], [0, 2, 3]]).unwrap()
}

fn with_random_timing(mut clip: Clip, rng: &mut Rng) -> Clip {
    if rng.bool() {
        clip = clip.with_duration(number(rng, 0.5, 4.0));
    }
    clip.with_speed(pick(rng, &[1.0, 1.0, 0.5, 3.0]))
        .with_loop_mode(loop_mode(rng))
}

fn with_random_path(node: Node, rng: &mut Rng) -> Node {
    if rng.bool() {
        let axis = (rotation(rng) * Vector3::z_axis(), number(rng, -3.0, 3.0));
        return node.with_update_callback(Spin::new(vector(rng, -1.0, 1.0), axis.0, axis.1));
    }
    let keys = [0.5, 1.0, 2.25].map(|time| {
        let pose = Isometry3::from_parts(vector(rng, -2.0, 2.0).into(), rotation(rng));
        (time, pose, vector(rng, 0.7, 1.4))
    });
    let path = AnimationPath::from_scaled_keys(keys).with_loop_mode(loop_mode(rng));
    let mut callback = AnimationPathCallback::new(path);
    callback.pivot = vector(rng, -1.0, 1.0).into();
    callback.is_inverse = rng.bool();
    callback.time_offset = rng.f64();
    callback.time_multiplier = number(rng, 0.5, 2.0);
    node.with_update_callback(callback)
}

fn random_keys<T: Animatable>(rng: &mut Rng, value: impl Fn(&mut Rng) -> T) -> Keyframes<T> {
    let mut time = number(rng, -1.0, 0.5);
    let mut keys = Vec::new();
    for _ in 0..rng.usize(1..5) {
        time += number(rng, 0.25, 1.0);
        keys.push((time, value(rng)));
    }
    match rng.u8(..3) {
        0 => Keyframes::step(keys),
        1 => Keyframes::linear(keys),
        _ => Keyframes::bezier(
            keys.into_iter()
                .map(|(time, start)| (time, start, array::from_fn(|_| value(rng).to_control()))),
        ),
    }
    .unwrap()
}

fn random_transform(rng: &mut Rng) -> Transform {
    let parts = PositionAttitude {
        position: vector(rng, -2.0, 2.0).into(),
        attitude: rotation(rng),
        scale: vector(rng, 0.7, 1.4),
        ..PositionAttitude::default()
    };
    let transform = Transform::from_position_attitude(parts);
    if rng.bool() {
        transform
    } else {
        Transform::new(transform.matrix())
    }
}

fn loop_mode(rng: &mut Rng) -> Option<LoopMode> {
    pick(rng, &[None, Some(LoopMode::Loop), Some(LoopMode::Swing)])
}

fn rotation(rng: &mut Rng) -> UnitQuaternion<f64> {
    UnitQuaternion::new(vector(rng, -1.0, 1.0))
}

fn vector(rng: &mut Rng, min: f64, max: f64) -> Vector3<f64> {
    Vector3::from_fn(|_, _| number(rng, min, max))
}

fn number(rng: &mut Rng, min: f64, max: f64) -> f64 {
    min + rng.f64() * (max - min)
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
