use nalgebra::Point2;

use crate::Command;

/// Remembers the pointer and the buttons, and stamps them on each [`Event`].
///
/// Tell it what your window system reports, and then make the event.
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
    /// Moves the pointer. The window spans −1 to 1, with x to the right and y upward.
    #[doc(alias = "mouseMotion")]
    pub fn set_pointer(&mut self, x: f64, y: f64) {
        self.pointer = Point2::new(x, y);
    }

    /// Says which buttons are now held.
    #[doc(alias = "mouseButtonPress", alias = "mouseButtonRelease")]
    pub fn set_buttons(&mut self, buttons: Buttons) {
        self.buttons = buttons;
    }

    /// An event at `time` seconds, with the pointer and buttons as they are now.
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

    /// An event of the kind [`EventKind::Command`].
    pub fn command(&self, time: f64, command: Command) -> Event {
        Event {
            command: Some(command.into()),
            ..self.event(time, EventKind::Command)
        }
    }
}

/// Something that the user or the window did. [`Input::event`] makes one.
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
    /// When, in seconds from any start.
    #[doc(alias = "getTime")]
    pub fn time(&self) -> f64 {
        self.time
    }

    /// What.
    #[doc(alias = "getEventType")]
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// Where the pointer was.
    #[doc(alias = "getXnormalized", alias = "getYnormalized")]
    pub fn pointer(&self) -> Point2<f64> {
        self.input.pointer
    }

    /// The buttons that were held once it had happened.
    #[doc(alias = "getButtonMask")]
    pub fn buttons(&self) -> Buttons {
        self.input.buttons
    }

    /// What a [`Pilot`](crate::Pilot) is told by it, if anything.
    pub fn command(&self) -> Option<&Command> {
        self.command.as_deref()
    }

    /// Marks it as taken by another handler. Manipulators then heed only a frame or a resize.
    #[doc(alias = "setHandled")]
    pub fn consume(&mut self) {
        self.is_consumed = true;
    }

    /// Whether another handler has taken it.
    #[doc(alias = "getHandled")]
    pub fn is_consumed(&self) -> bool {
        self.is_consumed
    }

    /// An event that is not finite is ignored, since one NaN would spoil a pose for good.
    pub(crate) fn is_finite(&self) -> bool {
        (self.time + self.pointer().coords.sum()).is_finite()
    }
}

impl Buttons {
    /// To every manipulator, these together are the middle button.
    pub(crate) const LEFT_AND_RIGHT: Self = Self::LEFT.union(Self::RIGHT);
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "EventType")]
#[non_exhaustive]
pub enum EventKind {
    /// A picture is about to be drawn.
    Frame,
    /// The pointer moved with no button held.
    Move,
    /// The pointer moved with a button held.
    Drag,
    /// A button went down.
    Push,
    /// A button came up.
    Release,
    /// The wheel turned.
    Scroll(ScrollDirection),
    /// A key went down.
    KeyDown(Key),
    /// A key came up.
    KeyUp(Key),
    /// The window changed size.
    Resize,
    /// A [command](Event::command) was given. Manipulators ignore it.
    #[doc(alias = "USER")]
    Command,
}

/// A key on the keyboard. The keypad's arrows are the same as the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "KeySymbol")]
#[non_exhaustive]
pub enum Key {
    /// One that types this character, the space bar included.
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

/// Which way the wheel turned.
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
