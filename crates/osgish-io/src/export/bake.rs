//! Bakes OSG's decal, add and blend texture modes into a new texture.
//!
//! glTF and OBJ can only multiply a texture by the surface colour. To reproduce any other mode, the
//! writer combines each texel with the surface colour ahead of time.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use osgish_core::{Texture, TextureMode};

use super::Export;
use crate::limits;

/// A cache of the textures that have been baked for one output.
#[derive(Default)]
pub(super) struct BakedTextures {
    textures: HashMap<BakeKey, Texture>,
    /// The total number of pixels baked so far.
    pixel_count: u64,
}

/// The inputs that determine a baked texture. Colours are stored as bits so that they can be
/// hashed.
#[derive(PartialEq, Eq, Hash)]
struct BakeKey {
    texture: Texture,
    mode: Discriminant<TextureMode>,
    surface_color: [u64; 3],
    blend_color: [u64; 3],
}

impl Export {
    /// Returns a texture whose texels are those of `texture` combined with `surface_color` in the
    /// given mode. If baking fails, this warns and returns the original texture.
    pub(super) fn baked_texture(
        &mut self,
        texture: &Texture,
        mode: TextureMode,
        surface_color: [f64; 3],
    ) -> Texture {
        let blend_color = match mode {
            TextureMode::Blend(blend_color) => blend_color,
            _ => [0.0; 3],
        };
        let key = BakeKey {
            texture: texture.clone(),
            mode: discriminant(&mode),
            surface_color: surface_color.map(f64::to_bits),
            blend_color: blend_color.map(f64::to_bits),
        };
        if let Some(baked) = self.baked.textures.get(&key) {
            return baked.clone();
        }

        // These are the texture functions of OpenGL's `glTexEnv`.
        let combine = |[texel @ .., texel_alpha]: [f64; 4]| {
            let [red, green, blue] = [0, 1, 2].map(|channel| {
                let surface = surface_color[channel];
                match mode {
                    TextureMode::Decal => surface + (texel[channel] - surface) * texel_alpha,
                    TextureMode::Add => surface + texel[channel],
                    _ => surface + (blend_color[channel] - surface) * texel[channel],
                }
            });
            let alpha = if mode == TextureMode::Decal {
                1.0
            } else {
                texel_alpha
            };
            [red, green, blue, alpha]
        };
        let baked = self
            .map_texels(texture, combine)
            .unwrap_or_else(|| texture.clone());
        self.baked.textures.insert(key, baked.clone());
        baked
    }

    /// Returns a copy of `texture` with `combine` applied to each RGBA texel.
    ///
    /// Returns `None` if too many pixels have been baked for this output, the texture cannot be
    /// decoded, or no texel would change.
    fn map_texels(
        &mut self,
        texture: &Texture,
        combine: impl Fn([f64; 4]) -> [f64; 4],
    ) -> Option<Texture> {
        // A texture is baked again for each surface colour, so a scene with many colours could make
        // the output huge.
        if self.baked.pixel_count > limits::MAX_PIXELS {
            self.warn(
                "too many blend, add or decal textures need baking; the remaining ones are written \
                 unbaked, so their surfaces lose their own colours",
            );
            return None;
        }

        let decoded = self.decoded_image(texture)?;
        let (width, pixels) = decoded.pixels()?;
        self.baked.pixel_count += pixels.len() as u64;
        let baked = pixels.iter().map(|pixel| {
            let texel = pixel.map(|channel| f64::from(channel) / 255.0);
            combine(texel).map(|channel| (channel * 255.0).round() as u8)
        });
        if baked.clone().eq(pixels.iter().copied()) {
            return None;
        }
        Some(Texture::from_pixels(width, baked)?.with_wrap(texture.wrap()))
    }
}
