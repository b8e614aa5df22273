//! Distances along a slice.

use crate::terrain::coordinates::Plumb;
use crate::terrain::metric::Metric;

/// A straight line on a map strays from the shortest way on the globe. Up to this length in metres,
/// the difference hardly shows.
const MAX_LEG_METRES: f64 = 2e6;

/// A line is cut into this many parts to estimate its length, which may be the whole equator's.
const SAMPLES: usize = 32;

/// Measures from a slice's start. A very long slice on a distorted map is measured leg by leg.
pub(super) struct Ruler<'a> {
    metric: &'a Metric,
    /// The start of each leg, and its distance.
    legs: Vec<(Plumb, f64)>,
    /// The distance between the slice's ends in world space.
    world_length: f64,
}

impl<'a> Ruler<'a> {
    pub(super) fn new(metric: &'a Metric, start: Plumb, end: Plumb) -> Self {
        let divide = |count: usize| {
            let mut marks = vec![(start, 0.0)];
            for index in 1..=count {
                let foot = start.foot.lerp(&end.foot, index as f64 / count as f64);
                let mark = Plumb { foot, ..start };
                let (previous, distance) = marks[index - 1];
                marks.push((mark, distance + metric.distance(&previous, &mark)));
            }
            marks
        };
        let mut count = 1;
        if metric.is_distorted() {
            let metres = metric.to_metres(divide(SAMPLES)[SAMPLES].1);
            count = ((metres / MAX_LEG_METRES).ceil() as usize).clamp(1, SAMPLES);
        }
        let mut legs = divide(count);
        legs.pop();
        Self {
            metric,
            legs,
            world_length: (end.foot - start.foot).norm(),
        }
    }

    /// Returns the distance to a place on the slice, in ground units.
    pub(super) fn distance(&self, place: &Plumb) -> f64 {
        let share = (place.foot - self.legs[0].0.foot).norm() / self.world_length;
        let index = (share * self.legs.len() as f64) as usize;
        let (start, distance) = &self.legs[index.min(self.legs.len() - 1)];
        distance + self.metric.distance(start, place)
    }
}
