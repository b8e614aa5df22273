//! The profile between two places: cut with an upright plane, and keep what is on top.

mod distance;
mod section;
mod upper_envelope;

use std::path::Path;
use std::sync::Mutex;

use nalgebra::{Point2, Point3};
use osgish_core::BoundingBox;

use super::{Progress, Terrain, TerrainError};
use crate::queries::may_cut;
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tiles::{MissingTile, QueryBatch, TilePath, TileRef};
use distance::Ruler;
use section::Section;
use upper_envelope::{Mark, skyline};

/// Places are one if they are within this share of the coordinates in play.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// The topmost profile between two places, from [`Terrain::slice`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ElevationSlice")]
pub struct Slice {
    length: f64,
    height_unit: f64,
    corners: Vec<Corner>,
}

/// Where a [`Slice`] turns, or a gap in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Corner {
    distance: f64,
    point: Option<Point3<f64>>,
    missing: Option<MissingTile>,
}

impl Slice {
    /// The level distance between its ends on the ground, in the unit of the scene's x and y, or in
    /// metres if those are degrees. On a globe it is measured along the ellipsoid.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Returns the length of a unit of z in the unit of the distances. It is 1 unless a grid mixes
    /// feet and metres.
    pub fn height_unit(&self) -> f64 {
        self.height_unit
    }

    /// By rising distance, with straight ground between them. A wall has two at one distance.
    /// Over a missing file there is always one that says so.
    #[doc(alias = "getDistanceHeightIntersections")]
    pub fn corners(&self) -> impl ExactSizeIterator<Item = &Corner> + Clone {
        self.corners.iter()
    }
}

impl Corner {
    /// From the start, as the slice's length is measured.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// In the terrain's coordinates; `None` if there is no ground between its neighbours.
    pub fn point(&self) -> Option<Point3<f64>> {
        self.point
    }

    /// As [`Answer::missing`](crate::terrain::Answer::missing).
    pub fn missing(&self) -> Option<&Path> {
        Some(&self.missing.as_ref()?.file)
    }
}

impl Terrain<'_> {
    /// The exact corners of the topmost profile from one place to another.
    ///
    /// No plane holds two plumb lines of an ellipsoid. On a globe the profile therefore passes `to`
    /// at height 0, and higher ground ends a little to the side of it.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses an end, or the ends are the same or opposite on a globe.
    pub fn slice(
        &self,
        from: impl Into<Point2<f64>>,
        to: impl Into<Point2<f64>>,
    ) -> Result<Slice, TerrainError> {
        let places = [from.into(), to.into()];
        places.iter().try_for_each(|&place| self.check(place))?;
        let [start, mut end] = places.map(|place| self.chart.plumb_at(place));
        // In degrees it takes the short way round, unless it is asked to go all the way.
        let frame = self.georeference.frame;
        if let Some(period) = frame.world_period().filter(|_| self.chart.is_lonlat()) {
            let turns = (places[1].x - places[0].x) / 360.0;
            if turns.abs() == 1.0 {
                end.foot.x = start.foot.x + turns * period;
            } else {
                end.foot = frame.nearest_copy(end.foot, start.foot);
            }
        }
        let cutting = Cutting {
            section: Section::new(&start, &end).ok_or(TerrainError::NoDirection)?,
            eye: start.foot,
            found: Mutex::default(),
            progress: self.progress,
        };
        if self.grids.has_meshes {
            self.world.run(&cutting);
        } else {
            (self.progress)(1.0);
        }
        let Found {
            mut pieces,
            unloaded,
        } = cutting.found.into_inner().expect("no thread has panicked");
        let track = LineSegment::new(start.foot, end.foot);
        pieces.extend(self.grids.iter().flat_map(|grid| grid.profile(&track)));

        // On a globe, places are rounded as their distance from its centre is.
        let radius = self
            .chart
            .globe()
            .map_or(0.0, |globe| globe.ellipsoid.equator_radius());
        let sizes = [start.foot.coords.amax(), end.foot.coords.amax(), radius];
        let tolerance = ROUNDING * sizes.into_iter().fold(self.size(), f64::max);
        let ruler = Ruler::new(&self.metric, start, end);
        let length = ruler.distance(&end);
        let shaft = self.shaft();
        let plumb_at = |point| self.chart.plumb_through(point);
        let missing_at = |point| {
            let (line, mut first) = (shaft.whole(&plumb_at(point)), None);
            let all = unloaded
                .iter()
                .filter_map(|it| it.missing_along(&line, 0.0));
            all.for_each(|missing| missing.keep_if_nearer(&mut first));
            first
        };
        let is_doubtful = |point| !unloaded.is_empty() && missing_at(point).is_some();
        let stops = unloaded
            .iter()
            .flat_map(|it| cutting.section.across(&it.region));
        let marks = skyline(pieces, stops, &cutting.section, tolerance, is_doubtful);

        let (last, mut so_far) = (marks.len() - 1, 0.0);
        let corners = marks.iter().enumerate().map(|(index, mark)| {
            let (Mark::Ground(world) | Mark::Gap(world)) = *mark;
            let mut point = self.chart.position_of(world);
            let plumb = plumb_at(world);
            let mut distance = ruler.distance(&plumb);
            let is_gap = matches!(mark, Mark::Gap(_));
            let ends = [(places[1], end, length, last), (places[0], start, 0.0, 0)];
            for (place, end, at, outermost) in ends {
                if plumb.distance_to(&end) <= 2.0 * tolerance || (is_gap && index == outermost) {
                    (point.x, point.y, distance) = (place.x, place.y, at);
                }
            }
            so_far = distance.clamp(so_far, length);
            Corner {
                distance: so_far,
                point: (!is_gap).then_some(point),
                missing: missing_at(world),
            }
        });
        let corners = corners.collect();
        Ok(Slice {
            length,
            height_unit: self.metric.height_unit / self.metric.to_metres(1.0),
            corners,
        })
    }
}

struct Cutting<'a> {
    section: Section,
    eye: Point3<f64>,
    found: Mutex<Found>,
    progress: Progress<'a>,
}

#[derive(Default)]
struct Found {
    pieces: Vec<[Point3<f64>; 2]>,
    unloaded: Vec<TileRef>,
}

impl QueryBatch for Cutting<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        self.eye
    }

    fn may_touch(&self, _: u32, bounds: &BoundingBox) -> bool {
        may_cut(&self.section.plane, &self.section.region, bounds)
    }

    fn run_on_tile(&self, _: &[u32], part: &Query<'_>, _: &TilePath) {
        let lines = part.cut(self.section.plane, &self.section.region);
        let pieces = lines.iter().flat_map(|line| line.points().array_windows());
        let mut found = self.found.lock().expect("no thread has panicked");
        found.pieces.extend(pieces);
    }

    fn record_missing(&self, _: &[u32], slot: &TileRef) {
        let mut found = self.found.lock().expect("no thread has panicked");
        found.unloaded.push(slot.clone());
    }

    fn report_progress(&self, share: f64) {
        (self.progress)(share);
    }
}
