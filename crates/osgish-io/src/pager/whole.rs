//! Loads a whole paged scene for the queries that cannot run tile by tile, such as inside tests.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use nalgebra::Point3;
use osgish_core::{BoundingBox, BoundingSphere, Scene, Traversal};
use osgish_intersect::internal::tiles::{
    QueryBatch, Schedule, TileBvh, TilePath, TileRef, TileScan, UNBOUNDED,
};
use osgish_intersect::{LineSegment, Query};

use super::embed::remove_materials;
use super::lock;
use super::size::estimate_bytes;
use crate::import::Import;
use crate::import::external_ref::ExternalRef;
use crate::{Externals, SceneFile};

/// Loads the linked files that `externals` selects, without their materials, and subtracts their
/// size from `spare_bytes`. Returns `None` as soon as they do not fit.
pub fn load_within(
    scene: Scene,
    externals: Externals,
    spare_bytes: &mut usize,
) -> Option<SceneFile> {
    let references: Vec<_> = ExternalRef::unloaded_in(&scene)
        .map(|(node, reference)| (node.id(), reference))
        .collect();
    let Some((_, first)) = references.first() else {
        let warnings = Vec::new();
        return Some(SceneFile { scene, warnings });
    };

    let root = scene.root();
    let mut import = Import::new(first.referrer(), first.folders.clone());
    import.external_refs = references;
    import.scene = scene;
    let mut fits = true;
    import.load_externals_while(root, externals, |file_scene| {
        remove_materials(file_scene);
        let bytes = estimate_bytes(file_scene);
        fits = bytes <= *spare_bytes;
        *spare_bytes = spare_bytes.saturating_sub(bytes);
        fits
    });
    fits.then_some(SceneFile {
        scene: import.scene,
        warnings: import.warnings,
    })
}

/// The linked files that a query could reach, but that are not loaded.
#[derive(Debug)]
pub struct MissingFiles(TileBvh);

impl MissingFiles {
    /// Finds the unloaded files that `query` could reach.
    pub fn new(query: &Query<'_>) -> Self {
        let traversal = Traversal::default().with_mask(query.mask());
        let scan = TileScan::new(query, traversal, &TilePath::default(), |_| false);
        Self(TileBvh::new(scan.tile_refs))
    }

    /// Returns one of the files, or `None` if nothing is missing.
    pub fn first(&self) -> Option<Arc<PathBuf>> {
        self.near(self.0.bounds()?.center(), f64::INFINITY)
    }

    /// Returns a file whose bounds come within `radius` of a point. The radius may be infinite.
    pub fn near(&self, center: Point3<f64>, radius: f64) -> Option<Arc<PathBuf>> {
        self.0.bounds()?;
        let radius = radius.min(UNBOUNDED.max.x);
        let found = Mutex::new(None);
        let visit = |tile_ref: &TileRef, _: &[u32], _| {
            if let Some(tile) = tile_ref.missing_along(&LineSegment::new(center, center), radius) {
                tile.keep_if_nearer(&mut lock(&found));
            }
        };
        let region = Region(BoundingSphere { center, radius }.cube());
        self.0
            .traverse(&region, &[0], 0.0, &|| Schedule::Sequential, &visit);
        lock(&found).take().map(|tile| tile.file)
    }
}

/// A batch of one query, which touches the tiles that overlap an AABB.
struct Region(BoundingBox);

impl QueryBatch for Region {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        self.0.center()
    }

    fn may_touch(&self, _: u32, bounds: &BoundingBox) -> bool {
        self.0.intersects(bounds)
    }

    fn run_on_tile(&self, _: &[u32], _: &Query<'_>, _: &TilePath) {}

    fn record_missing(&self, _: &[u32], _: &TileRef) {}
}
