use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{DefaultKey, Key};

/// Names a node of a [`Scene`](crate::Scene), and of the clones made of that scene since.
///
/// Once the node is removed, or in any other scene, the id is an error and never another node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ref_ptr", alias = "observer_ptr")]
pub struct NodeId {
    pub(super) key: DefaultKey,
    /// Tells apart the nodes that different scenes keep under one key.
    pub(super) serial: Serial,
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {:?}", self.key.data())
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A number that nothing else in this process has had, and greater than all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Serial(pub(crate) u64);

impl Serial {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// One end of the link between a parent and a child.
///
/// Links are only ever appended, so every list of them is sorted by serial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The node at the other end.
    pub(crate) node: NodeId,
    /// The same at both ends.
    pub(crate) serial: Serial,
}

/// Where a link is in a list.
pub(crate) fn find_link(links: &[Link], serial: Serial) -> Option<usize> {
    links.binary_search_by_key(&serial, |link| link.serial).ok()
}
