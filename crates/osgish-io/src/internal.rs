//! Items that the other osgish crates use. They are not public API, and may change in any release.

pub use crate::export::{AtomicFile, LinkedFiles};
pub use crate::formats::writable_extensions;
pub use crate::memory::can_allocate;
