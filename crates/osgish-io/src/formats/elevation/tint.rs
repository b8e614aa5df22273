//! The colours of a physical map.

use osgish_core::{Material, Texture, Wrap};

/// From the lowest ground to the highest.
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

pub(super) fn material() -> Material {
    let pixels = TINTS.map(|[red, green, blue]| [red, green, blue, u8::MAX]);
    let ramp = Texture::from_pixels(TINTS.len(), pixels).expect("it is one row");
    Material::new().with_texture(ramp.with_wrap([Wrap::Clamp; 2]))
}

/// Each height's place in that material's texture.
pub(super) fn uvs(
    heights: impl Iterator<Item = Option<f64>> + Clone,
) -> impl Iterator<Item = [f64; 2]> {
    let known = heights.clone().flatten();
    let (low, high) = (
        known.clone().fold(f64::MAX, f64::min),
        known.fold(f64::MIN, f64::max),
    );
    let share = move |height: f64| (height - low) / (high - low).max(f64::MIN_POSITIVE);
    heights.map(move |height| [height.map_or(0.0, share), 0.5])
}
