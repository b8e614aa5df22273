//! Input events, independent of any window system.

use nalgebra::Point2;

use crate::settings::Command;

/// The current state of the pointer and the mouse buttons, from which [`Event`]s are created.
///
/// When your window system reports a change, update this state first and then create the event.
///
/// ```
/// # use osgish_manip::{Buttons, EventKind, Input};
/// let mut input = Input::default();
/// input.set_buttons(Buttons::LEFT);
/// let push = input.event(0.25, EventKind::Push);
/// let frame = input.event(0.26, EventKind::Frame);
/// assert_eq!(frame.buttons(), push.buttons());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "EventQueue")]
pub struct Input {
    pointer: Point2<f64>,
    buttons: Buttons,
}

impl Input {
    /// Sets the pointer's position. The window spans −1 to 1, with x to the right and y upward.
    #[doc(alias = "mouseMotion")]
    pub fn set_pointer(&mut self, x: f64, y: f64) {
        self.pointer = Point2::new(x, y);
    }

    /// Sets which buttons are held.
    #[doc(alias = "mouseButtonPress", alias = "mouseButtonRelease")]
    pub fn set_buttons(&mut self, buttons: Buttons) {
        self.buttons = buttons;
    }

    /// Creates an event at `time` seconds, with the current pointer position and buttons.
    #[doc(alias = "createEvent")]
    pub fn event(&self, time: f64, kind: EventKind) -> Event {
        Event {
            time,
            kind,
            input: self.clone(),
            is_consumed: false,
            command: None,
        }
    }

    /// Creates an event that carries a [`Command`]. Its kind is [`EventKind::Command`].
    pub fn command(&self, time: f64, command: Command) -> Event {
        Event {
            command: Some(command.into()),
            ..self.event(time, EventKind::Command)
        }
    }
}

/// A timestamped input, window or frame event. Create one with [`Input::event`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "GUIEventAdapter")]
pub struct Event {
    time: f64,
    kind: EventKind,
    input: Input,
    is_consumed: bool,
    command: Option<Box<Command>>,
}

impl Event {
    /// Returns the event's time in seconds. The application chooses when time zero is.
    #[doc(alias = "getTime")]
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Returns the kind of event.
    #[doc(alias = "getEventType")]
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// Returns the pointer's position. The window spans −1 to 1, with x to the right and y upward.
    #[doc(alias = "getXnormalized", alias = "getYnormalized")]
    pub fn pointer(&self) -> Point2<f64> {
        self.input.pointer
    }

    /// Returns the buttons that were held just after the event.
    #[doc(alias = "getButtonMask")]
    pub fn buttons(&self) -> Buttons {
        self.input.buttons
    }

    /// Returns the command for a [`Pilot`](crate::Pilot), if the event carries one.
    pub fn command(&self) -> Option<&Command> {
        self.command.as_deref()
    }

    /// Marks the event as already used, for example by your own event handler. Manipulators ignore
    /// a consumed event unless it is a frame or a resize.
    #[doc(alias = "setHandled")]
    pub fn consume(&mut self) {
        self.is_consumed = true;
    }

    /// Returns whether the event has been marked as already used.
    #[doc(alias = "getHandled")]
    pub fn is_consumed(&self) -> bool {
        self.is_consumed
    }

    /// Returns whether the time and the pointer's position are finite. Manipulators ignore an
    /// event that is not finite, because a single NaN would corrupt the pose permanently.
    pub(crate) fn is_finite(&self) -> bool {
        (self.time + self.pointer().coords.sum()).is_finite()
    }
}

impl Buttons {
    /// The left and right buttons together, which every manipulator treats as the middle button.
    pub(crate) const LEFT_AND_RIGHT: Self = Self::LEFT.union(Self::RIGHT);
}

/// The kind of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "EventType")]
#[non_exhaustive]
pub enum EventKind {
    /// A frame is about to be drawn.
    Frame,
    /// The pointer moved with no button held.
    Move,
    /// The pointer moved with a button held.
    Drag,
    /// A mouse button was pressed.
    Push,
    /// A mouse button was released.
    Release,
    /// The mouse wheel turned.
    Scroll(ScrollDirection),
    /// A key was pressed.
    KeyDown(Key),
    /// A key was released.
    KeyUp(Key),
    /// The window changed size.
    Resize,
    /// The event carries a [command](Event::command) for a [`Pilot`](crate::Pilot). Manipulators
    /// ignore commands.
    #[doc(alias = "USER")]
    Command,
}

/// A key on the keyboard. The keypad's arrow keys count as the ordinary arrow keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "KeySymbol")]
#[non_exhaustive]
pub enum Key {
    /// The key that types this character. The space bar is `Char(' ')`.
    Char(char),
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
}

/// The direction in which the mouse wheel turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "ScrollingMotion")]
#[non_exhaustive]
pub enum ScrollDirection {
    /// Away from the user.
    Up,
    /// Toward the user.
    Down,
}

bitflags::bitflags! {
    /// A set of mouse buttons.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[doc(alias = "MouseButtonMask")]
    pub struct Buttons: u32 {
        /// The left button.
        const LEFT = 1;
        /// The middle button.
        const MIDDLE = 2;
        /// The right button.
        const RIGHT = 4;
    }
}
