//! [`Subgraph`], the part of a scene to which a query is restricted.
//!
//! A subgraph has a TLAS of its own, so its queries run the same kernels as any others, and never
//! meet the rest of the scene. That TLAS starts at the scene's root, which keeps the matrices,
//! masks and paths of the nodes above the subgraph. At those *ancestors*, it follows only the links
//! that lead to the subgraph.

use osgish_core::internal::{Edit, Link};
use osgish_core::{NodeId, NodePath, NodeRef, Scene, Visit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type LinkList = SmallVec<[Link<NodeId>; 1]>;

/// The instances whose paths from the root [pass through](NodePath::passes_through) a given path.
#[derive(Debug)]
pub(crate) struct Subgraph {
    path: NodePath,
    /// For each ancestor, the links to those children that lead to the subgraph. This is `None` if
    /// no path from the root passes through `path`.
    links_down: Option<FxHashMap<NodeId, LinkList>>,
}

impl Subgraph {
    pub(super) fn new(scene: &Scene, path: NodePath) -> Self {
        let links_down = find_links_down(scene, &path);
        Self { path, links_down }
    }

    pub(crate) fn path(&self) -> &NodePath {
        &self.path
    }

    /// Returns whether no path from the root leads to the subgraph.
    pub(super) fn is_unreachable(&self) -> bool {
        self.links_down.is_none()
    }

    /// Returns the links to follow from an ancestor, or `None` if the node is not an ancestor.
    pub(super) fn links_from(&self, node: NodeId) -> Option<&[Link<NodeId>]> {
        Some(self.links_down.as_ref()?.get(&node)?)
    }

    /// Returns whether a walk from the root may enter a node, given that it may enter the parent.
    pub(crate) fn accepts_visit(&self, visit: &Visit<'_>) -> bool {
        let Some(parent) = visit.parent_id() else {
            return !self.is_unreachable();
        };
        // The links are sorted by child.
        self.links_from(parent).is_none_or(|links| {
            let found = links.binary_search_by_key(&visit.node().id(), |link| link.to);
            found.is_ok()
        })
    }

    /// Returns whether an edit may have changed the paths that lead to the subgraph.
    pub(super) fn is_rerouted_by(&self, edit: &Edit) -> bool {
        match *edit {
            Edit::Linked { child, .. } | Edit::Unlinked { child, .. } => {
                self.is_unreachable()
                    || self.path.last() == Some(child.to)
                    || self.links_from(child.to).is_some()
            }
            Edit::Changed(_) => false,
        }
    }
}

fn find_links_down(scene: &Scene, path: &NodePath) -> Option<FxHashMap<NodeId, LinkList>> {
    let mut links_down: FxHashMap<NodeId, LinkList> = FxHashMap::default();

    // Within the path, only the links from each node to the next one count.
    let mut top = scene.node(path.last()?).ok()?;
    for id in path.nodes().rev().skip(1) {
        let parent = scene.node(id).ok()?;
        let links = links_between(parent, top);
        if links.is_empty() {
            return None;
        }
        links_down.insert(id, links);
        top = parent;
    }

    // Above the path, every link counts.
    let mut is_reachable = false;
    let mut stack = SmallVec::<[_; 4]>::from_elem(top, 1);
    while let Some(node) = stack.pop() {
        is_reachable |= node.id() == scene.root();
        for (link, parent) in node.parent_links().iter().zip(node.parents()) {
            let links = links_down.entry(link.to).or_insert_with(|| {
                stack.push(parent);
                LinkList::new()
            });
            links.push(Link {
                to: node.id(),
                serial: link.serial,
            });
        }
    }

    for links in links_down.values_mut() {
        links.sort_unstable_by_key(|link| (link.to, link.serial));
    }
    is_reachable.then_some(links_down)
}

/// Returns the links from a parent to one child. Either node may have very many links, so this
/// searches the shorter list.
fn links_between(parent: NodeRef<'_>, child: NodeRef<'_>) -> LinkList {
    let (links, other_end) = if parent.child_links().len() <= child.parent_links().len() {
        (parent.child_links(), child.id())
    } else {
        (child.parent_links(), parent.id())
    };
    links
        .iter()
        .filter(|link| link.to == other_end)
        .map(|link| Link {
            to: child.id(),
            serial: link.serial,
        })
        .collect()
}
