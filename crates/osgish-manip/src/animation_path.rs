//! A camera's way through time, and the manipulator that plays it.

use nalgebra::Isometry3;
use osgish_core::LoopMode;

use crate::pose::is_finite;
use crate::{CollisionWorld, Event, EventKind, Key, Manipulator, Response};

/// Poses at times, and those in between: on a straight line, and by the shorter turn.
///
/// It is collected from its keys, in any order. Of those with one time the last counts, and one
/// that is not finite is left out.
///
/// ```
/// # use osgish_core::Isometry3;
/// # use osgish_manip::AnimationPath;
/// let keys = [(0.0, Isometry3::identity()), (4.0, Isometry3::translation(8.0, 0.0, 0.0))];
/// let path = AnimationPath::from_iter(keys);
/// assert_eq!(path.pose_at(5.0).map(|pose| pose.translation.x), Some(2.0)); // it loops
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationPath {
    keys: Vec<(f64, Isometry3<f64>)>,
    loop_mode: Option<LoopMode>,
}

impl AnimationPath {
    /// Says what follows its end: at first a loop. With `None` it holds its end keys.
    #[doc(alias = "setLoopMode", alias = "NO_LOOPING")]
    #[must_use]
    pub fn with_loop_mode(self, loop_mode: Option<LoopMode>) -> Self {
        Self { loop_mode, ..self }
    }

    /// The times and poses, by rising time.
    #[doc(alias = "getTimeControlPointMap", alias = "ControlPoint")]
    pub fn keys(
        &self,
    ) -> impl DoubleEndedIterator<Item = (f64, Isometry3<f64>)> + ExactSizeIterator + Clone {
        self.keys.iter().copied()
    }

    /// The pose at any time, unless there are no keys.
    #[doc(alias = "getInterpolatedControlPoint", alias = "getMatrix")]
    pub fn pose_at(&self, time: f64) -> Option<Isometry3<f64>> {
        let (first, last) = (self.keys.first()?, self.keys.last()?);
        let (start, period) = (first.0, last.0 - first.0);
        let time = match self.loop_mode {
            None => time,
            Some(LoopMode::Swing) => {
                last.0 - ((time - start).rem_euclid(2.0 * period) - period).abs()
            }
            Some(_) => start + (time - start).rem_euclid(period),
        };
        // With a single key that is NaN, which no key is before.
        let after = self.keys.partition_point(|key| key.0 <= time);
        Some(match self.keys.get(after.wrapping_sub(1)..after + 1) {
            Some([(early, from), (late, to)]) => {
                from.lerp_slerp(to, (time - early) / (late - early))
            }
            _ if after == 0 => first.1,
            _ => last.1,
        })
    }
}

impl FromIterator<(f64, Isometry3<f64>)> for AnimationPath {
    fn from_iter<I: IntoIterator<Item = (f64, Isometry3<f64>)>>(keys: I) -> Self {
        let sound = (keys.into_iter()).filter(|(time, pose)| time.is_finite() && is_finite(pose));
        // The sum makes one time of 0 and −0.
        let mut keys = Vec::from_iter(sound.map(|(time, pose)| (time + 0.0, pose)));
        keys.reverse();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys.dedup_by_key(|key| key.0);
        let loop_mode = Some(LoopMode::Loop);
        Self { keys, loop_mode }
    }
}

const RATE_STEP: f64 = 1.1;

/// A camera that follows an [`AnimationPath`], from the first event after it was made or sent home.
///
/// | key | effect |
/// | --- | --- |
/// | `p` | pause, or go on |
/// | `)`, `(` | a tenth faster, slower |
/// | space | start again |
#[derive(Clone, Debug)]
pub struct AnimationPathManipulator {
    path: AnimationPath,
    pose: Isometry3<f64>,
    /// How far it has got, in the path's own time from its first key.
    progress: f64,
    /// The time of the latest event since it started.
    last_time: Option<f64>,
    rate: f64,
    is_paused: bool,
}

impl AnimationPathManipulator {
    /// One at the start of `path`.
    pub fn new(path: AnimationPath) -> Self {
        let (_, pose) = path.keys().next().unwrap_or_default();
        Self {
            path,
            pose,
            progress: 0.0,
            last_time: None,
            rate: 1.0,
            is_paused: false,
        }
    }

    fn advance_to(&mut self, time: f64) {
        let last_time = self.last_time.replace(time).filter(|_| !self.is_paused);
        self.progress += last_time.map_or(0.0, |last| (time - last) * self.rate);
    }

    fn show(&mut self) {
        let start = self.path.keys().next().unwrap_or_default().0;
        self.pose = (self.path.pose_at(start + self.progress)).unwrap_or(self.pose);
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
                self.show();
                return Response {
                    redraw: !self.is_paused,
                    continuous_updates: Some(!self.is_paused),
                    ..Response::default()
                };
            }
            _ if event.is_consumed() => return Response::default(),
            EventKind::KeyDown(Key::Char(' ')) => {
                self.home(world);
                (self.last_time, self.is_paused) = (Some(event.time()), false);
            }
            EventKind::KeyDown(Key::Char('p')) => self.is_paused = !self.is_paused,
            EventKind::KeyDown(Key::Char(')')) => self.rate *= RATE_STEP,
            EventKind::KeyDown(Key::Char('(')) => self.rate /= RATE_STEP,
            _ => return Response::default(),
        }
        Response::moved()
    }

    fn home(&mut self, _: &dyn CollisionWorld) -> Response {
        (self.progress, self.last_time) = (0.0, None);
        self.show();
        Response {
            handled: false,
            ..Response::moved()
        }
    }

    fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    /// It lasts until the next frame.
    fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) {
        if is_finite(&pose) {
            self.pose = pose;
        }
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        self.home(world)
    }
}
