use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use super::first_person::level_pose;
use super::home;
use crate::pose::is_finite;
use crate::{
    Buttons, CollisionWorld, Event, EventKind, Key, Manipulator, Placement, Response, SettingError,
};

/// The rate of roll and of pitch with the pointer at the window's edge.
const FULL_RADIANS_PER_SECOND: f64 = 50.0_f64.to_radians();

/// A camera that flies like an aeroplane, and through anything.
///
/// | input | effect |
/// | --- | --- |
/// | pointer left or right; up or down | bank; dive or climb |
/// | left button, right button | faster, slower |
/// | middle button, or left and right | stop |
/// | `a`, `q` | banking does not turn it, or does again |
/// | space | home |
#[derive(Clone, Debug, Default)]
pub struct FlightManipulator {
    pose: Isometry3<f64>,
    speed: f64,
    banking: Banking,
    fixed_home: Option<Placement>,
    last_sample: Option<Event>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Banking {
    #[default]
    Turns,
    OnlyRolls,
}

impl FlightManipulator {
    /// The speed along the view; negative in reverse.
    #[doc(alias = "getVelocity")]
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Steps from the last sample to this one, and says whether there was a last one.
    fn take_sample(&mut self, new: &Event, world: &dyn CollisionWorld) -> bool {
        let Some(old) = self.last_sample.replace(new.clone()) else {
            return false;
        };
        let dt = (new.time() - old.time()).max(0.0);
        let speed = match old.buttons() {
            Buttons::LEFT => self.speed + (1.0 + self.speed) * dt,
            Buttons::RIGHT => self.speed - (1.0 + self.speed) * dt,
            Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => 0.0,
            _ => self.speed,
        };

        let (right, forward) = (self.pose * Vector3::x(), self.pose * -Vector3::z());
        let up = *world.up_at(self.pose * Point3::origin());
        let stick = new.pointer() * FULL_RADIANS_PER_SECOND;
        let yaw = match self.banking {
            Banking::Turns => right.dot(&up).clamp(-1.0, 1.0).asin(),
            Banking::OnlyRolls => 0.0,
        };
        let mut pose = self.pose;
        pose.translation.vector += forward * (speed * dt);
        for rate in [right * -stick.y, forward * stick.x, up * yaw] {
            pose.rotation = UnitQuaternion::new(rate * dt) * pose.rotation;
        }
        pose.rotation.renormalize();
        // The speed grows without bound while the button is held.
        if is_finite(&pose) {
            (self.pose, self.speed) = (pose, speed);
        }
        true
    }
}

impl Manipulator for FlightManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        let response = match event.kind() {
            _ if !event.is_finite() => return Response::default(),
            EventKind::Frame => {
                return Response {
                    redraw: self.take_sample(event, world),
                    ..Response::default()
                };
            }
            EventKind::Resize => self.init(world),
            _ if event.is_consumed() => return Response::default(),
            EventKind::Move | EventKind::Drag | EventKind::Push | EventKind::Release => Response {
                redraw: self.take_sample(event, world),
                continuous_updates: Some(true),
                ..Response::default()
            },
            EventKind::KeyDown(Key::Char(' ')) => self.home(world),
            EventKind::KeyDown(Key::Char(key @ ('a' | 'q'))) => {
                self.banking = match key {
                    'a' => Banking::OnlyRolls,
                    _ => Banking::Turns,
                };
                Response::default()
            }
            _ => return Response::default(),
        };
        Response {
            handled: true,
            center_pointer: response.center_pointer && event.kind() != EventKind::Resize,
            ..response
        }
    }

    /// As in OSG, this one goes by the [drawables' box](CollisionWorld::drawables_box).
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let usual = || home::south_of(world.drawables_box().map(|it| it.sphere()));
        home::go_to(self.fixed_home.clone().or_else(usual), self, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) {
        if is_finite(&pose) {
            self.pose = pose;
        }
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.pose = level_pose(at, world);
        Ok(())
    }

    fn init(&mut self, _: &dyn CollisionWorld) -> Response {
        (self.speed, self.last_sample) = (0.0, None);
        Response::stopped()
    }
}
