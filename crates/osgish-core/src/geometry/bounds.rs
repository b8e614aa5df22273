//! Keeps a geometry's AABB exact while its vertices move.
//!
//! Most small edits leave the AABB as it is, or only enlarge it. The first one that may shrink it
//! builds a [`BoxTree`] over the vertices, which the later edits update.

use nalgebra::Point3;

use super::box_tree::BoxTree;
use super::{Mesh, MovedVertices};
use crate::math::BoundingBox;

/// The number of triangles that are searched for a vertex that still lies on a face of the AABB.
/// That finds one if much of the mesh is on the face, as level ground is.
const SAMPLE_TRIANGLES: usize = 16;

impl Mesh {
    /// Updates the AABB after some vertices have moved.
    pub(super) fn update_bounding_box(&mut self, moved: &MovedVertices) {
        // A tree that exists must see every move.
        if self.edits.get_or_insert_default().vertex_tree.is_none()
            && let MovedVertices::Few {
                indices,
                old_positions,
            } = moved
            && let Some(bounds) = self.unshrunk_box(indices, old_positions)
        {
            self.bounding_box = Some(bounds);
            return;
        }

        let vertices = &self.vertices;
        let count = vertices.len();
        let edits = self.edits.get_or_insert_default();
        let used = edits.adjacency.used_vertices(&self.primitives, count);
        let vertex_box = |index: u32| {
            let position = vertices.get(index as usize);
            BoundingBox::around([position]).filter(|_| used.contains(index))
        };
        match (moved, &mut edits.vertex_tree) {
            (MovedVertices::Few { indices, .. }, Some(tree)) => tree.update(indices, vertex_box),
            (MovedVertices::Few { .. }, tree) => *tree = Some(BoxTree::build(count, vertex_box)),
            (MovedVertices::All, tree) => *tree = None,
        }
        self.bounding_box = match &edits.vertex_tree {
            Some(tree) => tree.bounds(),
            None if used.is_all() => vertices.bounding_box(),
            None => BoundingBox::union_of((0..count).map(|index| vertex_box(index as u32))),
        };
    }

    /// Returns the AABB after some vertices have moved, or `None` if it may have shrunk.
    fn unshrunk_box(&self, indices: &[u32], old_positions: &[Point3<f64>]) -> Option<BoundingBox> {
        let old_box = self.bounding_box?;
        let position = |index: u32| self.vertices.get(index as usize);
        let moves = indices.iter().copied().zip(old_positions.iter().copied());

        // If no coordinate leaves or reaches a face, it does not matter which vertices are used.
        let is_inside = |x: f64, axis: usize| old_box.min[axis] < x && x < old_box.max[axis];
        let avoids_faces = |(index, old): (u32, Point3<f64>)| {
            let new = position(index);
            (0..3).all(|axis| {
                old[axis] == new[axis] || (is_inside(old[axis], axis) && is_inside(new[axis], axis))
            })
        };
        if moves.clone().all(avoids_faces) {
            return Some(old_box);
        }

        let adjacency = &self.edits.as_ref()?.adjacency;
        let used = adjacency.used_vertices(&self.primitives, self.vertices.len());
        let moves = moves.filter(|&(index, _)| used.contains(index));
        let Some(vacated) = BoundingBox::around(moves.clone().map(|(_, old)| old)) else {
            return Some(old_box);
        };

        // A face cannot move inwards if no vertex has left it, or if a vertex is known to reach it.
        let corners = &self.primitives.corners;
        let stride = corners.count() / 3 / SAMPLE_TRIANGLES + 1;
        let samples = (0..SAMPLE_TRIANGLES).filter_map(|index| corners.triangle(index * stride));
        let known = moves.map(|(index, _)| index).chain(samples.flatten());
        let reached = BoundingBox::around(known.map(position))?;
        let keeps_faces = |axis: usize| {
            let min = old_box.min[axis];
            let max = old_box.max[axis];
            (min < vacated.min[axis] || reached.min[axis] <= min)
                && (vacated.max[axis] < max || max <= reached.max[axis])
        };
        (0..3).all(keeps_faces).then(|| old_box.union(reached))
    }
}

#[cfg(test)]
mod tests {
    use crate::geometry::Geometry;

    #[test]
    fn an_edited_geometry_has_the_aabb_of_a_new_one() {
        let mut treeless_count = 0;
        for seed in 0..500 {
            // With so few coordinates, many vertices lie on faces. Some vertices are not used.
            let mut random = fastrand::Rng::with_seed(seed);
            let point = |random: &mut fastrand::Rng, reach: i8| {
                [(); 3].map(|()| f64::from(random.i8(-reach..=reach)))
            };
            let vertices = [(); 60].map(|()| point(&mut random, 5));
            let triangles = [(); 24].map(|()| [(); 3].map(|()| random.u32(..60)));
            let mut geometry = Geometry::new(vertices, triangles).unwrap();
            for _ in 0..10 {
                let moves = [(); 3].map(|()| (random.u32(..60), point(&mut random, 6)));
                geometry.move_vertices(moves).unwrap();
                let expected = Geometry::new(geometry.vertices(), triangles).unwrap();
                assert_eq!(
                    geometry.bounding_box(),
                    expected.bounding_box(),
                    "seed {seed}"
                );
                let edits = geometry.0.edits.as_ref().unwrap();
                treeless_count += usize::from(edits.vertex_tree.is_none());
            }
        }
        assert!((1000..4900).contains(&treeless_count), "{treeless_count}");
    }
}
