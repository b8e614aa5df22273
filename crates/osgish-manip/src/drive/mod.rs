//! The drive manipulator. Its state is here; read `step.rs` next, then `home.rs`.
//!
//! `controls.rs` turns keys and buttons into speed, pitch and turn, and `profile.rs` has all that
//! differs between versions of OSG. The solid profile takes its steps in `solid.rs` instead,
//! and `keys.rs` adds going by keys.

mod controls;
mod home;
mod keyboard_walk;
mod solid;
mod step;
mod tuning;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use controls::Controls;
use solid::Solid;
use tuning::Tuning;

use crate::pose::{PARALLEL_EPSILON, is_finite, rotation_from_axes};
use crate::settings::{DriveProfile, PitchMode, SpeedMode};
use crate::{
    Body, CollisionWorld, Event, EventKind, Key, Manipulator, Placement, Response, SettingError,
    StepRecord,
};

/// A camera that rides a fixed height above whatever is under it, and stops short of obstacles.
///
/// By default it follows OSG's path frame for frame, quirks and all: one ray at eye height is all that
/// looks ahead, a fall takes no time, and the view snaps to each triangle's normal. How far it can fall
/// goes by the size of the world at the last [`home`](Manipulator::home) or
/// [`attach`](Manipulator::attach). For a camera that never passes through anything, choose
/// [`DriveProfile::Solid`].
///
/// | input | effect |
/// | --- | --- |
/// | pointer left or right | turn |
/// | left button, right button | faster, slower and then backward |
/// | middle button, or left and right | stop |
/// | `q`, `a` | speed by the pointer's height, or by the buttons again |
/// | up arrow or `9`, down arrow or `6` | look up, look down |
/// | space | home |
///
/// ```
/// # use osgish_core::{Geometry, Scene};
/// # use osgish_manip::*;
/// let corners = [[-90.0, -90.0, 0.0], [90.0, -90.0, 0.0], [0.0, 90.0, 0.0]];
/// let scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2]])?);
///
/// let mut drive = DriveManipulator::new(DriveProfile::Osg3);
/// drive.home(&scene);
/// let mut input = Input::default();
/// input.set_buttons(Buttons::LEFT);
/// for frame in 0..60 {
///     drive.handle(&input.event(f64::from(frame) / 60.0, EventKind::Frame), &scene);
/// }
/// assert!(drive.pose().translation.y > 7.0);
/// assert_eq!(drive.last_step().contact(), Contact::Ground);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DriveManipulator {
    profile: DriveProfile,
    body: Body,
    /// The radius of the world's sphere, once a world has been seen.
    model_scale: Option<f64>,
    fixed_home: Option<Isometry3<f64>>,
    eye: Point3<f64>,
    /// The body's rotation. Pitch tilts the view only, never the motion.
    rotation: UnitQuaternion<f64>,
    pitch: f64,
    speed: f64,
    controls: Controls,
    /// The latest frame or pointer event, which the next one is measured against.
    last_sample: Option<Event>,
    last_step: StepRecord,
    /// With the solid profile, this has the place and the record instead.
    solid: Option<Box<Solid>>,
}

impl DriveManipulator {
    /// A driver at the origin, standing still. Call [`home`](Manipulator::home) next.
    pub fn new(profile: DriveProfile) -> Self {
        Self {
            profile,
            body: Body::default(),
            model_scale: None,
            fixed_home: None,
            eye: Point3::origin(),
            rotation: UnitQuaternion::identity(),
            pitch: 0.0,
            speed: 0.0,
            controls: Controls::default(),
            last_sample: None,
            last_step: StepRecord::default(),
            solid: (profile == DriveProfile::Solid).then(Box::default),
        }
    }

    /// How it moves.
    pub fn profile(&self) -> DriveProfile {
        self.profile
    }

    /// Changes how it moves. It keeps its place and its settings, and [starts afresh](Manipulator::init).
    ///
    /// # Errors
    /// If the profile is solid, and the world is not a [`SolidWorld`](crate::SolidWorld).
    pub fn set_profile(
        &mut self,
        profile: DriveProfile,
        world: &dyn CollisionWorld,
    ) -> Result<(), SettingError> {
        if profile == self.profile {
            return Ok(());
        }
        profile.check_world(world)?;
        let (pitch, pose) = (std::mem::take(&mut self.pitch), self.pose());
        self.profile = profile;
        self.solid = (profile == DriveProfile::Solid).then(Box::default);
        self.set_body(self.body.clone());
        self.set_pose(pose, world);
        self.pitch = pitch;
        self.init(world);
        Ok(())
    }

    /// The eye's height above the ground; at first 1.5.
    #[doc(alias = "getHeight")]
    pub fn height(&self) -> f64 {
        self.body.height()
    }

    /// Sets the eye's height and, unlike in OSG, all that the profile derives from it.
    ///
    /// # Errors
    /// As for [`Body::with_height`].
    #[doc(alias = "setHeight", alias = "OSG_DRIVE_MANIPULATOR_HEIGHT")]
    pub fn set_height(&mut self, height: f64) -> Result<(), SettingError> {
        self.set_body(self.body.clone().with_height(height)?);
        Ok(())
    }

    /// The driver's measures. OSG's profiles use only the height.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Gives the driver other measures.
    pub fn set_body(&mut self, body: Body) {
        if let Some(solid) = &mut self.solid {
            solid.walker.set_body(body.clone());
        }
        self.body = body;
    }

    /// The speed along the body's forward; negative in reverse. With the solid profile, it is
    /// the [`Walker::speed`](crate::Walker::speed) that was really made, with that sign.
    #[doc(alias = "getVelocity")]
    pub fn speed(&self) -> f64 {
        self.solid
            .as_ref()
            .map_or(self.speed, |solid| solid.speed())
    }

    /// What sets the speed.
    pub fn speed_mode(&self) -> SpeedMode {
        self.controls.speed_mode
    }

    /// Says what sets the speed, as the keys `q` and `a` do.
    pub fn set_speed_mode(&mut self, mode: SpeedMode) {
        self.controls.speed_mode = mode;
    }

    /// What tilts the view.
    pub fn pitch_mode(&self) -> PitchMode {
        self.controls.pitch_mode
    }

    /// Says what tilts the view. OSG fixes this when it is compiled.
    pub fn set_pitch_mode(&mut self, mode: PitchMode) {
        self.controls.pitch_mode = mode;
    }

    /// What the latest step probed and found. Each frame or pointer event is one step.
    pub fn last_step(&self) -> &StepRecord {
        self.solid
            .as_ref()
            .map_or(&self.last_step, |solid| solid.walker.last_step())
    }

    fn tuning(&self) -> Tuning {
        self.profile.tuning(self.height(), self.model_scale)
    }

    fn forward(&self) -> Vector3<f64> {
        self.rotation * -Vector3::z()
    }

    fn up(&self) -> Vector3<f64> {
        self.rotation * Vector3::y()
    }

    fn right(&self) -> Vector3<f64> {
        self.rotation * Vector3::x()
    }

    /// Stands the body at `eye` along the unit `normal`, keeping `right` as nearly as it can.
    fn stand(&mut self, eye: Point3<f64>, normal: Vector3<f64>, right: Vector3<f64>) {
        // With the normal along `right`, OSG's pose is meaningless. We keep the old heading.
        let ahead = |right: Vector3<f64>| normal.cross(&right).try_normalize(PARALLEL_EPSILON);
        let forward = ahead(right)
            .or_else(|| ahead(self.forward().cross(&normal)))
            .or_else(|| ahead(self.right()));
        if let Some(forward) =
            forward.filter(|forward| (eye + forward).iter().all(|x| x.is_finite()))
        {
            (self.eye, self.rotation) = (eye, rotation_from_axes(forward, forward.cross(&normal)));
        }
    }

    /// Steps from the last sample to this one, and says whether there was a last one.
    fn take_sample(&mut self, new: &Event, world: &dyn CollisionWorld) -> bool {
        if !new.is_finite() {
            return false;
        }
        let Some(old) = self.last_sample.replace(new.clone()) else {
            return false;
        };
        self.with_strafe(|drive| match drive.solid {
            Some(_) => drive.solid_step(&old, new, world),
            None => drive.step(&old, new, world),
        });
        true
    }
}

impl Default for DriveManipulator {
    fn default() -> Self {
        Self::new(DriveProfile::default())
    }
}

impl Manipulator for DriveManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        if self.model_scale.is_none() {
            self.attach(world);
        }
        let nothing = Response::default();
        match event.kind() {
            EventKind::Frame => Response {
                redraw: self.take_sample(event, world),
                ..nothing
            },
            EventKind::Resize => Response {
                handled: true,
                center_pointer: false,
                ..self.init(world)
            },
            _ if event.is_consumed() => nothing,
            EventKind::Move | EventKind::Drag | EventKind::Push | EventKind::Release => Response {
                handled: true,
                redraw: self.take_sample(event, world),
                continuous_updates: Some(true),
                ..nothing
            },
            EventKind::KeyDown(Key::Char(' ')) => Response {
                handled: true,
                ..self.home(world)
            },
            other => Response {
                handled: self.controls.take_key(other),
                ..nothing
            },
        }
    }

    /// Home is on the ground below or above the middle of the world's sphere, unless it is fixed.
    /// The solid profile goes to [`Walker::home`](crate::Walker::home).
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        self.attach(world);
        self.pitch = 0.0;
        match (self.fixed_home, &mut self.solid) {
            (Some(pose), _) => self.set_pose(pose, world),
            (None, Some(solid)) => solid.home(world),
            (None, None) => self.compute_home_position(world),
        }
        self.stop()
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home.map(|home| home.pose());
    }

    fn pose(&self) -> Isometry3<f64> {
        let pitch = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), self.pitch);
        match &self.solid {
            Some(solid) => solid.walker.pose() * pitch,
            None => Isometry3::from_parts(self.eye.into(), self.rotation * pitch),
        }
    }

    /// As in OSG this sets the body alone: the pitch and the speed stay, and nothing is probed.
    /// The solid profile stays upright, and takes the pose's heading and pitch.
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        match &mut self.solid {
            _ if !is_finite(&pose) => {}
            Some(solid) => self.pitch = solid.set_pose(pose, world).unwrap_or(self.pitch),
            None => (self.eye, self.rotation) = (pose.translation.vector.into(), pose.rotation),
        }
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.profile.check_world(world)?;
        self.set_pose(at.pose(), world);
        Ok(())
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        self.model_scale = world.bounding_sphere().map(|sphere| sphere.radius);
    }

    /// Stops and, unless it is solid, drops or rises to the ground.
    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        if self.model_scale.is_none() {
            self.attach(world);
        }
        if self.solid.is_none() {
            self.settle_on_the_ground(world);
        }
        self.stop()
    }
}
