//! Records a camera's poses and collision probes for a plot. A *step* is one update of the drive
//! manipulator.

use nalgebra::{Isometry3, Point3, Vector3};
use osgish_manip::{Contact, Probe, StepRecord};

/// The maximum number of samples in a track. A track that reaches this limit drops every second
/// sample.
const MAX_SAMPLES: usize = 1 << 16;

/// A record of a camera's path and of its collision probes, for a [`DrivePlot`](crate::DrivePlot).
///
/// To limit its memory use, a very long track keeps only an evenly spaced subset of the poses.
#[derive(Clone, Debug)]
pub struct Track {
    pub(super) title: String,
    pub(super) samples: Vec<TrackSample>,
    /// The number of samples so far, including those that were not kept.
    total_sample_count: u64,
    /// The spacing of the kept samples: the track keeps one sample in every `stride`.
    stride: u64,
}

/// The camera after one step.
#[derive(Clone, Debug)]
pub(super) struct TrackSample {
    pub(super) eye: Point3<f64>,
    /// The view direction.
    pub(super) forward: Vector3<f64>,
    pub(super) outcome: StepOutcome,
    pub(super) probes: Vec<Probe>,
}

/// The outcome of a step, which decides the colour of the path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StepOutcome {
    OnGround,
    Fell,
    InAir,
    Blocked,
    /// The camera stood still, or was moved by something other than a drive step.
    NotDriven,
}

impl Track {
    /// Creates an empty track. `title` is written above the track's side view.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            samples: Vec::new(),
            total_sample_count: 0,
            stride: 1,
        }
    }

    /// Appends a camera pose. If the camera is driving, `step` is the record of the drive
    /// manipulator's update that led to the pose.
    ///
    /// A pose is ignored if its position is not finite. It is also ignored if nothing has changed:
    /// the camera has not moved, and the step has the same outcome (such as on the ground) as the
    /// previous step.
    pub fn record(&mut self, pose: Isometry3<f64>, step: Option<&StepRecord>) {
        let sample = TrackSample {
            eye: pose * Point3::origin(),
            forward: pose * -Vector3::z(),
            outcome: step.map_or(StepOutcome::NotDriven, StepOutcome::from_step),
            probes: step
                .into_iter()
                .flat_map(StepRecord::probes)
                .cloned()
                .collect(),
        };
        let is_repeat = self.samples.last().is_some_and(|last| {
            last.eye == sample.eye && !sample.outcome.is_change_from(last.outcome)
        });
        if is_repeat || !sample.eye.coords.norm().is_finite() {
            return;
        }

        if self.total_sample_count.is_multiple_of(self.stride) {
            self.samples.push(sample);
        }
        self.total_sample_count += 1;
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }
}

impl StepOutcome {
    fn from_step(step: &StepRecord) -> Self {
        if step.is_blocked() {
            return Self::Blocked;
        }
        match step.contact() {
            Contact::Ground => Self::OnGround,
            Contact::Fall => Self::Fell,
            Contact::Air => Self::InAir,
            _ => Self::NotDriven,
        }
    }

    /// Returns whether this outcome differs from `previous`. A change to `NotDriven` does not
    /// count.
    pub(super) fn is_change_from(self, previous: Self) -> bool {
        self != previous && self != Self::NotDriven
    }
}
