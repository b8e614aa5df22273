use std::sync::Arc;

/// A list of vertex indices, which stays in 16 bits if a file has it so. Clones share it.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Indices {
    Short(Arc<Vec<u16>>),
    Long(Arc<Vec<u32>>),
}

#[doc(hidden)]
impl Indices {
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
        (short.iter().map(|&index| index.into())).chain(long.iter().copied())
    }

    /// A list of its own, in 32 bits.
    pub fn to_mut(&mut self) -> &mut Vec<u32> {
        match self {
            Self::Long(list) => Arc::make_mut(list),
            Self::Short(_) => {
                *self = Vec::from_iter(self.iter()).into();
                self.to_mut()
            }
        }
    }

    /// The three from `3 * at` on.
    #[inline(always)]
    pub(super) fn triangle(&self, at: usize) -> Option<[u32; 3]> {
        match self {
            Self::Short(list) => {
                let &[a, b, c] = list.as_chunks().0.get(at)?;
                Some([a.into(), b.into(), c.into()])
            }
            Self::Long(list) => list.as_chunks().0.get(at).copied(),
        }
    }

    pub(super) fn shrink(&mut self) {
        if let Self::Long(list) = self {
            Arc::get_mut(list).map(Vec::shrink_to_fit);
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
