//! Plots a viewshed (the ground that an observer can see) as a hillshaded map.
//!
//! The map is drawn on a supersampled *canvas*, which is then scaled down to the *output* image.

use std::path::Path;

use nalgebra::{Point2, Vector2};
use osgish_core::{CoordinateSystem, Scene};
use osgish_intersect::internal::crs::{Crs, CrsKind};
use osgish_intersect::terrain::{Viewshed, Visibility};
use osgish_io::WriteError;
use plotters::prelude::*;

use super::axis::Axis;
use super::figure::{Chart, DrawResult, Figure, PlotArea, SUPERSAMPLING, Symbol, is_on_hatch_line};
use super::hillshade::Hillshade;
use super::page;
use crate::number::format_number;
use crate::output::{has_extension, save_encoded, unsupported};

/// The length of the map's longer side, in output pixels.
const MAX_MAP_SIDE_PIXELS: f64 = 900.0;
/// The least length of the map's shorter side, in output pixels. It leaves room for the title and
/// the legend.
const MIN_MAP_SIDE_PIXELS: f64 = 360.0;
const MIN_TICK_SPACING: i32 = 100 * SUPERSAMPLING;

// These colours differ in lightness as well as in hue, so colour-blind readers can tell them apart.
const SEEN_COLOR: RGBColor = RGBColor(250, 196, 60);
const HIDDEN_COLOR: RGBColor = RGBColor(104, 132, 170);
const DOUBTFUL_COLOR: RGBColor = RGBColor(120, 20, 80);
const NO_DATA_COLOR: RGBColor = RGBColor(238, 238, 238);

/// The fraction of a colour's brightness that remains in full shade.
const AMBIENT_BRIGHTNESS: f64 = 0.5;

/// Plots a viewshed of `scene` as a map in a `.png` file.
///
/// The ground is hillshaded, and coloured by whether the observer can see it. A cell is hatched if
/// part of the scene failed to load and could change the cell's visibility; see
/// [`Viewshed::is_doubtful`].
///
/// The axes use the viewshed's coordinates, and the scale bar is exact at the observer's position.
/// Each pixel shows the one cell under it, so detail smaller than a pixel is lost. The map's longer
/// side is 900 pixels.
///
/// # Errors
/// Fails if the extension is not `.png` or the file cannot be written. An existing file is then
/// left unchanged.
pub fn plot_viewshed(
    viewshed: &Viewshed,
    scene: &Scene,
    path: impl AsRef<Path>,
) -> Result<(), WriteError> {
    let path = path.as_ref();
    let encoded = if has_extension(path, "png") {
        page::to_png(&[ViewshedChart::new(viewshed, scene)])
    } else {
        Err(unsupported("a viewshed can be drawn only as .png"))
    };
    save_encoded(path, encoded)
}

/// A map of the cells that an observer can and cannot see.
struct ViewshedChart<'a> {
    viewshed: &'a Viewshed,
    figure: Figure,
    /// The observer's position on the map.
    observer: Point2<f64>,
}

impl<'a> ViewshedChart<'a> {
    fn new(viewshed: &'a Viewshed, scene: &Scene) -> Self {
        let mut observer = viewshed.observer();
        if viewshed.is_lonlat() {
            // Add a multiple of 360° to bring the observer's longitude close to the raster's.
            let raster = viewshed.raster();
            let center_longitude = raster.place(raster.size()[0] as f64 / 2.0, 0.0).x;
            observer.x += ((center_longitude - observer.x) / 360.0).round() * 360.0;
        }

        let [x, y] = map_axes(viewshed, observer);
        let coordinate_system = scene.root_node().coordinate_system();
        let is_in_metres = viewshed.is_lonlat() || coordinate_system.is_some_and(uses_metres);
        let figure = Figure {
            title: format!(
                "Seen from {}, {}",
                format_number(observer.x),
                format_number(observer.y)
            ),
            x,
            y,
            legend: legend(viewshed),
            x_unit_length: viewshed.unit_lengths().x,
            unit_name: if is_in_metres { "m" } else { "scene units" },
            notes: height_notes(viewshed),
        };
        Self {
            viewshed,
            figure,
            observer,
        }
    }

    /// Returns the colour of a canvas pixel that shows the cell at `[column, row]`.
    fn pixel_color(
        &self,
        hillshade: &Hillshade<'_>,
        [column, row]: [usize; 2],
        pixel: (i32, i32),
    ) -> RGBColor {
        let Some(visibility) = self.viewshed.visibility(column, row) else {
            return NO_DATA_COLOR;
        };
        if is_on_hatch_line(pixel) && self.viewshed.is_doubtful(column, row) {
            return DOUBTFUL_COLOR;
        }

        let RGBColor(red, green, blue) = match visibility {
            Visibility::Seen => SEEN_COLOR,
            _ => HIDDEN_COLOR,
        };
        let brightness =
            AMBIENT_BRIGHTNESS + (1.0 - AMBIENT_BRIGHTNESS) * hillshade.brightness(column, row);
        let shade = |channel: u8| (f64::from(channel) * brightness) as u8;
        RGBColor(shade(red), shade(green), shade(blue))
    }
}

impl Chart for ViewshedChart<'_> {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        let Figure { x, y, .. } = &self.figure;
        let raster = self.viewshed.raster();
        let hillshade = Hillshade::new(self.viewshed);
        let pixel_area = plot.strip_coord_spec();

        // Find the raster's extent in cells. A very thin raster is widened, so that it still shows.
        let map_to_cells = raster.steps().try_inverse().unwrap_or_default();
        let raster_corner = raster.place(-0.5, -0.5);
        let size = Vector2::from(raster.size()).cast::<f64>();
        let pixel_size = Vector2::new(x.units_per_pixel(), y.units_per_pixel());
        let cells_per_output_pixel = map_to_cells.abs() * pixel_size * f64::from(SUPERSAMPLING);
        let half_extent = (size / 2.0).sup(&cells_per_output_pixel);

        // Colour each pixel by the cell under its centre.
        for pixel_y in 0..y.pixels {
            for pixel_x in 0..x.pixels {
                let position = Point2::new(
                    x.value_at(f64::from(pixel_x) + 0.5),
                    y.value_at(f64::from(y.pixels - pixel_y) - 0.5),
                );
                let cell = map_to_cells * (position - raster_corner);
                if (cell - size / 2.0).abs() <= half_extent {
                    let cell = cell.zip_map(&size, |index, count| index.min(count - 1.0) as usize);
                    let pixel = (pixel_x, pixel_y);
                    let color = self.pixel_color(&hillshade, cell.into(), pixel);
                    pixel_area.draw_pixel(pixel, &color)?;
                }
            }
        }

        let (observer_x, observer_y) = plot.map_coordinate(&(self.observer.x, self.observer.y));
        let (left, top) = pixel_area.get_base_pixel();
        Symbol::Bullseye.draw(&pixel_area, (observer_x - left, observer_y - top))
    }
}

/// Returns whether lengths on the ground are known to be in metres.
fn uses_metres(system: &CoordinateSystem) -> bool {
    let crs = Crs::from_node(system);
    crs.kind != CrsKind::Local && crs.problem.is_none() && crs.linear_unit == 1.0
}

/// Returns x and y axes that cover the observer and every cell with data. A pixel spans the same
/// distance on the ground along both axes.
fn map_axes(viewshed: &Viewshed, observer: Point2<f64>) -> [Axis; 2] {
    let raster = viewshed.raster();
    let [column_count, row_count] = raster.size();
    let mut min = observer;
    let mut max = observer;
    for row in 0..row_count {
        for column in 0..column_count {
            if viewshed.visibility(column, row).is_some() {
                let cell_center = raster.place(column as f64, row as f64);
                min = min.inf(&cell_center);
                max = max.sup(&cell_center);
            }
        }
    }

    let cell_extent = raster.steps().abs().column_sum();
    let unit_lengths = viewshed.unit_lengths();
    let ground_size = (max - min + cell_extent).component_mul(&unit_lengths);
    let length_per_pixel = ground_size.max() / MAX_MAP_SIDE_PIXELS;
    let names = if viewshed.is_lonlat() {
        ["longitude", "latitude"]
    } else {
        ["x", "y"]
    };
    [0, 1].map(|axis| {
        let output_pixels = (ground_size[axis] / length_per_pixel)
            .round()
            .max(MIN_MAP_SIDE_PIXELS);
        let center = min[axis].midpoint(max[axis]);
        let half_span = output_pixels * length_per_pixel / unit_lengths[axis] / 2.0;
        Axis::new(
            names[axis],
            center - half_span..center + half_span,
            output_pixels as i32 * SUPERSAMPLING,
            MIN_TICK_SPACING,
        )
    })
}

fn legend(viewshed: &Viewshed) -> Vec<(Symbol, String)> {
    let seen_count = viewshed.count(Visibility::Seen);
    let hidden_count = viewshed.count(Visibility::Hidden);
    let data_count = seen_count + hidden_count;
    let percent = |count: usize| 100.0 * count as f64 / data_count.max(1) as f64;

    let seen_label = format!("seen, {:.1}%", percent(seen_count));
    let hidden_label = format!("hidden, {:.1}%", percent(hidden_count));
    let mut legend = vec![
        (Symbol::Bullseye, "observer".into()),
        (Symbol::Patch(SEEN_COLOR), seen_label),
        (Symbol::Patch(HIDDEN_COLOR), hidden_label),
    ];
    if viewshed.doubtful_count() > 0 {
        legend.push((Symbol::Hatch(DOUBTFUL_COLOR), "missing tile".into()));
    }
    if data_count < viewshed.raster().size().iter().product() {
        legend.push((Symbol::Patch(NO_DATA_COLOR), "no data".into()));
    }
    legend
}

/// Returns the notes that give the observer's height and the target's height. Each cell has a
/// *target*: the point that the observer tries to see, on or above the cell's ground.
fn height_notes(viewshed: &Viewshed) -> Vec<String> {
    let lookout = viewshed.lookout();
    let observer_note = match viewshed.eye_height() {
        Some(height) => {
            let rounded = (height * 100.0).round() / 100.0;
            format!("observer's height {}", format_number(rounded))
        }
        None => {
            let z = lookout.z().unwrap_or_default();
            format!("observer's z {}", format_number(z))
        }
    };
    let target_note = format!("target's height {}", format_number(lookout.target_height()));
    vec![observer_note, target_note]
}
