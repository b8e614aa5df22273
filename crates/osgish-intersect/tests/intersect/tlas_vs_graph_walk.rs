//! A randomised test that compares two ways to run a query: through the TLAS, and by walking the
//! scene graph. Their results must match bit for bit.
//!
//! The test builds random graphs from many kinds of node, and repeats the comparison as it edits
//! each graph at random. The edits include callbacks, poses and moved vertices. Both routes share
//! each geometry's BVH, so queries are also compared with a scan of every triangle.

mod assemblies;
mod motion;
mod rotated;
mod scenes;
mod subgraphs;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::{assert_near, intersect_line, point_triangle_distance};
use crate::{UnculledWalk, random_vector};
use scenes::{
    add_crowd, insert_ballast, integer_vector, random_edit, random_mask, random_scene,
    random_segment, scatter_crowd,
};

#[test]
fn the_tlas_matches_a_graph_walk_through_random_edits() {
    let mut coverage = Coverage::default();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (mut scene, mut nodes) = random_scene(rng);
        if seed % 2 == 1 {
            let ballast = insert_ballast(&mut scene);
            for &id in &nodes {
                if scene.node(id).unwrap().transform().is_some() && rng.bool() {
                    scene.link(id, ballast).unwrap();
                }
            }
        }

        let crowd = match seed % 25 {
            0 => add_crowd(&mut scene, rng),
            _ => Vec::new(),
        };

        for round in 0..40 {
            compare_segment_hits(&scene, rng, seed, &mut coverage);
            compare_all_triangles(&scene, rng, seed);
            compare_with_brute_force(&scene, rng, seed, &mut coverage);
            compare_unloaded(&scene, &mut rng.clone(), seed, &mut coverage);

            scatter_crowd(&mut scene, &crowd, 5.0 * 1.2_f64.powi(round), rng);
            let edit_limit = [4, 4, 4, 40][rng.usize(..4)];
            for _ in 0..rng.u8(..edit_limit) {
                // Many random edits are invalid. A rejected edit must also leave the TLAS correct.
                _ = random_edit(&mut scene, &mut nodes, rng);
            }
        }
    }
    assert!(coverage.hits > 100_000, "{coverage:?}");
    assert!(coverage.brute_force_hits > 10_000, "{coverage:?}");
    assert!(coverage.posed_hits > 500, "{coverage:?}");
    assert!(coverage.ties > 1000, "{coverage:?}");
    assert!(coverage.unloaded > 1000, "{coverage:?}");
}

/// Counts of the results that were compared, which show that the random scenes are not trivial.
#[derive(Debug, Default)]
struct Coverage {
    hits: usize,
    brute_force_hits: usize,
    /// The number of `brute_force_hits` that are on skinned or morphed meshes.
    posed_hits: usize,
    /// The number of pairs of consecutive hits that have the same ratio (position along the
    /// segment) but are on different instances.
    ties: usize,
    /// The number of external nodes whose files are not loaded.
    unloaded: usize,
}

/// A visitor that walks the graph, and skips the subgraphs that its intersect visitor culls.
///
/// A user who wraps an intersect visitor would write this.
struct CulledWalk(IntersectVisitor);

impl Visitor for CulledWalk {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0)
    }
}

/// Asserts that three methods give the same hits: the TLAS, a graph walk that culls by bounds, and
/// a graph walk that does not.
fn compare_segment_hits(scene: &Scene, rng: &mut Rng, seed: u64, coverage: &mut Coverage) {
    // Set up three visitors with the same options and segments.
    let limits = [
        HitLimit::All,
        HitLimit::All,
        HitLimit::Nearest,
        HitLimit::Any,
    ];
    let limit = limits[rng.usize(..4)];
    let lod_selection = [LodSelection::HighestDetail, LodSelection::FromEye][rng.usize(..2)];
    let mut tlas_visitor = IntersectVisitor::new()
        .with_mask(random_mask(rng))
        .with_limit(limit)
        .with_lod_selection(lod_selection);
    // With 70 segments the visitor uses batched traversal, and with 4 it casts each one singly.
    let segment_count = if rng.u8(..16) == 0 { 70 } else { 4 };
    let ids: Vec<SegmentId> = (0..segment_count)
        .map(|_| tlas_visitor.add_segment(random_segment(rng)))
        .collect();
    let mut unculled_walk = UnculledWalk(tlas_visitor.clone());
    let mut culled_walk = CulledWalk(tlas_visitor.clone());

    // A second traversal adds to the hit lists of the first.
    for _ in 0..rng.usize(1..=2) {
        scene.accept(&mut tlas_visitor);
        scene.accept(&mut unculled_walk);
        scene.accept(&mut culled_walk);
    }

    for id in ids {
        let expected = unculled_walk.0.hits(id);
        for actual in [tlas_visitor.hits(id), culled_walk.0.hits(id)] {
            assert_eq!(actual.len(), expected.len(), "seed {seed}");
            // An any-hit query may return a different hit in each traversal order.
            if limit != HitLimit::Any {
                assert_eq!(actual, expected, "seed {seed}");
            }
        }

        let paths: Vec<NodePath> = expected
            .iter()
            .map(|hit| hit.path(scene).unwrap())
            .collect();
        let is_tie =
            |&i: &usize| expected[i - 1].ratio() == expected[i].ratio() && paths[i - 1] != paths[i];
        coverage.hits += expected.len();
        coverage.ties += (1..expected.len()).filter(is_tie).count();
    }
}

/// Asserts that a segment's hits and a closest point agree with a scan of every triangle.
fn compare_with_brute_force(scene: &Scene, rng: &mut Rng, seed: u64, coverage: &mut Coverage) {
    let start = Point3::from(random_vector(rng) * 6.0);
    let direction = (random_vector(rng) - start.coords) * 2.0;
    // A billboard can turn a triangle so that it passes through the eye.
    let eye = Point3::from(random_vector(rng) * 6.0);
    let query = Query::new(scene).with_eye(eye);
    let hits = query.all_hits(LineSegment::new(start, start + direction));
    let closest = query.closest_point(start, 1e3);

    let mut ratios = Vec::new();
    let mut distance = f64::INFINITY;
    scene.visit(Traversal::default().with_eye(eye), |visit| {
        let matrix = visit.matrix();
        // Nothing below a singular matrix can be hit.
        if let NodeKind::Drawable(drawable) = visit.node().kind()
            && matrix.determinant().abs() > 1e-9
        {
            let geometry = drawable.geometry();
            let is_posed = drawable.skin().is_some() || drawable.morph().is_some();
            for indices in geometry.triangles() {
                let [a, b, c] = indices.map(|index| geometry.vertex(index).unwrap());
                if (b - a).cross(&(c - a)) == Vector3::zeros() {
                    continue;
                }
                let corners = [a, b, c].map(|corner| matrix.transform_point(&corner));
                distance = distance.min(point_triangle_distance(start, corners));
                let ratio = intersect_line(corners, start, direction);
                if let Some(ratio) = ratio.filter(|ratio| (0.0..=1.0).contains(ratio)) {
                    ratios.push(ratio);
                    coverage.posed_hits += usize::from(is_posed);
                }
            }
        }
        Flow::Continue
    });

    ratios.sort_by(f64::total_cmp);
    assert_eq!(hits.len(), ratios.len(), "seed {seed}");
    for (hit, &ratio) in hits.iter().zip(&ratios) {
        assert_near(hit.ratio(), ratio);
    }
    assert_eq!(closest.is_some(), distance <= 1e3, "seed {seed}");
    if let Some(closest) = closest {
        assert_near(closest.distance(), distance);
    }
    coverage.brute_force_hits += hits.len();
}

/// Asserts that selecting with an unbounded polytope finds the same triangles that a graph walk
/// visits.
fn compare_all_triangles(scene: &Scene, rng: &mut Rng, seed: u64) {
    let mask = random_mask(rng);
    let eye = Point3::from(integer_vector(rng, 5));
    let mut statistics = Statistics::new(traversal_from_eye(mask, eye));
    scene.accept(&mut statistics);

    let query = Query::new(scene)
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye);
    let selections = query.select(&Polytope::default(), &[PrimitiveKind::Triangle]);

    assert_eq!(
        selections.len() as u64,
        statistics.triangles(),
        "seed {seed}"
    );
    let bounds = BoundingBox::around(selections.iter().flat_map(Selection::corners).copied());
    assert_eq!(bounds, statistics.triangle_bounds(), "seed {seed}");
}

/// Asserts that a query and a graph walk find the same external nodes whose files are not loaded.
///
/// These nodes have no bounds, so a query must report all of them for any segment.
fn compare_unloaded(scene: &Scene, rng: &mut Rng, seed: u64, coverage: &mut Coverage) {
    let mask = random_mask(rng);
    let eye = Point3::from(integer_vector(rng, 5));
    let expected: Vec<NodeId> = scene
        .root_node()
        .instances(traversal_from_eye(mask, eye))
        .filter(|(node, _)| node.is_unloaded())
        .map(|(node, _)| node.id())
        .collect();

    let query = Query::new(scene)
        .with_mask(mask)
        .with_lod_selection(LodSelection::FromEye);
    let unloaded = query.unloaded(LineSegment::new(eye, eye + Vector3::x()));

    assert_eq!(unloaded, expected, "seed {seed}");
    coverage.unloaded += expected.len();
}

fn traversal_from_eye(mask: u32, eye: Point3<f64>) -> Traversal {
    Traversal::default()
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye)
}
