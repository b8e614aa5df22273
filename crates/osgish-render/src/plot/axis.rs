//! A linear plot axis with ticks at round numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The smallest range of values that an axis may span, as a fraction of the value at its middle.
/// With a smaller range, rounding could make neighbouring ticks equal.
const MIN_RELATIVE_SPAN: f64 = 1e-12;

/// Numbers whose power of ten is outside this range are written in scientific notation.
const FIXED_NOTATION_EXPONENTS: Range<f64> = -7.0..10.0;

/// A linear axis. Unlike plotters' own axes, it handles a range that is empty, tiny or far from 0.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub(crate) name: &'static str,
    /// The value at the middle of the axis.
    center: f64,
    /// The difference between the values at the two ends.
    pub(crate) span: f64,
    /// The length of the axis, in pixels of the supersampled canvas.
    pub(crate) pixels: i32,
    /// The difference between the values of neighbouring ticks.
    tick_step: f64,
}

impl Axis {
    /// Creates an axis that is `pixels` long, with ticks at least `min_tick_spacing` pixels apart.
    pub(crate) fn new(
        name: &'static str,
        range: Range<f64>,
        pixels: i32,
        min_tick_spacing: i32,
    ) -> Self {
        let center = range.start.midpoint(range.end);
        let span = (range.end - range.start).max(MIN_RELATIVE_SPAN * center.abs());
        let span = if span.is_normal() { span } else { 1.0 };
        let min_step = span * f64::from(min_tick_spacing) / f64::from(pixels);
        let tick_step = round_numbers_near(min_step)
            .find(|&step| step >= min_step)
            .unwrap_or(span);
        Self {
            name,
            center,
            span,
            pixels,
            tick_step,
        }
    }

    /// Returns the value that lies `pixel` canvas pixels from the start of the axis.
    pub(crate) fn value_at(&self, pixel: f64) -> f64 {
        self.center + self.span * (pixel / f64::from(self.pixels) - 0.5)
    }

    /// Returns the change in value over one canvas pixel.
    pub(crate) fn units_per_pixel(&self) -> f64 {
        self.span / f64::from(self.pixels)
    }

    /// Returns the number of characters in the longest tick label.
    pub(crate) fn max_label_len(&self) -> usize {
        self.ticks()
            .map(|tick| format_to_precision(tick, self.tick_step).len())
            .max()
            .unwrap_or_default()
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let Range { start, end } = self.range();
        let first_multiple = (start / self.tick_step).ceil();
        (0..self.pixels)
            .map(move |index| (first_multiple + f64::from(index)) * self.tick_step)
            .take_while(move |&tick| tick <= end)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start_pixel, end_pixel): (i32, i32)) -> i32 {
        let fraction = ((value - self.center) / self.span + 0.5).clamp(0.0, 1.0);
        start_pixel + (fraction * f64::from(end_pixel - start_pixel)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks().collect()
    }

    fn range(&self) -> Range<f64> {
        self.value_at(0.0)..self.value_at(self.pixels.into())
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        format_to_precision(*value, self.tick_step)
    }
}

/// Returns 1, 2, 5 and 10 times the largest power of ten that does not exceed `value`.
pub(crate) fn round_numbers_near(value: f64) -> impl DoubleEndedIterator<Item = f64> {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(move |factor| factor * power)
}

/// Formats a number with just enough decimal places to show the first digit of `precision`.
///
/// For example, a precision of 0.05 gives two decimal places.
pub(crate) fn format_to_precision(number: f64, precision: f64) -> String {
    // Rounding can leave a power of ten slightly too small, such as 0.09999… for 0.1. Adding 1e-9
    // to the logarithm stops `floor` from giving an exponent that is one too low.
    let exponent = |value: f64| (value.abs().log10() + 1e-9).floor();
    let first_exponent = exponent(number.abs().max(precision));
    let last_exponent = exponent(precision);
    // Adding 0.0 turns -0.0 into 0.0.
    let number = number + 0.0;
    if FIXED_NOTATION_EXPONENTS.contains(&first_exponent) {
        format!("{number:.*}", -last_exponent as usize)
    } else {
        format!("{number:.*e}", (first_exponent - last_exponent) as usize)
    }
}

/// Returns the range from the smallest value to the largest, or `0.0..0.0` if there are no values.
pub(crate) fn value_range(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let min = values.clone().reduce(f64::min).unwrap_or_default();
    let max = values.reduce(f64::max).unwrap_or_default();
    min..max
}
