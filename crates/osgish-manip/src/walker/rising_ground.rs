//! Lifts the walker with ground whose vertices have been raised.
//!
//! Ground that deforms pushes the capsule up (`push.rs`), but ground that jumps to a new shape,
//! such as a rebuilt height field, does not. If it has risen above the capsule, it does not even
//! overlap it. So the walker remembers the point of the triangle that it stands on.

use osgish_core::NodeRef;

use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::SolidWorld;

/// A foothold that is farther than this many radii to one side is no longer under the walker. Its
/// drawable may have been given an unrelated mesh.
const MAX_FOOTHOLD_DISTANCE_RADII: f64 = 2.0;

impl Walker {
    /// Lifts the capsule by as much as the ground under it has risen by deforming.
    pub(super) fn follow_rising_ground(&mut self, world: &dyn SolidWorld) {
        let Some((foothold, old_height)) = self.foothold.take() else {
            return;
        };
        let Some(query) = world.scene_query() else {
            return;
        };
        let Some(point) = foothold.deformed_point(query.scene()) else {
            return;
        };
        let rise = (point - self.feet).dot(&self.up) - old_height;
        let distance = horizontal(point - self.feet, self.up).norm();
        let is_underfoot = distance <= MAX_FOOTHOLD_DISTANCE_RADII * self.body.radius();
        if self.is_held() || !is_underfoot || rise <= self.tolerances.distance {
            return;
        }

        let is_other = |node: NodeRef<'_>| node.id() != foothold.drawable() && query.admits(node);
        let others = query.clone().with_filter(&is_other);
        let start = self.feet;
        self.sweep_and_slide(ProbeKind::Push, self.up * rise, &others);
        if let Some(support) = &mut self.support {
            support.ground.point += self.feet - start;
        }
        if (self.feet - start).dot(&self.up) < rise - self.body.radius() {
            self.crush(None);
        }
    }
}
