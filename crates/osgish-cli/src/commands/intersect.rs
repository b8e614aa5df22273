//! `osgish intersect`: casts line segments against a scene, and prints a row for each hit.

use std::fmt::Write;
use std::iter;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::terrain::{Answer, Terrain};
use osgish::{HitLimit, LineSegment, LocalUp, Point3, Scene, Vector3};

use crate::args::{CommonFlags, RunFlags};
use crate::error::Result;
use crate::input::TableInput;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN, Table};
use crate::scene::batch::{BLOCK_ROWS, RowBatch};
use crate::scene::files::CheckedFiles;
use crate::scene::rounds::{EXPECTED_HITS_PER_SEGMENT, PagedRounds, Round, Rounds};
use crate::scene::world::World;
use crate::terminal::{self, BatchProgress};
use crate::timing::{Timing, resident_bytes, timed};

const HEADER: &str = "segment,ratio,x,y,z,nx,ny,nz,primitive,path";

#[derive(Args)]
pub(crate) struct Intersect {
    #[command(flatten)]
    common: CommonFlags,

    /// A CSV file with one segment per row (x0,y0,z0,x1,y1,z1), or - for standard input
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,

    /// The hits to print for each segment
    #[arg(long, value_enum, default_value_t = Hits::All)]
    hits: Hits,

    #[command(flatten)]
    run: RunFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Hits {
    All,
    Nearest,
    Any,
}

impl From<Hits> for HitLimit {
    fn from(hits: Hits) -> Self {
        match hits {
            Hits::All => Self::All,
            Hits::Nearest => Self::Nearest,
            Hits::Any => Self::Any,
        }
    }
}

impl Intersect {
    pub(crate) fn run(self) -> Result<()> {
        // Open the files.
        let files = CheckedFiles::check(&self.common, Some(&self.segments), &[])?;
        self.run.start_threads()?;
        let input = TableInput::open(&self.segments)?;
        let output = Output::create(self.common.output())?;
        let mut timing = Timing::with_cpu_time();
        let world = self.load(&files, &mut timing)?;

        // Start the table and the progress bar.
        let missing_column = world.pager().map(|_| MISSING_COLUMN);
        let header = HEADER.split(',').chain(missing_column);
        let mut table = Table::new(output, header, Excerpt::First);
        let input_name = input.name;
        let (reader, fraction_read) = input.into_counting_reader();
        let progress = BatchProgress::new("intersecting");
        let advance = progress.callback();

        // Cast the segments one batch at a time.
        let limit = HitLimit::from(self.hits);
        let query = world.query();
        let paged_terrain = world
            .pager()
            .map(|pager| pager.terrain().with_progress(&advance));
        let max_rows = max_batch_rows(paged_terrain.as_ref(), limit);
        let mut uncertain_misses = UncertainMisses::default();
        let push_row = |batch: &mut RowBatch<_>, segment| {
            batch.push(segment, []);
            Ok(())
        };
        let run_batch = |batch: &RowBatch<LineSegment>| {
            let segments = &batch.queries;
            let mut first_segment = batch.first_row;
            progress.start_batch(fraction_read());
            if let Some(terrain) = &paged_terrain {
                let mut rounds = PagedRounds::new(terrain, segments, limit);
                while let Some(answers) = timed(&mut timing.query, || rounds.next()) {
                    timing.hits += answers.iter().flat_map(Answer::surfaces).count();
                    uncertain_misses.record(first_segment, &answers);
                    print_paged_hits(&mut table, first_segment, &answers)?;
                    first_segment += answers.len();
                }
            } else {
                let mut rounds = Rounds::new(&query, segments, limit);
                while let Some(round) = timed(&mut timing.query, || rounds.next()) {
                    timing.hits += round.hit_count();
                    advance(round.segment_count() as f64 / segments.len() as f64);
                    print_hits(&mut table, query.scene(), first_segment, &round)?;
                    first_segment += round.segment_count();
                }
            }
            Ok(())
        };
        let mut rows = osgish::io::read_segments(reader, input_name);
        timing.segments = RowBatch::for_each(&world, max_rows, &mut rows, push_row, run_batch)?;
        drop(progress);

        // Print the summary, the warnings and the times.
        table.finish(&format!(
            "segments: {}, hits: {}",
            timing.segments, timing.hits
        ))?;
        terminal::print_warnings(&rows.take_warnings());
        uncertain_misses.print_warning();
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }

    /// Loads the scene.
    ///
    /// With `--timing`, this also builds every BVH and measures the memory in use. Otherwise each
    /// BVH is built when a segment first reaches it.
    fn load(&self, files: &CheckedFiles<'_>, timing: &mut Timing) -> Result<World> {
        let bytes_before = self.run.timing.then(resident_bytes).flatten();
        let world = timed(&mut timing.load, || files.open(LocalUp::Scene))?;
        if self.run.timing {
            world.build_bvhs(timing);
            timing.bytes = resident_bytes()
                .zip(bytes_before)
                .map(|(after, before)| after.saturating_sub(before));
        }
        Ok(world)
    }
}

/// Returns the maximum number of segments in a batch. `paged_terrain` is `None` if the whole scene
/// is in memory.
fn max_batch_rows(paged_terrain: Option<&Terrain<'_>>, limit: HitLimit) -> usize {
    match paged_terrain {
        Some(terrain) if limit == HitLimit::All => terrain.batch_len() / EXPECTED_HITS_PER_SEGMENT,
        Some(terrain) => terrain.batch_len(),
        None => BLOCK_ROWS * rayon::current_num_threads(),
    }
}

/// Prints the hits of one [`Round`] (a run of consecutive segments) when the whole scene is in
/// memory.
///
/// `first_segment` is the input row at which the round starts.
fn print_hits(table: &mut Table, scene: &Scene, first_segment: usize, round: &Round) -> Result<()> {
    table.write_rows(round.segment_count(), |indices, rows| {
        let mut path_names = String::new();
        for index in indices {
            for hit in round.hits(index) {
                let path = hit
                    .path(scene)
                    .expect("the scene has not been edited since the query");
                path_names.clear();
                write!(path_names, "{}", path.display(scene))
                    .expect("writing to a `String` cannot fail");

                let cells = iter::once(Cell::Count(first_segment + index))
                    .chain(geometry_cells(
                        hit.ratio(),
                        hit.world_point(),
                        *hit.world_normal(),
                    ))
                    .chain([Cell::Count(hit.primitive()), Cell::Text(&path_names)]);
                rows.push(cells);
            }
        }
    })
}

/// Prints the hits of one round when the scene is paged (loaded from its files on demand).
///
/// Each row ends with the `missing` column, which names a missing file that could have changed the
/// result.
fn print_paged_hits(table: &mut Table, first_segment: usize, answers: &[Answer]) -> Result<()> {
    table.write_rows(answers.len(), |indices, rows| {
        for index in indices {
            let answer = &answers[index];
            for hit in answer.surfaces() {
                let cells = iter::once(Cell::Count(first_segment + index))
                    .chain(geometry_cells(hit.ratio(), hit.point(), *hit.normal()))
                    .chain([Cell::Count(hit.primitive()), Cell::Text(hit.path_names())])
                    .chain([Cell::File(answer.missing())]);
                rows.push(cells);
            }
        }
    })
}

/// Returns the cells for the columns `ratio,x,y,z,nx,ny,nz`.
fn geometry_cells(ratio: f64, point: Point3<f64>, normal: Vector3<f64>) -> [Cell<'static>; 7] {
    [
        ratio, point.x, point.y, point.z, normal.x, normal.y, normal.z,
    ]
    .map(Cell::Number)
}

/// The segments that hit nothing, but pass through the bounds of a missing file.
///
/// A segment without hits has no output row, and therefore no `missing` cell. These segments are
/// listed in a warning instead.
#[derive(Default)]
struct UncertainMisses {
    count: usize,
    /// The row numbers of the first such segments, as text.
    listed: Vec<String>,
}

impl UncertainMisses {
    const MAX_LISTED: usize = 10;

    fn record(&mut self, first_segment: usize, answers: &[Answer]) {
        for (segment, answer) in (first_segment..).zip(answers) {
            if answer.surface().is_none() && answer.missing().is_some() {
                self.count += 1;
                if self.count <= Self::MAX_LISTED {
                    self.listed.push(segment.to_string());
                }
            }
        }
    }

    fn print_warning(&self) {
        let more = match self.count {
            0 => return,
            1..=Self::MAX_LISTED => String::new(),
            count => format!(" and {} more", count - Self::MAX_LISTED),
        };
        terminal::print_message(format_args!(
            "warning: these segments hit nothing, but might hit geometry in a missing file: \
             {}{more}",
            self.listed.join(", ")
        ));
    }
}
