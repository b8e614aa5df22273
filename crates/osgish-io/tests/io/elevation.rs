//! Elevation grids.
