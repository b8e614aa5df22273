//! The arguments that subcommands have in common.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use osgish::io::{Externals, ReadOptions, Replacement, SceneFile, UpAxis, Warning};
use osgish::nalgebra::Point;
use osgish::{LocalUp, NodeMask, Scene, demo, printable};

use crate::failure::{Failure, Result};
use crate::input::{self, STANDARD};
use crate::world::World;
use crate::{memory, terminal};

/// A scene, and how to read it.
#[derive(Args)]
pub(crate) struct SceneSource {
    /// An OSG, glTF, OBJ, STL, PLY or elevation file, a survey's folder, - for standard input,
    /// demo:hills or demo:town
    scene: PathBuf,

    /// Leave out the files that OSG loads on demand: paged levels and deferred proxies
    #[arg(long)]
    no_paging: bool,

    /// The axis that is up in the scene's file [default: y in glTF and OBJ, and otherwise z]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up_axis: Option<Axis>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(Args)]
pub(crate) struct Common {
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

#[derive(Args)]
pub(crate) struct Work {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print the times for loading, building and querying on standard error
    #[arg(long)]
    pub(crate) timing: bool,
}

impl Work {
    pub(crate) fn start_threads(&self) -> Result<()> {
        let threads = rayon::ThreadPoolBuilder::new().use_current_thread();
        Ok((threads.num_threads(self.threads.map_or(0, usize::from))).build_global()?)
    }
}

impl SceneSource {
    pub(crate) fn demo(&self) -> Option<&str> {
        self.scene.to_str()?.strip_prefix("demo:")
    }

    pub(crate) fn name(&self) -> String {
        let name = self.scene.file_name().unwrap_or(self.scene.as_os_str());
        printable(&name.to_string_lossy()).to_string()
    }

    /// Reads the scene with the files that are `wanted`, and says and returns its warnings.
    pub(crate) fn load(
        &self,
        options: ReadOptions,
        wanted: Externals,
    ) -> Result<(Scene, Vec<Warning>)> {
        if let Some(name) = self.demo() {
            return Ok((demo_scene(name)?, Vec::new()));
        }
        let progress = terminal::progress("reading", None);
        let SceneFile {
            scene, warnings, ..
        } = if input::is_standard(&self.scene) {
            self.options(options, wanted)
                .read_from(io::stdin(), input::STANDARD_NAME)
        } else {
            self.options(options, wanted).read(&self.scene)
        }?;
        drop(progress);
        terminal::warn(&warnings);
        Ok((scene, warnings))
    }

    /// Refuses an output that would take the place of the scene or of a table.
    pub(crate) fn check_output(&self, output: &Path, table: Option<&Path>) -> Result<()> {
        let regular = |path: &Path| fs::canonicalize(path).ok().filter(|path| path.is_file());
        let inputs = [Some(&*self.scene), table].map(|input| input.and_then(regular));
        if regular(output).is_some_and(|output| inputs.contains(&Some(output))) {
            let output = output.display();
            let message = format!("{output} is an input, and would be overwritten");
            return Err(Failure::WrongCall(message));
        }
        Ok(())
    }

    fn options(&self, options: ReadOptions, wanted: Externals) -> ReadOptions {
        let externals = if self.no_paging {
            Externals::Immediate
        } else {
            wanted
        };
        let options = options.with_externals(externals);
        match self.up_axis {
            Some(Axis::Y) => options.with_up_axis(UpAxis::Y),
            Some(Axis::Z) => options.with_up_axis(UpAxis::Z),
            None => options,
        }
    }
}

impl Common {
    pub(crate) fn output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new(STANDARD))
    }

    pub(crate) fn open(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new(), local_up)
    }

    pub(crate) fn open_to_draw(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new().with_height_tints(), local_up)
    }

    fn open_with(&self, options: ReadOptions, local_up: LocalUp) -> Result<World> {
        let memory =
            (!self.source.no_paging).then_some(|| self.memory.unwrap_or_else(memory::usual));
        Ok(World::new(
            self.source.load(options, Externals::None)?,
            memory,
            self.mask,
            local_up,
        ))
    }

    /// Refuses a call in which one file, or one standard stream, has two jobs.
    pub(crate) fn check_files<const N: usize>(
        &self,
        table: Option<&Path>,
        further_outputs: [Option<&Path>; N],
    ) -> Result<()> {
        let wrong = |message: String| Err(Failure::WrongCall(message));
        if input::is_standard(&self.source.scene) && table.is_some_and(input::is_standard) {
            return wrong("only one input can be standard input".into());
        }
        let mut targets = Vec::new();
        for output in further_outputs.into_iter().flatten().chain([self.output()]) {
            let target = Replacement::target(output).ok();
            if targets.contains(&target) {
                return wrong(format!("two outputs would both go to {}", output.display()));
            }
            targets.push(target);
            self.source.check_output(output, table)?;
        }
        Ok(())
    }
}

fn demo_scene(name: &str) -> Result<Scene> {
    match name {
        "hills" => Ok(demo::hills()),
        "town" => Ok(demo::town()),
        _ => Err(Failure::WrongCall(format!(
            "there is no demo:{name}; try demo:hills or demo:town"
        ))),
    }
}

fn parse_mask(text: &str) -> Result<NodeMask, String> {
    let bits = match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    bits.map(NodeMask::from)
        .map_err(|_| "expected 32 bits, such as 5 or 0x80000001".into())
}

pub(crate) fn parse_point<const N: usize>(text: &str) -> Result<Point<f64, N>, String> {
    let finite = |number: &str| number.trim().parse().ok().filter(|x: &f64| x.is_finite());
    let numbers: Option<Vec<_>> = text.split(',').map(finite).collect();
    let point = numbers.and_then(|all| <[f64; N]>::try_from(all).ok());
    point.map(Point::from).ok_or_else(|| {
        let example = ["-1", "2.5", "3"][..N].join(",");
        format!("expected {N} finite numbers, such as {example}")
    })
}

/// Asked before the scene is read, which can take minutes.
pub(crate) fn ending_in(known: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if known.iter().any(|known| has_extension(&path, known)) {
            return Ok(path);
        }
        Err(match known {
            [others @ .., last] if !others.is_empty() => {
                format!("only .{} and .{last} files are written", others.join(", ."))
            }
            _ => format!("only .{} files are written", known.concat()),
        })
    })
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
