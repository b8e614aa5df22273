//! Takes a batch of questions down through the tiles that they touch, each tile once.

use std::collections::HashSet;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use osgish_core::{BoundingBox, BoundingSphere, NodeId};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{
    BYTES_PER_QUESTION, Inliers, Label, Pace, Questions, Slot, World,
};

use super::tile::{Tile, View};
use super::{Pager, lock};
use crate::import::external_ref::ExternalRef;

/// Keeps the trait off the public type.
pub(super) struct Paged<'a>(pub(super) &'a Pager);

impl World for Paged<'_> {
    fn top(&self) -> Query<'_> {
        self.0.query(&self.0.scene)
    }

    fn sphere(&self) -> Option<BoundingSphere> {
        self.0.sphere
    }

    fn bounds(&self) -> Option<BoundingBox> {
        self.0.bounds
    }

    fn inliers(&self) -> Option<Inliers> {
        self.0.inliers
    }

    fn memory(&self) -> Option<usize> {
        Some(self.0.cache.memory())
    }

    fn ask(&self, questions: &dyn Questions) {
        self.0.ask(questions, Pace::Together);
    }
}

struct Sweep<'a> {
    pager: &'a Pager,
    questions: &'a dyn Questions,
    /// While there is memory for it.
    pace: Pace,
    /// The bytes of the tiles that it has had to read.
    read: AtomicUsize,
    /// Past so many, it drops each tile that it has read as soon as it is done with it.
    most_kept: usize,
}

impl Pager {
    pub(super) fn ask(&self, questions: &dyn Questions, pace: Pace) {
        let (count, memory) = (questions.count(), self.cache.memory());
        let bytes = count as usize * BYTES_PER_QUESTION;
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
            done.extend(view.slots.iter().map(|slot| slot.label.clone()));
            view = tile.give_up(&view, &failed);
            failed = self.slots(tile, &view, &done, which, 0.0);
        }
        if let Some(own_box) = &view.own_box {
            let which = self.questions.touching(which, own_box);
            if !which.is_empty() {
                (self.questions).answer(&which, &self.pager.query(&view.scene), &tile.label);
            }
        }
        self.questions.advance(share - below_share);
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
        done: &HashSet<Label>,
        which: &[u32],
        share: f64,
    ) -> Vec<NodeId> {
        let Pager { files, cache, .. } = self.pager;
        let failed = Mutex::new(Vec::new());
        let pace = || match self.pace {
            Pace::Together if !cache.is_overfull() => Pace::Together,
            _ => Pace::InTurn,
        };
        let visit = |slot: &Slot, which: &[u32], share| {
            let is_admitted = (slot.masks.iter()).all(|mask| mask.intersects(self.pager.mask));
            if !is_admitted || done.contains(&slot.label) {
                return self.questions.advance(share);
            }
            let node = view.scene.node(slot.node).expect("it was found there");
            if !node.is_unloaded() {
                if let Some(below) = cache.get(&slot.label) {
                    return self.tile(&below, which, share);
                }
                let below =
                    ExternalRef::from_node(node).and_then(|link| tile.load(slot, &link, files));
                if let Some(below) = below {
                    return self.new_tile(&below.into(), which, share);
                }
                lock(&failed).push(slot.node);
            }
            self.questions.note_missing(which, slot);
            self.questions.advance(share);
        };
        (view.slots).visit(self.questions, which, share, &pace, &visit);
        std::mem::take(&mut lock(&failed))
    }
}

/// Spares each tile the page faults of memory that the last one has just given back, a tenth of the
/// time. glibc holds on to twice the largest block that it has seen freed. This one is never touched.
fn hold_heap() {
    drop(black_box(Vec::<u8>::with_capacity(16 << 20)));
}
