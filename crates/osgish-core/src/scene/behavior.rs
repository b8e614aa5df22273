//! What a node does to the way down: the matrix that it adds and the children that it selects.
//!
//! The walk and the index over instances both go through these, so they agree to the last bit.

use nalgebra::{Matrix4, Point3};

use super::NodeRef;
use crate::math::{
    BoundingBox, InverseAffine, linear_part, max_axis_scale, mul_matrix, transform_point,
};
use crate::node::{CameraNode, Lod, NodeKind, RangeMode, ReferenceFrame};
use crate::traversal::{LodSelection, Traversal};

/// Stands for the size of what is level with the eye. The finest range usually ends at 1e30.
const MAX_PIXEL_SIZE: f64 = 1e20;

#[doc(hidden)]
impl NodeRef<'_> {
    /// The node's world matrix, given the one that it inherits.
    #[inline(always)]
    pub fn world_matrix(self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        match self.kind() {
            NodeKind::Transform(transform) => match transform.frame() {
                ReferenceFrame::Relative => mul_matrix(inherited, &transform.matrix()),
                ReferenceFrame::Absolute => transform.matrix(),
            },
            NodeKind::CameraNode(camera) => camera_matrix(camera, inherited),
            _ => *inherited,
        }
    }

    /// Whether its world matrix does not depend on the one that it inherits.
    pub fn is_absolute(self) -> bool {
        match self.kind() {
            NodeKind::Transform(transform) => transform.frame() == ReferenceFrame::Absolute,
            NodeKind::CameraNode(camera) => camera.starts_layer(),
            _ => false,
        }
    }

    /// A world-space box around the node and all below it, given the matrix that it inherits.
    pub fn world_box(self, inherited: &Matrix4<f64>) -> Option<BoundingBox> {
        let boxes = &self.bounds().boxes;
        boxes.whole(|relative| relative.saturating_transformed(inherited))
    }

    /// The matrix that a child inherits, given this node's world matrix.
    pub fn child_matrix(
        self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        match self.kind() {
            NodeKind::Billboard(billboard) => {
                let up = linear_part(world).tr_mul(&traversal.screen_up());
                world * billboard.child_matrix(child, local_eye(world, traversal), up)
            }
            _ => *world,
        }
    }

    /// Whether [`is_child_active`](Self::is_child_active) can ever say no.
    #[inline]
    pub fn selects_children(self) -> bool {
        matches!(
            self.kind(),
            NodeKind::Switch(_)
                | NodeKind::Lod(_)
                | NodeKind::Sequence(_)
                | NodeKind::CameraNode(_)
        )
    }

    /// Whether a child is active, given this node's world matrix.
    pub fn is_child_active(
        self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> bool {
        match self.kind() {
            NodeKind::Switch(switch) => switch.is_on(child),
            NodeKind::Sequence(sequence) => sequence.current() == Some(child),
            NodeKind::CameraNode(camera) => !camera.starts_layer(),
            NodeKind::Lod(lod) => {
                let value = self.lod_value(lod, world, traversal);
                let is_wanted = |child: usize| lod.wants(child, value);
                let is_unloaded = |child: &usize| self.child(*child).is_some_and(Self::is_unloaded);
                let mut stood_in_for = (child + 1..).take_while(is_unloaded);
                is_wanted(child) || (!is_unloaded(&child) && stood_in_for.any(is_wanted))
            }
            _ => true,
        }
    }

    /// What an LOD's ranges are compared with; `None` for the highest detail.
    fn lod_value(self, lod: &Lod, world: &Matrix4<f64>, traversal: &Traversal) -> Option<f64> {
        match (
            traversal.lod_selection(),
            lod.range_mode(),
            traversal.camera(),
        ) {
            (LodSelection::FromEye, RangeMode::Distance, _) => {
                let of_children = || self.bounding_sphere().map(|sphere| sphere.center);
                let center = lod.user_center().or_else(of_children).unwrap_or_default();
                Some((local_eye(world, traversal) - center).norm())
            }
            (LodSelection::FromEye, RangeMode::PixelSize, Some(camera)) => {
                Some(self.bounding_sphere().map_or(0.0, |sphere| {
                    let zoom = camera.pixels_per_unit(transform_point(world, sphere.center));
                    (2.0 * sphere.radius * max_axis_scale(world) * zoom).min(MAX_PIXEL_SIZE)
                }))
            }
            _ => None,
        }
    }
}

/// A layer is a world of its own.
#[cold]
fn camera_matrix(camera: &CameraNode, inherited: &Matrix4<f64>) -> Matrix4<f64> {
    if camera.starts_layer() {
        Matrix4::identity()
    } else {
        inherited * camera.view()
    }
}

fn local_eye(world: &Matrix4<f64>, traversal: &Traversal) -> Point3<f64> {
    InverseAffine::new(world).map_or(traversal.eye(), |to_local| to_local.point(traversal.eye()))
}
