//! Finds the region of a scene that now holds everything that may have crossed a capsule's route.
//!
//! A fast object ends up far from where it passed the capsule, so a search around the capsule would
//! miss it. The search starts from the scene's list of moved transforms instead. It climbs from
//! each of them to the root, and seldom looks below their children, so a transform above a whole
//! city costs no more than one above a door. It climbs from each deformed drawable in the same way,
//! and reads the drawable's vertices only if the AABB around its old and new shapes is in the way.

use std::collections::HashSet;

use nalgebra::{Matrix3, Matrix4};
use osgish_core::internal::{
    Checkpoint, InverseAffine, linear_part, transform_point, with_ancestors,
};
use osgish_core::{BoundingBox, BoundingSphere, NodeId, NodeRef, Scene};
use smallvec::SmallVec;

use super::deformation::Deformation;
use super::{Motion, Route};

/// The children of a transform with more children than this are not read, and may be anywhere.
const MAX_BOUNDED_CHILDREN: usize = 64;
/// The number of nodes that the climbs may visit, in addition to [`VISITS_PER_TRANSFORM`] for each
/// moved transform. Shared nodes can give a small graph an astronomical number of paths.
const BASE_VISITS: usize = 1 << 20;
const VISITS_PER_TRANSFORM: usize = 32;

/// Returns an AABB around the present positions of the surfaces that may have moved onto `route`
/// since a checkpoint, or `None` if there are no such surfaces.
pub(super) fn region_of_movers(
    scene: &Scene,
    since: &Checkpoint,
    route: &Route<'_>,
) -> Option<BoundingBox> {
    let mut moved = scene.moved_since(since).peekable();
    let mut deformed = scene.deformed_since(since).peekable();
    if moved.peek().is_none() && deformed.peek().is_none() {
        return None;
    }
    let mut search = Search {
        since,
        route,
        route_bounds: route.bounds()?,
        above_deformed: with_ancestors(scene.deformed_since(since)),
        visits_left: BASE_VISITS,
        pending: Vec::new(),
        path: Vec::new(),
        region: None,
    };
    for (transform, old_matrix) in moved {
        search.climb_from_transform(transform, &old_matrix);
    }
    for drawable in deformed {
        if let Some(content) = drawable.swept_box(since) {
            search.climb(drawable, None, Some(content));
        }
    }
    search.region
}

struct Search<'a> {
    since: &'a Checkpoint,
    route: &'a Route<'a>,
    route_bounds: BoundingBox,
    /// The drawables that have deformed, and their ancestors.
    above_deformed: HashSet<NodeId>,
    visits_left: usize,
    /// The ancestors that are still to be visited, each with its index in `path` and a sphere
    /// around the moved content during its whole motion, in the frame of the ancestor's children.
    pending: Vec<(NodeRef<'a>, usize, Option<BoundingSphere>)>,
    /// The nodes from the one that has changed up to the ancestor that is being visited.
    path: Vec<NodeRef<'a>>,
    region: Option<BoundingBox>,
}

impl<'a> Search<'a> {
    /// Adds to the region what each instance of a moved transform may have brought onto the route.
    fn climb_from_transform(&mut self, transform: NodeRef<'a>, old_matrix: &Matrix4<f64>) {
        let mut content: Option<BoundingBox> = None;
        let mut children_left = MAX_BOUNDED_CHILDREN;
        let mut groups = SmallVec::<[_; 2]>::from_elem((transform, None::<Matrix4<f64>>), 1);
        while let Some((group, matrix)) = groups.pop() {
            if group.children().len() > children_left {
                return self.climb(transform, Some(*old_matrix), None);
            }
            children_left -= group.children().len();

            // The AABB of a group would pose the skins in it, so such a group is opened. A deformed
            // drawable is left out, because it has a climb of its own.
            for child in group.children() {
                let is_plain = || !child.is_absolute() && !child.has_child_matrices();
                if self.above_deformed.contains(&child.id()) && is_plain() {
                    let inherited = matrix.unwrap_or_else(Matrix4::identity);
                    groups.push((child, Some(child.world_matrix(&inherited))));
                } else if let Some(bounds) = child.bounding_box()
                    && let Some(bounds) = matrix.map_or(Some(bounds), |m| bounds.transformed(&m))
                {
                    content = Some(content.map_or(bounds, |content| content.union(bounds)));
                }
            }
        }
        if content.is_some() {
            self.climb(transform, Some(*old_matrix), content);
        }
    }

    /// Visits each instance of a node that has changed. `content` is the AABB of what it moves, or
    /// `None` if that may be anywhere.
    fn climb(
        &mut self,
        start: NodeRef<'a>,
        old_matrix: Option<Matrix4<f64>>,
        content: Option<BoundingBox>,
    ) {
        self.visits_left += VISITS_PER_TRANSFORM;
        let sphere = content.map(|content| content.sphere());
        self.pending.push((start, 0, sphere));
        while let Some((node, index, mut sphere)) = self.pending.pop() {
            if self.visits_left == 0 {
                // Settle for the movers that have ended up near the route.
                self.pending.clear();
                self.add(self.route_bounds);
                return;
            }
            self.visits_left -= 1;
            self.path.truncate(index);
            self.path.push(node);

            if node.has_matrix() {
                let new = node.world_matrix(&Matrix4::identity());
                let old = match index {
                    0 => old_matrix,
                    _ => node.matrix_at(self.since),
                };
                let old = old.unwrap_or(new);
                sphere = sphere.and_then(|sphere| swept_sphere(sphere, &old, &new));
            } else if node.has_child_matrices() {
                sphere = None;
            }

            if node.is_absolute() || node.id() == node.scene().root() {
                if sphere.is_none_or(|sphere| sphere.cube().intersects(&self.route_bounds)) {
                    self.add_instance(content);
                }
            } else {
                let parents = node.parents().map(|parent| (parent, index + 1, sphere));
                self.pending.extend(parents);
            }
        }
    }

    /// Adds the part of the instance at `self.path` that may have come onto the route.
    fn add_instance(&mut self, content: Option<BoundingBox>) {
        self.visits_left = self.visits_left.saturating_sub(self.path.len());
        let Some(motion) = Motion::new(self.path.iter().copied(), self.since) else {
            return;
        };
        let Some(mut bounds) = self.route.bounds_on(&motion) else {
            return;
        };
        if let Some(content) = content.and_then(|content| content.transformed(&motion.at(1.0))) {
            if !content.intersects(&bounds) {
                return;
            }
            bounds.min = bounds.min.sup(&content.min);
            bounds.max = bounds.max.inf(&content.max);
        }
        self.add(bounds);

        let deformation = Deformation::new(self.path[0], &motion, self.route, self.since);
        if let Some(bounds) = deformation.and_then(|found| found.bounds(&motion.at(1.0))) {
            self.add(bounds);
        }
    }

    fn add(&mut self, bounds: BoundingBox) {
        self.region = Some(self.region.map_or(bounds, |region| region.union(bounds)));
    }
}

/// Returns a sphere that contains `sphere` while its matrix changes from `old` to `new`.
///
/// In a screw motion of at most half a turn, a point stays in the sphere whose diameter joins the
/// two ends of its path. Scaling adds an error that grows with the distance from the origin.
fn swept_sphere(
    sphere: BoundingSphere,
    old: &Matrix4<f64>,
    new: &Matrix4<f64>,
) -> Option<BoundingSphere> {
    let start = transform_point(old, sphere.center);
    let chord = transform_point(new, sphere.center) - start;
    let old_linear = linear_part(old);
    let old_radius = sphere.radius * max_row_sum(old_linear.tr_mul(&old_linear)).sqrt();

    let mut radius = chord.norm() / 2.0 + old_radius;
    if old_linear != linear_part(new) {
        let change = linear_part(new) * InverseAffine::new(old)?.linear;
        let max_strain = max_row_sum(change.tr_mul(&change) - Matrix3::identity());
        radius += max_strain * (old_radius + 2.0 * (old_linear * sphere.center.coords).norm());
    }
    radius.is_finite().then_some(BoundingSphere {
        center: start + chord / 2.0,
        radius,
    })
}

/// Returns a bound on the eigenvalues of a symmetric matrix (Gershgorin's circle theorem).
fn max_row_sum(matrix: Matrix3<f64>) -> f64 {
    matrix.abs().column_sum().max()
}
