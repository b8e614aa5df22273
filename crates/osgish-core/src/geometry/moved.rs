//! [`MovedVertices`], the record of the edits that some derived data has not seen yet.

/// If more than one vertex in this many has moved, one pass over the whole mesh is quicker than
/// updating what each vertex touches.
const MIN_VERTICES_PER_MOVE: usize = 8;

/// The vertices that have moved since some data was derived from a geometry.
#[derive(Clone, Debug, Default)]
pub enum MovedVertices {
    /// Any vertex may have moved.
    #[default]
    All,
    /// Only the vertices with these indices have moved. An index may be repeated.
    Few(Vec<u32>),
}

impl MovedVertices {
    pub(super) const NONE: Self = Self::Few(Vec::new());

    /// Adds the vertices of a later edit. The list never grows beyond a fraction of the mesh.
    pub(super) fn add(&mut self, later: &Self, vertex_count: usize) {
        let (Self::Few(indices), Self::Few(later)) = (&mut *self, later) else {
            *self = Self::All;
            return;
        };
        indices.extend(later);

        // Sorting frees at least half of the list, so its cost is spread over many edits.
        let max_len = vertex_count / MIN_VERTICES_PER_MOVE;
        if indices.len() > max_len {
            *indices = sorted_set(indices.drain(..));
            if indices.len() > max_len / 2 {
                *self = Self::All;
            }
        }
    }
}

/// Returns the indices in ascending order, without repeats.
pub fn sorted_set(indices: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut set: Vec<u32> = indices.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

#[cfg(test)]
mod tests {
    use super::MovedVertices;

    #[test]
    fn repeated_edits_of_one_place_stay_local_and_do_not_pile_up() {
        let mut moved = MovedVertices::NONE;
        for _ in 0..10_000 {
            moved.add(&MovedVertices::Few(vec![7, 8, 9]), 800);
            assert!(matches!(&moved, MovedVertices::Few(list) if list.len() <= 100));
        }
        moved.add(&MovedVertices::Few((0..200).collect()), 800);
        assert!(matches!(moved, MovedVertices::All));
    }
}
