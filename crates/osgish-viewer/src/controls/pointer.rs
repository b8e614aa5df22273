//! The mouse bindings, which send events to the pilot (the camera's controller).
//!
//! The left button has two uses: a click picks a point, and a hold or a drag controls the
//! manipulator. A click must not also move the camera, so a left press is at first *pending*. It is
//! sent to the pilot only once it has lasted too long, or moved too far, to be a click.

use osgish_core::{Point2, Vector2};
use osgish_manip::{Buttons, EventKind, ScrollDirection};
use winit::event::{ElementState, MouseButton, MouseScrollDelta};

use super::keys::Keys;
use crate::error::Result;
use crate::session::Session;

/// The longest press that counts as a click.
const MAX_CLICK_SECONDS: f64 = 0.25;
/// The farthest that the pointer may move during a click, or between the clicks of a double click.
const MAX_CLICK_PIXELS: f64 = 5.0;
/// The longest time between the clicks of a double click.
const MAX_DOUBLE_CLICK_SECONDS: f64 = 0.5;
/// The size of the central region in which the pointer does not steer, as a fraction of the window.
const DEAD_ZONE: f64 = 0.06;
/// The scroll distance on a touchpad that equals one notch of a mouse wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// The state of the mouse.
#[derive(Default)]
pub(crate) struct Pointer {
    /// The position in pixels from the window's lower left corner. It is `None` if the pointer is
    /// outside the window, except during a drag.
    pixel: Option<Point2<f64>>,
    /// Whether the pointer's position steers the drive or flight manipulator. Steering starts only
    /// when the user moves the pointer, so that a pointer that happens to lie over the window does
    /// not turn the camera.
    is_steering: bool,
    /// The held buttons, as they were reported to the pilot.
    buttons: Buttons,
    /// The position that was last sent to the pilot, from −1 to 1 across the window.
    sent_position: Point2<f64>,
    /// A left press that may still become a click.
    pending_press: Option<Press>,
    /// A recent click that may still become a double click.
    last_click: Option<Press>,
    /// The fraction of a wheel notch that has not been sent yet.
    unsent_notches: f64,
}

/// The time and position of a button press or a click.
#[derive(Clone, Copy)]
struct Press {
    time: f64,
    pixel: Point2<f64>,
}

/// A completed click of the left button.
pub(crate) enum Click {
    /// A first click, with its position in pixels.
    Single(Point2<f64>),
    /// The second click of a double click.
    Double,
}

impl Pointer {
    /// Records the pointer's position. The pilot receives it with the next frame or button event.
    pub(crate) fn move_to(&mut self, pixel: Point2<f64>, window_size: Vector2<f64>) {
        // When the window gains the focus, it receives the pointer's position even if the pointer
        // is outside the window.
        let is_inside = pixel >= Point2::origin() && pixel.coords <= window_size;
        if !is_inside && !self.is_any_button_held() {
            self.leave_window();
            return;
        }
        if self.pixel.is_some_and(|previous| previous != pixel) {
            self.is_steering = true;
        }
        self.pixel = Some(pixel);
    }

    /// Forgets the pointer's position, unless a drag is in progress.
    pub(crate) fn leave_window(&mut self) {
        if !self.is_any_button_held() {
            self.pixel = None;
            self.is_steering = false;
        }
    }

    /// Stops the pointer from steering until it next moves.
    pub(crate) fn suspend_steering(&mut self) {
        self.is_steering = false;
    }

    /// Returns whether the pointer is inside the window, or is in a drag that started there.
    pub(crate) fn is_in_window(&self) -> bool {
        self.pixel.is_some()
    }

    /// Applies the time limits for clicks, and sends the pointer's position to the pilot.
    ///
    /// During a slow frame, input events queue up, so a quick release may be handled long after its
    /// press. Checking the limits on each event would mistake that click for a long press. So the
    /// limits are checked only here, after the whole queue has been handled.
    pub(crate) fn advance_frame(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result<()> {
        let now = session.time();
        if let Some(click) = self.last_click
            && now - click.time > MAX_DOUBLE_CLICK_SECONDS
        {
            self.last_click = None;
        }
        if let Some(press) = self.pending_press
            && (now - press.time > MAX_CLICK_SECONDS || !press.is_near(self.pixel))
        {
            self.send_pending_press(keys, session)?;
        }
        self.send_motion(keys, session)
    }

    /// Handles the press or release of a button, and returns the click that it completes, if any.
    pub(crate) fn handle_button(
        &mut self,
        button: MouseButton,
        state: ElementState,
        keys: &Keys,
        session: &mut Session<'_>,
    ) -> Result<Option<Click>> {
        // Releasing a pending press where it started completes a click.
        if button == MouseButton::Left
            && let Some(press) = self.pending_press
            && press.is_near(self.pixel)
        {
            self.pending_press = None;
            return Ok(Some(self.complete_click(press.pixel, session.time())));
        }
        self.send_pending_press(keys, session)?;
        self.send_motion(keys, session)?;

        // A left press may start a click, if no other button is held.
        if button == MouseButton::Left
            && state.is_pressed()
            && self.buttons.is_empty()
            && let Some(pixel) = self.pixel
        {
            let time = session.time();
            self.pending_press = Some(Press { time, pixel });
            return Ok(None);
        }

        // Every other change goes straight to the pilot.
        let Some(changed) = self.map_button(button, state, keys) else {
            return Ok(None);
        };
        self.buttons.set(changed, state.is_pressed());
        let kind = match state {
            ElementState::Pressed => EventKind::Push,
            ElementState::Released => EventKind::Release,
        };
        self.send(kind, self.sent_position, session)?;

        // Check the position again, because a drag may have just ended outside the window.
        if let Some(pixel) = self.pixel {
            self.move_to(pixel, window_size(session));
        }
        Ok(None)
    }

    /// Sends a scroll event for each whole notch that the wheel has turned.
    pub(crate) fn handle_wheel(
        &mut self,
        delta: MouseScrollDelta,
        session: &mut Session<'_>,
    ) -> Result<()> {
        self.unsent_notches += match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        };
        let whole_notches = self.unsent_notches.trunc();
        self.unsent_notches -= whole_notches;

        let direction = if whole_notches > 0.0 {
            ScrollDirection::Up
        } else {
            ScrollDirection::Down
        };
        for _ in 0..whole_notches.abs() as u8 {
            session.send(EventKind::Scroll(direction))?;
        }
        Ok(())
    }

    fn is_any_button_held(&self) -> bool {
        !self.buttons.is_empty() || self.pending_press.is_some()
    }

    /// Returns the pilot's button for a mouse button. With Ctrl, the right button acts as the
    /// middle button.
    fn map_button(&self, button: MouseButton, state: ElementState, keys: &Keys) -> Option<Buttons> {
        // A release must map to the same button as its press did, even if Ctrl has been pressed or
        // released in between.
        let right_acts_as_middle = match state {
            ElementState::Pressed => keys.is_control_held(),
            ElementState::Released => !self.buttons.contains(Buttons::RIGHT),
        };
        match button {
            MouseButton::Left => Some(Buttons::LEFT),
            MouseButton::Middle => Some(Buttons::MIDDLE),
            MouseButton::Right if right_acts_as_middle => Some(Buttons::MIDDLE),
            MouseButton::Right => Some(Buttons::RIGHT),
            _ => None,
        }
    }

    /// Classifies a click as single or double.
    fn complete_click(&mut self, pixel: Point2<f64>, time: f64) -> Click {
        let previous_click = self.last_click.take();
        if previous_click.is_some_and(|click| click.is_near(Some(pixel))) {
            return Click::Double;
        }
        self.last_click = Some(Press { time, pixel });
        Click::Single(pixel)
    }

    /// Sends the pending press to the pilot, if there is one. It can then no longer become a click.
    fn send_pending_press(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result<()> {
        let Some(press) = self.pending_press.take() else {
            return Ok(());
        };
        self.buttons |= Buttons::LEFT;
        let position = self.normalized_position(Some(press.pixel), keys, session);
        self.send(EventKind::Push, position, session)
    }

    /// Sends a move or drag event, if the position has changed.
    ///
    /// Motion is sent once a frame rather than for every mouse event, because the trackball needs
    /// well-spaced events to measure a drag's speed. If the button is released in mid-drag, the
    /// trackball keeps spinning at that speed.
    fn send_motion(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result<()> {
        let position = self.normalized_position(self.pixel, keys, session);
        if position == self.sent_position {
            return Ok(());
        }
        let kind = if self.buttons.is_empty() {
            EventKind::Move
        } else {
            EventKind::Drag
        };
        self.send(kind, position, session)
    }

    /// Converts a pixel position to the pilot's coordinates, which span −1 to 1 across the window.
    ///
    /// The drive and flight manipulators use the pointer as a joystick. For them the result has a
    /// dead zone, and the left and right arrow keys override its x coordinate.
    fn normalized_position(
        &self,
        pixel: Option<Point2<f64>>,
        keys: &Keys,
        session: &Session<'_>,
    ) -> Point2<f64> {
        let position = pixel.map_or(Vector2::zeros(), |pixel| {
            let fractions = pixel.coords.component_div(&window_size(session));
            fractions.map(|fraction| 2.0 * fraction - 1.0)
        });
        if !session.view.manipulators.steers_with_pointer() {
            return position.into();
        }

        let mut stick = Point2::origin();
        if self.is_steering {
            stick.coords = position.map(apply_dead_zone);
        }
        if keys.steering() != 0.0 {
            stick.x = keys.steering();
        }
        stick
    }

    fn send(
        &mut self,
        kind: EventKind,
        position: Point2<f64>,
        session: &mut Session<'_>,
    ) -> Result<()> {
        self.sent_position = position;
        session.input.set_pointer(position.x, position.y);
        session.input.set_buttons(self.buttons);
        session.send(kind)
    }
}

impl Press {
    fn is_near(&self, pixel: Option<Point2<f64>>) -> bool {
        pixel.is_some_and(|pixel| (pixel - self.pixel).norm() <= MAX_CLICK_PIXELS)
    }
}

fn window_size(session: &Session<'_>) -> Vector2<f64> {
    Vector2::from(session.view.lens.size()).cast()
}

/// Maps the dead zone to 0, and stretches the rest of the range so that it still ends at ±1.
fn apply_dead_zone(value: f64) -> f64 {
    let excess = value - value.clamp(-DEAD_ZONE, DEAD_ZONE);
    (excess / (1.0 - DEAD_ZONE)).clamp(-1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use osgish_core::Scene;
    use winit::event::ElementState::{Pressed, Released};

    use super::*;
    use crate::view::View;

    /// Simulates the event loop, and returns the clicks that it detects.
    ///
    /// Each entry of `frames` has a frame's time, and the left-button events that arrive before
    /// that frame.
    fn detect_clicks(frames: &[(f64, &[ElementState])]) -> Vec<Click> {
        let mut scene = Scene::new();
        let view = View::new(&mut scene);
        let mut session = Session::start(view, Box::new(|_| {}), Vec::new(), None).unwrap();
        let keys = Keys::default();
        let mut pointer = Pointer::default();
        pointer.move_to(Point2::new(5.0, 5.0), Vector2::repeat(10.0));

        let mut clicks = Vec::new();
        for &(time, queued_states) in frames {
            session.set_elapsed_seconds(time);
            for &state in queued_states {
                let click = pointer.handle_button(MouseButton::Left, state, &keys, &mut session);
                clicks.extend(click.unwrap());
            }
            pointer.advance_frame(&keys, &mut session).unwrap();
        }
        clicks
    }

    #[test]
    fn clicks_are_detected_even_when_frames_are_slow() {
        let clicks = detect_clicks(&[
            (0.0, &[Pressed]),
            (2.0, &[Released]),
            (4.0, &[Pressed, Released]),
        ]);
        assert!(matches!(clicks[..], [Click::Single(_), Click::Double]));
    }

    #[test]
    fn two_clicks_with_a_pause_between_them_are_not_a_double_click() {
        let clicks = detect_clicks(&[
            (0.0, &[Pressed, Released]),
            (0.6, &[]),
            (0.7, &[Pressed, Released]),
        ]);
        assert!(matches!(clicks[..], [Click::Single(_), Click::Single(_)]));
    }

    #[test]
    fn a_long_press_is_not_a_click() {
        let clicks = detect_clicks(&[(0.0, &[Pressed]), (0.3, &[]), (0.4, &[Released])]);
        assert!(clicks.is_empty());
    }
}
