//! Heights, sight lines, profiles and viewsheds. Start at [`Terrain`].

// `height`, `sight`, `slice` and `viewshed` each answer one kind of query. They read elevation grids
// through `grid`, and cast segments at everything else through `search`. `georeference` says where
// the scene is, `chart` converts coordinates, and `metric` measures true lengths.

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
use coordinates::Chart;
use georeference::Georeference;
use grid::Grids;
use metric::Metric;

/// An observer whose height is not given has the eye this far above the ground.
const DEFAULT_EYE_METRES: f64 = 2.0;

/// No air bends light by more than this many times the planet's curvature.
const MAX_REFRACTION: f64 = 100.0;

/// A sight line takes the memory of this many plain questions, since each of its ends has one too.
const QUESTIONS_PER_SIGHT: usize = 3;

/// A batch of this size keeps a thread busy, and takes little memory.
const QUESTIONS_PER_THREAD: usize = 1 << 13;

/// What a batch may take of a limited memory. The parts are needed only a few at a time.
const BATCH_SHARE: f64 = 0.75;

/// How high the ground is, what can be seen, and the profile between two places: of a scene, from
/// [`Query::terrain`], or of a world larger than memory, from `io::Pager::terrain`. Both give the same bits.
///
/// Up is +z, or the ellipsoid's on a globe. The scene's [`CoordinateSystem`](osgish_core::CoordinateSystem)
/// gives the units, the projection and the planet's curvature; check the [`warnings`](Self::warnings)
/// for what had to be assumed. Every answer uses all the threads of the current rayon
/// pool, and says if a file that it needed is missing.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_intersect::terrain::{Position};
/// # use osgish_intersect::{LineSegment, Query};
/// let scene = Scene::with_root(Shape::cuboid([5.0, 5.0, 2.0]).build()?);
/// let terrain = Query::new(&scene).terrain();
///
/// let answers = terrain.heights(&[Position::from([1.0, 1.0]), Position::from([9.0, 1.0])]);
/// let roof = answers[0].surface().expect("there is ground").point();
/// assert_eq!((roof.z, answers[1].surface()), (2.0, None));
///
/// let obstacles = terrain.sights(&[LineSegment::new([9.0, 9.0, 3.0], roof)]);
/// assert_eq!(obstacles[0].surface(), None); // the roof does not hide a point of its own
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[doc(alias = "osgSim")]
#[must_use]
pub struct Terrain<'a> {
    world: Box<dyn TileSource + 'a>,
    grids: Grids,
    /// Around the triangles that are not outliers, and around the cells of grids.
    bounds: Option<BoundingBox>,
    georeference: Georeference,
    metric: Metric,
    coordinates: Coordinates,
    chart: Chart,
    /// `None` for the planet's usual coefficient.
    refraction: Option<f64>,
    progress: Progress<'a>,
}

type Progress<'a> = &'a (dyn Fn(f64) + Sync);

impl<'a> Query<'a> {
    /// The terrain answers for what this query sees. It looks at every node once, so keep it.
    pub fn terrain(&self) -> Terrain<'a> {
        Terrain::from_source(InMemory::new(self.clone()))
    }
}

impl<'a> Terrain<'a> {
    #[doc(hidden)]
    pub fn from_source(world: impl TileSource + 'a) -> Self {
        let top = world.root_tile();
        let grids = Grids::find(&top);
        let bounds = grids.widen(
            world
                .inliers()
                .map(|inliers| inliers.bounds)
                .or(world.bounding_box()),
        );
        let georeference = Georeference::new(&top, bounds);
        let mut terrain = Self {
            grids,
            bounds,
            metric: Metric::new(&georeference, bounds),
            coordinates: Coordinates::Scene,
            chart: georeference.scene_chart(),
            georeference,
            refraction: None,
            world: Box::new(world),
            progress: &|_| {},
        };
        terrain.close_seam();
        terrain
    }

    /// Sets what x, y and z are in every question and answer.
    ///
    /// Heights above the ground stay in the unit of z. Level distances stay lengths on the ground,
    /// in the unit of the scene's x and y, or in metres if those are degrees.
    ///
    /// # Errors
    /// For [`Coordinates::LonLat`], if the scene has no georeference or its projection is not
    /// supported. For [`Coordinates::Map`], if it is a globe.
    pub fn with_coordinates(mut self, coordinates: Coordinates) -> Result<Self, TerrainError> {
        let top = self.world.root_tile();
        let bounds = self.bounds;
        self.grids = Grids::find(&top);
        self.georeference = match coordinates {
            Coordinates::LonLat => self.georeference.for_lonlat(top.scene(), bounds),
            _ => Georeference::new(&top, bounds),
        };
        self.metric = Metric::new(&self.georeference, bounds);
        self.chart = self.georeference.chart(coordinates)?;
        self.coordinates = coordinates;
        self.close_seam();
        Ok(self)
    }

    /// Makes x and y longitude and latitude in degrees, and z the height, in every question and
    /// answer. It is short for [`with_coordinates`](Self::with_coordinates).
    ///
    /// # Errors
    /// If the scene has no georeference, or its projection is not supported. Unlike
    /// [`LocalUp::Scene`](crate::LocalUp::Scene), this also finds a globe that is not the root but
    /// has only plain groups above it.
    pub fn with_lonlat(self) -> Result<Self, TerrainError> {
        self.with_coordinates(Coordinates::LonLat)
    }

    /// Sets the coefficient of refraction `K` for sight lines and viewsheds.
    ///
    /// On a map, ground at a distance `d` from the eye counts as `(1 − K) d² / 2R` lower, where `R`
    /// is the ellipsoid's semi-major axis. So 1 makes the planet flat. A globe curves by itself, and
    /// gets only the refraction. The default is 1/7 on the Earth, and 0 on any other planet.
    ///
    /// # Errors
    /// Unless it is between −100 and 100.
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

    /// Has `advance` told of each further share of a call that is done. They add up to 1.
    pub fn with_progress(self, advance: &'a (impl Fn(f64) + Sync)) -> Self {
        Self {
            progress: advance,
            ..self
        }
    }

    /// Returns what x, y and z are.
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Returns the coefficient of refraction, or `None` if the scene is on no planet and so is flat.
    pub fn refraction(&self) -> Option<f64> {
        let default = self.metric.default_refraction()?;
        Some(self.refraction.unwrap_or(default))
    }

    /// Returns what had to be assumed about the scene's coordinate system.
    pub fn warnings(&self) -> Vec<TerrainWarning> {
        let mut warnings = self.georeference.warnings(self.coordinates);
        if self.grids.has_meshes && self.seam_period().is_some() {
            let cause = "the scene goes over half way around the planet, and a line that crosses \
                         the seam of its map does not meet the meshes beyond that";
            warnings.push(TerrainWarning::CoordinateSystem {
                cause: cause.into(),
            });
        }
        warnings
    }

    /// Returns whether the scene has a grid with cells of no data, which an answer can
    /// [meet](Answer::meets_hole).
    pub fn has_holes(&self) -> bool {
        self.grids.has_holes()
    }

    /// Returns the box around the corners of the scene's bounding box, in the terrain's coordinates.
    pub fn extent(&self) -> Option<BoundingBox> {
        let BoundingBox { min, max } = self.bounds?;
        let corner =
            |index: usize| Point3::from([0, 1, 2].map(|axis| [min, max][index >> axis & 1][axis]));
        BoundingBox::around((0..8).map(|index| self.chart.position_of(corner(index))))
    }

    /// Returns whether a place in the scene's own metres would be within a grid in degrees as a
    /// longitude and latitude too. Its asker has then probably meant those.
    pub fn is_likely_lonlat(&self, place: Point2<f64>) -> bool {
        let frame = self.georeference.frame;
        let is_in_metres = frame.is_in_degrees && frame.scale.x != 1.0;
        let foot = Chart::Map(frame).plumb_at(place).foot.xy();
        let is_within = |bounds: BoundingBox| bounds.min.xy() <= foot && foot <= bounds.max.xy();
        self.coordinates == Coordinates::Scene && is_in_metres && self.bounds.is_some_and(is_within)
    }

    /// How many questions to ask at once. A pager reads a tile once for each call, so that is as many
    /// as its memory holds.
    pub fn batch_len(&self) -> usize {
        let enough = QUESTIONS_PER_THREAD * rayon::current_num_threads();
        let fitting = |bytes| (bytes as f64 * BATCH_SHARE) as usize / BYTES_PER_QUERY;
        let len = self.world.memory_budget().map_or(enough, fitting);
        len.clamp(QUESTIONS_PER_THREAD, u32::MAX as usize)
    }

    /// Returns how many sight lines to ask at once. Each takes more memory than another question.
    pub fn sight_batch_len(&self) -> usize {
        match self.world.memory_budget() {
            Some(_) => self.batch_len() / QUESTIONS_PER_SIGHT,
            None => self.batch_len(),
        }
    }

    /// Says why a position cannot be asked about. A question at such a position finds nothing.
    ///
    /// # Errors
    /// If its latitude is past a pole, or it has no z on a globe whose x and y are the world's.
    pub fn check(&self, position: impl Into<Position>) -> Result<(), TerrainError> {
        self.chart.check(position.into())
    }

    /// The hits of each segment, as [`Query::batch`] finds them. [`HitLimit::Any`] gives the nearest.
    pub fn hits(&self, segments: &[LineSegment], limit: HitLimit) -> Vec<Answer> {
        let lines = segment_query::Plain(&self.chart.segments_in_world(segments));
        self.in_chart(self.search(&lines, segments.len(), limit, 1.0))
    }

    /// Returns the period of x in world units, if the scene is so wide that the
    /// short way between two of its places can cross the seam.
    fn seam_period(&self) -> Option<f64> {
        let period = self.georeference.frame.world_period()?;
        (4.0 * self.bounds?.half_size().x > period).then_some(period)
    }

    fn close_seam(&mut self) {
        if let Some(period) = self.seam_period() {
            self.grids.repeat(period);
        }
    }

    /// Converts the surfaces' points from world space to the terrain's coordinates.
    fn in_chart(&self, mut answers: Vec<Answer>) -> Vec<Answer> {
        let surfaces = answers
            .par_iter_mut()
            .flat_map_iter(|answer| &mut answer.surfaces);
        surfaces.for_each(|surface| surface.point = self.chart.position_of(surface.point));
        answers
    }

    /// Corrects the normals of surfaces that are in world space for the map's scale and units.
    fn with_true_normals(&self, mut answers: Vec<Answer>) -> Vec<Answer> {
        let surfaces = answers
            .par_iter_mut()
            .flat_map_iter(|answer| &mut answer.surfaces);
        surfaces.for_each(|surface| {
            surface.normal = self.metric.true_normal(surface.point.xy(), surface.normal);
        });
        answers
    }

    /// Returns the height of an observer's eye where none is given, in units of z.
    fn eye_height(&self) -> f64 {
        DEFAULT_EYE_METRES / self.metric.height_unit
    }

    /// Returns the world's bounding sphere, without outliers.
    fn sphere(&self) -> Option<BoundingSphere> {
        self.world
            .inliers()
            .map(|inliers| inliers.sphere)
            .or(self.world.bounding_sphere())
    }

    /// How far a world point could be from the origin, whatever is loaded.
    fn size(&self) -> f64 {
        let reach = |center: Point3<f64>, radius| center.coords.norm() + radius;
        self.sphere().map_or(0.0, |it| reach(it.center, it.radius))
    }
}

impl fmt::Debug for Terrain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terrain = f.debug_struct("Terrain");
        terrain.field("chart", &self.chart).finish_non_exhaustive()
    }
}
