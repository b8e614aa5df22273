//! The observer and the settings of a viewshed.

use nalgebra::Point2;

use crate::terrain::{DEFAULT_OBSERVER_HEIGHT_METRES, Position, SightOptions, TerrainError};

/// The observer and the settings of a [viewshed](crate::terrain::Terrain::viewshed).
///
/// A viewshed divides the ground into cells, and records which cells the observer can see.
///
/// Heights are in the unit of z. The radius and the cell size are horizontal lengths, in the unit
/// of the scene's x and y. If x and y are degrees, these lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[must_use]
#[doc(alias = "Observer")]
pub struct Lookout {
    xy: Point2<f64>,
    z: Option<f64>,
    pub(super) height: Option<f64>,
    #[cfg_attr(feature = "serde", serde(default))]
    target_height: f64,
    radius: Option<f64>,
    cell_size: Option<f64>,
}

impl Lookout {
    /// Creates an observer 2 m above the ground at a position. Where surfaces overlap, as at a
    /// bridge, the observer stands on the top one. By default, the target height is 0 and the
    /// radius is unlimited.
    pub fn new(xy: impl Into<Point2<f64>>) -> Self {
        Self {
            xy: xy.into(),
            z: None,
            height: None,
            target_height: 0.0,
            radius: None,
            cell_size: None,
        }
    }

    /// Sets the observer's z. Unless a height is set too, the eye is exactly at this z.
    ///
    /// If a [height](Self::with_height) is set too, z only chooses which surface the observer
    /// stands on, as it does in [`heights`](crate::terrain::Terrain::heights). For example, a z
    /// just under a bridge chooses the road below.
    pub fn with_z(self, z: f64) -> Self {
        Self { z: Some(z), ..self }
    }

    /// Sets the observer's height above the ground.
    pub fn with_height(self, height: f64) -> Self {
        let height = Some(height);
        Self { height, ..self }
    }

    /// Sets how far above the ground each cell's target is. The target is the point that the
    /// observer tries to see.
    pub fn with_target_height(self, target_height: f64) -> Self {
        Self {
            target_height,
            ..self
        }
    }

    /// Limits the viewshed to the cells within this distance of the observer.
    pub fn with_radius(self, radius: f64) -> Self {
        let radius = Some(radius);
        Self { radius, ..self }
    }

    /// Sets the side length of a cell. A viewshed of an elevation grid then uses square cells of
    /// this size instead of the grid's own cells.
    pub fn with_cell_size(self, size: f64) -> Self {
        let cell_size = Some(size);
        Self { cell_size, ..self }
    }

    /// Returns the observer's x and y, in the terrain's coordinates.
    pub fn place(&self) -> Point2<f64> {
        self.xy
    }

    /// Returns the z that was set with [`with_z`](Self::with_z), if any.
    pub fn z(&self) -> Option<f64> {
        self.z
    }

    /// Returns the observer's height above the ground, or the default of 2 metres if no height was
    /// set. [`Viewshed::eye_height`](super::Viewshed::eye_height) returns the height that a
    /// viewshed actually used.
    pub fn height(&self) -> f64 {
        self.height.unwrap_or(DEFAULT_OBSERVER_HEIGHT_METRES)
    }

    /// Returns the height of each cell's target above the ground.
    pub fn target_height(&self) -> f64 {
        self.target_height
    }

    /// Returns the radius, if it was set.
    pub fn radius(&self) -> Option<f64> {
        self.radius
    }

    /// Returns the cell size, if it was set.
    pub fn cell_size(&self) -> Option<f64> {
        self.cell_size
    }

    pub(super) fn position(&self) -> Position {
        match self.z {
            Some(z) => [self.xy.x, self.xy.y, z].into(),
            None => self.xy.into(),
        }
    }

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        let heights = SightOptions::new().with_observer_height(self.height());
        heights.with_target_height(self.target_height).check()?;
        let out_of_range = |setting, range, value| TerrainError::OutOfRange {
            setting,
            range,
            value,
        };
        for (setting, length) in [
            ("the radius", self.radius),
            ("a cell's size", self.cell_size),
        ] {
            if let Some(value) = length.filter(|&length| !(length > 0.0 && length.is_finite())) {
                return Err(out_of_range(setting, "finite and positive", value));
            }
        }
        match self.z {
            Some(z) if !z.is_finite() => Err(out_of_range("the observer's z", "finite", z)),
            _ => Ok(()),
        }
    }
}
