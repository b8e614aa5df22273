//! The state that all the objects of one file share while the scene graph is built.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use osgish_core::NodeId;

use super::Object;
use super::animation::Motion;
use super::geometry::{BuiltGeometry, GeometryKey, StoredGeometry};
use super::state::TextureUnits;
use super::terrain::TerrainTile;
use crate::error::Result;
use crate::import::Import;
use crate::import::external_ref::TerrainSettings;

/// An [`Import`] (the state of the scene being read), and the work that has to wait until more of
/// the file has been read.
pub(crate) struct GraphBuilder<'a> {
    pub(crate) import: &'a mut Import,
    /// Terrain tiles that have no mesh yet. A mesh depends on the terrain's settings, which come
    /// after the tiles in the file.
    pub(crate) pending_tiles: Vec<TerrainTile>,
    /// Nodes that were read but might end up unused. [`finish`](Self::finish) removes those that
    /// have no parent.
    pub(crate) possible_orphans: Vec<NodeId>,
    /// The geometries that later drawables may share.
    pub(super) geometries: HashMap<GeometryKey, BuiltGeometry>,
    /// The arrays of each drawable, which a later rig or morph may use as a source or a target.
    pub(super) stored_geometries: HashMap<NodeId, Rc<StoredGeometry>>,
    pub(super) motion: Motion,
    pub(super) texture_units: TextureUnits,
}

impl<'a> GraphBuilder<'a> {
    pub(crate) fn new(import: &'a mut Import) -> Self {
        Self {
            import,
            pending_tiles: Vec::new(),
            possible_orphans: Vec::new(),
            geometries: HashMap::new(),
            stored_geometries: HashMap::new(),
            motion: Motion::default(),
            texture_units: TextureUnits::default(),
        }
    }

    /// Completes the graph below `root`. Call this once, after the last object.
    pub(crate) fn finish(&mut self, root: NodeId) -> Result<()> {
        self.build_tiles(0, self.import.terrain)?;
        mem::take(&mut self.texture_units).resolve(root, self)?;
        self.remove_orphans(root);
        mem::take(&mut self.motion).link(root, self.import)
    }

    /// Returns the node of an object that is a part of another, such as a morph target. The node
    /// stays in the scene only if the file also uses it as a child.
    pub(crate) fn use_as_part(&mut self, object: Object) -> Option<NodeId> {
        let Object::Node(node) = object else {
            return None;
        };
        self.possible_orphans.push(node);
        Some(node)
    }

    /// Builds the meshes of `pending_tiles[first..]`, and removes those tiles from the list.
    pub(super) fn build_tiles(&mut self, first: usize, settings: TerrainSettings) -> Result<()> {
        for tile in self.pending_tiles.drain(first..) {
            tile.build(settings, self.import)?;
        }
        Ok(())
    }

    fn remove_orphans(&mut self, root: NodeId) {
        let scene = &mut self.import.scene;
        for id in self.possible_orphans.drain(..) {
            if id != root && scene.node(id).is_ok_and(|node| node.parents().len() == 0) {
                scene
                    .remove(id)
                    .expect("the node is in the scene, and is not the root");
            }
        }
        self.import
            .external_refs
            .retain(|&(external, _)| scene.node(external).is_ok());
    }
}
