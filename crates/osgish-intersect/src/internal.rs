//! Items that the other osgish crates use. They are not public API, and may change in any release.

/// Coordinate reference systems.
pub mod crs {
    pub use crate::crs::*;
}

/// Batched queries against a scene that is split into tiles.
pub mod tiles {
    pub use crate::tiles::*;
}

pub use crate::terrain::grid::GridSurface;
