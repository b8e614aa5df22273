use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{ToLocal, move_point};

use super::{Walker, level};
use crate::{Platform, ProbeKind, SolidWorld};

/// It keeps up with its platform for so long into a fall, or a hop in a train would leave it behind.
const AIRBORNE_SECONDS: f64 = 1.0;

/// A place where the body has stood, which moves with what it stood on.
#[derive(Clone, Debug)]
pub(super) struct Foothold {
    feet: Point3<f64>,
    platform: Option<Platform>,
}

impl Foothold {
    pub(super) fn feet_now(&self, world: &dyn SolidWorld) -> Point3<f64> {
        (self.platform.as_ref())
            .and_then(|platform| carry(self.feet, platform, world))
            .map_or(self.feet, |(feet, _)| feet)
    }
}

impl Walker {
    pub(super) fn foothold(&self) -> Foothold {
        let (feet, platform) = (self.feet, self.platform.clone());
        Foothold { feet, platform }
    }

    /// Follows its platform, as far as the things that have stayed behind allow.
    pub(super) fn ride(&mut self, world: &dyn SolidWorld) {
        if self.fall_speed > self.body.gravity() * AIRBORNE_SECONDS {
            self.platform = None;
        }
        let start = self.feet;
        let Some((feet, now)) = (self.platform.as_ref()).and_then(|on| carry(start, on, world))
        else {
            return;
        };
        self.slide(ProbeKind::Ride, feet - start, world);
        match &mut self.footing {
            Some(footing) => footing.ground.point += self.feet - start,
            // Otherwise it would be dragged up a bank.
            None if (feet - self.feet).norm() > self.gauge.tolerance => self.platform = None,
            None => {}
        }
        if let Some(platform) = &mut self.platform {
            let then = std::mem::replace(&mut platform.matrix, now);
            self.turn_with(&then, &now, world);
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

/// If a platform has moved: where that has taken a point, and its matrix now.
fn carry(
    point: Point3<f64>,
    then: &Platform,
    world: &dyn SolidWorld,
) -> Option<(Point3<f64>, Matrix4<f64>)> {
    let now = world
        .platform_matrix(then)
        .filter(|now| *now != then.matrix)?;
    // What has been flattened is no longer there.
    let to_local = ToLocal::new(&now).and(ToLocal::new(&then.matrix))?;
    Some((move_point(&now, to_local.point(point)), now))
}
