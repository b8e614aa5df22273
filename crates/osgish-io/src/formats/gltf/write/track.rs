//! The curves that drive glTF's properties, and the resampling of curves that glTF cannot hold.

use std::io;

use osgish_core::{Animatable, Curve, Interpolation, Keyframes};

use super::timeline::Timeline;
use crate::files::too_large_io_error;
use crate::formats::gltf::document::TargetPath;

/// The number of straight pieces that stand for one span of a curve that is not straight.
pub(super) const STEPS_PER_CURVED_SPAN: usize = 64;

/// The maximum number of keyframes in a file. Unrolling and resampling multiply the keyframes, so
/// a small scene could otherwise exhaust the memory.
const MAX_KEYFRAMES: usize = 1 << 25;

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

/// The number of keyframes that have been made for a file.
#[derive(Default)]
pub(super) struct KeyframeBudget(usize);

impl KeyframeBudget {
    /// Counts keyframes before they are made.
    ///
    /// # Errors
    /// If the file would have more than [`MAX_KEYFRAMES`].
    pub(super) fn charge(&mut self, count: usize) -> io::Result<()> {
        self.0 = self.0.saturating_add(count);
        if self.0 > MAX_KEYFRAMES {
            let cause = format!("the animations would need more than {MAX_KEYFRAMES} keyframes");
            return Err(too_large_io_error(cause));
        }
        Ok(())
    }

    /// Returns keyframes that follow `convert` of a curve. `steps` gives the number of straight
    /// pieces that a linear span between two values needs.
    pub(super) fn resample<T: Animatable, U: Animatable>(
        &mut self,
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
            self.charge(count)?;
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
}

impl Track {
    pub(super) fn key_count(&self) -> usize {
        match &self.curve {
            Curve::Scalar(keys) => keys.keys().len(),
            Curve::Vector(keys) => keys.keys().len(),
            Curve::Rotation(keys) => keys.keys().len(),
            _ => 1,
        }
    }
}
