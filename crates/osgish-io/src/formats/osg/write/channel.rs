//! Writes the channels of an `osgAnimation::Animation`.

use osgish_core::{Animatable, Curve, Interpolation, Keyframes};

use super::Writer;
use super::output_stream::{Serialize, to_f32};
use super::plan::NamedChannel;
use crate::formats::osg::stream::Bracket::Block;

/// The relative amount by which a jump comes early in a text file. OSG's parser can read a number
/// several units in the last place too high, which would undo a smaller shift.
const TEXT_JUMP_LEAD: f64 = 1e-14;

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
        let lead = if self.stream.is_binary() {
            0.0
        } else {
            TEXT_JUMP_LEAD
        };
        let times = file_times(keys, lead);
        let stream = &mut self.stream;
        stream
            .begin_field("Type")
            .word(&format!("{value_type}{interpolation}Channel"))
            .open(Block)
            .field("Name", &*channel.name)
            .field("TargetName", &*channel.target_name)
            .field("KeyFrameContainer", true)
            .write(times.len() as u32)
            .open(Block);

        let mut controls = keys.controls();
        for (time, (_, value)) in times.into_iter().zip(keys.keys()) {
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

/// Returns the key times to write. Exactly at a jump, OSG gives the old value and osgish the new
/// one. Each jump except one at the first or last key is therefore moved earlier, by the fraction
/// `lead` plus one ulp.
fn file_times<T: Animatable>(keys: &Keyframes<T>, lead: f64) -> Vec<f64> {
    let times: Vec<f64> = keys.keys().map(|(time, _)| time).collect();
    let mut shifted = times.clone();
    for (index, window) in (1..).zip(times.windows(3)) {
        let time = window[1];
        if keys.interpolation() == Interpolation::Step || window[0] == time || window[2] == time {
            let early = (time - lead * time.abs()).next_down();
            shifted[index] = early.max(shifted[index - 1]);
        }
    }
    shifted
}
