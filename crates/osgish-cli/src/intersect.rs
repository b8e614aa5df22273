use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::{Hit, HitLimit, Query, Scene};

use crate::arguments::Common;
use crate::failure::Result;
use crate::input::Input;
use crate::table::{Cell, Excerpt, Table};
use crate::timing::{Timing, timed};

const HEADER: &str = "segment,ratio,x,y,z,nx,ny,nz,primitive,path";

/// Segments are answered this many at a time, so that a file of any length takes little memory.
const BATCH_SIZE: usize = 1 << 16;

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
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()?;
        let limit = match self.hits {
            Hits::All => HitLimit::All,
            Hits::Nearest => HitLimit::Nearest,
            Hits::Any => HitLimit::Any,
        };
        let input = Input::open(&self.segments)?;
        let mut table = Table::create(&self.common.output, HEADER, Excerpt::First)?;
        let mut timing = Timing::default();
        let (scene, _) = timed(&mut timing.load, || self.common.load())?;
        let query = Query::new(&scene).with_mask(self.common.mask);
        // Otherwise only the trees that some segment reaches are built.
        if self.timing {
            timed(&mut timing.build, || query.prepare());
        }

        let name = input.name;
        let mut rows = osgish::io::read_segments(input.read_while("intersecting"), name);
        loop {
            let segments = rows
                .by_ref()
                .take(BATCH_SIZE)
                .collect::<Result<Vec<_>, _>>()?;
            for hits in timed(&mut timing.query, || query.batch(&segments, limit)).iter() {
                hits.iter()
                    .try_for_each(|hit| print_hit(&mut table, &scene, timing.segments, hit))?;
                timing.segments += 1;
                timing.hits += hits.len();
            }
            if segments.len() < BATCH_SIZE {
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

fn print_hit(table: &mut Table, scene: &Scene, segment: usize, hit: &Hit) -> Result<()> {
    let path = hit.path(scene).expect("the scene is not edited");
    let path = path.names(scene).collect::<Vec<_>>().join("/");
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
    table.row(cells.chain([Cell::Count(hit.primitive()), Cell::Text(&path)]))
}
