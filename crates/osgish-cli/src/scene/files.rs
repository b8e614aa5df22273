//! The files of one call, checked before any work so that none is lost.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use osgish::io::{Externals, ReadOptions};
use osgish::{LocalUp, Scene};
use osgish_io::internal::{AtomicFile, LinkedFiles};

use crate::args::CommonFlags;
use crate::error::{CliError, Result};
use crate::input::is_stdio;
use crate::scene::world::World;

/// More than the header row of any table that the command writes.
const MAX_HEADER_BYTES: u64 = 4096;

pub(crate) struct CheckedFiles<'a> {
    common: &'a CommonFlags,
    outputs: Vec<&'a Path>,
}

impl<'a> CheckedFiles<'a> {
    /// Refuses a call in which one file, or one standard stream, has two jobs.
    pub(crate) fn check(
        common: &'a CommonFlags,
        table: Option<&Path>,
        further_outputs: &[Option<&'a Path>],
    ) -> Result<Self> {
        let scene = common.source.path();
        if is_stdio(scene) && table.is_some_and(is_stdio) {
            return wrong("only one input can be standard input".into());
        }
        let outputs = further_outputs.iter().flatten().copied();
        let outputs: Vec<_> = outputs.chain([common.output()]).collect();
        let mut targets = Vec::new();
        for output in &outputs {
            let target = AtomicFile::target(output).unwrap_or_else(|_| output.into());
            if targets.contains(&target) {
                return wrong(format!("two outputs would both go to {}", output.display()));
            }
            targets.push(target);
            check_output(output, [scene].into_iter().chain(table))?;
        }
        Ok(Self { common, outputs })
    }

    pub(crate) fn open(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new(), local_up)
    }

    pub(crate) fn open_to_draw(&self, local_up: LocalUp) -> Result<World> {
        self.open_with(ReadOptions::new().with_height_tints(), local_up)
    }

    fn open_with(&self, options: ReadOptions, local_up: LocalUp) -> Result<World> {
        let (scene, warnings) = self.common.source.load(options, Externals::None)?;
        for output in &self.outputs {
            check_not_linked(output, &scene)?;
        }
        Ok(World::new(scene, warnings, self.common, local_up))
    }
}

/// Refuses an output that is an input too, or that cannot be written.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    // To open a pipe only to try it would end its reader's input.
    if is_stdio(output) || fs::metadata(output).is_ok_and(|it| !it.is_file() && !it.is_dir()) {
        return Ok(());
    }
    let real = |path: &Path| fs::canonicalize(path).ok();
    if real(output).is_some_and(|it| inputs.into_iter().filter_map(real).any(|input| input == it)) {
        let output = output.display();
        return wrong(format!("{output} is an input, and would be overwritten"));
    }
    AtomicFile::create(output)
        .map(drop)
        .map_err(CliError::from_io(output))
}

/// Refuses an output that the scene names, itself or through files that it has not loaded.
pub(crate) fn check_not_linked(output: &Path, scene: &Scene) -> Result<()> {
    if is_stdio(output) || !output.is_file() {
        return Ok(());
    }
    if LinkedFiles::new(scene).contains(output)
        || (!is_empty_or_table(output).unwrap_or(false)
            && LinkedFiles::is_named_by_unloaded(scene, output))
    {
        let output = output.display();
        return wrong(format!(
            "the scene links to {output}, which would be overwritten"
        ));
    }
    Ok(())
}

/// Returns whether a file is empty or starts with a CSV header such as `point,x,y,z`, as no scene,
/// image or buffer does. Replacing an earlier table then does not read a whole paged world.
fn is_empty_or_table(path: &Path) -> io::Result<bool> {
    let mut line = String::new();
    BufReader::new(File::open(path)?.take(MAX_HEADER_BYTES)).read_line(&mut line)?;
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    Ok(line.is_empty() || (line.contains(',') && line.trim_end().split(',').all(is_name)))
}

fn wrong<T>(message: String) -> Result<T> {
    Err(CliError::Usage(message))
}
