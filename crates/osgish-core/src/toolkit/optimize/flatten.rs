//! The pass that flattens static transforms.
//!
//! A transform hands its matrix to its *receivers*, which are the nearest transforms and drawables
//! below it, and then becomes a group. The pass works from the top down, so a vertex is transformed
//! only once, however many transforms lie above it.

use std::collections::HashSet;

use nalgebra::{Matrix3, Matrix4, RowVector4};

use super::MAX_COORDINATE;
use crate::error::{GeometryError, SceneError};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::node::{Group, NodeKind};
use crate::scene::{NodeRef, Scene};
use crate::toolkit::mesh::MeshArrays;
use crate::visit::{Flow, VisitMut, VisitorMut};

/// The greatest distance from the origin at which content may be flattened, as a multiple of its
/// radius. At this distance, 14 of the 24 bits of an `f32` are left for the content's shape.
const MAX_DISTANCE_IN_RADII: f64 = 1024.0;

/// The determinant below which a matrix of unit norm counts as collapsing space.
const MIN_RELATIVE_DETERMINANT: f64 = 1e-9;

/// The determinant below which a matrix could shrink coordinates out of the range of an `f32`.
const MIN_DETERMINANT: f64 = 1e-36;

/// The distance by which rounding may move a blended drawable's centre, relative to its radius.
const MAX_RELATIVE_CENTER_SHIFT: f64 = 1e-9;

/// A visitor that applies the matrices of free transforms to the geometry below them.
#[doc(alias = "FlattenStaticTransformsVisitor")]
pub(super) struct FlattenTransforms<'a> {
    kept: &'a HashSet<NodeId>,
    blended: &'a HashSet<NodeId>,
    has_flattened: bool,
}

impl VisitorMut for FlattenTransforms<'_> {
    fn enter_transform(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let node = visit.node()?;
        if let Some(transform) = node.transform()
            && !self.kept.contains(&node.id())
            && let matrix = transform.matrix()
            && let Some(receivers) = self.receivers(node, &matrix)
        {
            for receiver in receivers {
                apply_matrix(visit.scene_mut(), receiver, &matrix)?;
            }
            visit.node_mut()?.set_kind(Group::new())?;
            self.has_flattened = true;
        }
        Ok(Flow::Continue)
    }
}

impl<'a> FlattenTransforms<'a> {
    pub(super) fn new(kept: &'a HashSet<NodeId>, blended: &'a HashSet<NodeId>) -> Self {
        Self {
            kept,
            blended,
            has_flattened: false,
        }
    }

    pub(super) fn has_flattened(&self) -> bool {
        self.has_flattened
    }

    /// Returns the nodes that must take over a transform's matrix, or `None` if they cannot.
    fn receivers(&self, transform: NodeRef<'_>, matrix: &Matrix4<f64>) -> Option<Vec<NodeId>> {
        let mut receivers = Vec::new();
        if *matrix == Matrix4::identity() {
            return Some(receivers);
        }
        if !preserves_faces(matrix) || !is_near_origin(transform, matrix) {
            return None;
        }

        let mut stack: Vec<NodeRef<'_>> = transform.children().collect();
        while let Some(node) = stack.pop() {
            if !self.can_receive(node, matrix) {
                return None;
            }
            match node.kind() {
                NodeKind::Drawable(_) | NodeKind::Transform(_) => receivers.push(node.id()),
                _ => stack.extend(node.children()),
            }
        }
        Some(receivers)
    }

    /// Returns whether a matrix may be applied to a node, or be passed on through it.
    fn can_receive(&self, node: NodeRef<'_>, matrix: &Matrix4<f64>) -> bool {
        let is_blended = self.blended.contains(&node.id());
        !self.kept.contains(&node.id())
            && node.geometry().is_none_or(|geometry| {
                fits_f32(geometry, matrix) && (!is_blended || preserves_center(geometry, matrix))
            })
    }
}

/// Returns whether a matrix is affine, and neither collapses nor mirrors space.
///
/// No order of corners can replace a mirror. OSG's state culls by the order on the screen, which a
/// mirror reverses, but a hit's front face follows the mirrored normal.
fn preserves_faces(matrix: &Matrix4<f64>) -> bool {
    let linear = linear_part(matrix);
    let threshold = MIN_DETERMINANT.max(MIN_RELATIVE_DETERMINANT * linear.norm().powi(3));
    matrix.row(3) == RowVector4::new(0.0, 0.0, 0.0, 1.0) && linear.determinant() > threshold
}

/// Returns whether a transform places its content near the origin, also for the content's size.
fn is_near_origin(transform: NodeRef<'_>, matrix: &Matrix4<f64>) -> bool {
    matrix.column(3).amax() <= MAX_COORDINATE
        && transform.bounding_sphere().is_some_and(|sphere| {
            sphere.center.coords.norm() <= MAX_DISTANCE_IN_RADII * sphere.radius
        })
}

/// Returns whether a geometry's transformed vertices can be rounded to `f32` without harm.
fn fits_f32(geometry: &Geometry, matrix: &Matrix4<f64>) -> bool {
    geometry.bounding_box().is_none_or(|bounds| {
        bounds
            .transformed(matrix)
            .is_some_and(|moved| moved.magnitudes().max() <= MAX_COORDINATE)
    })
}

/// Returns whether the centre of a geometry's AABB stays at the same place in the world if the
/// matrix is applied to the vertices. A rotation moves the centre of most asymmetric meshes.
fn preserves_center(geometry: &Geometry, matrix: &Matrix4<f64>) -> bool {
    let new_bounds = transformed(geometry, matrix)
        .ok()
        .and_then(|new| new.bounding_box());
    geometry
        .bounding_box()
        .zip(new_bounds)
        .is_some_and(|(old, new)| {
            let shift = new.center() - matrix.transform_point(&old.center());
            shift.norm() <= MAX_RELATIVE_CENTER_SHIFT * new.half_size().norm()
        })
}

fn apply_matrix(scene: &mut Scene, id: NodeId, matrix: &Matrix4<f64>) -> Result<(), SceneError> {
    if let Some(geometry) = scene.node(id)?.geometry() {
        let geometry = transformed(geometry, matrix)?;
        return scene.node_mut(id)?.set_geometry(geometry);
    }
    let transform = scene.node_mut(id)?.transform_mut()?;
    transform.set_matrix(matrix * transform.matrix());
    Ok(())
}

fn transformed(geometry: &Geometry, matrix: &Matrix4<f64>) -> Result<Geometry, GeometryError> {
    let mut mesh = MeshArrays::default();
    mesh.append(geometry);
    for position in &mut mesh.positions {
        *position = matrix.transform_point(position);
    }

    // Normals transform by the inverse transpose, which keeps them perpendicular to the surface.
    let normal_matrix = linear_part(matrix)
        .try_inverse()
        .unwrap_or_default()
        .transpose();
    for normal in &mut mesh.normals {
        *normal = (normal_matrix * *normal)
            .try_normalize(0.0)
            .unwrap_or_default();
    }
    mesh.build()
}

fn linear_part(matrix: &Matrix4<f64>) -> Matrix3<f64> {
    matrix.fixed_view::<3, 3>(0, 0).into()
}
