//! `osgish view`: opens a scene in a window, and can record the session for replay.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::Args;
use osgish::io::{EventWriter, read_camera_path, read_events};
use osgish::render::Lens;
use osgish::{AnimationPath, Command, Event, EventKind, LocalUp, ManipulatorKind, Vector3};
use osgish_viewer::{Viewer, ViewerError};

use crate::commands::drive::{DriveFlags, DriveLog};
use crate::error::{CliError, Result};
use crate::input::{TableInput, is_stdio};
use crate::interrupt;
use crate::output::Output;
use crate::scene::files::{CheckedFiles, check_output};
use crate::scene::world::World;
use crate::terminal;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("scene", |arg| arg.required(false).default_value("demo:town")),
    mut_arg("events", |arg| arg.help("Start by replaying the events in this CSV file")),
    mut_arg("manipulator", |arg| {
        arg.help(
            "The camera manipulator [default: drive for a demo scene or with --profile, otherwise \
             trackball]",
        )
    }),
    mut_arg("local_up", |arg| arg.help("How the up direction is chosen [default: scene]")),
    mut_arg("output", |arg| {
        arg.help("Write the camera's pose at each frame to this file, as `osgish drive` does")
    }),
    mut_arg("timing", |arg| {
        arg.help("Print the load time and the number of probes to standard error")
    }),
    mut_arg("eye", |arg| arg.help("The eye's starting position, which is also its home position")),
)]
pub(crate) struct View {
    #[command(flatten)]
    flags: DriveFlags,

    /// Record the input events to this file. Replaying them with --events gives the same path
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Start by playing the camera path in this .path file, over and over. Shift+Z stops it
    #[arg(short, long, value_name = "FILE", conflicts_with = "events")]
    path: Option<PathBuf>,
}

impl View {
    pub(crate) fn run(self) -> Result<()> {
        let flags = &self.flags;
        let common = &self.flags.common;

        // Check the flags and the events, and open the outputs, before loading the scene.
        let files = self.check_files()?;
        flags.run.start_threads()?;
        let lens = flags.camera.lens(Lens::default())?;
        let mut pilot = flags.pilot()?;
        let replay = flags.events.as_deref().map(read_all_events).transpose()?;
        for event in replay.iter().flatten() {
            if let Some(Command::Set(setting)) = event.command() {
                pilot
                    .set(setting)
                    .map_err(|error| flags.event_error(event, error))?;
            }
        }
        let camera_path = self.read_camera_path()?;
        let mut log = DriveLog::create(flags, common.output.as_deref())?;
        let mut recording = self.record.as_deref().map(Recording::create).transpose()?;

        // Load the scene.
        let mut timing = Timing::default();
        let mut world = timed(&mut timing.load, || files.open_for_drawing(LocalUp::Scene))?;
        let first_event = replay.iter().flatten().next();
        world.set_time(flags.time_offset() + first_event.map_or(0.0, Event::time))?;
        log.start(&world);

        // Set up the viewer.
        let commands = self.startup_commands(&world)?;
        let mut scene = world.scene().clone();
        let mut write_result = Ok(());
        let mut has_frames = false;
        let mut viewer = Viewer::new(&mut scene)
            .with_lens(lens)
            .with_animation(flags.time_offset())
            .with_title(format!("{} - osgish", common.source.name()));
        for command in commands {
            viewer = viewer.with_command(command);
        }
        if let Some(events) = replay {
            viewer = viewer.with_replay(events);
        }
        if let Some(path) = camera_path {
            viewer = viewer.with_camera_path(path);
        }
        if let Some(pager) = world.pager_mut() {
            viewer = viewer.with_pager(pager);
        }
        let viewer = viewer.with_handler(|view| {
            has_frames |= view.event().kind() == EventKind::Frame;
            let recorded = match &mut recording {
                Some(recording) => recording.write(view.event()),
                None => Ok(()),
            };
            let logged = log.record(view.event(), view.pilot(), view.pager());
            if let Err(error) = recorded.and(logged) {
                write_result = Err(error);
                view.close();
            }
        });

        // Run until the window closes.
        let is_interrupted = register_interrupt_flag();
        let viewer_result = viewer.run(|view| {
            print_warnings(view);
            print_pick(view);
            print_saved_files(view);
            pilot.clone_from(view.pilot());
            if is_interrupted.load(Relaxed) {
                view.close();
            }
        });

        // Finish the output files. If the viewer failed, the frames before the failure are still
        // saved. If it failed before the first frame, nothing is saved, so existing files are not
        // overwritten.
        write_result?;
        if viewer_result.is_ok() || has_frames {
            if let Some(recording) = recording {
                recording.finish()?;
            }
            world.sync_with(&pilot);
            log.finish(&world, timing)?;
        }
        viewer_result.map_err(viewer_error)
    }

    fn check_files(&self) -> Result<CheckedFiles<'_>> {
        // Without `-o`, `DriveFlags::check_files` assumes that the poses go to standard output, as
        // they do in `osgish drive`. The check would then reject `--record -` as a second use of
        // standard output. But `view` prints no poses without `-o`. So if `--record -` is given
        // without `-o`, leave the recording out of the check.
        let is_stdout_unused = self.flags.common.output.is_none();
        match self.record.as_deref() {
            Some(path) if is_stdio(path) && is_stdout_unused => self.flags.check_files(None),
            recording => self.flags.check_files(recording),
        }
    }

    /// Reads the file of `--path`, after checking that no output would overwrite it.
    fn read_camera_path(&self) -> Result<Option<AnimationPath>> {
        let Some(path) = self.path.as_deref() else {
            return Ok(None);
        };
        let flags = &self.flags;
        let outputs = [
            &flags.common.output,
            &flags.probes,
            &flags.plot,
            &flags.film,
            &self.record,
        ];
        for output in outputs.into_iter().flatten() {
            check_output(output, [path])?;
        }
        let file = File::open(path).map_err(CliError::from_io(path))?;
        Ok(Some(read_camera_path(file, path)?))
    }

    /// Converts the command-line flags to viewer commands. Commands are recorded with the other
    /// events, so a replay gets the same settings.
    fn startup_commands(&self, world: &World) -> Result<Vec<Command>> {
        let flags = &self.flags;
        let start = world.with_collision_world(|world| flags.camera.viewpoint(world))?;
        let drives_by_default =
            flags.common.source.demo_name().is_some() || flags.profile.is_some();
        let manipulator = flags
            .manipulator
            .or(drives_by_default.then_some(ManipulatorKind::Drive));

        Ok(flags
            .settings()
            .map(Command::Set)
            .chain(flags.profile.map(Command::Profile))
            .chain(manipulator.map(Command::Manipulator))
            .chain(start.map(Command::Place))
            .collect())
    }
}

/// Reads a whole file of events, and prints the reader's warnings.
fn read_all_events(path: &Path) -> Result<Vec<Event>> {
    let input = TableInput::open(path)?;
    let name = input.name;
    let mut reader = read_events(input.into_reader_with_bar("reading"), name);
    let events: Result<Vec<Event>, _> = reader.by_ref().collect();
    terminal::print_warnings(&reader.take_warnings());
    Ok(events?)
}

/// Returns a flag that is set when a signal such as Ctrl-C arrives.
///
/// The caller can then close the window and finish the output files. A second signal ends the
/// process immediately.
fn register_interrupt_flag() -> Arc<AtomicBool> {
    let flag = Arc::<AtomicBool>::default();
    for signal in interrupt::stop_signals() {
        // If registration fails, the signal keeps its default action.
        _ = signal_hook::flag::register_conditional_default(signal, flag.clone())
            .and_then(|_| signal_hook::flag::register(signal, flag.clone()));
    }
    flag
}

/// Prints the texture and paging warnings that have arisen since the previous frame.
fn print_warnings(view: &mut osgish_viewer::View<'_>) {
    terminal::print_texture_warnings(view.take_texture_errors());
    if let Some(pager) = view.pager() {
        terminal::print_warnings(&pager.take_warnings());
    }
}

/// Prints the hit that the user has just clicked, if any, so that the numbers can be copied from
/// the terminal.
fn print_pick(view: &osgish_viewer::View<'_>) {
    let Some(hit) = view.clicked() else {
        return;
    };
    // Adding 0.0 turns -0.0 into 0.0.
    let format_xyz = |v: Vector3<f64>| format!("{},{},{}", v.x + 0.0, v.y + 0.0, v.z + 0.0);
    let point = format_xyz(hit.world_point().coords);
    let normal = format_xyz(*hit.world_normal());
    let path = hit
        .path(view.scene())
        .map(|path| path.display(view.scene()).to_string())
        .unwrap_or_default();
    terminal::print_message(format_args!(
        "picked point={point} normal={normal} path={path}"
    ));
}

/// Prints the names of the screenshots and camera paths that the user has just saved.
fn print_saved_files(view: &mut osgish_viewer::View<'_>) {
    for result in view.take_saved_files() {
        match result {
            Ok(file) => terminal::print_message(format_args!("saved {}", file.display())),
            Err(error) => terminal::print_message(format_args!("warning: {error}")),
        }
    }
}

/// Converts the viewer's error, and suggests `osgish render` if the window or the GPU is the cause.
fn viewer_error(error: ViewerError) -> CliError {
    let hint = match error {
        ViewerError::Render(_) | ViewerError::Setting(_) | ViewerError::Update(_) => "",
        _ => " (osgish render SCENE -o picture.png needs no window and no GPU)",
    };
    CliError::Viewer(format!("{error}{hint}"))
}

/// The file of events that `--record` writes.
struct Recording {
    writer: EventWriter<Output>,
    path: PathBuf,
}

impl Recording {
    fn create(path: &Path) -> Result<Self> {
        let writer = EventWriter::new(Output::create(path)?).map_err(CliError::from_io(path))?;
        Ok(Self {
            writer,
            path: path.into(),
        })
    }

    fn write(&mut self, event: &Event) -> Result<()> {
        self.writer
            .write(event)
            .map_err(CliError::from_io(&self.path))
    }

    fn finish(self) -> Result<()> {
        let output = self
            .writer
            .finish()
            .map_err(CliError::from_io(&self.path))?;
        output.finish()
    }
}
