//! Bakes a texture mode into a texture, for the formats in which a texture can only multiply.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use osgish_core::{Texture, TextureMode};

use super::Export;
use crate::limits;

/// The textures that have been baked for one output.
#[derive(Default)]
pub(super) struct BakedTextures {
    textures: HashMap<Recipe, Texture>,
    pixels: u64,
}

/// The original texture, the kind of mode, and the bits of the surface's and the mode's colours.
type Recipe = (Texture, Discriminant<TextureMode>, [[u64; 3]; 2]);

impl Export {
    /// Returns a texture that shows by itself what `texture` shows in this mode over a surface of
    /// one colour. If that cannot be made, it returns the texture as it is, with a warning.
    pub(super) fn baked(
        &mut self,
        texture: &Texture,
        mode: TextureMode,
        color: [f64; 3],
    ) -> Texture {
        let blend_color = match mode {
            TextureMode::Blend(blend_color) => blend_color,
            _ => [0.0; 3],
        };
        let color_bits = [color, blend_color].map(|color| color.map(f64::to_bits));
        let key = (texture.clone(), discriminant(&mode), color_bits);
        if let Some(baked) = self.baked.textures.get(&key) {
            return baked.clone();
        }
        let baked = self.bake(texture, |[texel @ .., alpha]| {
            let [red, green, blue] = [0, 1, 2].map(|part| match mode {
                TextureMode::Decal => color[part] + (texel[part] - color[part]) * alpha,
                TextureMode::Add => color[part] + texel[part],
                _ => color[part] + (blend_color[part] - color[part]) * texel[part],
            });
            [
                red,
                green,
                blue,
                if mode == TextureMode::Decal {
                    1.0
                } else {
                    alpha
                },
            ]
        });
        let baked = baked.unwrap_or_else(|| texture.clone());
        self.baked.textures.insert(key, baked.clone());
        baked
    }

    /// Returns `None` if the texture cannot be read, or would not change.
    fn bake(
        &mut self,
        texture: &Texture,
        combine: impl Fn([f64; 4]) -> [f64; 4],
    ) -> Option<Texture> {
        // One large texture over many colours would otherwise make an output without bound.
        if self.baked.pixels > limits::MAX_PIXELS {
            self.warn(
                "too many textures are blended, added or decals; the rest replace their colour",
            );
            return None;
        }
        let decoded = self.decoded_image(texture)?;
        let (width, pixels) = decoded.pixels()?;
        self.baked.pixels += pixels.len() as u64;
        let baked = pixels.iter().map(|pixel| {
            combine(pixel.map(|part| f64::from(part) / 255.0))
                .map(|part| (part * 255.0).round() as u8)
        });
        if baked.clone().eq(pixels.iter().copied()) {
            return None;
        }
        Some(Texture::from_pixels(width, baked)?.with_wrap(texture.wrap()))
    }
}
