//! A manipulator's collision queries on a pager: ray casts, capsule casts and overlap tests.
//!
//! A pager holds a scene that links to other files, and loads those files on demand. It runs
//! queries in batches against *tiles*, the loaded instances of those files. Each collision query
//! runs as a *probe*: a batch that holds only that query.

use std::sync::Mutex;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere, Scene};
use osgish_intersect::internal::tiles::{
    MissingTile, QueryBatch, Schedule, TilePath, TileRef, aabb_entry_ratio,
};
use osgish_intersect::{Capsule, Hit, LineSegment, Query};
use osgish_manip::{Collision, CollisionWorld, SolidWorld, SurfacePoint};

use super::{Pager, lock};

impl CollisionWorld for Pager {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let best = self.probe(Tiles::All, segment, 0.0, &|tile| {
            let hit = tile.nearest_hit(segment)?;
            Some(TileHit {
                sort_key: hit.ratio(),
                normal: hit.world_normal(),
                hit,
            })
        })?;
        Some(best.surface)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        let inlier_sphere = self.bounds().inliers.map(|inliers| inliers.sphere);
        inlier_sphere.or_else(|| self.sphere())
    }

    /// Returns an AABB of the scene without its outliers (geometry very far from the rest). The
    /// AABB uses the linked files' declared bounds, so it is looser than that of the fully loaded
    /// scene.
    fn bounding_box(&self) -> Option<BoundingBox> {
        let bounds = self.bounds();
        bounds.inliers.map(|inliers| inliers.bounds).or(bounds.aabb)
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        self.query(&self.scene).up_at(point)
    }

    fn scene_graph(&self) -> Option<&Scene> {
        Some(self.scene())
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl Pager {
    /// Returns the first contact of a capsule that moves by `motion`, and the tile that it is in.
    pub(super) fn sweep_tiles(
        &self,
        tiles: Tiles,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<(Collision, TilePath)> {
        let BoundingSphere { center, radius } = sphere_around(capsule);
        let segment = LineSegment::new(center, center + motion);
        let best = self.probe(tiles, segment, radius, &|tile| {
            let touch = tile.sweep(capsule, motion)?;
            Some(TileHit {
                sort_key: touch.hit().ratio(),
                normal: touch.normal(),
                hit: touch.hit().clone(),
            })
        })?;
        Some((Collision::new(best.t, best.surface), best.tile))
    }

    /// Returns the surface point that penetrates a capsule most deeply.
    pub(super) fn overlap_tiles(&self, tiles: Tiles, capsule: Capsule) -> Option<SurfacePoint> {
        let BoundingSphere { center, radius } = sphere_around(capsule);
        let best = self.probe(tiles, LineSegment::new(center, center), radius, &|tile| {
            let (squared_distance, touch) = tile.ranked_overlap(capsule)?;
            Some(TileHit {
                sort_key: squared_distance,
                normal: touch.normal(),
                hit: touch.hit().clone(),
            })
        })?;
        Some(best.surface)
    }
}

/// The tiles that a probe searches.
#[derive(Clone, Copy)]
pub(super) enum Tiles {
    All,
    /// The linked files that are not below a moving node of the root tile.
    StillFiles,
}

fn sphere_around(Capsule { axis, radius }: Capsule) -> BoundingSphere {
    BoundingSphere {
        center: axis.point_at(0.5),
        radius: (axis.end - axis.start).norm() / 2.0 + radius,
    }
}

/// A function that runs the exact collision query on one tile.
type TileQueryFn<'a> = dyn Fn(&Query<'_>) -> Option<TileHit> + Sync + 'a;

/// The best hit within one tile.
struct TileHit {
    /// The value by which hits in different tiles are compared. The lowest value wins.
    sort_key: f64,
    /// The normal to report, in world space.
    normal: Unit<Vector3<f64>>,
    hit: Hit,
}

/// The best hit in all the tiles that a probe has visited.
struct BestHit {
    /// The hit's sort key and node path. If two sort keys are equal, the hit whose path comes first
    /// in traversal order wins, as it would in the fully loaded scene.
    rank: (f64, TilePath),
    /// The hit's parameter along the probe's segment, from 0 to 1.
    t: f64,
    surface: SurfacePoint,
    tile: TilePath,
}

/// One collision query. Tiles are culled against a sphere of `radius` that moves along `segment`.
struct Probe<'a> {
    segment: LineSegment,
    radius: f64,
    query_tile: &'a TileQueryFn<'a>,
    best: Mutex<Option<BestHit>>,
    /// The first file along the segment that could not be loaded.
    missing: Mutex<Option<MissingTile>>,
}

impl Pager {
    /// Calls `query_tile` on the tiles within `radius` of `segment`, and returns the best hit.
    fn probe(
        &self,
        tiles: Tiles,
        segment: LineSegment,
        radius: f64,
        query_tile: &TileQueryFn<'_>,
    ) -> Option<BestHit> {
        let probe = Probe {
            segment,
            radius,
            query_tile,
            best: Mutex::default(),
            missing: Mutex::default(),
        };
        // Visit the tiles sequentially, since a hit in the nearest tile usually culls the others.
        match tiles {
            Tiles::All => self.run_batch(&probe, Schedule::Sequential),
            Tiles::StillFiles => self.run_on_still_files(&probe),
        }

        // A missing file beyond the hit could not have changed the result, and is not reported.
        if let Some(missing) = lock(&probe.missing).take()
            && missing.ratio <= probe.t_max()
        {
            lock(&self.missing).get_or_insert(missing);
        }
        lock(&probe.best).take()
    }
}

impl Probe<'_> {
    /// Returns the parameter along the segment beyond which no tile can improve the result.
    fn t_max(&self) -> f64 {
        lock(&self.best).as_ref().map_or(1.0, |best| best.t)
    }
}

impl QueryBatch for Probe<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        self.segment.start
    }

    fn may_touch(&self, _: u32, bounds: &BoundingBox) -> bool {
        aabb_entry_ratio(&self.segment, self.radius, bounds)
            .is_some_and(|t_enter| t_enter <= self.t_max())
    }

    fn run_on_tile(&self, _: &[u32], tile: &Query<'_>, tile_path: &TilePath) {
        let Some(TileHit {
            sort_key,
            normal,
            hit,
        }) = (self.query_tile)(tile)
        else {
            return;
        };
        let candidate = BestHit {
            rank: (sort_key, tile_path.join(hit.path_key(), tile.scene())),
            t: hit.ratio(),
            surface: SurfacePoint::new(hit.world_point(), normal),
            tile: tile_path.clone(),
        };
        let mut best = lock(&self.best);
        if best.as_ref().is_none_or(|best| candidate.rank < best.rank) {
            *best = Some(candidate);
        }
    }

    fn record_missing(&self, _: &[u32], tile_ref: &TileRef) {
        if let Some(missing) = tile_ref.missing_along(&self.segment, self.radius) {
            missing.keep_if_nearer(&mut lock(&self.missing));
        }
    }
}
