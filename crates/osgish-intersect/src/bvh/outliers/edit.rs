//! Moves, adds and removes the items of an [`OutlierBvh`] without rebuilding it each time.

use std::collections::{BTreeMap, HashMap};

use osgish_core::BoundingBox;

use super::{OutlierBvh, OutlierNode};
use crate::bvh::{MAX_INSERTION_DEPTH, scatter};
use crate::parallel::BuildPool;

/// The links from items and nodes towards the root, which only edits need.
#[derive(Clone, Debug)]
pub(super) struct Links {
    leaf_of_item: HashMap<u32, usize>,
    /// The parent of each node. The root's entry is unused.
    parents: Vec<usize>,
    /// The number of changes that are allowed before the next rebuild. It starts at half the number
    /// of items, which spreads the cost of a rebuild, and means that the tree never becomes empty.
    changes_left: usize,
}

impl OutlierBvh {
    /// Returns the IDs of all the items, in no particular order.
    pub(crate) fn ids(&self) -> Vec<u32> {
        self.items().into_keys().collect()
    }

    /// Gives each listed item a new AABB, or removes it if the AABB is `None`. An item that is not
    /// in the tree is added. No item may be listed twice.
    pub(crate) fn update(&mut self, changes: impl Iterator<Item = (u32, Option<BoundingBox>)>) {
        let mut links = self.links.take().unwrap_or_else(|| self.find_links());
        let current = |id: &u32| Some(self.nodes[*links.leaf_of_item.get(id)?].bounds);
        let mut changes: Vec<_> = changes.filter(|(id, new)| *new != current(id)).collect();
        let Some(changes_left) = links.changes_left.checked_sub(changes.len()) else {
            return self.rebuild(changes);
        };
        links.changes_left = changes_left;

        scatter(&mut changes, |&(id, _)| id);
        for (id, bounds) in changes {
            let lowest_changed = match (links.leaf_of_item.get(&id), bounds) {
                (Some(&leaf), Some(bounds)) => {
                    self.nodes[leaf].bounds = bounds;
                    leaf
                }
                (Some(&leaf), None) => {
                    links.leaf_of_item.remove(&id);
                    self.remove(leaf, &mut links)
                }
                (None, Some(bounds)) => self.insert(id, bounds, &mut links),
                (None, None) => continue,
            };
            self.refit_upwards(lowest_changed, &links);
        }
        self.links = Some(links);
    }

    fn rebuild(&mut self, changes: Vec<(u32, Option<BoundingBox>)>) {
        let mut items = self.items();
        for (id, bounds) in changes {
            match bounds {
                Some(bounds) => items.insert(id, bounds),
                None => items.remove(&id),
            };
        }
        let items: Vec<_> = items.into_iter().collect();
        *self = BuildPool::install(items.len(), |pool| Self::build(&items, pool));
    }

    fn items(&self) -> BTreeMap<u32, BoundingBox> {
        let mut items = Vec::new();
        let mut stack: Vec<&OutlierNode> = self.nodes.first().into_iter().collect();
        while let Some(node) = stack.pop() {
            if node.child_count == 0 {
                items.push((node.first, node.bounds));
            }
            stack.extend(node.children(&self.nodes));
        }
        items.into_iter().collect()
    }

    /// Returns the links of a tree that has not been edited since its build.
    fn find_links(&self) -> Box<Links> {
        let mut links = Links {
            leaf_of_item: HashMap::new(),
            parents: vec![0; self.nodes.len()],
            changes_left: 0,
        };
        for (index, node) in self.nodes.iter().enumerate() {
            links.note_position(node, index);
        }
        links.changes_left = links.leaf_of_item.len() / 2;
        Box::new(links)
    }

    /// Removes a leaf, and each ancestor that has no other child. Returns the node that has lost a
    /// child.
    fn remove(&mut self, mut index: usize, links: &mut Links) -> usize {
        while self.nodes[links.parents[index]].child_count == 1 {
            index = links.parents[index];
        }
        // Siblings are adjacent, so the last one fills the gap.
        let parent = &mut self.nodes[links.parents[index]];
        parent.child_count -= 1;
        let last = (parent.first + parent.child_count) as usize;
        if last != index {
            self.nodes[index] = self.nodes[last];
            links.note_position(&self.nodes[index], index);
        }
        links.parents[index]
    }

    /// Pairs a new item with the leaf that is reached by descending into the child that would grow
    /// least. Returns the pair's parent.
    fn insert(&mut self, id: u32, bounds: BoundingBox, links: &mut Links) -> usize {
        // Sum how far each plane would move. A difference of areas would be lost in rounding.
        let growth = |node: &OutlierNode| {
            let union = node.bounds.union(bounds);
            (node.bounds.min - union.min).sum() + (union.max - node.bounds.max).sum()
        };
        let mut index = 0;
        let mut depth = 0;
        while let Some((offset, _)) = (0..)
            .zip(self.nodes[index].children(&self.nodes).iter().map(growth))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
        {
            index = self.nodes[index].first as usize + offset;
            depth += 1;
        }
        if depth > MAX_INSERTION_DEPTH {
            links.changes_left = 0;
        }

        let new_leaf = OutlierNode {
            bounds,
            first: id,
            child_count: 0,
        };
        let first = self.nodes.len();
        for leaf in [self.nodes[index], new_leaf] {
            links.note_position(&leaf, self.nodes.len());
            links.parents.push(index);
            self.nodes.push(leaf);
        }
        self.nodes[index].first = first as u32;
        self.nodes[index].child_count = 2;
        index
    }

    fn refit_upwards(&mut self, mut index: usize, links: &Links) {
        self.refit_node(index);
        while index != 0 {
            index = links.parents[index];
            self.refit_node(index);
        }
    }
}

impl Links {
    /// Makes a node's item or children point to the node's position.
    fn note_position(&mut self, node: &OutlierNode, index: usize) {
        if node.child_count == 0 {
            self.leaf_of_item.insert(node.first, index);
        } else {
            self.parents[node.first as usize..][..node.child_count as usize].fill(index);
        }
    }
}
