//! Clips, which are named animations, and their channels.

use std::sync::Arc;

use nalgebra::{Matrix4, UnitQuaternion, Vector3};

use super::{Interpolation, Keyframes};
use crate::id::NodeId;
use crate::node::LoopMode;

/// A named animation, such as a walk: a set of [`Channel`]s that play together. An
/// [`Animator`](crate::Animator) plays clips. Cloning is cheap, because clones share the channels.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Animation")]
pub struct Clip {
    name: String,
    channels: Arc<[Channel]>,
    duration: f64,
    speed: f64,
    loop_mode: Option<LoopMode>,
}

/// The keyframes of one property of one node.
///
/// A channel does nothing if its node is not in the scene, or if its curve does not fit its target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The transform or drawable that is animated.
    #[doc(alias = "TargetName")]
    pub node: NodeId,
    /// The property that the curve replaces.
    pub target: ChannelTarget,
    /// The property's value over time.
    pub curve: Curve,
}

/// The property of a node that a [`Channel`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ChannelTarget {
    /// The element at this index in a transform's [stack](crate::Animator::stack).
    Element(usize),
    /// The weight of a drawable's morph target at this index.
    MorphWeight(usize),
}

/// Keyframes of any of the types that a [`Channel`] can drive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Curve {
    /// A morph weight or an angle.
    Scalar(Keyframes<f64>),
    /// A translation or a scale.
    Vector(Keyframes<Vector3<f64>>),
    /// A rotation.
    Rotation(Keyframes<UnitQuaternion<f64>>),
    /// A matrix, whose numbers are interpolated separately.
    Matrix(Keyframes<Matrix4<f64>>),
}

impl Clip {
    /// Creates a clip that loops, and lasts from time 0 to the latest keyframe.
    pub fn new(name: impl Into<String>, channels: impl IntoIterator<Item = Channel>) -> Self {
        let channels: Arc<[Channel]> = channels.into_iter().collect();
        let end_times = channels.iter().map(|channel| channel.curve.end_time());
        Self {
            name: name.into(),
            duration: end_times.fold(0.0, f64::max),
            channels,
            speed: 1.0,
            loop_mode: Some(LoopMode::Loop),
        }
    }

    /// Sets the keyframe time at which the clip repeats or ends.
    #[must_use]
    pub fn with_duration(self, duration: f64) -> Self {
        Self { duration, ..self }
    }

    /// Sets the playback speed. The default is 1, and 2 is twice as fast.
    #[must_use]
    #[doc(alias = "setDuration")]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets how the clip repeats. With `None`, it plays once and then holds its last pose.
    #[must_use]
    #[doc(alias = "setPlayMode")]
    pub fn with_loop_mode(self, loop_mode: Option<LoopMode>) -> Self {
        Self { loop_mode, ..self }
    }

    /// Returns the clip's name, which may be empty.
    #[doc(alias = "getName")]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the channels.
    #[doc(alias = "getChannels")]
    pub fn channels(&self) -> impl ExactSizeIterator<Item = &Channel> + Clone {
        self.channels.iter()
    }

    /// Returns the keyframe time at which the clip repeats or ends.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Returns the playback speed.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Returns how the clip repeats, or `None` if it does not.
    #[doc(alias = "getPlayMode")]
    pub fn loop_mode(&self) -> Option<LoopMode> {
        self.loop_mode
    }

    /// Returns the time at which the channels are read after the clip has played for `seconds`.
    pub fn keyframe_time(&self, seconds: f64) -> f64 {
        self.wrap(seconds * self.speed)
    }

    /// Wraps a keyframe time into the clip's duration.
    pub(super) fn wrap(&self, time: f64) -> f64 {
        let duration = self.duration;
        match self.loop_mode {
            // As in OSG, the first pass includes its end.
            _ if (0.0..=duration).contains(&time) => time,
            Some(LoopMode::Loop) if duration > 0.0 => time.rem_euclid(duration),
            Some(LoopMode::Swing) if duration > 0.0 => {
                duration - (time.rem_euclid(2.0 * duration) - duration).abs()
            }
            _ => time.min(duration),
        }
    }

    /// Returns the keyframe times on either side of a possible jump in `curve`, while the clip's
    /// unwrapped time goes from `from` to `to`.
    pub(super) fn jump_times(&self, curve: &Curve, [from, to]: [f64; 2]) -> Option<[f64; 2]> {
        let [from_time, to_time] = [from, to].map(|time| self.wrap(time));
        let is_restarting =
            self.loop_mode == Some(LoopMode::Loop) && (to_time - from_time) * (to - from) < 0.0;
        match curve.interpolation() {
            Interpolation::Step => Some([from_time, to_time]),
            _ => is_restarting.then_some([self.duration, 0.0]),
        }
    }

    pub(super) fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {
        for channel in Arc::make_mut(&mut self.channels) {
            channel.node = new_id(channel.node);
        }
    }
}

impl Channel {
    /// Creates a channel for any target.
    pub fn new(node: NodeId, target: ChannelTarget, curve: Curve) -> Self {
        Self {
            node,
            target,
            curve,
        }
    }

    /// Creates a channel for a transform's translation, which is element 0 of its default stack.
    pub fn translation(node: NodeId, keys: Keyframes<Vector3<f64>>) -> Self {
        Self::new(node, ChannelTarget::Element(0), Curve::Vector(keys))
    }

    /// Creates a channel for a transform's rotation, which is element 1 of its default stack.
    pub fn rotation(node: NodeId, keys: Keyframes<UnitQuaternion<f64>>) -> Self {
        Self::new(node, ChannelTarget::Element(1), Curve::Rotation(keys))
    }

    /// Creates a channel for a transform's scale, which is element 2 of its default stack.
    pub fn scale(node: NodeId, keys: Keyframes<Vector3<f64>>) -> Self {
        Self::new(node, ChannelTarget::Element(2), Curve::Vector(keys))
    }

    /// Creates a channel for the weight of one of a drawable's morph targets.
    #[doc(alias = "UpdateMorph")]
    pub fn morph_weight(node: NodeId, target: usize, keys: Keyframes<f64>) -> Self {
        Self::new(
            node,
            ChannelTarget::MorphWeight(target),
            Curve::Scalar(keys),
        )
    }
}

impl Curve {
    /// Returns the way in which the value moves between keyframes.
    pub fn interpolation(&self) -> Interpolation {
        match self {
            Self::Scalar(keys) => keys.interpolation(),
            Self::Vector(keys) => keys.interpolation(),
            Self::Rotation(keys) => keys.interpolation(),
            Self::Matrix(keys) => keys.interpolation(),
        }
    }

    /// Returns the time of the last keyframe.
    pub fn end_time(&self) -> f64 {
        match self {
            Self::Scalar(keys) => keys.end_time(),
            Self::Vector(keys) => keys.end_time(),
            Self::Rotation(keys) => keys.end_time(),
            Self::Matrix(keys) => keys.end_time(),
        }
    }
}
