use osgish_intersect::LineSegment;
use smallvec::SmallVec;

use crate::SurfacePoint;

/// What one step of the drive probed and found. It is empty after home and init.
#[derive(Clone, Debug, Default)]
pub struct StepRecord {
    probes: SmallVec<[Probe; 3]>,
}

/// One segment that a step cast.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// What it was for.
    pub kind: ProbeKind,
    /// Where it went, in the world.
    pub segment: LineSegment,
    /// The nearest surface that it met.
    pub found: Option<SurfacePoint>,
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
}

impl ProbeKind {
    /// Its name in lower case, as the `osgish` command prints it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Ground => "ground",
            Self::Fall => "fall",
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
    /// Nothing, so it flew on.
    Air,
}

impl Contact {
    /// Its name in lower case, as the `osgish` command prints it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Ground => "ground",
            Self::Fall => "fall",
            Self::Air => "air",
        }
    }
}

impl StepRecord {
    /// The probes, in the order in which they were cast.
    pub fn probes(&self) -> impl DoubleEndedIterator<Item = &Probe> + ExactSizeIterator {
        self.probes.iter()
    }

    /// What was under the camera.
    pub fn contact(&self) -> Contact {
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

    /// Whether an obstacle stopped the camera.
    pub fn is_blocked(&self) -> bool {
        self.probes()
            .any(|probe| probe.kind == ProbeKind::Forward && probe.found.is_some())
    }

    #[inline(always)]
    pub(super) fn push(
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

    pub(super) fn clear(&mut self) {
        self.probes.clear();
    }
}
