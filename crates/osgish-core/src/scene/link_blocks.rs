//! The storage of a long list of links: a two-level B+ tree whose leaves are *blocks*.
//!
//! A link is found by its index through each block's first index, and by its serial through each
//! block's lowest serial. The second search needs the serials to be sorted. A link that was
//! inserted before an older one is a *guest*, and is found through a hash map instead. The other
//! links stay sorted among themselves, so no link ever needs a new serial.

use std::collections::HashMap;
use std::sync::OnceLock;

use slotmap::{DefaultKey, SlotMap};

use super::Link;
use super::partial_bounds::PartialBounds;
use crate::id::Serial;

/// The length at which a block is split.
pub(super) const MAX_BLOCK_LINKS: usize = 256;

/// A list of links in blocks, none of which is empty.
#[derive(Clone, Debug)]
pub(super) struct Blocks<T> {
    blocks: Vec<Block<T>>,
    /// The index of each block's first link, and then the length of the list, all relative to the
    /// first entry. An edit can therefore adjust the entries on whichever side has fewer.
    starts: Vec<isize>,
    /// The key of each guest's block.
    guests: HashMap<Serial, DefaultKey>,
    /// Each block's position in `blocks`, by its key.
    positions: SlotMap<DefaultKey, usize>,
    /// Set while any block may hold a part of the owner's bounding sphere.
    pub(super) has_sphere_parts: OnceLock<()>,
}

/// A run of consecutive links.
#[derive(Clone, Debug)]
pub(super) struct Block<T> {
    links: Vec<Link<T>>,
    key: DefaultKey,
    /// The serial that separates this block from the earlier ones: their links have lower serials,
    /// and its own do not. Guests do not count, and the first block does not use this field.
    floor: Serial,
    /// The bounds of the linked nodes, in a list of children. Every edit of the block clears them.
    pub(super) bounds: PartialBounds,
}

impl<T> Block<T> {
    #[inline]
    pub(super) fn links(&self) -> &[Link<T>] {
        &self.links
    }
}

impl<T: Copy> Blocks<T> {
    /// Creates one block from some sorted links.
    pub(super) fn new(links: Vec<Link<T>>) -> Self {
        let mut positions = SlotMap::new();
        Self {
            starts: vec![0, links.len() as isize],
            blocks: vec![Block {
                links,
                key: positions.insert(0),
                floor: Serial::default(),
                bounds: PartialBounds::default(),
            }],
            guests: HashMap::new(),
            positions,
            has_sphere_parts: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.start(self.blocks.len())
    }

    #[inline]
    pub(super) fn is_reordered(&self) -> bool {
        !self.guests.is_empty()
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[Block<T>] {
        &self.blocks
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [Block<T>] {
        &mut self.blocks
    }

    /// Returns the index of a block's first link.
    #[inline]
    pub(super) fn start(&self, block: usize) -> usize {
        (self.starts[block] - self.starts[0]) as usize
    }

    /// Returns the position of the block that holds a serial, or that would hold it.
    pub(super) fn block_of(&self, serial: Serial) -> usize {
        match self.guests.get(&serial) {
            Some(&key) => self.positions[key],
            None => self.blocks[1..].partition_point(|block| block.floor <= serial),
        }
    }

    /// Returns the first index and the links of a serial's block, and the blocks after that one.
    pub(super) fn starting_at_block_of(&self, serial: Serial) -> (usize, &[Link<T>], &[Block<T>]) {
        let block = self.block_of(serial);
        let links = self.blocks[block].links();
        (self.start(block), links, &self.blocks[block + 1..])
    }

    pub(super) fn nth(&self, index: usize) -> Option<Link<T>> {
        let (block, offset) = (index < self.len()).then(|| self.locate_index(index))?;
        Some(self.blocks[block].links[offset])
    }

    pub(super) fn get(&self, serial: Serial) -> Option<Link<T>> {
        let (block, offset) = self.locate_serial(serial)?;
        Some(self.blocks[block].links[offset])
    }

    pub(super) fn get_mut(&mut self, serial: Serial) -> Option<&mut Link<T>> {
        let (block, offset) = self.locate_serial(serial)?;
        Some(&mut self.links_mut(block)[offset])
    }

    pub(super) fn index_of(&self, serial: Serial) -> Option<usize> {
        let (block, offset) = self.locate_serial(serial)?;
        Some(self.start(block) + offset)
    }

    /// Adds a link in the order of its serial. If there are guests, the serial must be new.
    pub(super) fn insert(&mut self, link: Link<T>) {
        let last_block = self.blocks.len() - 1;
        let Block { links, floor, .. } = &self.blocks[last_block];
        if *floor <= link.serial && links[links.len() - 1].serial < link.serial {
            self.insert_into(last_block, links.len(), link);
        } else {
            let block = self.block_of(link.serial);
            let links = self.blocks[block].links();
            let offset = links.partition_point(|other| other.serial < link.serial);
            self.insert_into(block, offset, link);
        }
    }

    /// Adds a guest before the link at `index`.
    pub(super) fn insert_at(&mut self, index: usize, link: Link<T>) {
        let (block, offset) = self.locate_index(index);
        self.guests.insert(link.serial, self.blocks[block].key);
        self.insert_into(block, offset, link);
    }

    pub(super) fn remove(&mut self, serial: Serial) -> Option<Link<T>> {
        let (block, offset) = self.locate_serial(serial)?;
        if self.is_reordered() {
            self.guests.remove(&serial);
        }
        self.resize(block, -1);

        let links = self.links_mut(block);
        let link = links.remove(offset);
        if links.is_empty() {
            self.positions.remove(self.blocks.remove(block).key);
            self.starts.remove(block);
            self.update_positions(block);
        } else if links.len() < links.capacity() / 8 {
            links.shrink_to(2 * links.len());
        }
        Some(link)
    }

    /// Returns the block of the link at `index`, and the link's offset in that block.
    fn locate_index(&self, index: usize) -> (usize, usize) {
        let wanted = self.starts[0] + index as isize;
        let block = self.starts[1..].partition_point(|&end| end <= wanted);
        (block, index - self.start(block))
    }

    /// Returns the block of the link with the given serial, and the link's offset in that block.
    fn locate_serial(&self, serial: Serial) -> Option<(usize, usize)> {
        let block = self.block_of(serial);
        let links = self.blocks[block].links();
        let offset = if self.is_reordered() {
            links.iter().position(|link| link.serial == serial)
        } else {
            links.binary_search_by_key(&serial, |link| link.serial).ok()
        };
        Some((block, offset?))
    }

    /// Returns a block's links for editing, and clears the block's bounds.
    fn links_mut(&mut self, block: usize) -> &mut Vec<Link<T>> {
        let block = &mut self.blocks[block];
        block.bounds.clear();
        &mut block.links
    }

    fn insert_into(&mut self, block: usize, offset: usize, link: Link<T>) {
        self.resize(block, 1);
        let links = self.links_mut(block);
        links.insert(offset, link);
        if links.len() == MAX_BLOCK_LINKS {
            // A list that grows at its end gets full blocks.
            let is_appended = self.start(block) + offset + 1 == self.len();
            let kept = if is_appended {
                offset
            } else {
                MAX_BLOCK_LINKS / 2
            };
            self.split(block, kept);
        }
    }

    /// Records that a block's length changes by `change`.
    fn resize(&mut self, block: usize, change: isize) {
        let (before, after) = self.starts.split_at_mut(block + 1);
        let (starts, shift) = if before.len() < after.len() {
            (before, -change)
        } else {
            (after, change)
        };
        for start in starts {
            *start += shift;
        }
    }

    /// Moves a block's links from `offset` on into a new block.
    fn split(&mut self, block: usize, offset: usize) {
        let links = self.blocks[block].links.split_off(offset);
        let key = self.positions.insert(block + 1);
        let mut floor = None;
        for link in &links {
            match self.guests.get_mut(&link.serial) {
                Some(guest_key) => *guest_key = key,
                None => floor = floor.or(Some(link.serial)),
            }
        }

        // If the new block holds only guests, choose a floor that leads no search by serial to it.
        let next_floor = self.blocks.get(block + 1).map(|next| next.floor);
        let new_block = Block {
            links,
            key,
            floor: floor.or(next_floor).unwrap_or_else(Serial::new),
            bounds: PartialBounds::default(),
        };
        self.blocks.insert(block + 1, new_block);
        let start = self.starts[block] + offset as isize;
        self.starts.insert(block + 1, start);
        self.update_positions(block + 1);
    }

    fn update_positions(&mut self, first: usize) {
        for (position, block) in self.blocks.iter().enumerate().skip(first) {
            self.positions[block.key] = position;
        }
    }
}
