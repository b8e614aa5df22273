//! Runs a command that answers each row of a table with a row.

use std::io::Read;
use std::path::Path;

use osgish::io::{Record, Records};
use osgish::terrain::{Answer, Coordinates, Terrain, TerrainError};
use osgish::{BoundingBox, Point2};
use osgish_render::internal::format_number;

use super::options::{self, Optics, Options, Setup};
use crate::error::{Failure, Result};
use crate::input::TableInput;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING};
use crate::scene::batch::{BLOCK_ROWS, RowBatch};
use crate::scene::files::Files;
use crate::terminal;
use crate::timing::timed;

/// The value in the column `missing` for a line that passes over a hole in a grid.
const NO_DATA: &str = "no data";

/// A command that has a question in each row of its table.
pub(super) trait RowCommand: Sync {
    type Question: Copy + Send + Sync;

    /// The first is that of the row's number.
    const COLUMNS: &str;
    const DOING: &str;
    /// The summary's label for the count of rows that found a surface.
    const FOUND: &str;
    /// Whether a grid's holes give the table the column `missing`.
    const REPORTS_HOLES: bool;

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Self::Question>;

    fn optics(&self) -> Option<&Optics>;

    fn batch_len(terrain: &Terrain<'_>) -> usize;

    fn check(terrain: &Terrain<'_>, question: Self::Question) -> Result<(), TerrainError>;

    /// Returns where a question starts.
    fn place(question: Self::Question) -> Point2<f64>;

    fn ask(&self, terrain: &Terrain<'_>, all: &[Self::Question]) -> Result<Vec<Answer>>;

    /// Returns whether a question has anything to do with the ground of a scene with this extent.
    fn meets_ground(question: Self::Question, answer: &Answer, extent: &BoundingBox) -> bool;

    /// Returns the cells that follow the row's number.
    fn cells(question: Self::Question, answer: &Answer) -> impl Iterator<Item = Cell<'_>>;
}

pub(super) fn run<C: RowCommand>(command: &C, options: &Options, table: &Path) -> Result<()> {
    let files = Files::check(&options.common, Some(table), &[])?;
    options.start_threads()?;
    let input = TableInput::open(table)?;
    let output = Output::create(options.common.output())?;
    let name = input.name;
    let (source, share_read) = input.metered();
    let mut records = C::read(source, name);
    let setup = Setup {
        header: Some((name, records.coordinates())),
        optics: command.optics(),
    };
    options.run(
        &files,
        setup,
        C::DOING,
        |world, terrain, progress, timing| {
            let reports_holes = C::REPORTS_HOLES && terrain.has_holes();
            let missing = (world.names_files() || reports_holes).then_some(MISSING);
            let own_columns = C::COLUMNS.split(',').chain(missing).map(str::as_bytes);
            let header = own_columns.chain(records.further_name_bytes());
            let mut table = options::table(terrain, output, header, Excerpt::First);
            let noun = C::COLUMNS.split(',').next().unwrap_or_default();
            let extent = terrain.extent();
            let mut has_met_ground = false;

            let push = |batch: &mut RowBatch<C::Question>, record: Record<C::Question>| {
                let question = *record.value();
                C::check(terrain, question).map_err(|error| Failure::Row {
                    place: format!(
                        "{}: {noun} {}",
                        name.display(),
                        batch.first + batch.questions.len()
                    ),
                    error,
                })?;
                batch.push(question, record.further_bytes());
                Ok(())
            };
            let answer = |batch: &RowBatch<C::Question>| {
                if batch.first == 0 {
                    let first_block = batch.questions.iter().take(BLOCK_ROWS);
                    options::warn_of_degrees(
                        terrain,
                        first_block.map(|&question| C::place(question)),
                    );
                }
                progress.next_reaches(share_read());
                let answers = timed(&mut timing.query, || command.ask(terrain, &batch.questions))?;
                timing.hits += answers.iter().filter_map(Answer::surface).count();
                has_met_ground |= extent.is_some_and(|extent| {
                    let mut rows = batch.questions.iter().zip(&answers);
                    rows.any(|(&question, answer)| C::meets_ground(question, answer, &extent))
                });
                table.rows(answers.len(), |run, rows| {
                    for row in run {
                        let answer = &answers[row];
                        let missing = missing.map(|_| match answer.missing() {
                            None if reports_holes && answer.meets_hole() => Cell::Text(NO_DATA),
                            file => Cell::File(file),
                        });
                        let cells = [Cell::Count(batch.first + row)]
                            .into_iter()
                            .chain(C::cells(batch.questions[row], answer))
                            .chain(missing)
                            .chain(batch.further(row).map(Cell::Copied));
                        rows.push(cells);
                    }
                })
            };
            let count =
                RowBatch::for_each(world, C::batch_len(terrain), &mut records, push, answer)?;
            timing.segments = count;
            drop(progress);
            table.finish(&format!("{noun}s: {count}, {}: {}", C::FOUND, timing.hits))?;
            terminal::warn(&records.take_warnings());
            if count > 0 && !has_met_ground {
                let extent = describe(extent, terrain.coordinates());
                terminal::say(format_args!(
                    "warning: {}: no {noun} has ground; {extent}",
                    name.display()
                ));
            }
            Ok(())
        },
    )
}

fn describe(extent: Option<BoundingBox>, coordinates: Coordinates) -> String {
    let Some(BoundingBox { min, max }) = extent else {
        return "the scene is empty".into();
    };
    let [x, y] = match coordinates {
        Coordinates::LonLat => ["longitude", "latitude"],
        Coordinates::Map => ["easting", "northing"],
        _ => ["x", "y"],
    };
    let [west, east, south, north] = [min.x, max.x, min.y, max.y].map(format_number);
    format!("the scene spans {x} {west} to {east} and {y} {south} to {north}")
}
