//! Counts the paths from a scene's root to its nodes.
//!
//! With shared nodes, the number of paths can be exponential in the size of the scene. Each node's
//! count is therefore memoised, so that the node is visited only once.

use std::collections::HashMap;

use nalgebra::Matrix4;
use osgish_core::{NodeId, Scene, Traversal, TraversalMode, Visit, Visitor};

/// Returns the number of node paths that `traversal` would visit, saturating at `u64::MAX`.
pub(crate) fn count_paths(scene: &Scene, traversal: Traversal) -> u64 {
    let mut counter = PathCounter {
        traversal,
        counts: HashMap::new(),
    };
    scene.accept(&mut counter);
    counter.counts.remove(&scene.root()).unwrap_or(0)
}

struct PathCounter {
    traversal: Traversal,
    /// The number of paths that start at each visited node, including the path that consists of
    /// only that node.
    counts: HashMap<NodeId, u64>,
}

impl Visitor for PathCounter {
    fn traversal(&self) -> Traversal {
        self.traversal.clone().once_per_node()
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        let node = visit.node();
        let visits_all_children = self.traversal.mode() == TraversalMode::AllChildren;
        let mut path_count: u64 = 1;
        for (index, child) in node.children().enumerate() {
            let is_visited = visits_all_children
                || node.is_child_active(index, &Matrix4::identity(), &self.traversal);
            if is_visited && let Some(&child_count) = self.counts.get(&child.id()) {
                path_count = path_count.saturating_add(child_count);
            }
        }
        self.counts.insert(node.id(), path_count);
    }
}
