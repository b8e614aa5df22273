//! Compares screenshots with reference pictures.

use std::ops::Range;

use image::{Rgb, RgbImage};

/// Returns whether two colours differ by more than `tolerance` in any channel.
pub(crate) fn colors_differ(a: &Rgb<u8>, b: &Rgb<u8>, tolerance: u8) -> bool {
    a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance)
}

/// Returns whether two pictures are nearly equal in the rows that the viewer's overlay (its
/// on-screen text) does not cover.
pub(crate) fn looks_like(a: &RgbImage, b: &RgbImage) -> bool {
    const UNCOVERED_ROWS: Range<u32> = 90..200;
    const TOLERANCE: u8 = 40;
    const MIN_PIXELS_TO_DIFFER: usize = 500;

    if a.dimensions() != b.dimensions() {
        return false;
    }
    let different_pixels = a
        .enumerate_pixels()
        .filter(|(_, y, _)| UNCOVERED_ROWS.contains(y))
        .filter(|&(x, y, pixel)| colors_differ(pixel, b.get_pixel(x, y), TOLERANCE))
        .count();
    different_pixels < MIN_PIXELS_TO_DIFFER
}

/// Returns the number of pixels that are close to `color`.
pub(crate) fn count_pixels(image: &RgbImage, color: [u8; 3]) -> usize {
    const TOLERANCE: u8 = 12;

    image
        .pixels()
        .filter(|pixel| !colors_differ(pixel, &Rgb(color), TOLERANCE))
        .count()
}

/// Returns a pixel near the top left corner. When the overlay is shown, it covers this pixel.
pub(crate) fn overlay_pixel(image: &RgbImage) -> &Rgb<u8> {
    image.get_pixel(13, 13)
}

/// Returns the intersection over union of two pixel masks.
pub(crate) fn intersection_over_union(a: &[bool], b: &[bool]) -> f64 {
    let intersection = a.iter().zip(b).filter(|&(&a, &b)| a && b).count();
    let union = a.iter().zip(b).filter(|&(&a, &b)| a || b).count();
    intersection as f64 / union as f64
}
