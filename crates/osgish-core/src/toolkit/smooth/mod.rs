//! The [`Smoother`] visitor, which computes shading normals.
//!
//! `edges.rs` finds the smooth edges, `fans.rs` decides from them which corners share a normal, and
//! `split.rs` builds the new vertices.

mod edges;
mod fans;
mod split;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::f64::consts::PI;

use split::SplitMesh;

use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::node::{Drawable, Morph};
use crate::visit::{Flow, VisitMut, VisitorMut};

/// A visitor that gives every drawable smooth normals, and keeps the edges sharp where the normals
/// of two triangles differ by more than a *crease angle*.
///
/// Within a drawable, triangles are neighbours if the ends of an edge are at the same positions.
/// So a mesh is smoothed across its UV seams, and even if its triangles share no vertices, as in an
/// STL file. A vertex on a crease is split, together with its UVs, colour, skin weights and morph
/// offsets. An elevation grid is never split, so it has no creases.
///
/// Primitives keep their order, so queries give the same hits. Drawables that shared a geometry
/// still share one. A vertex that belongs to no triangle keeps its normal, or gets a zero normal.
///
/// ```
/// # use osgish_core::{Geometry, Scene, Smoother};
/// // A roof whose two sides meet at a right angle.
/// let corners = [[0.0, 0.0, 1.0], [0.0, 1.0, 1.0], [-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
/// let mut scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2], [1, 0, 3]])?);
///
/// scene.accept_mut(&mut Smoother::new(60_f64.to_radians()))?;
/// assert_eq!(scene.root_node().geometry().unwrap().vertices().len(), 6);
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "SmoothingVisitor")]
pub struct Smoother {
    crease_angle: f64,
    /// The result for each geometry of the current traversal.
    meshes: HashMap<Geometry, SplitMesh>,
    /// The latest morph of each geometry, and its converted targets, which instances can share.
    morphs: HashMap<Geometry, (Morph, Morph)>,
}

impl Smoother {
    /// Creates a smoother with a crease angle in radians. An angle of 0 gives flat shading, and π,
    /// which is the default, smooths every edge.
    #[doc(alias = "setCreaseAngle")]
    pub fn new(crease_angle: f64) -> Self {
        Self {
            crease_angle,
            meshes: HashMap::new(),
            morphs: HashMap::new(),
        }
    }

    /// Returns the crease angle in radians.
    #[doc(alias = "getCreaseAngle")]
    pub fn crease_angle(&self) -> f64 {
        self.crease_angle
    }

    fn smooth(&mut self, drawable: &Drawable) -> Result<Drawable, SceneError> {
        let original = drawable.base_geometry();
        let mesh = match self.meshes.entry(original.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(SplitMesh::new(original, self.crease_angle)?),
        };

        let mut smoothed = Drawable::new(mesh.geometry.clone());
        if let Some(skin) = drawable.skin() {
            smoothed = smoothed.with_skin(mesh.convert_skin(skin)?)?;
        }
        if let Some(morph) = drawable.morph() {
            let mut converted = match self.morphs.remove(original) {
                Some((earlier, converted)) if earlier.targets().eq(morph.targets()) => converted,
                _ => mesh.convert_morph(morph)?,
            };
            for target in 0..morph.targets().len() {
                converted.set_weight(target, morph.weight(target).unwrap_or_default());
            }
            self.morphs
                .insert(original.clone(), (morph.clone(), converted.clone()));
            smoothed = smoothed.with_morph(converted)?;
        }
        Ok(smoothed)
    }
}

impl VisitorMut for Smoother {
    fn enter_drawable(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        if let Some(drawable) = visit.node()?.drawable()
            && drawable.base_geometry().triangle_count() > 0
        {
            let smoothed = self.smooth(drawable)?;
            visit.node_mut()?.set_kind(smoothed)?;
        }
        Ok(Flow::Continue)
    }

    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        // Release the original geometries at the end of the traversal.
        if visit.depth() == 0 {
            *self = Self::new(self.crease_angle);
        }
        Ok(())
    }
}

impl Default for Smoother {
    fn default() -> Self {
        Self::new(PI)
    }
}
