//! Smooths the height of the eye, so that stairs do not jolt the view.
//!
//! The eye follows a slope exactly. When the feet rise or drop suddenly, the eye stays behind and
//! then catches up by exponential decay. The eye never leaves the walker's capsule.
//!
//! The *eye offset* is the eye's height above the centre of the capsule's upper cap. A *substep* is
//! one of the short intervals into which the walker divides each update.

use nalgebra::Vector3;

use super::Walker;
use super::support::Support;
use crate::world::SolidWorld;

/// The time constant of the decay: the time in which the eye's lag shrinks by a factor of e.
const SMOOTHING_SECONDS: f64 = 0.1;
/// The maximum eye offset, in body radii. The remaining quarter of a radius, between the eye and
/// the top of the capsule, keeps the eye away from a ceiling.
const MAX_EYE_OFFSET_RADII: f64 = 0.75;
/// The minimum lag, in body radii. A smaller lag is removed at once, so that the eye comes fully to
/// rest.
const MIN_LAG_RADII: f64 = 1e-7;

/// The properties of the floor that affect the eye. The default value means that there is no floor.
#[derive(Default)]
struct FloorSample {
    /// The eye offset that puts the eye exactly `Body::height` above the floor.
    target_offset: f64,
    /// The floor's gradient, or zero if the floor is too steep to walk on.
    gradient: Vector3<f64>,
}

impl Walker {
    /// Updates the eye after a substep that moved the feet by `displacement`. `start_support` is
    /// the contact that held the walker up before the substep, if there was one.
    pub(super) fn smooth_eye(
        &mut self,
        displacement: Vector3<f64>,
        start_support: Option<Support>,
        seconds: f64,
        world: &dyn SolidWorld,
    ) {
        let rise = displacement.dot(&self.up);
        let floor = self.sample_floor(world).unwrap_or_default();

        // The jolt is the vertical motion that needs smoothing. On the ground, it is any rise or
        // drop beyond that of the floor's slope. In the air only a rise is smoothed, so the eye
        // keeps up with a fall.
        let jolt = if start_support.is_some() && self.support.is_some() {
            rise - floor.gradient.dot(&displacement)
        } else {
            rise.max(0.0)
        };

        let decay = (-seconds / SMOOTHING_SECONDS).exp();
        let lag = (self.eye_offset - jolt - floor.target_offset) * decay;
        if lag.abs() < MIN_LAG_RADII * self.body.radius() {
            self.set_eye_offset(floor.target_offset);
        } else {
            self.set_eye_offset(floor.target_offset + lag);
        }
    }

    /// Sets the eye's offset, clamped so that the eye stays inside the capsule.
    pub(super) fn set_eye_offset(&mut self, offset: f64) {
        let radius = self.body.radius();
        let min_offset = radius - self.body.height();
        self.eye_offset = offset.clamp(min_offset, MAX_EYE_OFFSET_RADII * radius);
    }

    /// Casts a ray down at the floor under the walker. Returns `None` if the walker is in the air.
    ///
    /// This also updates the respawn point, to which the walker returns after falling out of the
    /// world. It does so only if the walker rests squarely on the floor, not on an edge.
    fn sample_floor(&mut self, world: &dyn SolidWorld) -> Option<FloorSample> {
        let support = self.support?;
        let floor = self.find_floor(Vector3::zeros(), world)?;
        let gap = (self.feet - floor.point).dot(&self.up);
        let expected_gap = self.gap_above_slope(support.normal_up);

        let ground = self.walkable_plane(floor.point, *floor.normal);
        if ground.is_some() && (gap - expected_gap).abs() < self.tolerances.distance {
            self.respawn_point = Some(self.anchor());
        }

        Some(FloorSample {
            // On a slope, the capsule's rounded bottom holds the feet (the capsule's lowest point)
            // `expected_gap` above the floor, so the eye is lowered by that much. A larger gap
            // means that the capsule is bridging a crack. The eye is then lowered no further,
            // because it must not dip into the crack.
            target_offset: -gap.min(expected_gap),
            gradient: ground.map_or(Vector3::zeros(), |ground| ground.gradient),
        })
    }
}
