//! The [`Visitor`] and [`VisitorMut`] traits, and the dispatch from a node's kind to its hook.

use super::{Flow, Visit, VisitMut};
use crate::error::SceneError;
use crate::node::{
    Billboard, CameraNode, CoordinateSystem, Drawable, External, Lod, NodeKind, Sequence, Switch,
    Transform,
};
use crate::scene::NodeRef;
use crate::traversal::Traversal;

/// A read-only visitor of a scene graph, with one method, or *hook*, for each kind of node.
///
/// Every hook has a default, so implement only the hooks that you need. For simple tasks, use a
/// [closure](crate::Scene::visit) or an [iterator](NodeRef::descendants) instead.
///
/// Each default hook calls a more general hook, as `apply` does in OSG:
///
/// ```text
///          transform, switch, lod, sequence ─┐
///       external, camera, coordinate_system ─┤
///                         billboard → geode ─┴→ group ─┐
///                                            drawable ─┴→ node
/// ```
///
/// Unlike in OSG, a hook must not call [`traverse`](Self::traverse). The hook returns a [`Flow`],
/// and the walk continues without recursion, so a deep graph cannot overflow the stack.
///
/// ```
/// # use osgish_core::{Drawable, Flow, Scene, Shape, Visit, Visitor};
/// struct TriangleCounter(usize);
///
/// impl Visitor for TriangleCounter {
///     fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
///         if visit.node().name() == Some("sky") { Flow::Prune } else { Flow::Continue }
///     }
///
///     fn enter_drawable(&mut self, _: &Visit<'_>, drawable: &Drawable) -> Flow {
///         self.0 += drawable.geometry().triangle_count();
///         Flow::Continue
///     }
/// }
///
/// let mut counter = TriangleCounter(0);
/// Scene::with_root(Shape::cuboid([1.0; 3]).build()?).accept(&mut counter);
/// assert_eq!(counter.0, 12);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[doc(alias = "NodeVisitor", alias = "apply")]
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Visitor {
    /// Returns the settings that decide which nodes to visit. Called once, before the first node.
    fn traversal(&self) -> Traversal {
        Traversal::default()
    }

    /// Called for every node, unless a more specific hook handles it.
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        Flow::Continue
    }

    /// Called for a node that can have children, unless a more specific hook handles it.
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        self.enter_node(visit)
    }

    /// Called for a transform.
    fn enter_transform(&mut self, visit: &Visit<'_>, transform: &Transform) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a switch.
    fn enter_switch(&mut self, visit: &Visit<'_>, switch: &Switch) -> Flow {
        self.enter_group(visit)
    }

    /// Called for an LOD.
    fn enter_lod(&mut self, visit: &Visit<'_>, lod: &Lod) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a sequence.
    fn enter_sequence(&mut self, visit: &Visit<'_>, sequence: &Sequence) -> Flow {
        self.enter_group(visit)
    }

    /// Called for an [`External`], whether or not it is loaded.
    fn enter_external(&mut self, visit: &Visit<'_>, external: &External) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a camera node. Most camera nodes start a *layer*, a separate view such as a HUD
    /// (see [`CameraNode`]). If a node starts a layer, the default traversal skips its children.
    fn enter_camera_node(&mut self, visit: &Visit<'_>, camera: &CameraNode) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a coordinate system node.
    fn enter_coordinate_system(&mut self, visit: &Visit<'_>, system: &CoordinateSystem) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a geode.
    fn enter_geode(&mut self, visit: &Visit<'_>) -> Flow {
        self.enter_group(visit)
    }

    /// Called for a billboard.
    fn enter_billboard(&mut self, visit: &Visit<'_>, billboard: &Billboard) -> Flow {
        self.enter_geode(visit)
    }

    /// Called for a drawable.
    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        self.enter_node(visit)
    }

    /// Called after a node's children have been visited. It is called for every node that was
    /// entered, even after [`Flow::Prune`] or [`Flow::Stop`].
    fn leave_node(&mut self, visit: &Visit<'_>) {}

    /// Runs a whole traversal from `start`. The default calls [`NodeRef::walk`].
    ///
    /// **Two mistakes recurse until the stack overflows:**
    ///
    /// - Calling `self.traverse(visit.node())` in a hook, as in OSG, starts a traversal that enters
    ///   the same node again. Return [`Flow::Continue`] instead.
    /// - Calling `start.accept(self)` in an override of this method runs the override again,
    ///   because [`NodeRef::accept`] calls this method. Call `start.walk(self)` instead.
    ///
    /// Override this method only to prepare for the walk, or to get the same result faster.
    fn traverse(&mut self, start: NodeRef<'_>) {
        start.walk(self);
    }
}

impl Visit<'_> {
    /// Calls the hook of `visitor` that matches the current node's kind.
    ///
    /// To extend an existing visitor, wrap it in your own visitor and call this method from your
    /// `enter_node`.
    pub fn dispatch(&self, visitor: &mut (impl Visitor + ?Sized)) -> Flow {
        match self.node.kind() {
            NodeKind::Group(_) => visitor.enter_group(self),
            NodeKind::Transform(transform) => visitor.enter_transform(self, transform),
            NodeKind::Switch(switch) => visitor.enter_switch(self, switch),
            NodeKind::Lod(lod) => visitor.enter_lod(self, lod),
            NodeKind::Sequence(sequence) => visitor.enter_sequence(self, sequence),
            NodeKind::External(external) => visitor.enter_external(self, external),
            NodeKind::CameraNode(camera) => visitor.enter_camera_node(self, camera),
            NodeKind::CoordinateSystem(system) => visitor.enter_coordinate_system(self, system),
            NodeKind::Geode(_) => visitor.enter_geode(self),
            NodeKind::Billboard(billboard) => visitor.enter_billboard(self, billboard),
            NodeKind::Drawable(drawable) => visitor.enter_drawable(self, drawable),
        }
    }
}

/// A visitor that can edit the scene. Its hooks have the same defaults as the hooks of [`Visitor`].
///
/// A hook may make any edit. When a hook returns, the walk visits the children that the node has at
/// that moment. If a child is removed before the walk reaches it, that child is skipped. To
/// [replace](crate::Scene::replace) a node, do so in [`leave_node`](Self::leave_node), so that its
/// descendants are edited first.
///
/// An error from a hook ends the traversal at once. To report an error of your own type, store it
/// in the visitor and return [`Flow::Stop`].
///
/// ```
/// # use osgish_core::{Flow, Group, Node, Scene, SceneError, VisitMut, VisitorMut};
/// struct Tidy;
///
/// impl VisitorMut for Tidy {
///     fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
///         if visit.node()?.name() == Some("junk") {
///             let junk = visit.id();
///             visit.scene_mut().remove(junk)?;
///         }
///         Ok(Flow::Continue)
///     }
/// }
///
/// let mut scene = Scene::new();
/// scene.add(scene.root(), Node::new(Group::new()).with_name("junk"))?;
/// scene.accept_mut(&mut Tidy)?;
/// assert_eq!(scene.node_count(), 1);
/// # Ok::<(), SceneError>(())
/// ```
#[doc(alias = "NodeVisitor", alias = "apply")]
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait VisitorMut {
    /// Returns the settings that decide which nodes to visit. The default visits every node once,
    /// so that a shared node is not edited twice.
    fn traversal(&self) -> Traversal {
        Traversal::every_node()
    }

    /// Called for every node, unless a more specific hook handles it.
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        Ok(Flow::Continue)
    }

    /// Called for a node that can have children, unless a more specific hook handles it.
    fn enter_group(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_node(visit)
    }

    /// Called for a transform.
    fn enter_transform(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a switch.
    fn enter_switch(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for an LOD.
    fn enter_lod(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a sequence.
    fn enter_sequence(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for an [`External`], whether or not it is loaded.
    fn enter_external(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a camera node.
    fn enter_camera_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a coordinate system node.
    fn enter_coordinate_system(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a geode.
    fn enter_geode(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// Called for a billboard.
    fn enter_billboard(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_geode(visit)
    }

    /// Called for a drawable.
    fn enter_drawable(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_node(visit)
    }

    /// Called after a node's children have been visited. It is called for every node that was
    /// entered, even one that has since been removed. It is not called after an error.
    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        Ok(())
    }
}

impl VisitMut<'_> {
    /// Calls the hook of `visitor` that matches the current node's kind.
    ///
    /// # Errors
    /// Fails if the node has been removed, or if the hook fails.
    pub fn dispatch(
        &mut self,
        visitor: &mut (impl VisitorMut + ?Sized),
    ) -> Result<Flow, SceneError> {
        match self.node()?.kind() {
            NodeKind::Group(_) => visitor.enter_group(self),
            NodeKind::Transform(_) => visitor.enter_transform(self),
            NodeKind::Switch(_) => visitor.enter_switch(self),
            NodeKind::Lod(_) => visitor.enter_lod(self),
            NodeKind::Sequence(_) => visitor.enter_sequence(self),
            NodeKind::External(_) => visitor.enter_external(self),
            NodeKind::CameraNode(_) => visitor.enter_camera_node(self),
            NodeKind::CoordinateSystem(_) => visitor.enter_coordinate_system(self),
            NodeKind::Geode(_) => visitor.enter_geode(self),
            NodeKind::Billboard(_) => visitor.enter_billboard(self),
            NodeKind::Drawable(_) => visitor.enter_drawable(self),
        }
    }
}
