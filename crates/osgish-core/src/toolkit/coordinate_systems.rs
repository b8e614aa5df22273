//! Finds the coordinate system nodes that say where a scene is.

use crate::math::Ellipsoid;
use crate::node::{CoordinateSystem, NodeKind};
use crate::scene::Scene;
use crate::traversal::Traversal;
use crate::visit::Flow;

/// Returns the root if it is a coordinate system, or else those with only plain groups above them.
///
/// Those that define nothing are left out, and equal neighbours count once, so a scene whose parts
/// agree has just one.
pub fn top_coordinate_systems(scene: &Scene) -> Vec<&CoordinateSystem> {
    let mut ids = Vec::new();
    let traversal = Traversal::every_node().once_per_node();
    scene.visit(traversal, |visit| match visit.node().kind() {
        NodeKind::Group(_) => Flow::Continue,
        NodeKind::CoordinateSystem(_) => {
            ids.push(visit.node().id());
            Flow::Prune
        }
        _ => Flow::Prune,
    });
    let blank = CoordinateSystem::new();
    let mut systems: Vec<&CoordinateSystem> = ids
        .into_iter()
        .filter_map(|id| scene.node(id).ok()?.coordinate_system())
        .filter(|system| **system != blank)
        .collect();
    systems.dedup();
    systems
}

/// Returns the first ellipsoid among the [`top_coordinate_systems`].
pub fn root_ellipsoid(scene: &Scene) -> Option<Ellipsoid> {
    top_coordinate_systems(scene)
        .into_iter()
        .find_map(CoordinateSystem::ellipsoid)
}
