//! The drive manipulator: its settings and its event handling. Read `step.rs` next.
//!
//! A [`DriveProfile`] selects how the camera moves. The two *OSG profiles* reproduce two versions
//! of OSG, and the *solid profile* moves a capsule. A *step* is the update for one event.
//!
//! | file | contents |
//! | --- | --- |
//! | `step.rs` | OSG's movement step, `calcMovement` |
//! | `osg.rs` | the camera's position and rotation in the OSG profiles |
//! | `home.rs` | how the OSG profiles find ground to start on |
//! | `controls.rs` | how keys, buttons and the pointer set the speed, pitch and turn |
//! | `tuning.rs` | everything that differs between the versions of OSG |
//! | `solid.rs` | the solid profile's movement step, which moves a `Walker` |
//! | `motion.rs` | the choice between OSG's movement and the solid profile's |
//! | `keyboard_walk.rs` | walking and strafing at a set speed, which OSG does not have |

mod controls;
mod home;
mod keyboard_walk;
mod motion;
mod osg;
mod solid;
mod step;
mod tuning;

use nalgebra::{Isometry3, UnitQuaternion, Vector2, Vector3};

use controls::Controls;
use motion::Motion;
use tuning::Tuning;

use crate::error::SettingError;
use crate::event::{Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::pose::is_finite;
use crate::record::StepRecord;
use crate::settings::{DriveProfile, PitchMode, SpeedMode};
use crate::walker::Body;
use crate::world::CollisionWorld;

/// A camera that rides at a fixed height above the ground and stops short of obstacles.
///
/// By default it moves exactly as OSG's drive manipulator does, and so has the same quirks: only
/// one ray looks ahead, a fall takes no time, and the view snaps to each triangle's normal. For a
/// camera that never passes through anything, choose [`DriveProfile::Solid`].
///
/// The longest possible fall is about the diameter of the world's bounding sphere, because that is
/// the length of the ray that looks for ground to fall onto. Each call of
/// [`home`](Manipulator::home) or [`attach`](Manipulator::attach) measures that sphere again.
///
/// | input | effect |
/// | --- | --- |
/// | pointer left or right | turn |
/// | left button | speed up |
/// | right button | slow down, and then reverse |
/// | middle button, or left and right together | stop |
/// | `q` | set the speed by moving the pointer up or down |
/// | `a` | set the speed with the buttons again |
/// | up arrow or `9` | look up |
/// | down arrow or `6` | look down |
/// | space | go to the home (starting) position |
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
    /// The radius of the world's bounding sphere; `None` until `attach` has measured it.
    model_scale: Option<f64>,
    fixed_home: Option<Placement>,
    controls: Controls,
    /// The latest frame or pointer event. The next step starts at this event's time.
    last_sample: Option<Event>,
    motion: Motion,
}

impl DriveManipulator {
    /// Creates a drive that stands still at the origin. Call [`home`](Manipulator::home) next.
    pub fn new(profile: DriveProfile) -> Self {
        Self {
            profile,
            body: Body::default(),
            model_scale: None,
            fixed_home: None,
            controls: Controls::default(),
            last_sample: None,
            motion: Motion::new(profile),
        }
    }

    /// Returns the profile, which decides how the camera moves.
    pub fn profile(&self) -> DriveProfile {
        self.profile
    }

    /// Changes the profile. The camera keeps its pose and its settings, and then restarts with
    /// [`init`](Manipulator::init).
    ///
    /// # Errors
    /// Fails if the profile is solid and the world is not a [`SolidWorld`](crate::SolidWorld).
    pub fn set_profile(
        &mut self,
        profile: DriveProfile,
        world: &dyn CollisionWorld,
    ) -> Result<(), SettingError> {
        if profile == self.profile {
            return Ok(());
        }
        profile.check_world(world)?;

        // Give the new profile the pose without its pitch. The pitch must tilt only the view, but
        // if it were left in the pose, it would tilt the direction of travel too.
        let pitch = std::mem::take(&mut self.controls.pitch);
        let unpitched_pose = self.pose();
        self.profile = profile;
        self.motion = Motion::new(profile);
        self.motion.set_body(&self.body);
        self.set_pose(unpitched_pose, world);
        self.controls.pitch = pitch;

        self.init(world);
        Ok(())
    }

    /// Returns the eye's height above the ground. The default is 1.5.
    #[doc(alias = "getHeight")]
    pub fn height(&self) -> f64 {
        self.body.height()
    }

    /// Sets the eye's height. Values that depend on the height, such as the gap kept to obstacles,
    /// change with it. In OSG they do not.
    ///
    /// # Errors
    /// Fails if [`Body::with_height`] rejects the height.
    #[doc(alias = "setHeight", alias = "OSG_DRIVE_MANIPULATOR_HEIGHT")]
    pub fn set_height(&mut self, height: f64) -> Result<(), SettingError> {
        self.set_body(self.body.clone().with_height(height)?);
        Ok(())
    }

    /// Returns the body's size and limits. The OSG profiles use only the height.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Sets the body's size and limits.
    pub fn set_body(&mut self, body: Body) {
        self.motion.set_body(&body);
        self.body = body;
    }

    /// Returns the forward speed, which is negative in reverse.
    ///
    /// The solid profile reports the speed that the camera actually achieved, as
    /// [`Walker::speed`](crate::Walker::speed) does. That speed is also negative in reverse.
    #[doc(alias = "getVelocity")]
    pub fn speed(&self) -> f64 {
        match &self.motion {
            Motion::Osg(_) => self.controls.speed,
            Motion::Solid(solid) => solid.achieved_speed(),
        }
    }

    /// Returns which input controls the speed.
    pub fn speed_mode(&self) -> SpeedMode {
        self.controls.speed_mode
    }

    /// Sets which input controls the speed, as the keys `q` and `a` do.
    pub fn set_speed_mode(&mut self, mode: SpeedMode) {
        self.controls.speed_mode = mode;
    }

    /// Returns which input controls the pitch.
    pub fn pitch_mode(&self) -> PitchMode {
        self.controls.pitch_mode
    }

    /// Sets which input controls the pitch. OSG makes this choice at compile time.
    pub fn set_pitch_mode(&mut self, mode: PitchMode) {
        self.controls.pitch_mode = mode;
    }

    /// Returns the record of the latest movement step. The drive takes one step for each frame
    /// event or pointer event.
    pub fn last_step(&self) -> &StepRecord {
        self.motion.last_step()
    }

    /// Stops the camera and resets its pitch to zero.
    pub(crate) fn stop_and_reset_pitch(&mut self) -> Response {
        self.controls.pitch = 0.0;
        self.stop()
    }

    /// Stops the camera, and forgets the latest event and the latest step.
    fn stop(&mut self) -> Response {
        self.controls.speed = 0.0;
        self.last_sample = None;
        self.motion.stop();
        Response::stopped()
    }

    fn tuning(&self) -> Tuning {
        Tuning::new(self.profile, self.height(), self.model_scale)
    }

    /// Runs one step, from the previous frame or pointer event to `new`.
    ///
    /// Returns `false`, without stepping, if there is no previous event, or if the time or pointer
    /// position of `new` is not finite.
    fn step_to(&mut self, new: &Event, world: &dyn CollisionWorld) -> bool {
        if !new.is_finite() {
            return false;
        }
        let Some(old) = self.last_sample.replace(new.clone()) else {
            return false;
        };
        let tuning = self.tuning();
        self.with_strafe(|motion, controls| motion.step(controls, &tuning, &old, new, world));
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
        match event.kind() {
            EventKind::Frame => Response {
                redraw: self.step_to(event, world),
                ..Response::default()
            },
            EventKind::Resize => Response {
                handled: true,
                center_pointer: false,
                ..self.init(world)
            },
            _ if event.is_consumed() => Response::default(),
            EventKind::Move | EventKind::Drag | EventKind::Push | EventKind::Release => Response {
                handled: true,
                redraw: self.step_to(event, world),
                continuous_updates: Some(true),
                ..Response::default()
            },
            EventKind::KeyDown(Key::Char(' ')) => Response {
                handled: true,
                ..self.home(world)
            },
            other => Response {
                handled: self.controls.handle_key(other),
                ..Response::default()
            },
        }
    }

    /// Goes to the home position and stops.
    ///
    /// Unless [`set_home`](Manipulator::set_home) has chosen a position, one is computed. The OSG
    /// profiles use the ground below the centre of the world's bounding sphere, or failing that the
    /// ground above it. The solid profile uses [`Walker::home`](crate::Walker::home).
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        self.attach(world);
        self.controls.pitch = 0.0;
        match &self.fixed_home {
            Some(home) => self.set_pose(home.pose(), world),
            None => self.motion.home(&self.tuning(), world),
        }
        self.stop()
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        let pitch = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), self.controls.pitch);
        self.motion.body_pose() * pitch
    }

    /// Moves the camera to a pose.
    ///
    /// The OSG profiles behave as OSG does: they keep their speed, apply their current pitch on top
    /// of the new pose, and do not look for the ground. The solid profile stays upright, and takes
    /// its heading and its pitch from the pose.
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        if !is_finite(&pose) {
            return;
        }
        match &mut self.motion {
            Motion::Osg(osg) => osg.set_pose(pose),
            Motion::Solid(solid) => solid.set_pose(pose, &mut self.controls, world),
        }
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.profile.check_world(world)?;
        self.set_pose(at.pose(), world);
        Ok(())
    }

    fn set_walk(&mut self, velocity: Vector2<f64>) {
        DriveManipulator::set_walk(self, velocity);
    }

    fn steers_with_pointer(&self) -> bool {
        true
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        self.model_scale = world.bounding_sphere().map(|sphere| sphere.radius);
    }

    /// Stops the camera. The OSG profiles also move it down or up onto the ground.
    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        if self.model_scale.is_none() {
            self.attach(world);
        }
        self.motion.init(&self.tuning(), world);
        self.stop()
    }
}
