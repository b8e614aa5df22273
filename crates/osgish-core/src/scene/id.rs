use std::fmt;

use slotmap::{DefaultKey, Key};

use super::Serial;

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

#[doc(hidden)]
impl NodeId {
    /// For a table beside the scene's own.
    #[inline]
    pub fn key(self) -> DefaultKey {
        self.key
    }
}
