//! `osgish convert`: writes a scene in another file format.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use osgish::Update;
use osgish::io::{Externals, ReadOptions};
use osgish_io::internal::writable_extensions;

use crate::args::source::SceneSource;
use crate::args::values::{check_extension, list_extensions};
use crate::error::{CliError, Result};
use crate::scene::files::{check_not_linked, check_output};
use crate::terminal;

// OUT is the last of the `SCENE` arguments. With a positional of its own after a list, clap would
// misread a command line that has a flag between the two.
#[derive(Args)]
#[command(
    override_usage = "osgish convert [OPTIONS] <SCENE>... <OUT>",
    mut_arg("scene", |arg| {
        let scenes = arg.get_help().map(ToString::to_string).unwrap_or_default();
        let formats = list_extensions(&writable_extensions(), "or");
        arg.help(format!("{scenes}. The last argument, OUT, is the file to write: {formats}"))
    }),
)]
pub(crate) struct Convert {
    #[command(flatten)]
    source: SceneSource,

    /// Flatten static transforms, merge geometry by material and remove redundant nodes
    #[arg(long, alias = "optimise")]
    optimize: bool,

    /// Replace OUT even though there are several scenes. Without this flag, the last of three or
    /// more files is kept, in case OUT was forgotten
    #[arg(long)]
    overwrite: bool,
}

impl Convert {
    pub(crate) fn run(mut self) -> Result<()> {
        let output = self.split_off_output()?;
        let (mut scene, _) = self.source.load(ReadOptions::new(), Externals::All)?;
        check_not_linked(&output, &scene)?;
        if let Some(time) = self.source.motion.time() {
            scene.accept_mut(&mut Update::at(time))?;
            scene.freeze();
        }
        if self.optimize {
            let _progress = terminal::progress("optimising", None);
            scene.optimize();
        }

        let progress = terminal::progress("writing", None);
        let warnings = osgish::io::write(&scene, &output)?;
        drop(progress);
        terminal::print_warnings(&warnings);
        Ok(())
    }

    /// Removes OUT from the list of scenes, and checks that it may be written.
    fn split_off_output(&mut self) -> Result<PathBuf> {
        let output = self.source.split_off_last().ok_or_else(|| {
            CliError::Usage("convert needs a SCENE, and then the file to write, <OUT>".into())
        })?;
        check_extension(&output, &writable_extensions())
            .map_err(|cause| CliError::Usage(format!("{}: {cause}", output.display())))?;
        self.source.check_stdin(None)?;
        check_output(&output, self.source.paths())?;

        if self.source.paths().len() > 1 && !self.overwrite && has_content(&output) {
            return Err(CliError::Usage(format!(
                "{} exists, and may be meant as one of the scenes; name a new file last, or add \
                 --overwrite to replace it",
                output.display()
            )));
        }
        Ok(output)
    }
}

fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}
