//! The [`Update`] visitor, which advances a scene's animations by one time step.

use nalgebra::Matrix4;

use crate::camera::Camera;
use crate::error::SceneError;
use crate::node::ReferenceFrame;
use crate::visit::{Flow, VisitMut, VisitorMut};

/// A visitor that advances each [`Sequence`](crate::Sequence) and each animated joint
/// ([`Dof`](crate::Dof)) by one time step.
///
/// A shared node is advanced only once. With a camera, the visitor also rotates and scales
/// [`Auto`](crate::Auto) transforms.
///
/// ```
/// # use osgish_core::{Group, Scene, Sequence, Traversal, Update};
/// let mut scene = Scene::with_root(Sequence::new([0.5, 0.5]));
/// let frames = [scene.add(scene.root(), Group::new())?, scene.add(scene.root(), Group::new())?];
///
/// scene.accept_mut(&mut Update::new(0.6))?;
/// let active = scene.root_node().instances(Traversal::default()).last();
/// assert_eq!(active.map(|(node, _)| node.id()), Some(frames[1]));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "UpdateVisitor")]
pub struct Update {
    seconds: f64,
    /// A stack of cameras, each paired with the graph depth of its camera node. The first is the
    /// user's camera, which has no node and is paired with `None`.
    cameras: Vec<(Option<usize>, Camera)>,
}

impl Update {
    /// Creates a visitor that advances time by `seconds` on each traversal.
    #[doc(alias = "setFrameStamp")]
    pub fn new(seconds: f64) -> Self {
        Self {
            seconds,
            cameras: Vec::new(),
        }
    }

    /// Sets the camera that [`Auto`](crate::Auto) transforms follow. An auto transform that has
    /// several paths from the root is adjusted to suit the first path.
    #[must_use]
    pub fn with_camera(mut self, camera: &Camera) -> Self {
        self.cameras = vec![(None, camera.clone())];
        self
    }

    /// Returns the time step of each traversal, in seconds.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Returns the camera that auto transforms follow, if one has been set.
    pub fn camera(&self) -> Option<&Camera> {
        self.cameras.first().map(|(_, camera)| camera)
    }
}

impl VisitorMut for Update {
    fn enter_sequence(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let children = visit.node()?.children().len();
        let sequence = visit.node_mut()?.sequence_mut()?;
        sequence.advance(self.seconds, children);
        Ok(Flow::Continue)
    }

    // Borrowing a transform mutably makes the next query refit the scene's BVH. So read the
    // transform first, and borrow it mutably only if it is animated or follows the camera.
    fn enter_transform(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let Some(transform) = visit.node()?.transform() else {
            return Ok(Flow::Continue);
        };
        if let Some(mut dof) = transform.dof().filter(|dof| dof.is_animated).cloned() {
            dof.advance(self.seconds);
            visit.node_mut()?.transform_mut()?.set_dof(dof);
        } else if let Some((auto, parts)) = transform.auto().zip(transform.position_attitude())
            && let Some((_, camera)) = self.cameras.last()
        {
            let inherited = match transform.frame() {
                ReferenceFrame::Absolute => Matrix4::identity(),
                _ => visit.inherited_matrix(),
            };
            let parts = auto.follow(camera, &inherited, parts);
            visit
                .node_mut()?
                .transform_mut()?
                .set_position_attitude(parts);
        }
        Ok(Flow::Continue)
    }

    fn enter_camera_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        if let Some(node) = visit.node()?.camera_node()
            && let Some((_, outer)) = self.cameras.last()
            && let Some(camera) = node.layer_camera(outer, &visit.inherited_matrix())
        {
            self.cameras.push((Some(visit.depth()), camera));
        }
        Ok(Flow::Continue)
    }

    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        self.cameras
            .pop_if(|(depth, _)| *depth == Some(visit.depth()));
        Ok(())
    }
}
