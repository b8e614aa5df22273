//! The plain group node.

use super::NodeBehavior;

/// A node that only holds children, all of which are active.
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
