//! The things that have moved while a platform carried a body, each taken in its own frame.
//!
//! The next carriage's wall may now stand where the body's way began, and yet the two have never met.
//! So the body is swept from where that wall's own motion would have taken it.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{Checkpoint, InverseAffine, PathKey, transform_point};
use osgish_core::{BoundingBox, Flow, NodeRef, Scene};
use osgish_intersect::{Candidate, Capsule, Intersector, LineSegment, Query};

use super::platform::transforms_over;

/// Relative motion below this share of the body's radius is rounding.
const MIN_MOTION_RADII: f64 = 1e-6;

/// Returns the push that puts a capsule back on its own side of the first mover that it has run
/// into, now that it has been carried by `motion` since a checkpoint.
pub(super) fn push_back(
    query: &Query<'_>,
    since: &Checkpoint,
    capsule: Capsule,
    motion: Vector3<f64>,
) -> Option<Vector3<f64>> {
    let max_travel = 2.0 * motion.norm() + capsule.radius;
    let around_axis = BoundingBox::around([capsule.axis.start, capsule.axis.end])?;
    let half_size = Vector3::repeat(max_travel + capsule.radius);
    let mut movers = Movers {
        query,
        since,
        capsule,
        origin: capsule.axis.start - motion,
        max_travel,
        region: BoundingBox {
            min: around_axis.min - half_size,
            max: around_axis.max + half_size,
        },
        first: None,
    };
    query.intersect(&mut movers);
    movers.first.map(|contact| contact.push)
}

/// Returns whether a node's own matrix has changed since a checkpoint.
pub(super) fn has_moved(node: NodeRef<'_>, since: &Checkpoint) -> bool {
    node.matrix_at(since).is_some()
}

/// A search that looks once at each instance near the capsule.
struct Movers<'a> {
    query: &'a Query<'a>,
    since: &'a Checkpoint,
    capsule: Capsule,
    /// The start of the capsule's axis at the checkpoint.
    origin: Point3<f64>,
    /// A thing that has come farther than this toward the body has jumped, and is not swept.
    max_travel: f64,
    region: BoundingBox,
    first: Option<Contact>,
}

struct Contact {
    ratio: f64,
    push: Vector3<f64>,
}

impl Intersector for Movers<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.region.intersects(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if let Some(contact) = self.contact_with(candidate.path_key())
            && (self.first.as_ref()).is_none_or(|first| contact.ratio < first.ratio)
        {
            self.first = Some(contact);
        }
        Flow::Prune
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.axis.point_at(0.5))
    }
}

impl Movers<'_> {
    fn contact_with(&self, path: &PathKey) -> Option<Contact> {
        let scene = self.query.scene();
        let Capsule { axis, radius } = self.capsule;
        let travel = axis.start - carried(self.origin, path, scene, self.since)?;
        if !(MIN_MOTION_RADII * radius..=self.max_travel).contains(&travel.norm()) {
            return None;
        }
        let start = Capsule {
            axis: LineSegment::new(axis.start - travel, axis.end - travel),
            radius,
        };
        let is_on_path = |node: NodeRef<'_>| {
            node.id() == path.bottom() || path.links_up(scene).any(|link| link.to == node.id())
        };
        let touch = self
            .query
            .clone()
            .with_filter(&is_on_path)
            .sweep(start, travel)?;
        let ratio = touch.hit().ratio();
        let depth = (ratio - 1.0) * travel.dot(&touch.normal());
        (depth > 0.0).then(|| Contact {
            ratio,
            push: *touch.normal() * depth,
        })
    }
}

/// Returns where an instance's motion since a checkpoint takes a point. It is `None` if the
/// instance has not moved, or was flattened then.
fn carried(
    point: Point3<f64>,
    path: &PathKey,
    scene: &Scene,
    since: &Checkpoint,
) -> Option<Point3<f64>> {
    if !transforms_over(path, scene).any(|node| has_moved(node, since)) {
        return None;
    }
    let mut then = Matrix4::identity();
    let mut now = Matrix4::identity();
    for node in transforms_over(path, scene) {
        let own = node.world_matrix(&Matrix4::identity());
        now = own * now;
        then = node.matrix_at(since).unwrap_or(own) * then;
        if node.is_absolute() {
            break;
        }
    }
    Some(transform_point(
        &now,
        InverseAffine::new(&then)?.point(point),
    ))
}
