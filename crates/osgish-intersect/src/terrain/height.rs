use nalgebra::{Point2, Point3};

use super::chart::{Chart, Plumb};
use super::search::Lines;
use super::{Answer, Surface, Terrain};
use crate::{HitLimit, LineSegment};

/// A flat world's plumb lines reach this many times as far as its sphere, which may be too small.
const HEADROOM: f64 = 256.0;

/// What the first hit of a plumb line may be off by, for each unit of its length.
const ROUGHNESS: f64 = 1e-12;

/// Where a height is asked for: `[x, y]` for the highest surface, or `[x, y, z]` for the first at or
/// below that point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(pub(super) Point3<f64>);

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

/// The heights between which plumb lines run. They must not depend on what is loaded.
#[derive(Clone, Copy)]
pub(super) struct Shaft {
    top: f64,
    bottom: f64,
}

struct Heights<'a> {
    positions: &'a [Position],
    chart: Chart,
    shaft: Shaft,
}

impl Terrain<'_> {
    /// The ground at each position. Where there is none the answer has no surface, and not height 0.
    #[doc(alias = "HeightAboveTerrain")]
    pub fn heights(&self, positions: &[Position]) -> Vec<Answer> {
        self.heights_on(self.chart, positions, 1.0)
    }

    pub(super) fn heights_on(&self, chart: Chart, all: &[Position], share: f64) -> Vec<Answer> {
        let heights = Heights {
            positions: all,
            chart,
            shaft: self.shaft(),
        };
        let mut answers = self.search(&heights, all.len(), HitLimit::Nearest, share);
        let surfaces = answers.iter_mut().flat_map(|it| &mut it.surfaces);
        surfaces.for_each(|surface| surface.ratio = 0.0);
        answers
    }

    pub(super) fn shaft(&self) -> Shaft {
        let round_up = |length: f64| length.max(f64::MIN_POSITIVE).log2().ceil().exp2();
        let known = self.world.top().scene().root_node().bounding_box();
        let known = known.map(|bounds| bounds.magnitudes()).unwrap_or_default();
        if let Some(ellipsoid) = self.chart.ellipsoid() {
            let radii = [ellipsoid.equator_radius(), ellipsoid.polar_radius()];
            let (least, most) = (radii[0].min(radii[1]), radii[0].max(radii[1]));
            return Shaft {
                top: round_up(self.size().max(most)).max(round_up(known.max() - least)),
                // Here the first of the normals cross.
                bottom: -least * least / most,
            };
        }
        let sphere = self.world.sphere();
        let height = sphere.map(|it| it.center.z.abs() + it.radius);
        let height = height.filter(|&height| height > 0.0).unwrap_or(1.0);
        let top = round_up(HEADROOM * height).max(round_up(2.0 * known.z));
        Shaft { top, bottom: -top }
    }
}

impl Shaft {
    #[inline]
    pub(super) fn segment(&self, plumb: &Plumb) -> LineSegment {
        let start = plumb.height.clamp(self.bottom, self.top);
        LineSegment::new(plumb.at(start), plumb.at(self.bottom))
    }
}

impl Lines for Heights<'_> {
    const IS_PLUMB: bool = true;

    #[inline]
    fn segment(&self, question: usize) -> LineSegment {
        let plumb = self.chart.plumb(self.positions[question]);
        match self.chart {
            // Its foot is the position, however high that is.
            Chart::Geocentric(_) => {
                LineSegment::new(plumb.foot, plumb.at(-plumb.foot.coords.norm()))
            }
            _ => self.shaft.segment(&plumb),
        }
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
        // A billboard's corner is not where its path says.
        let is_sound = (fine - rough).abs() <= ROUGHNESS * self.shaft.top;
        let height = if is_sound { fine } else { rough };
        surface.distance = (plumb.height - height).max(0.0);
        surface.point = match self.chart {
            Chart::Geocentric(_) => plumb.at(height),
            _ => Point3::new(asked.x, asked.y, height),
        };
    }
}
