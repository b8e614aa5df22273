//! Collects one segment's triangle hits during traversal, and converts them to sorted [`Hit`]s.
//!
//! A *seam* is an edge or a corner that several triangles share. A segment through a seam hits all
//! of those triangles, and the collector keeps only one of those hits for each instance.

use std::cmp::Ordering;

use nalgebra::Unit;
use osgish_core::internal::PathKey;
use osgish_core::{PrimitiveKind, Scene};

use super::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::triangle::TriangleHit;

/// The initial capacity of the list of all hits. That many hits fit in 1 KiB, and allocators are
/// fastest for blocks up to that size.
const INITIAL_CAPACITY: usize = 1024 / size_of::<PendingHit<'_>>();

/// Collects one segment's hits during traversal: the closest, any one, or all of them.
pub(crate) struct HitCollector<'a> {
    scene: &'a Scene,
    limit: HitLimit,
    pub(crate) faces: Faces,
    /// The position along the segment beyond which traversal skips everything. When an any-hit
    /// query finds a hit, `t_max` becomes negative, so that everything is skipped.
    pub(crate) t_max: f64,
    /// The best hit so far, if the limit is [`HitLimit::Nearest`] or [`HitLimit::Any`].
    closest: Option<PendingHit<'a>>,
    /// Every hit so far, unsorted, if the limit is [`HitLimit::All`].
    all: Vec<PendingHit<'a>>,
    /// The hits that were found by walking a subgraph, because the scene's top-level BVH (the TLAS)
    /// does not hold that subgraph's instances.
    graph_walk_hits: Vec<Hit>,
}

/// A triangle hit with a world-space normal, and the path to its instance.
///
/// A full [`Hit`] costs more to create, so it is built only for the hits that are reported.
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

    /// Returns whether every hit is wanted, so that `t_max` stays at 1.
    #[inline(always)]
    pub(crate) fn wants_all(&self) -> bool {
        self.limit == HitLimit::All
    }

    /// Records a hit whose normal is in world space. Also lowers `t_max`, unless the query collects
    /// all hits.
    #[inline(always)]
    pub(crate) fn add(&mut self, triangle_hit: TriangleHit, path: &'a PathKey) {
        let pending = PendingHit { triangle_hit, path };
        if self.limit == HitLimit::All {
            if self.all.capacity() == 0 {
                self.all.reserve_exact(INITIAL_CAPACITY);
            }
            self.all.push(pending);
        } else if triangle_hit.t < self.t_max
            || (triangle_hit.t == self.t_max && self.wins_tie(path, triangle_hit.primitive))
        {
            self.closest = Some(pending);
            self.t_max = self.limit.t_max_after(triangle_hit.t);
        }
    }

    /// Returns whether a new hit at exactly `t_max` should replace the closest hit.
    #[cold]
    fn wins_tie(&self, path: &PathKey, primitive: u32) -> bool {
        self.closest
            .is_none_or(|closest| closest.tie_order(path, primitive, self.scene).is_gt())
    }

    /// Records a hit that was found by walking a subgraph.
    pub(crate) fn add_graph_walk_hit(&mut self, hit: Hit) {
        self.t_max = self.t_max.min(self.limit.t_max_after(hit.ratio));
        self.graph_walk_hits.push(hit);
    }

    /// Removes and returns the result of a nearest-hit or any-hit query.
    #[inline(always)]
    pub(crate) fn take_closest(&mut self, segment: &LineSegment) -> Option<Hit> {
        if !self.graph_walk_hits.is_empty() {
            return self.take_merged_hits(segment).pop();
        }
        self.has_closest().then(|| self.take_only_hit(segment))
    }

    /// Returns whether a nearest-hit or any-hit query has hit a triangle in a BLAS.
    #[inline(always)]
    pub(crate) fn has_closest(&self) -> bool {
        self.closest.is_some()
    }

    /// Returns whether there is a list of hits, which [`drain_into`](Self::drain_into) must sort.
    #[inline(always)]
    pub(crate) fn has_list(&self) -> bool {
        !(self.all.is_empty() & self.graph_walk_hits.is_empty())
    }

    /// Removes and returns the closest hit. There must be one, and no list.
    #[inline(always)]
    pub(crate) fn take_only_hit(&mut self, segment: &LineSegment) -> Hit {
        let closest = self.closest.as_ref();
        let hit = closest.expect("the caller has checked").build_hit(segment);
        self.closest = None;
        hit
    }

    /// Removes the collected hits and appends them to `hits`, nearest first. `t_max` is not reset.
    #[inline(always)]
    pub(crate) fn drain_into(&mut self, segment: &LineSegment, hits: &mut Vec<Hit>) {
        if !self.graph_walk_hits.is_empty() {
            hits.append(&mut self.take_merged_hits(segment));
        } else if let Some(closest) = &self.closest {
            // Unlike `push`, `extend` reserves space first, so the hit is constructed in place.
            hits.extend(std::iter::once(closest).map(|closest| closest.build_hit(segment)));
            self.closest = None;
        } else if !self.all.is_empty() {
            self.sort_and_dedup();
            hits.extend(self.all.iter().map(|pending| pending.build_hit(segment)));
            self.all.clear();
        }
    }

    /// Removes the hits of both kinds (graph walk and pending), and returns them as one sorted
    /// list. Keeps only the first hit, unless the query collects all hits.
    #[cold]
    fn take_merged_hits(&mut self, segment: &LineSegment) -> Vec<Hit> {
        let mut hits = std::mem::take(&mut self.graph_walk_hits);
        self.drain_into(segment, &mut hits);
        Hit::sort_by(&mut hits, self.scene, |hit| (hit.ratio, hit));
        if self.limit != HitLimit::All {
            hits.truncate(1);
        }
        hits
    }

    /// Sorts the pending hits by `t`. Where several hits are the same point on a seam of one
    /// instance, keeps only the first.
    fn sort_and_dedup(&mut self) {
        let scene = self.scene;
        self.all.sort_unstable_by(|a, b| {
            let by_t = a.triangle_hit.t.total_cmp(&b.triangle_hit.t);
            by_t.then_with(|| a.tie_order(b.path, b.triangle_hit.primitive, scene))
        });

        // Only a hit on a seam can be a duplicate. Such a hit has a tolerance, which is the largest
        // difference in `t` between it and a duplicate.
        let tolerances = self
            .all
            .iter()
            .filter_map(|pending| pending.triangle_hit.seam_tolerance);
        let Some(max_tolerance) = tolerances.reduce(f64::max) else {
            return;
        };

        // Compare each seam hit with the earlier seam hits that are close enough in `t` to match.
        let mut seam_hits: Vec<(PendingHit<'_>, f64)> = Vec::new();
        self.all.retain(|current| {
            let Some(tolerance) = current.triangle_hit.seam_tolerance else {
                return true;
            };
            let t_gap = |earlier: &PendingHit<'_>| current.triangle_hit.t - earlier.triangle_hit.t;
            let is_duplicate = seam_hits
                .iter()
                .rev()
                .take_while(|(earlier, _)| t_gap(earlier) <= tolerance + max_tolerance)
                .filter(|(earlier, _)| earlier.path == current.path)
                .any(|(earlier, earlier_tolerance)| {
                    // A grazing hit has a large tolerance, which could make a hit on another
                    // surface look like a duplicate. So for two hits to be duplicates, their gap in
                    // `t` must normally be at most twice the smaller tolerance. If their triangles
                    // share a corner, the gap may be as large as the sum of both tolerances.
                    t_gap(earlier) <= 2.0 * tolerance.min(*earlier_tolerance)
                        || (t_gap(earlier) <= tolerance + earlier_tolerance
                            && current.shares_a_corner(earlier, scene))
                });
            seam_hits.push((*current, tolerance));
            !is_duplicate
        });
    }
}

impl PendingHit<'_> {
    #[inline(always)]
    fn build_hit(&self, segment: &LineSegment) -> Hit {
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

    /// Orders this hit against another hit at the same `t`: first by the scene graph's traversal
    /// order, then by primitive index.
    #[cold]
    fn tie_order(&self, path: &PathKey, primitive: u32, scene: &Scene) -> Ordering {
        let by_path = self.path.walk_order(path, scene);
        by_path.then(self.triangle_hit.primitive.cmp(&primitive))
    }

    /// Returns whether the triangles of two hits have a corner in common. Compares positions and
    /// not indices, because many meshes repeat a vertex for each face.
    fn shares_a_corner(&self, other: &Self, scene: &Scene) -> bool {
        let corners = |pending: &Self| {
            let geometry = scene
                .node(pending.path.bottom())
                .ok()
                .and_then(|drawable| drawable.geometry())
                .expect("a hit's path ends at a drawable in the scene");
            geometry.corners_of(pending.triangle_hit.primitive)
        };
        let other_corners = corners(other);
        corners(self)
            .iter()
            .any(|corner| other_corners.contains(corner))
    }
}
