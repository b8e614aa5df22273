//! Stray vertices and runaway instances of every magnitude, against brute force.

mod instances;
mod vertices;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::{Point, line_to_triangle, pierces, point_to_triangle};
use crate::{hits, jitter};

/// The distance that an answer may differ by from that of brute force.
const TOLERANCE: f64 = 1e-6;

/// A triangle or a part of one, in the world, with its index in its drawable.
type Part = (usize, [Point; 3]);

/// Asks every kind of question near `center`, and compares the answers with a scan of `parts`.
fn check_against_brute_force(scene: &Scene, parts: &[Part], center: Point, random: &mut Rng) {
    let query = Query::new(scene);
    let point = center + jitter(random) * 6.0;
    let way = jitter(random) * 6.0;
    check_segments(scene, parts, LineSegment::new(point, point + way));
    check_rays(&query, parts, point, way.normalize());
    check_bodies(&query, parts, point, way);
    check_regions(&query, parts, point, way);
}

/// Returns each part that a ray meets, and where, by rising distance.
fn crossings(parts: &[Part], start: Point, way: Vector3<f64>) -> Vec<(usize, f64)> {
    let mut found: Vec<_> = parts
        .iter()
        .filter_map(|&(index, corners)| Some((index, pierces(corners, start, way)?.z)))
        .filter(|&(_, ratio)| ratio >= 0.0)
        .collect();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found
}

/// Compares the hits up to a ratio. Those that tie may come in either order.
#[track_caller]
fn assert_same_hits(found: &[Hit], expected: &[(usize, f64)], limit: HitLimit, max_ratio: f64) {
    let found: Vec<_> = found
        .iter()
        .map(|hit| (hit.primitive(), hit.ratio()))
        .filter(|&(_, ratio)| ratio <= max_ratio)
        .collect();
    let mut count = expected.iter().filter(|hit| hit.1 <= max_ratio).count();
    if limit == HitLimit::Nearest {
        count = count.min(1);
    }
    let is_near = |a: f64, b: f64| (a - b).abs() < TOLERANCE;
    let is_expected = |a: &(usize, f64)| expected.iter().any(|b| a.0 == b.0 && is_near(a.1, b.1));
    let is_same = found.len() == count
        && found.iter().all(is_expected)
        && found.iter().zip(expected).all(|(a, b)| is_near(a.1, b.1));
    assert!(is_same, "{found:?} is not {expected:?}");
}

fn check_segments(scene: &Scene, parts: &[Part], segment: LineSegment) {
    let found = hits(scene, segment);
    let expected = crossings(parts, segment.start, segment.end - segment.start);
    assert_same_hits(&found, &expected, HitLimit::All, 1.0);
    // Sixteen make a packet, and the rest are interleaved once they stray apart.
    for limit in [HitLimit::All, HitLimit::Nearest] {
        let count = if limit == HitLimit::All {
            found.len()
        } else {
            found.len().min(1)
        };
        let batch = Query::new(scene).batch(&[segment; 56], limit);
        assert!(batch.iter().all(|hits| hits == &found[..count]));
    }
    let any = Query::new(scene).any_hit(segment);
    let batch = Query::new(scene).batch(&[segment; 40], HitLimit::Any);
    assert!(batch.iter().all(|hits| hits.first() == any.as_ref()));
}

fn check_rays(query: &Query<'_>, parts: &[Part], start: Point, unit: Vector3<f64>) {
    const MAX_DISTANCE: f64 = 50.0;
    let found = query.ray_hits(start, unit, HitLimit::All);
    assert_same_hits(
        &found,
        &crossings(parts, start, unit),
        HitLimit::All,
        MAX_DISTANCE,
    );

    let below = crossings(parts, start, -Vector3::z());
    assert_same_hits(
        query.ground_below(start).as_slice(),
        &below,
        HitLimit::Nearest,
        MAX_DISTANCE,
    );
    if let Some(&(_, depth)) = below.first().filter(|hit| hit.1 < MAX_DISTANCE) {
        let answers = query.terrain().heights(&[start.into()]);
        let ground = answers[0].surface().expect("there is ground");
        assert!((ground.distance() - depth).abs() < TOLERANCE);
    }
}

fn check_bodies(query: &Query<'_>, parts: &[Part], point: Point, way: Vector3<f64>) {
    let distance_to = |point: Point| {
        let distances = parts.iter().map(|part| point_to_triangle(point, part.1));
        distances.fold(f64::INFINITY, f64::min)
    };
    let distance = distance_to(point);
    let nearest = query.closest_point(point, f64::INFINITY).unwrap();
    assert!(
        (nearest.distance() - distance).abs() < TOLERANCE,
        "{nearest:?} is not at {distance}"
    );
    assert!(distance_to(nearest.hit().world_point()) < TOLERANCE);
    assert_eq!(query.closest_point(point, 0.99 * distance), None);

    let ball = Capsule::sphere(point, 1.3 * distance);
    let mut touched: Vec<_> = query
        .overlaps(ball)
        .iter()
        .map(|touch| touch.hit().primitive())
        .collect();
    let mut expected: Vec<_> = parts
        .iter()
        .filter(|part| point_to_triangle(point, part.1) <= ball.radius)
        .map(|part| part.0)
        .collect();
    for list in [&mut touched, &mut expected] {
        list.sort_unstable();
        list.dedup();
    }
    assert_eq!(touched, expected);
    let deepest = query.deepest_overlap(ball).unwrap();
    assert!((deepest.distance() + 0.3 * distance).abs() < TOLERANCE);

    // A sweep ends in touch with something, and has been clear of everything until then.
    let radius = 0.5 * distance;
    let touch = query.sweep(Capsule::sphere(point, radius), way);
    let end = point + way * touch.as_ref().map_or(1.0, |touch| touch.hit().ratio());
    assert!(
        touch.is_none() || (distance_to(end) - radius).abs() < TOLERANCE,
        "{touch:?}"
    );
    for (_, corners) in parts {
        if point_to_triangle(point, *corners) < (end - point).norm() + radius {
            assert!(line_to_triangle([point, end], *corners) > radius - TOLERANCE);
        }
    }
}

fn check_regions(query: &Query<'_>, parts: &[Part], point: Point, way: Vector3<f64>) {
    let is_on_triangle = |point: Point, index: Option<usize>| {
        let mut own = parts
            .iter()
            .filter(|part| index.is_none_or(|index| index == part.0));
        own.any(|part| point_to_triangle(point, part.1) < TOLERANCE)
    };
    let bounds = BoundingBox::around([point - way.abs(), point + way.abs()]).unwrap();
    let region = Polytope::from_box(&bounds);
    let selected = query.select(&region, &[PrimitiveKind::Triangle]);
    for selection in &selected {
        let index = Some(selection.hit().primitive());
        assert!(
            selection
                .corners()
                .iter()
                .all(|&corner| is_on_triangle(corner, index)),
            "{selection:?}"
        );
    }
    for (index, _) in crossings(parts, point, way)
        .into_iter()
        .filter(|hit| hit.1 < 1.0)
    {
        assert!(
            selected
                .iter()
                .any(|selection| selection.hit().primitive() == index)
        );
    }
    for line in query.cut(Plane::new(point, way).unwrap(), &region) {
        assert!(
            line.points()
                .iter()
                .all(|&point| is_on_triangle(point, None)),
            "{line:?}"
        );
    }
}

/// Counts the boxes and the primitives that a small cube is shown.
struct Counter {
    cube: BoundingBox,
    boxes: std::cell::Cell<usize>,
    primitives: usize,
}

impl Counter {
    fn count(scene: &Scene, center: Point) -> Self {
        let half_size = Vector3::repeat(0.6);
        let mut counter = Self {
            cube: BoundingBox::around([center - half_size, center + half_size]).unwrap(),
            boxes: 0.into(),
            primitives: 0,
        };
        Query::new(scene).intersect(&mut counter);
        counter
    }
}

impl Intersector for Counter {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.boxes.set(self.boxes.get() + 1);
        self.cube.intersects(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        self.primitives += 1;
        Flow::Continue
    }

    fn kinds(&self) -> &[PrimitiveKind] {
        PrimitiveKind::ALL
    }
}
