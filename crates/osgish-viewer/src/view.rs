use osgish_core::{Camera, Scene};
use osgish_intersect::Hit;
use osgish_io::{Pager, ReadError};
use osgish_manip::{CollisionWorld, Command, Event, EventKind, Input, Pilot, Placement, Response};
use osgish_render::{Lens, internal};

use crate::error::Result;

/// What a [`Viewer`](crate::Viewer) lends to its callbacks.
#[derive(Debug)]
pub struct View<'a> {
    scene: &'a mut Scene,
    pub(crate) pager: Option<&'a mut Pager>,
    pilot: Pilot,
    event: Event,
    pub(crate) lens: Lens,
    pub(crate) clicked: Option<Hit>,
    pub(crate) commands: Vec<Command>,
    pub(crate) texture_errors: Vec<ReadError>,
    pub(crate) is_closing: bool,
}

impl<'a> View<'a> {
    pub(crate) fn new(scene: &'a mut Scene) -> Self {
        Self {
            scene,
            pager: None,
            pilot: Pilot::default(),
            event: Input::default().event(0.0, EventKind::Frame),
            lens: Lens::default(),
            clicked: None,
            commands: Vec::new(),
            texture_errors: Vec::new(),
            is_closing: false,
        }
    }

    /// The scene that is drawn.
    #[doc(alias = "getSceneData")]
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The same, to be edited. The next picture and the next step see the change.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// The pager, if one was given.
    #[doc(alias = "getDatabasePager")]
    pub fn pager(&self) -> Option<&Pager> {
        self.pager.as_deref()
    }

    /// What moves the camera.
    #[doc(alias = "getCameraManipulator")]
    pub fn pilot(&self) -> &Pilot {
        &self.pilot
    }

    /// The pilot's camera.
    #[doc(alias = "getCamera")]
    pub fn camera(&self) -> Camera {
        self.in_world(|world| self.lens.camera(self.pilot.pose(), world))
    }

    /// The event that the pilot has just had: before a picture, its frame. A key that the viewer
    /// has no use for comes as one that is [consumed](Event::is_consumed).
    #[doc(alias = "getFrameStamp")]
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// What the user has clicked on since the last picture.
    #[doc(alias = "computeIntersections")]
    pub fn clicked(&self) -> Option<&Hit> {
        self.clicked.as_ref()
    }

    /// Tells the pilot something, before the next frame.
    pub fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Why textures were left out since the last call. Each is told of once.
    pub fn take_texture_errors(&mut self) -> Vec<ReadError> {
        std::mem::take(&mut self.texture_errors)
    }

    /// Closes the window.
    #[doc(alias = "setDone")]
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    pub(crate) fn in_world<T>(&self, ask: impl FnOnce(&dyn CollisionWorld) -> T) -> T {
        match self.pager() {
            Some(pager) => ask(pager),
            None => ask(&self.pilot.query(self.scene)),
        }
    }

    pub(crate) fn home(&mut self) {
        self.steer(Pilot::home);
    }

    pub(crate) fn play(&mut self, event: Event) -> Result<Response> {
        let response = self.steer(|pilot, world| pilot.play(&event, world));
        self.event = event;
        Ok(response?)
    }

    pub(crate) fn overview(&mut self) -> Placement {
        match &self.pager {
            Some(pager) => {
                internal::paged_overview(&self.lens, self.scene, self.pilot.mask(), pager)
            }
            None => internal::overview(&self.lens, &self.pilot.query(self.scene)),
        }
    }

    /// Loads some of the files that a camera wants.
    pub(crate) fn page(&mut self, camera: &Camera) {
        if let Some(pager) = &self.pager {
            pager.follow(self.scene, camera);
        }
    }

    fn steer<T>(&mut self, act: impl FnOnce(&mut Pilot, &dyn CollisionWorld) -> T) -> T {
        let query = self.pilot.query(self.scene);
        match &mut self.pager {
            Some(pager) => {
                pager.obey(&self.pilot);
                act(&mut self.pilot, *pager)
            }
            None => act(&mut self.pilot, &query),
        }
    }
}
