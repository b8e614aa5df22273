//! Decodes textures for the ray caster, and samples them.

use std::collections::{HashMap, HashSet};

use nalgebra::{Vector2, Vector4};
use osgish_core::{Draw, Texture, Wrap};
use osgish_io::{ReadError, decode_texture};
use rayon::prelude::*;

/// The decoded textures that the most recently rendered image uses.
#[derive(Debug, Default)]
pub(crate) struct TextureCache {
    /// The decoded form of each texture, or `None` if decoding failed.
    decoded: HashMap<Texture, Option<Texture>>,
    /// The decoding errors that have not been reported yet.
    errors: Vec<ReadError>,
}

impl TextureCache {
    /// Makes the cache hold the textures that `draws` use. New textures are decoded in parallel,
    /// and unused textures are evicted.
    pub(crate) fn update(&mut self, draws: &[Draw]) {
        let mut in_use = HashSet::new();
        let mut new_textures = Vec::new();
        for texture in draws.iter().filter_map(|draw| draw.material().texture()) {
            if in_use.insert(texture) && !self.decoded.contains_key(texture) {
                new_textures.push(texture);
            }
        }

        // Failed textures are never evicted, so each failure is reported only once.
        self.decoded
            .retain(|texture, decoded| in_use.contains(texture) || decoded.is_none());

        let results: Vec<_> = new_textures
            .par_iter()
            .map(|texture| decode_texture(texture))
            .collect();
        for (texture, result) in new_textures.into_iter().zip(results) {
            let decoded = match result {
                Ok(decoded) => Some(decoded),
                Err(error) => {
                    self.errors.push(error);
                    None
                }
            };
            self.decoded.insert(texture.clone(), decoded);
        }
    }

    /// Returns the decoding errors since the last call.
    pub(crate) fn take_errors(&mut self) -> Vec<ReadError> {
        std::mem::take(&mut self.errors)
    }

    /// Returns the decoded form of a texture, or `None` if it is not cached or failed to decode.
    pub(super) fn get(&self, texture: &Texture) -> Option<&Texture> {
        self.decoded.get(texture)?.as_ref()
    }
}

/// Samples a texture with bilinear filtering, and returns RGBA values from 0 to 1.
///
/// Returns `None` if the texture has not been decoded.
pub(super) fn sample_bilinear(texture: &Texture, uv: Vector2<f64>) -> Option<Vector4<f64>> {
    let (width, pixels) = texture.pixels()?;
    let height = pixels.len() / width;
    let [wrap_u, wrap_v] = texture.wrap();
    let (columns, right_weight) = neighboring_texels(uv.x, width, wrap_u);
    let (rows, upper_weight) = neighboring_texels(uv.y, height, wrap_v);

    let [lower, upper] = rows.map(|row| {
        let [left, right] =
            columns.map(|column| Vector4::from(pixels[row * width + column].map(f64::from)));
        left.lerp(&right, right_weight)
    });
    Some(lower.lerp(&upper, upper_weight) / 255.0)
}

/// Returns the indices of the two texels on either side of a texture coordinate along one axis, and
/// the weight of the second texel.
fn neighboring_texels(coordinate: f64, texel_count: usize, wrap: Wrap) -> ([usize; 2], f64) {
    let position = coordinate * texel_count as f64 - 0.5;
    let first = position.floor();
    let indices = [first, first + 1.0]
        .map(|index| wrap_index(index as i64, texel_count as i64, wrap) as usize);
    (indices, position - first)
}

/// Maps any texel index into `0..count`.
fn wrap_index(index: i64, count: i64, wrap: Wrap) -> i64 {
    match wrap {
        Wrap::Clamp => index.clamp(0, count - 1),
        Wrap::Mirror => {
            let period = 2 * count;
            let phase = index.rem_euclid(period);
            phase.min(period - 1 - phase)
        }
        _ => index.rem_euclid(count),
    }
}
