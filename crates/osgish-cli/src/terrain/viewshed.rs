use std::io::{self, IsTerminal};

use clap::Args;
use osgish::Point2;
use osgish::terrain::{Lookout, Visibility};

use super::Options;
use crate::failure::Result;
use crate::files::Files;
use crate::terminal;
use crate::timing::timed;
use crate::values::{ending_in, has_extension, parse_point};

#[derive(Args)]
#[command(mut_arg("output", |output| {
    let help = "A grid of 1 (seen), 0 (hidden) and no-data as .tif or .asc, or a shaded map as .png";
    let output = output.value_parser(ending_in(&["tif", "tiff", "asc", "png"]));
    output.required(true).help(help)
}))]
pub(crate) struct Viewshed {
    /// Where the observer stands
    #[arg(long, value_name = "X,Y", value_parser = parse_point::<2>, allow_hyphen_values = true)]
    from: Point2<f64>,

    /// The eye's height above the ground [default: 2]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    observer: Option<f64>,

    /// The height above the ground of what is looked for [default: 0]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    target: Option<f64>,

    /// How far to look [default: as far as there is ground]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    /// The size of a cell [default: an elevation grid's own cells, or else up to 1000 across]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    cell: Option<f64>,

    #[command(flatten)]
    options: Options,
}

impl Viewshed {
    pub(crate) fn run(self) -> Result<()> {
        let files = Files::check(&self.options.common, None, &[])?;
        let file = self.options.common.output();
        (self.options).run(&files, "looking", |world, terrain, progress, timing| {
            let viewshed = timed(&mut timing.query, || terrain.viewshed(&self.lookout()))?;
            drop(progress);
            if has_extension(file, "png") {
                osgish::render::plot_viewshed(&viewshed, world.scene(), file)?;
            } else {
                terminal::warn(&osgish::io::write_viewshed(&viewshed, world.scene(), file)?);
            }

            let [columns, rows] = viewshed.raster().size();
            let [seen, hidden] =
                [Visibility::Seen, Visibility::Hidden].map(|it| viewshed.count(it));
            (timing.segments, timing.hits) = (seen + hidden, hidden);
            let doubtful = viewshed.doubtful_count();
            if doubtful > 0 {
                terminal::say(format_args!(
                    "warning: a missing file could change {doubtful} cells; a .png shows which"
                ));
            }
            if io::stderr().is_terminal() {
                terminal::say(format_args!(
                    "{columns} × {rows} cells, seen: {seen}, hidden: {hidden}"
                ));
            }
            Ok(())
        })
    }

    fn lookout(&self) -> Lookout {
        type Setter = fn(Lookout, f64) -> Lookout;
        let measures: [(_, Setter); 4] = [
            (self.observer, Lookout::with_height),
            (self.target, Lookout::with_target_height),
            (self.radius, Lookout::with_radius),
            (self.cell, Lookout::with_cell_size),
        ];
        let mut lookout = Lookout::new(self.from);
        for (value, set) in measures {
            if let Some(value) = value {
                lookout = set(lookout, value);
            }
        }
        lookout
    }
}
