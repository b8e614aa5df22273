//! Items that the other osgish crates use. They are not public API, and may change in any release.

/// Coordinate reference systems.
pub mod crs {
    #[cfg(feature = "crs")]
    pub use crate::crs::registry;
    pub use crate::crs::{Crs, CrsKind, is_earth};
}

/// Batched queries against a scene that is split into tiles.
pub mod tiles {
    pub use crate::tiles::{
        BYTES_PER_QUERY, Inliers, MissingTile, MovingRefs, QueryBatch, Schedule, TileBvh, TilePath,
        TileRef, TileScan, TileSource, UNBOUNDED, aabb_entry_ratio, blas_bytes, padded_aabb,
    };
}

pub use crate::queries::triangle_cache::{CachedQuery, TriangleCache};
pub use crate::terrain::grid::GridSurface;
pub use crate::triangle::distance::ClosestPoints;
