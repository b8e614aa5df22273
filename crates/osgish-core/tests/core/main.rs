//! Tests of the scene graph through its public API, and the helpers that the test modules share.

mod accessors;
mod bounds;
mod callbacks;
mod clips;
mod editing;
mod geometry;
mod nodes;
mod optimizer;
mod shapes;
mod skins;
mod smoother;
mod toolkit;
mod visitors;

use std::f64::consts::FRAC_PI_2;

use osgish_core::*;

type TestResult = Result<(), SceneError>;

/// Returns a triangle with the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0).
fn triangle() -> Geometry {
    Geometry::new(
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        [[0, 1, 2]],
    )
    .unwrap()
}

fn named(kind: impl Into<NodeKind>, name: &str) -> Node {
    Node::new(kind).with_name(name)
}

fn add_group(scene: &mut Scene, parent: NodeId, name: &str) -> NodeId {
    scene.add(parent, named(Group::new(), name)).unwrap()
}

#[track_caller]
fn assert_near(actual: Point3<f64>, expected: [f64; 3]) {
    assert!(
        (actual - Point3::from(expected)).norm() < 1e-9,
        "{actual:?}"
    );
}

/// Returns the names of the nodes that the default traversal visits, in order.
fn active_names(scene: &Scene) -> Vec<&str> {
    let instances = scene.root_node().instances(Traversal::default());
    instances.filter_map(|(node, _)| node.name()).collect()
}

/// Returns a camera at (0, −`distance`, 0) that looks along +y into a window of 200 by 200 pixels.
/// At a distance of 1 from the camera, one unit covers 100 pixels.
fn camera(distance: f64) -> Camera {
    Camera::perspective(Viewport::new(200.0, 200.0), FRAC_PI_2, 0.1..100.0).looking_at(
        [0.0, -distance, 0.0],
        [0.0; 3],
        [0.0, 0.0, 1.0],
    )
}

fn child_names(scene: &Scene, parent: NodeId) -> Vec<&str> {
    scene
        .node(parent)
        .unwrap()
        .children()
        .filter_map(|child| child.name())
        .collect()
}
