//! The point that the user last clicked on.

use osgish_core::internal::{escape_control, linear_part};
use osgish_core::{Culling, NodeKind, Point3, PrimitiveKind, Scene};
use osgish_intersect::Hit;
use osgish_manip::SurfacePoint;

/// A picked point, in a form that can still be displayed after the scene is edited.
pub(crate) struct Pick {
    /// The names along the hit's node path, with control characters escaped.
    pub(crate) path: String,
    /// The point and its normal, in world space.
    pub(crate) surface: SurfacePoint,
}

impl Pick {
    pub(crate) fn from_hit(hit: &Hit, scene: &Scene) -> Self {
        let names = hit
            .path(scene)
            .map(|path| path.display(scene).to_string())
            .unwrap_or_default();
        Self {
            path: escape_control(&names).to_string(),
            surface: SurfacePoint::new(hit.world_point(), hit.world_normal()),
        }
    }
}

/// Returns whether a hit is on a face that is culled, and so not drawn, for a camera at `eye`.
///
/// A hit below a camera node, such as a HUD, has another eye, and counts as drawn.
pub(crate) fn is_culled(hit: &Hit, eye: Point3<f64>, scene: &Scene) -> bool {
    let culling = || {
        let path = hit.path(scene)?;
        let is_in_layer = path
            .nodes()
            .filter_map(|id| scene.node(id).ok())
            .any(|node| matches!(node.kind(), NodeKind::CameraNode(_)));
        if is_in_layer || hit.kind() != PrimitiveKind::Triangle {
            return None;
        }
        let determinant = linear_part(&path.matrix(scene).ok()?).determinant();
        path.material(scene).ok()?.state().culling(determinant)
    };
    let is_front = hit.world_normal().dot(&(eye - hit.world_point())) > 0.0;
    match culling() {
        Some(Culling::Front) => is_front,
        Some(Culling::Back) => !is_front,
        Some(Culling::Both) => true,
        _ => false,
    }
}
