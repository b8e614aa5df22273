//! Writes skins. Their joints' nodes are known only once the whole hierarchy has been written.

use std::collections::{HashMap, HashSet};
use std::io;

use nalgebra::{Matrix4, RowVector4, Vector3};
use osgish_core::{NodeRef, Scene, Skin};
use serde_json::json;

use super::Writer;
use super::accessor::to_finite_f32;
use super::frames::{FrameId, JointLocator, Step, WORLD};
use super::node::GltfNode;

/// A glTF skin whose joints are still frames.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PendingSkin {
    joints: Vec<FrameId>,
    /// The accessor of the inverse bind matrices.
    inverse_binds: usize,
}

impl Writer<'_> {
    /// Adds the skin of one instance of a drawable, and returns the skin's index.
    ///
    /// `path` leads to the drawable. `vertex_offset` has been subtracted from the vertices. If some
    /// vertices follow no joint, `still_frame` is the frame of an extra joint for them.
    pub(super) fn add_skin<'a>(
        &mut self,
        skin: &Skin,
        path: &'a [(NodeRef<'a>, FrameId)],
        vertex_offset: Vector3<f64>,
        still_frame: Option<FrameId>,
    ) -> io::Result<usize> {
        let &(drawable, _) = path.last().expect("the path ends at the drawable");
        let mut locators = HashMap::new();
        let mut joints = Vec::new();
        for (index, node, base) in usable_joints(skin, drawable) {
            let locator = locators
                .entry(base.id())
                .or_insert_with(|| JointLocator::new(path, base, skin.offset()));
            joints.push((index, locator.locate(node, &mut self.frames, &self.motion)));
        }
        if locators.values().any(|locator| locator.is_approximate) {
            self.export
                .warn("a skin that is shared between moving transforms may be misplaced");
        }

        let inverse_binds: Vec<_> = skin.joints().map(|joint| joint.inverse_bind).collect();
        let joints = joints
            .into_iter()
            .map(|(index, frame)| (frame, inverse_binds[index]))
            .chain(still_frame.map(|frame| (frame, Matrix4::identity())));

        // glTF forbids listing a joint twice. Replace each repeat with an identity child of the
        // previous occurrence.
        let mut latest = HashMap::new();
        let mut used = HashSet::new();
        let mut frames = Vec::new();
        let mut components = Vec::new();
        for (original, inverse_bind) in joints {
            let frame = latest.entry(original).or_insert(original);
            while !used.insert(*frame) {
                let same = Step::fixed(&Matrix4::identity());
                *frame = self.frames.extend(*frame, same);
            }
            frames.push(*frame);

            let mut matrix = inverse_bind.prepend_translation(&vertex_offset);
            matrix.set_row(3, &RowVector4::new(0.0, 0.0, 0.0, 1.0));
            components.extend(matrix.iter().copied().map(to_finite_f32));
        }

        let pending = PendingSkin {
            joints: frames,
            inverse_binds: self.add_floats(&components, 16)?,
        };
        let next_index = self.skins.len();
        Ok(*self.skins.entry(pending).or_insert(next_index))
    }

    /// Writes the skins. Any nodes that they need are added to `root_nodes`.
    pub(super) fn finish_skins(
        &mut self,
        scene: &Scene,
        root_nodes: &mut Vec<usize>,
    ) -> io::Result<()> {
        let mut skins: Vec<_> = self.skins.drain().collect();
        skins.sort_unstable_by_key(|&(_, index)| index);

        // glTF requires a skin's joints to have a common root. So if one joint needs a copy, they
        // all get one.
        let frames = &self.frames.frames;
        let written: Vec<Option<Vec<usize>>> = skins
            .iter()
            .map(|(skin, _)| skin.joints.iter().map(|&id| frames[id].written_node))
            .map(Iterator::collect)
            .collect();
        let with_nodes = skins.iter().zip(&written);
        let (direct, copied): (Vec<_>, Vec<_>) = with_nodes.partition(|(_, own)| own.is_some());
        if root_nodes.len() > 1 && self.spans_roots(direct.iter().map(|((skin, _), _)| skin)) {
            *root_nodes = vec![
                self.output
                    .push("nodes", &json!({ "children": root_nodes }))?,
            ];
        }
        let wanted = copied.iter().flat_map(|((skin, _), _)| &skin.joints);
        let copies = self.copy_frames(scene, wanted.copied(), root_nodes)?;

        for ((skin, _), nodes) in skins.iter().zip(written) {
            let joints = nodes.unwrap_or_else(|| skin.joints.iter().map(|id| copies[id]).collect());
            let skin = json!({ "joints": joints, "inverseBindMatrices": skin.inverse_binds });
            self.output.push("skins", &skin)?;
        }
        Ok(())
    }

    /// Returns whether any skin has joints below different root nodes.
    fn spans_roots<'a>(&self, mut skins: impl Iterator<Item = &'a PendingSkin>) -> bool {
        let mut roots: Vec<Option<usize>> = Vec::new();
        for frame in &self.frames.frames {
            let parent_root = roots.get(frame.parent).copied().flatten();
            roots.push(parent_root.or(frame.written_node));
        }
        skins.any(|skin| {
            let first = roots[skin.joints[0]];
            skin.joints.iter().any(|&joint| roots[joint] != first)
        })
    }

    /// Writes a new tree with a node for each wanted frame, and returns those nodes.
    fn copy_frames(
        &mut self,
        scene: &Scene,
        wanted: impl Iterator<Item = FrameId>,
        root_nodes: &mut Vec<usize>,
    ) -> io::Result<HashMap<FrameId, usize>> {
        // A frame comes after its parent, so going backwards reaches its children first.
        let mut children: HashMap<FrameId, Vec<usize>> =
            wanted.map(|frame| (frame, Vec::new())).collect();
        let mut copies = HashMap::new();
        for id in (0..self.frames.frames.len()).rev() {
            let Some(own_children) = children.remove(&id) else {
                continue;
            };
            let frame = &self.frames.frames[id];
            let parent = frame.parent;
            let mut copy = GltfNode {
                children: own_children,
                ..GltfNode::default()
            };
            match &frame.step {
                Step::Matrix(bits) => {
                    copy.set_matrix(Matrix4::from_iterator(bits.map(f64::from_bits)))
                }
                Step::Node(node) => {
                    let node = scene.node(*node).map_err(io::Error::other)?;
                    copy.chain = self.motion.transforms.get(&node.id()).cloned();
                    if copy.chain.is_none() {
                        copy.set_matrix(node.world_matrix(&Matrix4::identity()));
                    }
                }
            }
            let written = self.add_node(copy)?;
            copies.insert(id, written.inner);
            match id {
                WORLD => root_nodes.push(written.outer),
                _ => children.entry(parent).or_default().push(written.outer),
            }
        }
        Ok(copies)
    }
}

/// Returns the index, the node and the base node of each of a skin's joints that is in the scene.
pub(super) fn usable_joints<'a>(
    skin: &Skin,
    drawable: NodeRef<'a>,
) -> impl Iterator<Item = (usize, NodeRef<'a>, NodeRef<'a>)> {
    let scene = drawable.scene();
    skin.joints().enumerate().filter_map(move |(index, joint)| {
        let base = scene.node(joint.skeleton.unwrap_or(drawable.id())).ok()?;
        Some((index, scene.node(joint.node).ok()?, base))
    })
}
