//! Lets moving objects push the walker, by replaying what has moved since the last time step.
//!
//! The replay runs from time 0, the last time step, to time 1, the present. It advances in *slices*
//! in which no surface moves past the capsule by more than a fraction of its radius. In each slice,
//! the platform carries the capsule, and the capsule is then moved out of whatever overlaps it
//! (`separation.rs`). No surface can reach the capsule's axis within a slice, so the capsule always
//! leaves on the side that it came from. If it cannot leave, it is crushed (`crush.rs`).

use nalgebra::{Point3, Vector3};
use osgish_core::internal::{Checkpoint, transform_point};

use super::Walker;
use super::separation::MAX_SEPARATION_RADII;
use crate::record::ProbeKind;
use crate::world::{Motion, MovingScene, Overlap, Route, SolidWorld};

/// The farthest that a surface may move past the capsule in one slice, in body radii.
const MAX_TRAVEL_RADII: f64 = 0.95 - MAX_SEPARATION_RADII;
/// A slice in which the capsule jams is halved until surfaces move by less than this many radii.
/// A wedge can therefore squeeze the capsule out at about twenty times its own speed.
const MIN_TRAVEL_RADII: f64 = 1.0 / 32.0;
/// The fraction of the greatest travel that the next slice aims for, so that it is seldom retried.
const TRAVEL_SAFETY_FACTOR: f64 = 0.9;
/// The maximum number of slices, including those that are retried. The longest push takes about a
/// third of them.
const MAX_SLICES: usize = 1 << 15;

/// The first distance around the capsule's route in which movers are found, in body radii.
const FIRST_MARGIN_RADII: f64 = 3.0;
/// The factor by which the margin grows whenever the capsule is about to be pushed beyond it.
const MARGIN_GROWTH: f64 = 3.0;

/// The height by which the capsule is lifted at a time to get over a step, in body radii.
const LIFT_INCREMENT_RADII: f64 = 0.125;
const MAX_LIFT_INCREMENTS: usize = 256;
/// The capsule can be pushed over an edge this many radii below the centre of its lower cap.
const ROLL_OVER_RADII: f64 = 1.0 / 16.0;

/// The state of a replay.
struct Replay<'a> {
    scene: MovingScene<'a>,
    /// The route along which the scene's movers were found.
    route: Route<'a>,
    /// The time that the replay has reached.
    time: f64,
    /// The sum of the pushes so far.
    push: Vector3<f64>,
    /// Whether an obstacle at rest has kept the platform from carrying the capsule.
    is_blocked: bool,
}

/// The reason why a slice failed.
enum Failure {
    /// A surface moved too far.
    TooLong,
    /// The capsule found no room. The overlap is the one that pressed on it.
    Jammed(Overlap),
}

impl Walker {
    /// Replays the scene's motion since a checkpoint. `carrier` is the motion of the platform.
    ///
    /// Returns whether an obstacle at rest has kept the platform from carrying the capsule. Returns
    /// `None`, and does nothing, if no mover has come near.
    pub(super) fn replay_motion(
        &mut self,
        since: &Checkpoint,
        carrier: Option<&Motion>,
        world: &dyn SolidWorld,
    ) -> Option<bool> {
        let query = world.scene_query()?;
        let route = self.route(0.0, carrier, FIRST_MARGIN_RADII * self.body.radius());
        let scene = MovingScene::along(&route, world, &query, since);
        if scene.is_still() {
            return None;
        }

        let mut replay = Replay {
            scene,
            route,
            time: 0.0,
            push: Vector3::zeros(),
            is_blocked: false,
        };
        self.run_slices(&mut replay, world);
        if replay.time < 1.0 {
            replay.is_blocked |= self.carry_until(1.0, &replay, world) > self.tolerances.distance;
        }

        if replay.push != Vector3::zeros() {
            self.record_probe(ProbeKind::Push, self.feet - replay.push, replay.push, None);
            // The eye smooths a rise as it does on a stair, unless the rise is higher than a stair
            // or the ground itself has deformed.
            let rise = replay.push.dot(&self.up);
            let foothold = self.foothold.as_ref();
            let risen = foothold.and_then(|(foothold, _)| foothold.deformed_point(query.scene()));
            if risen.is_none() && (0.0..self.max_step_height()).contains(&rise) {
                self.set_eye_offset(self.eye_offset - rise);
            }
        }
        Some(replay.is_blocked)
    }

    fn route<'a>(&self, start_time: f64, carrier: Option<&'a Motion>, margin: f64) -> Route<'a> {
        Route {
            start_time,
            capsule: self.capsule_at(self.feet),
            feet: self.feet,
            carrier,
            margin,
        }
    }

    /// Advances the replay to time 1, or until the capsule jams.
    fn run_slices(&mut self, replay: &mut Replay<'_>, world: &dyn SolidWorld) {
        let radius = self.body.radius();
        let mut duration = 1.0_f64;
        for _ in 0..MAX_SLICES {
            // Find the movers again before the capsule can meet one that has not been found.
            let Replay { route, time, .. } = replay;
            if (self.feet - route.feet_at(*time)).norm() + radius > route.margin {
                *route = self.route(*time, route.carrier, route.margin * MARGIN_GROWTH);
                replay.scene.reroute(&replay.route);
            }

            // The last two slices share the remaining time, so that neither is very short.
            let parts = replay.route.straight_parts(replay.scene.max_bend());
            duration = duration.min(1.0 / f64::from(parts));
            let time_left = 1.0 - replay.time;
            let end_time = if duration < time_left {
                replay.time + duration.min(time_left / 2.0)
            } else {
                1.0
            };
            duration = end_time - replay.time;

            let (travel, result) = self.run_slice(end_time, replay, world);
            let growth = TRAVEL_SAFETY_FACTOR * MAX_TRAVEL_RADII * radius / travel;
            match result {
                Ok(()) if end_time == 1.0 => return,
                Ok(()) | Err(Failure::TooLong) => duration *= growth.min(2.0),
                Err(Failure::Jammed(_)) if travel > MIN_TRAVEL_RADII * radius => duration /= 2.0,
                Err(Failure::Jammed(overlap)) => {
                    // An overlap from before the slice is not the work of a mover. The walker was
                    // placed in something, or something has appeared around it.
                    if self
                        .overlap_at(self.feet, replay.time, &replay.scene)
                        .is_none()
                    {
                        self.crush(replay.scene.crusher(&overlap, end_time));
                    }
                    return;
                }
            }
        }
        self.crush(None);
    }

    /// Advances the replay to `end_time`, or changes nothing if that fails. Also returns how far
    /// surfaces move past the capsule in that time.
    fn run_slice(
        &mut self,
        end_time: f64,
        replay: &mut Replay<'_>,
        world: &dyn SolidWorld,
    ) -> (f64, Result<(), Failure>) {
        let radius = self.body.radius();
        let start = self.feet;
        let shortfall = self.carry_until(end_time, replay, world);
        let carried = std::mem::replace(&mut self.feet, start);

        let times = [replay.time, end_time];
        let capsule = self.capsule_at(start);
        let travel = replay.scene.travel(capsule, carried - start, times);
        let travel = travel.max(shortfall);
        if travel > MAX_TRAVEL_RADII * radius {
            return (travel, Err(Failure::TooLong));
        }

        let mut separated = self.separate(carried, end_time, &replay.scene);
        if separated.is_err() && travel <= MIN_TRAVEL_RADII * radius {
            let over_step = self.separate_over_step(carried, end_time, replay);
            separated = over_step.map_or(separated, Ok);
        }
        let result = separated.map(|feet| {
            self.feet = feet;
            replay.time = end_time;
            replay.push += feet - carried;
            replay.is_blocked |= shortfall > self.tolerances.distance;
        });
        (travel, result.map_err(Failure::Jammed))
    }

    /// Carries the capsule with its platform from the replay's time to `end_time`. Returns the
    /// distance by which obstacles at rest kept it from following.
    fn carry_until(&mut self, end_time: f64, replay: &Replay<'_>, world: &dyn SolidWorld) -> f64 {
        let carrier = replay.route.carrier;
        let Some(carry) = carrier.and_then(|motion| motion.between(replay.time, end_time)) else {
            return 0.0;
        };
        let target = transform_point(&carry, self.feet);
        self.sweep_and_slide(ProbeKind::Ride, target - self.feet, world);
        (target - self.feet).norm()
    }

    /// Frees a jammed capsule by lifting it, in case one of the two things that it is caught
    /// between is low enough to step onto. Returns the new position of the feet.
    fn separate_over_step(
        &self,
        carried: Point3<f64>,
        end_time: f64,
        replay: &Replay<'_>,
    ) -> Option<Point3<f64>> {
        self.support?;
        let radius = self.body.radius();
        let max_lift = self.max_step_height() - (1.0 - ROLL_OVER_RADII) * radius;
        let mut lift = 0.0;
        for _ in 0..MAX_LIFT_INCREMENTS {
            if lift >= max_lift {
                break;
            }
            lift = max_lift.min(lift + LIFT_INCREMENT_RADII * radius);
            let offset = self.up * lift;
            if self
                .overlap_at(self.feet + offset, replay.time, &replay.scene)
                .is_some()
            {
                break;
            }
            if let Ok(feet) = self.separate(carried + offset, end_time, &replay.scene) {
                return Some(feet);
            }
        }
        None
    }
}
