//! The camera of a viewer, and of its replay. `settings.rs` has what it can be told.

use nalgebra::{Isometry3, Point3, Translation3, Vector2, Vector3};
use osgish_core::{NodeMask, Scene};
use osgish_intersect::{LineSegment, LocalUp, Query};

use crate::settings::{Command, ManipulatorKind, Setting};
use ManipulatorKind::{Drive, FirstPerson, Flight, Orbit, Terrain};

use crate::{
    CollisionWorld, DriveManipulator, DriveProfile, Event, EventKind, FirstPersonManipulator,
    FlightManipulator, Manipulator, OrbitManipulator, OrbitStyle, Placement, Response,
    SettingError, StepRecord,
};

/// The slowest walk of a camera that is not driving, unless the driver's is slower.
const MIN_PACE_MODEL_SCALES: f64 = 0.1;

/// Six manipulators and their settings, of which everything is changed by an event. So the same
/// events give the same path again: the viewer has one, and so does the replay of its recording.
///
/// ```
/// # use osgish_core::{Scene, Shape, Vector2};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::cuboid([50.0, 50.0, 1.0]).build()?);
/// let (mut pilot, input) = (Pilot::default(), Input::default());
/// pilot.home(&scene);
/// let walk = input.command(0.0, Command::Walk(Vector2::x()));
/// for event in [walk, input.event(0.0, EventKind::Frame), input.event(2.0, EventKind::Frame)] {
///     pilot.play(&event, &pilot.query(&scene))?;
/// }
/// assert!((pilot.pose().translation.x - 9.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pilot {
    kind: ManipulatorKind,
    drive: DriveManipulator,
    flight: FlightManipulator,
    first_person: FirstPersonManipulator,
    /// In the style of the last of the three kinds that was chosen.
    orbit: OrbitManipulator,
    mask: NodeMask,
    local_up: Option<LocalUp>,
    walk: Vector2<f64>,
    last_frame_time: Option<f64>,
}

impl Pilot {
    /// One whose camera starts with a manipulator. Call [`home`](Self::home) next.
    pub fn new(kind: ManipulatorKind, profile: DriveProfile) -> Self {
        let mut pilot = Self {
            drive: DriveManipulator::new(profile),
            ..Self::default()
        };
        pilot.choose(kind);
        pilot
    }

    /// Changes a setting at once.
    ///
    /// # Errors
    /// If the [`Body`](crate::Body) refuses it.
    pub fn set(&mut self, setting: &Setting) -> Result<(), SettingError> {
        let body = self.drive.body().clone();
        match *setting {
            Setting::Height(it) => self.drive.set_body(body.with_height(it)?),
            Setting::Radius(it) => self.drive.set_body(body.with_radius(it)?),
            Setting::StepHeight(it) => self.drive.set_body(body.with_step_height(it)?),
            Setting::SlopeDegrees(it) => self.drive.set_body(body.with_slope_degrees(it)?),
            Setting::Gravity(it) => self.drive.set_body(body.with_gravity(it)?),
            Setting::MaxSpeed(it) => self.drive.set_body(body.with_max_speed(it)?),
            Setting::Pitch(mode) => self.drive.set_pitch_mode(mode),
            Setting::LocalUp(up) => self.local_up = Some(up),
            Setting::Mask(mask) => self.mask = mask,
        }
        Ok(())
    }

    /// Sends the camera home.
    pub fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        self.current().home(world)
    }

    /// Obeys a command, or gives any other event to the current manipulator.
    /// The world should have its [`mask`](Self::mask) and [`local_up`](Self::local_up).
    ///
    /// # Errors
    /// If a setting, a profile or a place is refused.
    pub fn play(
        &mut self,
        event: &Event,
        world: &dyn CollisionWorld,
    ) -> Result<Response, SettingError> {
        let Some(command) = event.command() else {
            if event.kind() == EventKind::Frame {
                self.fly_by_walk(event.time(), world);
            }
            return Ok(self.current().handle(event, world));
        };
        match command {
            Command::Place(placement) => {
                let response = match self.kind {
                    Drive => {
                        self.drive.profile().check_world(world)?;
                        self.drive.stop_and_reset_pitch()
                    }
                    _ => self.current().init(world),
                };
                self.current().place(placement, world)?;
                return Ok(response);
            }
            &Command::Manipulator(kind) if kind != self.kind => {
                let pose = self.pose();
                self.choose(kind);
                self.drive.stop_and_reset_pitch();
                // That gives an orbit its distance.
                if !matches!(kind, Drive | Flight | FirstPerson) {
                    self.home(world);
                }
                self.current().set_pose(pose, world);
                return Ok(self.current().init(world));
            }
            Command::Manipulator(_) => {}
            &Command::Profile(profile) => self.drive.set_profile(profile, world)?,
            Command::Set(setting) => self.set(setting)?,
            &Command::Walk(wish) => {
                self.walk = wish;
                self.drive.set_walk(wish);
            }
        }
        Ok(Response::moved())
    }

    /// From the camera's frame to the world.
    pub fn pose(&self) -> Isometry3<f64> {
        match self.kind {
            Drive => self.drive.pose(),
            Flight => self.flight.pose(),
            FirstPerson => self.first_person.pose(),
            _ => self.orbit.pose(),
        }
    }

    /// The signed speed of a drive or a flight, and otherwise 0.
    pub fn speed(&self) -> f64 {
        match self.kind {
            Drive => self.drive.speed(),
            Flight => self.flight.speed(),
            _ => 0.0,
        }
    }

    /// The manipulator that has the camera.
    pub fn kind(&self) -> ManipulatorKind {
        self.kind
    }

    /// The driver, whether or not it has the camera.
    pub fn drive(&self) -> &DriveManipulator {
        &self.drive
    }

    /// The driver's latest step, if it has the camera.
    pub fn last_step(&self) -> Option<&StepRecord> {
        (self.kind == Drive).then(|| self.drive.last_step())
    }

    /// The traversal mask; at first every bit.
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Which way is up. Until it is set, that is the scene's for the solid profile and otherwise +z.
    pub fn local_up(&self) -> LocalUp {
        self.local_up.unwrap_or(match self.drive.profile() {
            DriveProfile::Solid => LocalUp::Scene,
            _ => LocalUp::Z,
        })
    }

    /// A scene as a world with the pilot's [`mask`](Self::mask) and [`local_up`](Self::local_up).
    pub fn query<'a>(&self, scene: &'a Scene) -> Query<'a> {
        (Query::new(scene).with_mask(self.mask)).with_local_up(self.local_up())
    }

    fn choose(&mut self, kind: ManipulatorKind) {
        self.kind = kind;
        self.orbit = OrbitManipulator::new(match kind {
            Orbit => OrbitStyle::Level,
            Terrain => OrbitStyle::Terrain,
            _ => OrbitStyle::Trackball,
        });
    }

    fn current(&mut self) -> &mut dyn Manipulator {
        match self.kind {
            Drive => &mut self.drive,
            Flight => &mut self.flight,
            FirstPerson => &mut self.first_person,
            _ => &mut self.orbit,
        }
    }

    /// A camera that is not driving walks along its view, by its height over the ground in a second.
    fn fly_by_walk(&mut self, time: f64, world: &dyn CollisionWorld) {
        let seconds = time - self.last_frame_time.replace(time).unwrap_or(time);
        if self.kind == Drive || self.walk == Vector2::zeros() {
            return;
        }
        let scale = world.bounding_sphere().map_or(1.0, |sphere| sphere.radius);
        let eye = self.pose() * Point3::origin();
        let ground = world.cast(LineSegment::new(eye, eye - *world.up_at(eye) * scale));
        let height = ground.map_or(scale, |ground| (ground.point - eye).norm());
        let pace = height.max(
            self.drive
                .walking_speed()
                .min(MIN_PACE_MODEL_SCALES * scale),
        );
        let offset = Vector3::new(self.walk.x, 0.0, -self.walk.y) * (pace * seconds.max(0.0));
        let pose = self.pose() * Translation3::from(offset);
        let center = pose * Point3::new(0.0, 0.0, -self.orbit.distance());
        match Placement::new(pose * Point3::origin(), center, pose * Vector3::y()) {
            // Given a pose that looks past the ground, this one would look straight down.
            Ok(at) if self.kind == Terrain => _ = self.orbit.place(&at, world),
            _ => self.current().set_pose(pose, world),
        }
    }
}
