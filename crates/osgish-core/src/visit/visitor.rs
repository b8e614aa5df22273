use super::{Flow, Visit, VisitMut};
use crate::error::SceneError;
use crate::node::{
    Billboard, CameraNode, CoordinateSystem, Drawable, External, Lod, NodeKind, Sequence, Switch,
    Transform,
};
use crate::scene::NodeRef;
use crate::traversal::Traversal;

/// Reads a scene, node by node. Every method has a default, so write only those that you need.
/// For less, a [closure](crate::Scene::visit) or an [iterator](NodeRef::descendants) will do.
///
/// A hook that is left out falls back on a more general one, as `apply` does in OSG:
///
/// ```text
///          transform, switch, lod, sequence ─┐
///       external, camera, coordinate_system ─┤
///                         billboard → geode ─┴→ group ─┐
///                                            drawable ─┴→ node
/// ```
///
/// Unlike in OSG, a hook does not call `traverse`. It returns a [`Flow`] and the walk goes on
/// by itself, so no graph is too deep.
///
/// ```
/// # use osgish_core::{Drawable, Flow, Scene, Visit, Visitor};
/// struct Census(usize);
///
/// impl Visitor for Census {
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
/// let mut census = Census(0);
/// Scene::new().accept(&mut census);
/// assert_eq!(census.0, 0);
/// ```
#[doc(alias = "NodeVisitor", alias = "apply")]
#[allow(unused_variables, reason = "the names are for those who override")]
pub trait Visitor {
    /// Which nodes to visit. It is asked once, before the first.
    fn traversal(&self) -> Traversal {
        Traversal::default()
    }

    /// At any node that no other hook takes.
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        Flow::Continue
    }

    /// At a node that can have children.
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        self.enter_node(visit)
    }

    /// At a transform.
    fn enter_transform(&mut self, visit: &Visit<'_>, transform: &Transform) -> Flow {
        self.enter_group(visit)
    }

    /// At a switch.
    fn enter_switch(&mut self, visit: &Visit<'_>, switch: &Switch) -> Flow {
        self.enter_group(visit)
    }

    /// At an LOD.
    fn enter_lod(&mut self, visit: &Visit<'_>, lod: &Lod) -> Flow {
        self.enter_group(visit)
    }

    /// At a sequence.
    fn enter_sequence(&mut self, visit: &Visit<'_>, sequence: &Sequence) -> Flow {
        self.enter_group(visit)
    }

    /// At a node that stands for a file, loaded or not.
    fn enter_external(&mut self, visit: &Visit<'_>, external: &External) -> Flow {
        self.enter_group(visit)
    }

    /// At a camera. The children in a layer are not active.
    fn enter_camera_node(&mut self, visit: &Visit<'_>, camera: &CameraNode) -> Flow {
        self.enter_group(visit)
    }

    /// At a coordinate system node.
    fn enter_coordinate_system(&mut self, visit: &Visit<'_>, system: &CoordinateSystem) -> Flow {
        self.enter_group(visit)
    }

    /// At a geode.
    fn enter_geode(&mut self, visit: &Visit<'_>) -> Flow {
        self.enter_group(visit)
    }

    /// At a billboard.
    fn enter_billboard(&mut self, visit: &Visit<'_>, billboard: &Billboard) -> Flow {
        self.enter_geode(visit)
    }

    /// At a drawable.
    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        self.enter_node(visit)
    }

    /// On the way back from every node that was entered, after `Prune` and `Stop` too.
    fn leave_node(&mut self, visit: &Visit<'_>) {}

    /// Runs a whole traversal from `start`. [`NodeRef::accept`] calls this method.
    ///
    /// Two calls recurse until the stack overflows:
    ///
    /// - `self.traverse(visit.node())` in a hook, as one would write in OSG. It starts a new
    ///   traversal that enters the same node again. Return [`Flow::Continue`] instead.
    /// - `start.accept(self)` in an override of this method. To reach the default walk, call
    ///   [`start.walk(self)`](NodeRef::walk) instead.
    ///
    /// Override this method only to prepare for the walk, or to get the same result faster.
    fn traverse(&mut self, start: NodeRef<'_>) {
        start.walk(self);
    }
}

impl Visit<'_> {
    /// Calls the hook of `visitor` that suits this node. To extend a visitor, wrap it and call
    /// this from your own `enter_node`.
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

/// Edits a scene, node by node. Its hooks fall back as those of [`Visitor`] do.
///
/// A hook may make any edit. A node's children are those that it has when its hook returns,
/// and one that has gone by its turn is passed over. An error from a hook ends the visit at once; for
/// an error of your own, keep it in the visitor and return [`Flow::Stop`]. [Replace](crate::Scene::replace) a
/// node in [`leave_node`](Self::leave_node), so that what is below it has been edited first.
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
#[allow(unused_variables, reason = "the names are for those who override")]
pub trait VisitorMut {
    /// Which nodes to visit: by default each one once, so that a shared node is not edited twice.
    fn traversal(&self) -> Traversal {
        Traversal::every_node()
    }

    /// At any node that no other hook takes.
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        Ok(Flow::Continue)
    }

    /// At a node that can have children.
    fn enter_group(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_node(visit)
    }

    /// At a transform.
    fn enter_transform(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a switch.
    fn enter_switch(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At an LOD.
    fn enter_lod(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a sequence.
    fn enter_sequence(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a node that stands for a file, loaded or not.
    fn enter_external(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a camera.
    fn enter_camera_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a coordinate system node.
    fn enter_coordinate_system(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a geode.
    fn enter_geode(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_group(visit)
    }

    /// At a billboard.
    fn enter_billboard(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_geode(visit)
    }

    /// At a drawable.
    fn enter_drawable(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.enter_node(visit)
    }

    /// On the way back from every node that was entered, even one that has been removed since.
    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        Ok(())
    }
}

impl VisitMut<'_> {
    /// Calls the hook of `visitor` that suits this node.
    ///
    /// # Errors
    /// If the node has been removed, or the hook fails.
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
