//! Chooses between the drive manipulator's two ways of moving: OSG's ray casts, or a solid capsule.
//!
//! The *body* is the camera without its pitch. A *step* is the update for one event.

use nalgebra::Isometry3;

use super::controls::Controls;
use super::osg::OsgMotion;
use super::solid::SolidMotion;
use super::tuning::Tuning;
use crate::event::Event;
use crate::record::StepRecord;
use crate::settings::DriveProfile;
use crate::walker::Body;
use crate::world::CollisionWorld;

/// The part of the drive that moves. Each variant owns its pose and the record of its last step.
#[derive(Clone, Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "the default variant is inline, and only the much larger walker is boxed"
)]
pub(super) enum Motion {
    /// A point that casts rays ahead and downward, for the profiles `Osg2` and `Osg3`.
    Osg(OsgMotion),
    /// A capsule (the *walker*) that is swept through the world, for the profile `Solid`.
    Solid(Box<SolidMotion>),
}

impl Motion {
    pub(super) fn new(profile: DriveProfile) -> Self {
        match profile {
            DriveProfile::Osg2 | DriveProfile::Osg3 => Self::Osg(OsgMotion::default()),
            DriveProfile::Solid => Self::Solid(Box::default()),
        }
    }

    /// Moves the body for the time between the events `old` and `new`.
    pub(super) fn step(
        &mut self,
        controls: &mut Controls,
        tuning: &Tuning,
        old: &Event,
        new: &Event,
        world: &dyn CollisionWorld,
    ) {
        match self {
            Self::Osg(osg) => osg.step(controls, tuning, old, new, world),
            Self::Solid(solid) => solid.step(controls, tuning, old, new, world),
        }
    }

    /// Returns the camera's pose before the pitch is applied.
    pub(super) fn body_pose(&self) -> Isometry3<f64> {
        match self {
            Self::Osg(osg) => osg.pose(),
            Self::Solid(solid) => solid.walker.pose(),
        }
    }

    pub(super) fn last_step(&self) -> &StepRecord {
        match self {
            Self::Osg(osg) => &osg.last_step,
            Self::Solid(solid) => solid.walker.last_step(),
        }
    }

    /// Sets the size and limits of the walker's capsule from a [`Body`]. Elsewhere in this module,
    /// *body* has a different meaning: the camera without its pitch.
    pub(super) fn set_body(&mut self, body: &Body) {
        match self {
            // OSG's step needs only the eye height, which it reads from the `Tuning`.
            Self::Osg(_) => {}
            Self::Solid(solid) => solid.walker.set_body(body.clone()),
        }
    }

    /// Turns the body to the left by an angle in radians.
    pub(super) fn turn(&mut self, angle: f64) {
        match self {
            Self::Osg(osg) => osg.turn(angle),
            Self::Solid(solid) => solid.walker.turn(angle),
        }
    }

    /// Moves the body to its home (starting) position, which is computed from the world.
    pub(super) fn home(&mut self, tuning: &Tuning, world: &dyn CollisionWorld) {
        match self {
            Self::Osg(osg) => osg.compute_home_position(tuning, world),
            Self::Solid(solid) => solid.home(world),
        }
    }

    /// Prepares the body to start from its current position.
    pub(super) fn init(&mut self, tuning: &Tuning, world: &dyn CollisionWorld) {
        match self {
            Self::Osg(osg) => osg.move_onto_ground(tuning, world),
            // Gravity brings the walker to the ground in the steps that follow.
            Self::Solid(_) => {}
        }
    }

    /// Stops the body and forgets its last step.
    pub(super) fn stop(&mut self) {
        match self {
            Self::Osg(osg) => osg.last_step.clear(),
            Self::Solid(solid) => solid.stop(),
        }
    }
}
