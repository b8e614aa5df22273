//! Tests lines of sight. The ground counts as solid, so a line that runs under it is blocked.
//!
//! Elevation grids are tested in `grid/obstacle.rs`. For meshes, `mesh_hits.rs` finds the first
//! triangle that a line hits, and `underground.rs` finds the lines that are underground without
//! hitting any triangle.

mod mesh_hits;
mod options;
mod underground;

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;

pub use options::SightOptions;

use super::sight_line::SightLine;
use super::{Answer, Position, Terrain, TerrainError, Visibility};
use crate::segment::LineSegment;

/// The maximum distance between a curved sight line and the polyline that is cast against meshes.
const MAX_CURVE_ERROR_METRES: f64 = 1e-3;

/// The obstacle to report when a line is blocked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ObstacleMode {
    /// Any obstacle, because only the visibility matters.
    AnyObstacle,
    /// The obstacle that is nearest to the observer.
    FirstObstacle,
}

impl Terrain<'_> {
    /// Tests lines of sight. Each answer says whether the segment's end is
    /// [visible](Answer::visibility) from its start, and gives the first obstacle if it is not.
    ///
    /// The ground is solid, and the planet is [curved](Self::with_refraction). An endpoint may lie
    /// on a surface, as a target on the ground does. That surface blocks the line only if the line
    /// passes below it. The tolerance for lying on a surface is 1e-8 of the line's length.
    ///
    /// If an endpoint is a [`Position`] without a z, it is placed relative to the highest surface
    /// at its x and y. The observer (the segment's start) is 2 m above that surface, and the target
    /// (the segment's end) is on it. Use [`sights_with`](Self::sights_with) for other heights.
    #[doc(alias = "LineOfSight")]
    pub fn sights(&self, segments: &[LineSegment]) -> Vec<Answer> {
        self.sights_from_ground(segments, SightOptions::new())
    }

    /// Tests lines of sight as [`sights`](Self::sights) does, with the endpoints at given heights
    /// above the ground.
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
    /// assert_eq!(answers[1].visibility(), None); // There is no ground at x = 9.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails if a height is negative or not finite.
    pub fn sights_with(
        &self,
        segments: &[LineSegment],
        options: SightOptions,
    ) -> Result<Vec<Answer>, TerrainError> {
        options.check()?;
        Ok(self.sights_from_ground(segments, options))
    }

    fn sights_from_ground(&self, segments: &[LineSegment], options: SightOptions) -> Vec<Answer> {
        // Some endpoints are placed relative to the ground. Find the ground for them in one batch.
        let endpoint_heights = |segment: &LineSegment| {
            let observer = height_above_ground(
                segment.start,
                options.observer_height(),
                self.default_observer_height(),
            );
            let target = height_above_ground(segment.end, options.target_height(), 0.0);
            [observer, target]
        };
        let standing: Vec<Position> = segments
            .iter()
            .flat_map(|segment| {
                [segment.start, segment.end]
                    .into_iter()
                    .zip(endpoint_heights(segment))
            })
            .filter_map(|(endpoint, height)| height.and(Some(endpoint.into())))
            .collect();
        let mut grounds = self.ground_heights(&self.mode, &standing, 0.0).into_iter();
        drop(standing);

        // Convert the endpoints to world space. An endpoint becomes NaN if it should be placed
        // relative to the ground, but there is no ground under it.
        let mut incomplete_grounds = Vec::new();
        let mut chords = Vec::with_capacity(segments.len());
        for (index, segment) in segments.iter().enumerate() {
            let mut to_world = |endpoint: Point3<f64>, height: Option<f64>| {
                let Some(height) = height else {
                    return self.mode.vertical_line(endpoint.into()).raised(0.0);
                };
                let ground = grounds
                    .next()
                    .expect("each standing endpoint has an answer");
                let point = ground.surface().map(|surface| surface.point);
                if ground.missing.is_some() || ground.meets_hole {
                    incomplete_grounds.push((index, ground));
                }
                point.map_or(Point3::from([f64::NAN; 3]), |point| {
                    self.mode.vertical_line(point.into()).raised(height)
                })
            };
            let [observer_height, target_height] = endpoint_heights(segment);
            let observer = to_world(segment.start, observer_height);
            let target = to_world(segment.end, target_height);
            chords.push(LineSegment::new(observer, target));
        }
        drop(grounds);

        // Trace the lines. If the search for the ground under an endpoint met a no-data cell or a
        // missing file, record that in the line's answer.
        let mut answers = self.trace_sight_lines(chords, ObstacleMode::FirstObstacle, 1.0);
        for (index, ground) in incomplete_grounds {
            let answer = &mut answers[index];
            answer.meets_hole |= ground.meets_hole;
            answer.missing = answer.missing.take().or(ground.missing);
        }
        self.to_query_coordinates(self.with_true_normals(answers))
    }

    /// Traces a curved sight line for each *chord*: the straight segment from an observer to a
    /// target. The chords and the answers are in world space.
    pub(super) fn trace_sight_lines(
        &self,
        chords: Vec<LineSegment>,
        obstacle_mode: ObstacleMode,
        progress_share: f64,
    ) -> Vec<Answer> {
        let lines: Vec<SightLine> = chords
            .into_par_iter()
            .map(|chord| self.curved_sight_line(chord))
            .collect();
        let max_error = MAX_CURVE_ERROR_METRES / self.metric.height_unit;

        // Test the meshes.
        let mut answers;
        if self.grids.has_meshes {
            answers = self.first_mesh_hits(&lines, max_error, progress_share);
            self.hide_underground_lines(&lines, max_error, obstacle_mode, &mut answers);
        } else {
            answers = vec![Answer::default(); lines.len()];
            (self.progress)(progress_share);
        }

        // Test the grids, and complete the answers.
        answers
            .par_iter_mut()
            .zip(&lines)
            .for_each(|(answer, line)| {
                self.test_against_grids(line, answer);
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

    /// Returns the sight line between a chord's endpoints, bent by curvature and refraction. The
    /// line takes the shorter way around the planet.
    fn curved_sight_line(&self, mut chord: LineSegment) -> SightLine {
        chord.end = self.georeference.frame.nearest_copy(chord.end, chord.start);
        let start = self.mode.vertical_line_through(chord.start);
        let end = self.mode.vertical_line_through(chord.end);
        let distance = self.metric.distance(&start, &end);
        let sag = self.metric.sag(distance, self.refraction().unwrap_or(0.0));
        let up = (start.up + end.up)
            .try_normalize(0.0)
            .unwrap_or(Vector3::zeros());
        // The line's tolerance normally grows with its length in world space or its length on the
        // ground, whichever is greater. Meshes are tested in world space, so if the scene has any,
        // the tolerance must use the world-space length. Passing a ground length of 0 achieves
        // that.
        let ground_length = if self.grids.has_meshes {
            0.0
        } else {
            self.metric.to_metres(distance) / self.metric.height_unit
        };
        SightLine::new(chord, up * -sag, ground_length)
    }

    /// Updates an answer with the obstacles and holes (no-data cells) that a line meets on the
    /// elevation grids.
    fn test_against_grids(&self, line: &SightLine, answer: &mut Answer) {
        let mut first_hole = f64::INFINITY;
        for grid in self.grids.iter().filter(|_| line.is_finite()) {
            let result = grid.test_sight_line(line);
            first_hole = first_hole.min(result.first_hole.unwrap_or(f64::INFINITY));
            if let Some(obstacle) = result.obstacle {
                answer.keep_nearest(obstacle);
            }
        }
        answer.meets_hole = first_hole <= answer.surface().map_or(1.0, |obstacle| obstacle.ratio);
    }
}

/// Returns how far above the ground to place an endpoint, or `None` if it stays at its own z.
///
/// `height` is the caller's setting, if any. `default` is for an endpoint with no setting and no z.
fn height_above_ground(endpoint: Point3<f64>, height: Option<f64>, default: f64) -> Option<f64> {
    let has_z = Position::from(endpoint).z().is_some();
    if has_z {
        height
    } else {
        height.or(Some(default))
    }
}
