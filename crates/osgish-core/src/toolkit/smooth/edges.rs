//! Finds the smooth edges of a mesh.
//!
//! Edges are matched by the positions of their ends, so the triangles need not share any vertices.
//! Corner `c` is corner `c % 3` of triangle `c / 3`.

use std::collections::HashMap;
use std::f64::consts::PI;

use nalgebra::{Point3, Vector3};

use crate::geometry::Geometry;

/// The margin by which an edge must exceed the crease angle, in radians. Without it, rounding would
/// decide each edge of an octagonal prism separately at a crease angle of 45°.
const ANGLE_TOLERANCE: f64 = 1e-4;

/// The greatest angle at a smooth edge. Two triangles that lie back to back are never smoothed
/// together, because their normals would cancel out.
const MAX_SMOOTH_ANGLE: f64 = PI - 1e-3;

/// One triangle's use of an edge.
struct HalfEdge {
    /// The numbers of the positions at the edge's ends, in ascending order.
    ends: [u32; 2],
    /// The triangle's corners at those ends.
    corners: [usize; 2],
    /// Whether the triangle's corners run from the second end to the first.
    is_reversed: bool,
}

/// Calls `join` for pairs of triangles that meet smoothly, with each triangle's two corners on the
/// edge. If more than two triangles meet there, the pairs form a chain.
pub(super) fn for_each_smooth_edge(
    geometry: &Geometry,
    crease_angle: f64,
    mut join: impl FnMut([usize; 2], [usize; 2]),
) {
    let normals: Vec<Option<Vector3<f64>>> = face_normals(geometry).collect();
    let normal_at = |half: &HalfEdge| normals[half.corners[0] / 3].unwrap_or_default();
    let max_angle = (crease_angle + ANGLE_TOLERANCE).clamp(0.0, MAX_SMOOTH_ANGLE);
    let min_cosine = max_angle.cos();
    let is_smooth = |a: &HalfEdge, b: &HalfEdge| {
        let cosine = normal_at(a).dot(&normal_at(b));
        // Neighbours on one side of a surface run along their edge in opposite directions. Other
        // triangles are joined only if they overlap, as duplicates do.
        if a.is_reversed == b.is_reversed {
            cosine >= ANGLE_TOLERANCE.cos()
        } else {
            cosine >= min_cosine
        }
    };

    let mut halves = half_edges(geometry);
    halves.retain(|half| normals[half.corners[0] / 3].is_some());
    halves.sort_unstable_by_key(|half| half.ends);
    for edge in halves.chunk_by_mut(|a, b| a.ends == b.ends) {
        // If many triangles meet at the edge, sort their normals around it. Each triangle then
        // needs to be compared only with the next.
        if edge.len() > 2 {
            let triangle = geometry.corners_of((edge[0].corners[0] / 3) as u32);
            let [start, end] = edge[0].corners.map(|corner| triangle[corner % 3]);
            let x_axis = normal_at(&edge[0]);
            let y_axis = (end - start).normalize().cross(&x_axis);
            let angle = |normal: Vector3<f64>| normal.dot(&y_axis).atan2(normal.dot(&x_axis));
            edge.sort_by(|a, b| angle(normal_at(a)).total_cmp(&angle(normal_at(b))));
        }
        for (half, next) in edge.iter().zip(edge.iter().cycle().skip(1)) {
            if is_smooth(half, next) {
                join(half.corners, next.corners);
            }
        }
    }
}

/// Returns the [`face_normal`] of each triangle.
pub(super) fn face_normals(geometry: &Geometry) -> impl Iterator<Item = Option<Vector3<f64>>> {
    (0..geometry.triangle_count() as u32).map(|triangle| face_normal(geometry.corners_of(triangle)))
}

/// Returns a triangle's unit normal, or `None` if the triangle is degenerate.
pub(super) fn face_normal([a, b, c]: [Point3<f64>; 3]) -> Option<Vector3<f64>> {
    (b - a).cross(&(c - a)).try_normalize(0.0)
}

/// Returns the three edges of every triangle.
fn half_edges(geometry: &Geometry) -> Vec<HalfEdge> {
    // Number each position by its first vertex. Adding 0 turns -0 into 0.
    let mut first_vertices = HashMap::new();
    let mut position_numbers = Vec::new();
    for (vertex, position) in (0..).zip(geometry.vertices()) {
        let bits = <[f64; 3]>::from(position).map(|coordinate| (coordinate + 0.0).to_bits());
        position_numbers.push(*first_vertices.entry(bits).or_insert(vertex));
    }

    let mut halves = Vec::with_capacity(3 * geometry.triangle_count());
    for (triangle, vertices) in geometry.triangles().enumerate() {
        let positions = vertices.map(|vertex| position_numbers[vertex as usize]);
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let is_reversed = positions[from] > positions[to];
            let ascending = if is_reversed { [to, from] } else { [from, to] };
            halves.push(HalfEdge {
                ends: ascending.map(|index| positions[index]),
                corners: ascending.map(|index| 3 * triangle + index),
                is_reversed,
            });
        }
    }
    halves
}
