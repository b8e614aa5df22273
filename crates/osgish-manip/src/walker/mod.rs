//! A solid body that walks. Its state and its step are here; read `substep.rs` next.
//!
//! | file | answers |
//! | --- | --- |
//! | `substep.rs` | how it goes across |
//! | `descend.rs` | how it keeps to the ground, or falls |
//! | `contact.rs` | whether what it has touched is ground, a step or a wall |
//! | `slide.rs` | what is left of a motion among walls |
//! | `eye_smoothing.rs` | how high the eye is |
//! | `depenetration.rs` | how it gets out of what it overlaps |
//! | `moving_platform.rs` | how it keeps up with a platform |
//! | `spawn.rs` | where it starts, and where a fall out of the world ends |
//! | `probes.rs` | how it asks the world, and records that |

mod body;
mod contact;
mod depenetration;
mod descend;
mod eye_smoothing;
mod moving_platform;
mod probes;
mod slide;
mod spawn;
mod substep;

use nalgebra::{Isometry3, Point3, Unit, UnitQuaternion, Vector3};

pub use body::Body;
use contact::{Support, Tolerances};
use moving_platform::PlatformAnchor;
pub(crate) use substep::{MoveRequest, MoveResult};

use crate::pose::{PARALLEL_EPSILON, rotation_from_axes};
use crate::record::Outcome;
use crate::{
    CollisionWorld, Contact, Platform, SettingError, SolidWorld, StepRecord, SurfacePoint,
};

/// A step is cut into strides no longer than these, so that its path hardly depends on the frame rate.
const SUBSTEP_RADII: f64 = 0.5;
const SUBSTEP_SECONDS: f64 = 1.0 / 30.0;
/// What is left of a step after so many strides is dropped.
const MAX_SUBSTEPS: usize = 4096;

/// A body that never passes through a surface and never hangs in the air: the drive's
/// [solid profile](crate::DriveProfile::Solid), for an application with its own controls.
///
/// It slides along walls, walks over the steps and slopes that its [`Body`] allows, falls under
/// gravity, and rides whatever moves under it. Its eye follows smoothly.
///
/// ```
/// # use osgish_core::{Scene, Shape, Transform};
/// # use osgish_manip::{Body, Walker};
/// let mut scene = Scene::new();
/// let centred = scene.add(scene.root(), Transform::from_translation([0.0, 0.0, 2.0]))?;
/// scene.add(centred, Shape::cuboid([5.0, 5.0, 2.0]).build()?)?; // a room, 10 by 10
///
/// let mut walker = Walker::new(Body::default());
/// walker.place([0.0, 0.0, 1.5], [0.0, 1.0, 0.0], &scene)?;
/// walker.move_by([2.0, 8.0, 0.0], 4.0, &scene);
///
/// let eye = walker.pose().translation;
/// assert!((eye.x - 2.0).abs() < 1e-9 && (eye.y - 4.7).abs() < 1e-9); // it slid along the wall
/// assert!(walker.last_step().is_blocked());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    body: Body,
    tolerances: Tolerances,
    /// The capsule's lowest point.
    feet: Point3<f64>,
    up: Vector3<f64>,
    /// Level, and of unit length.
    forward: Vector3<f64>,
    /// How far the eye is above the centre of the capsule's upper end.
    eye_offset: f64,
    /// `None` in the air.
    footing: Option<Support>,
    /// What it stands on or, in the air, last stood on.
    platform: Option<Platform>,
    fall_speed: f64,
    /// Where it last stood squarely on the ground.
    safe_place: Option<PlatformAnchor>,
    speed: f64,
    record: StepRecord,
}

impl Walker {
    /// A walker whose eye is at the origin, facing +y. Call [`home`](Self::home) or
    /// [`place`](Self::place) next.
    pub fn new(body: Body) -> Self {
        Self {
            tolerances: Tolerances::new(&body),
            feet: Point3::new(0.0, 0.0, -body.height()),
            body,
            up: Vector3::z(),
            forward: Vector3::y(),
            eye_offset: 0.0,
            footing: None,
            platform: None,
            fall_speed: 0.0,
            safe_place: None,
            speed: 0.0,
            record: StepRecord::for_walker(),
        }
    }

    /// Its measures.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Whether another body would fit where its feet are: ask before it gets up from a crouch.
    pub fn fits(&self, body: &Body, world: &dyn SolidWorld) -> bool {
        (self.overlap(body.capsule_at(self.feet, self.up), world)).is_none()
    }

    /// Gives it other measures. Its feet stay; if it no longer [`fits`](Self::fits), the next step
    /// gets it clear.
    pub fn set_body(&mut self, body: Body) {
        (self.tolerances, self.body) = (Tolerances::new(&body), body);
        self.set_eye_offset(self.eye_offset);
    }

    /// From the frame of a level camera at its eye to the world: −z is forward, and +y is up.
    pub fn pose(&self) -> Isometry3<f64> {
        let eye = self.feet + self.up * (self.body.height() + self.eye_offset);
        let rotation = rotation_from_axes(self.forward, self.forward.cross(&self.up));
        Isometry3::from_parts(eye.into(), rotation)
    }

    /// The level way that it covered in its latest step, for each second. Being carried or pushed
    /// does not count.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// What the latest step probed and found.
    pub fn last_step(&self) -> &StepRecord {
        &self.record
    }

    /// Puts the eye at a point, facing along the level part of `forward`. From the next step on it
    /// gets clear of whatever it is in, and falls if it is in the air.
    ///
    /// # Errors
    /// If a number is not finite, or `forward` has no level part.
    pub fn place(
        &mut self,
        eye: impl Into<Point3<f64>>,
        forward: impl Into<Vector3<f64>>,
        world: &dyn SolidWorld,
    ) -> Result<(), SettingError> {
        let eye = eye.into();
        let up = *world.up_at(eye);
        let forward = level(forward.into().normalize(), up);
        if !(forward.norm() > PARALLEL_EPSILON && eye.coords.sum().is_finite()) {
            return Err(SettingError::NoDirection);
        }
        self.forward = forward;
        self.put(eye - up * self.body.height(), world);
        self.clear_last_step();
        Ok(())
    }

    /// Turns it to the left by an angle in radians. One that is not finite does nothing.
    pub fn turn(&mut self, angle: f64) {
        if angle != 0.0 && angle.is_finite() {
            let turn = UnitQuaternion::from_axis_angle(&Unit::new_unchecked(self.up), angle);
            self.face(turn * self.forward);
        }
    }

    /// Takes one step: tries to go by the level part of `motion`, in the world, over so many seconds.
    /// Call it for every frame, with no motion too, so that it falls and rides.
    ///
    /// It goes no faster than its top speed, and stops at a wall that it meets within 5° of head on.
    /// A step covers at most 2,048 radii and 136 seconds, and allocates nothing. If a number is
    /// not finite or the time is not above 0, nothing moves.
    pub fn move_by(
        &mut self,
        motion: impl Into<Vector3<f64>>,
        seconds: f64,
        world: &dyn SolidWorld,
    ) {
        let velocity = level(motion.into(), self.up) / seconds;
        let seconds = if velocity.norm().is_finite() {
            seconds
        } else {
            0.0
        };
        let velocity = velocity.cap_magnitude(self.body.max_speed());
        self.time_step(seconds, world, |walker, seconds_left| {
            let wish = MoveRequest {
                velocity: level(velocity, walker.up),
                seconds: walker.substep_seconds(velocity.norm(), seconds_left),
                max_speed: f64::INFINITY,
            };
            walker.substep(&wish, world)
        });
    }

    /// Catches up with what has moved, and then lets `stride` use up the time.
    pub(crate) fn time_step(
        &mut self,
        seconds: f64,
        world: &dyn SolidWorld,
        mut substep: impl FnMut(&mut Self, f64) -> MoveResult,
    ) {
        self.record.clear();
        // A pointer event at a frame's own time casts no probe, and keeps that frame's contact and obstacle.
        if seconds.is_nan() || seconds <= 0.0 {
            return;
        }
        self.ride(world);
        self.depenetrate(world);

        let (mut seconds_left, mut distance) = (seconds, 0.0);
        let (mut obstacle, mut has_fallen) = (None, false);
        for _ in 0..MAX_SUBSTEPS {
            has_fallen |= self.fall_speed > 0.0;
            let progress = substep(self, seconds_left);
            obstacle = progress.obstacle.or(obstacle);
            distance += progress.distance;
            seconds_left -= progress.seconds;
            if seconds_left <= 0.0 {
                break;
            }
        }
        self.speed = distance / seconds;
        let contact = match self.footing {
            None => Contact::Air,
            Some(_) if has_fallen => Contact::Fall,
            Some(_) => Contact::Ground,
        };
        self.set_outcome(contact, obstacle);
    }

    /// How long the next stride should last. The last two share what is left, so that none is tiny.
    pub(crate) fn substep_seconds(&self, speed: f64, seconds_left: f64) -> f64 {
        let longest = SUBSTEP_SECONDS.min(SUBSTEP_RADII * self.body.radius() / speed);
        if seconds_left <= longest * 1.001 {
            seconds_left
        } else {
            longest.min(seconds_left / 2.0)
        }
    }

    pub(crate) fn forward(&self) -> Vector3<f64> {
        self.forward
    }

    /// Forgets the latest step.
    pub(crate) fn clear_last_step(&mut self) {
        self.speed = 0.0;
        self.record.clear();
        self.record.outcome = None;
    }

    pub(crate) fn set_outcome(&mut self, contact: Contact, obstacle: Option<SurfacePoint>) {
        self.record.outcome = Some(Outcome { contact, obstacle });
    }

    /// Jumps to a place, with no memory of the ground.
    fn put(&mut self, feet: Point3<f64>, world: &dyn CollisionWorld) {
        (self.feet, self.eye_offset, self.fall_speed) = (feet, 0.0, 0.0);
        (self.footing, self.platform) = (None, None);
        self.stand_upright(world);
    }

    fn stand_upright(&mut self, world: &dyn CollisionWorld) {
        self.up = *world.up_at(self.feet);
        self.face(self.forward);
    }

    /// Faces along the level part of a unit vector or, if it has none, any level way.
    fn face(&mut self, forward: Vector3<f64>) {
        let heading = |way| level(way, self.up).try_normalize(PARALLEL_EPSILON);
        let ways = [forward, Vector3::y(), Vector3::z()];
        self.forward = ways.into_iter().find_map(heading).unwrap_or(self.forward);
    }
}

impl Default for Walker {
    fn default() -> Self {
        Self::new(Body::default())
    }
}

/// The part of a vector that is at right angles to a unit `up`.
fn level(vector: Vector3<f64>, up: Vector3<f64>) -> Vector3<f64> {
    vector - up * vector.dot(&up)
}
