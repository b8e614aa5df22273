use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Arguments;
use crate::error::Result;
use crate::input::STDIO_PATH;
use crate::output::Output;

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell that is to load it
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // The generator would panic at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "osgish", &mut script);
        Output::create(STDIO_PATH.as_ref())?.finish_with(script)
    }
}
