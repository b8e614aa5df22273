//! The content of a tile: its scene, and the bounds by which queries are sent to it and to its
//! child tiles. A *tile* is one loaded instance of a file.

use osgish_core::{BoundingBox, NodeId, NodeRef, Scene, Traversal};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{
    MovingRefs, TileBvh, TilePath, TileRef, TileScan, UNBOUNDED,
};

use super::movers::Movers;
use super::placeholder::has_placeholder;

/// A snapshot of a tile's scene, which many threads can query at once.
#[derive(Default)]
pub(super) struct TileContent {
    pub(super) scene: Scene,
    /// A BVH over the references to the child tiles that stay where they are in this tile.
    pub(super) still_children: TileBvh,
    /// A BVH over the other references. It is separate, so that it is cheap to build for each pose.
    pub(super) moving_children: TileBvh,
    /// The world AABB of the tile's own geometry, without the child tiles. It is unbounded if
    /// anything in the tile moves, which leaves the culling to the scene's TLAS.
    pub(super) own_bounds: Option<BoundingBox>,
    pub(super) motion: Motion,
}

/// The kind of motion that an update can cause in a tile.
#[derive(Default)]
pub(super) enum Motion {
    #[default]
    Still,
    /// Only known nodes change, and they carry these references.
    Known(MovingRefs),
    /// The application's callbacks may change anything.
    Unknown,
}

impl TileContent {
    /// Scans a tile's scene. `path` leads from the root of the whole scene to the tile.
    pub(super) fn new(scene: Scene, path: &TilePath) -> Self {
        let mut content = Self {
            scene,
            ..Self::default()
        };
        content.scan(path);
        content
    }

    pub(super) fn is_still(&self) -> bool {
        matches!(self.motion, Motion::Still)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &TileRef> {
        self.still_children
            .iter()
            .chain(self.moving_children.iter())
    }

    /// Brings the bounds up to date after any edit to the scene.
    pub(super) fn scan(&mut self, path: &TilePath) {
        let movers = Movers::find(&self.scene);
        let is_mover = |id: NodeId| !movers.has_custom_callback && movers.nodes.contains(&id);
        let is_still = |node: NodeRef<'_>| !is_mover(node.id());
        let still_part = Query::new(&self.scene).with_filter(&is_still);
        let scan = TileScan::new(&still_part, Traversal::default(), path, has_placeholder);
        self.still_children = TileBvh::new(scan.tile_refs);
        self.moving_children = TileBvh::default();
        self.own_bounds = Some(UNBOUNDED);

        if movers.is_empty() {
            self.motion = Motion::Still;
            self.own_bounds = scan.own_bounds;
        } else if movers.has_custom_callback {
            self.motion = Motion::Unknown;
        } else {
            self.motion = Motion::Known(MovingRefs::new(&self.scene, is_mover, has_placeholder));
            self.scan_moving_part(path);
        }
    }

    /// Brings the bounds up to date after an update of the scene.
    pub(super) fn scan_moving_part(&mut self, path: &TilePath) {
        match &self.motion {
            Motion::Still => {}
            Motion::Known(refs) => {
                self.moving_children = TileBvh::new(refs.scan(&self.scene, path))
            }
            Motion::Unknown => self.scan(path),
        }
    }
}
