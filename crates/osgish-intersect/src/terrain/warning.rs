use std::fmt;

/// An assumption behind a [`Terrain`](super::Terrain)'s answers that its user should know of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TerrainWarning {
    /// The scene's coordinate system could be used only in part, or not at all.
    #[non_exhaustive]
    CoordinateSystem {
        /// A description of the fault, and of the assumption made in its place.
        cause: String,
    },
    /// A grid that names no coordinate system was asked in degrees, and is taken to be in them.
    #[non_exhaustive]
    AssumedDegrees,
    /// Degrees are shifted from WGS84 to the scene's datum, but only by a Helmert transformation.
    #[non_exhaustive]
    DatumShifted {
        /// The datum's name.
        datum: String,
    },
    /// No shift from WGS84 to the scene's datum is known, so degrees are taken to be on that datum.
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
                 since it is asked in longitude and latitude",
            ),
            Self::DatumShifted { datum } => write!(
                f,
                "degrees are shifted from WGS84 to the datum \"{datum}\" by a Helmert \
                 transformation, which can be off by several metres"
            ),
            Self::DatumNotShifted { datum } => write!(
                f,
                "no shift from WGS84 to the datum \"{datum}\" is known, so degrees are taken to be \
                 on that datum; a GPS position can be off by hundreds of metres"
            ),
        }
    }
}
