//! Sharing lets a small scene have more paths than can be walked.

use std::collections::HashMap;

use nalgebra::Matrix4;
use osgish_core::{NodeId, Scene, Traversal, TraversalMode, Visit, Visitor};

/// How many paths `traversal` would take, found without taking them.
pub(crate) fn count_paths(scene: &Scene, traversal: Traversal) -> u64 {
    let mut counter = Counter {
        traversal,
        from_node: HashMap::new(),
    };
    scene.accept(&mut counter);
    counter.from_node.remove(&scene.root()).unwrap_or(0)
}

struct Counter {
    traversal: Traversal,
    from_node: HashMap<NodeId, u64>,
}

impl Visitor for Counter {
    fn traversal(&self) -> Traversal {
        self.traversal.clone().once_per_node()
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        let (node, takes_all) = (
            visit.node(),
            self.traversal.mode() == TraversalMode::AllChildren,
        );
        let paths = (node.children().enumerate())
            .filter(|(index, _)| {
                takes_all || node.is_child_active(*index, &Matrix4::identity(), &self.traversal)
            })
            .filter_map(|(_, child)| self.from_node.get(&child.id()).copied())
            .fold(1, u64::saturating_add);
        self.from_node.insert(node.id(), paths);
    }
}
