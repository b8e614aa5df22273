//! The outputs that are written once a drive has ended: the camera path, the plot and the film.

use std::path::Path;

use osgish::render::{DrivePlot, Lens, Track};
use osgish::{AnimationPath, Isometry3, Pilot};

use super::DriveFlags;
use crate::error::Result;
use crate::scene::world::World;
use crate::terminal;

/// The film's width and height in pixels, if `--size` is not given.
const DEFAULT_FILM_SIZE: [u32; 2] = [480, 270];

/// The poses and collision probes that are collected during a drive, so that the outputs can be
/// written at its end.
pub(super) struct DriveOutputs<'a> {
    flags: &'a DriveFlags,
    /// The file for the OSG camera path, if `-o` names a `.path` file.
    path_file: Option<&'a Path>,
    film_lens: Lens,
    /// The time and pose of each frame, for the camera path.
    keyframes: Vec<(f64, Isometry3<f64>)>,
    /// The scene's time and the pose of each frame. The film thus leaves out the pauses.
    film_keyframes: Vec<(f64, Isometry3<f64>)>,
    /// The pose and the collision probes of each manipulator update (step), for the plot.
    track: Track,
}

impl<'a> DriveOutputs<'a> {
    pub(super) fn new(flags: &'a DriveFlags, path_file: Option<&'a Path>) -> Result<Self> {
        Ok(Self {
            flags,
            path_file,
            film_lens: flags
                .camera
                .lens(Lens::default().with_size(DEFAULT_FILM_SIZE)?)?,
            keyframes: Vec::new(),
            film_keyframes: Vec::new(),
            track: Track::new("From the side"),
        })
    }

    pub(super) fn record_step(&mut self, pilot: &Pilot) {
        if self.flags.plot.is_some() {
            self.track.record(pilot.pose(), pilot.last_step());
        }
    }

    pub(super) fn record_frame(&mut self, time: f64, pilot: &Pilot) {
        if self.path_file.is_some() {
            self.keyframes.push((time, pilot.pose()));
        }
        if self.flags.film.is_some() {
            let scene_time = pilot.scene_time(time);
            self.film_keyframes.push((scene_time, pilot.pose()));
        }
    }

    /// Writes each output that the flags request.
    pub(super) fn finish(self, world: &World) -> Result<()> {
        let mut renderer = world.renderer().with_animation(self.flags.time_offset());
        if let Some(file) = self.path_file {
            let path: AnimationPath = self.keyframes.into_iter().collect();
            osgish::io::write_camera_path(&path, file)?;
        }
        if let Some(file) = &self.flags.plot {
            let _progress = terminal::progress("plotting", None);
            renderer.plot(&DrivePlot::new(self.track), file)?;
        }
        if let Some(file) = &self.flags.film {
            let path: AnimationPath = self.film_keyframes.into_iter().collect();
            let progress = terminal::BatchProgress::new("filming");
            renderer.film(&path, &self.film_lens, file, progress.callback())?;
        }
        terminal::print_texture_warnings(renderer.take_texture_errors());
        Ok(())
    }
}
