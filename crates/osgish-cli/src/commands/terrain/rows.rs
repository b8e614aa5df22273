//! The main loop of the `height`, `sight` and `distance` subcommands. Each reads one query from
//! each input row, and prints one output row for each query.

use std::io::Read;
use std::iter;
use std::path::Path;

use osgish::io::{Record, Records};
use osgish::terrain::{Answer, Coordinates, Terrain};
use osgish::{BoundingBox, Point2};
use osgish_render::internal::format_number;

use super::options::{self, SightFlags, TerrainFlags, TerrainSetup};
use crate::error::{CliError, Result, RowError};
use crate::input::TableInput;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN};
use crate::scene::batch::{BLOCK_ROWS, RowBatch};
use crate::scene::files::CheckedFiles;
use crate::scene::world::World;
use crate::terminal::{self, BatchProgress};
use crate::timing::{Timing, timed};

/// The text in the output's `missing` column for a sight line that passes over a hole. A hole is a
/// cell of an elevation grid that has no data.
const NO_DATA: &str = "no data";

/// A subcommand that runs one query for each row of its input table.
pub(super) trait RowCommand: Sync {
    /// The contents of one input row.
    type Query: Copy + Send + Sync;
    /// The result of one query.
    type Answer: RowAnswer;

    /// The output's column names, separated by commas. The first column holds the row number.
    /// Messages use that column's name to refer to a row, as in "point 3".
    const COLUMNS: &str;
    /// The text beside the progress bar.
    const PROGRESS_LABEL: &str;
    /// The summary's label for the number of results that [count as hits](RowAnswer::is_hit).
    const HIT_LABEL: &str;
    /// Whether the `missing` column reports holes in an elevation grid. The column's main use is
    /// to name a file that was not loaded and could have changed the row's result.
    const REPORTS_HOLES: bool;
    /// The surface that the queries look for, as in the warning "no ground was found".
    const SURFACE_NOUN: &str = "ground";
    /// Whether the queries need all the linked files in memory at once.
    const NEEDS_WHOLE_SCENE: bool = false;

    /// Starts parsing the input table. `name` is the table's name in messages.
    fn read(reader: Box<dyn Read>, name: &Path) -> Records<'static, Self::Query>;

    /// Returns the flags for sight lines, if the subcommand has them.
    fn sight_flags(&self) -> Option<&SightFlags> {
        None
    }

    /// Returns the maximum number of queries to run at once.
    fn batch_len(terrain: &Terrain<'_>) -> usize {
        terrain.batch_len()
    }

    /// Returns an error if the query's coordinates are invalid for this terrain.
    fn check(terrain: &Terrain<'_>, query: Self::Query) -> Result<(), RowError>;

    /// Returns the x and y of the query's first point.
    fn start_xy(query: Self::Query) -> Point2<f64>;

    /// Returns one result for each query, in the same order.
    fn run_queries(
        &self,
        world: &World,
        terrain: &Terrain<'_>,
        queries: &[Self::Query],
    ) -> Result<Vec<Self::Answer>>;

    /// Returns whether the query lies over the ground of a scene whose AABB is `extent`.
    ///
    /// If no query does, the coordinates are probably wrong, so a warning shows the scene's extent.
    fn is_over_ground(query: Self::Query, answer: &Self::Answer, extent: &BoundingBox) -> bool;

    /// Returns the cells for [`COLUMNS`](Self::COLUMNS), without the row number.
    fn cells(query: Self::Query, answer: &Self::Answer) -> impl Iterator<Item = Cell<'_>>;
}

/// The result for one row of a [`RowCommand`].
pub(super) trait RowAnswer: Sync {
    /// Returns whether the summary counts the result as a hit.
    fn is_hit(&self) -> bool;

    /// Returns a file that was not loaded, and that could have changed the result.
    fn missing(&self) -> Option<&Path>;

    /// Returns whether the query passed over a hole in an elevation grid.
    fn meets_hole(&self) -> bool;
}

impl RowAnswer for Answer {
    fn is_hit(&self) -> bool {
        self.surface().is_some()
    }

    fn missing(&self) -> Option<&Path> {
        Answer::missing(self)
    }

    fn meets_hole(&self) -> bool {
        Answer::meets_hole(self)
    }
}

/// Runs `command` on each row of the table at `input_path`, and prints the results.
pub(super) fn run<C: RowCommand>(
    command: &C,
    options: &TerrainFlags,
    input_path: &Path,
) -> Result<()> {
    // Open the files, and read the header to find which coordinates the table uses.
    let files = CheckedFiles::check(&options.common, Some(input_path), &[])?;
    options.start_threads()?;
    let input = TableInput::open(input_path)?;
    let output = Output::create(options.common.output())?;
    let input_name = input.name;
    let (reader, fraction_read) = input.into_counting_reader();
    let mut records = C::read(reader, input_name);
    let setup = TerrainSetup {
        header: Some((input_name, records.coordinates())),
        sight: command.sight_flags(),
        needs_whole_scene: C::NEEDS_WHOLE_SCENE,
    };
    let input_name = input_name.display();
    let row_noun = C::COLUMNS.split(',').next().unwrap_or_default();

    let work =
        |world: &World, terrain: &Terrain<'_>, progress: BatchProgress, timing: &mut Timing| {
            // Start the output table.
            let reports_holes = C::REPORTS_HOLES && terrain.has_holes();
            let has_missing_column = world.has_unloaded_files()
                || (C::NEEDS_WHOLE_SCENE && world.has_linked_files())
                || reports_holes;
            let header = C::COLUMNS
                .split(',')
                .chain(has_missing_column.then_some(MISSING_COLUMN))
                .map(str::as_bytes)
                .chain(records.further_name_bytes());
            let mut table = options::start_table(terrain, output, header, Excerpt::First);

            // Run the queries one batch at a time.
            let extent = terrain.extent();
            let mut any_over_ground = false;
            let push_row = |batch: &mut RowBatch<C::Query>, record: Record<C::Query>| {
                let query = *record.value();
                let row = batch.first_row + batch.queries.len();
                C::check(terrain, query).map_err(|error| CliError::Row {
                    location: format!("{input_name}: {row_noun} {row}"),
                    error,
                })?;
                batch.push(query, record.further_bytes());
                Ok(())
            };
            let run_batch = |batch: &RowBatch<C::Query>| {
                let queries = &batch.queries;
                if batch.first_row == 0 {
                    let first_block = queries.iter().take(BLOCK_ROWS).copied();
                    options::warn_if_likely_lonlat(terrain, first_block.map(C::start_xy));
                }

                progress.start_batch(fraction_read());
                let answers = timed(&mut timing.query, || {
                    command.run_queries(world, terrain, queries)
                })?;
                timing.hits += answers.iter().filter(|answer| answer.is_hit()).count();
                if let Some(extent) = &extent {
                    any_over_ground |= iter::zip(queries, &answers)
                        .any(|(&query, answer)| C::is_over_ground(query, answer, extent));
                }

                table.write_rows(answers.len(), |indices, rows| {
                    for index in indices {
                        let answer = &answers[index];
                        let missing_cell = has_missing_column.then(|| match answer.missing() {
                            None if reports_holes && answer.meets_hole() => Cell::Text(NO_DATA),
                            file => Cell::File(file),
                        });
                        let cells = iter::once(Cell::Count(batch.first_row + index))
                            .chain(C::cells(queries[index], answer))
                            .chain(missing_cell)
                            .chain(batch.extra_cells(index).map(Cell::Copied));
                        rows.push(cells);
                    }
                })
            };
            let max_rows = C::batch_len(terrain);
            let row_count = RowBatch::for_each(world, max_rows, &mut records, push_row, run_batch)?;
            timing.segments = row_count;
            drop(progress);

            // Print the summary and the warnings.
            table.finish(&format!(
                "{row_noun}s: {row_count}, {}: {}",
                C::HIT_LABEL,
                timing.hits
            ))?;
            terminal::print_warnings(&records.take_warnings());
            if row_count > 0 && !any_over_ground {
                let extent = describe_extent(extent, terrain.coordinates());
                terminal::print_message(format_args!(
                    "warning: {input_name}: no {} was found for any {row_noun}; {extent}",
                    C::SURFACE_NOUN
                ));
            }
            Ok(())
        };
    options.with_terrain(&files, setup, C::PROGRESS_LABEL, work)
}

/// Returns a phrase that gives the scene's horizontal extent, for use in a warning.
fn describe_extent(extent: Option<BoundingBox>, coordinates: Coordinates) -> String {
    let Some(BoundingBox { min, max }) = extent else {
        return "the scene is empty".into();
    };
    let [x_name, y_name] = match coordinates {
        Coordinates::LonLat => ["longitude", "latitude"],
        Coordinates::Map => ["easting", "northing"],
        _ => ["x", "y"],
    };
    let [west, east, south, north] = [min.x, max.x, min.y, max.y].map(format_number);
    format!("the scene spans {x_name} {west} to {east} and {y_name} {south} to {north}")
}
