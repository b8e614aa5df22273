use std::collections::HashSet;
use std::iter;

use crate::scene::NodeRef;
use crate::visit::NodePath;

/// Climbs from the node by every way, and gives each that ends at the root.
pub(crate) fn paths_to(node: NodeRef<'_>) -> impl Iterator<Item = NodePath> {
    let (mut first, mut found) = (Some(node), 0_u64);
    // With each node: its parents still to try, and how many paths had been found before it.
    let mut climb = Vec::new();
    // A detached subgraph may have more ways up than could ever be tried.
    let mut dead_ends = HashSet::new();
    iter::from_fn(move || {
        loop {
            let next = first.take().or_else(|| {
                loop {
                    let (id, parents, found_before) = climb.last_mut()?;
                    if let Some(parent) = Iterator::next(parents) {
                        return Some(parent);
                    }
                    dead_ends.extend((*found_before == found).then_some(*id));
                    climb.pop();
                }
            })?;
            if next.id() == node.scene().root() {
                found += 1;
                let below = climb.iter().rev().map(|(id, ..)| *id);
                return Some(NodePath::new(iter::once(next.id()).chain(below)));
            }
            if !dead_ends.contains(&next.id()) {
                climb.push((next.id(), next.parents(), found));
            }
        }
    })
}
