//! [`QueryOptions`], the settings that decide which parts of a scene a query can hit.

use std::fmt;

use nalgebra::Point3;
use osgish_core::{NodeRef, Traversal, Visit};

use super::{EntryId, Subgraph, SubgraphTlas};
use crate::hit::Faces;

/// The settings that decide which parts of a scene a query can hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct QueryOptions<'a> {
    pub(crate) traversal: Traversal,
    pub(crate) eye_source: EyeSource,
    pub(crate) faces: Faces,
    pub(crate) filter: Option<NodeFilter<'a>>,
    /// The TLAS to search instead of the whole scene's.
    pub(crate) subgraph_tlas: Option<SubgraphTlas<'a>>,
    /// If set, the query searches only the content below one camera node, such as a HUD. The value
    /// is that node's entry in the TLAS. `None` searches the main scene.
    pub(crate) camera_layer: Option<EntryId>,
}

/// The source of the eye point that billboards and LODs use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum EyeSource {
    /// The eye is at each query's origin, such as a segment's start or a capsule's centre.
    #[default]
    QueryOrigin,
    /// The eye is the one set in [`QueryOptions::traversal`].
    Traversal,
}

/// A user's predicate, which returns `false` to exclude a node and its subgraph.
#[derive(Clone, Copy)]
pub(crate) struct NodeFilter<'a>(pub(crate) &'a (dyn Fn(NodeRef<'_>) -> bool + Sync));

impl QueryOptions<'_> {
    /// Returns the traversal settings, with the eye at `query_origin` unless an eye has been set.
    pub(crate) fn traversal_with_default_eye(&self, query_origin: Point3<f64>) -> Traversal {
        match self.eye_source {
            EyeSource::Traversal => self.traversal.clone(),
            EyeSource::QueryOrigin => self.traversal.clone().with_eye(query_origin),
        }
    }

    /// Returns whether a node passes both the traversal mask and the filter.
    pub(crate) fn accepts_node(&self, node: NodeRef<'_>) -> bool {
        self.traversal.admits(node.mask()) && self.filter.is_none_or(|filter| filter.0(node))
    }

    /// Returns whether a walk from the root may enter a node, as far as the mask, the filter and
    /// the subgraph decide.
    pub(crate) fn accepts_visit(&self, visit: &Visit<'_>) -> bool {
        self.accepts_node(visit.node())
            && self
                .subgraph()
                .is_none_or(|subgraph| subgraph.accepts_visit(visit))
    }

    /// Returns the subgraph to which the query is restricted.
    pub(crate) fn subgraph(&self) -> Option<&Subgraph> {
        self.subgraph_tlas.as_ref()?.subgraph()
    }

    /// Returns whether there is a filter or a camera layer. Either can exclude any path, even one
    /// with no mask, switch or LOD on it.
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
