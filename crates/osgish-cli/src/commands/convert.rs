//! `osgish convert`: writes a scene in another file format.

use std::path::PathBuf;

use clap::Args;
use osgish::Update;
use osgish::io::{Externals, ReadOptions};
use osgish_io::internal::writable_extensions;

use crate::args::source::SceneSource;
use crate::args::values::{list_extensions, path_with_extension};
use crate::error::Result;
use crate::scene::files::{check_not_linked, check_output};
use crate::terminal;

#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    source: SceneSource,

    #[arg(
        value_name = "OUT",
        value_parser = path_with_extension(&writable_extensions()),
        help = format!("The file to write: {}", list_extensions(&writable_extensions(), "or")),
    )]
    output: PathBuf,
}

impl Convert {
    pub(crate) fn run(self) -> Result<()> {
        check_output(&self.output, [self.source.path()])?;
        let (mut scene, _) = self.source.load(ReadOptions::new(), Externals::All)?;
        check_not_linked(&self.output, &scene)?;
        if let Some(time) = self.source.motion.time() {
            scene.accept_mut(&mut Update::at(time))?;
            scene.freeze();
        }

        let progress = terminal::progress("writing", None);
        let warnings = osgish::io::write(&scene, &self.output)?;
        drop(progress);
        terminal::print_warnings(&warnings);
        Ok(())
    }
}
