//! What a search has found so far, and how that becomes hits.

use std::cmp::Ordering;

use nalgebra::Unit;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use super::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::Crossing;

/// Just under a kibibyte, which allocators serve most quickly.
const FIRST_CAPACITY: usize = 1024 / size_of::<Find<'_>>();

/// Those crossings of one segment that a [`HitLimit`] wants.
pub(crate) struct Finds<'a> {
    scene: &'a Scene,
    limit: HitLimit,
    pub(crate) faces: Faces,
    /// The ratio up to which the search must go on; below 0 if it is done.
    pub(crate) reach: f64,
    /// For a limit of one.
    best: Option<Find<'a>>,
    /// For no limit.
    all: Vec<Find<'a>>,
    /// Whole hits, from a walk of what the index had no room for.
    walked: Vec<Hit>,
}

/// A crossing, whose normal is in the world, and the instance that it is on.
#[derive(Clone, Copy)]
struct Find<'a> {
    crossing: Crossing,
    path: &'a PathKey,
}

impl<'a> Finds<'a> {
    #[inline(always)]
    pub(crate) fn new(scene: &'a Scene, limit: HitLimit, faces: Faces, reach: f64) -> Self {
        Self {
            scene,
            limit,
            faces,
            reach,
            best: None,
            all: Vec::new(),
            walked: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, crossing: Crossing, path: &'a PathKey) {
        let new = Find { crossing, path };
        if self.limit == HitLimit::All {
            if self.all.capacity() == 0 {
                self.all.reserve_exact(FIRST_CAPACITY);
            }
            self.all.push(new);
        } else if crossing.ratio < self.reach
            || (crossing.ratio == self.reach && self.wins_tie(path, crossing.primitive))
        {
            self.best = Some(new);
            self.reach = self.limit.reach(crossing.ratio);
        }
    }

    #[cold]
    fn wins_tie(&self, path: &PathKey, primitive: u32) -> bool {
        self.best
            .is_none_or(|best| best.tie_order(path, primitive, self.scene).is_gt())
    }

    pub(crate) fn add_walked(&mut self, hit: Hit) {
        self.reach = self.reach.min(self.limit.reach(hit.ratio));
        self.walked.push(hit);
    }

    /// Takes the hit that a limit of one wants.
    #[inline(always)]
    pub(crate) fn take_best(&mut self, segment: &LineSegment) -> Option<Hit> {
        if !self.walked.is_empty() {
            return self.take_walked(segment).pop();
        }
        let hit = self.best.as_ref()?.hit(segment);
        self.best = None;
        Some(hit)
    }

    /// Takes the hits, by rising ratio.
    #[inline(always)]
    pub(crate) fn take_into(&mut self, segment: &LineSegment, hits: &mut Vec<Hit>) {
        if !self.walked.is_empty() {
            hits.append(&mut self.take_walked(segment));
        } else if let Some(best) = &self.best {
            // Unlike `push`, this makes room first, so the hit is made in its place.
            hits.extend(std::iter::once(best).map(|best| best.hit(segment)));
            self.best = None;
        } else if !self.all.is_empty() {
            self.put_in_order();
            hits.extend(self.all.iter().map(|find| find.hit(segment)));
            self.all.clear();
        }
    }

    #[cold]
    fn take_walked(&mut self, segment: &LineSegment) -> Vec<Hit> {
        let mut hits = std::mem::take(&mut self.walked);
        self.take_into(segment, &mut hits);
        Hit::sort_by(&mut hits, self.scene, |hit| (hit.ratio, hit));
        if self.limit != HitLimit::All {
            hits.truncate(1);
        }
        hits
    }

    /// Sorts them, and keeps only the first of those that are one point on an instance's seam.
    fn put_in_order(&mut self) {
        let scene = self.scene;
        self.all.sort_unstable_by(|a, b| {
            let by_ratio = a.crossing.ratio.total_cmp(&b.crossing.ratio);
            by_ratio.then_with(|| a.tie_order(b.path, b.crossing.primitive, scene))
        });
        let widths = self.all.iter().filter_map(|find| find.crossing.seam_width);
        let Some(widest) = widths.reduce(f64::max) else {
            return;
        };
        let mut on_seams: Vec<(Find<'_>, f64)> = Vec::new();
        self.all.retain(|this| {
            let Some(width) = this.crossing.seam_width else {
                return true;
            };
            let gap = |earlier: &Find<'_>| this.crossing.ratio - earlier.crossing.ratio;
            let close =
                (on_seams.iter().rev()).take_while(|(earlier, _)| gap(earlier) <= width + widest);
            // A grazing crossing is vague, and must not swallow one on some other surface.
            let is_repeat = close.filter(|(earlier, _)| earlier.path == this.path).any(
                |(earlier, its_width)| {
                    gap(earlier) <= 2.0 * width.min(*its_width)
                        || (gap(earlier) <= width + its_width
                            && this.shares_a_corner(earlier, scene))
                },
            );
            on_seams.push((*this, width));
            !is_repeat
        });
    }
}

impl Find<'_> {
    #[inline(always)]
    fn hit(&self, segment: &LineSegment) -> Hit {
        let Crossing {
            ratio,
            weights,
            normal,
            primitive,
            ..
        } = self.crossing;
        Hit {
            ratio,
            world_point: segment.point_at(ratio),
            world_normal: Unit::new_unchecked(normal / normal.dot(&normal).sqrt()),
            barycentric: weights,
            primitive,
            kind: PrimitiveKind::Triangle,
            path: self.path.clone(),
        }
    }

    #[cold]
    fn tie_order(&self, path: &PathKey, primitive: u32, scene: &Scene) -> Ordering {
        (self.path.walk_order(path, scene)).then(self.crossing.primitive.cmp(&primitive))
    }

    /// By position, since many meshes repeat a vertex for each face.
    fn shares_a_corner(&self, other: &Self, scene: &Scene) -> bool {
        let corners = |find: &Self| {
            let geometry = scene.node(find.path.bottom()).ok()?.geometry()?;
            Some(geometry.corners_of(find.crossing.primitive))
        };
        let (ours, theirs) = corners(self)
            .zip(corners(other))
            .expect("they were crossed");
        ours.iter().any(|corner| theirs.contains(corner))
    }
}
