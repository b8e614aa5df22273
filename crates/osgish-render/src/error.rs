//! The renderer's error type.

use osgish_core::SceneError;
use osgish_io::WriteError;
use thiserror::Error;

use crate::limits::{MAX_FOV_DEGREES, MAX_INSTANCES, MAX_SIDE_PIXELS, MIN_FOV_DEGREES};

/// An error from rendering an image or saving it.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The image's width or height is outside the range of 1 to 16,384 pixels.
    #[error("a picture must be 1 to {MAX_SIDE_PIXELS} pixels each way, not {width} by {height}")]
    #[non_exhaustive]
    Size {
        /// The requested width, in pixels.
        width: f64,
        /// The requested height, in pixels.
        height: f64,
    },
    /// The process cannot allocate enough memory for an image of the requested size.
    #[error("there is not enough memory for a picture of {width} by {height} pixels")]
    #[non_exhaustive]
    OutOfMemory {
        /// The requested width, in pixels.
        width: u32,
        /// The requested height, in pixels.
        height: u32,
    },
    /// The field of view is outside the range of 0.001 to 179 degrees.
    #[error(
        "the field of view must be from {MIN_FOV_DEGREES} to {MAX_FOV_DEGREES} degrees, not {degrees:?}"
    )]
    #[non_exhaustive]
    FieldOfView {
        /// The requested field of view.
        degrees: f64,
    },
    /// The scene has more than two million instances to draw.
    ///
    /// Even a small scene can reach this limit, because a shared drawable is drawn once for each
    /// path that leads to it.
    #[error("there are more instances to draw than the limit of {MAX_INSTANCES}")]
    #[non_exhaustive]
    TooManyInstances,
    /// An update callback failed while a film was being rendered.
    #[error(transparent)]
    Update(#[from] SceneError),
    /// The output file could not be written. An existing file at that path is left unchanged.
    #[error(transparent)]
    Write(#[from] WriteError),
}
