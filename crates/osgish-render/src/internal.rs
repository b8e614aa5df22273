//! Items that the other osgish crates use. They are not public API, and may change in any release.

pub use crate::overview::{overview, paged_overview};
pub use crate::shading::*;
