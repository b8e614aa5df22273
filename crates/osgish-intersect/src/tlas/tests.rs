//! Tests that every traversal method and instruction set gives the same hits as a brute-force
//! search.
//!
//! The hits must not depend on the TLAS's budgets either. The TLAS flattens the scene graph into
//! *entries*, one for each path. The *entry budget* limits their number, and the *work budget*
//! limits the effort spent on updating them after edits.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;
use nalgebra::{Isometry3, Point3, Vector3};
use osgish_core::internal::{Edit, Journal};
use osgish_core::{
    BoundingBox, Camera, CameraNode, External, Flow, Geometry, Group, Matrix4, Nesting, NodeRef,
    Scene, Transform, Viewport,
};

use super::{HitBuffer, NodeFilter, QueryContext, QueryOptions, Tlas};
use crate::blas::{Blas, brute_force};
use crate::hit::{Hit, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::lanes::PACKET_SIZE;
use crate::segment::LineSegment;
use crate::simd::supported_levels;

/// Pairs of a scale and an offset for the test scenes. They cover vertices that fit in `f32` and
/// vertices that need `f64`, both near the origin and far from it.
const SCALES_AND_OFFSETS: [(f64, f64); 6] = [
    (1.0, 0.0),
    (0.5, 5.4e6),
    (0.1, 0.0),
    (0.1, 5.4e6),
    (1e-30, 0.0),
    (1e20, 0.0),
];

fn all_hits(scene: &Scene, segment: &LineSegment) -> Vec<Hit> {
    QueryContext::new(scene, &QueryOptions::default(), HitLimit::All).trace_hits(segment)
}

fn nearest_hit(scene: &Scene, segment: &LineSegment) -> Option<Hit> {
    QueryContext::new(scene, &QueryOptions::default(), HitLimit::Nearest).trace_single_hit(segment)
}

/// Returns a random point with integer coordinates. On such a coarse lattice, segments often lie in
/// the faces of AABBs and pass through the edges of triangles.
fn lattice_point(rng: &mut Rng, max_coordinate: i32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| f64::from(rng.i32(-max_coordinate..=max_coordinate)))
}

/// Returns a mesh of single triangles and of pairs that share an edge. Each triangle's corners are
/// listed starting from a random one, so that any of its edges can be the shared edge.
fn triangle_soup(rng: &mut Rng, to_world: impl Fn(Vector3<f64>) -> Point3<f64>) -> Geometry {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for first_vertex in (0..1600).step_by(4) {
        let center = lattice_point(rng, 6);
        for _ in 0..4 {
            vertices.push(to_world(center + lattice_point(rng, 2)));
        }
        let triangle_count = rng.usize(1..=2);
        for mut triangle in [[0, 1, 2], [2, 1, 3]].into_iter().take(triangle_count) {
            triangle.rotate_left(rng.usize(..3));
            triangles.push(triangle.map(|corner| first_vertex + corner));
        }
    }
    Geometry::new(vertices, triangles).unwrap()
}

/// Returns 300 segments, most of which pass through or very near a lattice point. Some of the
/// segments start very far from the lattice.
fn random_segments(
    rng: &mut Rng,
    to_world: impl Fn(Vector3<f64>) -> Point3<f64>,
) -> Vec<LineSegment> {
    let random_segment = |_| {
        let mut target = lattice_point(rng, 6);
        target.x += [0.0, 0.0, 1e-7, rng.f64()][rng.usize(..4)];
        let direction = lattice_point(rng, 2);
        let steps_before_target = [0.0, 3.0, 1e7][rng.usize(..3)];
        LineSegment::new(
            to_world(target - direction * steps_before_target),
            to_world(target + direction * 4.0),
        )
    };
    (0..300).map(random_segment).collect()
}

/// Returns a scene with twenty overlapping instances of one mesh. About half of them are rotated.
fn instanced_scene(
    rng: &mut Rng,
    scale: f64,
    to_world: impl Fn(Vector3<f64>) -> Point3<f64>,
) -> Scene {
    let mut scene = Scene::new();
    let geometry = triangle_soup(rng, |point| Point3::from(point * scale * 0.5));
    let mesh = scene.insert(geometry);
    for _ in 0..20 {
        let axis_angle = lattice_point(rng, 1) * f64::from(rng.u8(..2));
        let translation = to_world(lattice_point(rng, 5)).coords;
        let matrix = Isometry3::new(translation, axis_angle).to_homogeneous();
        let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        scene.link(transform, mesh).unwrap();
    }
    scene
}

/// Returns a packet of segments that pass near one lattice point, all heading upwards.
fn coherent_packet(
    rng: &mut Rng,
    to_world: impl Fn(Vector3<f64>) -> Point3<f64>,
) -> [LineSegment; PACKET_SIZE] {
    let center = lattice_point(rng, 5);
    let spread = rng.i32(0..3);
    std::array::from_fn(|_| {
        let target = center + lattice_point(rng, spread) * 0.5;
        let horizontal = lattice_point(rng, 2).xy();
        let direction = horizontal.push(f64::from(rng.i32(1..3)));
        let steps_before_target = f64::from(rng.i32(-1..2)) * 3.0;
        LineSegment::new(
            to_world(target - direction * steps_before_target),
            to_world(target + direction),
        )
    })
}

#[test]
fn bvh_traversal_finds_the_same_hits_as_brute_force() {
    let mut hit_count = 0;
    for (seed, (scale, offset)) in (0..).zip(SCALES_AND_OFFSETS) {
        let rng = &mut Rng::with_seed(seed);
        let to_world = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(offset));
        let scene = Scene::with_root(triangle_soup(rng, to_world));
        for segment in random_segments(rng, to_world) {
            let hits = all_hits(&scene, &segment);
            let expected_hits = brute_force::all_hits(&scene, &segment);

            // The primitives and ratios must match exactly.
            let exact_fields = |hit: &Hit| (hit.primitive, hit.ratio);
            let expected_fields = expected_hits.iter().map(exact_fields);
            assert!(
                hits.iter().map(exact_fields).eq(expected_fields),
                "seed {seed}, {segment:?}"
            );

            // The other fields may be rounded differently, because brute force always uses the
            // watertight triangle test, while BVH traversal tries a faster test first.
            for (hit, expected) in hits.iter().zip(&expected_hits) {
                let error = Vector3::from(hit.barycentric) - Vector3::from(expected.barycentric);
                assert!(error.amax() < 1e-5, "seed {seed}, {segment:?}");
                assert!((*hit.world_normal - *expected.world_normal).amax() < 1e-15);
            }

            let nearest = nearest_hit(&scene, &segment);
            assert_eq!(nearest.as_ref(), hits.first(), "seed {seed}, {segment:?}");
            hit_count += hits.len();
        }
    }
    assert!(hit_count > 5000, "only {hit_count} hits were compared");
}

#[test]
fn every_instruction_set_gives_identical_hits_singly_and_in_a_batch() {
    for (seed, (scale, offset)) in (0..).zip(SCALES_AND_OFFSETS) {
        let rng = &mut Rng::with_seed(seed);
        let to_world = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(offset));
        let scene = instanced_scene(rng, scale, to_world);
        let segments = random_segments(rng, to_world);
        let options = QueryOptions::default();
        for limit in [HitLimit::All, HitLimit::Nearest, HitLimit::Any] {
            // The first instruction set is the baseline, and its hits are the reference.
            let mut baseline_hits: Option<Vec<Vec<Hit>>> = None;
            for level in supported_levels() {
                let context = QueryContext {
                    level,
                    ..QueryContext::new(&scene, &options, limit)
                };
                let single_hits: Vec<Vec<Hit>> = segments
                    .iter()
                    .map(|segment| context.trace_hits(segment))
                    .collect();
                let buffer = context.trace_batch(&segments);
                let batch_hits: Vec<&[Hit]> = (0..segments.len())
                    .map(|index| buffer.hits(index).unwrap())
                    .collect();

                let case = format!("seed {seed}, {limit:?}, {level:?}");
                assert!(single_hits.iter().filter(|hits| !hits.is_empty()).count() > 150);
                assert!(single_hits == batch_hits, "{case}");
                let reference = baseline_hits.get_or_insert_with(|| single_hits.clone());
                assert!(single_hits == *reference, "{case}");
            }
        }
    }
}

#[test]
fn a_batch_that_stops_early_has_all_the_hits_of_its_leading_segments() {
    const MAX_HITS: usize = 5;
    let rng = &mut Rng::with_seed(7);
    let scene = instanced_scene(rng, 1.0, Point3::from);
    let options = QueryOptions::default();
    let context = QueryContext::new(&scene, &options, HitLimit::All);
    let incoherent = random_segments(rng, Point3::from);
    let segment_with_hits = incoherent
        .iter()
        .find(|segment| !context.trace_hits(segment).is_empty())
        .unwrap();
    let coherent = vec![*segment_with_hits; 500];

    // Each batch should trigger a different traversal method: interleaved, packet and single-ray.
    for segments in [&incoherent[..], &coherent, &coherent[..10]] {
        let buffer = context.trace_batch_up_to(segments, MAX_HITS);
        let traced = &segments[..buffer.segment_count()];
        assert!(traced.len() < segments.len());

        let mut hit_count = 0;
        for (index, segment) in traced.iter().enumerate() {
            let expected = context.trace_hits(segment);
            assert_eq!(buffer.hits(index).unwrap(), expected);
            hit_count += expected.len();
        }
        assert!(hit_count > MAX_HITS);
    }
}

#[test]
fn a_packet_gives_the_same_hits_as_its_segments_traced_singly() {
    // Packets are not used in a scene that is very small for its distance from the origin, so the
    // distant scene here is a large one.
    let scales_and_offsets = [(1.0, 0.0), (0.1, 0.0), (100.1, 5.4e6), (1e20, 0.0)];
    for (seed, (scale, offset)) in (0..).zip(scales_and_offsets) {
        let rng = &mut Rng::with_seed(seed);
        let to_world = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(offset));
        let scene = instanced_scene(rng, scale, to_world);
        let options = QueryOptions::default();
        let mut hit_count = 0;
        let mut segment_count = 0;
        for _ in 0..20 {
            let segments = coherent_packet(rng, to_world);
            let order: Vec<usize> = (0..rng.usize(40..=PACKET_SIZE)).collect();
            for limit in [HitLimit::All, HitLimit::Nearest] {
                for level in supported_levels() {
                    let context = QueryContext {
                        level,
                        ..QueryContext::new(&scene, &options, limit)
                    };
                    let mut buffer = HitBuffer::new(PACKET_SIZE, usize::MAX);
                    let traced_count = context.trace_packets(&segments, &order, &mut buffer);
                    for (index, segment) in segments[..traced_count].iter().enumerate() {
                        let expected = context.trace_hits(segment);
                        let hits = buffer.hits(index).unwrap();
                        assert_eq!(hits, expected, "{level:?}, {segment:?}");
                        hit_count += expected.len();
                        segment_count += 1;
                    }
                }
            }
        }
        assert!(
            segment_count > 1000 && hit_count > 2000,
            "seed {seed}: only {segment_count} segments and {hit_count} hits were compared"
        );
    }
}

/// An intersector that accepts every AABB.
struct AcceptAll;

impl Intersector for AcceptAll {
    fn test_box(&self, _: &BoundingBox) -> Option<f64> {
        Some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Continue
    }
}

#[test]
fn the_entry_budget_does_not_change_the_hits_before_or_after_edits() {
    // Each of four nested groups links twice to the level below: once directly, and once through a
    // transform. This makes 16 instances of one triangle.
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let mut scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2]]).unwrap());
    let triangle = scene.root();
    let mut transforms = Vec::new();
    for depth in [0.0, 0.25, 0.0, 0.5] {
        let level_below = scene.root();
        let group = scene.insert(Group::new());
        let translation = Transform::from_translation([0.0, 0.0, -depth]);
        let transform = scene.add(group, translation).unwrap();
        scene.link(transform, level_below).unwrap();
        scene.link(group, level_below).unwrap();
        scene.set_root(group).unwrap();
        transforms.push(transform);
    }

    // The first edit moves the innermost transform.
    let mut moved_scene = scene.clone();
    let innermost = moved_scene.node_mut(transforms[0]).unwrap();
    *innermost.transform_mut().unwrap() = Transform::from_translation([0.0, 0.0, 0.875]);
    let moves = Journal {
        moved: vec![transforms[0].key()],
        edits: Vec::new(),
    };

    // The second edit adds a link to the triangle, which makes four more instances.
    let mut linked_scene = moved_scene.clone();
    let parent = transforms[1];
    linked_scene.link(parent, triangle).unwrap();
    let child_links = linked_scene.node(parent).unwrap().child_links();
    let child = child_links.iter().last().unwrap();
    let links = Journal {
        moved: Vec::new(),
        edits: vec![Edit::Linked { parent, child }],
    };

    // The segment passes through every instance.
    let segment = LineSegment::new([0.25, 0.25, 1.0], [0.25, 0.25, -1.0]);
    let check = |tlas: &Tlas, scene: &Scene, instance_count: usize| {
        let expected = all_hits(scene, &segment);
        assert_eq!(expected.len(), instance_count);

        // Both shape queries and segment queries must find every instance. Filtering out the
        // outermost transform must hide half of the instances.
        let skip_outermost = |node: NodeRef<'_>| node.id() != transforms[3];
        for (filter, expected_count) in [
            (None, instance_count),
            (Some(NodeFilter(&skip_outermost)), instance_count / 2),
        ] {
            let options = QueryOptions {
                filter,
                ..QueryOptions::default()
            };
            let context = QueryContext {
                tlas,
                ..QueryContext::new(scene, &options, HitLimit::All)
            };
            let mut visited_count = 0;
            context.traverse_shape(&mut AcceptAll, |_, _| {
                visited_count += 1;
                ControlFlow::Continue(())
            });
            assert_eq!(visited_count, expected_count);
            assert_eq!(context.trace_hits(&segment).len(), expected_count);
        }

        // Single and batched segments must get the same hits as with the default budget.
        let options = QueryOptions::default();
        for (limit, hit_count) in [(HitLimit::All, instance_count), (HitLimit::Nearest, 1)] {
            let context = QueryContext {
                tlas,
                ..QueryContext::new(scene, &options, limit)
            };
            assert_eq!(context.trace_hits(&segment), expected[..hit_count]);
            let buffer = context.trace_batch(&[segment; 40]);
            assert_eq!(buffer.hits(39).unwrap(), &expected[..hit_count]);
        }
    };

    for entry_budget in 1..50 {
        let mut tlas = Tlas::build(&scene, entry_budget);
        check(&tlas, &scene, 16);
        tlas.apply_edits(&moved_scene, &moves, entry_budget);
        check(&tlas, &moved_scene, 16);
        tlas.apply_edits(&linked_scene, &links, entry_budget);
        check(&tlas, &linked_scene, 20);
    }
}

#[test]
fn many_edits_of_a_widely_shared_node_exceed_the_work_budget() {
    const ENTRY_BUDGET: usize = 1000;
    let mut scene = Scene::new();
    let shared = scene.insert(Group::new());
    for _ in 0..200 {
        let transform = scene.add(scene.root(), Transform::default()).unwrap();
        scene.link(transform, shared).unwrap();
    }

    for (edit_count, is_within_budget) in [(2, true), (200, false)] {
        let journal = Journal {
            moved: Vec::new(),
            edits: vec![Edit::Changed(shared); edit_count],
        };
        let mut tlas = Tlas::build(&scene, ENTRY_BUDGET);
        let result = tlas.try_apply_edits(&scene, &journal, ENTRY_BUDGET);
        assert_eq!(result.is_ok(), is_within_budget);
    }
}

#[test]
fn unbounded_nodes_are_found_beyond_the_entry_budget() {
    // The root has 100 empty groups, and a chain of 20 nested groups. The chain ends in two nodes
    // that have no bounds: a camera node and an unloaded external.
    let mut scene = Scene::new();
    let mut deepest = scene.root();
    for _ in 0..20 {
        for _ in 0..5 {
            scene.add(scene.root(), Group::new()).unwrap();
        }
        deepest = scene.add(deepest, Group::new()).unwrap();
    }
    let identity = Matrix4::identity();
    let camera_node = CameraNode::new(Nesting::Absolute, identity, identity);
    scene.add(deepest, camera_node).unwrap();
    scene.add(deepest, External::new("far.osgt")).unwrap();

    // The external is found with any budget, but the camera node is found only if flattening
    // reaches it. Flattening may use up to twice the budget to get there, so 105 is enough and 9 is
    // not. If the camera node is found, there are two layers (views to draw) instead of one.
    let camera = Camera::new(Viewport::new(9.0, 9.0), identity);
    let options = QueryOptions::default();
    for (entry_budget, layer_count) in [(105, 2), (9, 1)] {
        let context = QueryContext {
            tlas: &Tlas::build(&scene, entry_budget),
            ..QueryContext::new(&scene, &options, HitLimit::All)
        };
        assert_eq!(context.unbounded_externals(Point3::origin()).len(), 1);
        assert_eq!(context.camera_layers(&camera).len(), layer_count);
    }
}

#[test]
fn the_tlas_lets_go_of_a_geometry_that_is_being_edited() {
    let rng = &mut Rng::with_seed(3);
    let mut scene = instanced_scene(rng, 1.0, Point3::from);
    let mesh = scene.root_node().descendants().nth(2).unwrap().id();
    for _ in 0..2 {
        Tlas::get_or_update(&scene).prepare(&scene);
        let geometry = scene.node_mut(mesh).unwrap().geometry_mut().unwrap();
        assert_eq!(Arc::strong_count(Blas::get_or_build(geometry)), 1);
    }
}
