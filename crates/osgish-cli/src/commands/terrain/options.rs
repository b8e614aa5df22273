//! The flags that the terrain commands share, and the terrain that they set up.

use std::path::Path;

use clap::Args;
use osgish::terrain::{Coordinates, Terrain};
use osgish::{LocalUp, Point2};

use crate::args::{CommonFlags, RunFlags};
use crate::error::{CliError, Result};
use crate::output::Output;
use crate::output::table::{Excerpt, Table};
use crate::scene::files::CheckedFiles;
use crate::scene::world::World;
use crate::terminal::{self, BatchProgress};
use crate::timing::{Timing, timed};

/// On a terminal. The last is about 10 cm.
const DEGREE_DECIMALS: usize = 6;

#[derive(Args)]
pub(super) struct TerrainFlags {
    #[command(flatten)]
    pub(super) common: CommonFlags,

    /// Take and give longitude, latitude and height, on any scene that is georeferenced
    #[arg(long)]
    lonlat: bool,

    /// Take and give map coordinates: a survey's easting, northing and elevation, with its origin added
    #[arg(long, conflicts_with = "lonlat")]
    map: bool,

    #[command(flatten)]
    run: RunFlags,
}

/// The flags of the commands that follow sight lines.
#[derive(Args)]
pub(super) struct SightFlags {
    /// The observer's height above the ground, in the unit of z [default: 2 m, or the z that is given]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    pub(super) observer: Option<f64>,

    /// The target's height above the ground, in the unit of z [default: 0, or the z that is given]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    pub(super) target: Option<f64>,

    /// The coefficient of refraction; gdal_viewshed's -cc is 1 - K [default: 1/7 on the Earth, or else 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    refraction: Option<f64>,

    /// Ignore the planet's curvature, as --refraction 1 does
    #[arg(long, conflicts_with = "refraction")]
    flat: bool,
}

/// The settings of a terrain that only some commands have, beside the shared [`TerrainFlags`].
#[derive(Default)]
pub(super) struct TerrainSetup<'a> {
    /// The name of its table, and the coordinates that the header names.
    pub(super) header: Option<(&'a Path, Coordinates)>,
    pub(super) sight: Option<&'a SightFlags>,
}

impl TerrainFlags {
    pub(super) fn start_threads(&self) -> Result<()> {
        self.run.start_threads()
    }

    /// Opens the scene, and has `work` ask it.
    pub(super) fn run(
        &self,
        files: &CheckedFiles<'_>,
        setup: TerrainSetup<'_>,
        doing: &'static str,
        work: impl FnOnce(&World, &Terrain<'_>, BatchProgress, &mut Timing) -> Result<()>,
    ) -> Result<()> {
        let mut timing = Timing::with_processor_time();
        let world = timed(&mut timing.load, || files.open(LocalUp::Scene))?;
        if self.run.timing {
            world.prepare(&mut timing);
        }
        let terrain = self.set_up(world.terrain(), &setup)?;
        let progress = BatchProgress::new(doing);
        let advance = progress.callback();
        work(
            &world,
            &terrain.with_progress(&advance),
            progress,
            &mut timing,
        )?;
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }

    fn set_up<'a>(&self, terrain: Terrain<'a>, setup: &TerrainSetup<'_>) -> Result<Terrain<'a>> {
        let mut terrain = match setup.header {
            _ if self.lonlat => terrain.with_lonlat()?,
            Some((table, coordinates)) if coordinates != Coordinates::Scene => terrain
                .with_coordinates(coordinates)
                .map_err(|error| CliError::Row {
                    place: format!("{}: the header", table.display()),
                    error,
                })?,
            _ if self.map => terrain.with_coordinates(Coordinates::Map)?,
            _ => terrain,
        };
        let scene = self.common.source.name();
        for warning in terrain.warnings() {
            terminal::print_message(format_args!("warning: {scene}: {warning}"));
        }
        match setup.sight {
            Some(SightFlags { flat: true, .. }) => terrain = terrain.with_refraction(1.0)?,
            Some(&SightFlags {
                refraction: Some(coefficient),
                ..
            }) => {
                terrain = terrain.with_refraction(coefficient)?;
                if terrain.refraction().is_none() {
                    terminal::print_message(format_args!(
                        "warning: {scene}: it has no georeference, so it is flat and --refraction does nothing"
                    ));
                }
            }
            _ => {}
        }
        Ok(terrain)
    }
}

/// Warns if all the places are taken as a grid's own metres, but look like its degrees.
pub(super) fn warn_of_degrees(
    terrain: &Terrain<'_>,
    places: impl IntoIterator<Item = Point2<f64>>,
) {
    if places
        .into_iter()
        .all(|place| terrain.is_likely_lonlat(place))
    {
        terminal::print_message(format_args!(
            "warning: x,y are taken as metres from the grid's centre, but look like its longitude \
             and latitude; for those, use --lonlat"
        ));
    }
}

/// Starts a table of answers, which shows a terminal enough decimals for the terrain's coordinates.
pub(super) fn table<'a>(
    terrain: &Terrain<'_>,
    output: Output,
    header: impl Iterator<Item = &'a [u8]>,
    excerpt: Excerpt,
) -> Table {
    let table = Table::new(output, header, excerpt);
    if terrain.coordinates() == Coordinates::LonLat {
        table.with_decimals(DEGREE_DECIMALS)
    } else {
        table
    }
}
