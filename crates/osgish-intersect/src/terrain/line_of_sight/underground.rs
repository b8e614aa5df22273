//! Finds the sight lines that are blocked because they are underground, even though they cross no
//! triangle.
//!
//! This can happen in two ways. An endpoint may be buried. Or an endpoint may lie on a surface,
//! with the line leaving on that surface's underside. To detect both cases, rays are cast from a
//! *probe*: a point on the line that is very close to an endpoint. The first surface above the
//! probe is its *roof*, and the first surface at or below the probe is its *floor*.
//!
//! | roof | floor | the probe is |
//! | --- | --- | --- |
//! | no | either | above ground, whichever way the triangles are wound |
//! | yes | no | buried |
//! | yes | yes | under a bridge or in a tunnel, unless the line leaves from a back face |

use nalgebra::{Point3, Unit, Vector3};

use super::ObstacleMode;
use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;
use crate::terrain::coordinates::CoordinateMode;
use crate::terrain::height_range::HeightRange;
use crate::terrain::segment_query::SegmentQuery;
use crate::terrain::sight_line::SightLine;
use crate::terrain::{Answer, Surface, Terrain};
use crate::tiles::MissingTile;

/// The distance from a line's endpoint to its probe, as a multiple of the line's
/// [tolerance](SightLine::tolerance). The distance comes to about 1e-5 of the line's length.
const PROBE_OFFSET: f64 = 1e3;

/// The distance by which a ray starts behind its probe, as a multiple of the line's tolerance. The
/// offset lets the ray hit a surface that passes through the probe itself.
const RAY_START_OFFSET: f64 = 4.0;

/// The number of bisection steps that locate the point where a line passes under a mesh's boundary.
/// The result is accurate to 1e-9 of the line's length.
const BISECTION_STEPS: usize = 30;

/// A probe, stored as a line's endpoint and the line's direction there. [`point`](Self::point)
/// returns the position of the probe itself.
#[derive(Clone, Copy)]
struct Probe {
    endpoint: Point3<f64>,
    /// The next corner along the line from `endpoint`. A curved line is approximated by straight
    /// pieces, and this corner ends the piece that starts at `endpoint`.
    toward: Point3<f64>,
    tolerance: f64,
}

/// The roof and the floor of a [`Probe`] that has a roof.
struct Enclosure {
    probe_index: usize,
    roof: Surface,
    floor: Option<Surface>,
}

/// A function that returns the probe with a given index.
type ProbeFn<'a> = dyn Fn(usize) -> Probe + Sync + 'a;

impl Terrain<'_> {
    /// Adds an obstacle to each line that is underground at an endpoint, unless the line already
    /// has an earlier obstacle.
    ///
    /// A curved line is cast as a polyline of straight pieces, which stays within `max_error` of
    /// the curve.
    pub(super) fn hide_underground_lines(
        &self,
        lines: &[SightLine],
        max_error: f64,
        obstacle_mode: ObstacleMode,
        answers: &mut [Answer],
    ) {
        // List the endpoints that could change an answer, each as a line's index and a parameter
        // `t`. The observer is at `t = 0`, and the target is at `t = 1`.
        let mut endpoints: Vec<(usize, f64)> = Vec::new();
        for (line, answer) in answers.iter().enumerate() {
            let is_clear = answer.surface().is_none();
            if lines[line].is_finite() && (is_clear || obstacle_mode == ObstacleMode::FirstObstacle)
            {
                endpoints.push((line, 0.0));
                if is_clear {
                    endpoints.push((line, 1.0));
                }
            }
        }

        // Find the roof and the floor of each endpoint's probe.
        let probe = |index: usize| {
            let (line, t) = endpoints[index];
            Probe::at_endpoint(&lines[line], t, max_error)
        };
        let mut missing = Vec::new();
        let enclosures = self.find_enclosures(endpoints.len(), &probe, &mut missing);
        let (buried, with_floor): (Vec<_>, Vec<_>) = enclosures
            .into_iter()
            .partition(|enclosure| enclosure.floor.is_none());

        // Add an obstacle to each line that leaves from a back face or has a buried endpoint.
        for (index, back_face) in self.find_back_faces(with_floor, &probe, &mut missing) {
            let (line, ratio) = endpoints[index];
            let point = probe(index).endpoint;
            answers[line].keep_nearest(Surface {
                ratio,
                point,
                ..back_face
            });
        }
        for enclosure in &buried {
            let (line, ratio) = endpoints[enclosure.probe_index];
            let point = probe(enclosure.probe_index).endpoint;
            answers[line].keep_nearest(self.roof_above(point, &enclosure.roof, ratio));
        }

        // If only the target is buried, the first obstacle is where the line goes underground.
        if obstacle_mode == ObstacleMode::FirstObstacle {
            let entering: Vec<usize> = buried
                .iter()
                .map(|enclosure| endpoints[enclosure.probe_index].0)
                .filter(|&line| answers[line].surfaces[0].ratio == 1.0)
                .collect();
            self.find_entry_points(lines, &entering, answers);
        }

        for (index, tile) in missing {
            let (line, _) = endpoints[index];
            answers[line].missing.get_or_insert(tile);
        }
    }

    /// Returns the enclosure of each probe that has a roof.
    ///
    /// Any missing tile (a linked file that could not be loaded) that could change the result is
    /// appended to `missing`, with its probe's index.
    fn find_enclosures(
        &self,
        probe_count: usize,
        probe: &ProbeFn<'_>,
        missing: &mut Vec<(usize, MissingTile)>,
    ) -> Vec<Enclosure> {
        let cast = |count, probe: &ProbeFn<'_>, direction| {
            let rays = VerticalRays {
                probe,
                direction,
                mode: &self.mode,
                height_range: self.height_range(),
            };
            self.cast_segments(&rays, count, HitLimit::Nearest, 0.0)
        };

        let mut enclosures = Vec::new();
        let roofs = cast(probe_count, probe, Direction::Up);
        for (probe_index, mut answer) in roofs.into_iter().enumerate() {
            if let Some(tile) = answer.missing {
                missing.push((probe_index, tile));
            }
            if let Some(roof) = answer.surfaces.pop() {
                enclosures.push(Enclosure {
                    probe_index,
                    roof,
                    floor: None,
                });
            }
        }

        let enclosed_probe = |index: usize| probe(enclosures[index].probe_index);
        let floors = cast(enclosures.len(), &enclosed_probe, Direction::Down);
        for (enclosure, mut answer) in enclosures.iter_mut().zip(floors) {
            if let Some(tile) = answer.missing {
                missing.push((enclosure.probe_index, tile));
            }
            enclosure.floor = answer.surfaces.pop();
        }
        enclosures
    }

    /// Finds each probe whose endpoint lies on a triangle, and whose line continues behind that
    /// triangle. Returns the index of each such probe, with that triangle.
    ///
    /// Being behind a triangle's plane is not enough: at a convex edge, a line in the open can be
    /// behind the plane of one of the two triangles. So a triangle counts only if it is visible
    /// from the probe. Short rays along the six axis directions find those triangles.
    fn find_back_faces(
        &self,
        mut enclosures: Vec<Enclosure>,
        probe: &ProbeFn<'_>,
        missing: &mut Vec<(usize, MissingTile)>,
    ) -> Vec<(usize, Surface)> {
        // Skip a line that runs along its probe's floor. If such a line's probe were at the floor's
        // edge, the rays would graze the side faces below that edge, and could wrongly report those
        // faces.
        enclosures.retain(|enclosure| {
            let floor = enclosure.floor.as_ref();
            !floor.is_some_and(|floor| probe(enclosure.probe_index).lies_along(floor))
        });

        let mut back_faces = Vec::new();
        for batch in enclosures.chunks(self.batch_len() / AXES.len()) {
            let rays = AxisRays(&|index| probe(batch[index].probe_index));
            let answers =
                self.cast_segments(&rays, batch.len() * AXES.len(), HitLimit::Nearest, 0.0);
            for (enclosure, axis_answers) in batch.iter().zip(answers.chunks(AXES.len())) {
                let index = enclosure.probe_index;
                let mut surfaces = axis_answers.iter().filter_map(Answer::surface);
                if let Some(face) = surfaces.find(|surface| probe(index).leaves_back_of(surface)) {
                    back_faces.push((index, face.clone()));
                }
                if let Some(tile) = axis_answers
                    .iter()
                    .find_map(|answer| answer.missing.clone())
                {
                    missing.push((index, tile));
                }
            }
        }
        back_faces
    }

    /// Finds, by bisection, where each of the given lines passes under the mesh's boundary, and
    /// moves the line's obstacle to that point.
    ///
    /// `entering` holds the indices of the lines that run from above ground to a buried target
    /// without hitting a triangle. Such a line gets underground from the side, by passing below the
    /// mesh's boundary.
    fn find_entry_points(&self, lines: &[SightLine], entering: &[usize], answers: &mut [Answer]) {
        // For each line, this is the largest `t` that is known to be above ground.
        let mut t_clear = vec![0.0; entering.len()];
        let mut step = 1.0;
        for _ in 0..BISECTION_STEPS {
            step /= 2.0;
            let probe = |index: usize| Probe::at(&lines[entering[index]], t_clear[index] + step);
            let mut is_buried = vec![false; entering.len()];
            for enclosure in self.find_enclosures(entering.len(), &probe, &mut Vec::new()) {
                let index = enclosure.probe_index;
                if enclosure.floor.is_none() {
                    is_buried[index] = true;
                    let t = t_clear[index] + step;
                    let obstacle = self.roof_above(probe(index).endpoint, &enclosure.roof, t);
                    answers[entering[index]].keep_nearest(obstacle);
                }
            }
            for (t, is_buried) in t_clear.iter_mut().zip(is_buried) {
                if !is_buried {
                    *t += step;
                }
            }
        }
    }

    /// Returns the obstacle for a buried `point` of a line. The obstacle is on the roof's plane,
    /// directly above `point`. `roof.point` would be slightly to one side, because it is above the
    /// probe and not above `point`.
    fn roof_above(&self, point: Point3<f64>, roof: &Surface, ratio: f64) -> Surface {
        let up = self.mode.vertical_line_through(point).up;
        let depth = roof.normal.dot(&(roof.point - point)) / roof.normal.dot(&up);
        // A nearly vertical plane gives a meaningless depth. In that case, keep the roof's point.
        let max_depth = 2.0 * (roof.point - point).norm();
        let point = if depth.abs() <= max_depth {
            point + up * depth
        } else {
            roof.point
        };
        Surface {
            ratio,
            point,
            ..roof.clone()
        }
    }
}

impl Probe {
    /// Returns the probe for a line's start if `t` is 0, and otherwise the probe for its end.
    fn at_endpoint(line: &SightLine, t: f64, max_error: f64) -> Self {
        let polyline = line.polyline(max_error);
        let (endpoint, next_corner) = if t == 0.0 {
            (line.chord.start, 1)
        } else {
            (line.chord.end, polyline.last_index())
        };
        Self {
            endpoint,
            toward: polyline.corner(next_corner).1,
            tolerance: line.tolerance,
        }
    }

    /// Returns a probe that lies exactly at a point of a line, and has no direction.
    fn at(line: &SightLine, t: f64) -> Self {
        Self {
            endpoint: line.point_at(t),
            toward: line.point_at(t),
            tolerance: line.tolerance,
        }
    }

    /// Returns the probe's position, a short way from the endpoint along the line.
    fn point(&self) -> Point3<f64> {
        let direction = self.toward - self.endpoint;
        self.endpoint + direction * (PROBE_OFFSET * self.tolerance / direction.norm()).min(0.5)
    }

    /// Returns the signed distances of `endpoint` and `toward` from a plane.
    fn distances(&self, normal: &Unit<Vector3<f64>>, on_plane: Point3<f64>) -> [f64; 2] {
        [self.endpoint, self.toward].map(|point| normal.dot(&(point - on_plane)))
    }

    /// Returns whether the probe is behind a plane.
    ///
    /// If the endpoint lies in the plane and the line grazes the plane, rounding could put the
    /// probe on either side. So for an endpoint in the plane, the line's direction decides.
    fn is_behind(&self, normal: &Unit<Vector3<f64>>, on_plane: Point3<f64>) -> bool {
        match self.distances(normal, on_plane) {
            [at_endpoint, ahead] if at_endpoint.abs() <= self.tolerance => ahead < -self.tolerance,
            _ => normal.dot(&(self.point() - on_plane)) < 0.0,
        }
    }

    /// Returns whether the endpoint lies in a surface's plane, and the line continues behind that
    /// plane.
    fn leaves_back_of(&self, surface: &Surface) -> bool {
        let [at_endpoint, ahead] = self.distances(&surface.normal, surface.point);
        at_endpoint.abs() <= self.tolerance && ahead < -self.tolerance
    }

    /// Returns whether the line's piece at this endpoint lies in a surface's plane.
    fn lies_along(&self, surface: &Surface) -> bool {
        let distances = self.distances(&surface.normal, surface.point);
        distances
            .iter()
            .all(|distance| distance.abs() <= self.tolerance)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

/// Queries that cast a ray straight up or straight down from each probe.
struct VerticalRays<'a> {
    probe: &'a ProbeFn<'a>,
    direction: Direction,
    mode: &'a CoordinateMode,
    height_range: HeightRange,
}

impl SegmentQuery for VerticalRays<'_> {
    const IS_VERTICAL: bool = true;
    const HITS_BOTH_FACES: bool = true;

    fn segment(&self, query: usize) -> LineSegment {
        let probe = (self.probe)(query);
        let point = probe.point();
        let vertical = self.mode.vertical_line_through(point);
        let start_offset = vertical.up * (RAY_START_OFFSET * probe.tolerance);
        match self.direction {
            Direction::Up => {
                let top = self.height_range.outer_top.max(vertical.height);
                LineSegment::new(point - start_offset, vertical.at(top))
            }
            Direction::Down => {
                let bottom = self.height_range.outer_bottom.min(vertical.height);
                LineSegment::new(point + start_offset, vertical.at(bottom))
            }
        }
    }

    /// Accepts a surface above the probe for an upward ray, and a surface at or below the probe for
    /// a downward ray. The rays start behind the probe, so they can hit surfaces on the wrong side.
    fn accepts_hit(&self, query: usize, _: usize, hit: &Hit) -> bool {
        let probe = (self.probe)(query);
        let up = self.mode.vertical_line_through(probe.endpoint).up;
        let faces_up = hit.world_normal.dot(&up) >= 0.0;
        let upward_normal = if faces_up {
            hit.world_normal
        } else {
            -hit.world_normal
        };
        probe.is_behind(&upward_normal, hit.world_point) == (self.direction == Direction::Up)
    }
}

/// The six axis directions.
const AXES: [[f64; 3]; 6] = [
    [0.0, 0.0, 1.0],
    [0.0, 0.0, -1.0],
    [1.0, 0.0, 0.0],
    [-1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, -1.0, 0.0],
];

/// Queries that cast a short ray from each probe along each of the [`AXES`]. At least one of these
/// rays reaches any plane through the probe's endpoint.
struct AxisRays<'a>(&'a ProbeFn<'a>);

impl SegmentQuery for AxisRays<'_> {
    const HITS_BOTH_FACES: bool = true;

    fn segment(&self, query: usize) -> LineSegment {
        let probe = self.0(query / AXES.len());
        let step = Vector3::from(AXES[query % AXES.len()]) * probe.tolerance;
        let point = probe.point();
        LineSegment::new(
            point - step * RAY_START_OFFSET,
            point + step * (2.0 * PROBE_OFFSET),
        )
    }
}
