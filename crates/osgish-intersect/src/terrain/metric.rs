//! Measures true lengths on the ground. They can differ from lengths in world space, because the
//! scene may be a map whose projection distorts x and y, and z may have a unit of its own.

use std::sync::Arc;

use nalgebra::{Matrix2, Matrix3x2, Point2, Unit, Vector2, Vector3};
use osgish_core::{BoundingBox, Geodetic};

use super::coordinates::{Globe, MapFrame, VerticalLine};
use super::georeference::Georeference;
use crate::crs::{CrsKind, Projection, is_earth};

/// The largest relative scale error that is ignored. Maps within this limit, such as UTM maps, are
/// treated as true to scale.
const MAX_SCALE_ERROR: f64 = 0.01;

/// The refraction coefficient of visible light in the Earth's atmosphere, as in `gdal_viewshed`.
const DEFAULT_REFRACTION: f64 = 1.0 / 7.0;

/// The step size for estimating a projected map's scale by central differences.
const STEP_METRES: f64 = 100.0;
/// The same step for a map in degrees. It is about 100 m.
const STEP_DEGREES: f64 = 1e-3;

/// Converts lengths in world space to lengths on the ground.
///
/// Horizontal distances are in *ground units*: the unit of x and y, or metres if x and y are
/// degrees.
#[derive(Clone, Debug)]
pub(super) struct GroundMetric {
    /// The length in metres of a ground unit.
    linear_unit: f64,
    /// The length in metres of a unit of z.
    pub(super) height_unit: f64,
    /// The map's distortion, or `None` if the world's x and y are true lengths.
    distortion: Option<Distortion>,
    planet: Option<Planet>,
}

/// The conversion from world space to the ellipsoid (the inverse projection), for a map that is not
/// true to scale.
#[derive(Clone, Debug)]
struct Distortion {
    frame: MapFrame,
    /// The projection, or `None` if the map is in degrees.
    projection: Option<Arc<dyn Projection>>,
    globe: Globe,
    /// The step of a central difference, in map units.
    step: f64,
}

#[derive(Clone, Copy, Debug)]
struct Planet {
    /// The semi-major axis, in metres.
    radius: f64,
    /// Whether the scene's geometry omits the planet's curvature, as a map does.
    is_flattened: bool,
}

impl GroundMetric {
    pub(super) fn new(georeference: &Georeference, bounds: Option<BoundingBox>) -> Self {
        let Georeference { crs, frame, .. } = georeference;
        let distortion = |projection, step| Distortion {
            frame: *frame,
            projection,
            globe: Globe::centered(crs.ellipsoid),
            step,
        };
        let planet = |is_flattened| Planet {
            radius: crs.ellipsoid.equator_radius(),
            is_flattened,
        };
        let mut metric = Self {
            linear_unit: crs.linear_unit,
            height_unit: georeference.height_unit,
            distortion: None,
            planet: match crs.kind {
                CrsKind::Local | CrsKind::GeographicInOtherUnit => None,
                CrsKind::Geographic | CrsKind::Projected => Some(planet(true)),
                CrsKind::Topocentric(_) | CrsKind::Geocentric => Some(planet(false)),
            },
        };
        match (crs.kind, &crs.projection) {
            (CrsKind::Geographic, _) => metric.distortion = Some(distortion(None, STEP_DEGREES)),
            (CrsKind::Projected, Ok(Some(projection))) => {
                let step = STEP_METRES / crs.linear_unit;
                metric.distortion = Some(distortion(Some(projection.clone()), step));
                if bounds.is_none_or(|bounds| metric.is_true_to_scale(&bounds)) {
                    metric.distortion = None;
                }
            }
            _ => {}
        }
        metric
    }

    /// Returns whether the scale error is negligible at nine points of an AABB: its centre, its
    /// corners and the midpoints of its sides.
    pub(super) fn is_true_to_scale(&self, bounds: &BoundingBox) -> bool {
        let sides = [-1.0, 0.0, 1.0];
        let offsets = sides.map(|x| sides.map(|y| Vector2::new(x, y)));
        offsets.as_flattened().iter().all(|offset| {
            let xy = bounds.center().xy() + bounds.half_size().xy().component_mul(offset);
            let scales = self.local_scale(xy).symmetric_eigenvalues();
            scales.add_scalar(-1.0).amax() <= MAX_SCALE_ERROR
        })
    }

    pub(super) fn is_distorted(&self) -> bool {
        self.distortion.is_some()
    }

    /// Returns the horizontal distance between two vertical lines, in ground units. On a distorted
    /// map, the distance is measured on the ellipsoid.
    #[inline]
    pub(super) fn distance(&self, from: &VerticalLine, to: &VerticalLine) -> f64 {
        let Some(distortion) = &self.distortion else {
            return from.distance_to(to);
        };
        let from_on_globe = distortion.on_globe(from.foot.xy());
        let metres = from_on_globe.distance_to(&distortion.on_globe(to.foot.xy()));
        if metres.is_finite() {
            metres / self.linear_unit
        } else {
            // A point outside the projection's domain is not on the ellipsoid, so use the distance
            // on the map.
            from.distance_to(to)
        }
    }

    /// Returns the map's local scale: a matrix that converts a short step in the world's x and y to
    /// a step on the ground.
    ///
    /// The matrix is the symmetric square root of the map's metric tensor, so it contains no
    /// rotation.
    pub(super) fn local_scale(&self, xy: Point2<f64>) -> Matrix2<f64> {
        let Some(distortion) = &self.distortion else {
            return Matrix2::identity();
        };
        let derivative = |axis: usize| {
            let step = distortion.step / distortion.frame.scale[axis];
            let offset = Vector2::ith(axis, step);
            let ahead = distortion.on_globe(xy + offset).foot;
            let behind = distortion.on_globe(xy - offset).foot;
            (ahead - behind) / (2.0 * step * self.linear_unit)
        };
        let jacobian = Matrix3x2::from_columns(&[derivative(0), derivative(1)]);
        let tensor = jacobian.tr_mul(&jacobian);
        let area = tensor.determinant().sqrt();
        // The scale is undefined at a pole, and at a point that is off the map.
        if !area.is_normal() {
            return Matrix2::identity();
        }
        // This is the closed form of the square root of a 2×2 matrix.
        (tensor + Matrix2::identity() * area) / (tensor.trace() + 2.0 * area).sqrt()
    }

    /// Returns the normal that a surface would have if the map were true to scale, and x, y and z
    /// had the same unit.
    pub(super) fn true_normal(
        &self,
        xy: Point2<f64>,
        world_normal: Unit<Vector3<f64>>,
    ) -> Unit<Vector3<f64>> {
        if !self.is_distorted() && self.linear_unit == self.height_unit {
            return world_normal;
        }
        let inverse = self.local_scale(xy).try_inverse().unwrap_or_default();
        let horizontal = inverse * world_normal.xy() / self.linear_unit;
        Unit::try_new(horizontal.push(world_normal.z / self.height_unit), 0.0)
            .unwrap_or(world_normal)
    }

    /// Converts ground units to metres.
    pub(super) fn to_metres(&self, distance: f64) -> f64 {
        distance * self.linear_unit
    }

    /// Returns the planet's default refraction coefficient, or `None` if the scene is not on a
    /// planet.
    pub(super) fn default_refraction(&self) -> Option<f64> {
        let is_on_earth = is_earth(self.planet?.radius);
        Some(if is_on_earth { DEFAULT_REFRACTION } else { 0.0 })
    }

    /// Returns how far a sight line sags: the drop of its midpoint below the straight line between
    /// its endpoints, in the unit of z. `distance` is the horizontal distance between the
    /// endpoints, and `refraction` is the refraction coefficient `K`.
    ///
    /// Curvature and refraction lower the ground at a distance `d` from the observer by
    /// `(1 - K) d² / 2R`, where `R` is the planet's radius. Instead of lowering the ground, the
    /// query bends the sight line into a parabola, which has the same effect. If the scene's
    /// geometry is already curved, only refraction remains, and `1 - K` becomes `-K`.
    pub(super) fn sag(&self, distance: f64, refraction: f64) -> f64 {
        let Some(planet) = self.planet else {
            return 0.0;
        };
        let curvature = if planet.is_flattened { 1.0 } else { 0.0 };
        let coefficient = curvature - refraction;
        let metres = self.to_metres(distance);
        coefficient * metres * metres / (8.0 * planet.radius) / self.height_unit
    }
}

impl Distortion {
    /// Returns the vertical line on the ellipsoid that corresponds to a world x and y.
    fn on_globe(&self, world: Point2<f64>) -> VerticalLine {
        let mut xy = self.frame.to_map(world.coords.push(0.0).into()).xy();
        if let Some(projection) = &self.projection {
            xy = projection.unproject_on_own_datum(xy);
        }
        self.globe.vertical_line(Geodetic {
            latitude: xy.y.to_radians(),
            longitude: xy.x.to_radians(),
            height: 0.0,
        })
    }
}
