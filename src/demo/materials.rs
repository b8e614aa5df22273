//! The materials and procedural textures of the demo scenes.
//!
//! The textures are mostly grey, so that a material's colour can tint them.

use osgish_core::{Material, Texture};

/// The width and height of each texture.
const TEXTURE_SIZE_PIXELS: u32 = 96;

/// The width and height of the area that one repeat of a texture covers.
pub(super) const TEXTURE_SIZE_METRES: f64 = 3.0;

/// Returns an opaque material of one colour.
pub(super) fn solid_color([red, green, blue]: [f64; 3]) -> Material {
    Material::new().with_color([red, green, blue, 1.0])
}

/// Returns a grainy road surface. The grain makes the driver's speed visible.
pub(super) fn asphalt() -> Texture {
    build_texture(|column, row| [0.9 + 0.1 * noise(column, row); 3])
}

/// Returns a pattern of paving slabs, each one metre square.
pub(super) fn paving() -> Texture {
    const SLAB_PIXELS: u32 = TEXTURE_SIZE_PIXELS / 3;
    build_texture(|column, row| {
        let is_joint = column.is_multiple_of(SLAB_PIXELS) || row.is_multiple_of(SLAB_PIXELS);
        if is_joint {
            [0.78; 3]
        } else {
            [0.93 + 0.07 * noise(column / SLAB_PIXELS, row / SLAB_PIXELS); 3]
        }
    })
}

/// Returns one storey of a wall, with one window. The texture's corners are plain wall.
pub(super) fn facade() -> Texture {
    build_texture(|column, row| match (column, row) {
        // The bar between the two panes.
        (47..49, 30..78) => [0.9; 3],
        // The glass, which is lighter towards the top.
        (24..72, 30..78) => [0.2, 0.3, 0.45].map(|channel| channel + 0.004 * f64::from(row - 30)),
        // The frame.
        (21..75, 26..81) => [0.8; 3],
        _ => [1.0; 3],
    })
}

/// Builds an opaque texture from a function that gives the colour at each column and row.
fn build_texture(color_at: impl Fn(u32, u32) -> [f64; 3]) -> Texture {
    let pixels = (0..TEXTURE_SIZE_PIXELS * TEXTURE_SIZE_PIXELS).map(|index| {
        let color = color_at(index % TEXTURE_SIZE_PIXELS, index / TEXTURE_SIZE_PIXELS);
        let [red, green, blue] = color.map(|channel| (channel * 255.0) as u8);
        [red, green, blue, u8::MAX]
    });
    Texture::from_pixels(TEXTURE_SIZE_PIXELS as usize, pixels)
        .expect("a square image has a whole number of rows")
}

/// Hashes a column and a row to a repeatable pseudo-random value from 0 to 1.
fn noise(column: u32, row: u32) -> f64 {
    // Knuth's multiplicative hash constant, a prime close to 2³² / φ, where φ is the golden ratio.
    const MULTIPLIER: u32 = 0x9E37_79B1;
    let hash = (column + row * TEXTURE_SIZE_PIXELS + 1).wrapping_mul(MULTIPLIER);
    let hash = (hash ^ (hash >> 15)).wrapping_mul(MULTIPLIER);
    f64::from(hash) / f64::from(u32::MAX)
}
