//! Lines and points, one pixel thick and unlit.

use nalgebra::{Point3, Vector4};
use osgish_core::{Draw, Polytope};

use crate::shading::{ResolvedMaterial, Rgb};

/// A line is drawn from its second end if the first has coordinates this many times as large.
const MAX_END_RATIO: f64 = 1e9;

/// Gives `plot` each one's pixels, as places in the window with their depths, and
/// their colours and opacities.
pub(super) fn draw(draws: &[Draw], mut plot: impl FnMut(Point3<f64>, Rgb, f64)) {
    let camera = draws[0].camera();
    let Some(frustum) = camera.frustum() else {
        return;
    };
    for draw in draws {
        let (geometry, paint) = (draw.geometry(), ResolvedMaterial::from_draw(draw));
        let mut stroke = |mut ends: [u32; 2]| {
            // Interpolating from a stray vertex would round the other end away.
            let [first, second] = ends.map(|end| Some(geometry.vertex(end)?.coords.amax()));
            if first? > MAX_END_RATIO * second?.max(1.0) {
                ends.reverse();
            }
            let [a, b] = ends.map(|it| Some(draw.matrix().transform_point(&geometry.vertex(it)?)));
            let (a, b) = (a?, b?);
            let shares = within(&frustum, a, b)?;
            let [from, to] = shares.map(|share| camera.project(a.lerp(&b, share)));
            let (from, to) = (from?, to?);
            let [start, end] =
                ends.map(|it| Vector4::from(paint.vertex_color(geometry, it).unwrap_or([1.0; 4])));
            let steps = (to - from).xy().amax().ceil().min(u16::MAX.into());
            for along in (0..=steps as u32).map(|step| f64::from(step) / steps.max(1.0)) {
                let color = start.lerp(&end, shares[0] + (shares[1] - shares[0]) * along);
                let color = color.component_mul(&Vector4::from(paint.color));
                plot(from.lerp(&to, along), color.xyz(), paint.opacity(color.w));
            }
            Some(())
        };
        (geometry.lines().chain(geometry.points().map(|it| [it; 2]))).for_each(|it| _ = stroke(it));
    }
}

/// From what share of a line to what share it is inside.
fn within(region: &Polytope, a: Point3<f64>, b: Point3<f64>) -> Option<[f64; 2]> {
    region
        .planes()
        .try_fold([0.0_f64, 1.0], |[from, to], plane| {
            let (start, end) = (plane.distance(a), plane.distance(b));
            let crossing = start / (start - end);
            let shares = match (start >= 0.0, end >= 0.0) {
                (true, true) => [from, to],
                (true, false) => [from, to.min(crossing)],
                (false, true) => [from.max(crossing), to],
                (false, false) => return None,
            };
            (shares[0] <= shares[1]).then_some(shares)
        })
}
