use nalgebra::{Matrix3, Point3};
use osgish_core::internal::{ToLocal, move_point};

use super::Walker;
use crate::{Platform, ProbeKind, SolidWorld};

/// A place where the body has stood, which moves with what it stood on.
#[derive(Clone, Debug)]
pub(super) struct Foothold {
    pub(super) feet: Point3<f64>,
    pub(super) platform: Option<Platform>,
}

impl Foothold {
    pub(super) fn feet_now(&self, world: &dyn SolidWorld) -> Point3<f64> {
        self.carried(world).map_or(self.feet, |(feet, _)| feet)
    }

    /// If the platform has moved: where that has taken the place, and how it has turned it.
    fn carried(&self, world: &dyn SolidWorld) -> Option<(Point3<f64>, Matrix3<f64>)> {
        let then = self.platform.as_ref()?;
        let now = world
            .platform_matrix(then)
            .filter(|now| *now != then.matrix)?;
        // What has been flattened is no longer there.
        let to_local = ToLocal::new(&now).and(ToLocal::new(&then.matrix))?;
        let turn = now.fixed_view::<3, 3>(0, 0) * to_local.linear;
        Some((move_point(&now, to_local.point(self.feet)), turn))
    }
}

impl Walker {
    /// Follows its platform, as far as the things that have stayed behind allow.
    pub(super) fn ride(&mut self, world: &dyn SolidWorld) {
        let Some((feet, turn)) = (self.footing.as_ref()).and_then(|on| on.foothold.carried(world))
        else {
            return;
        };
        let start = self.feet;
        self.slide(ProbeKind::Ride, feet - start, world);
        if let Some(footing) = &mut self.footing {
            footing.ground.point += self.feet - start;
        }
        self.forward = (turn * self.forward).normalize();
        self.stand_upright(world);
    }
}
