//! Tests of moving transforms that have many instances below them. The TLAS culls those instances
//! in the transform's local space, and must lose no hit to rounding, whatever the matrices are.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use super::scenes::insert_ballast;
use crate::{UnculledWalk, random_vector, scaling, translation, unit_triangle};

/// Returns a transform that is usually rigid, and otherwise hard on rounding.
///
/// A scene's scales are either uneven or extreme, according to its seed. With both, a hit's
/// tolerance can exceed the margin of any AABB, and even the graph walk depends on its order.
fn awkward_transform(rng: &mut Rng, seed: u64) -> Transform {
    let pose = Isometry3::new(random_vector(rng) * 9.0, random_vector(rng) * 3.0).to_homogeneous();
    let is_uneven = seed.is_multiple_of(2);
    let matrix = match rng.u8(..40) {
        0 => return Transform::new(pose).with_frame(ReferenceFrame::Absolute),
        1 => pose * scaling(1.0, 0.0, 1.0),
        2 | 3 if is_uneven => pose * scaling(1.0, 1.0, 50.0),
        4 if is_uneven => pose * scaling(1e-3, 1.0, 1.0),
        4 => pose * scaling(-1e6, 1e6, 1e6),
        5 if !is_uneven => pose * scaling(1e-6, 1e-6, 1e-6),
        6 => translation(0.0, 0.0, -10_f64.powi(rng.i32(3..14))),
        7 => translation(f64::NAN, 0.0, 0.0),
        8 => Matrix4::new_perspective(1.0, 1.0, 1.0, 9.0),
        9 => translation(1e300, 0.0, 0.0),
        10..20 => Matrix4::new_translation(&(random_vector(rng) * 9.0)),
        _ => pose,
    };
    Transform::new(matrix)
}

/// Returns packets of segments that aim at the corners of random instances. A corner lies on the
/// instance's AABB, so a hit there is the first to be lost.
fn segments_at_corners(scene: &Scene, rng: &mut Rng) -> Vec<LineSegment> {
    let mut matrices = vec![Matrix4::identity()];
    scene.visit(Traversal::default(), |visit| {
        // Much farther out, a triangle is smaller than the rounding error of its position.
        if visit.node().geometry().is_some() && visit.matrix().amax() < 1e10 {
            matrices.push(visit.matrix());
        }
        Flow::Continue
    });
    let mut segments = Vec::new();
    for _ in 0..4 {
        let matrix = matrices[rng.usize(..matrices.len())];
        for corner in unit_triangle().vertices().cycle().take(16) {
            let target = matrix.transform_point(&corner);
            let offset = matrix.transform_vector(&random_vector(rng)) * 5.0;
            segments.push(LineSegment::new(target - offset, target + offset));
        }
    }
    segments
}

/// Asserts that every way of tracing gives the hits of a graph walk, and returns their number.
fn compare_routes(scene: &Scene, segments: &[LineSegment], seed: u64) -> usize {
    let mut walk = UnculledWalk(IntersectVisitor::new());
    let ids: Vec<SegmentId> = segments
        .iter()
        .map(|&segment| walk.0.add_segment(segment))
        .collect();
    scene.accept(&mut walk);

    // A batch of any-hit queries is always interleaved, and the others start as packets.
    let query = Query::new(scene);
    let [all, nearest, any] =
        [HitLimit::All, HitLimit::Nearest, HitLimit::Any].map(|limit| query.batch(segments, limit));
    let mut hit_count = 0;
    for (index, (&segment, id)) in segments.iter().zip(ids).enumerate() {
        let expected = walk.0.hits(id);
        assert_eq!(query.all_hits(segment), expected, "seed {seed}");
        assert_eq!(all.hits(index), expected, "seed {seed}");
        assert_eq!(nearest.hits(index).first(), expected.first(), "seed {seed}");
        assert_eq!(
            any.hits(index).is_empty(),
            expected.is_empty(),
            "seed {seed}"
        );
        assert_eq!(
            any.hits(index).first(),
            query.any_hit(segment).as_ref(),
            "seed {seed}"
        );
        hit_count += expected.len();
    }
    hit_count
}

#[test]
fn nested_moving_transforms_lose_no_hits() {
    let mut hit_count = 0;
    for seed in 0..24 {
        // The transforms form a tree, which is a single long chain for some seeds.
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let ballast = insert_ballast(&mut scene);
        let triangle = scene.insert(unit_triangle());
        let mut movers = vec![scene.add(scene.root(), Transform::default()).unwrap()];
        let mut leaves = Vec::new();
        for index in 0..14_usize {
            let parent = movers[rng.usize(index.saturating_sub(seed as usize % 3)..=index)];
            let mover = scene.add(parent, Transform::default()).unwrap();
            scene.link(mover, ballast).unwrap();
            movers.push(mover);
            for _ in 0..rng.u8(..12) {
                let leaf = scene.add(mover, awkward_transform(rng, seed)).unwrap();
                scene.link(leaf, triangle).unwrap();
                leaves.push(leaf);
            }
        }

        for _ in 0..40 {
            hit_count += compare_routes(&scene, &segments_at_corners(&scene, rng), seed);
            for nodes in [&movers, &leaves] {
                for _ in 0..rng.u8(..4) {
                    let node = scene.node_mut(nodes[rng.usize(..nodes.len())]).unwrap();
                    *node.transform_mut().unwrap() = awkward_transform(rng, seed);
                }
            }
        }
    }
    assert!(hit_count > 20_000, "only {hit_count} hits were compared");
}

#[test]
fn translations_that_cancel_below_a_moving_transform_lose_no_hits() {
    let rng = &mut Rng::with_seed(1);
    let mut scene = Scene::new();
    let ship = scene.add(scene.root(), Transform::default()).unwrap();
    let out = scene
        .add(ship, Transform::from_translation([3e12, 0.0, 0.0]))
        .unwrap();
    let triangle = scene.insert(unit_triangle());
    for _ in 0..200 {
        let place = random_vector(rng) * 20.0 - Vector3::x() * 3e12;
        let back = scene.add(out, Transform::from_translation(place)).unwrap();
        scene.link(back, triangle).unwrap();
    }
    for _ in 0..20 {
        assert!(compare_routes(&scene, &segments_at_corners(&scene, rng), 1) >= 60);
        let pose = Isometry3::new(random_vector(rng), random_vector(rng) * 0.01);
        *scene.node_mut(ship).unwrap().transform_mut().unwrap() =
            Transform::new(pose.to_homogeneous());
    }
}

#[test]
fn an_instance_that_falls_off_a_moving_ship_is_found_and_hides_nothing() {
    let mut scene = Scene::new();
    let ship = scene.add(scene.root(), Transform::default()).unwrap();
    let triangle = scene.insert(unit_triangle());
    let mut cargo = ship;
    for x in 0..300 {
        cargo = scene
            .add(
                ship,
                Transform::new(translation(2.0 * f64::from(x), 0.0, 0.0)),
            )
            .unwrap();
        scene.link(cargo, triangle).unwrap();
    }
    for exponent in 0..100 {
        let depth = 10_f64.powi(exponent);
        let y = f64::from(exponent);
        for (id, place) in [(ship, [0.0, y, 0.0]), (cargo, [-9.0, 0.0, -depth])] {
            *scene.node_mut(id).unwrap().transform_mut().unwrap() =
                Transform::from_translation(place);
            Query::new(&scene).prepare();
        }

        let query = Query::new(&scene);
        let drop_at = |x: f64| {
            query
                .ground_below([x, y + 0.25, 0.5])
                .map(|hit| hit.ratio())
        };
        assert!(
            (drop_at(4.25).unwrap() - 0.5).abs() < 1e-9,
            "at depth {depth}"
        );
        assert!(
            (drop_at(-8.75).unwrap() / (depth + 0.5) - 1.0).abs() < 1e-9,
            "at depth {depth}"
        );
        assert!(
            query
                .closest_point([-8.75, y + 0.25, -depth], 0.5)
                .is_some(),
            "at depth {depth}"
        );
    }
}
