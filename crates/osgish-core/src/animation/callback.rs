//! Update callbacks: the trait, the context that a callback receives, and their storage in a node.
//!
//! A node's callbacks are kept in its typed user data, so that `node/` need not know about scenes.

use std::any::Any;
use std::fmt;

use super::origin::Origin;
use crate::error::SceneError;
use crate::id::{NodeId, Serial};
use crate::node::{Dof, Node, Sequence};
use crate::scene::{NodeMut, NodeRef, Scene};
use crate::visit::Flow;

/// Code that [`Update`](crate::Update) runs at a node, and that may make any edit to the scene.
///
/// A closure that takes a `&mut UpdateContext` is a callback. Queries never run callbacks. Cloning
/// a scene or copying a node clones its callbacks, except for one that is running at that moment.
/// Files store only the built-in callbacks.
///
/// A node's callbacks form a chain, as OSG's nested callbacks do. For the chain `a`, `b`, the order
/// is `a.enter`, `b.enter`, the node's children, `b.leave`, `a.leave`.
///
/// ```
/// # use osgish_core::{Flow, Scene, Transform, Update, UpdateContext};
/// let mut scene = Scene::new();
/// let lift = scene.add(scene.root(), Transform::default())?;
/// scene.node_mut(lift)?.add_update_callback(|update: &mut UpdateContext| {
///     let height = 2.0 * update.time();
///     *update.node_mut()?.transform_mut()? = Transform::from_translation([0.0, 0.0, height]);
///     Ok(Flow::Continue)
/// });
///
/// scene.accept_mut(&mut Update::new(1.5))?;
/// assert_eq!(scene.node(lift)?.transform().map(|lift| lift.matrix().m34), Some(3.0));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[doc(alias = "NodeCallback", alias = "Callback")]
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait UpdateCallback: Any + Send + Sync {
    /// Runs before the rest of the chain and the node's children. [`Flow::Prune`] skips both, as
    /// an OSG callback does by not calling `traverse`.
    ///
    /// # Errors
    /// An error ends the traversal at once, and is passed to its caller.
    #[doc(alias = "operator()", alias = "run")]
    fn enter(&mut self, update: &mut UpdateContext<'_>) -> Result<Flow, SceneError>;

    /// Runs after the rest of the chain and the node's children.
    ///
    /// # Errors
    /// An error ends the traversal at once, and is passed to its caller.
    fn leave(&mut self, update: &mut UpdateContext<'_>) -> Result<(), SceneError> {
        Ok(())
    }

    /// Replaces each node id that the callback stores with `new_id(id)`. A deep copy calls this, so
    /// that a copied callback refers to the copied nodes.
    fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {}

    /// Adds `seconds` to each scene time that the callback stores. Copying a node to a scene whose
    /// clock differs calls this, so that an animation continues from where it was.
    fn shift_time(&mut self, seconds: f64) {}
}

impl<F> UpdateCallback for F
where
    F: FnMut(&mut UpdateContext<'_>) -> Result<Flow, SceneError> + Send + Sync + 'static,
{
    fn enter(&mut self, update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
        self(update)
    }
}

impl dyn UpdateCallback {
    /// Returns the callback as a `T`, or `None` if it is of another type.
    pub fn downcast_ref<T: UpdateCallback>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// The time, the node and the scene that an [`UpdateCallback`] works on.
#[derive(Debug)]
#[doc(alias = "FrameStamp")]
pub struct UpdateContext<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) id: NodeId,
    pub(super) callback_id: CallbackId,
    pub(super) time: f64,
    pub(super) previous_time: f64,
    pub(super) step: f64,
}

impl UpdateContext<'_> {
    /// Returns the scene's time in seconds. It starts at 0.
    #[doc(alias = "getSimulationTime")]
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Returns the seconds since the previous update. This is negative if the time was set back.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// Returns the id of the callback's node.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// Returns the id of the running callback, with which it can remove itself.
    pub fn callback_id(&self) -> CallbackId {
        self.callback_id
    }

    /// Returns the callback's node for reading. The running callback is not among its callbacks.
    ///
    /// # Errors
    /// Fails if the node has been removed.
    pub fn node(&self) -> Result<NodeRef<'_>, SceneError> {
        self.scene.node(self.id)
    }

    /// Returns the callback's node for editing.
    ///
    /// # Errors
    /// Fails if the node has been removed.
    pub fn node_mut(&mut self) -> Result<NodeMut<'_>, SceneError> {
        self.scene.node_mut(self.id)
    }

    /// Returns the scene for reading and for queries.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// Returns the scene for editing.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// Returns the seconds since `start`. If `start` is `None`, it is first set to the scene's time
    /// before this update.
    pub(super) fn elapsed_since(&self, start: &mut Option<f64>) -> f64 {
        self.time - *start.get_or_insert(self.previous_time)
    }

    /// Calls `hook` on one of the node's callbacks, or returns `None` if that has been removed. The
    /// callback is taken out of the node meanwhile, so that it can borrow the scene.
    pub(super) fn run<T>(
        &mut self,
        id: CallbackId,
        hook: impl FnOnce(&mut dyn UpdateCallback, &mut Self) -> T,
    ) -> Option<T> {
        let mut callback = self.entry(id)?.callback.take()?;
        self.callback_id = id;
        let result = hook(&mut *callback, self);
        if let Some(entry) = self.entry(id) {
            entry.callback = Some(callback);
        }
        Some(result)
    }

    fn entry(&mut self, id: CallbackId) -> Option<&mut Entry> {
        let Chain(entries) = self.node_mut().ok()?.data_mut()?;
        let index = entries.binary_search_by_key(&id.0, |entry| entry.id.0);
        entries.get_mut(index.ok()?)
    }
}

/// A handle with which an update callback can be removed from its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallbackId(pub(super) Serial);

/// A node's callbacks in the order in which they were added, which is also the order of their ids.
#[derive(Default)]
struct Chain(Vec<Entry>);

struct Entry {
    id: CallbackId,
    /// `None` while the callback is running.
    callback: Option<Box<dyn ClonableCallback>>,
}

trait ClonableCallback: UpdateCallback {
    fn boxed_clone(&self) -> Box<dyn ClonableCallback>;
}

impl<T: UpdateCallback + Clone> ClonableCallback for T {
    fn boxed_clone(&self) -> Box<dyn ClonableCallback> {
        Box::new(self.clone())
    }
}

impl Clone for Chain {
    fn clone(&self) -> Self {
        let entries = self.0.iter().filter_map(|entry| {
            Some(Entry {
                id: entry.id,
                callback: Some(entry.callback.as_deref()?.boxed_clone()),
            })
        });
        Self(entries.collect())
    }
}

impl fmt::Debug for dyn UpdateCallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("UpdateCallback")
    }
}

impl Node {
    /// Appends a callback to the node's chain of update callbacks.
    #[doc(alias = "setUpdateCallback")]
    pub fn with_update_callback(mut self, callback: impl UpdateCallback + Clone) -> Self {
        self.push_callback(Box::new(callback));
        self
    }

    fn push_callback(&mut self, callback: Box<dyn ClonableCallback>) -> CallbackId {
        let id = CallbackId(Serial::new());
        let callback = Some(callback);
        let mut chain: Chain = self.data.remove().unwrap_or_default();
        chain.0.push(Entry { id, callback });
        self.data.insert(chain);
        self.has_callbacks = true;
        id
    }
}

impl<'a> NodeRef<'a> {
    /// Returns the node's update callbacks in the order in which they run.
    #[doc(alias = "getUpdateCallback", alias = "getNestedCallback")]
    pub fn update_callbacks(self) -> impl Iterator<Item = (CallbackId, &'a dyn UpdateCallback)> {
        let entries = self.data::<Chain>().into_iter().flat_map(|chain| &chain.0);
        entries.filter_map(|entry| Some((entry.id, entry.callback.as_deref()? as _)))
    }

    /// Returns the node's first update callback of type `T`, such as its
    /// [`Animator`](crate::Animator).
    pub fn update_callback<T: UpdateCallback>(self) -> Option<&'a T> {
        self.update_callbacks()
            .find_map(|(_, callback)| callback.downcast_ref())
    }

    /// Returns the [descendants](Self::descendants) that have an update callback of type `T`, each
    /// with the first such callback. This node is searched too.
    pub fn find_by_callback<T: UpdateCallback>(self) -> impl Iterator<Item = (Self, &'a T)> {
        self.descendants()
            .filter_map(|node| Some((node, node.update_callback()?)))
    }
}

impl<'a> NodeMut<'a> {
    /// Appends a callback to the node's chain of update callbacks.
    #[doc(alias = "addUpdateCallback", alias = "setUpdateCallback")]
    pub fn add_update_callback(&mut self, callback: impl UpdateCallback + Clone) -> CallbackId {
        self.scene.check_animation_later(self.id);
        self.node().push_callback(Box::new(callback))
    }

    /// Removes a callback from the node's chain. Returns whether the node had it.
    #[doc(alias = "removeUpdateCallback")]
    pub fn remove_update_callback(&mut self, id: CallbackId) -> bool {
        self.scene.check_animation_later(self.id);
        let node = self.node();
        let Some(Chain(entries)) = node.data.get_mut() else {
            return false;
        };
        let count = entries.len();
        entries.retain(|entry| entry.id != id);
        node.has_callbacks = !entries.is_empty();
        entries.len() < count
    }

    /// Returns the node's first update callback of type `T` for editing.
    pub fn update_callback_mut<T: UpdateCallback>(self) -> Option<&'a mut T> {
        let Chain(entries) = self.data_mut()?;
        entries
            .iter_mut()
            .find_map(|entry| (entry.callback.as_deref_mut()? as &mut dyn Any).downcast_mut())
    }

    /// Replaces each id that the node's skin and callbacks store with `new_id(id)`. A deep copy
    /// does this for you.
    pub fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {
        if let Some(deformer) = self.scene.deformer_mut(self.id) {
            deformer.remap_nodes(new_id);
        }
        self.callbacks_mut()
            .for_each(|callback| callback.remap_nodes(new_id));
    }

    /// Adds `seconds` to each scene time that the node's animations store.
    #[doc(hidden)]
    pub fn shift_time(&mut self, seconds: f64) {
        self.callbacks_mut()
            .for_each(|callback| callback.shift_time(seconds));
        if let Some(origin) = self.node().data.get_mut::<Origin<Sequence>>() {
            origin.time += seconds;
        }
        if let Some(origin) = self.node().data.get_mut::<Origin<Dof>>() {
            origin.time += seconds;
        }
    }

    /// Removes all the node's callbacks, even one that is running.
    pub(super) fn clear_update_callbacks(&mut self) {
        self.scene.check_animation_later(self.id);
        self.node().data.remove::<Chain>();
        self.node().has_callbacks = false;
    }

    fn callbacks_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn ClonableCallback>> {
        let chain = self.node().data.get_mut::<Chain>();
        chain
            .into_iter()
            .flat_map(|chain| &mut chain.0)
            .flat_map(|entry| &mut entry.callback)
    }
}
