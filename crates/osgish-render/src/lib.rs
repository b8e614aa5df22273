//! Software rendering and plots, which need no GPU.
//!
//! A [`Renderer`] draws a scene by ray casting. It can make an [`Image`], an animated GIF of a
//! camera path, or a [`DrivePlot`], which charts a camera's path through the scene. [`plot_slice`]
//! draws a terrain's elevation profile, and [`plot_viewshed`] draws a map of the ground that an
//! observer can see.
//!
//! In the source, `raycast/` holds the ray caster and `plot/` holds every picture that has axes.
//! The font is built in, so writing a PNG file needs no system fonts.

mod draw_list;
mod enu;
mod error;
mod film;
mod image;
#[doc(hidden)]
pub mod internal;
mod lens;
mod limits;
mod memory;
mod number;
mod output;
mod overview;
mod plot;
mod raycast;
mod renderer;
mod shading;

pub use error::RenderError;
pub use image::Image;
pub use lens::Lens;
pub use plot::{DrivePlot, Track, plot_slice, plot_viewshed};
pub use renderer::Renderer;
