//! The builder that configures a viewer and opens its window.

use std::fmt;

use osgish_core::{AnimationPath, Scene};
use osgish_io::Pager;
use osgish_manip::{Command, Event, Manipulator};
use osgish_render::Lens;

use crate::error::ViewerError;
use crate::session::{EventHandler, Session};
use crate::view::View;
use crate::window;

/// An interactive window that shows a scene, like OSG's `osgViewer::Viewer`.
///
/// By default it starts with a trackball that frames the whole scene. An overlay lists the keys.
///
/// ```no_run
/// # use osgish_viewer::Viewer;
/// let mut scene = osgish_io::read("windmill.osgt")?.scene;
/// Viewer::new(&mut scene).with_title("Windmill").with_animation(0.0).run(|view| {
///     if let Some(hit) = view.clicked() {
///         println!("{}", hit.world_point());
///     }
/// })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "osgViewer")]
#[must_use]
pub struct Viewer<'a> {
    view: View<'a>,
    title: String,
    commands: Vec<Command>,
    replay: Option<Vec<Event>>,
    handler: EventHandler<'a>,
}

impl<'a> Viewer<'a> {
    /// Creates a viewer for a scene. The window does not open until [`run`](Self::run) is called.
    #[doc(alias = "setSceneData")]
    pub fn new(scene: &'a mut Scene) -> Self {
        Self {
            view: View::new(scene),
            title: "osgish".into(),
            commands: Vec::new(),
            replay: None,
            handler: Box::new(|_| {}),
        }
    }

    /// Sets the window's title.
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Sets the window's initial size and the field of view.
    #[doc(alias = "setUpViewInWindow")]
    pub fn with_lens(mut self, lens: Lens) -> Self {
        self.view.lens = lens;
        self
    }

    /// Lets time pass in the scene. Before each frame event, the viewer runs an
    /// [`Update`](osgish_core::Update) at the event's time plus `time_offset`, in seconds. The time
    /// that the user has spent paused does not count.
    ///
    /// Without this, the scene changes only when your callbacks edit or update it.
    #[doc(alias = "updateTraversal")]
    pub fn with_animation(mut self, time_offset: f64) -> Self {
        self.view.time_offset = Some(time_offset);
        self
    }

    /// Sets a pager, which [follows](Pager::follow) the camera and loads the files that the view
    /// needs.
    ///
    /// The viewer's scene should be a clone of [`Pager::scene`]. With the drive manipulator, the
    /// camera collides with the finest level of detail in the pager's files, even if a coarser
    /// level is drawn. Edits to the viewer's scene do not affect those collisions.
    #[doc(alias = "setDatabasePager")]
    pub fn with_pager(mut self, pager: &'a mut Pager) -> Self {
        self.view.pager = Some(pager);
        self
    }

    /// Gives the camera to your own manipulator, which starts at its home position. Your callbacks
    /// reach it through [`View::manipulator_mut`].
    ///
    /// The manipulator receives each character and arrow key first, and the viewer acts only on the
    /// keys that it leaves [unhandled](osgish_manip::Response::handled). The keys 1 to 6 then
    /// select the built-in manipulators, and 7 selects yours again. If you have given the viewer a
    /// home position with [`Command::Place`], the space bar always goes there.
    ///
    /// ```no_run
    /// # use osgish_core::Transform;
    /// # use osgish_manip::{NodeTrackerManipulator, TrackerMode};
    /// # use osgish_viewer::Viewer;
    /// # let mut scene = osgish_core::Scene::new();
    /// # let car = scene.add(scene.root(), Transform::default())?;
    /// let chase = NodeTrackerManipulator::new(car)
    ///     .with_tracker_mode(TrackerMode::CenterAndAzimuth);
    /// Viewer::new(&mut scene).with_manipulator(chase).run(|view| {
    ///     let place = Transform::from_translation([0.0, 5.0 * view.time(), 0.0]);
    ///     let node = view.scene_mut().node_mut(car);
    ///     if let Ok(transform) = node.and_then(|node| node.transform_mut()) {
    ///         *transform = place;
    ///     }
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "setCameraManipulator")]
    pub fn with_manipulator(mut self, manipulator: impl Manipulator + 'static) -> Self {
        self.view.manipulators.set_custom(manipulator);
        self
    }

    /// Sets a camera path to play from the start, as `osgviewer -p` does. Shift+Z stops it, and
    /// plays it again.
    #[doc(alias = "AnimationPathManipulator")]
    pub fn with_camera_path(mut self, path: AnimationPath) -> Self {
        self.view.camera_path.path = Some(path);
        self
    }

    /// Adds a command to run at start-up. Commands run in the order in which they were added.
    ///
    /// The exception is [`Command::Place`], which runs after all the others. It also sets the home
    /// position, to which the space bar returns the camera.
    pub fn with_command(mut self, command: Command) -> Self {
        self.commands.push(command);
        self
    }

    /// Sets recorded events to replay in real time. The user takes control when the replay ends.
    ///
    /// A recording contains the commands that chose its manipulator and settings. The viewer
    /// therefore skips its usual set-up, such as selecting the trackball. The replay starts with a
    /// default [`Pilot`](osgish_manip::Pilot), which uses the drive manipulator.
    pub fn with_replay(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        self.replay = Some(events.into_iter().collect());
        self
    }

    /// Adds a handler that is called after each [event](View::event).
    ///
    /// Use a handler to record the events, or to respond to keys of your own. Handlers are called
    /// in the order in which they were added.
    #[doc(alias = "addEventHandler", alias = "GUIEventHandler")]
    pub fn with_handler(mut self, mut handler: impl FnMut(&mut View<'_>) + 'a) -> Self {
        let mut earlier_handlers = self.handler;
        self.handler = Box::new(move |view| {
            earlier_handlers(view);
            handler(view);
        });
        self
    }

    /// Opens the window and runs until it closes. `frame` is called before each frame is drawn.
    ///
    /// If the window closes while the user is recording a camera path, the path is saved, and
    /// `frame` is called once more so that it can [report the file](View::take_saved_files).
    ///
    /// A program can run a viewer only once, and must do so on its main thread.
    ///
    /// # Errors
    /// Fails if there is no display or no graphics adapter, if a [command](Self::with_command) is
    /// rejected, if an update callback fails, or if the scene cannot be drawn.
    #[doc(alias = "frame")]
    pub fn run(self, mut frame: impl FnMut(&mut View<'_>)) -> Result<(), ViewerError> {
        let session = Session::start(self.view, self.handler, self.commands, self.replay)?;
        window::run(&self.title, session, &mut frame)
    }

    /// Does the same as [`run`](Self::run), with a callback that can fail. The callback's first
    /// error closes the window.
    ///
    /// # Errors
    /// Returns the callback's error, or else the error that `run` would return.
    pub fn try_run<E: From<ViewerError>>(
        self,
        mut frame: impl FnMut(&mut View<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut frame_result = Ok(());
        let run_result = self.run(|view| {
            if frame_result.is_ok() {
                frame_result = frame(view);
            }
            if frame_result.is_err() {
                view.close();
            }
        });
        frame_result.and(run_result.map_err(E::from))
    }
}

impl fmt::Debug for Viewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer")
            .field("title", &self.title)
            .finish_non_exhaustive()
    }
}
