//! Reads and writes scenes, camera paths and tables.
//!
//! Start at [`read()`] and [`write()`]. Whatever is passed over comes back as a [`Warning`];
//! a damaged file is a [`ReadError`] that names the place. A [`Pager`] opens a world that is larger
//! than memory.
//!
//! | feature | reads | writes |
//! | --- | --- | --- |
//! | `osg` | `.osgb`, `.osgt`, `.osg`, survey folders | `.osgb`, `.osgt` |
//! | `gltf` | glTF, GLB | GLB |
//! | `obj` | OBJ | OBJ |
//! | `stl`, `ply` | STL, PLY | |
//! | `elevation` | GeoTIFF, ESRI ASCII, SRTM `.hgt`, height-map PNG | a viewshed, as GeoTIFF or ESRI ASCII |
//! | `textures` | images, for [`decode_texture`] | |
//! | `csv` | points, segments and events | events |
//!
//! All are on by default. A format whose feature is off is refused by name.

// With only some formats, some of what they share goes unused.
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
