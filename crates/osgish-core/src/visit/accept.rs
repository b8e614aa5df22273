use super::visitor_mut::walk_mut;
use super::{Visitor, VisitorMut};
use crate::error::SceneError;
use crate::scene::{NodeMut, NodeRef, Scene};

impl Scene {
    /// Takes a visitor through the scene from its root.
    pub fn accept(&self, visitor: &mut (impl Visitor + ?Sized)) {
        self.root_node().accept(visitor);
    }

    /// Takes an editing visitor through the scene from its root.
    ///
    /// # Errors
    /// The first that a hook returns. The visit ends there, and earlier edits stay.
    pub fn accept_mut(
        &mut self,
        visitor: &mut (impl VisitorMut + ?Sized),
    ) -> Result<(), SceneError> {
        self.node_mut(self.root())?.accept_mut(visitor)
    }
}

impl NodeRef<'_> {
    /// Takes a visitor through the graph from this node. "World" is then its parent's frame.
    pub fn accept(self, visitor: &mut (impl Visitor + ?Sized)) {
        visitor.traverse(self);
    }
}

impl NodeMut<'_> {
    /// Takes an editing visitor through the graph from this node.
    ///
    /// # Errors
    /// The first that a hook returns. The visit ends there, and earlier edits stay.
    pub fn accept_mut(self, visitor: &mut (impl VisitorMut + ?Sized)) -> Result<(), SceneError> {
        walk_mut(self.scene, self.id, visitor)
    }
}
