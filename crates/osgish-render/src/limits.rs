//! Limits on what can be rendered. The error messages quote these limits.

/// The largest width or height of an image.
pub(crate) const MAX_SIDE_PIXELS: f64 = 16_384.0;

/// The largest number of drawable instances in one image.
pub(crate) const MAX_INSTANCES: usize = 2_000_000;

/// The narrowest vertical field of view.
pub(crate) const MIN_FOV_DEGREES: f64 = 0.001;

/// The widest vertical field of view.
pub(crate) const MAX_FOV_DEGREES: f64 = 179.0;
