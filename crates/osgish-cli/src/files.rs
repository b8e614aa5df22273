//! The files of one call, checked before any work so that none is lost.

use std::fs;
use std::path::Path;

use osgish::LocalUp;
use osgish::io::{Externals, LinkedFiles, ReadOptions, Replacement};

use crate::arguments::Common;
use crate::failure::{Failure, Result};
use crate::input::is_standard;
use crate::world::World;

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
            let target = Replacement::target(output).ok();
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
        let linked = LinkedFiles::of(&scene);
        if let Some(output) = self.outputs.iter().find(|it| linked.contains(it)) {
            let output = output.display();
            return wrong(format!(
                "the scene links to {output}, which would be overwritten"
            ));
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

fn wrong<T>(message: String) -> Result<T> {
    Err(Failure::WrongCall(message))
}
