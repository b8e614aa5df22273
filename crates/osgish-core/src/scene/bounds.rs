//! Each node's cached bounds: its bounding sphere and its AABBs.
//!
//! A node has up to two AABBs: one for the content that moves with its parent, and one for the
//! content below absolute transforms, which ignore their ancestors' matrices.
//!
//! Bounds are computed on first use, and the sphere only if it is asked for. An edit clears the
//! bounds of the edited node and its ancestors. A wide group keeps the bounds of the blocks of
//! children that the edit did not touch (see `partial_bounds.rs`).
//!
//! An *outlier* is a vertex or a child that lies far beyond the rest, and the others are *inliers*
//! (see `math/cluster.rs`).

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::partial_bounds::{Content, Run};
use super::{Link, NodeRef, Scene};
use crate::id::NodeId;
use crate::math::{BoundingBox, BoundingSphere, Cluster, Sample};
use crate::node::{Aabbs, NodeBehavior, compute_bounding_sphere, exact_user_sphere};

/// If outliers enlarge a node's AABB by more than this factor, the node also caches AABBs that
/// leave the outliers out.
const MAX_OUTLIER_GROWTH: f64 = 256.0;

/// The cached bounds of a node's subgraph.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    sphere: OnceLock<Option<BoundingSphere>>,
    pub(super) aabbs: Aabbs,
    /// The AABBs without outliers, or `None` if outliers do not enlarge `aabbs` much.
    pub(super) inliers: Option<Box<Aabbs>>,
    /// Whether the subgraph has content that the bounds do not cover. See
    /// [`NodeRef::holds_unbounded`].
    pub(super) holds_unbounded: bool,
}

impl Scene {
    /// Clears the cached bounds of a node and of all its ancestors.
    #[inline]
    pub(super) fn dirty_bounds(&mut self, id: NodeId) {
        // If this node's bounds are not cached, neither are its ancestors', so there is nothing to
        // clear.
        if self.slots[id.key].bounds.get().is_some() {
            self.dirty_bounds_upward(id);
        }
    }

    fn dirty_bounds_upward(&mut self, id: NodeId) {
        let slot = &mut self.slots[id.key];
        slot.bounds.take();
        let mut stack: SmallVec<[Link<NodeId>; 8]> = slot.parents.iter().collect();
        while let Some(Link { to: parent, serial }) = stack.pop() {
            let slot = &mut self.slots[parent.key];
            slot.children.dirty_partial_bounds(serial);
            if slot.bounds.take().is_some() {
                stack.extend(slot.parents.iter());
            }
        }
    }
}

impl<'a> NodeRef<'a> {
    /// Returns the node's bounds, computing them if they are not cached.
    pub(super) fn bounds(self) -> &'a Bounds {
        let cache = |node: Self| &node.slot.bounds;
        match cache(self).get() {
            Some(bounds) => bounds,
            None => self.fill_upward(cache, Run::has_bounds, |node| Box::new(Bounds::new(node))),
        }
    }

    /// Returns the node's bounding sphere, computing it if it is not cached.
    pub(super) fn sphere(self) -> Option<BoundingSphere> {
        let cache = |node: Self| &node.bounds().sphere;
        match cache(self).get() {
            Some(sphere) => *sphere,
            None => exact_user_sphere(self)
                .or_else(|| *self.fill_upward(cache, Run::has_spheres, compute_bounding_sphere)),
        }
    }

    /// Returns a bounding sphere that is not inflated by outliers. See [`NodeRef::inlier_sphere`].
    pub(super) fn sphere_without_outliers(self) -> Option<BoundingSphere> {
        let Some(inlier_box) = self.inlier_box() else {
            return self.sphere();
        };
        let inlier_sphere = inlier_box.sphere();

        // Prefer the node's ordinary sphere if the outliers have not inflated it. That is the case
        // if the outliers are switched off, or if the application has set the sphere.
        let max_radius = MAX_OUTLIER_GROWTH.sqrt() * inlier_sphere.radius;
        self.sphere()
            .filter(|sphere| sphere.radius <= max_radius)
            .or(Some(inlier_sphere))
    }

    /// Fills each empty `cache` in the node's subgraph, children before parents, and returns the
    /// node's own value. `is_filled` tells which runs of children need not be looked at.
    ///
    /// The stack is on the heap, because a graph can be too deep for recursion.
    fn fill_upward<T>(
        self,
        cache: impl Fn(Self) -> &'a OnceLock<T>,
        is_filled: impl Fn(&Run<'a>) -> bool,
        compute: impl Fn(Self) -> T,
    ) -> &'a T {
        let children_of = |node: Self| {
            let runs = node.runs().filter(|run| !is_filled(run));
            runs.flat_map(Run::children)
        };
        let mut stack = vec![(self, children_of(self))];
        loop {
            let (node, children) = stack
                .last_mut()
                .expect("the loop returns once the stack is empty");
            if let Some(child) = children.find(|&child| cache(child).get().is_none()) {
                stack.push((child, children_of(child)));
                continue;
            }
            let node = *node;
            let value = cache(node).get_or_init(|| compute(node));
            stack.pop();
            if stack.is_empty() {
                return value;
            }
        }
    }
}

impl Bounds {
    /// Computes the bounds of a node whose children's bounds are already cached.
    fn new(node: NodeRef<'_>) -> Self {
        let kind = node.kind();

        // Bound the node's content: its geometry or its children.
        let children = node.runs().map(Run::content);
        let Content {
            aabbs: mut content,
            holds_unbounded,
            holds_outliers,
        } = children.reduce(Content::union).unwrap_or_default();
        if let Some(geometry) = node.geometry() {
            content.relative = geometry.bounding_box();
        }
        let aabbs = kind.aabbs(node, content);

        // Bound the content again without its outliers.
        let may_have_outliers =
            holds_outliers || node.geometry().is_some() || node.children().len() > 1;
        let inliers = may_have_outliers
            .then(|| kind.aabbs(node, inlier_content(node, content)))
            .filter(|&inliers| is_inflated_by_outliers(aabbs, inliers));

        Self {
            sphere: OnceLock::new(),
            aabbs,
            inliers: inliers.map(Box::new),
            holds_unbounded: holds_unbounded || kind.is_unbounded(node),
        }
    }

    fn inlier_aabbs(&self) -> Aabbs {
        *self.inliers.as_deref().unwrap_or(&self.aabbs)
    }

    /// Returns what the node adds to the content of its parent.
    pub(super) fn as_content(&self) -> Content {
        Content {
            aabbs: self.aabbs,
            holds_unbounded: self.holds_unbounded,
            holds_outliers: self.inliers.is_some(),
        }
    }
}

/// Returns the AABBs of a node's content without outliers. `content` includes the outliers.
fn inlier_content(node: NodeRef<'_>, content: Aabbs) -> Aabbs {
    if let Some(geometry) = node.geometry() {
        return Aabbs {
            relative: geometry.inlier_box(),
            absolute: None,
        };
    }

    let Some(content_box) = content.merged().filter(Cluster::may_have_outliers) else {
        return content;
    };
    let cluster = Cluster::from_items(0..node.children().len(), |index| {
        let child_box = node.child(index)?.bounds().inlier_aabbs().merged()?;
        Some(Sample::from_box(&child_box))
    });
    let region = cluster.region_for(0.0);
    if region.contains_box(&content_box) {
        return content;
    }

    let inlying_part = |bounds| cluster.inlying_part(bounds);
    let inliers_of_run = |run: Run<'_>| {
        let content = run.content();
        let is_inside = |bounds: BoundingBox| region.contains_box(&bounds);
        if !content.holds_outliers && content.aabbs.merged().is_none_or(is_inside) {
            return content.aabbs;
        }
        run.children()
            .map(|child| child.bounds().inlier_aabbs())
            .map(|aabbs| Aabbs {
                relative: aabbs.relative.and_then(inlying_part),
                absolute: aabbs.absolute.and_then(inlying_part),
            })
            .fold(Aabbs::default(), Aabbs::union)
    };
    node.runs()
        .map(inliers_of_run)
        .fold(Aabbs::default(), Aabbs::union)
}

/// Returns whether `all` is more than [`MAX_OUTLIER_GROWTH`] times as large as `inliers`.
fn is_inflated_by_outliers(all: Aabbs, inliers: Aabbs) -> bool {
    let (Some(all), Some(inliers)) = (all.merged(), inliers.merged()) else {
        return false;
    };
    all.half_size().max() > MAX_OUTLIER_GROWTH * inliers.half_size().max()
}
