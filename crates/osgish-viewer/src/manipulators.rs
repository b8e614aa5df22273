//! Routes events to the pilot, which holds the built-in manipulators, or to the *custom*
//! manipulator, which the application has given to the viewer.
//!
//! Events alone decide which of the two controls the camera, so a replay switches as its recording
//! did.

use std::any::Any;
use std::fmt;

use osgish_core::{Isometry3, Vector2};
use osgish_manip::{
    CollisionWorld, Command, Event, EventKind, Input, Key, Manipulator, ManipulatorKind, Pilot,
    Response, SettingError,
};

use crate::spawn;

/// The key that selects the custom manipulator. It follows the keys of the built-in ones.
pub(crate) const CUSTOM_KEY: Key = Key::Char('7');
/// The key that moves any manipulator to its home position.
pub(crate) const HOME_KEY: Key = Key::Char(' ');

/// A manipulator that can be downcast to its concrete type.
trait AnyManipulator: Manipulator + Any {}

impl<M: Manipulator + Any> AnyManipulator for M {}

/// All of a viewer's manipulators.
#[derive(Default)]
pub(crate) struct Manipulators {
    /// The built-in manipulators, and the settings that apply to the custom one too.
    pub(crate) pilot: Pilot,
    custom: Option<Box<dyn AnyManipulator>>,
    is_custom_selected: bool,
    /// The keys whose press the custom manipulator has received, but not yet their release.
    custom_held_keys: Vec<Key>,
}

impl Manipulators {
    /// Sets the custom manipulator, and selects it.
    pub(crate) fn set_custom(&mut self, manipulator: impl Manipulator + 'static) {
        self.custom = Some(Box::new(manipulator));
        self.is_custom_selected = true;
    }

    pub(crate) fn has_custom(&self) -> bool {
        self.custom.is_some()
    }

    pub(crate) fn custom<M: 'static>(&self) -> Option<&M> {
        <dyn Any>::downcast_ref(self.custom.as_deref()?)
    }

    pub(crate) fn custom_mut<M: 'static>(&mut self) -> Option<&mut M> {
        <dyn Any>::downcast_mut(self.custom.as_deref_mut()?)
    }

    /// Returns the built-in manipulator that controls the camera, or `None` if the custom one does.
    pub(crate) fn selected_kind(&self) -> Option<ManipulatorKind> {
        (!self.is_custom_selected).then(|| self.pilot.kind())
    }

    /// Returns the camera-to-world transform.
    pub(crate) fn pose(&self) -> Isometry3<f64> {
        match &self.custom {
            Some(custom) if self.is_custom_selected => custom.pose(),
            _ => self.pilot.pose(),
        }
    }

    /// Returns whether the selected manipulator uses the pointer as a joystick.
    pub(crate) fn steers_with_pointer(&self) -> bool {
        match &self.custom {
            Some(custom) if self.is_custom_selected => custom.steers_with_pointer(),
            _ => matches!(
                self.pilot.kind(),
                ManipulatorKind::Drive | ManipulatorKind::Flight
            ),
        }
    }

    /// Moves the selected manipulator to its home position.
    pub(crate) fn home(&mut self, world: &dyn CollisionWorld) {
        match &mut self.custom {
            Some(custom) if self.is_custom_selected => custom.home(world),
            _ => self.pilot.home(world),
        };
    }

    /// Lets the custom manipulator catch up with the edits since the frame event.
    pub(crate) fn follow_scene(&mut self, world: &dyn CollisionWorld) {
        if let Some(custom) = &mut self.custom {
            custom.follow_scene(world);
        }
    }

    /// Passes an event to the selected manipulator, or selects another one.
    pub(crate) fn play(
        &mut self,
        event: &Event,
        world: &dyn CollisionWorld,
    ) -> Result<Response, SettingError> {
        let pilot = &mut self.pilot;
        let Some(custom) = self.custom.as_deref_mut() else {
            return pilot.play(event, world);
        };
        let is_press_of = |key| event.kind() == EventKind::KeyDown(key) && !event.is_consumed();
        let command_event = |command| Input::default().command(event.time(), command);

        if !self.is_custom_selected {
            if !is_press_of(CUSTOM_KEY) {
                return pilot.play(event, world);
            }
            self.is_custom_selected = true;
            pilot.play(&command_event(Command::Walk(Vector2::zeros())), world)?;
            custom.set_pose(pilot.pose(), world);
            return Ok(custom.init(world));
        }

        match event.command() {
            None => {
                match event.kind() {
                    EventKind::KeyDown(key) if !self.custom_held_keys.contains(&key) => {
                        self.custom_held_keys.push(key);
                    }
                    EventKind::KeyUp(key) => self.custom_held_keys.retain(|&held| held != key),
                    _ => {}
                }
                let response = custom.handle(event, world);
                if is_press_of(HOME_KEY) && !response.handled {
                    return Ok(custom.home(world));
                }
                Ok(response)
            }
            Some(Command::Place(placement)) => {
                let response = custom.init(world);
                custom.place(placement, world)?;
                Ok(response)
            }
            Some(&Command::Walk(velocity)) => {
                custom.set_walk(velocity);
                Ok(Response::default())
            }
            Some(Command::Manipulator(_)) => {
                // The custom manipulator will not see the release of any key that is held now.
                self.is_custom_selected = false;
                custom.set_walk(Vector2::zeros());
                for key in self.custom_held_keys.drain(..) {
                    let release = Input::default().event(event.time(), EventKind::KeyUp(key));
                    custom.handle(&release, world);
                }

                let response = pilot.play(event, world)?;
                match spawn::at_pose(custom.pose(), world) {
                    Some(placement) => pilot.play(&command_event(Command::Place(placement)), world),
                    None => Ok(response),
                }
            }
            Some(_) => pilot.play(event, world),
        }
    }
}

impl fmt::Debug for Manipulators {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manipulators")
            .field("pilot", &self.pilot)
            .field("is_custom_selected", &self.is_custom_selected)
            .finish_non_exhaustive()
    }
}
