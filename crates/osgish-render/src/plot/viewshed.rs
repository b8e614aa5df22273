use std::path::Path;

use nalgebra::{Point2, Vector2};
use osgish_core::{CoordinateSystem, Scene};
use osgish_intersect::internal::crs::{Crs, CrsKind};
use osgish_intersect::terrain::{Viewshed, Visibility};
use osgish_io::WriteError;
use plotters::prelude::*;

use super::axis::Axis;
use super::figure::{Drawn, Figure, Picture, Plot, Symbol, ZOOM, is_hatched};
use super::page;
use super::relief::Relief;
use crate::image::{has_extension, save, unsupported};
use crate::shading::format_number;

const LONGEST_SIDE: f64 = 900.0;
/// That leaves room for the title and the legend.
const SHORTEST_SIDE: f64 = 360.0;

// These differ in lightness too, so they are told apart with any colour vision.
const SEEN: RGBColor = RGBColor(250, 196, 60);
const HIDDEN: RGBColor = RGBColor(104, 132, 170);
const DOUBTFUL: RGBColor = RGBColor(120, 20, 80);
const NO_DATA: RGBColor = RGBColor(238, 238, 238);

/// The share of a colour that is left in full shade.
const SHADE: f64 = 0.5;

/// Draws a viewshed of `scene` as a `.png` map: the ground's relief, tinted where it is seen and
/// hatched where that is [doubtful](Viewshed::is_doubtful).
///
/// The axes are in the viewshed's own coordinates, and the scale is true at the observer.
/// A pixel shows the cell at its place, so detail finer than 1/900 of the map is lost.
///
/// # Errors
/// If the extension is another or the file cannot be written. One that was there is then left as it was.
pub fn plot_viewshed(
    viewshed: &Viewshed,
    scene: &Scene,
    path: impl AsRef<Path>,
) -> Result<(), WriteError> {
    let bytes = match path.as_ref() {
        path if has_extension(path, "png") => page::png(&[Map::new(viewshed, scene)]),
        _ => unsupported("a viewshed is drawn only as .png"),
    };
    save(path.as_ref(), bytes)
}

struct Map<'a> {
    viewshed: &'a Viewshed,
    figure: Figure,
    /// The observer's place, on a globe in the same turn as the cells.
    observer: Point2<f64>,
}

impl<'a> Map<'a> {
    fn new(viewshed: &'a Viewshed, scene: &Scene) -> Self {
        let (raster, lookout) = (viewshed.raster(), viewshed.lookout());
        let mut observer = viewshed.observer();
        if viewshed.is_lonlat() {
            let middle = raster.place(raster.size()[0] as f64 / 2.0, 0.0);
            observer.x += ((middle.x - observer.x) / 360.0).round() * 360.0;
        }
        let [x, y] = axes(viewshed, observer);
        let is_in_metres = viewshed.is_lonlat()
            || scene
                .root_node()
                .coordinate_system()
                .is_some_and(has_metres);
        let eye = match viewshed.eye_height() {
            Some(height) => format!(
                "observer's height {}",
                format_number((height * 100.0).round() / 100.0)
            ),
            None => format!(
                "observer's z {}",
                format_number(lookout.z().unwrap_or_default())
            ),
        };
        let figure = Figure {
            title: format!(
                "Seen from {}, {}",
                format_number(observer.x),
                format_number(observer.y)
            ),
            x,
            y,
            legend: legend(viewshed),
            unit_length: viewshed.unit_lengths().x,
            unit: if is_in_metres { "m" } else { "scene units" },
            notes: vec![
                eye,
                format!("target's height {}", format_number(lookout.target_height())),
            ],
        };
        Self {
            viewshed,
            figure,
            observer,
        }
    }

    fn color(&self, relief: &Relief<'_>, [column, row]: [usize; 2], pixel: (i32, i32)) -> RGBColor {
        let RGBColor(red, green, blue) = match self.viewshed.visibility(column, row) {
            None => return NO_DATA,
            _ if is_hatched(pixel) && self.viewshed.is_doubtful(column, row) => return DOUBTFUL,
            Some(Visibility::Seen) => SEEN,
            Some(_) => HIDDEN,
        };
        let light = SHADE + (1.0 - SHADE) * relief.light(column, row);
        let lit = |level: u8| (f64::from(level) * light) as u8;
        RGBColor(lit(red), lit(green), lit(blue))
    }
}

impl Picture for Map<'_> {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        let (Figure { x, y, .. }, raster) = (&self.figure, self.viewshed.raster());
        let (area, relief) = (plot.strip_coord_spec(), Relief::new(self.viewshed));
        let to_cells = raster.steps().try_inverse().unwrap_or_default();
        let size = Vector2::from(raster.size()).cast::<f64>();
        // A raster that is thinner than a pixel is still drawn.
        let pixel = Vector2::new(x.span / f64::from(x.pixels), y.span / f64::from(y.pixels));
        let reach = (size / 2.0).sup(&(to_cells.abs() * pixel * f64::from(ZOOM)));
        for (left, top) in (0..y.pixels).flat_map(|top| (0..x.pixels).map(move |it| (it, top))) {
            let up = f64::from(y.pixels - top) - 0.5;
            let place = Point2::new(x.at(f64::from(left) + 0.5), y.at(up));
            let cell = to_cells * (place - raster.place(-0.5, -0.5));
            if (cell - size / 2.0).abs() <= reach {
                let cell = cell.zip_map(&size, |at, count| at.min(count - 1.0) as usize);
                area.draw_pixel((left, top), &self.color(&relief, cell.into(), (left, top)))?;
            }
        }
        let (left, top) = plot.map_coordinate(&(self.observer.x, self.observer.y));
        let base = area.get_base_pixel();
        Symbol::Observer.draw(&area, (left - base.0, top - base.1))
    }
}

/// Returns whether lengths on the ground are known to be in metres.
fn has_metres(system: &CoordinateSystem) -> bool {
    let crs = Crs::from_node(system);
    crs.kind != CrsKind::Local && crs.problem.is_none() && crs.linear_unit == 1.0
}

fn cells(viewshed: &Viewshed) -> impl Iterator<Item = (usize, usize)> {
    let [columns, rows] = viewshed.raster().size();
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)))
}

/// To one scale, around the observer and the cells that have an answer.
fn axes(viewshed: &Viewshed, observer: Point2<f64>) -> [Axis; 2] {
    let raster = viewshed.raster();
    let (min, max) = cells(viewshed)
        .filter(|&(column, row)| viewshed.visibility(column, row).is_some())
        .map(|(column, row)| raster.place(column as f64, row as f64))
        .fold((observer, observer), |(min, max), at| {
            (min.inf(&at), max.sup(&at))
        });
    let extent = max - min + raster.steps().abs().column_sum();
    let lengths = extent.component_mul(&viewshed.unit_lengths());
    let per_pixel = lengths.max() / LONGEST_SIDE;
    let names = if viewshed.is_lonlat() {
        ["longitude", "latitude"]
    } else {
        ["x", "y"]
    };
    [0, 1].map(|at| {
        let pixels = (lengths[at] / per_pixel).round().max(SHORTEST_SIDE);
        let middle = min[at].midpoint(max[at]);
        let half = pixels * per_pixel / viewshed.unit_lengths()[at] / 2.0;
        let range = middle - half..middle + half;
        Axis::new(names[at], range, pixels as i32 * ZOOM, 100 * ZOOM)
    })
}

fn legend(viewshed: &Viewshed) -> Vec<(Symbol, String)> {
    let [seen, hidden] = [Visibility::Seen, Visibility::Hidden].map(|it| viewshed.count(it));
    let percent = |count: usize| 100.0 * count as f64 / (seen + hidden).max(1) as f64;
    let mut legend = vec![
        (Symbol::Observer, "observer".into()),
        (Symbol::Patch(SEEN), format!("seen, {:.1}%", percent(seen))),
        (
            Symbol::Patch(HIDDEN),
            format!("hidden, {:.1}%", percent(hidden)),
        ),
    ];
    if viewshed.doubtful_count() > 0 {
        legend.push((Symbol::Hatch(DOUBTFUL), "missing tile".into()));
    }
    if seen + hidden < viewshed.raster().size().iter().product() {
        legend.push((Symbol::Patch(NO_DATA), "no data".into()));
    }
    legend
}
