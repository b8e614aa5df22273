use std::any::Any;
use std::fmt;

use super::{Edit, Scene};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::Material;
use crate::node::{Drawable, KindVariant, Node, UserBound};

/// A node of a scene, to edit.
///
/// Whatever depends on a part of the node is marked out of date *before* that part is lent.
pub struct NodeMut<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) id: NodeId,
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
        let drawable: &mut Drawable = self.scene.node_mut(self.id)?.downcast_mut()?;
        drawable.geometry = geometry;
        self.scene.record_edit(Edit::Changed(self.id));
        Ok(())
    }

    /// Returns the node's settings as the kind `K`, after invalidating all that depends on them.
    #[inline]
    pub(super) fn downcast_mut<K: KindVariant>(self) -> Result<&'a mut K, SceneError> {
        let Self { scene, id } = self;
        let kind = scene.expect_node(id).kind();
        let Some(settings) = K::from_kind(kind) else {
            return Err(SceneError::WrongKind {
                id,
                wanted: K::LABEL,
                found: kind.label(),
            });
        };

        // These are constants for each `K`, so the tests below cost nothing.
        let has_matrix = settings.has_matrix();
        let has_child_matrices = settings.has_child_matrices();
        let affects_bounds = settings.settings_affect_bounds();
        if has_matrix || has_child_matrices {
            scene.record_edit(Edit::Moved(id));
        }
        if has_matrix {
            scene.record_matrix(id);
        }
        if affects_bounds {
            scene.dirty_bounds(id);
        }

        let kind = &mut scene.slots[id.key].node.kind;
        Ok(K::from_kind_mut(kind).expect("the node's kind was checked above"))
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
