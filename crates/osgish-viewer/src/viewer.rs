use std::fmt;

use osgish_core::Scene;
use osgish_io::Pager;
use osgish_manip::{Command, Event};
use osgish_render::Lens;

use crate::session::{Handler, Session};
use crate::{View, ViewerError, window};

/// A window on a scene. It starts with a trackball that frames the scene, and shows its keys.
///
/// ```no_run
/// # use osgish_core::Update;
/// # use osgish_viewer::Viewer;
/// let mut scene = osgish_io::read("windmill.osgt")?.scene;
/// Viewer::new(&mut scene).with_title("Windmill").run(|view| {
///     if let Some(hit) = view.clicked() {
///         println!("{}", hit.world_point());
///     }
///     let mut update = Update::new(view.event().time());
///     view.scene_mut().accept_mut(&mut update).expect("an update edits no links");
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
    handler: Handler<'a>,
}

impl<'a> Viewer<'a> {
    /// One that draws a scene, and drives through it.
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

    /// Sets the window's first size, and the field of view.
    #[doc(alias = "setUpViewInWindow")]
    pub fn with_lens(mut self, lens: Lens) -> Self {
        self.view.lens = lens;
        self
    }

    /// Has a pager [follow](Pager::follow) the camera in the scene, which should be a clone of [`Pager::scene`].
    /// The driver then meets the pager's finest level whatever is drawn, and not the scene's edits.
    #[doc(alias = "setDatabasePager")]
    pub fn with_pager(mut self, pager: &'a mut Pager) -> Self {
        self.view.pager = Some(pager);
        self
    }

    /// Starts with a command, after those that were given before. A [`Command::Place`] also sets home.
    #[doc(alias = "setCameraManipulator")]
    pub fn with_command(mut self, command: Command) -> Self {
        self.commands.push(command);
        self
    }

    /// Plays events at their own pace before the user takes over. The viewer then starts with a default
    /// [`Pilot`](osgish_manip::Pilot) in place of its usual trackball, since a recording holds its own settings.
    pub fn with_replay(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        self.replay = Some(events.into_iter().collect());
        self
    }

    /// Has `handler` called after each [event](View::event): to record them, or for keys of your own.
    /// Handlers are called in the order in which they were given.
    #[doc(alias = "addEventHandler", alias = "GUIEventHandler")]
    pub fn with_handler(mut self, mut handler: impl FnMut(&mut View<'_>) + 'a) -> Self {
        let mut earlier = self.handler;
        self.handler = Box::new(move |view| {
            earlier(view);
            handler(view);
        });
        self
    }

    /// Opens the window, and calls `frame` before each picture until it is closed.
    /// A program can do this once, on its main thread.
    ///
    /// # Errors
    /// If there is no display or no adapter, a command is refused, or the scene cannot be drawn.
    #[doc(alias = "frame")]
    pub fn run(self, mut frame: impl FnMut(&mut View<'_>)) -> Result<(), ViewerError> {
        let session = Session::start(self.view, self.handler, self.commands, self.replay)?;
        window::run(&self.title, session, &mut frame)
    }
}

impl fmt::Debug for Viewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut viewer = f.debug_struct("Viewer");
        viewer.field("title", &self.title).finish_non_exhaustive()
    }
}
