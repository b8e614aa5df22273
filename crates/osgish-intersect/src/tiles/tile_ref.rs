//! References from one tile to another, and the record of a tile that is missing. A *tile* is the
//! part of a scene that one file holds, and an *external node* is a node that refers to such a
//! file.

use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, BoundingSphere, External, NodeId, NodeKind, NodeMask, Visit};

use super::{TilePath, aabb_entry_ratio};
use crate::segment::LineSegment;

/// An AABB that contains everything. It is finite, so that arithmetic on it never gives NaN.
pub const UNBOUNDED: BoundingBox = BoundingBox {
    min: Point3::new(-1e100, -1e100, -1e100),
    max: Point3::new(1e100, 1e100, 1e100),
};

/// The factor by which a tile's declared bounding sphere is enlarged.
///
/// A file can declare a sphere for each tile that it refers to. Often that sphere fits a coarser
/// level of detail, and the tile extends slightly beyond it.
const SPHERE_PADDING_FACTOR: f64 = 1.0625;

/// A reference to a tile: one instance of an external node.
#[derive(Clone, Debug)]
pub struct TileRef {
    /// The external node, in the scene of the referring tile.
    pub node: NodeId,
    /// The path from the root of the whole scene to the external node.
    pub path: TilePath,
    /// The path from the referring tile's root to the external node.
    pub key: PathKey,
    /// The external node's world matrix.
    pub matrix: Matrix4<f64>,
    /// A world-space AABB of everything that the tile is expected to contain.
    pub region: BoundingBox,
    /// The masks of the nodes from the referring tile's root to the external node, without
    /// consecutive duplicates.
    pub masks: Vec<NodeMask>,
    file: Arc<PathBuf>,
    /// The tile's declared bounding sphere, in world space. For a missing file without a declared
    /// sphere, this is the sphere around `fallback_bounds`.
    sphere: Option<BoundingSphere>,
    /// The AABB of the geometry that stands in for the tile if it is missing. This is set only if
    /// the external node is a child of an LOD. The stand-in is then the LOD's non-external
    /// children.
    fallback_bounds: Option<BoundingBox>,
}

impl TileRef {
    /// Creates a reference for the external node that `visit` is at. `tile_path` leads to the tile
    /// that contains that node.
    pub(super) fn new(visit: &Visit<'_>, external: &External, tile_path: &TilePath) -> Self {
        let scene = visit.node().scene();
        let matrix = visit.matrix();
        let nodes: Vec<_> = visit
            .path()
            .nodes()
            .filter_map(|id| scene.node(id).ok())
            .collect();

        // Find the bounds of the levels of detail that replace the tile if it is missing.
        let parent = nodes.iter().nth_back(1);
        let parent_lod = parent.filter(|parent| matches!(parent.kind(), NodeKind::Lod(_)));
        let fallback_bounds = parent_lod
            .into_iter()
            .flat_map(|lod| lod.children())
            .filter(|level| !matches!(level.kind(), NodeKind::External(_)))
            .filter_map(|level| level.world_box(&matrix))
            .reduce(BoundingBox::union);

        // Find the bounds of the tile itself. If no sphere is declared, the pager (which loads
        // tiles on demand) may have read the tile and measured its bounds.
        let is_missing = visit.node().is_unloaded();
        let declared_sphere = external
            .bound()
            .and_then(|sphere| sphere.transformed(&matrix));
        let fallback_sphere = fallback_bounds
            .filter(|_| is_missing)
            .map(|bounds| bounds.sphere());
        let sphere = declared_sphere.or(fallback_sphere);
        let measured_bounds = || visit.world_box().filter(|_| !is_missing);
        let region = match sphere.map(padded_aabb).or_else(measured_bounds) {
            Some(bounds) => fallback_bounds.into_iter().fold(bounds, BoundingBox::union),
            None => UNBOUNDED,
        };

        let mut masks: Vec<NodeMask> = nodes.iter().map(|node| node.mask()).collect();
        masks.dedup();
        Self {
            node: visit.node().id(),
            path: tile_path.join(&visit.path_key(), scene),
            key: visit.path_key(),
            matrix,
            region,
            masks,
            file: Arc::new(external.file().into()),
            sphere,
            fallback_bounds,
        }
    }

    /// Returns this reference with no bounds, so that every query reaches it.
    pub(super) fn without_bounds(self) -> Self {
        Self {
            region: UNBOUNDED,
            sphere: None,
            fallback_bounds: None,
            ..self
        }
    }

    /// Returns a [`MissingTile`] for this tile if a segment comes within `radius` of the tile's
    /// bounds.
    pub fn missing_along(&self, segment: &LineSegment, radius: f64) -> Option<MissingTile> {
        let region_entry = aabb_entry_ratio(segment, radius, &self.region)?;
        let sphere_entry = self.sphere.map_or(Some(0.0), |sphere| {
            sphere_entry_ratio(segment, sphere.center, sphere.radius + radius)
        });
        let fallback_entry = self
            .fallback_bounds
            .and_then(|bounds| aabb_entry_ratio(segment, radius, &bounds));
        let ratio = sphere_entry
            .into_iter()
            .chain(fallback_entry)
            .reduce(f64::min)?;
        Some(MissingTile {
            ratio: ratio.max(region_entry),
            file: self.file.clone(),
        })
    }
}

/// A tile that could not be loaded, and whose bounds a query passed through. Values sort by ratio,
/// and then by file.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct MissingTile {
    /// The ratio along the query's segment at which the segment enters the tile's bounds.
    pub ratio: f64,
    /// The tile's file.
    pub file: Arc<PathBuf>,
}

impl MissingTile {
    /// Stores this tile in `nearest`, unless `nearest` already holds a nearer tile.
    ///
    /// Keeping the nearest tile makes a result independent of the order in which tiles are visited.
    pub fn keep_if_nearer(self, nearest: &mut Option<Self>) {
        if nearest.as_ref().is_none_or(|nearest| self < *nearest) {
            *nearest = Some(self);
        }
    }
}

/// Returns an AABB of everything that a tile is expected to contain, given its declared sphere.
pub fn padded_aabb(BoundingSphere { center, radius }: BoundingSphere) -> BoundingBox {
    let radius = radius * SPHERE_PADDING_FACTOR;
    BoundingSphere { center, radius }.cube()
}

/// Returns the ratio along a segment at which it enters a sphere, or 0 if it starts inside.
fn sphere_entry_ratio(segment: &LineSegment, center: Point3<f64>, radius: f64) -> Option<f64> {
    let length = segment.direction().norm().max(f64::MIN_POSITIVE);
    let closest_ratio = (center - segment.start).dot(&segment.direction()) / length / length;
    let distance_at = |ratio: f64| (segment.point_at(ratio) - center).norm();
    let hits_sphere = distance_at(closest_ratio.clamp(0.0, 1.0)) <= radius;
    hits_sphere.then(|| {
        let half_chord = (radius * radius - distance_at(closest_ratio).powi(2))
            .max(0.0)
            .sqrt();
        (closest_ratio - half_chord / length).max(0.0)
    })
}
