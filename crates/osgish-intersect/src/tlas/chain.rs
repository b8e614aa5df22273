//! A strand is a short run of only children, such as a transform, a geode and a drawable.
//! Only its head may be a transform.
//!
//! The index has one path for all of it, so a typical instance is one record to move, add or drop.

use std::iter;

use osgish_core::internal::Link;
use osgish_core::{NodeId, NodeKind, NodeRef};

use super::ChildPolicy;

/// In links. It bounds the climb from an edited node to the heads above it.
const MAX_CHAIN_LENGTH: usize = 3;

/// The link to the next node of a strand, and that node.
#[inline(always)]
fn next(node: NodeRef<'_>) -> Option<(Link<NodeId>, NodeRef<'_>)> {
    let link = node
        .child_links()
        .single()
        .filter(|_| ChildPolicy::from_node(node) == ChildPolicy::All)?;
    let child = node.scene().node(link.to).ok()?;
    (!matches!(child.kind(), NodeKind::Transform(_))).then_some((link, child))
}

/// The links from the head on down, each with the node that it leads to.
#[inline]
pub(super) fn links(head: NodeRef<'_>) -> impl Iterator<Item = (Link<NodeId>, NodeRef<'_>)> {
    iter::successors(next(head), |&(_, node)| next(node)).take(MAX_CHAIN_LENGTH)
}

#[inline]
pub(super) fn nodes(head: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    iter::once(head).chain(links(head).map(|(_, node)| node))
}

/// Visits the node, and each one above it whose strand runs through it, until a visit fails.
pub(super) fn try_for_each_head(
    node: NodeRef<'_>,
    visit: &mut impl FnMut(NodeRef<'_>) -> Option<()>,
) -> Option<()> {
    climb(node, MAX_CHAIN_LENGTH, visit)
}

fn climb(
    node: NodeRef<'_>,
    links: usize,
    visit: &mut impl FnMut(NodeRef<'_>) -> Option<()>,
) -> Option<()> {
    visit(node)?;
    let mut heads = node
        .parents()
        .filter(|&parent| links > 0 && next(parent).is_some());
    heads.try_for_each(|head| climb(head, links - 1, visit))
}
