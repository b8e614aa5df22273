//! An LRU (least recently used) cache of tiles, with a budget in bytes. A *tile* is one loaded
//! instance of a scene file that an `External` node refers to.

use std::sync::{Arc, Mutex};

use lru::LruCache;
use osgish_intersect::internal::tiles::TilePath;

use super::lock;
use super::size::estimate_bytes;
use super::tile::Tile;

/// A thread-safe tile cache. A tile is never evicted while a traversal holds a reference to it.
pub(super) struct TileCache(Mutex<CacheState>);

struct CacheState {
    entries: LruCache<TilePath, CacheEntry>,
    budget_bytes: usize,
    /// The size of the cached tiles, plus the bytes reserved for each running batch of queries.
    used_bytes: usize,
}

struct CacheEntry {
    tile: Arc<Tile>,
    bytes: usize,
}

impl TileCache {
    pub(super) fn new(budget_bytes: usize) -> Self {
        Self(Mutex::new(CacheState {
            entries: LruCache::unbounded(),
            budget_bytes,
            used_bytes: 0,
        }))
    }

    /// Returns the memory budget in bytes.
    pub(super) fn budget(&self) -> usize {
        lock(&self.0).budget_bytes
    }

    pub(super) fn set_budget(&self, budget_bytes: usize) {
        self.update(|state| state.budget_bytes = budget_bytes);
    }

    /// Evicts unused tiles as needed to meet the budget, and returns whether it is still exceeded.
    pub(super) fn is_over_budget(&self) -> bool {
        self.update(|state| state.used_bytes > state.budget_bytes)
    }

    /// Returns a cached tile, and marks it as the most recently used.
    pub(super) fn get(&self, path: &TilePath) -> Option<Arc<Tile>> {
        Some(lock(&self.0).entries.get(path)?.tile.clone())
    }

    /// Inserts a tile, or updates its size if it is already cached. Returns its size in bytes.
    pub(super) fn insert(&self, tile: &Arc<Tile>) -> usize {
        let bytes = estimate_bytes(&tile.content().scene);
        self.update(|state| {
            let entry = CacheEntry {
                tile: tile.clone(),
                bytes,
            };
            state.used_bytes += bytes;
            if let Some(replaced) = state.entries.put(tile.path.clone(), entry) {
                state.used_bytes -= replaced.bytes;
            }
        });
        bytes
    }

    pub(super) fn remove(&self, tile: &Tile) {
        self.update(|state| state.remove(&tile.path));
    }

    /// Reserves `bytes` of the budget while `work` runs. Evicts tiles to make room for the
    /// reservation.
    pub(super) fn with_reservation(&self, bytes: usize, work: impl FnOnce()) {
        self.update(|state| state.used_bytes += bytes);
        work();
        lock(&self.0).used_bytes -= bytes;
    }

    /// Calls `change` under the lock, and evicts tiles both before and after the call.
    fn update<T>(&self, change: impl FnOnce(&mut CacheState) -> T) -> T {
        let mut state = lock(&self.0);
        let mut evicted = state.evict();
        let result = change(&mut state);
        evicted.append(&mut state.evict());
        // Freeing the evicted tiles is slow, so unlock first to let the other threads continue.
        drop(state);
        result
    }
}

impl CacheState {
    /// Removes and returns idle tiles, least recently used first, until the budget is met.
    ///
    /// A tile is idle if the cache holds the only reference to it.
    fn evict(&mut self) -> Vec<Arc<Tile>> {
        let mut evicted = Vec::new();
        while self.used_bytes > self.budget_bytes {
            let mut oldest_first = self.entries.iter().rev();
            let idle = oldest_first.find(|(_, entry)| Arc::strong_count(&entry.tile) == 1);
            let Some(path) = idle.map(|(path, _)| path.clone()) else {
                break;
            };
            evicted.extend(self.remove(&path));
        }
        evicted
    }

    fn remove(&mut self, path: &TilePath) -> Option<Arc<Tile>> {
        let entry = self.entries.pop(path)?;
        self.used_bytes -= entry.bytes;
        Some(entry.tile)
    }
}
