use std::ops::Range;

use osgish_core::BoundingBox;

use super::{QueryBatch, TileRef};

/// A part's slots, halved again and again by place, to share questions out among them.
#[derive(Debug, Default)]
pub struct TileBvh {
    slots: Vec<TileRef>,
    /// Around each range that is halved, by where that is done.
    boxes: Vec<Option<BoundingBox>>,
}

/// How two halves are visited.
#[derive(Clone, Copy, Debug)]
pub enum Schedule {
    Parallel,
    Sequential,
}

/// Takes a slot, the questions that touch it, and its share of the work.
type Visit<'a> = dyn Fn(&TileRef, &[u32], f64) + Sync + 'a;

struct Round<'a> {
    slots: &'a TileBvh,
    questions: &'a dyn QueryBatch,
    pace: &'a (dyn Fn() -> Schedule + Sync),
    visit: &'a Visit<'a>,
}

impl TileBvh {
    pub fn new(slots: Vec<TileRef>) -> Self {
        let (boxes, all) = (vec![None; slots.len()], 0..slots.len());
        let mut sorted = Self { slots, boxes };
        sorted.sort(all);
        sorted
    }

    pub fn iter(&self) -> impl Iterator<Item = &TileRef> {
        self.slots.iter()
    }

    pub fn bounds(&self) -> Option<BoundingBox> {
        self.bounds_of(&(0..self.slots.len()))
    }

    /// Visits each slot that some of the questions touch. The shares that it is not given are done.
    pub fn traverse(
        &self,
        questions: &dyn QueryBatch,
        among: &[u32],
        share: f64,
        pace: &(dyn Fn() -> Schedule + Sync),
        visit: &Visit<'_>,
    ) {
        let round = Round {
            slots: self,
            questions,
            pace,
            visit,
        };
        round.descend(0..self.slots.len(), among, share);
    }

    fn sort(&mut self, range: Range<usize>) {
        let (slots, [first, second]) = (&mut self.slots[range.clone()], halves(&range));
        let centers = BoundingBox::around(slots.iter().map(|slot| slot.region.center()));
        let Some(axis) = (centers.filter(|_| slots.len() > 1)).map(|it| it.half_size().imax())
        else {
            return;
        };
        let along = |slot: &TileRef| slot.region.center()[axis];
        slots.select_nth_unstable_by(first.len(), |a, b| along(a).total_cmp(&along(b)));
        let regions = slots.iter().map(|slot| slot.region);
        self.boxes[second.start] = regions.reduce(BoundingBox::union);
        self.sort(first);
        self.sort(second);
    }

    fn bounds_of(&self, range: &Range<usize>) -> Option<BoundingBox> {
        match range.len() {
            0 => None,
            1 => Some(self.slots[range.start].region),
            _ => self.boxes[halves(range)[1].start],
        }
    }
}

impl Round<'_> {
    fn descend(&self, range: Range<usize>, among: &[u32], share: f64) {
        let Self {
            slots, questions, ..
        } = self;
        let bounds = slots.bounds_of(&range);
        let which =
            (bounds.map(|bounds| questions.select_touching(among, &bounds))).unwrap_or_default();
        if which.is_empty() {
            return questions.report_progress(share);
        }
        if range.len() == 1 {
            return (self.visit)(&slots.slots[range.start], &which, share);
        }
        let eye = questions.origin();
        let distance = |half: &Range<usize>| {
            let is_touched =
                |it: &BoundingBox| which.iter().any(|&one| questions.may_touch(one, it));
            let bounds = slots.bounds_of(half).filter(is_touched)?;
            Some((bounds.nearest_to(eye) - eye).norm())
        };
        let [first, second] = halves(&range);
        // The nearer first, since what it finds may spare the other.
        let [near, far] = match [&first, &second].map(distance) {
            [_, None] => return self.descend(first, &which, share),
            [None, _] => return self.descend(second, &which, share),
            [a, b] if a <= b => [first, second],
            _ => [second, first],
        };
        let descend = |half| self.descend(half, &which, share / 2.0);
        match (self.pace)() {
            Schedule::Parallel => rayon::join(|| descend(near), || descend(far)),
            Schedule::Sequential => (descend(near), descend(far)),
        };
    }
}

fn halves(range: &Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end]
}
