//! [`BoxTree`], which keeps the union of many AABBs exact while a few of them change.

use super::moved::sorted_set;
use crate::math::BoundingBox;

/// The number of items in a block of the lowest level, and of blocks in a block of the next level.
const BLOCK_LEN: usize = 16;

/// The AABBs of blocks of consecutive items, then of blocks of those blocks, and so on up to a
/// single AABB. The tree does not store the items' own AABBs.
#[derive(Clone, Debug)]
pub(super) struct BoxTree {
    item_count: usize,
    levels: Vec<Vec<Option<BoundingBox>>>,
}

impl BoxTree {
    /// Builds the tree. `item_box` returns an item's AABB, or `None` to leave the item out.
    pub(super) fn build(item_count: usize, item_box: impl Fn(u32) -> Option<BoundingBox>) -> Self {
        let mut tree = Self {
            item_count,
            levels: Vec::new(),
        };
        let mut len = item_count;
        while tree.levels.is_empty() || len > 1 {
            len = len.div_ceil(BLOCK_LEN);
            let level = tree.levels.len();
            let blocks = (0..len).map(|block| tree.block_box(level, block, &item_box));
            tree.levels.push(blocks.collect());
        }
        tree
    }

    /// Recomputes the blocks that hold the given items.
    pub(super) fn update(&mut self, items: &[u32], item_box: impl Fn(u32) -> Option<BoundingBox>) {
        let mut blocks = sorted_set(items.iter().map(|item| item / BLOCK_LEN as u32));
        for level in 0..self.levels.len() {
            for block in &mut blocks {
                let index = *block as usize;
                self.levels[level][index] = self.block_box(level, index, &item_box);
                *block /= BLOCK_LEN as u32;
            }
            blocks.dedup();
        }
    }

    /// Returns the union of all the items' AABBs.
    pub(super) fn bounds(&self) -> Option<BoundingBox> {
        *self.levels.last()?.first()?
    }

    fn block_box(
        &self,
        level: usize,
        block: usize,
        item_box: impl Fn(u32) -> Option<BoundingBox>,
    ) -> Option<BoundingBox> {
        let first = block * BLOCK_LEN;
        if level == 0 {
            let items = (first..self.item_count).take(BLOCK_LEN);
            return BoundingBox::union_of(items.map(|item| item_box(item as u32)));
        }
        let blocks = &self.levels[level - 1][first..];
        BoundingBox::union_of(blocks.iter().take(BLOCK_LEN).copied())
    }
}
