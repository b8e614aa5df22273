//! The mouse. A click must not also drive, so the left button is held back until it is clearly none.

use osgish_core::{Point2, Vector2};
use osgish_manip::{Buttons, EventKind, ManipulatorKind, ScrollDirection};
use winit::event::{ElementState, MouseButton, MouseScrollDelta};

use super::Keys;
use crate::error::Result;
use crate::session::Session;

/// A press that lasts longer, or goes farther, is no click.
const CLICK_SECONDS: f64 = 0.25;
const CLICK_PIXELS: f64 = 5.0;
const DOUBLE_CLICK_SECONDS: f64 = 0.5;
/// So much of the middle of the window steers straight on.
const DEAD_ZONE: f64 = 0.06;
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Default)]
pub(crate) struct Pointer {
    /// From the window's lower left corner, while it is in the window.
    pixel: Option<Point2<f64>>,
    /// A pointer that only happens to lie there steers nothing.
    has_moved: bool,
    buttons: Buttons,
    /// What the pilot has last been told.
    sent: Point2<f64>,
    undecided: Option<Press>,
    last_click: Option<Press>,
    notches: f64,
}

#[derive(Clone, Copy)]
struct Press {
    time: f64,
    pixel: Point2<f64>,
}

pub(crate) enum Click {
    Single(Point2<f64>),
    Double,
}

impl Pointer {
    pub(crate) fn move_to(&mut self, pixel: Point2<f64>, window: Vector2<f64>) {
        // A window that gets the focus is told where the pointer is, even if that is elsewhere.
        if self.buttons.is_empty()
            && self.undecided.is_none()
            && !(pixel >= Point2::origin() && pixel.coords <= window)
        {
            return self.leave();
        }
        self.has_moved |= self.pixel.replace(pixel).is_some_and(|last| last != pixel);
    }

    /// Has it steer nothing until it is next moved, and says whether it is in the window.
    pub(crate) fn rest(&mut self) -> bool {
        self.has_moved = false;
        self.pixel.is_some()
    }

    pub(crate) fn leave(&mut self) {
        self.pixel = self
            .pixel
            .filter(|_| !self.buttons.is_empty() || self.undecided.is_some());
        self.has_moved &= self.pixel.is_some();
    }

    /// Clicks run out of time only here, when no event is waiting: a slow picture delays them all.
    pub(crate) fn frame(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result {
        let now = session.time();
        (self.last_click).take_if(|it| now - it.time > DOUBLE_CLICK_SECONDS);
        if (self.undecided)
            .is_some_and(|it| now - it.time > CLICK_SECONDS || !it.is_near(self.pixel))
        {
            self.decide(keys, session)?;
        }
        self.flush(keys, session)
    }

    /// Sends where it is now. Once a frame is enough, and gives a throw a true speed.
    fn flush(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result {
        match self.place(self.pixel, keys, session) {
            place if place == self.sent => Ok(()),
            place if self.buttons.is_empty() => self.send(EventKind::Move, place, session),
            place => self.send(EventKind::Drag, place, session),
        }
    }

    pub(crate) fn button(
        &mut self,
        (button, state): (MouseButton, ElementState),
        keys: &Keys,
        session: &mut Session<'_>,
    ) -> Result<Option<Click>> {
        let is_down = state.is_pressed();
        if let Some(Press { pixel, .. }) =
            (self.undecided).take_if(|it| button == MouseButton::Left && it.is_near(self.pixel))
        {
            return Ok(Some(self.click(pixel, session.time())));
        }
        self.decide(keys, session)?;
        self.flush(keys, session)?;
        let (time, alone) = (session.time(), self.buttons.is_empty());
        let changed = match (button, self.pixel) {
            (MouseButton::Left, Some(pixel)) if is_down && alone => {
                self.undecided = Some(Press { time, pixel });
                return Ok(None);
            }
            (MouseButton::Left, _) => Buttons::LEFT,
            (MouseButton::Middle, _) => Buttons::MIDDLE,
            (MouseButton::Right, _) if is_down && keys.has_control() => Buttons::MIDDLE,
            (MouseButton::Right, _) if !is_down && !self.buttons.contains(Buttons::RIGHT) => {
                Buttons::MIDDLE
            }
            (MouseButton::Right, _) => Buttons::RIGHT,
            _ => return Ok(None),
        };
        self.buttons.set(changed, is_down);
        let kind = if is_down {
            EventKind::Push
        } else {
            EventKind::Release
        };
        self.send(kind, self.sent, session)?;
        // A drag may have ended outside.
        let size = Vector2::from(session.view.lens.size()).cast();
        self.pixel.into_iter().for_each(|it| self.move_to(it, size));
        Ok(None)
    }

    pub(crate) fn wheel(&mut self, turn: MouseScrollDelta, session: &mut Session<'_>) -> Result {
        self.notches += match turn {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        };
        let whole = self.notches.trunc();
        self.notches -= whole;
        let direction = if whole > 0.0 {
            ScrollDirection::Up
        } else {
            ScrollDirection::Down
        };
        (0..whole.abs() as u8).try_for_each(|_| session.send(EventKind::Scroll(direction)))
    }

    /// Sends the press that was held back, if there is one.
    fn decide(&mut self, keys: &Keys, session: &mut Session<'_>) -> Result {
        let Some(press) = self.undecided.take() else {
            return Ok(());
        };
        self.buttons |= Buttons::LEFT;
        let place = self.place(Some(press.pixel), keys, session);
        self.send(EventKind::Push, place, session)
    }

    fn click(&mut self, pixel: Point2<f64>, time: f64) -> Click {
        if (self.last_click.take()).is_some_and(|it| it.is_near(Some(pixel))) {
            return Click::Double;
        }
        self.last_click = Some(Press { time, pixel });
        Click::Single(pixel)
    }

    /// From −1 to 1 across the window. Where the pointer steers, the arrows can do so in its place.
    fn place(&self, pixel: Option<Point2<f64>>, keys: &Keys, session: &Session<'_>) -> Point2<f64> {
        let size = Vector2::from(session.view.lens.size()).cast::<f64>();
        let place = pixel.map(|it| it.coords.component_div(&size).map(|it| 2.0 * it - 1.0));
        let kind = session.view.pilot().kind();
        if !matches!(kind, ManipulatorKind::Drive | ManipulatorKind::Flight) {
            return place.unwrap_or_default().into();
        }
        let place = place.filter(|_| self.has_moved).unwrap_or_default();
        let stick = place.map(|it| {
            ((it - it.clamp(-DEAD_ZONE, DEAD_ZONE)) / (1.0 - DEAD_ZONE)).clamp(-1.0, 1.0)
        });
        Point2::new(
            Some(keys.turn()).filter(|&it| it != 0.0).unwrap_or(stick.x),
            stick.y,
        )
    }

    fn send(&mut self, kind: EventKind, place: Point2<f64>, session: &mut Session<'_>) -> Result {
        self.sent = place;
        session.input.set_pointer(place.x, place.y);
        session.input.set_buttons(self.buttons);
        session.send(kind)
    }
}

impl Press {
    fn is_near(&self, pixel: Option<Point2<f64>>) -> bool {
        pixel.is_some_and(|pixel| (pixel - self.pixel).norm() <= CLICK_PIXELS)
    }
}

#[cfg(test)]
mod tests {
    use osgish_core::Scene;

    use super::*;
    use crate::View;

    /// Each turn of the loop takes what is waiting, `v` for down and `^` for up, and starts a picture.
    fn clicks(turns: &[(f64, &str)]) -> Vec<Click> {
        let (mut scene, keys, mut pointer) = (Scene::new(), Keys::default(), Pointer::default());
        let mut session =
            Session::start(View::new(&mut scene), Box::new(|_| {}), Vec::new(), None).unwrap();
        pointer.move_to(Point2::new(5.0, 5.0), Vector2::repeat(10.0));
        let mut clicks = Vec::new();
        for &(time, waiting) in turns {
            session.set_seconds_open(time);
            for sign in waiting.chars() {
                let state = match sign {
                    'v' => ElementState::Pressed,
                    _ => ElementState::Released,
                };
                clicks.extend(
                    pointer
                        .button((MouseButton::Left, state), &keys, &mut session)
                        .unwrap(),
                );
            }
            pointer.frame(&keys, &mut session).unwrap();
        }
        clicks
    }

    #[test]
    fn a_slow_picture_spoils_no_click() {
        let found = clicks(&[(0.0, "v"), (2.0, "^"), (4.0, "v^")]);
        assert!(matches!(found[..], [Click::Single(_), Click::Double]));
    }

    #[test]
    fn a_pause_parts_two_clicks_and_a_long_press_is_none() {
        let found = clicks(&[(0.0, "v^"), (0.6, ""), (0.7, "v^")]);
        assert!(matches!(found[..], [Click::Single(_), Click::Single(_)]));
        assert!(clicks(&[(0.0, "v"), (0.3, ""), (0.4, "^")]).is_empty());
    }
}
