//! Places the unit square of a terrain layer in the scene.

use nalgebra::{Matrix4, Point3};
use osgish_core::{Ellipsoid, Geodetic};

/// The map from a layer's unit square and a height to a position.
#[derive(PartialEq)]
pub(crate) struct Locator {
    matrix: Matrix4<f64>,
    inverse: Option<Matrix4<f64>>,
    /// If there is one, the matrix gives longitude, latitude and height on it.
    planet: Option<Ellipsoid>,
}

impl Locator {
    pub(super) fn new(matrix: Matrix4<f64>, planet: Option<Ellipsoid>) -> Self {
        Self {
            matrix,
            inverse: matrix.try_inverse(),
            planet,
        }
    }

    pub(super) fn is_mirrored(&self) -> bool {
        self.matrix.m11 * self.matrix.m22 < 0.0
    }

    pub(super) fn position(&self, [x, y]: [f64; 2], height: f64) -> Point3<f64> {
        let point = self.matrix.transform_point(&Point3::new(x, y, height));
        self.planet.map_or(point, |planet| {
            planet.point_at(Geodetic {
                longitude: point.x,
                latitude: point.y,
                height: point.z,
            })
        })
    }

    /// Converts a point of this unit square to that of another locator, if that has an inverse.
    pub(super) fn convert(&self, [x, y]: [f64; 2], other: &Self) -> Option<[f64; 2]> {
        if self == other {
            return Some([x, y]);
        }
        // Between locators of one kind this stays in their coordinates, so no longitude wraps.
        let point = match (self.planet, other.planet) {
            (None, Some(planet)) => {
                let place = planet.place_of(self.position([x, y], 0.0));
                Point3::new(place.longitude, place.latitude, place.height)
            }
            (Some(_), None) => self.position([x, y], 0.0),
            _ => self.matrix.transform_point(&Point3::new(x, y, 0.0)),
        };
        Some(other.inverse?.transform_point(&point).xy().into())
    }
}
