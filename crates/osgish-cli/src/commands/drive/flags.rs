//! The flags that the `drive` and `view` subcommands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use osgish::{
    DriveProfile, Event, LocalUp, ManipulatorKind, Pilot, PitchMode, Setting, SettingError,
};

use crate::args::camera::CameraFlags;
use crate::args::values::{PLOT_EXTENSIONS, one_of, path_with_extension};
use crate::args::{CommonFlags, RunFlags};
use crate::error::{CliError, Result};
use crate::input;
use crate::scene::files::CheckedFiles;

#[derive(Args)]
pub(crate) struct DriveFlags {
    #[command(flatten)]
    pub(crate) common: CommonFlags,

    /// A CSV file with one event per row (time,event,x,y,buttons,key), or - for standard input
    /// [default: a built-in lap, scaled to the scene]
    #[arg(long, value_name = "FILE")]
    pub(crate) events: Option<PathBuf>,

    /// The camera manipulator [default: drive]
    #[arg(
        long,
        value_name = "NAME",
        value_parser = one_of(ManipulatorKind::ALL, ManipulatorKind::label),
    )]
    pub(crate) manipulator: Option<ManipulatorKind>,

    /// The driving behaviour: like OSG 2.4 (osg2), like OSG 3.6.5 (osg3), or as a solid body that
    /// slides along walls, climbs stairs and falls (solid) [default: osg3]
    #[arg(long, value_parser = one_of(DriveProfile::ALL, DriveProfile::label))]
    pub(crate) profile: Option<DriveProfile>,

    #[command(flatten)]
    pub(crate) camera: CameraFlags,

    /// The eye's height above the ground [default: 1.5]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    height: Option<f64>,

    /// The solid body's radius [default: 0.3, scaled with --height]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,

    /// The highest step that the solid body can climb [default: 0.4, scaled with --height]
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    step: Option<f64>,

    /// The steepest slope that the solid body can stand on [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope: Option<f64>,

    /// The solid body's acceleration in free fall [default: 9.81, scaled with --height]
    #[arg(long, value_name = "G", allow_negative_numbers = true)]
    gravity: Option<f64>,

    /// The solid body's top speed [default: 50, scaled with --height]
    #[arg(long, value_name = "V", allow_negative_numbers = true)]
    max_speed: Option<f64>,

    /// The input that tilts the view up and down [default: keyboard]
    #[arg(long, value_enum)]
    pitch: Option<Pitch>,

    /// The rule that gives the up direction [default: 'scene' if --profile is solid, otherwise 'z']
    #[arg(long, value_enum)]
    local_up: Option<Up>,

    /// Write the probes to this CSV file. A probe is a line segment that the camera casts to find
    /// the ground or an obstacle
    #[arg(long, value_name = "FILE")]
    pub(crate) probes: Option<PathBuf>,

    /// Plot the path to this .png or .svg file, as a map and a side view with the probes
    #[arg(long, value_name = "FILE", value_parser = path_with_extension(PLOT_EXTENSIONS))]
    pub(crate) plot: Option<PathBuf>,

    /// Render the drive from the camera's viewpoint to this animated .gif file
    #[arg(long, value_name = "FILE", value_parser = path_with_extension(&["gif"]))]
    pub(crate) film: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) run: RunFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Pitch {
    /// The up and down keys
    Keyboard,
    /// The pointer's y position sets the pitch angle
    Absolute,
    /// The pointer's y position sets how fast the pitch changes
    Incremental,
}

#[derive(Clone, Copy, ValueEnum)]
enum Up {
    /// Always +z
    Z,
    /// Away from the scene's ellipsoid if it has one, otherwise +z
    Scene,
}

impl DriveFlags {
    /// Returns the scene's time when the events' time is 0.
    pub(crate) fn time_offset(&self) -> f64 {
        self.common.source.motion.time().unwrap_or(0.0)
    }

    /// Checks all the inputs and outputs. `recording` is the file that `view --record` writes.
    pub(crate) fn check_files<'a>(
        &'a self,
        recording: Option<&'a Path>,
    ) -> Result<CheckedFiles<'a>> {
        let extra_outputs = [
            self.probes.as_deref(),
            self.plot.as_deref(),
            self.film.as_deref(),
            recording,
        ];
        CheckedFiles::check(&self.common, self.events.as_deref(), &extra_outputs)
    }

    /// Returns a [`Pilot`] (the camera's controller) with the manipulator, profile and settings
    /// that the flags select.
    pub(crate) fn pilot(&self) -> Result<Pilot> {
        let kind = self.manipulator.unwrap_or_default();
        let profile = self.profile.unwrap_or_default();
        let mut pilot = Pilot::new(kind, profile);
        for setting in self.settings() {
            pilot.set(&setting)?;
        }
        Ok(pilot)
    }

    /// Returns the error to report when the pilot rejects an event from the `--events` file.
    pub(crate) fn event_error(&self, event: &Event, error: SettingError) -> CliError {
        let file = self.events.as_deref().filter(|path| !input::is_stdio(path));
        CliError::InvalidEvent {
            file: file.unwrap_or(Path::new(input::STDIN_NAME)).into(),
            time: event.time(),
            error,
        }
    }

    /// Returns an error if a flag for the solid body is given without `--profile solid`.
    pub(crate) fn check_profile(&self) -> Result<()> {
        if self.profile == Some(DriveProfile::Solid) {
            return Ok(());
        }
        for (flag, setting) in self.solid_body_flags() {
            if setting.is_some() {
                return Err(CliError::Usage(format!("--{flag} needs --profile solid")));
            }
        }
        Ok(())
    }

    /// Returns the settings that the flags give, in the order in which to apply them.
    pub(crate) fn settings(&self) -> impl Iterator<Item = Setting> {
        let height = self.height.map(Setting::Height);
        let solid_body = self
            .solid_body_flags()
            .into_iter()
            .filter_map(|(_, setting)| setting);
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

        // The eye's height comes first, because the radius and the step height are validated
        // against it.
        height
            .into_iter()
            .chain(solid_body)
            .chain(pitch.map(Setting::Pitch))
            .chain(local_up.map(Setting::LocalUp))
            .chain(mask.map(Setting::Mask))
    }

    /// Returns the flags that only the solid profile uses. Each entry is the flag's name and, if
    /// the flag was given, its setting.
    fn solid_body_flags(&self) -> [(&'static str, Option<Setting>); 5] {
        [
            ("radius", self.radius.map(Setting::Radius)),
            ("step", self.step.map(Setting::StepHeight)),
            ("slope", self.slope.map(Setting::SlopeDegrees)),
            ("gravity", self.gravity.map(Setting::Gravity)),
            ("max-speed", self.max_speed.map(Setting::MaxSpeed)),
        ]
    }
}
