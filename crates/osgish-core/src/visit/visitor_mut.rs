use nalgebra::Matrix4;

use super::walk::{Walk, WalkEvent};
use super::{Flow, NodePath, PathKey};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::node::NodeKind;
use crate::scene::{NodeMut, NodeRef, Scene};
use crate::traversal::Traversal;

/// Edits a scene, node by node. Its hooks fall back as those of [`Visitor`](crate::Visitor) do.
///
/// A hook may make any edit. A node's children are those that it has when its hook returns,
/// and one that has gone by its turn is passed over. An error from a hook ends the visit at once; for
/// an error of your own, keep it in the visitor and return [`Flow::Stop`]. [Replace](Scene::replace) a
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

/// Where a [`VisitorMut`] is. Its path and matrices are those by which the visit came, so they
/// lack a node that has been put above it since.
#[derive(Debug)]
pub struct VisitMut<'a> {
    scene: &'a mut Scene,
    walk: &'a Walk,
}

impl VisitMut<'_> {
    /// The node's id.
    pub fn id(&self) -> NodeId {
        self.walk.id()
    }

    /// The node, to read.
    ///
    /// # Errors
    /// If the node has been removed.
    pub fn node(&self) -> Result<NodeRef<'_>, SceneError> {
        self.scene.node(self.id())
    }

    /// The node, to edit.
    ///
    /// # Errors
    /// If the node has been removed.
    pub fn node_mut(&mut self) -> Result<NodeMut<'_>, SceneError> {
        self.scene.node_mut(self.walk.id())
    }

    /// The whole scene, to read.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The whole scene, to edit.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// How many links lie between the node and the start.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// A copy of the path between the start and the node, from the top down.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// The local-to-world matrix of the path, with the node's own transform as it is now.
    ///
    /// # Errors
    /// If the node has been removed.
    #[doc(alias = "computeLocalToWorld")]
    pub fn matrix(&self) -> Result<Matrix4<f64>, SceneError> {
        Ok(self.walk.matrix(self.node()?))
    }

    /// The matrix of the path without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }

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

pub(crate) fn walk_mut(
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
    while let Some(turn) = walk.advance(scene) {
        let mut visit = VisitMut { scene, walk: &walk };
        match turn {
            WalkEvent::Enter => {
                let flow = visit.dispatch(visitor)?;
                walk.apply_flow(scene, flow);
            }
            WalkEvent::Leave => visitor.leave_node(&mut visit)?,
        }
    }
    Ok(())
}
