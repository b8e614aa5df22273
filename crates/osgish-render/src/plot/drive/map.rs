use image::RgbImage;
use nalgebra::{Point3, Vector2, Vector3};
use osgish_core::{BoundingBox, Camera, Viewport};
use osgish_manip::CollisionWorld;
use plotters::prelude::*;

use super::WIDTH;
use super::track::{Line, Track};
use crate::plot::axis::Axis;
use crate::plot::figure::{Drawn, Figure, Plot, ZOOM};
use crate::raycast::Style;
use crate::shading::enu_frame;
use crate::{RenderError, Renderer};

const HEIGHT: i32 = 520 * ZOOM;
/// How many times as large as the paths it is.
const ROOM: f64 = 1.3;
/// It is at least so many of the world's radii high, so that a short path has its surroundings.
const LEAST_RADII: f64 = 0.05;
/// The sun is high, and in the north-west as on a printed map.
const STYLE: Style = Style {
    to_sun: Vector3::new(-0.4, 0.4, 0.8),
    ..Style::DEFAULT
};

pub(super) struct Map {
    pub(super) figure: Figure,
    pub(super) ground: RgbImage,
    lines: Vec<Line>,
}

impl Map {
    pub(super) fn new(tracks: &[Track], renderer: &mut Renderer<'_>) -> Result<Self, RenderError> {
        let eyes = || tracks.iter().flat_map(|it| &it.stops).map(|stop| stop.eye);
        let (world, start) = (renderer.query(), eyes().next().unwrap_or_default());
        let up = world.up_at(start);
        // On a globe it is the plane that touches at the start.
        let (origin, names) = match up == Vector3::z_axis() {
            true => (Point3::origin(), ["x", "y"]),
            false => (start, ["east of the start", "north of the start"]),
        };
        let axes = enu_frame(up);
        let on_map = |point: Point3<f64>| Point3::from(axes.tr_mul(&(point - origin)));
        let paths = BoundingBox::around(eyes().chain([start]).map(on_map)).expect("there is one");

        let radius = world.bounding_sphere().map_or(0.0, |sphere| sphere.radius);
        let pixels = Vector2::new(WIDTH, HEIGHT).cast::<f64>();
        let per_pixel = (paths.half_size().xy() * (2.0 * ROOM))
            .component_div(&pixels)
            .max();
        let per_pixel = per_pixel.max((LEAST_RADII * radius / pixels.y).min(per_pixel * 10.0));
        let per_pixel = Some(per_pixel).filter(|it| it.is_normal());
        let half = pixels * per_pixel.unwrap_or(radius.max(1.0) / pixels.y) / 2.0;
        let middle = paths.center();
        let [x, y] = [0, 1].map(|at| {
            let range = middle[at] - half[at]..middle[at] + half[at];
            Axis::new(names[at], range, pixels[at] as i32, [120, 70][at] * ZOOM)
        });

        // The eye is low, since levels of detail go by its distance, and it sees behind itself too.
        let below = origin + axes * middle.coords;
        let viewport = Viewport::new(pixels.x / f64::from(ZOOM), pixels.y / f64::from(ZOOM));
        let depth = 2.0 * radius + half.norm() + paths.half_size().z;
        let camera = Camera::orthographic(viewport, y.span, -depth..depth);
        let camera = camera.looking_at(below + *up * half.y, below, axes.column(1));
        let ground = renderer.render_in(&STYLE, &camera)?.colors;

        let lines = Vec::from_iter(tracks.iter().map(|track| {
            let places = track.stops.iter().map(|it| (on_map(it.eye), it.state));
            Line(places.map(|(at, state)| ((at.x, at.y), state)).collect())
        }));
        let figure = Figure {
            title: "From above".into(),
            x,
            y,
            legend: Line::legend(&lines),
            unit_length: 1.0,
            unit: "scene units",
            notes: Vec::new(),
        };
        Ok(Self {
            figure,
            ground,
            lines,
        })
    }

    pub(super) fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        self.lines.iter().try_for_each(|line| line.paint(plot))
    }
}
