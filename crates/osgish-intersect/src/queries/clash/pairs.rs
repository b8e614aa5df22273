//! Finds the pairs of instances, one from each of two queries, whose AABBs are near each other.
//!
//! The instances of the smaller query are *listed*, and get a temporary BVH if there are many. That
//! BVH is then the shape with which the other query's TLAS is traversed. Each instance is thus
//! reached at most once, even if masks or subgraphs divide one TLAS between the two queries.
//!
//! Arrays of two are indexed by *side*: 0 for the first query and 1 for the second.

use std::cell::Cell;
use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::ptr;

use nalgebra::Matrix4;
use osgish_core::internal::{PathKey, TRANSFORM_PADDING};
use osgish_core::{BoundingBox, Flow, NodeId, NodeRef};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::blas::ShapeQuery;
use crate::bvh::{OutlierBvh, aabb_gaps, transform_outlier_aabb};
use crate::hit::{Faces, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::parallel::BuildPool;
use crate::query::Query;
use crate::tlas::LeafInstance;
use crate::triangle::separation::MAX_UNCLIPPED_RATIO;

/// The most instances that are listed without a BVH.
const MAX_SCANNED_INSTANCES: usize = 16;

/// A function that receives an instance of each side and the limit on their distance. It returns
/// the new limit, and a negative value ends the search.
type PairVisitor<'a> = dyn FnMut(&ShapeQuery<'_>, &ShapeQuery<'_>, f64) -> f64 + 'a;

/// Visits each pair of instances that may be at most `limit` apart, and returns the last limit.
pub(super) fn for_each_near_pair(
    queries: [&Query<'_>; 2],
    limit: f64,
    visit: &mut PairVisitor<'_>,
) -> f64 {
    if limit.is_nan() || limit < 0.0 {
        return limit;
    }
    let mut list = List::default();
    let listed_side = list.fill_from_smaller(queries);
    let [listed, traversed] = [queries[listed_side], queries[1 - listed_side]];
    let shared = list.shared_with(listed, traversed);
    let limit = Cell::new(limit);
    let mut shape = ByDistance {
        distance: |bounds: &BoundingBox| list.distance(bounds, limit.get()),
        limit: &limit,
    };

    let context = traversed.context(HitLimit::All);
    context.traverse_shape(&mut shape, |_, instance| {
        let bounds = world_aabb(&instance)
            .filter(|_| compare_subgraphs(instance.path_key, traversed, listed).is_ge());
        let Some(bounds) = bounds else {
            return ControlFlow::Continue(());
        };
        list.for_each_near(&bounds, &limit, |partner| {
            let partner = LeafInstance {
                node: partner.node,
                path_key: &partner.path,
                world_matrix: &partner.world_matrix,
                traversal: instance.traversal,
            };
            let [first, second] = match listed_side {
                0 => [&partner, &instance],
                _ => [&instance, &partner],
            };
            // Two shared instances meet in both orders, and a shared instance meets itself.
            let is_repeat = shared.contains(first.path_key)
                && shared.contains(second.path_key)
                && (first.path_key.walk_order(second.path_key, listed.scene())).is_ge();
            if !is_repeat
                && let Some(first) = first.shape_query(Faces::Both)
                && let Some(second) = second.shape_query(Faces::Both)
            {
                limit.set(visit(&first, &second, limit.get()));
            }
        })
    });
    limit.get()
}

/// The instances of one query.
#[derive(Default)]
struct List<'a> {
    instances: SmallVec<[ListedInstance<'a>; 1]>,
    /// This is empty if there are few instances.
    bvh: OutlierBvh,
}

struct ListedInstance<'a> {
    node: NodeRef<'a>,
    path: PathKey,
    world_matrix: Matrix4<f64>,
    bounds: BoundingBox,
}

impl<'a> List<'a> {
    /// Lists the instances of the query that has about the fewest, and returns its side.
    fn fill_from_smaller(&mut self, queries: [&Query<'a>; 2]) -> usize {
        // Take turns with a growing limit on the length, so that a large query is never listed in
        // full. A subgraph is likely to be the smaller.
        let mut side = usize::from(queries[0].subgraph().is_none());
        let mut max_len = MAX_SCANNED_INSTANCES;
        while !self.try_fill(queries[side], queries[1 - side], max_len) {
            side = 1 - side;
            max_len = max_len.saturating_mul(4);
        }
        if self.instances.len() > MAX_SCANNED_INSTANCES {
            let aabbs = self.instances.iter().map(|instance| instance.bounds);
            let aabbs: Vec<(u32, BoundingBox)> = (0..).zip(aabbs).collect();
            self.bvh = BuildPool::install(aabbs.len(), |pool| OutlierBvh::build(&aabbs, pool));
        }
        side
    }

    /// Lists the instances of `query` that do not belong to `other` alone. Returns `false` if the
    /// query has more than `max_len` instances.
    fn try_fill(&mut self, query: &Query<'a>, other: &Query<'_>, max_len: usize) -> bool {
        self.instances.clear();
        let mut count = 0;
        for_each_instance(query, &|_| Some(0.0), &mut |instance| {
            count += 1;
            if count > max_len {
                return ControlFlow::Break(());
            }
            if compare_subgraphs(instance.path_key, query, other).is_ge()
                && let Some(bounds) = world_aabb(&instance)
                && let Ok(node) = query.scene().node(instance.node.id())
            {
                self.instances.push(ListedInstance {
                    node,
                    path: instance.path_key.clone(),
                    world_matrix: *instance.world_matrix,
                    bounds,
                });
            }
            ControlFlow::Continue(())
        });
        count <= max_len
    }

    /// Returns the paths of the listed instances that also belong to `other`.
    fn shared_with(&self, listed: &Query<'_>, other: &Query<'_>) -> FxHashSet<&PathKey> {
        let paths = self.instances.iter().map(|instance| &instance.path);
        let in_both_subgraphs: FxHashSet<&PathKey> = paths
            .filter(|path| compare_subgraphs(path, listed, other).is_eq())
            .collect();
        let mut shared = FxHashSet::default();
        if !in_both_subgraphs.is_empty() {
            let touches_list = |bounds: &BoundingBox| self.distance(bounds, 0.0);
            for_each_instance(other, &touches_list, &mut |instance| {
                shared.extend(in_both_subgraphs.get(instance.path_key));
                ControlFlow::Continue(())
            });
        }
        shared
    }

    /// Returns the distance from an AABB to the nearest instance's AABB, unless it exceeds `limit`.
    fn distance(&self, bounds: &BoundingBox, limit: f64) -> Option<f64> {
        let mut nearest = None;
        let limit = Cell::new(limit);
        _ = self.for_each_near(bounds, &limit, |instance| {
            let distance = aabb_distance(&instance.bounds, bounds);
            nearest = Some(distance);
            limit.set(distance.next_down());
        });
        nearest
    }

    /// Visits each instance whose AABB is within `limit` of `bounds`. Returns `Break` as soon as
    /// `visit` has made the limit negative.
    fn for_each_near(
        &self,
        bounds: &BoundingBox,
        limit: &Cell<f64>,
        mut visit: impl FnMut(&ListedInstance<'a>),
    ) -> ControlFlow<()> {
        let mut visit = |instance| {
            visit(instance);
            if limit.get() < 0.0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        if self.bvh.is_empty() {
            let instances = self.instances.iter();
            return instances
                .filter(|instance| aabb_distance(&instance.bounds, bounds) <= limit.get())
                .try_for_each(visit);
        }
        let distance = |other: &BoundingBox| Some(aabb_distance(other, bounds));
        self.bvh.traverse_shape(
            |bounds| Some(*bounds),
            &mut ByDistance { distance, limit },
            |_, index| visit(&self.instances[index as usize]),
        )
    }
}

/// Compares how narrowly two queries select an instance of the first. The result is `Greater` if
/// the first query's subgraph is the narrower, or if `other` excludes the instance. Equal subgraphs
/// give `Equal`, whatever the masks are.
fn compare_subgraphs(path: &PathKey, query: &Query<'_>, other: &Query<'_>) -> Ordering {
    let scene = query.scene();
    if !ptr::eq(scene, other.scene()) {
        return Ordering::Greater;
    }
    if query.subgraph() == other.subgraph() {
        return Ordering::Equal;
    }
    let mut nodes_up = SmallVec::<[NodeId; 16]>::new();
    nodes_up.push(path.bottom());
    nodes_up.extend(path.links_up(scene).map(|link| link.to));

    // A subgraph is narrower if its top is deeper on the instance's path, or else if it chooses one
    // parent at more shared nodes.
    let narrowness = |query: &Query<'_>| {
        let Some(subgraph) = query.subgraph() else {
            return Some((0, 0));
        };
        let is_match = |nodes: &[NodeId]| subgraph.nodes().rev().eq(nodes.iter().copied());
        let height = nodes_up.windows(subgraph.len().max(1)).position(is_match)?;
        let is_shared = |&id: &NodeId| {
            scene
                .node(id)
                .is_ok_and(|node| node.parent_links().len() > 1)
        };
        let choices = subgraph.nodes().skip(1).filter(is_shared).count();
        Some((path.depth() - height, choices))
    };
    let is_admitted = |&id: &NodeId| scene.node(id).is_ok_and(|node| other.admits(node));
    let other_narrowness = narrowness(other).filter(|_| nodes_up.iter().all(is_admitted));
    narrowness(query).cmp(&other_narrowness)
}

/// Visits the instances in the AABBs whose `distance` is 0.
fn for_each_instance(
    query: &Query<'_>,
    distance: &dyn Fn(&BoundingBox) -> Option<f64>,
    visit: &mut dyn FnMut(LeafInstance<'_>) -> ControlFlow<()>,
) {
    let limit = &Cell::new(0.0);
    let context = query.context(HitLimit::All);
    context.traverse_shape(&mut ByDistance { distance, limit }, |_, instance| {
        visit(instance)
    });
}

fn world_aabb(instance: &LeafInstance<'_>) -> Option<BoundingBox> {
    let bounds = instance.node.geometry_box()?;
    Some(transform_outlier_aabb(&bounds, instance.world_matrix))
}

/// Returns the distance between two AABBs, less the gap that can count as touching inside them.
#[inline]
fn aabb_distance(a: &BoundingBox, b: &BoundingBox) -> f64 {
    let [a_size, b_size] = [a.magnitudes().max(), b.magnitudes().max()];
    let magnitude = a_size
        .max(b_size)
        .min(MAX_UNCLIPPED_RATIO * a_size.min(b_size));
    let gaps = aabb_gaps(a, b);
    let norm = gaps.norm();
    let distance = if norm.is_finite() { norm } else { gaps.max() };
    (distance * (1.0 - TRANSFORM_PADDING) - magnitude * TRANSFORM_PADDING).max(0.0)
}

/// An intersector that only culls AABBs, by a distance.
struct ByDistance<'a, F> {
    distance: F,
    limit: &'a Cell<f64>,
}

impl<F: Fn(&BoundingBox) -> Option<f64>> Intersector for ByDistance<'_, F> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        (self.distance)(bounds)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Prune
    }

    fn cutoff(&self) -> f64 {
        self.limit.get()
    }
}
