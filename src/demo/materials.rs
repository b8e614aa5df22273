//! The town's materials. Each texture covers three metres each way, and is tinted by a colour.

use crate::{Material, Texture};

const PIXELS: u32 = 96;

pub(super) const TEXTURE_METRES: f64 = 3.0;

pub(super) fn paint([red, green, blue]: [f64; 3]) -> Material {
    Material::new().with_color([red, green, blue, 1.0])
}

/// Grain, so that it shows how fast one goes.
pub(super) fn asphalt() -> Texture {
    texture(|column, row| [0.9 + 0.1 * noise(column, row); 3])
}

/// Squares of a metre.
pub(super) fn paving() -> Texture {
    const SIDE: u32 = PIXELS / 3;
    texture(|column, row| match (column % SIDE, row % SIDE) {
        (0, _) | (_, 0) => [0.78; 3],
        _ => [0.93 + 0.07 * noise(column / SIDE, row / SIDE); 3],
    })
}

/// One window of one storey. Its corners are bare wall.
pub(super) fn facade() -> Texture {
    texture(|column, row| match (column, row) {
        (47..49, 30..78) => [0.9; 3],
        (24..72, 30..78) => [0.2, 0.3, 0.45].map(|glass| glass + 0.004 * f64::from(row - 30)),
        (21..75, 26..81) => [0.8; 3],
        _ => [1.0; 3],
    })
}

fn texture(color: impl Fn(u32, u32) -> [f64; 3]) -> Texture {
    let pixels = (0..PIXELS * PIXELS).map(|index| {
        let [red, green, blue] = color(index % PIXELS, index / PIXELS).map(|it| (it * 255.0) as u8);
        [red, green, blue, u8::MAX]
    });
    Texture::from_pixels(PIXELS as usize, pixels).expect("the rows are whole")
}

/// From 0 to 1.
fn noise(column: u32, row: u32) -> f64 {
    const ODD: u32 = 0x9E37_79B1;
    let mixed = (column + row * PIXELS + 1).wrapping_mul(ODD);
    f64::from((mixed ^ mixed >> 15).wrapping_mul(ODD)) / f64::from(u32::MAX)
}
