use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The least share of its own numbers that an axis spans, so that its ticks differ.
const FINEST: f64 = 1e-12;

/// Numbers beyond these powers of ten are written with an exponent.
const PLAIN_POWERS: Range<f64> = -7.0..10.0;

/// A range with round ticks. Unlike plotters' own, it bears being empty, tiny or far from 0.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub(crate) name: &'static str,
    middle: f64,
    pub(crate) span: f64,
    pub(crate) pixels: i32,
    /// From tick to tick.
    step: f64,
}

impl Axis {
    /// Its ticks are at least `spacing` pixels apart.
    pub(crate) fn new(name: &'static str, range: Range<f64>, pixels: i32, spacing: i32) -> Self {
        let middle = range.start.midpoint(range.end);
        let span = (range.end - range.start).max(FINEST * middle.abs());
        let span = if span.is_normal() { span } else { 1.0 };
        let least = span * f64::from(spacing) / f64::from(pixels);
        let step = round_lengths(least).find(|&step| step >= least);
        Self {
            name,
            middle,
            span,
            pixels,
            step: step.unwrap_or(span),
        }
    }

    /// The value so many pixels from its start.
    pub(crate) fn at(&self, pixel: f64) -> f64 {
        self.middle + self.span * (pixel / f64::from(self.pixels) - 0.5)
    }

    /// The characters in its longest label.
    pub(crate) fn label_len(&self) -> usize {
        let lengths = self.ticks().map(|tick| written(tick, self.step).len());
        lengths.max().unwrap_or_default()
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let Range { start, end } = self.range();
        let first = (start / self.step).ceil();
        let ticks = (0..self.pixels).map(move |count| (first + f64::from(count)) * self.step);
        ticks.take_while(move |&tick| tick <= end)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = ((value - self.middle) / self.span + 0.5).clamp(0.0, 1.0);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks().collect()
    }

    fn range(&self) -> Range<f64> {
        self.at(0.0)..self.at(self.pixels.into())
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        written(*value, self.step)
    }
}

/// 1, 2, 5 and 10 times the power of ten at or below a length.
pub(crate) fn round_lengths(length: f64) -> impl DoubleEndedIterator<Item = f64> {
    let power = 10_f64.powf(length.log10().floor());
    [1.0, 2.0, 5.0, 10.0].map(|it| it * power).into_iter()
}

/// A number down to the first digit of `step`.
pub(crate) fn written(number: f64, step: f64) -> String {
    // A hair more, for a power of ten that was rounded down.
    let power = |it: f64| (it.abs().log10() + 1e-9).floor();
    let (first, last) = (power(number.abs().max(step)), power(step));
    let number = number + 0.0;
    if PLAIN_POWERS.contains(&first) {
        format!("{number:.*}", -last as usize)
    } else {
        format!("{number:.*e}", (first - last) as usize)
    }
}
