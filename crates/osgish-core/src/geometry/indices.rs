//! Storage for the vertex indices of a geometry's triangles.

use std::sync::Arc;

use super::grid::GridTriangles;

/// A list of 16-bit or 32-bit vertex indices. Clones share the list.
///
/// If a file stores its indices in 16 bits, they are kept at that size to save memory.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Indices {
    Short(Arc<Vec<u16>>),
    Long(Arc<Vec<u32>>),
    /// The indices of an elevation grid, which are computed when they are read.
    Grid(Arc<GridTriangles>),
}

#[doc(hidden)]
impl Indices {
    /// Returns the number of indices.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Short(list) => list.len(),
            Self::Long(list) => list.len(),
            Self::Grid(grid) => 3 * grid.count(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        let (short, long, grid): (&[u16], &[u32], _) = match self {
            Self::Short(list) => (list, &[], None),
            Self::Long(list) => (&[], list, None),
            Self::Grid(grid) => (&[], &[], Some(grid)),
        };
        short
            .iter()
            .map(|&index| index.into())
            .chain(long.iter().copied())
            .chain(grid.into_iter().flat_map(|grid| grid.indices()))
    }

    /// Returns the list for editing. A shared list is copied first, and a 16-bit list is widened.
    pub fn to_mut(&mut self) -> &mut Vec<u32> {
        match self {
            Self::Long(list) => Arc::make_mut(list),
            Self::Short(_) | Self::Grid(_) => {
                let widened: Vec<u32> = self.iter().collect();
                *self = widened.into();
                self.to_mut()
            }
        }
    }

    /// Returns the three vertex indices of triangle number `index`.
    #[inline(always)]
    pub(super) fn triangle(&self, index: usize) -> Option<[u32; 3]> {
        match self {
            Self::Short(list) => {
                let &[a, b, c] = list.as_chunks().0.get(index)?;
                Some([a.into(), b.into(), c.into()])
            }
            Self::Long(list) => list.as_chunks().0.get(index).copied(),
            Self::Grid(grid) => grid.get(index),
        }
    }

    /// Frees spare capacity, unless the list is shared.
    pub(super) fn shrink(&mut self) {
        if let Self::Long(list) = self
            && let Some(list) = Arc::get_mut(list)
        {
            list.shrink_to_fit();
        }
    }
}

impl Default for Indices {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<u32>> for Indices {
    fn from(list: Vec<u32>) -> Self {
        Self::Long(list.into())
    }
}
