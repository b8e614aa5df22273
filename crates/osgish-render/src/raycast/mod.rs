//! The ray caster. This file spreads samples over the pixels, `layer.rs` follows one through what
//! was culled, `surface.rs` says what it finds, and `strokes.rs` adds the lines and points that no ray hits.

mod daylight;
mod layer;
mod strokes;
mod surface;
mod textures;

use image::RgbImage;
use nalgebra::{Point2, Unit, Vector2, Vector3};
use osgish_core::{Camera, Draw};
use rayon::prelude::*;

use daylight::Daylight;
use layer::{Layer, Rays};
pub(crate) use textures::Textures;

use crate::Image;
use crate::shading::{Rgb, TO_THE_SUN, split_layers};

/// Where in a pixel, in sixteenths. No two share a row or a column, and the first two and four are spread out too.
#[rustfmt::skip]
const SAMPLES: [[u8; 2]; 16] = [
    [6, 2], [10, 14], [14, 6], [2, 10],
    [0, 5], [1, 15], [3, 1], [4, 7], [5, 12], [7, 9], [8, 4], [9, 11], [11, 0], [12, 8], [13, 13], [15, 3],
];
/// If the first samples differ by more than this, the rest are taken too.
const CONTRAST: f64 = 0.06;

/// How a picture is made.
pub(crate) struct Style {
    /// East, north and up.
    pub(crate) to_sun: Vector3<f64>,
    pub(crate) first_samples: usize,
    pub(crate) most_samples: usize,
}

impl Style {
    pub(crate) const DEFAULT: Self = Self {
        to_sun: TO_THE_SUN,
        first_samples: 4,
        most_samples: SAMPLES.len(),
    };
}

#[derive(Clone, Copy)]
struct Pixel {
    color: [u8; 3],
    /// Of the farthest surface in it: from 1 at the near plane to 0 at the far one.
    nearness: f32,
}

pub(crate) fn picture(
    draws: &[Draw],
    camera: &Camera,
    [width, height]: [u32; 2],
    up: Unit<Vector3<f64>>,
    style: &Style,
    textures: &Textures,
) -> Image {
    let (corner, daylight) = (camera.viewport().corner, &Daylight::new(up, style.to_sun));
    let corner_of = |index: usize| {
        let (column, row) = (index as u32 % width, index as u32 / width);
        corner + Vector2::new(column, height - 1 - row).cast()
    };
    let rays = Rays::new(camera);
    let sky = |index| {
        let ray = rays.through(
            corner_of(index) + Vector2::repeat(0.5),
            camera.eye().coords.amax() + 1.0,
        );
        let toward = ray.map_or(Vector2::x().push(0.0), |ray| ray.end - ray.start);
        let color = bytes(daylight.sky(toward));
        let nearness = 0.0;
        Pixel { color, nearness }
    };
    let count = width as usize * height as usize;
    let mut pixels: Vec<_> = (0..count).into_par_iter().map(sky).collect();
    // Reserved before the BVHs are built, while the memory is known to be there.
    let mut colors = Vec::with_capacity(3 * count);

    for draws in split_layers(draws) {
        let layer = Layer::new(draws, daylight, textures);
        (pixels.par_iter_mut().enumerate()).for_each(|(index, pixel)| {
            *pixel = painted_over(*pixel, corner_of(index), &layer, style)
        });
        strokes::draw(draws, |place, color, opacity| {
            let at = (place.xy() - corner).map(f64::floor);
            if at >= Vector2::zeros() && at < Vector2::new(width, height).cast() {
                let pixel =
                    &mut pixels[((height - 1 - at.y as u32) * width + at.x as u32) as usize];
                let nearness = (1.0 - place.z) as f32;
                if nearness >= pixel.nearness {
                    let color = bytes(fractions(pixel.color).lerp(&color, opacity));
                    *pixel = Pixel { color, nearness };
                }
            }
        });
    }
    let is_blank = (pixels.iter().enumerate()).all(|(index, it)| it.color == sky(index).color);
    colors.extend(pixels.iter().flat_map(|pixel| pixel.color));
    let colors = RgbImage::from_vec(width, height, colors).expect("there is one for each");
    Image { colors, is_blank }
}

fn painted_over(behind: Pixel, corner: Point2<f64>, layer: &Layer<'_>, style: &Style) -> Pixel {
    let behind = fractions(behind.color);
    let (mut sum, mut count, mut nearness) = (Rgb::zeros(), 0, 1.0_f64);
    let (mut darkest, mut lightest) = (Rgb::repeat(f64::MAX), Rgb::zeros());
    for &offset in &SAMPLES[..style.most_samples] {
        let offset = Vector2::from(offset).cast::<f64>().add_scalar(0.5) / 16.0;
        let (color, own_nearness) = layer.sample(corner + offset, behind);
        (sum, count, nearness) = (sum + color, count + 1, nearness.min(own_nearness));
        (darkest, lightest) = (darkest.inf(&color), lightest.sup(&color));
        if count == style.first_samples && (lightest - darkest).max() < CONTRAST {
            break;
        }
    }
    Pixel {
        color: bytes(sum / count as f64),
        nearness: nearness as f32,
    }
}

fn fractions(color: [u8; 3]) -> Rgb {
    Rgb::from(color.map(f64::from)) / 255.0
}

fn bytes(color: Rgb) -> [u8; 3] {
    color.map(|part| (part * 255.0 + 0.5) as u8).into()
}
