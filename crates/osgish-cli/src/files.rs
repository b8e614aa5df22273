//! The files of one call, checked before any work so that none is lost.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use osgish::io::{Externals, LinkedFiles, ReadOptions, Replacement, SOFTWARE_NAME};
use osgish::{LocalUp, Scene};

use crate::arguments::Common;
use crate::failure::{Failure, Result};
use crate::input::is_standard;
use crate::values::has_extension;
use crate::world::World;

/// Enough to cover the tags of a TIFF, with a coordinate system among them.
const TAG_SEARCH_BYTES: u64 = 1 << 16;

pub(crate) struct Files<'a> {
    common: &'a Common,
    outputs: Vec<&'a Path>,
}

impl<'a> Files<'a> {
    /// Refuses a call in which one file, or one standard stream, has two jobs.
    pub(crate) fn check(
        common: &'a Common,
        table: Option<&Path>,
        further_outputs: &[Option<&'a Path>],
    ) -> Result<Self> {
        let scene = common.source.path();
        if is_standard(scene) && table.is_some_and(is_standard) {
            return wrong("only one input can be standard input".into());
        }
        let outputs = further_outputs.iter().flatten().copied();
        let outputs = Vec::from_iter(outputs.chain([common.output()]));
        let mut targets = Vec::new();
        for output in &outputs {
            let target = Replacement::target(output).unwrap_or_else(|_| output.into());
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
    if is_standard(output) || fs::metadata(output).is_ok_and(|it| !it.is_file() && !it.is_dir()) {
        return Ok(());
    }
    let real = |path: &Path| fs::canonicalize(path).ok();
    if real(output).is_some_and(|it| inputs.into_iter().filter_map(real).any(|input| input == it)) {
        let output = output.display();
        return wrong(format!("{output} is an input, and would be overwritten"));
    }
    Replacement::create(output)
        .map(drop)
        .map_err(Failure::of(output))
}

/// Refuses an output that the scene names, itself or through files that it has not loaded.
pub(crate) fn check_not_linked(output: &Path, scene: &Scene) -> Result<()> {
    if is_standard(output) || !output.is_file() {
        return Ok(());
    }
    if LinkedFiles::new(scene).contains(output)
        || (!is_earlier_result(output) && LinkedFiles::is_named_by_unloaded(scene, output))
    {
        let output = output.display();
        return wrong(format!(
            "the scene links to {output}, which would be overwritten"
        ));
    }
    Ok(())
}

/// Returns whether a file is evidently no part of a scene. Running a command again then does not
/// read every tile of a paged world to prove it.
fn is_earlier_result(file: &Path) -> bool {
    let is_empty = fs::metadata(file).is_ok_and(|metadata| metadata.len() == 0);
    let has_any = |extensions: &[&str]| {
        extensions
            .iter()
            .any(|extension| has_extension(file, extension))
    };
    is_empty
        || has_any(&["csv", "tsv", "path", "svg", "gif"])
        || (has_any(&["png", "tif", "tiff"]) && has_software_tag(file).unwrap_or(false))
}

/// Looks for osgish's name where it writes it: near the start of a PNG, and the end of a TIFF.
fn has_software_tag(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let tail_start = file.metadata()?.len().saturating_sub(TAG_SEARCH_BYTES);
    let mut bytes = Vec::new();
    for start in [0, tail_start] {
        file.seek(SeekFrom::Start(start))?;
        (&file).take(TAG_SEARCH_BYTES).read_to_end(&mut bytes)?;
    }
    let name = SOFTWARE_NAME.as_bytes();
    Ok(bytes.windows(name.len()).any(|window| window == name))
}

fn wrong<T>(message: String) -> Result<T> {
    Err(Failure::WrongCall(message))
}
