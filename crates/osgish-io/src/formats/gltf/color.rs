//! Converts between linear RGBA and sRGB (IEC 61966-2-1).
//!
//! glTF's colour factors and vertex colours are linear, whereas osgish's colours are sRGB. Alpha is
//! the same in both.

/// The slope of the straight segment that the sRGB curve has near black.
const TOE_SLOPE: f64 = 12.92;
/// The linear value at which the straight segment ends.
const TOE_END: f64 = 0.003_130_8;
/// The exponent of the rest of the curve.
const GAMMA: f64 = 2.4;
/// The offset of the rest of the curve.
const OFFSET: f64 = 0.055;

pub(super) fn linear_to_srgb(linear: [f64; 4]) -> [f64; 4] {
    apply_curve(linear, |value| {
        if value <= TOE_END {
            value * TOE_SLOPE
        } else {
            // The standard formula is rearranged so that 1 maps to exactly 1.
            1.0 + (1.0 + OFFSET) * (value.powf(GAMMA.recip()) - 1.0)
        }
    })
}

pub(super) fn srgb_to_linear(srgb: [f64; 4]) -> [f64; 4] {
    apply_curve(srgb, |value| {
        let toe = value / TOE_SLOPE;
        if toe <= TOE_END {
            toe
        } else {
            ((value + OFFSET) / (1.0 + OFFSET)).powf(GAMMA)
        }
    })
}

/// Clamps all four channels to the range from 0 to 1, and applies `curve` to red, green and blue.
/// NaN becomes 0.
fn apply_curve(color: [f64; 4], curve: fn(f64) -> f64) -> [f64; 4] {
    let [red, green, blue, alpha] =
        color.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
    [curve(red), curve(green), curve(blue), alpha]
}
