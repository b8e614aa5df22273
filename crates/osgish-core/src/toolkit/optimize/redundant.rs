//! The pass that removes empty nodes, and groups that have no effect.

use std::collections::HashSet;

use super::own_material;
use crate::error::SceneError;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::node::NodeKind;
use crate::scene::{NodeRef, Scene};
use crate::visit::{Flow, VisitMut, VisitorMut};

/// A visitor that ungroups on its way down, so that each child moves only once, and removes empty
/// nodes on its way up, since a removal may leave the parent empty too.
#[doc(
    alias = "RemoveRedundantNodesVisitor",
    alias = "RemoveEmptyNodesVisitor"
)]
pub(super) struct RemoveRedundantNodes<'a> {
    kept: &'a HashSet<NodeId>,
}

impl VisitorMut for RemoveRedundantNodes<'_> {
    fn enter_group(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let mut index = 0;
        while let Some(child) = visit.node()?.child(index) {
            if self.is_redundant_group(child) {
                // The group's first child takes its index, and is examined next.
                let group = child.id();
                Self::pass_name_down(visit.scene_mut(), group)?;
                visit.scene_mut().ungroup(group)?;
            } else {
                index += 1;
            }
        }
        Ok(Flow::Continue)
    }

    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        let id = visit.id();
        if !self.kept.contains(&id) && is_empty(visit.node()?) {
            visit.scene_mut().remove(id)?;
        }
        Ok(())
    }
}

impl<'a> RemoveRedundantNodes<'a> {
    pub(super) fn new(kept: &'a HashSet<NodeId>) -> Self {
        Self { kept }
    }

    fn is_redundant_group(&self, node: NodeRef<'_>) -> bool {
        // A kept child could not take over the group's name.
        let names_kept_child = node.name().is_some()
            && node.children().len() == 1
            && node
                .children()
                .all(|child| child.name().is_none() && self.kept.contains(&child.id()));
        matches!(node.kind(), NodeKind::Group(_))
            && !names_kept_child
            && !self.kept.contains(&node.id())
            && node.mask() == NodeMask::ALL
            && own_material(node).is_none()
    }

    /// Gives a group's name to its only child, if that child has no name.
    fn pass_name_down(scene: &mut Scene, group: NodeId) -> Result<(), SceneError> {
        let group = scene.node(group)?;
        if let Some(name) = group.name()
            && group.children().len() == 1
            && let Some(child) = group.child(0)
            && child.name().is_none()
        {
            let name = name.to_owned();
            scene.node_mut(child.id())?.set_name(name);
        }
        Ok(())
    }
}

fn is_empty(node: NodeRef<'_>) -> bool {
    match node.geometry() {
        Some(geometry) => geometry.bounding_box().is_none(),
        None => node.children().len() == 0,
    }
}
