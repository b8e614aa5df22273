use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, transform_point};

use super::{Walker, level};
use crate::{Platform, ProbeKind, SolidWorld};

/// It keeps up with its platform for so long into a fall, or a hop in a train would leave it behind.
const AIRBORNE_SECONDS: f64 = 1.0;

/// Moving things push it at most this often in a step, which covers a floor and a corner.
const MAX_PUSHES: usize = 6;

/// A place where the body has stood, which moves with what it stood on.
#[derive(Clone, Debug)]
pub(super) struct PlatformAnchor {
    feet: Point3<f64>,
    platform: Option<Platform>,
}

impl PlatformAnchor {
    pub(super) fn feet_now(&self, world: &dyn SolidWorld) -> Point3<f64> {
        (self.platform.as_ref())
            .and_then(|platform| {
                carry(
                    self.feet,
                    &platform.matrix,
                    &world.platform_matrix(platform)?,
                )
            })
            .unwrap_or(self.feet)
    }
}

impl Walker {
    pub(super) fn foothold(&self) -> PlatformAnchor {
        let (feet, platform) = (self.feet, self.platform.clone());
        PlatformAnchor { feet, platform }
    }

    /// Follows its platform, as far as the things that have stayed behind allow.
    pub(super) fn ride(&mut self, world: &dyn SolidWorld) {
        if self.fall_speed > self.body.gravity() * AIRBORNE_SECONDS {
            self.platform = None;
        }
        let Some(platform) = &self.platform else {
            return;
        };
        let Some(now) = world.platform_now(platform) else {
            return;
        };
        let then = platform.matrix;
        let start = self.feet;
        let Some(feet) = carry(start, &then, &now.matrix) else {
            if then == now.matrix {
                self.platform = Some(now);
            }
            return;
        };
        self.slide(ProbeKind::Ride, feet - start, world);
        self.yield_to_movers(start, world);
        match &mut self.footing {
            Some(footing) => footing.ground.point += self.feet - start,
            // Otherwise it would be dragged up a bank.
            None if (feet - self.feet).norm() > self.tolerances.tolerance => {
                self.platform = None;
                return;
            }
            None => {}
        }
        self.turn_with(&then, &now.matrix, world);
        self.platform = Some(now);
    }

    /// Backs out of the moving things that it has run into since its feet were at `start`.
    fn yield_to_movers(&mut self, start: Point3<f64>, world: &dyn SolidWorld) {
        for _ in 0..MAX_PUSHES {
            let push = self.platform.as_ref().and_then(|platform| {
                world.push_from_movers(platform, self.capsule_at(self.feet), self.feet - start)
            });
            match push {
                Some(push) if push.norm().is_finite() => self.slide(ProbeKind::Ride, push, world),
                _ => return,
            }
        }
    }

    /// Keeps its heading from one of the platform's own axes. To be tilted and set upright again at
    /// every frame would turn it slowly round on a deck that only rocks.
    fn turn_with(&mut self, then: &Matrix4<f64>, now: &Matrix4<f64>, world: &dyn SolidWorld) {
        let axis = |matrix: &Matrix4<f64>, index| matrix.column(index).xyz().normalize();
        let mast = Vector3::from_fn(|index, _| axis(then, index).dot(&self.up)).iamax();
        let bow = |matrix, up| level(axis(matrix, (mast + 1) % 3), up);

        let ahead = bow(then, self.up);
        let heading = (ahead.cross(&self.forward).dot(&self.up)).atan2(ahead.dot(&self.forward));
        self.stand_upright(world);
        self.face(bow(now, self.up));
        self.turn(heading);
    }
}

/// Returns where a platform has taken a point, if its matrix has changed.
fn carry(point: Point3<f64>, then: &Matrix4<f64>, now: &Matrix4<f64>) -> Option<Point3<f64>> {
    if now == then {
        return None;
    }
    // What has been flattened is no longer there.
    let to_local = InverseAffine::new(now).and(InverseAffine::new(then))?;
    Some(transform_point(now, to_local.point(point)))
}
