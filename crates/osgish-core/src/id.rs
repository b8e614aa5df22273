use std::cmp;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{DefaultKey, Key};

/// Names a node of a [`Scene`](crate::Scene), and of the clones made of that scene since.
///
/// Once the node is removed, or in any other scene, the id is an error and never another node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ref_ptr", alias = "observer_ptr")]
pub struct NodeId {
    pub(crate) key: DefaultKey,
    /// Tells apart the nodes that different scenes keep under one key.
    pub(crate) serial: Serial,
}

impl Ord for NodeId {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        // Each node has its own serial, so this agrees with `Eq`.
        self.serial.cmp(&other.serial)
    }
}

impl PartialOrd for NodeId {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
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

#[doc(hidden)]
impl NodeId {
    /// For a table beside the scene's own.
    #[inline]
    pub fn key(self) -> DefaultKey {
        self.key
    }
}

/// A number that nothing else in this process has had, and greater than all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serial(pub(crate) u64);

impl Serial {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
