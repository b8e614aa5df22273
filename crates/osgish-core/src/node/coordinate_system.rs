//! The coordinate system node, which georeferences its children.

use nalgebra::{Point3, Vector3};

use super::NodeBehavior;
use crate::math::Ellipsoid;

/// A group that georeferences its children without transforming them.
///
/// The node can hold an ellipsoid and a coordinate reference system (CRS). An ellipsoid makes the
/// node a [globe](crate::Scene::globe), which defines the up direction. To convert a point from the
/// children's coordinates to CRS coordinates, compute `origin + scale * point` for each axis.
///
/// ```
/// # use osgish_core::{CoordinateSystem, Scene};
/// let utm = CoordinateSystem::new()
///     .with_definition("EPSG", "EPSG:32633")
///     .with_origin([500_000.0, 5_400_000.0, 0.0]);
/// let scene = Scene::with_root(utm);
/// assert_eq!(scene.root_node().coordinate_system().map(|system| system.format()), Some("EPSG"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "CoordinateSystemNode")]
pub struct CoordinateSystem {
    ellipsoid: Option<Ellipsoid>,
    format: String,
    definition: String,
    /// Boxed, to keep every node small.
    placement: Box<Placement>,
}

/// The mapping from the children's coordinates to CRS coordinates.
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
    /// Creates a coordinate system for a flat world in which z is up.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the planet's ellipsoid, which makes the children's coordinates geocentric.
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
    /// Terrain queries read this definition to find the map projection, the units of measurement
    /// and the planet's curvature.
    #[doc(alias = "setFormat", alias = "setCoordinateSystem")]
    #[must_use]
    pub fn with_definition(self, format: impl Into<String>, definition: impl Into<String>) -> Self {
        Self {
            format: format.into(),
            definition: definition.into(),
            ..self
        }
    }

    /// Sets the CRS coordinates of the children's origin.
    #[doc(alias = "SRSOrigin")]
    #[must_use]
    pub fn with_origin(mut self, origin: impl Into<Point3<f64>>) -> Self {
        self.placement.origin = origin.into();
        self
    }

    /// Sets the scale factors that convert the children's coordinates to the degrees of a CRS.
    /// `scale.x` is degrees of longitude per unit, and `scale.y` is degrees of latitude per unit.
    ///
    /// A scale other than 1 makes the CRS geographic (longitude and latitude), whatever its
    /// definition says. For any other kind of CRS, leave the scale at 1.
    #[must_use]
    pub fn with_scale(mut self, scale: impl Into<Vector3<f64>>) -> Self {
        self.placement.scale = scale.into();
        self
    }

    /// Sets the length in metres of one unit of z, overriding the unit in the CRS definition.
    #[must_use]
    pub fn with_height_unit(mut self, metres: f64) -> Self {
        self.placement.height_unit = Some(metres);
        self
    }

    /// Returns the CRS coordinates of the children's origin. The default is zero.
    pub fn origin(&self) -> Point3<f64> {
        self.placement.origin
    }

    /// Returns the number of CRS units in one unit of the children's coordinates. The default is 1.
    pub fn scale(&self) -> Vector3<f64> {
        self.placement.scale
    }

    /// Returns the length in metres of one unit of z, if
    /// [`with_height_unit`](Self::with_height_unit) has set it.
    pub fn height_unit(&self) -> Option<f64> {
        self.placement.height_unit
    }

    /// Returns the format of the CRS definition, or an empty string if there is no definition.
    #[doc(alias = "getFormat")]
    pub fn format(&self) -> &str {
        &self.format
    }

    /// Returns the CRS definition, or an empty string if there is none.
    #[doc(alias = "getCoordinateSystem")]
    pub fn definition(&self) -> &str {
        &self.definition
    }

    /// Returns the planet's ellipsoid, if one has been set.
    #[doc(alias = "getEllipsoidModel")]
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        self.ellipsoid
    }
}

impl NodeBehavior for CoordinateSystem {}
