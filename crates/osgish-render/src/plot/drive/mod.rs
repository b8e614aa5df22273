//! Draws plots of *tracks*. A track is the recorded path of the camera during a *drive*, which is
//! one run of the drive manipulator. A plot has a map of all the tracks and, below the map, a side
//! view of each one.
//!
//! `track.rs` records a drive. `map.rs` and `side_view.rs` are the two kinds of chart, and both
//! draw the path with `path_line.rs`. `section.rs` finds the cross section that a side view shows.

mod map;
mod path_line;
mod section;
mod side_view;
mod track;

use std::path::Path;

use image::RgbImage;
use osgish_manip::ProbeKind;
use plotters::prelude::*;

use map::MapChart;
use side_view::SideViewChart;
pub use track::Track;

use super::figure::{Chart, DrawResult, Figure, PlotArea, SUPERSAMPLING};
use super::page;
use crate::error::RenderError;
use crate::output::{has_extension, save_encoded, unsupported};
use crate::renderer::Renderer;

/// The width of the plot area, in both the map and the side views.
const PLOT_WIDTH: i32 = 860 * SUPERSAMPLING;

/// A description of a plot of one or more drives, which [`Renderer::plot`] draws.
///
/// The plot has a shaded map of the paths. A path's colour shows whether the camera was on the
/// ground, falling, in the air or blocked. Below the map is a side view of each drive, with the
/// *probes* (ray casts and shape casts) that the camera used to find the ground and obstacles.
///
/// ```no_run
/// # use osgish_manip::*;
/// # use osgish_render::{DrivePlot, Renderer, Track};
/// let scene = osgish_io::read("lz.osgt")?.scene;
/// let mut drive = DriveManipulator::default();
/// drive.home(&scene);
/// drive.set_walk([0.0, 1.0]);
///
/// let mut track = Track::new("Due north");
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
    probe_kinds: Vec<ProbeKind>,
    has_map: bool,
}

impl DrivePlot {
    /// Creates a plot of one drive. By default it includes the map, and shows the forward, ground
    /// and fall probes.
    pub fn new(track: Track) -> Self {
        Self {
            tracks: vec![track],
            probe_kinds: vec![ProbeKind::Forward, ProbeKind::Ground, ProbeKind::Fall],
            has_map: true,
        }
    }

    /// Adds another drive. All the drives are drawn to the same scale.
    pub fn with_track(mut self, track: Track) -> Self {
        self.tracks.push(track);
        self
    }

    /// Sets the kinds of probe that the side views show.
    pub fn with_probes(mut self, kinds: impl IntoIterator<Item = ProbeKind>) -> Self {
        self.probe_kinds = kinds.into_iter().collect();
        self
    }

    /// Removes the map, which leaves only the side views.
    pub fn without_map(mut self) -> Self {
        self.has_map = false;
        self
    }
}

impl Renderer<'_> {
    /// Draws a plot of drives in the renderer's scene, and writes it to a `.png` or `.svg` file.
    ///
    /// A side view unrolls its path into a straight line, and shows the surfaces above and below
    /// the path. Where the probes would be crowded, only some of them are drawn.
    ///
    /// # Errors
    /// Fails if the extension is neither `.png` nor `.svg`, or if the file cannot be written. It
    /// also fails in the same cases as [`render`](Self::render).
    pub fn plot(&mut self, plot: &DrivePlot, path: impl AsRef<Path>) -> Result<(), RenderError> {
        let mut charts = Vec::new();
        if plot.has_map {
            charts.push(DriveChart::Map(MapChart::new(&plot.tracks, self)?));
        }
        let side_views = SideViewChart::build_all(&plot.tracks, &plot.probe_kinds, self);
        charts.extend(side_views.into_iter().map(DriveChart::SideView));

        let path = path.as_ref();
        let encoded = if has_extension(path, "png") {
            page::to_png(&charts)
        } else if has_extension(path, "svg") {
            page::to_svg(&charts)
        } else {
            Err(unsupported("a drive can be drawn only as .png or .svg"))
        };
        Ok(save_encoded(path, encoded)?)
    }
}

/// Either kind of chart, so that one page can hold both kinds.
enum DriveChart {
    Map(MapChart),
    SideView(SideViewChart),
}

impl Chart for DriveChart {
    fn figure(&self) -> &Figure {
        match self {
            Self::Map(map) => map.figure(),
            Self::SideView(side_view) => side_view.figure(),
        }
    }

    fn backdrop(&self) -> Option<&RgbImage> {
        match self {
            Self::Map(map) => map.backdrop(),
            Self::SideView(side_view) => side_view.backdrop(),
        }
    }

    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        match self {
            Self::Map(map) => map.draw_data(plot),
            Self::SideView(side_view) => side_view.draw_data(plot),
        }
    }
}
