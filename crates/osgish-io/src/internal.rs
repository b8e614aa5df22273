//! Items that the other osgish crates use. They are not public API, and may change in any release.

pub use crate::export::{AtomicFile, LinkedFiles};
#[cfg(feature = "gltf")]
pub use crate::formats::gltf::value_to_json;
pub use crate::formats::writable_extensions;
pub use crate::memory::can_allocate;
pub use crate::pager::{MissingFiles, load_within};
