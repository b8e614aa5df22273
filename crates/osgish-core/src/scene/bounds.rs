//! Each node's cached bounds: its bounding sphere and its AABBs.
//!
//! A node has up to two AABBs: one for the content that moves with its parent, and one for the
//! content below absolute transforms, which ignore their ancestors' matrices.
//!
//! Bounds are computed on first use. An edit clears the bounds of the edited node and its
//! ancestors.
//!
//! An *outlier* is a vertex or a child that lies far beyond the rest, and the others are *inliers*
//! (see `math/cluster.rs`).

use smallvec::{SmallVec, smallvec};

use super::{NodeRef, Scene};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::math::{BoundingSphere, Cluster, Sample};
use crate::node::{Aabbs, NodeBehavior, compute_bounding_sphere};

/// If outliers enlarge a node's AABB by more than this factor, the node also caches AABBs that
/// leave the outliers out.
const MAX_OUTLIER_GROWTH: f64 = 256.0;

/// The cached bounds of a node's subgraph.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub(super) sphere: Option<BoundingSphere>,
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
        let mut stack: SmallVec<[NodeId; 8]> = smallvec![id];
        while let Some(id) = stack.pop() {
            let slot = &mut self.slots[id.key];
            if slot.bounds.take().is_some() {
                stack.extend(slot.parents.iter().map(|link| link.to));
            }
        }
    }
}

impl<'a> NodeRef<'a> {
    /// Returns the node's bounds, computing them if they are not cached.
    pub(super) fn bounds(self) -> &'a Bounds {
        match self.slot.bounds.get() {
            Some(bounds) => bounds,
            None => self.compute_bounds(),
        }
    }

    /// Computes and caches the missing bounds in the node's subgraph, children before parents.
    ///
    /// The stack is on the heap, because a graph can be too deep for recursion.
    fn compute_bounds(self) -> &'a Bounds {
        let mut stack = vec![(self, self.children())];
        loop {
            let (node, children) = stack
                .last_mut()
                .expect("the loop returns once the stack is empty");
            if let Some(child) = children.find(|child| child.slot.bounds.get().is_none()) {
                stack.push((child, child.children()));
                continue;
            }
            let node = *node;
            let bounds = node.slot.bounds.get_or_init(|| Box::new(Bounds::new(node)));
            stack.pop();
            if stack.is_empty() {
                return bounds;
            }
        }
    }
}

impl Bounds {
    /// Computes the bounds of a node whose children's bounds are already cached.
    fn new(node: NodeRef<'_>) -> Self {
        let kind = node.kind();

        // Bound the node's content: its geometry or its children.
        let mut content = Aabbs {
            relative: node.geometry().and_then(Geometry::bounding_box),
            absolute: None,
        };
        let mut holds_unbounded = kind.is_unbounded(node);
        let mut holds_outliers = false;
        for child in node.children().map(NodeRef::bounds) {
            content = content.union(child.aabbs);
            holds_unbounded |= child.holds_unbounded;
            holds_outliers |= child.inliers.is_some();
        }
        let aabbs = kind.aabbs(node, content);

        // Bound the content again without its outliers.
        let may_have_outliers =
            holds_outliers || node.geometry().is_some() || node.children().len() > 1;
        let inliers = may_have_outliers
            .then(|| kind.aabbs(node, inlier_content(node, content)))
            .filter(|&inliers| is_inflated_by_outliers(aabbs, inliers));

        Self {
            sphere: compute_bounding_sphere(node),
            aabbs,
            inliers: inliers.map(Box::new),
            holds_unbounded,
        }
    }

    fn inlier_aabbs(&self) -> Aabbs {
        *self.inliers.as_deref().unwrap_or(&self.aabbs)
    }

    /// Returns a bounding sphere that is not inflated by outliers. See [`NodeRef::inlier_sphere`].
    pub(super) fn inlier_sphere(&self) -> Option<BoundingSphere> {
        let Some(inlier_box) = self.inliers.as_ref().and_then(|aabbs| aabbs.merged()) else {
            return self.sphere;
        };
        let inlier_sphere = inlier_box.sphere();

        // Prefer the node's ordinary sphere if the outliers have not inflated it. That is the case
        // if the outliers are switched off, or if the application has set the sphere.
        let max_radius = MAX_OUTLIER_GROWTH.sqrt() * inlier_sphere.radius;
        self.sphere
            .filter(|sphere| sphere.radius <= max_radius)
            .or(Some(inlier_sphere))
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

    let cluster = Cluster::from_items(node.children(), |child| {
        let child_box = child.bounds().inlier_aabbs().merged()?;
        Some(Sample::from_box(&child_box))
    });
    let has_outliers = content
        .merged()
        .is_some_and(|bounds| !cluster.region_for(0.0).contains_box(&bounds));
    if !has_outliers {
        return content;
    }

    node.children()
        .map(|child| child.bounds().inlier_aabbs())
        .map(|aabbs| Aabbs {
            relative: aabbs
                .relative
                .and_then(|bounds| cluster.inlying_part(bounds)),
            absolute: aabbs
                .absolute
                .and_then(|bounds| cluster.inlying_part(bounds)),
        })
        .fold(Aabbs::default(), Aabbs::union)
}

/// Returns whether `all` is more than [`MAX_OUTLIER_GROWTH`] times as large as `inliers`.
fn is_inflated_by_outliers(all: Aabbs, inliers: Aabbs) -> bool {
    let (Some(all), Some(inliers)) = (all.merged(), inliers.merged()) else {
        return false;
    };
    all.half_size().max() > MAX_OUTLIER_GROWTH * inliers.half_size().max()
}
