//! What a node is made of. [`Node`] has what all share, and [`NodeKind`] lists the rest.

mod auto;
mod billboard;
mod camera;
mod coordinate_system;
mod dof;
mod external;
mod kind;
mod lod;
mod sequence;
mod switch;
mod transform;
mod user_bound;
mod user_data;

use std::any::Any;

pub use auto::{Auto, AutoRotation};
pub use billboard::{Billboard, BillboardMode};
pub use camera::{CameraNode, Nesting};
pub use coordinate_system::CoordinateSystem;
pub use dof::{Dof, Freedom, TurnOrder};
pub use external::External;
pub use kind::{Drawable, Geode, Group, NodeKind};
pub use lod::{Lod, LodCenter, RangeMode};
pub use sequence::{LoopMode, Playback, Sequence, Timing};
pub use switch::Switch;
pub use transform::{PositionAttitude, ReferenceFrame, Transform};
pub use user_bound::UserBound;
use user_data::UserData;

use crate::mask::NodeMask;
use crate::material::Material;

/// A node on its way into a [`Scene`](crate::Scene): a kind, and what a node of any kind can have.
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
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) mask: NodeMask,
    pub(crate) kind: NodeKind,
}

/// What most nodes do without.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub(crate) material: Option<Material>,
    pub(crate) user_bound: Option<UserBound>,
}

impl Node {
    /// A node with no name, every mask bit and no data.
    pub fn new(kind: impl Into<NodeKind>) -> Self {
        Self {
            kind: kind.into(),
            name: String::new(),
            mask: NodeMask::ALL,
            data: UserData::default(),
            extras: None,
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

    /// Sets how the drawables at and below the node look.
    #[doc(alias = "setStateSet")]
    pub fn with_material(mut self, material: Material) -> Self {
        self.extras.get_or_insert_default().material = Some(material);
        self
    }

    /// Enlarges or replaces the node's [bounding sphere](crate::NodeRef::bounding_sphere).
    #[doc(alias = "setInitialBound")]
    pub fn with_user_bound(mut self, bound: UserBound) -> Self {
        self.extras.get_or_insert_default().user_bound = Some(bound);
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
