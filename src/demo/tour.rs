use crate::{
    Buttons, CollisionWorld, DriveProfile, Event, EventKind, Input, ManipulatorKind, Pilot,
};

const FRAMES_PER_SECOND: u32 = 60;
const TURN_SECONDS: u32 = 6;
/// The pointer that makes half a turn to the left in that time, at 50° a second for −1.
const TURN_POINTER: f64 = -0.6;

/// A driver who does one lap, of a size to suit the world: straight on, half a turn to the left,
/// and the same again.
///
/// That takes 36 seconds. The solid profile, which can go indoors, takes 60: it goes farther,
/// and stops to turn. A flight keeps straight on, and any other manipulator is dragged to the right.
///
/// ```
/// # use osgish::{Pilot, demo};
/// let hills = demo::hills();
/// let (mut pilot, mut tour) = (Pilot::default(), demo::Tour::new(&hills));
/// pilot.home(&hills);
/// while let Some(event) = tour.next_event(&pilot) {
///     pilot.play(&event, &hills)?;
/// }
/// # Ok::<(), osgish::SettingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tour {
    world_radius: f64,
    frame: u32,
    /// Whether the pointer has been moved for that frame.
    has_dragged: bool,
}

impl Tour {
    /// A lap that has yet to start.
    pub fn new(world: &dyn CollisionWorld) -> Self {
        Self {
            world_radius: world.bounding_sphere().map_or(1.0, |sphere| sphere.radius),
            frame: 0,
            has_dragged: false,
        }
    }

    /// The next event: for a driver a frame, with the left button held whenever it is too slow.
    pub fn next_event(&mut self, pilot: &Pilot) -> Option<Event> {
        let (drive, time) = (
            pilot.drive(),
            f64::from(self.frame) / f64::from(FRAMES_PER_SECOND),
        );
        let is_solid = drive.profile() == DriveProfile::Solid;
        let (straight_seconds, straight_radii) = if is_solid { (24, 0.6) } else { (12, 0.42) };
        let half_lap_frames = (straight_seconds + TURN_SECONDS) * FRAMES_PER_SECOND;
        if self.frame > 2 * half_lap_frames {
            return None;
        }
        let mut input = Input::default();
        if !matches!(
            pilot.kind(),
            ManipulatorKind::Drive | ManipulatorKind::Flight
        ) {
            input.set_pointer(
                f64::from(self.frame) / f64::from(half_lap_frames) - 1.0,
                0.0,
            );
            input.set_buttons(Buttons::LEFT);
            self.has_dragged ^= true;
            self.frame += u32::from(!self.has_dragged);
            let kind = if self.has_dragged {
                EventKind::Drag
            } else {
                EventKind::Frame
            };
            return Some(input.event(time, kind));
        }
        let cruising_speed = straight_radii * self.world_radius / f64::from(straight_seconds);
        let is_turning = pilot.kind() == ManipulatorKind::Drive
            && self.frame % half_lap_frames >= straight_seconds * FRAMES_PER_SECOND;
        // Along a wall it is slower than it was told to be, and more of the button would not help.
        let is_sliding = is_solid && drive.last_step().is_blocked();

        if is_turning {
            input.set_pointer(TURN_POINTER, 0.0);
        }
        if is_solid && is_turning {
            input.set_buttons(Buttons::MIDDLE);
        } else if pilot.speed() < cruising_speed && !is_sliding {
            input.set_buttons(Buttons::LEFT);
        }
        self.frame += 1;
        Some(input.event(time, EventKind::Frame))
    }
}
