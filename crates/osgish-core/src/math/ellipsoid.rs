use nalgebra::{Point3, Unit, Vector3};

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
        let is_sound = [equator_radius, polar_radius]
            .iter()
            .all(|r| r.is_finite() && *r > 0.0);
        is_sound.then_some(Self {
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

    /// The normal of the surface below `point`.
    #[doc(alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        let (a, b) = (self.equator_radius, self.polar_radius);
        let from_axis = point.x.hypot(point.y);
        if from_axis == 0.0 {
            return if point.z < 0.0 {
                -Vector3::z_axis()
            } else {
                Vector3::z_axis()
            };
        }
        // One round of Bowring's method.
        let (sin, cos) = (point.z * a).atan2(from_axis * b).sin_cos();
        let focus_squared = a * a - b * b;
        let rise = point.z + focus_squared / b * sin.powi(3);
        let latitude = rise.atan2((from_axis - focus_squared / a * cos.powi(3)).abs());
        let outward = point.coords.xy() / from_axis * latitude.cos();
        Unit::new_normalize(outward.push(latitude.sin()))
    }
}
