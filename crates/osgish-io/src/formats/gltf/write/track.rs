//! The curves that drive glTF's properties, and the resampling of curves that glTF cannot hold.

use std::io;

use osgish_core::{Animatable, Curve, Interpolation, Keyframes};

use super::timeline::Timeline;
use crate::export::{KeyframeBudget, key_count};
use crate::files::too_large_io_error;
use crate::formats::gltf::document::TargetPath;

/// The number of straight pieces that stand for one span of a curve that is not straight.
pub(super) const STEPS_PER_CURVED_SPAN: usize = 64;

/// The motion of one property of a glTF node.
#[derive(PartialEq)]
pub(super) struct Driver {
    /// The index of the animation, or `None` for a path, which plays in every animation.
    pub(super) animation: Option<usize>,
    pub(super) path: TargetPath,
    /// One track for each morph target, or else a single track.
    pub(super) tracks: Vec<Track>,
}

/// A curve, and the way in which it is played.
#[derive(Clone, PartialEq)]
pub(super) struct Track {
    pub(super) curve: Curve,
    pub(super) timeline: Timeline,
}

impl Driver {
    pub(super) fn key_count(&self) -> usize {
        self.tracks.iter().map(Track::key_count).sum()
    }
}

impl Track {
    pub(super) fn key_count(&self) -> usize {
        key_count(&self.curve)
    }
}

/// Returns keyframes that follow `convert` of a curve. `steps` gives the number of straight
/// pieces that a linear span between two values needs.
pub(super) fn resample<T: Animatable, U: Animatable>(
    budget: &mut KeyframeBudget,
    curve: &Keyframes<T>,
    steps: impl Fn(T, T) -> usize,
    mut convert: impl FnMut(T) -> U,
) -> io::Result<Keyframes<U>> {
    let mut samples = Vec::new();
    let mut keys = curve.keys().peekable();
    while let Some((time, value)) = keys.next() {
        let (end_time, end) = keys.peek().copied().unwrap_or((time, value));
        let count = match curve.interpolation() {
            _ if end_time == time => 1,
            Interpolation::Step => 1,
            Interpolation::Linear => steps(value, end),
            _ => steps(value, end).max(STEPS_PER_CURVED_SPAN),
        };
        budget.charge(count)?;
        samples.push((time, convert(value)));
        samples.extend((1..count).map(|step| {
            let time = time.interpolate(end_time, step as f64 / count as f64);
            (time, convert(curve.value_at(time)))
        }));
    }
    let resampled = match curve.interpolation() {
        Interpolation::Step => Keyframes::step(samples),
        _ => Keyframes::linear(samples),
    };
    resampled.map_err(|error| too_large_io_error(format!("in an animation, {error}")))
}
