//! The drawable, the leaf node that holds geometry. A [`Skin`] and a [`Morph`] can deform it.

mod deformer;
mod morph;
mod skin;

use super::sphere::drawable_box;
use super::{NodeBehavior, NodeKind, SceneNode};
use crate::error::AnimationError;
use crate::geometry::Geometry;
use crate::math::{BoundingBox, BoundingSphere};

pub(crate) use deformer::Deformer;
pub use morph::{Morph, MorphTarget};
pub use skin::{Joint, Skin};

/// A leaf node that holds a [`Geometry`], and optionally a [`Morph`] and a [`Skin`] that deform it.
///
/// As in OSG 3.6, a drawable is itself a node, so it may be the child of any group.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawable {
    base_geometry: Geometry,
    /// `None` if the drawable has neither a skin nor a morph.
    pub(crate) deformer: Option<Box<Deformer>>,
}

impl Drawable {
    /// Creates a drawable that holds `geometry`.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            base_geometry: geometry,
            deformer: None,
        }
    }

    /// Binds the geometry to the joints of a skin. The skin is applied after any morph.
    ///
    /// # Errors
    /// Fails unless the skin has one entry for each vertex.
    #[doc(alias = "RigGeometry")]
    pub fn with_skin(mut self, skin: Skin) -> Result<Self, AnimationError> {
        self.check_vertex_count("skin", skin.vertex_count())?;
        self.deformer.get_or_insert_default().set_skin(skin);
        Ok(self)
    }

    /// Gives the geometry morph targets.
    ///
    /// # Errors
    /// Fails unless each target has one offset for each vertex.
    #[doc(alias = "MorphGeometry")]
    pub fn with_morph(mut self, morph: Morph) -> Result<Self, AnimationError> {
        for target in morph.targets() {
            self.check_vertex_count("morph target", target.offsets().len())?;
            if let Some(normals) = target.normal_offsets() {
                self.check_vertex_count("morph target", normals.len())?;
            }
        }
        self.deformer.get_or_insert_default().set_morph(morph);
        Ok(self)
    }

    /// Returns the drawable's geometry in its current pose.
    ///
    /// The first call after a joint or a morph weight has changed poses the mesh. A skin has no
    /// effect until the drawable is in a scene.
    #[doc(alias = "asGeometry")]
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        match &self.deformer {
            None => &self.base_geometry,
            Some(deformer) => deformer.posed(&self.base_geometry),
        }
    }

    /// Returns the geometry without the effect of the morph and the skin.
    #[doc(alias = "getSourceGeometry")]
    #[inline]
    pub fn base_geometry(&self) -> &Geometry {
        &self.base_geometry
    }

    /// Returns the drawable's skin, if it has one.
    pub fn skin(&self) -> Option<&Skin> {
        self.deformer.as_ref()?.skin()
    }

    /// Returns the drawable's morph targets and their weights, if it has any.
    pub fn morph(&self) -> Option<&Morph> {
        self.deformer.as_ref()?.morph()
    }

    pub(crate) fn base_geometry_mut(&mut self) -> &mut Geometry {
        if let Some(deformer) = &mut self.deformer {
            deformer.clear_mesh_caches();
        }
        &mut self.base_geometry
    }

    /// Returns an AABB around the posed geometry, without posing it.
    #[inline]
    pub(crate) fn geometry_box(&self) -> Option<BoundingBox> {
        match &self.deformer {
            None => self.base_geometry.bounding_box(),
            Some(deformer) => deformer.conservative_box(&self.base_geometry),
        }
    }

    fn check_vertex_count(&self, part: &'static str, found: usize) -> Result<(), AnimationError> {
        let vertex_count = self.base_geometry.vertices().len();
        if found == vertex_count {
            return Ok(());
        }
        Err(AnimationError::VertexCount {
            part,
            found,
            vertex_count,
        })
    }
}

impl From<Geometry> for NodeKind {
    fn from(geometry: Geometry) -> Self {
        Drawable::new(geometry).into()
    }
}

impl NodeBehavior for Drawable {
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        Some(drawable_box(node)?.sphere())
    }

    fn allows_child(&self, _child_kind: &NodeKind) -> bool {
        false
    }
}
