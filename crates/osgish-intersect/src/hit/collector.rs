//! What a search has found so far, and how that becomes hits.

use std::cmp::Ordering;

use nalgebra::Unit;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use super::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::TriangleHit;

/// Just under a kibibyte, which allocators serve most quickly.
const FIRST_CAPACITY: usize = 1024 / size_of::<PendingHit<'_>>();

/// Those crossings of one segment that a [`HitLimit`] wants.
pub(crate) struct HitCollector<'a> {
    scene: &'a Scene,
    limit: HitLimit,
    pub(crate) faces: Faces,
    /// The ratio up to which the search must go on; below 0 if it is done.
    pub(crate) t_max: f64,
    /// For a limit of one.
    closest: Option<PendingHit<'a>>,
    /// For no limit.
    all: Vec<PendingHit<'a>>,
    /// Whole hits, from a walk of what the index had no room for.
    graph_walk_hits: Vec<Hit>,
}

/// A crossing, whose normal is in the world, and the instance that it is on.
#[derive(Clone, Copy)]
struct PendingHit<'a> {
    triangle_hit: TriangleHit,
    path: &'a PathKey,
}

impl<'a> HitCollector<'a> {
    #[inline(always)]
    pub(crate) fn new(scene: &'a Scene, limit: HitLimit, faces: Faces, t_max: f64) -> Self {
        Self {
            scene,
            limit,
            faces,
            t_max,
            closest: None,
            all: Vec::new(),
            graph_walk_hits: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, triangle_hit: TriangleHit, path: &'a PathKey) {
        let new = PendingHit { triangle_hit, path };
        if self.limit == HitLimit::All {
            if self.all.capacity() == 0 {
                self.all.reserve_exact(FIRST_CAPACITY);
            }
            self.all.push(new);
        } else if triangle_hit.t < self.t_max
            || (triangle_hit.t == self.t_max && self.wins_tie(path, triangle_hit.primitive))
        {
            self.closest = Some(new);
            self.t_max = self.limit.t_max_after(triangle_hit.t);
        }
    }

    #[cold]
    fn wins_tie(&self, path: &PathKey, primitive: u32) -> bool {
        self.closest
            .is_none_or(|closest| closest.tie_order(path, primitive, self.scene).is_gt())
    }

    pub(crate) fn add_graph_walk_hit(&mut self, hit: Hit) {
        self.t_max = self.t_max.min(self.limit.t_max_after(hit.ratio));
        self.graph_walk_hits.push(hit);
    }

    /// Takes the hit that a limit of one wants.
    #[inline(always)]
    pub(crate) fn take_closest(&mut self, segment: &LineSegment) -> Option<Hit> {
        if !self.graph_walk_hits.is_empty() {
            return self.take_graph_walk_hits(segment).pop();
        }
        let hit = self.closest.as_ref()?.hit(segment);
        self.closest = None;
        Some(hit)
    }

    /// Takes the hits, by rising ratio.
    #[inline(always)]
    pub(crate) fn drain_into(&mut self, segment: &LineSegment, hits: &mut Vec<Hit>) {
        if !self.graph_walk_hits.is_empty() {
            hits.append(&mut self.take_graph_walk_hits(segment));
        } else if let Some(closest) = &self.closest {
            // Unlike `push`, this makes room first, so the hit is made in its place.
            hits.extend(std::iter::once(closest).map(|closest| closest.hit(segment)));
            self.closest = None;
        } else if !self.all.is_empty() {
            self.sort_and_dedup();
            hits.extend(self.all.iter().map(|find| find.hit(segment)));
            self.all.clear();
        }
    }

    #[cold]
    fn take_graph_walk_hits(&mut self, segment: &LineSegment) -> Vec<Hit> {
        let mut hits = std::mem::take(&mut self.graph_walk_hits);
        self.drain_into(segment, &mut hits);
        Hit::sort_by(&mut hits, self.scene, |hit| (hit.ratio, hit));
        if self.limit != HitLimit::All {
            hits.truncate(1);
        }
        hits
    }

    /// Sorts them, and keeps only the first of those that are one point on an instance's seam.
    fn sort_and_dedup(&mut self) {
        let scene = self.scene;
        self.all.sort_unstable_by(|a, b| {
            let by_ratio = a.triangle_hit.t.total_cmp(&b.triangle_hit.t);
            by_ratio.then_with(|| a.tie_order(b.path, b.triangle_hit.primitive, scene))
        });
        let widths = self
            .all
            .iter()
            .filter_map(|find| find.triangle_hit.seam_tolerance);
        let Some(widest) = widths.reduce(f64::max) else {
            return;
        };
        let mut on_seams: Vec<(PendingHit<'_>, f64)> = Vec::new();
        self.all.retain(|this| {
            let Some(width) = this.triangle_hit.seam_tolerance else {
                return true;
            };
            let gap = |earlier: &PendingHit<'_>| this.triangle_hit.t - earlier.triangle_hit.t;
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

impl PendingHit<'_> {
    #[inline(always)]
    fn hit(&self, segment: &LineSegment) -> Hit {
        let TriangleHit {
            t,
            barycentric,
            normal,
            primitive,
            ..
        } = self.triangle_hit;
        Hit {
            ratio: t,
            world_point: segment.point_at(t),
            world_normal: Unit::new_unchecked(normal / normal.dot(&normal).sqrt()),
            barycentric,
            primitive,
            kind: PrimitiveKind::Triangle,
            path: self.path.clone(),
        }
    }

    #[cold]
    fn tie_order(&self, path: &PathKey, primitive: u32, scene: &Scene) -> Ordering {
        (self.path.walk_order(path, scene)).then(self.triangle_hit.primitive.cmp(&primitive))
    }

    /// By position, since many meshes repeat a vertex for each face.
    fn shares_a_corner(&self, other: &Self, scene: &Scene) -> bool {
        let corners = |find: &Self| {
            let geometry = scene.node(find.path.bottom()).ok()?.geometry()?;
            Some(geometry.corners_of(find.triangle_hit.primitive))
        };
        let (ours, theirs) = corners(self)
            .zip(corners(other))
            .expect("they were crossed");
        ours.iter().any(|corner| theirs.contains(corner))
    }
}
