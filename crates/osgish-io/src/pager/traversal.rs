//! Takes a batch of questions down through the tiles that they touch, each tile once.

use std::collections::HashSet;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use osgish_core::{BoundingBox, BoundingSphere, NodeId};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{
    BYTES_PER_QUERY, Inliers, QueryBatch, Schedule, TilePath, TileRef, TileSource,
};

use super::tile::{Tile, View};
use super::{Pager, lock};
use crate::import::external_ref::ExternalRef;

/// Keeps the trait off the public type.
pub(super) struct Paged<'a>(pub(super) &'a Pager);

impl TileSource for Paged<'_> {
    fn root_tile(&self) -> Query<'_> {
        self.0.query(&self.0.scene)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.0.sphere
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.0.bounds
    }

    fn inliers(&self) -> Option<Inliers> {
        self.0.inliers
    }

    fn memory_budget(&self) -> Option<usize> {
        Some(self.0.cache.memory())
    }

    fn run(&self, questions: &dyn QueryBatch) {
        self.0.ask(questions, Schedule::Parallel);
    }
}

struct Sweep<'a> {
    pager: &'a Pager,
    questions: &'a dyn QueryBatch,
    /// While there is memory for it.
    pace: Schedule,
    /// The bytes of the tiles that it has had to read.
    read: AtomicUsize,
    /// Past so many, it drops each tile that it has read as soon as it is done with it.
    most_kept: usize,
}

impl Pager {
    pub(super) fn ask(&self, questions: &dyn QueryBatch, pace: Schedule) {
        let (count, memory) = (questions.query_count(), self.cache.memory());
        let bytes = count as usize * BYTES_PER_QUERY;
        let mut most_kept = usize::MAX;
        if bytes > memory / 2 {
            // Its tiles would only push each other out, and the heap would grow with each batch.
            most_kept = memory;
            hold_heap();
        }
        let sweep = Sweep {
            pager: self,
            questions,
            pace,
            read: AtomicUsize::default(),
            most_kept,
        };
        self.cache.sparing(bytes, || {
            sweep.tile(&self.top, &Vec::from_iter(0..count), 1.0);
        });
    }
}

impl Sweep<'_> {
    /// The files below come first, since one that fails leaves its questions to this tile.
    fn tile(&self, tile: &Tile, which: &[u32], share: f64) {
        let (mut view, mut done) = (tile.view(), HashSet::new());
        let below_share = if view.slots.bounds().is_some() {
            share
        } else {
            0.0
        };
        let mut failed = self.slots(tile, &view, &done, which, below_share);
        while !failed.is_empty() {
            done.extend(view.slots.iter().map(|slot| slot.path.clone()));
            view = tile.give_up(&view, &failed);
            failed = self.slots(tile, &view, &done, which, 0.0);
        }
        if let Some(own_box) = &view.own_box {
            let which = self.questions.select_touching(which, own_box);
            if !which.is_empty() {
                (self.questions).run_on_tile(&which, &self.pager.query(&view.scene), &tile.label);
            }
        }
        self.questions.report_progress(share - below_share);
    }

    fn new_tile(&self, tile: &Arc<Tile>, which: &[u32], share: f64) {
        let cache = &self.pager.cache;
        let read_before = self.read.fetch_add(cache.keep(tile), Relaxed);
        self.tile(tile, which, share);
        if read_before > self.most_kept {
            cache.forget(tile);
        } else {
            // Now it has trees, whose size was a guess.
            cache.keep(tile);
        }
    }

    /// Returns the externals whose files have failed.
    fn slots(
        &self,
        tile: &Tile,
        view: &View,
        done: &HashSet<TilePath>,
        which: &[u32],
        share: f64,
    ) -> Vec<NodeId> {
        let Pager { files, cache, .. } = self.pager;
        let failed = Mutex::new(Vec::new());
        let pace = || match self.pace {
            Schedule::Parallel if !cache.is_overfull() => Schedule::Parallel,
            _ => Schedule::Sequential,
        };
        let visit = |slot: &TileRef, which: &[u32], share| {
            let is_admitted = (slot.masks.iter()).all(|mask| mask.intersects(self.pager.mask));
            if !is_admitted || done.contains(&slot.path) {
                return self.questions.report_progress(share);
            }
            let node = view.scene.node(slot.node).expect("it was found there");
            if !node.is_unloaded() {
                if let Some(below) = cache.get(&slot.path) {
                    return self.tile(&below, which, share);
                }
                let below =
                    ExternalRef::from_node(node).and_then(|link| tile.load(slot, &link, files));
                if let Some(below) = below {
                    return self.new_tile(&below.into(), which, share);
                }
                lock(&failed).push(slot.node);
            }
            self.questions.record_missing(which, slot);
            self.questions.report_progress(share);
        };
        (view.slots).traverse(self.questions, which, share, &pace, &visit);
        std::mem::take(&mut lock(&failed))
    }
}

/// Spares each tile the page faults of memory that the last one has just given back, a tenth of the
/// time. glibc holds on to twice the largest block that it has seen freed. This one is never touched.
fn hold_heap() {
    drop(black_box(Vec::<u8>::with_capacity(16 << 20)));
}
