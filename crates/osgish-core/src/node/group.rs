//! The plain group node.

use super::NodeBehavior;

/// A node that only holds children. Unlike a switch or an LOD, it never hides any of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Group;

impl Group {
    /// Creates a group.
    pub fn new() -> Self {
        Self
    }
}

impl NodeBehavior for Group {}
