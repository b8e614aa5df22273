//! Checks a command's files before any work starts, so that no output overwrites an input.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use osgish::io::{Externals, ReadOptions, Warning};
use osgish::{LocalUp, Scene};
use osgish_io::internal::{AtomicFile, LinkedFiles};

use crate::args::CommonFlags;
use crate::error::{CliError, Result};
use crate::input::is_stdio;
use crate::scene::world::World;

/// The number of bytes to read when looking for a CSV header. The headers that `osgish` writes are
/// much shorter.
const MAX_HEADER_BYTES: u64 = 4096;

/// A command's scene and outputs, after they have been checked for conflicts.
pub(crate) struct CheckedFiles<'a> {
    common: &'a CommonFlags,
    outputs: Vec<&'a Path>,
}

impl<'a> CheckedFiles<'a> {
    /// Checks that every output is writable, and that no output is also an input or another output.
    /// Also checks that at most one input is standard input.
    ///
    /// `table` is the input table, if any. `extra_outputs` are the outputs other than `-o`.
    pub(crate) fn check(
        common: &'a CommonFlags,
        table: Option<&Path>,
        extra_outputs: &[Option<&'a Path>],
    ) -> Result<Self> {
        common.source.check_stdin(table)?;

        let mut outputs: Vec<&Path> = extra_outputs.iter().flatten().copied().collect();
        outputs.push(common.output());
        let mut targets = Vec::new();
        for output in &outputs {
            let target = AtomicFile::target(output).unwrap_or_else(|_| output.into());
            if targets.contains(&target) {
                return Err(CliError::Usage(format!(
                    "two outputs would both go to {}",
                    output.display()
                )));
            }
            targets.push(target);
            check_output(output, common.source.paths().chain(table))?;
        }
        Ok(Self { common, outputs })
    }

    /// Reads the scene, and checks that no output is a file that the scene links to.
    pub(crate) fn open(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new(), local_up)
    }

    /// Reads the scene as [`open`](Self::open) does, and also colours elevation grids by height.
    pub(crate) fn open_for_drawing(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new().with_height_tints(), local_up)
    }

    /// Reads the scene as [`open`](Self::open) does, but loads all its linked files at once. Fails
    /// if they exceed the memory budget.
    pub(crate) fn open_whole(&self) -> Result<World> {
        let (scene, warnings) = self.common.source.load_whole(self.common.memory())?;
        self.make_world(scene, warnings, None, LocalUp::Scene)
    }

    fn open_with(&self, options: ReadOptions, local_up: LocalUp) -> Result<World> {
        // Linked files are left for the pager to load.
        let (scene, warnings) = self.common.source.load(options, Externals::None)?;
        self.make_world(scene, warnings, self.common.memory_budget(), local_up)
    }

    fn make_world(
        &self,
        scene: Scene,
        warnings: Vec<Warning>,
        paging_budget: Option<usize>,
        local_up: LocalUp,
    ) -> Result<World> {
        for output in &self.outputs {
            check_not_linked(output, &scene)?;
        }
        let mut world = World::new(scene, warnings, self.common.mask, paging_budget, local_up);
        if let Some(time) = self.common.source.motion.time() {
            world.set_time(time)?;
        }
        Ok(world)
    }
}

/// Returns an error if `output` is one of the `inputs`, or cannot be written.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    // Skip pipes and devices. The writability test below opens and closes the output, and a pipe's
    // reader would take that as the end of its input.
    let is_special = |metadata: fs::Metadata| !metadata.is_file() && !metadata.is_dir();
    if is_stdio(output) || fs::metadata(output).is_ok_and(is_special) {
        return Ok(());
    }

    if let Ok(canonical_output) = fs::canonicalize(output) {
        let is_output = |input| fs::canonicalize(input).is_ok_and(|path| path == canonical_output);
        if inputs.into_iter().any(is_output) {
            return Err(CliError::Usage(format!(
                "{} is an input, and would be overwritten",
                output.display()
            )));
        }
    }

    // Test that the output is writable. Dropping an unfinished `AtomicFile` leaves nothing behind.
    AtomicFile::create(output).map_err(CliError::from_io(output))?;
    Ok(())
}

/// Returns an error if the scene links to `output`, either directly or through other linked files.
pub(crate) fn check_not_linked(output: &Path, scene: &Scene) -> Result<()> {
    if is_stdio(output) || !output.is_file() {
        return Ok(());
    }

    // A linked file that is not loaded could also refer to the output, but finding out means
    // reading every linked file. Skip that search if the existing output is empty or is a CSV
    // table, typically from an earlier run. No scene links to a table.
    let is_linked = LinkedFiles::new(scene).contains(output)
        || (!is_empty_or_table(output).unwrap_or(false)
            && LinkedFiles::is_named_by_unloaded(scene, output));
    if is_linked {
        return Err(CliError::Usage(format!(
            "the scene links to {}, which would be overwritten",
            output.display()
        )));
    }
    Ok(())
}

/// Returns whether a file is empty or starts with a CSV header such as `point,x,y,z`.
///
/// No scene, image or glTF buffer starts with such a header.
fn is_empty_or_table(path: &Path) -> io::Result<bool> {
    let mut line = String::new();
    BufReader::new(File::open(path)?.take(MAX_HEADER_BYTES)).read_line(&mut line)?;
    let is_column_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    Ok(line.is_empty() || (line.contains(',') && line.trim_end().split(',').all(is_column_name)))
}
