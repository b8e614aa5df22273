//! Finds the nodes of a scene that an update can change.

use std::collections::HashSet;

use osgish_core::internal::with_ancestors;
use osgish_core::{
    AnimationPathCallback, Animator, NodeId, NodeKind, NodeRef, Playback, Scene, Spin,
};

/// The nodes whose matrix, choice of child or morph weights change with time.
#[derive(Default)]
pub(super) struct Movers {
    pub(super) nodes: HashSet<NodeId>,
    /// Whether the scene has one of the application's own callbacks, which may edit any node.
    pub(super) has_custom_callback: bool,
}

impl Movers {
    pub(super) fn find(scene: &Scene) -> Self {
        let mut movers = Self::default();
        for node in scene.root_node().descendants() {
            movers.add_nodes_driven_by(node);
        }

        // The bounds of a linked level of detail include its sibling levels, which stand in for it
        // if its file is missing. So an LOD moves if any of its levels does.
        let moving_nodes = movers.nodes.iter().filter_map(|&id| scene.node(id).ok());
        let mut lods = with_ancestors(moving_nodes);
        lods.retain(|&id| scene.node(id).is_ok_and(is_paged_lod));
        movers.nodes.extend(lods);
        movers
    }

    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty() && !self.has_custom_callback
    }

    fn add_nodes_driven_by(&mut self, node: NodeRef<'_>) {
        let playback = node.sequence().map(|sequence| sequence.playback());
        let joint = node.transform().and_then(|transform| transform.dof());
        if playback == Some(Playback::Playing) || joint.is_some_and(|joint| joint.is_animated) {
            self.nodes.insert(node.id());
        }

        for (_, callback) in node.update_callbacks() {
            if let Some(animator) = callback.downcast_ref::<Animator>() {
                let channels = animator.clips().flat_map(|clip| clip.channels());
                self.nodes.extend(channels.map(|channel| channel.node));
                self.nodes.extend(animator.stacked_nodes());
            } else if callback.downcast_ref::<AnimationPathCallback>().is_some()
                || callback.downcast_ref::<Spin>().is_some()
            {
                self.nodes.insert(node.id());
            } else {
                self.has_custom_callback = true;
            }
        }
    }
}

fn is_paged_lod(node: NodeRef<'_>) -> bool {
    let is_external = |level: NodeRef<'_>| matches!(level.kind(), NodeKind::External(_));
    matches!(node.kind(), NodeKind::Lod(_)) && node.children().any(is_external)
}
