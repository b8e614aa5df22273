//! BVH construction: a binary BVH is built with the SAH, and then collapsed into 8-wide nodes.

mod binary;
mod collapse;
mod sah;

use binary::Binary;
use collapse::{Gatherer, Room};
pub(crate) use sah::Item;

use crate::buffer::Block;
use crate::bvh::{Box32, Child, Node};
use crate::parallel::Crew;

/// A new tree.
pub(crate) struct Built {
    pub(crate) root: Child,
    pub(crate) nodes: Block<Node>,
    /// Where each leaf's items start in the list.
    pub(crate) leaf_starts: Block<u32>,
}

impl Built {
    /// Reorders the items, and puts up to `LEAF_SIZE` of them in a leaf.
    pub(crate) fn over<const LEAF_SIZE: usize>(items: &mut [Item], crew: Crew) -> Self {
        let mut forks = Block::zeroed(items.len());
        let whole = Binary::over::<LEAF_SIZE>(items, &mut forks, 0, crew);
        let mut nodes = Block::zeroed(whole.node_counts[0] as usize);
        let mut leaf_starts = Block::zeroed(whole.leaf_count as usize);
        let mut root = [(Child::NONE, Box32::EMPTY)];
        if !items.is_empty() {
            let room = Room {
                nodes: &mut nodes,
                first_node: 0,
                leaf_starts: &mut leaf_starts,
                first_leaf: 0,
            };
            Gatherer::<LEAF_SIZE> {
                items,
                forks: &forks,
                crew,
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
