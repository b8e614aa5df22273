//! The keyframe sampler that paths and clips share.

use std::fmt::Debug;
use std::ops::{Add, Mul};
use std::sync::Arc;

use nalgebra::{Matrix4, Quaternion, UnitQuaternion, Vector3};

use crate::error::AnimationError;

/// A value that changes over time, given by at least one keyframe. Cloning is cheap, because clones
/// share the data.
///
/// The first value holds before the first keyframe, and the last value after the last keyframe. Two
/// keyframes with the same time make a jump.
///
/// ```
/// # use osgish_core::Keyframes;
/// let fade = Keyframes::<f64>::linear([(1.0, 0.0), (3.0, 1.0)])?;
/// assert_eq!([0.0, 2.0, 9.0].map(|time| fade.value_at(time)), [0.0, 0.5, 1.0]);
/// # Ok::<(), osgish_core::AnimationError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "KeyframeContainer", alias = "Sampler")]
pub struct Keyframes<T: Animatable> {
    interpolation: Interpolation,
    keys: Arc<[(f64, T)]>,
    /// The control points of the span after each keyframe. Only a Bézier curve has any.
    controls: Arc<[[T::Control; 2]]>,
}

/// The way in which a value moves from one keyframe to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// A keyframe's value holds from its own time until the next keyframe's.
    Step,
    /// The value moves at a steady rate. A rotation follows the shorter arc (slerp).
    #[doc(alias = "SphericalLinear")]
    Linear,
    /// The value follows a cubic Bézier curve. A rotation is normalised afterwards.
    #[doc(alias = "CubicBezier", alias = "CUBICSPLINE")]
    Bezier,
}

/// A type that [`Keyframes`] can interpolate.
pub trait Animatable: Copy {
    /// The type of a Bézier curve's control points. It is `Self`, except that the control points of
    /// a unit quaternion need not have unit length.
    type Control: Copy
        + Debug
        + PartialEq
        + Add<Output = Self::Control>
        + Mul<f64, Output = Self::Control>;

    /// Returns the value as a control point.
    fn to_control(self) -> Self::Control;

    /// Returns the value that a point on a Bézier curve stands for.
    fn from_control(control: Self::Control) -> Self;

    /// Returns whether all the numbers of a control point are finite.
    fn is_finite(control: &Self::Control) -> bool;

    /// Returns the value that lies `fraction` of the way from `self` to `other`.
    fn interpolate(self, other: Self, fraction: f64) -> Self;
}

impl<T: Animatable> Keyframes<T> {
    /// Creates keyframes that are not interpolated, from pairs of a time in seconds and a value.
    ///
    /// # Errors
    /// Fails if there are no keyframes, if a number is not finite, or if the times decrease.
    pub fn step(
        keys: impl IntoIterator<Item = (f64, impl Into<T>)>,
    ) -> Result<Self, AnimationError> {
        Ok(Self {
            interpolation: Interpolation::Step,
            ..Self::linear(keys)?
        })
    }

    /// Creates linearly interpolated keyframes, from pairs of a time in seconds and a value.
    ///
    /// # Errors
    /// Fails for the same reasons as [`step`](Self::step).
    pub fn linear(
        keys: impl IntoIterator<Item = (f64, impl Into<T>)>,
    ) -> Result<Self, AnimationError> {
        let keys = keys.into_iter().map(|(time, value)| (time, value.into()));
        Self::new(Interpolation::Linear, keys.collect(), Vec::new())
    }

    /// Creates a cubic Bézier spline. Each keyframe is a time, a value, and the two control points
    /// between that value and the next. The last keyframe's control points have no effect.
    ///
    /// # Errors
    /// Fails for the same reasons as [`step`](Self::step).
    pub fn bezier(
        keys: impl IntoIterator<Item = (f64, T, [T::Control; 2])>,
    ) -> Result<Self, AnimationError> {
        let split = |(time, value, controls)| ((time, value), controls);
        let (keys, controls) = keys.into_iter().map(split).unzip();
        Self::new(Interpolation::Bezier, keys, controls)
    }

    /// Returns the way in which the value moves between keyframes.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// Returns each keyframe's time and value, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = (f64, T)> + ExactSizeIterator + Clone {
        self.keys.iter().copied()
    }

    /// Returns the two control points after each keyframe of a Bézier spline. Other keyframes have
    /// none.
    pub fn controls(&self) -> impl ExactSizeIterator<Item = [T::Control; 2]> + Clone {
        self.controls.iter().copied()
    }

    /// Returns the time of the first keyframe.
    #[doc(alias = "getStartTime")]
    pub fn start_time(&self) -> f64 {
        self.keys[0].0
    }

    /// Returns the time of the last keyframe.
    #[doc(alias = "getEndTime")]
    pub fn end_time(&self) -> f64 {
        self.keys[self.keys.len() - 1].0
    }

    /// Returns the value at a time in seconds. A time that is NaN gives the first value.
    #[doc(alias = "getValueAt")]
    pub fn value_at(&self, time: f64) -> T {
        let next = self.keys.partition_point(|&(key_time, _)| key_time <= time);
        let previous = next.saturating_sub(1);
        let (start_time, start) = self.keys[previous];
        let Some(&(end_time, end)) = self.keys.get(next).filter(|_| next > 0) else {
            return start;
        };

        let fraction = (time - start_time) / (end_time - start_time);
        match self.interpolation {
            Interpolation::Step => start,
            Interpolation::Linear => start.interpolate(end, fraction),
            Interpolation::Bezier => {
                let [first, second] = self.controls[previous];
                let rest = 1.0 - fraction;
                T::from_control(
                    start.to_control() * rest.powi(3)
                        + first * (3.0 * fraction * rest * rest)
                        + second * (3.0 * fraction * fraction * rest)
                        + end.to_control() * fraction.powi(3),
                )
            }
        }
    }

    pub(super) fn key(&self, index: usize) -> (f64, T) {
        self.keys[index]
    }

    fn new(
        interpolation: Interpolation,
        keys: Vec<(f64, T)>,
        controls: Vec<[T::Control; 2]>,
    ) -> Result<Self, AnimationError> {
        if keys.is_empty() {
            return Err(AnimationError::NoKeyframes);
        }
        let mut previous_time = f64::MIN;
        for (index, &(time, value)) in keys.iter().enumerate() {
            let mut own_controls = controls.get(index).into_iter().flatten();
            let is_finite = T::is_finite(&value.to_control()) && own_controls.all(T::is_finite);
            if !(is_finite && (previous_time..=f64::MAX).contains(&time)) {
                return Err(AnimationError::BadKeyframe { index });
            }
            previous_time = time;
        }
        Ok(Self {
            interpolation,
            keys: keys.into(),
            controls: controls.into(),
        })
    }
}

/// Implements [`Animatable`] for types that are their own control points.
macro_rules! linear_animatable {
    ($($type:ty: $is_finite:expr;)*) => {$(
        impl Animatable for $type {
            type Control = Self;

            fn to_control(self) -> Self {
                self
            }

            fn from_control(control: Self) -> Self {
                control
            }

            fn is_finite(control: &Self) -> bool {
                $is_finite(control)
            }

            fn interpolate(self, other: Self, fraction: f64) -> Self {
                self + (other - self) * fraction
            }
        }
    )*};
}

linear_animatable! {
    f64: |number: &f64| f64::is_finite(*number);
    Vector3<f64>: |vector: &Vector3<f64>| all_finite(vector.as_slice());
    Matrix4<f64>: |matrix: &Matrix4<f64>| all_finite(matrix.as_slice());
}

impl Animatable for UnitQuaternion<f64> {
    type Control = Quaternion<f64>;

    fn to_control(self) -> Quaternion<f64> {
        self.into_inner()
    }

    /// A quaternion of zero length gives no rotation.
    fn from_control(control: Quaternion<f64>) -> Self {
        Self::try_new(control, 0.0).unwrap_or_default()
    }

    fn is_finite(control: &Quaternion<f64>) -> bool {
        all_finite(control.coords.as_slice())
    }

    fn interpolate(self, other: Self, fraction: f64) -> Self {
        self.try_slerp(&other, fraction, f64::EPSILON)
            .unwrap_or(self)
    }
}

fn all_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}
