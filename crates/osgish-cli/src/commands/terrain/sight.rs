//! `osgish sight`: tests the line of sight from each observer in a table to its target.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::io::{Records, read_sight_lines};
use osgish::terrain::{Answer, SightOptions, Surface, Terrain, Visibility};
use osgish::{BoundingBox, LineSegment, Point2};

use super::options::{SightFlags, TerrainFlags};
use super::rows::{self, RowCommand};
use crate::error::{Result, RowError};
use crate::output::table::Cell;
use crate::scene::world::World;

#[derive(Args)]
pub(crate) struct Sight {
    /// A CSV file with one observer and target per row (x0,y0,z0,x1,y1,z1), or - for standard
    /// input. If the rows are x0,y0,x1,y1, the observer and the target stand on the ground. In a
    /// header, x0,y0 may instead be called lon0,lat0 or easting0,northing0, and likewise x1,y1.
    /// Extra columns are copied to the output
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,

    #[command(flatten)]
    sight: SightFlags,

    #[command(flatten)]
    options: TerrainFlags,
}

impl Sight {
    pub(crate) fn run(self) -> Result<()> {
        rows::run(&self, &self.options, &self.segments)
    }
}

impl RowCommand for Sight {
    type Query = LineSegment;
    type Answer = Answer;

    const COLUMNS: &str = "segment,visible,x,y,z,path";
    const PROGRESS_LABEL: &str = "testing sight lines";
    const HIT_LABEL: &str = "hidden";
    const REPORTS_HOLES: bool = true;

    fn read(reader: Box<dyn Read>, name: &Path) -> Records<'static, LineSegment> {
        read_sight_lines(reader, name)
    }

    fn sight_flags(&self) -> Option<&SightFlags> {
        Some(&self.sight)
    }

    fn batch_len(terrain: &Terrain<'_>) -> usize {
        terrain.sight_batch_len()
    }

    fn check(terrain: &Terrain<'_>, line: LineSegment) -> Result<(), RowError> {
        Ok(terrain.check(line.start).and(terrain.check(line.end))?)
    }

    fn start_xy(line: LineSegment) -> Point2<f64> {
        line.start.xy()
    }

    fn run_queries(
        &self,
        _: &World,
        terrain: &Terrain<'_>,
        lines: &[LineSegment],
    ) -> Result<Vec<Answer>> {
        let mut options = SightOptions::new();
        if let Some(height) = self.sight.observer {
            options = options.with_observer_height(height);
        }
        if let Some(height) = self.sight.target {
            options = options.with_target_height(height);
        }
        Ok(terrain.sights_with(lines, options)?)
    }

    /// Returns whether the line lies over the scene's ground. If no line does, the command warns.
    ///
    /// A line far from the scene is unobstructed, but was probably given in the wrong coordinates.
    /// So an unobstructed line counts as over the ground only if its AABB overlaps the scene's
    /// extent in x and y.
    fn is_over_ground(line: LineSegment, answer: &Answer, extent: &BoundingBox) -> bool {
        let min = line.start.xy().inf(&line.end.xy());
        let max = line.start.xy().sup(&line.end.xy());
        match answer.visibility() {
            Some(Visibility::Seen) => min <= extent.max.xy() && extent.min.xy() <= max,
            visibility => visibility.is_some(),
        }
    }

    fn cells(_: LineSegment, answer: &Answer) -> impl Iterator<Item = Cell<'_>> {
        let visible = match answer.visibility() {
            Some(visibility) => Cell::Count((visibility == Visibility::Seen).into()),
            None => Cell::Empty,
        };
        let obstacle = answer.surface();
        [visible]
            .into_iter()
            .chain(Cell::xyz(obstacle.map(|obstacle| obstacle.point().coords)))
            .chain([Cell::Text(obstacle.map_or("", Surface::path_names))])
    }
}
