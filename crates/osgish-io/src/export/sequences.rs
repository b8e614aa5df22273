//! Starts a scene's sequences, for formats that store only what is shown.

use std::borrow::Cow;

use osgish_core::{NodeRef, Playback, Scene};

/// Returns the scene with each playing sequence that has never been updated at its first step, as
/// OSG's viewer first shows it. The scene is copied only if it has such a sequence.
pub(crate) fn with_sequences_started(scene: &Scene) -> Cow<'_, Scene> {
    let is_waiting = |node: &NodeRef<'_>| {
        node.sequence().is_some_and(|sequence| {
            sequence.playback() == Playback::Playing && sequence.current().is_none()
        })
    };
    let mut started = Cow::Borrowed(scene);
    for node in scene.root_node().descendants().filter(is_waiting) {
        let copy = started.to_mut().node_mut(node.id());
        copy.and_then(|copy| copy.sequence_mut())
            .expect("a clone of a scene has the same nodes")
            .advance(0.0, node.children().len());
    }
    started
}
