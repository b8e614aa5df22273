//! Divides the corners of a mesh's triangles into *fans*, each of which gets one normal.
//!
//! A fan is a set of corners at one position whose triangles are connected by smooth edges. Edges
//! are matched by the positions of their ends, so the mesh need not share any vertices. Corner `c`
//! is corner `c % 3` of triangle `c / 3`.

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

/// The fan of each corner, or `None` for the corners of degenerate triangles.
#[derive(Clone, Debug)]
pub(super) struct Fans {
    of_corner: Vec<Option<u32>>,
    count: usize,
}

/// One triangle's use of an edge.
struct EdgeUse {
    /// The numbers of the positions at the edge's ends, in ascending order.
    ends: [u32; 2],
    /// The triangle's corners at those ends.
    corners: [usize; 2],
}

impl Fans {
    pub(super) fn new(geometry: &Geometry, crease_angle: f64) -> Self {
        let face_normals: Vec<Option<Vector3<f64>>> = (0..geometry.triangle_count() as u32)
            .map(|triangle| face_normal(geometry.corners_of(triangle)))
            .collect();
        let normal_at = |edge: &EdgeUse| face_normals[edge.corners[0] / 3].unwrap_or_default();
        let min_cosine = (crease_angle + ANGLE_TOLERANCE)
            .clamp(0.0, MAX_SMOOTH_ANGLE)
            .cos();

        let mut edges = edge_uses(geometry);
        edges.retain(|edge| face_normals[edge.corners[0] / 3].is_some());
        edges.sort_unstable_by_key(|edge| edge.ends);

        // Join the corners on both sides of each smooth edge.
        let mut sets = DisjointSets::new(3 * face_normals.len());
        for uses in edges.chunk_by_mut(|a, b| a.ends == b.ends) {
            // If many triangles meet at the edge, sort their normals around it. Each triangle then
            // needs to be compared only with the next.
            if uses.len() > 2 {
                let [start, end] = uses[0].corners.map(|corner| position_at(geometry, corner));
                let x_axis = normal_at(&uses[0]);
                let y_axis = (end - start).normalize().cross(&x_axis);
                let angle = |edge: &EdgeUse| {
                    normal_at(edge)
                        .dot(&y_axis)
                        .atan2(normal_at(edge).dot(&x_axis))
                };
                uses.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            }
            for (edge, next) in uses.iter().zip(uses.iter().cycle().skip(1)) {
                if normal_at(edge).dot(&normal_at(next)) >= min_cosine {
                    sets.join(edge.corners[0], next.corners[0]);
                    sets.join(edge.corners[1], next.corners[1]);
                }
            }
        }

        // Number the sets. Each set's lowest corner comes first, and starts a fan.
        let mut of_corner = vec![None; 3 * face_normals.len()];
        let mut count = 0;
        for corner in (0..of_corner.len()).filter(|corner| face_normals[corner / 3].is_some()) {
            of_corner[corner] = of_corner[sets.lowest(corner)].or_else(|| {
                count += 1;
                Some(count as u32 - 1)
            });
        }
        Self { of_corner, count }
    }

    /// Makes one fan of all the corners at each vertex, so that no vertex needs to be split.
    pub(super) fn one_per_vertex(geometry: &Geometry) -> Self {
        Self {
            of_corner: geometry.triangles().flatten().map(Some).collect(),
            count: geometry.vertices().len(),
        }
    }

    pub(super) fn of_corner(&self, corner: usize) -> Option<u32> {
        self.of_corner[corner]
    }

    /// Returns the normal of each fan, given the corners of each triangle.
    ///
    /// A triangle is weighted by its angle at the corner, so the result does not depend on how flat
    /// faces are divided into triangles (Thürmer and Wüthrich, "Computing Vertex Normals from
    /// Polygonal Facets", 1998).
    pub(super) fn normals(
        &self,
        triangles: impl Iterator<Item = [Point3<f64>; 3]>,
    ) -> Vec<Vector3<f64>> {
        let mut sums = vec![Vector3::zeros(); self.count];
        for (corners, fans) in triangles.zip(self.of_corner.chunks(3)) {
            let Some(normal) = face_normal(corners) else {
                continue;
            };
            for (index, &fan) in fans.iter().flatten().enumerate() {
                let to_next = corners[(index + 1) % 3] - corners[index];
                let to_previous = corners[(index + 2) % 3] - corners[index];
                let angle = to_next
                    .cross(&to_previous)
                    .norm()
                    .atan2(to_next.dot(&to_previous));
                sums[fan as usize] += normal * angle;
            }
        }
        let unit_or_zero = |sum: Vector3<f64>| sum.try_normalize(0.0).unwrap_or_default();
        sums.into_iter().map(unit_or_zero).collect()
    }
}

/// Returns a triangle's unit normal, or `None` if the triangle is degenerate.
fn face_normal([a, b, c]: [Point3<f64>; 3]) -> Option<Vector3<f64>> {
    (b - a).cross(&(c - a)).try_normalize(0.0)
}

fn position_at(geometry: &Geometry, corner: usize) -> Point3<f64> {
    geometry.corners_of((corner / 3) as u32)[corner % 3]
}

/// Returns the three edges of every triangle.
fn edge_uses(geometry: &Geometry) -> Vec<EdgeUse> {
    // Number each position by its first vertex. Adding 0 turns -0 into 0.
    let mut first_vertices = HashMap::new();
    let mut position_numbers = Vec::new();
    for (vertex, position) in (0..).zip(geometry.vertices()) {
        let bits = <[f64; 3]>::from(position).map(|coordinate| (coordinate + 0.0).to_bits());
        position_numbers.push(*first_vertices.entry(bits).or_insert(vertex));
    }

    let mut edges = Vec::with_capacity(3 * geometry.triangle_count());
    for (triangle, vertices) in geometry.triangles().enumerate() {
        let positions = vertices.map(|vertex| position_numbers[vertex as usize]);
        for mut pair in [[0, 1], [1, 2], [2, 0]] {
            pair.sort_by_key(|&index| positions[index]);
            edges.push(EdgeUse {
                ends: pair.map(|index| positions[index]),
                corners: pair.map(|index| 3 * triangle + index),
            });
        }
    }
    edges
}

/// A union-find structure with path halving, in which a set is represented by its lowest item.
struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
        }
    }

    fn lowest(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    fn join(&mut self, a: usize, b: usize) {
        let a = self.lowest(a);
        let b = self.lowest(b);
        self.parents[a.max(b)] = a.min(b);
    }
}
