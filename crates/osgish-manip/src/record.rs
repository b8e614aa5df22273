//! The record of one movement step: the probes that were cast, and how the step ended.
//!
//! A *movement step* is one update of the drive manipulator or of a [`Walker`](crate::Walker). A
//! *probe* is one ray cast or one sweep (shape cast).
//!
//! With the `osg2` and `osg3` profiles, the drive manipulator moves as it does in OSG. This file
//! calls that *OSG's drive*. With the *solid profile*, it moves a `Walker`, which is a
//! capsule-shaped character controller.

use nalgebra::Point3;
use osgish_intersect::LineSegment;
use smallvec::SmallVec;

use crate::world::SurfacePoint;

/// The maximum number of probes that a walker's record keeps. A frame at the maximum speed casts
/// about twenty.
const MAX_PROBES: usize = 256;

/// The record of one movement step: the probes that were cast, and how the step ended.
///
/// The record is empty after a manipulator's `home` or `init`.
#[derive(Debug, Default)]
pub struct StepRecord {
    probes: SmallVec<[Probe; 3]>,
    /// The outcome of the step, if a walker made it. For OSG's drive this is `None`, and the
    /// outcome is deduced from the probes.
    pub(crate) outcome: Option<Outcome>,
}

/// The outcome of a walker's movement step.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) contact: Contact,
    pub(crate) obstacle: Option<SurfacePoint>,
    pub(crate) is_crushed: bool,
}

/// One ray cast or sweep that was made during a movement step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The probe's purpose.
    pub kind: ProbeKind,
    /// The probe's path in world space. For a sweep of a walker's capsule, this is the path of the
    /// feet.
    pub segment: LineSegment,
    /// The first surface that the probe hit.
    pub found: Option<SurfacePoint>,
}

impl Probe {
    /// Returns the point on the segment that is closest to the hit, or the segment's end if there
    /// was no hit.
    pub fn stop_point(&self) -> Point3<f64> {
        let start = self.segment.start;
        let direction = self.segment.end - start;
        let ratio = self
            .found
            .as_ref()
            .map(|hit| (hit.point - start).dot(&direction) / direction.norm_squared())
            .filter(|ratio| ratio.is_finite())
            .map_or(1.0, |ratio| ratio.clamp(0.0, 1.0));
        start + direction * ratio
    }
}

/// The purpose of a [`Probe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeKind {
    /// Looks for an obstacle in the direction of travel.
    Forward,
    /// Looks for the ground under the new position.
    Ground,
    /// Looks farther down when no ground is close below, or moves a falling walker.
    Fall,
    /// Checks whether a walker can stand on an obstacle, or lifts the walker onto the obstacle.
    Step,
    /// Finds the floor under a walker's feet, which sets the height of the eye.
    Height,
    /// Moves a walker out of an overlap. The probe's hit is the point of deepest penetration.
    Escape,
    /// Carries a walker along with the moving platform that it stands on, such as a lift.
    Ride,
    /// Moves a walker ahead of the moving objects that have run into it, or up with rising ground.
    Push,
}

impl ProbeKind {
    /// Returns the name in lower case, as the `osgish` command prints it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Ground => "ground",
            Self::Fall => "fall",
            Self::Step => "step",
            Self::Height => "height",
            Self::Escape => "escape",
            Self::Ride => "ride",
            Self::Push => "push",
        }
    }
}

/// The camera's contact with the ground at the end of a movement step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contact {
    /// The camera stood still, so no probe was cast.
    Idle,
    /// The camera is on the ground.
    Ground,
    /// The camera fell, and landed during this step.
    Fall,
    /// There is no ground under the camera. A walker falls, whereas OSG's drive flies straight on.
    Air,
    /// The camera could not move. The drive's [solid profile](crate::DriveProfile::Solid) needs
    /// sweeps, but the world is not a [`SolidWorld`](crate::SolidWorld).
    NoSweeps,
}

impl Contact {
    /// Returns the name in lower case, as the `osgish` command prints it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Ground => "ground",
            Self::Fall => "fall",
            Self::Air => "air",
            Self::NoSweeps => "no-sweeps",
        }
    }
}

impl StepRecord {
    /// Returns the probes in the order in which they were cast. If a step casts more than 256
    /// probes, the oldest are dropped, but at least the last 128 are kept.
    pub fn probes(&self) -> impl DoubleEndedIterator<Item = &Probe> + ExactSizeIterator {
        self.probes.iter()
    }

    /// Returns the camera's contact with the ground at the end of the step.
    pub fn contact(&self) -> Contact {
        if let Some(outcome) = &self.outcome {
            return outcome.contact;
        }
        // OSG's step ends as soon as it finds ground, so its last probe decides the contact.
        match self.probes.last() {
            None => Contact::Idle,
            Some(probe) if probe.found.is_none() => Contact::Air,
            Some(probe) if probe.kind == ProbeKind::Fall => Contact::Fall,
            Some(_) => Contact::Ground,
        }
    }

    /// Returns the contact's label, prefixed with `crushed+` if the walker was crushed, and with
    /// `blocked+` if there was an obstacle. The `osgish` command prints this text.
    pub fn label(&self) -> String {
        let crushed = if self.is_crushed() { "crushed+" } else { "" };
        let blocked = if self.is_blocked() { "blocked+" } else { "" };
        format!("{crushed}{blocked}{}", self.contact().label())
    }

    /// Returns whether a walker was crushed at any time during the step: something pressed on it,
    /// and left it no room.
    ///
    /// Only in such a step can a moving surface enter the walker's capsule or pass through it. The
    /// report ends after the step in which the walker gets free. OSG's drive is never crushed.
    #[doc(alias = "squashed")]
    pub fn is_crushed(&self) -> bool {
        self.outcome.as_ref().is_some_and(|end| end.is_crushed)
    }

    /// Returns whether there was an [`obstacle`](Self::obstacle).
    pub fn is_blocked(&self) -> bool {
        self.obstacle().is_some()
    }

    /// Returns the surface that stopped the camera, or the last surface that the camera slid along.
    pub fn obstacle(&self) -> Option<&SurfacePoint> {
        match &self.outcome {
            Some(outcome) => outcome.obstacle.as_ref(),
            // The first probe of OSG's step is the forward probe.
            None => self.probes.first()?.found.as_ref(),
        }
    }

    /// Creates a record with capacity for `MAX_PROBES`, so that a walker's steps never allocate.
    pub(crate) fn for_walker() -> Self {
        Self {
            probes: SmallVec::with_capacity(MAX_PROBES),
            outcome: None,
        }
    }

    /// Drops the older half of the probes if the record is full.
    pub(crate) fn make_room(&mut self) {
        if self.probes.len() == MAX_PROBES {
            self.probes.drain(..MAX_PROBES / 2);
        }
    }

    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        kind: ProbeKind,
        segment: LineSegment,
        found: Option<SurfacePoint>,
    ) {
        self.probes.push(Probe {
            kind,
            segment,
            found,
        });
    }

    /// Removes the probes, and keeps the outcome.
    pub(crate) fn clear(&mut self) {
        self.probes.clear();
    }
}

/// A clone keeps the record's capacity, so that a cloned walker's steps do not allocate either.
impl Clone for StepRecord {
    fn clone(&self) -> Self {
        let mut probes = SmallVec::with_capacity(self.probes.capacity());
        probes.extend(self.probes.iter().cloned());
        let outcome = self.outcome.clone();
        Self { probes, outcome }
    }
}
