//! Reads the node hierarchy.

use std::collections::{HashMap, HashSet};

use nalgebra::{Matrix4, Vector3};
use osgish_core::internal::InverseAffine;
use osgish_core::{Group, Node, NodeId, NodeKind, NodeMask, PositionAttitude, Transform};

use super::Reader;
use super::animation::{NodeIds, UnboundClip};
use super::document::{self, Document, TargetPath, get_item};
use super::extras::{ExtrasOwner, with_extras};
use crate::error::Result;
use crate::import::{Y_UP_TO_Z_UP, rotation_from_xyzw};
use crate::{Place, UpAxis};

const IN_SCENE: &str = "the reader has put the node in the scene";

/// A glTF node's part in the file's skins and animations.
#[derive(Clone, Copy, Default)]
struct Role {
    /// Whether the node is a joint or has an animated transform.
    is_movable: bool,
    has_animated_weights: bool,
    /// Whether an animation may scale the node to 0.
    may_collapse: bool,
}

/// The node that a glTF node is added to.
#[derive(Clone, Copy)]
struct Parent {
    id: NodeId,
    /// The place for a skinned mesh if a transform above it can be singular: the parent of the
    /// highest such transform, and the combined mask of the nodes in between.
    ///
    /// glTF ignores the transforms above a skinned mesh. Our skin does so by inverting them, which
    /// fails for a singular one.
    skin_holder: Option<(NodeId, NodeMask)>,
}

impl Reader<'_> {
    /// Reads the default scene and the animations, and returns the file's top node.
    pub(super) fn read_scene(&mut self) -> Result<NodeId> {
        let clips = self.read_animations()?;
        let (root, root_indices) = self.default_scene()?;
        let root = self.import.scene.insert(root);
        let ids = self.read_nodes(root, &root_indices, &find_roles(self.document, &clips))?;

        // Rotate the scene here, so that the animator can go on the very top node.
        let top = self.import.convert_to_z_up(root);
        self.import.up = UpAxis::Z;
        if let Some(animator) = self.bind_clips(&clips, &ids)? {
            let mut top = self.import.scene.node_mut(top).expect(IN_SCENE);
            top.add_update_callback(animator);
        }
        Ok(top)
    }

    /// Adds the hierarchies of some glTF nodes under `root`, and returns what each node became.
    fn read_nodes(
        &mut self,
        root: NodeId,
        indices: &[usize],
        roles: &HashMap<usize, Role>,
    ) -> Result<HashMap<usize, NodeIds>> {
        let root = Parent {
            id: root,
            skin_holder: None,
        };
        let mut ids: HashMap<usize, NodeIds> = HashMap::new();
        let mut own_geodes = Vec::new();

        // Walk depth first with an explicit stack, so that a deep hierarchy cannot overflow the
        // call stack.
        let mut stack: Vec<_> = indices.iter().rev().map(|&index| (root, index)).collect();
        while let Some((parent, index)) = stack.pop() {
            let (node, place) = get_item(&self.document.nodes, "nodes", index)?;
            // glTF forbids a node with two parents, but the scene graph can share such a node.
            if let Some(ids) = ids.get(&index) {
                self.import
                    .scene
                    .link(parent.id, ids.node)
                    .map_err(|_| place.malformed("it is its own ancestor"))?;
                continue;
            }
            let role = roles.get(&index).copied().unwrap_or_default();
            let added = self.read_node(parent, node, role, &place);
            if let Some(mesh) = node.mesh {
                let geode;
                if node.skin.is_some() || node.weights.is_some() || role.has_animated_weights {
                    geode = self.own_geode(mesh)?;
                    own_geodes.push((geode, index, mesh));
                } else {
                    geode = self.shared_geode(mesh)?;
                }
                self.link_geode(added, geode, node, &place)?;
            }
            let node_ids = NodeIds {
                node: added.id,
                drawables: Vec::new(),
            };
            ids.insert(index, node_ids);
            stack.extend(node.children.iter().rev().map(|&child| (added, child)));
        }

        // A skin needs the ids of its joints, which may come after the mesh.
        for (geode, index, mesh) in own_geodes {
            let drawables = self.fill_own_geode(geode, index, mesh, &ids)?;
            ids.get_mut(&index).expect(IN_SCENE).drawables = drawables;
        }
        Ok(ids)
    }

    /// Returns the kind of the root node: a translation if the file uses `CESIUM_RTC`, and
    /// otherwise a group. That extension makes all positions relative to a centre point.
    fn root_kind(&self) -> NodeKind {
        let Some(extension) = &self.document.extensions.relative_to_center else {
            return Group::new().into();
        };
        // The extension's centre is always z-up. If the file is y-up, the whole scene is later
        // rotated to z-up, including this translation. So apply the inverse rotation to the centre.
        let center = Vector3::from(extension.center);
        let translation = match self.import.up {
            UpAxis::Y => Y_UP_TO_Z_UP.transpose().transform_vector(&center),
            UpAxis::Z => center,
        };
        Transform::from_translation(translation).into()
    }

    /// Returns a node for the default scene, and the indices of its root nodes. If the document has
    /// no scenes, every node without a parent is a root.
    fn default_scene(&self) -> Result<(Node, Vec<usize>)> {
        let document = self.document;
        let root = Node::new(self.root_kind());
        if document.scenes.is_empty() {
            let children: HashSet<_> = document
                .nodes
                .iter()
                .flat_map(|node| &node.children)
                .collect();
            let roots = (0..document.nodes.len()).filter(|index| !children.contains(index));
            return Ok((root, roots.collect()));
        }
        let (scene, _) = get_item(&document.scenes, "scenes", document.scene.unwrap_or(0))?;
        let root = ExtrasOwner::Scene.apply(root.with_name(&scene.name), &scene.extras);
        Ok((root, scene.nodes.clone()))
    }

    /// Adds a glTF node under `parent`, without its mesh and its children.
    fn read_node(
        &mut self,
        parent: Parent,
        node: &document::Node,
        role: Role,
        place: &Place,
    ) -> Parent {
        let kind = match (&node.matrix, node.translation, node.rotation, node.scale) {
            (Some(matrix), ..) => Transform::new(Matrix4::from_column_slice(matrix)).into(),
            (None, None, None, None) if !role.is_movable => Group::new().into(),
            (None, translation, rotation, scale) => trs_transform(translation, rotation, scale),
        };
        if !role.may_collapse {
            self.import.warn_if_singular(place, &kind);
        }
        let is_singular = matches!(&kind, NodeKind::Transform(transform)
            if InverseAffine::new(&transform.matrix()).is_none());

        let mut scene_node = with_extras(Node::new(kind).with_name(&node.name), &node.extras);
        if node.extensions.visibility.visible == Some(false) {
            scene_node = scene_node.with_mask(0);
        }
        let mask = scene_node.mask();
        let skin_holder = match parent.skin_holder {
            Some((holder, inherited)) => Some((holder, inherited & mask)),
            None => (is_singular || role.may_collapse).then_some((parent.id, mask)),
        };
        Parent {
            id: self.add_node(parent.id, scene_node),
            skin_holder,
        }
    }

    /// Puts a geode under the node that was made for a glTF node, or under each of its instances.
    fn link_geode(
        &mut self,
        parent: Parent,
        geode: NodeId,
        node: &document::Node,
        place: &Place,
    ) -> Result<()> {
        let mut holders = vec![parent.id];
        if let Some(instancing) = &node.extensions.instancing {
            if node.skin.is_some() {
                let message = "the instances of a skinned mesh are skipped";
                self.import.warn(place.clone(), message);
            } else {
                holders = self.read_instances(parent.id, instancing, place)?;
            }
        }

        let scene = &mut self.import.scene;
        if let Some((holder, inherited)) = parent.skin_holder.filter(|_| node.skin.is_some()) {
            let mask = scene.node(geode).expect(IN_SCENE).mask() & inherited;
            scene.node_mut(geode).expect(IN_SCENE).set_mask(mask);
            holders = vec![holder];
        }
        for holder in holders {
            scene
                .link(holder, geode)
                .expect("a geode holds only drawables, so linking it cannot make a cycle");
        }
        Ok(())
    }

    pub(super) fn add_node(&mut self, parent: NodeId, node: Node) -> NodeId {
        self.import
            .scene
            .add(parent, node)
            .expect("a group or a transform can hold any node")
    }
}

/// Returns the role of each node that is a joint or is animated.
fn find_roles(document: &Document, clips: &[UnboundClip<'_>]) -> HashMap<usize, Role> {
    let mut roles: HashMap<usize, Role> = HashMap::new();
    for &joint in document.skins.iter().flat_map(|skin| &skin.joints) {
        roles.entry(joint).or_default().is_movable = true;
    }
    for channel in clips.iter().flat_map(|clip| &clip.channels) {
        let role = roles.entry(channel.node).or_default();
        match channel.path {
            TargetPath::Weights => role.has_animated_weights = true,
            _ => role.is_movable = true,
        }
        role.may_collapse |= channel.output.may_collapse;
    }
    roles
}

/// Returns a transform with the given translation, rotation and scale (TRS), each of which defaults
/// to the identity.
pub(super) fn trs_transform(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> NodeKind {
    let identity = PositionAttitude::default();
    let trs = PositionAttitude {
        position: translation.map_or(identity.position, Into::into),
        attitude: rotation.map_or(identity.attitude, rotation_from_xyzw),
        scale: scale.map_or(identity.scale, Into::into),
        ..identity
    };
    Transform::from_position_attitude(trs).into()
}
