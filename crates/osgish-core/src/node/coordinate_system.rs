use nalgebra::{Point3, Vector3};

use crate::Ellipsoid;

/// A group that may put its children on a planet. It moves nothing.
///
/// As the root of a scene, its ellipsoid says which way is up. In the system that it
/// defines, a point below it has the coordinates `origin + scale * point`, axis by axis.
#[derive(Clone, Debug, Default)]
#[doc(alias = "CoordinateSystemNode")]
pub struct CoordinateSystem {
    ellipsoid: Option<Ellipsoid>,
    format: String,
    definition: String,
    /// The origin and the scale. Boxed, to keep every node small.
    placement: Option<Box<(Point3<f64>, Vector3<f64>)>>,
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

    /// Says where its children's origin lies in that system.
    #[doc(alias = "SRSOrigin")]
    #[must_use]
    pub fn with_origin(mut self, origin: impl Into<Point3<f64>>) -> Self {
        let origin = origin.into();
        self.placement = Some(Box::new((origin, self.scale())));
        self
    }

    /// Says that the system is in longitude and latitude, and how many degrees make one of its
    /// children's units along x and y. No other system has a scale.
    #[must_use]
    pub fn with_scale(mut self, scale: impl Into<Vector3<f64>>) -> Self {
        let scale = scale.into();
        self.placement = Some(Box::new((self.origin(), scale)));
        self
    }

    /// Where its children's origin lies in the system that it defines; at first 0.
    pub fn origin(&self) -> Point3<f64> {
        self.placement.as_ref().map_or(Point3::origin(), |it| it.0)
    }

    /// How many of that system's units make one of its children's; at first 1.
    pub fn scale(&self) -> Vector3<f64> {
        (self.placement.as_ref()).map_or(Vector3::repeat(1.0), |it| it.1)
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

    /// Whether its x and y are longitude and latitude: by its definition, or since it has a scale.
    #[doc(hidden)]
    pub fn is_in_degrees(&self) -> bool {
        let definition = self.definition.trim_start();
        let starts = ["GEOGCS", "GEOGCRS", "+proj=longlat", "+proj=latlong"];
        self.scale() != Vector3::repeat(1.0) || starts.iter().any(|it| definition.starts_with(it))
    }

    /// The planet, if there is one.
    #[doc(alias = "getEllipsoidModel")]
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        self.ellipsoid
    }
}
