use nalgebra::Matrix4;

use super::walk::{Walk, WalkEvent};
use super::{NodePath, PathKey};
use crate::math::{BoundingBox, InverseAffine};
use crate::node::{
    Billboard, CameraNode, CoordinateSystem, Drawable, External, Lod, NodeKind, Sequence, Switch,
    Transform,
};
use crate::scene::{NodeRef, Scene};
use crate::traversal::Traversal;

/// Reads a scene, node by node. Every method has a default, so write only those that you need.
/// For less, a [closure](Scene::visit) or an [iterator](NodeRef::descendants) will do.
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

    /// What `accept` calls: the walk. Override it only with a faster way to the same result.
    fn traverse(&mut self, start: NodeRef<'_>) {
        resume_walk(
            start.scene(),
            PathKey::new(start.id()),
            Matrix4::identity(),
            self,
        );
    }
}

/// How a visit goes on from a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flow {
    /// On to its children.
    Continue,
    /// Past its children, on to its siblings.
    Prune,
    /// No further node is entered.
    Stop,
}

/// Where a [`Visitor`] is. "World" is the frame above the top of the path.
#[derive(Debug)]
pub struct Visit<'a> {
    node: NodeRef<'a>,
    walk: &'a Walk,
}

impl<'a> Visit<'a> {
    /// The node.
    pub fn node(&self) -> NodeRef<'a> {
        self.node
    }

    /// How many links lie between the node and the start.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// A copy of the path between the start and the node, from the top down even when going up.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// The local-to-world matrix of the path, with the node's own transform and any billboard's turn.
    #[doc(alias = "computeLocalToWorld", alias = "getModelMatrix")]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.walk.matrix(self.node)
    }

    /// The inverse of that. `None` if there is none, and then no query finds anything here.
    #[doc(alias = "computeWorldToLocal")]
    pub fn inverse_matrix(&self) -> Option<Matrix4<f64>> {
        Some(InverseAffine::new(&self.matrix())?.matrix())
    }

    /// The matrix of the path without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }

    /// A world-space box around the node and all below it, to cull by.
    pub fn world_box(&self) -> Option<BoundingBox> {
        self.node.world_box(&self.inherited_matrix())
    }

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

    #[doc(hidden)]
    pub fn path_key(&self) -> PathKey {
        self.walk.path_key(self.node.scene())
    }
}

impl<'a> NodeRef<'a> {
    /// Each node that a traversal from here comes to, with its [world matrix](Visit::matrix).
    pub fn instances(self, traversal: Traversal) -> impl Iterator<Item = (Self, Matrix4<f64>)> {
        let scene = self.scene();
        let mut walk = Walk::new(
            scene,
            PathKey::new(self.id()),
            Matrix4::identity(),
            traversal,
        );
        std::iter::from_fn(move || {
            while let WalkEvent::Leave = walk.advance(scene)? {}
            walk.apply_flow(scene, Flow::Continue);
            let node = scene.expect_node(walk.id());
            Some((node, walk.matrix(node)))
        })
    }
}

/// Walks on from the bottom of `start`, which inherits `matrix`.
pub fn resume_walk(
    scene: &Scene,
    start: PathKey,
    matrix: Matrix4<f64>,
    visitor: &mut (impl Visitor + ?Sized),
) {
    let mut walk = Walk::new(scene, start, matrix, visitor.traversal());
    while let Some(turn) = walk.advance(scene) {
        let visit = Visit {
            node: scene.expect_node(walk.id()),
            walk: &walk,
        };
        match turn {
            WalkEvent::Enter => walk.apply_flow(scene, visit.dispatch(visitor)),
            WalkEvent::Leave => visitor.leave_node(&visit),
        }
    }
}
