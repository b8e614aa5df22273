use std::path::PathBuf;

use clap::Args;
use osgish::io::{Externals, ReadOptions};

use crate::arguments::{SceneSource, ending_in};
use crate::failure::Result;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    source: SceneSource,

    /// The new file: .osgb, .osgt, .glb or .obj
    #[arg(value_name = "OUT", value_parser = ending_in(&["osgb", "osgt", "glb", "obj"]))]
    output: PathBuf,
}

impl Convert {
    pub(crate) fn run(self) -> Result<()> {
        self.source.check_output(&self.output, None)?;
        let (scene, _) = self.source.load(ReadOptions::new(), Externals::All)?;
        let progress = terminal::progress("writing", None);
        let warnings = osgish::io::write(&scene, &self.output)?;
        drop(progress);
        terminal::warn(&warnings);
        Ok(())
    }
}
