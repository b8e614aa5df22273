//! The heights of a sight line's observer and target.

use crate::terrain::TerrainError;

/// The heights of the observer and the target above the ground, for
/// [`Terrain::sights_with`](crate::terrain::Terrain::sights_with). Both use the same unit as the
/// scene's z coordinates.
///
/// If an endpoint's height is set, it is measured from the ground that
/// [`heights`](crate::terrain::Terrain::heights) finds for that endpoint. The endpoint's z then
/// only selects the surface, such as the road under a bridge.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[must_use]
pub struct SightOptions {
    observer_height: Option<f64>,
    target_height: Option<f64>,
}

impl SightOptions {
    /// Returns options with neither height set.
    ///
    /// With these options, an endpoint that has a z coordinate stays at that z. An observer without
    /// a z is placed 2 m above the ground, and a target without a z is placed on the ground.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the start of each line this far above the ground.
    pub fn with_observer_height(mut self, height: f64) -> Self {
        self.observer_height = Some(height);
        self
    }

    /// Puts the end of each line this far above the ground.
    pub fn with_target_height(mut self, height: f64) -> Self {
        self.target_height = Some(height);
        self
    }

    /// Returns the observer's height, if it was set.
    pub fn observer_height(&self) -> Option<f64> {
        self.observer_height
    }

    /// Returns the target's height, if it was set.
    pub fn target_height(&self) -> Option<f64> {
        self.target_height
    }

    pub(in crate::terrain) fn check(&self) -> Result<(), TerrainError> {
        let heights = [
            ("the observer's height", self.observer_height),
            ("the target's height", self.target_height),
        ];
        for (setting, height) in heights {
            if let Some(value) = height.filter(|height| !(0.0..f64::INFINITY).contains(height)) {
                return Err(TerrainError::OutOfRange {
                    setting,
                    range: "finite and not negative",
                    value,
                });
            }
        }
        Ok(())
    }
}
