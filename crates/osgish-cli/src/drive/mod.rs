mod log;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::demo::Tour;
use osgish::{
    DriveManipulator, DriveProfile, Event, LocalUp, Manipulator, PitchMode, Point3, Query, Vector3,
};

use crate::arguments::{Common, parse_point};
use crate::failure::Result;
use crate::input::Input;
use crate::timing::{Timing, timed};
use log::Log;

#[derive(Args)]
pub(crate) struct Drive {
    #[command(flatten)]
    common: Common,

    /// CSV with an event to a row, time,event,x,y,buttons,key; or - for standard input
    /// [default: one lap that suits the scene's size]
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,

    /// Which version of OSG to follow
    #[arg(long, value_enum, default_value_t = Profile::Osg3)]
    profile: Profile,

    /// Start with the eye here, in place of at home
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, requires = "look")]
    eye: Option<Point3<f64>>,

    /// The point that the eye looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, requires = "eye")]
    look: Option<Point3<f64>>,

    /// The eye's up vector [default: 0,0,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, requires = "eye")]
    up: Option<Point3<f64>>,

    /// The eye's height above the ground [default: 1.5]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    height: Option<f64>,

    /// What tilts the view
    #[arg(long, value_enum, default_value_t = Pitch::Keyboard)]
    pitch: Pitch,

    /// Which way is up
    #[arg(long, value_enum, default_value_t = Up::Z)]
    local_up: Up,

    /// Write every probe of every step to this file, as CSV
    #[arg(long, value_name = "FILE")]
    probes: Option<PathBuf>,

    /// Print the times for loading, building and stepping on standard error
    #[arg(long)]
    timing: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Profile {
    /// OSG 3.6.5
    Osg3,
    /// OSG 2.4
    Osg2,
}

#[derive(Clone, Copy, ValueEnum)]
enum Pitch {
    /// The up and down keys
    Keyboard,
    /// The pointer's height is the pitch
    Absolute,
    /// The pointer's height is the rate of pitch
    Incremental,
}

#[derive(Clone, Copy, ValueEnum)]
enum Up {
    /// Always +z
    Z,
    /// Away from the root's ellipsoid, if it has one
    Scene,
}

impl Drive {
    pub(crate) fn run(self) -> Result<()> {
        self.common
            .check_files(self.events.as_deref(), self.probes.as_deref())?;
        let mut drive = self.manipulator()?;
        let input = self.events.as_deref().map(Input::open).transpose()?;
        let mut log = Log::create(&self.common.output, self.probes.as_deref())?;
        let mut timing = Timing::default();
        let (scene, _) = timed(&mut timing.load, || self.common.load())?;
        let world = Query::new(&scene)
            .with_mask(self.common.mask)
            .with_local_up(match self.local_up {
                Up::Z => LocalUp::Z,
                Up::Scene => LocalUp::Scene,
            });
        if self.timing {
            timed(&mut timing.build, || world.prepare());
        }

        drive.home(&world);
        if let Some((eye, look)) = self.eye.zip(self.look) {
            drive.place(
                eye,
                look,
                self.up.map_or(Vector3::z(), |up| up.coords),
                &world,
            )?;
        }
        let mut play = |drive: &mut DriveManipulator, event: Event| {
            timed(&mut timing.query, || drive.handle(&event, &world));
            log.record(&event, drive)
        };
        if let Some(input) = input {
            let name = input.name;
            for event in osgish::io::read_events(input.read_while("driving"), name) {
                play(&mut drive, event?)?;
            }
        } else {
            let mut tour = Tour::new(&world);
            while let Some(event) = tour.next_event(&drive) {
                play(&mut drive, event)?;
            }
        }

        (timing.segments, timing.hits) = (log.probes, log.hits);
        log.finish()?;
        if self.timing {
            timing.report();
        }
        Ok(())
    }

    fn manipulator(&self) -> Result<DriveManipulator> {
        let mut drive = DriveManipulator::new(match self.profile {
            Profile::Osg3 => DriveProfile::Osg3,
            Profile::Osg2 => DriveProfile::Osg2,
        });
        drive.set_pitch_mode(match self.pitch {
            Pitch::Keyboard => PitchMode::Keyboard,
            Pitch::Absolute => PitchMode::Absolute,
            Pitch::Incremental => PitchMode::Incremental,
        });
        self.height
            .map_or(Ok(()), |height| drive.set_height(height))?;
        Ok(drive)
    }
}
