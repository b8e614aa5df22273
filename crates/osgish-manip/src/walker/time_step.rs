//! One *time step*: an update in which the walker reacts to what has moved, and then moves itself.

use nalgebra::Vector3;

use super::substep::{MoveRequest, MoveResult};
use super::surroundings::Surroundings;
use super::{Walker, horizontal};
use crate::record::{Contact, Outcome};
use crate::world::SolidWorld;

/// The maximum number of substeps in one time step. Any time that remains after them is dropped.
const MAX_SUBSTEPS: usize = 4096;

impl Walker {
    /// Runs one time step of `seconds`, in which the walker tries to move by the horizontal part of
    /// `motion`. The motion is in world space.
    ///
    /// Call this every frame, even with zero motion, so that the walker falls and rides platforms.
    ///
    /// The walker never exceeds its body's maximum speed. It stops at a wall that it hits within 5°
    /// of head-on, and slides along a wall that it hits at any other angle. One call moves the
    /// walker by at most 2,048 times its radius, and simulates at most 136 seconds. It does not
    /// allocate, unless the scene has changed. Nothing moves if an argument is not finite or if
    /// `seconds` is not positive.
    ///
    /// Every object that has moved since the last time step is taken to have travelled, and pushes
    /// the walker if it was in the way. Mark an object that has jumped instead:
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape, Transform};
    /// # use osgish_manip::Walker;
    /// let mut scene = Scene::new();
    /// scene.add(scene.root(), Shape::cuboid([50.0, 50.0, 0.5]).build()?)?;
    /// let stop = |y| Transform::from_translation([0.0, y, 2.0]);
    /// let bus = scene.add(scene.root(), stop(-10.0))?;
    /// scene.add(bus, Shape::cuboid([1.5, 5.0, 1.5]).build()?)?;
    /// let mut walker = Walker::default();
    /// walker.place([0.0, 0.0, 2.0], [0.0, 1.0, 0.0], &scene)?;
    ///
    /// *scene.node_mut(bus)?.transform_mut()? = stop(20.0);
    /// scene.node_mut(bus)?.mark_teleported(); // Or else the bus pushes the walker to y = 25.3.
    /// walker.move_by([0.0; 3], 1.0 / 60.0, &scene);
    /// assert_eq!(walker.pose().translation.y, 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn move_by(
        &mut self,
        motion: impl Into<Vector3<f64>>,
        seconds: f64,
        world: &dyn SolidWorld,
    ) {
        let velocity = horizontal(motion.into(), self.up) / seconds;
        let seconds = if velocity.norm().is_finite() {
            seconds
        } else {
            0.0
        };
        let velocity = velocity.cap_magnitude(self.body.max_speed());

        self.time_step(seconds, velocity, world, |walker, seconds_left, world| {
            let request = MoveRequest {
                // Make the velocity horizontal again, because on a globe the up direction changes
                // from one substep to the next.
                velocity: horizontal(velocity, walker.up),
                seconds: walker.substep_seconds(velocity.norm(), seconds_left),
                max_speed: f64::INFINITY,
            };
            walker.substep(&request, world)
        });
    }

    /// Runs one time step. The walker first reacts to whatever has moved in the world, and then
    /// calls `run_substep` with the remaining seconds until no time is left.
    ///
    /// `expected_velocity` only chooses the triangles to cache. `run_substep` is given a world with
    /// that cache.
    pub(crate) fn time_step(
        &mut self,
        seconds: f64,
        expected_velocity: Vector3<f64>,
        world: &dyn SolidWorld,
        mut run_substep: impl FnMut(&mut Self, f64, &dyn SolidWorld) -> MoveResult,
    ) {
        self.record.clear();
        // `seconds` is often zero, because the drive manipulator runs a time step for every pointer
        // event, and such an event often has the same time as the frame before it. In that case
        // nothing moves. `clear` removes only the probes, so the record keeps the previous frame's
        // contact and obstacle.
        if seconds.is_nan() || seconds <= 0.0 {
            return;
        }

        self.follow_world(world);
        self.follow_rising_ground(world);

        let mut cache = self.triangle_cache.take();
        let mut surroundings = Surroundings::new(world, cache.as_mut());
        let is_crushed = self.find_room(surroundings.around(self, expected_velocity, seconds));

        let mut seconds_left = seconds;
        let mut distance = 0.0;
        let mut obstacle = None;
        let mut was_falling = false;
        for _ in 0..MAX_SUBSTEPS {
            was_falling |= self.fall_speed > 0.0;
            let world = surroundings.around(self, expected_velocity, seconds_left);
            let result = run_substep(self, seconds_left, world);
            obstacle = result.obstacle.or(obstacle);
            distance += result.distance;
            seconds_left -= result.seconds;
            if seconds_left <= 0.0 {
                break;
            }
        }

        self.triangle_cache = cache;
        self.speed = distance / seconds;
        let contact = match self.support {
            None => Contact::Air,
            Some(_) if was_falling => Contact::Fall,
            Some(_) => Contact::Ground,
        };
        self.set_outcome(Outcome {
            contact,
            obstacle,
            is_crushed,
        });
    }
}
