//! Finds the sight lines that are under a mesh without passing through it.
//!
//! Such a line has an end that is buried, or that lies on a surface and leaves into its underside.
//! A *probe* is the point of the line just off an end, and what is around it tells which:
//!
//! | above the probe | at or below it | the line is |
//! | --- | --- | --- |
//! | nothing | | in the open, however the ground is wound |
//! | a surface | nothing | underground |
//! | a surface | a surface | under a bridge or in a tunnel, unless it leaves into the back of a triangle |

use nalgebra::{Point3, Unit, Vector3};

use super::Detail;
use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;
use crate::terrain::coordinates::Chart;
use crate::terrain::height_range::Shaft;
use crate::terrain::segment_query::Lines;
use crate::terrain::sight_line::SightLine;
use crate::terrain::{Answer, Surface, Terrain};
use crate::tiles::MissingTile;

/// The distance from a line's end to its probe, in tolerances. That is 1e-5 of the line's length.
const PROBE_OFFSET: f64 = 1e3;

/// A ray starts this many tolerances behind its probe, so that it meets a surface that holds the probe.
const RAY_BACKSET: f64 = 4.0;

/// The halvings that find where a line goes under a mesh's edge, to 1e-9 of its length.
const BISECTIONS: usize = 30;

/// A point of a line, and the direction in which the line leaves it.
#[derive(Clone, Copy)]
struct Probe {
    end: Point3<f64>,
    /// The other end of the straight piece that starts there.
    toward: Point3<f64>,
    tolerance: f64,
}

/// The surfaces around a [`Probe`] that has one above it.
struct Enclosure {
    /// The probe's index.
    probe: usize,
    roof: Surface,
    floor: Option<Surface>,
}

/// A line's index, and the `t` of one of its ends.
type End = (usize, f64);

impl Terrain<'_> {
    /// Gives each line that is underground at an end an obstacle, unless it has an earlier one.
    pub(super) fn hide_underground_lines(
        &self,
        lines: &[SightLine],
        max_error: f64,
        detail: Detail,
        answers: &mut [Answer],
    ) {
        let mut ends: Vec<End> = Vec::new();
        for (index, answer) in answers.iter().enumerate() {
            let is_clear = answer.surface().is_none();
            if lines[index].is_finite() && (is_clear || detail == Detail::FirstObstacle) {
                ends.push((index, 0.0));
                ends.extend(is_clear.then_some((index, 1.0)));
            }
        }
        let probe = |index: usize| {
            let (line, t) = ends[index];
            Probe::at_end(&lines[line], t, max_error)
        };
        let mut missing = Vec::new();
        let enclosures = self.enclosures(ends.len(), &probe, &mut missing);
        let (buried, sheltered): (Vec<_>, Vec<_>) = enclosures
            .into_iter()
            .partition(|enclosure| enclosure.floor.is_none());

        for (index, back) in self.backs_entered(sheltered, &probe, &mut missing) {
            let (line, ratio) = ends[index];
            let point = probe(index).end;
            answers[line].keep_nearest(Surface {
                ratio,
                point,
                ..back
            });
        }
        for Enclosure {
            probe: index, roof, ..
        } in &buried
        {
            let (line, ratio) = ends[*index];
            answers[line].keep_nearest(self.over(probe(*index).end, roof, ratio));
        }
        if detail == Detail::FirstObstacle {
            let entering = buried
                .iter()
                .map(|enclosure| ends[enclosure.probe].0)
                .filter(|&line| answers[line].surfaces[0].ratio == 1.0);
            self.find_entries(lines, &entering.collect::<Vec<_>>(), answers);
        }
        for (index, file) in missing {
            answers[ends[index].0].missing.get_or_insert(file);
        }
    }

    /// Returns the surfaces above and below those of the probes that have one above. Adds the
    /// missing files that could change that to `missing`, each with its probe's index.
    fn enclosures(
        &self,
        count: usize,
        probe: &(dyn Fn(usize) -> Probe + Sync),
        missing: &mut Vec<(usize, MissingTile)>,
    ) -> Vec<Enclosure> {
        let cast = |count, probe: &(dyn Fn(usize) -> Probe + Sync), is_upward| {
            let rays = VerticalRays {
                probe,
                is_upward,
                chart: &self.chart,
                shaft: self.shaft(),
            };
            self.search(&rays, count, HitLimit::Nearest, 0.0)
        };
        let mut enclosures = Vec::new();
        for (probe, mut answer) in cast(count, probe, true).into_iter().enumerate() {
            missing.extend(answer.missing.map(|file| (probe, file)));
            enclosures.extend(answer.surfaces.pop().map(|roof| Enclosure {
                probe,
                roof,
                floor: None,
            }));
        }
        let floors = cast(
            enclosures.len(),
            &|index| probe(enclosures[index].probe),
            false,
        );
        for (enclosure, mut answer) in enclosures.iter_mut().zip(floors) {
            missing.extend(answer.missing.map(|file| (enclosure.probe, file)));
            enclosure.floor = answer.surfaces.pop();
        }
        enclosures
    }

    /// Returns the probes whose end is on a triangle that the line leaves into the back of, each
    /// with that triangle.
    ///
    /// Short rays along the six axes find the triangles that face the probe. On a convex edge the
    /// line may be behind the plane of another, which rightly does not count.
    fn backs_entered(
        &self,
        mut enclosures: Vec<Enclosure>,
        probe: &(dyn Fn(usize) -> Probe + Sync),
        missing: &mut Vec<(usize, MissingTile)>,
    ) -> Vec<(usize, Surface)> {
        // A line that lies on its floor would graze the side faces at the floor's edge.
        enclosures.retain(|enclosure| {
            let floor = enclosure.floor.as_ref();
            !floor.is_some_and(|floor| probe(enclosure.probe).lies_along(floor))
        });
        let mut backs = Vec::new();
        for batch in enclosures.chunks(self.batch_len() / AXES.len()) {
            let rays = AxisRays(&|index| probe(batch[index].probe));
            let answers = self.search(&rays, batch.len() * AXES.len(), HitLimit::Nearest, 0.0);
            for (enclosure, around) in batch.iter().zip(answers.chunks(AXES.len())) {
                let index = enclosure.probe;
                let mut surfaces = around.iter().filter_map(Answer::surface);
                let back = surfaces.find(|surface| probe(index).enters_back_of(surface));
                backs.extend(back.map(|back| (index, back.clone())));
                let file = around.iter().find_map(|answer| answer.missing.clone());
                missing.extend(file.map(|file| (index, file)));
            }
        }
        backs
    }

    /// Moves the obstacle of each line that comes from the open to a buried target, and crosses
    /// nothing, to where it passes under the mesh's edge.
    fn find_entries(&self, lines: &[SightLine], entering: &[usize], answers: &mut [Answer]) {
        let mut last_open = vec![0.0; entering.len()];
        let mut step = 1.0;
        for _ in 0..BISECTIONS {
            step /= 2.0;
            let probe = |index: usize| Probe::at(&lines[entering[index]], last_open[index] + step);
            let mut is_buried = vec![false; entering.len()];
            for enclosure in self.enclosures(entering.len(), &probe, &mut Vec::new()) {
                let index = enclosure.probe;
                if enclosure.floor.is_none() {
                    is_buried[index] = true;
                    let obstacle =
                        self.over(probe(index).end, &enclosure.roof, last_open[index] + step);
                    answers[entering[index]].keep_nearest(obstacle);
                }
            }
            for (t, is_buried) in last_open.iter_mut().zip(is_buried) {
                if !is_buried {
                    *t += step;
                }
            }
        }
    }

    /// Returns the point of a roof's plane that is over a point of a line, and not over its probe.
    fn over(&self, point: Point3<f64>, roof: &Surface, ratio: f64) -> Surface {
        let up = self.chart.plumb_through(point).up;
        let depth = roof.normal.dot(&(roof.point - point)) / roof.normal.dot(&up);
        let greatest_depth = 2.0 * (roof.point - point).norm();
        Surface {
            ratio,
            // The plane of a wall says nothing about the depth.
            point: if depth.abs() <= greatest_depth {
                point + up * depth
            } else {
                roof.point
            },
            ..roof.clone()
        }
    }
}

impl Probe {
    fn at_end(line: &SightLine, t: f64, max_error: f64) -> Self {
        let polyline = line.polyline(max_error);
        let (end, next_corner) = if t == 0.0 {
            (line.chord.start, 1)
        } else {
            (line.chord.end, polyline.last_index())
        };
        Self {
            end,
            toward: polyline.corner(next_corner).1,
            tolerance: line.tolerance,
        }
    }

    /// Returns a probe that is at a point of a line itself, and has no direction.
    fn at(line: &SightLine, t: f64) -> Self {
        Self {
            end: line.point_at(t),
            toward: line.point_at(t),
            tolerance: line.tolerance,
        }
    }

    fn point(&self) -> Point3<f64> {
        let direction = self.toward - self.end;
        self.end + direction * (PROBE_OFFSET * self.tolerance / direction.norm()).min(0.5)
    }

    /// Returns how far in front of a plane the line is, at its end and at the other end of its piece.
    fn distances(&self, normal: &Unit<Vector3<f64>>, on_plane: Point3<f64>) -> [f64; 2] {
        [self.end, self.toward].map(|point| normal.dot(&(point - on_plane)))
    }

    /// Returns whether the probe is behind a plane. For a plane that holds the end, the line's
    /// direction decides, since rounding could put the probe of a grazing line on either side.
    fn is_behind(&self, normal: &Unit<Vector3<f64>>, on_plane: Point3<f64>) -> bool {
        match self.distances(normal, on_plane) {
            [at_end, ahead] if at_end.abs() <= self.tolerance => ahead < -self.tolerance,
            _ => normal.dot(&(self.point() - on_plane)) < 0.0,
        }
    }

    fn enters_back_of(&self, surface: &Surface) -> bool {
        let [at_end, ahead] = self.distances(&surface.normal, surface.point);
        at_end.abs() <= self.tolerance && ahead < -self.tolerance
    }

    fn lies_along(&self, surface: &Surface) -> bool {
        let distances = self.distances(&surface.normal, surface.point);
        distances
            .iter()
            .all(|distance| distance.abs() <= self.tolerance)
    }
}

/// A ray straight up or straight down from each probe.
struct VerticalRays<'a> {
    probe: &'a (dyn Fn(usize) -> Probe + Sync),
    is_upward: bool,
    chart: &'a Chart,
    shaft: Shaft,
}

impl Lines for VerticalRays<'_> {
    const IS_PLUMB: bool = true;
    const SEES_BOTH_FACES: bool = true;

    fn segment(&self, question: usize) -> LineSegment {
        let probe = (self.probe)(question);
        let point = probe.point();
        let plumb = self.chart.plumb_through(point);
        let backset = plumb.up * (RAY_BACKSET * probe.tolerance);
        if self.is_upward {
            LineSegment::new(
                point - backset,
                plumb.at(self.shaft.outer_top.max(plumb.height)),
            )
        } else {
            LineSegment::new(
                point + backset,
                plumb.at(self.shaft.outer_bottom.min(plumb.height)),
            )
        }
    }

    fn counts(&self, question: usize, _: usize, hit: &Hit) -> bool {
        let probe = (self.probe)(question);
        let up = self.chart.plumb_through(probe.end).up;
        let faces_up = hit.world_normal.dot(&up) >= 0.0;
        let upper_side = if faces_up {
            hit.world_normal
        } else {
            -hit.world_normal
        };
        probe.is_behind(&upper_side, hit.world_point) == self.is_upward
    }
}

const AXES: [[f64; 3]; 6] = [
    [0.0, 0.0, 1.0],
    [0.0, 0.0, -1.0],
    [1.0, 0.0, 0.0],
    [-1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, -1.0, 0.0],
];

/// A ray from each probe along each of the [`AXES`]. One of them reaches any plane through the end.
struct AxisRays<'a>(&'a (dyn Fn(usize) -> Probe + Sync));

impl Lines for AxisRays<'_> {
    const SEES_BOTH_FACES: bool = true;

    fn segment(&self, question: usize) -> LineSegment {
        let probe = self.0(question / AXES.len());
        let step = Vector3::from(AXES[question % AXES.len()]) * probe.tolerance;
        let point = probe.point();
        LineSegment::new(
            point - step * RAY_BACKSET,
            point + step * (2.0 * PROBE_OFFSET),
        )
    }
}
