use osgish_core::internal::with_ancestors;
use osgish_core::{BoundingBox, External, Flow, NodeKind, NodeRef, Traversal};

use super::{TilePath, TileRef};
use crate::query::Query;

/// Sharing can give a missing file countless instances. The last that is listed stands for the rest.
const MOST_UNLOADED: usize = 100_000;

/// What a traversal finds in one part.
#[derive(Debug, Default)]
pub struct TileScan {
    pub tile_refs: Vec<TileRef>,
    /// Around the rest, unless there are no slots.
    pub own_bounds: Option<BoundingBox>,
}

impl TileScan {
    /// The slots are the externals that are unloaded or `is_paged`.
    pub fn new(
        part: &Query<'_>,
        traversal: Traversal,
        label: &TilePath,
        is_paged: impl Fn(NodeRef<'_>) -> bool,
    ) -> Self {
        let is_slot = |node: &NodeRef<'_>| node.is_unloaded() || is_paged(*node);
        let on_the_way = with_ancestors(part.scene().root_node().descendants().filter(is_slot));
        let (mut survey, mut unloaded) = (Self::default(), 0);
        part.scene().visit(traversal, |visit| match visit.node() {
            node if !part.passes_filter(node) => Flow::Prune,
            node if !on_the_way.contains(&node.id()) => {
                let boxes = survey.own_bounds.into_iter().chain(visit.world_box());
                survey.own_bounds = boxes.reduce(BoundingBox::union);
                Flow::Prune
            }
            node => match node.kind() {
                NodeKind::External(external) if is_slot(&node) => {
                    unloaded += usize::from(node.is_unloaded());
                    if !node.is_unloaded() || unloaded < MOST_UNLOADED {
                        survey.tile_refs.push(TileRef::new(visit, external, label));
                    } else if unloaded == MOST_UNLOADED {
                        let anywhere = External::new(external.file());
                        survey.tile_refs.push(TileRef::new(visit, &anywhere, label));
                    }
                    Flow::Prune
                }
                _ => Flow::Continue,
            },
        });
        survey
    }
}
