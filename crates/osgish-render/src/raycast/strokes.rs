//! Rasterises lines and points, one pixel wide and unlit.

use nalgebra::{Point3, Vector4};
use osgish_core::{Camera, Draw, Polytope};

use crate::shading::{ResolvedMaterial, Rgb};

/// The largest ratio of the start's magnitude to the end's magnitude at which a line is drawn from
/// start to end. A point's magnitude measures its distance from the local origin.
///
/// Above this ratio, the line is drawn in reverse, because interpolating from such a distant start
/// would lose the end's position to rounding.
const MAX_END_MAGNITUDE_RATIO: f64 = 1e9;

/// Calls `emit` for each fragment of the lines and points in `draws`, which must all share one
/// camera.
///
/// `emit` receives the fragment's window position (whose z is the depth), colour and opacity.
pub(super) fn rasterize(draws: &[Draw], mut emit: impl FnMut(Point3<f64>, Rgb, f64)) {
    let camera = draws[0].camera();
    let Some(frustum) = camera.frustum() else {
        return;
    };
    for draw in draws {
        let geometry = draw.geometry();
        let material = ResolvedMaterial::from_draw(draw);
        let points_as_lines = geometry.points().map(|vertex| [vertex; 2]);
        for vertices in geometry.lines().chain(points_as_lines) {
            let Some(line) = ClippedLine::new(draw, vertices, camera, &frustum) else {
                continue;
            };
            let [start_color, end_color] = line.vertices.map(|vertex| {
                Vector4::from(material.vertex_color(geometry, vertex).unwrap_or([1.0; 4]))
            });

            // Step one pixel at a time along the line's longer axis (a DDA).
            let [from, to] = line.window_ends;
            let [t_min, t_max] = line.t_range;
            let step_count = (to - from).xy().amax().ceil().min(u16::MAX.into());
            for step in 0..=step_count as u32 {
                let fraction = f64::from(step) / step_count.max(1.0);
                let color = start_color
                    .lerp(&end_color, t_min + (t_max - t_min) * fraction)
                    .component_mul(&Vector4::from(material.color));
                let position = from.lerp(&to, fraction);
                emit(position, color.xyz(), material.opacity(color.w));
            }
        }
    }
}

/// The part of a line that lies inside the frustum.
struct ClippedLine {
    /// The vertex indices of the whole line, in the order in which it is drawn.
    vertices: [u32; 2],
    /// The start and end of the visible part, as fractions of the whole line.
    t_range: [f64; 2],
    /// The start and end of the visible part, in window coordinates.
    window_ends: [Point3<f64>; 2],
}

impl ClippedLine {
    /// Clips and projects the line between two vertices. Returns `None` if no part of it is
    /// visible.
    fn new(
        draw: &Draw,
        mut vertices: [u32; 2],
        camera: &Camera,
        frustum: &Polytope,
    ) -> Option<Self> {
        let mut local_start = draw.geometry().vertex(vertices[0])?;
        let mut local_end = draw.geometry().vertex(vertices[1])?;
        if local_start.coords.amax() > MAX_END_MAGNITUDE_RATIO * local_end.coords.amax().max(1.0) {
            vertices.reverse();
            std::mem::swap(&mut local_start, &mut local_end);
        }

        let start = draw.matrix().transform_point(&local_start);
        let end = draw.matrix().transform_point(&local_end);
        let t_range = clip_segment(frustum, start, end)?;
        let [from, to] = t_range.map(|t| camera.project(start.lerp(&end, t)));
        Some(Self {
            vertices,
            t_range,
            window_ends: [from?, to?],
        })
    }
}

/// Clips a segment to a convex region (the Cyrus-Beck algorithm).
///
/// Returns the range of `t` that is inside the region, or `None` if the whole segment is outside.
fn clip_segment(region: &Polytope, start: Point3<f64>, end: Point3<f64>) -> Option<[f64; 2]> {
    let mut t_min = 0.0_f64;
    let mut t_max = 1.0_f64;
    for plane in region.planes() {
        let start_distance = plane.distance(start);
        let end_distance = plane.distance(end);
        let t_crossing = start_distance / (start_distance - end_distance);
        match (start_distance >= 0.0, end_distance >= 0.0) {
            (true, true) => {}
            (true, false) => t_max = t_max.min(t_crossing),
            (false, true) => t_min = t_min.max(t_crossing),
            (false, false) => return None,
        }
    }
    (t_min <= t_max).then_some([t_min, t_max])
}
