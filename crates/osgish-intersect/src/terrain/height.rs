//! The height of the ground at a position.

use nalgebra::{Point2, Point3};
use rayon::prelude::*;

use super::coordinates::{Chart, Plumb};
use super::height_range::{MAX_PIECE_RATIO, Shaft};
use super::segment_query::Lines;
use super::sight_line::Piece;
use super::{Answer, Surface, Terrain};
use crate::hit::HitLimit;
use crate::segment::LineSegment;

/// What the first hit of a plumb line may be off by, for each unit of its length.
const ROUGHNESS: f64 = 1e-12;

/// The ratio at which a height query turns from looking down to looking up.
const TURN: f64 = 0.5;

/// Where a height is asked for: `[x, y]` for the highest surface, or `[x, y, z]` for the first at or
/// below that point. It is an end of a [sight line](Terrain::sights) too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(pub(super) Point3<f64>);

impl Position {
    /// Returns its x and y.
    pub fn place(&self) -> Point2<f64> {
        self.0.xy()
    }

    /// Returns its z, or `None` if it asks for the highest surface.
    pub fn z(&self) -> Option<f64> {
        Some(self.0.z).filter(|&z| z != f64::INFINITY)
    }
}

/// A position with no z is infinitely high.
impl From<Position> for Point3<f64> {
    fn from(position: Position) -> Self {
        position.0
    }
}

impl From<Point3<f64>> for Position {
    fn from(point: Point3<f64>) -> Self {
        Self(point)
    }
}

impl From<Point2<f64>> for Position {
    fn from(place: Point2<f64>) -> Self {
        Self(place.coords.push(f64::INFINITY).into())
    }
}

impl From<[f64; 3]> for Position {
    fn from(point: [f64; 3]) -> Self {
        Point3::from(point).into()
    }
}

impl From<[f64; 2]> for Position {
    fn from(place: [f64; 2]) -> Self {
        Point2::from(place).into()
    }
}

/// A ray down from each position, and then a ray up. The first has the ratios up to [`TURN`], so any
/// surface that it hits comes before those of the second.
struct Heights<'a> {
    positions: &'a [Position],
    chart: &'a Chart,
    shaft: Shaft,
}

impl Terrain<'_> {
    /// Returns the ground at each position. Where there is none the answer has no surface, and not
    /// height 0.
    ///
    /// A position with no surface at or below it gets the nearest one above, at a negative
    /// [distance](Surface::distance). On a grid, every place within a cell that has data has ground.
    #[doc(alias = "HeightAboveTerrain")]
    pub fn heights(&self, positions: &[Position]) -> Vec<Answer> {
        self.grounds(&self.chart, positions, 1.0)
    }

    /// Returns the ground at positions that are in a chart's coordinates, as the answers are.
    pub(super) fn grounds(&self, chart: &Chart, positions: &[Position], share: f64) -> Vec<Answer> {
        let Some(frame) = chart.map_frame() else {
            return self.with_true_normals(self.find_grounds(chart, positions, share));
        };
        // Each position is projected once, however many tiles look at it.
        let in_world = |&position| {
            let plumb = chart.plumb(position);
            Position::from([plumb.foot.x, plumb.foot.y, plumb.height])
        };
        let world_positions: Vec<Position> = positions.par_iter().map(in_world).collect();
        let mut answers = self.grounds(&Chart::Flat, &world_positions, share);
        for (answer, Position(asked)) in answers.iter_mut().zip(positions) {
            if let Some(ground) = answer.surfaces.first_mut() {
                ground.point = Point3::new(asked.x, asked.y, frame.to_map(ground.point).z);
            }
        }
        answers
    }

    /// Does the work of [`grounds`](Self::grounds), for a chart that has no map.
    pub(super) fn find_grounds(
        &self,
        chart: &Chart,
        positions: &[Position],
        share: f64,
    ) -> Vec<Answer> {
        let mut answers;
        if self.grids.has_meshes {
            answers = self.cast_vertically(chart, positions, share);
        } else {
            answers = vec![Answer::default(); positions.len()];
            (self.progress)(share);
        }
        if !self.grids.is_empty() {
            let pairs = answers.par_iter_mut().zip(positions);
            pairs.for_each(|(answer, &position)| self.offer_grids(position, answer));
        }
        answers
    }

    fn cast_vertically(&self, chart: &Chart, positions: &[Position], share: f64) -> Vec<Answer> {
        let heights = Heights {
            positions,
            chart,
            shaft: self.shaft(),
        };
        let mut answers = self.search(&heights, positions.len(), HitLimit::Nearest, share);
        for answer in &mut answers {
            if let Some(ground) = answer.surfaces.first_mut() {
                // What is missing above a position does not matter once there is ground below it.
                answer
                    .missing
                    .take_if(|missing| ground.ratio <= TURN && missing.ratio > TURN);
                ground.ratio = 0.0;
            }
        }
        answers
    }

    /// Lets each grid's ground replace what has been found for a world position, if it is nearer.
    fn offer_grids(&self, Position(asked): Position, answer: &mut Answer) {
        // Any surface at or below the position comes before those above it.
        let rank = |ground: &Surface| {
            let is_above = ground.distance < 0.0;
            (
                is_above,
                if is_above {
                    ground.point.z
                } else {
                    -ground.point.z
                },
            )
        };
        let is_a_height = asked.z > f64::NEG_INFINITY;
        for grid in self.grids.iter().filter(|_| is_a_height) {
            if let Some(mut ground) = grid.ground_at(asked.xy()) {
                ground.distance = asked.z - ground.point.z;
                if answer
                    .surface()
                    .is_none_or(|found| rank(&ground) < rank(found))
                {
                    answer.surfaces = [ground].into();
                }
            }
        }
        answer.meets_hole = answer.surface().is_none()
            && self.grids.iter().any(|grid| grid.has_hole_at(asked.xy()));
    }
}

impl Heights<'_> {
    /// Returns one of the pieces of the ray down from a position, and their number.
    #[inline]
    fn down(&self, plumb: &Plumb, index: usize) -> (LineSegment, usize) {
        match self.chart {
            // Its foot is the position, however high that is.
            Chart::Geocentric(globe) => {
                let to_center = (globe.to_ecef * plumb.foot).coords.norm();
                (LineSegment::new(plumb.foot, plumb.at(-to_center)), 1)
            }
            _ => self.shaft.piece(plumb, index),
        }
    }

    /// Returns the end of the ray up, if the position has a z.
    #[inline]
    fn top(&self, position: Position, plumb: &Plumb) -> Option<Point3<f64>> {
        position
            .0
            .z
            .is_finite()
            .then(|| plumb.at(self.shaft.outer_top))
    }
}

impl Lines for Heights<'_> {
    const IS_PLUMB: bool = true;

    #[inline]
    fn segment(&self, question: usize) -> LineSegment {
        let position = self.positions[question];
        let plumb = self.chart.plumb(position);
        let (first, count) = self.down(&plumb, 0);
        let (last, _) = self.down(&plumb, count - 1);
        LineSegment::new(self.top(position, &plumb).unwrap_or(first.start), last.end)
    }

    #[inline]
    fn piece(&self, question: usize, index: usize) -> Option<Piece> {
        let position = self.positions[question];
        let plumb = self.chart.plumb(position);
        let (segment, count) = self.down(&plumb, index);
        if index < count {
            let step = TURN / f64::from(count as u32);
            let start = step * f64::from(index as u32);
            let span = [
                start,
                if index + 1 == count {
                    TURN
                } else {
                    start + step
                },
            ];
            return Some(Piece { segment, span });
        }
        let top = self.top(position, &plumb).filter(|_| index == count)?;
        Some(Piece {
            segment: LineSegment::new(self.down(&plumb, 0).0.start, top),
            span: [TURN.next_up(), 1.0],
        })
    }

    /// A long line leaves few digits, so the height is taken again from the triangle's plane.
    /// That is exact at a vertex and on a level floor.
    fn settle(&self, question: usize, surface: &mut Surface, corner: Point3<f64>) {
        let position @ Position(asked) = self.positions[question];
        let plumb @ Plumb { foot, up, .. } = self.chart.plumb(position);
        let rough = (surface.point - foot).dot(&up);
        let level = (corner - foot).dot(&up);
        let aside = corner - plumb.at(level);
        let fine = level + surface.normal.dot(&aside) / surface.normal.dot(&up);
        let piece_length = if rough.abs() <= self.shaft.top {
            self.shaft.top
        } else {
            MAX_PIECE_RATIO * rough.abs()
        };
        // A billboard's corner is not where its path says.
        let is_valid = (fine - rough).abs() <= ROUGHNESS * piece_length;
        let height = if is_valid { fine } else { rough };
        let is_on_ray_up =
            surface.piece > 0 && usize::from(surface.piece) == self.down(&plumb, 0).1;
        surface.distance = match plumb.height - height {
            above if is_on_ray_up => above.min(0.0),
            above => above.max(0.0),
        };
        surface.point = match self.chart {
            Chart::Geocentric(_) => plumb.at(height),
            _ => Point3::new(asked.x, asked.y, height),
        };
    }
}
