//! Breadth-first traversal of a single ray, for a query that wants every hit.
//!
//! Such a query never lowers `t_max`, so the order of the leaves does not matter. The nodes of one
//! level are independent and are tested without a branch, so the processor overlaps their cache
//! misses. It visits the same leaves as [depth-first traversal](super::single).
//! In a mesh that is larger than the caches, it takes about half the time.

use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};
use smallvec::SmallVec;

use crate::bvh::{Bvh, ChildRef, NODE_WIDTH, TraversalRay};

/// The number of leaves that are prefetched ahead of the one being visited.
const PREFETCH_DISTANCE: usize = 8;

/// A list of children. Only the first `len` items are in use, so that a whole vector can be stored
/// after them.
struct ChildList {
    items: SmallVec<[u32; 96]>,
    len: usize,
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB the ray's segment crosses, in no particular order.
    #[inline(always)]
    pub(super) fn traverse_unordered<S: Simd>(
        &self,
        simd: S,
        ray: &TraversalRay,
        mut visit: impl FnMut(&'a L),
    ) {
        let ray_t_max = ray.ray_t_at(1.0);
        let ray = ray.splat(simd);
        let mut nodes = ChildList::new(self.root, self.root.is_node());
        let mut leaves = ChildList::new(self.root, !self.root.is_node());
        let mut level = 0..nodes.len;
        while !level.is_empty() {
            for index in level.clone() {
                let node = &self.nodes[nodes.items[index] as usize];
                let is_hit = ray.intersect_node(node, ray_t_max).is_hit;
                let children = u32x8::load_array(simd, bytemuck::cast(node.children));
                // As signed integers, leaves are the only negative children.
                let is_leaf = children.bitcast::<i32x8<S>>().simd_lt(0);
                nodes.append(children, is_hit & !is_leaf);
                leaves.append(children, is_hit & is_leaf);
            }
            level = level.end..nodes.len;
        }

        let leaves = &leaves.items[..leaves.len];
        let mut ahead = leaves.iter().map(|&leaf| ChildRef(leaf));
        for leaf in ahead.by_ref().take(PREFETCH_DISTANCE) {
            self.prefetch(leaf);
        }
        for &leaf in leaves {
            if let Some(leaf) = ahead.next() {
                self.prefetch(leaf);
            }
            visit(&self.leaves[ChildRef(leaf).index()]);
        }
    }
}

impl ChildList {
    /// Returns a list that holds `root` if `has_root`, and is otherwise empty.
    #[inline(always)]
    fn new(root: ChildRef, has_root: bool) -> Self {
        Self {
            items: SmallVec::from_buf([root.0; _]),
            len: has_root.into(),
        }
    }

    #[inline(always)]
    fn append<S: Simd>(&mut self, children: u32x8<S>, lanes: mask32x8<S>) {
        if self.items.len() < self.len + NODE_WIDTH {
            self.grow();
        }
        let free_items = &mut self.items[self.len..][..NODE_WIDTH];
        children.compress(lanes).store_slice(free_items);
        self.len += lanes.to_bitmask().count_ones() as usize;
    }

    #[cold]
    fn grow(&mut self) {
        self.items.resize(2 * self.items.len(), 0);
    }
}
