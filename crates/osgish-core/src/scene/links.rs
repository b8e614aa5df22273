//! [`Links`], the ordered list of a node's children or parents.

use smallvec::SmallVec;

use super::link_blocks::{Block, Blocks, MAX_BLOCK_LINKS};
use crate::id::Serial;

/// One end of a link between a parent and a child. Both nodes store the link.
#[derive(Clone, Copy, Debug)]
pub struct Link<T> {
    /// The node at the other end.
    pub to: T,
    /// The serial number that identifies the link. It is the same at both ends.
    pub serial: Serial,
}

/// A list of links, which can be looked up by index or by serial in logarithmic time.
///
/// The links are sorted by serial, which is the order in which they were created, unless the list
/// [is reordered](Self::is_reordered). A long list is split into blocks, so that an edit among a
/// million siblings shifts only a few of them (see `link_blocks.rs`).
#[derive(Clone, Debug)]
pub struct Links<T> {
    /// The links of a short, sorted list. This is empty if there are `blocks`.
    few: SmallVec<[Link<T>; 1]>,
    /// The links of a list that has been long or reordered since it was last empty.
    pub(super) blocks: Option<Box<Blocks<T>>>,
}

impl<T: Copy> Links<T> {
    /// Returns the number of links.
    #[inline]
    pub fn len(&self) -> usize {
        self.blocks.as_deref().map_or(self.few.len(), Blocks::len)
    }

    /// Returns whether the list has no links.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.few.is_empty() && self.blocks.is_none()
    }

    /// Returns whether a link has been inserted before an older one, so that the list is not sorted
    /// by serial. A list of parents is never reordered.
    #[inline]
    pub fn is_reordered(&self) -> bool {
        self.blocks.as_deref().is_some_and(Blocks::is_reordered)
    }

    /// Returns the links in order.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Link<T>> + ExactSizeIterator + Clone {
        let blocks = self.blocks.as_deref().map_or(&[][..], Blocks::as_slice);
        Iter::new(&self.few, blocks, self.len())
    }

    /// Returns the link if the list has exactly one.
    #[inline]
    pub fn single(&self) -> Option<Link<T>> {
        self.nth(0).filter(|_| self.len() == 1)
    }

    /// Returns a serial that no link in the list exceeds, and that every new link will exceed.
    /// Returns `None` if the list is empty.
    #[inline]
    pub(crate) fn serial_limit(&self) -> Option<Serial> {
        if self.is_reordered() {
            return Some(Serial::new());
        }
        Some(self.iter().next_back()?.serial)
    }

    /// Returns the links whose serial is greater than `serial`, each with its index. The list must
    /// not be reordered.
    #[inline]
    pub(crate) fn after(&self, serial: Serial) -> impl Iterator<Item = (usize, Link<T>)> {
        let (start, links, later_blocks) = match &self.blocks {
            Some(blocks) => blocks.starting_at_block_of(serial),
            None => (0, &self.few[..], &[][..]),
        };
        let offset = links.partition_point(|link| link.serial <= serial);
        let first = start + offset;
        (first..).zip(Iter::new(
            &links[offset..],
            later_blocks,
            self.len() - first,
        ))
    }

    /// Returns the link at `index`.
    #[inline]
    pub(crate) fn nth(&self, index: usize) -> Option<Link<T>> {
        match &self.blocks {
            Some(blocks) => blocks.nth(index),
            None => self.few.get(index).copied(),
        }
    }

    /// Returns the link with the given serial.
    pub fn get(&self, serial: Serial) -> Option<Link<T>> {
        match &self.blocks {
            Some(blocks) => blocks.get(serial),
            None => Some(self.few[self.index_of(serial)?]),
        }
    }

    /// Returns the index of the link with the given serial.
    pub fn index_of(&self, serial: Serial) -> Option<usize> {
        match &self.blocks {
            Some(blocks) => blocks.index_of(serial),
            None => (self.few.binary_search_by_key(&serial, |link| link.serial)).ok(),
        }
    }

    /// Adds a link in the order of its serial. If the list is reordered, the serial must be new.
    #[inline]
    pub fn insert(&mut self, to: T, serial: Serial) {
        let link = Link { to, serial };
        if self.blocks.is_some() || self.few.len() + 1 == MAX_BLOCK_LINKS {
            self.blocks_mut().insert(link);
        } else if self.few.last().is_none_or(|last| last.serial < serial) {
            self.few.push(link);
        } else {
            let index = self.few.partition_point(|link| link.serial < serial);
            self.few.insert(index, link);
        }
    }

    /// Adds a link before the one at `index`, which must exist.
    pub(super) fn insert_at(&mut self, index: usize, to: T, serial: Serial) {
        self.blocks_mut().insert_at(index, Link { to, serial });
    }

    /// Points an existing link at another node.
    pub(super) fn redirect(&mut self, serial: Serial, to: T) {
        let link = match &mut self.blocks {
            Some(blocks) => blocks.get_mut(serial),
            None => self.few.iter_mut().find(|link| link.serial == serial),
        };
        link.expect("both of a link's nodes store the link").to = to;
    }

    /// Removes the link with the given serial, and returns the node that it pointed to.
    pub fn remove(&mut self, serial: Serial) -> Option<T> {
        let Some(blocks) = &mut self.blocks else {
            let index = self.index_of(serial)?;
            return Some(self.few.remove(index).to);
        };
        let link = blocks.remove(serial)?;
        if blocks.len() == 0 {
            self.blocks = None;
        }
        Some(link.to)
    }

    /// Returns the blocks, first moving a short list into one.
    fn blocks_mut(&mut self) -> &mut Blocks<T> {
        self.blocks.get_or_insert_with(|| {
            let links = std::mem::take(&mut self.few).into_vec();
            Box::new(Blocks::new(links))
        })
    }

    /// Returns the links if the list is not split into blocks, and otherwise an empty slice.
    pub(super) fn unsplit(&self) -> &[Link<T>] {
        &self.few
    }
}

impl<T> Default for Links<T> {
    fn default() -> Self {
        Self {
            few: SmallVec::new(),
            blocks: None,
        }
    }
}

/// An iterator over the links of `front`, of each of `blocks`, and of `back`.
#[derive(Clone)]
struct Iter<'a, T> {
    front: &'a [Link<T>],
    blocks: &'a [Block<T>],
    back: &'a [Link<T>],
    remaining: usize,
}

impl<'a, T> Iter<'a, T> {
    #[inline]
    fn new(front: &'a [Link<T>], blocks: &'a [Block<T>], len: usize) -> Self {
        Self {
            front,
            blocks,
            back: &[],
            remaining: len,
        }
    }
}

impl<T: Copy> Iterator for Iter<'_, T> {
    type Item = Link<T>;

    #[inline]
    fn next(&mut self) -> Option<Link<T>> {
        self.remaining = self.remaining.checked_sub(1)?;
        if self.front.is_empty() {
            self.front = self
                .blocks
                .split_off_first()
                .map_or(self.back, Block::links);
        }
        self.front.split_off_first().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<T: Copy> DoubleEndedIterator for Iter<'_, T> {
    fn next_back(&mut self) -> Option<Link<T>> {
        self.remaining = self.remaining.checked_sub(1)?;
        if self.back.is_empty() {
            self.back = self
                .blocks
                .split_off_last()
                .map_or(self.front, Block::links);
        }
        self.back.split_off_last().copied()
    }
}

impl<T: Copy> ExactSizeIterator for Iter<'_, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_same(links: &Links<Serial>, plain: &[Serial], random: &mut fastrand::Rng) {
        assert_eq!(links.len(), plain.len());
        assert_eq!(links.is_empty(), plain.is_empty());
        assert!(links.nth(plain.len()).is_none());

        // Read the list from both ends at once.
        let mut listed = links.iter().map(|link| link.to);
        let mut expected = plain.iter().copied();
        while expected.len() > 0 {
            if random.bool() {
                assert_eq!(listed.next(), expected.next());
            } else {
                assert_eq!(listed.next_back(), expected.next_back());
            }
        }
        assert_eq!(listed.next(), None);

        for (index, &serial) in plain.iter().enumerate() {
            assert_eq!(links.index_of(serial), Some(index));
            assert_eq!(links.nth(index).map(|link| link.to), Some(serial));
            if !links.is_reordered() {
                let next = links.after(serial).next().map(|(at, link)| (at, link.to));
                assert_eq!(next, plain.get(index + 1).map(|&next| (index + 1, next)));
            }
        }
    }

    #[test]
    fn links_behave_like_a_plain_vec() {
        for seed in 0..8 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut links = Links::default();
            let mut plain = Vec::new();
            let mut removed = Vec::new();
            for step in 0..12_000 {
                // Alternate between mostly adding and mostly removing, at one place or anywhere.
                let is_growing = step / 2000 % 2 == 0;
                let index = match (seed / 2 + step / 3000) % 4 {
                    0 => 0,
                    1 => plain.len().saturating_sub(1),
                    2 => plain.len() / 2,
                    _ => random.usize(..plain.len().max(1)),
                };
                if !plain.is_empty() && (random.u8(..5) > 0) != is_growing {
                    let serial = plain.remove(index);
                    assert_eq!(links.remove(serial), Some(serial));
                    assert_eq!(links.remove(serial), None);
                    removed.push(serial);
                } else if plain.is_empty() || random.u8(..3) == 0 {
                    let serial = Serial::new();
                    links.insert(serial, serial);
                    plain.push(serial);
                } else if seed % 2 == 0 {
                    let serial = Serial::new();
                    links.insert_at(index, serial, serial);
                    plain.insert(index, serial);
                } else {
                    let serial = removed.pop().unwrap_or_else(Serial::new);
                    links.insert(serial, serial);
                    plain.insert(plain.partition_point(|&other| other < serial), serial);
                }
                if step % 97 == 0 {
                    assert_same(&links, &plain, &mut random);
                }
            }
        }
    }
}
