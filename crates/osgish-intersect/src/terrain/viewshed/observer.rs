use nalgebra::Point2;

use crate::terrain::DEFAULT_EYE_METRES;
use crate::terrain::{Position, SightOptions, TerrainError};

/// The observer and the settings of a [viewshed](crate::terrain::Terrain::viewshed).
///
/// Heights are in the unit of z. The radius and the size of a cell are lengths on the ground, in the
/// unit of the scene's x and y, or in metres if those are degrees.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Lookout {
    place: Point2<f64>,
    z: Option<f64>,
    pub(super) height: Option<f64>,
    target_height: f64,
    radius: Option<f64>,
    cell: Option<f64>,
}

impl Lookout {
    /// An eye 2 m above the highest ground at a place, which looks at the ground as far as there is any.
    pub fn new(place: impl Into<Point2<f64>>) -> Self {
        Self {
            place: place.into(),
            z: None,
            height: None,
            target_height: 0.0,
            radius: None,
            cell: None,
        }
    }

    /// Puts the eye at this very z. With a [height](Self::with_height) too, it stands on the ground
    /// that [`heights`](crate::terrain::Terrain::heights) gives for this z, such as the road under a bridge.
    pub fn with_z(self, z: f64) -> Self {
        Self { z: Some(z), ..self }
    }

    /// Sets the eye's height above the ground.
    pub fn with_height(self, height: f64) -> Self {
        let height = Some(height);
        Self { height, ..self }
    }

    /// Sets the height above the ground of what is looked at in each cell.
    pub fn with_target_height(self, target_height: f64) -> Self {
        Self {
            target_height,
            ..self
        }
    }

    /// Leaves out the cells that are farther off than this.
    pub fn with_radius(self, radius: f64) -> Self {
        let radius = Some(radius);
        Self { radius, ..self }
    }

    /// Sets the size of a cell.
    pub fn with_cell_size(self, size: f64) -> Self {
        let cell = Some(size);
        Self { cell, ..self }
    }

    /// Where the observer stands, in the terrain's coordinates.
    pub fn place(&self) -> Point2<f64> {
        self.place
    }

    /// The z of the eye or of the ground under it, if that was set.
    pub fn z(&self) -> Option<f64> {
        self.z
    }

    /// The eye's height above the ground as it was set, or else the default's 2 metres.
    /// [`Viewshed::eye_height`](super::Viewshed::eye_height) gives the one that was used.
    pub fn height(&self) -> f64 {
        self.height.unwrap_or(DEFAULT_EYE_METRES)
    }

    /// The target's height above the ground.
    pub fn target_height(&self) -> f64 {
        self.target_height
    }

    /// How far it looks, if that was set.
    pub fn radius(&self) -> Option<f64> {
        self.radius
    }

    /// The size of a cell, if that was set.
    pub fn cell_size(&self) -> Option<f64> {
        self.cell
    }

    pub(super) fn position(&self) -> Position {
        match self.z {
            Some(z) => [self.place.x, self.place.y, z].into(),
            None => self.place.into(),
        }
    }

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        let heights = SightOptions::new().with_observer_height(self.height());
        heights.with_target_height(self.target_height).check()?;
        let refuse = |setting, range, value| TerrainError::OutOfRange {
            setting,
            range,
            value,
        };
        for (setting, length) in [("the radius", self.radius), ("a cell's size", self.cell)] {
            if let Some(value) = length.filter(|&length| !(length > 0.0 && length.is_finite())) {
                return Err(refuse(setting, "finite and positive", value));
            }
        }
        match self.z {
            Some(z) if !z.is_finite() => Err(refuse("the observer's z", "finite", z)),
            _ => Ok(()),
        }
    }
}
