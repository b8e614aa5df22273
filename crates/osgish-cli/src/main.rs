//! The `osgish` command. Each subcommand has a file, and only reads, calls the library and prints.

mod arguments;
mod batch;
mod camera;
mod convert;
mod drive;
mod failure;
mod info;
mod input;
mod intersect;
mod memory;
mod output;
mod render;
mod table;
mod terminal;
mod terrain;
mod timing;
mod view;
mod world;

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
  osgish view
  osgish render model.osgb -o model.png
  osgish drive demo:town --plot lap.png
  osgish info model.osgb
  osgish convert model.osgb model.glb
  osgish viewshed demo:hills --from 0,0 --observer 30 -o seen.png
  echo 0,27,50,0,27,-50 | osgish intersect demo:town --segments -";

#[derive(Subcommand)]
enum Command {
    /// Open a window on a scene, to drive through it and pick in it
    View(Box<view::View>),
    /// Draw a scene, with no window and no GPU
    Render(render::Render),
    /// Print a scene's tree and totals
    Info(info::Info),
    /// Find where segments hit a scene
    Intersect(intersect::Intersect),
    /// Replay input through the drive manipulator, and print the camera at each frame
    Drive(Box<drive::Drive>),
    /// Find the ground at points
    Height(terrain::Height),
    /// Say whether observers see their targets
    Sight(terrain::Sight),
    /// Cut the ground's profile between two places
    Slice(terrain::Slice),
    /// Map what is seen from a place
    Viewshed(terrain::Viewshed),
    /// Write a scene as .osgb, .osgt, GLB or OBJ
    Convert(convert::Convert),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::View(view) => view.run(),
        Command::Render(render) => render.run(),
        Command::Info(info) => info.run(),
        Command::Intersect(intersect) => intersect.run(),
        Command::Drive(drive) => drive.run(),
        Command::Height(height) => height.run(),
        Command::Sight(sight) => sight.run(),
        Command::Slice(slice) => slice.run(),
        Command::Viewshed(viewshed) => viewshed.run(),
        Command::Convert(convert) => convert.run(),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
