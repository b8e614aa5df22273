//! Heights, sight lines, profiles and viewsheds. Start at [`Terrain`].

// Each answer has a file, and `search.rs` serves those that are made of segments.

mod answer;
mod chart;
mod error;
mod height;
mod raster;
mod search;
mod sight;
mod slice;
mod viewshed;

use std::fmt;

use nalgebra::Point3;

pub use answer::{Answer, Surface};
pub use error::TerrainError;
pub use height::Position;
pub use raster::Raster;
pub use slice::{Corner, Slice};
pub use viewshed::{Lookout, Viewshed, Visibility};

use crate::parts::{BYTES_PER_QUESTION, Whole, World};
use crate::{HitLimit, LineSegment, Query};
use chart::Chart;

/// A batch of this size keeps a thread busy, and takes little memory.
const QUESTIONS_PER_THREAD: usize = 1 << 13;

/// What a batch may take of a limited memory. The parts are needed only a few at a time.
const BATCH_SHARE: f64 = 0.75;

/// How high the ground is, what can be seen, and the profile between two places: of a scene, from
/// [`Query::terrain`], or of a world larger than memory, from `io::Pager::terrain`. Both give the same bits.
///
/// Up is +z, or the ellipsoid's on a globe. Every answer uses all the threads of the current rayon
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
    world: Box<dyn World + 'a>,
    chart: Chart,
    progress: Progress<'a>,
}

type Progress<'a> = &'a (dyn Fn(f64) + Sync);

impl<'a> Query<'a> {
    /// The terrain answers for what this query sees. It looks at every node once, so keep it.
    pub fn terrain(&self) -> Terrain<'a> {
        Terrain::of(Whole::new(self.clone()))
    }
}

impl<'a> Terrain<'a> {
    #[doc(hidden)]
    pub fn of(world: impl World + 'a) -> Self {
        Self {
            chart: Chart::of(&world.top()),
            world: Box::new(world),
            progress: &|_| {},
        }
    }

    /// Makes x and y longitude and latitude in degrees, and z the height, in every question and
    /// answer. Normals and lengths stay those of the world.
    ///
    /// # Errors
    /// Unless the scene is a grid in degrees or a globe. Unlike [`LocalUp::Scene`](crate::LocalUp::Scene),
    /// this also finds a globe that is not the root but has only plain groups above it.
    pub fn with_lonlat(self) -> Result<Self, TerrainError> {
        let chart = Chart::in_lonlat(self.world.top().scene())?;
        Ok(Self { chart, ..self })
    }

    /// Has `advance` told of each further share of a call that is done. They add up to 1.
    pub fn with_progress(self, advance: &'a (impl Fn(f64) + Sync)) -> Self {
        Self {
            progress: advance,
            ..self
        }
    }

    /// How many questions to ask at once. A pager reads a tile once for each call, so that is as many
    /// as its memory holds.
    pub fn batch_len(&self) -> usize {
        let enough = QUESTIONS_PER_THREAD * rayon::current_num_threads();
        let fitting = |bytes| (bytes as f64 * BATCH_SHARE) as usize / BYTES_PER_QUESTION;
        let len = self.world.memory().map_or(enough, fitting);
        len.clamp(QUESTIONS_PER_THREAD, u32::MAX as usize)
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
        let lines = search::Plain(&self.chart.segments_in_world(segments));
        self.in_chart(self.search(&lines, segments.len(), limit, 1.0))
    }

    fn in_chart(&self, mut answers: Vec<Answer>) -> Vec<Answer> {
        let surfaces = answers.iter_mut().flat_map(|it| &mut it.surfaces);
        surfaces.for_each(|it| it.point = self.chart.position_of(it.point));
        answers
    }

    /// How far a world point could be from the origin, whatever is loaded.
    fn size(&self) -> f64 {
        let reach = |center: Point3<f64>, radius| center.coords.norm() + radius;
        (self.world.sphere()).map_or(0.0, |it| reach(it.center, it.radius))
    }
}

impl fmt::Debug for Terrain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terrain = f.debug_struct("Terrain");
        terrain.field("chart", &self.chart).finish_non_exhaustive()
    }
}
