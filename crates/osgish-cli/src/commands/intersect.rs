use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::terrain::Answer;
use osgish::{HitLimit, LineSegment, LocalUp, Point3, Scene, Vector3};

use crate::args::{CommonFlags, RunFlags};
use crate::error::Result;
use crate::input::TableInput;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN, Table};
use crate::scene::batch::{BLOCK_ROWS, RowBatch};
use crate::scene::files::CheckedFiles;
use crate::scene::rounds::{EXPECTED_HITS_PER_SEGMENT, PagedRounds, Round, Rounds};
use crate::terminal::{self, BatchProgress};
use crate::timing::{Timing, resident_bytes, timed};

const HEADER: &str = "segment,ratio,x,y,z,nx,ny,nz,primitive,path";

#[derive(Args)]
pub(crate) struct Intersect {
    #[command(flatten)]
    common: CommonFlags,

    /// CSV with a segment to a row, x0,y0,z0,x1,y1,z1; or - for standard input
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,

    /// Which of each segment's hits to print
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

impl Intersect {
    pub(crate) fn run(self) -> Result<()> {
        let files = CheckedFiles::check(&self.common, Some(&self.segments), &[])?;
        self.run.start_threads()?;
        let limit = match self.hits {
            Hits::All => HitLimit::All,
            Hits::Nearest => HitLimit::Nearest,
            Hits::Any => HitLimit::Any,
        };
        let input = TableInput::open(&self.segments)?;
        let output = Output::create(self.common.output())?;
        let mut timing = Timing::with_processor_time();
        let bytes_before = self.run.timing.then(resident_bytes).flatten();
        let world = timed(&mut timing.load, || files.open(LocalUp::Scene))?;
        // Otherwise only the trees that some segment reaches are built.
        if self.run.timing {
            world.prepare(&mut timing);
            timing.bytes = resident_bytes()
                .zip(bytes_before)
                .map(|(now, before)| now.saturating_sub(before));
        }

        let header = HEADER
            .split(',')
            .chain(world.pager().map(|_| MISSING_COLUMN));
        let mut table = Table::new(output, header, Excerpt::First);
        let name = input.name;
        let progress = BatchProgress::new("intersecting");
        let (source, share_read) = input.metered();
        let advance = progress.callback();
        let query = world.query();
        let paged = world.pager();
        let paged = paged.map(|pager| pager.terrain().with_progress(&advance));
        let most_rows = match &paged {
            Some(terrain) if limit == HitLimit::All => {
                terrain.batch_len() / EXPECTED_HITS_PER_SEGMENT
            }
            Some(terrain) => terrain.batch_len(),
            None => BLOCK_ROWS * rayon::current_num_threads(),
        };
        let mut doubtful = DoubtfulMisses::default();
        let answer = |batch: &RowBatch<LineSegment>| {
            let segments = &batch.queries;
            let time = &mut timing.query;
            progress.start_batch(share_read());
            if let Some(terrain) = &paged {
                let mut rounds = PagedRounds::new(terrain, segments, limit);
                let mut first = batch.first;
                while let Some(answers) = timed(time, || rounds.next()) {
                    timing.hits += answers.iter().flat_map(Answer::surfaces).count();
                    doubtful.note(first, &answers);
                    print_answers(&mut table, first, &answers)?;
                    first += answers.len();
                }
                return Ok(());
            }
            let mut rounds = Rounds::new(&query, segments, limit);
            let mut first = batch.first;
            while let Some(round) = timed(time, || rounds.next()) {
                timing.hits += round.hit_count();
                advance(round.segment_count() as f64 / segments.len() as f64);
                print_hits(&mut table, query.scene(), first, &round)?;
                first += round.segment_count();
            }
            Ok(())
        };
        let push = |batch: &mut RowBatch<_>, segment| {
            batch.push(segment, []);
            Ok(())
        };
        let mut rows = osgish::io::read_segments(source, name);
        timing.segments = RowBatch::for_each(&world, most_rows, &mut rows, push, answer)?;
        drop(progress);
        table.finish(&format!(
            "segments: {}, hits: {}",
            timing.segments, timing.hits
        ))?;
        terminal::print_warnings(&rows.take_warnings());
        doubtful.warn();
        if self.run.timing {
            world.report_timing(&timing);
        }
        Ok(())
    }
}

/// `first` is the number of the round's first segment.
fn print_hits(table: &mut Table, scene: &Scene, first: usize, round: &Round) -> Result<()> {
    table.rows(round.segment_count(), |run, rows| {
        let mut names = String::new();
        for index in run {
            for hit in round.hits(index) {
                let path = hit.path(scene).expect("the scene is not edited");
                names.clear();
                write!(names, "{}", path.display(scene)).expect("a string takes any text");
                let place = place(hit.ratio(), hit.world_point(), *hit.world_normal());
                let owner = [Cell::Count(hit.primitive()), Cell::Text(&names)];
                rows.push(
                    [Cell::Count(first + index)]
                        .into_iter()
                        .chain(place)
                        .chain(owner),
                );
            }
        }
    })
}

fn print_answers(table: &mut Table, first: usize, answers: &[Answer]) -> Result<()> {
    table.rows(answers.len(), |run, rows| {
        for (index, answer) in run.map(|index| (index, &answers[index])) {
            for hit in answer.surfaces() {
                let place = place(hit.ratio(), hit.point(), *hit.normal());
                let owner = [Cell::Count(hit.primitive()), Cell::Text(hit.path_names())];
                let cells = [Cell::Count(first + index)].into_iter().chain(place);
                rows.push(cells.chain(owner).chain([Cell::File(answer.missing())]));
            }
        }
    })
}

/// The segments that hit nothing but pass through a missing file. They have no row to say so in.
#[derive(Default)]
struct DoubtfulMisses {
    count: usize,
    first_few: Vec<String>,
}

impl DoubtfulMisses {
    const NAMED: usize = 10;

    fn note(&mut self, first: usize, answers: &[Answer]) {
        for (segment, answer) in (first..).zip(answers) {
            if answer.surface().is_none() && answer.missing().is_some() {
                self.count += 1;
                if self.count <= Self::NAMED {
                    self.first_few.push(segment.to_string());
                }
            }
        }
    }

    fn warn(&self) {
        let more = match self.count {
            0 => return,
            1..=Self::NAMED => String::new(),
            count => format!(" and {} more", count - Self::NAMED),
        };
        terminal::print_message(format_args!(
            "warning: segments that have no hit, but could have one in a missing file: {}{more}",
            self.first_few.join(", ")
        ));
    }
}

fn place(ratio: f64, point: Point3<f64>, normal: Vector3<f64>) -> [Cell<'static>; 7] {
    [
        ratio, point.x, point.y, point.z, normal.x, normal.y, normal.z,
    ]
    .map(Cell::Number)
}
