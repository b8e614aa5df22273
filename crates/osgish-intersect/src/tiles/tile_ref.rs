use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::{Matrix4, Point3};
use osgish_core::{BoundingBox, BoundingSphere, External, NodeId, NodeKind, NodeMask, Visit};

use super::{TilePath, aabb_entry_ratio};
use crate::segment::LineSegment;

/// Not infinite, so that sums and products with it stay numbers.
pub const UNBOUNDED: BoundingBox = BoundingBox {
    min: Point3::new(-1e100, -1e100, -1e100),
    max: Point3::new(1e100, 1e100, 1e100),
};

/// A file's sphere is often that of its coarser level, which the finer one overtops a little.
const SPHERE_GROWTH: f64 = 1.0625;

/// One instance of an external node: a place for a part.
#[derive(Clone, Debug)]
pub struct TileRef {
    pub node: NodeId,
    pub path: TilePath,
    pub matrix: Matrix4<f64>,
    /// Around all that the part is expected to hold.
    pub region: BoundingBox,
    /// The masks of the nodes on the way to it, less repeats.
    pub masks: Vec<NodeMask>,
    file: Arc<PathBuf>,
    /// The declared one, in the world. A missing file with none is taken to be where its stand-in is.
    sphere: Option<BoundingSphere>,
    /// Around the other levels of its LOD.
    stand_in: Option<BoundingBox>,
}

/// A missing part, and the ratio at which a question may have met it. The earlier is the lesser.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct MissingTile {
    pub ratio: f64,
    pub file: Arc<PathBuf>,
}

impl TileRef {
    pub(super) fn new(visit: &Visit<'_>, external: &External, label: &TilePath) -> Self {
        let (scene, matrix) = (visit.node().scene(), visit.matrix());
        let path = Vec::from_iter(visit.path().nodes().filter_map(|id| scene.node(id).ok()));
        let lod = (path.iter().nth_back(1)).filter(|it| matches!(it.kind(), NodeKind::Lod(_)));
        let stand_in = (lod.into_iter().flat_map(|lod| lod.children()))
            .filter(|level| !matches!(level.kind(), NodeKind::External(_)))
            .filter_map(|level| level.world_box(&matrix))
            .reduce(BoundingBox::union);
        let is_missing = visit.node().is_unloaded();
        let declared = external.bound().and_then(|it| it.transformed(&matrix));
        let sphere = declared.or(stand_in.filter(|_| is_missing).map(|it| it.sphere()));
        // One that is paged may have been measured.
        let own = (sphere.map(padded_aabb)).or_else(|| visit.world_box().filter(|_| !is_missing));
        let region = own.map_or(UNBOUNDED, |own| {
            stand_in.into_iter().fold(own, BoundingBox::union)
        });
        let mut masks = Vec::from_iter(path.iter().map(|node| node.mask()));
        masks.dedup();
        Self {
            node: visit.node().id(),
            path: label.join(&visit.path_key(), scene),
            matrix,
            region,
            masks,
            file: Arc::new(external.file().into()),
            sphere,
            stand_in,
        }
    }

    /// Where a segment first comes within `reach` of what would be here.
    pub fn missing_along(&self, segment: &LineSegment, reach: f64) -> Option<MissingTile> {
        let in_region = aabb_entry_ratio(segment, reach, &self.region)?;
        let in_sphere = self.sphere.map_or(Some(0.0), |it| {
            sphere_entry(segment, it.center, it.radius + reach)
        });
        let in_stand_in = self
            .stand_in
            .and_then(|it| aabb_entry_ratio(segment, reach, &it));
        let ratio = in_sphere.into_iter().chain(in_stand_in).reduce(f64::min)?;
        Some(MissingTile {
            ratio: ratio.max(in_region),
            file: self.file.clone(),
        })
    }
}

impl MissingTile {
    /// Keeps the earlier, so that no answer depends on which part was asked first.
    pub fn keep_if_nearer(self, first: &mut Option<Self>) {
        if first.as_ref().is_none_or(|first| self < *first) {
            *first = Some(self);
        }
    }
}

/// Around what a file with this declared sphere is expected to hold.
pub fn padded_aabb(BoundingSphere { center, radius }: BoundingSphere) -> BoundingBox {
    let radius = radius * SPHERE_GROWTH;
    BoundingSphere { center, radius }.cube()
}

fn sphere_entry(segment: &LineSegment, center: Point3<f64>, radius: f64) -> Option<f64> {
    let length = segment.direction().norm().max(f64::MIN_POSITIVE);
    let nearest = (center - segment.start).dot(&segment.direction()) / length / length;
    let gap = |ratio: f64| (segment.point_at(ratio) - center).norm();
    let half_chord = || (radius * radius - gap(nearest).powi(2)).max(0.0).sqrt();
    (gap(nearest.clamp(0.0, 1.0)) <= radius).then(|| (nearest - half_chord() / length).max(0.0))
}
