//! One step of the drive: a port of OSG's `DriveManipulator::calcMovement`, in nine numbered parts.
//!
//! Parts 1 to 5 apply the user's input. Parts 6 to 8 each cast one line segment, called a *probe*,
//! to find where the camera may go. Part 9 handles the case in which there is no ground.
//!
//! The *body* is an orientation, like that of a car: it tilts with the ground and sets the
//! direction of travel. The *pitch* is how far the driver looks up or down, and tilts only the
//! view. In the figure, `travel` is the distance to move in this step, and `buffer` is the gap that
//! the camera keeps between itself and an obstacle.
//!
//! ```text
//!          travel     buffer
//!    eye ●────────●──────────┤    6. forward probe
//!           ahead │
//!                 │               7. ground probe, 5 eye heights long
//!           below ●
//!                 ┊
//!                 ┊               8. fall probe, 2 scene radii long
//! ```
//!
//! | in OSG 2.4's source | here |
//! | --- | --- |
//! | `lv`, `up`, `sv` | `forward`, `up`, `right` |
//! | `fp`, `dp` | `ahead`, `below` |
//! | `ip`, `np` | `point`, `normal` |
//!
//! `docs/drive.md` explains this file with figures.

use nalgebra::{Point3, Vector3};
use osgish_intersect::LineSegment;

use super::controls::Controls;
use super::osg::OsgMotion;
use super::tuning::Tuning;
use crate::event::Event;
use crate::pose::flip_toward;
use crate::record::ProbeKind;
use crate::world::{CollisionWorld, SurfacePoint};

/// A step that would travel this far or less counts as standing still.
const MIN_TRAVEL: f64 = 1e-8;
/// The length of the ground probe, in eye heights.
const GROUND_PROBE_HEIGHTS: f64 = 5.0;
/// The length of the fall probe, in radii of the world's bounding sphere.
const FALL_PROBE_MODEL_SCALES: f64 = 2.0;

/// The directions at the start of a step, before the body turns.
struct Axes {
    forward: Vector3<f64>,
    /// The body's up axis, which tilts with the ground.
    up: Vector3<f64>,
    /// The world's up direction at the eye: +z in a flat world, and the vertical on a globe.
    local_up: Vector3<f64>,
}

impl OsgMotion {
    /// Moves the camera for the time between two consecutive events, `old` and `new`.
    pub(super) fn step(
        &mut self,
        controls: &mut Controls,
        tuning: &Tuning,
        old: &Event,
        new: &Event,
        world: &dyn CollisionWorld,
    ) {
        self.last_step.clear();
        let dt = (new.time() - old.time()).max(0.0);

        // 1. Update the speed from the buttons or the pointer.
        controls.speed = controls.speed_after(dt, tuning, old, new);

        // 2. Save the axes before part 4 turns the body. As in OSG, this step moves along the saved
        //    axes, so a turn affects the direction of travel only in the next step.
        let axes = Axes {
            forward: self.forward(),
            up: self.up(),
            local_up: *world.up_at(self.eye),
        };

        // 3. Update the pitch, which tilts only the view.
        controls.pitch = controls.pitch_after(dt, new);

        // 4. Turn, even when standing still.
        self.turn(controls.yaw_during(dt, new));
        self.rotation.renormalize_fast();

        // 5. Compute the distance to travel. A camera at rest casts no probes, so it never falls.
        let mut travel = controls.speed * dt;
        if travel.abs() <= MIN_TRAVEL {
            return;
        }

        // 6. Forward probe: if an obstacle is in the way, stop short of it.
        if let Some(allowed_travel) = self.forward_probe(travel, &axes, tuning, world) {
            travel = allowed_travel;
            controls.speed = 0.0;
        }

        // 7. Ground probe: look for ground under the new position, and land on it.
        let ahead = self.eye + axes.forward * travel;
        let below = ahead - axes.up * (GROUND_PROBE_HEIGHTS * tuning.height);
        if let Some(ground) = self.probe(ProbeKind::Ground, ahead, below, world) {
            self.land(&ground, &axes, tuning);
            return;
        }

        // 8. Fall probe: look much farther down, and land there at once.
        let far_below = below - axes.local_up * (FALL_PROBE_MODEL_SCALES * tuning.model_scale);
        if let Some(ground) = self.probe(ProbeKind::Fall, below, far_below, world) {
            self.land(&ground, &axes, tuning);
            return;
        }

        // 9. There is no ground, so fly straight on. As in OSG, this uses the speed, not `travel`.
        //    If part 6 found an obstacle, the speed is now 0, so the camera does not move at all.
        self.eye += axes.forward * (controls.speed * dt);
    }

    /// Casts the forward probe: one segment at eye height, as long as the travel plus the buffer.
    ///
    /// Returns `None` if the way is clear. Otherwise returns the travel that leaves the camera one
    /// buffer short of the obstacle. A camera that is already closer than that is pushed back.
    fn forward_probe(
        &mut self,
        travel: f64,
        axes: &Axes,
        tuning: &Tuning,
        world: &dyn CollisionWorld,
    ) -> Option<f64> {
        let end = self.eye + axes.forward * (travel + tuning.buffer.copysign(travel));
        let obstacle = self.probe(ProbeKind::Forward, self.eye, end, world)?;
        let clearance = (obstacle.point - self.eye).norm() - tuning.buffer;
        if travel > 0.0 {
            Some(clearance)
        } else {
            Some(clearance * tuning.reverse_sign)
        }
    }

    /// Stands the body on the ground that a probe has hit. The eye is placed one eye height from
    /// the hit point, along the face's normal.
    ///
    /// The normal is neither smoothed nor limited, so the view snaps at triangle edges and the
    /// camera can stand on any slope.
    fn land(&mut self, ground: &SurfacePoint, axes: &Axes, tuning: &Tuning) {
        let normal = flip_toward(*ground.normal, axes.up);
        let eye = ground.point + normal * tuning.height;
        self.stand_at(eye, normal, self.right());
    }

    /// Returns the hit nearest to `start` on the segment to `end`, and records the probe.
    #[inline(always)]
    fn probe(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        end: Point3<f64>,
        world: &dyn CollisionWorld,
    ) -> Option<SurfacePoint> {
        let segment = LineSegment::new(start, end);
        let hit = world.cast(segment);
        self.last_step.push(kind, segment, hit.clone());
        hit
    }
}
