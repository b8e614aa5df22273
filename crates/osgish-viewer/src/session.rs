//! The one way to the pilot: all that moves the camera is an event, so a recording misses nothing.

use std::collections::VecDeque;
use std::mem;

use osgish_core::Vector2;
use osgish_intersect::LocalUp;
use osgish_manip::{Command, Event, EventKind, Input, Key, ManipulatorKind, Placement, Setting};

use crate::View;
use crate::error::Result;

pub(crate) type Handler<'a> = Box<dyn FnMut(&mut View<'_>) + 'a>;

pub(crate) struct Session<'a> {
    pub(crate) view: View<'a>,
    pub(crate) input: Input,
    handler: Handler<'a>,
    home: Option<Placement>,
    /// While any is left, the user moves nothing.
    replay: VecDeque<Event>,
    /// The time when the window opened.
    start: f64,
    time: f64,
    /// Whether a manipulator has asked for that since it was last done.
    pub(crate) should_center_pointer: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn start(
        mut view: View<'a>,
        handler: Handler<'a>,
        commands: Vec<Command>,
        replay: Option<Vec<Event>>,
    ) -> Result<Self> {
        let chosen = commands.iter().rev().find_map(|command| match command {
            &Command::Manipulator(kind) => Some(kind),
            _ => None,
        });
        // A replay starts so. Only a driver could tell, and it may load a pager's finest level.
        if replay.is_some() || chosen == Some(ManipulatorKind::Drive) {
            view.home();
        }
        let start = replay.iter().flatten().next().map_or(0.0, Event::time);
        let mut session = Self {
            view,
            input: Input::default(),
            handler,
            home: None,
            replay: VecDeque::new(),
            start,
            time: start,
            should_center_pointer: false,
        };
        let usual = [
            Some(Command::Set(Setting::LocalUp(LocalUp::Scene))),
            chosen
                .is_none()
                .then_some(Command::Manipulator(ManipulatorKind::Trackball)),
        ];
        for command in usual
            .into_iter()
            .flatten()
            .filter(|_| replay.is_none())
            .chain(commands)
        {
            match command {
                Command::Place(home) => session.home = Some(home),
                command => session.command(command)?,
            }
        }
        match (&replay, session.home.is_some()) {
            (Some(_), false) => session.send(EventKind::KeyDown(Key::Char(' ')))?,
            _ => session.go_home()?,
        }
        session.replay = replay.unwrap_or_default().into();
        Ok(session)
    }

    pub(crate) fn set_seconds_open(&mut self, seconds: f64) {
        self.time = self.start + seconds;
    }

    pub(crate) fn time(&self) -> f64 {
        self.time
    }

    pub(crate) fn send(&mut self, kind: EventKind) -> Result {
        self.play_live(self.input.event(self.time, kind))
    }

    /// For the handler alone.
    pub(crate) fn mention(&mut self, kind: EventKind) -> Result {
        let mut event = self.input.event(self.time, kind);
        event.consume();
        self.play_live(event)
    }

    pub(crate) fn command(&mut self, command: Command) -> Result {
        self.play_live(self.input.command(self.time, command))
    }

    /// The driver has a home of its own. The others' would not fit the scene to the window.
    pub(crate) fn go_home(&mut self) -> Result {
        self.send(EventKind::KeyDown(Key::Char(' ')))?;
        let is_driving = self.view.pilot().kind() == ManipulatorKind::Drive;
        let home = (self.home.clone()).or_else(|| (!is_driving).then(|| self.view.overview()));
        home.map_or(Ok(()), |home| self.command(Command::Place(home)))
    }

    pub(crate) fn frame(&mut self) -> Result {
        for command in mem::take(&mut self.view.commands) {
            self.command(command)?;
        }
        while let Some(event) = self.replay.pop_front_if(|it| it.time() <= self.time) {
            self.play(event)?;
            if self.replay.is_empty() {
                self.command(Command::Walk(Vector2::zeros()))?;
            }
        }
        self.send(EventKind::Frame)
    }

    fn play_live(&mut self, event: Event) -> Result {
        match self.replay.is_empty() {
            true => self.play(event),
            false => Ok(()),
        }
    }

    fn play(&mut self, event: Event) -> Result {
        self.should_center_pointer |= self.view.play(event)?.center_pointer;
        (self.handler)(&mut self.view);
        Ok(())
    }
}
