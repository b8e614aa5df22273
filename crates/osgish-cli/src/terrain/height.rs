use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::io::{Records, read_points};
use osgish::terrain::{Answer, Position, Surface, Terrain, TerrainError};

use super::{Options, Question};
use crate::failure::Result;
use crate::table::Cell;

#[derive(Args)]
pub(crate) struct Height {
    /// CSV with a point to a row: x,y for the highest surface, or x,y,z for the first at or below
    /// it; or - for standard input. Further columns are copied
    #[arg(long, value_name = "FILE")]
    points: PathBuf,

    #[command(flatten)]
    options: Options,
}

impl Height {
    pub(crate) fn run(self) -> Result<()> {
        (self.options).run_rows::<Position>("finding the ground", &self.points)
    }
}

impl Question for Position {
    const COLUMNS: &str = "point,x,y,z,above,nx,ny,nz,path";
    const FOUND: &str = "with ground";

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Self> {
        read_points(source, name)
    }

    fn check(self, terrain: &Terrain<'_>) -> Result<(), TerrainError> {
        terrain.check(self)
    }

    fn ask(terrain: &Terrain<'_>, all: &[Self]) -> Vec<Answer> {
        terrain.heights(all)
    }

    fn cells(answer: &Answer) -> impl Iterator<Item = Cell<'_>> {
        let ground = answer.surface();
        let above = ground.map(Surface::distance).filter(|it| it.is_finite());
        (Cell::xyz(ground.map(|it| it.point().coords)).into_iter())
            .chain([above.map_or(Cell::Empty, Cell::Number)])
            .chain(Cell::xyz(ground.map(|it| *it.normal())))
            .chain([Cell::Text(ground.map_or("", Surface::path_names))])
    }
}
