//! Colours an elevation grid by height, like a physical map (hypsometric tinting).
//!
//! The colours form a texture of one row, and each vertex's u coordinate selects its colour.

use osgish_core::{Material, Texture, Wrap};

/// The colour ramp, from the lowest ground to the highest.
const TINTS: [[u8; 3]; 8] = [
    [84, 140, 84],
    [112, 156, 92],
    [156, 174, 106],
    [194, 186, 128],
    [190, 160, 118],
    [168, 140, 120],
    [206, 200, 196],
    [255, 255, 255],
];

/// Returns a material whose texture is the colour ramp.
pub(super) fn material() -> Material {
    let pixels = TINTS.map(|[red, green, blue]| [red, green, blue, u8::MAX]);
    let ramp = Texture::from_pixels(TINTS.len(), pixels).expect("the pixels fill exactly one row");
    Material::new().with_texture(ramp.with_wrap([Wrap::Clamp; 2]))
}

/// Returns texture coordinates for each height. The lowest height has u = 0 and the highest has
/// u = 1. A cell with no data has u = 0.
pub(super) fn uvs(
    heights: impl Iterator<Item = Option<f64>> + Clone,
) -> impl Iterator<Item = [f64; 2]> {
    let lowest = heights.clone().flatten().fold(f64::MAX, f64::min);
    let highest = heights.clone().flatten().fold(f64::MIN, f64::max);
    let range = (highest - lowest).max(f64::MIN_POSITIVE);
    heights.map(move |height| {
        let u = height.map_or(0.0, |height| (height - lowest) / range);
        [u, 0.5]
    })
}
