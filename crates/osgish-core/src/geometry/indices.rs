//! Storage for the vertex indices of a geometry's triangles.

use std::sync::Arc;

/// A list of 16-bit or 32-bit vertex indices. Clones share the list.
///
/// If a file stores its indices in 16 bits, they are kept at that size to save memory.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Indices {
    Short(Arc<Vec<u16>>),
    Long(Arc<Vec<u32>>),
}

#[doc(hidden)]
impl Indices {
    /// Returns the number of indices.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Short(list) => list.len(),
            Self::Long(list) => list.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        let (short, long): (&[u16], &[u32]) = match self {
            Self::Short(list) => (list, &[]),
            Self::Long(list) => (&[], list),
        };
        short
            .iter()
            .map(|&index| index.into())
            .chain(long.iter().copied())
    }

    /// Returns the list for editing. A shared list is copied first, and a 16-bit list is widened.
    pub fn to_mut(&mut self) -> &mut Vec<u32> {
        match self {
            Self::Long(list) => Arc::make_mut(list),
            Self::Short(_) => {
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
