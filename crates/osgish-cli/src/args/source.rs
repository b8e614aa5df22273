//! The `SCENE` arguments, and the flags that control how the scene is read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use osgish::io::{Externals, ReadOptions, UpAxis, Warning};
use osgish::{Scene, demo};
use osgish_core::internal::escape_control;
use osgish_io::internal::load_within;

use crate::args::motion::MotionFlags;
use crate::error::{CliError, Result};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct SceneSource {
    /// A scene file (OSG, glTF, OBJ, STL, PLY or an elevation grid), a photogrammetry survey's
    /// folder, demo:hills, demo:town, or - for standard input. Several files make one scene
    #[arg(required = true)]
    scene: Vec<PathBuf>,

    /// Skip the linked files that OSG loads on demand: paged levels of detail and deferred proxies
    #[arg(long)]
    pub(crate) no_paging: bool,

    /// The axis that points up in the scene files, or one for each file, such as z,y [default: y
    /// for glTF and OBJ, otherwise z]
    #[arg(long, value_name = "AXIS", ignore_case = true, value_delimiter = ',')]
    up_axis: Vec<Axis>,

    /// Allow files in this folder to be copied into the output. By default, only files in the
    /// scene's own folder are copied. May be repeated
    #[arg(long = "allow-folder", value_name = "DIR", value_parser = parse_folder)]
    allowed_folders: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) motion: MotionFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Axis {
    Y,
    Z,
}

impl SceneSource {
    pub(crate) fn paths(&self) -> impl ExactSizeIterator<Item = &Path> + Clone {
        self.scene.iter().map(PathBuf::as_path)
    }

    /// Removes and returns the last path, unless it is the only one.
    pub(crate) fn split_off_last(&mut self) -> Option<PathBuf> {
        let has_others = self.scene.len() > 1;
        self.scene.pop_if(|_| has_others)
    }

    /// Removes the second of two scenes if it is the first one again, however its path is spelled.
    pub(crate) fn remove_repeat(&mut self) {
        let real_path = |path: &PathBuf| fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        if let [first, second] = &self.scene[..]
            && real_path(first) == real_path(second)
            && self.up_axis.first() == self.up_axis.last()
        {
            self.scene.truncate(1);
            self.up_axis.truncate(1);
        }
    }

    /// Returns the text after `demo:`, or `None` if the first scene is not a built-in demo.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub(crate) fn demo_name(&self) -> Option<&str> {
        demo_name(&self.scene[0])
    }

    /// Returns the scene's file name, escaped for use in messages and the window title.
    pub(crate) fn name(&self) -> String {
        let first = &self.scene[0];
        let name = first.file_name().unwrap_or(first.as_os_str());
        let name = escape_control(&name.to_string_lossy()).to_string();
        match self.scene.len() - 1 {
            0 => name,
            others => format!("{name} and {others} more"),
        }
    }

    /// Returns an error if standard input is named twice, among the scenes and the input `table`.
    pub(crate) fn check_stdin(&self, table: Option<&Path>) -> Result<()> {
        let inputs = self.paths().chain(table);
        if inputs.filter(|path| input::is_stdio(path)).count() > 1 {
            return Err(CliError::Usage(
                "only one input can be standard input".into(),
            ));
        }
        Ok(())
    }

    /// Reads the files as one scene, prints the warnings, and chooses the animation. Returns the
    /// scene and those warnings.
    ///
    /// `externals` selects which linked files to load now. The flags may override it.
    pub(crate) fn load(
        &self,
        options: ReadOptions,
        externals: Externals,
    ) -> Result<(Scene, Vec<Warning>)> {
        // The clip that `--animation` names may be in a linked model.
        let needs_models = self.motion.has_animation() && externals == Externals::None;
        let externals = if self.no_paging || needs_models {
            Externals::Immediate
        } else {
            externals
        };
        self.load_each(options.with_externals(externals), |_, scene| {
            Ok((scene, Vec::new()))
        })
    }

    /// Reads the scene as [`load`](Self::load) does, with all its linked files but without their
    /// materials. Fails if the linked files need more than `budget` bytes.
    pub(crate) fn load_whole(&self, budget: usize) -> Result<(Scene, Vec<Warning>)> {
        let externals = if self.no_paging {
            Externals::Immediate
        } else {
            Externals::All
        };
        let mut spare_bytes = budget;
        let options = ReadOptions::new().with_externals(Externals::None);
        self.load_each(options, |path, scene| {
            let _progress = terminal::progress("reading", None);
            let file = load_within(scene, externals, &mut spare_bytes);
            let file = file.ok_or_else(|| CliError::OverBudget {
                file: path.into(),
                budget,
            })?;
            Ok((file.scene, file.warnings))
        })
    }

    /// Reads each file, passes its scene through `complete`, and merges the results.
    fn load_each(
        &self,
        mut options: ReadOptions,
        mut complete: impl FnMut(&Path, Scene) -> Result<(Scene, Vec<Warning>)>,
    ) -> Result<(Scene, Vec<Warning>)> {
        self.check_up_axes()?;
        for folder in &self.allowed_folders {
            options = options.with_allowed_folder(folder);
        }
        let mut warnings = Vec::new();
        let mut report = |new_warnings: Vec<Warning>| {
            terminal::print_warnings(&new_warnings);
            warnings.extend(new_warnings);
        };

        let mut scenes = Vec::new();
        for (index, path) in self.paths().enumerate() {
            let name = if input::is_stdio(path) {
                Path::new(input::STDIN_NAME)
            } else {
                path
            };
            let (scene, read_warnings) = self.read(index, options.clone())?;
            report(read_warnings);
            let (scene, link_warnings) = complete(name, scene)?;
            report(link_warnings);
            scenes.push((name, scene));
        }

        let mut merged = osgish::io::merge(scenes)?;
        report(merged.warnings);
        self.motion.choose_animation(&mut merged.scene)?;
        Ok((merged.scene, warnings))
    }

    fn check_up_axes(&self) -> Result<()> {
        let axis_count = self.up_axis.len();
        if axis_count > 0 && self.paths().all(|path| demo_name(path).is_some()) {
            return Err(CliError::Usage(
                "--up-axis applies only to files, not to demo scenes".into(),
            ));
        }
        if axis_count > 1 && axis_count != self.scene.len() {
            return Err(CliError::Usage(format!(
                "--up-axis has {axis_count} values; give one for all the scenes, or one for each"
            )));
        }
        Ok(())
    }

    /// Reads one of the files, with its `--up-axis`.
    fn read(&self, index: usize, options: ReadOptions) -> Result<(Scene, Vec<Warning>)> {
        let path = &self.scene[index];
        if let Some(name) = demo_name(path) {
            return Ok((demo_scene(name)?, Vec::new()));
        }

        let options = match self.up_axis.get(index).or(self.up_axis.first()) {
            Some(Axis::Y) => options.with_up_axis(UpAxis::Y),
            Some(Axis::Z) => options.with_up_axis(UpAxis::Z),
            None => options,
        };
        let _progress = terminal::progress("reading", None);
        let file = if input::is_stdio(path) {
            options.read_from(io::stdin(), input::STDIN_NAME)?
        } else {
            options.read(path)?
        };

        // A y that is meant for the models would stand their terrain on its edge.
        let is_shared_y = self.scene.len() > 1 && matches!(self.up_axis[..], [Axis::Y]);
        let below_rotation = file.scene.root_node().child(0);
        if is_shared_y && below_rotation.is_some_and(|node| node.coordinate_system().is_some()) {
            return Err(CliError::Usage(format!(
                "--up-axis y would also turn {}, which is a map; give one axis for each scene, as \
                 in --up-axis z,y",
                path.display()
            )));
        }
        Ok((file.scene, file.warnings))
    }
}

fn demo_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("demo:")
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
