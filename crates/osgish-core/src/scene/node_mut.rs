use std::any::Any;
use std::fmt;

use super::{Edit, Scene};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::Material;
use crate::node::{
    Billboard, CameraNode, Drawable, Lod, Node, NodeKind, Sequence, Switch, Transform, UserBound,
};

/// A node of a scene, to edit.
///
/// Whatever depends on a part of the node is marked out of date *before* that part is lent.
pub struct NodeMut<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) id: NodeId,
}

/// The body of an accessor that lends the node's kind if it is the one asked for.
macro_rules! downcast_mut {
    ($node:ident as $kind:ident) => {{
        $node.scene.dirty_bounds($node.id);
        downcast_mut!($node as $kind, keeping bounds)
    }};
    ($node:ident as $kind:ident, keeping bounds) => {{
        let id = $node.id;
        match &mut $node.scene.slots[id.key].node.kind {
            NodeKind::$kind(kind) => Ok(kind),
            other => Err(SceneError::WrongKind {
                id,
                wanted: stringify!($kind),
                found: other.label(),
            }),
        }
    }};
}

impl<'a> NodeMut<'a> {
    /// Renames the node. An empty name is no name.
    #[doc(alias = "setName")]
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.node().name = name.into();
    }

    /// Sets the bits by which traversals choose the node.
    #[doc(alias = "setNodeMask")]
    pub fn set_mask(&mut self, mask: impl Into<NodeMask>) {
        self.scene.record_edit(Edit::Changed(self.id));
        self.node().mask = mask.into();
    }

    /// Sets how the drawables at and below the node look, or with `None` leaves that to its parents.
    ///
    /// What a node below it sets wins, so to recolour a loaded model, set the material of each drawable.
    #[doc(alias = "setStateSet")]
    pub fn set_material(&mut self, material: impl Into<Option<Material>>) {
        self.node().extras.get_or_insert_default().material = material.into();
    }

    /// Enlarges or replaces the node's bounding sphere, or with `None` no longer does.
    #[doc(alias = "setInitialBound")]
    pub fn set_user_bound(&mut self, bound: impl Into<Option<UserBound>>) {
        self.scene.dirty_bounds(self.id);
        self.node().extras.get_or_insert_default().user_bound = bound.into();
    }

    /// Hangs a value on the node, in place of any other of its type.
    /// It is never written to a file.
    #[doc(alias = "setUserData", alias = "setUserValue")]
    pub fn set_data(&mut self, value: impl Any + Clone + Send + Sync) {
        self.node().data.insert(value);
    }

    /// Takes the value of type `T` off the node.
    pub fn remove_data<T: Any>(&mut self) -> Option<T> {
        self.node().data.remove()
    }

    /// The node's user data of type `T`.
    pub fn data_mut<T: Any>(self) -> Option<&'a mut T> {
        self.scene.slots[self.id.key].node.data.get_mut()
    }

    /// Gives a drawable another geometry.
    ///
    /// # Errors
    /// If the node is not a drawable.
    #[doc(alias = "setVertexArray", alias = "dirtyBound")]
    pub fn set_geometry(&mut self, geometry: Geometry) -> Result<(), SceneError> {
        self.scene.record_edit(Edit::Changed(self.id));
        downcast_mut!(self as Drawable)?.geometry = geometry;
        Ok(())
    }

    /// The node as a transform.
    ///
    /// # Errors
    /// If it is not one.
    #[doc(alias = "asTransform", alias = "asMatrixTransform")]
    #[inline]
    pub fn transform_mut(self) -> Result<&'a mut Transform, SceneError> {
        self.scene.record_edit(Edit::Moved(self.id));
        self.scene.record_matrix(self.id);
        downcast_mut!(self as Transform)
    }

    /// The node as a billboard.
    ///
    /// # Errors
    /// If it is not one.
    pub fn billboard_mut(self) -> Result<&'a mut Billboard, SceneError> {
        self.scene.record_edit(Edit::Moved(self.id));
        downcast_mut!(self as Billboard)
    }

    /// The node as a switch.
    ///
    /// # Errors
    /// If it is not one.
    #[doc(alias = "asSwitch")]
    pub fn switch_mut(self) -> Result<&'a mut Switch, SceneError> {
        downcast_mut!(self as Switch)
    }

    /// The node as an LOD.
    ///
    /// # Errors
    /// If it is not one.
    pub fn lod_mut(self) -> Result<&'a mut Lod, SceneError> {
        downcast_mut!(self as Lod)
    }

    /// The node as a sequence.
    ///
    /// # Errors
    /// If it is not one.
    pub fn sequence_mut(self) -> Result<&'a mut Sequence, SceneError> {
        downcast_mut!(self as Sequence, keeping bounds)
    }

    /// The node as a camera.
    ///
    /// # Errors
    /// If it is not one.
    #[doc(alias = "asCamera")]
    pub fn camera_node_mut(self) -> Result<&'a mut CameraNode, SceneError> {
        self.scene.record_edit(Edit::Moved(self.id));
        self.scene.record_matrix(self.id);
        downcast_mut!(self as CameraNode)
    }

    fn node(&mut self) -> &mut Node {
        &mut self.scene.slots[self.id.key].node
    }
}

impl fmt::Debug for NodeMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeMut").field(&self.id).finish()
    }
}
