//! Maps a terrain layer's unit square to scene coordinates.

use nalgebra::{Matrix4, Point3};
use osgish_core::{Ellipsoid, Geodetic};

/// An `osgTerrain::Locator`. It converts layer coordinates and a height to a position in the scene.
/// *Layer coordinates* run from 0 to 1 across a layer.
#[derive(PartialEq)]
pub(crate) struct Locator {
    matrix: Matrix4<f64>,
    inverse: Option<Matrix4<f64>>,
    /// Set only for a geocentric locator. The matrix then gives a longitude, latitude and height on
    /// this ellipsoid. In any other locator, the matrix gives the position directly.
    ellipsoid: Option<Ellipsoid>,
}

impl Locator {
    pub(super) fn new(matrix: Matrix4<f64>, ellipsoid: Option<Ellipsoid>) -> Self {
        Self {
            matrix,
            inverse: matrix.try_inverse(),
            ellipsoid,
        }
    }

    /// Returns whether the locator reverses exactly one of the two horizontal axes.
    pub(super) fn is_mirrored(&self) -> bool {
        self.matrix.m11 * self.matrix.m22 < 0.0
    }

    /// Converts layer coordinates and a height to a position in the scene.
    pub(super) fn position(&self, [x, y]: [f64; 2], height: f64) -> Point3<f64> {
        let point = self.matrix.transform_point(&Point3::new(x, y, height));
        let Some(ellipsoid) = self.ellipsoid else {
            return point;
        };
        ellipsoid.point_at(Geodetic {
            longitude: point.x,
            latitude: point.y,
            height: point.z,
        })
    }

    /// Converts this locator's layer coordinates to those of `target`. Returns `None` if the
    /// locators differ and the matrix of `target` is singular.
    pub(super) fn convert_to(&self, target: &Self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        if self == target {
            return Some([x, y]);
        }
        let point = match (self.ellipsoid, target.ellipsoid) {
            (None, Some(ellipsoid)) => {
                let geodetic = ellipsoid.place_of(self.position([x, y], 0.0));
                Point3::new(geodetic.longitude, geodetic.latitude, geodetic.height)
            }
            (Some(_), None) => self.position([x, y], 0.0),
            // If both locators are geocentric, stay in longitude and latitude. Converting to a
            // position in the scene and back could change the longitude by a whole turn.
            _ => self.matrix.transform_point(&Point3::new(x, y, 0.0)),
        };
        Some(target.inverse?.transform_point(&point).xy().into())
    }
}
