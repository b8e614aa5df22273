bitflags::bitflags! {
    /// Thirty-two bits whose meaning is the application's.
    ///
    /// A traversal enters a node only if their masks share a bit. Methods take a plain `u32` too.
    ///
    /// ```
    /// # use osgish_core::NodeMask;
    /// const SOLID: NodeMask = NodeMask::from_bits_retain(1 << 0);
    /// const WATER: NodeMask = NodeMask::from_bits_retain(1 << 1);
    /// assert_eq!(SOLID | WATER, NodeMask::from(3));
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[doc(alias = "TraversalMask")]
    pub struct NodeMask: u32 {
        /// Every bit: the default for nodes and for traversals.
        const ALL = !0;
    }
}

impl Default for NodeMask {
    fn default() -> Self {
        Self::ALL
    }
}

impl From<u32> for NodeMask {
    fn from(bits: u32) -> Self {
        Self::from_bits_retain(bits)
    }
}
