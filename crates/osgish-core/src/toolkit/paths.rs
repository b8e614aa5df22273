//! Enumeration of the paths from the root to a node, like OSG's `getParentalNodePaths`.

use std::collections::HashSet;
use std::iter;

use crate::id::NodeId;
use crate::scene::NodeRef;
use crate::visit::NodePath;

/// A node on the current upward path.
struct StackFrame<I> {
    id: NodeId,
    /// The node's parents that have not been tried yet.
    parents: I,
    /// The number of paths that had been found when the search reached the node.
    found_before: u64,
}

/// Returns every path from the root to `node`, by a lazy depth-first search up through the parents.
pub(crate) fn paths_to(node: NodeRef<'_>) -> impl Iterator<Item = NodePath> {
    let root = node.scene().root();
    let mut next = Some(node);
    let mut stack: Vec<StackFrame<_>> = Vec::new();
    let mut found = 0;
    // The nodes that are known not to lead to the root. A detached subgraph can have exponentially
    // many upward paths, so the search must not enter these nodes again.
    let mut dead_ends = HashSet::new();

    iter::from_fn(move || {
        loop {
            // Enter the next node, or return the path if that node is the root.
            if let Some(current) = next.take() {
                if current.id() == root {
                    found += 1;
                    let below_root = stack.iter().rev().map(|frame| frame.id);
                    return Some(iter::once(root).chain(below_root).collect());
                }
                if !dead_ends.contains(&current.id()) {
                    stack.push(StackFrame {
                        id: current.id(),
                        parents: current.parents(),
                        found_before: found,
                    });
                }
            }

            // Choose the next parent, or backtrack if none is left.
            let frame = stack.last_mut()?;
            next = frame.parents.next();
            if next.is_none() {
                if frame.found_before == found {
                    dead_ends.insert(frame.id);
                }
                stack.pop();
            }
        }
    })
}
