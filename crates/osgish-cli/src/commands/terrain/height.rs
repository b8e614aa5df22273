use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::io::{Records, read_points};
use osgish::terrain::{Answer, Position, Surface, Terrain, TerrainError};
use osgish::{BoundingBox, Point2};

use super::options::{SightFlags, TerrainFlags};
use super::rows::{self, RowCommand};
use crate::error::Result;
use crate::output::table::Cell;

#[derive(Args)]
pub(crate) struct Height {
    /// CSV with a point to a row: x,y for the highest surface, or x,y,z for the first at or below
    /// it; or - for standard input. A header may say lon,lat or easting,northing.
    /// Further columns are copied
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

    const COLUMNS: &str = "point,x,y,z,above,nx,ny,nz,path";
    const DOING: &str = "finding the ground";
    const FOUND: &str = "with ground";
    const REPORTS_HOLES: bool = false;

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Position> {
        read_points(source, name)
    }

    fn sight(&self) -> Option<&SightFlags> {
        None
    }

    fn batch_len(terrain: &Terrain<'_>) -> usize {
        terrain.batch_len()
    }

    fn check(terrain: &Terrain<'_>, position: Position) -> Result<(), TerrainError> {
        terrain.check(position)
    }

    fn place(position: Position) -> Point2<f64> {
        position.place()
    }

    fn ask(&self, terrain: &Terrain<'_>, all: &[Position]) -> Result<Vec<Answer>> {
        Ok(terrain.heights(all))
    }

    fn meets_ground(_: Position, answer: &Answer, _: &BoundingBox) -> bool {
        answer.surface().is_some()
    }

    fn cells(position: Position, answer: &Answer) -> impl Iterator<Item = Cell<'_>> {
        let ground = answer.surface();
        let place = position.place();
        let point = match ground {
            Some(ground) => Cell::xyz(ground.point().coords),
            None => [Cell::Number(place.x), Cell::Number(place.y), Cell::Empty],
        };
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
