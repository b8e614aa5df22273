//! The flags that subcommands have in common.

pub(crate) mod camera;
pub(crate) mod memory;
pub(crate) mod source;
pub(crate) mod values;

use std::path::{Path, PathBuf};

use clap::Args;
use osgish::NodeMask;

use crate::args::source::SceneSource;
use crate::args::values::parse_mask;
use crate::error::Result;
use crate::input::STDIO_PATH;

#[derive(Args)]
pub(crate) struct CommonFlags {
    #[command(flatten)]
    pub(crate) source: SceneSource,

    /// The traversal mask, in decimal or as 0x…
    #[arg(long, value_name = "M", value_parser = parse_mask, default_value = "0xffffffff")]
    pub(crate) mask: NodeMask,

    /// The memory for the files that the scene links to, such as 200M [default: a quarter of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse)]
    memory: Option<usize>,

    /// Write to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

impl CommonFlags {
    pub(crate) fn output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new(STDIO_PATH))
    }

    /// What a pager may take, unless there is to be none.
    pub(crate) fn memory(&self) -> Option<usize> {
        (!self.source.no_paging).then(|| self.memory.unwrap_or_else(memory::usual))
    }
}

#[derive(Args)]
pub(crate) struct RunFlags {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print the times for loading, building and querying on standard error
    #[arg(long)]
    pub(crate) timing: bool,
}

impl RunFlags {
    pub(crate) fn start_threads(&self) -> Result<()> {
        let threads = rayon::ThreadPoolBuilder::new().use_current_thread();
        Ok(threads
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()?)
    }
}
