//! Exact tests of the ray that goes from a point along +z.
//!
//! The signs come from adaptive arithmetic (Shewchuk, "Adaptive Precision Floating-Point Arithmetic
//! and Fast Robust Geometric Predicates", 1997). A ray that meets an edge or a vertex counts as
//! moved by (ε, ε², 0), so it crosses exactly one of two adjacent triangles (Edelsbrunner and
//! Mücke, "Simulation of Simplicity", 1990).

use nalgebra::Point3;
use robust::{Coord, Coord3D, orient2d, orient3d};

/// Returns 1 if the ray crosses a triangle from its back, −1 if from its front, and 0 if it misses.
/// Returns `None` if the point lies on the triangle.
pub(super) fn crossing(corners: [Point3<f64>; 3], point: Point3<f64>) -> Option<i32> {
    let [a, b, c] = corners;
    let min = a.inf(&b).inf(&c);
    let max = a.sup(&b).sup(&c);
    if point.x < min.x || point.y < min.y || (0..3).any(|axis| point[axis] > max[axis]) {
        return Some(0);
    }

    let edges = [[a, b], [b, c], [c, a]];
    let sides_along = |axis| edges.map(|edge| side_along(axis, edge, point));
    let is_outside = |sides: [i32; 3]| sides.contains(&1) && sides.contains(&-1);
    let sides = sides_along(2);
    if is_outside(sides) {
        return Some(0);
    }

    let is_below = point.z < min.z;
    let facing = sides.iter().sum::<i32>().signum();
    if facing == 0 {
        // The ray runs in the triangle's plane.
        let misses = is_below || is_outside(sides_along(0)) || is_outside(sides_along(1));
        return misses.then_some(0);
    }
    if !is_below {
        let [a, b, c, point] = [a, b, c, point].map(|point| Coord3D {
            x: point.x,
            y: point.y,
            z: point.z,
        });
        match sign(orient3d(a, b, c, point)) {
            0 => return None,
            side if side != facing => return Some(0),
            _ => {}
        }
    }
    let mut edges = edges.into_iter().zip(sides);
    let crosses = edges.all(|(edge, side)| side != 0 || moved_side(edge) == facing);
    Some(if crosses { facing } else { 0 })
}

/// Returns 1 if the ray passes to the left of an edge as seen from above, and −1 if to the right.
/// Returns 0 only for a vertical edge.
pub(super) fn side(edge: [Point3<f64>; 2], point: Point3<f64>) -> i32 {
    match side_along(2, edge, point) {
        0 => moved_side(edge),
        side => side,
    }
}

/// Returns the side of an edge that a point is on, in the projection along an axis.
fn side_along(axis: usize, [start, end]: [Point3<f64>; 2], point: Point3<f64>) -> i32 {
    let project = |point: Point3<f64>| Coord {
        x: point[(axis + 1) % 3],
        y: point[(axis + 2) % 3],
    };
    sign(orient2d(project(start), project(end), project(point)))
}

/// Returns the side to which the move by (ε, ε², 0) takes a point on an edge's line.
fn moved_side([start, end]: [Point3<f64>; 2]) -> i32 {
    match sign(start.y - end.y) {
        0 => sign(end.x - start.x),
        side => side,
    }
}

fn sign(value: f64) -> i32 {
    i32::from(value > 0.0) - i32::from(value < 0.0)
}
