//! The keyboard bindings.
//!
//! W, A, S, D and the digits are identified by their physical positions, so that they work on any
//! keyboard layout. The other letters are identified by the characters that they type. OSG's viewer
//! uses some letters that have another job here, so each of OSG's letters also works with Alt.

use std::collections::HashMap;

use osgish_core::Vector2;
use osgish_manip::{Command, EventKind, Key, ManipulatorKind};
use winit::event::KeyEvent;
use winit::keyboard::KeyCode::{self, *};
use winit::keyboard::PhysicalKey;

use super::handover::{
    drive_with_next_profile, switch_manipulator, switch_to_custom, toggle_playback,
};
use crate::error::Result;
use crate::session::Session;

/// The key that selects each manipulator, in the order of [`ManipulatorKind::ALL`].
const MANIPULATOR_KEYS: [KeyCode; 6] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6];
/// The factor by which Shift multiplies the walking speed.
const RUN_SPEED_FACTOR: f64 = 4.0;

/// The state of the keyboard.
#[derive(Default)]
pub(crate) struct Keys {
    /// The held keys, each with the key that its press reported. Its release reports the same one,
    /// even if Shift has changed in between.
    held: HashMap<KeyCode, Option<Key>>,
    pub(crate) is_alt_held: bool,
    /// The walking velocity that was last sent to the pilot (the camera's controller): x is
    /// rightwards and y is forwards.
    sent_walk: Vector2<f64>,
    pub(crate) display_options: DisplayOptions,
    /// Whether the next frame is to be saved as a screenshot.
    pub(crate) wants_screenshot: bool,
}

/// The display settings that keys toggle.
#[derive(Clone, Copy, Default)]
pub(crate) struct DisplayOptions {
    /// Whether a third-person camera shows the driver (the figure that the drive manipulator moves)
    /// and its collision probes. The O key toggles this.
    pub(crate) uses_chase_camera: bool,
    /// Whether the HUD and the pick marker are hidden. The H key toggles this.
    pub(crate) hides_overlay: bool,
    /// Whether only the edges of the scene's triangles are drawn. Alt+W toggles this.
    pub(crate) is_wireframe: bool,
    /// Whether the HUD shows the frame rate and the size of the draw list. Alt+S toggles this.
    pub(crate) shows_statistics: bool,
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
        if event.state.is_pressed() {
            self.press(code, typed_character(event), session)
        } else {
            self.release(code, session)
        }
    }

    /// Returns the steering input from the arrow keys: −1 for left, 1 for right, or 0.
    pub(crate) fn steering(&self) -> f64 {
        self.axis(ArrowLeft, ArrowRight)
    }

    pub(crate) fn is_control_held(&self) -> bool {
        self.is_held(ControlLeft) || self.is_held(ControlRight)
    }

    /// Handles the press of a key that types `character`.
    pub(super) fn press(
        &mut self,
        code: KeyCode,
        character: Option<char>,
        session: &mut Session<'_>,
    ) -> Result<()> {
        if self.is_alt_held
            && let Some(letter) = letter_with_alt(code, character)
            && self.run_osg_shortcut(letter, session)?
        {
            return Ok(());
        }
        let key = match code {
            ArrowUp => Some(Key::Up),
            ArrowDown => Some(Key::Down),
            ArrowLeft => Some(Key::Left),
            ArrowRight => Some(Key::Right),
            _ => character.map(Key::Char),
        };
        self.held.insert(code, key);
        self.update_walk(session)?;

        let is_playing = session.view.camera_path.is_playing();
        match (code, key) {
            (Escape, _) => session.view.close(),
            (Pause, _) => session.toggle_pause()?,
            (_, Some(key @ Key::Char(' ' | '(' | ')'))) if is_playing => {
                session.send_to_playback(EventKind::KeyDown(key));
            }
            (Space, _) => session.go_home()?,
            (_, Some(key)) => self.press_character_or_arrow(code, key, session)?,
            // On some layouts, the key of a digit is a dead key, which types nothing.
            (_, None) => _ = select_by_number(code, session)?,
        }
        self.update_walk(session)
    }

    pub(super) fn release(&mut self, code: KeyCode, session: &mut Session<'_>) -> Result<()> {
        let key = self.held.remove(&code).flatten();
        self.update_walk(session)?;
        if let Some(key) = key {
            send_key(code, EventKind::KeyUp(key), session)?;
        }
        Ok(())
    }

    fn press_character_or_arrow(
        &mut self,
        code: KeyCode,
        key: Key,
        session: &mut Session<'_>,
    ) -> Result<()> {
        // The application's manipulator gets each key first.
        let press = EventKind::KeyDown(key);
        let is_custom = session.view.manipulators.selected_kind().is_none();
        let is_handled = is_custom && send_key(code, press, session)?;
        if is_handled || is_walk_key(code) {
            return Ok(());
        }
        if select_by_number(code, session)? {
            return Ok(());
        }

        let character = match key {
            Key::Char(character) => character,
            _ => char::default(),
        };
        match character {
            'p' | 'P' if session.view.camera_path.is_playing() => session.toggle_pause()?,
            'p' | 'P' if !is_custom => drive_with_next_profile(session)?,
            'o' | 'O' => self.display_options.uses_chase_camera ^= true,
            'h' | 'H' => self.display_options.hides_overlay ^= true,
            _ => {
                let is_handled = !is_custom && send_key(code, press, session)?;
                if !is_handled && matches!(character, 'c' | 'C' | 'z' | 'Z') {
                    self.run_osg_shortcut(character, session)?;
                }
            }
        }
        Ok(())
    }

    /// Does what a letter does in OSG's viewer. Returns `false` if the letter has no such job.
    fn run_osg_shortcut(&mut self, letter: char, session: &mut Session<'_>) -> Result<bool> {
        let view = &mut session.view;
        match letter {
            'w' | 'W' => self.display_options.is_wireframe ^= true,
            's' | 'S' => self.display_options.shows_statistics ^= true,
            'c' | 'C' => self.wants_screenshot = true,
            'p' | 'P' => session.toggle_pause()?,
            'z' if view.camera_path.is_recording() => view.finish_camera_path(),
            'z' => view.camera_path.start_recording(),
            'Z' => toggle_playback(session)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_held(&self, code: KeyCode) -> bool {
        self.held.contains_key(&code)
    }

    /// Returns −1, 0 or 1, according to which of two opposing keys are held.
    fn axis(&self, negative: KeyCode, positive: KeyCode) -> f64 {
        f64::from(self.is_held(positive)) - f64::from(self.is_held(negative))
    }

    /// Computes the walk vector from the held keys, and sends it to the pilot if it has changed.
    fn update_walk(&mut self, session: &mut Session<'_>) -> Result<()> {
        let direction = Vector2::new(self.axis(KeyA, KeyD), self.axis(KeyS, KeyW));
        let is_running = self.is_held(ShiftLeft) || self.is_held(ShiftRight);
        let speed_factor = if is_running { RUN_SPEED_FACTOR } else { 1.0 };
        let walk = direction
            .try_normalize(0.0)
            .filter(|_| !session.view.camera_path.is_playing())
            .unwrap_or_default()
            * speed_factor;
        if walk == self.sent_walk {
            return Ok(());
        }
        self.sent_walk = walk;
        session.command(Command::Walk(walk))
    }
}

/// Sends a key's press or release, and returns whether the manipulator or a handler has handled it.
///
/// The application's manipulator gets every key. The built-in ones get only the up and down arrows,
/// and the characters that do not walk are sent as consumed, for the application's handler.
fn send_key(code: KeyCode, event: EventKind, session: &mut Session<'_>) -> Result<bool> {
    let is_custom = session.view.manipulators.selected_kind().is_none();
    if !is_custom && (is_walk_key(code) || matches!(code, ArrowLeft | ArrowRight)) {
        return Ok(false);
    }
    let is_for_manipulator = is_custom || matches!(code, ArrowUp | ArrowDown);
    session.offer_key(event, !is_for_manipulator)
}

fn is_walk_key(code: KeyCode) -> bool {
    matches!(code, KeyW | KeyA | KeyS | KeyD)
}

/// Selects the manipulator of a number key. Returns `false` if the key has no manipulator.
fn select_by_number(code: KeyCode, session: &mut Session<'_>) -> Result<bool> {
    let manipulators = &session.view.manipulators;
    if let Some(index) = MANIPULATOR_KEYS.iter().position(|&key| key == code) {
        switch_manipulator(ManipulatorKind::ALL[index], session)?;
    } else if code == Digit7 && manipulators.has_custom() && manipulators.selected_kind().is_some()
    {
        switch_to_custom(session)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Returns the character that a key types, if that is a single printable character.
fn typed_character(event: &KeyEvent) -> Option<char> {
    let character: char = event.logical_key.to_text()?.parse().ok()?;
    (!character.is_control()).then_some(character)
}

/// Returns the letter of a key that is pressed with Alt. On macOS, and in a layout that is not
/// Latin, such a key types some other character, so its position decides.
fn letter_with_alt(code: KeyCode, character: Option<char>) -> Option<char> {
    character.filter(char::is_ascii).or(match code {
        KeyW => Some('w'),
        KeyS => Some('s'),
        KeyC => Some('c'),
        KeyP => Some('p'),
        _ => None,
    })
}
