//! Frees a capsule that was placed inside an obstacle, or that an obstacle has appeared around or
//! deformed into.
//!
//! The walker first pushes the capsule out along the contact normals. If that fails, it searches in
//! many directions for the nearest free position.

use std::f64::consts::TAU;
use std::iter::successors;

use nalgebra::{Point3, Vector3};
use osgish_intersect::{Capsule, LineSegment};

use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::{SolidWorld, SurfacePoint};

/// The maximum number of pushes along contact normals. If they do not free the capsule, the search
/// starts.
const MAX_PUSHES: usize = 8;

/// The first distance that the search tries, in body radii.
const FIRST_SEARCH_DISTANCE_RADII: f64 = 0.125;
/// The ratio between one search distance and the next.
const SEARCH_DISTANCE_GROWTH: f64 = 1.4;
/// The greatest search distance, in eye heights.
const MAX_SEARCH_DISTANCE_HEIGHTS: f64 = 4.0;
/// The maximum number of distances that the search tries. It limits the work for a very thin body.
const MAX_SEARCH_ROUNDS: usize = 40;
/// The number of evenly spaced horizontal directions that the search tries.
const HORIZONTAL_DIRECTIONS: u32 = 16;
/// A unit normal whose horizontal part is shorter than this counts as vertical.
const MIN_HORIZONTAL_NORMAL_LENGTH: f64 = 0.1;

/// The outcome of an attempt to free the capsule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depenetration {
    /// The capsule is free.
    Clear,
    /// The capsule is free, but had to pass through a surface that had not reached its axis.
    SqueezedThrough,
    /// There is no way out.
    Failed,
}

/// The limits of a search for a free position.
#[derive(Clone, Copy)]
pub(super) struct Escape {
    pub(super) max_distance: f64,
    /// The way out may cross only surfaces that are within this distance of the capsule's axis.
    pub(super) crossable_radius: f64,
    pub(super) may_go_up: bool,
}

impl Walker {
    /// Moves the capsule out of anything that it overlaps. It stays in place if there is no way
    /// out.
    pub(super) fn depenetrate(&mut self, world: &dyn SolidWorld) -> Depenetration {
        let start = self.feet;
        let Some(deepest) = self.penetration_at(start, world) else {
            return Depenetration::Clear;
        };

        let mut result = Depenetration::Clear;
        if let Some(feet) = self.push_out(deepest.clone(), world) {
            self.feet = feet;
            // Leave the eye at its old height for now. It then rises smoothly to its new height, as
            // it does on a stair.
            let rise = (feet - start).dot(&self.up).max(0.0);
            self.set_eye_offset(self.eye_offset - rise);
        } else if let Some(feet) = self.find_way_out(&deepest, world) {
            let axis = self.capsule_at(start).axis;
            let center = axis.point_at(0.5);
            let way_out = LineSegment::new(center, center + (feet - start));
            if deepest.clearance(axis) > self.tolerances.distance && world.cast(way_out).is_some() {
                result = Depenetration::SqueezedThrough;
            }
            self.teleport(feet, world);
        } else {
            result = Depenetration::Failed;
        }
        self.record_probe(ProbeKind::Escape, start, self.feet - start, Some(&deepest));
        result
    }

    /// Returns the deepest penetration that the walker would have with its feet at `feet`.
    pub(super) fn penetration_at(
        &self,
        feet: Point3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        self.penetration(self.capsule_at(feet), world)
    }

    /// Returns the surface point that is deepest inside `capsule`. Surfaces that only touch the
    /// capsule, to within the tolerance, are ignored.
    pub(super) fn penetration(
        &self,
        mut capsule: Capsule,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        capsule.radius -= self.tolerances.distance;
        world.deepest_overlap(capsule)
    }

    /// Pushes the capsule away from its deepest penetration until none is left, and returns the new
    /// position of the feet. Fails if a push would move the capsule's axis through a surface.
    pub(super) fn push_out(
        &self,
        mut deepest: SurfacePoint,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let mut feet = self.feet;
        for _ in 0..MAX_PUSHES {
            let Capsule { axis, radius } = self.capsule_at(feet);
            let normal = *deepest.normal;
            let depth = radius - deepest.clearance(axis);

            // Walkable ground pushes straight up. Pushing along its normal would make the walker
            // creep downhill.
            let push = if self.is_walkable(normal) {
                self.up * (depth / normal.dot(&self.up))
            } else {
                normal * depth
            };

            let thin_axis = Capsule {
                axis,
                radius: self.tolerances.distance,
            };
            if world.sweep(thin_axis, push).is_some() {
                return None;
            }

            feet += push;
            match self.penetration_at(feet, world) {
                Some(next) => deepest = next,
                None => return Some(feet),
            }
        }
        None
    }

    /// Returns the nearest position of the feet to which a stuck capsule can escape.
    ///
    /// A capsule that is stuck in a wall may have to cross that wall's surface, but must not escape
    /// through other walls. So in the search's first pass, the path to the new position may cross
    /// only surfaces that are deep inside the stuck capsule. If that finds no position, the path
    /// may cross any surface that the stuck capsule overlaps.
    ///
    /// The search does not go upward if the deepest penetration is above the eye, because the
    /// walker would then pass through a low ceiling.
    fn find_way_out(&self, deepest: &SurfacePoint, world: &dyn SolidWorld) -> Option<Point3<f64>> {
        let radius = self.body.radius();
        let height_above_eye = (deepest.point - self.feet).dot(&self.up) - self.body.height();
        [radius / 2.0, radius - self.tolerances.distance]
            .into_iter()
            .find_map(|crossable_radius| {
                let escape = Escape {
                    max_distance: MAX_SEARCH_DISTANCE_HEIGHTS * self.body.height(),
                    crossable_radius,
                    may_go_up: height_above_eye <= self.tolerances.distance,
                };
                self.search_for_free_position(deepest, escape, world)
            })
    }

    /// Returns the nearest position of the feet at which the capsule fits. The capsule must be able
    /// to reach that position in a straight line.
    pub(super) fn search_for_free_position(
        &self,
        deepest: &SurfacePoint,
        escape: Escape,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let directions = self.search_directions(deepest, escape.may_go_up);
        let first_distance = FIRST_SEARCH_DISTANCE_RADII * self.body.radius();
        let offset = successors(Some(first_distance), |distance| {
            Some(distance * SEARCH_DISTANCE_GROWTH)
        })
        .take(MAX_SEARCH_ROUNDS)
        .take_while(|distance| *distance <= escape.max_distance)
        .find_map(|distance| {
            directions
                .clone()
                .map(|direction| direction * distance)
                .filter_map(|offset| self.try_escape(offset, escape.crossable_radius, world))
                .min_by(|a, b| a.norm().total_cmp(&b.norm()))
        })?;
        Some(self.feet + offset)
    }

    /// Returns the unit directions to search in: horizontal, diagonally upward and straight up.
    ///
    /// The search never goes downward, because there may be nothing under the floor.
    fn search_directions(
        &self,
        deepest: &SurfacePoint,
        may_go_up: bool,
    ) -> impl Iterator<Item = Vector3<f64>> + Clone {
        let up = self.up;
        let outward = horizontal(*deepest.normal, up)
            .try_normalize(MIN_HORIZONTAL_NORMAL_LENGTH)
            .unwrap_or(self.forward.cross(&up));
        let sideways = (0..HORIZONTAL_DIRECTIONS).map(move |index| {
            let (sin, cos) = (TAU * f64::from(index) / f64::from(HORIZONTAL_DIRECTIONS)).sin_cos();
            outward * cos + up.cross(&outward) * sin
        });

        let upward = sideways
            .clone()
            .step_by(2)
            .map(move |direction| (direction + up).normalize())
            .chain([up])
            .filter(move |_| may_go_up);

        sideways.chain(upward)
    }

    /// Returns the shortest part of `offset` that frees the capsule.
    ///
    /// Fails if the capsule does not fit at `offset`. Also fails if the move would cross a surface,
    /// unless the crossing is within `crossable_radius` of the capsule's current axis.
    fn try_escape(
        &self,
        offset: Vector3<f64>,
        crossable_radius: f64,
        world: &dyn SolidWorld,
    ) -> Option<Vector3<f64>> {
        if self.penetration_at(self.feet + offset, world).is_some() {
            return None;
        }

        // Sweep back from the free position until the capsule touches something.
        let hit = world.sweep(self.capsule_at(self.feet + offset), -offset);
        let offset = offset * hit.map_or(1.0, |hit| 1.0 - hit.ratio);

        // Check the paths of the bottom, middle and top of the axis. Each ray is cast backward, so
        // its first hit is the farthest surface that the path crosses.
        let axis = self.capsule_at(self.feet).axis;
        let axis_length = self.body.height() - self.body.radius();
        let is_crossable = |hit: SurfacePoint| {
            let from_bottom = hit.point - axis.start;
            let along_axis = from_bottom.dot(&self.up).clamp(0.0, axis_length);
            (from_bottom - self.up * along_axis).norm() < crossable_radius
        };
        let is_path_allowed = |start: Point3<f64>| {
            let backward = LineSegment::new(start + offset, start);
            world.cast(backward).is_none_or(is_crossable)
        };
        [axis.start, axis.point_at(0.5), axis.end]
            .into_iter()
            .all(is_path_allowed)
            .then_some(offset)
    }
}
