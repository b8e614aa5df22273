//! Turns tracks into the times and values of one glTF sampler.
//!
//! The animation is cut at every time at which any track reaches a keyframe or ends a pass. Between
//! two cuts each track is one piece of a step, a line or a cubic, which glTF can hold exactly. glTF
//! forbids two keyframes with one time, so a jump takes the smallest step that an `f32` time has.

use std::io;

use nalgebra::{UnitQuaternion, Vector4};
use osgish_core::{Animatable, Curve, Keyframes};

use super::timeline::Timeline;
use super::track::{Track, resample};
use crate::export::KeyframeBudget;
use crate::formats::gltf::document::Interpolation;

/// The largest relative difference that is put down to rounding.
const MAX_ROUNDING_ERROR: f64 = 1e-9;

/// Two unit quaternions whose dot product is below this are about half a turn apart. Rounding could
/// then make a player turn the other way, so a keyframe is added between them.
const MIN_ROTATION_DOT: f64 = 0.01;

/// The content of a glTF sampler.
pub(super) struct Sampler {
    pub(super) interpolation: Interpolation,
    pub(super) times: Vec<f32>,
    /// The components of the values, and of any tangents, in glTF's order.
    pub(super) components: Vec<f32>,
}

/// A track of any type, with each value padded to four components.
struct Spline {
    interpolation: Interpolation,
    times: Vec<f64>,
    values: Vec<Vector4<f64>>,
    controls: Vec<[Vector4<f64>; 2]>,
    /// The number of components in use. Only a rotation has four.
    width: usize,
    timeline: Timeline,
}

/// One track's share of a glTF keyframe.
#[derive(Clone, Copy, Default)]
struct Key {
    in_tangent: Vector4<f64>,
    value: Vector4<f64>,
    out_tangent: Vector4<f64>,
}

impl Sampler {
    /// Plays the tracks for `length` seconds. The caller must have charged their own keyframes.
    pub(super) fn new(
        tracks: &[Track],
        length: f64,
        budget: &mut KeyframeBudget,
    ) -> io::Result<Self> {
        let mut splines = Vec::new();
        let mut cuts = vec![0.0, length];
        for track in tracks {
            let spline = Spline::new(track, budget)?;
            if !spline.is_constant() {
                cuts.extend(track.timeline.break_times(&spline.times, length));
            }
            splines.push(spline);
        }
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup_by_key(|time| *time as f32);
        let key_count = cuts.len().saturating_mul(splines.len());
        budget.charge(key_count.saturating_sub(tracks.iter().map(Track::key_count).sum()))?;

        let mut sampler = Self {
            interpolation: common_interpolation(&splines, cuts.len()),
            times: Vec::new(),
            components: Vec::new(),
        };
        let mut arrivals: Vec<Key> = Vec::new();
        for (index, &start) in cuts.iter().enumerate() {
            let ends = splines.iter().map(|spline| match cuts.get(index + 1) {
                Some(&end) => spline.span(start, end),
                None => [spline.last_key(cuts[index.saturating_sub(1)], start); 2],
            });
            let (mut keys, next_arrivals): (Vec<Key>, Vec<Key>) = ends.map(Into::into).unzip();

            if sampler.interpolation != Interpolation::Step && is_jump(&arrivals, &keys) {
                sampler.push((start as f32).next_down(), &arrivals, &splines);
            } else {
                for (key, arrival) in keys.iter_mut().zip(&arrivals) {
                    key.in_tangent = arrival.in_tangent;
                }
            }
            sampler.push(start as f32, &keys, &splines);
            arrivals = next_arrivals;
        }
        Ok(sampler)
    }

    /// Appends a keyframe, unless it is no later than the previous one.
    fn push(&mut self, time: f32, keys: &[Key], splines: &[Spline]) {
        if self.times.last().is_some_and(|&last| time <= last) {
            return;
        }
        self.times.push(time);
        let parts: &[fn(&Key) -> Vector4<f64>] = match self.interpolation {
            Interpolation::CubicSpline => {
                &[|key| key.in_tangent, |key| key.value, |key| key.out_tangent]
            }
            _ => &[|key| key.value],
        };
        for part in parts {
            for (key, spline) in keys.iter().zip(splines) {
                let components = part(key).map(super::accessor::to_finite_f32);
                self.components.extend(components.iter().take(spline.width));
            }
        }
    }
}

/// Returns the simplest interpolation that can hold all the splines.
fn common_interpolation(splines: &[Spline], key_count: usize) -> Interpolation {
    let is_used = |wanted| splines.iter().any(|spline| spline.interpolation == wanted);
    // glTF forbids a cubic spline with only one keyframe.
    if is_used(Interpolation::CubicSpline) && key_count > 1 {
        Interpolation::CubicSpline
    } else if is_used(Interpolation::Linear) {
        Interpolation::Linear
    } else {
        Interpolation::Step
    }
}

fn is_jump(from: &[Key], to: &[Key]) -> bool {
    from.iter().zip(to).any(|(from, to)| {
        let tolerance = f64::from(f32::EPSILON) * from.value.amax();
        (to.value - from.value).amax() > tolerance
    })
}

impl Spline {
    fn new(track: &Track, budget: &mut KeyframeBudget) -> io::Result<Self> {
        let timeline = track.timeline;
        Ok(match &track.curve {
            Curve::Scalar(keys) => Self::padded(keys, timeline, 1, Vector4::repeat),
            Curve::Vector(keys) => Self::padded(keys, timeline, 3, |vector| vector.push(0.0)),
            Curve::Rotation(keys) => {
                let is_half_turn = |a: UnitQuaternion<f64>, b: UnitQuaternion<f64>| {
                    a.dot(&b).abs() < MIN_ROTATION_DOT
                };
                let mut spans = keys.keys().zip(keys.keys().skip(1));
                let mut keys = keys.clone();
                if keys.controls().len() == 0 && spans.any(|(a, b)| is_half_turn(a.1, b.1)) {
                    let steps = |a, b| 1 + usize::from(is_half_turn(a, b));
                    keys = resample(budget, &keys, steps, |rotation| rotation)?;
                }
                Self::padded(&keys, timeline, 4, |quaternion| quaternion.coords)
            }
            _ => unreachable!("a driver has only curves of the types that glTF has"),
        })
    }

    fn padded<T: Animatable>(
        keys: &Keyframes<T>,
        timeline: Timeline,
        width: usize,
        pad: fn(T::Control) -> Vector4<f64>,
    ) -> Self {
        let to_pair = |(time, value): (f64, T)| (time, pad(value.to_control()));
        let (times, values) = keys.keys().map(to_pair).unzip();
        Self {
            interpolation: match keys.interpolation() {
                osgish_core::Interpolation::Step => Interpolation::Step,
                osgish_core::Interpolation::Linear => Interpolation::Linear,
                _ => Interpolation::CubicSpline,
            },
            times,
            values,
            controls: keys.controls().map(|pair| pair.map(pad)).collect(),
            width,
            timeline,
        }
    }

    fn is_constant(&self) -> bool {
        let mut points = self.values.iter().chain(self.controls.as_flattened());
        points.all(|point| *point == self.values[0])
    }

    /// Returns the keyframes that leave one cut and arrive at the next.
    fn span(&self, start: f64, end: f64) -> [Key; 2] {
        let points = self.bezier_points(self.timeline.keyframe_times([start, end]));
        let rate = 3.0 / (end - start);
        let mut keys = [points[0], points[3]].map(|point| self.key_at(point));
        keys[0].out_tangent = (points[1] - points[0]) * rate;
        keys[1].in_tangent = (points[3] - points[2]) * rate;
        keys
    }

    /// Returns the animation's final keyframe. It samples just past `end`, so that a step exactly
    /// at `end` gives its new value.
    fn last_key(&self, start: f64, end: f64) -> Key {
        let [from, to] = self.timeline.keyframe_times([start, end]);
        let time = to + (to - from) * MAX_ROUNDING_ERROR;
        self.key_at(self.bezier_points([time; 2])[0])
    }

    fn key_at(&self, point: Vector4<f64>) -> Key {
        let value = match self.width {
            4 => UnitQuaternion::from_control(point.into()).coords,
            _ => point,
        };
        Key {
            value,
            ..Key::default()
        }
    }

    /// Returns the four Bézier points of the piece between two keyframe times, which may be in
    /// either order. No keyframe may lie between them.
    fn bezier_points(&self, times: [f64; 2]) -> [Vector4<f64>; 4] {
        let middle = times[0].midpoint(times[1]);
        let next = self.times.partition_point(|&time| time <= middle);
        let previous = next.saturating_sub(1);
        let start = self.values[previous];
        let Some(&end) = self.values.get(next).filter(|_| next > 0) else {
            return [start; 4];
        };

        let duration = self.times[next] - self.times[previous];
        let [from, to] = times.map(|time| (time - self.times[previous]) / duration);
        match self.interpolation {
            Interpolation::Linear => {
                let [from, to] = [from, to].map(|fraction| self.interpolate(start, end, fraction));
                [0.0, 1.0, 2.0, 3.0].map(|thirds| from.lerp(&to, thirds / 3.0))
            }
            // De Casteljau's algorithm with a different fraction at each level (the blossom) gives
            // the Bézier points of a part of a curve.
            Interpolation::CubicSpline => {
                let [first, second] = self.controls[previous];
                let blossom = |fractions: [f64; 3]| {
                    let mut points = [start, first, second, end];
                    for (level, fraction) in fractions.into_iter().enumerate() {
                        for index in 0..3 - level {
                            points[index] = points[index].lerp(&points[index + 1], fraction);
                        }
                    }
                    points[0]
                };
                [[from; 3], [from, from, to], [from, to, to], [to; 3]].map(blossom)
            }
            _ => [start; 4],
        }
    }

    fn interpolate(&self, start: Vector4<f64>, end: Vector4<f64>, fraction: f64) -> Vector4<f64> {
        if fraction <= MAX_ROUNDING_ERROR {
            start
        } else if fraction >= 1.0 - MAX_ROUNDING_ERROR {
            end
        } else if self.width == 4 {
            let [start, end] = [start, end].map(|xyzw| UnitQuaternion::from_control(xyzw.into()));
            start.interpolate(end, fraction).coords
        } else {
            start.lerp(&end, fraction)
        }
    }
}
