use thiserror::Error;

/// Why a [`Terrain`](crate::Terrain) cannot be asked something.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum TerrainError {
    /// Longitude and latitude were asked of a scene that has none.
    #[error("the scene is neither a globe nor a grid in degrees")]
    #[non_exhaustive]
    NoLonLat,
    /// A globe was given a world x and y alone.
    #[error("on a globe, x and y alone are no place unless they are longitude and latitude")]
    #[non_exhaustive]
    NeedsLonLat,
    /// A latitude is past a pole.
    #[error("the latitude {0:?} is past a pole; longitude comes first")]
    #[non_exhaustive]
    Latitude(f64),
    /// A slice's ends give it no direction.
    #[error("a slice needs two different ends, which are not opposite on a globe")]
    #[non_exhaustive]
    NoDirection,
    /// A viewshed's observer has nothing to stand on.
    #[error("there is no ground for the observer to stand on")]
    #[non_exhaustive]
    NoGround,
    /// One of a viewshed's measures is out of range.
    #[error("{name} must be {range}")]
    #[non_exhaustive]
    Measure {
        /// Which.
        name: &'static str,
        /// What it may be.
        range: &'static str,
    },
    /// A viewshed would have more cells than this.
    #[error("the viewshed would have more than {0} cells; take larger ones, or a smaller radius")]
    #[non_exhaustive]
    TooManyCells(usize),
}
