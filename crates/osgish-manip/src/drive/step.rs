//! One step of the drive: OSG's `calcMovement`, in nine numbered parts.
//!
//! ```text
//!    eye ●────────● ahead ────┤ buffer      6. forward probe
//!                 │
//!                 │ 5 heights               7. ground probe
//!                 ● below
//!                 ┊
//!                 ┊ 2 model radii           8. fall probe
//! ```
//!
//! The names `lv`, `up`, `sv`, `fp`, `dp`, `ip` and `np` of the listing, OSG 2.4's `DriveManipulator.cpp`,
//! are `forward`, `up`, `right`, `ahead`, `below`, `point` and `normal` here. `docs/drive.md` goes through it.

use nalgebra::{Point3, UnitQuaternion, Vector3};
use osgish_intersect::LineSegment;

use super::DriveManipulator;
use crate::pose::flip_toward;
use crate::{CollisionWorld, Event, ProbeKind, SurfacePoint};

/// Travel no longer than this is standing still.
const MIN_TRAVEL: f64 = 1e-8;
const GROUND_PROBE_HEIGHTS: f64 = 5.0;
const FALL_PROBE_MODEL_SCALES: f64 = 2.0;

/// The directions that a step works with.
struct Axes {
    forward: Vector3<f64>,
    /// The body's up, which leans with the ground.
    up: Vector3<f64>,
    /// The world's up, which does not.
    local_up: Vector3<f64>,
}

impl DriveManipulator {
    pub(super) fn step(&mut self, old: &Event, new: &Event, world: &dyn CollisionWorld) {
        self.last_step.clear();
        let dt = (new.time() - old.time()).max(0.0);

        // 1. Speed.
        self.speed = self
            .controls
            .speed(self.speed, &self.tuning(), old, new, dt);

        // 2. Remember the axes. OSG moves along those from before the turn, so the path lags a step.
        let axes = Axes {
            forward: self.forward(),
            up: self.up(),
            local_up: *world.up_at(self.eye),
        };

        // 3. Pitch.
        self.pitch = self.controls.pitch(self.pitch, new, dt);

        // 4. Turn, even when standing still.
        self.turn(axes.up * self.controls.yaw(new, dt));

        // 5. A camera that stands still probes nothing, and so never falls.
        let travel = self.speed * dt;
        if travel.abs() <= MIN_TRAVEL {
            return;
        }

        // 6. Is anything in the way?
        let travel = self.stop_at_obstacle(travel, &axes, world);

        // 7. Is there ground under the new place? 8. If not, is there any far below?
        let ahead = self.eye + axes.forward * travel;
        let below = ahead - axes.up * (GROUND_PROBE_HEIGHTS * self.height());
        let ground = self
            .follow_ground(ahead, below, world)
            .or_else(|| self.fall(below, &axes, world));

        match ground {
            Some(ground) => self.land(&ground, &axes),
            // 9. Free flight. This goes by the speed, so a blocked camera does not move at all.
            None => self.eye += axes.forward * (self.speed * dt),
        }
    }

    /// Step 4.
    fn turn(&mut self, axis_times_angle: Vector3<f64>) {
        self.rotation = UnitQuaternion::from_scaled_axis(axis_times_angle) * self.rotation;
        self.rotation.renormalize_fast();
    }

    /// Step 6, the forward probe: one ray at eye height, a buffer longer than the travel.
    ///
    /// A hit stops the camera dead, a buffer short of it. Returns the travel that is left,
    /// which pushes the camera back out if it is inside the buffer already.
    fn stop_at_obstacle(&mut self, travel: f64, axes: &Axes, world: &dyn CollisionWorld) -> f64 {
        let tuning = self.tuning();
        let end = self.eye + axes.forward * (travel + tuning.buffer.copysign(travel));
        let Some(obstacle) = self.probe(ProbeKind::Forward, self.eye, end, world) else {
            return travel;
        };
        self.speed = 0.0;
        let room = (obstacle.point - self.eye).norm() - tuning.buffer;
        if travel > 0.0 {
            room
        } else {
            room * tuning.reverse_sign
        }
    }

    /// Step 7, the ground probe: along the body's own down. No slope is too steep for it.
    fn follow_ground(
        &mut self,
        ahead: Point3<f64>,
        below: Point3<f64>,
        world: &dyn CollisionWorld,
    ) -> Option<SurfacePoint> {
        self.probe(ProbeKind::Ground, ahead, below, world)
    }

    /// Step 8, the fall probe: on from there, straight down. However deep, a fall takes no time.
    fn fall(
        &mut self,
        below: Point3<f64>,
        axes: &Axes,
        world: &dyn CollisionWorld,
    ) -> Option<SurfacePoint> {
        let depth = FALL_PROBE_MODEL_SCALES * self.tuning().model_scale;
        self.probe(ProbeKind::Fall, below, below - axes.local_up * depth, world)
    }

    /// Stands on the face that was found, one height along its normal, so the view snaps at edges.
    fn land(&mut self, ground: &SurfacePoint, axes: &Axes) {
        let normal = flip_toward(*ground.normal, axes.up);
        self.stand(ground.point + normal * self.height(), normal, self.right());
    }

    /// Every probe of a step goes through here, to be recorded.
    #[inline(always)]
    fn probe(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        end: Point3<f64>,
        world: &dyn CollisionWorld,
    ) -> Option<SurfacePoint> {
        let segment = LineSegment::new(start, end);
        let found = world.cast(segment);
        self.last_step.push(kind, segment, found.clone());
        found
    }
}
