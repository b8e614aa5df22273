//! The ray caster. This file draws the sky, and then each layer over it.
//!
//! `sampling.rs` chooses each pixel's samples, `camera_rays.rs` generates their rays, and
//! `layer.rs` traces them. `surface.rs` evaluates the material at a hit, and `daylight.rs` lights
//! it. Rays cannot hit lines and points, so `strokes.rs` rasterises them afterwards.

mod camera_rays;
mod daylight;
mod layer;
mod sampling;
mod strokes;
mod surface;
mod textures;

use image::RgbImage;
use nalgebra::{Point2, Point3, Unit, Vector2, Vector3};
use osgish_core::{Camera, Draw};
use rayon::prelude::*;

use camera_rays::CameraRays;
use daylight::Daylight;
use layer::Layer;
use sampling::{SAMPLE_POSITIONS, TILE_HEIGHT, sample_band};
pub(crate) use textures::TextureCache;

use crate::draw_list::split_layers;
use crate::image::Image;
use crate::shading::{Rgb, SUN_DIRECTION};

/// The sun direction and the sample counts for one image.
pub(crate) struct RenderSettings {
    /// The direction towards the sun, in the east-north-up frame.
    pub(crate) sun_direction: Vector3<f64>,
    /// The number of samples that every pixel takes.
    pub(crate) min_samples: usize,
    /// The number of samples that a pixel with high contrast takes.
    pub(crate) max_samples: usize,
}

impl RenderSettings {
    pub(crate) const DEFAULT: Self = Self {
        sun_direction: SUN_DIRECTION,
        min_samples: 4,
        max_samples: SAMPLE_POSITIONS.len(),
    };
}

/// One pixel of the colour and depth buffer.
#[derive(Clone, Copy)]
struct Pixel {
    color: [u8; 3],
    /// The depth of the pixel's farthest sample, from 1 at the near plane to 0 at the far plane.
    reversed_depth: f32,
}

/// Converts between window coordinates, whose y points up, and indices into a pixel buffer, whose
/// first row is the top one.
struct PixelGrid {
    /// The window coordinates of the image's lower left corner.
    origin: Point2<f64>,
    width: u32,
    height: u32,
}

impl PixelGrid {
    /// Returns the window coordinates of a pixel's lower left corner.
    fn corner(&self, index: usize) -> Point2<f64> {
        let column = index as u32 % self.width;
        let row = index as u32 / self.width;
        self.origin + Vector2::new(column, self.height - 1 - row).cast()
    }

    /// Returns the index of the pixel that contains a position, or `None` if it is outside the
    /// image.
    fn index_at(&self, position: Point2<f64>) -> Option<usize> {
        let offset = (position - self.origin).map(f64::floor);
        let size = Vector2::new(self.width, self.height).cast();
        let is_inside = offset >= Vector2::zeros() && offset < size;
        is_inside.then(|| {
            let row = self.height - 1 - offset.y as u32;
            (row * self.width + offset.x as u32) as usize
        })
    }
}

/// Renders a list of draws (instances of geometries) with the sky behind them. `up` is the world's
/// up vector at the camera.
pub(crate) fn render(
    draws: &[Draw],
    camera: &Camera,
    [width, height]: [u32; 2],
    up: Unit<Vector3<f64>>,
    settings: &RenderSettings,
    textures: &TextureCache,
) -> Image {
    let daylight = Daylight::new(up, settings.sun_direction);
    let grid = PixelGrid {
        origin: camera.viewport().corner,
        width,
        height,
    };

    // Fill the image with the sky.
    let camera_rays = CameraRays::new(camera);
    let sky_pixel = |index| {
        let center = grid.corner(index) + Vector2::repeat(0.5);
        // Make the ray long enough that its direction survives rounding, even if the eye is far
        // from the world's origin.
        let ray = camera_rays.through(center, camera.eye().coords.amax() + 1.0);
        let direction = ray.map_or(Vector3::x(), |ray| ray.end - ray.start);
        Pixel {
            color: to_bytes(daylight.sky_color(direction)),
            reversed_depth: 0.0,
        }
    };
    let pixel_count = width as usize * height as usize;
    let mut pixels: Vec<Pixel> = (0..pixel_count).into_par_iter().map(sky_pixel).collect();
    // The caller has checked that there is enough memory for the output. Reserve that memory now,
    // before the BVHs that are built below can use it up.
    let mut rgb_bytes = Vec::with_capacity(3 * pixel_count);

    // Draw each layer over the layers before it. A layer is a run of draws that share a camera:
    // either the main camera, or a camera node in the scene.
    for layer_draws in split_layers(draws) {
        let layer = Layer::new(layer_draws, &daylight, textures);
        let band_len = TILE_HEIGHT * width as usize;
        let bands = pixels.par_chunks_mut(band_len).enumerate();
        bands.for_each(|(band_index, band)| {
            let corner = |index| grid.corner(band_index * band_len + index);
            sample_band(band, width as usize, corner, &layer, settings);
        });
        strokes::rasterize(layer_draws, |position, color, opacity| {
            if let Some(index) = grid.index_at(position.xy()) {
                blend_fragment(&mut pixels[index], position, color, opacity);
            }
        });
    }

    let is_blank = pixels
        .iter()
        .enumerate()
        .all(|(index, pixel)| pixel.color == sky_pixel(index).color);
    rgb_bytes.extend(pixels.iter().flat_map(|pixel| pixel.color));
    let buffer = RgbImage::from_vec(width, height, rgb_bytes).expect("every pixel has three bytes");
    Image { buffer, is_blank }
}

/// Blends a fragment of a line or a point into a pixel, if the fragment passes the depth test.
fn blend_fragment(pixel: &mut Pixel, window_position: Point3<f64>, color: Rgb, opacity: f64) {
    let reversed_depth = (1.0 - window_position.z) as f32;
    if reversed_depth >= pixel.reversed_depth {
        *pixel = Pixel {
            color: to_bytes(from_bytes(pixel.color).lerp(&color, opacity)),
            reversed_depth,
        };
    }
}

fn from_bytes(color: [u8; 3]) -> Rgb {
    Rgb::from(color.map(f64::from)) / 255.0
}

fn to_bytes(color: Rgb) -> [u8; 3] {
    color.map(|channel| (channel * 255.0 + 0.5) as u8).into()
}
