//! Random scene graphs, and random edits to them.

use std::ops::Range;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use super::motion::{add_random_motion, edit_vertices};
use crate::{random_vector, scaling, unit_triangle};

/// Returns a random graph in which some nodes have several parents, and the ids of its nodes.
pub(super) fn random_scene(rng: &mut Rng) -> (Scene, Vec<NodeId>) {
    let mut scene = Scene::new();
    let mut nodes = vec![scene.root()];
    for _ in 0..100 {
        let parent = nodes[rng.usize(..nodes.len())];
        let shared_child = nodes[rng.usize(..nodes.len())];
        // The scene rejects an invalid child or a cycle, and such an attempt is skipped.
        if let Ok(child) = scene.add(parent, random_node(rng)) {
            nodes.push(child);
        }
        if rng.u8(..4) == 0 {
            _ = scene.link(parent, shared_child);
        }
    }
    (scene, nodes)
}

/// Adds a subgraph that no traversal enters and that has nothing to hit. It has so many nodes that
/// the TLAS gives a BVH of its own to any transform above it that moves.
pub(super) fn insert_ballast(scene: &mut Scene) -> NodeId {
    let ballast = scene.insert(Node::new(Group::new()).with_mask(0));
    for _ in 0..130 {
        scene.add(ballast, Group::new()).unwrap();
    }
    ballast
}

/// Adds so many triangles that the TLAS spreads a rebuild of its BVH over several updates. Returns
/// the transform above each triangle.
pub(super) fn add_crowd(scene: &mut Scene, rng: &mut Rng) -> Vec<NodeId> {
    let crowd = scene.add(scene.root(), Group::new()).unwrap();
    let add_member = |_| {
        let place = Transform::from_translation(random_vector(rng) * 4.0);
        let member = scene.add(crowd, place).unwrap();
        scene.add(member, unit_triangle()).unwrap();
        member
    };
    (0..400).map(add_member).collect()
}

/// Moves some members of a crowd to random places within `range`. A growing range degrades the BVH.
pub(super) fn scatter_crowd(scene: &mut Scene, crowd: &[NodeId], range: f64, rng: &mut Rng) {
    for &member in crowd {
        // A random edit may have removed the crowd.
        if rng.u8(..12) == 0
            && let Ok(transform) = scene.node_mut(member).and_then(NodeMut::transform_mut)
        {
            *transform = Transform::from_translation(random_vector(rng) * range);
        }
    }
}

/// Attempts one random edit, and appends any new node to `nodes`.
pub(super) fn random_edit(
    scene: &mut Scene,
    nodes: &mut Vec<NodeId>,
    rng: &mut Rng,
) -> Result<(), SceneError> {
    let id = nodes[rng.usize(..nodes.len())];
    let other = nodes[rng.usize(..nodes.len())];
    let index = rng.usize(..3);
    let choice = rng.u8(..52);
    let parent = scene.node(id)?.parents().last().map_or(other, NodeRef::id);

    match (choice, scene.node(id)?.kind()) {
        // These edits change the graph's structure, or affect the whole scene.
        (0..3, _) => nodes.push(scene.add(id, random_node(rng))?),
        (3..6, _) => scene.link(id, other)?,
        (6, _) => scene.remove(id)?,
        (7, _) => {
            scene.unlink(parent, id)?;
        }
        (8, _) if rng.u8(..8) == 0 => scene.set_root(id)?,
        (9, _) => *scene = scene.clone(),
        (16, _) => scene.accept_mut(&mut Update::new(rng.f64()))?,
        (24, _) if rng.u8(..4) == 0 => scene.remove_children(id)?,
        (40..44, _) => add_random_motion(scene, id, nodes, rng)?,
        (44..47, _) => scene.accept_mut(&mut Update::at(4.0 * rng.f64()))?,
        (47..49, _) => scene.insert_child(parent, index, other)?,
        (49, _) => {
            let node = random_node(rng);
            scene.node_mut(id)?.set_kind(node.kind().clone())?;
        }
        (25, _) => scene.replace(id, other)?,
        (26, _) => nodes.push(scene.insert_above(id, random_node(rng))?),
        (27, _) => {
            scene.replace_child(parent, id, other)?;
        }

        // These edits change one node.
        (17..24, NodeKind::Switch(_)) => scene.node_mut(id)?.switch_mut()?.set_active_set(index),
        (_, NodeKind::CameraNode(_)) if rng.bool() => {
            *scene.node_mut(id)?.camera_node_mut()? = random_camera_node(rng);
        }
        (10..16, _) => scene.node_mut(id)?.set_mask(random_mask(rng)),
        (_, NodeKind::Transform(_)) => {
            *scene.node_mut(id)?.transform_mut()? = random_transform(rng)
        }
        (_, NodeKind::Switch(_)) => scene.node_mut(id)?.switch_mut()?.set_on(index, rng.bool()),
        (_, NodeKind::Lod(_)) => {
            let lod = scene.node_mut(id)?.lod_mut()?;
            lod.set_range(index, random_lod_range(rng));
        }
        (_, NodeKind::Billboard(_)) => {
            let billboard = scene.node_mut(id)?.billboard_mut()?;
            billboard.set_position(index, integer_vector(rng, 3));
        }
        _ if rng.bool() => edit_vertices(scene.node_mut(id)?.geometry_mut()?, rng),
        _ => scene.node_mut(id)?.set_geometry(random_geometry(rng))?,
    }
    Ok(())
}

fn random_node(rng: &mut Rng) -> Node {
    let kind: NodeKind = match rng.u8(..22) {
        0 => Group::new().into(),
        1 => Geode::new().into(),
        2 => Switch::new([(); 3].map(|()| rng.bool())).into(),
        3 => Lod::new([(); 4].map(|()| random_lod_range(rng))).into(),
        4 => random_billboard(rng).into(),
        5..9 => random_transform(rng).into(),
        14 => Switch::from_sets([(); 2].map(|()| [(); 3].map(|()| rng.bool()))).into(),
        15 => Sequence::new([0.5, 2.0]).into(),
        16 => Lod::paged([(); 4].map(|()| random_lod_range(rng))).into(),
        17 => External::new("far.osgt").into(),
        18 => random_camera_node(rng).into(),
        _ => random_geometry(rng).into(),
    };
    Node::new(kind).with_mask(random_mask(rng))
}

/// Returns a random vector of integers from `-max` to `max`.
///
/// Integer coordinates make surfaces coincide often, which exercises the ordering of tied hits.
pub(super) fn integer_vector(rng: &mut Rng, max: i32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| f64::from(rng.i32(-max..=max)))
}

pub(super) fn random_segment(rng: &mut Rng) -> LineSegment {
    let midpoint = integer_vector(rng, 4) / 2.0;
    let direction = integer_vector(rng, 2);
    LineSegment::new(midpoint - direction * 3.0, midpoint + direction * 3.0)
}

pub(super) fn random_geometry(rng: &mut Rng) -> Geometry {
    let vertex_count = 3 * rng.u32(0..14);
    let vertices: Vec<Point3<f64>> = (0..vertex_count)
        .map(|_| integer_vector(rng, 3).into())
        .collect();
    Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, 0..vertex_count)
        .build()
        .unwrap()
}

pub(super) fn random_transform(rng: &mut Rng) -> Transform {
    let pose = Isometry3::new(random_vector(rng), random_vector(rng) * 3.0).to_homogeneous();
    match rng.u8(..13) {
        0 => Transform::new(scaling(1.0, 0.0, 1.0)),
        1 => Transform::from_translation(integer_vector(rng, 40)),
        2..5 => Transform::new(pose * scaling(-1.5, 0.5, 1.0)),
        5..12 => Transform::from_translation(integer_vector(rng, 1)),
        _ => Transform::new(pose).with_frame(ReferenceFrame::Absolute),
    }
}

/// Returns a mask with all bits set, or a random 3-bit mask one time in four.
pub(super) fn random_mask(rng: &mut Rng) -> u32 {
    if rng.u8(..4) == 0 { rng.u32(..8) } else { !0 }
}

fn random_lod_range(rng: &mut Rng) -> Range<f64> {
    f64::from(4 * rng.u8(..2))..f64::from(rng.u8(3..14))
}

fn random_billboard(rng: &mut Rng) -> Billboard {
    let modes = [
        BillboardMode::Axial,
        BillboardMode::PointEye,
        BillboardMode::PointWorld,
    ];
    let positions = [(); 2].map(|()| integer_vector(rng, 2).into());
    Billboard::new(positions).with_mode(modes[rng.usize(..3)])
}

fn random_camera_node(rng: &mut Rng) -> CameraNode {
    let nesting = [Nesting::Inside, Nesting::Inside, Nesting::Absolute][rng.usize(..3)];
    CameraNode::new(nesting, random_transform(rng).matrix(), Matrix4::identity())
}
