//! Terrain analysis: ground heights, lines of sight, elevation profiles and viewsheds.
//!
//! Start with [`Terrain`].

// `height`, `line_of_sight`, `profile` and `viewshed` each implement one kind of query. They use
// `grid` to read elevation grids. For meshes, `profile` cuts the triangles with a plane, and the
// other three use `segment_query` to cast segments. `georeference` locates the scene on its planet,
// `coordinates` converts between the caller's coordinates and world space, and `metric` measures
// true lengths on the ground.

mod answer;
mod coordinates;
mod error;
mod georeference;
pub(crate) mod grid;
mod height;
mod height_range;
mod line_of_sight;
mod metric;
mod profile;
mod raster;
mod segment_query;
mod sight_line;
mod viewshed;
mod warning;

use std::fmt;

use nalgebra::{Point2, Point3};
use osgish_core::{BoundingBox, BoundingSphere};
use rayon::prelude::*;

pub use answer::{Answer, Surface, Visibility};
pub use coordinates::Coordinates;
pub use error::TerrainError;
pub use height::Position;
pub use line_of_sight::SightOptions;
pub use profile::{Corner, Slice};
pub use raster::Raster;
pub use viewshed::{Lookout, Viewshed};
pub use warning::TerrainWarning;

use crate::hit::HitLimit;
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tiles::{BYTES_PER_QUERY, InMemory, TileSource};
use coordinates::CoordinateMode;
use georeference::Georeference;
use grid::Grids;
use metric::GroundMetric;
use segment_query::StraightSegments;

/// The default height of an observer above the ground.
const DEFAULT_OBSERVER_HEIGHT_METRES: f64 = 2.0;

/// The largest magnitude that is accepted for the refraction coefficient. Real values are far
/// smaller.
const MAX_REFRACTION: f64 = 100.0;

/// The memory cost of a sight line, as a number of queries: one query for the line, and a height
/// query for each endpoint.
const QUERIES_PER_SIGHT_LINE: usize = 3;

/// The batch size for each thread: enough queries to keep it busy, but few enough to use little
/// memory.
const QUERIES_PER_THREAD: usize = 1 << 13;

/// The fraction of a pager's memory budget that a batch of queries may use. A pager loads a large
/// scene on demand, in parts called tiles. The rest of the budget is enough for the tiles, because
/// only a few are needed at a time.
const BATCH_MEMORY_FRACTION: f64 = 0.75;

/// Height, line-of-sight, elevation profile and viewshed queries against a scene.
///
/// Call [`Query::terrain`] for a scene in memory, or `io::Pager::terrain` for a paged scene. Both
/// give bit-identical results.
///
/// Up is +z, except on a globe, where it is the normal of the ellipsoid. The scene's
/// [`CoordinateSystem`](osgish_core::CoordinateSystem) determines the units, the projection and the
/// planet's curvature. [`warnings`](Self::warnings) lists any assumptions that were needed.
///
/// Queries use all the threads of the current rayon pool. Each result reports whether a file that
/// the query needed is missing.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_intersect::terrain::Position;
/// # use osgish_intersect::{LineSegment, Query};
/// let scene = Scene::with_root(Shape::cuboid([5.0, 5.0, 2.0]).build()?);
/// let terrain = Query::new(&scene).terrain();
///
/// let answers = terrain.heights(&[Position::from([1.0, 1.0]), Position::from([9.0, 1.0])]);
/// let roof = answers[0].surface().expect("there is ground").point();
/// assert_eq!((roof.z, answers[1].surface()), (2.0, None));
///
/// let obstacles = terrain.sights(&[LineSegment::new([9.0, 9.0, 3.0], roof)]);
/// assert_eq!(obstacles[0].surface(), None); // The roof does not hide a point that lies on it.
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[doc(alias = "osgSim")]
#[must_use]
pub struct Terrain<'a> {
    source: Box<dyn TileSource + 'a>,
    grids: Grids,
    /// The world-space AABB of the triangles and the elevation grids' cells. It excludes
    /// *outliers*: vertices and instances that lie very far from the rest.
    bounds: Option<BoundingBox>,
    georeference: Georeference,
    metric: GroundMetric,
    coordinates: Coordinates,
    mode: CoordinateMode,
    /// The refraction coefficient, or `None` to use the planet's default.
    refraction: Option<f64>,
    progress: ProgressCallback<'a>,
}

/// A callback that receives progress increments. The increments of one public call, such as
/// [`Terrain::heights`], add up to 1.
///
/// Some internal functions do only part of a public call's work. The increments of such a function
/// must add up to its `progress_share` parameter.
type ProgressCallback<'a> = &'a (dyn Fn(f64) + Sync);

impl<'a> Query<'a> {
    /// Returns a [`Terrain`] for the part of the scene that this query can hit.
    ///
    /// This call visits every node, so reuse the result for many queries.
    pub fn terrain(&self) -> Terrain<'a> {
        Terrain::from_source(InMemory::new(self.clone()))
    }
}

impl<'a> Terrain<'a> {
    /// Creates a terrain for a scene that is split into tiles.
    #[doc(hidden)]
    pub fn from_source(source: impl TileSource + 'a) -> Self {
        let root_tile = source.root_tile();
        let grids = Grids::find(&root_tile);
        let inlier_bounds = source.inliers().map(|inliers| inliers.bounds);
        let bounds = grids.extend_bounds(inlier_bounds.or(source.bounding_box()));
        let georeference = Georeference::new(&root_tile, bounds);
        let mut terrain = Self {
            grids,
            bounds,
            metric: GroundMetric::new(&georeference, bounds),
            coordinates: Coordinates::Scene,
            mode: georeference.scene_mode(),
            georeference,
            refraction: None,
            source: Box::new(source),
            progress: &|_| {},
        };
        terrain.wrap_grids_around_seam();
        terrain
    }

    /// Sets the kind of coordinates that positions have in all queries and results.
    ///
    /// This setting does not affect lengths. Heights above the ground are always in the unit of z.
    /// Horizontal distances are always measured on the ground. They are in the unit of the scene's
    /// x and y, or in metres if that unit is degrees.
    ///
    /// # Errors
    /// [`Coordinates::LonLat`] fails if the scene has no georeference, or if its projection is not
    /// supported. [`Coordinates::Map`] fails if the scene is a globe.
    pub fn with_coordinates(mut self, coordinates: Coordinates) -> Result<Self, TerrainError> {
        let root_tile = self.source.root_tile();
        let bounds = self.bounds;
        self.grids = Grids::find(&root_tile);
        self.georeference = match coordinates {
            Coordinates::LonLat => self.georeference.for_lonlat(root_tile.scene(), bounds),
            _ => Georeference::new(&root_tile, bounds),
        };
        self.metric = GroundMetric::new(&self.georeference, bounds);
        self.mode = self.georeference.coordinate_mode(coordinates)?;
        self.coordinates = coordinates;
        self.wrap_grids_around_seam();
        Ok(self)
    }

    /// Makes all queries and results use longitude and latitude in degrees as x and y, and height
    /// as z.
    ///
    /// This is shorthand for [`with_coordinates`](Self::with_coordinates) with
    /// [`Coordinates::LonLat`].
    ///
    /// A scene is a *globe* if it has a coordinate system node with an ellipsoid. Queries in
    /// longitude and latitude recognise the globe if that node is the root, or if all its ancestors
    /// are plain groups. By contrast, [`LocalUp::Scene`](crate::LocalUp::Scene) recognises a globe
    /// only at the root.
    ///
    /// # Errors
    /// Fails if the scene has no georeference, or if its projection is not supported.
    pub fn with_lonlat(self) -> Result<Self, TerrainError> {
        self.with_coordinates(Coordinates::LonLat)
    }

    /// Sets the refraction coefficient `K` for sight lines and viewsheds.
    ///
    /// A map is flat, so the planet's curvature is simulated. Ground at a distance `d` from the
    /// observer is lowered by `(1 − K) d² / 2R`, where `R` is the ellipsoid's semi-major axis. So
    /// `K = 1` cancels the curvature. A globe's geometry is already curved, so only refraction
    /// applies there.
    ///
    /// The default is 1/7 on the Earth, and 0 on any other planet.
    ///
    /// # Errors
    /// Fails unless the coefficient is between −100 and 100.
    #[doc(alias = "curvature")]
    pub fn with_refraction(mut self, coefficient: f64) -> Result<Self, TerrainError> {
        if !(-MAX_REFRACTION..=MAX_REFRACTION).contains(&coefficient) {
            return Err(TerrainError::OutOfRange {
                setting: "the refraction",
                range: "between -100 and 100",
                value: coefficient,
            });
        }
        self.refraction = Some(coefficient);
        Ok(self)
    }

    /// Sets a callback that receives progress increments. The increments of one call, such as a
    /// call to [`viewshed`](Self::viewshed), add up to 1.
    pub fn with_progress(self, callback: &'a (impl Fn(f64) + Sync)) -> Self {
        Self {
            progress: callback,
            ..self
        }
    }

    /// Returns the coordinates that queries and results use.
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Returns the refraction coefficient, or `None` if the scene is not on a planet and so has no
    /// curvature.
    pub fn refraction(&self) -> Option<f64> {
        let default = self.metric.default_refraction()?;
        Some(self.refraction.unwrap_or(default))
    }

    /// Returns the assumptions that were made about the scene's coordinate system.
    pub fn warnings(&self) -> Vec<TerrainWarning> {
        let mut warnings = self.georeference.warnings(self.coordinates);
        if self.grids.has_meshes && self.seam_period().is_some() {
            let cause = "the scene spans more than halfway around the planet, so a line that \
                         crosses the map's seam (where longitude wraps) will miss the meshes on \
                         the other side";
            warnings.push(TerrainWarning::CoordinateSystem {
                cause: cause.into(),
            });
        }
        warnings
    }

    /// Returns whether any grid in the scene has no-data cells. See [`Answer::meets_hole`].
    pub fn has_holes(&self) -> bool {
        self.grids.has_holes()
    }

    /// Returns the scene's extent in the terrain's coordinates. Only the eight corners of the
    /// world-space AABB are converted, so the extent is approximate on a globe or through a
    /// projection.
    pub fn extent(&self) -> Option<BoundingBox> {
        let BoundingBox { min, max } = self.bounds?;
        // Each bit of the index selects the minimum or the maximum along one axis.
        let corner =
            |index: usize| Point3::from([0, 1, 2].map(|axis| [min, max][index >> axis & 1][axis]));
        BoundingBox::around((0..8).map(|index| self.mode.world_to_query(corner(index))))
    }

    /// Returns whether a position that was given in scene coordinates was probably meant as a
    /// longitude and latitude.
    ///
    /// This mistake is easy to make with an elevation grid that is stored in degrees, because the
    /// file reader converts the grid's coordinates to metres. The result is true if the scene is
    /// such a grid, and `xy` lies on the grid when taken as a longitude and latitude.
    pub fn is_likely_lonlat(&self, xy: Point2<f64>) -> bool {
        let frame = self.georeference.frame;
        let is_in_metres = frame.is_in_degrees && frame.scale.x != 1.0;
        let foot = CoordinateMode::Map(frame).vertical_line_at(xy).foot.xy();
        let is_within = |bounds: BoundingBox| bounds.min.xy() <= foot && foot <= bounds.max.xy();
        self.coordinates == Coordinates::Scene && is_in_metres && self.bounds.is_some_and(is_within)
    }

    /// Returns the recommended number of queries for one call.
    ///
    /// In a paged scene, each call may read every tile again, so fewer calls are faster. For such a
    /// scene, this method therefore returns as many queries as fit in the pager's memory budget.
    pub fn batch_len(&self) -> usize {
        let len_for_threads = QUERIES_PER_THREAD * rayon::current_num_threads();
        let len_for_budget =
            |bytes| (bytes as f64 * BATCH_MEMORY_FRACTION) as usize / BYTES_PER_QUERY;
        let len = self
            .source
            .memory_budget()
            .map_or(len_for_threads, len_for_budget);
        len.clamp(QUERIES_PER_THREAD, u32::MAX as usize)
    }

    /// Returns the recommended number of sight lines for one call. A sight line needs more memory
    /// than other queries.
    pub fn sight_batch_len(&self) -> usize {
        match self.source.memory_budget() {
            Some(_) => self.batch_len() / QUERIES_PER_SIGHT_LINE,
            None => self.batch_len(),
        }
    }

    /// Checks that a position is valid. A query at an invalid position finds nothing.
    ///
    /// # Errors
    /// Fails if the latitude is beyond a pole. On a globe that is queried in
    /// [`Coordinates::Scene`], it also fails if the position has no z.
    pub fn check(&self, position: impl Into<Position>) -> Result<(), TerrainError> {
        self.mode.check(position.into())
    }

    /// Converts a point from the terrain's coordinates to world space.
    #[doc(hidden)]
    pub fn point_to_world(&self, point: Point3<f64>) -> Point3<f64> {
        match self.coordinates {
            Coordinates::Scene => point,
            _ => self.mode.vertical_line(point.into()).raised(0.0),
        }
    }

    /// Converts a point from world space to the terrain's coordinates.
    #[doc(hidden)]
    pub fn point_from_world(&self, point: Point3<f64>) -> Point3<f64> {
        self.mode.world_to_query(point)
    }

    /// Returns whether the x, y and z of world space are true lengths in one unit, to within 1%.
    #[doc(hidden)]
    pub fn is_true_to_scale(&self) -> bool {
        let unit_ratio = self.georeference.height_unit / self.georeference.crs.linear_unit;
        let is_true = |bounds: BoundingBox| self.metric.is_true_to_scale(&bounds);
        // The tolerance lets a survey foot pass for an international foot.
        (unit_ratio - 1.0).abs() < 1e-5 && self.bounds.is_none_or(is_true)
    }

    /// Returns the hits of each segment, as [`Query::batch`] does. [`HitLimit::Any`] is treated as
    /// [`HitLimit::Nearest`].
    pub fn hits(&self, segments: &[LineSegment], limit: HitLimit) -> Vec<Answer> {
        let queries = StraightSegments(&self.mode.segments_in_world(segments));
        self.to_query_coordinates(self.cast_segments(&queries, segments.len(), limit, 1.0))
    }

    /// Returns the width of the whole planet's map in world units, or `None` if no line in the
    /// scene can cross the *seam*, where the map's east and west edges meet.
    ///
    /// Lines take the shorter way around the planet. So they can cross the seam only if the scene
    /// covers more than half of the map's width.
    fn seam_period(&self) -> Option<f64> {
        let period = self.georeference.frame.world_period()?;
        (4.0 * self.bounds?.half_size().x > period).then_some(period)
    }

    /// Repeats the grids on both sides of the map's seam, if a line can cross the seam.
    fn wrap_grids_around_seam(&mut self) {
        if let Some(period) = self.seam_period() {
            self.grids.add_wrapped_copies(period);
        }
    }

    /// Converts the surfaces' points from world space to the terrain's coordinates.
    fn to_query_coordinates(&self, mut answers: Vec<Answer>) -> Vec<Answer> {
        let surfaces = answers
            .par_iter_mut()
            .flat_map_iter(|answer| &mut answer.surfaces);
        surfaces.for_each(|surface| surface.point = self.mode.world_to_query(surface.point));
        answers
    }

    /// Corrects the normals of world-space surfaces for the map's scale and units.
    fn with_true_normals(&self, mut answers: Vec<Answer>) -> Vec<Answer> {
        let surfaces = answers
            .par_iter_mut()
            .flat_map_iter(|answer| &mut answer.surfaces);
        surfaces.for_each(|surface| {
            surface.normal = self.metric.true_normal(surface.point.xy(), surface.normal);
        });
        answers
    }

    /// Returns the default height of an observer above the ground, in the unit of z.
    fn default_observer_height(&self) -> f64 {
        DEFAULT_OBSERVER_HEIGHT_METRES / self.metric.height_unit
    }

    /// Returns the scene's bounding sphere, without outliers.
    fn inlier_sphere(&self) -> Option<BoundingSphere> {
        self.source
            .inliers()
            .map(|inliers| inliers.sphere)
            .or(self.source.bounding_sphere())
    }

    /// Returns an upper bound on how far the scene extends from the world's origin, or from the
    /// centre of its globe, ignoring outliers. The bound does not depend on which tiles are loaded.
    fn max_distance_from_origin(&self) -> f64 {
        self.inlier_sphere().map_or(0.0, |sphere| {
            let center = self.georeference.to_ecef * sphere.center;
            center.coords.norm() + sphere.radius
        })
    }
}

impl fmt::Debug for Terrain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terrain = f.debug_struct("Terrain");
        terrain.field("mode", &self.mode).finish_non_exhaustive()
    }
}
