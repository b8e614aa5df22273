//! Renders a camera path as an animated GIF.

use std::io::{self, BufWriter};
use std::path::Path;

use gif::{Encoder, Frame, Repeat};
use osgish_core::AnimationPath;
use osgish_io::WriteError;
use osgish_io::internal::AtomicFile;

use crate::error::RenderError;
use crate::lens::Lens;
use crate::output::{has_extension, unsupported};
use crate::raycast::RenderSettings;
use crate::renderer::Renderer;

const FRAMES_PER_SECOND: u16 = 10;
const MAX_FRAMES: f64 = 300.0;
/// GIF measures a frame's duration in hundredths of a second.
const FRAME_CENTISECONDS: u16 = 100 / FRAMES_PER_SECOND;
/// The colour quantiser builds each frame's palette from one pixel in this many.
const PALETTE_SAMPLE_STRIDE: i32 = 20;
/// A film has many frames, so it takes fewer samples per pixel than a still image.
const FILM_SETTINGS: RenderSettings = RenderSettings {
    min_samples: 2,
    max_samples: 4,
    ..RenderSettings::DEFAULT
};

impl Renderer<'_> {
    /// Renders an animation along a camera path, and writes it as a looping `.gif` file.
    ///
    /// The film has ten frames a second. A path that lasts longer than 30 seconds is sped up to fit
    /// 30 seconds. After each frame, `progress` is called with that frame's share of the work: 1
    /// divided by the number of frames.
    ///
    /// # Errors
    /// Fails if the extension is not `.gif`, if the camera path has no keyframes, or if the file
    /// cannot be written. It also fails in the same cases as [`render`](Self::render).
    #[doc(alias = "animation")]
    pub fn film(
        &mut self,
        path: &AnimationPath,
        lens: &Lens,
        file: impl AsRef<Path>,
        mut progress: impl FnMut(f64),
    ) -> Result<(), RenderError> {
        let file = file.as_ref();
        let write_error = |error: io::Error| WriteError::new(file, error);
        let gif_error = |error| write_error(io::Error::other(error));

        // Check the arguments before creating the file.
        if !has_extension(file, "gif") {
            return Err(write_error(unsupported("a film can be written only as .gif")).into());
        }
        let key_times = || path.keys().map(|(time, _)| time);
        let (Some(start), Some(end)) = (key_times().next(), key_times().next_back()) else {
            return Err(write_error(unsupported("the camera path has no keyframes")).into());
        };

        let [width, height] = lens.size().map(|side| side as u16);
        let output = BufWriter::new(AtomicFile::create(file).map_err(write_error)?);
        let mut encoder = Encoder::new(output, width, height, &[]).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;

        // Space the frames evenly, with one at each end of the path.
        let path = path.clone().with_loop_mode(None);
        let interval_count = ((end - start) * f64::from(FRAMES_PER_SECOND))
            .round()
            .min(MAX_FRAMES - 1.0);
        for index in 0..=interval_count as u32 {
            let time = start + (end - start) * f64::from(index) / interval_count.max(1.0);
            let Some(pose) = path.pose_at(time) else {
                continue;
            };
            self.pose_scene(time)?;
            let camera = lens.camera(pose, &self.query());
            let image = self.render_with(&FILM_SETTINGS, &camera)?;
            let mut frame =
                Frame::from_rgb_speed(width, height, &image.buffer, PALETTE_SAMPLE_STRIDE);
            frame.delay = FRAME_CENTISECONDS;
            encoder.write_frame(&frame).map_err(gif_error)?;
            progress(1.0 / (interval_count + 1.0));
        }

        let buffered = encoder.into_inner().map_err(gif_error)?;
        let output = buffered
            .into_inner()
            .map_err(|error| write_error(error.into()))?;
        Ok(output.finish().map_err(write_error)?)
    }
}
