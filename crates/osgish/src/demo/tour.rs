use crate::{Buttons, CollisionWorld, DriveManipulator, DriveProfile, Event, EventKind, Input};

const FRAMES_PER_SECOND: u32 = 60;
const TURN_SECONDS: u32 = 6;
/// The pointer that makes half a turn to the left in that time, at 50° a second for −1.
const TURN_POINTER: f64 = -0.6;

/// A driver who does one lap, of a size to suit the world: straight on, half a turn to the left,
/// and the same again.
///
/// That takes 36 seconds. The solid profile, which can go indoors, takes 60: it goes farther,
/// and stops to turn.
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
    world_radius: f64,
    frame: u32,
}

impl Tour {
    /// A lap that has yet to start.
    pub fn new(world: &dyn CollisionWorld) -> Self {
        Self {
            world_radius: world.bounding_sphere().map_or(1.0, |sphere| sphere.radius),
            frame: 0,
        }
    }

    /// The next frame, with the left button held whenever `drive` is too slow.
    pub fn next_event(&mut self, drive: &DriveManipulator) -> Option<Event> {
        let is_solid = drive.profile() == DriveProfile::Solid;
        let (straight_seconds, straight_radii) = if is_solid { (24, 0.6) } else { (12, 0.42) };
        let half_lap_frames = (straight_seconds + TURN_SECONDS) * FRAMES_PER_SECOND;
        if self.frame > 2 * half_lap_frames {
            return None;
        }
        let cruising_speed = straight_radii * self.world_radius / f64::from(straight_seconds);
        let is_turning = self.frame % half_lap_frames >= straight_seconds * FRAMES_PER_SECOND;
        // Along a wall it is slower than it was told to be, and more of the button would not help.
        let is_sliding = is_solid && drive.last_step().is_blocked();

        let mut input = Input::default();
        if is_turning {
            input.set_pointer(TURN_POINTER, 0.0);
        }
        if is_solid && is_turning {
            input.set_buttons(Buttons::MIDDLE);
        } else if drive.speed() < cruising_speed && !is_sliding {
            input.set_buttons(Buttons::LEFT);
        }
        let time = f64::from(self.frame) / f64::from(FRAMES_PER_SECOND);
        self.frame += 1;
        Some(input.event(time, EventKind::Frame))
    }
}
