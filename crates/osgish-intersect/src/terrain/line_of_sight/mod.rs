//! Lines of sight over solid ground.
//!
//! A grid answers for itself, in `grid/obstacle.rs`. Among meshes, `crossing.rs` finds the first
//! triangle that a line passes through, and `underground.rs` the lines that are under the ground
//! without passing through one.

mod mesh_hits;
mod options;
mod underground;

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;

pub use options::SightOptions;

use super::sight_line::SightLine;
use super::{Answer, Position, Terrain, TerrainError, Visibility};
use crate::segment::LineSegment;

/// Among meshes, a curved line is followed to within this distance.
const MAX_CURVE_ERROR_METRES: f64 = 1e-3;

/// The level of detail that a caller needs about a hidden line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Only that it is hidden.
    AnyObstacle,
    FirstObstacle,
}

impl Terrain<'_> {
    /// Returns whether each segment's end is [visible](Answer::visibility) from its start, and if
    /// not, the first obstacle.
    ///
    /// The ground is solid, and the planet [curves](Self::with_refraction). The surface that an end
    /// lies on is no obstacle, to within 1e-8 of the line's length, unless the line goes under it.
    ///
    /// An end that is made of a [`Position`] with no z stands on the highest surface there: the
    /// observer 2 m above it, and the target on it. [`sights_with`](Self::sights_with) takes other heights.
    #[doc(alias = "LineOfSight")]
    pub fn sights(&self, segments: &[LineSegment]) -> Vec<Answer> {
        self.sights_from_ground(segments, SightOptions::new())
    }

    /// Returns the same as [`sights`](Self::sights), with the ends at given heights above the ground.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::terrain::{Position, SightOptions, Visibility};
    /// # use osgish_intersect::{LineSegment, Query};
    /// let scene = Scene::with_root(Shape::cuboid([5.0, 5.0, 2.0]).build()?);
    /// let line = |x| LineSegment::new(Position::from([-4.0, 0.0]), Position::from([x, 0.0]));
    /// let mast = SightOptions::new().with_observer_height(30.0);
    ///
    /// let answers = Query::new(&scene).terrain().sights_with(&[line(4.0), line(9.0)], mast)?;
    /// assert_eq!(answers[0].visibility(), Some(Visibility::Seen));
    /// assert_eq!(answers[1].visibility(), None); // there is no ground at x = 9
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a height is negative or not finite.
    pub fn sights_with(
        &self,
        segments: &[LineSegment],
        options: SightOptions,
    ) -> Result<Vec<Answer>, TerrainError> {
        options.check()?;
        Ok(self.sights_from_ground(segments, options))
    }

    fn sights_from_ground(&self, segments: &[LineSegment], options: SightOptions) -> Vec<Answer> {
        // Find the ground under the ends that stand on it, all in one batch.
        let lifts = |segment: &LineSegment| {
            let observer = lift(segment.start, options.observer_height(), self.eye_height());
            [observer, lift(segment.end, options.target_height(), 0.0)]
        };
        let standing: Vec<Position> = segments
            .iter()
            .flat_map(|segment| [segment.start, segment.end].into_iter().zip(lifts(segment)))
            .filter_map(|(end, lift)| lift.and(Some(end.into())))
            .collect();
        let mut grounds = self.grounds(&self.chart, &standing, 0.0).into_iter();
        drop(standing);

        // Put the ends in the world. One that has no ground is NaN.
        let mut doubts = Vec::new();
        let mut chords = Vec::with_capacity(segments.len());
        for (index, segment) in segments.iter().enumerate() {
            let mut place = |end: Point3<f64>, lift: Option<f64>| {
                let Some(lift) = lift else {
                    return self.chart.plumb(end.into()).raised(0.0);
                };
                let ground = grounds.next().expect("each standing end has an answer");
                let point = ground.surface().map(|surface| surface.point);
                if ground.missing.is_some() || ground.meets_hole {
                    doubts.push((index, ground));
                }
                point.map_or(Point3::from([f64::NAN; 3]), |point| {
                    self.chart.plumb(point.into()).raised(lift)
                })
            };
            let [observer, target] = lifts(segment);
            chords.push(LineSegment::new(
                place(segment.start, observer),
                place(segment.end, target),
            ));
        }
        drop(grounds);

        let mut answers = self.look(chords, Detail::FirstObstacle, 1.0);
        for (index, ground) in doubts {
            let answer = &mut answers[index];
            answer.meets_hole |= ground.meets_hole;
            answer.missing = answer.missing.take().or(ground.missing);
        }
        self.in_chart(self.with_true_normals(answers))
    }

    /// Answers the lines between pairs of world points, in world space.
    pub(super) fn look(&self, chords: Vec<LineSegment>, detail: Detail, share: f64) -> Vec<Answer> {
        let lines: Vec<SightLine> = chords
            .into_par_iter()
            .map(|chord| self.bend(chord))
            .collect();
        let max_error = MAX_CURVE_ERROR_METRES / self.metric.height_unit;
        let mut answers;
        if self.grids.has_meshes {
            answers = self.first_crossings(&lines, max_error, share);
            self.hide_underground_lines(&lines, max_error, detail, &mut answers);
        } else {
            answers = vec![Answer::default(); lines.len()];
            (self.progress)(share);
        }
        answers
            .par_iter_mut()
            .zip(&lines)
            .for_each(|(answer, line)| {
                self.look_over_grids(line, answer);
                if let Some(obstacle) = answer.surfaces.first_mut() {
                    obstacle.distance = (obstacle.point - line.chord.start).norm();
                }
                answer.visibility = line.is_finite().then_some(match answer.surface() {
                    Some(_) => Visibility::Hidden,
                    None => Visibility::Seen,
                });
            });
        answers
    }

    fn bend(&self, mut chord: LineSegment) -> SightLine {
        chord.end = self.georeference.frame.nearest_copy(chord.end, chord.start);
        let start = self.chart.plumb_through(chord.start);
        let end = self.chart.plumb_through(chord.end);
        let distance = self.metric.distance(&start, &end);
        let sag = self.metric.sag(distance, self.refraction().unwrap_or(0.0));
        let up = (start.up + end.up)
            .try_normalize(0.0)
            .unwrap_or(Vector3::zeros());
        // Among meshes the tolerance is a length in the world, however little that is like the ground.
        let level_length = if self.grids.has_meshes {
            0.0
        } else {
            self.metric.to_metres(distance) / self.metric.height_unit
        };
        SightLine::new(chord, up * -sag, level_length)
    }

    fn look_over_grids(&self, line: &SightLine, answer: &mut Answer) {
        let mut first_hole = f64::INFINITY;
        for grid in self.grids.iter().filter(|_| line.is_finite()) {
            let sight = grid.look_along(line);
            first_hole = first_hole.min(sight.first_hole.unwrap_or(f64::INFINITY));
            if let Some(obstacle) = sight.obstacle {
                answer.keep_nearest(obstacle);
            }
        }
        answer.meets_hole = first_hole <= answer.surface().map_or(1.0, |obstacle| obstacle.ratio);
    }
}

/// Returns how far above the ground an end is, or `None` if it is at its own z.
fn lift(end: Point3<f64>, given: Option<f64>, default: f64) -> Option<f64> {
    given.or(Position::from(end).z().is_none().then_some(default))
}
