use thiserror::Error;

/// Why a [`Terrain`](crate::terrain::Terrain) cannot be asked something.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum TerrainError {
    /// Longitude and latitude were asked of a scene that has none.
    #[error("the scene has no georeference, so longitude and latitude are nowhere in it")]
    #[non_exhaustive]
    NoLonLat,
    /// Longitude and latitude were asked of a scene whose projection cannot be computed.
    #[error("longitude and latitude cannot be put on the scene's map: {cause}")]
    #[non_exhaustive]
    Projection {
        /// A description of the unsupported feature.
        cause: String,
    },
    /// A globe was given a world x and y alone.
    #[error("on a globe, x and y alone are no place unless they are longitude and latitude")]
    #[non_exhaustive]
    NeedsLonLat,
    /// A latitude is past a pole.
    #[error("the latitude {degrees:?} is past a pole; longitude comes first")]
    #[non_exhaustive]
    Latitude {
        /// What was asked for.
        degrees: f64,
    },
    /// A slice's ends give it no direction.
    #[error("a slice needs two different ends, which are not opposite on a globe")]
    #[non_exhaustive]
    NoDirection,
    /// A viewshed's observer has nothing to stand on.
    #[error("there is no ground for the observer to stand on")]
    #[non_exhaustive]
    NoGround,
    /// A height, a length or the refraction is out of range.
    #[error("{setting} must be {range}, not {value:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// Which.
        setting: &'static str,
        /// What it may be.
        range: &'static str,
        /// What was asked for.
        value: f64,
    },
    /// A viewshed would have too many cells.
    #[error(
        "the viewshed would have more than {limit} cells; take larger ones, or a smaller radius"
    )]
    #[non_exhaustive]
    TooManyCells {
        /// The most that it may have.
        limit: usize,
    },
}
