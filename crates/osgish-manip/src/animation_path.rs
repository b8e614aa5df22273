//! A keyframed camera path, and the manipulator that plays one back.

use nalgebra::Isometry3;
use osgish_core::LoopMode;

use crate::event::{Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::pose::is_finite;
use crate::world::CollisionWorld;

/// The factor by which one key press changes the playback rate.
const PLAYBACK_RATE_FACTOR: f64 = 1.1;

/// A sequence of keyframes, each a time and a pose.
///
/// Between keyframes, the position is interpolated linearly and the rotation follows the shortest
/// arc (slerp).
///
/// Create a path by collecting its keyframes, in any order. If several keyframes have the same
/// time, the last is used. A keyframe whose time or pose is not finite is dropped.
///
/// ```
/// # use osgish_core::Isometry3;
/// # use osgish_manip::AnimationPath;
/// let keys = [(0.0, Isometry3::identity()), (4.0, Isometry3::translation(8.0, 0.0, 0.0))];
/// let path = AnimationPath::from_iter(keys);
///
/// // The path loops, so the pose at 5 s is the same as the pose at 1 s.
/// assert_eq!(path.pose_at(5.0).map(|pose| pose.translation.x), Some(2.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationPath {
    /// The keyframes, in order of strictly increasing time.
    keys: Vec<(f64, Isometry3<f64>)>,
    loop_mode: Option<LoopMode>,
}

impl AnimationPath {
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

    /// Returns the keyframes in order of increasing time.
    #[doc(alias = "getTimeControlPointMap", alias = "ControlPoint")]
    pub fn keys(
        &self,
    ) -> impl DoubleEndedIterator<Item = (f64, Isometry3<f64>)> + ExactSizeIterator + Clone {
        self.keys.iter().copied()
    }

    /// Returns the interpolated pose at a time, or `None` if the path has no keyframes.
    #[doc(alias = "getInterpolatedControlPoint", alias = "getMatrix")]
    pub fn pose_at(&self, time: f64) -> Option<Isometry3<f64>> {
        let &(start_time, start_pose) = self.keys.first()?;
        let &(end_time, end_pose) = self.keys.last()?;

        // Wrap the time into the path's range.
        let period = end_time - start_time;
        let elapsed = time - start_time;
        let time = match self.loop_mode {
            None => time,
            Some(LoopMode::Swing) => end_time - (elapsed.rem_euclid(2.0 * period) - period).abs(),
            Some(_) => start_time + elapsed.rem_euclid(period),
        };

        // A path with one keyframe has a period of 0, so wrapping makes the time NaN. Every
        // comparison is then false, and `next` is 0.
        let next = self.keys.partition_point(|&(key_time, _)| key_time <= time);
        if next == 0 {
            return Some(start_pose);
        }
        let Some((next_time, next_pose)) = self.keys.get(next) else {
            return Some(end_pose);
        };

        let (previous_time, previous_pose) = &self.keys[next - 1];
        let fraction = (time - previous_time) / (next_time - previous_time);
        Some(previous_pose.lerp_slerp(next_pose, fraction))
    }
}

impl FromIterator<(f64, Isometry3<f64>)> for AnimationPath {
    fn from_iter<I: IntoIterator<Item = (f64, Isometry3<f64>)>>(keys: I) -> Self {
        // Adding 0 converts a time of −0 to 0, so that `total_cmp` treats the two as equal.
        let mut keys: Vec<_> = keys
            .into_iter()
            .filter(|(time, pose)| time.is_finite() && is_finite(pose))
            .map(|(time, pose)| (time + 0.0, pose))
            .collect();

        // Of several keyframes with the same time, the last must win. `dedup` keeps the first, so
        // reverse the list before the stable sort.
        keys.reverse();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys.dedup_by_key(|(time, _)| *time);

        Self {
            keys,
            loop_mode: Some(LoopMode::Loop),
        }
    }
}

/// A camera that follows an [`AnimationPath`].
///
/// Playback starts at the first event after [`new`](Self::new) or [`home`](Manipulator::home).
///
/// | key | effect |
/// | --- | --- |
/// | `p` | pause or resume |
/// | `)` | multiply the playback rate by 1.1 |
/// | `(` | divide the playback rate by 1.1 |
/// | space | restart |
#[derive(Clone, Debug)]
pub struct AnimationPathManipulator {
    path: AnimationPath,
    pose: Isometry3<f64>,
    /// The playback position, in seconds along the path from its first keyframe.
    elapsed: f64,
    /// The time of the latest event; `None` until playback starts.
    last_event_time: Option<f64>,
    /// The playback speed, where 1 is normal speed and 2 is twice as fast.
    playback_rate: f64,
    is_paused: bool,
}

impl AnimationPathManipulator {
    /// Creates a manipulator whose camera is at the start of `path`.
    pub fn new(path: AnimationPath) -> Self {
        let (_, pose) = path.keys().next().unwrap_or_default();
        Self {
            path,
            pose,
            elapsed: 0.0,
            last_event_time: None,
            playback_rate: 1.0,
            is_paused: false,
        }
    }

    /// Advances the playback position by the time since the previous event.
    fn advance_to(&mut self, event_time: f64) {
        if let Some(previous_time) = self.last_event_time.replace(event_time)
            && !self.is_paused
        {
            self.elapsed += (event_time - previous_time) * self.playback_rate;
        }
    }

    /// Moves the camera to the path's pose at the playback position.
    fn update_pose(&mut self) {
        let (start_time, _) = self.path.keys().next().unwrap_or_default();
        if let Some(pose) = self.path.pose_at(start_time + self.elapsed) {
            self.pose = pose;
        }
    }
}

impl Manipulator for AnimationPathManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        if !event.is_finite() {
            return Response::default();
        }
        self.advance_to(event.time());

        match event.kind() {
            EventKind::Frame => {
                self.update_pose();
                return Response {
                    redraw: !self.is_paused,
                    continuous_updates: Some(!self.is_paused),
                    ..Response::default()
                };
            }
            _ if event.is_consumed() => return Response::default(),
            EventKind::KeyDown(Key::Char(' ')) => {
                self.home(world);
                self.last_event_time = Some(event.time());
                self.is_paused = false;
            }
            EventKind::KeyDown(Key::Char('p')) => self.is_paused = !self.is_paused,
            EventKind::KeyDown(Key::Char(')')) => self.playback_rate *= PLAYBACK_RATE_FACTOR,
            EventKind::KeyDown(Key::Char('(')) => self.playback_rate /= PLAYBACK_RATE_FACTOR,
            _ => return Response::default(),
        }
        Response::moved()
    }

    /// Rewinds to the start of the path.
    fn home(&mut self, _: &dyn CollisionWorld) -> Response {
        self.elapsed = 0.0;
        self.last_event_time = None;
        self.update_pose();
        Response {
            handled: false,
            ..Response::moved()
        }
    }

    fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    /// Moves the camera to a pose. The next frame event puts the camera back on the path.
    fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) {
        if is_finite(&pose) {
            self.pose = pose;
        }
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        self.home(world)
    }
}
