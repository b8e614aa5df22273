//! [`AnimationPath`], a keyframed position, rotation and scale.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::jump::is_jump;
use super::{Animatable, Keyframes};
use crate::node::LoopMode;

/// A sequence of keyframes, each a time, a pose and a scale. Cloning is cheap, because clones share
/// the data.
///
/// Between keyframes, the position and the scale are interpolated linearly, and the rotation
/// follows the shortest arc (slerp). An [`AnimationPathCallback`](crate::AnimationPathCallback)
/// moves a node along a path.
///
/// Create a path by collecting its keyframes, in any order. If several keyframes have the same
/// time, the last is used. A keyframe that is not finite is dropped.
///
/// ```
/// # use osgish_core::{AnimationPath, Isometry3};
/// let keys = [(0.0, Isometry3::identity()), (4.0, Isometry3::translation(8.0, 0.0, 0.0))];
/// let path = AnimationPath::from_iter(keys);
///
/// // The path loops, so the pose at 5 s is the same as the pose at 1 s.
/// assert_eq!(path.pose_at(5.0).map(|pose| pose.translation.x), Some(2.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationPath {
    /// `None` if the path has no keyframes.
    tracks: Option<Tracks>,
    loop_mode: Option<LoopMode>,
}

/// A keyframe's time, pose and scale.
type ScaledKey = (f64, Isometry3<f64>, Vector3<f64>);

/// The three parts of a path, which have the same strictly increasing times.
#[derive(Clone, Debug, PartialEq)]
struct Tracks {
    positions: Keyframes<Vector3<f64>>,
    rotations: Keyframes<UnitQuaternion<f64>>,
    scales: Keyframes<Vector3<f64>>,
}

impl AnimationPath {
    /// Creates a looping path from keyframes that are each a time, a pose and a scale.
    #[doc(alias = "insert", alias = "ControlPoint")]
    pub fn from_scaled_keys(keys: impl IntoIterator<Item = ScaledKey>) -> Self {
        // Adding 0 converts a time of −0 to 0, so that `total_cmp` treats the two as equal.
        let mut keys: Vec<_> = keys
            .into_iter()
            .filter(|(time, pose, scale)| {
                f64::is_finite(*time)
                    && Vector3::is_finite(&pose.translation.vector)
                    && UnitQuaternion::is_finite(&pose.rotation)
                    && Vector3::is_finite(scale)
            })
            .map(|(time, pose, scale)| (time + 0.0, pose, scale))
            .collect();

        // Of several keyframes with the same time, the last must win. `dedup` keeps the first, so
        // reverse the list before the stable sort.
        keys.reverse();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys.dedup_by_key(|(time, ..)| *time);

        Self {
            tracks: Tracks::new(&keys),
            loop_mode: Some(LoopMode::Loop),
        }
    }

    /// Returns how the path repeats, or `None` if it does not. The default is [`LoopMode::Loop`].
    #[doc(alias = "getLoopMode")]
    pub fn loop_mode(&self) -> Option<LoopMode> {
        self.loop_mode
    }

    /// Sets how the path repeats. With `None`, the path does not repeat: times before its start
    /// give the first pose, and times after its end give the last.
    #[doc(alias = "setLoopMode", alias = "NO_LOOPING")]
    #[must_use]
    pub fn with_loop_mode(self, loop_mode: Option<LoopMode>) -> Self {
        Self { loop_mode, ..self }
    }

    /// Returns each keyframe's time and pose, in order of increasing time.
    #[doc(alias = "getTimeControlPointMap", alias = "ControlPoint")]
    pub fn keys(
        &self,
    ) -> impl DoubleEndedIterator<Item = (f64, Isometry3<f64>)> + ExactSizeIterator + Clone {
        self.scaled_keys().map(|(time, pose, _)| (time, pose))
    }

    /// Returns each keyframe's time, pose and scale, in order of increasing time.
    pub fn scaled_keys(
        &self,
    ) -> impl DoubleEndedIterator<Item = ScaledKey> + ExactSizeIterator + Clone {
        let count = self
            .tracks
            .as_ref()
            .map_or(0, |tracks| tracks.scales.keys().len());
        (0..count).map(|index| {
            let tracks = self.tracks.as_ref().expect("the path has keyframes");
            let (time, position) = tracks.positions.key(index);
            let pose = Isometry3::from_parts(position.into(), tracks.rotations.key(index).1);
            (time, pose, tracks.scales.key(index).1)
        })
    }

    /// Returns the interpolated pose at a time, or `None` if the path has no keyframes.
    #[doc(alias = "getInterpolatedControlPoint", alias = "getMatrix")]
    pub fn pose_at(&self, time: f64) -> Option<Isometry3<f64>> {
        let tracks = self.tracks.as_ref()?;
        let time = tracks.wrap(time, self.loop_mode);
        let position = tracks.positions.value_at(time);
        Some(Isometry3::from_parts(
            position.into(),
            tracks.rotations.value_at(time),
        ))
    }

    /// Returns the interpolated scale at a time, or `None` if the path has no keyframes.
    pub fn scale_at(&self, time: f64) -> Option<Vector3<f64>> {
        let tracks = self.tracks.as_ref()?;
        Some(tracks.scales.value_at(tracks.wrap(time, self.loop_mode)))
    }

    /// Returns whether the path jumps from its end to a different start between two times.
    pub(super) fn jumps_between(&self, from: f64, to: f64) -> bool {
        let mut keys = self.scaled_keys().map(|(time, pose, scale)| {
            (
                time,
                pose.to_homogeneous().prepend_nonuniform_scaling(&scale),
            )
        });
        let Some(((start_time, start), (end_time, end))) = keys.next().zip(keys.next_back()) else {
            return false;
        };
        let pass = |time: f64| ((time - start_time) / (end_time - start_time)).floor();
        self.loop_mode == Some(LoopMode::Loop) && pass(from) != pass(to) && is_jump(&end, &start)
    }
}

impl Tracks {
    fn new(keys: &[ScaledKey]) -> Option<Self> {
        let positions = keys
            .iter()
            .map(|(time, pose, _)| (*time, pose.translation.vector));
        let rotations = keys.iter().map(|(time, pose, _)| (*time, pose.rotation));
        let scales = keys.iter().map(|&(time, _, scale)| (time, scale));
        Some(Self {
            positions: Keyframes::linear(positions).ok()?,
            rotations: Keyframes::linear(rotations).ok()?,
            scales: Keyframes::linear(scales).ok()?,
        })
    }

    /// Wraps a time into the range of the keyframes. With one keyframe the period is 0, so the
    /// result is NaN, which selects that keyframe.
    fn wrap(&self, time: f64, loop_mode: Option<LoopMode>) -> f64 {
        let start_time = self.positions.start_time();
        let end_time = self.positions.end_time();
        let period = end_time - start_time;
        let elapsed = time - start_time;
        match loop_mode {
            None => time,
            Some(LoopMode::Swing) => end_time - (elapsed.rem_euclid(2.0 * period) - period).abs(),
            Some(LoopMode::Loop) => start_time + elapsed.rem_euclid(period),
        }
    }
}

impl FromIterator<(f64, Isometry3<f64>)> for AnimationPath {
    fn from_iter<I: IntoIterator<Item = (f64, Isometry3<f64>)>>(keys: I) -> Self {
        let keys = keys.into_iter();
        Self::from_scaled_keys(keys.map(|(time, pose)| (time, pose, Vector3::repeat(1.0))))
    }
}
