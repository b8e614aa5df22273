use std::io::{self, BufWriter};
use std::path::Path;

use gif::{Encoder, Frame, Repeat};
use osgish_io::WriteError;
use osgish_io::internal::AtomicFile;
use osgish_manip::AnimationPath;

use crate::image::{has_extension, unsupported};
use crate::raycast::Style;
use crate::{Lens, RenderError, Renderer};

const FRAMES_PER_SECOND: u16 = 10;
const MOST_FRAMES: f64 = 300.0;
/// A frame's palette is chosen from one pixel in so many.
const PALETTE_SPACING: i32 = 20;
const STYLE: Style = Style {
    first_samples: 2,
    most_samples: 4,
    ..Style::DEFAULT
};

impl Renderer<'_> {
    /// Writes what a camera sees along a path as a looping `.gif`, at ten frames a second.
    /// A path of more than 30 seconds is sped up to that. After each frame, `progress` is given
    /// the share of the work that it was.
    ///
    /// # Errors
    /// As [`render`](Self::render); or if the path has no key, the extension is another or the file
    /// cannot be written.
    pub fn film(
        &mut self,
        path: &AnimationPath,
        lens: &Lens,
        file: impl AsRef<Path>,
        mut progress: impl FnMut(f64),
    ) -> Result<(), RenderError> {
        let file = file.as_ref();
        let failed = |error: io::Error| WriteError::new(file, error);
        let of_gif = |error| failed(io::Error::other(error));
        let ((start, _), (end, _)) = match path.keys().next().zip(path.keys().next_back()) {
            _ if !has_extension(file, "gif") => unsupported("a film is written only as .gif"),
            Some(ends) => Ok(ends),
            None => unsupported("there is no frame to film"),
        }
        .map_err(failed)?;

        let [width, height] = lens.size().map(|side| side as u16);
        let sink = BufWriter::new(AtomicFile::create(file).map_err(failed)?);
        let mut encoder = Encoder::new(sink, width, height, &[]).map_err(of_gif)?;
        encoder.set_repeat(Repeat::Infinite).map_err(of_gif)?;
        let path = path.clone().with_loop_mode(None);
        let gaps = ((end - start) * f64::from(FRAMES_PER_SECOND)).round();
        let gaps = gaps.min(MOST_FRAMES - 1.0);
        let times =
            (0..=gaps as u32).map(|it| start + (end - start) * f64::from(it) / gaps.max(1.0));
        for pose in times.filter_map(|time| path.pose_at(time)) {
            let image = self.render_in(&STYLE, &lens.camera(pose, &self.query()))?;
            let mut frame = Frame::from_rgb_speed(width, height, &image.colors, PALETTE_SPACING);
            frame.delay = 100 / FRAMES_PER_SECOND;
            encoder.write_frame(&frame).map_err(of_gif)?;
            progress(1.0 / (gaps + 1.0));
        }
        let sink = encoder.into_inner().map_err(of_gif)?;
        let output = sink.into_inner().map_err(|error| failed(error.into()))?;
        Ok(output.finish().map_err(failed)?)
    }
}
