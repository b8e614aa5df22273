//! The bounds of a whole paged scene, which are computed again on demand after it has moved.

use std::sync::OnceLock;

use osgish_core::{BoundingBox, Scene};
use osgish_intersect::internal::tiles::Inliers;

use super::placeholder;

/// The bounds of a scene, including its linked files.
#[derive(Clone, Copy)]
pub(super) struct SceneBounds {
    pub(super) aabb: Option<BoundingBox>,
    /// The bounds without outliers (geometry very far from the rest), or `None` if the scene has no
    /// outliers.
    pub(super) inliers: Option<Inliers>,
}

/// The cached bounds of the root tile's scene.
pub(super) struct BoundsCache {
    bounds: OnceLock<SceneBounds>,
    /// Whether any linked file has outliers. If none has, the scene need not be searched for them.
    has_outlying_files: bool,
}

impl BoundsCache {
    pub(super) fn new(scene: &Scene) -> Self {
        let cache = Self {
            bounds: OnceLock::new(),
            has_outlying_files: !placeholder::files_with_outliers(scene.root_node()).is_empty(),
        };
        // Measure the scene now, before any placeholder is removed because its file is missing.
        cache.get(scene);
        cache
    }

    pub(super) fn get(&self, scene: &Scene) -> SceneBounds {
        let root = scene.root_node();
        *self.bounds.get_or_init(|| SceneBounds {
            aabb: root.bounding_box(),
            inliers: if self.has_outlying_files {
                placeholder::inliers(root)
            } else {
                Inliers::from_node(root)
            },
        })
    }

    pub(super) fn clear(&mut self) {
        self.bounds.take();
    }
}
