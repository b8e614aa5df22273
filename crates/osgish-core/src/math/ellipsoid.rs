//! Conversions between geodetic coordinates and Earth-centred, Earth-fixed (ECEF) coordinates.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Matrix3, Matrix4, Point3, Unit, Vector2, Vector3};

/// The reference ellipsoid of a planet, centred on the origin with its poles on the z axis.
///
/// ```
/// # use osgish_core::{Ellipsoid, Geodetic, Point3};
/// let on_equator = Geodetic { latitude: 0.0, longitude: 0.0, height: 100.0 };
/// let point = Ellipsoid::WGS84.point_at(on_equator);
/// assert!((point - Point3::new(6_378_237.0, 0.0, 0.0)).norm() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "serialize::Fields"))]
#[doc(alias = "EllipsoidModel")]
pub struct Ellipsoid {
    equator_radius: f64,
    polar_radius: f64,
}

impl Ellipsoid {
    /// The Earth's WGS 84 ellipsoid in metres, with the same digits as in OSG.
    pub const WGS84: Self = Self {
        equator_radius: 6_378_137.0,
        polar_radius: 6_356_752.314_2,
    };

    /// Creates an ellipsoid. Returns `None` unless both radii are positive and finite.
    pub fn new(equator_radius: f64, polar_radius: f64) -> Option<Self> {
        let is_valid = [equator_radius, polar_radius]
            .iter()
            .all(|radius| radius.is_finite() && *radius > 0.0);
        is_valid.then_some(Self {
            equator_radius,
            polar_radius,
        })
    }

    /// Returns the radius at the equator.
    #[doc(alias = "getRadiusEquator")]
    pub fn equator_radius(&self) -> f64 {
        self.equator_radius
    }

    /// Returns the radius at the poles.
    #[doc(alias = "getRadiusPolar")]
    pub fn polar_radius(&self) -> f64 {
        self.polar_radius
    }

    /// Converts geodetic coordinates to an Earth-centred, Earth-fixed (ECEF) point.
    #[doc(
        alias = "convertLatLongHeightToXYZ",
        alias = "ECEF",
        alias = "geodetic"
    )]
    pub fn point_at(&self, place: Geodetic) -> Point3<f64> {
        let up = place.up();

        // Follow the normal inward from the surface. These are the distances at which it meets the
        // polar axis and the plane of the equator.
        let to_axis = self.prime_vertical_radius(place.latitude);
        let to_equator = to_axis * (self.polar_radius / self.equator_radius).powi(2);
        let lengths = Vector3::new(to_axis, to_axis, to_equator).add_scalar(place.height);
        up.component_mul(&lengths).into()
    }

    /// Converts an Earth-centred, Earth-fixed (ECEF) point to geodetic coordinates.
    ///
    /// As in OSG, this uses one iteration of Bowring's method.
    #[doc(
        alias = "convertXYZToLatLongHeight",
        alias = "ECEF",
        alias = "geodetic"
    )]
    pub fn place_of(&self, point: Point3<f64>) -> Geodetic {
        let a = self.equator_radius;
        let b = self.polar_radius;
        let from_axis = point.x.hypot(point.y);
        let (latitude, longitude) = if from_axis == 0.0 {
            // Adding 0 turns −0 into +0, so that the planet's centre maps to the north pole.
            (FRAC_PI_2.copysign(point.z + 0.0), 0.0)
        } else {
            let (sin, cos) = (point.z * a).atan2(from_axis * b).sin_cos();
            let focus_squared = a * a - b * b;
            let rise = point.z + focus_squared / b * sin.powi(3);
            let run = (from_axis - focus_squared / a * cos.powi(3)).abs();
            (rise.atan2(run), point.y.atan2(point.x))
        };

        // OSG's formula for the height divides by the cosine of the latitude. The formula below
        // does not, so it stays accurate near the poles.
        let along_up = from_axis * latitude.cos() + point.z * latitude.sin();
        Geodetic {
            latitude,
            longitude,
            height: along_up - a * a / self.prime_vertical_radius(latitude),
        }
    }

    /// Returns the up direction at `point`, which is the normal of the surface below it.
    #[doc(alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Unit::new_unchecked(self.place_of(point).up())
    }

    /// Returns the local east-north-up (ENU) frame at a geodetic position, as a local-to-world
    /// matrix. In that frame, x is east, y is north and z is up.
    #[doc(alias = "computeLocalToWorldTransformFromLatLongHeight", alias = "ENU")]
    pub fn frame_at(&self, place: Geodetic) -> Matrix4<f64> {
        let (sin, cos) = place.longitude.sin_cos();
        let east = Vector3::new(-sin, cos, 0.0);
        let up = place.up();
        let rotation = Matrix3::from_columns(&[east, up.cross(&east), up]);
        rotation
            .to_homogeneous()
            .append_translation(&self.point_at(place).coords)
    }

    /// Returns the lengths of one degree of longitude (x) and one degree of latitude (y), measured
    /// on the surface at the given latitude. `latitude` is in radians.
    #[doc(hidden)]
    pub fn degree_lengths(&self, latitude: f64) -> Vector2<f64> {
        let a = self.equator_radius;
        let b = self.polar_radius;
        let (sin, cos) = latitude.sin_cos();
        let weight = (a * cos).hypot(b * sin);
        let parallel_radius = a * a * cos / weight;
        let meridian_radius = (a * b).powi(2) / weight.powi(3);
        Vector2::new(parallel_radius, meridian_radius).map(f64::to_radians)
    }

    /// Returns the distance along the normal from the surface to the polar axis.
    fn prime_vertical_radius(&self, latitude: f64) -> f64 {
        let a = self.equator_radius;
        let b = self.polar_radius;
        a * a / (a * latitude.cos()).hypot(b * latitude.sin())
    }
}

/// A position given as latitude, longitude and height on an [`Ellipsoid`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "LatLongHeight")]
pub struct Geodetic {
    /// The angle north of the equator, in radians.
    pub latitude: f64,
    /// The angle east of the x axis, in radians.
    pub longitude: f64,
    /// The height above the ellipsoid's surface.
    pub height: f64,
}

impl Geodetic {
    /// Returns the ellipsoid's unit normal at this position.
    #[doc(hidden)]
    pub fn up(&self) -> Vector3<f64> {
        // This is the cosine of the latitude, written so that it is exactly zero at the poles.
        let outward = (FRAC_PI_2 - self.latitude.abs()).sin();
        let (sin, cos) = self.longitude.sin_cos();
        Vector3::new(outward * cos, outward * sin, self.latitude.sin())
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use serde::Deserialize;

    use super::Ellipsoid;

    /// An ellipsoid that has not been validated.
    #[derive(Deserialize)]
    pub(super) struct Fields {
        equator_radius: f64,
        polar_radius: f64,
    }

    impl TryFrom<Fields> for Ellipsoid {
        type Error = &'static str;

        fn try_from(fields: Fields) -> Result<Self, Self::Error> {
            Self::new(fields.equator_radius, fields.polar_radius)
                .ok_or("an ellipsoid's radii must be positive and finite")
        }
    }
}
