//! The four terrain answers, and what they have in common.

mod height;
mod sight;
mod slice;
mod viewshed;

use std::io::Read;
use std::path::Path;

use clap::Args;
use osgish::LocalUp;
use osgish::io::{Record, Records};
use osgish::terrain::{Answer, Terrain, TerrainError};

pub(crate) use height::Height;
pub(crate) use sight::Sight;
pub(crate) use slice::Slice;
pub(crate) use viewshed::Viewshed;

use crate::arguments::{Common, Work};
use crate::batch::RowBatch;
use crate::failure::{Failure, Result};
use crate::files::Files;
use crate::input::TableInput;
use crate::output::Output;
use crate::table::{Cell, Excerpt, MISSING, Table};
use crate::terminal::Progress;
use crate::timing::{Timing, timed};
use crate::world::World;

/// On a terminal. The last is about 10 cm.
const DEGREE_DECIMALS: usize = 6;

#[derive(Args)]
struct Options {
    #[command(flatten)]
    common: Common,

    /// Take and give longitude, latitude and height, on a globe or a grid in degrees
    #[arg(long)]
    lonlat: bool,

    #[command(flatten)]
    work: Work,
}

/// A question that is a row of a table, and gets a row in answer.
trait Question: Copy + Send + Sync {
    /// The first is that of the row's number.
    const COLUMNS: &str;
    /// What the summary calls the rows that have a surface.
    const FOUND: &str;

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Self>;

    fn check(self, terrain: &Terrain<'_>) -> Result<(), TerrainError>;

    fn ask(terrain: &Terrain<'_>, all: &[Self]) -> Vec<Answer>;

    /// Those after the row's number.
    fn cells(answer: &Answer) -> impl Iterator<Item = Cell<'_>>;
}

impl Options {
    /// Opens the scene, and has `work` ask it.
    fn run(
        &self,
        files: &Files<'_>,
        doing: &'static str,
        work: impl FnOnce(&World, &Terrain<'_>, Progress, &mut Timing) -> Result<()>,
    ) -> Result<()> {
        self.work.start_threads()?;
        let mut timing = Timing::with_processor_time();
        let world = timed(&mut timing.load, || files.open(LocalUp::Scene))?;
        if self.work.timing {
            world.prepare(&mut timing);
        }
        let progress = Progress::new(doing);
        let advance = progress.advancer();
        let mut terrain = world.terrain().with_progress(&advance);
        if self.lonlat {
            terrain = terrain.with_lonlat()?;
        }
        work(&world, &terrain, progress, &mut timing)?;
        if self.work.timing {
            timing.report(&world);
        }
        Ok(())
    }

    fn table<'a>(
        &self,
        output: Output,
        header: impl Iterator<Item = &'a str>,
        excerpt: Excerpt,
    ) -> Table {
        let table = Table::new(output, header, excerpt);
        if self.lonlat {
            table.with_decimals(DEGREE_DECIMALS)
        } else {
            table
        }
    }

    /// Answers each row of a table.
    fn run_rows<Q: Question>(&self, doing: &'static str, table: &Path) -> Result<()> {
        let files = Files::check(&self.common, Some(table), &[])?;
        let input = TableInput::open(table)?;
        let output = Output::create(self.common.output())?;
        self.run(&files, doing, |world, terrain, progress, timing| {
            let name = input.name;
            let (source, share_read) = input.metered();
            let records = Q::read(source, name);
            let missing = world.names_files().then_some(MISSING);
            let further = records.further_names().iter().map(String::as_str);
            let header = Q::COLUMNS.split(',').chain(missing).chain(further);
            let mut table = self.table(output, header, Excerpt::First);
            let noun = Q::COLUMNS.split(',').next().unwrap_or_default();

            let push = |batch: &mut RowBatch<Q>, record: Record<Q>| {
                let (question, row) = (*record.value(), batch.first + batch.questions.len());
                question.check(terrain).map_err(|error| Failure::Row {
                    place: format!("{}: {noun} {row}", name.display()),
                    error,
                })?;
                batch.push(question, record.further());
                Ok(())
            };
            let answer = |batch: &RowBatch<Q>| {
                progress.next_reaches(share_read());
                let answers = timed(&mut timing.query, || Q::ask(terrain, &batch.questions));
                timing.hits += answers.iter().filter_map(Answer::surface).count();
                table.rows(answers.len(), |run, rows| {
                    for (row, answer) in run.map(|row| (row, &answers[row])) {
                        let missing = missing.map(|_| Cell::File(answer.missing()));
                        let own = [Cell::Count(batch.first + row)].into_iter();
                        let further = batch.further(row).map(Cell::Copied);
                        rows.push(own.chain(Q::cells(answer)).chain(missing).chain(further));
                    }
                })
            };
            let count = RowBatch::for_each(world, terrain.batch_len(), records, push, answer)?;
            timing.segments = count;
            drop(progress);
            table.finish(&format!("{noun}s: {count}, {}: {}", Q::FOUND, timing.hits))
        })
    }
}
