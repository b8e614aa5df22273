//! Getting clear, when the body has been put inside something or something has run into it.

use std::f64::consts::TAU;

use nalgebra::{Point3, Vector3};
use osgish_intersect::{Capsule, LineSegment};

use super::{Walker, level};
use crate::{ProbeKind, SolidWorld, SurfacePoint};

const MAX_PUSHES: usize = 8;
/// The search for room looks this far, in rings that grow by a factor.
const SEARCH_HEIGHTS: f64 = 4.0;
const FIRST_RING_RADII: f64 = 0.125;
const RING_GROWTH: f64 = 1.4;
const MAX_RINGS: usize = 40;
const LEVEL_DIRECTIONS: u32 = 16;

impl Walker {
    pub(super) fn depenetrate(&mut self, world: &dyn SolidWorld) {
        let start = self.feet;
        let Some(deepest) = self.overlap_at(start, world) else {
            return;
        };
        if let Some(feet) = self.push_out(deepest.clone(), world) {
            self.feet = feet;
            self.set_eye_offset(self.eye_offset - (feet - start).dot(&self.up).max(0.0));
        } else if let Some(feet) = self.search_for_room(&deepest, world) {
            self.put(feet, world);
        }
        self.note(ProbeKind::Escape, start, self.feet - start, Some(&deepest));
    }

    pub(super) fn overlap_at(
        &self,
        feet: Point3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        self.overlap(self.capsule_at(feet), world)
    }

    /// A mere touch is none.
    pub(super) fn overlap(
        &self,
        mut capsule: Capsule,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        capsule.radius -= self.tolerances.tolerance;
        world.deepest_overlap(capsule)
    }

    /// Backs away from the deepest overlap until there is none. No surface may meet the axis.
    fn push_out(&self, mut deepest: SurfacePoint, world: &dyn SolidWorld) -> Option<Point3<f64>> {
        let mut feet = self.feet;
        for _ in 0..MAX_PUSHES {
            let (Capsule { axis, radius }, normal) = (self.capsule_at(feet), *deepest.normal);
            let clearance = |end: Point3<f64>| (end - deepest.point).dot(&normal);
            let depth = radius - clearance(axis.start).min(clearance(axis.end));
            // Ground lifts it straight up, or it would creep down a slope.
            let push = if self.is_walkable(normal) {
                self.up * (depth / normal.dot(&self.up))
            } else {
                normal * depth
            };
            let radius = self.tolerances.tolerance;
            if world.sweep(Capsule { axis, radius }, push).is_some() {
                return None;
            }
            feet += push;
            match self.overlap_at(feet, world) {
                Some(next) => deepest = next,
                None => return Some(feet),
            }
        }
        None
    }

    /// The nearest place where it fits, by a straight way that crosses only what is deep in it now
    /// or, failing that, only what is in it at all. It never looks downward, where the world may end,
    /// nor up through a ceiling that is too low.
    fn search_for_room(
        &self,
        deepest: &SurfacePoint,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let (radius, right) = (self.body.radius(), self.forward.cross(&self.up));
        let outward = level(*deepest.normal, self.up)
            .try_normalize(0.1)
            .unwrap_or(right);
        let around = (0..LEVEL_DIRECTIONS).map(|index| {
            let (sin, cos) = (TAU * f64::from(index) / f64::from(LEVEL_DIRECTIONS)).sin_cos();
            outward * cos + self.up.cross(&outward) * sin
        });
        let slanting = around
            .clone()
            .step_by(2)
            .map(|way| (way + self.up).normalize());
        let over_the_eye = (deepest.point - self.feet).dot(&self.up) - self.body.height();
        let upward =
            (slanting.chain([self.up])).filter(|_| over_the_eye <= self.tolerances.tolerance);
        let directions = around.chain(upward);

        let rings =
            std::iter::successors(Some(FIRST_RING_RADII * radius), |r| Some(r * RING_GROWTH));
        let rings =
            (rings.take(MAX_RINGS)).take_while(|r| *r <= SEARCH_HEIGHTS * self.body.height());
        let nearest = |crossable: f64| {
            rings.clone().find_map(|distance| {
                (directions.clone())
                    .filter_map(|way| self.way_out(way * distance, crossable, world))
                    .min_by(|a, b| a.norm().total_cmp(&b.norm()))
            })
        };
        let way = nearest(radius / 2.0).or_else(|| nearest(radius - self.tolerances.tolerance))?;
        Some(self.feet + way)
    }

    /// As little of `way` as gets it clear, if it crosses nothing farther than `crossable` from the axis.
    fn way_out(
        &self,
        way: Vector3<f64>,
        crossable: f64,
        world: &dyn SolidWorld,
    ) -> Option<Vector3<f64>> {
        if self.overlap_at(self.feet + way, world).is_some() {
            return None;
        }
        let back = world.sweep(self.capsule_at(self.feet + way), -way);
        let way = way * back.map_or(1.0, |hit| 1.0 - hit.ratio);

        let axis = self.capsule_at(self.feet).axis;
        let is_crossable = |found: SurfacePoint| {
            let offset = found.point - axis.start;
            let along = offset
                .dot(&self.up)
                .clamp(0.0, self.body.height() - self.body.radius());
            (offset - self.up * along).norm() < crossable
        };
        // Looking back, the first surface is the farthest that it would cross.
        let is_open = |start: Point3<f64>| {
            (world.cast(LineSegment::new(start + way, start))).is_none_or(is_crossable)
        };
        [axis.start, axis.point_at(0.5), axis.end]
            .into_iter()
            .all(is_open)
            .then_some(way)
    }
}
