//! Measures distances on the ground along an elevation profile.

use crate::terrain::coordinates::VerticalLine;
use crate::terrain::metric::GroundMetric;

/// The longest stretch of a profile that is measured as one geodesic (the shortest path on the
/// planet). A profile is straight on the map, so it does not follow the geodesic exactly. Up to
/// this distance, the profile and the geodesic have almost the same length.
const MAX_LEG_METRES: f64 = 2e6;

/// The number of parts into which a profile is divided to estimate its length. The distance between
/// its endpoints is not enough, because a profile that circles the equator ends where it starts.
const SAMPLE_COUNT: usize = 32;

/// Measures distances from a profile's start.
///
/// If the map's projection distorts lengths, a very long profile is divided into equal *legs*,
/// whose lengths are added up. Any other profile is a single leg.
pub(super) struct ProfileDistances<'a> {
    metric: &'a GroundMetric,
    /// The start of each leg, and its distance from the profile's start.
    legs: Vec<(VerticalLine, f64)>,
    /// The distance between the profile's endpoints in world space.
    world_length: f64,
}

impl<'a> ProfileDistances<'a> {
    pub(super) fn new(metric: &'a GroundMetric, start: VerticalLine, end: VerticalLine) -> Self {
        // Divides the profile into `count` legs, and returns the legs' endpoints, each with its
        // distance from the profile's start.
        let divide = |count: usize| {
            let mut joints = vec![(start, 0.0)];
            for index in 1..=count {
                let foot = start.foot.lerp(&end.foot, index as f64 / count as f64);
                let joint = VerticalLine { foot, ..start };
                let (previous, distance) = joints[index - 1];
                joints.push((joint, distance + metric.distance(&previous, &joint)));
            }
            joints
        };

        let mut count = 1;
        if metric.is_distorted() {
            let metres = metric.to_metres(divide(SAMPLE_COUNT)[SAMPLE_COUNT].1);
            count = ((metres / MAX_LEG_METRES).ceil() as usize).clamp(1, SAMPLE_COUNT);
        }
        let mut legs = divide(count);
        legs.pop();
        Self {
            metric,
            legs,
            world_length: (end.foot - start.foot).norm(),
        }
    }

    /// Returns the distance from the profile's start to a point on the profile. The unit is that of
    /// the scene's x and y, or metres if x and y are degrees.
    pub(super) fn distance_to(&self, point: &VerticalLine) -> f64 {
        let fraction = (point.foot - self.legs[0].0.foot).norm() / self.world_length;
        let index = (fraction * self.legs.len() as f64) as usize;
        let (start, distance) = &self.legs[index.min(self.legs.len() - 1)];
        distance + self.metric.distance(start, point)
    }
}
