use crate::{Buttons, CollisionWorld, DriveManipulator, Event, EventKind, Input};

const FRAMES_PER_SECOND: u32 = 60;
const STRAIGHT_SECONDS: u32 = 12;
const TURN_SECONDS: u32 = 6;
/// The pointer that makes half a turn to the left in that time, at 50° a second for −1.
const TURN_POINTER: f64 = -0.6;
/// A straight's length, in radii of the world's sphere.
const STRAIGHT_RADII: f64 = 0.42;

/// A driver who does one lap of 36 seconds, of a size to suit the world:
/// straight on, half a turn to the left, and the same again.
///
/// ```
/// # use osgish::{DriveManipulator, Manipulator, demo};
/// let hills = demo::hills();
/// let (mut drive, mut tour) = (DriveManipulator::default(), demo::Tour::new(&hills));
/// drive.home(&hills);
/// while let Some(frame) = tour.next_event(&drive) {
///     drive.handle(&frame, &hills);
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Tour {
    cruising_speed: f64,
    frame: u32,
}

impl Tour {
    /// A lap that has yet to start.
    pub fn new(world: &dyn CollisionWorld) -> Self {
        let radius = world.bounding_sphere().map_or(1.0, |sphere| sphere.radius);
        Self {
            cruising_speed: STRAIGHT_RADII * radius / f64::from(STRAIGHT_SECONDS),
            frame: 0,
        }
    }

    /// The next frame, with the left button held whenever `drive` is too slow.
    pub fn next_event(&mut self, drive: &DriveManipulator) -> Option<Event> {
        const HALF_LAP_FRAMES: u32 = (STRAIGHT_SECONDS + TURN_SECONDS) * FRAMES_PER_SECOND;
        if self.frame > 2 * HALF_LAP_FRAMES {
            return None;
        }
        let mut input = Input::default();
        if self.frame % HALF_LAP_FRAMES >= STRAIGHT_SECONDS * FRAMES_PER_SECOND {
            input.set_pointer(TURN_POINTER, 0.0);
        }
        if drive.speed() < self.cruising_speed {
            input.set_buttons(Buttons::LEFT);
        }
        let time = f64::from(self.frame) / f64::from(FRAMES_PER_SECOND);
        self.frame += 1;
        Some(input.event(time, EventKind::Frame))
    }
}
