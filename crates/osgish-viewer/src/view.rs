//! The state that a viewer shares with the application's callbacks.

use std::path::PathBuf;

use osgish_core::{Camera, Isometry3, NodePath, Scene, Update};
use osgish_intersect::Hit;
use osgish_io::{Pager, ReadError, WriteError};
use osgish_manip::{
    CollisionWorld, Command, Event, EventKind, Input, Manipulator, Pilot, Placement, Response,
};
use osgish_render::Lens;
use osgish_render::internal::{overview, paged_overview};

use crate::camera_path::CameraPath;
use crate::error::ViewerError;
use crate::highlight::Highlights;
use crate::manipulators::Manipulators;
use crate::paged_world::PagedWorld;
use crate::save::save_camera_path;

/// The scene, camera and latest event of a running [`Viewer`](crate::Viewer). The viewer passes
/// this to its callbacks.
#[derive(Debug)]
pub struct View<'a> {
    scene: &'a mut Scene,
    pub(crate) pager: Option<&'a mut Pager>,
    pub(crate) manipulators: Manipulators,
    pub(crate) camera_path: CameraPath,
    pub(crate) highlights: Highlights,
    event: Event,
    /// The scene's time when the events' time is 0, or `None` if time does not pass in the scene.
    pub(crate) time_offset: Option<f64>,
    /// The projection. Its size follows the window's size.
    pub(crate) lens: Lens,
    pub(crate) clicked: Option<Hit>,
    /// The commands to send to the pilot (the camera's controller) before the next frame.
    pub(crate) queued_commands: Vec<Command>,
    pub(crate) texture_errors: Vec<ReadError>,
    saved_files: Vec<Result<PathBuf, WriteError>>,
    /// The latest message for the user, and the time of the event before it.
    pub(crate) notice: Option<(String, f64)>,
    /// Whether a handler has kept the latest key for the application.
    pub(crate) is_key_consumed: bool,
    pub(crate) is_closing: bool,
}

impl<'a> View<'a> {
    pub(crate) fn new(scene: &'a mut Scene) -> Self {
        Self {
            scene,
            pager: None,
            manipulators: Manipulators::default(),
            camera_path: CameraPath::default(),
            highlights: Highlights::default(),
            event: Input::default().event(0.0, EventKind::Frame),
            time_offset: None,
            lens: Lens::default(),
            clicked: None,
            queued_commands: Vec::new(),
            texture_errors: Vec::new(),
            saved_files: Vec::new(),
            notice: None,
            is_key_consumed: false,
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

    /// Returns the pilot, which holds the built-in manipulators. It controls the camera unless
    /// [your own manipulator](Self::manipulator) does.
    #[doc(alias = "getCameraManipulator")]
    pub fn pilot(&self) -> &Pilot {
        &self.manipulators.pilot
    }

    /// Returns the manipulator that you [gave the viewer](crate::Viewer::with_manipulator), if its
    /// type is `M`.
    pub fn manipulator<M: Manipulator + 'static>(&self) -> Option<&M> {
        self.manipulators.custom()
    }

    /// Returns [your manipulator](Self::manipulator) for editing.
    pub fn manipulator_mut<M: Manipulator + 'static>(&mut self) -> Option<&mut M> {
        self.manipulators.custom_mut()
    }

    /// Calls `action` with [your manipulator](Self::manipulator) and its world, which methods such
    /// as [`Manipulator::home`] need. Returns `None` if you gave the viewer no `M`.
    pub fn update_manipulator<M: Manipulator + 'static, T>(
        &mut self,
        action: impl FnOnce(&mut M, &dyn CollisionWorld) -> T,
    ) -> Option<T> {
        self.update_manipulators(|all, world| Some(action(all.custom_mut()?, world)))
    }

    /// Returns a camera at the selected manipulator's pose, with the window's size and field of
    /// view.
    #[doc(alias = "getCamera")]
    pub fn camera(&self) -> Camera {
        self.with_world(|world| self.lens.camera(self.manipulators.pose(), world))
    }

    /// Returns the event that the pilot received last. In the frame callback, this is normally the
    /// frame event.
    ///
    /// If the user types a character that the viewer does not use, the key event appears here for
    /// the application to handle. The viewer marks that event as [consumed](Event::is_consumed), so
    /// that the pilot ignores it. While your own manipulator is selected, every character and arrow
    /// key appears here, and is not marked.
    #[doc(alias = "getFrameStamp")]
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Keeps the viewer from running the shortcut that a [handler](crate::Viewer::with_handler)
    /// has just received. Call this if your application has its own use for C or Z.
    /// The keys that move or switch the camera have acted before the handler runs.
    #[doc(alias = "setHandled")]
    pub fn consume_key(&mut self) {
        self.is_key_consumed = true;
    }

    /// Returns the scene's time in seconds. It stands still while the user has paused the viewer,
    /// and a stalled frame adds half a second at most. Move your own objects by this clock.
    #[doc(alias = "getSimulationTime")]
    pub fn time(&self) -> f64 {
        self.time_offset.unwrap_or(0.0) + self.pilot().scene_time(self.event.time())
    }

    /// Tints a subgraph in the window with an sRGB colour, whose channels run from 0 to 1. The
    /// scene is not changed. Highlighting the same subgraph again replaces its colour.
    ///
    /// A node's id selects everything below that node. A longer path, such as a
    /// [hit's](Hit::path), selects only the instances whose paths pass through all of it. Where
    /// highlights are nested, the one that is lowest in the graph shows.
    #[doc(alias = "Outline", alias = "Scribe")]
    pub fn highlight(&mut self, subgraph: impl Into<NodePath>, color: [f64; 3]) {
        self.highlights.insert(&subgraph.into(), color);
    }

    /// Removes the [highlight](Self::highlight) that was set with the same node or path.
    pub fn remove_highlight(&mut self, subgraph: impl Into<NodePath>) {
        self.highlights.remove(&subgraph.into());
    }

    /// Removes every [highlight](Self::highlight).
    pub fn clear_highlights(&mut self) {
        self.highlights = Highlights::default();
    }

    /// Returns the surface that the user has clicked on since the previous frame, if any.
    #[doc(alias = "computeIntersections")]
    pub fn clicked(&self) -> Option<&Hit> {
        self.clicked.as_ref()
    }

    /// Queues a command, which the pilot receives before the next frame. While your own manipulator
    /// is selected, it receives [`Command::Place`] and [`Command::Walk`] instead.
    pub fn command(&mut self, command: Command) {
        self.queued_commands.push(command);
    }

    /// Returns an error for each texture that has failed to load since the last call.
    ///
    /// Surfaces are drawn without these textures. Each texture is reported only once.
    pub fn take_texture_errors(&mut self) -> Vec<ReadError> {
        std::mem::take(&mut self.texture_errors)
    }

    /// Returns the name of each screenshot and camera path that the user has saved since the last
    /// call, or the reason why it could not be saved. The window shows the same.
    #[doc(alias = "ScreenCaptureHandler")]
    pub fn take_saved_files(&mut self) -> Vec<Result<PathBuf, WriteError>> {
        std::mem::take(&mut self.saved_files)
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
            Some(pager) => action(&PagedWorld {
                pager,
                scene: self.scene,
            }),
            None => action(&self.pilot().query(self.scene)),
        }
    }

    /// Moves the selected manipulator to its home position directly, without an event.
    pub(crate) fn home(&mut self) {
        self.update_manipulators(Manipulators::home);
    }

    /// Brings the camera up to date with the application's edits, just before a frame is drawn.
    pub(crate) fn finish_frame(&mut self) {
        self.update_manipulators(Manipulators::follow_scene);
        self.camera_path
            .record(self.event.time(), self.manipulators.pose());
    }

    /// Sends an event to the camera path's playback, and returns its pose if a path is playing. The
    /// playback runs on the scene's time, so a pause stops it too.
    pub(crate) fn play_camera_path(
        &mut self,
        time: f64,
        kind: EventKind,
    ) -> Option<Isometry3<f64>> {
        let scene_time = self.pilot().scene_time(time);
        self.camera_path.play(scene_time, kind, self.scene)
    }

    /// Ends the recording of a camera path, if there is one, and saves the path.
    pub(crate) fn finish_camera_path(&mut self) {
        if let Some(result) = self.camera_path.stop_recording().map(save_camera_path) {
            self.report_saved(result);
        }
    }

    /// Tells the user and the application about an attempt to save a file.
    pub(crate) fn report_saved(&mut self, result: Result<PathBuf, WriteError>) {
        self.show_notice(match &result {
            Ok(file) => format!("saved {}", file.display()),
            Err(error) => error.to_string(),
        });
        self.saved_files.push(result);
    }

    pub(crate) fn show_notice(&mut self, text: String) {
        self.notice = Some((text, self.event.time()));
    }

    /// Passes an event to the manipulators, and stores it as the latest event.
    pub(crate) fn play(&mut self, event: Event) -> Result<Response, ViewerError> {
        if event.kind() == EventKind::Frame {
            self.pose_scene(event.time())?;
        }
        let response = self.update_manipulators(|all, world| all.play(&event, world));
        self.event = event;
        Ok(response?)
    }

    /// Poses the scene for an event's time, if time passes in the scene.
    pub(crate) fn pose_scene(&mut self, event_time: f64) -> Result<(), ViewerError> {
        let scene_time = self.pilot().scene_time(event_time);
        if let Some(time) = self.time_offset.map(|offset| offset + scene_time) {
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
            Some(pager) => paged_overview(&self.lens, self.scene, self.pilot().mask(), pager),
            None => overview(&self.lens, &self.pilot().query(self.scene)),
        }
    }

    /// Loads the next few files that a camera needs, if there is a pager.
    pub(crate) fn page_in(&mut self, camera: &Camera) {
        if let Some(pager) = &self.pager {
            pager.follow(self.scene, camera);
        }
    }

    /// Calls `action` with the manipulators and a collision world that uses the pilot's settings.
    fn update_manipulators<T>(
        &mut self,
        action: impl FnOnce(&mut Manipulators, &dyn CollisionWorld) -> T,
    ) -> T {
        let query = self.manipulators.pilot.query(self.scene);
        match &mut self.pager {
            Some(pager) => {
                pager.obey(&self.manipulators.pilot);
                action(
                    &mut self.manipulators,
                    &PagedWorld {
                        pager,
                        scene: self.scene,
                    },
                )
            }
            None => action(&mut self.manipulators, &query),
        }
    }
}
