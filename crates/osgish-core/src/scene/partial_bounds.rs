//! The bounds of each block of a wide group's children (see `link_blocks.rs`).
//!
//! After one child has changed, the group's bounds are recomputed from that child's block and from
//! the cached bounds of the other blocks. The result is the same, to the last bit, as that of a
//! pass over all the children, because minima and maxima do not depend on the order of evaluation.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use nalgebra::Point3;

use super::{Link, Links, NodeRef};
use crate::id::{NodeId, Serial};
use crate::math::{BoundingBox, BoundingSphere};
use crate::node::Aabbs;

/// The factor that covers rounding error in a bound from the triangle inequality. Each of the three
/// distances is off by a few units in the last place at most.
const REACH_PADDING: f64 = 1.0 + 32.0 * f64::EPSILON;

/// The cached bounds of one block of children.
#[derive(Debug, Default)]
pub(super) struct PartialBounds {
    /// If this is set, so are the bounds of all the block's children.
    content: OnceLock<Content>,
    /// The block's part of the AABB that centres the group's sphere. If this is set, so are the
    /// spheres of all the block's children.
    sphere_box: OnceLock<Option<BoundingBox>>,
    /// The smallest sphere around the children's spheres, for some centre that the group has had.
    reach: Mutex<Option<BoundingSphere>>,
}

/// The union of the bounds of some children.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Content {
    pub(super) aabbs: Aabbs,
    pub(super) holds_unbounded: bool,
    pub(super) holds_outliers: bool,
}

/// A run of a node's children: one block, or all the children of a narrow group.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    parent: NodeRef<'a>,
    /// The index of the first child.
    start: usize,
    links: &'a [Link<NodeId>],
    cache: Option<&'a PartialBounds>,
}

impl PartialBounds {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.content.take();
        self.clear_sphere();
    }

    #[inline]
    fn clear_sphere(&mut self) {
        self.sphere_box.take();
        self.reach = Mutex::default();
    }

    fn reach(&self) -> MutexGuard<'_, Option<BoundingSphere>> {
        self.reach.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A cloned scene starts without partial bounds.
impl Clone for PartialBounds {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Content {
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            aabbs: self.aabbs.union(other.aabbs),
            holds_unbounded: self.holds_unbounded || other.holds_unbounded,
            holds_outliers: self.holds_outliers || other.holds_outliers,
        }
    }
}

impl<'a> Run<'a> {
    pub(super) fn children(self) -> impl Iterator<Item = NodeRef<'a>> {
        let scene = self.parent.scene;
        self.links.iter().map(|link| scene.expect_node(link.to))
    }

    /// Returns whether all the children are known to have cached bounds.
    pub(super) fn has_bounds(&self) -> bool {
        (self.cache).is_some_and(|cache| cache.content.get().is_some())
    }

    /// Returns whether all the children are known to have cached spheres.
    pub(super) fn has_spheres(&self) -> bool {
        (self.cache).is_some_and(|cache| cache.sphere_box.get().is_some())
    }

    pub(super) fn content(self) -> Content {
        let compute = || {
            let contents = self.children().map(|child| child.bounds().as_content());
            contents.fold(Content::default(), Content::union)
        };
        match self.cache {
            Some(cache) => *cache.content.get_or_init(compute),
            None => compute(),
        }
    }

    /// Returns the distance from `center` to the farthest point of the children's spheres.
    fn measure_reach(
        self,
        center: Point3<f64>,
        child_sphere: &impl Fn(usize, NodeRef<'a>) -> Option<BoundingSphere>,
    ) -> f64 {
        let radius = (self.start..)
            .zip(self.children())
            .filter_map(|(index, child)| child_sphere(index, child))
            .map(|sphere| (sphere.center - center).norm() + sphere.radius)
            .fold(0.0, f64::max);
        if let Some(cache) = self.cache {
            *cache.reach() = Some(BoundingSphere { center, radius });
        }
        radius
    }
}

impl<'a> NodeRef<'a> {
    /// Returns the node's children in runs.
    pub(super) fn runs(self) -> impl Iterator<Item = Run<'a>> {
        let links = self.child_links();
        let blocks = links.blocks.as_deref();
        let count = blocks.map_or(1, |blocks| blocks.as_slice().len());
        (0..count).map(move |position| {
            let block = blocks.map(|blocks| &blocks.as_slice()[position]);
            Run {
                parent: self,
                start: blocks.map_or(0, |blocks| blocks.start(position)),
                links: block.map_or(links.unsplit(), |block| block.links()),
                cache: block.map(|block| &block.bounds),
            }
        })
    }

    /// Implements [`SceneNode::union_of_children`](crate::node::SceneNode::union_of_children).
    pub(super) fn union_of_runs(
        self,
        child_box: impl Fn(usize, Self) -> Option<BoundingBox>,
    ) -> Option<BoundingBox> {
        if let Some(blocks) = &self.child_links().blocks {
            blocks.has_sphere_parts.get_or_init(|| ());
        }
        BoundingBox::union_of(self.runs().map(|run| {
            let compute = || {
                let children = (run.start..).zip(run.children());
                BoundingBox::union_of(children.map(|(index, child)| child_box(index, child)))
            };
            match run.cache {
                Some(cache) => *cache.sphere_box.get_or_init(compute),
                None => compute(),
            }
        }))
    }

    /// Implements [`SceneNode::reach_of_children`](crate::node::SceneNode::reach_of_children), by
    /// branch and bound.
    ///
    /// A block's reach has grown by at most the distance that the centre has moved since the block
    /// was measured. The block is measured again only if that could make it the farthest.
    pub(super) fn reach_of_runs(
        self,
        center: Point3<f64>,
        child_sphere: impl Fn(usize, Self) -> Option<BoundingSphere>,
    ) -> f64 {
        let mut reach = 0.0_f64;
        let mut outdated = Vec::new();
        for run in self.runs() {
            match run.cache.and_then(|cache| *cache.reach()) {
                None => reach = reach.max(run.measure_reach(center, &child_sphere)),
                Some(old) if old.center == center => reach = reach.max(old.radius),
                Some(old) => {
                    let limit = (old.radius + (old.center - center).norm()) * REACH_PADDING;
                    outdated.push((limit, run));
                }
            }
        }

        let may_be_farther = |limit: f64, reach: f64| limit > reach || limit.is_nan();
        outdated.retain(|&(limit, _)| may_be_farther(limit, reach));
        outdated.sort_unstable_by(|(a, _), (b, _)| b.total_cmp(a));
        for (limit, run) in outdated {
            if may_be_farther(limit, reach) {
                reach = reach.max(run.measure_reach(center, &child_sphere));
            }
        }
        reach
    }
}

impl Links<NodeId> {
    /// Clears the partial bounds that cover the child with the given link.
    #[inline]
    pub(super) fn dirty_partial_bounds(&mut self, serial: Serial) {
        if let Some(blocks) = &mut self.blocks {
            let block = blocks.block_of(serial);
            blocks.as_mut_slice()[block].bounds.clear();
        }
    }

    /// Clears every part of the bounding sphere, because the rule that computes them has changed.
    pub(super) fn dirty_partial_spheres(&mut self) {
        if let Some(blocks) = &mut self.blocks
            && blocks.has_sphere_parts.take().is_some()
        {
            for block in blocks.as_mut_slice() {
                block.bounds.clear_sphere();
            }
        }
    }
}
