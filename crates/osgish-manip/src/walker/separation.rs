//! Finds the shortest move that frees the capsule from several shallow overlaps at once.
//!
//! Each overlap confines the move to a half-space. Pushing out of one overlap after another would
//! hardly converge in a narrow wedge, so the half-spaces are collected and solved together, as in a
//! cutting-plane method. If they leave no room, the capsule is jammed.

use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

use super::Walker;
use crate::world::{MovingScene, Overlap};

/// The longest move, in body radii. It is too short to take the capsule's axis through a surface.
pub(super) const MAX_SEPARATION_RADII: f64 = 0.7;
/// The maximum number of overlaps that one move resolves.
const MAX_HALF_SPACES: usize = 10;

/// The moves `m` for which `normal · m` is at least `distance`.
#[derive(Clone, Copy)]
struct HalfSpace {
    /// A unit vector.
    normal: Vector3<f64>,
    distance: f64,
}

impl Walker {
    /// Returns the deepest overlap that the walker would have had at a time, with its feet at
    /// `feet`. Surfaces that only touch the capsule, to within the tolerance, are ignored.
    pub(super) fn overlap_at(
        &self,
        feet: Point3<f64>,
        time: f64,
        scene: &MovingScene<'_>,
    ) -> Option<Overlap> {
        let mut capsule = self.capsule_at(feet);
        capsule.radius -= self.tolerances.distance;
        scene.deepest_overlap(capsule, time)
    }

    /// Returns the position nearest to `feet` at which the capsule was free at a time.
    ///
    /// If there is none close by, the error is the first overlap with a mover, or else the deepest.
    pub(super) fn separate(
        &self,
        feet: Point3<f64>,
        time: f64,
        scene: &MovingScene<'_>,
    ) -> Result<Point3<f64>, Overlap> {
        let radius = self.body.radius();
        let axis = self.capsule_at(feet).axis;
        let mut half_spaces = SmallVec::<[HalfSpace; MAX_HALF_SPACES]>::new();
        let mut offset = Vector3::zeros();
        let mut culprit: Option<Overlap> = None;

        while let Some(overlap) = self.overlap_at(feet + offset, time, scene) {
            let normal = *overlap.surface.normal;
            let distance = radius - overlap.surface.clearance(axis);
            half_spaces.push(HalfSpace { normal, distance });

            // Walkable ground pushes straight up, or else the walker would creep downhill.
            let shortest = if half_spaces.len() == 1 && self.is_walkable(normal) {
                Some(self.up * (distance / normal.dot(&self.up)))
            } else {
                shortest_move(&half_spaces, self.tolerances.distance / 2.0)
            };

            let pressing = match culprit {
                Some(earlier) if earlier.mover.is_some() || overlap.mover.is_none() => earlier,
                _ => overlap,
            };
            let has_room = half_spaces.len() < MAX_HALF_SPACES;
            match shortest {
                Some(shortest) if has_room && shortest.norm() <= MAX_SEPARATION_RADII * radius => {
                    offset = shortest;
                    culprit = Some(pressing);
                }
                _ => return Err(pressing),
            }
        }
        Ok(feet + offset)
    }
}

/// Returns the shortest vector that is within `tolerance` of every half-space.
///
/// That vector ends on one, two or three of the bounding planes, so every such choice is tried.
/// Parallel planes give a vector that is not finite, which is in no half-space.
fn shortest_move(half_spaces: &[HalfSpace], tolerance: f64) -> Option<Vector3<f64>> {
    let mut shortest: Option<Vector3<f64>> = None;
    let mut consider = |vector: Vector3<f64>| {
        let is_inside = |half: &HalfSpace| half.normal.dot(&vector) >= half.distance - tolerance;
        let max_length = shortest.map_or(f64::INFINITY, |shortest| shortest.norm());
        if vector.norm() < max_length && half_spaces.iter().all(is_inside) {
            shortest = Some(vector);
        }
    };

    for (i, &a) in half_spaces.iter().enumerate() {
        consider(a.normal * a.distance);
        for (j, &b) in half_spaces[..i].iter().enumerate() {
            // The shortest vector to the line in which two planes meet is at right angles to it.
            let across_line = HalfSpace {
                normal: a.normal.cross(&b.normal).normalize(),
                distance: 0.0,
            };
            consider(common_point(a, b, across_line));
            for &c in &half_spaces[..j] {
                consider(common_point(a, b, c));
            }
        }
    }
    shortest
}

/// Returns the point in which the bounding planes of three half-spaces meet, by Cramer's rule.
fn common_point(a: HalfSpace, b: HalfSpace, c: HalfSpace) -> Vector3<f64> {
    let sum = b.normal.cross(&c.normal) * a.distance
        + c.normal.cross(&a.normal) * b.distance
        + a.normal.cross(&b.normal) * c.distance;
    sum / a.normal.dot(&b.normal.cross(&c.normal))
}
