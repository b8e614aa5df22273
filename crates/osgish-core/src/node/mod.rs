//! The contents of a node. [`Node`] holds the fields that all nodes have, and [`NodeKind`] holds
//! the settings of one kind, such as a transform or a switch.
//!
//! A new node kind needs changes to four files in this crate:
//!
//! 1. A new file in `node/`, with the kind's struct and its [`NodeBehavior`] implementation.
//! 2. This file: the `mod` and `pub use` lines, and a row in the `node_kinds!` table. The row
//!    generates the `NodeKind` variant, the dispatch and the accessors.
//! 3. `visit/visitor.rs`: a hook in each of the two visitor traits, and an arm in each `dispatch`.
//! 4. `lib.rs`: the export.

mod aabbs;
mod auto;
mod behavior;
mod billboard;
mod camera;
mod coordinate_system;
mod dof;
mod drawable;
mod external;
mod geode;
mod group;
mod kind;
mod lod;
mod metadata;
mod sequence;
mod sphere;
mod switch;
mod transform;
mod user_bound;
mod user_data;

use std::any::Any;

pub(crate) use aabbs::Aabbs;
pub use auto::{Auto, AutoRotation};
pub(crate) use behavior::{NodeBehavior, SceneNode};
pub use billboard::{Billboard, BillboardMode};
pub use camera::{CameraNode, Nesting};
pub use coordinate_system::CoordinateSystem;
pub use dof::{Dof, Freedom, TurnOrder};
pub(crate) use drawable::Deformer;
pub use drawable::{Drawable, Joint, Morph, MorphTarget, Skin};
pub use external::External;
pub use geode::Geode;
pub use group::Group;
pub(crate) use kind::KindVariant;
pub use kind::NodeKind;
pub use lod::{Lod, LodCenter, RangeMode};
pub use metadata::{Metadata, Value};
pub use sequence::{LoopMode, Playback, Sequence, Timing};
pub(crate) use sphere::{compute_bounding_sphere, exact_user_sphere};
pub use switch::Switch;
pub use transform::{PositionAttitude, ReferenceFrame, Transform};
pub use user_bound::UserBound;
use user_data::UserData;

use crate::mask::NodeMask;
use crate::material::Material;

/// The table of node kinds. `node_kinds!(generate)` passes all the rows to the macro `generate`.
///
/// Each row names a struct that implements [`NodeBehavior`]. The row becomes a [`NodeKind`] variant
/// with the struct's name (see `kind.rs`). `get` names the kind's accessor on `NodeRef`, and
/// `get_mut` names its accessor on `NodeMut`. The brackets hold the accessor's doc aliases (see
/// `scene/accessors.rs`).
macro_rules! node_kinds {
    ($generate:ident) => {
        $generate! {
            /// A plain group of children.
            Group {}
            /// A group that transforms its children.
            Transform {
                get: transform ["asTransform"],
            }
            /// A group that switches each child on or off.
            Switch {
                get: switch ["asSwitch"],
                get_mut: switch_mut ["asSwitch"],
            }
            /// A group that selects children by level of detail.
            Lod {
                get: lod [],
                get_mut: lod_mut [],
            }
            /// A group that shows one child at a time.
            Sequence {
                get: sequence [],
                get_mut: sequence_mut [],
            }
            /// A placeholder for the content of another file.
            External {
                get: external [],
            }
            /// A group whose children are drawn with a separate camera.
            CameraNode {
                get: camera_node ["asCamera"],
                get_mut: camera_node_mut ["asCamera"],
            }
            /// A group that georeferences its children.
            CoordinateSystem {
                get: coordinate_system [],
            }
            /// A group of drawables.
            Geode {}
            /// A group of drawables that rotate to face the eye.
            Billboard {
                get: billboard [],
                get_mut: billboard_mut [],
            }
            /// A leaf that holds geometry.
            Drawable {
                get: drawable ["asDrawable"],
            }
        }
    };
}

pub(crate) use node_kinds;

/// A node that has not been added to a [`Scene`](crate::Scene) yet: its kind, name, mask, material
/// and user data.
///
/// Methods that take a `Node` also accept a bare kind, such as a [`Group`] or a [`Transform`].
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
#[repr(C)] // Keeps `kind` last, next to the hot fields that a scene stores after each node.
pub struct Node {
    pub(crate) name: String,
    pub(crate) data: UserData,
    pub(crate) extras: Option<Box<Extras>>,
    pub(crate) mask: NodeMask,
    /// Whether `data` holds any update callbacks (see `animation/callback.rs`).
    pub(crate) has_callbacks: bool,
    /// Whether the latest update animated the node as a joint. The next update must then visit the
    /// node, even if the joint has been stopped.
    pub(crate) is_joint_running: bool,
    pub(crate) kind: NodeKind,
}

/// The fields that few nodes use, which are boxed to keep every node small.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub(crate) material: Option<Material>,
    pub(crate) user_bound: Option<UserBound>,
    pub(crate) metadata: Metadata,
}

impl Node {
    /// Creates a node with no name, no material and no user data, and with every mask bit set.
    pub fn new(kind: impl Into<NodeKind>) -> Self {
        Self {
            kind: kind.into(),
            name: String::new(),
            mask: NodeMask::ALL,
            has_callbacks: false,
            is_joint_running: false,
            data: UserData::default(),
            extras: None,
        }
    }

    /// Sets the node's name. Names need not be unique, and an empty string means no name.
    #[doc(alias = "setName")]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Sets the node's mask, which decides which traversals enter the node.
    #[doc(alias = "setNodeMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.mask = mask.into();
        self
    }

    /// Sets the material for the drawables at and below the node.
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

    /// Attaches user data to the node, replacing any value of the same type.
    #[doc(alias = "setUserData")]
    pub fn with_data(mut self, value: impl Any + Clone + Send + Sync) -> Self {
        self.data.insert(value);
        self
    }

    /// Sets the node's descriptions and named values.
    #[doc(alias = "setUserDataContainer")]
    pub fn with_metadata(mut self, metadata: Metadata) -> Self {
        if self.extras.is_some() || !metadata.is_empty() {
            self.extras.get_or_insert_default().metadata = metadata;
        }
        self
    }

    /// Returns the node's kind.
    pub fn kind(&self) -> &NodeKind {
        &self.kind
    }

    /// Returns the node's name, or `None` if the name is empty.
    #[doc(alias = "getName")]
    pub fn name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Returns the node's mask.
    #[doc(alias = "getNodeMask")]
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Returns the node's material, if it has one.
    #[doc(alias = "getStateSet")]
    pub fn material(&self) -> Option<&Material> {
        self.extras.as_ref()?.material.as_ref()
    }

    /// Returns the node's user bound, if it has one.
    #[doc(alias = "getInitialBound")]
    pub fn user_bound(&self) -> Option<UserBound> {
        self.extras.as_ref()?.user_bound
    }

    /// Returns the node's descriptions and named values.
    #[doc(alias = "getUserDataContainer")]
    pub fn metadata(&self) -> &Metadata {
        let extras = self.extras.as_ref();
        extras.map_or(Metadata::EMPTY, |extras| &extras.metadata)
    }

    /// Returns the node's user data of type `T`, if it has any.
    #[doc(alias = "getUserData")]
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.data.get()
    }
}

impl<K: Into<NodeKind>> From<K> for Node {
    fn from(kind: K) -> Self {
        Self::new(kind)
    }
}
