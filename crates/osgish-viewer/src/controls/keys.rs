use std::collections::HashSet;

use osgish_core::Vector2;
use osgish_manip::{Command, DriveProfile, EventKind, Key, ManipulatorKind};
use winit::event::KeyEvent;
use winit::keyboard::KeyCode::{self, *};
use winit::keyboard::PhysicalKey;

use crate::error::Result;
use crate::session::Session;
use crate::spawn;

const DIGITS: [KeyCode; 6] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6];
/// How many times as fast it walks with Shift.
const RUNNING: f64 = 4.0;

/// W, A, S, D and the digits go by their places, so that they work on any layout.
#[derive(Default)]
pub(crate) struct Keys {
    held: HashSet<KeyCode>,
    walk: Vector2<f64>,
    pub(crate) showing: Showing,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Showing {
    pub(crate) is_outside: bool,
    pub(crate) is_bare: bool,
}

impl Keys {
    pub(crate) fn take(&mut self, event: &KeyEvent, session: &mut Session<'_>) -> Result {
        let (PhysicalKey::Code(code), false) = (event.physical_key, event.repeat) else {
            return Ok(());
        };
        let is_down = event.state.is_pressed();
        let kind: fn(Key) -> EventKind = match is_down {
            true => EventKind::KeyDown,
            false => EventKind::KeyUp,
        };
        match is_down {
            true => self.held.insert(code),
            false => self.held.remove(&code),
        };
        let text = event.logical_key.to_text().unwrap_or_default();
        let character = text.parse().ok().filter(|it: &char| !it.is_control());
        let digit = DIGITS.iter().position(|&digit| digit == code);
        match (code, character.map(|it| it.to_ascii_lowercase())) {
            (KeyW | KeyA | KeyS | KeyD | ShiftLeft | ShiftRight, _) => self.walk(session)?,
            (ArrowUp, _) => session.send(kind(Key::Up))?,
            (ArrowDown, _) => session.send(kind(Key::Down))?,
            (Space, _) if is_down => session.go_home()?,
            (Escape, _) if is_down => session.view.close(),
            (_, Some('p')) if is_down => next_profile(session)?,
            (_, Some('o')) if is_down => self.showing.is_outside ^= true,
            (_, Some('h')) if is_down => self.showing.is_bare ^= true,
            _ if is_down && let Some(digit) = digit => {
                choose(ManipulatorKind::ALL[digit], session)?
            }
            _ => character.map_or(Ok(()), |it| session.mention(kind(Key::Char(it))))?,
        }
        Ok(())
    }

    /// What the left and right arrows ask for, from −1 to 1.
    pub(crate) fn turn(&self) -> f64 {
        self.axis(ArrowLeft, ArrowRight)
    }

    pub(crate) fn has_control(&self) -> bool {
        self.held.contains(&ControlLeft) || self.held.contains(&ControlRight)
    }

    fn axis(&self, less: KeyCode, more: KeyCode) -> f64 {
        f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less))
    }

    fn walk(&mut self, session: &mut Session<'_>) -> Result {
        let way = Vector2::new(self.axis(KeyA, KeyD), self.axis(KeyS, KeyW));
        let is_running = self.held.contains(&ShiftLeft) || self.held.contains(&ShiftRight);
        let pace = if is_running { RUNNING } else { 1.0 };
        let walk = way.try_normalize(0.0).unwrap_or_default() * pace;
        match std::mem::replace(&mut self.walk, walk) == walk {
            true => Ok(()),
            false => session.command(Command::Walk(walk)),
        }
    }
}

/// OSG's viewer would leave a driver in the air, and an orbit's centre far behind what is seen.
fn choose(kind: ManipulatorKind, session: &mut Session<'_>) -> Result {
    let pilot = session.view.pilot();
    let (pose, height) = (pilot.pose(), pilot.drive().height());
    if kind == pilot.kind() {
        return Ok(());
    }
    session.command(Command::Manipulator(kind))?;
    let spot = session.view.in_world(|world| match kind {
        ManipulatorKind::Drive => spawn::standing_near(pose, height, world),
        ManipulatorKind::Flight | ManipulatorKind::FirstPerson => None,
        _ => spawn::circling(pose, world),
    });
    match spot {
        Some(spot) => session.command(Command::Place(spot)),
        None if kind == ManipulatorKind::Drive => session.send(EventKind::KeyDown(Key::Char(' '))),
        // It would look straight down.
        None if kind == ManipulatorKind::Terrain => session.go_home(),
        None => Ok(()),
    }
}

fn next_profile(session: &mut Session<'_>) -> Result {
    let now = session.view.pilot().drive().profile();
    let mut round = DriveProfile::ALL
        .iter()
        .cycle()
        .skip_while(|&&it| it != now);
    session.command(Command::Profile(round.nth(1).copied().unwrap_or(now)))?;
    choose(ManipulatorKind::Drive, session)
}
