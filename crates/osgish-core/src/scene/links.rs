use std::slice;

use smallvec::SmallVec;

use crate::id::Serial;

/// One end of the link between a parent and a child.
#[derive(Clone, Copy, Debug)]
pub struct Link<T> {
    /// What is at the other end.
    pub to: T,
    /// The same at both ends.
    pub serial: Serial,
}

/// Links in the order of their making, which is that of their serials.
///
/// Undoing one leaves a hole, so that it costs no more among a million siblings than among ten.
#[derive(Clone, Debug)]
pub struct Links<T> {
    entries: SmallVec<[Link<Option<T>>; 1]>,
    holes: usize,
    /// How many of the holes come before the first link. None come after the last.
    leading_holes: usize,
}

impl<T: Copy> Links<T> {
    pub fn len(&self) -> usize {
        self.entries.len() - self.holes
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Link<T>> + ExactSizeIterator + Clone {
        Iter {
            entries: self.entries[self.leading_holes..].iter(),
            remaining: self.len(),
        }
    }

    /// The link, if there is just one.
    #[inline]
    pub fn single(&self) -> Option<Link<T>> {
        self.entries.last().filter(|_| self.len() == 1)?.live()
    }

    /// The links newer than `serial`, each with its [index](Self::index_of).
    pub fn after(&self, serial: Serial) -> impl Iterator<Item = (usize, Link<T>)> {
        let first = self.entries.partition_point(|link| link.serial <= serial);
        (first..self.entries.len())
            .filter_map(|position| Some((position, self.entries[position].live()?)))
    }

    pub(crate) fn nth(&self, index: usize) -> Option<Link<T>> {
        if self.holes == self.leading_holes {
            self.entries[self.holes..].get(index)?.live()
        } else {
            self.iter().nth(index)
        }
    }

    pub fn get(&self, serial: Serial) -> Option<Link<T>> {
        self.entries[self.index_of(serial)?].live()
    }

    /// Where a link is. In a list that is kept [without holes](Self::close_holes), that is its index.
    pub fn index_of(&self, serial: Serial) -> Option<usize> {
        let found = self
            .entries
            .binary_search_by_key(&serial, |link| link.serial);
        found.ok()
    }

    /// Adds a link that is newer than all the others.
    pub fn push(&mut self, to: T, serial: Serial) {
        let to = Some(to);
        self.entries.push(Link { to, serial });
    }

    pub(crate) fn redirect(&mut self, serial: Serial, to: T) {
        let position = self.index_of(serial).expect("a link has two ends");
        self.entries[position].to = Some(to);
    }

    /// Takes in links of any age.
    pub(crate) fn merge(&mut self, others: &[Link<T>]) {
        let entries = others.iter().map(|&Link { to, serial }| Link {
            to: Some(to),
            serial,
        });
        self.entries.extend(entries);
        self.close_holes();
        self.entries.sort_by_key(|link| link.serial);
    }

    pub fn remove(&mut self, serial: Serial) -> Option<T> {
        self.remove_at(self.index_of(serial)?)
    }

    pub(crate) fn remove_at(&mut self, position: usize) -> Option<T> {
        let to = self.entries[position].to.take()?;
        self.holes += 1;
        if self.holes > self.len() {
            self.close_holes();
        }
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

    pub fn close_holes(&mut self) {
        self.entries.retain(|link| link.to.is_some());
        (self.holes, self.leading_holes) = (0, 0);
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
    #[inline]
    fn live(&self) -> Option<Link<T>> {
        let serial = self.serial;
        self.to.map(|to| Link { to, serial })
    }
}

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
    fn holes_never_show() {
        let random = &mut fastrand::Rng::with_seed(1);
        let (mut links, mut plain) = (Links::default(), Vec::new());
        for turn in 1..4000 {
            let is_growing = turn / 200 % 2 == 0;
            if plain.is_empty() || (random.u8(..4) > 0) == is_growing {
                links.push(turn, Serial(turn));
                plain.push(turn);
            } else {
                let gone = plain.remove(random.usize(..plain.len()));
                assert_eq!(links.remove(Serial(gone)), Some(gone));
                assert_eq!(links.remove(Serial(gone)), None);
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
