//! From pointer events to movements, and on after a throw.

use nalgebra::{Point2, Vector2};

use crate::{Buttons, CollisionWorld, Event, EventKind, Key, Manipulator, Response};

/// A release throws if it comes within this of the last sample…
const THROW_SECONDS: f64 = 0.02;
/// …and the pointer was going faster than this, in half windows a second.
const THROW_SPEED: f64 = 0.1;

/// A manipulator that is worked by dragging.
pub(super) trait Dragged: Manipulator {
    fn drag(&mut self) -> &mut Drag;

    /// Returns whether it has an action for those buttons.
    fn perform(&mut self, movement: &Movement, world: &dyn CollisionWorld) -> bool;
}

#[derive(Clone, Debug, Default)]
pub(super) struct Drag {
    new: Option<Event>,
    old: Option<Event>,
    is_thrown: bool,
    last_frame_time: Option<f64>,
    frame_seconds: f64,
}

pub(super) struct Movement {
    pub(super) action: Action,
    pub(super) end: Point2<f64>,
    pub(super) span: Vector2<f64>,
    /// How many times the span one frame of a throw is worth; otherwise 1.
    pub(super) factor: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Left,
    Middle,
    Right,
}

pub(super) fn handle(it: &mut impl Dragged, event: &Event, world: &dyn CollisionWorld) -> Response {
    let repeat = |it: &mut _| {
        let movement = Dragged::drag(it).movement();
        movement.is_some_and(|movement| Dragged::perform(it, &movement, world))
    };
    let drag = it.drag();
    let redraw = match event.kind() {
        _ if !event.is_finite() => return Response::default(),
        EventKind::Frame => {
            let last = drag.last_frame_time.replace(event.time());
            drag.frame_seconds = event.time() - last.unwrap_or(event.time());
            return Response {
                redraw: drag.is_thrown && repeat(it),
                ..Response::default()
            };
        }
        EventKind::Resize => it.init(world).redraw,
        _ if event.is_consumed() => return Response::default(),
        EventKind::KeyDown(Key::Char(' ')) => it.home(world).redraw,
        EventKind::Release if drag.is_thrown_by(event) => {
            it.drag().is_thrown = repeat(it);
            true
        }
        EventKind::Push | EventKind::Release => {
            drag.stop();
            drag.new = Some(event.clone());
            false
        }
        EventKind::Drag => {
            drag.old = drag.new.replace(event.clone());
            let has_moved = repeat(it);
            it.drag().is_thrown = false;
            has_moved
        }
        _ => return Response::default(),
    };
    Response {
        handled: true,
        redraw,
        continuous_updates: Some(it.drag().is_thrown),
        center_pointer: false,
    }
}

impl Drag {
    /// Forgets the samples, and ends any throw.
    pub(super) fn stop(&mut self) -> Response {
        (self.new, self.old, self.is_thrown) = (None, None, false);
        Response {
            continuous_updates: Some(false),
            ..Response::default()
        }
    }

    fn is_thrown_by(&self, release: &Event) -> bool {
        let Some((new, old)) = self.new.as_ref().zip(self.old.as_ref()) else {
            return false;
        };
        release.buttons().is_empty()
            && release.time() - new.time() <= THROW_SECONDS
            && (new.pointer() - old.pointer()).norm() > THROW_SPEED * (new.time() - old.time())
    }

    fn movement(&self) -> Option<Movement> {
        let (new, old) = self.new.as_ref().zip(self.old.as_ref())?;
        let span = new.pointer() - old.pointer();
        let action = match old.buttons() {
            _ if span == Vector2::zeros() => return None,
            Buttons::LEFT => Action::Left,
            Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => Action::Middle,
            Buttons::RIGHT => Action::Right,
            _ => return None,
        };
        let factor = match new.time() - old.time() {
            _ if !self.is_thrown => 1.0,
            seconds if seconds > 0.0 => self.frame_seconds / seconds,
            _ => 0.0,
        };
        Some(Movement {
            action,
            end: new.pointer(),
            span,
            factor,
        })
    }
}
