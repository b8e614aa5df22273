//! `osgish viewshed`: maps the ground that is visible from one position.

use std::io::{self, IsTerminal};

use clap::Args;
use osgish::terrain::{self, Lookout, Position, Visibility};
use osgish_render::internal::format_number;

use super::options::{self, SightFlags, TerrainFlags, TerrainSetup};
use crate::args::values::{has_extension, parse_position, path_with_extension};
use crate::error::Result;
use crate::scene::files::CheckedFiles;
use crate::terminal;
use crate::timing::timed;

#[derive(Args)]
#[command(mut_arg("output", |arg| {
    arg.value_parser(path_with_extension(&["tif", "tiff", "asc", "png"]))
        .required(true)
        .help(
            "The file to write: a .tif or .asc grid of 1 (visible), 0 (hidden) and no-data, or a \
             shaded .png map",
        )
}))]
pub(crate) struct Viewshed {
    /// The observer's position. If you give Z without --observer, the eye is exactly at X,Y,Z. If
    /// you give both, the observer stands on the ground below X,Y,Z
    #[arg(long, value_name = "X,Y[,Z]", value_parser = parse_position, allow_hyphen_values = true)]
    from: Position,

    #[command(flatten)]
    sight: SightFlags,

    /// The maximum distance, measured on the ground [default: as far as there is ground]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    /// The size of a cell, measured on the ground [default: an elevation grid's own cell size,
    /// otherwise a size that gives at most 1000 cells across]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    cell: Option<f64>,

    #[command(flatten)]
    options: TerrainFlags,
}

impl Viewshed {
    pub(crate) fn run(self) -> Result<()> {
        let files = CheckedFiles::check(&self.options.common, None, &[])?;
        let file = self.options.common.output();
        let setup = TerrainSetup {
            sight: Some(&self.sight),
            ..TerrainSetup::default()
        };
        self.options.start_threads()?;

        let label = "computing the viewshed";
        self.options
            .with_terrain(&files, setup, label, |world, terrain, progress, timing| {
                let viewshed = timed(&mut timing.query, || terrain.viewshed(&self.observer()))?;
                drop(progress);
                options::warn_if_likely_lonlat(terrain, [self.from.place()]);

                if has_extension(file, "png") {
                    osgish::render::plot_viewshed(&viewshed, world.scene(), file)?;
                } else {
                    let warnings = osgish::io::write_viewshed(&viewshed, world.scene(), file)?;
                    terminal::print_warnings(&warnings);
                }

                let seen = viewshed.count(Visibility::Seen);
                let hidden = viewshed.count(Visibility::Hidden);
                timing.segments = seen + hidden;
                timing.hits = hidden;
                print_summary(&viewshed, seen, hidden);
                Ok(())
            })
    }

    /// Returns the observer that the flags describe.
    fn observer(&self) -> Lookout {
        let mut observer = Lookout::new(self.from.place());
        if let Some(z) = self.from.z() {
            observer = observer.with_z(z);
        }
        if let Some(height) = self.sight.observer {
            observer = observer.with_height(height);
        }
        if let Some(height) = self.sight.target {
            observer = observer.with_target_height(height);
        }
        if let Some(radius) = self.radius {
            observer = observer.with_radius(radius);
        }
        if let Some(size) = self.cell {
            observer = observer.with_cell_size(size);
        }
        observer
    }
}

/// Prints any warnings about the result. On a terminal, also prints the numbers of `seen` and
/// `hidden` cells.
fn print_summary(viewshed: &terrain::Viewshed, seen: usize, hidden: usize) {
    if let Some(height) = viewshed.eye_height()
        && height < 0.0
        && seen == 0
    {
        terminal::print_message(format_args!(
            "warning: the eye is {} under the ground; use --observer to give a height above \
             the ground",
            format_number(-height)
        ));
    }

    let uncertain = viewshed.doubtful_count();
    if uncertain > 0 {
        terminal::print_message(format_args!(
            "warning: a missing file could change {uncertain} cells; write a .png to see them"
        ));
    }

    if io::stderr().is_terminal() {
        let [columns, rows] = viewshed.raster().size();
        terminal::print_message(format_args!(
            "{columns} × {rows} cells, seen: {seen}, hidden: {hidden}"
        ));
    }
}
