//! Reads meshes. A mesh becomes a geode, and each of its primitives becomes a drawable.
//!
//! Nodes share a mesh's geode, except that a node with a skin or with morph weights of its own gets
//! a separate geode. The drawables of all these geodes share their arrays.

use std::collections::HashMap;
use std::rc::Rc;

use osgish_core::{Drawable, Geode, Material, Node, NodeId};

use super::animation::NodeIds;
use super::document::get_item;
use super::extras::ExtrasOwner;
use super::morph::with_weights;
use super::skin::{ELEMENTS_PER_JOINT, Influences};
use super::{ELEMENTS_PER_NODE, Reader};
use crate::error::Result;

/// A mesh that has been read, and from which geodes are made.
pub(super) struct MeshTemplate {
    /// The geode, without its drawables.
    geode: Node,
    parts: Vec<MeshPart>,
}

/// A primitive that has been read.
pub(super) struct MeshPart {
    /// The geometry, with its morph targets and the mesh's weights.
    pub(super) drawable: Drawable,
    pub(super) material: Option<Material>,
    pub(super) influences: Influences,
}

impl Reader<'_> {
    /// Returns a mesh's shared geode. The first call for a mesh creates it, without a parent.
    pub(super) fn shared_geode(&mut self, mesh: usize) -> Result<NodeId> {
        if let Some(&geode) = self.cache.geodes.get(&mesh) {
            return Ok(geode);
        }
        let template = self.read_mesh(mesh)?;
        let geode = self.import.scene.insert(template.geode.clone());
        for part in &template.parts {
            self.add_drawable(geode, part.drawable.clone(), part);
        }
        self.cache.geodes.insert(mesh, geode);
        Ok(geode)
    }

    /// Returns a new geode for a mesh, without a parent. [`Self::fill_own_geode`] completes it.
    pub(super) fn own_geode(&mut self, mesh: usize) -> Result<NodeId> {
        let template = self.read_mesh(mesh)?;
        Ok(self.import.scene.insert(template.geode.clone()))
    }

    /// Adds a mesh's drawables to a glTF node's own geode, with that node's skin and weights.
    /// Returns the drawables that have morph targets.
    pub(super) fn fill_own_geode(
        &mut self,
        geode: NodeId,
        node: usize,
        mesh: usize,
        ids: &HashMap<usize, NodeIds>,
    ) -> Result<Vec<NodeId>> {
        let (node, place) = get_item(&self.document.nodes, "nodes", node)?;
        let template = self.read_mesh(mesh)?;
        let json = &self.document.meshes[mesh];
        self.import.charge_elements(&place, json.name.len())?;
        let weights = self.checked_weights(node.weights.as_deref(), json, &place);
        let skins = match node.skin {
            Some(skin) => self.read_skins(skin, mesh, &template.parts, ids)?,
            None => Rc::default(),
        };

        let mut morphed = Vec::new();
        for (index, part) in template.parts.iter().enumerate() {
            // Each drawable will hold its own pose and BVH.
            let skin = skins.get(index).and_then(Option::as_ref);
            let joint_count = skin.map_or(0, |skin| skin.joints().len());
            let target_count = part.drawable.morph().map_or(0, |own| own.targets().len());
            let geometry = part.drawable.base_geometry();
            let mesh_size = geometry.vertices().len() + geometry.triangles().len();
            let pose_size = mesh_size + joint_count * ELEMENTS_PER_JOINT;
            self.import
                .charge_elements(&place, ELEMENTS_PER_NODE + target_count + pose_size)?;

            let mut drawable = with_weights(&part.drawable, weights.unwrap_or_default());
            if let Some(skin) = skin {
                drawable = drawable
                    .with_skin(skin.clone())
                    .map_err(|error| place.malformed(error))?;
            }
            let id = self.add_drawable(geode, drawable, part);
            if target_count > 0 {
                morphed.push(id);
            }
        }
        Ok(morphed)
    }

    fn read_mesh(&mut self, index: usize) -> Result<Rc<MeshTemplate>> {
        if let Some(template) = self.cache.meshes.get(&index) {
            return Ok(template.clone());
        }
        let (mesh, place) = get_item(&self.document.meshes, "meshes", index)?;
        let weights = self.checked_weights(mesh.weights.as_deref(), mesh, &place);
        let mut parts = Vec::new();
        for primitive in &mesh.primitives {
            let mut part = self.read_primitive(primitive, &place)?;
            let morph = self.read_morph(mesh, primitive, &part.influences.vertices, &place);
            if let Some(morph) = self.skip_if_damaged("a morph", morph)?.flatten() {
                let morphed = part.drawable.with_morph(morph);
                let morphed = morphed.map_err(|error| place.malformed(error))?;
                part.drawable = with_weights(&morphed, weights.unwrap_or_default());
            }
            parts.push(part);
        }

        let geode = Node::new(Geode::new()).with_name(&mesh.name);
        let geode = ExtrasOwner::Mesh.apply(geode, &mesh.extras);
        let template = Rc::new(MeshTemplate { geode, parts });
        self.cache.meshes.insert(index, template.clone());
        Ok(template)
    }

    fn add_drawable(&mut self, geode: NodeId, drawable: Drawable, part: &MeshPart) -> NodeId {
        let mut node = Node::new(drawable);
        if let Some(material) = &part.material {
            node = node.with_material(material.clone());
        }
        self.import
            .scene
            .add(geode, node)
            .expect("a geode can hold a drawable")
    }
}
