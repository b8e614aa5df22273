//! True lengths on the ground, in a world whose x and y may be stretched and whose z may have
//! another unit.

use std::sync::Arc;

use nalgebra::{Matrix2, Matrix3x2, Point2, Unit, Vector2, Vector3};
use osgish_core::{BoundingBox, Geodetic};

use super::coordinates::{Globe, MapFrame, Plumb};
use super::georeference::Georeference;
use crate::crs::{CrsKind, Projection, is_earth};

/// A map whose scale is true to within this fraction, such as UTM, is measured as it is.
const MAX_SCALE_ERROR: f64 = 0.01;

/// The coefficient of refraction for light in the Earth's air, as in `gdal_viewshed`.
const DEFAULT_REFRACTION: f64 = 1.0 / 7.0;

/// The steps of the central differences that give a map's scale, each about 100 m.
const STEP_METRES: f64 = 100.0;
const STEP_DEGREES: f64 = 1e-3;

/// Measures a world. Level distances are in *ground units*: the unit of x and y, or metres for degrees.
#[derive(Clone, Debug)]
pub(super) struct Metric {
    /// The length in metres of a ground unit.
    linear_unit: f64,
    /// The length in metres of a unit of z.
    pub(super) height_unit: f64,
    /// `None` if the world's x and y are true lengths.
    distortion: Option<Distortion>,
    planet: Option<Planet>,
}

/// The mapping from a flat world that is not true to scale back to its ellipsoid.
#[derive(Clone, Debug)]
struct Distortion {
    frame: MapFrame,
    /// `None` if the map is in degrees.
    projection: Option<Arc<dyn Projection>>,
    globe: Globe,
    /// The step of a central difference, in map units.
    step: f64,
}

#[derive(Clone, Copy, Debug)]
struct Planet {
    /// The semi-major axis, in metres.
    radius: f64,
    /// Whether the scene's triangles leave out the planet's curvature, as those of a map do.
    is_flattened: bool,
}

impl Metric {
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

    /// Looks at the centre, the corners and the middles of the sides.
    fn is_true_to_scale(&self, bounds: &BoundingBox) -> bool {
        let sides = [-1.0, 0.0, 1.0];
        let offsets = sides.map(|x| sides.map(|y| Vector2::new(x, y)));
        offsets.as_flattened().iter().all(|offset| {
            let place = bounds.center().xy() + bounds.half_size().xy().component_mul(offset);
            let scales = self.stretch(place).symmetric_eigenvalues();
            scales.add_scalar(-1.0).amax() <= MAX_SCALE_ERROR
        })
    }

    pub(super) fn is_distorted(&self) -> bool {
        self.distortion.is_some()
    }

    /// Returns the level distance between two vertical lines, in ground units. On a distorted map it
    /// is the distance on the ellipsoid.
    #[inline]
    pub(super) fn distance(&self, from: &Plumb, to: &Plumb) -> f64 {
        let Some(distortion) = &self.distortion else {
            return from.distance_to(to);
        };
        let from_on_globe = distortion.on_globe(from.foot.xy());
        let metres = from_on_globe.distance_to(&distortion.on_globe(to.foot.xy()));
        if metres.is_finite() {
            metres / self.linear_unit
        } else {
            // A place beyond the edge of the projection has only its distance on the map.
            from.distance_to(to)
        }
    }

    /// Returns the symmetric matrix that takes a short step in the world's x and y to its size on
    /// the ground. It is the square root of the map's metric tensor, and so turns nothing.
    pub(super) fn stretch(&self, place: Point2<f64>) -> Matrix2<f64> {
        let Some(distortion) = &self.distortion else {
            return Matrix2::identity();
        };
        let derivative = |axis: usize| {
            let step = distortion.step / distortion.frame.scale[axis];
            let offset = Vector2::ith(axis, step);
            let ahead = distortion.on_globe(place + offset).foot;
            let behind = distortion.on_globe(place - offset).foot;
            (ahead - behind) / (2.0 * step * self.linear_unit)
        };
        let jacobian = Matrix3x2::from_columns(&[derivative(0), derivative(1)]);
        let tensor = jacobian.tr_mul(&jacobian);
        let area = tensor.determinant().sqrt();
        // A pole, and a place that is off the map, have no scale.
        if !area.is_normal() {
            return Matrix2::identity();
        }
        (tensor + Matrix2::identity() * area) / (tensor.trace() + 2.0 * area).sqrt()
    }

    /// Returns the normal that a surface would have if all its lengths were true and in one unit.
    pub(super) fn true_normal(
        &self,
        place: Point2<f64>,
        world_normal: Unit<Vector3<f64>>,
    ) -> Unit<Vector3<f64>> {
        if !self.is_distorted() && self.linear_unit == self.height_unit {
            return world_normal;
        }
        let inverse = self.stretch(place).try_inverse().unwrap_or_default();
        let level = inverse * world_normal.xy() / self.linear_unit;
        Unit::try_new(level.push(world_normal.z / self.height_unit), 0.0).unwrap_or(world_normal)
    }

    /// Converts ground units to metres.
    pub(super) fn to_metres(&self, distance: f64) -> f64 {
        distance * self.linear_unit
    }

    /// Returns the planet's usual coefficient of refraction, or `None` if the scene is on no planet.
    pub(super) fn default_refraction(&self) -> Option<f64> {
        let has_air = is_earth(self.planet?.radius);
        Some(if has_air { DEFAULT_REFRACTION } else { 0.0 })
    }

    /// Returns how far the middle of a sight line lies below the straight line between its ends, in
    /// units of z. `distance` is the level distance between the ends.
    ///
    /// Ground at a distance `d` from the eye is `(1 - K) d² / 2R` lower than on the map. Lowering
    /// the line by as much instead turns it into a parabola, and leaves the scene as it is.
    pub(super) fn sag(&self, distance: f64, refraction: f64) -> f64 {
        let Some(planet) = self.planet else {
            return 0.0;
        };
        let coefficient = f64::from(u8::from(planet.is_flattened)) - refraction;
        let metres = self.to_metres(distance);
        coefficient * metres * metres / (8.0 * planet.radius) / self.height_unit
    }
}

impl Distortion {
    fn on_globe(&self, world: Point2<f64>) -> Plumb {
        let mut place = self.frame.to_map(world.coords.push(0.0).into()).xy();
        if let Some(projection) = &self.projection {
            place = projection.unproject_on_own_datum(place);
        }
        self.globe.plumb(Geodetic {
            latitude: place.y.to_radians(),
            longitude: place.x.to_radians(),
            height: 0.0,
        })
    }
}
