//! Pictures: [`plot_slice`] draws a terrain's profile, and [`plot_viewshed`] a map of what is seen.
//!
//! The font is built in, so a PNG file needs nothing of the system's. What every picture has,
//! its axes, legend and scale, is in `figure.rs`.

mod axis;
mod figure;
mod file;
mod relief;
mod slice;
mod viewshed;

pub use slice::plot_slice;
pub use viewshed::plot_viewshed;
