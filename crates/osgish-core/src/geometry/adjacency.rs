//! [`Adjacency`], the map from a vertex to the primitives that use it. Only edits need it.

use std::sync::OnceLock;

use super::moved::sorted_set;
use super::{Geometry, PrimitiveKind, Primitives};

/// The adjacency from vertices to primitives. No edit changes it, so the edited copies of a
/// geometry share it. Each part is built on first use.
#[derive(Debug, Default)]
pub(super) struct Adjacency {
    used_vertices: OnceLock<UsedVertices>,
    /// The map for each [`PrimitiveKind`].
    maps: [OnceLock<VertexMap>; 3],
}

/// The set of the vertices that some index refers to.
#[derive(Debug)]
pub(super) struct UsedVertices {
    /// A flag for each vertex. The list is empty if every vertex is used.
    is_used: Vec<bool>,
}

/// The primitives of one kind that use each vertex, as compressed sparse rows.
#[derive(Debug)]
struct VertexMap {
    /// The start of each vertex's row in `primitives`, followed by the end of the last row.
    starts: Vec<usize>,
    primitives: Vec<u32>,
}

impl Adjacency {
    pub(super) fn used_vertices(
        &self,
        primitives: &Primitives,
        vertex_count: usize,
    ) -> &UsedVertices {
        self.used_vertices
            .get_or_init(|| UsedVertices::new(primitives, vertex_count))
    }
}

impl UsedVertices {
    fn new(primitives: &Primitives, vertex_count: usize) -> Self {
        let mut is_used = vec![false; vertex_count];
        primitives
            .indices()
            .for_each(|index| is_used[index as usize] = true);
        if !is_used.contains(&false) {
            is_used = Vec::new();
        }
        Self { is_used }
    }

    pub(super) fn is_all(&self) -> bool {
        self.is_used.is_empty()
    }

    #[inline]
    pub(super) fn contains(&self, vertex: u32) -> bool {
        self.is_used.get(vertex as usize) != Some(&false)
    }
}

impl VertexMap {
    /// Builds the map with a counting sort. Each primitive has `N` consecutive `indices`.
    fn build<const N: usize>(
        indices: impl Iterator<Item = u32> + Clone,
        vertex_count: usize,
    ) -> Self {
        let mut starts = vec![0; vertex_count + 1];
        let counts = &mut starts[1..];
        indices
            .clone()
            .for_each(|vertex| counts[vertex as usize] += 1);

        // Turn each count into the position where its row starts. Filling the row advances that
        // position to the row's end, which is the value that `starts[vertex + 1]` needs.
        let cursors = counts;
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        let mut primitives = vec![0; total];
        indices.enumerate().for_each(|(position, vertex)| {
            let cursor = &mut cursors[vertex as usize];
            primitives[*cursor] = (position / N) as u32;
            *cursor += 1;
        });
        Self { starts, primitives }
    }
}

#[doc(hidden)]
impl Geometry {
    /// Returns the primitives of one kind that use any of the vertices, in ascending order.
    ///
    /// # Panics
    /// Panics if the geometry has never been edited, or if a vertex is out of range.
    pub fn primitives_using(&self, kind: PrimitiveKind, vertices: &[u32]) -> Vec<u32> {
        if self.primitive(kind, 0).is_none() {
            return Vec::new();
        }
        let rows = vertices
            .iter()
            .map(|&vertex| self.primitives_at(kind, vertex));
        sorted_set(rows.flatten().copied())
    }
}

impl Geometry {
    /// Returns the primitives of one kind that use a vertex, in ascending order.
    pub(super) fn primitives_at(&self, kind: PrimitiveKind, vertex: u32) -> &[u32] {
        let edits = self.0.edits.as_ref().expect("the geometry has been edited");
        let map = edits.adjacency.maps[kind as usize].get_or_init(|| {
            let count = self.0.vertices.len();
            match kind {
                PrimitiveKind::Point => VertexMap::build::<1>(self.points(), count),
                PrimitiveKind::Line => VertexMap::build::<2>(self.lines().flatten(), count),
                PrimitiveKind::Triangle => {
                    VertexMap::build::<3>(self.0.primitives.corners.iter(), count)
                }
            }
        });
        &map.primitives[map.starts[vertex as usize]..map.starts[vertex as usize + 1]]
    }
}
