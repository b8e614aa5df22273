//! Plots a terrain's elevation profile.

use std::path::Path;

use osgish_intersect::terrain::{Corner, Slice};
use osgish_io::WriteError;
use plotters::prelude::*;

use super::axis::{Axis, value_range};
use super::figure::{
    Chart, DrawResult, Figure, GROUND_COLOR, PlotArea, SUPERSAMPLING, SURFACE_COLOR, Symbol,
};
use super::page;
use crate::output::{has_extension, save_encoded, unsupported};

const PLOT_WIDTH: i32 = 900 * SUPERSAMPLING;
const PLOT_HEIGHT: i32 = 380 * SUPERSAMPLING;
const MIN_X_TICK_SPACING: i32 = 90 * SUPERSAMPLING;
const MIN_Y_TICK_SPACING: i32 = 40 * SUPERSAMPLING;
/// The height of the solid band at the bottom of the plot that marks a missing tile.
const MISSING_BAND_HEIGHT: i32 = PLOT_HEIGHT / 25;

/// The space above and below the profile, as a fraction of its range of heights.
const PADDING_FRACTION: f64 = 0.1;
/// A lower limit on the range of heights, used when the padding is computed. The limit is a
/// fraction of the profile's length. Without this minimum, level ground would get no padding.
const MIN_RELIEF_FRACTION: f64 = 1e-4;

const GAP_COLOR: RGBColor = RGBColor(205, 218, 232);
const MISSING_COLOR: RGBColor = RGBColor(204, 121, 167);

/// Plots an elevation profile to a `.png` or `.svg` file.
///
/// The plot shows its scale and its vertical exaggeration. It marks the stretches that have no
/// ground. It also marks the stretches that may be wrong because a tile (a terrain file) was not
/// loaded.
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
/// Fails if the extension is neither `.png` nor `.svg`, or if the file cannot be written. An
/// existing file is then left unchanged.
pub fn plot_slice(slice: &Slice, path: impl AsRef<Path>) -> Result<(), WriteError> {
    let path = path.as_ref();
    let encoded = if has_extension(path, "png") {
        page::to_png(&[ProfileChart::new(slice)])
    } else if has_extension(path, "svg") {
        page::to_svg(&[ProfileChart::new(slice)])
    } else {
        Err(unsupported("a slice can be drawn only as .png or .svg"))
    };
    save_encoded(path, encoded)
}

/// A chart of ground height against distance.
struct ProfileChart {
    figure: Figure,
    /// The `(distance, height)` points of each unbroken stretch of ground.
    ground_stretches: Vec<Vec<(f64, f64)>>,
    /// The start and end distances of each stretch that has no ground.
    gap_spans: Vec<[f64; 2]>,
    /// The start and end distances of each stretch that a missing tile could change.
    missing_spans: Vec<[f64; 2]>,
}

impl ProfileChart {
    fn new(slice: &Slice) -> Self {
        // Divide the profile into stretches.
        let corners: Vec<&Corner> = slice.corners().collect();
        let is_gap = |corner: &Corner| corner.point().is_none();
        let ground_stretches: Vec<Vec<(f64, f64)>> = corners
            .split(|corner| is_gap(corner))
            .filter(|stretch| !stretch.is_empty())
            .map(|stretch| {
                stretch
                    .iter()
                    .filter_map(|corner| Some((corner.distance(), corner.point()?.z)))
                    .collect()
            })
            .collect();
        let length = slice.length();
        let gap_spans = marked_spans(&corners, length, is_gap);
        let missing_spans = marked_spans(&corners, length, |corner| corner.missing().is_some());

        // Fit the axes to the ground.
        let heights = value_range(ground_stretches.iter().flatten().map(|&(_, height)| height));
        let relief = (heights.end - heights.start).max(MIN_RELIEF_FRACTION * length);
        let padding = PADDING_FRACTION * relief;
        let heights = heights.start - padding..heights.end + padding;
        let x = Axis::new("distance", 0.0..length, PLOT_WIDTH, MIN_X_TICK_SPACING);
        let y = Axis::new("height", heights, PLOT_HEIGHT, MIN_Y_TICK_SPACING);

        // The legend lists only the colours that appear.
        let mut legend = Vec::new();
        for (color, label, count) in [
            (GROUND_COLOR, "ground", ground_stretches.len()),
            (GAP_COLOR, "no ground", gap_spans.len()),
            (MISSING_COLOR, "missing tile", missing_spans.len()),
        ] {
            if count > 0 {
                legend.push((Symbol::Patch(color), label.into()));
            }
        }

        Self {
            figure: Figure::cross_section("Profile".into(), x, y, slice.height_unit(), legend),
            ground_stretches,
            gap_spans,
            missing_spans,
        }
    }
}

/// Returns the start and end distances of each run of corners for which `is_marked` is true. A
/// corner is one vertex of the profile.
///
/// A span starts at the unmarked corner before its run and ends at the unmarked corner after it. If
/// a run is at either end of the profile, its span extends to that end.
fn marked_spans(
    corners: &[&Corner],
    profile_length: f64,
    is_marked: impl Fn(&Corner) -> bool,
) -> Vec<[f64; 2]> {
    let mut spans = Vec::new();
    let mut last_unmarked_distance = 0.0;
    let mut is_in_run = false;
    for corner in corners {
        if is_marked(corner) {
            is_in_run = true;
            continue;
        }
        if is_in_run {
            spans.push([last_unmarked_distance, corner.distance()]);
            is_in_run = false;
        }
        last_unmarked_distance = corner.distance();
    }
    if is_in_run {
        spans.push([last_unmarked_distance, profile_length]);
    }
    spans
}

impl Chart for ProfileChart {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        let bottom = self.figure.y.value_at(0.0);
        let top = self.figure.y.value_at(PLOT_HEIGHT.into());
        let band_top = self.figure.y.value_at(MISSING_BAND_HEIGHT.into());

        for &[start, end] in &self.gap_spans {
            let corners = [(start, bottom), (end, top)];
            plot.draw(&Rectangle::new(corners, GAP_COLOR.filled()))?;
        }

        for stretch in &self.ground_stretches {
            let mut outline = stretch.clone();
            outline.dedup_by_key(|point| plot.map_coordinate(point));

            // Close the outline along the bottom of the plot, and fill it.
            let (start, _) = outline[0];
            let (end, _) = outline[outline.len() - 1];
            let mut polygon = outline.clone();
            polygon.extend([(end, bottom), (start, bottom)]);
            plot.draw(&Polygon::new(polygon, GROUND_COLOR))?;

            // Draw each segment separately, because plotters puts spikes on a thick line's sharp
            // corners.
            for &segment in outline.array_windows::<2>() {
                plot.draw(&PathElement::new(segment, SURFACE_COLOR.stroke_width(3)))?;
            }
        }

        for &[start, end] in &self.missing_spans {
            let column = [(start, bottom), (end, top)];
            plot.draw(&Rectangle::new(column, MISSING_COLOR.mix(0.25).filled()))?;
            let band = [(start, bottom), (end, band_top)];
            plot.draw(&Rectangle::new(band, MISSING_COLOR.filled()))?;
        }
        Ok(())
    }
}
