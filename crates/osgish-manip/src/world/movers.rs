//! Collisions with moving objects while the walker's capsule rides a moving platform.
//!
//! The *walker* is the character controller, and its body is a capsule. A *mover* is any object
//! that has moved, including the platform. A *checkpoint* marks an earlier state of the scene, from
//! which motion is measured.
//!
//! An ordinary sweep against the movers' current positions would report false hits. For example, a
//! fast train carries both the capsule and the carriage's rear wall forward. The wall may end up on
//! the world-space path that the capsule has just travelled, although the two never touched. So the
//! capsule is swept against each mover separately, using only its motion relative to that mover.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{Checkpoint, InverseAffine, PathKey, transform_point};
use osgish_core::{BoundingBox, Flow, NodeRef, Scene};
use osgish_intersect::{Candidate, Capsule, Intersector, LineSegment, Query};

use super::platform::transforms_on_path;

/// Relative motion of less than this many capsule radii is treated as rounding error.
const MIN_RELATIVE_MOTION_RADII: f64 = 1e-6;

/// Finds the first mover that the capsule has hit since a checkpoint, and returns the translation
/// that puts the capsule back on its original side of that mover.
///
/// `capsule` is at its current position. `motion` is how far the platform has carried it since the
/// checkpoint.
pub(super) fn push_back(
    query: &Query<'_>,
    since: &Checkpoint,
    capsule: Capsule,
    motion: Vector3<f64>,
) -> Option<Vector3<f64>> {
    let max_relative_motion = 2.0 * motion.norm() + capsule.radius;
    let axis_bounds = BoundingBox::around([capsule.axis.start, capsule.axis.end])?;
    let margin = Vector3::repeat(max_relative_motion + capsule.radius);

    let mut search = MoverSearch {
        query,
        since,
        capsule,
        old_axis_start: capsule.axis.start - motion,
        max_relative_motion,
        region: BoundingBox {
            min: axis_bounds.min - margin,
            max: axis_bounds.max + margin,
        },
        first_hit: None,
    };
    query.intersect(&mut search);
    search.first_hit.map(|hit| hit.push)
}

/// Returns whether a node's own matrix has changed since a checkpoint.
pub(super) fn has_moved(node: NodeRef<'_>, since: &Checkpoint) -> bool {
    node.matrix_at(since).is_some()
}

/// An intersector that sweeps the capsule against each moved instance nearby.
struct MoverSearch<'a> {
    query: &'a Query<'a>,
    since: &'a Checkpoint,
    capsule: Capsule,
    /// The position of the capsule's `axis.start` at the checkpoint.
    old_axis_start: Point3<f64>,
    /// A mover with more relative motion than this is assumed to have teleported, and is ignored.
    max_relative_motion: f64,
    /// The world-space AABB in which to look for movers.
    region: BoundingBox,
    first_hit: Option<MoverHit>,
}

struct MoverHit {
    /// The fraction of the relative motion that was completed before the contact.
    ratio: f64,
    /// The translation along the contact normal that undoes the penetration.
    push: Vector3<f64>,
}

impl Intersector for MoverSearch<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.region.intersects(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if let Some(hit) = self.sweep_against(candidate.path_key()) {
            let first_hit = self.first_hit.as_ref();
            if first_hit.is_none_or(|first| hit.ratio < first.ratio) {
                self.first_hit = Some(hit);
            }
        }
        // The sweep has covered the whole instance, so skip the instance's other primitives.
        Flow::Prune
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.axis.point_at(0.5))
    }
}

impl MoverSearch<'_> {
    /// Sweeps the capsule against the instance at `path`, if that instance has moved.
    fn sweep_against(&self, path: &PathKey) -> Option<MoverHit> {
        let scene = self.query.scene();
        let Capsule { axis, radius } = self.capsule;

        // The sweep starts where the capsule would be if it had been attached to the mover.
        let attached_start = move_with_instance(self.old_axis_start, path, scene, self.since)?;
        let relative_motion = axis.start - attached_start;
        let allowed_lengths = MIN_RELATIVE_MOTION_RADII * radius..=self.max_relative_motion;
        if !allowed_lengths.contains(&relative_motion.norm()) {
            return None;
        }
        let start_capsule = Capsule {
            axis: LineSegment::new(axis.start - relative_motion, axis.end - relative_motion),
            radius,
        };

        // Sweep to the capsule's actual position, against this instance alone.
        let is_on_path = |node: NodeRef<'_>| {
            node.id() == path.bottom() || path.links_up(scene).any(|link| link.to == node.id())
        };
        let instance_query = self.query.clone().with_filter(&is_on_path);
        let touch = instance_query.sweep(start_capsule, relative_motion)?;

        // The motion that remains after the contact is the penetration.
        let ratio = touch.hit().ratio();
        let depth = (ratio - 1.0) * relative_motion.dot(&touch.normal());
        (depth > 0.0).then(|| MoverHit {
            ratio,
            push: *touch.normal() * depth,
        })
    }
}

/// Returns where a point would be if it had been attached to the instance at `path` since a
/// checkpoint.
///
/// Returns `None` if the instance has not moved, or if its matrix was singular at the checkpoint.
fn move_with_instance(
    point: Point3<f64>,
    path: &PathKey,
    scene: &Scene,
    since: &Checkpoint,
) -> Option<Point3<f64>> {
    if !transforms_on_path(path, scene).any(|node| has_moved(node, since)) {
        return None;
    }

    let mut old_matrix = Matrix4::identity();
    let mut new_matrix = Matrix4::identity();
    for node in transforms_on_path(path, scene) {
        let local = node.world_matrix(&Matrix4::identity());
        new_matrix = local * new_matrix;
        old_matrix = node.matrix_at(since).unwrap_or(local) * old_matrix;
        if node.is_absolute() {
            break;
        }
    }

    let local_point = InverseAffine::new(&old_matrix)?.point(point);
    Some(transform_point(&new_matrix, local_point))
}
