//! `osgish drive`: replays input events through a camera manipulator, without a window.

mod flags;
mod log;
mod outputs;

use clap::Args;
use osgish::demo::Tour;
use osgish::{CollisionWorld, Command, Event, EventKind, Input, Pilot};

pub(crate) use flags::DriveFlags;
pub(crate) use log::DriveLog;

use crate::error::Result;
use crate::input::TableInput;
use crate::scene::world::World;
use crate::terminal;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("output", |arg| {
        arg.help(
            "Write to this file instead of standard output. If the name ends in .path, write a \
             camera path for OSG's viewer instead of CSV",
        )
    }),
    mut_arg("timing", |arg| {
        arg.help("Print the times for loading, building and driving on standard error")
    }),
    mut_arg("fov", |arg| arg.requires("film")),
    mut_arg("size", |arg| arg.requires("film")),
    mut_arg("eye", |arg| arg.help("The eye's starting position [default: the home position]")),
)]
pub(crate) struct Drive {
    #[command(flatten)]
    flags: DriveFlags,
}

impl Drive {
    pub(crate) fn run(self) -> Result<()> {
        let flags = &self.flags;

        // Check the flags and open the files.
        let files = flags.check_files(None)?;
        flags.run.start_threads()?;
        flags.check_profile()?;
        let mut pilot = flags.pilot()?;
        let input = flags.events.as_deref().map(TableInput::open).transpose()?;
        let mut log = DriveLog::create(flags, Some(flags.common.output()))?;

        // Load the scene.
        let mut timing = Timing::default();
        let mut world = timed(&mut timing.load, || {
            if flags.plot.is_some() || flags.film.is_some() {
                files.open_for_drawing(pilot.local_up())
            } else {
                files.open(pilot.local_up())
            }
        })?;
        if flags.run.timing {
            world.build_bvhs(&mut timing);
        }
        log.start(&world);

        // Play the events from `--events`. Without that flag, play the built-in tour.
        let mut events = input.map(|input| {
            let name = input.name;
            osgish::io::read_events(input.into_reader_with_bar("driving"), name)
        });
        let first_event = events.as_mut().and_then(Iterator::next).transpose()?;
        world.set_time(flags.time_offset() + first_event.as_ref().map_or(0.0, Event::time))?;
        world.with_collision_world(|world| self.move_to_start(&mut pilot, world))?;
        let mut tour = world.with_collision_world(Tour::new);
        let mut play = |pilot: &mut Pilot, event: Event, world: &mut World| {
            world.sync_with(pilot);
            if event.kind() == EventKind::Frame {
                world.set_time(flags.time_offset() + pilot.scene_time(event.time()))?;
            }
            let played = timed(&mut timing.query, || {
                world.with_collision_world(|world| pilot.play(&event, world))
            });
            played.map_err(|error| flags.event_error(&event, error))?;
            log.record(&event, pilot, world.pager())
        };
        if let Some(mut events) = events {
            for event in first_event.map(Ok).into_iter().chain(events.by_ref()) {
                play(&mut pilot, event?, &mut world)?;
            }
            terminal::print_warnings(&events.take_warnings());
        } else {
            while let Some(event) = tour.next_event(&pilot) {
                play(&mut pilot, event, &mut world)?;
            }
        }

        log.finish(&world, timing)
    }

    /// Moves the camera to the manipulator's default (home) position, and then to `--eye` if that
    /// flag was given.
    fn move_to_start(&self, pilot: &mut Pilot, world: &dyn CollisionWorld) -> Result<()> {
        let start = self.flags.camera.placement(|eye| world.up_at(eye))?;
        pilot.home(world);
        if let Some(start) = start {
            let event = Input::default().command(0.0, Command::Place(start));
            pilot.play(&event, world)?;
        }
        Ok(())
    }
}
