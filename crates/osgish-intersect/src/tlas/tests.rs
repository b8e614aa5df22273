//! The kernels against the plain version that says what they must find.

use std::ops::ControlFlow;

use fastrand::Rng;
use fearless_simd::dispatch;
use nalgebra::{Isometry3, Point3, Vector3};
use osgish_core::internal::Edit;
use osgish_core::{
    BoundingBox, Camera, CameraNode, External, Flow, Geometry, Group, Matrix4, Nesting, NodeRef,
    Scene, Transform, Viewport,
};

use super::{HitBuffer, NodeFilter, QueryContext, QueryOptions, Tlas};
use crate::blas::brute_force;
use crate::bvh::PACKET_SIZE;
use crate::hit::{Hit, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::segment::LineSegment;
use crate::simd::supported_levels;

fn all_hits(scene: &Scene, segment: &LineSegment) -> Vec<Hit> {
    QueryContext::new(scene, &QueryOptions::default(), HitLimit::All).trace_hits(segment)
}

fn nearest_hit(scene: &Scene, segment: &LineSegment) -> Option<Hit> {
    QueryContext::new(scene, &QueryOptions::default(), HitLimit::Nearest).trace_single_hit(segment)
}

/// On a coarse lattice, so that segments often lie in the faces of boxes and meet edges.
fn lattice_point(random: &mut Rng, reach: i32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| f64::from(random.i32(-reach..=reach)))
}

/// Lone triangles, and pairs that share an edge in every way.
fn shards(random: &mut Rng, place: impl Fn(Vector3<f64>) -> Point3<f64>) -> Geometry {
    let (mut corners, mut triangles) = (Vec::new(), Vec::new());
    for first in (0..1600).step_by(4) {
        let center = lattice_point(random, 6);
        corners.extend([(); 4].map(|()| place(center + lattice_point(random, 2))));
        for mut triangle in [[0, 1, 2], [2, 1, 3]].into_iter().take(random.usize(1..=2)) {
            triangle.rotate_left(random.usize(..3));
            triangles.push(triangle.map(|corner| first + corner));
        }
    }
    Geometry::new(corners, triangles).unwrap()
}

fn segments(random: &mut Rng, place: impl Fn(Vector3<f64>) -> Point3<f64>) -> Vec<LineSegment> {
    let segment = |_| {
        let mut through = lattice_point(random, 6);
        through.x += [0.0, 0.0, 1e-7, random.f64()][random.usize(..4)];
        let (along, run_up) = (lattice_point(random, 2), [0.0, 3.0, 1e7][random.usize(..3)]);
        LineSegment::new(
            place(through - along * run_up),
            place(through + along * 4.0),
        )
    };
    (0..300).map(segment).collect()
}

/// Scales and shifts: of `f32` and `f64` vertices, near the origin and far from it.
const PLACES: [(f64, f64); 6] = [
    (1.0, 0.0),
    (0.5, 5.4e6),
    (0.1, 0.0),
    (0.1, 5.4e6),
    (1e-30, 0.0),
    (1e20, 0.0),
];

#[test]
fn the_trees_and_the_short_test_find_what_a_plain_scan_finds() {
    let mut count = 0;
    for (seed, (scale, shift)) in (0..).zip(PLACES) {
        let random = &mut Rng::with_seed(seed);
        let place = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(shift));
        let scene = Scene::with_root(shards(random, place));
        for segment in segments(random, place) {
            let (found, expected) = (
                all_hits(&scene, &segment),
                brute_force::all_hits(&scene, &segment),
            );
            // The two triangle tests round the weights and the normal differently.
            let rest = |hit: &Hit| (hit.primitive, hit.ratio);
            assert!(
                found.iter().map(rest).eq(expected.iter().map(rest)),
                "seed {seed}, {segment:?}"
            );
            for (found, expected) in found.iter().zip(&expected) {
                let error = Vector3::from(found.barycentric) - Vector3::from(expected.barycentric);
                assert!(error.amax() < 1e-5, "seed {seed}, {segment:?}");
                assert!((*found.world_normal - *expected.world_normal).amax() < 1e-15);
            }
            let nearest = nearest_hit(&scene, &segment);
            assert_eq!(nearest.as_ref(), found.first(), "seed {seed}, {segment:?}");
            count += found.len();
        }
    }
    assert!(count > 5000, "only {count} hits were compared");
}

/// Twenty instances of one mesh, turned and not.
fn heap(random: &mut Rng, scale: f64, place: impl Fn(Vector3<f64>) -> Point3<f64>) -> Scene {
    let mut scene = Scene::new();
    let shards = scene.insert(shards(random, |point| Point3::from(point * scale * 0.5)));
    for _ in 0..20 {
        let turn = lattice_point(random, 1) * f64::from(random.u8(..2));
        let pose = Isometry3::new(place(lattice_point(random, 5)).coords, turn);
        let lot = scene.add(scene.root(), Transform::new(pose.to_homogeneous()));
        scene.link(lot.unwrap(), shards).unwrap();
    }
    scene
}

#[test]
fn every_instruction_set_gives_the_same_bits_alone_and_in_a_batch() {
    for (seed, (scale, shift)) in (0..).zip(PLACES) {
        let random = &mut Rng::with_seed(seed);
        let place = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(shift));
        let scene = heap(random, scale, place);
        let (segments, options) = (segments(random, place), QueryOptions::default());
        for limit in [HitLimit::All, HitLimit::Nearest, HitLimit::Any] {
            let mut portable: Option<Vec<Vec<Hit>>> = None;
            for level in supported_levels() {
                let context = QueryContext {
                    level,
                    ..QueryContext::new(&scene, &options, limit)
                };
                let alone: Vec<_> = segments
                    .iter()
                    .map(|segment| context.trace_hits(segment))
                    .collect();
                let buffer = context.trace_batch(&segments);
                let together: Vec<_> = (0..segments.len())
                    .map(|i| buffer.hits(i).unwrap())
                    .collect();
                assert!(alone.iter().filter(|hits| !hits.is_empty()).count() > 150);
                assert!(alone == together, "seed {seed}, {limit:?}, {level:?}");
                assert!(
                    alone == *portable.get_or_insert(alone.clone()),
                    "seed {seed}, {limit:?}, {level:?}"
                );
            }
        }
    }
}

#[test]
fn a_batch_with_a_limit_on_hits_answers_its_first_segments_in_full() {
    let random = &mut Rng::with_seed(7);
    let scene = heap(random, 1.0, Point3::from);
    let options = QueryOptions::default();
    let context = QueryContext::new(&scene, &options, HitLimit::All);
    let scattered = segments(random, Point3::from);
    let hitting = scattered
        .iter()
        .find(|ray| !context.trace_hits(ray).is_empty());
    let coherent = vec![*hitting.unwrap(); 500];
    for segments in [&scattered[..], &coherent, &coherent[..10]] {
        let buffer = context.trace_batch_up_to(segments, 5);
        let answered = &segments[..buffer.segment_count()];
        assert!(answered.len() < segments.len());
        let mut hit_count = 0;
        for (number, segment) in answered.iter().enumerate() {
            assert_eq!(buffer.hits(number).unwrap(), context.trace_hits(segment));
            hit_count += context.trace_hits(segment).len();
        }
        assert!(hit_count > 5);
    }
}

#[test]
fn a_packet_gives_the_same_bits_as_its_members_alone() {
    // A scene that is far off for its size takes no packets.
    let places = [(1.0, 0.0), (0.1, 0.0), (100.1, 5.4e6), (1e20, 0.0)];
    for (seed, (scale, shift)) in (0..).zip(places) {
        let random = &mut Rng::with_seed(seed);
        let place = |point: Vector3<f64>| Point3::from((point * scale).add_scalar(shift));
        let (scene, options) = (heap(random, scale, place), QueryOptions::default());
        let (mut hits, mut in_packets) = (0, 0);
        for _ in 0..40 {
            let (middle, spread) = (lattice_point(random, 5), random.i32(0..3));
            let segments = [(); PACKET_SIZE].map(|()| {
                let through = middle + lattice_point(random, spread) * 0.5;
                let along = lattice_point(random, 2)
                    .xy()
                    .push(f64::from(random.i32(1..3)));
                let run_up = f64::from(random.i32(-1..2)) * 3.0;
                LineSegment::new(place(through - along * run_up), place(through + along))
            });
            for limit in [HitLimit::All, HitLimit::Nearest] {
                for level in supported_levels() {
                    let context = QueryContext {
                        level,
                        ..QueryContext::new(&scene, &options, limit)
                    };
                    let mut buffer = HitBuffer::new(PACKET_SIZE, usize::MAX);
                    let answered = dispatch!(level, simd => context.trace_packets(simd, &segments, &mut buffer));
                    for (member, segment) in segments[..answered].iter().enumerate() {
                        let alone = context.trace_hits(segment);
                        assert_eq!(
                            buffer.hits(member).unwrap(),
                            alone,
                            "{level:?}, {segment:?}"
                        );
                        (hits, in_packets) = (hits + alone.len(), in_packets + 1);
                    }
                }
            }
        }
        assert!(
            in_packets > 1000 && hits > 2000,
            "seed {seed}: {in_packets}, {hits}"
        );
    }
}

struct Everywhere;

impl Intersector for Everywhere {
    fn test_box(&self, _: &BoundingBox) -> Option<f64> {
        Some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Continue
    }
}

#[test]
fn any_path_budget_gives_the_same_hits_before_and_after_an_edit() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let mut scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2]]).unwrap());
    let (triangle, mut shifts) = (scene.root(), Vec::new());
    for depth in [0.0, 0.25, 0.0, 0.5] {
        let (below, group) = (scene.root(), scene.insert(Group::new()));
        let shift = scene
            .add(group, Transform::from_translation([0.0, 0.0, -depth]))
            .unwrap();
        scene.link(shift, below).unwrap();
        scene.link(group, below).unwrap();
        scene.set_root(group).unwrap();
        shifts.push(shift);
    }
    let mut moved = scene.clone();
    let lift = Transform::from_translation([0.0, 0.0, 0.875]);
    *moved.node_mut(shifts[0]).unwrap().transform_mut().unwrap() = lift;
    let mut grown = moved.clone();
    grown.link(shifts[1], triangle).unwrap();
    let child = grown
        .node(shifts[1])
        .unwrap()
        .child_links()
        .iter()
        .last()
        .unwrap();

    let segment = LineSegment::new([0.25, 0.25, 1.0], [0.25, 0.25, -1.0]);
    let check = |tlas: &Tlas, scene: &Scene, all: usize| {
        let (expected, options) = (all_hits(scene, &segment), QueryOptions::default());
        assert_eq!(expected.len(), all);
        let keeps = |node: NodeRef<'_>| node.id() != shifts[3];
        for (filter, count) in [(None, all), (Some(NodeFilter(&keeps)), all / 2)] {
            let options = QueryOptions {
                filter,
                ..QueryOptions::default()
            };
            let (context, mut found) = (
                QueryContext {
                    tlas,
                    ..QueryContext::new(scene, &options, HitLimit::All)
                },
                0,
            );
            context.traverse_shape(&mut Everywhere, |_, _| {
                found += 1;
                ControlFlow::Continue(())
            });
            assert_eq!((found, context.trace_hits(&segment).len()), (count, count));
        }
        for (limit, count) in [(HitLimit::All, all), (HitLimit::Nearest, 1)] {
            let context = QueryContext {
                tlas,
                ..QueryContext::new(scene, &options, limit)
            };
            assert_eq!(context.trace_hits(&segment), expected[..count]);
            assert_eq!(
                context.trace_batch(&[segment; 40]).hits(39).unwrap(),
                &expected[..count]
            );
        }
    };
    for budget in 1..50 {
        let mut tlas = Tlas::build(&scene, budget);
        check(&tlas, &scene, 16);
        tlas.apply_edits(&moved, &[Edit::Moved(shifts[0])], budget);
        check(&tlas, &moved, 16);
        tlas.apply_edits(
            &grown,
            &[Edit::Linked {
                parent: shifts[1],
                child,
            }],
            budget,
        );
        check(&tlas, &grown, 20);
    }
}

#[test]
fn many_edits_of_a_much_shared_node_are_not_replayed_one_by_one() {
    let mut scene = Scene::new();
    let shared = scene.insert(Group::new());
    for _ in 0..200 {
        let lot = scene.add(scene.root(), Transform::default()).unwrap();
        scene.link(lot, shared).unwrap();
    }
    for (edits, is_patched) in [(2, true), (200, false)] {
        let edits = vec![Edit::Changed(shared); edits];
        let patched = Tlas::build(&scene, 1000).try_apply_edits(&scene, &edits, 1000);
        assert_eq!(patched.is_some(), is_patched);
    }
}

#[test]
fn what_has_no_box_is_found_past_the_path_budget() {
    let mut scene = Scene::new();
    let mut bottom = scene.root();
    for _ in 0..20 {
        (0..5).for_each(|_| _ = scene.add(scene.root(), Group::new()));
        bottom = scene.add(bottom, Group::new()).unwrap();
    }
    let identity = Matrix4::identity();
    scene
        .add(
            bottom,
            CameraNode::new(Nesting::Absolute, identity, identity),
        )
        .unwrap();
    scene.add(bottom, External::new("far.osgt")).unwrap();
    let (camera, options) = (
        Camera::new(Viewport::new(9.0, 9.0), identity),
        QueryOptions::default(),
    );
    for (budget, layers) in [(105, 2), (9, 1)] {
        let tlas = &Tlas::build(&scene, budget);
        let context = QueryContext {
            tlas,
            ..QueryContext::new(&scene, &options, HitLimit::All)
        };
        assert_eq!(context.unbounded_externals(Point3::origin()).len(), 1);
        assert_eq!(context.camera_layers(&camera).len(), layers);
    }
}
