//! `osgish distance`: finds the signed distance from each point of a table to the scene.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use osgish::io::{Records, read_points};
use osgish::terrain::{Position, Terrain};
use osgish::{BoundingBox, Point2, Point3, Touch};
use rayon::prelude::*;

use super::options::TerrainFlags;
use super::rows::{self, RowAnswer, RowCommand};
use crate::args::WHOLE_SCENE_MEMORY_HELP;
use crate::error::{CliError, Result, RowError};
use crate::output::table::Cell;
use crate::scene::world::World;

#[derive(Args)]
#[command(mut_arg("memory", |arg| arg.help(WHOLE_SCENE_MEMORY_HELP)))]
pub(crate) struct Distance {
    /// A CSV file with one point per row (x,y,z), or - for standard input. A header may name the
    /// columns lon,lat,height or easting,northing,elevation. Extra columns are copied to the output
    #[arg(long, value_name = "FILE")]
    points: PathBuf,

    #[command(flatten)]
    options: TerrainFlags,
}

/// The result for one point.
pub(super) struct Nearest {
    /// The signed distance and the nearest point, in the table's coordinates.
    found: Option<(f64, Point3<f64>)>,
    path_names: String,
    missing: Option<Arc<PathBuf>>,
}

impl Distance {
    pub(crate) fn run(self) -> Result<()> {
        rows::run(&self, &self.options, &self.points)
    }
}

impl RowCommand for Distance {
    type Query = Position;
    type Answer = Nearest;

    const COLUMNS: &str = "point,distance,x,y,z,path";
    const PROGRESS_LABEL: &str = "measuring distances";
    const HIT_LABEL: &str = "inside";
    const REPORTS_HOLES: bool = false;
    const SURFACE_NOUN: &str = "triangle";
    const NEEDS_WHOLE_SCENE: bool = true;

    fn read(reader: Box<dyn Read>, name: &Path) -> Records<'static, Position> {
        read_points(reader, name)
    }

    fn check(terrain: &Terrain<'_>, position: Position) -> Result<(), RowError> {
        position.z().ok_or(RowError::NoZ)?;
        Ok(terrain.check(position)?)
    }

    fn start_xy(position: Position) -> Point2<f64> {
        position.place()
    }

    fn run_queries(
        &self,
        world: &World,
        terrain: &Terrain<'_>,
        positions: &[Position],
    ) -> Result<Vec<Nearest>> {
        if !terrain.is_true_to_scale() {
            return Err(CliError::NotToScale(self.options.common.source.name()));
        }
        let points: Vec<Point3<f64>> = positions
            .par_iter()
            .map(|&position| terrain.point_to_world(position.into()))
            .collect();
        let touches = world.query().batch_signed_distances(&points);

        let scene = world.scene();
        let missing_files = world.missing_files();
        let describe = |(&point, touch): (&Point3<f64>, &Option<Touch>)| {
            let touch = touch.as_ref();
            let path = touch.and_then(|touch| touch.hit().path(scene));
            let reach = touch.map_or(f64::INFINITY, |touch| touch.distance().abs());
            Nearest {
                found: touch.map(|touch| {
                    let nearest = terrain.point_from_world(touch.hit().world_point());
                    (touch.distance(), nearest)
                }),
                path_names: path.map_or_else(String::new, |path| path.display(scene).to_string()),
                missing: missing_files.near(point, reach),
            }
        };
        Ok(points.par_iter().zip(&touches).map(describe).collect())
    }

    fn is_over_ground(_: Position, answer: &Nearest, _: &BoundingBox) -> bool {
        answer.found.is_some()
    }

    fn cells(_: Position, answer: &Nearest) -> impl Iterator<Item = Cell<'_>> {
        let (distance, point) = answer.found.unzip();
        [distance.map_or(Cell::Empty, Cell::Number)]
            .into_iter()
            .chain(Cell::xyz(point.map(|point| point.coords)))
            .chain([Cell::Text(&answer.path_names)])
    }
}

impl RowAnswer for Nearest {
    fn is_hit(&self) -> bool {
        self.found.is_some_and(|(distance, _)| distance < 0.0)
    }

    fn missing(&self) -> Option<&Path> {
        self.missing.as_deref().map(PathBuf::as_path)
    }

    fn meets_hole(&self) -> bool {
        false
    }
}
