//! The graph of nodes, and the instances of `EXT_mesh_gpu_instancing`.

use std::collections::{HashMap, HashSet};

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Group, Node, NodeId, NodeKind, PositionAttitude, Transform};

use super::document::{self, Instancing, Shape, item};
use super::{MASK_KEY, Reader};
use crate::error::{Result, quoted};
use crate::import::{Y_UP_TO_Z_UP, rotation_from_xyzw};
use crate::{Place, UpAxis};

/// A node takes about as much memory as this many vertices.
const ELEMENTS_PER_NODE: usize = 64;

const INSTANCE_PARTS: [(&str, Shape); 3] = [
    ("TRANSLATION", Shape::Vec3),
    ("ROTATION", Shape::Vec4),
    ("SCALE", Shape::Vec3),
];

impl<'a> Reader<'a> {
    pub(super) fn scene(&mut self) -> Result<NodeId> {
        let (name, tops) = self.top_nodes()?;
        let root = Node::new(self.root_kind()).with_name(name);
        let root = self.import.scene.insert(root);
        let mut made = HashMap::new();
        let mut pending: Vec<_> = tops.into_iter().rev().map(|top| (root, top)).collect();
        while let Some((parent, index)) = pending.pop() {
            let (node, place) = item(&self.document.nodes, "nodes", index)?;
            if let Some(&known) = made.get(&index) {
                let linked = self.import.scene.link(parent, known);
                linked.map_err(|_| place.malformed("it is its own ancestor"))?;
                continue;
            }
            let id = self.node(parent, node, &place)?;
            made.insert(index, id);
            pending.extend(node.children.iter().rev().map(|&child| (id, child)));
        }
        Ok(root)
    }

    /// Returns a group or, with `CESIUM_RTC`, the translation to its centre.
    fn root_kind(&self) -> NodeKind {
        let Some(extension) = &self.document.extensions.relative_to_center else {
            return Group::new().into();
        };
        // The centre has z up already, so this undoes the rotation that will go above the root.
        let center = Vector3::from(extension.center);
        Transform::from_translation(match self.import.up {
            UpAxis::Y => Y_UP_TO_Z_UP.transpose().transform_vector(&center),
            UpAxis::Z => center,
        })
        .into()
    }

    /// The default scene's name and nodes or, with no scene, the nodes that have no parent.
    fn top_nodes(&self) -> Result<(&'a str, Vec<usize>)> {
        let document = self.document;
        if document.scenes.is_empty() {
            let children: HashSet<_> = document.nodes.iter().flat_map(|it| &it.children).collect();
            let tops = (0..document.nodes.len()).filter(|node| !children.contains(node));
            return Ok(("", tops.collect()));
        }
        let (scene, _) = item(&document.scenes, "scenes", document.scene.unwrap_or(0))?;
        Ok((&scene.name, scene.nodes.clone()))
    }

    /// Adds a node with its mesh, but not its children.
    fn node(&mut self, parent: NodeId, node: &document::Node, place: &Place) -> Result<NodeId> {
        let kind = match (&node.matrix, node.translation, node.rotation, node.scale) {
            (Some(matrix), ..) => Transform::new(Matrix4::from_column_slice(matrix)).into(),
            (None, None, None, None) => Group::new().into(),
            (None, translation, rotation, scale) => from_parts(translation, rotation, scale),
        };
        self.import.warn_if_singular(place, &kind);
        let mask = node.extras[MASK_KEY].as_u64();
        let mask = match node.extensions.visibility.visible {
            Some(false) => Some(0),
            _ => mask.and_then(|bits| u32::try_from(bits).ok()),
        };
        let mut own = Node::new(kind).with_name(&node.name);
        if let Some(mask) = mask {
            own = own.with_mask(mask);
        }
        let id = self.add(parent, own);
        if let Some(mesh) = node.mesh {
            let geode = self.geode(mesh)?;
            let holders = match &node.extensions.instancing {
                Some(instancing) => self.instances(id, instancing, place)?,
                None => vec![id],
            };
            for holder in holders {
                let linked = self.import.scene.link(holder, geode);
                linked.expect("a geode is above no group");
            }
        }
        Ok(id)
    }

    /// Adds a transform for each instance.
    fn instances(
        &mut self,
        parent: NodeId,
        instancing: &Instancing,
        place: &Place,
    ) -> Result<Vec<NodeId>> {
        let count = self.instance_count(instancing, place)?;
        (self.import).charge_elements(place, count.saturating_mul(ELEMENTS_PER_NODE))?;
        let parts = INSTANCE_PARTS.map(|(name, shape)| match instancing.attributes.get(name) {
            Some(&accessor) => self.reals(accessor, &[shape]).map(|(_, numbers)| numbers),
            None => Ok(Vec::new()),
        });
        let [translations, rotations, scales] = parts;
        let (translations, rotations, scales) = (translations?, rotations?, scales?);
        let instance = |at| {
            let kind = from_parts(
                nth(&translations, at),
                nth(&rotations, at),
                nth(&scales, at),
            );
            self.import.warn_if_singular(place, &kind);
            self.add(parent, kind.into())
        };
        Ok((0..count).map(instance).collect())
    }

    fn instance_count(&mut self, instancing: &Instancing, place: &Place) -> Result<usize> {
        let mut count = None;
        for (name, &accessor) in &instancing.attributes {
            let (accessor, _) = item(&self.document.accessors, "accessors", accessor)?;
            if *count.get_or_insert(accessor.count) != accessor.count {
                return Err(place.malformed("its instances' attributes differ in their counts"));
            }
            if INSTANCE_PARTS.iter().all(|(known, _)| known != name) {
                let message = format!("the instance attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }
        Ok(count.unwrap_or(1))
    }

    fn add(&mut self, parent: NodeId, node: Node) -> NodeId {
        let added = self.import.scene.add(parent, node);
        added.expect("a group or a transform can hold any node")
    }
}

fn nth<const N: usize>(numbers: &[f32], at: usize) -> Option<[f64; N]> {
    Some(numbers.as_chunks::<N>().0.get(at)?.map(f64::from))
}

fn from_parts(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> NodeKind {
    let none = PositionAttitude::default();
    let parts = PositionAttitude {
        position: translation.map_or(none.position, Into::into),
        attitude: rotation.map_or(none.attitude, rotation_from_xyzw),
        scale: scale.map_or(none.scale, Into::into),
        ..none
    };
    Transform::from_position_attitude(parts).into()
}
