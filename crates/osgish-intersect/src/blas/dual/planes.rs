//! [`SeparatingPlanes`], two parallel planes with a mesh behind each.
//!
//! Flat faces that are parallel defeat branch and bound: all their triangles tie, and so do the
//! AABBs of a tilted face for a long way around. Planes across the shortest gap so far show that
//! no other gap is shorter or, if the faces are not quite flat, that only a gap straight across can
//! be. For two faces of 100,000 triangles, that takes milliseconds instead of seconds.
//! No such planes exist if one mesh surrounds the other.

use nalgebra::{Unit, Vector3};
use osgish_core::internal::{direction, linear_part};

use crate::blas::ShapeQuery;

pub(super) struct SeparatingPlanes {
    /// The world-space direction from the first mesh to the second.
    pub(super) normal: Unit<Vector3<f64>>,
    /// A lower bound on the distance between the meshes, up to rounding.
    pub(super) width: f64,
}

impl SeparatingPlanes {
    /// Returns the planes across a direction. This reads every vertex of both meshes.
    pub(super) fn new([first, second]: [&ShapeQuery<'_>; 2], along: Vector3<f64>) -> Option<Self> {
        let normal = direction(along)?;
        let width = -(support(first, *normal) + support(second, -*normal));
        width.is_finite().then_some(Self { normal, width })
    }
}

/// Returns the largest world-space coordinate of an instance's vertices along an axis.
fn support(instance: &ShapeQuery<'_>, axis: Vector3<f64>) -> f64 {
    let local_axis = linear_part(instance.to_world).tr_mul(&axis);
    let vertices = instance.geometry.vertices();
    let heights = vertices.map(|vertex| local_axis.dot(&vertex.coords));
    heights.fold(f64::MIN, f64::max) + axis.dot(&instance.to_world.column(3).xyz())
}
