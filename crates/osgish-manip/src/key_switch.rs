use std::any::Any;
use std::fmt;

use nalgebra::Isometry3;

use crate::{
    CollisionWorld, Event, EventKind, Key, Manipulator, Placement, Response, SettingError,
};

/// Several manipulators, of which a key chooses one. That one takes the camera over where it is,
/// and is then given the key too, as in OSG.
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::cuboid([50.0, 50.0, 1.0]).build()?);
/// let mut switch = KeySwitchManipulator::new('1', OrbitManipulator::default())
///     .with('2', DriveManipulator::default());
/// switch.place(&Placement::new([0.0, -20.0, 30.0], [0.0; 3], [0.0, 0.0, 1.0])?, &scene)?;
/// switch.handle(&Input::default().event(0.0, EventKind::KeyDown(Key::Char('2'))), &scene);
/// assert!((switch.eye().z - 2.5).abs() < 1e-9); // the driver has dropped to the ground
/// assert_eq!(switch.get('2').map(DriveManipulator::speed), Some(0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "KeySwitchMatrixManipulator")]
pub struct KeySwitchManipulator {
    choices: Vec<(char, Box<dyn Choice>)>,
    current: usize,
}

trait Choice: Manipulator + Any + Send + Sync {}

impl<M: Manipulator + Any + Send + Sync> Choice for M {}

impl KeySwitchManipulator {
    /// One with a single choice, which is current.
    pub fn new(key: char, first: impl Manipulator + Send + Sync + 'static) -> Self {
        Self {
            choices: vec![(key, Box::new(first))],
            current: 0,
        }
    }

    /// Adds a choice, in place of any that has that key.
    #[doc(alias = "addMatrixManipulator")]
    #[must_use]
    pub fn with(mut self, key: char, other: impl Manipulator + Send + Sync + 'static) -> Self {
        match self.find(key) {
            Some(index) => self.choices[index].1 = Box::new(other),
            None => self.choices.push((key, Box::new(other))),
        }
        self
    }

    /// The key of the one that has the camera.
    #[doc(alias = "getCurrentMatrixManipulator")]
    pub fn current_key(&self) -> char {
        self.choices[self.current].0
    }

    /// Hands the camera to the one with a key. `None` if that has it already, or there is no such key.
    #[doc(alias = "selectMatrixManipulator")]
    pub fn select(&mut self, key: char, world: &dyn CollisionWorld) -> Option<Response> {
        let chosen = self.find(key).filter(|&chosen| chosen != self.current)?;
        let pose = self.pose();
        self.current = chosen;
        self.current().set_pose(pose, world);
        Some(self.current().init(world))
    }

    /// The one with a key, if it is an `M`.
    #[doc(alias = "getMatrixManipulatorWithKey")]
    pub fn get<M: Manipulator + 'static>(&self, key: char) -> Option<&M> {
        <dyn Any>::downcast_ref(&*self.choices[self.find(key)?].1)
    }

    /// The same, to be changed.
    pub fn get_mut<M: Manipulator + 'static>(&mut self, key: char) -> Option<&mut M> {
        let index = self.find(key)?;
        <dyn Any>::downcast_mut(&mut *self.choices[index].1)
    }

    fn find(&self, key: char) -> Option<usize> {
        self.choices.iter().position(|choice| choice.0 == key)
    }

    fn current(&mut self) -> &mut dyn Manipulator {
        &mut *self.choices[self.current].1
    }
}

impl Manipulator for KeySwitchManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        let switched = match event.kind() {
            EventKind::KeyDown(Key::Char(key)) if !event.is_consumed() => self.select(key, world),
            _ => None,
        };
        let response = self.current().handle(event, world);
        switched.map_or(response, |switched| Response {
            handled: true,
            ..switched
        })
    }

    /// All of them go home. The space bar sends only the current one.
    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let mut responses = Vec::from_iter(self.choices.iter_mut().map(|it| it.1.home(world)));
        responses.swap_remove(self.current)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        (self.choices.iter_mut()).for_each(|it| it.1.set_home(home.clone()));
    }

    fn pose(&self) -> Isometry3<f64> {
        self.choices[self.current].1.pose()
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        self.current().set_pose(pose, world);
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.current().place(at, world)
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        self.choices.iter_mut().for_each(|it| it.1.attach(world));
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        self.current().init(world)
    }
}

impl fmt::Debug for KeySwitchManipulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut switch = f.debug_struct("KeySwitchManipulator");
        (switch.field("current_key", &self.current_key())).finish_non_exhaustive()
    }
}
