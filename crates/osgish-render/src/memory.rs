//! Checks that an image will fit in memory before it is rendered.

use crate::error::RenderError;

/// The peak memory for one pixel: 8 bytes of colour and depth, and 3 in the finished image.
const BYTES_PER_PIXEL: u64 = 11;

/// Checks that there is enough memory to render an image of the given width and height.
///
/// `fits` is called with the number of bytes needed, and returns whether they are available.
///
/// # Errors
/// Returns [`RenderError::OutOfMemory`] if `fits` returns `false`.
pub fn check_memory(
    [width, height]: [u32; 2],
    fits: impl FnOnce(u64) -> bool,
) -> Result<(), RenderError> {
    let bytes = u64::from(width) * u64::from(height) * BYTES_PER_PIXEL;
    if !fits(bytes) {
        return Err(RenderError::OutOfMemory { width, height });
    }
    Ok(())
}
