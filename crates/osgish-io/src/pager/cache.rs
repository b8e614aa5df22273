//! The tiles that are in memory.

use std::sync::{Arc, Mutex};

use lru::LruCache;
use osgish_intersect::internal::tiles::TilePath;

use super::tile::Tile;
use super::{lock, size};

pub(super) struct Cache(Mutex<Shelf>);

struct Shelf {
    /// Each with its bytes.
    tiles: LruCache<TilePath, (Arc<Tile>, usize)>,
    memory: usize,
    /// By the tiles, and by the batches that are being asked.
    taken: usize,
}

impl Cache {
    pub(super) fn new(memory: usize) -> Self {
        let tiles = LruCache::unbounded();
        Self(Mutex::new(Shelf {
            tiles,
            memory,
            taken: 0,
        }))
    }

    pub(super) fn memory(&self) -> usize {
        lock(&self.0).memory
    }

    pub(super) fn set_memory(&self, memory: usize) {
        self.change(|shelf| shelf.memory = memory);
    }

    /// Whether what is in use is more than fits.
    pub(super) fn is_overfull(&self) -> bool {
        self.change(|shelf| shelf.taken > shelf.memory)
    }

    pub(super) fn get(&self, label: &TilePath) -> Option<Arc<Tile>> {
        Some(lock(&self.0).tiles.get(label)?.0.clone())
    }

    /// Takes a tile in, or weighs it again. Returns its bytes.
    pub(super) fn keep(&self, tile: &Arc<Tile>) -> usize {
        let bytes = size::of(&tile.view().scene);
        self.change(|shelf| {
            let old = shelf.tiles.put(tile.label.clone(), (tile.clone(), bytes));
            shelf.taken = shelf.taken + bytes - old.map_or(0, |(_, bytes)| bytes);
        });
        bytes
    }

    pub(super) fn forget(&self, tile: &Tile) {
        self.change(|shelf| shelf.take(&tile.label));
    }

    /// Keeps so many bytes free of tiles during some work.
    pub(super) fn sparing(&self, bytes: usize, work: impl FnOnce()) {
        self.change(|shelf| shelf.taken += bytes);
        work();
        lock(&self.0).taken -= bytes;
    }

    fn change<T>(&self, change: impl FnOnce(&mut Shelf) -> T) -> T {
        let mut shelf = lock(&self.0);
        let mut dropped = shelf.trim();
        let result = change(&mut shelf);
        dropped.append(&mut shelf.trim());
        // Freeing them takes a while, and the other threads need not wait.
        drop(shelf);
        result
    }
}

impl Shelf {
    /// Takes out the least recently used of the idle tiles until the rest fit.
    fn trim(&mut self) -> Vec<Arc<Tile>> {
        let mut dropped = Vec::new();
        while self.taken > self.memory {
            let mut oldest_first = self.tiles.iter().rev();
            let idle = oldest_first.find(|(_, (tile, _))| Arc::strong_count(tile) == 1);
            let Some(label) = idle.map(|(label, _)| label.clone()) else {
                break;
            };
            dropped.extend(self.take(&label));
        }
        dropped
    }

    fn take(&mut self, label: &TilePath) -> Option<Arc<Tile>> {
        let (tile, bytes) = self.tiles.pop(label)?;
        self.taken -= bytes;
        Some(tile)
    }
}
