use nalgebra::Isometry3;

use super::AnimationPath;
use crate::aim::is_finite;
use crate::{CollisionWorld, Event, EventKind, Key, Manipulator, Response};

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
