//! The flags that several subcommands share, and the parsers for their values.

pub(crate) mod camera;
pub(crate) mod memory;
pub(crate) mod motion;
pub(crate) mod source;
pub(crate) mod values;

use std::path::{Path, PathBuf};

use clap::Args;
use osgish::NodeMask;

use crate::args::source::SceneSource;
use crate::args::values::parse_mask;
use crate::error::Result;
use crate::input::STDIO_PATH;

/// The help for `--memory` in a subcommand that loads the whole scene.
pub(crate) const WHOLE_SCENE_MEMORY_HELP: &str = "The memory budget, such as 200M, in which the \
    files that the scene links to must fit [default: a quarter of the machine's memory]";

/// The flags of every subcommand that queries or draws a scene.
#[derive(Args)]
pub(crate) struct CommonFlags {
    #[command(flatten)]
    pub(crate) source: SceneSource,

    /// The traversal mask, in decimal or as 0x…
    #[arg(long, value_name = "M", value_parser = parse_mask, default_value = "0xffffffff")]
    pub(crate) mask: NodeMask,

    /// The memory budget, such as 200M, for the files that a paged scene loads on demand [default:
    /// a quarter of the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse)]
    memory: Option<usize>,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

impl CommonFlags {
    /// Returns the path given to `-o`, or `-` for standard output.
    pub(crate) fn output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new(STDIO_PATH))
    }

    /// Returns the pager's memory budget in bytes, or `None` if `--no-paging` was given.
    pub(crate) fn memory_budget(&self) -> Option<usize> {
        (!self.source.no_paging).then(|| self.memory())
    }

    /// Returns the value of `--memory` in bytes, or its default.
    pub(crate) fn memory(&self) -> usize {
        self.memory.unwrap_or_else(memory::default_budget)
    }
}

/// The flags `--threads` and `--timing`.
#[derive(Args)]
pub(crate) struct RunFlags {
    /// The maximum number of threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print the times for loading, building and querying on standard error
    #[arg(long)]
    pub(crate) timing: bool,
}

impl RunFlags {
    /// Starts rayon's global thread pool, with the calling thread as one of its workers.
    pub(crate) fn start_threads(&self) -> Result<()> {
        // With a count of 0, rayon chooses the number of threads.
        rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()?;
        Ok(())
    }
}
