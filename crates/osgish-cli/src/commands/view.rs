use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::Args;
use osgish::io::{EventWriter, read_events};
use osgish::render::Lens;
use osgish::{Command, Event, EventKind, LocalUp, ManipulatorKind, Vector3};
use osgish_viewer::{Viewer, ViewerError};

use crate::commands::drive::{DriveFlags, DriveLog};
use crate::error::{CliError, Result};
use crate::input::{TableInput, is_stdio};
use crate::interrupt;
use crate::output::Output;
use crate::terminal;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("scene", |it| it.required(false).default_value("demo:town")),
    mut_arg("events", |it| it.help("Play these events first, as drive does")),
    mut_arg("manipulator", |it| it.help("What moves the camera [default: drive in a demo or with --profile, and otherwise trackball]")),
    mut_arg("local_up", |it| it.help("Which way is up [default: scene]")),
    mut_arg("output", |it| it.help("Write the camera at each frame to this file, as drive does")),
    mut_arg("timing", |it| it.help("Print the time for loading and the count of probes on standard error")),
    mut_arg("eye", |it| it.help("Start with the eye here, and make that home")),
)]
pub(crate) struct View {
    #[command(flatten)]
    flags: DriveFlags,

    /// Save the input to this file, as events that drive replays to the same path
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl View {
    pub(crate) fn run(self) -> Result<()> {
        let flags = &self.flags;
        let common = &self.flags.common;
        // Unlike `drive`, it has no other use for standard output.
        let is_free = |it: &&Path| is_stdio(it) && common.output.is_none();
        let files = flags.files(self.record.as_deref().filter(|it| !is_free(it)))?;
        flags.run.start_threads()?;
        let lens = flags.camera.lens(Lens::default())?;
        let mut pilot = flags.pilot()?;
        let read = |input: TableInput<'_>| {
            let name = input.name.to_owned();
            let mut rows = read_events(input.read_while("reading"), name);
            let events: Result<Vec<Event>, _> = rows.by_ref().collect();
            terminal::print_warnings(&rows.take_warnings());
            Ok(events?)
        };
        let replay = flags
            .events
            .as_deref()
            .map(|it| TableInput::open(it).and_then(read))
            .transpose()?;
        for event in replay.iter().flatten() {
            if let Some(Command::Set(setting)) = event.command() {
                pilot
                    .set(setting)
                    .map_err(|it| flags.event_error(event, it))?;
            }
        }
        let mut log = DriveLog::create(flags, common.output.as_deref())?;
        let mut recording = self.record.as_deref().map(Recording::create).transpose()?;
        let mut timing = Timing::default();
        let mut world = timed(&mut timing.load, || files.open_to_draw(LocalUp::Scene))?;
        log.start(&world);

        let start = world.with_collision_world(|world| flags.camera.viewpoint(world))?;
        let drives = common.source.demo().is_some() || flags.profile.is_some();
        let manipulator = flags
            .manipulator
            .or(drives.then_some(ManipulatorKind::Drive));
        let commands = [
            flags.profile.map(Command::Profile),
            manipulator.map(Command::Manipulator),
            start.map(Command::Place),
        ];
        let commands = flags
            .settings()
            .map(Command::Set)
            .chain(commands.into_iter().flatten());

        let mut scene = world.scene().clone();
        let mut written = Ok(());
        let viewer = Viewer::new(&mut scene).with_lens(lens);
        let viewer = viewer.with_title(format!("{} - osgish", common.source.name()));
        let mut viewer = commands.fold(viewer, Viewer::with_command);
        if let Some(events) = replay {
            viewer = viewer.with_replay(events);
        }
        if let Some(pager) = world.pager_mut() {
            viewer = viewer.with_pager(pager);
        }
        let mut has_frames = false;
        let viewer = viewer.with_handler(|view| {
            has_frames |= view.event().kind() == EventKind::Frame;
            let recorded = recording
                .as_mut()
                .map_or(Ok(()), |it| it.write(view.event()));
            if let Err(failure) = recorded.and(log.record(view.event(), view.pilot(), view.pager()))
            {
                written = Err(failure);
                view.close();
            }
        });
        let is_interrupted = interruption();
        let shown = viewer.run(|view| {
            report(view);
            pilot.clone_from(view.pilot());
            if is_interrupted.load(Relaxed) {
                view.close();
            }
        });

        written?;
        // What was recorded before a failure is kept, unless there never was a window.
        if shown.is_ok() || has_frames {
            recording.map_or(Ok(()), Recording::finish)?;
            world.sync_with(&pilot);
            log.finish(&world, timing)?;
        }
        shown.map_err(viewer_error)
    }
}

/// Converts the viewer's error, and suggests `osgish render` if the window or the GPU is the cause.
fn viewer_error(error: ViewerError) -> CliError {
    let hint = match error {
        ViewerError::Render(_) | ViewerError::Setting(_) => "",
        _ => " (osgish render SCENE -o picture.png needs no window and no GPU)",
    };
    CliError::Viewer(format!("{error}{hint}"))
}

/// So that it can be copied.
fn report(view: &mut osgish_viewer::View<'_>) {
    terminal::print_texture_warnings(view.take_texture_errors());
    terminal::print_warnings(
        &view
            .pager()
            .map(|it| it.take_warnings())
            .unwrap_or_default(),
    );
    if let Some(hit) = view.clicked() {
        let names = hit
            .path(view.scene())
            .map(|it| it.display(view.scene()).to_string());
        let written = |it: Vector3<f64>| format!("{},{},{}", it.x + 0.0, it.y + 0.0, it.z + 0.0);
        let point = written(hit.world_point().coords);
        let normal = written(*hit.world_normal());
        terminal::print_message(format_args!(
            "picked point={point} normal={normal} path={}",
            names.unwrap_or_default()
        ));
    }
}

/// Ctrl-C closes the window, so that the files are finished. A second one ends the program.
fn interruption() -> Arc<AtomicBool> {
    let flag = Arc::<AtomicBool>::default();
    for signal in interrupt::stop_signals() {
        // Failing that, it ends the program as usual.
        _ = signal_hook::flag::register_conditional_default(signal, flag.clone())
            .and_then(|_| signal_hook::flag::register(signal, flag.clone()));
    }
    flag
}

struct Recording(EventWriter<Output>, PathBuf);

impl Recording {
    fn create(file: &Path) -> Result<Self> {
        let writer = EventWriter::new(Output::create(file)?).map_err(CliError::from_io(file))?;
        Ok(Self(writer, file.into()))
    }

    fn write(&mut self, event: &Event) -> Result<()> {
        self.0.write(event).map_err(CliError::from_io(&self.1))
    }

    fn finish(self) -> Result<()> {
        self.0
            .finish()
            .map_err(CliError::from_io(&self.1))?
            .finish()
    }
}
