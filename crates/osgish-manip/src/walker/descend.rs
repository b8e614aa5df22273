//! The second half of a stride: down to the ground if that is near, and otherwise by gravity.

use nalgebra::{Point3, Vector3};

use super::contact::{ContactKind, Ground, Support};
use super::slide::Slide;
use super::{MoveRequest, Walker, level};
use crate::{ProbeKind, SolidWorld, SurfacePoint};

/// A push back that is less than this much of the weight has no direction to speak of.
const MIN_PUSH: f64 = 0.01;

impl Walker {
    pub(super) fn go_down(
        &mut self,
        start: Point3<f64>,
        wish: &MoveRequest,
        world: &dyn SolidWorld,
    ) {
        if self.footing.is_some() {
            self.snap_to_ground(start, wish, world);
        }
        if self.footing.is_none() {
            self.fall(wish, world);
        }
    }

    /// Steps down to what is within a step and a slope of where the stride began, if anything is.
    fn snap_to_ground(&mut self, start: Point3<f64>, wish: &MoveRequest, world: &dyn SolidWorld) {
        let (before, way) = (self.feet, self.feet - start);
        let (across, risen) = (level(way, self.up).norm(), way.dot(&self.up).max(0.0));
        let to_ground = self.ground().height_of(start, self.up).max(0.0);
        let down_a_slope = (across * self.tolerances.steepest).min(self.body.height());
        let down_a_step = risen + to_ground + self.highest_step();

        let (depth, slip) = (
            down_a_step + down_a_slope,
            across + self.tolerances.tolerance,
        );
        let found = self.descend(ProbeKind::Ground, depth, slip, wish, world);
        // More than a step takes a slope to show for it. Otherwise it is a ledge.
        let beyond = (before - self.feet).dot(&self.up) - down_a_step;
        self.footing = found.filter(|on| beyond <= 0.0 || on.upward * beyond.hypot(across) <= slip);
        if self.footing.is_none() {
            // It is left to gravity, from no higher than it began.
            self.feet = before;
            self.advance(ProbeKind::Ground, self.up * -risen, world);
        }
    }

    fn fall(&mut self, wish: &MoveRequest, world: &dyn SolidWorld) {
        // In an empty world there is nowhere to fall to, nor a depth at which to stop.
        if world.bounding_box().is_none() {
            return;
        }
        let gain = self.body.gravity() * wish.seconds;
        let depth = (self.fall_speed + gain / 2.0) * wish.seconds;
        self.footing = self.descend(ProbeKind::Fall, depth, f64::INFINITY, wish, world);
        self.fall_speed = match self.footing {
            Some(_) => 0.0,
            None => self.fall_speed + gain,
        };
    }

    /// Goes down until something holds it up, sliding off all else by at most `slip` to the side.
    fn descend(
        &mut self,
        kind: ProbeKind,
        depth: f64,
        slip: f64,
        wish: &MoveRequest,
        world: &dyn SolidWorld,
    ) -> Option<Support> {
        let (start, mut slide) = (
            self.feet,
            Slide::new(self.up * -depth, self.tolerances.tolerance),
        );
        loop {
            let hit = self.advance(kind, slide.rest()?, world)?;
            let (ground, push) = match self.support(&hit.surface, wish.velocity, world) {
                Some(ground) => (Some(ground), *hit.surface.normal),
                // Wedged between steep faces, it stands if their crease is gentle.
                None => {
                    slide.turn(&hit);
                    let slip = (slip - level(self.feet - start, self.up).norm()).max(0.0);
                    slide.share = slide.share.min(slip / level(slide.allowed, self.up).norm());
                    let push = (self.up + slide.allowed / depth).try_normalize(MIN_PUSH);
                    let push = push.filter(|_| slide.is_wedged()).unwrap_or_default();
                    let crease = self.as_ground(self.feet, push);
                    (crease.map(Ground::steepened), push)
                }
            };
            if let Some(ground) = ground {
                self.platform = hit.platform;
                let upward = push.dot(&self.up);
                return Some(Support { ground, upward });
            }
        }
    }

    /// The ground to measure steps from, if a touch holds the body up.
    fn support(
        &mut self,
        touch: &SurfacePoint,
        velocity: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<Ground> {
        let ground = match self.classify_contact(touch, world) {
            ContactKind::Ground(ground) => ground,
            ContactKind::Bump => self.ground(),
            ContactKind::Wall => return None,
        };
        // It does not hang by the side of its foot over a drop, unless it is climbing on.
        let is_firm = self.is_walkable(*touch.normal) || velocity.dot(&touch.normal) < 0.0;
        // The second look is for treads with gaps between them.
        let mut looks = [0.0, 0.5 * self.body.radius()].into_iter();
        let outward = level(*touch.normal, self.up);
        (is_firm || looks.any(|far| self.find_floor(outward * far, world).is_some()))
            .then_some(ground)
    }

    /// The surface under the feet or `aside` from them, if it is near enough to step down to.
    pub(super) fn find_floor(
        &mut self,
        aside: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        let radius = self.body.radius();
        let depth = radius + self.body.step_height() + radius / self.tolerances.least_upward;
        let start = self.feet + aside + self.up * radius;
        self.look_down(ProbeKind::Height, start, depth, world)
    }
}
