//! The flags that `drive` and `view` share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use osgish::{
    DriveProfile, Event, LocalUp, ManipulatorKind, Pilot, PitchMode, Setting, SettingError,
};

use crate::args::camera::CameraFlags;
use crate::args::values::{one_of, path_with_extension};
use crate::args::{CommonFlags, RunFlags};
use crate::error::{CliError, Result};
use crate::input;
use crate::scene::files::CheckedFiles;

#[derive(Args)]
pub(crate) struct DriveFlags {
    #[command(flatten)]
    pub(crate) common: CommonFlags,

    /// CSV with an event to a row, time,event,x,y,buttons,key; or - for standard input
    /// [default: one lap that suits the scene's size]
    #[arg(long, value_name = "FILE")]
    pub(crate) events: Option<PathBuf>,

    /// What moves the camera [default: drive]
    #[arg(long, value_name = "NAME", value_parser = one_of(ManipulatorKind::ALL, ManipulatorKind::label))]
    pub(crate) manipulator: Option<ManipulatorKind>,

    /// How to drive: as OSG 2.4 or 3.6.5 does, or as a solid body that slides along walls,
    /// climbs stairs and falls [default: osg3]
    #[arg(long, value_parser = one_of(DriveProfile::ALL, DriveProfile::label))]
    pub(crate) profile: Option<DriveProfile>,

    #[command(flatten)]
    pub(crate) camera: CameraFlags,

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

    /// What tilts the view [default: keyboard]
    #[arg(long, value_enum)]
    pitch: Option<Pitch>,

    /// Which way is up [default: z, or scene with the solid profile]
    #[arg(long, value_enum)]
    local_up: Option<Up>,

    /// Write every probe of every step to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub(crate) probes: Option<PathBuf>,

    /// Draw the path on a map, over a side view with the probes, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = path_with_extension(&["png", "svg"]))]
    pub(crate) plot: Option<PathBuf>,

    /// Film what the camera saw, as .gif
    #[arg(long, value_name = "FILE", value_parser = path_with_extension(&["gif"]))]
    pub(crate) film: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) run: RunFlags,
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

impl DriveFlags {
    pub(crate) fn files<'a>(&'a self, recording: Option<&'a Path>) -> Result<CheckedFiles<'a>> {
        let [probes, plot, film] = [&self.probes, &self.plot, &self.film].map(Option::as_deref);
        CheckedFiles::check(
            &self.common,
            self.events.as_deref(),
            &[probes, plot, film, recording],
        )
    }

    pub(crate) fn pilot(&self) -> Result<Pilot> {
        let kind = self.manipulator;
        let profile = self.profile;
        let mut pilot = Pilot::new(kind.unwrap_or_default(), profile.unwrap_or_default());
        self.settings().try_for_each(|it| pilot.set(&it))?;
        Ok(pilot)
    }

    /// Returns the error for an event from `--events` that the pilot has rejected.
    pub(crate) fn event_error(&self, event: &Event, error: SettingError) -> CliError {
        let file = self.events.as_deref().filter(|path| !input::is_stdio(path));
        CliError::InvalidEvent {
            file: file.unwrap_or(Path::new(input::STDIN_NAME)).into(),
            time: event.time(),
            error,
        }
    }

    /// Refuses a measure of the solid body that nothing would use.
    pub(crate) fn check_profile(&self) -> Result<()> {
        let given = self
            .measures()
            .into_iter()
            .skip(1)
            .find(|it| it.1.is_some());
        match given.filter(|_| self.profile != Some(DriveProfile::Solid)) {
            Some((flag, _)) => Err(CliError::Usage(format!("--{flag} needs --profile solid"))),
            None => Ok(()),
        }
    }

    pub(crate) fn settings(&self) -> impl Iterator<Item = Setting> {
        let pitch = self.pitch.map(|pitch| match pitch {
            Pitch::Keyboard => PitchMode::Keyboard,
            Pitch::Absolute => PitchMode::Absolute,
            Pitch::Incremental => PitchMode::Incremental,
        });
        let local_up = self.local_up.map(|up| match up {
            Up::Z => LocalUp::Z,
            Up::Scene => LocalUp::Scene,
        });
        let mask = Some(self.common.mask).filter(|mask| !mask.is_all());
        let modes = [
            pitch.map(Setting::Pitch),
            local_up.map(Setting::LocalUp),
            mask.map(Setting::Mask),
        ];
        self.measures()
            .into_iter()
            .map(|it| it.1)
            .chain(modes)
            .flatten()
    }

    /// The height is first, since the others are checked against it.
    fn measures(&self) -> [(&'static str, Option<Setting>); 6] {
        [
            ("height", self.height.map(Setting::Height)),
            ("radius", self.radius.map(Setting::Radius)),
            ("step", self.step.map(Setting::StepHeight)),
            ("slope", self.slope.map(Setting::SlopeDegrees)),
            ("gravity", self.gravity.map(Setting::Gravity)),
            ("max-speed", self.max_speed.map(Setting::MaxSpeed)),
        ]
    }
}
