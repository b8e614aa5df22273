//! The camera controller that the viewer uses, both live and when it replays a recording.
//!
//! `settings.rs` defines the commands that the controller accepts. *The drive* is short for the
//! drive manipulator, and its *profile* is the set of movement rules that it follows.

use nalgebra::{Isometry3, Point3, Translation3, Vector2, Vector3};
use osgish_core::{NodeMask, Scene};
use osgish_intersect::{LineSegment, LocalUp, Query};

use crate::drive::DriveManipulator;
use crate::error::SettingError;
use crate::event::{Event, EventKind};
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::record::StepRecord;
use crate::scene_clock::SceneClock;
use crate::settings::ManipulatorKind::{Drive, FirstPerson, Flight, Orbit, Terrain};
use crate::settings::{Command, DriveProfile, ManipulatorKind, Setting};
use crate::standard::{FirstPersonManipulator, FlightManipulator, OrbitManipulator, OrbitStyle};
use crate::world::CollisionWorld;

/// The lowest speed of a *free walk*, in radii of the world's bounding sphere per second. A free
/// walk is a [`Command::Walk`] under any manipulator except the drive manipulator. If the drive
/// manipulator's walking speed is lower still, a free walk uses that as its lowest speed instead.
const MIN_WALK_RADII_PER_SECOND: f64 = 0.1;

/// A camera controller that switches between six manipulators.
///
/// Every change, even to a setting, can be sent as an [`Event`]. The same events always give the
/// same camera path, so a session can be recorded and replayed.
///
/// ```
/// # use osgish_core::{Scene, Shape, Vector2};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::cuboid([50.0, 50.0, 1.0]).build()?);
/// let mut pilot = Pilot::default();
/// pilot.home(&scene);
///
/// // Walk to the right for two seconds.
/// let input = Input::default();
/// let walk = input.command(0.0, Command::Walk(Vector2::x()));
/// for event in [walk, input.event(0.0, EventKind::Frame), input.event(2.0, EventKind::Frame)] {
///     pilot.play(&event, &pilot.query(&scene))?;
/// }
/// assert!((pilot.pose().translation.x - 9.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "CameraController")]
pub struct Pilot {
    kind: ManipulatorKind,
    drive: DriveManipulator,
    flight: FlightManipulator,
    first_person: FirstPersonManipulator,
    /// The manipulator for the trackball, orbit and terrain kinds. It is recreated in the matching
    /// style whenever the kind changes.
    orbit: OrbitManipulator,
    mask: NodeMask,
    local_up: Option<LocalUp>,
    /// The velocity of the latest [`Command::Walk`].
    walk: Vector2<f64>,
    last_frame_time: Option<f64>,
    scene_clock: SceneClock,
}

impl Pilot {
    /// Creates a pilot with the given manipulator selected. Call [`home`](Self::home) next.
    pub fn new(kind: ManipulatorKind, profile: DriveProfile) -> Self {
        let mut pilot = Self {
            drive: DriveManipulator::new(profile),
            ..Self::default()
        };
        pilot.set_kind(kind);
        pilot
    }

    /// Changes a setting directly, without an event.
    ///
    /// # Errors
    /// Fails if the drive's [`Body`](crate::Body) rejects the value.
    pub fn set(&mut self, setting: &Setting) -> Result<(), SettingError> {
        let body = self.drive.body().clone();
        match *setting {
            Setting::Height(height) => self.drive.set_body(body.with_height(height)?),
            Setting::Radius(radius) => self.drive.set_body(body.with_radius(radius)?),
            Setting::StepHeight(height) => self.drive.set_body(body.with_step_height(height)?),
            Setting::SlopeDegrees(slope) => self.drive.set_body(body.with_slope_degrees(slope)?),
            Setting::Gravity(gravity) => self.drive.set_body(body.with_gravity(gravity)?),
            Setting::MaxSpeed(speed) => self.drive.set_body(body.with_max_speed(speed)?),
            Setting::Pitch(mode) => self.drive.set_pitch_mode(mode),
            Setting::LocalUp(up) => self.local_up = Some(up),
            Setting::Mask(mask) => self.mask = mask,
        }
        Ok(())
    }

    /// Moves the camera to the current manipulator's home (starting) position.
    pub fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        self.current_mut().home(world)
    }

    /// Runs the event's command if it has one, and otherwise passes the event to the current
    /// manipulator.
    ///
    /// `world` should use the pilot's [`mask`](Self::mask) and [`local_up`](Self::local_up).
    /// [`query`](Self::query) returns such a world.
    ///
    /// # Errors
    /// Fails if a command's setting, profile or placement is rejected.
    pub fn play(
        &mut self,
        event: &Event,
        world: &dyn CollisionWorld,
    ) -> Result<Response, SettingError> {
        if let Some(command) = event.command() {
            return self.run_command(command, event.time(), world);
        }
        if event.kind() == EventKind::Frame {
            self.apply_free_walk(event.time(), world);
        }
        Ok(self.current_mut().handle(event, world))
    }

    /// Returns the camera-to-world transform.
    pub fn pose(&self) -> Isometry3<f64> {
        match self.kind {
            Drive => self.drive.pose(),
            Flight => self.flight.pose(),
            FirstPerson => self.first_person.pose(),
            _ => self.orbit.pose(),
        }
    }

    /// Returns the forward speed when driving or flying, which is negative in reverse. Returns 0
    /// for the other manipulators.
    pub fn speed(&self) -> f64 {
        match self.kind {
            Drive => self.drive.speed(),
            Flight => self.flight.speed(),
            _ => 0.0,
        }
    }

    /// Returns which manipulator controls the camera.
    pub fn kind(&self) -> ManipulatorKind {
        self.kind
    }

    /// Returns the drive manipulator, whether or not it controls the camera.
    pub fn drive(&self) -> &DriveManipulator {
        &self.drive
    }

    /// Returns the record of the drive's latest step, or `None` if another manipulator controls the
    /// camera.
    pub fn last_step(&self) -> Option<&StepRecord> {
        (self.kind == Drive).then(|| self.drive.last_step())
    }

    /// Returns the time at which to pose the scene for an event. It is the event's time, less the
    /// time that the scene has spent [paused](Command::Pause).
    #[doc(alias = "getSimulationTime")]
    pub fn scene_time(&self, event_time: f64) -> f64 {
        self.scene_clock.time_at(event_time)
    }

    /// Returns whether [`Command::Pause`] has stopped the scene's time.
    pub fn is_paused(&self) -> bool {
        self.scene_clock.is_paused
    }

    /// Returns the traversal mask. By default, every bit is set.
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Returns how the up direction is chosen. The default is [`LocalUp::Scene`] for
    /// [`DriveProfile::Solid`], and [`LocalUp::Z`] for the other profiles.
    pub fn local_up(&self) -> LocalUp {
        self.local_up.unwrap_or(match self.drive.profile() {
            DriveProfile::Solid => LocalUp::Scene,
            _ => LocalUp::Z,
        })
    }

    /// Returns a query of `scene` with the pilot's [`mask`](Self::mask) and
    /// [`local_up`](Self::local_up). Pass it to [`play`](Self::play) as the world.
    pub fn query<'a>(&self, scene: &'a Scene) -> Query<'a> {
        Query::new(scene)
            .with_mask(self.mask)
            .with_local_up(self.local_up())
    }

    fn run_command(
        &mut self,
        command: &Command,
        time: f64,
        world: &dyn CollisionWorld,
    ) -> Result<Response, SettingError> {
        match command {
            Command::Place(placement) => return self.stop_and_place(placement, world),
            Command::Manipulator(kind) if *kind == self.kind => {}
            Command::Manipulator(kind) => return Ok(self.switch_to(*kind, world)),
            Command::Profile(profile) => self.drive.set_profile(*profile, world)?,
            Command::Set(setting) => self.set(setting)?,
            Command::Walk(velocity) => {
                self.walk = *velocity;
                self.drive.set_walk(*velocity);
            }
            Command::Pause => self.scene_clock.set_paused(true, time),
            Command::Resume => self.scene_clock.set_paused(false, time),
        }
        Ok(Response::moved())
    }

    fn stop_and_place(
        &mut self,
        placement: &Placement,
        world: &dyn CollisionWorld,
    ) -> Result<Response, SettingError> {
        let response = if self.kind == Drive {
            // Check first, so that a rejected placement does not stop the drive.
            self.drive.profile().check_world(world)?;
            self.drive.stop_and_reset_pitch()
        } else {
            self.current_mut().init(world)
        };
        self.current_mut().place(placement, world)?;
        Ok(response)
    }

    /// Hands the camera to another manipulator, which starts from the current pose.
    fn switch_to(&mut self, kind: ManipulatorKind, world: &dyn CollisionWorld) -> Response {
        let pose = self.pose();
        self.set_kind(kind);
        self.drive.stop_and_reset_pitch();

        // An orbit needs a distance to its centre, which a pose does not give. Go to the home
        // position first, to set that distance.
        let is_orbit = !matches!(kind, Drive | Flight | FirstPerson);
        if is_orbit {
            self.home(world);
        }

        self.current_mut().set_pose(pose, world);
        self.current_mut().init(world)
    }

    fn set_kind(&mut self, kind: ManipulatorKind) {
        self.kind = kind;
        self.orbit = OrbitManipulator::new(match kind {
            Orbit => OrbitStyle::Level,
            Terrain => OrbitStyle::Terrain,
            _ => OrbitStyle::Trackball,
        });
    }

    fn current_mut(&mut self) -> &mut dyn Manipulator {
        match self.kind {
            Drive => &mut self.drive,
            Flight => &mut self.flight,
            FirstPerson => &mut self.first_person,
            _ => &mut self.orbit,
        }
    }

    /// Applies one frame of the latest [`Command::Walk`], unless the drive controls the camera. The
    /// camera moves along its own right and forward axes, and passes through obstacles.
    fn apply_free_walk(&mut self, time: f64, world: &dyn CollisionWorld) {
        let previous_time = self.last_frame_time.replace(time).unwrap_or(time);
        if self.kind == Drive || self.walk == Vector2::zeros() {
            return;
        }

        let distance = self.free_walk_speed(world) * (time - previous_time).max(0.0);
        let offset = Vector3::new(self.walk.x, 0.0, -self.walk.y) * distance;
        let pose = self.pose() * Translation3::from(offset);

        // Use `place` to move a terrain manipulator, because `place` keeps the view direction. That
        // manipulator's `set_pose` would point the camera straight down whenever the view misses
        // the ground.
        let center = pose * Point3::new(0.0, 0.0, -self.orbit.distance());
        if self.kind == Terrain
            && let Ok(at) = Placement::new(pose * Point3::origin(), center, pose * Vector3::y())
        {
            // The terrain manipulator is an `OrbitManipulator`, whose `place` cannot fail.
            _ = self.orbit.place(&at, world);
        } else {
            self.current_mut().set_pose(pose, world);
        }
    }

    /// Returns the walking speed for every manipulator except the drive. In each second the camera
    /// moves a distance equal to its height above the ground, so a higher camera moves faster.
    fn free_walk_speed(&self, world: &dyn CollisionWorld) -> f64 {
        let world_radius = world.bounding_sphere().map_or(1.0, |sphere| sphere.radius);
        let eye = self.pose() * Point3::origin();
        let below = eye - *world.up_at(eye) * world_radius;
        let ground = world.cast(LineSegment::new(eye, below));
        let height = ground.map_or(world_radius, |ground| (ground.point - eye).norm());

        let drive_speed = self.drive.walking_speed();
        let min_speed = drive_speed.min(MIN_WALK_RADII_PER_SECOND * world_radius);
        height.max(min_speed)
    }
}
