//! Reads elevation grids (GeoTIFF, ESRI ASCII, SRTM and PNG), and writes viewsheds (maps of what an
//! observer can see) as rasters.
//!
//! Each format's reader fills in a `Grid`, and `grid.rs` turns that into a triangle mesh. The
//! readers follow GDAL's behaviour and use its terms:
//!
//! - A *sample* is the number that a file stores for a cell, before any scale and offset.
//! - The *no-data value* is a special sample value, which means that a cell has no height.
//! - The *geotransform* maps a cell's column and row to map coordinates.
//! - The *CRS* (coordinate reference system) says what the map coordinates mean.
//! - A *sidecar file* lies beside a grid and adds metadata to it.

mod crs;
mod esri_ascii;
mod geotiff;
mod geotransform;
mod grid;
mod height_map;
mod metadata;
mod pam;
mod prj;
mod sidecar;
mod size;
mod srtm;
mod tiff_band;
mod tint;
mod units;
mod wkt;
mod write;

pub(crate) use esri_ascii::read as read_esri_ascii;
pub(crate) use geotiff::{GeoKeys, read as read_geotiff};
pub(crate) use height_map::read as read_height_map;
pub(crate) use srtm::read as read_srtm;
pub use write::write_viewshed;

/// The in-memory marker for a cell that has no data, whatever the file's no-data value is.
const NO_DATA: f64 = f64::NAN;
