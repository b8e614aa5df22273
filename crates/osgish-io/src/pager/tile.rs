//! Builds and poses tiles. A tile is one instance of a linked file (a file that a node refers to),
//! held as a separate scene in world coordinates. A tile's own linked files become its child tiles.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use osgish_core::{
    BoundingBox, NodeId, NodeKind, NodeRef, ReferenceFrame, Scene, Statistics, Transform, Traversal,
};
use osgish_intersect::internal::tiles::{TilePath, TileRef, UNBOUNDED};

use super::content::TileContent;
use super::embed::{embed_moving_files, prepare};
use super::loader::{Ancestors, FileLoader};
use super::lock;
use super::placeholder::{has_moving_placeholder, remove_placeholder};
use crate::import::external_ref::ExternalRef;
use crate::{Place, Warning};

/// One loaded instance of a file.
pub(super) struct Tile {
    /// The path from the root of the whole scene to this tile, which is also the tile's cache key.
    pub(super) path: TilePath,
    file: PathBuf,
    ancestors: Ancestors,
    /// Whether the tile was loaded before the pager had a time, and so has a placeholder for a file
    /// that a posed tile must embed.
    lacks_moving_files: bool,
    state: Mutex<TileState>,
}

struct TileState {
    /// The content, which is replaced when a child tile fails to load.
    content: Arc<TileContent>,
    /// The external nodes whose placeholders have been removed because their files failed to load.
    failed_externals: Vec<NodeId>,
    /// The moment for which the content was last posed.
    moment: Option<Moment>,
    /// The world AABB that the tile's geometry should stay within. Each link to a file has a bound.
    /// This AABB is the intersection of those bounds for the tile and its ancestors. A query that
    /// misses this AABB may never reach the tile.
    region: BoundingBox,
}

/// One call to [`Pager::set_time`](super::Pager::set_time).
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Moment {
    pub(super) time: f64,
    /// The number of earlier calls. A callback may move a tile even if the time is the same.
    pub(super) index: u64,
}

impl Tile {
    /// Returns the root of the tree of tiles.
    pub(super) fn root(content: Arc<TileContent>) -> Self {
        Self {
            path: TilePath::default(),
            file: PathBuf::new(),
            ancestors: Ancestors::default(),
            lacks_moving_files: false,
            state: TileState::new(content, None, UNBOUNDED).into(),
        }
    }

    /// Loads one of this tile's children. If that fails, gives a warning and returns `None`.
    pub(super) fn load_child(
        &self,
        tile_ref: &TileRef,
        external: NodeRef<'_>,
        moment: Option<Moment>,
        loader: &FileLoader,
    ) -> Option<Self> {
        // An external node that came from an embedded file has ancestors of its own.
        let referrer_ancestors = external.data().unwrap_or(&self.ancestors);
        let reference = ExternalRef::from_node(external)?;
        let ancestors = loader.checked_ancestors(referrer_ancestors, &reference)?;
        if !loader.try_add_instance(&reference, &tile_ref.path) {
            return None;
        }
        let mut scene = loader.read(&reference)?;

        // Put the instance's world matrix above the file's root.
        let file_root = scene.root();
        let new_root = scene.insert(to_world(tile_ref));
        scene
            .link(new_root, file_root)
            .and_then(|()| scene.set_root(new_root))
            .expect("a transform accepts any child");

        prepare(&mut scene, &ancestors, loader);
        let has_moving_files = scene.root_node().descendants().any(has_moving_placeholder);
        if let Some(Moment { time, .. }) = moment {
            loader.pose(&mut scene, time);
            if has_moving_files {
                embed_moving_files(&mut scene, &ancestors, loader, &mut 0);
            }
        }

        let content = TileContent::new(scene, &tile_ref.path);
        let region = self.region_of_child(tile_ref);
        if exceeds_region(&content, region) {
            let message = "it extends beyond its declared bound, so queries may miss parts of it";
            loader.warn([Warning::new(&reference.file, Place::File, message)]);
        }
        Some(Self {
            path: tile_ref.path.clone(),
            file: linked_file(external)?.into(),
            ancestors,
            lacks_moving_files: has_moving_files && moment.is_none(),
            state: TileState::new(content.into(), moment, region).into(),
        })
    }

    /// Poses a cached child tile for `moment`, and moves it to where `tile_ref` now is. Returns
    /// `false` if the child must be loaded again instead.
    pub(super) fn pose_child(
        &self,
        child: &Self,
        tile_ref: &TileRef,
        external: NodeRef<'_>,
        moment: Moment,
        loader: &FileLoader,
    ) -> bool {
        // A callback may have put a link to another file at the child's path.
        if child.lacks_moving_files || linked_file(external) != Some(child.file.as_path()) {
            return false;
        }
        let region = self.region_of_child(tile_ref);
        let mut state = lock(&child.state);
        if state.moment.replace(moment) == Some(moment) {
            return true;
        }
        state.region = region;

        let content = Arc::get_mut(&mut state.content)
            .expect("no query takes a tile's content before the tile is posed");
        loader.pose(&mut content.scene, moment.time);
        if move_root(&mut content.scene, to_world(tile_ref)) {
            content.scan(&child.path);
        } else {
            content.scan_moving_part(&child.path);
        }
        true
    }

    pub(super) fn content(&self) -> Arc<TileContent> {
        lock(&self.state).content.clone()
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
        let mut state = lock(&self.state);
        state.content = new_content.clone();
        state.failed_externals.extend(failed_externals);
        new_content
    }

    /// Drops the tile, and returns the external nodes for which it fell back to coarser levels.
    pub(super) fn into_failed_externals(self) -> Vec<NodeId> {
        std::mem::take(&mut lock(&self.state).failed_externals)
    }

    fn region_of_child(&self, tile_ref: &TileRef) -> BoundingBox {
        let region = lock(&self.state).region;
        BoundingBox {
            min: region.min.sup(&tile_ref.region.min),
            max: region.max.inf(&tile_ref.region.max),
        }
    }
}

impl TileState {
    fn new(content: Arc<TileContent>, moment: Option<Moment>, region: BoundingBox) -> Self {
        Self {
            content,
            failed_externals: Vec::new(),
            moment,
            region,
        }
    }
}

/// Returns the transform that is the root of a child tile's scene.
fn to_world(tile_ref: &TileRef) -> Transform {
    Transform::new(tile_ref.matrix).with_frame(ReferenceFrame::Absolute)
}

/// Replaces the root of a child tile's scene, and returns whether that is a change.
fn move_root(scene: &mut Scene, to_world: Transform) -> bool {
    let has_moved = scene.root_node().transform() != Some(&to_world);
    if has_moved {
        let root = scene.node_mut(scene.root());
        *root
            .and_then(|root| root.transform_mut())
            .expect("a child tile's root is a transform") = to_world;
    }
    has_moved
}

fn linked_file(node: NodeRef<'_>) -> Option<&Path> {
    match node.kind() {
        NodeKind::External(external) => Some(external.file()),
        _ => None,
    }
}

/// Returns whether any of a tile's triangles extends outside `region`.
fn exceeds_region(content: &TileContent, region: BoundingBox) -> bool {
    let is_outside = |bounds: BoundingBox| !(region.min <= bounds.min && bounds.max <= region.max);
    if !content.own_bounds.is_some_and(is_outside) {
        return false;
    }
    // The world AABB of a rotated mesh is too large, so check the triangles' exact bounds.
    let mut statistics = Statistics::new(Traversal::default());
    content.scene.accept(&mut statistics);
    statistics.triangle_bounds().is_some_and(is_outside)
}
