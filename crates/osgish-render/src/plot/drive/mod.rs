//! The plot of a drive: `map.rs` above, and under it a `side.rs` for each `track.rs`.

mod map;
mod section;
mod side_view;
mod track;

use std::path::Path;

use image::RgbImage;
use osgish_manip::ProbeKind;
use plotters::prelude::*;

use map::Map;
use side_view::Side;
pub use track::Track;

use super::figure::{Drawn, Figure, Picture, Plot, ZOOM};
use super::page;
use crate::image::{has_extension, save, unsupported};
use crate::{RenderError, Renderer};

const WIDTH: i32 = 860 * ZOOM;

/// What to show of some drives: their paths on a shaded map, coloured by contact, and under that
/// each from the side, with its probes.
///
/// ```no_run
/// # use osgish_manip::*;
/// # use osgish_render::{DrivePlot, Renderer, Track};
/// let scene = osgish_io::read("lz.osgt")?.scene;
/// let (mut drive, mut track) = (DriveManipulator::default(), Track::new("Due north"));
/// drive.home(&scene);
/// drive.set_walk([0.0, 1.0]);
/// for frame in 0..600 {
///     drive.handle(&Input::default().event(f64::from(frame) / 60.0, EventKind::Frame), &scene);
///     track.record(drive.pose(), Some(drive.last_step()));
/// }
/// Renderer::new(&scene).plot(&DrivePlot::new(track), "north.png")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DrivePlot {
    tracks: Vec<Track>,
    probes: Vec<ProbeKind>,
    has_map: bool,
}

impl DrivePlot {
    /// Of one drive, with the forward, ground and fall probes.
    pub fn new(track: Track) -> Self {
        Self {
            tracks: vec![track],
            probes: vec![ProbeKind::Forward, ProbeKind::Ground, ProbeKind::Fall],
            has_map: true,
        }
    }

    /// Adds a drive, to be shown to the same scale.
    pub fn with_track(mut self, track: Track) -> Self {
        self.tracks.push(track);
        self
    }

    /// Shows only these probes.
    pub fn with_probes(self, kinds: impl IntoIterator<Item = ProbeKind>) -> Self {
        let probes = kinds.into_iter().collect();
        Self { probes, ..self }
    }

    /// Leaves only the side views.
    pub fn without_map(self) -> Self {
        let has_map = false;
        Self { has_map, ..self }
    }
}

impl Renderer<'_> {
    /// Draws drives through its scene as `.png` or `.svg`.
    ///
    /// A side view unrolls its path, and shows the surfaces above and below it.
    /// Where probes would crowd, it leaves some out.
    ///
    /// # Errors
    /// As [`render`](Self::render); or if the extension is another or the file cannot be written.
    pub fn plot(&mut self, plot: &DrivePlot, path: impl AsRef<Path>) -> Result<(), RenderError> {
        let map = plot
            .has_map
            .then(|| Map::new(&plot.tracks, self))
            .transpose()?;
        let sides = Side::all(plot, self).into_iter().map(Panel::Side);
        let panels = Vec::from_iter(map.map(Panel::Map).into_iter().chain(sides));
        let bytes = match path.as_ref() {
            path if has_extension(path, "png") => page::png(&panels),
            path if has_extension(path, "svg") => page::svg(&panels),
            _ => unsupported("a drive is drawn only as .png or .svg"),
        };
        Ok(save(path.as_ref(), bytes)?)
    }
}

enum Panel {
    Map(Map),
    Side(Side),
}

impl Picture for Panel {
    fn figure(&self) -> &Figure {
        match self {
            Self::Map(map) => &map.figure,
            Self::Side(side) => &side.figure,
        }
    }

    fn backdrop(&self) -> Option<&RgbImage> {
        match self {
            Self::Map(map) => Some(&map.ground),
            Self::Side(_) => None,
        }
    }

    fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        match self {
            Self::Map(map) => map.paint(plot),
            Self::Side(side) => side.paint(plot),
        }
    }
}
