//! A kinematic character controller: an upright capsule that moves by shape casts (sweeps).
//!
//! In this module a *time step* is one update of the walker: one call of [`Walker::time_step`].
//! Both [`Walker::move_by`] and the drive manipulator call that method. A *step* on its own is a
//! rise in the ground, such as a stair. *Horizontal* means at right angles to the world's up.
//!
//! # One time step
//!
//! [`Walker::time_step`], in `time_step.rs`, does the following, in order:
//!
//! 1. It moves the walker with the platform that it stands on (`moving_platform.rs`), while other
//!    moving objects push it (`push.rs`).
//! 2. It lifts the walker with ground that has deformed (`rising_ground.rs`).
//! 3. It moves the capsule out of anything that it still overlaps (`depenetration.rs`), or finds
//!    that it is crushed (`crush.rs`).
//! 4. It divides the time into short *substeps* (`substep.rs`). Each substep:
//!    - moves along the ground, sliding along walls and climbing steps (`move_and_slide.rs`);
//!    - moves down onto the ground (`snap_to_ground.rs`), or else falls (`gravity.rs`);
//!    - smooths the height of the eye (`eye_smoothing.rs`);
//!    - respawns the walker if it has fallen out of the world (`spawn.rs`).
//!
//! # How the walker climbs a step
//!
//! ```text
//!                          ╭──╮                 ╭──╮
//!     ╭──╮                 │  │ →               │  │ ↓
//!     │  │ →             ↑ ╰──╯                 ╰──╯
//!     ╰──╯┌─────               ┌─────         ┌───────
//!    ─────┘               ─────┘         ─────┘
//!    hit (1, 2)           lift (3, 4)    snap down (5)
//! ```
//!
//! 1. [`move_and_slide`](Walker::move_and_slide) sweeps the capsule forward until it hits the step.
//! 2. [`classify_contact`](Walker::classify_contact), in `contact.rs`, decides whether the contact
//!    can be climbed. If it cannot, it is a wall, and the capsule slides along it. A contact can be
//!    climbed in three cases:
//!    - It is on a walkable slope.
//!    - It is on a step's edge, is flat enough to walk on, and is within the step height.
//!    - It is steep, is within the step height, and has room beyond it.
//! 3. [`step_up`](Walker::step_up), in `step_up.rs`, lifts the capsule just far enough for the rest
//!    of the substep's motion to clear the contact.
//! 4. `move_and_slide` continues with the rest of the motion, at the new height.
//! 5. [`snap_to_ground`](Walker::snap_to_ground) sweeps the capsule down onto the step. A slow
//!    walker comes to rest on the step's edge, and climbs further in each of the next substeps.
//! 6. If the walker has ended up where it cannot stand, or has slipped backward, the climb has
//!    failed. [`substep`](Walker::substep) then undoes the move and reports the step as a wall.
//!
//! # The other files
//!
//! | file | contents |
//! | --- | --- |
//! | `body.rs` | the capsule's size and limits |
//! | `tolerances.rs` | the thresholds that are derived from the body |
//! | `ground_plane.rs` | the plane of the ground, and which slopes are walkable |
//! | `support.rs` | the downward sweep, and which contacts hold the walker up |
//! | `slide.rs` | clipping a motion against the surfaces that it hits |
//! | `separation.rs` | the shortest move out of several overlaps at once |
//! | `surroundings.rs` | the cache of the triangles near the walker |
//! | `probes.rs` | the sweeps and ray casts that are kept in the [`StepRecord`] |

mod body;
mod contact;
mod crush;
mod depenetration;
mod eye_smoothing;
mod gravity;
mod ground_plane;
mod move_and_slide;
mod moving_platform;
mod probes;
mod push;
mod rising_ground;
mod separation;
mod slide;
mod snap_to_ground;
mod spawn;
mod step_up;
mod substep;
mod support;
mod surroundings;
mod time_step;
mod tolerances;

use nalgebra::{Isometry3, Point3, Unit, UnitQuaternion, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::Checkpoint;
use osgish_intersect::internal::TriangleCache;

pub use body::Body;
use crush::Room;
use moving_platform::PlatformAnchor;
pub(crate) use substep::MoveRequest;
use support::Support;
use tolerances::Tolerances;

use crate::error::SettingError;
use crate::pose::{PARALLEL_EPSILON, rotation_from_axes};
use crate::record::{Outcome, StepRecord};
use crate::world::{CollisionWorld, Foothold, Platform, SolidWorld};

/// A character controller: a capsule that never passes through a surface and never hangs in the
/// air.
///
/// The walker slides along walls, climbs the steps and slopes that its [`Body`] allows, falls under
/// gravity, and rides moving platforms. What runs into it pushes it, or else
/// [crushes](Self::is_crushed) it. The height of its eye is smoothed.
///
/// The drive manipulator uses a walker in its [solid profile](crate::DriveProfile::Solid). Use a
/// walker directly if your application has its own controls.
///
/// ```
/// # use osgish_core::{Scene, Shape, Transform};
/// # use osgish_manip::{Body, Walker};
/// let mut scene = Scene::new();
/// let raised = scene.add(scene.root(), Transform::from_translation([0.0, 0.0, 2.0]))?;
/// scene.add(raised, Shape::cuboid([5.0, 5.0, 2.0]).build()?)?; // A room, 10 by 10.
///
/// let mut walker = Walker::new(Body::default());
/// walker.place([0.0, 0.0, 1.5], [0.0, 1.0, 0.0], &scene)?;
/// walker.move_by([2.0, 8.0, 0.0], 4.0, &scene);
///
/// // The walker has reached the wall at y = 5 and slid along it.
/// let eye = walker.pose().translation;
/// assert!((eye.x - 2.0).abs() < 1e-9 && (eye.y - 4.7).abs() < 1e-9);
/// assert!(walker.last_step().is_blocked());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "CharacterController")]
pub struct Walker {
    body: Body,
    tolerances: Tolerances,
    /// The capsule's lowest point.
    feet: Point3<f64>,
    /// The world's up direction at the feet, as a unit vector.
    up: Vector3<f64>,
    /// The heading, as a horizontal unit vector.
    forward: Vector3<f64>,
    /// The height of the eye above the centre of the capsule's upper cap. Smoothing varies this.
    eye_offset: f64,
    /// The contact that holds the walker up; `None` in the air.
    support: Option<Support>,
    /// The platform that the walker stands on or, if it is in the air, last stood on.
    platform: Option<Platform>,
    /// The point that the walker stands on, and that point's height above the feet.
    foothold: Option<(Foothold, f64)>,
    /// The state of the scene at the latest time step.
    checkpoint: Option<Checkpoint>,
    room: Room,
    fall_speed: f64,
    /// The world's AABB, as it was last read during a fall.
    world_bounds: Option<BoundingBox>,
    /// The last position at which the walker stood squarely on the ground, not on an edge.
    respawn_point: Option<PlatformAnchor>,
    /// The horizontal speed achieved in the latest time step.
    speed: f64,
    record: StepRecord,
    /// The storage for the nearby triangles. A time step takes it, and puts it back at its end.
    triangle_cache: Option<TriangleCache>,
}

impl Walker {
    /// Creates a walker whose eye is at the origin, facing +y. Call [`home`](Self::home) or
    /// [`place`](Self::place) next.
    pub fn new(body: Body) -> Self {
        Self {
            tolerances: Tolerances::new(&body),
            feet: Point3::new(0.0, 0.0, -body.height()),
            body,
            up: Vector3::z(),
            forward: Vector3::y(),
            eye_offset: 0.0,
            support: None,
            platform: None,
            foothold: None,
            checkpoint: None,
            room: Room::Unknown,
            fall_speed: 0.0,
            world_bounds: None,
            respawn_point: None,
            speed: 0.0,
            record: StepRecord::for_walker(),
            triangle_cache: Some(TriangleCache::default()),
        }
    }

    /// Returns the walker's size and limits.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Returns whether `body` would fit at the walker's position without overlapping anything.
    ///
    /// Call this before standing up from a crouch, for example.
    pub fn fits(&self, body: &Body, world: &dyn SolidWorld) -> bool {
        let capsule = body.capsule_at(self.feet, self.up);
        self.penetration(capsule, world).is_none()
    }

    /// Sets the walker's size and limits, leaving its feet where they are.
    ///
    /// If the new body does not [fit](Self::fits), the next time step pushes the walker free.
    pub fn set_body(&mut self, body: Body) {
        if body != self.body && !self.is_held() {
            self.room = Room::Unknown;
        }
        self.tolerances = Tolerances::new(&body);
        self.body = body;
        // Clamp the eye into the new capsule.
        self.set_eye_offset(self.eye_offset);
    }

    /// Returns the camera-to-world transform of a level camera at the walker's eye.
    ///
    /// The camera's −z is forward, and its +y is up.
    pub fn pose(&self) -> Isometry3<f64> {
        let eye = self.feet + self.up * (self.body.height() + self.eye_offset);
        let rotation = rotation_from_axes(self.forward, self.forward.cross(&self.up));
        Isometry3::from_parts(eye.into(), rotation)
    }

    /// Returns the horizontal speed that the walker achieved in its latest time step.
    ///
    /// Being carried by a platform or pushed by an obstacle does not count.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Returns whether the walker was crushed at any time during its latest time step. See
    /// [`StepRecord::is_crushed`].
    pub fn is_crushed(&self) -> bool {
        self.record.is_crushed()
    }

    /// Returns the record of the latest time step.
    pub fn last_step(&self) -> &StepRecord {
        &self.record
    }

    /// Teleports the walker so that its eye is at `eye`, facing along the horizontal part of
    /// `forward`.
    ///
    /// In the following time steps, the walker is pushed out of anything that it overlaps, and
    /// falls if it is in the air.
    ///
    /// # Errors
    /// Fails if a coordinate is not finite, or if `forward` has no horizontal part.
    pub fn place(
        &mut self,
        eye: impl Into<Point3<f64>>,
        forward: impl Into<Vector3<f64>>,
        world: &dyn SolidWorld,
    ) -> Result<(), SettingError> {
        let eye = eye.into();
        let up = *world.up_at(eye);
        let forward = horizontal(forward.into().normalize(), up);
        let is_valid = forward.norm() > PARALLEL_EPSILON && eye.coords.sum().is_finite();
        if !is_valid {
            return Err(SettingError::NoDirection);
        }
        self.forward = forward;
        self.teleport(eye - up * self.body.height(), world);
        if let Some(query) = world.scene_query() {
            // A skin notices that its joints move only once a query has read its AABB.
            self.penetration_at(self.feet, &query);
        }
        self.clear_last_step();
        Ok(())
    }

    /// Turns the walker to the left by an angle in radians. An angle that is not finite is ignored.
    pub fn turn(&mut self, angle: f64) {
        if angle != 0.0 && angle.is_finite() {
            let rotation = UnitQuaternion::from_axis_angle(&Unit::new_unchecked(self.up), angle);
            self.set_heading(rotation * self.forward);
        }
    }

    pub(crate) fn forward(&self) -> Vector3<f64> {
        self.forward
    }

    /// Forgets the speed and the record of the latest time step.
    pub(crate) fn clear_last_step(&mut self) {
        self.speed = 0.0;
        self.record.clear();
        self.record.outcome = None;
    }

    /// Records how the time step ended.
    pub(crate) fn set_outcome(&mut self, outcome: Outcome) {
        self.record.outcome = Some(outcome);
    }

    /// Moves the feet without a sweep, and forgets the support, the platform, any fall and
    /// whatever has moved so far.
    fn teleport(&mut self, feet: Point3<f64>, world: &dyn SolidWorld) {
        self.feet = feet;
        self.eye_offset = 0.0;
        self.fall_speed = 0.0;
        self.support = None;
        self.platform = None;
        self.foothold = None;
        self.room = Room::Unknown;
        self.renew_checkpoint(world);
        self.align_with_up(world);
    }

    /// Aligns the capsule's axis with the world's up direction at the feet.
    fn align_with_up(&mut self, world: &dyn CollisionWorld) {
        self.up = *world.up_at(self.feet);
        self.set_heading(self.forward);
    }

    /// Faces along the horizontal part of the unit vector `forward`. If `forward` is vertical, an
    /// arbitrary heading is used.
    fn set_heading(&mut self, forward: Vector3<f64>) {
        let candidates = [forward, Vector3::y(), Vector3::z()];
        let heading = candidates
            .into_iter()
            .find_map(|direction| horizontal(direction, self.up).try_normalize(PARALLEL_EPSILON));
        if let Some(heading) = heading {
            self.forward = heading;
        }
    }
}

impl Default for Walker {
    fn default() -> Self {
        Self::new(Body::default())
    }
}

/// Returns the part of `vector` that is at right angles to the unit vector `up`.
fn horizontal(vector: Vector3<f64>, up: Vector3<f64>) -> Vector3<f64> {
    vector - up * vector.dot(&up)
}
