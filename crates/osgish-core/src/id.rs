//! [`NodeId`], the handle to a node, and the serial numbers that identify nodes and links
//! (the edges from parents to children).

use std::cmp;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{DefaultKey, Key};

/// A handle to a node of a [`Scene`](crate::Scene).
///
/// The id is also valid in clones of the scene that are made after the node was added. Using the id
/// of a removed node, or an id from an unrelated scene, gives an error. Such an id never finds some
/// other node by mistake. Ids sort in the order in which their nodes were created.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ref_ptr", alias = "observer_ptr")]
pub struct NodeId {
    pub(crate) key: DefaultKey,
    /// A unique number, which distinguishes nodes that have the same key in different scenes.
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
    /// Returns the slot map key, so that other crates can store data for each node in a
    /// `SecondaryMap`.
    #[inline]
    pub fn key(self) -> DefaultKey {
        self.key
    }
}

/// A number that is unique within the process. Later serials are greater than earlier ones.
///
/// The default, 0, is never given to a node or a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serial(pub(crate) u64);

impl Serial {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
