//! Divides the corners of a mesh's triangles into *fans*, each of which gets one normal.
//!
//! A fan is a set of corners at one position whose triangles are connected by smooth edges. Corner
//! `c` is corner `c % 3` of triangle `c / 3`.

use nalgebra::{Point3, Vector3};

use super::edges::{face_normal, face_normals, for_each_smooth_edge};
use crate::geometry::Geometry;

/// The fan of each corner, or `None` for the corners of degenerate triangles.
#[derive(Clone, Debug)]
pub(super) struct Fans {
    of_corner: Vec<Option<u32>>,
    count: usize,
}

impl Fans {
    pub(super) fn new(geometry: &Geometry, crease_angle: f64) -> Self {
        let corner_count = 3 * geometry.triangle_count();
        let mut sets = DisjointSets::new(corner_count);
        for_each_smooth_edge(geometry, crease_angle, |corners, other_corners| {
            sets.join(corners[0], other_corners[0]);
            sets.join(corners[1], other_corners[1]);
        });

        // Number the sets. Each set's lowest corner comes first, and starts a fan.
        let mut of_corner = vec![None; corner_count];
        let mut count = 0;
        for (triangle, normal) in face_normals(geometry).enumerate() {
            if normal.is_none() {
                continue;
            }
            for corner in 3 * triangle..3 * triangle + 3 {
                of_corner[corner] = of_corner[sets.lowest(corner)].or_else(|| {
                    count += 1;
                    Some(count as u32 - 1)
                });
            }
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
