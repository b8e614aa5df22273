//! The map of a drive plot, which shows each [`Track`] (a recorded camera path) over a rendering of
//! the scene from above.

use image::RgbImage;
use nalgebra::{Point3, Vector2, Vector3};
use osgish_core::{BoundingBox, Camera, Viewport};
use osgish_manip::CollisionWorld;
use plotters::prelude::*;

use super::PLOT_WIDTH;
use super::path_line::PathLine;
use super::track::Track;
use crate::enu::enu_frame;
use crate::error::RenderError;
use crate::plot::axis::Axis;
use crate::plot::figure::{Chart, DrawResult, Figure, PlotArea, SUPERSAMPLING};
use crate::raycast::RenderSettings;
use crate::renderer::Renderer;

const PLOT_HEIGHT: i32 = 520 * SUPERSAMPLING;
const MIN_X_TICK_SPACING: i32 = 120 * SUPERSAMPLING;
const MIN_Y_TICK_SPACING: i32 = 70 * SUPERSAMPLING;

/// The size of the map, as a multiple of the size of the tracks' bounding box.
const PADDING_FACTOR: f64 = 1.3;
/// The map's preferred minimum extent from north to south, as a fraction of the world's bounding
/// radius. The map of a short track is zoomed out to this extent, to show the surroundings.
const MIN_WORLD_RADIUS_FRACTION: f64 = 0.05;
/// The largest factor by which the map of a short track is zoomed out.
const MAX_ZOOM_OUT: f64 = 10.0;

/// The map's sun is high in the north-west, as on a printed map.
const MAP_SETTINGS: RenderSettings = RenderSettings {
    sun_direction: Vector3::new(-0.4, 0.4, 0.8),
    ..RenderSettings::DEFAULT
};

/// A chart of the tracks from above.
pub(super) struct MapChart {
    figure: Figure,
    /// An orthographic rendering of the scene.
    backdrop: RgbImage,
    lines: Vec<PathLine>,
}

impl MapChart {
    pub(super) fn new(tracks: &[Track], renderer: &mut Renderer<'_>) -> Result<Self, RenderError> {
        let world = renderer.query();
        let eyes = || {
            let samples = tracks.iter().flat_map(|track| &track.samples);
            samples.map(|sample| sample.eye)
        };

        // Choose the map's frame. On a globe, the map is the tangent plane at the first position.
        let start = eyes().next().unwrap_or_default();
        let up = world.up_at(start);
        let (origin, [x_name, y_name]) = if up == Vector3::z_axis() {
            (Point3::origin(), ["x", "y"])
        } else {
            (start, ["east of the start", "north of the start"])
        };
        let frame = enu_frame(up);
        let world_to_map = |point: Point3<f64>| Point3::from(frame.tr_mul(&(point - origin)));

        // Fit the axes around the tracks.
        let bounds = BoundingBox::around(eyes().chain([start]).map(world_to_map))
            .expect("the points include the start");
        let center = bounds.center();
        let world_radius = world.bounding_sphere().map_or(0.0, |sphere| sphere.radius);
        let half_size = half_map_size(&bounds, world_radius);
        let range = |axis: usize| center[axis] - half_size[axis]..center[axis] + half_size[axis];
        let x = Axis::new(x_name, range(0), PLOT_WIDTH, MIN_X_TICK_SPACING);
        let y = Axis::new(y_name, range(1), PLOT_HEIGHT, MIN_Y_TICK_SPACING);

        // Render the backdrop. The map's camera stays close to the tracks, so that LODs select
        // their fine levels. The near plane is behind the camera, so that objects above the camera
        // are not clipped.
        let target = origin + frame * center.coords;
        let eye = target + *up * half_size.y;
        let viewport = Viewport::new(
            f64::from(PLOT_WIDTH / SUPERSAMPLING),
            f64::from(PLOT_HEIGHT / SUPERSAMPLING),
        );
        let depth = 2.0 * world_radius + half_size.norm() + bounds.half_size().z;
        let north = frame.column(1);
        let camera =
            Camera::orthographic(viewport, y.span, -depth..depth).looking_at(eye, target, north);
        let backdrop = renderer.render_with(&MAP_SETTINGS, &camera)?.buffer;

        let lines: Vec<PathLine> = tracks
            .iter()
            .map(|track| {
                let points = track.samples.iter().map(|sample| {
                    let position = world_to_map(sample.eye);
                    ((position.x, position.y), sample.outcome)
                });
                PathLine {
                    points: points.collect(),
                }
            })
            .collect();
        let figure = Figure {
            title: "From above".into(),
            x,
            y,
            legend: PathLine::legend(&lines),
            x_unit_length: 1.0,
            unit_name: "scene units",
            notes: Vec::new(),
        };
        Ok(Self {
            figure,
            backdrop,
            lines,
        })
    }
}

/// Returns half the width and half the height of the map, in scene units.
fn half_map_size(track_bounds: &BoundingBox, world_radius: f64) -> Vector2<f64> {
    // Each scale is in scene units per canvas pixel.
    let pixels = Vector2::new(PLOT_WIDTH, PLOT_HEIGHT).cast::<f64>();
    let track_scale = (track_bounds.half_size().xy() * (2.0 * PADDING_FACTOR))
        .component_div(&pixels)
        .max();
    let surroundings_scale = MIN_WORLD_RADIUS_FRACTION * world_radius / pixels.y;
    let mut scale = track_scale.max(surroundings_scale.min(track_scale * MAX_ZOOM_OUT));
    if !scale.is_normal() {
        // The tracks have no extent, so take the scale from the size of the world.
        scale = world_radius.max(1.0) / pixels.y;
    }
    pixels * scale / 2.0
}

impl Chart for MapChart {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn backdrop(&self) -> Option<&RgbImage> {
        Some(&self.backdrop)
    }

    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        for line in &self.lines {
            line.draw(plot)?;
        }
        Ok(())
    }
}
