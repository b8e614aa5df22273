//! The scene graph, through its public API.

mod bounds;
mod editing;
mod geometry;
mod visiting;

use osgish_core::{Geometry, Group, Node, NodeId, Scene};

/// The triangle (0,0,0) (1,0,0) (0,1,0).
fn triangle() -> Geometry {
    Geometry::new(
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        [[0, 1, 2]],
    )
    .unwrap()
}

fn add_group(scene: &mut Scene, parent: NodeId, name: &str) -> NodeId {
    scene
        .add(parent, Node::new(Group::new()).with_name(name))
        .unwrap()
}

fn child_names(scene: &Scene, parent: NodeId) -> Vec<&str> {
    scene
        .node(parent)
        .unwrap()
        .children()
        .filter_map(|child| child.name())
        .collect()
}
