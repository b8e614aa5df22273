//! The keyboard bindings.
//!
//! W, A, S, D and the digits are identified by their physical positions, so that they work on any
//! keyboard layout. The other letters are identified by the characters that they type.

use std::collections::HashSet;

use osgish_core::Vector2;
use osgish_manip::{Command, DriveProfile, EventKind, Key, ManipulatorKind};
use winit::event::KeyEvent;
use winit::keyboard::KeyCode::{self, *};
use winit::keyboard::PhysicalKey;

use crate::error::Result;
use crate::session::Session;
use crate::spawn;

/// The key that selects each manipulator, in the order of [`ManipulatorKind::ALL`].
const MANIPULATOR_KEYS: [KeyCode; 6] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6];
/// The factor by which Shift multiplies the walking speed.
const RUN_SPEED_FACTOR: f64 = 4.0;

/// The state of the keyboard.
#[derive(Default)]
pub(crate) struct Keys {
    held: HashSet<KeyCode>,
    /// The walking velocity that was last sent to the pilot (the camera's controller): x is
    /// rightwards and y is forwards.
    sent_walk: Vector2<f64>,
    pub(crate) display_options: DisplayOptions,
}

/// The display settings that keys toggle.
#[derive(Clone, Copy, Default)]
pub(crate) struct DisplayOptions {
    /// Whether a third-person camera shows the driver (the figure that the drive manipulator moves)
    /// and its collision probes. The O key toggles this.
    pub(crate) uses_chase_camera: bool,
    /// Whether the HUD and the pick marker are hidden. The H key toggles this.
    pub(crate) hides_overlay: bool,
}

impl Keys {
    /// Handles the press or release of a key. Auto-repeat is ignored.
    pub(crate) fn handle_key(&mut self, event: &KeyEvent, session: &mut Session<'_>) -> Result<()> {
        let PhysicalKey::Code(code) = event.physical_key else {
            return Ok(());
        };
        if event.repeat {
            return Ok(());
        }

        let is_press = event.state.is_pressed();
        if is_press {
            self.held.insert(code);
        } else {
            self.held.remove(&code);
        }

        let key_event = |key| {
            if is_press {
                EventKind::KeyDown(key)
            } else {
                EventKind::KeyUp(key)
            }
        };
        let character = typed_character(event);
        let lowercase = character.map(|character| character.to_ascii_lowercase());
        match (code, lowercase) {
            (KeyW | KeyA | KeyS | KeyD | ShiftLeft | ShiftRight, _) => self.update_walk(session)?,
            (ArrowUp, _) => session.send(key_event(Key::Up))?,
            (ArrowDown, _) => session.send(key_event(Key::Down))?,
            (Space, _) if is_press => session.go_home()?,
            (Escape, _) if is_press => session.view.close(),
            (_, Some('p')) if is_press => drive_with_next_profile(session)?,
            (_, Some('o')) if is_press => self.display_options.uses_chase_camera ^= true,
            (_, Some('h')) if is_press => self.display_options.hides_overlay ^= true,
            _ => {
                if is_press && let Some(kind) = manipulator_for_key(code) {
                    switch_manipulator(kind, session)?;
                } else if let Some(character) = character {
                    session.send_consumed(key_event(Key::Char(character)))?;
                }
            }
        }
        Ok(())
    }

    /// Returns the steering input from the arrow keys: −1 for left, 1 for right, or 0.
    pub(crate) fn steering(&self) -> f64 {
        self.axis(ArrowLeft, ArrowRight)
    }

    pub(crate) fn is_control_held(&self) -> bool {
        self.held.contains(&ControlLeft) || self.held.contains(&ControlRight)
    }

    /// Returns −1, 0 or 1, according to which of two opposing keys are held.
    fn axis(&self, negative: KeyCode, positive: KeyCode) -> f64 {
        f64::from(self.held.contains(&positive)) - f64::from(self.held.contains(&negative))
    }

    /// Computes the walk vector from the held keys, and sends it to the pilot if it has changed.
    fn update_walk(&mut self, session: &mut Session<'_>) -> Result<()> {
        let direction = Vector2::new(self.axis(KeyA, KeyD), self.axis(KeyS, KeyW));
        let is_running = self.held.contains(&ShiftLeft) || self.held.contains(&ShiftRight);
        let speed_factor = if is_running { RUN_SPEED_FACTOR } else { 1.0 };
        let walk = direction.try_normalize(0.0).unwrap_or_default() * speed_factor;
        if walk == self.sent_walk {
            return Ok(());
        }
        self.sent_walk = walk;
        session.command(Command::Walk(walk))
    }
}

/// Returns the character that a key types, if that is a single printable character.
fn typed_character(event: &KeyEvent) -> Option<char> {
    let character: char = event.logical_key.to_text()?.parse().ok()?;
    (!character.is_control()).then_some(character)
}

fn manipulator_for_key(code: KeyCode) -> Option<ManipulatorKind> {
    let index = MANIPULATOR_KEYS.iter().position(|&key| key == code)?;
    Some(ManipulatorKind::ALL[index])
}

/// Switches to another manipulator, and gives it a suitable starting placement.
///
/// OSG's viewer passes only the camera's pose to the new manipulator. That would leave the drive
/// manipulator in mid-air. It would also make an orbiting camera circle a point far behind the
/// surface in view.
fn switch_manipulator(kind: ManipulatorKind, session: &mut Session<'_>) -> Result<()> {
    let pilot = session.view.pilot();
    if kind == pilot.kind() {
        return Ok(());
    }
    let pose = pilot.pose();
    let eye_height = pilot.drive().height();
    session.command(Command::Manipulator(kind))?;

    let placement = session.view.with_world(|world| match kind {
        ManipulatorKind::Drive => spawn::stand_near_camera(pose, eye_height, world),
        ManipulatorKind::Flight | ManipulatorKind::FirstPerson => None,
        _ => spawn::orbit_view_target(pose, world),
    });
    match placement {
        Some(placement) => session.command(Command::Place(placement)),
        None if kind == ManipulatorKind::Drive => session.send_home_key(),
        // No surface is in view, so the terrain manipulator would look straight down. Go to the
        // home position instead.
        None if kind == ManipulatorKind::Terrain => session.go_home(),
        None => Ok(()),
    }
}

/// Cycles to the next drive profile, and switches to the drive manipulator.
fn drive_with_next_profile(session: &mut Session<'_>) -> Result<()> {
    let current = session.view.pilot().drive().profile();
    let profiles = DriveProfile::ALL;
    let next = profiles
        .iter()
        .position(|&profile| profile == current)
        .map_or(current, |index| profiles[(index + 1) % profiles.len()]);
    session.command(Command::Profile(next))?;
    switch_manipulator(ManipulatorKind::Drive, session)
}
