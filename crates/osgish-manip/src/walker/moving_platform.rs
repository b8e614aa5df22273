//! Carries and turns the walker with the moving platform that it stands on, while other moving
//! objects push it (`push.rs`).

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{Checkpoint, InverseAffine, transform_point};

use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::{Platform, SolidWorld};

/// The time for which a falling walker keeps following the platform that it left. Without this, a
/// hop off a table in a train would leave the walker behind.
const MAX_AIRBORNE_RIDE_SECONDS: f64 = 1.0;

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

/// The motion of the walker's platform since the last time step.
struct Ride {
    /// The position to which the platform has taken the feet, if nothing was in the way.
    target: Point3<f64>,
    old_matrix: Matrix4<f64>,
    /// The platform as it is now.
    platform: Platform,
}

impl Walker {
    /// Returns an anchor at the walker's current position.
    pub(super) fn anchor(&self) -> PlatformAnchor {
        PlatformAnchor {
            feet: self.feet,
            platform: self.platform.clone(),
        }
    }

    /// Moves the walker as the world's motion since the last time step demands. The walker follows
    /// its platform, unless obstacles block it, and is pushed by what runs into it.
    pub(super) fn follow_world(&mut self, world: &dyn SolidWorld) {
        if self.fall_speed > self.body.gravity() * MAX_AIRBORNE_RIDE_SECONDS {
            self.platform = None;
        }
        let since = self.renew_checkpoint(world).filter(|_| !self.is_held());
        let start = self.feet;

        let ride = self.plan_ride(world);
        let is_blocked = match &ride {
            Some(ride) => self.ride_to(ride.target, since.as_ref(), world),
            None => since.and_then(|since| self.replay_motion(&since, None, world)) == Some(true),
        };
        if let Some(support) = &mut self.support
            && self.feet != start
        {
            support.ground.point += self.feet - start;
        }

        let Some(ride) = ride else {
            return;
        };
        // An airborne walker that hits something lets go of the platform. This matters on a slope
        // that is too steep to stand on, where the walker counts as airborne. If it did not let go,
        // a conveyor belt would keep dragging it up the slope. A crushed walker lets go too, since
        // a lift that has pressed it against a ceiling is no longer under its feet.
        if is_blocked && (self.support.is_none() || self.is_held()) {
            self.platform = None;
            return;
        }
        self.turn_with_platform(&ride.old_matrix, &ride.platform.matrix, world);
        self.platform = Some(ride.platform);
    }

    /// Notes the present state of the world's scene, and returns the state that was noted before.
    pub(super) fn renew_checkpoint(&mut self, world: &dyn SolidWorld) -> Option<Checkpoint> {
        let checkpoint = world.scene_query().map(|query| query.scene().checkpoint());
        std::mem::replace(&mut self.checkpoint, checkpoint)
    }

    /// Returns where the platform has taken the feet, or `None` if no platform has moved them.
    fn plan_ride(&mut self, world: &dyn SolidWorld) -> Option<Ride> {
        let old_platform = self.platform.as_ref()?;
        let old_matrix = old_platform.matrix;
        let platform = world.current_platform(old_platform)?;
        if old_matrix == platform.matrix {
            // The platform is at rest. Store the new snapshot anyway, because it also records the
            // current point in the scene's edit history. The next time step counts an obstacle as
            // moving if it has moved since that point.
            self.platform = Some(platform);
            return None;
        }
        Some(Ride {
            target: carry(self.feet, &old_matrix, &platform.matrix)?,
            old_matrix,
            platform,
        })
    }

    /// Carries the feet toward `target`, and returns whether an obstacle was in the way. Moving
    /// objects push the capsule only if there is a checkpoint to replay their motion from.
    fn ride_to(
        &mut self,
        target: Point3<f64>,
        since: Option<&Checkpoint>,
        world: &dyn SolidWorld,
    ) -> bool {
        if let Some(query) = world.scene_query()
            && let Some(platform) = &self.platform
        {
            if platform.has_teleported(query.scene()) {
                self.feet = target;
                return false;
            }
            if let Some(since) = since
                && let Some(motion) = platform.motion(query.scene(), since)
                && let Some(is_blocked) = self.replay_motion(since, Some(&motion), world)
            {
                return is_blocked;
            }
        }

        // Sweep to the target, colliding only with obstacles at rest.
        self.sweep_and_slide(ProbeKind::Ride, target - self.feet, world);
        (target - self.feet).norm() > self.tolerances.distance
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
