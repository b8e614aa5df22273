use std::path::Path;

use osgish_intersect::terrain::{Corner, Slice};
use osgish_io::WriteError;
use plotters::prelude::*;

use super::axis::Axis;
use super::figure::{Drawn, Figure, GROUND, Picture, Plot, SURFACE, Symbol, ZOOM};
use super::page;
use crate::image::{has_extension, save, unsupported};

const WIDTH: i32 = 900 * ZOOM;
const HEIGHT: i32 = 380 * ZOOM;

/// The room above and below the profile, as a share of its relief.
const HEADROOM: f64 = 0.1;
/// Level ground is drawn as if its relief were this share of its length.
const LEAST_RELIEF: f64 = 1e-4;

const GAP: RGBColor = RGBColor(205, 218, 232);
const MISSING: RGBColor = RGBColor(204, 121, 167);

/// Draws a profile as `.png` or `.svg`, with its scale and vertical exaggeration.
/// Its gaps are marked, and so are the stretches that a missing file could change.
///
/// ```no_run
/// # use osgish_intersect::Query;
/// let scene = osgish_io::read("valley.tif")?.scene;
/// let terrain = Query::new(&scene).terrain();
/// let slice = terrain.slice([610_000.0, 5_160_000.0], [640_000.0, 5_180_000.0])?;
/// osgish_render::plot_slice(&slice, "profile.png")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the extension is another or the file cannot be written. One that was there is then left as it was.
pub fn plot_slice(slice: &Slice, path: impl AsRef<Path>) -> Result<(), WriteError> {
    let bytes = match path.as_ref() {
        path if has_extension(path, "png") => page::png(&[Profile::new(slice)]),
        path if has_extension(path, "svg") => page::svg(&[Profile::new(slice)]),
        _ => unsupported("a slice is drawn only as .png or .svg"),
    };
    save(path.as_ref(), bytes)
}

struct Profile {
    figure: Figure,
    /// The distances and heights of each unbroken stretch.
    grounds: Vec<Vec<(f64, f64)>>,
    gaps: Vec<[f64; 2]>,
    missing: Vec<[f64; 2]>,
}

impl Profile {
    fn new(slice: &Slice) -> Self {
        let corners = Vec::from_iter(slice.corners());
        let stretches = corners.split(|corner| corner.point().is_none());
        let drawn = |corner: &&Corner| Some((corner.distance(), corner.point()?.z));
        let grounds = stretches.map(|stretch| Vec::from_iter(stretch.iter().filter_map(drawn)));
        let grounds = Vec::from_iter(grounds.filter(|ground| !ground.is_empty()));
        let gaps = spans(&corners, slice.length(), |it| it.point().is_none());
        let missing = spans(&corners, slice.length(), |it| it.missing().is_some());

        let heights = grounds.iter().flatten().map(|&(_, height)| height);
        let [low, high] = [f64::min, f64::max].map(|end| heights.clone().reduce(end));
        let [low, high] = [low, high].map(Option::unwrap_or_default);
        let room = HEADROOM * (high - low).max(LEAST_RELIEF * slice.length());
        let x = Axis::new("distance", 0.0..slice.length(), WIDTH, 90 * ZOOM);
        let y = Axis::new("height", low - room..high + room, HEIGHT, 40 * ZOOM);

        let kinds = [
            (GROUND, "ground", grounds.len()),
            (GAP, "no ground", gaps.len()),
            (MISSING, "missing tile", missing.len()),
        ];
        let legend = (kinds.into_iter().filter(|&(.., count)| count > 0))
            .map(|(color, meaning, _)| (Symbol::Patch(color), meaning.into()));
        let figure = Figure::of_heights(
            "Profile".into(),
            x,
            y,
            slice.height_unit(),
            legend.collect(),
        );
        Self {
            figure,
            grounds,
            gaps,
            missing,
        }
    }
}

/// The distances around each run of marked corners, from the corner before it to the one after.
fn spans(corners: &[&Corner], length: f64, is_marked: impl Fn(&Corner) -> bool) -> Vec<[f64; 2]> {
    let (mut spans, mut before, mut is_open) = (Vec::<[f64; 2]>::new(), 0.0, false);
    for corner in corners {
        if !is_marked(corner) {
            before = corner.distance();
            if let Some([_, end]) = spans.last_mut().filter(|_| is_open) {
                *end = before;
            }
        } else if !is_open {
            spans.push([before, length]);
        }
        is_open = is_marked(corner);
    }
    spans
}

impl Picture for Profile {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        let y = self.figure.y;
        let [bottom, band, top] = [0, HEIGHT / 25, HEIGHT].map(|pixel| y.at(pixel.into()));
        for &[from, to] in &self.gaps {
            plot.draw(&Rectangle::new([(from, bottom), (to, top)], GAP.filled()))?;
        }
        for ground in &self.grounds {
            let mut ground = ground.clone();
            ground.dedup_by_key(|corner| plot.map_coordinate(corner));
            let feet = [ground[ground.len() - 1], ground[0]].map(|(at, _)| (at, bottom));
            plot.draw(&Polygon::new([&ground[..], &feet].concat(), GROUND))?;
            // Piece by piece, since plotters puts spikes on a thick line's sharp corners.
            for &piece in ground.array_windows::<2>() {
                plot.draw(&PathElement::new(piece, SURFACE.stroke_width(3)))?;
            }
        }
        for &[from, to] in &self.missing {
            let up_to = |height| [(from, bottom), (to, height)];
            plot.draw(&Rectangle::new(up_to(top), MISSING.mix(0.25).filled()))?;
            plot.draw(&Rectangle::new(up_to(band), MISSING.filled()))?;
        }
        Ok(())
    }
}
