use nalgebra::Point3;
use osgish_intersect::LineSegment;
use smallvec::SmallVec;

use crate::SurfacePoint;

/// A walker's step keeps this many probes at most. A frame at top speed takes about twenty.
const MAX_PROBES: usize = 256;

/// What one step probed and found. It is empty after home and init.
#[derive(Debug, Default)]
pub struct StepRecord {
    probes: SmallVec<[Probe; 3]>,
    /// A walker says how its step ended. OSG's probes tell that by themselves.
    pub(crate) outcome: Option<Outcome>,
}

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) contact: Contact,
    pub(crate) obstacle: Option<SurfacePoint>,
}

/// One segment that a step cast, or one sweep of a walker's body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// What it was for.
    pub kind: ProbeKind,
    /// Where it went, in the world. For a sweep of the body, that is the way of the feet.
    pub segment: LineSegment,
    /// The nearest surface that it met.
    pub found: Option<SurfacePoint>,
}

impl Probe {
    /// How far it got: the point of its segment that is nearest to what it found, or else its end.
    pub fn stop_point(&self) -> Point3<f64> {
        let (start, span) = (self.segment.start, self.segment.end - self.segment.start);
        let share =
            (self.found.as_ref()).map(|it| (it.point - start).dot(&span) / span.norm_squared());
        start
            + span
                * share
                    .filter(|it| it.is_finite())
                    .map_or(1.0, |it| it.clamp(0.0, 1.0))
    }
}

/// What a [`Probe`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeKind {
    /// Obstacles in the direction of travel.
    Forward,
    /// The ground under the new place.
    Ground,
    /// Anything farther down, when there is no ground.
    Fall,
    /// Whether a walker can stand on what it has touched, and the lift onto that.
    Step,
    /// How far below a walker the ground is, for the height of its eye.
    Height,
    /// The way out of what a walker overlapped. What it found is the deepest overlap.
    Escape,
    /// Keeping up with a platform.
    Ride,
}

impl ProbeKind {
    /// Its name in lower case, as the `osgish` command prints it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Ground => "ground",
            Self::Fall => "fall",
            Self::Step => "step",
            Self::Height => "height",
            Self::Escape => "escape",
            Self::Ride => "ride",
        }
    }
}

/// What a step found under the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contact {
    /// It stood still, and did not look.
    Idle,
    /// Ground within reach.
    Ground,
    /// Ground far below, to which it fell.
    Fall,
    /// Nothing, so it flew on or, if it is solid, is falling.
    Air,
    /// The solid profile stayed where it was, since the world is no [`SolidWorld`](crate::SolidWorld).
    NoSweeps,
}

impl Contact {
    /// Its name in lower case, as the `osgish` command prints it.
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
    /// The probes, in the order in which they were cast. Of a very long step, only the latest
    /// 128 to 256 are kept.
    pub fn probes(&self) -> impl DoubleEndedIterator<Item = &Probe> + ExactSizeIterator {
        self.probes.iter()
    }

    /// What was under the camera.
    pub fn contact(&self) -> Contact {
        if let Some(outcome) = &self.outcome {
            return outcome.contact;
        }
        match self.probes.last() {
            None => Contact::Idle,
            Some(Probe { found: None, .. }) => Contact::Air,
            Some(Probe {
                kind: ProbeKind::Fall,
                ..
            }) => Contact::Fall,
            Some(_) => Contact::Ground,
        }
    }

    /// The contact's label, after `blocked+` if there was an obstacle: as the `osgish` command prints it.
    pub fn label(&self) -> String {
        let blocked = if self.is_blocked() { "blocked+" } else { "" };
        format!("{blocked}{}", self.contact().label())
    }

    /// Whether there was an [`obstacle`](Self::obstacle).
    pub fn is_blocked(&self) -> bool {
        self.obstacle().is_some()
    }

    /// What stopped the camera, or the last thing that it slid along.
    pub fn obstacle(&self) -> Option<&SurfacePoint> {
        match &self.outcome {
            Some(outcome) => outcome.obstacle.as_ref(),
            None => self.probes.first()?.found.as_ref(),
        }
    }

    /// One that never has to grow.
    pub(crate) fn for_walker() -> Self {
        Self {
            probes: SmallVec::with_capacity(MAX_PROBES),
            outcome: None,
        }
    }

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

    pub(crate) fn clear(&mut self) {
        self.probes.clear();
    }
}

/// A copy has the same room, so that its steps allocate nothing either.
impl Clone for StepRecord {
    fn clone(&self) -> Self {
        let mut probes = SmallVec::with_capacity(self.probes.capacity());
        probes.extend(self.probes.iter().cloned());
        let outcome = self.outcome.clone();
        Self { probes, outcome }
    }
}
