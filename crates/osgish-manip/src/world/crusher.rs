//! The moving surface that has crushed a walker, and which side of it a point is on.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::NodeRef;
use osgish_core::internal::{InverseAffine, PathKey, linear_part, transform_point};
use osgish_intersect::{Faces, LineSegment, Query};

use super::SurfacePoint;
use super::foothold::point_on_triangle;
use super::platform::{nodes_on_path, world_matrix};

/// The instance that has crushed a walker, and the plane in which it touched the walker.
#[derive(Clone, Debug)]
pub(crate) struct Crusher {
    path: PathKey,
    local_point: Point3<f64>,
    /// If the crusher deforms, the triangle and the barycentric coordinates that the plane follows.
    anchor: Option<(usize, [f64; 3])>,
    /// The plane's normal, which points to the side that the walker was on.
    local_normal: Vector3<f64>,
}

/// The side of a [`Crusher`] on which a point lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// On the side that the walker was on. Every point is in front of a crusher that has gone.
    Front,
    /// Behind the plane of contact, and inside the crusher's closed mesh.
    Inside,
    /// Behind the plane of contact, in the open.
    Behind,
}

impl Crusher {
    /// Creates a crusher from a world-space contact, and the instance's matrix at that time.
    pub(super) fn new(
        path: &PathKey,
        to_world: &Matrix4<f64>,
        contact: &SurfacePoint,
        anchor: Option<(usize, [f64; 3])>,
    ) -> Option<Self> {
        Some(Self {
            path: path.clone(),
            local_point: InverseAffine::new(to_world)?.point(contact.point),
            anchor,
            local_normal: linear_part(to_world).tr_mul(&contact.normal),
        })
    }

    /// Returns where a world-space point is now.
    pub(crate) fn side_of(&self, point: Point3<f64>, query: &Query<'_>) -> Side {
        let scene = query.scene();
        if !self.path.is_valid(scene) {
            return Side::Front;
        }
        let to_world = world_matrix(&self.path, scene);
        let Some(inverse) = InverseAffine::new(&to_world) else {
            return Side::Front;
        };
        let local = inverse.point(point);
        let anchor = self.anchor.and_then(|(triangle, weights)| {
            point_on_triangle(scene, self.path.bottom(), triangle, weights)
        });
        if (local - anchor.unwrap_or(self.local_point)).dot(&self.local_normal) >= 0.0 {
            return Side::Front;
        }

        // From inside a closed mesh, rays in opposite directions both hit a back face first.
        let is_on_path = |node: NodeRef<'_>| {
            query.admits(node) && nodes_on_path(&self.path, scene).any(|own| own.id() == node.id())
        };
        let crusher = query
            .clone()
            .with_filter(&is_on_path)
            .with_faces(Faces::Both);
        let drawable = scene.node(self.path.bottom()).ok();
        let bounds = drawable.and_then(|drawable| drawable.bounding_box());
        let diameter = bounds.map_or(0.0, |bounds| 2.0 * bounds.half_size().norm());
        let hits_back_face = |length: f64| {
            let end = transform_point(&to_world, local + self.local_normal.normalize() * length);
            let hit = crusher.nearest_hit(LineSegment::new(point, end));
            hit.is_some_and(|hit| hit.world_normal().dot(&(end - point)) > 0.0)
        };
        if hits_back_face(diameter) && hits_back_face(-diameter) {
            Side::Inside
        } else {
            Side::Behind
        }
    }
}
