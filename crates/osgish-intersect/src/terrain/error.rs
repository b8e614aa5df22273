//! The errors of terrain queries.

use thiserror::Error;

/// An error in a [`Terrain`](crate::terrain::Terrain) query or setting.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum TerrainError {
    /// Longitude and latitude were requested, but the scene has no georeference.
    #[error("the scene has no georeference, so longitude and latitude cannot be used")]
    #[non_exhaustive]
    NoLonLat,
    /// Longitude and latitude were requested, but the scene's projection is not supported.
    #[error("longitude and latitude cannot be converted to the scene's coordinates: {cause}")]
    #[non_exhaustive]
    Projection {
        /// A description of the unsupported feature.
        cause: String,
    },
    /// The scene is a globe, and a position was given either in map coordinates or as a world x and
    /// y with no z.
    #[error("the scene is a globe, so a position needs either a z or a longitude and latitude")]
    #[non_exhaustive]
    NeedsLonLat,
    /// A latitude is beyond a pole.
    #[error("the latitude {degrees:?} is past a pole; longitude comes first")]
    #[non_exhaustive]
    Latitude {
        /// The latitude that was given.
        degrees: f64,
    },
    /// The endpoints of an elevation profile coincide, or are antipodal on a globe.
    #[error(
        "a slice needs two different ends, and on a globe they must not be on exactly opposite \
         sides"
    )]
    #[non_exhaustive]
    NoDirection,
    /// There is no ground under a viewshed's observer, or the observer's position is not finite.
    #[error("there is no ground for the observer to stand on")]
    #[non_exhaustive]
    NoGround,
    /// A height, a length or the refraction coefficient is out of range.
    #[error("{setting} must be {range}, not {value:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// The name of the setting.
        setting: &'static str,
        /// A description of the valid range.
        range: &'static str,
        /// The value that was given.
        value: f64,
    },
    /// A viewshed would have too many cells.
    #[error(
        "the viewshed would have more than {limit} cells; use larger cells or a smaller radius"
    )]
    #[non_exhaustive]
    TooManyCells {
        /// The maximum number of cells.
        limit: usize,
    },
}
