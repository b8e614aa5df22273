//! Carries and turns the walker with the moving platform that it stands on.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, transform_point};

use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::{Platform, SolidWorld};

/// The time for which a falling walker keeps following the platform that it left. Without this, a
/// hop off a table in a train would leave the walker behind.
const MAX_AIRBORNE_RIDE_SECONDS: f64 = 1.0;

/// The maximum number of times that moving obstacles can push the walker in one time step. Six are
/// enough when a floor and the walls of a corner all push at once.
const MAX_PUSHES: usize = 6;

/// A saved position of the walker's feet. If the walker stood on a platform, the position moves
/// with that platform.
#[derive(Clone, Debug)]
pub(super) struct PlatformAnchor {
    /// The position in world space when the anchor was made.
    feet: Point3<f64>,
    platform: Option<Platform>,
}

impl PlatformAnchor {
    /// Returns the anchor's position in world space, given where its platform is now.
    pub(super) fn current_position(&self, world: &dyn SolidWorld) -> Point3<f64> {
        if let Some(platform) = &self.platform
            && let Some(new_matrix) = world.platform_matrix(platform)
            && let Some(feet) = carry(self.feet, &platform.matrix, &new_matrix)
        {
            feet
        } else {
            self.feet
        }
    }
}

impl Walker {
    /// Returns an anchor at the walker's current position.
    pub(super) fn anchor(&self) -> PlatformAnchor {
        PlatformAnchor {
            feet: self.feet,
            platform: self.platform.clone(),
        }
    }

    /// Moves and turns the walker to follow its platform's motion since the last time step.
    /// Obstacles that did not move with the platform still block the walker.
    pub(super) fn ride_platform(&mut self, world: &dyn SolidWorld) {
        if self.fall_speed > self.body.gravity() * MAX_AIRBORNE_RIDE_SECONDS {
            self.platform = None;
        }

        // Find where the platform has taken the feet.
        let Some(old_platform) = &self.platform else {
            return;
        };
        let Some(new_platform) = world.current_platform(old_platform) else {
            return;
        };
        let old_matrix = old_platform.matrix;
        let start = self.feet;
        let Some(target) = carry(start, &old_matrix, &new_platform.matrix) else {
            if old_matrix == new_platform.matrix {
                // The platform is at rest. Store `new_platform` anyway, because it also records the
                // current point in the scene's edit history. The next time step counts an obstacle
                // as moving if it has moved since that point.
                self.platform = Some(new_platform);
            }
            return;
        };

        // Sweep to the target, colliding only with obstacles at rest. Then handle the moving ones.
        self.sweep_and_slide(ProbeKind::Ride, target - start, world);
        self.resolve_moving_obstacles(start, world);

        match &mut self.support {
            Some(support) => support.ground.point += self.feet - start,
            // An airborne walker that hits something lets go of the platform. This matters on a
            // slope that is too steep to stand on, where the walker counts as airborne. If it did
            // not let go, a conveyor belt would keep dragging it up the slope.
            None if (target - self.feet).norm() > self.tolerances.distance => {
                self.platform = None;
                return;
            }
            None => {}
        }

        self.turn_with_platform(&old_matrix, &new_platform.matrix, world);
        self.platform = Some(new_platform);
    }

    /// Pushes the capsule back from the moving obstacles that it has run into since its feet were
    /// at `start`.
    fn resolve_moving_obstacles(&mut self, start: Point3<f64>, world: &dyn SolidWorld) {
        for _ in 0..MAX_PUSHES {
            let Some(platform) = &self.platform else {
                return;
            };
            let capsule = self.capsule_at(self.feet);
            match world.push_from_movers(platform, capsule, self.feet - start) {
                Some(push) if push.norm().is_finite() => {
                    self.sweep_and_slide(ProbeKind::Ride, push, world);
                }
                _ => return,
            }
        }
    }

    /// Turns the walker so that its heading keeps the same angle to one of the platform's axes.
    ///
    /// The obvious alternative is to apply the platform's whole rotation and then stand upright
    /// again. On a deck that only rocks, that would slowly turn the walker round.
    fn turn_with_platform(
        &mut self,
        old_matrix: &Matrix4<f64>,
        new_matrix: &Matrix4<f64>,
        world: &dyn SolidWorld,
    ) {
        // Measure the heading from a roughly horizontal axis of the platform. Find the most
        // vertical axis, and take the next one in the cycle x, y, z. For example, take x if z is
        // vertical.
        let axis = |matrix: &Matrix4<f64>, index| matrix.column(index).xyz().normalize();
        let upward_parts = Vector3::from_fn(|index, _| axis(old_matrix, index).dot(&self.up));
        let reference_index = (upward_parts.iamax() + 1) % 3;

        let old_reference = horizontal(axis(old_matrix, reference_index), self.up);
        let sin = old_reference.cross(&self.forward).dot(&self.up);
        let cos = old_reference.dot(&self.forward);

        self.align_with_up(world);
        self.set_heading(horizontal(axis(new_matrix, reference_index), self.up));
        self.turn(sin.atan2(cos));
    }
}

/// Returns the new position of a point on a platform after the platform's matrix has changed.
///
/// Returns `None` if the matrix has not changed, or if either matrix is singular.
fn carry(
    point: Point3<f64>,
    old_matrix: &Matrix4<f64>,
    new_matrix: &Matrix4<f64>,
) -> Option<Point3<f64>> {
    if new_matrix == old_matrix {
        return None;
    }
    // A platform that has been scaled to zero along an axis carries nothing.
    InverseAffine::new(new_matrix)?;
    let local_point = InverseAffine::new(old_matrix)?.point(point);
    Some(transform_point(new_matrix, local_point))
}
