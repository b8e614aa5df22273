//! What is made of a whole drive, once it is over: its camera path, plot and film.

use std::path::Path;

use osgish::render::{DrivePlot, Lens, Track};
use osgish::{AnimationPath, Isometry3, Pilot};

use super::DriveFlags;
use crate::error::Result;
use crate::scene::world::World;
use crate::terminal;

const DEFAULT_FILM_SIZE: [u32; 2] = [480, 270];

pub(super) struct DriveOutputs<'a> {
    flags: &'a DriveFlags,
    path_file: Option<&'a Path>,
    lens: Lens,
    keys: Vec<(f64, Isometry3<f64>)>,
    track: Track,
}

impl<'a> DriveOutputs<'a> {
    pub(super) fn new(flags: &'a DriveFlags, path_file: Option<&'a Path>) -> Result<Self> {
        Ok(Self {
            flags,
            path_file,
            lens: flags
                .camera
                .lens(Lens::default().with_size(DEFAULT_FILM_SIZE)?)?,
            keys: Vec::new(),
            track: Track::new("From the side"),
        })
    }

    pub(super) fn step(&mut self, pilot: &Pilot) {
        if self.flags.plot.is_some() {
            self.track.record(pilot.pose(), pilot.last_step());
        }
    }

    pub(super) fn frame(&mut self, time: f64, pilot: &Pilot) {
        if self.path_file.is_some() || self.flags.film.is_some() {
            self.keys.push((time, pilot.pose()));
        }
    }

    pub(super) fn finish(self, world: &World) -> Result<()> {
        let path = AnimationPath::from_iter(self.keys);
        let mut renderer = world.renderer();
        if let Some(file) = self.path_file {
            osgish::io::write_camera_path(&path, file)?;
        }
        if let Some(file) = &self.flags.plot {
            let _progress = terminal::progress("plotting", None);
            renderer.plot(&DrivePlot::new(self.track), file)?;
        }
        if let Some(file) = &self.flags.film {
            let progress = terminal::BatchProgress::new("filming");
            renderer.film(&path, &self.lens, file, progress.callback())?;
        }
        terminal::print_texture_warnings(renderer.take_texture_errors());
        Ok(())
    }
}
