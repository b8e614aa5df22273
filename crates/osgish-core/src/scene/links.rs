//! [`Links`], the ordered list of a node's children or parents.

use std::slice;

use smallvec::SmallVec;

use crate::id::Serial;

/// One end of a link between a parent and a child. Both nodes store the link.
#[derive(Clone, Copy, Debug)]
pub struct Link<T> {
    /// The node at the other end.
    pub to: T,
    /// The serial number that identifies the link. It is the same at both ends.
    pub serial: Serial,
}

/// A list of links sorted by serial, which is the order in which they were created.
///
/// Removing a link leaves a *hole* (a tombstone) instead of shifting the later links, so removal
/// stays cheap among a million siblings. The list is compacted when it has more holes than links.
#[derive(Clone, Debug)]
pub struct Links<T> {
    /// The links and the holes. A hole keeps its serial, and its `to` is `None`.
    entries: SmallVec<[Link<Option<T>>; 1]>,
    /// The number of holes in `entries`.
    holes: usize,
    /// The number of holes before the first link. There are never holes after the last link.
    leading_holes: usize,
}

impl<T: Copy> Links<T> {
    /// Returns the number of links, not counting holes.
    pub fn len(&self) -> usize {
        self.entries.len() - self.holes
    }

    /// Returns whether the list has no links.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the links, oldest first.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Link<T>> + ExactSizeIterator + Clone {
        Iter {
            entries: self.entries[self.leading_holes..].iter(),
            remaining: self.len(),
        }
    }

    /// Returns the link if the list has exactly one.
    #[inline]
    pub fn single(&self) -> Option<Link<T>> {
        self.entries.last().filter(|_| self.len() == 1)?.live()
    }

    /// Returns the links whose serial is greater than `serial`, each with its
    /// [index](Self::index_of).
    pub fn after(&self, serial: Serial) -> impl Iterator<Item = (usize, Link<T>)> {
        let first = self.entries.partition_point(|link| link.serial <= serial);
        (first..self.entries.len())
            .filter_map(|position| Some((position, self.entries[position].live()?)))
    }

    /// Returns the link at `index`, not counting holes. Takes linear time if there are holes
    /// between links.
    pub(crate) fn nth(&self, index: usize) -> Option<Link<T>> {
        if self.holes == self.leading_holes {
            self.entries[self.holes..].get(index)?.live()
        } else {
            self.iter().nth(index)
        }
    }

    /// Returns the link with the given serial.
    pub fn get(&self, serial: Serial) -> Option<Link<T>> {
        self.entries[self.index_of(serial)?].live()
    }

    /// Returns the index of a link's entry, counting holes. After
    /// [`close_holes`](Self::close_holes), this equals the link's index among its siblings.
    pub fn index_of(&self, serial: Serial) -> Option<usize> {
        self.entries
            .binary_search_by_key(&serial, |link| link.serial)
            .ok()
    }

    /// Adds a link, in the order of its serial.
    pub fn push(&mut self, to: T, serial: Serial) {
        if self
            .entries
            .last()
            .is_some_and(|last| last.serial >= serial)
        {
            return self.merge(&[Link { to, serial }]);
        }
        let to = Some(to);
        self.entries.push(Link { to, serial });
    }

    /// Points an existing link at another node.
    pub(crate) fn redirect(&mut self, serial: Serial, to: T) {
        let position = self
            .index_of(serial)
            .expect("both of a link's nodes store the link");
        self.entries[position].to = Some(to);
    }

    /// Adds links with arbitrary serials, and sorts the list again.
    pub(crate) fn merge(&mut self, others: &[Link<T>]) {
        let entries = others.iter().map(|&Link { to, serial }| Link {
            to: Some(to),
            serial,
        });
        self.entries.extend(entries);
        self.close_holes();
        self.entries.sort_by_key(|link| link.serial);
    }

    /// Removes the link with the given serial, and returns the node that it pointed to.
    pub fn remove(&mut self, serial: Serial) -> Option<T> {
        self.remove_at(self.index_of(serial)?)
    }

    /// Removes the link at a position that [`index_of`](Self::index_of) returned.
    pub(crate) fn remove_at(&mut self, position: usize) -> Option<T> {
        let to = self.entries[position].to.take()?;
        self.holes += 1;
        if self.holes > self.len() {
            self.close_holes();
        }

        // Drop the trailing holes, and count the leading holes.
        let is_hole = |link: Option<&Link<Option<T>>>| link.is_some_and(|link| link.to.is_none());
        while is_hole(self.entries.last()) {
            self.entries.pop();
            self.holes -= 1;
        }
        while is_hole(self.entries.get(self.leading_holes)) {
            self.leading_holes += 1;
        }
        Some(to)
    }

    /// Compacts the list by removing all holes.
    pub fn close_holes(&mut self) {
        self.entries.retain(|link| link.to.is_some());
        self.holes = 0;
        self.leading_holes = 0;
    }
}

impl<T> Default for Links<T> {
    fn default() -> Self {
        Self {
            entries: SmallVec::new(),
            holes: 0,
            leading_holes: 0,
        }
    }
}

impl<T: Copy> Link<Option<T>> {
    /// Returns the link in this entry, or `None` if the entry is a hole.
    #[inline]
    fn live(&self) -> Option<Link<T>> {
        let serial = self.serial;
        self.to.map(|to| Link { to, serial })
    }
}

/// An iterator over links that skips holes.
#[derive(Clone)]
struct Iter<'a, T> {
    entries: slice::Iter<'a, Link<Option<T>>>,
    remaining: usize,
}

impl<T: Copy> Iterator for Iter<'_, T> {
    type Item = Link<T>;

    #[inline]
    fn next(&mut self) -> Option<Link<T>> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.entries.find_map(Link::live)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<T: Copy> DoubleEndedIterator for Iter<'_, T> {
    fn next_back(&mut self) -> Option<Link<T>> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.entries.by_ref().rev().find_map(Link::live)
    }
}

impl<T: Copy> ExactSizeIterator for Iter<'_, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_behave_like_a_plain_vec_despite_holes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut links = Links::default();
        let mut plain = Vec::new();
        for step in 1..4000 {
            // Alternate between 200 steps of mostly adding and 200 steps of mostly removing.
            let is_growing = step / 200 % 2 == 0;
            if plain.is_empty() || (random.u8(..4) > 0) == is_growing {
                links.push(step, Serial(step));
                plain.push(step);
            } else {
                let removed = plain.remove(random.usize(..plain.len()));
                assert_eq!(links.remove(Serial(removed)), Some(removed));
                assert_eq!(links.remove(Serial(removed)), None);
            }

            let listed = || links.iter().map(|link| link.to);
            assert_eq!(listed().len(), plain.len());
            assert_eq!(links.is_empty(), plain.is_empty());
            assert!(listed().eq(plain.iter().copied()));
            assert!(listed().rev().eq(plain.iter().rev().copied()));
            assert!(links.entries.len() <= 2 * plain.len());
        }
    }
}
