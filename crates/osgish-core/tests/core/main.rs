//! The scene graph, through its public API.

mod accessors;
mod bounds;
mod editing;
mod geometry;
mod nodes;
mod shapes;
mod tools;
mod visiting;

use osgish_core::{Camera, Geometry, Group, Node, NodeId, Point3, Scene, Traversal, Viewport};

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

#[track_caller]
fn assert_at(found: Point3<f64>, expected: [f64; 3]) {
    assert!((found - Point3::from(expected)).norm() < 1e-9, "{found:?}");
}

/// The names of the active nodes.
fn active(scene: &Scene) -> Vec<&str> {
    let instances = scene.root_node().instances(Traversal::default());
    instances.filter_map(|(node, _)| node.name()).collect()
}

/// It looks along +y from `distance` before the origin, with 100 pixels to a unit at a distance of 1.
fn camera(distance: f64) -> Camera {
    Camera::perspective(
        Viewport::new(200.0, 200.0),
        std::f64::consts::FRAC_PI_2,
        0.1..100.0,
    )
    .looking_at([0.0, -distance, 0.0], [0.0; 3], [0.0, 0.0, 1.0])
}

fn child_names(scene: &Scene, parent: NodeId) -> Vec<&str> {
    scene
        .node(parent)
        .unwrap()
        .children()
        .filter_map(|child| child.name())
        .collect()
}
