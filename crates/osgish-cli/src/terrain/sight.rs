use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::LineSegment;
use osgish::io::{Records, read_sight_lines};
use osgish::terrain::{Answer, Surface, Terrain, TerrainError};

use super::{Options, Question};
use crate::failure::Result;
use crate::table::Cell;

#[derive(Args)]
pub(crate) struct Sight {
    /// CSV with an observer and a target to a row, x0,y0,z0,x1,y1,z1; or - for standard input.
    /// Further columns are copied
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,

    #[command(flatten)]
    options: Options,
}

impl Sight {
    pub(crate) fn run(self) -> Result<()> {
        (self.options).run_rows::<LineSegment>("looking", &self.segments)
    }
}

impl Question for LineSegment {
    const COLUMNS: &str = "segment,visible,x,y,z,path";
    const FOUND: &str = "hidden";

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Self> {
        read_sight_lines(source, name)
    }

    fn check(self, terrain: &Terrain<'_>) -> Result<(), TerrainError> {
        terrain.check(self.start).and(terrain.check(self.end))
    }

    fn ask(terrain: &Terrain<'_>, all: &[Self]) -> Vec<Answer> {
        terrain.sights(all)
    }

    fn cells(answer: &Answer) -> impl Iterator<Item = Cell<'_>> {
        let obstacle = answer.surface();
        ([Cell::Count(obstacle.is_none().into())].into_iter())
            .chain(Cell::xyz(obstacle.map(|it| it.point().coords)))
            .chain([Cell::Text(obstacle.map_or("", Surface::path_names))])
    }
}
