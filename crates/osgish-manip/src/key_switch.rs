//! A manipulator that switches between other manipulators at a key press.

use std::any::Any;
use std::fmt;

use nalgebra::{Isometry3, Vector2};

use crate::error::SettingError;
use crate::event::{Event, EventKind, Key};
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::world::CollisionWorld;

/// A set of manipulators, each selected by a key.
///
/// A newly selected manipulator starts from the camera's current pose. As in OSG, it also receives
/// the key press that selected it.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::cuboid([50.0, 50.0, 1.0]).build()?);
/// let mut switch = KeySwitchManipulator::new('1', OrbitManipulator::default())
///     .with('2', DriveManipulator::default());
/// switch.place(&Placement::new([0.0, -20.0, 30.0], [0.0; 3], [0.0, 0.0, 1.0])?, &scene)?;
/// switch.handle(&Input::default().event(0.0, EventKind::KeyDown(Key::Char('2'))), &scene);
/// assert!((switch.eye().z - 2.5).abs() < 1e-9); // The drive has dropped to the ground.
/// assert_eq!(switch.get('2').map(DriveManipulator::speed), Some(0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "KeySwitchMatrixManipulator")]
pub struct KeySwitchManipulator {
    entries: Vec<Entry>,
    /// The index of the entry that controls the camera.
    current: usize,
}

struct Entry {
    key: char,
    manipulator: Box<dyn AnyManipulator>,
}

/// A manipulator that can be downcast to its concrete type.
trait AnyManipulator: Manipulator + Any + Send + Sync {}

impl<M: Manipulator + Any + Send + Sync> AnyManipulator for M {}

impl KeySwitchManipulator {
    /// Creates a switch with a single manipulator, which is selected.
    pub fn new(key: char, first: impl Manipulator + Send + Sync + 'static) -> Self {
        let manipulator = Box::new(first);
        Self {
            entries: vec![Entry { key, manipulator }],
            current: 0,
        }
    }

    /// Adds a manipulator, replacing any manipulator that has the same key.
    #[doc(alias = "addMatrixManipulator")]
    #[must_use]
    pub fn with(mut self, key: char, other: impl Manipulator + Send + Sync + 'static) -> Self {
        let manipulator = Box::new(other);
        match self.index_of(key) {
            Some(index) => self.entries[index].manipulator = manipulator,
            None => self.entries.push(Entry { key, manipulator }),
        }
        self
    }

    /// Returns the key of the selected manipulator.
    #[doc(alias = "getCurrentMatrixManipulator")]
    pub fn current_key(&self) -> char {
        self.entries[self.current].key
    }

    /// Selects the manipulator for `key`, calls its [`init`](Manipulator::init), and returns the
    /// response.
    ///
    /// Returns `None` if that manipulator is already selected, or if no manipulator has the key.
    #[doc(alias = "selectMatrixManipulator")]
    pub fn select(&mut self, key: char, world: &dyn CollisionWorld) -> Option<Response> {
        let index = self.index_of(key)?;
        if index == self.current {
            return None;
        }
        let pose = self.pose();
        self.current = index;
        self.current_mut().set_pose(pose, world);
        Some(self.current_mut().init(world))
    }

    /// Returns the manipulator for `key`, if there is one and its type is `M`.
    #[doc(alias = "getMatrixManipulatorWithKey")]
    pub fn get<M: Manipulator + 'static>(&self, key: char) -> Option<&M> {
        let index = self.index_of(key)?;
        <dyn Any>::downcast_ref(&*self.entries[index].manipulator)
    }

    /// Returns the manipulator for `key` mutably, if there is one and its type is `M`.
    pub fn get_mut<M: Manipulator + 'static>(&mut self, key: char) -> Option<&mut M> {
        let index = self.index_of(key)?;
        <dyn Any>::downcast_mut(&mut *self.entries[index].manipulator)
    }

    fn index_of(&self, key: char) -> Option<usize> {
        self.entries.iter().position(|entry| entry.key == key)
    }

    fn current_mut(&mut self) -> &mut dyn Manipulator {
        &mut *self.entries[self.current].manipulator
    }
}

impl Manipulator for KeySwitchManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        let key = match event.kind() {
            EventKind::KeyDown(Key::Char(key)) if !event.is_consumed() => Some(key),
            _ => None,
        };
        let switch_response = key.and_then(|key| self.select(key, world));
        let event_response = self.current_mut().handle(event, world);
        let mut response = switch_response.unwrap_or(event_response);
        response.handled |= key == Some(self.current_key());
        response
    }

    /// Moves every manipulator to its home (starting) position. By contrast, pressing the space bar
    /// sends only the selected manipulator home.
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let mut current_response = Response::default();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let response = entry.manipulator.home(world);
            if index == self.current {
                current_response = response;
            }
        }
        current_response
    }

    fn set_home(&mut self, home: Option<Placement>) {
        for entry in &mut self.entries {
            entry.manipulator.set_home(home.clone());
        }
    }

    fn pose(&self) -> Isometry3<f64> {
        self.entries[self.current].manipulator.pose()
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        self.current_mut().set_pose(pose, world);
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.current_mut().place(at, world)
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        for entry in &mut self.entries {
            entry.manipulator.attach(world);
        }
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        self.current_mut().init(world)
    }

    fn follow_scene(&mut self, world: &dyn CollisionWorld) {
        self.current_mut().follow_scene(world);
    }

    fn set_walk(&mut self, velocity: Vector2<f64>) {
        for entry in &mut self.entries {
            entry.manipulator.set_walk(velocity);
        }
    }

    fn steers_with_pointer(&self) -> bool {
        self.entries[self.current].manipulator.steers_with_pointer()
    }
}

impl fmt::Debug for KeySwitchManipulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeySwitchManipulator")
            .field("current_key", &self.current_key())
            .finish_non_exhaustive()
    }
}
