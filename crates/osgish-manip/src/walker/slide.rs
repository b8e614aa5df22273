//! Slides the walker's capsule along the surfaces that it hits. To *clip* a motion is to remove the
//! part of it that points into a surface.

use nalgebra::Vector3;
use smallvec::SmallVec;

use crate::world::Collision;

/// The maximum number of sweeps (shape casts) for one motion. Any motion that remains after them is
/// dropped.
pub(super) const MAX_SLIDE_ITERATIONS: usize = 8;

/// A bound on the rounding error of a dot product of unit vectors.
const DOT_PRODUCT_ERROR: f64 = 8.0 * f64::EPSILON;

/// A motion in progress, which is deflected along each surface that it hits.
pub(super) struct Slide {
    /// The whole motion, as it was requested.
    motion: Vector3<f64>,
    /// The whole motion, clipped against the surfaces that the capsule is touching.
    pub(super) clipped_motion: Vector3<f64>,
    /// The fraction of the motion that is still to be done.
    pub(super) fraction_left: f64,
    planes: ClipPlanes,
    iterations: usize,
    /// The distance that the capsule can move and still count as touching the same surfaces.
    tolerance: f64,
}

impl Slide {
    pub(super) fn new(motion: Vector3<f64>, tolerance: f64) -> Self {
        Self {
            motion,
            clipped_motion: motion,
            fraction_left: 1.0,
            planes: ClipPlanes::default(),
            iterations: 0,
            tolerance,
        }
    }

    /// Returns the motion to sweep next, or `None` if the slide has ended.
    pub(super) fn remaining_motion(&self) -> Option<Vector3<f64>> {
        let remaining = self.clipped_motion * self.fraction_left;
        let has_ended = self.iterations >= MAX_SLIDE_ITERATIONS || remaining == Vector3::zeros();
        (!has_ended).then_some(remaining)
    }

    /// Returns whether the capsule is touching two or more surfaces.
    pub(super) fn is_wedged(&self) -> bool {
        self.planes.normals.len() > 1
    }

    /// Updates the slide after a sweep of the remaining motion has ended at `hit`.
    pub(super) fn deflect(&mut self, hit: &Collision) {
        let distance_moved = self.clipped_motion.norm() * self.fraction_left * hit.ratio;
        if distance_moved > self.tolerance {
            self.planes.clear();
        }
        self.planes.add(*hit.surface.normal);
        self.clipped_motion = self.planes.clip(self.motion);
        self.fraction_left *= 1.0 - hit.ratio;
        self.iterations += 1;
    }
}

/// The tangent planes of the surfaces that the capsule is touching.
#[derive(Default)]
pub(super) struct ClipPlanes {
    /// Unit normals that point toward the capsule.
    normals: SmallVec<[Vector3<f64>; MAX_SLIDE_ITERATIONS]>,
}

impl ClipPlanes {
    pub(super) fn add(&mut self, normal: Vector3<f64>) {
        self.normals.push(normal);
    }

    /// Removes all planes. Call this once the capsule has moved, because it may have passed the end
    /// of a surface that it was touching.
    pub(super) fn clear(&mut self) {
        self.normals.clear();
    }

    /// Returns a copy in which each normal is converted, or left out if `convert` returns `None`.
    pub(super) fn filter_map(
        &self,
        convert: impl Fn(&Vector3<f64>) -> Option<Vector3<f64>>,
    ) -> Self {
        Self {
            normals: self.normals.iter().filter_map(convert).collect(),
        }
    }

    /// Returns the vector closest to `motion` that points into none of the planes.
    ///
    /// The result is `motion` itself, its projection onto one plane, its projection onto the crease
    /// between two planes, or zero.
    pub(super) fn clip(&self, motion: Vector3<f64>) -> Vector3<f64> {
        let normals = &self.normals;
        let error_bound = DOT_PRODUCT_ERROR * motion.norm();
        let is_allowed = |candidate: &Vector3<f64>| {
            normals
                .iter()
                .all(|normal| normal.dot(candidate) >= -error_bound)
        };
        if is_allowed(&motion) {
            return motion;
        }

        let along_planes = normals
            .iter()
            .map(|normal| motion - normal * normal.dot(&motion));
        let pairs = normals
            .iter()
            .enumerate()
            .flat_map(|(index, first)| normals[..index].iter().map(move |second| (first, second)));
        let along_creases = pairs
            .filter_map(|(first, second)| crease_direction(first, second))
            .map(|crease| crease * crease.dot(&motion));

        // The longest projection is the closest to the original motion.
        along_planes
            .chain(along_creases)
            .filter(is_allowed)
            .max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
            .unwrap_or_default()
    }
}

/// Returns the unit direction of the line in which two planes meet, or `None` if they are parallel.
fn crease_direction(first: &Vector3<f64>, second: &Vector3<f64>) -> Option<Vector3<f64>> {
    // `first × second` is inaccurate when the planes are nearly parallel. `first × difference` lies
    // along the same line, and stays accurate.
    let difference = first - second * first.dot(second).signum();
    first.cross(&difference).try_normalize(0.0)
}
