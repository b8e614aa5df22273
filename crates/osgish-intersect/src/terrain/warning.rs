//! Warnings about the assumptions behind terrain results.

use std::fmt;

/// An assumption that affects the results of a [`Terrain`](super::Terrain).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TerrainWarning {
    /// The scene's coordinate system was partly or wholly unusable.
    #[non_exhaustive]
    CoordinateSystem {
        /// A description of the fault, and of the assumption that was made instead.
        cause: String,
    },
    /// A grid without a coordinate system was queried in longitude and latitude, so the grid is
    /// assumed to be in degrees.
    #[non_exhaustive]
    AssumedDegrees,
    /// Longitude and latitude are converted from WGS84 to the scene's datum by a Helmert
    /// transformation, which is only approximate.
    #[non_exhaustive]
    DatumShifted {
        /// The datum's name.
        datum: String,
    },
    /// No transformation from WGS84 to the scene's datum is known, so longitude and latitude are
    /// assumed to be on the scene's datum.
    #[non_exhaustive]
    DatumNotShifted {
        /// The datum's name.
        datum: String,
    },
}

impl fmt::Display for TerrainWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CoordinateSystem { cause } => f.write_str(cause),
            Self::AssumedDegrees => f.write_str(
                "the grid names no coordinate system, and is taken to be in degrees on WGS84 \
                 since it is queried in longitude and latitude",
            ),
            Self::DatumShifted { datum } => write!(
                f,
                "positions are shifted from WGS84 to the datum \"{datum}\" by a Helmert \
                 transformation, which can be off by several metres"
            ),
            Self::DatumNotShifted { datum } => write!(
                f,
                "no shift from WGS84 to the datum \"{datum}\" is known, so positions are taken to \
                 be on that datum; a GPS position can be off by hundreds of metres"
            ),
        }
    }
}
