//! What a node is made of. [`Node`] has what all share, and [`NodeKind`] lists the rest.

mod billboard;
mod coordinate_system;
mod kind;
mod lod;
mod switch;
mod transform;
mod user_data;

use std::any::Any;

pub use billboard::Billboard;
pub use coordinate_system::CoordinateSystem;
pub use kind::{Drawable, Geode, Group, NodeKind};
pub use lod::{Lod, LodCenter, RangeMode};
pub use switch::Switch;
pub use transform::{PositionAttitude, Transform};
use user_data::UserData;

use crate::NodeMask;

/// A node on its way into a [`Scene`](crate::Scene): a kind, a name, a mask and user data.
///
/// Where a kind alone will do, pass that instead.
///
/// ```
/// # use osgish_core::{Group, Node, Scene};
/// #[derive(Clone)]
/// struct Health(u32);
///
/// let mut scene = Scene::new();
/// let tank = Node::new(Group::new()).with_name("tank").with_mask(0x2).with_data(Health(90));
/// let tank = scene.add(scene.root(), tank)?;
/// assert_eq!(scene.node(tank)?.data::<Health>().map(|health| health.0), Some(90));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[repr(C)] // For the order of the scene's slots.
pub struct Node {
    pub(crate) name: String,
    pub(crate) data: UserData,
    pub(crate) mask: NodeMask,
    pub(crate) kind: NodeKind,
}

impl Node {
    /// A node with no name, every mask bit and no data.
    pub fn new(kind: impl Into<NodeKind>) -> Self {
        Self {
            kind: kind.into(),
            name: String::new(),
            mask: NodeMask::ALL,
            data: UserData::default(),
        }
    }

    /// Names the node. Names need not be unique, and an empty one is no name.
    #[doc(alias = "setName")]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Sets the bits by which traversals choose the node.
    #[doc(alias = "setNodeMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.mask = mask.into();
        self
    }

    /// Hangs a value on the node, which holds one of each type.
    #[doc(alias = "setUserData", alias = "setUserValue")]
    pub fn with_data(mut self, value: impl Any + Clone + Send + Sync) -> Self {
        self.data.insert(value);
        self
    }
}

impl<K: Into<NodeKind>> From<K> for Node {
    fn from(kind: K) -> Self {
        Self::new(kind)
    }
}
