//! The point that the user last clicked on.

use osgish_core::Scene;
use osgish_core::internal::escape_control;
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
