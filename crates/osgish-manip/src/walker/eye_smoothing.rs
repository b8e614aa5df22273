//! The eye follows a slope exactly and a step smoothly. It never leaves the capsule.

use nalgebra::Vector3;

use super::Walker;
use crate::SolidWorld;

/// In this time the eye makes up all but 1/e of a step.
const EASING_SECONDS: f64 = 0.1;
/// The most that the eye trails above its place, going down. The rest keeps it off a ceiling.
const HIGHEST_OFFSET_RADII: f64 = 0.75;
/// A lag of less than this many radii is made up at once, so that the eye comes to a true rest.
const MIN_LAG_RADII: f64 = 1e-7;

impl Walker {
    /// `way` is what the feet have just done.
    pub(super) fn follow_with_the_eye(
        &mut self,
        way: Vector3<f64>,
        was_standing: bool,
        seconds: f64,
        world: &dyn SolidWorld,
    ) {
        let (rise, radius) = (way.dot(&self.up), self.body.radius());
        let (target, gradient) = self.survey(world).unwrap_or_default();
        let jolt = if was_standing && self.footing.is_some() {
            rise - gradient.dot(&way)
        } else {
            rise.max(0.0)
        };
        let lag = (self.eye_offset - jolt - target) * (-seconds / EASING_SECONDS).exp();
        let is_there = lag.abs() < MIN_LAG_RADII * radius;
        self.set_eye_offset(if is_there { target } else { target + lag });
    }

    pub(super) fn set_eye_offset(&mut self, offset: f64) {
        let (radius, height) = (self.body.radius(), self.body.height());
        self.eye_offset = offset.clamp(radius - height, HIGHEST_OFFSET_RADII * radius);
    }

    /// The offset that puts the eye at its height over the floor, and the floor's gradient.
    /// If the body stands squarely on that floor, this is its new safe place.
    fn survey(&mut self, world: &dyn SolidWorld) -> Option<(f64, Vector3<f64>)> {
        let upward = self.footing?.upward;
        let floor = self.find_floor(Vector3::zeros(), world)?;
        let depth = (self.feet - floor.point).dot(&self.up);
        // Anything deeper than this is a crack that it bridges.
        let to_tangent = self.height_over_tangent(upward);

        let ground = self.as_ground(floor.point, *floor.normal);
        if ground.is_some() && (depth - to_tangent).abs() < self.tolerances.tolerance {
            self.safe_place = Some(self.foothold());
        }
        let gradient = ground.map_or(Vector3::zeros(), |ground| ground.gradient);
        Some((-depth.min(to_tangent), gradient))
    }
}
