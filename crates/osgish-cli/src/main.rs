//! The `osgish` command. Each subcommand has a file, and only reads, calls the library and prints.

mod arguments;
mod convert;
mod drive;
mod failure;
mod info;
mod input;
mod intersect;
mod output;
mod table;
mod terminal;
mod timing;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// OpenSceneGraph's scene graph, intersect visitor and drive manipulator, in Rust
#[derive(Parser)]
#[command(name = "osgish", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  osgish drive demo:town
  osgish info model.osgb
  osgish convert model.osgb model.glb
  echo 0,27,50,0,27,-50 | osgish intersect demo:town --segments -";

#[derive(Subcommand)]
enum Command {
    /// Print a scene's tree and totals
    Info(info::Info),
    /// Find where segments hit a scene
    Intersect(intersect::Intersect),
    /// Replay input through the drive manipulator, and print the camera at each frame
    Drive(Box<drive::Drive>),
    /// Write a scene as .osgb, .osgt, GLB or OBJ
    Convert(convert::Convert),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Info(info) => info.run(),
        Command::Intersect(intersect) => intersect.run(),
        Command::Drive(drive) => drive.run(),
        Command::Convert(convert) => convert.run(),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
