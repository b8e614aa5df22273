//! Random callbacks, clips, skins, morphs and vertex edits.

use fastrand::Rng;
use osgish_core::*;

use super::scenes::{integer_vector, random_geometry, random_transform};
use crate::random_vector;

/// Adds something below `parent` that moves when the scene is updated or edited, and appends the
/// new nodes to `nodes`.
pub(super) fn add_random_motion(
    scene: &mut Scene,
    parent: NodeId,
    nodes: &mut Vec<NodeId>,
    rng: &mut Rng,
) -> Result<(), SceneError> {
    // The mover carries an existing subgraph, unless that would make a cycle.
    let mover = scene.add(parent, Transform::default())?;
    let other = nodes[rng.usize(..nodes.len())];
    _ = scene.link(mover, other);
    let figure = scene.add(parent, random_figure(&[mover, other], rng))?;
    nodes.extend([mover, figure]);

    let mut node = scene.node_mut(mover)?;
    match rng.u8(..4) {
        0 => node.add_update_callback(Spin::new(random_vector(rng), Vector3::z_axis(), 1.0)),
        1 => {
            let keys = [0.0, 1.0, 3.0]
                .map(|time| (time, Isometry3::new(random_vector(rng), random_vector(rng))));
            node.add_update_callback(AnimationPathCallback::new(AnimationPath::from_iter(keys)))
        }
        2 => node.add_update_callback(random_animator(mover, figure, rng)),
        _ => {
            let seed = rng.u64(..);
            node.add_update_callback(move |update: &mut UpdateContext| {
                let rng = &mut Rng::with_seed(seed ^ update.time().to_bits());
                // Other edits may have removed either node, or changed its kind.
                if let Ok(transform) = update.node_mut().and_then(NodeMut::transform_mut) {
                    *transform = random_transform(rng);
                }
                let other = update.scene_mut().node_mut(other);
                if let Ok(geometry) = other.and_then(NodeMut::geometry_mut) {
                    edit_vertices(geometry, rng);
                }
                Ok(Flow::Continue)
            })
        }
    };
    Ok(())
}

/// Returns a drawable that has a skin, a morph or both.
fn random_figure(joints: &[NodeId; 2], rng: &mut Rng) -> Drawable {
    let geometry = random_geometry(rng);
    let vertices = 0..geometry.vertices().len();
    let mut drawable = Drawable::new(geometry);
    let choice = rng.u8(..3);
    if choice != 0 {
        let joints = joints.map(|node| Joint::new(node, Matrix4::identity()));
        let shares = vertices.clone().map(|_| rng.f64());
        let weights = shares.map(|share| [(0, share), (1, 1.0 - share)]);
        drawable = drawable
            .with_skin(Skin::new(joints, weights).unwrap())
            .unwrap();
    }
    if choice != 1 {
        let target = MorphTarget::new(vertices.map(|_| random_vector(rng) * 2.0)).unwrap();
        drawable = drawable.with_morph(Morph::new([target])).unwrap();
    }
    drawable
}

/// Returns an animator that blends a clip that moves a transform with one that morphs a drawable.
fn random_animator(mover: NodeId, figure: NodeId, rng: &mut Rng) -> Animator {
    let places = Keyframes::linear([0.0, 4.0].map(|time| (time, random_vector(rng) * 3.0)));
    let weights = Keyframes::linear([(0.0, 0.0), (3.0, 1.5)]);
    let mut animator = Animator::new([
        Clip::new("move", [Channel::translation(mover, places.unwrap())]),
        Clip::new(
            "morph",
            [Channel::morph_weight(figure, 0, weights.unwrap())],
        ),
    ]);
    animator.set_weight("move", rng.f64()).unwrap();
    animator.set_weight("morph", 1.0).unwrap();
    animator
}

/// Moves a few of a geometry's vertices, or all of them.
pub(super) fn edit_vertices(geometry: &mut Geometry, rng: &mut Rng) {
    let vertex_count = geometry.vertices().len() as u32;
    if rng.bool() {
        let vertices = (0..vertex_count).map(|_| integer_vector(rng, 3));
        geometry.set_vertices(vertices).unwrap();
    } else {
        let moves =
            (0..vertex_count.min(3)).map(|_| (rng.u32(..vertex_count), integer_vector(rng, 6)));
        geometry.move_vertices(moves).unwrap();
    }
}
