use std::io::{self, IsTerminal};

use clap::Args;
use osgish::terrain::{Lookout, Position, Visibility};

use super::options::{self, SightFlags, TerrainFlags, TerrainSetup};
use crate::args::values::{has_extension, parse_position, path_with_extension};
use crate::error::Result;
use crate::scene::files::CheckedFiles;
use crate::terminal;
use crate::timing::timed;

#[derive(Args)]
#[command(mut_arg("output", |output| {
    let help = "A grid of 1 (seen), 0 (hidden) and no-data as .tif or .asc, or a shaded map as .png";
    let output = output.value_parser(path_with_extension(&["tif", "tiff", "asc", "png"]));
    output.required(true).help(help)
}))]
pub(crate) struct Viewshed {
    /// The observer's position. With a Z the eye is at that point; if --observer is given too, the
    /// eye is that far above the ground there
    #[arg(long, value_name = "X,Y[,Z]", value_parser = parse_position, allow_hyphen_values = true)]
    from: Position,

    #[command(flatten)]
    sight: SightFlags,

    /// The maximum distance, measured on the ground [default: as far as there is ground]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    /// The size of a cell, on the ground [default: an elevation grid's own cells, or else up to 1000 across]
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
        self.options.run(&files, setup, "looking", |world, terrain, progress, timing| {
            let viewshed = timed(&mut timing.query, || terrain.viewshed(&self.lookout()))?;
            drop(progress);
options::warn_of_degrees(terrain, [self.from.place()]);
            if has_extension(file, "png") {
                osgish::render::plot_viewshed(&viewshed, world.scene(), file)?;
            } else {
                terminal::print_warnings(&osgish::io::write_viewshed(&viewshed, world.scene(), file)?);
            }

            let [columns, rows] = viewshed.raster().size();
            let [seen, hidden] =
                [Visibility::Seen, Visibility::Hidden].map(|it| viewshed.count(it));
            (timing.segments, timing.hits) = (seen + hidden, hidden);
            if let Some(height) = viewshed.eye_height().filter(|&height| height < 0.0 && seen == 0) {
                terminal::print_message(format_args!(
                    "warning: the eye is {} under the ground; for a height above it, use --observer",
                    osgish_render::internal::format_number(-height)
                ));
            }
            let doubtful = viewshed.doubtful_count();
            if doubtful > 0 {
                terminal::print_message(format_args!(
                    "warning: a missing file could change {doubtful} cells; a .png shows which"
                ));
            }
            if io::stderr().is_terminal() {
                terminal::print_message(format_args!(
                    "{columns} × {rows} cells, seen: {seen}, hidden: {hidden}"
                ));
            }
            Ok(())
        })
    }

    fn lookout(&self) -> Lookout {
        type Setter = fn(Lookout, f64) -> Lookout;
        let measures: [(_, Setter); 5] = [
            (self.from.z(), Lookout::with_z),
            (self.sight.observer, Lookout::with_height),
            (self.sight.target, Lookout::with_target_height),
            (self.radius, Lookout::with_radius),
            (self.cell, Lookout::with_cell_size),
        ];
        let mut lookout = Lookout::new(self.from.place());
        for (value, set) in measures {
            if let Some(value) = value {
                lookout = set(lookout, value);
            }
        }
        lookout
    }
}
