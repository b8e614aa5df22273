use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::{Batch, Hit, HitLimit, Query, Scene};

use crate::arguments::Common;
use crate::failure::Result;
use crate::input::Input;
use crate::table::{Cell, Excerpt, Rows, Table};
use crate::timing::{Timing, resident_bytes, timed};

const HEADER: &str = "segment,ratio,x,y,z,nx,ny,nz,primitive,path";

/// Segments are answered a few at a time, so that a file of any length takes little memory.
const SEGMENTS_PER_THREAD: usize = 1 << 13;

#[derive(Args)]
pub(crate) struct Intersect {
    #[command(flatten)]
    common: Common,

    /// CSV with a segment to a row, x0,y0,z0,x1,y1,z1; or - for standard input
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,

    /// Which of each segment's hits to print
    #[arg(long, value_enum, default_value_t = Hits::All)]
    hits: Hits,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print the times for loading, building and querying on standard error
    #[arg(long)]
    timing: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Hits {
    All,
    Nearest,
    Any,
}

impl Intersect {
    pub(crate) fn run(self) -> Result<()> {
        self.common.check_files(Some(&self.segments), None)?;
        rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()?;
        let limit = match self.hits {
            Hits::All => HitLimit::All,
            Hits::Nearest => HitLimit::Nearest,
            Hits::Any => HitLimit::Any,
        };
        let input = Input::open(&self.segments)?;
        let mut table = Table::create(&self.common.output, HEADER, Excerpt::First)?;
        let mut timing = Timing::with_processor_time();
        let bytes_before = self.timing.then(resident_bytes).flatten();
        let (scene, _) = timed(&mut timing.load, || self.common.source.load())?;
        let query = Query::new(&scene).with_mask(self.common.mask);
        // Otherwise only the trees that some segment reaches are built.
        if self.timing {
            timed(&mut timing.build, || query.prepare());
            timing.bytes = resident_bytes()
                .zip(bytes_before)
                .map(|(now, before)| now.saturating_sub(before));
        }

        let name = input.name;
        let mut rows = osgish::io::read_segments(input.read_while("intersecting"), name);
        let batch_size = SEGMENTS_PER_THREAD * rayon::current_num_threads();
        let mut segments = Vec::new();
        loop {
            segments.clear();
            let read = rows
                .by_ref()
                .take(batch_size)
                .try_for_each(|row| row.map(|row| segments.push(row)));
            if read.is_err() {
                // So that what is printed before an error does not depend on the threads either.
                segments.truncate(segments.len() / SEGMENTS_PER_THREAD * SEGMENTS_PER_THREAD);
            }
            if !segments.is_empty() {
                let batch = timed(&mut timing.query, || query.batch(&segments, limit));
                print_batch(&mut table, &scene, timing.segments, &batch)?;
                timing.segments += segments.len();
                timing.hits += batch.iter().map(<[Hit]>::len).sum::<usize>();
            }
            read?;
            if segments.len() < batch_size {
                break;
            }
        }
        drop(rows);
        table.finish(&format!(
            "segments: {}, hits: {}",
            timing.segments, timing.hits
        ))?;
        if self.timing {
            timing.report();
        }
        Ok(())
    }
}

/// `first` is the number of the batch's first segment.
fn print_batch(table: &mut Table, scene: &Scene, first: usize, batch: &Batch) -> Result<()> {
    table.rows(batch.iter().len(), |run, rows| {
        let mut names = String::new();
        for index in run {
            for hit in batch.hits(index) {
                let path = hit.path(scene).expect("the scene is not edited");
                names.clear();
                names.extend(path.names(scene).flat_map(|name| ["/", name]).skip(1));
                print_hit(rows, first + index, hit, &names);
            }
        }
    })
}

fn print_hit(rows: &mut Rows, segment: usize, hit: &Hit, path: &str) {
    let (point, normal) = (hit.world_point(), hit.world_normal());
    let numbers = [
        hit.ratio(),
        point.x,
        point.y,
        point.z,
        normal.x,
        normal.y,
        normal.z,
    ];
    let cells = [Cell::Count(segment)]
        .into_iter()
        .chain(numbers.map(Cell::Number));
    rows.push(cells.chain([Cell::Count(hit.primitive()), Cell::Text(path)]));
}
