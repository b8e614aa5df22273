//! [`MovedVertices`], the record of the edits that some derived data has not seen yet.

use nalgebra::Point3;

/// If more than one vertex in this many has moved, one pass over the whole mesh is quicker than
/// updating what each vertex touches.
const MIN_VERTICES_PER_MOVE: usize = 8;

/// The vertices that have moved since some data was derived from a geometry.
#[derive(Clone, Debug, Default)]
pub enum MovedVertices {
    /// Any vertex may have moved.
    #[default]
    All,
    /// Only some vertices have moved.
    Few {
        /// The indices of those vertices. An index may be repeated.
        indices: Vec<u32>,
        /// The position that the vertex had before each move.
        old_positions: Vec<Point3<f64>>,
    },
}

impl MovedVertices {
    pub(super) const NONE: Self = Self::Few {
        indices: Vec::new(),
        old_positions: Vec::new(),
    };

    /// Adds the vertices of a later edit. The list never grows beyond a fraction of the mesh.
    pub(super) fn add(&mut self, later: &Self, vertex_count: usize) {
        let Self::Few {
            indices,
            old_positions,
        } = self
        else {
            return;
        };
        let Self::Few {
            indices: later_indices,
            old_positions: later_positions,
        } = later
        else {
            *self = Self::All;
            return;
        };
        indices.extend(later_indices);
        old_positions.extend(later_positions);

        // Sorting frees at least half of the list, so its cost is spread over many edits.
        let max_len = vertex_count / MIN_VERTICES_PER_MOVE;
        if indices.len() > max_len {
            // The sort is stable, so each vertex keeps its oldest position.
            let mut moves: Vec<_> = indices.drain(..).zip(old_positions.drain(..)).collect();
            moves.sort_by_key(|&(index, _)| index);
            moves.dedup_by_key(|&mut (index, _)| index);
            (*indices, *old_positions) = moves.into_iter().unzip();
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
    use super::*;

    fn moves_from(height: f64, indices: std::ops::Range<u32>) -> MovedVertices {
        MovedVertices::Few {
            old_positions: vec![Point3::new(0.0, 0.0, height); indices.len()],
            indices: indices.collect(),
        }
    }

    #[test]
    fn repeated_edits_of_one_place_stay_local_and_do_not_pile_up() {
        let mut moved = MovedVertices::NONE;
        for height in 0..10_000 {
            moved.add(&moves_from(height.into(), 7..10), 800);
            let MovedVertices::Few {
                indices,
                old_positions,
            } = &moved
            else {
                panic!("three vertices count as the whole mesh");
            };
            assert!(indices.len() <= 100);
            assert_eq!(old_positions[..3], [Point3::origin(); 3]);
        }
        moved.add(&moves_from(0.0, 0..200), 800);
        assert!(matches!(moved, MovedVertices::All));
    }
}
