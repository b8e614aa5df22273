//! Runs a command that answers each row of a table with a row.

use std::io::Read;
use std::path::Path;

use osgish::io::{Record, Records};
use osgish::terrain::{Answer, Coordinates, Terrain, TerrainError};
use osgish::{BoundingBox, Point2};
use osgish_render::internal::format_number;

use super::options::{self, SightFlags, TerrainFlags, TerrainSetup};
use crate::error::{CliError, Result};
use crate::input::TableInput;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN};
use crate::scene::batch::{BLOCK_ROWS, RowBatch};
use crate::scene::files::CheckedFiles;
use crate::terminal;
use crate::timing::timed;

/// The value in the column `missing` for a line that passes over a hole in a grid.
const NO_DATA: &str = "no data";

/// A command that has a query in each row of its table.
pub(super) trait RowCommand: Sync {
    type Query: Copy + Send + Sync;

    /// The first is that of the row's number.
    const COLUMNS: &str;
    const DOING: &str;
    /// The summary's label for the count of rows that found a surface.
    const FOUND: &str;
    /// Whether a grid's holes give the table the column `missing`.
    const REPORTS_HOLES: bool;

    fn read(source: Box<dyn Read>, name: &Path) -> Records<'static, Self::Query>;

    fn sight(&self) -> Option<&SightFlags>;

    fn batch_len(terrain: &Terrain<'_>) -> usize;

    fn check(terrain: &Terrain<'_>, query: Self::Query) -> Result<(), TerrainError>;

    /// Returns where a query starts.
    fn place(query: Self::Query) -> Point2<f64>;

    fn ask(&self, terrain: &Terrain<'_>, all: &[Self::Query]) -> Result<Vec<Answer>>;

    /// Returns whether a query has anything to do with the ground of a scene with this extent.
    fn meets_ground(query: Self::Query, answer: &Answer, extent: &BoundingBox) -> bool;

    /// Returns the cells that follow the row's number.
    fn cells(query: Self::Query, answer: &Answer) -> impl Iterator<Item = Cell<'_>>;
}

pub(super) fn run<C: RowCommand>(command: &C, options: &TerrainFlags, table: &Path) -> Result<()> {
    let files = CheckedFiles::check(&options.common, Some(table), &[])?;
    options.start_threads()?;
    let input = TableInput::open(table)?;
    let output = Output::create(options.common.output())?;
    let name = input.name;
    let (source, share_read) = input.metered();
    let mut records = C::read(source, name);
    let setup = TerrainSetup {
        header: Some((name, records.coordinates())),
        sight: command.sight(),
    };
    options.run(
        &files,
        setup,
        C::DOING,
        |world, terrain, progress, timing| {
            let reports_holes = C::REPORTS_HOLES && terrain.has_holes();
            let missing = (world.has_unloaded_files() || reports_holes).then_some(MISSING_COLUMN);
            let own_columns = C::COLUMNS.split(',').chain(missing).map(str::as_bytes);
            let header = own_columns.chain(records.further_name_bytes());
            let mut table = options::table(terrain, output, header, Excerpt::First);
            let noun = C::COLUMNS.split(',').next().unwrap_or_default();
            let extent = terrain.extent();
            let mut has_met_ground = false;

            let push = |batch: &mut RowBatch<C::Query>, record: Record<C::Query>| {
                let query = *record.value();
                C::check(terrain, query).map_err(|error| CliError::Row {
                    place: format!(
                        "{}: {noun} {}",
                        name.display(),
                        batch.first + batch.queries.len()
                    ),
                    error,
                })?;
                batch.push(query, record.further_bytes());
                Ok(())
            };
            let answer = |batch: &RowBatch<C::Query>| {
                if batch.first == 0 {
                    let first_block = batch.queries.iter().take(BLOCK_ROWS);
                    options::warn_of_degrees(terrain, first_block.map(|&query| C::place(query)));
                }
                progress.start_batch(share_read());
                let answers = timed(&mut timing.query, || command.ask(terrain, &batch.queries))?;
                timing.hits += answers.iter().filter_map(Answer::surface).count();
                has_met_ground |= extent.is_some_and(|extent| {
                    let mut rows = batch.queries.iter().zip(&answers);
                    rows.any(|(&query, answer)| C::meets_ground(query, answer, &extent))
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
                            .chain(C::cells(batch.queries[row], answer))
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
            terminal::print_warnings(&records.take_warnings());
            if count > 0 && !has_met_ground {
                let extent = describe(extent, terrain.coordinates());
                terminal::print_message(format_args!(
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
