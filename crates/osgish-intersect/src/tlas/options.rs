use std::fmt;

use nalgebra::Point3;
use osgish_core::{NodeRef, Traversal};

use super::PathId;
use crate::hit::Faces;

/// What of a scene a question is about.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope<'a> {
    pub(crate) traversal: Traversal,
    pub(crate) eye: Eye,
    pub(crate) faces: Faces,
    pub(crate) filter: Option<Filter<'a>>,
    /// The camera whose layer it is, unless it is the world.
    pub(crate) layer: Option<PathId>,
}

/// What billboards face and LODs measure from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Eye {
    #[default]
    OfEachQuestion,
    OfTraversal,
}

#[derive(Clone, Copy)]
pub(crate) struct Filter<'a>(pub(crate) &'a (dyn Fn(NodeRef<'_>) -> bool + Sync));

impl Scope<'_> {
    /// The traversal for a question that is asked from a point.
    pub(crate) fn traversal_from(&self, point: Point3<f64>) -> Traversal {
        match self.eye {
            Eye::OfTraversal => self.traversal.clone(),
            Eye::OfEachQuestion => self.traversal.clone().with_eye(point),
        }
    }

    pub(crate) fn admits(&self, node: NodeRef<'_>) -> bool {
        self.traversal.admits(node.mask()) && self.filter.is_none_or(|filter| filter.0(node))
    }

    /// Whether it may refuse a path that has no mask, switch or level on it.
    #[inline(always)]
    pub(crate) fn is_narrow(&self) -> bool {
        self.filter.is_some() | self.layer.is_some()
    }
}

impl fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Filter")
    }
}
