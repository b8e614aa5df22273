//! `osgish slice`: computes the elevation profile between two positions.

use std::iter;
use std::path::PathBuf;

use clap::Args;
use osgish::Point2;

use super::options::{self, TerrainFlags, TerrainSetup};
use crate::args::values::{PLOT_EXTENSIONS, has_extension, parse_point, path_with_extension};
use crate::error::{CliError, Result};
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN};
use crate::scene::files::CheckedFiles;
use crate::timing::timed;

const COLUMNS: [&str; 4] = ["distance", "x", "y", "z"];

#[derive(Args)]
pub(crate) struct Slice {
    /// The start of the profile
    #[arg(long, value_name = "X,Y", value_parser = parse_point::<2>, allow_hyphen_values = true)]
    from: Point2<f64>,

    /// The end of the profile
    #[arg(long, value_name = "X,Y", value_parser = parse_point::<2>, allow_hyphen_values = true)]
    to: Point2<f64>,

    /// Also plot the profile to this .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = path_with_extension(PLOT_EXTENSIONS))]
    plot: Option<PathBuf>,

    #[command(flatten)]
    options: TerrainFlags,
}

impl Slice {
    pub(crate) fn run(self) -> Result<()> {
        let common = &self.options.common;
        let plot = self.plot.as_deref();
        if PLOT_EXTENSIONS
            .iter()
            .any(|extension| has_extension(common.output(), extension))
        {
            return Err(CliError::Usage(
                "-o writes a table; for a picture, use --plot".into(),
            ));
        }

        let files = CheckedFiles::check(common, None, &[plot])?;
        let output = Output::create(common.output())?;
        self.options.start_threads()?;

        self.options.with_terrain(
            &files,
            TerrainSetup::default(),
            "slicing",
            |world, terrain, progress, timing| {
                let slice = timed(&mut timing.query, || terrain.slice(self.from, self.to))?;
                drop(progress);
                options::warn_if_likely_lonlat(terrain, [self.from, self.to]);
                if let Some(plot) = plot {
                    osgish::render::plot_slice(&slice, plot)?;
                }

                let missing_column = world.has_unloaded_files().then_some(MISSING_COLUMN);
                let header = COLUMNS.into_iter().chain(missing_column).map(str::as_bytes);
                let mut table =
                    options::start_table(terrain, output, header, Excerpt::EvenlySpread);
                for corner in slice.corners() {
                    let cells = iter::once(Cell::Number(corner.distance()))
                        .chain(Cell::xyz(corner.point().map(|point| point.coords)))
                        .chain(missing_column.map(|_| Cell::File(corner.missing())));
                    table.write_row(cells)?;
                }

                // The corners are the vertices of the profile's polyline. The list of corners also
                // has a marker for each gap in the ground. A marker has no position, and is not
                // counted.
                let point_count = slice.corners().filter_map(|corner| corner.point()).count();
                timing.segments = 1;
                timing.hits = point_count;
                table.finish(&format!(
                    "corners: {point_count}, length: {:.1}",
                    slice.length()
                ))
            },
        )
    }
}
