//! Elevation profiles. The scene is cut with a vertical plane, and the profile is the upper
//! envelope (the top outline) of the cut.

mod distance;
mod section;
mod upper_envelope;

use std::path::Path;
use std::sync::Mutex;

use nalgebra::{Point2, Point3};
use osgish_core::BoundingBox;

use super::coordinates::VerticalLine;
use super::georeference::FULL_CIRCLE_DEGREES;
use super::{ProgressCallback, Terrain, TerrainError};
use crate::queries::may_cut;
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tiles::{MissingTile, QueryBatch, TilePath, TileRef};
use distance::ProfileDistances;
use section::Section;
use upper_envelope::{EnvelopePoint, upper_envelope};

/// The rounding error that is allowed in a profile's points, as a fraction of the largest
/// coordinate involved.
const ROUNDING_TOLERANCE: f64 = 64.0 * f64::EPSILON;

/// An elevation profile of the topmost surface between two positions, from [`Terrain::slice`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ElevationSlice")]
#[doc(alias = "ElevationProfile")]
pub struct Slice {
    length: f64,
    height_unit: f64,
    corners: Vec<Corner>,
}

/// A point of a [`Slice`]: either a vertex of the profile, or a marker for a gap in the ground.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ProfilePoint")]
pub struct Corner {
    distance: f64,
    point: Option<Point3<f64>>,
    missing: Option<MissingTile>,
}

impl Slice {
    /// Returns the horizontal distance on the ground between the profile's endpoints.
    ///
    /// The unit is that of the scene's x and y, or metres if x and y are degrees. On a globe, the
    /// distance is measured along the ellipsoid.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Returns the factor that converts a height to the unit of [`length`](Self::length). It is 1
    /// unless the scene mixes units, such as feet and metres.
    pub fn height_unit(&self) -> f64 {
        self.height_unit
    }

    /// Returns the profile's points in order of increasing distance. The ground is straight between
    /// consecutive points.
    ///
    /// A vertical wall gives two points at the same distance. If the profile crosses the area of a
    /// linked file that is missing, at least one point [names the file](Corner::missing).
    #[doc(alias = "getDistanceHeightIntersections")]
    pub fn corners(&self) -> impl ExactSizeIterator<Item = &Corner> + Clone {
        self.corners.iter()
    }
}

impl Corner {
    /// Returns the horizontal distance from the profile's start, measured as for [`Slice::length`].
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Returns the position in the terrain's coordinates, or `None` if this point marks a gap.
    /// There is then no ground between the previous point and the next.
    pub fn point(&self) -> Option<Point3<f64>> {
        self.point
    }

    /// Returns the path of a missing file whose contents could change this point. See
    /// [`Answer::missing`](crate::terrain::Answer::missing).
    pub fn missing(&self) -> Option<&Path> {
        Some(&self.missing.as_ref()?.file)
    }
}

impl Terrain<'_> {
    /// Returns the exact elevation profile of the topmost surface between two positions.
    ///
    /// On a globe, the vertical lines through `from` and `to` generally do not lie in one plane.
    /// The profile's plane contains the line through `from`, but meets the line through `to` only
    /// at height 0. At any other height, the profile can end slightly to one side of `to`.
    ///
    /// # Errors
    /// Fails if [`check`](Self::check) rejects an endpoint, if the endpoints coincide, or if they
    /// are antipodal on a globe.
    pub fn slice(
        &self,
        from: impl Into<Point2<f64>>,
        to: impl Into<Point2<f64>>,
    ) -> Result<Slice, TerrainError> {
        let endpoints = [from.into(), to.into()];
        for endpoint in endpoints {
            self.check(endpoint)?;
        }
        let [start, end] = self.profile_verticals(endpoints);

        // Cut the triangle meshes and the elevation grids with the profile's plane.
        let batch = SectionCut {
            section: Section::new(&start, &end).ok_or(TerrainError::NoDirection)?,
            origin: start.foot,
            result: Mutex::default(),
            progress: self.progress,
        };
        if self.grids.has_meshes {
            self.source.run(&batch);
        } else {
            (self.progress)(1.0);
        }
        let section = batch.section;
        let CutResult {
            mut pieces,
            missing_tiles,
        } = batch.result.into_inner().expect("no thread has panicked");
        let track = LineSegment::new(start.foot, end.foot);
        pieces.extend(self.grids.iter().flat_map(|grid| grid.profile(&track)));

        // Find the upper envelope. The profile must report each missing tile (a linked file that
        // could not be loaded), so add sample points over those tiles. The envelope keeps the
        // points over a missing tile even if they are collinear.
        let tolerance = self.profile_tolerance(&start, &end);
        let height_range = self.height_range();
        let missing_at = |point| {
            let segment = height_range.full_segment(&self.mode.vertical_line_through(point));
            let mut nearest = None;
            for tile_ref in &missing_tiles {
                if let Some(missing) = tile_ref.missing_along(&segment, 0.0) {
                    missing.keep_if_nearer(&mut nearest);
                }
            }
            nearest
        };
        let is_over_missing_tile = |point| !missing_tiles.is_empty() && missing_at(point).is_some();
        let extra_stations = missing_tiles
            .iter()
            .flat_map(|tile_ref| section.sample_xs(&tile_ref.region));
        let envelope = upper_envelope(
            pieces,
            extra_stations,
            &section,
            tolerance,
            is_over_missing_tile,
        );

        // Convert the points to the terrain's coordinates, and measure their distances.
        let distances = ProfileDistances::new(&self.metric, start, end);
        let length = distances.distance_to(&end);
        let last_index = envelope.len() - 1;
        let mut previous_distance = 0.0;
        let mut corners = Vec::with_capacity(envelope.len());
        for (index, &envelope_point) in envelope.iter().enumerate() {
            let (EnvelopePoint::Ground(world) | EnvelopePoint::Gap(world)) = envelope_point;
            let is_gap = matches!(envelope_point, EnvelopePoint::Gap(_));
            let vertical = self.mode.vertical_line_through(world);
            let mut point = self.mode.world_to_query(world);
            let mut distance = distances.distance_to(&vertical);

            // Snap a point to an endpoint if it is very near. A gap marker that comes first or last
            // snaps to its endpoint from any distance. If both endpoints qualify, use the start.
            let snaps_to = |endpoint: &VerticalLine, endpoint_index: usize| {
                vertical.distance_to(endpoint) <= 2.0 * tolerance
                    || (is_gap && index == endpoint_index)
            };
            if snaps_to(&start, 0) {
                point = endpoints[0].coords.push(point.z).into();
                distance = 0.0;
            } else if snaps_to(&end, last_index) {
                point = endpoints[1].coords.push(point.z).into();
                distance = length;
            }

            // Rounding must not make the distances decrease.
            let distance = distance.clamp(previous_distance, length);
            previous_distance = distance;
            corners.push(Corner {
                distance,
                point: (!is_gap).then_some(point),
                missing: missing_at(world),
            });
        }
        Ok(Slice {
            length,
            height_unit: self.metric.height_unit / self.metric.to_metres(1.0),
            corners,
        })
    }

    /// Returns the vertical lines through a profile's endpoints.
    ///
    /// In longitude and latitude, the profile takes the shorter way around the planet, unless the
    /// longitudes are exactly 360° apart.
    fn profile_verticals(&self, endpoints: [Point2<f64>; 2]) -> [VerticalLine; 2] {
        let [start, mut end] = endpoints.map(|xy| self.mode.vertical_line_at(xy));
        let frame = self.georeference.frame;
        if let Some(period) = frame.world_period().filter(|_| self.mode.is_lonlat()) {
            let periods = (endpoints[1].x - endpoints[0].x) / FULL_CIRCLE_DEGREES;
            if periods.abs() == 1.0 {
                end.foot.x = start.foot.x + periods * period;
            } else {
                end.foot = frame.nearest_copy(end.foot, start.foot);
            }
        }
        [start, end]
    }

    /// Returns the rounding error that is allowed in a profile's points, as a distance in world
    /// space.
    fn profile_tolerance(&self, start: &VerticalLine, end: &VerticalLine) -> f64 {
        // On a globe, rounding errors grow with the distance from the globe's centre.
        let globe = self.mode.globe();
        let radius = globe.map_or(0.0, |globe| globe.ellipsoid.equator_radius());
        let magnitudes = [start.foot.coords.amax(), end.foot.coords.amax(), radius];
        ROUNDING_TOLERANCE
            * magnitudes
                .into_iter()
                .fold(self.max_distance_from_origin(), f64::max)
    }
}

/// A query that cuts each tile of the scene with a profile's plane. It runs as a batch of one.
struct SectionCut<'a> {
    section: Section,
    origin: Point3<f64>,
    result: Mutex<CutResult>,
    progress: ProgressCallback<'a>,
}

#[derive(Default)]
struct CutResult {
    /// The segments in which the plane cuts the scene, in world space and in no particular order.
    pieces: Vec<[Point3<f64>; 2]>,
    missing_tiles: Vec<TileRef>,
}

impl QueryBatch for SectionCut<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        self.origin
    }

    fn may_touch(&self, _: u32, bounds: &BoundingBox) -> bool {
        may_cut(&self.section.plane, &self.section.region, bounds)
    }

    fn run_on_tile(&self, _: &[u32], tile: &Query<'_>, _: &TilePath) {
        let lines = tile.cut(self.section.plane, &self.section.region);
        let pieces = lines.iter().flat_map(|line| line.points().array_windows());
        let mut result = self.result.lock().expect("no thread has panicked");
        result.pieces.extend(pieces);
    }

    fn record_missing(&self, _: &[u32], tile_ref: &TileRef) {
        let mut result = self.result.lock().expect("no thread has panicked");
        result.missing_tiles.push(tile_ref.clone());
    }

    fn report_progress(&self, fraction: f64) {
        (self.progress)(fraction);
    }
}
