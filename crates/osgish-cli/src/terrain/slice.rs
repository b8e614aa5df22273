use std::path::PathBuf;

use clap::Args;
use osgish::Point2;

use super::Options;
use crate::arguments::{ending_in, parse_point};
use crate::failure::Result;
use crate::output::Output;
use crate::table::{Cell, Excerpt, MISSING, Table};
use crate::timing::timed;

const COLUMNS: [&str; 4] = ["distance", "x", "y", "z"];

#[derive(Args)]
pub(crate) struct Slice {
    /// Where it starts
    #[arg(long, value_name = "X,Y", value_parser = parse_point::<2>, allow_hyphen_values = true)]
    from: Point2<f64>,

    /// Where it ends
    #[arg(long, value_name = "X,Y", value_parser = parse_point::<2>, allow_hyphen_values = true)]
    to: Point2<f64>,

    /// Draw it too, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = ending_in(&["png", "svg"]))]
    plot: Option<PathBuf>,

    #[command(flatten)]
    options: Options,
}

impl Slice {
    pub(crate) fn run(self) -> Result<()> {
        let (common, plot) = (&self.options.common, self.plot.as_deref());
        common.check_files(None, [plot])?;
        let output = Output::create(common.output())?;
        (self.options).run("cutting", |world, terrain, progress, timing| {
            let slice = timed(&mut timing.query, || terrain.slice(self.from, self.to))?;
            drop(progress);
            if let Some(plot) = plot {
                osgish::render::plot_slice(&slice, plot)?;
            }
            let missing = world.names_files().then_some(MISSING);
            let header = COLUMNS.into_iter().chain(missing);
            let mut table = Table::new(output, header, Excerpt::EvenlySpread);
            for corner in slice.corners() {
                let cells = ([Cell::Number(corner.distance())].into_iter())
                    .chain(Cell::xyz(corner.point().map(|it| it.coords)))
                    .chain(missing.map(|_| Cell::File(corner.missing())));
                table.row(cells)?;
            }
            let corners = slice.corners().filter_map(|it| it.point()).count();
            (timing.segments, timing.hits) = (1, corners);
            table.finish(&format!(
                "corners: {corners}, length: {:.1}",
                slice.length()
            ))
        })
    }
}
