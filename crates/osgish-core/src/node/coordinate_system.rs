use nalgebra::{Point3, Vector3};

use super::NodeBehavior;
use crate::math::Ellipsoid;

/// A group that may put its children on a planet. It moves nothing.
///
/// As the root of a scene, its ellipsoid says which way is up. In the system that it
/// defines, a point below it has the coordinates `origin + scale * point`, axis by axis.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "CoordinateSystemNode")]
pub struct CoordinateSystem {
    ellipsoid: Option<Ellipsoid>,
    format: String,
    definition: String,
    /// Boxed, to keep every node small.
    placement: Box<Placement>,
}

#[derive(Clone, Debug, PartialEq)]
struct Placement {
    origin: Point3<f64>,
    scale: Vector3<f64>,
    height_unit: Option<f64>,
}

impl Default for Placement {
    fn default() -> Self {
        Self {
            origin: Point3::origin(),
            scale: Vector3::repeat(1.0),
            height_unit: None,
        }
    }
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

    /// Sets the coordinate reference system, in a format such as `WKT`, `PROJ4` or `EPSG`.
    ///
    /// Terrain queries take their projection, their units and the planet's curvature from it.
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
        self.placement.origin = origin.into();
        self
    }

    /// Says that the system is in longitude and latitude, and how many degrees make one of its
    /// children's units along x and y. No other system has a scale.
    #[must_use]
    pub fn with_scale(mut self, scale: impl Into<Vector3<f64>>) -> Self {
        self.placement.scale = scale.into();
        self
    }

    /// Sets the length in metres of one unit of z. It overrides the unit in the definition.
    #[must_use]
    pub fn with_height_unit(mut self, metres: f64) -> Self {
        self.placement.height_unit = Some(metres);
        self
    }

    /// Where its children's origin lies in the system that it defines; at first 0.
    pub fn origin(&self) -> Point3<f64> {
        self.placement.origin
    }

    /// How many of that system's units make one of its children's; at first 1.
    pub fn scale(&self) -> Vector3<f64> {
        self.placement.scale
    }

    /// The length in metres of one unit of z, if that was set apart from the definition.
    pub fn height_unit(&self) -> Option<f64> {
        self.placement.height_unit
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

impl NodeBehavior for CoordinateSystem {}
