//! Pictures with no GPU.
//!
//! A [`Renderer`] casts rays for an [`Image`] of a scene, a film of a camera's path or a
//! [`DrivePlot`]. [`plot_slice`] draws a terrain's profile, and [`plot_viewshed`] a map of what is seen.
//!
//! The rays are in `raycast/`, and all that has axes is in `plot/`. The font is built in, so a PNG
//! file needs nothing of the system's.

mod error;
mod film;
mod image;
#[doc(hidden)]
pub mod internal;
mod lens;
mod overview;
mod plot;
mod raycast;
mod renderer;
#[doc(hidden)]
mod shading;

pub use error::RenderError;
pub use image::Image;
pub use lens::Lens;
pub use plot::{DrivePlot, Track, plot_slice, plot_viewshed};
pub use renderer::Renderer;
