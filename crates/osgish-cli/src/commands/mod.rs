//! The subcommands. Each one only reads its input, calls the library and prints the result.

mod completions;
mod convert;
mod drive;
mod examples;
mod info;
mod intersect;
mod render;
mod terrain;
#[cfg_attr(not(feature = "viewer"), path = "view_disabled.rs")]
mod view;

use clap::{Parser, Subcommand};

use crate::error::Result;

/// OpenSceneGraph's scene graph, intersect visitor and drive manipulator, in Rust
#[derive(Parser)]
#[command(name = "osgish", version, after_help = examples::ALL)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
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

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::View(view) => view.run(),
            Self::Render(render) => render.run(),
            Self::Info(info) => info.run(),
            Self::Intersect(intersect) => intersect.run(),
            Self::Drive(drive) => drive.run(),
            Self::Height(height) => height.run(),
            Self::Sight(sight) => sight.run(),
            Self::Slice(slice) => slice.run(),
            Self::Viewshed(viewshed) => viewshed.run(),
            Self::Convert(convert) => convert.run(),
            Self::Completions(completions) => completions.run(),
        }
    }
}
