//! BVH construction: a binary BVH is built with the SAH, and then collapsed into 8-wide nodes.

mod binary;
mod collapse;
mod sah;

use binary::Bvh2Node;
use collapse::{Collapser, OutputSlices};
pub(crate) use sah::PrimRef;

use crate::buffer::AlignedBuffer;
use crate::bvh::{Aabb32, Bvh8Node, ChildRef};
use crate::parallel::BuildPool;

/// A new tree.
pub(crate) struct BuiltBvh {
    pub(crate) root: ChildRef,
    pub(crate) nodes: AlignedBuffer<Bvh8Node>,
    /// Where each leaf's items start in the list.
    pub(crate) leaf_starts: AlignedBuffer<u32>,
}

impl BuiltBvh {
    /// Reorders the items, and puts up to `LEAF_SIZE` of them in a leaf.
    pub(crate) fn build<const LEAF_SIZE: usize>(items: &mut [PrimRef], pool: BuildPool) -> Self {
        let mut forks = AlignedBuffer::zeroed(items.len());
        let whole = Bvh2Node::build::<LEAF_SIZE>(items, &mut forks, 0, pool);
        let mut nodes = AlignedBuffer::zeroed(whole.node_counts[0] as usize);
        let mut leaf_starts = AlignedBuffer::zeroed(whole.leaf_count as usize);
        let mut root = [(ChildRef::NONE, Aabb32::EMPTY)];
        if !items.is_empty() {
            let room = OutputSlices {
                nodes: &mut nodes,
                first_node: 0,
                leaf_starts: &mut leaf_starts,
                first_leaf: 0,
            };
            Collapser::<LEAF_SIZE> {
                items,
                forks: &forks,
                pool,
            }
            .fill(&mut root, &whole, 0..items.len(), room);
        }
        Self {
            root: root[0].0,
            nodes,
            leaf_starts,
        }
    }
}
