//! Finds the coordinate system nodes that georeference a whole scene.

use super::FnVisitor;
use crate::node::{CoordinateSystem, NodeKind};
use crate::scene::Scene;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit};

/// Returns the coordinate systems at the top of a scene: the root itself, or the coordinate system
/// nodes that have only plain groups above them.
///
/// Systems with only default settings are left out, and so is any system that equals the previous
/// one. The result therefore has one entry if all the scene's parts use the same system.
pub fn top_coordinate_systems(scene: &Scene) -> Vec<&CoordinateSystem> {
    let mut ids = Vec::new();
    let collect_ids = |visit: &Visit<'_>| {
        let node = visit.node();
        if node.coordinate_system().is_some() {
            ids.push(node.id());
        }
        if let NodeKind::Group(_) = node.kind() {
            Flow::Continue
        } else {
            Flow::Prune
        }
    };
    scene.accept(&mut FnVisitor(Traversal::every_node(), collect_ids));

    let blank = CoordinateSystem::new();
    let mut systems: Vec<&CoordinateSystem> = ids
        .into_iter()
        .filter_map(|id| scene.node(id).ok()?.coordinate_system())
        .filter(|system| **system != blank)
        .collect();
    systems.dedup();
    systems
}
