//! Computes the upper envelope (the skyline) of a set of segments, by a left-to-right sweep.
//!
//! The segments lie in the vertical plane of a [`Section`], where x runs along the elevation
//! profile and y is up. A *station* is an x at which a segment starts or ends. The sweep visits the
//! stations in order. Between two consecutive stations, each segment is either absent or spans the
//! whole interval.

use nalgebra::Point3;

use super::section::Section;

/// A point of the envelope, in world space.
#[derive(Clone, Copy)]
pub(super) enum EnvelopePoint {
    /// A vertex on the ground.
    Ground(Point3<f64>),
    /// An interval without ground, represented by one point in that interval.
    Gap(Point3<f64>),
}

/// One of the input segments, with its ends in order of increasing x.
struct Piece {
    ends: [Point3<f64>; 2],
    /// The indices of the stations at the two ends. They are equal for a vertical wall.
    stations: [usize; 2],
}

/// Collects the envelope's points from left to right, and drops the redundant points.
struct Sweep<'a, F> {
    section: &'a Section,
    tolerance: f64,
    must_keep: F,
    points: Vec<EnvelopePoint>,
}

/// Returns the upper envelope of the segments in `pieces`. The result has at least one point, and
/// does not depend on the order of the pieces.
///
/// Stations within `tolerance` of each other are merged. Consecutive points of the result are
/// merged if they are within twice that distance. If three consecutive points are collinear, the
/// middle one is dropped.
///
/// The profile may cross a terrain tile whose file is missing. The caller reports this by flagging
/// the points over that tile. The envelope therefore needs at least one point there, even if the
/// tile contributes no segments. Two parameters ensure this:
///
/// - `extra_stations` adds x values to the sweep, in case no segment ends over such a tile.
/// - `must_keep` returns true for a point over such a tile. That point and its two neighbours are
///   kept even if they are collinear.
pub(super) fn upper_envelope(
    mut pieces: Vec<[Point3<f64>; 2]>,
    extra_stations: impl Iterator<Item = f64>,
    section: &Section,
    tolerance: f64,
    must_keep: impl Fn(Point3<f64>) -> bool,
) -> Vec<EnvelopePoint> {
    let [start, end] = section.ends;
    let x_of = |point: &Point3<f64>| section.project(*point).x.clamp(start, end);
    pieces.retain(|ends| ends.iter().all(|&point| section.can_project(point)));

    // List the stations in order.
    let mut stations: Vec<f64> = pieces
        .as_flattened()
        .iter()
        .map(x_of)
        .chain([start, end])
        .collect();
    stations.extend(extra_stations.filter(|x| (start..end).contains(x)));
    stations.sort_by(f64::total_cmp);
    stations.dedup_by(|later, kept| *later - *kept <= tolerance);

    // Sort the pieces by station. Their coordinates break ties, so the input order does not matter.
    let station_of = |point: Point3<f64>| stations.partition_point(|&x| x <= x_of(&point)) - 1;
    let mut pieces: Vec<Piece> = pieces
        .into_iter()
        .map(|mut ends| {
            ends.sort_by_key(|&point| station_of(point));
            let stations = ends.map(station_of);
            Piece { ends, stations }
        })
        .collect();
    let bits = |point: Point3<f64>| <[f64; 3]>::from(point).map(f64::to_bits);
    pieces.sort_by_key(|piece| (piece.stations, piece.ends.map(bits)));

    // Sweep from left to right.
    let mut sweep = Sweep {
        section,
        tolerance,
        must_keep,
        points: Vec::new(),
    };
    let mut upcoming = pieces.iter().peekable();
    let mut active = Vec::new();
    for (index, &left) in stations.iter().enumerate() {
        let mut wall_ends = Vec::new();
        while let Some(piece) = upcoming.next_if(|piece| piece.stations[0] == index) {
            if piece.stations[1] == index {
                wall_ends.extend(piece.ends);
            }
            active.push(piece);
        }
        active.retain(|piece| piece.stations[1] > index);

        // The active pieces span the interval between this station and the next. Clip them to that
        // interval.
        let clipped: Vec<[Point3<f64>; 2]> = active
            .iter()
            .map(|piece| {
                let [from, to] = piece.stations.map(|station| stations[station]);
                let point_at = |x: f64| section.interpolate(piece.ends, (x - from) / (to - from));
                [point_at(left), point_at(stations[index + 1])]
            })
            .collect();

        sweep.add_wall_top(&wall_ends, &clipped);
        match stations.get(index + 1) {
            Some(right) if active.is_empty() => {
                let candidates = [left.midpoint(*right), left].map(|x| section.point_at_x(x));
                let required = candidates
                    .into_iter()
                    .find(|&point| (sweep.must_keep)(point));
                sweep.push(EnvelopePoint::Gap(required.unwrap_or(candidates[0])));
            }
            _ => sweep.add_interval(&clipped),
        }
    }
    if sweep.points.is_empty() {
        sweep.push(EnvelopePoint::Gap(section.point_at_x(start)));
    }
    sweep.points
}

impl<F: Fn(Point3<f64>) -> bool> Sweep<'_, F> {
    fn height(&self, point: Point3<f64>) -> f64 {
        self.section.project(point).y
    }

    /// Adds the highest point of the vertical walls at a station, if that point is higher than the
    /// ground on both sides. `clipped` holds the pieces to the right of the station.
    fn add_wall_top(&mut self, wall_ends: &[Point3<f64>], clipped: &[[Point3<f64>; 2]]) {
        let left_ground = match self.points.last() {
            Some(&EnvelopePoint::Ground(point)) => Some(point),
            _ => None,
        };
        let ground_height = clipped
            .iter()
            .map(|ends| ends[0])
            .chain(left_ground)
            .fold(f64::MIN, |highest, point| highest.max(self.height(point)));
        let top = wall_ends
            .iter()
            .max_by(|a, b| self.height(**a).total_cmp(&self.height(**b)));
        if let Some(&top) = top
            && self.height(top) > ground_height + self.tolerance
        {
            self.push(EnvelopePoint::Ground(top));
        }
    }

    /// Adds the envelope between two stations. It follows the highest of the `clipped` pieces, and
    /// switches to another piece wherever that piece rises above the current one.
    fn add_interval(&mut self, clipped: &[[Point3<f64>; 2]]) {
        let section = self.section;
        let tolerance = self.tolerance;
        let heights = |ends: &[Point3<f64>; 2]| ends.map(|point| section.project(point).y);
        let highest = clipped
            .iter()
            .max_by(|a, b| heights(a)[0].total_cmp(&heights(b)[0]));
        let Some(mut top) = highest else { return };
        self.push(EnvelopePoint::Ground(top[0]));
        loop {
            let [left, right] = heights(top);
            let crossings = clipped.iter().filter_map(|other| {
                let [other_left, other_right] = heights(other);
                let below_at_left = (left - other_left).max(0.0);
                let above_at_right = other_right - right;
                let fraction = below_at_left / (below_at_left + above_at_right);
                (above_at_right > tolerance).then_some((fraction, other))
            });
            let Some((fraction, next)) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return self.push(EnvelopePoint::Ground(top[1]));
            };
            self.push(EnvelopePoint::Ground(section.interpolate(*top, fraction)));
            top = next;
        }
    }

    /// Appends a point, and merges it with the previous points where possible.
    fn push(&mut self, point: EnvelopePoint) {
        let project = |point| self.section.project(point);
        match (&self.points[..], point) {
            // Merge two consecutive gaps. Use the new point if `must_keep` is true for it and false
            // for the earlier point. Otherwise keep the earlier point.
            (&[.., EnvelopePoint::Gap(last)], EnvelopePoint::Gap(new)) => {
                if (self.must_keep)(last) || !(self.must_keep)(new) {
                    return;
                }
                self.points.pop();
            }
            // The new point duplicates the last point.
            ([.., EnvelopePoint::Ground(last)], EnvelopePoint::Ground(new))
                if (project(new) - project(*last)).amax() <= 2.0 * self.tolerance =>
            {
                return;
            }
            // The last point is redundant if it lies on a straight line between its neighbours.
            (
                &[
                    ..,
                    EnvelopePoint::Ground(before),
                    EnvelopePoint::Ground(last),
                ],
                EnvelopePoint::Ground(new),
            ) => {
                let first = project(last) - project(before);
                let second = project(new) - project(last);
                let is_straight = first.dot(&second) > 0.0
                    && first.perp(&second).abs() <= self.tolerance * (first + second).norm();
                if is_straight && ![before, last, new].into_iter().any(&self.must_keep) {
                    self.points.pop();
                }
            }
            _ => {}
        }
        self.points.push(point);
    }
}
