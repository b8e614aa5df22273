//! A script of input events that drives one lap of any scene.

use osgish_manip::{
    Buttons, CollisionWorld, DriveProfile, Event, EventKind, Input, ManipulatorKind, Pilot,
};

const FRAMES_PER_SECOND: u32 = 60;
/// The duration of each U-turn.
const TURN_SECONDS: u32 = 6;
/// The pointer's x coordinate during a U-turn. At x = −1, the driver would turn left at 50° a
/// second. At x = −0.6, the driver turns at 30° a second, which makes 180° in [`TURN_SECONDS`].
const TURN_POINTER_X: f64 = -0.6;

/// The lap's straight stretches, for the two [`DriveProfile`]s that reproduce OSG.
const OSG_STRAIGHT: Straight = Straight {
    seconds: 12,
    length_in_radii: 0.42,
};
/// The lap's straight stretches, for [`DriveProfile::Solid`]. They are longer, because a driver
/// with that profile can enter a building and drive on inside it.
const SOLID_STRAIGHT: Straight = Straight {
    seconds: 24,
    length_in_radii: 0.6,
};

/// A scripted driver, which generates the input events for one lap. The lap is scaled to fit the
/// world.
///
/// A lap has two straight stretches, each followed by a U-turn to the left. It takes 36 seconds
/// with the [`DriveProfile`]s that reproduce OSG. With [`DriveProfile::Solid`] it takes 60 seconds:
/// the straights are longer, and the driver stops to turn.
///
/// Only the drive manipulator follows the lap. The flight manipulator flies straight on, and the
/// other manipulators receive a slow drag from left to right.
///
/// ```
/// # use osgish::{Pilot, demo};
/// let hills = demo::hills();
/// let mut pilot = Pilot::default();
/// pilot.home(&hills);
///
/// let mut tour = demo::Tour::new(&hills);
/// while let Some(event) = tour.next_event(&pilot) {
///     pilot.play(&event, &hills)?;
/// }
/// # Ok::<(), osgish::SettingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tour {
    world_radius: f64,
    /// The index of the next frame.
    frame: u32,
    /// Whether this frame's [`EventKind::Drag`] has been returned. If so, the next event is an
    /// [`EventKind::Frame`].
    has_dragged: bool,
}

/// The duration and length of each of a lap's two straight stretches.
struct Straight {
    seconds: u32,
    /// The length, as a fraction of the world's bounding radius.
    length_in_radii: f64,
}

impl Straight {
    /// Returns the number of frames in the straight and the U-turn that follows it.
    fn half_lap_frames(&self) -> u32 {
        (self.seconds + TURN_SECONDS) * FRAMES_PER_SECOND
    }
}

impl Tour {
    /// Creates a tour of a world, at the start of its lap.
    pub fn new(world: &dyn CollisionWorld) -> Self {
        Self {
            world_radius: world.bounding_sphere().map_or(1.0, |sphere| sphere.radius),
            frame: 0,
            has_dragged: false,
        }
    }

    /// Returns the next event to pass to [`Pilot::play`], or `None` when the lap is over.
    ///
    /// For the drive and flight manipulators, every event is an [`EventKind::Frame`]. The left
    /// button is held to accelerate whenever the pilot is below the tour's cruising speed.
    pub fn next_event(&mut self, pilot: &Pilot) -> Option<Event> {
        let straight = match pilot.drive().profile() {
            DriveProfile::Solid => &SOLID_STRAIGHT,
            _ => &OSG_STRAIGHT,
        };
        if self.frame > 2 * straight.half_lap_frames() {
            return None;
        }
        Some(match pilot.kind() {
            ManipulatorKind::Drive | ManipulatorKind::Flight => {
                self.next_steering_event(pilot, straight)
            }
            _ => self.next_drag_event(straight.half_lap_frames()),
        })
    }

    /// Returns a frame event with the pointer and buttons that keep the pilot on the lap.
    fn next_steering_event(&mut self, pilot: &Pilot, straight: &Straight) -> Event {
        let cruising_speed =
            straight.length_in_radii * self.world_radius / f64::from(straight.seconds);
        let is_solid = pilot.drive().profile() == DriveProfile::Solid;
        let is_turning = pilot.kind() == ManipulatorKind::Drive
            && self.frame % straight.half_lap_frames() >= straight.seconds * FRAMES_PER_SECOND;
        // A driver that slides along a wall loses speed, and accelerating further would not help.
        let is_sliding = is_solid && pilot.drive().last_step().is_blocked();

        let mut input = Input::default();
        if is_turning {
            input.set_pointer(TURN_POINTER_X, 0.0);
        }
        if is_solid && is_turning {
            // The middle button stops the driver.
            input.set_buttons(Buttons::MIDDLE);
        } else if pilot.speed() < cruising_speed && !is_sliding {
            input.set_buttons(Buttons::LEFT);
        }

        let event = input.event(self.time(), EventKind::Frame);
        self.frame += 1;
        event
    }

    /// Alternates between returning a drag event and a frame event. The drag crosses the window
    /// once in a lap.
    fn next_drag_event(&mut self, half_lap_frames: u32) -> Event {
        let pointer_x = f64::from(self.frame) / f64::from(half_lap_frames) - 1.0;
        let mut input = Input::default();
        input.set_pointer(pointer_x, 0.0);
        input.set_buttons(Buttons::LEFT);

        if !self.has_dragged {
            self.has_dragged = true;
            return input.event(self.time(), EventKind::Drag);
        }
        let event = input.event(self.time(), EventKind::Frame);
        self.has_dragged = false;
        self.frame += 1;
        event
    }

    /// Returns the time of the next frame, in seconds.
    fn time(&self) -> f64 {
        f64::from(self.frame) / f64::from(FRAMES_PER_SECOND)
    }
}
