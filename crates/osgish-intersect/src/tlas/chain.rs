//! Single-child chains, which let several nodes share one TLAS entry. An *entry* is the TLAS's
//! record of one path from the root to a node.
//!
//! A *chain* is a short run of nodes in which each node is the only child of the node before. A
//! typical chain is a transform, a geode and a drawable. Only the first node, the *head*, may have
//! a matrix. Two kinds of node end a chain even if they have only one child: a node that selects
//! among its children, such as a switch, and a node that gives each child its own matrix, such as a
//! billboard.
//!
//! A chain that ends at a drawable gets a single entry. Moving, adding or removing a typical
//! instance therefore touches one entry.

use std::iter;

use osgish_core::internal::Link;
use osgish_core::{NodeId, NodeKind, NodeRef};
use smallvec::SmallVec;

use super::ChildPolicy;

/// The maximum number of links in a chain. After an edit, the TLAS searches upwards from the edited
/// node for the head of each chain that includes the node. This limit keeps that search short.
const MAX_CHAIN_LENGTH: usize = 3;

/// A link, and the node that it leads to.
type Step<'a> = (Link<NodeId>, NodeRef<'a>);

/// Returns the link to the next node of a chain, and that node. Returns `None` at the chain's end.
#[inline(always)]
fn next(node: NodeRef<'_>) -> Option<Step<'_>> {
    let link = node.child_links().single()?;
    if ChildPolicy::from_node(node) != ChildPolicy::PLAIN {
        return None;
    }
    let child = node.scene().node(link.to).ok()?;
    (!child.has_matrix()).then_some((link, child))
}

/// Returns a chain's links from the head downwards, each with the node that it leads to. Returns
/// `None` unless the chain ends at a drawable.
#[inline(always)]
pub(super) fn links_to_drawable(
    head: NodeRef<'_>,
) -> Option<SmallVec<[Step<'_>; MAX_CHAIN_LENGTH]>> {
    let mut links = SmallVec::new();
    let mut last = head;
    while links.len() < MAX_CHAIN_LENGTH
        && let Some((link, node)) = next(last)
    {
        links.push((link, node));
        last = node;
    }
    is_drawable(last).then_some(links)
}

/// Returns a chain's nodes, starting with the head.
#[inline]
pub(super) fn nodes(head: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    iter::successors(Some(head), |&node| Some(next(node)?.1)).take(MAX_CHAIN_LENGTH + 1)
}

/// Returns whether a node is a drawable. Asking for its geometry would pose a skinned mesh.
#[inline(always)]
fn is_drawable(node: NodeRef<'_>) -> bool {
    matches!(node.kind(), NodeKind::Drawable(_))
}

/// Calls `visit` on `node` and on each ancestor whose chain includes `node`. Stops at the first
/// error.
pub(super) fn try_for_each_head<E>(
    node: NodeRef<'_>,
    visit: &mut impl FnMut(NodeRef<'_>) -> Result<(), E>,
) -> Result<(), E> {
    climb(node, MAX_CHAIN_LENGTH, visit)
}

fn climb<E>(
    node: NodeRef<'_>,
    links_left: usize,
    visit: &mut impl FnMut(NodeRef<'_>) -> Result<(), E>,
) -> Result<(), E> {
    visit(node)?;
    for parent in node.parents() {
        if links_left > 0 && next(parent).is_some() {
            climb(parent, links_left - 1, visit)?;
        }
    }
    Ok(())
}
