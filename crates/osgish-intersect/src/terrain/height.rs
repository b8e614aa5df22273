//! Height queries: the ground at a position.
//!
//! A *tile* is a part of the scene that is stored in its own file. A tile is *missing* if a query
//! passes through the tile's bounds, but the tile could not be loaded.

use nalgebra::{Point2, Point3};
use rayon::prelude::*;

use super::coordinates::{CoordinateMode, VerticalLine};
use super::height_range::{HeightRange, MAX_PIECE_RATIO};
use super::segment_query::SegmentQuery;
use super::sight_line::Piece;
use super::{Answer, Surface, Terrain};
use crate::hit::HitLimit;
use crate::segment::LineSegment;

/// The maximum error in the height of a vertical ray's hit, as a fraction of the ray's length.
const MAX_RELATIVE_HIT_ERROR: f64 = 1e-12;

/// The hit ratio at which a height query's downward ray ends and its upward ray begins.
///
/// The query casts a ray down from its position, and then a ray up. The two rays count as one line,
/// along which a hit's *ratio* runs from 0 to 1.
const DOWNWARD_END_RATIO: f64 = 0.5;

/// The position of a height query, with or without a z.
///
/// `[x, y]` selects the highest surface at that x and y, and `[x, y, z]` selects the first surface
/// at or below that point. A position can also be an endpoint of a [sight line](Terrain::sights).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(pub(super) Point3<f64>);

impl Position {
    /// Returns the position's x and y.
    pub fn place(&self) -> Point2<f64> {
        self.0.xy()
    }

    /// Returns the position's z, or `None` if the position selects the highest surface.
    pub fn z(&self) -> Option<f64> {
        Some(self.0.z).filter(|&z| z != f64::INFINITY)
    }
}

/// A position without a z becomes a point whose z is infinity.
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
    fn from(xy: Point2<f64>) -> Self {
        Self(xy.coords.push(f64::INFINITY).into())
    }
}

impl From<[f64; 3]> for Position {
    fn from(point: [f64; 3]) -> Self {
        Point3::from(point).into()
    }
}

impl From<[f64; 2]> for Position {
    fn from(xy: [f64; 2]) -> Self {
        Point2::from(xy).into()
    }
}

/// Height queries against meshes. Each casts a ray down from its position, and then a ray up.
///
/// Hits on the downward ray have ratios up to [`DOWNWARD_END_RATIO`], so they sort before hits on
/// the upward ray.
struct HeightQueries<'a> {
    positions: &'a [Position],
    mode: &'a CoordinateMode,
    height_range: HeightRange,
}

impl Terrain<'_> {
    /// Returns the ground at each position. This is normally the first surface at or below the
    /// position.
    ///
    /// If the position is under every surface, the answer is the nearest surface above it, at a
    /// negative [distance](Surface::distance). If there is no surface either below or above the
    /// position, the answer has no surface, rather than a height of 0.
    ///
    /// On an elevation grid, the ground covers every cell that has data, right up to the cell's
    /// edges.
    #[doc(alias = "HeightAboveTerrain")]
    pub fn heights(&self, positions: &[Position]) -> Vec<Answer> {
        self.ground_heights(&self.mode, positions, 1.0)
    }

    /// Returns the ground at each position. The positions and the answers are in the coordinates of
    /// `mode`.
    pub(super) fn ground_heights(
        &self,
        mode: &CoordinateMode,
        positions: &[Position],
        progress_share: f64,
    ) -> Vec<Answer> {
        let Some(frame) = mode.map_frame() else {
            let answers = self.raw_ground_heights(mode, positions, progress_share);
            return self.with_true_normals(answers);
        };

        // Convert each position to world space once, rather than once for each tile that tests it.
        let to_world = |&position| {
            let vertical = mode.vertical_line(position);
            Position::from([vertical.foot.x, vertical.foot.y, vertical.height])
        };
        let world_positions: Vec<Position> = positions.par_iter().map(to_world).collect();
        let mut answers =
            self.ground_heights(&CoordinateMode::Flat, &world_positions, progress_share);
        for (answer, Position(requested)) in answers.iter_mut().zip(positions) {
            if let Some(ground) = answer.surfaces.first_mut() {
                ground.point = Point3::new(requested.x, requested.y, frame.to_map(ground.point).z);
            }
        }
        answers
    }

    /// Returns the ground at each position, without correcting the normals for the map's scale and
    /// units. `mode` must not be `Map` or `Projected`, the two modes that use map coordinates (see
    /// [`CoordinateMode::map_frame`]).
    pub(super) fn raw_ground_heights(
        &self,
        mode: &CoordinateMode,
        positions: &[Position],
        progress_share: f64,
    ) -> Vec<Answer> {
        let mut answers;
        if self.grids.has_meshes {
            answers = self.cast_vertically(mode, positions, progress_share);
        } else {
            answers = vec![Answer::default(); positions.len()];
            (self.progress)(progress_share);
        }
        if !self.grids.is_empty() {
            let pairs = answers.par_iter_mut().zip(positions);
            pairs.for_each(|(answer, &position)| self.merge_grid_heights(position, answer));
        }
        answers
    }

    fn cast_vertically(
        &self,
        mode: &CoordinateMode,
        positions: &[Position],
        progress_share: f64,
    ) -> Vec<Answer> {
        let queries = HeightQueries {
            positions,
            mode,
            height_range: self.height_range(),
        };
        let mut answers =
            self.cast_segments(&queries, positions.len(), HitLimit::Nearest, progress_share);
        for answer in &mut answers {
            if let Some(ground) = answer.surfaces.first_mut() {
                // If there is ground below the position, a missing tile above the position cannot
                // change the answer. So do not report that tile.
                answer.missing.take_if(|missing| {
                    ground.ratio <= DOWNWARD_END_RATIO && missing.ratio > DOWNWARD_END_RATIO
                });
                ground.ratio = 0.0;
            }
        }
        answers
    }

    /// Looks up a world position on each elevation grid. A grid's surface replaces the surface in
    /// `answer` if it is the better choice under the rules of [`Self::heights`].
    fn merge_grid_heights(&self, Position(requested): Position, answer: &mut Answer) {
        // Surfaces at or below the position rank before surfaces above it. Within each group, the
        // nearest surface ranks first.
        let rank = |ground: &Surface| {
            let is_above = ground.distance < 0.0;
            let z = ground.point.z;
            (is_above, if is_above { z } else { -z })
        };
        let has_valid_z = requested.z > f64::NEG_INFINITY;
        for grid in self.grids.iter().filter(|_| has_valid_z) {
            if let Some(mut ground) = grid.ground_at(requested.xy()) {
                ground.distance = requested.z - ground.point.z;
                if answer
                    .surface()
                    .is_none_or(|found| rank(&ground) < rank(found))
                {
                    answer.surfaces = [ground].into();
                }
            }
        }
        answer.meets_hole = answer.surface().is_none()
            && self
                .grids
                .iter()
                .any(|grid| grid.has_hole_at(requested.xy()));
    }
}

impl HeightQueries<'_> {
    /// Returns one piece of the downward ray, and the number of pieces in that ray.
    ///
    /// A very long ray is cast as several shorter *pieces*, for precision. `vertical` is the
    /// vertical line through the query's position.
    #[inline]
    fn downward_piece(&self, vertical: &VerticalLine, index: usize) -> (LineSegment, usize) {
        match self.mode {
            // Cast from the position to the depth of the planet's centre. In this mode, `foot` is
            // the position itself rather than the point at height 0.
            CoordinateMode::Geocentric(globe) => {
                let to_center = (globe.to_ecef * vertical.foot).coords.norm();
                (LineSegment::new(vertical.foot, vertical.at(-to_center)), 1)
            }
            _ => self.height_range.piece(vertical, index),
        }
    }

    /// Returns the end of the upward ray, or `None` if the position has no z.
    #[inline]
    fn upward_end(&self, position: Position, vertical: &VerticalLine) -> Option<Point3<f64>> {
        let has_z = position.0.z.is_finite();
        has_z.then(|| vertical.at(self.height_range.outer_top))
    }
}

impl SegmentQuery for HeightQueries<'_> {
    const IS_VERTICAL: bool = true;

    #[inline]
    fn segment(&self, query: usize) -> LineSegment {
        let position = self.positions[query];
        let vertical = self.mode.vertical_line(position);
        let (first, count) = self.downward_piece(&vertical, 0);
        let (last, _) = self.downward_piece(&vertical, count - 1);
        LineSegment::new(
            self.upward_end(position, &vertical).unwrap_or(first.start),
            last.end,
        )
    }

    #[inline]
    fn piece(&self, query: usize, index: usize) -> Option<Piece> {
        let position = self.positions[query];
        let vertical = self.mode.vertical_line(position);
        let (segment, count) = self.downward_piece(&vertical, index);
        if index < count {
            let step = DOWNWARD_END_RATIO / f64::from(count as u32);
            let start = step * f64::from(index as u32);
            let end = if index + 1 == count {
                DOWNWARD_END_RATIO
            } else {
                start + step
            };
            return Some(Piece {
                segment,
                span: [start, end],
            });
        }

        // The upward ray is a single piece, after all the downward pieces.
        let top = self
            .upward_end(position, &vertical)
            .filter(|_| index == count)?;
        Some(Piece {
            segment: LineSegment::new(self.downward_piece(&vertical, 0).0.start, top),
            span: [DOWNWARD_END_RATIO.next_up(), 1.0],
        })
    }

    /// Recomputes the height from the triangle's plane, because a hit on a long ray is imprecise.
    /// `corner` is one of the triangle's vertices. The new height is exact at a vertex and on a
    /// horizontal triangle.
    fn refine_surface(&self, query: usize, surface: &mut Surface, corner: Point3<f64>) {
        let position @ Position(requested) = self.positions[query];
        let vertical @ VerticalLine { foot, up, .. } = self.mode.vertical_line(position);
        let hit_height = (surface.point - foot).dot(&up);
        let corner_height = (corner - foot).dot(&up);
        let corner_offset = corner - vertical.at(corner_height);
        let plane_height =
            corner_height + surface.normal.dot(&corner_offset) / surface.normal.dot(&up);

        let piece_length = if hit_height.abs() <= self.height_range.top {
            self.height_range.top
        } else {
            MAX_PIECE_RATIO * hit_height.abs()
        };
        // The two heights should differ only by rounding error. If they differ by more, keep the
        // hit's height. That happens on a billboard, because the billboard's rotation has not been
        // applied to `corner`.
        let is_valid = (plane_height - hit_height).abs() <= MAX_RELATIVE_HIT_ERROR * piece_length;
        let height = if is_valid { plane_height } else { hit_height };

        let is_on_upward_ray =
            surface.piece > 0 && usize::from(surface.piece) == self.downward_piece(&vertical, 0).1;
        surface.distance = match vertical.height - height {
            clearance if is_on_upward_ray => clearance.min(0.0),
            clearance => clearance.max(0.0),
        };
        surface.point = match self.mode {
            CoordinateMode::Geocentric(_) => vertical.at(height),
            _ => Point3::new(requested.x, requested.y, height),
        };
    }
}
