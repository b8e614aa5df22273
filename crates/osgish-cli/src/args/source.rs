//! A scene, and the flags that say how to read it.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use osgish::io::{Externals, ReadOptions, SceneFile, UpAxis, Warning};
use osgish::{Scene, demo};
use osgish_core::internal::escape_control;

use crate::error::{CliError, Result};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct SceneSource {
    /// An OSG, glTF, OBJ, STL, PLY or elevation file, a survey's folder, - for standard input,
    /// demo:hills or demo:town
    scene: PathBuf,

    /// Leave out the files that OSG loads on demand: paged levels and deferred proxies
    #[arg(long)]
    pub(crate) no_paging: bool,

    /// The axis that is up in the scene's file [default: y in glTF and OBJ, and otherwise z]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up_axis: Option<Axis>,

    /// Count this folder as the scene's own, so that its files may be copied into an output;
    /// repeat it for several
    #[arg(long = "allow-folder", value_name = "DIR", value_parser = parse_folder)]
    allowed_folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Axis {
    Y,
    Z,
}

impl SceneSource {
    pub(crate) fn path(&self) -> &Path {
        &self.scene
    }

    pub(crate) fn demo(&self) -> Option<&str> {
        self.scene.to_str()?.strip_prefix("demo:")
    }

    pub(crate) fn name(&self) -> String {
        let name = self.scene.file_name().unwrap_or(self.scene.as_os_str());
        escape_control(&name.to_string_lossy()).to_string()
    }

    /// Reads the scene with the files that are `wanted`, and says and returns its warnings.
    pub(crate) fn load(
        &self,
        options: ReadOptions,
        wanted: Externals,
    ) -> Result<(Scene, Vec<Warning>)> {
        if let Some(name) = self.demo() {
            if self.up_axis.is_some() {
                return Err(CliError::Usage(
                    "--up-axis is for a file, and not a demo".into(),
                ));
            }
            return Ok((demo_scene(name)?, Vec::new()));
        }
        let progress = terminal::progress("reading", None);
        let SceneFile {
            scene, warnings, ..
        } = if input::is_stdio(&self.scene) {
            self.options(options, wanted)
                .read_from(io::stdin(), input::STDIN_NAME)
        } else {
            self.options(options, wanted).read(&self.scene)
        }?;
        drop(progress);
        terminal::print_warnings(&warnings);
        Ok((scene, warnings))
    }

    fn options(&self, options: ReadOptions, wanted: Externals) -> ReadOptions {
        let externals = if self.no_paging {
            Externals::Immediate
        } else {
            wanted
        };
        let mut options = options.with_externals(externals);
        for folder in &self.allowed_folders {
            options = options.with_allowed_folder(folder);
        }
        match self.up_axis {
            Some(Axis::Y) => options.with_up_axis(UpAxis::Y),
            Some(Axis::Z) => options.with_up_axis(UpAxis::Z),
            None => options,
        }
    }
}

fn parse_folder(name: &str) -> Result<PathBuf, &'static str> {
    match Path::new(name) {
        folder if folder.is_dir() => Ok(folder.into()),
        _ => Err("there is no such folder"),
    }
}

fn demo_scene(name: &str) -> Result<Scene> {
    match name {
        "hills" => Ok(demo::hills()),
        "town" => Ok(demo::town()),
        _ => Err(CliError::Usage(format!(
            "there is no demo:{name}; try demo:hills or demo:town"
        ))),
    }
}
