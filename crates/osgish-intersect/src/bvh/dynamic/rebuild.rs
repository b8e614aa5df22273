//! Rebuilds a dynamic BVH a little at a time, while the old BVH goes on serving queries.
//!
//! Each edit pays for a fixed amount of work on the new BVH, the *successor*, so a batch of edits
//! always takes time in proportion to its size. There are three phases:
//!
//! 1. Gather the items' AABBs.
//! 2. Partition the items into small *buckets*, and build a subtree over each bucket with the SAH.
//!    Repeat this over the subtrees' roots until one root is left.
//! 3. Replay the changes to items since they were gathered.

use std::ops::Range;
use std::{iter, mem};

use osgish_core::BoundingBox;

use super::DynamicBvh;
use super::build::subtree_item;
use super::extent::scaled;
use crate::bvh::{Aabb32, PrimRef};
use crate::parallel::BuildPool;

/// The largest number of items that are built into a subtree in one step.
pub(super) const MAX_BUCKET_LEN: usize = 256;

/// The approximate number of items from which the successor's space, or a split, is chosen.
const SAMPLE_COUNT: usize = 64;

/// The number of items that one step of a partition moves.
const PARTITION_STEP_LEN: usize = 1024;

// The work for one item in each phase, in units of moving an item during a partition.
const GATHER_WORK: isize = 24;
const BUILD_WORK: isize = 72;
const REPLAY_WORK: isize = 64;

/// The work that any edit pays for. It exceeds [`REPLAY_WORK`], so the replay always catches up.
const WORK_PER_EDIT: isize = 96;

/// The further work that an insertion pays for. Insertions take longer than refits, and degrade the
/// BVH faster.
const WORK_PER_INSERTION: isize = 256;

/// A rebuild in progress.
pub(super) struct Rebuild {
    successor: DynamicBvh,
    phase: Phase,
    /// The work that has been paid for but not done. The last step may have made it negative.
    credit: isize,
    /// The inliers or, in later rounds of building, the roots of the previous round's subtrees.
    items: Vec<PrimRef>,
    /// The IDs of the items that have changed since they were gathered.
    changed: Vec<u32>,
    /// For each ID, whether it is in `changed`.
    is_changed: Vec<bool>,
}

enum Phase {
    Gather { next_id: usize },
    Build(Round),
    Replay,
}

/// One round of building, which turns the items into a much smaller number of subtrees.
struct Round {
    /// The ranges of items that are not yet in a subtree.
    ranges: Vec<Range<usize>>,
    partition: Option<Partition>,
    subtrees: Vec<PrimRef>,
    /// The factor that converts the items' AABBs to the successor's space.
    scale: f32,
}

/// A partition of a range of items that can be interrupted.
struct Partition {
    range: Range<usize>,
    axis: usize,
    /// The doubled coordinate of the splitting plane.
    position: f32,
    /// The end of the items that belong on the left, and the first item that is not yet sorted.
    middle: usize,
    next: usize,
}

impl Rebuild {
    pub(super) fn new(old: &DynamicBvh, aabb_of: &impl Fn(u32) -> Option<BoundingBox>) -> Self {
        // Sample the inliers and the outliers at about the same rate.
        let item_count = old.len();
        let stride = (item_count / SAMPLE_COUNT).max(1);
        let node_stride = old.nodes.len() * stride / old.inlier_count.max(1);
        let nodes = old.nodes.iter().step_by(node_stride.max(1));
        let inliers = nodes.filter_map(|node| DynamicBvh::items_in(node).next());
        let ids = inliers.chain(old.outlier_aabbs.keys().copied().step_by(stride));
        let sample: Vec<_> = ids.filter_map(|id| Some((id, aabb_of(id)?))).collect();

        let mut successor = old.successor_for(&sample, item_count);
        successor
            .item_locations
            .reserve(old.item_locations.capacity());
        Self {
            successor,
            phase: Phase::Gather { next_id: 0 },
            credit: 0,
            items: Vec::with_capacity(item_count + item_count / 2),
            changed: Vec::with_capacity(item_count),
            is_changed: Vec::with_capacity(old.item_locations.capacity()),
        }
    }

    /// Notes that an item has been added, moved or removed.
    pub(super) fn record_change(&mut self, id: usize) {
        self.credit += WORK_PER_EDIT;
        if matches!(self.phase, Phase::Gather { next_id } if next_id <= id) {
            return;
        }
        if self.is_changed.len() <= id {
            self.is_changed.resize(id + 1, false);
        }
        if !mem::replace(&mut self.is_changed[id], true) {
            self.changed.push(id as u32);
        }
    }

    /// Does the work that the edits have paid for. Returns the successor once it is up to date.
    pub(super) fn advance(
        &mut self,
        old: &DynamicBvh,
        insertion_count: usize,
        aabb_of: &impl Fn(u32) -> Option<BoundingBox>,
    ) -> Option<DynamicBvh> {
        self.credit += WORK_PER_INSERTION * insertion_count as isize;
        while self.credit > 0 {
            self.credit -= match self.phase {
                Phase::Gather { next_id } => self.gather(old, next_id, aabb_of),
                Phase::Build(_) => self.build(),
                Phase::Replay => {
                    let Some(id) = self.changed.pop() else {
                        return Some(mem::replace(&mut self.successor, DynamicBvh::new()));
                    };
                    self.is_changed[id as usize] = false;
                    self.successor.set_item(id, aabb_of(id));
                    REPLAY_WORK
                }
            };
        }
        None
    }

    /// Gathers the item with the given ID, if there is one. Returns the work done.
    fn gather(
        &mut self,
        old: &DynamicBvh,
        id: usize,
        aabb_of: &impl Fn(u32) -> Option<BoundingBox>,
    ) -> isize {
        let successor = &mut self.successor;
        let Some(location) = old.item_locations.get(id) else {
            self.phase = Phase::Build(Round::new(self.items.len(), successor.extent.rescale()));
            return 1;
        };
        self.phase = Phase::Gather { next_id: id + 1 };
        self.is_changed.push(false);
        successor.reserve_id(id);
        if location.is_none() && !old.outlier_aabbs.contains_key(&(id as u32)) {
            return 1;
        }
        if let Some(bounds) = aabb_of(id as u32)
            && let Some(item) = successor.admit(id as u32, &bounds)
        {
            // The space was fitted to a sample, which may have missed this item.
            successor.extent.grow(&bounds);
            self.items.push(item);
        }
        GATHER_WORK
    }

    /// Takes one step in a round of building. Returns the work done.
    fn build(&mut self) -> isize {
        let Phase::Build(round) = &mut self.phase else {
            unreachable!("the caller has checked the phase");
        };
        if let Some(partition) = &mut round.partition {
            if let Some(halves) = partition.advance(&mut self.items) {
                round.ranges.extend(halves);
                round.partition = None;
            }
            return PARTITION_STEP_LEN as isize;
        }
        let Some(range) = round.ranges.pop() else {
            self.items = mem::take(&mut round.subtrees);
            *round = Round::new(self.items.len(), 1.0);
            return 1;
        };
        if range.len() > MAX_BUCKET_LEN {
            round.partition = Some(Partition::new(&self.items, range));
            return SAMPLE_COUNT as isize;
        }

        let is_last_round = range.len() == self.items.len();
        let bucket = &mut self.items[range];
        for item in bucket.iter_mut() {
            item.0 = scaled(item.0, round.scale);
        }
        let root = self.successor.graft(bucket, BuildPool::Sequential);
        if is_last_round {
            self.successor.finish_build(root);
            self.phase = Phase::Replay;
        } else {
            round.subtrees.extend(root.map(subtree_item));
        }
        BUILD_WORK * bucket.len() as isize
    }
}

impl std::fmt::Debug for Rebuild {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rebuild").finish_non_exhaustive()
    }
}

impl Round {
    fn new(item_count: usize, scale: f32) -> Self {
        Self {
            ranges: iter::once(0..item_count).collect(),
            partition: None,
            subtrees: Vec::new(),
            scale,
        }
    }
}

impl Partition {
    /// Chooses a plane through the mean of a sample of the items' centres, across the axis on which
    /// they are most spread out.
    fn new(items: &[PrimRef], range: Range<usize>) -> Self {
        // An odd stride is less likely to alias with a regular grid.
        let stride = (range.len() / SAMPLE_COUNT) | 1;
        let samples = items[range.clone()].iter().step_by(stride);
        let centers = samples.map(|item| item.0.doubled_center());
        let points = centers.clone().map(|min| Aabb32 { min, max: min });
        let spread = points.fold(Aabb32::EMPTY, Aabb32::union);
        let axis = (0..3)
            .max_by(|&a, &b| spread.extent(a).total_cmp(&spread.extent(b)))
            .expect("there are three axes");
        let sample_count = centers.len() as f32;
        Self {
            axis,
            position: centers.map(|center| center[axis]).sum::<f32>() / sample_count,
            middle: range.start,
            next: range.start,
            range,
        }
    }

    /// Sorts some more items. When all are sorted, returns the two halves, which are not empty.
    fn advance(&mut self, items: &mut [PrimRef]) -> Option<[Range<usize>; 2]> {
        let Range { start, end } = self.range;
        let step_end = end.min(self.next + PARTITION_STEP_LEN);
        for index in self.next..step_end {
            let goes_left = items[index].0.doubled_center()[self.axis] < self.position;
            items.swap(index, self.middle);
            self.middle += usize::from(goes_left);
        }
        self.next = step_end;

        let is_separated = start < self.middle && self.middle < end;
        let middle = if is_separated {
            self.middle
        } else {
            start.midpoint(end)
        };
        (step_end == end).then_some([middle..end, start..middle])
    }
}
