//! Reads scenes from `.osgt`, OBJ and glTF files, and segments and events from CSV.
//!
//! Start at [`read`]. Whatever a reader passes over comes back as a [`Warning`];
//! a damaged file is a [`ReadError`] that names the place.

mod error;
mod format;
mod gltf;
mod import;
mod limits;
mod linked;
mod obj;
mod osg;
mod scene_file;
mod table;
mod warning;

pub use error::{Place, ReadError, ReadErrorKind};
pub use scene_file::{Externals, ReadOptions, SceneFile, read, read_from};
pub use table::{read_events, read_segments};
pub use warning::Warning;
