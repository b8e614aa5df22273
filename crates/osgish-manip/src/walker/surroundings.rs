//! Keeps the triangles around the walker in a cache during a time step, so that each sweep need not
//! traverse the scene's BVHs. This roughly halves the cost of a fast frame.
//!
//! The cached region is only a guess at where the walker will go. A sweep that leaves the region
//! traverses the BVHs, so a wrong guess costs time but never changes a result.

use nalgebra::Vector3;
use osgish_core::BoundingBox;
use osgish_intersect::internal::{CachedQuery, TriangleCache};

use super::Walker;
use super::substep::MAX_SUBSTEP_RADII;
use crate::world::SolidWorld;

/// The longest motion that one region covers, in body radii. The default body moves by 2.8 radii in
/// 1/60 s at its maximum speed.
const MAX_LOOKAHEAD_RADII: f64 = 3.0;
/// The least padding of a region, in body radii.
const MIN_PADDING_RADII: f64 = 0.05;

/// The world of one time step.
pub(super) struct Surroundings<'a> {
    world: &'a dyn SolidWorld,
    /// The world with a cache, if the world is a scene.
    cached: Option<CachedQuery<'a>>,
    /// The positions of the feet from which a substep is likely to stay in the cached region.
    covered: Option<BoundingBox>,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(world: &'a dyn SolidWorld, cache: Option<&'a mut TriangleCache>) -> Self {
        let query_and_cache = world.as_query().zip(cache);
        Self {
            world,
            cached: query_and_cache.map(|(query, cache)| CachedQuery::new(query, cache)),
            covered: None,
        }
    }

    /// Returns the world for the walker's next substep. The walker is expected to move at a
    /// horizontal `velocity` for `seconds`.
    pub(super) fn around(
        &mut self,
        walker: &Walker,
        velocity: Vector3<f64>,
        seconds: f64,
    ) -> &dyn SolidWorld {
        let Some(cached) = &mut self.cached else {
            return self.world;
        };
        if self.covered.is_some_and(|feet| feet.contains(walker.feet)) {
            return cached;
        }

        // Predict the path of the feet, with room for slides and for changes of slope.
        let radius = walker.body.radius();
        let up = walker.up;
        let fall = up * (walker.fall_speed * seconds);
        let motion = walker.ground_plane().follow(velocity * seconds, up) - fall;
        let motion = motion.cap_magnitude(MAX_LOOKAHEAD_RADII * radius);
        let substep_length = motion.norm().min(MAX_SUBSTEP_RADII * radius);
        let padding = MIN_PADDING_RADII * radius + substep_length / 4.0;
        let start = BoundingBox {
            min: walker.feet,
            max: walker.feet,
        };
        let path = padded(extruded(start, motion), padding);
        self.covered = Some(path);

        // Add the capsule, a lift onto a step, and the sweep that snaps the capsule to the ground.
        let snap_depth = walker.max_step_height() + 2.0 * substep_length;
        let below = extruded(path, up * (radius - snap_depth));
        let above = extruded(path, up * (walker.body.height() + substep_length));
        cached.set_region(padded(below.union(above), radius + padding));
        cached
    }
}

/// Returns the AABB of the volume that `bounds` sweeps out when it moves by `motion`.
fn extruded(bounds: BoundingBox, motion: Vector3<f64>) -> BoundingBox {
    BoundingBox {
        min: bounds.min + motion.map(|distance| distance.min(0.0)),
        max: bounds.max + motion.map(|distance| distance.max(0.0)),
    }
}

fn padded(bounds: BoundingBox, padding: f64) -> BoundingBox {
    BoundingBox {
        min: bounds.min - Vector3::repeat(padding),
        max: bounds.max + Vector3::repeat(padding),
    }
}
