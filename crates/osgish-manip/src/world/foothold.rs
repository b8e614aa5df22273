//! A point on a triangle that a walker stands on, which shows when the mesh deforms under it.

use nalgebra::{Point3, Vector3};
use osgish_core::internal::{PathKey, transform_point};
use osgish_core::{NodeId, Scene};
use osgish_intersect::Hit;

use super::platform::world_matrix;

/// A point that is fixed to a triangle of an instance.
#[derive(Clone, Debug)]
pub(crate) struct Foothold {
    path: PathKey,
    triangle: usize,
    barycentric: [f64; 3],
    /// The point in the drawable's frame, at the time of the hit.
    local_point: Point3<f64>,
}

impl Foothold {
    pub(super) fn new(hit: &Hit, scene: &Scene) -> Option<Self> {
        let mut foothold = Self {
            path: hit.path_key().clone(),
            triangle: hit.primitive(),
            barycentric: hit.barycentric(),
            local_point: Point3::origin(),
        };
        foothold.local_point = foothold.current_local_point(scene)?;
        Some(foothold)
    }

    pub(crate) fn drawable(&self) -> NodeId {
        self.path.bottom()
    }

    /// Returns the point's position in world space, if its triangle has deformed since the hit.
    pub(crate) fn deformed_point(&self, scene: &Scene) -> Option<Point3<f64>> {
        let local_point = self.current_local_point(scene)?;
        let has_deformed = local_point != self.local_point && self.path.is_valid(scene);
        has_deformed.then(|| transform_point(&world_matrix(&self.path, scene), local_point))
    }

    fn current_local_point(&self, scene: &Scene) -> Option<Point3<f64>> {
        point_on_triangle(scene, self.drawable(), self.triangle, self.barycentric)
    }
}

/// Returns the present position of a point on a drawable's triangle, in the drawable's frame.
pub(super) fn point_on_triangle(
    scene: &Scene,
    drawable: NodeId,
    triangle: usize,
    barycentric: [f64; 3],
) -> Option<Point3<f64>> {
    let geometry = scene.node(drawable).ok()?.geometry()?;
    let mut sum = Vector3::zeros();
    for (corner, weight) in geometry.triangle(triangle)?.into_iter().zip(barycentric) {
        sum += geometry.vertex(corner)?.coords * weight;
    }
    Some(sum.into())
}
