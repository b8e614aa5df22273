mod flags;
mod log;
mod outputs;

use clap::Args;
use osgish::demo::Tour;
use osgish::{Command, Event, Input, Pilot};

pub(crate) use flags::DriveFlags;
pub(crate) use log::DriveLog;

use crate::error::Result;
use crate::input::TableInput;
use crate::scene::world::World;
use crate::timing::{Timing, timed};

#[derive(Args)]
#[command(
    mut_arg("output", |it| it.help("Write to this file, in place of standard output. A .path file gets a camera path for OSG's viewer")),
    mut_arg("timing", |it| it.help("Print the times for loading, building and stepping on standard error")),
    mut_arg("fov", |it| it.requires("film")),
    mut_arg("size", |it| it.requires("film")),
    mut_arg("eye", |it| it.help("Start with the eye here, in place of at home")),
)]
pub(crate) struct Drive {
    #[command(flatten)]
    flags: DriveFlags,
}

impl Drive {
    pub(crate) fn run(self) -> Result<()> {
        let flags = &self.flags;
        let files = flags.files(None)?;
        flags.run.start_threads()?;
        flags.check_profile()?;
        let mut pilot = flags.pilot()?;
        let input = flags.events.as_deref().map(TableInput::open).transpose()?;
        let mut log = DriveLog::create(flags, Some(flags.common.output()))?;
        let mut timing = Timing::default();
        let mut world = timed(&mut timing.load, || {
            match flags.plot.is_some() || flags.film.is_some() {
                true => files.open_to_draw(pilot.local_up()),
                false => files.open(pilot.local_up()),
            }
        })?;
        if flags.run.timing {
            world.prepare(&mut timing);
        }
        log.start(&world);

        world.with_collision_world(|world| -> Result<()> {
            let start = flags.camera.placement(|eye| world.up_at(eye))?;
            pilot.home(world);
            let place = start.map(|it| Input::default().command(0.0, Command::Place(it)));
            Ok(place.map_or(Ok(()), |it| pilot.play(&it, world).map(drop))?)
        })?;
        let mut tour = world.with_collision_world(Tour::new);
        let mut play = |pilot: &mut Pilot, event: Event, world: &mut World| {
            world.sync_with(pilot);
            let played = timed(&mut timing.query, || {
                world.with_collision_world(|it| pilot.play(&event, it))
            });
            played.map_err(|error| flags.event_error(&event, error))?;
            log.record(&event, pilot, world.pager())
        };
        if let Some(input) = input {
            let name = input.name;
            let mut events = osgish::io::read_events(input.read_while("driving"), name);
            for event in events.by_ref() {
                play(&mut pilot, event?, &mut world)?;
            }
            crate::terminal::print_warnings(&events.take_warnings());
        } else {
            while let Some(event) = tour.next_event(&pilot) {
                play(&mut pilot, event, &mut world)?;
            }
        }
        log.finish(&world, timing)
    }
}
