//! Converts pointer events into drag motions, for the orbit and first-person manipulators.
//!
//! Releasing the button while the pointer is moving is a *throw*. After a throw, the last drag
//! motion is repeated at every frame until a button is pressed.

use nalgebra::{Point2, Vector2};

use crate::event::{Buttons, Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::world::CollisionWorld;

/// A release is a throw only if it follows the last drag event within this time.
const MAX_THROW_DELAY_SECONDS: f64 = 0.02;
/// A release is a throw only if the pointer was moving faster than this many units per second. The
/// window is 2 units across.
const MIN_THROW_SPEED: f64 = 0.1;

/// A manipulator that is controlled by dragging the pointer.
pub(super) trait Draggable: Manipulator {
    fn drag_state(&mut self) -> &mut DragState;

    /// Moves the camera. Returns `false` if the manipulator has no action for the motion's button.
    fn apply_drag(&mut self, motion: &DragMotion, world: &dyn CollisionWorld) -> bool;
}

/// The last two pointer events of a drag, and the state of any throw.
#[derive(Clone, Debug, Default)]
pub(super) struct DragState {
    latest: Option<Event>,
    previous: Option<Event>,
    is_thrown: bool,
    last_frame_time: Option<f64>,
    /// The time between the last two frame events.
    frame_seconds: f64,
}

/// The pointer's motion between the last two events of a drag.
pub(super) struct DragMotion {
    pub(super) button: DragButton,
    /// The pointer's position after the motion.
    pub(super) end: Point2<f64>,
    pub(super) delta: Vector2<f64>,
    /// The factor to apply to `delta`. It is 1 during a drag. During a throw, it is the frame's
    /// duration divided by the motion's duration, so that the speed does not depend on the frame
    /// rate.
    pub(super) throw_scale: f64,
}

/// The button that is held during a drag. Left and right together count as the middle button.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DragButton {
    Left,
    Middle,
    Right,
}

/// Handles an event on behalf of a draggable manipulator, as OSG's `StandardManipulator` does.
pub(super) fn handle(
    manipulator: &mut impl Draggable,
    event: &Event,
    world: &dyn CollisionWorld,
) -> Response {
    if !event.is_finite() {
        return Response::default();
    }

    let state = manipulator.drag_state();
    let redraw = match event.kind() {
        EventKind::Frame => {
            let previous_time = state.last_frame_time.replace(event.time());
            state.frame_seconds = event.time() - previous_time.unwrap_or(event.time());
            return Response {
                redraw: state.is_thrown && apply_latest_motion(manipulator, world),
                ..Response::default()
            };
        }
        EventKind::Resize => manipulator.init(world).redraw,
        _ if event.is_consumed() => return Response::default(),
        EventKind::KeyDown(Key::Char(' ')) => manipulator.home(world).redraw,
        EventKind::Release if state.is_throw(event) => {
            let has_moved = apply_latest_motion(manipulator, world);
            manipulator.drag_state().is_thrown = has_moved;
            true
        }
        EventKind::Push | EventKind::Release => {
            state.stop();
            state.latest = Some(event.clone());
            false
        }
        EventKind::Drag => {
            state.previous = state.latest.replace(event.clone());
            let has_moved = apply_latest_motion(manipulator, world);
            manipulator.drag_state().is_thrown = false;
            has_moved
        }
        _ => return Response::default(),
    };

    Response {
        handled: true,
        redraw,
        continuous_updates: Some(manipulator.drag_state().is_thrown),
        center_pointer: false,
    }
}

/// Applies the motion between the last two pointer events. Returns whether the camera moved.
fn apply_latest_motion(manipulator: &mut impl Draggable, world: &dyn CollisionWorld) -> bool {
    let motion = manipulator.drag_state().latest_motion();
    motion.is_some_and(|motion| manipulator.apply_drag(&motion, world))
}

impl DragState {
    /// Forgets the pointer events, and ends any throw.
    pub(super) fn stop(&mut self) -> Response {
        self.latest = None;
        self.previous = None;
        self.is_thrown = false;
        Response {
            continuous_updates: Some(false),
            ..Response::default()
        }
    }

    /// Returns whether a button release starts a throw.
    fn is_throw(&self, release: &Event) -> bool {
        let (Some(latest), Some(previous)) = (&self.latest, &self.previous) else {
            return false;
        };
        let distance = (latest.pointer() - previous.pointer()).norm();
        let seconds = latest.time() - previous.time();
        release.buttons().is_empty()
            && release.time() - latest.time() <= MAX_THROW_DELAY_SECONDS
            && distance > MIN_THROW_SPEED * seconds
    }

    /// Returns the motion between the last two pointer events. Returns `None` if the pointer did
    /// not move, or if the held buttons do not form a [`DragButton`].
    fn latest_motion(&self) -> Option<DragMotion> {
        let latest = self.latest.as_ref()?;
        let previous = self.previous.as_ref()?;
        let delta = latest.pointer() - previous.pointer();
        if delta == Vector2::zeros() {
            return None;
        }

        let button = match previous.buttons() {
            Buttons::LEFT => DragButton::Left,
            Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => DragButton::Middle,
            Buttons::RIGHT => DragButton::Right,
            _ => return None,
        };

        let seconds = latest.time() - previous.time();
        let throw_scale = if !self.is_thrown {
            1.0
        } else if seconds > 0.0 {
            self.frame_seconds / seconds
        } else {
            0.0
        };

        Some(DragMotion {
            button,
            end: latest.pointer(),
            delta,
            throw_scale,
        })
    }
}
