//! Finds the pairs of triangles, one from each of two instances, that are near each other.
//!
//! 1. [`BvhPair::traverse`] descends both BVHs together.
//! 2. [`leaves`] rejects most pairs of two leaves' triangles, eight pairs at a time.
//! 3. [`SeparationTest`] measures each remaining pair in world space. It alone decides the results.
//!
//! An outlier triangle, or one that is far larger than the part of the other mesh that it meets,
//! searches that mesh on its own with a [`ProximitySearch`]. A search that takes long looks for
//! [`SeparatingPlanes`].
//!
//! Arrays of two are indexed by *side*: 0 for the first instance and 1 for the second.

mod leaves;
mod planes;
mod proximity;

use fearless_simd::{Level, Simd};
use nalgebra::{Point3, Vector3};
use osgish_core::PrimitiveKind;
use osgish_core::internal::{TRANSFORM_PADDING, linear_part};

use super::{Blas, ShapeQuery, TriangleLeaf};
use crate::bvh::{BvhPair, ChildRef, Subtree, transform_outlier_aabb};
use crate::intersector::Candidate;
use crate::simd::{call_outlined, dispatch};
use crate::triangle::separation::{Separation, SeparationTest};
use planes::SeparatingPlanes;
use proximity::ProximitySearch;

/// The number of steps after which a search first looks for separating planes. A *step* is a test
/// of two leaves or two triangles. Shorter searches visit every tie.
const MIN_STEPS_BEFORE_PLANES: usize = 4096;

/// The number of vertices that can be projected in about the time of one step.
const VERTICES_PER_STEP: usize = 32;

/// A function that receives two triangles and returns the new limit on the distance. A negative
/// limit ends the search.
pub(crate) type PairVisitor<'a> = dyn FnMut([&Candidate<'_>; 2], Separation) -> f64 + 'a;

struct PairSearch<'a, 'v> {
    instances: [&'a ShapeQuery<'a>; 2],
    blases: [&'a Blas; 2],
    /// For each instance, the size of the terms that place its inliers in world space.
    magnitudes: [f64; 2],
    test: SeparationTest,
    /// A distance that covers the test's tolerance and the rounding error of the culling.
    padding: f64,
    limit: f64,
    visit: &'a mut PairVisitor<'v>,
    /// Two estimates of the direction across the last gap that was visited.
    gap_directions: Option<[Vector3<f64>; 2]>,
    steps: usize,
    steps_before_planes: usize,
    /// Whether separating planes have shown that no pair is nearer than the limit.
    is_optimal: bool,
}

impl ShapeQuery<'_> {
    /// Visits each pair of a triangle of this instance and one of `other` that are at most `limit`
    /// apart. Returns the last limit.
    ///
    /// Once a pair that does not touch has been visited, pairs that are within rounding error of
    /// the limit may be skipped.
    pub(crate) fn find_pairs(
        &self,
        other: &ShapeQuery<'_>,
        limit: f64,
        visit: &mut PairVisitor<'_>,
    ) -> f64 {
        let instances = [self, other];
        let blases = instances.map(|instance| &**Blas::get_or_build(instance.geometry));
        let terms: [Vector3<f64>; 2] = [0, 1].map(|side| {
            let matrix = instances[side].to_world.abs();
            linear_part(&matrix) * blases[side].inlier_magnitudes() + matrix.column(3).xyz()
        });
        let vertex_count = self.geometry.vertices().len() + other.geometry.vertices().len();
        let mut search = PairSearch {
            instances,
            blases,
            magnitudes: terms.map(|terms| terms.max()),
            test: SeparationTest::new(terms),
            padding: TRANSFORM_PADDING * (terms[0] + terms[1]).sum(),
            limit,
            visit,
            gap_directions: None,
            steps: 0,
            steps_before_planes: MIN_STEPS_BEFORE_PLANES.max(vertex_count / VERTICES_PER_STEP),
            is_optimal: false,
        };
        search.search_inliers();
        for (side, blas) in blases.iter().enumerate() {
            if blas.has_outliers() && search.max_distance() >= 0.0 {
                search.search_outliers(side);
            }
        }
        search.limit
    }
}

impl<'a> PairSearch<'a, '_> {
    /// Returns the distance beyond which a lower bound can be culled, which is negative once the
    /// search has ended.
    #[inline(always)]
    fn max_distance(&self) -> f64 {
        if self.limit < 0.0 || self.is_optimal {
            f64::NEG_INFINITY
        } else {
            self.limit + self.padding
        }
    }

    fn search_inliers(&mut self) {
        let [Some(first), Some(second)] = self.blases.map(|blas| {
            let bounds = blas.inliers.aabb.filter(|_| blas.has_inliers())?;
            Some(Subtree::new(blas.bvh().root, &blas.space, &bounds))
        }) else {
            return;
        };
        let bvhs = self.blases.map(Blas::bvh);
        let mut placement = BvhPair::new(
            self.blases.map(|blas| &blas.space),
            self.instances.map(|instance| instance.to_world),
        );
        dispatch!(Level::new(), simd => placement.traverse(
            simd,
            &bvhs,
            [first, second],
            self.max_distance(),
            #[inline(always)]
            |placement, pair| {
                match pair.map(|subtree| subtree.root.is_node()) {
                    [false, false] => call_outlined(
                        simd,
                        #[inline(always)]
                        || self.search_leaves(simd, placement, pair),
                    ),
                    [false, true] => self.search_with_leaf(0, pair),
                    _ => self.search_with_leaf(1, pair),
                }
                self.steps += 1;
                if self.steps > self.steps_before_planes {
                    self.look_for_planes(placement, pair);
                }
                self.max_distance()
            },
        ));
    }

    #[cold]
    fn look_for_planes(&mut self, placement: &mut BvhPair, pair: &[Subtree; 2]) {
        self.steps_before_planes = 2 * self.steps;
        if self.limit <= 0.0 {
            return;
        }
        // If no pair is within the limit so far, try the normal of a triangle that is being tested.
        let directions = self.gap_directions.or_else(|| {
            let side = usize::from(pair[0].root.is_node());
            let leaf = self.leaf(side, pair);
            let lane = leaf.used_lanes().next()?;
            let triangle = self.instances[side].triangle(self.blases[side], leaf, lane);
            let normal = triangle.geometric_normal();
            Some([normal, -normal])
        });
        let directions = directions.into_iter().flatten();
        let candidates =
            directions.filter_map(|along| SeparatingPlanes::new(self.instances, along));
        if let Some(planes) = candidates.max_by(|a, b| a.width.total_cmp(&b.width)) {
            self.is_optimal =
                self.gap_directions.is_some() && planes.width + self.padding >= self.limit;
            placement.set_min_gap(*planes.normal, planes.width);
        }
    }

    #[inline(always)]
    fn search_leaves<S: Simd>(&mut self, simd: S, placement: &BvhPair, pair: &[Subtree; 2]) {
        let [first, second] = [self.leaf(0, pair), self.leaf(1, pair)];
        let vertex_error = placement.rounding_error(pair);
        let [to_frame, other_to_frame] = placement.common_frame();
        leaves::for_each_near_pair(
            [
                first.corners_in(simd, to_frame),
                second.corners_in(simd, other_to_frame),
            ],
            other_to_frame.point(pair[1].center) - to_frame.point(pair[0].center),
            self.max_distance() + vertex_error,
            #[inline(always)]
            |lane, other_lane| {
                self.test_lanes([(first, lane), (second, other_lane)]);
                (self.limit >= 0.0).then(|| self.max_distance() + vertex_error)
            },
        );
    }

    #[inline(never)]
    fn test_lanes(&mut self, [(first, lane), (second, other_lane)]: [(&TriangleLeaf, usize); 2]) {
        let triangle = self.instances[0].triangle(self.blases[0], first, lane);
        let other = self.instances[1].triangle(self.blases[1], second, other_lane);
        self.test_pair(0, &triangle, &other);
    }

    /// Searches a node of the other side with each triangle of one side's leaf.
    #[inline(never)]
    fn search_with_leaf(&mut self, side: usize, pair: &[Subtree; 2]) {
        let leaf = self.leaf(side, pair);
        for lane in leaf.used_lanes() {
            let triangle = self.instances[side].triangle(self.blases[side], leaf, lane);
            self.search_with_triangle(side, &triangle, &triangle.corners, pair[1 - side].root);
        }
    }

    /// Searches the inliers below `root` with one side's triangle. The part of the triangle that
    /// can be near them lies within the convex hull of `hull`.
    fn search_with_triangle(
        &mut self,
        side: usize,
        triangle: &Candidate<'_>,
        hull: &[Point3<f64>],
        root: ChildRef,
    ) {
        let (instance, blas) = (self.instances[1 - side], self.blases[1 - side]);
        let max_distance = self.max_distance();
        let mut visit = |other: &Candidate<'_>| self.test_pair(side, triangle, other);
        if let Some(mut search) =
            ProximitySearch::from_triangle(triangle, hull, max_distance, &mut visit)
        {
            _ = instance.test_inliers(blas, root, &mut search);
        }
    }

    /// Searches the other side with each of one side's outliers that is near it.
    #[cold]
    fn search_outliers(&mut self, side: usize) {
        let (instance, blas) = (self.instances[side], self.blases[side]);
        let (other, other_blas) = (self.instances[1 - side], self.blases[1 - side]);
        let Some(other_bounds) = other.geometry.bounding_box() else {
            return;
        };
        let max_distance = self.max_distance();
        let mut visit = |triangle: &Candidate<'_>| {
            let near_part =
                proximity::clipped_hull(triangle, self.magnitudes[1 - side] + self.max_distance());
            self.search_with_triangle(side, triangle, &near_part, other_blas.bvh().root);

            // The first side tests the pairs of two outliers.
            let max_distance = self.max_distance();
            let mut visit = |other: &Candidate<'_>| self.test_pair(side, triangle, other);
            if side == 0
                && let Some(mut search) = ProximitySearch::from_triangle(
                    triangle,
                    &triangle.corners,
                    max_distance,
                    &mut visit,
                )
            {
                _ = other.test_outliers(&mut search, PrimitiveKind::Triangle, &other_blas.outliers);
            }
            self.max_distance()
        };
        let other_bounds = transform_outlier_aabb(&other_bounds, other.to_world);
        let mut search = ProximitySearch::from_aabb(other_bounds, max_distance, &mut visit);
        _ = instance.test_outliers(&mut search, PrimitiveKind::Triangle, &blas.outliers);
    }

    /// Tests one side's triangle against a triangle of the other side. Returns the new maximum.
    fn test_pair(&mut self, side: usize, triangle: &Candidate<'_>, other: &Candidate<'_>) -> f64 {
        let pair @ [first, second] = match side {
            0 => [triangle, other],
            _ => [other, triangle],
        };
        if let Some(separation) = self.test.run(&first.corners, &second.corners, self.limit) {
            self.limit = (self.visit)(pair, separation);
            if separation.distance > 0.0 {
                // A short gap has an imprecise direction, which a face's normal may improve on.
                let gap = separation.points[1] - separation.points[0];
                let normal = first.geometric_normal();
                self.gap_directions = Some([gap, normal * normal.dot(&gap).signum()]);
            }
        }
        self.steps += 1;
        self.max_distance()
    }

    #[inline(always)]
    fn leaf(&self, side: usize, pair: &[Subtree; 2]) -> &'a TriangleLeaf {
        &self.blases[side].bvh().leaves[pair[side].root.index()]
    }
}
