//! Conversions of keyframes: mapping, cropping and resampling.
//!
//! Each returns `None` if a number overflows.

use std::io;

use osgish_core::{Animatable, Curve, Interpolation, Keyframes};

use crate::export::KeyframeBudget;

/// The largest difference between a curve and its linear samples. It is in radians for a rotation,
/// and relative for other values.
const MAX_SAMPLING_ERROR: f64 = 1e-5;

/// The most linear pieces into which the span between two keyframes is divided.
const MAX_PIECES_PER_SPAN: u32 = 512;

/// A keyframe's time, its value, and the Bézier control points of the span after it.
type Key<T> = (f64, T, [<T as Animatable>::Control; 2]);

/// Applies `map` to each value and control point.
pub(super) fn map_points<T: Animatable>(
    keys: &Keyframes<T>,
    map: impl Fn(T::Control) -> T::Control,
) -> Option<Keyframes<T>> {
    let mapped = to_keys(keys).into_iter().map(|(time, value, controls)| {
        let value = T::from_control(map(value.to_control()));
        (time, value, controls.map(&map))
    });
    from_keys(keys.interpolation(), mapped)
}

/// Returns keyframes that follow `map` of a curve, and that are not a Bézier spline. `error` gives
/// the difference between two values. The added keyframes are charged to `budget`.
pub(super) fn resample<T: Animatable>(
    keys: &Keyframes<T>,
    map: impl Fn(T) -> T,
    error: impl Fn(T, T) -> f64,
    budget: &mut KeyframeBudget,
) -> io::Result<Option<Keyframes<T>>> {
    let mut mapped = keys.keys().map(|(time, value)| (time, map(value)));
    if keys.interpolation() == Interpolation::Step {
        return Ok(Keyframes::step(mapped).ok());
    }

    let mut samples: Vec<_> = mapped.next().into_iter().collect();
    for (end_time, end) in mapped {
        let (start_time, start) = samples[samples.len() - 1];
        let time_at = |fraction: f64| start_time + fraction * (end_time - start_time);
        // At a jump, `value_at` gives the value after it, so the span's ends are not sampled.
        let value_at = |fraction: f64| match fraction {
            0.0 => start,
            1.0 => end,
            _ => map(keys.value_at(time_at(fraction))),
        };
        let is_close = |piece: u32, count: u32| {
            let at = |part: f64| value_at((f64::from(piece) + part) / f64::from(count));
            let mut errors = [0.25, 0.5, 0.75]
                .into_iter()
                .map(|part| error(at(0.0).interpolate(at(1.0), part), at(part)));
            errors.all(|error| error <= MAX_SAMPLING_ERROR)
        };

        let mut count = 1;
        while start_time < end_time
            && count < MAX_PIECES_PER_SPAN
            && !(0..count).all(|piece| is_close(piece, count))
        {
            count *= 2;
        }
        budget.charge(count as usize - 1)?;
        let fractions = (1..count).map(|piece| f64::from(piece) / f64::from(count));
        samples.extend(fractions.map(|fraction| (time_at(fraction), value_at(fraction))));
        samples.push((end_time, end));
    }
    Ok(Keyframes::linear(samples).ok())
}

/// Returns linear keyframes that jump where step keyframes do.
pub(super) fn steps_to_linear<T: Animatable>(keys: &Keyframes<T>) -> Option<Keyframes<T>> {
    let mut linear: Vec<(f64, T)> = Vec::new();
    for (time, value) in keys.keys() {
        if let Some(&(_, held)) = linear.last() {
            linear.push((time, held));
        }
        linear.push((time, value));
    }
    Keyframes::linear(linear).ok()
}

/// Returns the times of a curve's first and last keyframes.
pub(super) fn time_range(curve: &Curve) -> (f64, f64) {
    let start_time = match curve {
        Curve::Scalar(keys) => keys.start_time(),
        Curve::Vector(keys) => keys.start_time(),
        Curve::Rotation(keys) => keys.start_time(),
        Curve::Matrix(keys) => keys.start_time(),
        _ => 0.0,
    };
    (start_time, curve.end_time())
}

/// Returns whether a curve's value jumps at its last keyframe.
pub(super) fn ends_with_jump(curve: &Curve) -> bool {
    fn jumps<T: Animatable>(keys: &Keyframes<T>) -> bool {
        let mut backward = keys.keys().rev();
        let (Some((end_time, end)), Some((time, value))) = (backward.next(), backward.next())
        else {
            return false;
        };
        let is_sudden = keys.interpolation() == Interpolation::Step || time == end_time;
        is_sudden && value.to_control() != end.to_control()
    }
    match curve {
        Curve::Scalar(keys) => jumps(keys),
        Curve::Vector(keys) => jumps(keys),
        Curve::Rotation(keys) => jumps(keys),
        Curve::Matrix(keys) => jumps(keys),
        _ => false,
    }
}

/// Returns a curve whose keyframes run from 0 to `end_time`, and that has the same values there.
pub(super) fn crop(curve: &Curve, end_time: f64) -> Option<Curve> {
    Some(match curve {
        Curve::Scalar(keys) => Curve::Scalar(crop_keys(keys, end_time)?),
        Curve::Vector(keys) => Curve::Vector(crop_keys(keys, end_time)?),
        Curve::Rotation(keys) => Curve::Rotation(crop_keys(keys, end_time)?),
        Curve::Matrix(keys) => Curve::Matrix(crop_keys(keys, end_time)?),
        _ => return None,
    })
}

fn crop_keys<T: Animatable>(keyframes: &Keyframes<T>, end_time: f64) -> Option<Keyframes<T>> {
    let mut keys = to_keys(keyframes);
    for time in [0.0, end_time] {
        insert_key(&mut keys, time, keyframes.value_at(time));
    }
    keys.retain(|(time, ..)| (0.0..=end_time).contains(time));
    from_keys(keyframes.interpolation(), keys)
}

/// Adds a keyframe unless there is one at that time. `value` is the curve's value there, so the
/// curve keeps its shape. A Bézier span is split by de Casteljau's algorithm.
fn insert_key<T: Animatable>(keys: &mut Vec<Key<T>>, time: f64, value: T) {
    let index = keys.partition_point(|key| key.0 <= time);
    let mut controls = [value.to_control(); 2];
    match keys.split_at_mut(index) {
        ([.., (start_time, ..)], _) if *start_time == time => return,
        ([.., (start_time, start, start_controls)], [(end_time, end, _), ..]) => {
            let fraction = (time - *start_time) / (*end_time - *start_time);
            let lerp = |a: T::Control, b: T::Control| a * (1.0 - fraction) + b * fraction;
            let [first, second] = *start_controls;
            let near_start = lerp(start.to_control(), first);
            let middle = lerp(first, second);
            let near_end = lerp(second, end.to_control());
            *start_controls = [near_start, lerp(near_start, middle)];
            controls = [lerp(middle, near_end), near_end];
        }
        ([.., (.., last_controls)], []) => *last_controls = controls,
        ([], _) => {}
    }
    keys.insert(index, (time, value, controls));
}

fn to_keys<T: Animatable>(keys: &Keyframes<T>) -> Vec<Key<T>> {
    let mut controls = keys.controls();
    let to_key = |(time, value): (f64, T)| {
        let controls = controls.next().unwrap_or([value.to_control(); 2]);
        (time, value, controls)
    };
    keys.keys().map(to_key).collect()
}

fn from_keys<T: Animatable>(
    interpolation: Interpolation,
    keys: impl IntoIterator<Item = Key<T>>,
) -> Option<Keyframes<T>> {
    let without_controls = |(time, value, _): Key<T>| (time, value);
    match interpolation {
        Interpolation::Bezier => Keyframes::bezier(keys),
        Interpolation::Step => Keyframes::step(keys.into_iter().map(without_controls)),
        _ => Keyframes::linear(keys.into_iter().map(without_controls)),
    }
    .ok()
}
