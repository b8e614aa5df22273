//! Builds tiles. A tile is one instance of a linked file (a file that a node refers to), held as a
//! separate scene in world coordinates. A tile's own linked files become its child tiles.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use osgish_core::{
    BoundingBox, NodeId, NodeKind, NodeRef, ReferenceFrame, Scene, Statistics, Transform, Traversal,
};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{TileBvh, TilePath, TileRef, TileScan, UNBOUNDED};

use super::loader::{Ancestors, FileLoader};
use super::lock;
use super::placeholder::{add_placeholders, has_placeholder, remove_placeholder};
use crate::import::Import;
use crate::import::external_ref::ExternalRef;
use crate::path_count::count_paths;
use crate::{Externals, Place, Warning, limits};

/// A linked file is paged (loaded on demand, as one tile per instance) only if it has at most this
/// many instances in the tile that links to it.
///
/// A file with more instances is probably a repeated model, such as a tree. Such a file is loaded
/// once, into the linking tile's own scene, and its instances share the nodes.
const MAX_PAGED_INSTANCES: usize = 16;

/// One loaded instance of a file.
pub(super) struct Tile {
    /// The path from the root of the whole scene to this tile, which is also the tile's cache key.
    pub(super) path: TilePath,
    ancestors: Ancestors,
    /// The world AABB that the tile's geometry should stay within. Each link to a file has a bound.
    /// This AABB is the intersection of those bounds for the tile and its ancestors. A query that
    /// misses this AABB may never reach the tile.
    region: BoundingBox,
    /// The content, which is replaced when a child tile fails to load.
    content: Mutex<Arc<TileContent>>,
}

/// An immutable snapshot of a tile's scene, which many threads can query at once.
pub(super) struct TileContent {
    pub(super) scene: Scene,
    /// A BVH over the references to the child tiles.
    pub(super) children: TileBvh,
    /// The world AABB of the tile's own geometry, without the child tiles.
    pub(super) own_bounds: Option<BoundingBox>,
}

impl Tile {
    /// Returns the root of the tree of tiles.
    pub(super) fn from_root_scene(scene: Scene, loader: &FileLoader) -> Self {
        Self::new(
            scene,
            TilePath::default(),
            Ancestors::default(),
            UNBOUNDED,
            loader,
        )
    }

    /// Loads one of this tile's children. If that fails, gives a warning and returns `None`.
    pub(super) fn load_child(
        &self,
        tile_ref: &TileRef,
        reference: &ExternalRef,
        loader: &FileLoader,
    ) -> Option<Self> {
        let ancestors = loader.checked_ancestors(&self.ancestors, reference)?;
        if !loader.try_add_instance(reference, &tile_ref.path) {
            return None;
        }
        let mut scene = loader.read(reference)?;

        // Put the instance's world matrix above the file's root.
        let file_root = scene.root();
        let to_world = Transform::new(tile_ref.matrix).with_frame(ReferenceFrame::Absolute);
        let new_root = scene.insert(to_world);
        scene
            .link(new_root, file_root)
            .and_then(|()| scene.set_root(new_root))
            .expect("a transform accepts any child");

        let region = BoundingBox {
            min: self.region.min.sup(&tile_ref.region.min),
            max: self.region.max.inf(&tile_ref.region.max),
        };
        let child = Self::new(scene, tile_ref.path.clone(), ancestors, region, loader);
        if child.exceeds_region() {
            let message = "it extends beyond its declared bound, so queries may miss parts of it";
            loader.warn([Warning::new(&reference.file, Place::File, message)]);
        }
        Some(child)
    }

    pub(super) fn content(&self) -> Arc<TileContent> {
        lock(&self.content).clone()
    }

    /// Updates the tile after some of its linked files could not be read, and returns the new
    /// content.
    ///
    /// `failed_externals` are the nodes that link to those files. Each has a placeholder child that
    /// stands in for the file, so LODs treat the node as loaded. This method removes the
    /// placeholder, so that an LOD above the node selects a coarser level instead.
    pub(super) fn fall_back_to_coarser_levels(
        &self,
        content: &TileContent,
        failed_externals: &[NodeId],
    ) -> Arc<TileContent> {
        let mut scene = content.scene.clone();
        for &external in failed_externals {
            remove_placeholder(&mut scene, external);
        }
        let new_content = Arc::new(TileContent::new(scene, &self.path));
        *lock(&self.content) = new_content.clone();
        new_content
    }

    fn new(
        mut scene: Scene,
        path: TilePath,
        ancestors: Ancestors,
        region: BoundingBox,
        loader: &FileLoader,
    ) -> Self {
        load_unpaged_files(&mut scene, loader);
        add_placeholders(&mut scene, &ancestors, loader);
        remove_materials(&mut scene);
        Self {
            content: Mutex::new(TileContent::new(scene, &path).into()),
            path,
            ancestors,
            region,
        }
    }

    /// Returns whether any of the tile's triangles extends outside `region`.
    fn exceeds_region(&self) -> bool {
        let is_outside =
            |bounds: BoundingBox| !(self.region.min <= bounds.min && bounds.max <= self.region.max);
        let content = self.content();
        if !content.own_bounds.is_some_and(is_outside) {
            return false;
        }
        // The world AABB of a rotated mesh is too large, so check the triangles' exact bounds.
        let mut statistics = Statistics::new(Traversal::default());
        content.scene.accept(&mut statistics);
        statistics.triangle_bounds().is_some_and(is_outside)
    }
}

impl TileContent {
    fn new(scene: Scene, path: &TilePath) -> Self {
        let scan = TileScan::new(
            &Query::new(&scene),
            Traversal::default(),
            path,
            has_placeholder,
        );
        Self {
            scene,
            children: TileBvh::new(scan.tile_refs),
            own_bounds: scan.own_bounds,
        }
    }
}

/// Finds the linked files that should not be paged as tiles, and loads them directly into `scene`.
///
/// A file is not paged if it has more than [`MAX_PAGED_INSTANCES`] instances. Nor is it paged if it
/// is below an auto-transform, because its world matrix then depends on the camera.
fn load_unpaged_files(scene: &mut Scene, loader: &FileLoader) {
    // Count each file's instances. A file below an auto-transform counts as over the limit.
    let mut externals: Vec<(NodeRef<'_>, ExternalRef)> = ExternalRef::unloaded_in(scene).collect();
    let mut instance_counts: HashMap<PathBuf, usize> = HashMap::new();
    for (node, reference) in &externals {
        let count = if node.ancestors().any(is_auto_transform) {
            MAX_PAGED_INSTANCES + 1
        } else {
            node.paths().take(MAX_PAGED_INSTANCES + 1).count()
        };
        *instance_counts.entry(reference.file.clone()).or_default() += count;
    }
    externals.retain(|(_, reference)| instance_counts[&reference.file] > MAX_PAGED_INSTANCES);
    let Some((_, first)) = externals.first() else {
        return;
    };

    // Load the files into a copy of the scene.
    let mut import = Import::new(first.referrer(), first.folders.clone());
    import.external_refs = externals
        .into_iter()
        .map(|(node, reference)| (node.id(), reference))
        .collect();
    import.scene = scene.clone();
    import.load_externals(scene.root(), Externals::All);
    loader.warn(mem::take(&mut import.warnings));

    // Loading the files may have given the copy too many node paths. If so, discard the copy, and
    // let the files be paged after all. Paging has its own limit on the number of instances.
    if count_paths(&import.scene, Traversal::every_node()) <= limits::MAX_NODE_PATHS {
        *scene = import.scene;
    }
}

fn is_auto_transform(node: NodeRef<'_>) -> bool {
    matches!(node.kind(), NodeKind::Transform(transform) if transform.auto().is_some())
}

/// Removes every material. Queries need no textures, and textures take up most of the memory of a
/// photogrammetry model.
fn remove_materials(scene: &mut Scene) {
    let ids: Vec<NodeId> = scene
        .root_node()
        .descendants()
        .filter(|node| node.material().is_some())
        .map(|node| node.id())
        .collect();
    for id in ids {
        let mut node = scene
            .node_mut(id)
            .expect("the node was just found in this scene");
        node.set_material(None);
    }
}
