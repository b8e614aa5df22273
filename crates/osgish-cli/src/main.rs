//! The `osgish` command. [`commands`] has a module for each subcommand.

mod args;
mod commands;
mod error;
mod input;
mod interrupt;
mod output;
mod scene;
mod terminal;
mod timing;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Arguments, Command};

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    // `view` has its own signal handlers, which close the window and finish the output files.
    if !matches!(command, Command::View(_)) {
        interrupt::watch();
    }

    let outcome = command.run();
    interrupt::exit_if_signaled();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => error.report(),
    }
}
