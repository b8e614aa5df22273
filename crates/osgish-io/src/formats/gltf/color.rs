//! glTF's factors and vertex colours are linear, and ours are sRGB. Alpha is the same in both.

/// Near black, the sRGB curve is a line with this slope, up to this linear value.
const TOE_SLOPE: f64 = 12.92;
const TOE_END: f64 = 0.003_130_8;
const GAMMA: f64 = 2.4;
const LIFT: f64 = 0.055;

pub(super) fn to_display(linear: [f64; 4]) -> [f64; 4] {
    each_channel(linear, |x| match x {
        ..=TOE_END => x * TOE_SLOPE,
        // In this form white stays exactly white.
        _ => 1.0 + (1.0 + LIFT) * (x.powf(GAMMA.recip()) - 1.0),
    })
}

pub(super) fn to_linear(display: [f64; 4]) -> [f64; 4] {
    each_channel(display, |x| match x / TOE_SLOPE {
        toe @ ..=TOE_END => toe,
        _ => ((x + LIFT) / (1.0 + LIFT)).powf(GAMMA),
    })
}

fn each_channel(color: [f64; 4], curve: fn(f64) -> f64) -> [f64; 4] {
    let [red, green, blue, alpha] = color.map(|x| if x > 0.0 { x.min(1.0) } else { 0.0 });
    [curve(red), curve(green), curve(blue), alpha]
}
