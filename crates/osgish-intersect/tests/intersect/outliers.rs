//! Tests that an outlier, such as a vertex or an instance at 1e30, does not disturb other results.
//!
//! This file has the shared checks, which compare every kind of query with brute force.

mod instances;
mod vertices;

use std::cell::Cell;
use std::collections::BTreeSet;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::{
    Point, intersect_line, point_triangle_distance, segment_triangle_distance,
};
use crate::{checked_hits, random_vector};

/// The largest difference allowed between a query's result and that of brute force.
const TOLERANCE: f64 = 1e-6;

/// A world-space triangle for brute force to test. It is one of the scene's triangles, or a piece
/// of one. A triangle with an outlier vertex is cut short, because that vertex would ruin the
/// precision of brute force.
struct ReferenceTriangle {
    /// The index of the scene's triangle within its drawable.
    primitive: usize,
    vertices: [Point; 3],
}

impl ReferenceTriangle {
    fn distance(&self, point: Point) -> f64 {
        point_triangle_distance(point, self.vertices)
    }
}

/// A hit that brute force found.
#[derive(Debug)]
struct ReferenceHit {
    primitive: usize,
    ratio: f64,
}

/// Runs every kind of query at a random point near `center`, and checks it against `triangles`.
fn check_against_brute_force(
    scene: &Scene,
    triangles: &[ReferenceTriangle],
    center: Point,
    rng: &mut Rng,
) {
    let query = Query::new(scene);
    let point = center + random_vector(rng) * 6.0;
    let direction = random_vector(rng) * 6.0;
    check_segment(scene, triangles, LineSegment::new(point, point + direction));
    check_rays(&query, triangles, point, direction.normalize());
    check_proximity(&query, triangles, point, direction);
    check_selection_and_cut(&query, triangles, point, direction);
}

/// Returns a ray's hits on the triangles, nearest first.
fn reference_hits(
    triangles: &[ReferenceTriangle],
    start: Point,
    direction: Vector3<f64>,
) -> Vec<ReferenceHit> {
    let mut hits = Vec::new();
    for triangle in triangles {
        if let Some(ratio) = intersect_line(triangle.vertices, start, direction)
            && ratio >= 0.0
        {
            let primitive = triangle.primitive;
            hits.push(ReferenceHit { primitive, ratio });
        }
    }
    hits.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    hits
}

/// Asserts that two hit lists agree, ignoring the hits beyond `max_ratio`. Hits that tie may be in
/// either order.
#[track_caller]
fn assert_same_hits(actual: &[Hit], expected: &[ReferenceHit], limit: HitLimit, max_ratio: f64) {
    let actual: Vec<&Hit> = actual
        .iter()
        .filter(|hit| hit.ratio() <= max_ratio)
        .collect();
    let mut expected_count = expected.iter().filter(|hit| hit.ratio <= max_ratio).count();
    if limit == HitLimit::Nearest {
        expected_count = expected_count.min(1);
    }
    assert_eq!(
        actual.len(),
        expected_count,
        "{actual:?} is not {expected:?}"
    );

    for (hit, same_rank) in actual.iter().zip(expected) {
        let has_same_ratio = |other: &ReferenceHit| (hit.ratio() - other.ratio).abs() < TOLERANCE;
        let is_same =
            |other: &ReferenceHit| other.primitive == hit.primitive() && has_same_ratio(other);
        assert!(has_same_ratio(same_rank), "{actual:?} is not {expected:?}");
        assert!(
            expected.iter().any(is_same),
            "{hit:?} is not in {expected:?}"
        );
    }
}

/// Checks a segment's hits, both singly and in batches.
fn check_segment(scene: &Scene, triangles: &[ReferenceTriangle], segment: LineSegment) {
    let hits = checked_hits(scene, segment);
    let expected = reference_hits(triangles, segment.start, segment.end - segment.start);
    assert_same_hits(&hits, &expected, HitLimit::All, 1.0);

    // These batches are long enough to use both batch algorithms: packets of 16 rays, and
    // interleaved traversal of at least 32 rays.
    let query = Query::new(scene);
    let all = query.batch(&[segment; 56], HitLimit::All);
    assert!(all.iter().all(|list| list == hits));
    let nearest = query.batch(&[segment; 56], HitLimit::Nearest);
    assert!(
        nearest
            .iter()
            .all(|list| list == &hits[..hits.len().min(1)])
    );
    let any_hit = query.any_hit(segment);
    let any = query.batch(&[segment; 40], HitLimit::Any);
    assert!(any.iter().all(|list| list.first() == any_hit.as_ref()));
}

/// Checks `ray_hits`, `ground_below` and the terrain's `heights`.
fn check_rays(
    query: &Query<'_>,
    triangles: &[ReferenceTriangle],
    start: Point,
    unit_direction: Vector3<f64>,
) {
    // The reference triangles leave out distant geometry, so only nearby hits are compared.
    const MAX_DISTANCE: f64 = 50.0;

    let hits = query.ray_hits(start, unit_direction, HitLimit::All);
    let expected = reference_hits(triangles, start, unit_direction);
    assert_same_hits(&hits, &expected, HitLimit::All, MAX_DISTANCE);

    let ground = query.ground_below(start);
    let below = reference_hits(triangles, start, -Vector3::z());
    assert_same_hits(ground.as_slice(), &below, HitLimit::Nearest, MAX_DISTANCE);

    if let Some(expected) = below.first().filter(|hit| hit.ratio < MAX_DISTANCE) {
        let results = query.terrain().heights(&[start.into()]);
        let surface = results[0].surface().expect("brute force found ground");
        assert!((surface.distance() - expected.ratio).abs() < TOLERANCE);
    }
}

/// Checks `closest_point`, `overlaps`, `deepest_overlap` and `sweep`.
fn check_proximity(
    query: &Query<'_>,
    triangles: &[ReferenceTriangle],
    point: Point,
    motion: Vector3<f64>,
) {
    let distance_to_scene = |point: Point| {
        let distances = triangles.iter().map(|triangle| triangle.distance(point));
        distances.fold(f64::INFINITY, f64::min)
    };

    // Check the closest point.
    let distance = distance_to_scene(point);
    let closest = query.closest_point(point, f64::INFINITY).unwrap();
    assert!(
        (closest.distance() - distance).abs() < TOLERANCE,
        "{closest:?} is not at {distance}"
    );
    assert!(distance_to_scene(closest.hit().world_point()) < TOLERANCE);
    assert_eq!(query.closest_point(point, 0.99 * distance), None);

    // Check the overlaps of a sphere that reaches 30% past the closest point.
    let sphere = Capsule::sphere(point, 1.3 * distance);
    let overlapped: BTreeSet<usize> = query
        .overlaps(sphere)
        .iter()
        .map(|touch| touch.hit().primitive())
        .collect();
    let expected: BTreeSet<usize> = triangles
        .iter()
        .filter(|triangle| triangle.distance(point) <= sphere.radius)
        .map(|triangle| triangle.primitive)
        .collect();
    assert_eq!(overlapped, expected);
    let deepest = query.deepest_overlap(sphere).unwrap();
    assert!((deepest.distance() + 0.3 * distance).abs() < TOLERANCE);

    // Check that a sweep stops only at a contact, and penetrates no triangle on its way.
    let radius = 0.5 * distance;
    let touch = query.sweep(Capsule::sphere(point, radius), motion);
    let end = point + motion * touch.as_ref().map_or(1.0, |touch| touch.hit().ratio());
    if let Some(touch) = touch {
        assert!(
            (distance_to_scene(end) - radius).abs() < TOLERANCE,
            "{touch:?}"
        );
    }
    for triangle in triangles {
        if triangle.distance(point) < (end - point).norm() + radius {
            let path_distance = segment_triangle_distance([point, end], triangle.vertices);
            assert!(path_distance > radius - TOLERANCE);
        }
    }
}

/// Checks `select` and `cut`, within an AABB that is centred on `point`.
fn check_selection_and_cut(
    query: &Query<'_>,
    triangles: &[ReferenceTriangle],
    point: Point,
    direction: Vector3<f64>,
) {
    let triangles_at = |point: Point| {
        let contains_point =
            move |triangle: &&ReferenceTriangle| triangle.distance(point) < TOLERANCE;
        triangles.iter().filter(contains_point)
    };
    let bounds = BoundingBox::around([point - direction.abs(), point + direction.abs()]).unwrap();
    let polytope = Polytope::from_box(&bounds);

    // Each selected polygon lies on its own triangle.
    let selections = query.select(&polytope, &[PrimitiveKind::Triangle]);
    for selection in &selections {
        let primitive = selection.hit().primitive();
        for &corner in selection.corners() {
            let is_on_triangle =
                triangles_at(corner).any(|triangle| triangle.primitive == primitive);
            assert!(is_on_triangle, "{selection:?}");
        }
    }

    // Any triangle that a segment hits inside the AABB is selected.
    let hits = reference_hits(triangles, point, direction);
    for hit in hits.iter().filter(|hit| hit.ratio < 1.0) {
        let mut selected = selections.iter().map(Selection::hit);
        assert!(selected.any(|selected| selected.primitive() == hit.primitive));
    }

    // Each point of a cut lies on some triangle.
    for polyline in query.cut(Plane::new(point, direction).unwrap(), &polytope) {
        for &point in polyline.points() {
            assert!(triangles_at(point).next().is_some(), "{polyline:?}");
        }
    }
}

/// An intersector whose shape is a small cube. It counts the AABBs and primitives that it is given,
/// to show how well the BVHs cull.
struct CountingIntersector {
    cube: BoundingBox,
    aabb_tests: Cell<usize>,
    primitive_tests: usize,
}

impl CountingIntersector {
    /// Queries the scene with a cube at `center`, and returns the intersector with its counts.
    fn run(scene: &Scene, center: Point) -> Self {
        let half_size = Vector3::repeat(0.6);
        let mut intersector = Self {
            cube: BoundingBox::around([center - half_size, center + half_size]).unwrap(),
            aabb_tests: Cell::new(0),
            primitive_tests: 0,
        };
        Query::new(scene).intersect(&mut intersector);
        intersector
    }
}

impl Intersector for CountingIntersector {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.aabb_tests.set(self.aabb_tests.get() + 1);
        self.cube.intersects(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        self.primitive_tests += 1;
        Flow::Continue
    }

    fn kinds(&self) -> &[PrimitiveKind] {
        PrimitiveKind::ALL
    }
}
