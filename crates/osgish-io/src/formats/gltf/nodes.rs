//! Reads the node hierarchy, including the instances of `EXT_mesh_gpu_instancing`.

use std::collections::{HashMap, HashSet};

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Group, Node, NodeId, NodeKind, PositionAttitude, Transform};

use super::document::{self, AccessorType, Instancing, get_item};
use super::{MASK_KEY, Reader};
use crate::error::{Result, quoted};
use crate::import::{Y_UP_TO_Z_UP, rotation_from_xyzw};
use crate::{Place, UpAxis};

/// The approximate memory cost of one node, measured in elements (vertices or indices). The reader
/// limits the number of elements in a file. Each instance becomes a node, and so counts as this
/// many elements towards that limit.
const ELEMENTS_PER_NODE: usize = 64;

/// The instance attributes that are supported, with their accessor types.
const INSTANCE_ATTRIBUTES: [(&str, AccessorType); 3] = [
    ("TRANSLATION", AccessorType::Vec3),
    ("ROTATION", AccessorType::Vec4),
    ("SCALE", AccessorType::Vec3),
];

impl<'a> Reader<'a> {
    /// Reads the default scene, and returns a new node that holds the scene's root nodes.
    pub(super) fn read_scene(&mut self) -> Result<NodeId> {
        let (name, root_indices) = self.default_scene()?;
        let root = Node::new(self.root_kind()).with_name(name);
        let root = self.import.scene.insert(root);

        // Walk depth first with an explicit stack, so that a deep hierarchy cannot overflow the
        // call stack.
        let mut id_by_index = HashMap::new();
        let mut stack: Vec<_> = root_indices
            .into_iter()
            .rev()
            .map(|index| (root, index))
            .collect();
        while let Some((parent, index)) = stack.pop() {
            let (node, place) = get_item(&self.document.nodes, "nodes", index)?;
            // glTF forbids a node with two parents, but the scene graph can share such a node.
            if let Some(&id) = id_by_index.get(&index) {
                self.import
                    .scene
                    .link(parent, id)
                    .map_err(|_| place.malformed("it is its own ancestor"))?;
                continue;
            }
            let id = self.read_node(parent, node, &place)?;
            id_by_index.insert(index, id);
            stack.extend(node.children.iter().rev().map(|&child| (id, child)));
        }
        Ok(root)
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

    /// Returns the default scene's name and the indices of its root nodes. If the document has no
    /// scenes, every node without a parent is a root.
    fn default_scene(&self) -> Result<(&'a str, Vec<usize>)> {
        let document = self.document;
        if document.scenes.is_empty() {
            let children: HashSet<_> = document
                .nodes
                .iter()
                .flat_map(|node| &node.children)
                .collect();
            let roots = (0..document.nodes.len()).filter(|index| !children.contains(index));
            return Ok(("", roots.collect()));
        }
        let (scene, _) = get_item(&document.scenes, "scenes", document.scene.unwrap_or(0))?;
        Ok((&scene.name, scene.nodes.clone()))
    }

    /// Adds a glTF node and its mesh under `parent`. The caller adds the node's children.
    fn read_node(
        &mut self,
        parent: NodeId,
        node: &document::Node,
        place: &Place,
    ) -> Result<NodeId> {
        let kind = match (&node.matrix, node.translation, node.rotation, node.scale) {
            (Some(matrix), ..) => Transform::new(Matrix4::from_column_slice(matrix)).into(),
            (None, None, None, None) => Group::new().into(),
            (None, translation, rotation, scale) => trs_transform(translation, rotation, scale),
        };
        self.import.warn_if_singular(place, &kind);
        let mut scene_node = Node::new(kind).with_name(&node.name);
        if let Some(mask) = node_mask(node) {
            scene_node = scene_node.with_mask(mask);
        }
        let id = self.add_node(parent, scene_node);

        if let Some(mesh) = node.mesh {
            let geode = self.read_mesh(mesh)?;
            let geode_parents = match &node.extensions.instancing {
                Some(instancing) => self.read_instances(id, instancing, place)?,
                None => vec![id],
            };
            for geode_parent in geode_parents {
                self.import
                    .scene
                    .link(geode_parent, geode)
                    .expect("a geode holds only drawables, so linking it cannot make a cycle");
            }
        }
        Ok(id)
    }

    /// Adds a transform under `parent` for each instance, and returns the transforms.
    fn read_instances(
        &mut self,
        parent: NodeId,
        instancing: &Instancing,
        place: &Place,
    ) -> Result<Vec<NodeId>> {
        let count = self.instance_count(instancing, place)?;
        self.import
            .charge_elements(place, count.saturating_mul(ELEMENTS_PER_NODE))?;

        // A missing attribute is read as an empty list.
        let [translations, rotations, scales] = INSTANCE_ATTRIBUTES.map(|(name, accessor_type)| {
            match instancing.attributes.get(name) {
                Some(&accessor) => self
                    .read_floats(accessor, &[accessor_type])
                    .map(|(_, values)| values),
                None => Ok(Vec::new()),
            }
        });
        let translations = translations?;
        let rotations = rotations?;
        let scales = scales?;

        let mut transforms = Vec::with_capacity(count);
        for index in 0..count {
            let kind = trs_transform(
                vector_at(&translations, index),
                vector_at(&rotations, index),
                vector_at(&scales, index),
            );
            self.import.warn_if_singular(place, &kind);
            transforms.push(self.add_node(parent, kind.into()));
        }
        Ok(transforms)
    }

    /// Returns the number of instances. Every instance attribute must have that many values. Warns
    /// about unsupported attributes.
    fn instance_count(&mut self, instancing: &Instancing, place: &Place) -> Result<usize> {
        let mut count = None;
        for (name, &accessor) in &instancing.attributes {
            let (accessor, _) = get_item(&self.document.accessors, "accessors", accessor)?;
            if *count.get_or_insert(accessor.count) != accessor.count {
                return Err(place.malformed("its instance attributes have different counts"));
            }
            if INSTANCE_ATTRIBUTES
                .iter()
                .all(|(supported, _)| supported != name)
            {
                let message = format!("the instance attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }
        Ok(count.unwrap_or(1))
    }

    fn add_node(&mut self, parent: NodeId, node: Node) -> NodeId {
        self.import
            .scene
            .add(parent, node)
            .expect("a group or a transform can hold any node")
    }
}

/// Returns a node's mask: 0 if `KHR_node_visibility` hides the node, and otherwise any mask that
/// is stored in the node's `extras`.
fn node_mask(node: &document::Node) -> Option<u32> {
    if node.extensions.visibility.visible == Some(false) {
        return Some(0);
    }
    u32::try_from(node.extras[MASK_KEY].as_u64()?).ok()
}

/// Returns the vector at `index` in a flat list of `N`-component vectors.
fn vector_at<const N: usize>(components: &[f32], index: usize) -> Option<[f64; N]> {
    let (vectors, _) = components.as_chunks::<N>();
    Some(vectors.get(index)?.map(f64::from))
}

/// Returns a transform with the given translation, rotation and scale (TRS), each of which defaults
/// to the identity.
fn trs_transform(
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
