//! Writes the channels of an `osgAnimation::Animation`.

use osgish_core::{Animatable, Curve, Interpolation, Keyframes};

use super::Writer;
use super::output_stream::{Serialize, to_f32};
use super::plan::NamedChannel;
use crate::formats::osg::stream::Bracket::Block;

impl Writer<'_> {
    pub(super) fn write_channel(&mut self, channel: &NamedChannel) {
        match &channel.curve {
            Curve::Scalar(keys) => self.write_keys(channel, "Float", keys, |x| to_f32([x])),
            Curve::Vector(keys) => self.write_keys(channel, "Vec3", keys, to_f32),
            Curve::Rotation(keys) => {
                self.write_keys(channel, "Quat", keys, |q| <[f64; 4]>::from(q.coords));
            }
            Curve::Matrix(keys) => self.write_keys(channel, "Matrix", keys, |matrix| matrix),
            _ => unreachable!("the plan has only curves that OSG has a channel for"),
        }
    }

    /// Writes a channel whose values OSG calls `value_type`. `encode` gives a value's numbers.
    fn write_keys<T: Animatable, S: Serialize>(
        &mut self,
        channel: &NamedChannel,
        value_type: &str,
        keys: &Keyframes<T>,
        encode: impl Fn(T::Control) -> S,
    ) {
        let interpolation = match (keys.interpolation(), &channel.curve) {
            (Interpolation::Step, _) => "Step",
            (Interpolation::Bezier, _) => "CubicBezier",
            (_, Curve::Rotation(_)) => "SphericalLinear",
            _ => "Linear",
        };
        let count = keys.keys().len();
        let stream = &mut self.stream;
        stream
            .begin_field("Type")
            .word(&format!("{value_type}{interpolation}Channel"))
            .open(Block)
            .field("Name", &*channel.name)
            .field("TargetName", &*channel.target_name)
            .field("KeyFrameContainer", true)
            .write(count as u32)
            .open(Block);

        let mut controls = keys.controls();
        for (index, (mut time, value)) in keys.keys().enumerate() {
            // OSG holds a step up to and including the next key's time, unless that key is the last.
            if keys.interpolation() == Interpolation::Step && (1..count - 1).contains(&index) {
                time = time.next_down().max(keys.start_time());
            }
            stream
                .new_line()
                .write(time)
                .write(encode(value.to_control()));
            for control in controls.next().into_iter().flatten() {
                stream.write(encode(control));
            }
        }
        stream.close().close();
    }
}
