//! Elevation grids. Each format's reader fills in a `Grid`, with what its side files add, and
//! `grid.rs` makes the scene of it. `write` puts a viewshed on the same map.

mod esri_ascii;
mod geotiff;
mod grid;
mod height_map;
mod layout;
mod metadata;
mod prj;
mod side_files;
mod srtm;
mod system;
mod tiff_band;
mod tint;
mod units;
mod wkt;
mod write;

pub(crate) use esri_ascii::read as read_esri_ascii;
pub(crate) use geotiff::read as read_geotiff;
pub(crate) use height_map::read as read_height_map;
pub(crate) use srtm::read as read_srtm;
pub use write::write_viewshed;
