mod log;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use osgish::demo::Tour;
use osgish::{
    Body, CollisionWorld, DriveManipulator, DriveProfile, Event, LocalUp, Manipulator, PitchMode,
    Point3, SettingError, Vector3,
};

use crate::arguments::{Common, parse_point};
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::output::Output;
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

    /// How to move: as one of two versions of OSG does, or as a solid body
    #[arg(long, value_enum, default_value_t = Profile::Osg3)]
    profile: Profile,

    /// Start with the eye here, in place of at home
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "look")]
    eye: Option<Point3<f64>>,

    /// The point that the eye looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "eye")]
    look: Option<Point3<f64>>,

    /// The eye's up vector [default: 0,0,1, or the local up with the solid profile]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point::<3>, allow_hyphen_values = true, requires = "eye")]
    up: Option<Point3<f64>>,

    /// The eye's height above the ground [default: 1.5]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    height: Option<f64>,

    /// The solid body's radius [default: 0.3 at a height of 1.5]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    /// The highest step that it climbs [default: 0.4 at a height of 1.5]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    step: Option<f64>,

    /// The steepest ground that it stands on [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope: Option<f64>,

    /// The acceleration of its fall [default: 9.81 at a height of 1.5]
    #[arg(long, value_name = "G", allow_negative_numbers = true)]
    gravity: Option<f64>,

    /// Its top speed [default: 50 at a height of 1.5]
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    max_speed: Option<f64>,

    /// What tilts the view
    #[arg(long, value_enum, default_value_t = Pitch::Keyboard)]
    pitch: Pitch,

    /// Which way is up [default: z, or scene with the solid profile]
    #[arg(long, value_enum)]
    local_up: Option<Up>,

    /// Write every probe of every step to this file, as CSV
    #[arg(long, value_name = "FILE")]
    probes: Option<PathBuf>,

    /// Print the times for loading, building and stepping on standard error
    #[arg(long)]
    timing: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Profile {
    /// OSG 3.6.5
    Osg3,
    /// OSG 2.4
    Osg2,
    /// A body that slides along walls, climbs stairs and falls
    Solid,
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
        let probes = self.probes.as_deref().map(Output::create).transpose()?;
        let cameras = Output::create(&self.common.output)?;
        let is_solid = self.profile == Profile::Solid;
        let local_up = match self.local_up {
            Some(Up::Scene) => LocalUp::Scene,
            None if is_solid => LocalUp::Scene,
            Some(Up::Z) | None => LocalUp::Z,
        };
        let mut timing = Timing::default();
        let opened = timed(&mut timing.load, || self.common.open(local_up))?;
        if self.timing {
            opened.prepare(&mut timing);
        }
        let query = opened.query();
        let world = (opened.pager()).map_or(&query as &dyn CollisionWorld, |pager| pager);
        let mut log = Log::new(cameras, probes, opened.pager());

        drive.home(world);
        if let Some((eye, look)) = self.eye.zip(self.look) {
            let upright = if is_solid {
                world.up_at(eye)
            } else {
                Vector3::z_axis()
            };
            drive.place(eye, look, self.up.map_or(*upright, |up| up.coords), world)?;
        }
        let mut play = |drive: &mut DriveManipulator, event: Event| {
            timed(&mut timing.query, || drive.handle(&event, world));
            log.record(&event, drive)
        };
        if let Some(input) = input {
            let name = input.name;
            for event in osgish::io::read_events(input.read_while("driving"), name) {
                play(&mut drive, event?)?;
            }
        } else {
            let mut tour = Tour::new(world);
            while let Some(event) = tour.next_event(&drive) {
                play(&mut drive, event)?;
            }
        }

        (timing.segments, timing.hits) = (log.probes, log.hits);
        log.finish()?;
        if self.timing {
            timing.report(&opened);
        }
        Ok(())
    }

    fn manipulator(&self) -> Result<DriveManipulator> {
        let mut drive = DriveManipulator::new(match self.profile {
            Profile::Osg3 => DriveProfile::Osg3,
            Profile::Osg2 => DriveProfile::Osg2,
            Profile::Solid => DriveProfile::Solid,
        });
        drive.set_pitch_mode(match self.pitch {
            Pitch::Keyboard => PitchMode::Keyboard,
            Pitch::Absolute => PitchMode::Absolute,
            Pitch::Incremental => PitchMode::Incremental,
        });
        drive.set_body(self.body()?);
        Ok(drive)
    }

    fn body(&self) -> Result<Body> {
        type Setter = fn(Body, f64) -> Result<Body, SettingError>;
        let of_solid: [(_, _, Setter); 5] = [
            ("radius", self.radius, Body::with_radius),
            ("step", self.step, Body::with_step),
            ("slope", self.slope, Body::with_slope_degrees),
            ("gravity", self.gravity, Body::with_gravity),
            ("max-speed", self.max_speed, Body::with_max_speed),
        ];
        let mut body = Body::default();
        if let Some(height) = self.height {
            body = body.with_height(height)?;
        }
        for (flag, value, set) in of_solid {
            let Some(value) = value else { continue };
            if self.profile != Profile::Solid {
                return Err(Failure::WrongCall(format!(
                    "--{flag} needs --profile solid"
                )));
            }
            body = set(body, value)?;
        }
        Ok(body)
    }
}
