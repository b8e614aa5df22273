use crate::{Ellipsoid, Flow, NodeKind, Scene, Traversal};

/// The ellipsoid of the root, or the first that has only plain groups above it.
pub fn globe_of(scene: &Scene) -> Option<Ellipsoid> {
    let mut globe = None;
    scene.visit(Traversal::every_node(), |visit| match visit.node().kind() {
        NodeKind::Group(_) => Flow::Continue,
        NodeKind::CoordinateSystem(system) if system.ellipsoid().is_some() => {
            globe = system.ellipsoid();
            Flow::Stop
        }
        _ => Flow::Prune,
    });
    globe
}
