use std::f64::consts::FRAC_PI_2;

use nalgebra::{Matrix3, Matrix4, Point3, Unit, Vector2, Vector3};

/// The shape of a planet, centred on the origin with its poles along z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "EllipsoidModel")]
pub struct Ellipsoid {
    equator_radius: f64,
    polar_radius: f64,
}

impl Ellipsoid {
    /// The Earth, in metres, to the digits that OSG uses.
    pub const WGS84: Self = Self {
        equator_radius: 6_378_137.0,
        polar_radius: 6_356_752.314_2,
    };

    /// `None` unless both radii are positive and finite.
    pub fn new(equator_radius: f64, polar_radius: f64) -> Option<Self> {
        let is_valid = [equator_radius, polar_radius]
            .iter()
            .all(|r| r.is_finite() && *r > 0.0);
        is_valid.then_some(Self {
            equator_radius,
            polar_radius,
        })
    }

    /// The radius at the equator.
    #[doc(alias = "getRadiusEquator")]
    pub fn equator_radius(&self) -> f64 {
        self.equator_radius
    }

    /// The radius at the poles.
    #[doc(alias = "getRadiusPolar")]
    pub fn polar_radius(&self) -> f64 {
        self.polar_radius
    }

    /// The point at a place.
    #[doc(alias = "convertLatLongHeightToXYZ")]
    pub fn point_at(&self, place: Geodetic) -> Point3<f64> {
        let (up, to_axis) = (place.up(), self.prime_vertical_radius(place.latitude));
        let to_equator = to_axis * (self.polar_radius / self.equator_radius).powi(2);
        let lengths = Vector3::new(to_axis, to_axis, to_equator).add_scalar(place.height);
        up.component_mul(&lengths).into()
    }

    /// The place of a point, by one round of Bowring's method as in OSG.
    #[doc(alias = "convertXYZToLatLongHeight")]
    pub fn place_of(&self, point: Point3<f64>) -> Geodetic {
        let (a, b) = (self.equator_radius, self.polar_radius);
        let from_axis = point.x.hypot(point.y);
        let (latitude, longitude) = if from_axis == 0.0 {
            (FRAC_PI_2.copysign(point.z + 0.0), 0.0)
        } else {
            let (sin, cos) = (point.z * a).atan2(from_axis * b).sin_cos();
            let focus_squared = a * a - b * b;
            let rise = point.z + focus_squared / b * sin.powi(3);
            let run = (from_axis - focus_squared / a * cos.powi(3)).abs();
            (rise.atan2(run), point.y.atan2(point.x))
        };
        // Unlike OSG's quotient by the cosine, this keeps its digits near the poles.
        let along_up = from_axis * latitude.cos() + point.z * latitude.sin();
        Geodetic {
            latitude,
            longitude,
            height: along_up - a * a / self.prime_vertical_radius(latitude),
        }
    }

    /// The normal of the surface below `point`.
    #[doc(alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Unit::new_unchecked(self.place_of(point).up())
    }

    /// The matrix that stands a model at a place, with x to the east, y to the north and z up.
    #[doc(alias = "computeLocalToWorldTransformFromLatLongHeight")]
    pub fn frame_at(&self, place: Geodetic) -> Matrix4<f64> {
        let (sin, cos) = place.longitude.sin_cos();
        let (east, up) = (Vector3::new(-sin, cos, 0.0), place.up());
        let turn = Matrix3::from_columns(&[east, up.cross(&east), up]);
        (turn.to_homogeneous()).append_translation(&self.point_at(place).coords)
    }

    /// The lengths of a degree of longitude and of latitude.
    #[doc(hidden)]
    pub fn degree_lengths(&self, latitude: f64) -> Vector2<f64> {
        let (a, b) = (self.equator_radius, self.polar_radius);
        let (sin, cos) = latitude.sin_cos();
        let weight = (a * cos).hypot(b * sin);
        // The radius of the parallel, and that of the meridian's curvature.
        Vector2::new(a * a * cos / weight, (a * b).powi(2) / weight.powi(3)).map(f64::to_radians)
    }

    /// From the surface to the polar axis.
    fn prime_vertical_radius(&self, latitude: f64) -> f64 {
        let (a, b) = (self.equator_radius, self.polar_radius);
        a * a / (a * latitude.cos()).hypot(b * latitude.sin())
    }
}

/// A place on or above an [`Ellipsoid`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "LatLongHeight")]
pub struct Geodetic {
    /// North of the equator, in radians.
    pub latitude: f64,
    /// East of the x axis, in radians.
    pub longitude: f64,
    /// Above the surface.
    pub height: f64,
}

impl Geodetic {
    #[doc(hidden)]
    pub fn up(&self) -> Vector3<f64> {
        // The cosine of a right angle should be zero to the bit.
        let outward = (FRAC_PI_2 - self.latitude.abs()).sin();
        let (sin, cos) = self.longitude.sin_cos();
        Vector3::new(outward * cos, outward * sin, self.latitude.sin())
    }
}
