//! `osgish height`: finds the ground at each point of a table.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::io::{Records, read_points};
use osgish::terrain::{Answer, Position, Surface, Terrain};
use osgish::{BoundingBox, Point2};

use super::options::TerrainFlags;
use super::rows::{self, RowCommand};
use crate::error::{Result, RowError};
use crate::output::table::Cell;
use crate::scene::world::World;

#[derive(Args)]
pub(crate) struct Height {
    /// A CSV file with one point per row, or - for standard input. A row of x,y finds the highest
    /// surface, and a row of x,y,z finds the first surface at or below the point. A header may name
    /// the columns lon,lat or easting,northing. Extra columns are copied to the output
    #[arg(long, value_name = "FILE")]
    points: PathBuf,

    #[command(flatten)]
    options: TerrainFlags,
}

impl Height {
    pub(crate) fn run(self) -> Result<()> {
        rows::run(&self, &self.options, &self.points)
    }
}

impl RowCommand for Height {
    type Query = Position;
    type Answer = Answer;

    const COLUMNS: &str = "point,x,y,z,above,nx,ny,nz,path";
    const PROGRESS_LABEL: &str = "finding the ground";
    const HIT_LABEL: &str = "with ground";
    const REPORTS_HOLES: bool = false;

    fn read(reader: Box<dyn Read>, name: &Path) -> Records<'static, Position> {
        read_points(reader, name)
    }

    fn check(terrain: &Terrain<'_>, position: Position) -> Result<(), RowError> {
        Ok(terrain.check(position)?)
    }

    fn start_xy(position: Position) -> Point2<f64> {
        position.place()
    }

    fn run_queries(
        &self,
        _: &World,
        terrain: &Terrain<'_>,
        positions: &[Position],
    ) -> Result<Vec<Answer>> {
        Ok(terrain.heights(positions))
    }

    fn is_over_ground(_: Position, answer: &Answer, _: &BoundingBox) -> bool {
        answer.surface().is_some()
    }

    fn cells(position: Position, answer: &Answer) -> impl Iterator<Item = Cell<'_>> {
        let ground = answer.surface();
        let xy = position.place();
        let point = match ground {
            Some(ground) => Cell::xyz(ground.point().coords),
            None => [Cell::Number(xy.x), Cell::Number(xy.y), Cell::Empty],
        };
        // `above` is the position's height above the ground. A position without a z counts as
        // infinitely high, so its `above` cell is left empty.
        let above = ground
            .map(Surface::distance)
            .filter(|above| above.is_finite());

        point
            .into_iter()
            .chain([above.map_or(Cell::Empty, Cell::Number)])
            .chain(Cell::xyz(ground.map(|ground| *ground.normal())))
            .chain([Cell::Text(ground.map_or("", Surface::path_names))])
    }
}
