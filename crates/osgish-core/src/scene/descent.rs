//! What a node does to the way down: the matrix that it adds and the children that it selects.
//!
//! The walk and the index over instances both go through these, so they agree to the last bit.

use nalgebra::{Matrix4, Point3};

use super::NodeRef;
use crate::math::{ToLocal, product};
use crate::{Lod, LodSelection, NodeKind, Traversal};

#[doc(hidden)]
impl NodeRef<'_> {
    /// The node's world matrix, given the one that it inherits.
    #[inline(always)]
    pub fn world_matrix(self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        match self.kind() {
            NodeKind::Transform(transform) => product(inherited, &transform.matrix()),
            _ => *inherited,
        }
    }

    /// The matrix that a child inherits, given this node's world matrix.
    pub fn matrix_for(self, child: usize, world: &Matrix4<f64>, eye: Point3<f64>) -> Matrix4<f64> {
        match self.kind() {
            NodeKind::Billboard(billboard) => {
                world * billboard.child_matrix(child, local_eye(world, eye))
            }
            _ => *world,
        }
    }

    /// Whether [`selects`](Self::selects) can ever say no.
    #[inline]
    pub fn is_selective(self) -> bool {
        matches!(self.kind(), NodeKind::Switch(_) | NodeKind::Lod(_))
    }

    /// Whether a child is active, given this node's world matrix.
    pub fn selects(self, child: usize, world: &Matrix4<f64>, traversal: &Traversal) -> bool {
        match self.kind() {
            NodeKind::Switch(switch) => switch.is_on(child),
            NodeKind::Lod(lod) => lod.selects(child, || match traversal.lod_selection() {
                LodSelection::HighestDetail => 0.0,
                LodSelection::FromEye => {
                    (local_eye(world, traversal.eye()) - self.lod_center(lod)).norm()
                }
            }),
            _ => true,
        }
    }

    fn lod_center(self, lod: &Lod) -> Point3<f64> {
        let of_children = || self.bounding_sphere().map(|sphere| sphere.center);
        lod.user_center().or_else(of_children).unwrap_or_default()
    }
}

fn local_eye(world: &Matrix4<f64>, eye: Point3<f64>) -> Point3<f64> {
    ToLocal::new(world).map_or(eye, |to_local| to_local.point(eye))
}
