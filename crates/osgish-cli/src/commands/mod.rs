//! The subcommands. Each one only reads its input, calls the library and prints the result.

mod clash;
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
#[command(name = "osgish", version, after_help = examples::OSGISH)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Open a scene in a window, where you can drive around and pick objects
    #[command(after_help = examples::VIEW)]
    View(Box<view::View>),
    /// Render a scene to a picture, without a window or a GPU
    #[command(after_help = examples::RENDER)]
    Render(render::Render),
    /// Print a scene's node tree and totals
    #[command(after_help = examples::INFO)]
    Info(info::Info),
    /// Find where line segments hit a scene
    #[command(after_help = examples::INTERSECT)]
    Intersect(intersect::Intersect),
    /// Replay input events through the drive manipulator, and print the camera's pose at each frame
    #[command(after_help = examples::DRIVE)]
    Drive(Box<drive::Drive>),
    /// Find the height of the ground at given points
    #[command(after_help = examples::HEIGHT)]
    Height(terrain::Height),
    /// Test lines of sight from observers to targets
    #[command(after_help = examples::SIGHT)]
    Sight(terrain::Sight),
    /// Compute the elevation profile between two positions
    #[command(after_help = examples::SLICE)]
    Slice(terrain::Slice),
    /// Map the ground that is visible from one position
    #[command(after_help = examples::VIEWSHED)]
    Viewshed(terrain::Viewshed),
    /// Measure the signed distance from given points to a scene
    #[command(after_help = examples::DISTANCE)]
    Distance(terrain::Distance),
    /// List the drawables of two scenes that touch or come near each other
    #[command(after_help = examples::CLASH)]
    Clash(clash::Clashes),
    /// Convert a scene to another file format
    #[command(after_help = examples::CONVERT)]
    Convert(convert::Convert),
    /// Print a shell completion script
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
            Self::Distance(distance) => distance.run(),
            Self::Clash(clash) => clash.run(),
            Self::Convert(convert) => convert.run(),
            Self::Completions(completions) => completions.run(),
        }
    }
}
