use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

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
    /// assert_eq!("0x2".parse(), Ok(WATER));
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

/// From decimal, or from hexadecimal after `0x`.
impl FromStr for NodeMask {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bits = match text.to_ascii_lowercase().strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => text.parse(),
        };
        bits.map(Self::from)
    }
}

/// Writes the bits in hexadecimal after `0x`, which [`FromStr`] reads back.
impl fmt::Display for NodeMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:#x}", self.bits()))
    }
}
