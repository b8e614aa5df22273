//! Plots with axes, drawn with the plotters crate: elevation profiles, viewsheds and the paths of
//! cameras moved by the drive manipulator.
//!
//! `figure.rs` draws the title, axes and legend around each chart, and `page.rs` stacks the charts
//! and encodes them as PNG or SVG.

mod axis;
mod drive;
mod figure;
mod hillshade;
mod page;
mod slice;
mod viewshed;

pub use drive::{DrivePlot, Track};
pub use slice::plot_slice;
pub use viewshed::plot_viewshed;
