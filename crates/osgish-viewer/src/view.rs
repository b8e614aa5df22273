//! The state that a viewer shares with the application's callbacks.

use osgish_core::{Camera, Scene, Update};
use osgish_intersect::Hit;
use osgish_io::{Pager, ReadError};
use osgish_manip::{CollisionWorld, Command, Event, EventKind, Input, Pilot, Placement, Response};
use osgish_render::Lens;
use osgish_render::internal::{overview, paged_overview};

use crate::error::Result;

/// The scene, camera and latest event of a running [`Viewer`](crate::Viewer). The viewer passes
/// this to its callbacks.
#[derive(Debug)]
pub struct View<'a> {
    scene: &'a mut Scene,
    pub(crate) pager: Option<&'a mut Pager>,
    pilot: Pilot,
    event: Event,
    /// The scene's time when the events' time is 0, or `None` if time does not pass in the scene.
    pub(crate) time_offset: Option<f64>,
    /// The projection. Its size follows the window's size.
    pub(crate) lens: Lens,
    pub(crate) clicked: Option<Hit>,
    /// The commands to send to the pilot (the camera's controller) before the next frame.
    pub(crate) queued_commands: Vec<Command>,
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
            time_offset: None,
            lens: Lens::default(),
            clicked: None,
            queued_commands: Vec::new(),
            texture_errors: Vec::new(),
            is_closing: false,
        }
    }

    /// Returns the scene that is drawn.
    #[doc(alias = "getSceneData")]
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// Returns the scene for editing. An edit affects both drawing and collisions, from the next
    /// frame on.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// Returns the pager, which loads linked files on demand, if the viewer has one.
    #[doc(alias = "getDatabasePager")]
    pub fn pager(&self) -> Option<&Pager> {
        self.pager.as_deref()
    }

    /// Returns the pilot, which controls the camera.
    #[doc(alias = "getCameraManipulator")]
    pub fn pilot(&self) -> &Pilot {
        &self.pilot
    }

    /// Returns a camera at the pilot's pose, with the window's size and field of view.
    #[doc(alias = "getCamera")]
    pub fn camera(&self) -> Camera {
        self.with_world(|world| self.lens.camera(self.pilot.pose(), world))
    }

    /// Returns the event that the pilot received last. In the frame callback, this is normally the
    /// frame event.
    ///
    /// If the user types a character that the viewer does not use, the key event appears here for
    /// the application to handle. The viewer marks that event as [consumed](Event::is_consumed), so
    /// that the pilot ignores it.
    #[doc(alias = "getFrameStamp")]
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Returns the surface that the user has clicked on since the previous frame, if any.
    #[doc(alias = "computeIntersections")]
    pub fn clicked(&self) -> Option<&Hit> {
        self.clicked.as_ref()
    }

    /// Queues a command, which the pilot receives before the next frame.
    pub fn command(&mut self, command: Command) {
        self.queued_commands.push(command);
    }

    /// Returns an error for each texture that has failed to load since the last call.
    ///
    /// Surfaces are drawn without these textures. Each texture is reported only once.
    pub fn take_texture_errors(&mut self) -> Vec<ReadError> {
        std::mem::take(&mut self.texture_errors)
    }

    /// Closes the window.
    #[doc(alias = "setDone")]
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    /// Calls `action` with the world that the camera collides with. That world is the pager if
    /// there is one, or else the scene.
    pub(crate) fn with_world<T>(&self, action: impl FnOnce(&dyn CollisionWorld) -> T) -> T {
        match self.pager() {
            Some(pager) => action(pager),
            None => action(&self.pilot.query(self.scene)),
        }
    }

    /// Moves the pilot to its home position directly, without an event.
    pub(crate) fn home(&mut self) {
        self.update_pilot(Pilot::home);
    }

    /// Passes an event to the pilot, and stores it as the latest event.
    pub(crate) fn play(&mut self, event: Event) -> Result<Response> {
        if event.kind() == EventKind::Frame {
            self.pose_scene(event.time())?;
        }
        let response = self.update_pilot(|pilot, world| pilot.play(&event, world));
        self.event = event;
        Ok(response?)
    }

    /// Poses the scene for an event's time, if time passes in the scene.
    pub(crate) fn pose_scene(&mut self, event_time: f64) -> Result<()> {
        if let Some(time) = self.time_offset.map(|offset| offset + event_time) {
            self.scene.accept_mut(&mut Update::at(time))?;
            if let Some(pager) = &mut self.pager {
                pager.set_time(time);
            }
        }
        Ok(())
    }

    /// Returns a placement from which the whole scene fills the window.
    pub(crate) fn overview(&mut self) -> Placement {
        match &self.pager {
            Some(pager) => paged_overview(&self.lens, self.scene, self.pilot.mask(), pager),
            None => overview(&self.lens, &self.pilot.query(self.scene)),
        }
    }

    /// Loads the next few files that a camera needs, if there is a pager.
    pub(crate) fn page_in(&mut self, camera: &Camera) {
        if let Some(pager) = &self.pager {
            pager.follow(self.scene, camera);
        }
    }

    /// Calls `action` with the pilot and a collision world that uses the pilot's current settings.
    fn update_pilot<T>(&mut self, action: impl FnOnce(&mut Pilot, &dyn CollisionWorld) -> T) -> T {
        let query = self.pilot.query(self.scene);
        match &mut self.pager {
            Some(pager) => {
                pager.obey(&self.pilot);
                action(&mut self.pilot, *pager)
            }
            None => action(&mut self.pilot, &query),
        }
    }
}
