//! The stand-in for `osgish view` in a build without the `viewer` feature. It fails with a message
//! that explains how to get the viewer.

use std::ffi::OsString;

use clap::Args;

use crate::error::{CliError, Result};

const MESSAGE: &str = "this osgish was built without the viewer; to get it, run \
    `cargo install --locked --path crates/osgish-cli`, or build without `--no-default-features`";

#[derive(Args)]
#[command(disable_help_flag = true)]
pub(crate) struct View {
    /// Accepts any arguments, so that the user sees `MESSAGE` rather than a usage error.
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _arguments: Vec<OsString>,
}

impl View {
    pub(crate) fn run(self) -> Result<()> {
        Err(CliError::Viewer(MESSAGE.into()))
    }
}
