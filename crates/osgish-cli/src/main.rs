//! The `osgish` command. Each subcommand has a file, and only reads, calls the library and prints.

mod arguments;
mod batch;
mod camera;
mod completions;
mod convert;
mod drive;
mod examples;
mod failure;
mod files;
mod hits;
mod info;
mod input;
mod interrupt;
mod intersect;
mod memory;
mod output;
mod render;
mod source;
mod table;
mod terminal;
mod terrain;
mod timing;
mod values;
#[cfg_attr(not(feature = "viewer"), path = "view_disabled.rs")]
mod view;
mod world;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// OpenSceneGraph's scene graph, intersect visitor and drive manipulator, in Rust
#[derive(Parser)]
#[command(name = "osgish", version, after_help = examples::ALL)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window on a scene, to drive through it and pick in it
    #[command(after_help = examples::VIEW)]
    View(Box<view::View>),
    /// Draw a scene, with no window and no GPU
    #[command(after_help = examples::RENDER)]
    Render(render::Render),
    /// Print a scene's tree and totals
    #[command(after_help = examples::INFO)]
    Info(info::Info),
    /// Find where segments hit a scene
    #[command(after_help = examples::INTERSECT)]
    Intersect(intersect::Intersect),
    /// Replay input through the drive manipulator, and print the camera at each frame
    #[command(after_help = examples::DRIVE)]
    Drive(Box<drive::Drive>),
    /// Find the ground at points
    #[command(after_help = examples::HEIGHT)]
    Height(terrain::Height),
    /// Say whether observers see their targets
    #[command(after_help = examples::SIGHT)]
    Sight(terrain::Sight),
    /// Cut the ground's profile between two places
    #[command(after_help = examples::SLICE)]
    Slice(terrain::Slice),
    /// Map what is seen from a place
    #[command(after_help = examples::VIEWSHED)]
    Viewshed(terrain::Viewshed),
    /// Write a scene as .osgb, .osgt, GLB or OBJ
    #[command(after_help = examples::CONVERT)]
    Convert(convert::Convert),
    /// Print a script that completes subcommands and flags in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    // The viewer answers a signal by closing its window and finishing its files.
    if !matches!(command, Command::View(_)) {
        interrupt::watch();
    }
    let outcome = match command {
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
        Command::Completions(completions) => completions.run(),
    };
    interrupt::end_if_received();
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
