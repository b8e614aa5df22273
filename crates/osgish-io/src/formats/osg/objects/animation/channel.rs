//! Builds the channels of an `osgAnimation::Animation`.

use std::ops::RangeInclusive;

use nalgebra::{Matrix4, Quaternion, Vector3};
use osgish_core::{Animatable, AnimationError, Curve, Interpolation, Keyframes};

use crate::Place;
use crate::import::Import;

/// The type of a channel's values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ValueType {
    Double,
    Float,
    Vec2,
    Vec3,
    Vec4,
    Quat,
    Matrix,
}

/// The class of a channel, such as `Vec3LinearChannel`.
#[derive(Clone, Copy)]
pub(crate) struct ChannelType {
    pub(crate) value: ValueType,
    pub(crate) interpolation: Interpolation,
}

/// A channel, with the names by which it finds what it drives.
pub(crate) struct NamedChannel {
    /// The name of a stack's element, or the index of a morph target.
    pub(super) name: String,
    /// The name of a callback.
    pub(super) target_name: String,
    /// `None` if the keyframes are missing or unusable, or if nothing takes values of their type.
    pub(super) curve: Option<Curve>,
    /// The times of the first and the last keyframe. They count towards the animation's length even
    /// if there is no curve.
    pub(super) times: Option<RangeInclusive<f64>>,
}

/// The fields of a channel.
#[derive(Default)]
pub(crate) struct ChannelBuilder {
    pub(crate) channel_type: Option<ChannelType>,
    pub(crate) target_name: String,
    /// The numbers of all the keyframes. Each has a time and a value, and a Bézier curve's has two
    /// control points after those.
    pub(crate) numbers: Vec<f64>,
}

impl ValueType {
    /// Returns the number of numbers in one value.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Double | Self::Float => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Quat => 4,
            Self::Matrix => 16,
        }
    }
}

impl ChannelType {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        use Interpolation::{Bezier, Linear, Step};
        use ValueType::{Double, Float, Matrix, Quat, Vec2, Vec3, Vec4};

        let values = [
            ("Double", Double),
            ("Float", Float),
            ("Vec2", Vec2),
            ("Vec3", Vec3),
            ("Vec4", Vec4),
            ("Quat", Quat),
            ("Matrix", Matrix),
        ];
        let (rest, value) = values
            .into_iter()
            .find_map(|(prefix, value)| Some((name.strip_prefix(prefix)?, value)))?;
        let interpolation = match rest.strip_suffix("Channel")? {
            "Step" => Step,
            "Linear" | "SphericalLinear" => Linear,
            "CubicBezier" => Bezier,
            _ => return None,
        };
        Some(Self {
            value,
            interpolation,
        })
    }

    /// Returns the number of values in one keyframe, including any control points.
    pub(crate) fn values_per_key(self) -> usize {
        match self.interpolation {
            Interpolation::Bezier => 3,
            _ => 1,
        }
    }

    fn numbers_per_key(self) -> usize {
        1 + self.values_per_key() * self.value.width()
    }

    /// Returns the curve of some keyframes, or `None` if nothing in a scene takes their type.
    fn curve(self, numbers: &[f64]) -> Result<Option<Curve>, AnimationError> {
        let quaternion = |xyzw: &[f64]| Quaternion::new(xyzw[3], xyzw[0], xyzw[1], xyzw[2]);
        Ok(Some(match self.value {
            ValueType::Float => Curve::Scalar(self.keyframes(numbers, |value| value[0])?),
            ValueType::Vec3 => Curve::Vector(self.keyframes(numbers, Vector3::from_column_slice)?),
            ValueType::Quat => Curve::Rotation(self.keyframes(numbers, quaternion)?),
            ValueType::Matrix => {
                Curve::Matrix(self.keyframes(numbers, Matrix4::from_column_slice)?)
            }
            ValueType::Double | ValueType::Vec2 | ValueType::Vec4 => return Ok(None),
        }))
    }

    fn keyframes<T: Animatable>(
        self,
        numbers: &[f64],
        decode: impl Fn(&[f64]) -> T::Control,
    ) -> Result<Keyframes<T>, AnimationError> {
        let width = self.value.width();
        let point = |key: &[f64], index: usize| decode(&key[1 + index * width..][..width]);
        let value = |key: &[f64]| T::from_control(point(key, 0));
        let keys = numbers.chunks_exact(self.numbers_per_key());
        if self.interpolation == Interpolation::Bezier {
            let controls = |key| [point(key, 1), point(key, 2)];
            return Keyframes::bezier(keys.map(|key| (key[0], value(key), controls(key))));
        }

        let linear = Keyframes::<T>::linear(keys.map(|key| (key[0], value(key))))?;
        if self.interpolation == Interpolation::Linear {
            return Ok(linear);
        }
        // OSG holds a step up to and including the next key's time, unless that key is the last.
        Keyframes::step(linear.keys().enumerate().map(|(index, (time, value))| {
            let start = if index == 0 { time } else { time.next_up() };
            (start.min(linear.end_time()), value)
        }))
    }
}

impl ChannelBuilder {
    pub(crate) fn finish(self, name: String, place: &Place, import: &mut Import) -> NamedChannel {
        let mut channel = NamedChannel {
            name,
            target_name: self.target_name,
            curve: None,
            times: None,
        };
        let Some(channel_type) = self.channel_type.filter(|_| !self.numbers.is_empty()) else {
            return channel;
        };
        if !self.numbers.iter().all(|number| number.is_finite()) {
            let message = "a channel is skipped, since some of its numbers are not finite";
            import.warn(place.clone(), message);
            return channel;
        }
        match channel_type.curve(&self.numbers) {
            Ok(curve) => {
                let last_key = self.numbers.len() - channel_type.numbers_per_key();
                channel.times = Some(self.numbers[0]..=self.numbers[last_key]);
                channel.curve = curve;
            }
            Err(error) => import.warn(place.clone(), format!("a channel is skipped: {error}")),
        }
        channel
    }
}
