//! Building: a binary tree from the top down, whose forks are then gathered into the wide nodes
//! of least total area (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs
//! Through Compressed Wide BVHs", 2017, section 3.1).

use std::array;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::split::split;
use super::{Box32, Child, Item, Node, WIDTH};
use crate::block::Block;
use crate::crew::Crew;

/// Below this depth lists are just halved, which bounds the recursion whatever the boxes.
const DEEPEST_CUT: usize = 96;

/// A new tree.
pub(crate) struct Built {
    pub(crate) root: Child,
    pub(crate) nodes: Block<Node>,
    /// Where each leaf's items start in the list, and where the last one's end.
    pub(crate) leaf_starts: Vec<u32>,
}

impl Built {
    /// Reorders the items, and puts up to `LEAF_SIZE` of them in a leaf.
    pub(crate) fn over<const LEAF_SIZE: usize>(items: &mut [Item], crew: Crew) -> Self {
        let mut forks = Block::zeroed(items.len());
        let whole = Binary::over::<LEAF_SIZE>(items, &mut forks, 0, crew);
        let mut gatherer = Gatherer::<LEAF_SIZE> {
            items,
            forks: &forks,
            nodes: Block::zeroed(items.len() / (4 * LEAF_SIZE)),
            node_count: 0,
            leaf_starts: vec![0],
        };
        let root = if items.is_empty() {
            Child::NONE
        } else {
            gatherer.add(&whole, 0..items.len())
        };
        let Gatherer {
            mut nodes,
            node_count,
            leaf_starts,
            ..
        } = gatherer;
        nodes.resize(node_count);
        Self {
            root,
            nodes,
            leaf_starts,
        }
    }
}

/// A subtree of the binary tree, over a run of items.
///
/// There is a place for a fork beside each item. A fork's sides take the two where they meet,
/// so threads need share nothing (Karras, "Maximizing Parallelism in the Construction of BVHs", 2012).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Binary {
    bounds: Box32,
    /// The least total area of the wide nodes in it, if it may take up 1, 2, … lanes of its parent.
    /// Leaves count for nothing, since every choice has the same ones.
    costs: [f32; WIDTH - 1],
    /// How many items its left side has; 0 for a leaf.
    left_len: u32,
}

impl Binary {
    fn over<const LEAF_SIZE: usize>(
        items: &mut [Item],
        forks: &mut [Self],
        depth: usize,
        crew: Crew,
    ) -> Self {
        let len = items.len();
        if len <= LEAF_SIZE {
            return Self::leaf(items);
        }
        let cut = (len > 2 && depth < DEEPEST_CUT).then(|| split::<LEAF_SIZE>(items));
        let middle = cut
            .flatten()
            .unwrap_or((len / 2).next_multiple_of(LEAF_SIZE));
        let (left, right) = items.split_at_mut(middle);
        let (left_forks, right_forks) = forks.split_at_mut(middle);
        let sides = crew.both(
            len,
            || Self::over::<LEAF_SIZE>(left, left_forks, depth + 1, crew),
            || Self::over::<LEAF_SIZE>(right, right_forks, depth + 1, crew),
        );
        for (side, place) in sides.iter().zip(&mut forks[middle - 1..]) {
            if side.left_len > 0 {
                *place = *side;
            }
        }
        let bounds = sides[0].bounds.union(sides[1].bounds);
        // The least area keeps the nodes few among boxes that have none.
        let as_node = bounds.area().max(1e-30) + best_share(&sides, WIDTH).1;
        Self {
            bounds,
            costs: array::from_fn(|i| as_node.min(best_share(&sides, i + 1).1)),
            left_len: middle as u32,
        }
    }

    #[inline]
    fn leaf(items: &[Item]) -> Self {
        Self {
            bounds: items
                .iter()
                .fold(Box32::EMPTY, |all, item| all.union(item.0)),
            ..Self::zeroed()
        }
    }
}

/// How many of so many lanes the left side should get, and what both then cost.
#[inline]
fn best_share([left, right]: &[Binary; 2], lanes: usize) -> (usize, f32) {
    let cost = |share: usize| left.costs[share - 1] + right.costs[lanes - share - 1];
    let shares = (1..lanes).map(|share| (share, cost(share)));
    shares.fold(
        (1, f32::INFINITY),
        |best, new| if new.1 < best.1 { new } else { best },
    )
}

/// Makes the wide nodes, each before those below it, and comes to the leaves from left to right.
struct Gatherer<'a, const LEAF_SIZE: usize> {
    items: &'a [Item],
    forks: &'a [Binary],
    nodes: Block<Node>,
    node_count: usize,
    leaf_starts: Vec<u32>,
}

impl<const LEAF_SIZE: usize> Gatherer<'_, LEAF_SIZE> {
    fn add(&mut self, subtree: &Binary, run: Range<usize>) -> Child {
        if subtree.left_len == 0 {
            self.leaf_starts.push(run.end as u32);
            return Child::leaf(self.leaf_starts.len() - 2);
        }
        let (index, mut node) = (self.node_count, Node::empty());
        self.node_count += 1;
        self.share_lanes(&mut node, 0..WIDTH, subtree, run);
        self.nodes.put(index, node);
        Child::node(index)
    }

    /// Fills some lanes of a node with a fork's two sides, or with theirs.
    fn share_lanes(
        &mut self,
        node: &mut Node,
        lanes: Range<usize>,
        fork: &Binary,
        run: Range<usize>,
    ) {
        let middle = run.start + fork.left_len as usize;
        let runs = [run.start..middle, middle..run.end];
        let sides = array::from_fn(|side| match &self.items[runs[side].clone()] {
            items if items.len() <= LEAF_SIZE => Binary::leaf(items),
            _ => self.forks[middle - 1 + side],
        });
        let first_right = lanes.start + best_share(&sides, lanes.len()).0;
        let shares = [lanes.start..first_right, first_right..lanes.end];
        for ((side, run), lanes) in sides.iter().zip(runs).zip(shares) {
            if side.costs[lanes.len() - 1] < side.costs[0] {
                self.share_lanes(node, lanes, side, run);
            } else {
                node.set(lanes.start, self.add(side, run), side.bounds);
            }
        }
    }
}
