//! `osgish completions`: prints a shell completion script.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Arguments;
use crate::error::Result;
use crate::input::STDIO_PATH;
use crate::output::Output;

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell to generate the script for
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // Generate into a buffer, because clap_complete panics if it writes to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "osgish", &mut script);
        Output::create(STDIO_PATH.as_ref())?.finish_with(script)
    }
}
