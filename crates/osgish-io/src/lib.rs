//! Reads and writes scenes, camera paths and tables.
//!
//! [`read()`] loads a scene from a file, and [`write()`] saves one. Content that is skipped is
//! reported as a [`Warning`]. A damaged file gives a [`ReadError`] with the location of the damage.
//! [`merge()`] makes one scene of several files. A [`Pager`] opens a scene that is larger than
//! memory.
//!
//! # Formats and features
//!
//! `docs/formats.md` in the repository describes the scene formats. In the source, `formats/mod.rs`
//! lists them and explains how to add one.
//!
//! Each scene format has a cargo feature. The feature `textures` enables [`decode_texture`], and
//! `csv` enables reading CSV tables of points, segments and events. All features are on by default.
//! Reading or writing a disabled format gives an error that names the feature.

// When some formats are disabled, some of the code that the formats share is unused.
#![cfg_attr(not(feature = "default"), allow(unused))]

mod camera_path;
mod error;
mod export;
mod files;
mod formats;
mod import;
#[doc(hidden)]
pub mod internal;
mod limits;
mod memory;
mod merge;
mod options;
mod pager;
mod path_count;
mod read;
#[cfg(feature = "csv")]
mod table;
mod text;
mod texture;
mod warning;
mod write;

pub use camera_path::{read_camera_path, write_camera_path};
pub use error::{Place, ReadError, ReadErrorKind};
pub use export::{WriteError, WriteErrorKind};
#[cfg(feature = "elevation")]
pub use formats::elevation::write_viewshed;
pub use merge::merge;
pub use options::{Externals, SceneFile, UpAxis};
pub use pager::{Census, Pager, Reads};
pub use read::{ReadOptions, read, read_from};
#[cfg(feature = "csv")]
pub use table::{
    EventWriter, Record, Records, TableRows, read_events, read_points, read_segments,
    read_sight_lines,
};
pub use texture::decode_texture;
pub use warning::Warning;
pub use write::write;
