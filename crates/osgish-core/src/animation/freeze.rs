//! Turns a scene's current pose into a still scene.

use crate::error::SceneError;
use crate::id::NodeId;
use crate::node::{Drawable, NodeKind, Switch};
use crate::scene::{NodeRef, Scene};

impl Scene {
    /// Removes all motion below the root, and keeps the current pose.
    ///
    /// Update callbacks are removed, and joints stop. A sequence becomes a switch that shows the
    /// same child. A drawable with a skin or a morph becomes a plain drawable with the posed mesh.
    pub fn freeze(&mut self) {
        let ids: Vec<NodeId> = self.root_node().descendants().map(NodeRef::id).collect();
        for id in ids {
            self.freeze_node(id)
                .expect("a still kind has the same parents and children as the kind it replaces");
        }
    }

    fn freeze_node(&mut self, id: NodeId) -> Result<(), SceneError> {
        let still_kind = still_kind(self.node(id)?);
        let mut node = self.node_mut(id)?;
        node.clear_update_callbacks();
        still_kind.map_or(Ok(()), |kind| node.set_kind(kind))
    }
}

/// Returns a kind that shows the node as it is now, or `None` if its own kind is still.
fn still_kind(node: NodeRef<'_>) -> Option<NodeKind> {
    match node.kind() {
        NodeKind::Sequence(sequence) => {
            let flags = (0..node.children().len()).map(|child| sequence.current() == Some(child));
            Some(Switch::new(flags).into())
        }
        NodeKind::Transform(transform) => {
            let mut dof = transform.dof().filter(|dof| dof.is_animated)?.clone();
            dof.is_animated = false;
            let mut still = transform.clone();
            still.set_dof(dof);
            Some(still.into())
        }
        NodeKind::Drawable(drawable) if drawable.deformer.is_some() => {
            Some(Drawable::new(drawable.geometry().clone()).into())
        }
        _ => None,
    }
}
