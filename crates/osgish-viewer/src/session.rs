//! Delivers live and replayed events to the pilot (the camera's controller), and then to the
//! application's handler.
//!
//! Everything that moves the camera passes through here as an event, so a recording of the events
//! reproduces the session exactly.

use std::collections::VecDeque;
use std::mem;

use osgish_core::Vector2;
use osgish_intersect::LocalUp;
use osgish_manip::{
    Command, Event, EventKind, Input, ManipulatorKind, Placement, Response, Setting,
};

use crate::error::Result;
use crate::manipulators::HOME_KEY;
use crate::spawn;
use crate::view::View;

/// The application's callback, which runs after each event.
pub(crate) type EventHandler<'a> = Box<dyn FnMut(&mut View<'_>) + 'a>;

/// The state of a running viewer: its [`View`], its input and its clock.
pub(crate) struct Session<'a> {
    pub(crate) view: View<'a>,
    pub(crate) input: Input,
    handler: EventHandler<'a>,
    /// The home position that the application chose, if any. The camera starts there, and the space
    /// bar returns it there.
    home: Option<Placement>,
    /// The events that remain to be replayed. Live input is ignored until this queue is empty.
    replay: VecDeque<Event>,
    /// Whether the user has paused the replay, which stops the session's clock.
    is_replay_paused: bool,
    /// The clock's value when the window opened. It is 0, or in a replay the time of the first
    /// recorded event. A pause of the replay moves it back.
    start_time: f64,
    /// The session's clock, which gives each live event its time, in seconds.
    time: f64,
    /// Whether a manipulator's request to centre the pointer is still pending.
    pub(crate) should_center_pointer: bool,
}

impl<'a> Session<'a> {
    /// Creates a session, runs the initial commands and moves the camera to its home position.
    pub(crate) fn start(
        mut view: View<'a>,
        handler: EventHandler<'a>,
        commands: Vec<Command>,
        replay: Option<Vec<Event>>,
    ) -> Result<Self> {
        let is_replay = replay.is_some();
        let replay = VecDeque::from(replay.unwrap_or_default());
        let start_time = replay.front().map_or(0.0, Event::time);
        view.pose_scene(start_time)?;
        let chosen_manipulator = commands.iter().rev().find_map(|command| match command {
            &Command::Manipulator(kind) => Some(kind),
            _ => None,
        });

        // A replay starts with the default pilot, a drive manipulator, at its home position. A live
        // session that uses the drive manipulator must start there too, so that its recording
        // replays exactly. The other manipulators do not need this step, and it can be slow,
        // because it may load a paged scene's finest level of detail.
        let has_custom = view.manipulators.has_custom();
        if has_custom || is_replay || chosen_manipulator == Some(ManipulatorKind::Drive) {
            view.home();
        }
        let mut session = Self {
            view,
            input: Input::default(),
            handler,
            home: None,
            replay: VecDeque::new(),
            is_replay_paused: false,
            start_time,
            time: start_time,
            should_center_pointer: false,
        };

        // Apply the viewer's defaults, unless there is a recording, which has its own settings.
        if !is_replay {
            session.command(Command::Set(Setting::LocalUp(LocalUp::Scene)))?;
            if chosen_manipulator.is_none() && !has_custom {
                session.command(Command::Manipulator(ManipulatorKind::Trackball))?;
            }
        }
        for command in commands {
            match command {
                Command::Place(home) => session.home = Some(home),
                command => session.command(command)?,
            }
        }
        let selected_kind = session.view.manipulators.selected_kind();
        match (selected_kind, session.home.clone()) {
            // The application's manipulator is at home already, and may have its own use for the
            // space bar.
            (None, None) => {}
            (None, Some(home)) => session.command(Command::Place(home))?,
            (Some(_), None) if is_replay => session.send_home_key()?,
            (Some(_), _) => session.go_home()?,
        }
        session.view.camera_path.start_playing(selected_kind);

        // Queue the replay last. The events above are sent as live events, which the session
        // ignores while a replay is queued.
        session.replay = replay;
        Ok(session)
    }

    /// Sets the clock from the time that has passed since the window opened.
    pub(crate) fn set_elapsed_seconds(&mut self, seconds: f64) {
        if self.is_replay_paused {
            self.start_time = self.time - seconds;
        } else {
            self.time = self.start_time + seconds;
        }
    }

    /// Stops the scene's time, or lets it go on. During a replay, this stops the replay instead.
    pub(crate) fn toggle_pause(&mut self) -> Result<()> {
        if !self.replay.is_empty() || self.is_replay_paused {
            self.is_replay_paused ^= true;
            Ok(())
        } else if self.view.pilot().is_paused() {
            self.command(Command::Resume)
        } else {
            self.command(Command::Pause)
        }
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.is_replay_paused || self.view.pilot().is_paused()
    }

    /// Returns the time on the session's clock, in seconds.
    pub(crate) fn time(&self) -> f64 {
        self.time
    }

    /// Sends an input event with the current time, pointer position and buttons.
    pub(crate) fn send(&mut self, kind: EventKind) -> Result<()> {
        self.play_live(self.input.event(self.time, kind))
    }

    /// [Sends](Self::send) a key event, and returns whether the manipulator or a handler has
    /// handled it. An event that is only for the handlers is marked as consumed.
    pub(crate) fn offer_key(&mut self, kind: EventKind, is_for_handlers: bool) -> Result<bool> {
        if !self.replay.is_empty() {
            return Ok(false);
        }
        let mut event = self.input.event(self.time, kind);
        if is_for_handlers {
            event.consume();
        }
        self.view.is_key_consumed = false;
        Ok(self.play(event)?.handled || self.view.is_key_consumed)
    }

    /// Sends an event to the playback of the camera path.
    pub(crate) fn send_to_playback(&mut self, kind: EventKind) {
        self.view.play_camera_path(self.time, kind);
    }

    /// Sends a command to the pilot, as an event. A command that takes the camera ends the playback
    /// of the camera path.
    pub(crate) fn command(&mut self, command: Command) -> Result<()> {
        if matches!(command, Command::Manipulator(_) | Command::Place(_)) {
            self.view.camera_path.stop_playing();
        }
        self.play_live(self.input.command(self.time, command))
    }

    /// Sends a press of the space bar, which moves any manipulator to its own home position.
    pub(crate) fn send_home_key(&mut self) -> Result<()> {
        self.send(EventKind::KeyDown(HOME_KEY))
    }

    /// Moves the camera to the application's home position, or to a default if there is none.
    ///
    /// The default for the drive manipulator, and for the application's, is its own home position.
    /// For the other manipulators it is an overview of the whole scene, because their own home
    /// positions do not make the scene fill the window.
    pub(crate) fn go_home(&mut self) -> Result<()> {
        self.send_home_key()?;
        let home = match (&self.home, self.view.manipulators.selected_kind()) {
            (Some(home), _) => home.clone(),
            (None, None | Some(ManipulatorKind::Drive)) => return Ok(()),
            (None, _) => self.view.overview(),
        };
        self.command(Command::Place(home))
    }

    /// Plays the queued commands, then the replayed events that are due, and then a frame event.
    pub(crate) fn advance_frame(&mut self) -> Result<()> {
        for command in mem::take(&mut self.view.queued_commands) {
            self.command(command)?;
        }
        while let Some(event) = self.replay.pop_front_if(|event| event.time() <= self.time) {
            self.play(event)?;
            if self.replay.is_empty() {
                // Stop walking, in case the recording ended while a movement key was held.
                self.command(Command::Walk(Vector2::zeros()))?;
            }
        }
        if self.replay.is_empty() {
            self.follow_camera_path()?;
        }
        self.send(EventKind::Frame)
    }

    /// Puts the camera on the camera path, if that is playing.
    ///
    /// Each pose is sent as a command to the trackball, which accepts any pose. A recording of the
    /// events therefore replays without the path's file.
    fn follow_camera_path(&mut self) -> Result<()> {
        const TRACKBALL: ManipulatorKind = ManipulatorKind::Trackball;

        let Some(pose) = self.view.play_camera_path(self.time, EventKind::Frame) else {
            return Ok(());
        };
        if self.view.manipulators.selected_kind() != Some(TRACKBALL) {
            self.play(
                self.input
                    .command(self.time, Command::Manipulator(TRACKBALL)),
            )?;
        }
        if let Some(placement) = self.view.with_world(|world| spawn::at_pose(pose, world)) {
            self.play(self.input.command(self.time, Command::Place(placement)))?;
        }
        Ok(())
    }

    /// Plays an event, unless a replay is in progress.
    fn play_live(&mut self, event: Event) -> Result<()> {
        if self.replay.is_empty() {
            self.play(event)?;
        }
        Ok(())
    }

    fn play(&mut self, event: Event) -> Result<Response> {
        let response = self.view.play(event)?;
        self.should_center_pointer |= response.center_pointer;
        (self.handler)(&mut self.view);
        Ok(response)
    }
}
