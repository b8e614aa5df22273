//! The `SCENE` argument, and the flags that control how the scene is read.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use osgish::io::{Externals, ReadOptions, SceneFile, UpAxis, Warning};
use osgish::{Scene, demo};
use osgish_core::internal::escape_control;

use crate::args::motion::MotionFlags;
use crate::error::{CliError, Result};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct SceneSource {
    /// A scene file (OSG, glTF, OBJ, STL, PLY or an elevation grid), a photogrammetry survey's
    /// folder, demo:hills, demo:town, or - for standard input
    scene: PathBuf,

    /// Skip the linked files that OSG loads on demand: paged levels of detail and deferred proxies
    #[arg(long)]
    pub(crate) no_paging: bool,

    /// The axis that points up in the scene file [default: y for glTF and OBJ, otherwise z]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up_axis: Option<Axis>,

    /// Allow files in this folder to be copied into the output. By default, only files in the
    /// scene's own folder are copied. May be repeated
    #[arg(long = "allow-folder", value_name = "DIR", value_parser = parse_folder)]
    allowed_folders: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) motion: MotionFlags,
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

    /// Returns the text after `demo:`, or `None` if the scene is not a built-in demo.
    pub(crate) fn demo_name(&self) -> Option<&str> {
        self.scene.to_str()?.strip_prefix("demo:")
    }

    /// Returns the scene's file name, escaped for use in messages and the window title.
    pub(crate) fn name(&self) -> String {
        let name = self.scene.file_name().unwrap_or(self.scene.as_os_str());
        escape_control(&name.to_string_lossy()).to_string()
    }

    /// Reads the scene, prints the reader's warnings, and chooses the animation. Returns the scene
    /// and those warnings.
    ///
    /// `externals` selects which linked files to load now. The flags may override it.
    pub(crate) fn load(
        &self,
        options: ReadOptions,
        externals: Externals,
    ) -> Result<(Scene, Vec<Warning>)> {
        let (mut scene, warnings) = self.read(options, externals)?;
        self.motion.choose_animation(&mut scene)?;
        Ok((scene, warnings))
    }

    fn read(&self, options: ReadOptions, externals: Externals) -> Result<(Scene, Vec<Warning>)> {
        if let Some(name) = self.demo_name() {
            if self.up_axis.is_some() {
                return Err(CliError::Usage(
                    "--up-axis applies only to files, not to demo scenes".into(),
                ));
            }
            return Ok((demo_scene(name)?, Vec::new()));
        }

        let options = self.apply_flags(options, externals);
        let progress = terminal::progress("reading", None);
        let SceneFile {
            scene, warnings, ..
        } = if input::is_stdio(&self.scene) {
            options.read_from(io::stdin(), input::STDIN_NAME)?
        } else {
            options.read(&self.scene)?
        };
        drop(progress);
        terminal::print_warnings(&warnings);
        Ok((scene, warnings))
    }

    /// Returns `options` with `--no-paging`, `--allow-folder` and `--up-axis` applied.
    fn apply_flags(&self, options: ReadOptions, externals: Externals) -> ReadOptions {
        // The clip that `--animation` names may be in a linked model.
        let needs_models = self.motion.has_animation() && externals == Externals::None;
        let externals = if self.no_paging || needs_models {
            Externals::Immediate
        } else {
            externals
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
    let folder = PathBuf::from(name);
    if !folder.is_dir() {
        return Err("there is no such folder");
    }
    Ok(folder)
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
