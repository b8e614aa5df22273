//! [`NodeMask`], the bits that decide which traversals enter a node.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

bitflags::bitflags! {
    /// A set of 32 bits that decides which traversals enter a node.
    ///
    /// A traversal enters a node only if the traversal's mask and the node's mask share a bit. The
    /// application chooses what each bit means. Methods that set a mask also accept a `u32`.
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
        /// All bits set. This is the default for nodes and for traversals.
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

/// Parses a decimal number, or a hexadecimal number with the prefix `0x`.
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

/// A mask is serialised as a number.
#[cfg(feature = "serde")]
impl serde::Serialize for NodeMask {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_u32(self.bits())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for NodeMask {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        u32::deserialize(input).map(Self::from)
    }
}
