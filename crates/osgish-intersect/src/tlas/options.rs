use std::fmt;

use nalgebra::Point3;
use osgish_core::{NodeRef, Traversal};

use super::EntryId;
use crate::hit::Faces;

/// What of a scene a question is about.
#[derive(Clone, Debug, Default)]
pub(crate) struct QueryOptions<'a> {
    pub(crate) traversal: Traversal,
    pub(crate) eye_source: EyeSource,
    pub(crate) faces: Faces,
    pub(crate) filter: Option<NodeFilter<'a>>,
    /// The camera whose layer it is, unless it is the world.
    pub(crate) camera_layer: Option<EntryId>,
}

/// What billboards face and LODs measure from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum EyeSource {
    #[default]
    QueryOrigin,
    Traversal,
}

#[derive(Clone, Copy)]
pub(crate) struct NodeFilter<'a>(pub(crate) &'a (dyn Fn(NodeRef<'_>) -> bool + Sync));

impl QueryOptions<'_> {
    /// The traversal for a question that is asked from a point.
    pub(crate) fn traversal_with_default_eye(&self, point: Point3<f64>) -> Traversal {
        match self.eye_source {
            EyeSource::Traversal => self.traversal.clone(),
            EyeSource::QueryOrigin => self.traversal.clone().with_eye(point),
        }
    }

    pub(crate) fn accepts_node(&self, node: NodeRef<'_>) -> bool {
        self.traversal.admits(node.mask()) && self.filter.is_none_or(|filter| filter.0(node))
    }

    /// Whether it may refuse a path that has no mask, switch or level on it.
    #[inline(always)]
    pub(crate) fn has_filter_or_layer(&self) -> bool {
        self.filter.is_some() | self.camera_layer.is_some()
    }
}

impl fmt::Debug for NodeFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("NodeFilter")
    }
}
