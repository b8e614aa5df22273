//! The manipulator that plays back a keyframed camera path.

use nalgebra::Isometry3;
use osgish_core::AnimationPath;

use crate::event::{Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::pose::is_finite;
use crate::world::CollisionWorld;

/// The factor by which one key press changes the playback rate.
const PLAYBACK_RATE_FACTOR: f64 = 1.1;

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
