//! A manipulator's probes, one at a time.

use std::sync::Mutex;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere};
use osgish_intersect::internal::tiles::{
    MissingTile, QueryBatch, Schedule, TilePath, TileRef, aabb_entry_ratio,
};
use osgish_intersect::{Capsule, Hit, LineSegment, Query};
use osgish_manip::{Collision, CollisionWorld, SolidWorld, SurfacePoint};

use super::{Pager, lock};

impl CollisionWorld for Pager {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let found = self.probe(segment, 0.0, &|part| {
            let hit = part.nearest_hit(segment)?;
            Some((hit.ratio(), hit.world_normal(), hit))
        });
        Some(found?.surface)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.inliers.map(|inliers| inliers.sphere).or(self.sphere)
    }

    /// Around the bounds that the files declare, so it is larger than that of a full load.
    fn bounding_box(&self) -> Option<BoundingBox> {
        self.inliers.map(|inliers| inliers.bounds).or(self.bounds)
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        self.query(&self.scene).up_at(point)
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl SolidWorld for Pager {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        let (center, reach) = ball_around(capsule);
        let found = self.probe(LineSegment::new(center, center + motion), reach, &|part| {
            let touch = part.sweep(capsule, motion)?;
            Some((touch.hit().ratio(), touch.normal(), touch.hit().clone()))
        });
        found.map(|found| Collision::new(found.ratio, found.surface))
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        let (center, reach) = ball_around(capsule);
        let found = self.probe(LineSegment::new(center, center), reach, &|part| {
            let (measure, touch) = part.ranked_overlap(capsule)?;
            Some((measure, touch.normal(), touch.hit().clone()))
        });
        Some(found?.surface)
    }
}

fn ball_around(Capsule { axis, radius }: Capsule) -> (Point3<f64>, f64) {
    (
        axis.point_at(0.5),
        (axis.end - axis.start).norm() / 2.0 + radius,
    )
}

/// Gives a part's best hit, with the measure that made it so and the normal that is wanted.
type Ask<'a> = dyn Fn(&Query<'_>) -> Option<(f64, Unit<Vector3<f64>>, Hit)> + Sync + 'a;

/// A ball that goes along a track.
struct Probe<'a> {
    track: LineSegment,
    reach: f64,
    ask: &'a Ask<'a>,
    best: Mutex<Option<Found>>,
    missing: Mutex<Option<MissingTile>>,
}

struct Found {
    /// Ties go by the order of traversal, as in one scene.
    rank: (f64, TilePath),
    ratio: f64,
    surface: SurfacePoint,
}

impl Pager {
    fn probe(&self, track: LineSegment, reach: f64, ask: &Ask<'_>) -> Option<Found> {
        let probe = Probe {
            track,
            reach,
            ask,
            best: Mutex::default(),
            missing: Mutex::default(),
        };
        // The first tile nearly always spares the next.
        self.ask(&probe, Schedule::Sequential);
        if let Some(missing) = lock(&probe.missing).take_if(|missing| missing.ratio <= probe.end())
        {
            lock(&self.missing).get_or_insert(missing);
        }
        lock(&probe.best).take()
    }
}

impl Probe<'_> {
    /// The ratio beyond which nothing matters.
    fn end(&self) -> f64 {
        lock(&self.best).as_ref().map_or(1.0, |best| best.ratio)
    }
}

impl QueryBatch for Probe<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        self.track.start
    }

    fn may_touch(&self, _: u32, bounds: &BoundingBox) -> bool {
        aabb_entry_ratio(&self.track, self.reach, bounds).is_some_and(|ratio| ratio <= self.end())
    }

    fn run_on_tile(&self, _: &[u32], part: &Query<'_>, label: &TilePath) {
        let Some((measure, normal, hit)) = (self.ask)(part) else {
            return;
        };
        let found = Found {
            rank: (measure, label.join(hit.path_key(), part.scene())),
            ratio: hit.ratio(),
            surface: SurfacePoint::new(hit.world_point(), normal),
        };
        let mut best = lock(&self.best);
        if best.as_ref().is_none_or(|best| found.rank < best.rank) {
            *best = Some(found);
        }
    }

    fn record_missing(&self, _: &[u32], slot: &TileRef) {
        if let Some(missing) = slot.missing_along(&self.track, self.reach) {
            missing.keep_if_nearer(&mut lock(&self.missing));
        }
    }
}
