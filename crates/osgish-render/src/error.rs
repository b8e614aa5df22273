use osgish_io::WriteError;
use thiserror::Error;

use crate::lens::LONGEST_SIDE;
use crate::shading::MAX_INSTANCES;

/// Why there is no picture.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum RenderError {
    /// It would have no pixels, or too many.
    #[error("a picture must be 1 to {LONGEST_SIDE} pixels each way, not {width} by {height}")]
    #[non_exhaustive]
    Size {
        /// The width that was asked for.
        width: f64,
        /// The height.
        height: f64,
    },
    /// The process cannot get the memory for a picture of that size.
    #[error("there is not enough memory for a picture of {width} by {height} pixels")]
    #[non_exhaustive]
    OutOfMemory {
        /// The width that was asked for.
        width: u32,
        /// The height.
        height: u32,
    },
    /// No camera has such a field of view.
    #[error("the field of view must be from 0.001 to 179 degrees, not {degrees:?}")]
    #[non_exhaustive]
    FieldOfView {
        /// What was asked for.
        degrees: f64,
    },
    /// Sharing lets a small scene have more instances than can be drawn.
    #[error("there are more instances to draw than the limit of {MAX_INSTANCES}")]
    #[non_exhaustive]
    TooManyInstances,
    /// Its file could not be written. One that was there is left as it was.
    #[error(transparent)]
    Write(#[from] WriteError),
}
