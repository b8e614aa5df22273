//! The update traversal, which moves a scene's time and runs everything that depends on it.

use std::collections::HashMap;
use std::mem;

use nalgebra::Matrix4;
use smallvec::SmallVec;

use super::origin::Origin;
use super::{CallbackId, UpdateContext};
use crate::camera::Camera;
use crate::error::SceneError;
use crate::id::{NodeId, Serial};
use crate::mask::NodeMask;
use crate::node::{Dof, ReferenceFrame, Sequence};
use crate::scene::{Link, Scene};
use crate::visit::{Flow, VisitMut, VisitorMut};

/// The visitor that animates a scene. It moves the scene's [time](Scene::time), runs the
/// [update callbacks](crate::UpdateCallback), and advances each [`Sequence`] and animated [`Dof`].
///
/// It visits only the subgraphs that hold any of these, so a still scene costs nothing. Children
/// that a switch or an LOD hides are updated too. A shared node is updated only once, whereas OSG
/// updates it once for each path. With a camera, the visitor also rotates and scales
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
    clock: Clock,
    mask: NodeMask,
    camera: Option<Camera>,
}

/// The way in which an update changes the scene's time.
#[derive(Clone, Copy, Debug)]
enum Clock {
    Step(f64),
    At(f64),
}

impl Update {
    /// Creates a visitor that advances the scene's time by `seconds` on each traversal. A step that
    /// is not finite counts as 0.
    ///
    /// A scene has one clock, which a traversal of a subgraph advances too. To update several
    /// subgraphs in one frame, use [`Update::at`].
    pub fn new(seconds: f64) -> Self {
        Self {
            clock: Clock::Step(seconds),
            mask: NodeMask::ALL,
            camera: None,
        }
    }

    /// Creates a visitor that poses the scene at `time`, in seconds. The time may be earlier than
    /// the scene's, and a late time costs no more than an early one.
    #[doc(alias = "setFrameStamp")]
    pub fn at(time: f64) -> Self {
        Self {
            clock: Clock::At(time),
            ..Self::new(0.0)
        }
    }

    /// Sets the traversal mask. No callback runs at or below a node whose mask shares no bit with
    /// it. Sequences and joints keep time whatever their masks are.
    #[must_use]
    #[doc(alias = "setTraversalMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.mask = mask.into();
        self
    }

    /// Sets the camera that [`Auto`](crate::Auto) transforms follow. An auto transform that has
    /// several paths from the root is adjusted to suit the first path.
    #[must_use]
    pub fn with_camera(mut self, camera: &Camera) -> Self {
        self.camera = Some(camera.clone());
        self
    }

    /// Returns the time step of each traversal in seconds, or 0 for [`Update::at`].
    pub fn seconds(&self) -> f64 {
        match self.clock {
            Clock::Step(seconds) => seconds,
            Clock::At(_) => 0.0,
        }
    }

    /// Returns the traversal mask. The default has every bit set.
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Returns the camera that auto transforms follow, if one has been set.
    pub fn camera(&self) -> Option<&Camera> {
        self.camera.as_ref()
    }
}

impl Scene {
    /// Returns the time of the latest [`Update`] in seconds. It is 0 until the first update.
    #[doc(alias = "getSimulationTime")]
    pub fn time(&self) -> f64 {
        self.time
    }
}

impl VisitorMut for Update {
    /// Updates the node's whole subgraph, with a traversal of its own that skips still nodes.
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let id = visit.id();
        let inherited = Inherited {
            matrix: visit.inherited_matrix(),
            camera: self.camera.as_ref().map(|_| 0),
            runs_callbacks: true,
        };

        let scene = visit.scene_mut();
        let previous_time = scene.time;
        let (time, step) = match self.clock {
            Clock::Step(step) if (previous_time + step).is_finite() => (previous_time + step, step),
            Clock::At(time) if time.is_finite() => (time, time - previous_time),
            _ => (previous_time, 0.0),
        };
        scene.time = time;

        let mut walk = UpdateWalk {
            settings: self,
            context: UpdateContext {
                scene,
                id,
                callback_id: CallbackId(Serial::default()),
                time,
                previous_time,
                step,
            },
            cameras: self.camera.iter().cloned().collect(),
            visited: HashMap::new(),
            stack: Vec::new(),
            is_stopped: false,
        };
        walk.run(id, inherited)?;
        Ok(Flow::Prune)
    }
}

/// The state of one update traversal.
struct UpdateWalk<'a> {
    settings: &'a Update,
    context: UpdateContext<'a>,
    /// The user's camera, and then the cameras of the camera nodes that have been entered.
    cameras: Vec<Camera>,
    /// The nodes that have been entered, each with whether its callbacks were allowed to run.
    visited: HashMap<NodeId, bool>,
    /// The work that remains, with the next task last.
    stack: Vec<Task>,
    is_stopped: bool,
}

enum Task {
    /// Enter a child, if its parent still has the link to it.
    Enter(NodeId, Link<NodeId>, Inherited),
    /// Call a callback's `leave`.
    Leave(NodeId, CallbackId),
}

/// The state that a node inherits from its path.
#[derive(Clone, Copy)]
struct Inherited {
    matrix: Matrix4<f64>,
    /// An index into [`UpdateWalk::cameras`].
    camera: Option<usize>,
    /// Whether the traversal mask admits every node on the path.
    runs_callbacks: bool,
}

impl UpdateWalk<'_> {
    fn run(&mut self, start: NodeId, inherited: Inherited) -> Result<(), SceneError> {
        self.enter(start, inherited)?;
        while let Some(task) = self.stack.pop() {
            match task {
                Task::Enter(parent, child, inherited) => {
                    let parent = self.context.scene.node(parent).ok();
                    let link = parent.and_then(|parent| parent.child_links().get(child.serial));
                    if !self.is_stopped && link.is_some_and(|link| link.to == child.to) {
                        self.enter(child.to, inherited)?;
                    }
                }
                Task::Leave(id, callback) => {
                    self.context.id = id;
                    let result = self.context.run(callback, |own, update| own.leave(update));
                    result.transpose()?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, id: NodeId, mut inherited: Inherited) -> Result<(), SceneError> {
        self.context.id = id;
        inherited.runs_callbacks &= self.context.node()?.mask().intersects(self.settings.mask);

        // Enter a shared node once. The exception is a node that was first reached by a masked-out
        // path, because its callbacks have still to run.
        let earlier_visit = self.visited.get(&id).copied();
        if earlier_visit.is_some_and(|ran_callbacks| ran_callbacks || !inherited.runs_callbacks) {
            return Ok(());
        }
        self.visited.insert(id, inherited.runs_callbacks);

        if inherited.runs_callbacks && self.enter_callbacks()? != Flow::Continue {
            return Ok(());
        }
        if self.context.node().is_err() {
            return Ok(());
        }
        if earlier_visit.is_none() {
            self.advance_sequence()?;
            self.advance_joint()?;
            self.follow_camera(&inherited)?;
        }
        self.push_children(inherited)
    }

    /// Enters the node's callbacks until one of them cuts off the rest.
    fn enter_callbacks(&mut self) -> Result<Flow, SceneError> {
        let callbacks = self.context.node()?.update_callbacks();
        let callbacks: SmallVec<[CallbackId; 2]> = callbacks.map(|(id, _)| id).collect();
        for callback in callbacks {
            self.stack.push(Task::Leave(self.context.id, callback));
            let result = self.context.run(callback, |own, update| own.enter(update));
            let flow = result.transpose()?.unwrap_or_default();
            if flow != Flow::Continue {
                self.is_stopped = flow == Flow::Stop;
                return Ok(flow);
            }
        }
        Ok(Flow::Continue)
    }

    fn push_children(&mut self, mut inherited: Inherited) -> Result<(), SceneError> {
        let node = self.context.node()?;
        if let Some((own, outer)) = node.camera_node().zip(inherited.camera)
            && let Some(camera) = own.layer_camera(&self.cameras[outer], &inherited.matrix)
        {
            inherited.camera = Some(self.cameras.len());
            self.cameras.push(camera);
        }
        inherited.matrix = node.world_matrix(&inherited.matrix);

        let id = self.context.id;
        let children = self.context.scene.children_to_update(id).rev();
        self.stack
            .extend(children.map(|child| Task::Enter(id, child, inherited)));
        Ok(())
    }

    fn advance_sequence(&mut self) -> Result<(), SceneError> {
        let node = self.context.node()?;
        let children = node.children().len();
        if let Some(sequence) = node.sequence().cloned() {
            let advance = |sequence: &mut Sequence, seconds| sequence.advance(seconds, children);
            let advanced = self.advance(sequence, advance)?;
            *self.context.node_mut()?.sequence_mut()? = advanced;
        }
        Ok(())
    }

    fn advance_joint(&mut self) -> Result<(), SceneError> {
        let transform = self.context.node()?.transform();
        let dof = transform.and_then(|transform| transform.dof());
        let dof = dof.filter(|dof| dof.is_animated).cloned();
        let mut node = self.context.node_mut()?;
        let was_running = mem::replace(&mut node.node().is_joint_running, dof.is_some());
        if let Some(dof) = dof {
            let advanced = self.advance(dof.clone(), Dof::advance)?;
            if advanced != dof {
                self.context.node_mut()?.transform_mut()?.set_dof(advanced);
            }
        } else if was_running {
            // The joint has been stopped. When it is started again, it continues from here.
            node.remove_data::<Origin<Dof>>();
            self.context.scene.check_animation_later(self.context.id);
        }
        Ok(())
    }

    /// Returns the state of a sequence or a joint at the new time.
    fn advance<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        current: T,
        advance: impl Fn(&mut T, f64),
    ) -> Result<T, SceneError> {
        let origin = self.context.node_mut()?.remove_data::<Origin<T>>();
        let origin = origin.filter(|origin| origin.latest == current);
        let mut origin = origin.unwrap_or_else(|| Origin {
            time: self.context.previous_time,
            state: current.clone(),
            latest: current,
        });
        match self.settings.clock {
            Clock::Step(_) => advance(&mut origin.latest, self.context.step),
            Clock::At(_) => {
                origin.latest.clone_from(&origin.state);
                advance(&mut origin.latest, self.context.time - origin.time);
            }
        }
        let advanced = origin.latest.clone();
        self.context.node_mut()?.set_data(origin);
        Ok(advanced)
    }

    fn follow_camera(&mut self, inherited: &Inherited) -> Result<(), SceneError> {
        if let Some(camera) = inherited.camera
            && let Some(transform) = self.context.node()?.transform()
            && let Some((auto, parts)) = transform.auto().zip(transform.position_attitude())
        {
            let matrix = match transform.frame() {
                ReferenceFrame::Absolute => Matrix4::identity(),
                ReferenceFrame::Relative => inherited.matrix,
            };
            let parts = auto.follow(&self.cameras[camera], &matrix, parts);
            self.context
                .node_mut()?
                .transform_mut()?
                .set_position_attitude(parts);
        }
        Ok(())
    }
}
