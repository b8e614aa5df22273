use std::path::PathBuf;

use clap::Args;
use osgish::io::Externals;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::arguments::SceneSource;
use crate::failure::Result;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    source: SceneSource,

    /// The new file: .osgb, .osgt, .glb or .obj
    #[arg(value_name = "OUT", value_parser = PathBufValueParser::new().try_map(with_known_extension))]
    output: PathBuf,
}

impl Convert {
    pub(crate) fn run(self) -> Result<()> {
        self.source.check_output(&self.output, None)?;
        let (scene, _) = self.source.load(Externals::All)?;
        let progress = terminal::progress("writing", None);
        let warnings = osgish::io::write(&scene, &self.output)?;
        drop(progress);
        terminal::warn(&warnings);
        Ok(())
    }
}

/// Asked before the scene is read, which can take minutes.
fn with_known_extension(path: PathBuf) -> Result<PathBuf, &'static str> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("osgb" | "osgt" | "glb" | "obj") => Ok(path),
        _ => Err("only .osgb, .osgt, .glb and .obj files are written"),
    }
}
