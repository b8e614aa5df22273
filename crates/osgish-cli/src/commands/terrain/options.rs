//! The flags that the terrain subcommands share, and the code that sets up a [`Terrain`] from them.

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

/// The number of decimal places shown on a terminal when the coordinates are degrees. A millionth
/// of a degree is about 10 cm.
const DEGREE_DECIMALS: usize = 6;

/// The flags of the four terrain subcommands and of `distance`.
#[derive(Args)]
pub(super) struct TerrainFlags {
    #[command(flatten)]
    pub(super) common: CommonFlags,

    /// Use longitude, latitude and height for input and output. The scene must be georeferenced
    #[arg(long)]
    lonlat: bool,

    /// Use map coordinates for input and output, such as easting, northing and elevation. For a
    /// photogrammetry survey, these include the offset of the survey's origin
    #[arg(long, conflicts_with = "lonlat")]
    map: bool,

    #[command(flatten)]
    run: RunFlags,
}

/// The flags that `sight` and `viewshed` share.
#[derive(Args)]
pub(super) struct SightFlags {
    /// The observer's height above the ground, in the unit of z [default: 2 m, unless the observer
    /// has its own z]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    pub(super) observer: Option<f64>,

    /// The target's height above the ground, in the unit of z [default: 0, unless the target has
    /// its own z]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    pub(super) target: Option<f64>,

    /// The coefficient of atmospheric refraction. gdal_viewshed's -cc equals 1 - K [default: 1/7 on
    /// the Earth, otherwise 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    refraction: Option<f64>,

    /// Ignore the planet's curvature. This is the same as --refraction 1
    #[arg(long, conflicts_with = "refraction")]
    flat: bool,
}

/// The terrain settings that only some subcommands have, in addition to [`TerrainFlags`].
#[derive(Default)]
pub(super) struct TerrainSetup<'a> {
    /// The input table's name, and the kind of coordinates that its header declares.
    pub(super) header: Option<(&'a Path, Coordinates)>,
    pub(super) sight: Option<&'a SightFlags>,
    /// Whether to load all the linked files at once, instead of paging them.
    pub(super) needs_whole_scene: bool,
}

impl TerrainFlags {
    pub(super) fn start_threads(&self) -> Result<()> {
        self.run.start_threads()
    }

    /// Opens the scene, calls `work` with its terrain, and then prints the `--timing` line.
    pub(super) fn with_terrain(
        &self,
        files: &CheckedFiles<'_>,
        setup: TerrainSetup<'_>,
        progress_label: &'static str,
        work: impl FnOnce(&World, &Terrain<'_>, BatchProgress, &mut Timing) -> Result<()>,
    ) -> Result<()> {
        let mut timing = Timing::with_cpu_time();
        let world = timed(&mut timing.load, || {
            if setup.needs_whole_scene {
                files.open_whole()
            } else {
                files.open(LocalUp::Scene)
            }
        })?;
        if self.run.timing {
            world.build_bvhs(&mut timing);
        }

        let mut terrain = self.apply_coordinates(world.terrain(), setup.header)?;
        let scene_name = self.common.source.name();
        for warning in terrain.warnings() {
            terminal::print_message(format_args!("warning: {scene_name}: {warning}"));
        }
        if let Some(sight) = setup.sight {
            terrain = sight.apply_refraction(terrain, &scene_name)?;
        }

        let progress = BatchProgress::new(progress_label);
        let advance = progress.callback();
        let terrain = terrain.with_progress(&advance);
        work(&world, &terrain, progress, &mut timing)?;

        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }

    /// Selects the coordinates for input and output.
    ///
    /// The order of precedence is `--lonlat`, then the table's header, then `--map`.
    fn apply_coordinates<'a>(
        &self,
        terrain: Terrain<'a>,
        header: Option<(&Path, Coordinates)>,
    ) -> Result<Terrain<'a>> {
        if self.lonlat {
            return Ok(terrain.with_lonlat()?);
        }
        if let Some((table_name, coordinates)) = header
            && coordinates != Coordinates::Scene
        {
            return terrain
                .with_coordinates(coordinates)
                .map_err(|error| CliError::Row {
                    location: format!("{}: the header", table_name.display()),
                    error: error.into(),
                });
        }
        if self.map {
            return Ok(terrain.with_coordinates(Coordinates::Map)?);
        }
        Ok(terrain)
    }
}

impl SightFlags {
    /// Applies `--flat` or `--refraction`, and warns if `--refraction` has no effect on this scene.
    fn apply_refraction<'a>(&self, terrain: Terrain<'a>, scene_name: &str) -> Result<Terrain<'a>> {
        if self.flat {
            // A coefficient of 1 cancels the curvature exactly.
            return Ok(terrain.with_refraction(1.0)?);
        }
        let Some(coefficient) = self.refraction else {
            return Ok(terrain);
        };

        let terrain = terrain.with_refraction(coefficient)?;
        if terrain.refraction().is_none() {
            terminal::print_message(format_args!(
                "warning: {scene_name}: the scene has no georeference, so it is treated as flat \
                 and --refraction does nothing"
            ));
        }
        Ok(terrain)
    }
}

/// Warns if the user has probably forgotten `--lonlat`.
///
/// Without that flag, x and y are metres from the centre of an elevation grid, even if the grid's
/// file uses degrees. The warning appears if every position would lie within the grid when taken as
/// a longitude and latitude.
pub(super) fn warn_if_likely_lonlat(
    terrain: &Terrain<'_>,
    positions: impl IntoIterator<Item = Point2<f64>>,
) {
    if positions
        .into_iter()
        .all(|position| terrain.is_likely_lonlat(position))
    {
        terminal::print_message(
            "warning: x,y are taken as metres from the grid's centre, but look like its longitude \
             and latitude; to give degrees, use --lonlat",
        );
    }
}

/// Starts a table of results. On a terminal, degrees get more decimal places than other units.
pub(super) fn start_table<'a>(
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
