//! OSG's flight manipulator.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use super::home;
use super::horizon::upright_pose;
use crate::error::SettingError;
use crate::event::{Buttons, Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::pose::is_finite;
use crate::world::CollisionWorld;

/// The roll rate and the pitch rate with the pointer at the window's edge.
const FULL_RADIANS_PER_SECOND: f64 = 50.0_f64.to_radians();

/// A camera that flies like an aeroplane. It passes through obstacles.
///
/// | input | effect |
/// | --- | --- |
/// | pointer left or right | bank |
/// | pointer up or down | dive or climb |
/// | left button | speed up |
/// | right button | slow down |
/// | middle button, or left and right together | stop |
/// | `a` | bank without turning |
/// | `q` | turn when banked (the default) |
/// | space | go to the home (starting) position |
#[derive(Clone, Debug, Default)]
pub struct FlightManipulator {
    pose: Isometry3<f64>,
    speed: f64,
    yaw_mode: YawMode,
    fixed_home: Option<Placement>,
    /// The latest frame or pointer event. The next step of the flight starts at this event's time.
    last_sample: Option<Event>,
}

/// Whether banking also turns the camera: OSG's `YawControlMode`.
#[derive(Clone, Copy, Debug, Default)]
enum YawMode {
    #[default]
    YawWhenBanked,
    NoYaw,
}

impl FlightManipulator {
    /// Returns the speed along the view direction, which is negative in reverse.
    #[doc(alias = "getVelocity")]
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Runs one step, from the previous frame or pointer event to `new`.
    ///
    /// Returns `false`, without stepping, if `new` is the first such event.
    fn step_to(&mut self, new: &Event, world: &dyn CollisionWorld) -> bool {
        let Some(old) = self.last_sample.replace(new.clone()) else {
            return false;
        };
        let dt = (new.time() - old.time()).max(0.0);

        // The acceleration grows with the speed.
        let speed = match old.buttons() {
            Buttons::LEFT => self.speed + (1.0 + self.speed) * dt,
            Buttons::RIGHT => self.speed - (1.0 + self.speed) * dt,
            Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => 0.0,
            _ => self.speed,
        };

        // The pointer acts as a joystick. Banking turns the camera: at a bank of 30°, it turns by
        // 30° per second.
        let right = self.pose * Vector3::x();
        let forward = self.pose * -Vector3::z();
        let up = *world.up_at(self.pose * Point3::origin());
        let roll_rate = new.pointer().x * FULL_RADIANS_PER_SECOND;
        let pitch_rate = -new.pointer().y * FULL_RADIANS_PER_SECOND;
        let yaw_rate = match self.yaw_mode {
            YawMode::YawWhenBanked => right.dot(&up).clamp(-1.0, 1.0).asin(),
            YawMode::NoYaw => 0.0,
        };

        // Move forward, and then rotate.
        let mut pose = self.pose;
        pose.translation.vector += forward * (speed * dt);
        for angular_velocity in [right * pitch_rate, forward * roll_rate, up * yaw_rate] {
            pose.rotation = UnitQuaternion::new(angular_velocity * dt) * pose.rotation;
        }
        pose.rotation.renormalize();

        // The speed grows without limit while a button is held, so the pose can overflow.
        if is_finite(&pose) {
            self.pose = pose;
            self.speed = speed;
        }
        true
    }
}

impl Manipulator for FlightManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        if !event.is_finite() {
            return Response::default();
        }
        let response = match event.kind() {
            EventKind::Frame => {
                return Response {
                    redraw: self.step_to(event, world),
                    ..Response::default()
                };
            }
            EventKind::Resize => Response {
                center_pointer: false,
                ..self.init(world)
            },
            _ if event.is_consumed() => return Response::default(),
            EventKind::Move | EventKind::Drag | EventKind::Push | EventKind::Release => Response {
                redraw: self.step_to(event, world),
                continuous_updates: Some(true),
                ..Response::default()
            },
            EventKind::KeyDown(Key::Char(' ')) => self.home(world),
            EventKind::KeyDown(Key::Char('a')) => {
                self.yaw_mode = YawMode::NoYaw;
                Response::default()
            }
            EventKind::KeyDown(Key::Char('q')) => {
                self.yaw_mode = YawMode::YawWhenBanked;
                Response::default()
            }
            _ => return Response::default(),
        };
        Response {
            handled: true,
            ..response
        }
    }

    /// Moves the camera to the home position, and sets its speed to zero. As in OSG, the default
    /// home position is derived from the [drawables' AABB](CollisionWorld::drawables_box) instead
    /// of the bounding sphere.
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let default_home = || home::south_of(world.drawables_box().map(|bounds| bounds.sphere()));
        let placement = self.fixed_home.clone().or_else(default_home);
        home::go_home(self, placement, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn steers_with_pointer(&self) -> bool {
        true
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
        self.pose = upright_pose(at, world);
        Ok(())
    }

    fn init(&mut self, _: &dyn CollisionWorld) -> Response {
        self.speed = 0.0;
        self.last_sample = None;
        Response::stopped()
    }
}
