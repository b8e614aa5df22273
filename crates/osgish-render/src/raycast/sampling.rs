//! Adaptive supersampling, one tile of pixels at a time.
//!
//! Every pixel takes its first few samples. A pixel whose samples differ then takes the rest. Each
//! of the two passes casts the rays of a whole tile as one batch.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::layer::Layer;
use super::{Pixel, RenderSettings, from_bytes, to_bytes};
use crate::shading::Rgb;

/// The sample positions within a pixel, as cells of a 16 by 16 grid.
///
/// This is an N-rooks pattern: no two samples share a row or a column. Sampling may stop after two
/// or four samples, so the first two and the first four are each spread evenly over the pixel.
#[rustfmt::skip]
pub(super) const SAMPLE_POSITIONS: [[u8; 2]; 16] = [
    [6, 2], [10, 14], [14, 6], [2, 10],
    [0, 5], [1, 15], [3, 1], [4, 7], [5, 12], [7, 9],
    [8, 4], [9, 11], [11, 0], [12, 8], [13, 13], [15, 3],
];
/// The contrast at which a pixel goes on to take the maximum number of samples. Contrast is the
/// largest difference between the pixel's first samples, in any colour channel.
const CONTRAST_THRESHOLD: f64 = 0.06;

/// The size of a tile in pixels. Its pixels are sampled column by column, so with four samples for
/// each pixel, a packet of 64 rays covers a square.
pub(super) const TILE_HEIGHT: usize = 4;
const TILE_WIDTH: usize = 64;

/// The samples that one pixel has taken so far.
struct PixelSamples {
    /// The pixel's index in its band.
    index: usize,
    /// The window coordinates of the pixel's lower left corner.
    corner: Point2<f64>,
    background: Rgb,
    sum: Rgb,
    count: usize,
    reversed_depth: f64,
    darkest: Rgb,
    lightest: Rgb,
}

/// Draws a layer over a *band*: up to [`TILE_HEIGHT`] whole rows of pixels. `corner` returns the
/// window coordinates of the lower left corner of the band's pixel with a given index.
pub(super) fn sample_band(
    band: &mut [Pixel],
    width: usize,
    corner: impl Fn(usize) -> Point2<f64>,
    layer: &Layer<'_>,
    settings: &RenderSettings,
) {
    let first_count = settings.min_samples.min(settings.max_samples);
    for left in (0..width).step_by(TILE_WIDTH) {
        let mut tile: Vec<PixelSamples> = (left..width.min(left + TILE_WIDTH))
            .flat_map(|column| (column..band.len()).step_by(width))
            .map(|index| PixelSamples::new(index, corner(index), from_bytes(band[index].color)))
            .collect();

        take_samples(tile.iter_mut(), 0..first_count, layer);
        let with_contrast = tile.iter_mut().filter(|pixel| pixel.has_contrast());
        take_samples(with_contrast, first_count..settings.max_samples, layer);

        for pixel in tile {
            band[pixel.index] = Pixel {
                color: to_bytes(pixel.sum / pixel.count as f64),
                reversed_depth: pixel.reversed_depth as f32,
            };
        }
    }
}

/// Adds a range of [`SAMPLE_POSITIONS`] to each of the pixels.
fn take_samples<'p>(
    pixels: impl Iterator<Item = &'p mut PixelSamples>,
    range: Range<usize>,
    layer: &Layer<'_>,
) {
    let pixels: Vec<&mut PixelSamples> = pixels.collect();
    let cells = &SAMPLE_POSITIONS[range];
    let offset = |&cell: &[u8; 2]| Vector2::from(cell).cast::<f64>().add_scalar(0.5) / 16.0;
    let positions: Vec<Point2<f64>> = pixels
        .iter()
        .flat_map(|pixel| cells.iter().map(|cell| pixel.corner + offset(cell)))
        .collect();

    let mut samples = layer.sample(&positions).into_iter();
    for pixel in pixels {
        for sample in samples.by_ref().take(cells.len()) {
            let color = sample.color + pixel.background * sample.transmittance;
            pixel.sum += color;
            pixel.count += 1;
            pixel.reversed_depth = pixel.reversed_depth.min(sample.reversed_depth);
            pixel.darkest = pixel.darkest.inf(&color);
            pixel.lightest = pixel.lightest.sup(&color);
        }
    }
}

impl PixelSamples {
    fn new(index: usize, corner: Point2<f64>, background: Rgb) -> Self {
        Self {
            index,
            corner,
            background,
            sum: Rgb::zeros(),
            count: 0,
            reversed_depth: 1.0,
            darkest: Rgb::repeat(f64::MAX),
            lightest: Rgb::zeros(),
        }
    }

    fn has_contrast(&self) -> bool {
        (self.lightest - self.darkest).max() >= CONTRAST_THRESHOLD
    }
}
