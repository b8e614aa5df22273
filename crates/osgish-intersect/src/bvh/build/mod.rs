//! BVH construction, which callers start with [`BuiltBvh::build`].
//!
//! [`binary`] builds a binary BVH from the top down, with the binned SAH splits of [`sah`].
//! [`collapse`] then merges the binary nodes into 8-wide nodes. Both passes can run in parallel,
//! and the result does not depend on the number of threads.

mod binary;
mod collapse;
mod sah;

use binary::Bvh2Node;
use collapse::{Collapser, OutputSlices};
pub(crate) use sah::PrimRef;

use crate::buffer::AlignedBuffer;
use crate::bvh::{Aabb32, Bvh8Node, ChildRef};
use crate::parallel::BuildPool;

/// The result of a build: the inner nodes, and the range of items in each leaf.
pub(crate) struct BuiltBvh {
    pub(crate) root: ChildRef,
    pub(crate) nodes: AlignedBuffer<Bvh8Node>,
    /// The index of each leaf's first item. A leaf ends where the next leaf starts.
    pub(crate) leaf_starts: AlignedBuffer<u32>,
    pub(crate) cost: SahCost,
}

/// The cost of a BVH by the surface area heuristic (SAH), in BVH space. A random ray through the
/// root's AABB is expected to enter `total_area / root_area` other AABBs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SahCost {
    /// The sum of the half areas of the AABBs below the root.
    pub(crate) total_area: f64,
    pub(crate) root_area: f64,
}

impl BuiltBvh {
    /// Builds a BVH with up to `LEAF_SIZE` items per leaf, and reorders `items` into leaf order.
    pub(crate) fn build<const LEAF_SIZE: usize>(items: &mut [PrimRef], pool: BuildPool) -> Self {
        let mut inner_nodes = AlignedBuffer::zeroed(items.len());
        let binary_root = Bvh2Node::build::<LEAF_SIZE>(items, &mut inner_nodes, 0, pool);

        let mut nodes = AlignedBuffer::zeroed(binary_root.node_counts[0] as usize);
        let mut leaf_starts = AlignedBuffer::zeroed(binary_root.leaf_count as usize);
        let mut root_lane = [(ChildRef::NONE, Aabb32::EMPTY)];
        if !items.is_empty() {
            let output = OutputSlices {
                nodes: &mut nodes,
                first_node: 0,
                leaf_starts: &mut leaf_starts,
                first_leaf: 0,
            };
            let collapser = Collapser::<LEAF_SIZE> {
                items,
                inner_nodes: &inner_nodes,
                pool,
            };
            collapser.fill_lanes(&mut root_lane, &binary_root, 0..items.len(), output);
        }

        let [(root, root_aabb)] = root_lane;
        let child_areas = |node: &Bvh8Node| -> f32 {
            let aabbs = node.used_lanes().map(|lane| node.child_aabb(lane));
            aabbs.map(|aabb| aabb.half_area()).sum()
        };
        let cost = SahCost {
            total_area: nodes.iter().map(child_areas).map(f64::from).sum(),
            root_area: root_aabb.half_area().into(),
        };
        Self {
            root,
            nodes,
            leaf_starts,
            cost,
        }
    }
}
