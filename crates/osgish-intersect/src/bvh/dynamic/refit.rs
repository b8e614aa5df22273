//! Refitting the AABBs above a child that has moved or has been removed.

use fearless_simd::{f32x4, prelude::*};
use osgish_core::BoundingBox;

use super::{ChildLocation, DynamicBvh};
use crate::bvh::{Aabb32, ChildRef, NODE_WIDTH};

/// A moved item is reinserted if it would enlarge its node beyond this multiple of the node's
/// [`reference_area`](super::NodeLinks::reference_area).
const REINSERT_AREA_RATIO: f32 = 1.25;

impl DynamicBvh {
    /// Gives an inlier a new AABB in the nodes' space, if the item has moved only a little.
    /// Otherwise, or if the AABB is not finite, changes nothing and returns `false`.
    ///
    /// The BVH needs an [`update`](Self::update) before its next traversal.
    #[inline(always)]
    pub(crate) fn try_refit<S: Simd>(&mut self, simd: S, item: usize, bounds: &Aabb32) -> bool {
        let Some(&Some(location)) = self.item_locations.get(item) else {
            return false;
        };
        let links = &self.links[location.node()];
        if contains(simd, &links.bounds, bounds) {
            self.nodes[location.node()].set_child_aabb(location.lane(), *bounds);
        } else if links.bounds.union(*bounds).half_area()
            <= REINSERT_AREA_RATIO * links.reference_area
            && self.extent.contains(*bounds)
        {
            self.enlarge_ancestors(location, *bounds);
        } else {
            return false;
        }
        self.record_change(item);
        true
    }

    /// Gives an inlier an AABB that lies within its present one, and leaves its ancestors as they
    /// are. This lasts until the item's next update, or until the BVH is rebuilt.
    pub(crate) fn shrink(&mut self, item: usize, bounds: &BoundingBox) {
        if let Some(&Some(location)) = self.item_locations.get(item) {
            let bounds = self.extent.space.to_aabb32(bounds);
            self.nodes[location.node()].set_child_aabb(location.lane(), bounds);
        }
    }

    /// Sets a child's AABB, and enlarges each ancestor that does not contain the new AABB.
    #[inline(always)]
    pub(super) fn enlarge_ancestors(&mut self, mut location: ChildLocation, mut bounds: Aabb32) {
        loop {
            self.nodes[location.node()].set_child_aabb(location.lane(), bounds);
            let links = &mut self.links[location.node()];
            if links.bounds.contains(&bounds) {
                return;
            }
            links.bounds = links.bounds.union(bounds);
            let Some(parent_location) = links.parent_location else {
                return;
            };
            location = parent_location;
            bounds = links.bounds;
        }
    }

    /// Recomputes the AABB of a node that has lost a child, and refits the node's ancestors. The
    /// refit stops at the first AABB that does not shrink.
    pub(super) fn refit_ancestors(&mut self, mut index: usize) {
        loop {
            let bounds = self.nodes[index].aabb();
            let links = &mut self.links[index];
            let has_shrunk = !bounds.contains(&links.bounds);
            links.bounds = bounds;
            let Some(parent_location) = links.parent_location.filter(|_| has_shrunk) else {
                return;
            };
            index = parent_location.node();
            self.nodes[index].set_child_aabb(parent_location.lane(), bounds);
        }
    }

    /// Removes a child. If that leaves its parent empty, the parent is freed too, and so on
    /// upwards. The root is never freed. Returns the index of the lowest remaining ancestor.
    pub(super) fn remove_child(&mut self, location: ChildLocation) -> usize {
        let index = location.node();
        let node = &mut self.nodes[index];
        node.set_child(location.lane(), ChildRef::NONE, Aabb32::EMPTY);
        let is_empty = node.children == [ChildRef::NONE; NODE_WIDTH];
        let Some(parent_location) = self.links[index].parent_location.take_if(|_| is_empty) else {
            return index;
        };
        self.free_nodes.push(index);
        self.remove_child(parent_location)
    }
}

/// The SIMD version of [`Aabb32::contains`].
#[inline(always)]
fn contains<S: Simd>(simd: S, outer: &Aabb32, inner: &Aabb32) -> bool {
    let is_above = f32x4::load_array(simd, outer.min).simd_le(f32x4::load_array(simd, inner.min));
    let is_below = f32x4::load_array(simd, inner.max).simd_le(f32x4::load_array(simd, outer.max));
    (is_above & is_below).to_bitmask() & 0b111 == 0b111
}
