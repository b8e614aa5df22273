//! The methods that start a traversal, and the loops that pass a [`Walk`]'s events to a visitor.

use nalgebra::Matrix4;

use super::walk::{Walk, WalkEvent};
use super::{Flow, PathKey, Visit, VisitMut, Visitor, VisitorMut};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::scene::{NodeMut, NodeRef, Scene};
use crate::traversal::Traversal;

impl Scene {
    /// Runs a visitor over the scene, starting at the root.
    pub fn accept(&self, visitor: &mut (impl Visitor + ?Sized)) {
        self.root_node().accept(visitor);
    }

    /// Runs an editing visitor over the scene, starting at the root.
    ///
    /// # Errors
    /// Stops at the first error from one of the visitor's methods, and returns that error. Earlier
    /// edits are kept.
    pub fn accept_mut(
        &mut self,
        visitor: &mut (impl VisitorMut + ?Sized),
    ) -> Result<(), SceneError> {
        self.node_mut(self.root())?.accept_mut(visitor)
    }
}

impl NodeRef<'_> {
    /// Runs a visitor over the graph, starting at this node. Transforms above this node are
    /// ignored, so the visitor's world space is the frame of this node's parent.
    pub fn accept(self, visitor: &mut (impl Visitor + ?Sized)) {
        visitor.traverse(self);
    }

    /// Runs the default depth-first walk from this node, without calling [`Visitor::traverse`].
    ///
    /// Use this in an override of `traverse` to fall back on the default. Elsewhere, prefer
    /// [`accept`](Self::accept), which lets the visitor use its override.
    ///
    /// ```
    /// # use osgish_core::{Flow, NodeRef, Scene, Visit, Visitor};
    /// /// Counts the nodes of the latest traversal.
    /// struct Counter(usize);
    ///
    /// impl Visitor for Counter {
    ///     fn enter_node(&mut self, _: &Visit<'_>) -> Flow {
    ///         self.0 += 1;
    ///         Flow::Continue
    ///     }
    ///
    ///     fn traverse(&mut self, start: NodeRef<'_>) {
    ///         self.0 = 0;
    ///         start.walk(self);
    ///     }
    /// }
    ///
    /// let mut counter = Counter(99);
    /// Scene::new().accept(&mut counter);
    /// assert_eq!(counter.0, 1);
    /// ```
    pub fn walk(self, visitor: &mut (impl Visitor + ?Sized)) {
        resume_walk(
            self.scene(),
            PathKey::new(self.id()),
            Matrix4::identity(),
            visitor,
        );
    }
}

impl NodeMut<'_> {
    /// Runs an editing visitor over the graph, starting at this node.
    ///
    /// # Errors
    /// Stops at the first error from one of the visitor's methods, and returns that error. Earlier
    /// edits are kept.
    pub fn accept_mut(self, visitor: &mut (impl VisitorMut + ?Sized)) -> Result<(), SceneError> {
        walk_mut(self.scene, self.id, visitor)
    }
}

impl<'a> NodeRef<'a> {
    /// Walks the graph from this node, and returns each visited node with its [world
    /// matrix](Visit::matrix).
    ///
    /// A shared node appears once for each path, unless the traversal is [once per
    /// node](Traversal::once_per_node).
    #[doc(alias = "walk")]
    pub fn instances(self, traversal: Traversal) -> impl Iterator<Item = (Self, Matrix4<f64>)> {
        let scene = self.scene();
        let mut walk = Walk::new(
            scene,
            PathKey::new(self.id()),
            Matrix4::identity(),
            traversal,
        );
        std::iter::from_fn(move || {
            // Skip ahead to the next `Enter` event.
            while let WalkEvent::Leave = walk.advance(scene)? {}
            walk.apply_flow(scene, Flow::Continue);
            let node = scene.expect_node(walk.id());
            Some((node, walk.matrix(node)))
        })
    }
}

/// Runs the default walk from the last node of the path `start`. `matrix` is the world matrix that
/// the last node inherits.
pub fn resume_walk(
    scene: &Scene,
    start: PathKey,
    matrix: Matrix4<f64>,
    visitor: &mut (impl Visitor + ?Sized),
) {
    let mut walk = Walk::new(scene, start, matrix, visitor.traversal());
    while let Some(event) = walk.advance(scene) {
        let visit = Visit {
            node: scene.expect_node(walk.id()),
            walk: &walk,
        };
        match event {
            WalkEvent::Enter => walk.apply_flow(scene, visit.dispatch(visitor)),
            WalkEvent::Leave => visitor.leave_node(&visit),
        }
    }
}

fn walk_mut(
    scene: &mut Scene,
    start: NodeId,
    visitor: &mut (impl VisitorMut + ?Sized),
) -> Result<(), SceneError> {
    let mut walk = Walk::new(
        scene,
        PathKey::new(start),
        Matrix4::identity(),
        visitor.traversal(),
    );
    while let Some(event) = walk.advance(scene) {
        let mut visit = VisitMut { scene, walk: &walk };
        match event {
            WalkEvent::Enter => {
                let flow = visit.dispatch(visitor)?;
                walk.apply_flow(scene, flow);
            }
            WalkEvent::Leave => visitor.leave_node(&mut visit)?,
        }
    }
    Ok(())
}
