use crate::Ellipsoid;

/// A group that may put its children on a planet. It moves nothing.
///
/// As the root of a scene, its ellipsoid says which way is up.
#[derive(Clone, Debug, Default)]
#[doc(alias = "CoordinateSystemNode")]
pub struct CoordinateSystem {
    ellipsoid: Option<Ellipsoid>,
    format: String,
    definition: String,
}

impl CoordinateSystem {
    /// A flat world, in which z is up.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it a round one.
    #[doc(alias = "setEllipsoidModel")]
    #[must_use]
    pub fn with_ellipsoid(self, ellipsoid: Ellipsoid) -> Self {
        Self {
            ellipsoid: Some(ellipsoid),
            ..self
        }
    }

    /// Describes it for other programs, in a format such as `WKT` or `PROJ4`.
    #[doc(alias = "setFormat", alias = "setCoordinateSystem")]
    #[must_use]
    pub fn with_definition(self, format: impl Into<String>, definition: impl Into<String>) -> Self {
        Self {
            format: format.into(),
            definition: definition.into(),
            ..self
        }
    }

    /// The format of its definition; empty if it has none.
    #[doc(alias = "getFormat")]
    pub fn format(&self) -> &str {
        &self.format
    }

    /// Its definition; empty if it has none.
    #[doc(alias = "getCoordinateSystem")]
    pub fn definition(&self) -> &str {
        &self.definition
    }

    /// The planet, if there is one.
    #[doc(alias = "getEllipsoidModel")]
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        self.ellipsoid
    }
}
