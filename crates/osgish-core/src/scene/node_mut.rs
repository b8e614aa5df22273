//! [`NodeMut`], which edits one node and invalidates the cached data that depends on it.

use std::any::Any;
use std::fmt;

use super::{Edit, NodeRef, Scene};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::Material;
use crate::node::{Drawable, KindVariant, Metadata, Node, NodeBehavior, NodeKind, UserBound};

/// A mutable reference to a node in a [`Scene`].
///
/// Calling an accessor such as [`transform_mut`](Self::transform_mut) invalidates the bounds and
/// BVHs that depend on the node, even if you then change nothing. If you only need to read a node,
/// use [`NodeRef`](crate::NodeRef).
///
/// ```
/// # use osgish_core::{Matrix4, Scene, Transform};
/// let mut scene = Scene::new();
/// let lift = scene.add(scene.root(), Transform::default())?;
///
/// scene.node_mut(lift)?.set_name("lift");
/// scene.node_mut(lift)?.transform_mut()?.set_matrix(Matrix4::new_scaling(2.0));
/// assert_eq!(scene.find("lift"), Some(lift));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
pub struct NodeMut<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) id: NodeId,
}

impl<'a> NodeMut<'a> {
    /// Renames the node. An empty string removes the name.
    #[doc(alias = "setName")]
    pub fn set_name(&mut self, name: impl Into<String>) {
        let Scene { slots, names, .. } = &mut *self.scene;
        let own_name = &mut slots[self.id.key].node.name;
        names.remove(own_name, self.id);
        *own_name = name.into();
        names.insert(own_name, self.id);
    }

    /// Changes the node's kind, or all its settings, in place.
    ///
    /// The node keeps everything else: its id, parents, children, name, mask, material, user bound,
    /// user data, metadata and update callbacks. A change of matrix counts as a
    /// [teleport](Self::mark_teleported). The next query takes extra time in proportion to the
    /// number of instances below the node.
    ///
    /// ```
    /// # use osgish_core::{Group, Node, Scene, Switch};
    /// let mut scene = Scene::new();
    /// let lamps = scene.add(scene.root(), Node::new(Group::new()).with_name("lamps"))?;
    ///
    /// scene.node_mut(lamps)?.set_kind(Switch::default())?;
    /// assert!(scene.node(lamps)?.switch().is_some());
    /// assert_eq!(scene.find("lamps"), Some(lamps));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// Fails if one of the node's parents cannot have a child of the new kind, or if the new kind
    /// cannot have one of the node's children.
    pub fn set_kind(&mut self, kind: impl Into<NodeKind>) -> Result<(), SceneError> {
        let kind = kind.into();
        let id = self.id;
        let node = self.scene.expect_node(id);
        for parent in node.parents() {
            self.scene.check_child_allowed(parent.id(), &kind)?;
        }
        let fits = |child: NodeRef<'_>| kind.allows_child(&child.slot.node.kind);
        if !node.children().all(fits) {
            return Err(SceneError::UnfitChild { parent: id });
        }

        if node.slot.node.kind.has_matrix() || kind.has_matrix() {
            self.scene.record_matrix(id);
            self.mark_teleported();
        }
        self.scene.record_selector(id);
        self.scene.record_shape_jump(id);
        self.node().kind = kind;
        self.scene.kind_changed(id);
        Ok(())
    }

    /// Sets the node's mask, which decides which traversals enter the node.
    #[doc(alias = "setNodeMask")]
    pub fn set_mask(&mut self, mask: impl Into<NodeMask>) {
        self.scene.record_mask(self.id);
        self.scene.record_edit(Edit::Changed(self.id));
        self.scene.globes.dirty(self.id);
        self.node().mask = mask.into();
    }

    /// Sets the material for the drawables at and below the node. With `None`, the node inherits
    /// its parent's material.
    ///
    /// A descendant's material takes precedence. The nodes of a loaded model may have materials of
    /// their own, so to recolour the model, set the material of each drawable.
    #[doc(alias = "setStateSet")]
    pub fn set_material(&mut self, material: impl Into<Option<Material>>) {
        self.node().extras.get_or_insert_default().material = material.into();
    }

    /// Enlarges or replaces the node's bounding sphere. `None` restores the computed sphere.
    #[doc(alias = "setInitialBound")]
    pub fn set_user_bound(&mut self, bound: impl Into<Option<UserBound>>) {
        self.scene.dirty_bounds(self.id);
        self.node().extras.get_or_insert_default().user_bound = bound.into();
    }

    /// Attaches user data to the node, replacing any value of the same type. User data is never
    /// written to a file.
    #[doc(alias = "setUserData")]
    pub fn set_data(&mut self, value: impl Any + Clone + Send + Sync) {
        self.node().data.insert(value);
    }

    /// Removes and returns the node's user data of type `T`.
    pub fn remove_data<T: Any>(&mut self) -> Option<T> {
        self.node().data.remove()
    }

    /// Returns the node's user data of type `T` for editing.
    pub fn data_mut<T: Any>(self) -> Option<&'a mut T> {
        self.into_node().data.get_mut()
    }

    /// Returns the node's descriptions and named values for editing.
    #[doc(alias = "getOrCreateUserDataContainer", alias = "setUserValue")]
    pub fn metadata_mut(self) -> &'a mut Metadata {
        &mut self.into_node().extras.get_or_insert_default().metadata
    }

    /// Replaces a drawable's geometry, and removes any skin and morph. To keep those, edit the
    /// geometry through [`geometry_mut`](Self::geometry_mut).
    ///
    /// To a character controller, an edited copy of the old geometry is a deformation that may push
    /// it. Any other mesh counts as [teleported](Self::mark_teleported).
    ///
    /// # Errors
    /// Fails if the node is not a drawable.
    #[doc(alias = "setVertexArray", alias = "dirtyBound")]
    pub fn set_geometry(&mut self, geometry: Geometry) -> Result<(), SceneError> {
        self.scene.record_new_geometry(self.id, &geometry);
        self.scene.record_edit(Edit::Changed(self.id));
        *self.scene.node_mut(self.id)?.downcast_mut()? = Drawable::new(geometry);
        Ok(())
    }

    /// Returns a drawable's geometry for editing, such as moving some of its vertices. Other
    /// holders of the geometry do not see the change. For a drawable with a skin or a morph, this
    /// is the [base geometry](Drawable::base_geometry).
    ///
    /// # Errors
    /// Fails if the node is not a drawable.
    #[doc(alias = "asGeometry")]
    pub fn geometry_mut(self) -> Result<&'a mut Geometry, SceneError> {
        let Self { scene, id } = self;
        // The TLAS first drops its handles to the geometry, so that starting a log copies nothing.
        scene.record_edit(Edit::Changed(id));
        scene.record_vertex_edit(id);
        let drawable: &mut Drawable = Self { scene, id }.downcast_mut()?;
        Ok(drawable.base_geometry_mut())
    }

    /// Returns the node's settings as a `K`, such as a `Transform`, and invalidates the data that
    /// depends on them.
    ///
    /// The caller changes the settings only after this method has returned, so the edit is recorded
    /// in advance.
    #[inline]
    pub(super) fn downcast_mut<K: KindVariant>(self) -> Result<&'a mut K, SceneError> {
        let Self { scene, id } = self;
        let kind = &scene.slots[id.key].node.kind;
        let Some(settings) = K::from_kind(kind) else {
            return Err(SceneError::WrongKind {
                id,
                wanted: K::LABEL,
                found: kind.label(),
            });
        };

        // These flags are constant for each `K`, so the branches below cost nothing.
        let has_matrix = settings.has_matrix();
        let has_child_matrices = settings.has_child_matrices();
        let selects_children = settings.selects_children();
        let affects_bounds = settings.settings_affect_bounds();
        let has_per_child_values = settings.has_per_child_values();
        if has_matrix || has_child_matrices {
            scene.record_move(id);
        }
        if has_matrix {
            scene.record_matrix(id);
            scene.dirty_skins(id);
            scene.check_animation_later(id);
        }
        if selects_children {
            scene.record_selector(id);
        }
        if affects_bounds {
            scene.dirty_bounds(id);
        }
        if affects_bounds && has_per_child_values {
            scene.slots[id.key].children.dirty_partial_spheres();
        }

        scene.globes.dirty(id);

        let kind = &mut scene.slots[id.key].node.kind;
        Ok(K::from_kind_mut(kind).expect("the node's kind was checked above"))
    }

    pub(crate) fn node(&mut self) -> &mut Node {
        &mut self.scene.slots[self.id.key].node
    }

    pub(crate) fn into_node(self) -> &'a mut Node {
        &mut self.scene.slots[self.id.key].node
    }
}

impl fmt::Debug for NodeMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeMut").field(&self.id).finish()
    }
}
