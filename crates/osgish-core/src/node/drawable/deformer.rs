//! Lazy posing of a morphed or skinned mesh.
//!
//! A pose is computed in three stages, each on first use:
//!
//! 1. The scene computes the *palette*, which is each joint's skinning matrix (`scene/skins.rs`).
//! 2. A conservative AABB follows from the palette, at a cost of one box for each joint. The TLAS
//!    needs only this, so a mesh that no query reaches is never posed.
//! 3. The vertices are moved. They overwrite those of the previous pose, so its BVH is only refit.

use std::iter;
use std::sync::{Mutex, OnceLock, PoisonError};

use nalgebra::{Matrix4, Point3, Vector3};

use super::{Joint, Morph, Skin};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::math::{BoundingBox, linear_part, transform_point};

/// The padding of a conservative AABB, relative to the size of the numbers that it is computed
/// from. It is far above the rounding error of posing a vertex.
const RELATIVE_PADDING: f64 = 1e-9;

/// Each joint's skinning matrix, or `None` for a joint that is not in the scene.
pub(crate) type Palette = Vec<Option<Matrix4<f64>>>;

/// A drawable's skin and morph, with the cached stages of its pose.
#[derive(Debug, Default)]
pub(crate) struct Deformer {
    skin: Option<Skin>,
    morph: Option<Morph>,
    palette: OnceLock<Palette>,
    joint_boxes: OnceLock<JointBoxes>,
    conservative_box: OnceLock<Option<BoundingBox>>,
    posed: OnceLock<Geometry>,
    /// The latest outdated pose, whose arrays and BVH the next pose reuses.
    previous: Mutex<Option<Geometry>>,
}

/// The AABBs of the base geometry's vertices, grouped by the joints that move them.
#[derive(Debug)]
struct JointBoxes {
    by_joint: Vec<Option<BoundingBox>>,
    /// The AABB of the vertices that have no weight.
    unweighted: Option<BoundingBox>,
}

impl Deformer {
    pub(super) fn skin(&self) -> Option<&Skin> {
        self.skin.as_ref()
    }

    pub(super) fn set_skin(&mut self, skin: Skin) {
        self.skin = Some(skin);
        self.palette.take();
        self.clear_mesh_caches();
    }

    pub(crate) fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {
        if let Some(skin) = &mut self.skin {
            skin.remap_nodes(new_id);
            self.clear_palette();
        }
    }

    pub(crate) fn morph(&self) -> Option<&Morph> {
        self.morph.as_ref()
    }

    pub(super) fn set_morph(&mut self, morph: Morph) {
        self.morph = Some(morph);
        self.clear_pose();
    }

    pub(crate) fn morph_mut(&mut self) -> Option<&mut Morph> {
        self.clear_pose();
        self.morph.as_mut()
    }

    /// Computes the palette, unless it is cached or there is no skin.
    pub(crate) fn fill_palette(&self, compute: impl FnOnce(&Skin) -> Palette) {
        if let Some(skin) = &self.skin {
            self.palette.get_or_init(|| compute(skin));
        }
    }

    /// Drops everything that depends on the joints' matrices.
    pub(crate) fn clear_palette(&mut self) {
        self.palette.take();
        self.clear_pose();
    }

    /// Drops everything that depends on the base geometry.
    pub(super) fn clear_mesh_caches(&mut self) {
        self.clear_pose();
        self.joint_boxes.take();
        self.previous = Mutex::default();
    }

    fn clear_pose(&mut self) {
        self.conservative_box.take();
        if let Some(posed) = self.posed.take() {
            self.previous = Mutex::new(Some(posed));
        }
    }

    /// Returns the geometry in its current pose.
    pub(super) fn posed<'a>(&'a self, base: &'a Geometry) -> &'a Geometry {
        let is_morphed = self
            .morph
            .iter()
            .flat_map(Morph::active_targets)
            .next()
            .is_some();
        let is_deformed = match self.skin {
            Some(_) => self.palette.get().is_some(),
            None => is_morphed,
        };
        if is_deformed {
            self.posed.get_or_init(|| self.pose(base))
        } else {
            base
        }
    }

    fn pose(&self, base: &Geometry) -> Geometry {
        let mut vertices: Vec<Point3<f64>> = base.vertices().collect();
        let mut normals: Vec<Vector3<f64>> = (0..).map_while(|index| base.normal(index)).collect();
        self.deform(&mut vertices, &mut normals);

        // Overwrite the previous pose. A pose that is not finite collapses to a point, so that
        // nothing is hit, as below a transform that is not finite.
        let mut previous = self.previous.lock().unwrap_or_else(PoisonError::into_inner);
        let mut geometry = previous.take().unwrap_or_else(|| base.clone());
        let collapsed = iter::repeat_n(Point3::origin(), vertices.len());
        geometry
            .set_vertices(vertices)
            .or_else(|_| geometry.set_vertices(collapsed))
            .expect("a pose has as many vertices as its base geometry");
        if !normals.is_empty() {
            geometry
                .set_normals(normals.into_iter().map(unit_or_zero))
                .expect("there is one finite normal for each vertex");
        }
        geometry
    }

    /// Moves the base geometry's vertices and normals into the pose. `normals` may be empty.
    pub(crate) fn deform(&self, vertices: &mut [Point3<f64>], normals: &mut [Vector3<f64>]) {
        // Morph.
        for (target, weight) in self.morph.iter().flat_map(Morph::active_targets) {
            for (vertex, offset) in vertices.iter_mut().zip(target.offsets()) {
                *vertex += offset * weight;
            }
            let normal_offsets = target.normal_offsets().into_iter().flatten();
            for (normal, offset) in normals.iter_mut().zip(normal_offsets) {
                *normal += offset * weight;
            }
        }

        // Skin.
        if let Some((skin, palette)) = self.skin.as_ref().zip(self.palette.get()) {
            for (index, vertex) in vertices.iter_mut().enumerate() {
                let Some(matrix) = blend_matrices(skin.weights(index), palette) else {
                    continue;
                };
                *vertex = transform_point(&matrix, *vertex);
                if let Some(normal) = normals.get_mut(index) {
                    *normal = linear_part(&matrix) * *normal;
                }
            }
        }
    }

    /// Returns a copy that keeps the present pose, or `None` if the palette has not been computed.
    pub(crate) fn snapshot(&self) -> Option<Self> {
        let is_known = self.skin.is_none() || self.palette.get().is_some();
        is_known.then(|| Self {
            palette: self.palette.clone(),
            ..self.clone()
        })
    }

    /// Returns the joints that the palette was computed from.
    pub(crate) fn posed_joints(&self) -> impl Iterator<Item = &Joint> {
        let joints = self.skin.iter().flat_map(Skin::joints);
        let matrices = self.palette.get().into_iter().flatten();
        iter::zip(joints, matrices).filter_map(|(joint, matrix)| matrix.is_some().then_some(joint))
    }

    /// Returns an AABB around the posed geometry. The mesh is posed only if the AABB would be out
    /// of a vertex's range.
    pub(super) fn conservative_box(&self, base: &Geometry) -> Option<BoundingBox> {
        *self.conservative_box.get_or_init(|| {
            let in_range = |bounds: &BoundingBox| bounds.magnitudes().max() <= f32::MAX.into();
            let estimate = self.estimate_box(base).filter(in_range);
            estimate.or_else(|| self.posed(base).bounding_box())
        })
    }

    /// Returns an AABB around the posed geometry, or `None` if the pose is not finite.
    ///
    /// A skinned vertex is a convex combination of the places to which its joints move it. It
    /// therefore lies in the union of the joints' moved AABBs.
    fn estimate_box(&self, base: &Geometry) -> Option<BoundingBox> {
        let identity = Matrix4::identity();
        let place = |bounds: BoundingBox, matrix: &Matrix4<f64>| {
            let morphed = self
                .morph
                .as_ref()
                .map_or(bounds, |morph| morph.grow(bounds));
            let mut moved = morphed.transformed(matrix)?;
            let magnitudes = morphed.magnitudes().push(1.0);
            let padding = (matrix.abs() * magnitudes).xyz() * RELATIVE_PADDING;
            moved.min -= padding;
            moved.max += padding;
            padding.sum().is_finite().then_some(moved)
        };
        let base_box = base.bounding_box()?;
        let Some((skin, palette)) = self.skin.as_ref().zip(self.palette.get()) else {
            return place(base_box, &identity);
        };

        let boxes = self.joint_boxes.get_or_init(|| JointBoxes::new(skin, base));
        let matrices = palette
            .iter()
            .map(|matrix| matrix.as_ref().unwrap_or(&identity));
        let parts = boxes.by_joint.iter().zip(matrices);
        parts
            .chain([(&boxes.unweighted, &identity)])
            .filter_map(|(bounds, matrix)| Some(place((*bounds)?, matrix)))
            .reduce(|a, b| Some(a?.union(b?)))?
    }
}

impl JointBoxes {
    fn new(skin: &Skin, base: &Geometry) -> Self {
        let mut by_joint = vec![None; skin.joints().len()];
        let mut unweighted = None;
        for (index, vertex) in base.vertices().enumerate() {
            let include = |bounds: &mut Option<BoundingBox>| {
                let point = BoundingBox {
                    min: vertex,
                    max: vertex,
                };
                *bounds = Some(bounds.map_or(point, |bounds| bounds.union(point)));
            };
            if skin.weights(index).len() == 0 {
                include(&mut unweighted);
            }
            for (joint, _) in skin.weights(index) {
                include(&mut by_joint[joint]);
            }
        }
        Self {
            by_joint,
            unweighted,
        }
    }
}

/// Returns the weighted mean of a vertex's skinning matrices, or `None` if it has no joint.
fn blend_matrices(
    weights: impl Iterator<Item = (usize, f64)>,
    palette: &Palette,
) -> Option<Matrix4<f64>> {
    let mut sum = Matrix4::zeros();
    let mut total_weight = 0.0;
    for (joint, weight) in weights {
        if let Some(matrix) = &palette[joint] {
            sum += matrix * weight;
            total_weight += weight;
        }
    }
    (total_weight > 0.0).then(|| sum / total_weight)
}

fn unit_or_zero(normal: Vector3<f64>) -> Vector3<f64> {
    let length = normal.norm();
    if length.is_normal() {
        normal / length
    } else {
        Vector3::zeros()
    }
}

/// A clone has no cached pose, because it may be added to another scene or another parent.
impl Clone for Deformer {
    fn clone(&self) -> Self {
        Self {
            skin: self.skin.clone(),
            morph: self.morph.clone(),
            ..Self::default()
        }
    }
}

impl PartialEq for Deformer {
    fn eq(&self, other: &Self) -> bool {
        self.skin == other.skin && self.morph == other.morph
    }
}
