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
    // The viewer answers a signal by closing its window and finishing its files.
    if !matches!(command, Command::View(_)) {
        interrupt::watch();
    }
    let outcome = command.run();
    interrupt::end_if_received();
    outcome.map_or_else(error::CliError::report, |()| ExitCode::SUCCESS)
}
