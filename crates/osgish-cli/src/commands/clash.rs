//! `osgish clash`: lists the pairs of drawables of two scenes that touch or come near each other.

use clap::Args;
use osgish::{Clash, Hit, NodePath, Query};

use crate::args::values::parse_finite;
use crate::args::{CommonFlags, RunFlags, WHOLE_SCENE_MEMORY_HELP};
use crate::error::{CliError, Result};
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN, Table};
use crate::scene::files::CheckedFiles;
use crate::scene::world::World;
use crate::terminal;
use crate::timing::{Timing, timed};

const HEADER: &str = "path0,path1,distance,x0,y0,z0,x1,y1,z1";

#[derive(Args)]
#[command(
    override_usage = "osgish clash [OPTIONS] <A> <B>",
    mut_arg("scene", |arg| {
        arg.help(
            "The two scenes A and B: files, photogrammetry surveys' folders, demo:hills, \
             demo:town, or - for standard input. Name one scene twice to test its drawables \
             against each other",
        )
    }),
    mut_arg("memory", |arg| arg.help(WHOLE_SCENE_MEMORY_HELP)),
)]
pub(crate) struct Clashes {
    #[command(flatten)]
    common: CommonFlags,

    /// Also list the pairs that are at most this far apart
    #[arg(
        long,
        value_name = "D",
        value_parser = parse_distance,
        default_value = "0",
        allow_hyphen_values = true,
    )]
    within: f64,

    #[command(flatten)]
    run: RunFlags,
}

impl Clashes {
    pub(crate) fn run(mut self) -> Result<()> {
        let scene_count = self.common.source.paths().len();
        if scene_count != 2 {
            return Err(CliError::Usage(format!(
                "clash needs two scenes, A and B, but got {scene_count}"
            )));
        }
        self.common.source.check_stdin(None)?;
        self.common.source.remove_repeat();

        let files = CheckedFiles::check(&self.common, None, &[])?;
        self.run.start_threads()?;
        let output = Output::create(self.common.output())?;
        let mut timing = Timing::with_cpu_time();
        let world = timed(&mut timing.load, || files.open_whole())?;
        if self.within > 0.0 && !world.terrain().is_true_to_scale() {
            return Err(CliError::NotToScale(self.common.source.name()));
        }
        if self.run.timing {
            world.build_bvhs(&mut timing);
        }

        let progress = terminal::progress("finding clashes", None);
        let clashes = timed(&mut timing.query, || {
            let [first, second] = [0, 1].map(|index| self.query(&world, index));
            first.clashes(&second, self.within)
        });
        drop(progress);
        timing.hits = clashes.len();

        self.print(&world, &clashes, output)?;
        if let Some(file) = world.missing_files().first() {
            terminal::print_message(format_args!(
                "warning: pairs may be missing, because linked files such as {} are not loaded",
                file.display()
            ));
        }
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }

    /// Returns whether A and B are two files, which are merged as the children of one root.
    fn is_merged(&self) -> bool {
        self.common.source.paths().len() > 1
    }

    /// Returns the query for scene A (index 0) or scene B (index 1).
    fn query<'a>(&self, world: &'a World, index: usize) -> Query<'a> {
        match world.scene().root_node().child(index) {
            Some(file) if self.is_merged() => world.query().with_subgraph(file.id()),
            _ => world.query(),
        }
    }

    fn print(&self, world: &World, clashes: &[Clash], output: Output) -> Result<()> {
        let scene = world.scene();
        // The column says which file a path is in, so leave out the root and the file's node.
        let skipped_nodes = if self.is_merged() { 2 } else { 0 };
        let path_names = |hit: &Hit| {
            let path = hit
                .path(scene)
                .expect("the scene has not been edited since the query");
            let path = NodePath::new(path.nodes().skip(skipped_nodes));
            path.display(scene).to_string()
        };

        let missing_files = world.has_linked_files().then(|| world.missing_files());
        let header = HEADER
            .split(',')
            .chain(missing_files.map(|_| MISSING_COLUMN));
        let mut table = Table::new(output, header, Excerpt::First);
        table.write_rows(clashes.len(), |indices, rows| {
            for clash in &clashes[indices] {
                let hits = [clash.hit(), clash.other_hit()];
                let paths = hits.map(path_names);
                let points = hits.map(Hit::world_point);
                let missing = missing_files
                    .map(|files| points.iter().find_map(|&point| files.near(point, 0.0)));
                let missing_cell = missing
                    .as_ref()
                    .map(|file| Cell::File(file.as_ref().map(|file| file.as_path())));
                let cells = (paths.iter().map(|path| Cell::Text(path)))
                    .chain([Cell::Number(clash.distance())])
                    .chain(points.iter().flat_map(|point| Cell::xyz(point.coords)))
                    .chain(missing_cell);
                rows.push(cells);
            }
        })?;

        let touching = clashes.iter().filter(|clash| clash.distance() == 0.0);
        table.finish(&format!(
            "pairs: {}, touching: {}",
            clashes.len(),
            touching.count()
        ))
    }
}

fn parse_distance(text: &str) -> Result<f64, &'static str> {
    let distance = parse_finite(text).ok().filter(|&distance| distance >= 0.0);
    distance.ok_or("expected a finite distance of 0 or more, such as 0.05")
}
