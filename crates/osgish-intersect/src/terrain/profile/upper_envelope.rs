//! The upper envelope of straight pieces, by a sweep over the *stations* at which any of them ends.

use nalgebra::Point3;

use super::section::Section;

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Ground(Point3<f64>),
    /// With a point within it: if it can be, one that must stay.
    Gap(Point3<f64>),
}

struct Piece {
    ends: [Point3<f64>; 2],
    /// Those of its ends, which are the same for a wall.
    stations: [usize; 2],
}

struct Sweep<'a, F> {
    section: &'a Section,
    tolerance: f64,
    must_stay: F,
    marks: Vec<Mark>,
}

/// At least one mark. Whatever is within `tolerance` is one, and a point on a straight stretch is
/// left out unless it or a neighbour `must_stay`, which is asked at the `stops` too. The order of the
/// pieces makes no difference.
pub(super) fn skyline(
    mut pieces: Vec<[Point3<f64>; 2]>,
    stops: impl Iterator<Item = f64>,
    section: &Section,
    tolerance: f64,
    must_stay: impl Fn(Point3<f64>) -> bool,
) -> Vec<Mark> {
    let [start, end] = section.ends;
    let x = |point: &Point3<f64>| section.drawn(*point).x.clamp(start, end);
    pieces.retain(|ends| ends.iter().all(|&point| section.can_draw(point)));
    let mut stations = Vec::from_iter(pieces.as_flattened().iter().map(x).chain([start, end]));
    stations.extend(stops.filter(|stop| (start..end).contains(stop)));
    stations.sort_by(f64::total_cmp);
    stations.dedup_by(|later, kept| *later - *kept <= tolerance);
    let station = |point: Point3<f64>| stations.partition_point(|&at| at <= x(&point)) - 1;
    let mut pieces = Vec::from_iter(pieces.into_iter().map(|mut ends| {
        ends.sort_by_key(|&point| station(point));
        let stations = ends.map(station);
        Piece { ends, stations }
    }));
    let bits = |point: Point3<f64>| <[f64; 3]>::from(point).map(f64::to_bits);
    pieces.sort_by_key(|piece| (piece.stations, piece.ends.map(bits)));

    let mut sweep = Sweep {
        section,
        tolerance,
        must_stay,
        marks: Vec::new(),
    };
    let (mut waiting, mut open) = (pieces.iter().peekable(), Vec::new());
    for (index, &left) in stations.iter().enumerate() {
        let mut walls = Vec::new();
        while let Some(piece) = waiting.next_if(|piece| piece.stations[0] == index) {
            if piece.stations[1] == index {
                walls.extend(piece.ends);
            }
            open.push(piece);
        }
        open.retain(|piece| piece.stations[1] > index);
        let stretches = Vec::from_iter(open.iter().map(|piece| {
            let [from, to] = piece.stations.map(|station| stations[station]);
            let point = |x: f64| section.between(piece.ends, (x - from) / (to - from));
            [point(left), point(stations[index + 1])]
        }));
        sweep.climb(&walls, &stretches);
        match stations.get(index + 1) {
            Some(right) if open.is_empty() => {
                let places = [left.midpoint(*right), left].map(|x| section.at(x));
                let place = places.into_iter().find(|&it| (sweep.must_stay)(it));
                sweep.push(Mark::Gap(place.unwrap_or(places[0])));
            }
            _ => sweep.follow(&stretches),
        }
    }
    if sweep.marks.is_empty() {
        sweep.push(Mark::Gap(section.at(start)));
    }
    sweep.marks
}

impl<F: Fn(Point3<f64>) -> bool> Sweep<'_, F> {
    fn height(&self, point: Point3<f64>) -> f64 {
        self.section.drawn(point).y
    }

    /// Goes to the top of a wall that is higher than the ground on both its sides.
    fn climb(&mut self, walls: &[Point3<f64>], stretches: &[[Point3<f64>; 2]]) {
        let behind = match self.marks.last() {
            Some(&Mark::Ground(point)) => Some(point),
            _ => None,
        };
        let ground = stretches.iter().map(|ends| ends[0]).chain(behind);
        let ground = ground.fold(f64::MIN, |top, point| top.max(self.height(point)));
        let top = (walls.iter()).max_by(|a, b| self.height(**a).total_cmp(&self.height(**b)));
        if let Some(&top) = top.filter(|&&top| self.height(top) > ground + self.tolerance) {
            self.push(Mark::Ground(top));
        }
    }

    /// Goes along the highest of what runs from one station to the next, changing where they cross.
    fn follow(&mut self, stretches: &[[Point3<f64>; 2]]) {
        let (section, tolerance) = (self.section, self.tolerance);
        let heights = |ends: &[Point3<f64>; 2]| ends.map(|point| section.drawn(point).y);
        let highest = (stretches.iter()).max_by(|a, b| heights(a)[0].total_cmp(&heights(b)[0]));
        let Some(mut top) = highest else { return };
        self.push(Mark::Ground(top[0]));
        loop {
            let [left, right] = heights(top);
            let crossings = stretches.iter().filter_map(|other| {
                let [behind, ahead] = [
                    (left - heights(other)[0]).max(0.0),
                    heights(other)[1] - right,
                ];
                (ahead > tolerance).then_some((behind / (behind + ahead), other))
            });
            let Some((share, next)) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return self.push(Mark::Ground(top[1]));
            };
            self.push(Mark::Ground(section.between(*top, share)));
            top = next;
        }
    }

    fn push(&mut self, mark: Mark) {
        let drawn = |point| self.section.drawn(point);
        match (&self.marks[..], mark) {
            (&[.., Mark::Gap(last)], Mark::Gap(new)) => {
                if (self.must_stay)(last) || !(self.must_stay)(new) {
                    return;
                }
                self.marks.pop();
            }
            ([.., Mark::Ground(last)], Mark::Ground(new))
                if (drawn(new) - drawn(*last)).amax() <= 2.0 * self.tolerance =>
            {
                return;
            }
            (&[.., Mark::Ground(before), Mark::Ground(last)], Mark::Ground(new)) => {
                let (first, second) = (drawn(last) - drawn(before), drawn(new) - drawn(last));
                let is_straight = first.dot(&second) > 0.0
                    && first.perp(&second).abs() <= self.tolerance * (first + second).norm();
                if is_straight && ![before, last, new].into_iter().any(&self.must_stay) {
                    self.marks.pop();
                }
            }
            _ => {}
        }
        self.marks.push(mark);
    }
}
