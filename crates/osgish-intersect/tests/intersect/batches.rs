//! Tests that batches give the same hits as single segments, and that queries do not allocate.

use fastrand::Rng;
use nalgebra::Matrix4;
use osgish_core::*;
use osgish_intersect::*;

use crate::{random_vector, thread_pool};

/// Returns a grid of hills with enough triangles for its BVH to be built on several threads.
fn hills() -> Geometry {
    const SIDE: u32 = 200;
    let vertices = (0..SIDE * SIDE).map(|i| {
        let [x, y] = [i % SIDE, i / SIDE].map(|step| f64::from(step) / 100.0 - 1.0);
        [x, y, 0.2 * (9.0 * x).sin() * (7.0 * y).cos()]
    });
    let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + SIDE], [i + 1, i + SIDE + 1, i + SIDE]]);
    Geometry::new(vertices, triangles).unwrap()
}

fn random_segments(count: usize) -> Vec<LineSegment> {
    let rng = &mut Rng::with_seed(1);
    (0..count)
        .map(|_| LineSegment::new(random_vector(rng), random_vector(rng)))
        .collect()
}

/// Returns each segment's hits, found by a separate query for each segment.
fn cast_singly(query: &Query<'_>, segments: &[LineSegment], limit: HitLimit) -> Vec<Vec<Hit>> {
    let cast = |&segment: &LineSegment| match limit {
        HitLimit::Nearest => query.nearest_hit(segment).into_iter().collect(),
        HitLimit::Any => query.any_hit(segment).into_iter().collect(),
        _ => query.all_hits(segment),
    };
    segments.iter().map(cast).collect()
}

#[test]
fn batches_and_visitors_match_single_segments_on_any_number_of_threads() {
    let segments = random_segments(5000);
    let mut scene = Scene::with_root(hills());
    let limits = [HitLimit::All, HitLimit::Nearest, HitLimit::Any];
    let expected = limits.map(|limit| cast_singly(&Query::new(&scene), &segments, limit));
    let with_several_hits = expected[0].iter().filter(|hits| hits.len() > 1).count();
    assert!(with_several_hits > 100);

    for threads in [1, 2, 7] {
        // Replace the geometry, so that the threads start with a BVH that is not built yet.
        let mut drawable = scene.node_mut(scene.root()).unwrap();
        drawable.set_geometry(hills()).unwrap();
        let pool = thread_pool(threads);

        for (limit, expected) in limits.into_iter().zip(&expected) {
            let batch = pool.install(|| Query::new(&scene).batch(&segments, limit));
            assert!(batch.iter().eq(expected), "{threads} threads, {limit:?}");

            let mut visitor = IntersectVisitor::new().with_limit(limit);
            let ids: Vec<SegmentId> = segments
                .iter()
                .map(|&segment| visitor.add_segment(segment))
                .collect();
            pool.install(|| scene.accept(&mut visitor));
            assert!(ids.iter().map(|&id| visitor.hits(id)).eq(expected));
        }
    }
}

#[test]
fn a_coherent_batch_matches_single_segments_even_with_lods_or_one_degenerate_segment() {
    let mut scene = Scene::with_root(Group::new());
    let lod = Lod::new([0.0..0.8, 0.8..9.0]);
    let lod = scene.add(scene.root(), lod).unwrap();
    let hills = scene.add(scene.root(), hills()).unwrap();
    for height in [0.25, 0.3] {
        let level = Transform::from_translation([0.0, 0.0, height]);
        let level = scene.add(lod, level).unwrap();
        scene.link(level, hills).unwrap();
    }
    // These vertical segments stand in a row along a grid line, so they hit the grid's edges and
    // vertices.
    let mut segments: Vec<LineSegment> = (-300..300)
        .map(|step| f64::from(step) / 300.0)
        .map(|x| LineSegment::new([x, 0.0, 0.9], [x, 0.0, -1.0]))
        .collect();
    // Try four versions of one segment: unchanged, of zero length, not finite, and extremely long.
    let original = segments[500];
    let ends = [
        original.end,
        original.start,
        [f64::NAN; 3].into(),
        [0.0, 0.0, -1e12].into(),
    ];

    for end in ends {
        segments[500].end = end;
        let query = Query::new(&scene).with_lod_selection(LodSelection::FromEye);
        for limit in [HitLimit::All, HitLimit::Nearest] {
            let expected = cast_singly(&query, &segments, limit);
            assert!(query.batch(&segments, limit).iter().eq(expected));
        }
    }
}

/// Returns a field of hills at many sizes and angles. Their vertices are exact in `f32` or not.
fn scattered_hills(rng: &mut Rng) -> Scene {
    let mut scene = Scene::new();
    let exact = hills().map_vertices(|vertex| vertex.map(|x| (x * 4096.0).round() / 4096.0));
    let meshes = [
        hills(),
        exact.unwrap(),
        Shape::cuboid([1.0; 3]).build().unwrap(),
    ];
    for index in 0..60 {
        let scale = 0.3 * 0.5_f64.powi(rng.i32(0..4) * rng.i32(0..5));
        let matrix = Matrix4::new_translation(&random_vector(rng))
            * Matrix4::new_rotation(random_vector(rng))
            * Matrix4::new_scaling(scale);
        let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        scene.add(transform, meshes[index % 3].clone()).unwrap();
    }
    scene
}

#[test]
fn pictures_at_any_zoom_match_single_segments() {
    // The zoom sets the coherence. In between, packets are abandoned at every stage of traversal.
    let rng = &mut Rng::with_seed(5);
    let scene = scattered_hills(rng);
    let mut hit_count = 0;
    for picture in 0..60 {
        let eye = random_vector(rng) * [0.5, 3.0, 500.0][picture % 3];
        let target = random_vector(rng) * 0.5;
        let pixel = 0.05 * 0.01_f64.powf(rng.f64());
        let [right, up] = [(); 2].map(|()| random_vector(rng) * pixel);
        let mut segments: Vec<LineSegment> = (0..rng.u32(1000..3000))
            .map(|index| target + right * f64::from(index % 150) + up * f64::from(index / 150))
            .map(|point| LineSegment::new(eye, eye + (point - eye) * 2.0))
            .collect();
        if picture % 4 == 0 {
            let odd = [f64::NAN, f64::INFINITY, 1e11, 1e7][picture / 4 % 4];
            segments[rng.usize(..100) * 8].start.x = odd;
        }

        let faces = [Faces::Both, Faces::Front][picture % 2];
        let query = Query::new(&scene).with_faces(faces);
        for limit in [HitLimit::All, HitLimit::Nearest] {
            let expected = cast_singly(&query, &segments, limit);
            hit_count += expected.iter().flatten().count();
            let batch = query.batch(&segments, limit);
            assert!(batch.iter().eq(expected), "picture {picture}, {limit:?}");
        }
    }
    assert!(hit_count > 20_000, "only {hit_count} hits");
}

#[test]
fn a_segment_through_thousands_of_layers_hits_each_once() {
    // Half the layers are one mesh and half are instances, so both levels have many leaves to list.
    const LAYERS: u32 = 4000;
    let layer = |z: u32| [[-1.0, -1.0], [2.0, -1.0], [-1.0, 2.0]].map(|[x, y]| [x, y, z.into()]);
    let triangles = (0..LAYERS / 2).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let mut scene = Scene::new();
    let stack = Geometry::new((0..LAYERS / 2).flat_map(layer), triangles).unwrap();
    scene.add(scene.root(), stack).unwrap();
    for z in LAYERS / 2..LAYERS {
        let triangle = Geometry::new(layer(z), [[0, 1, 2]]).unwrap();
        scene.add(scene.root(), triangle).unwrap();
    }

    let segment = LineSegment::new([0.1, 0.2, -0.5], [0.2, 0.1, f64::from(LAYERS)]);
    let query = Query::new(&scene);
    let hits = query.all_hits(segment);
    let heights = hits.iter().map(|hit| hit.world_point().z.round());
    assert!(heights.eq((0..LAYERS).map(f64::from)));
    let batch = query.batch(&[segment; 20], HitLimit::All);
    assert!(batch.iter().all(|others| others == hits));
    assert_eq!(batch.hit_count(), 20 * hits.len());
}

#[test]
fn nearest_hit_and_any_hit_do_not_allocate_even_with_ties_switches_and_shared_nodes() {
    // Each switch links its child three times, so coincident instances tie for every hit.
    let mut scene = Scene::with_root(hills());
    for _ in 0..5 {
        let child = scene.root();
        let switch = scene.insert(Switch::new([false]));
        for _ in 0..3 {
            scene.link(switch, child).unwrap();
        }
        scene.set_root(switch).unwrap();
    }
    let segments = random_segments(300);
    let query = Query::new(&scene);
    query.prepare();

    let mut hit_count = 0;
    let allocations = allocation_counter::measure(|| {
        for &segment in &segments {
            hit_count += usize::from(query.nearest_hit(segment).is_some());
            hit_count += usize::from(query.any_hit(segment).is_some());
        }
    });

    assert!(hit_count > 200, "only {hit_count} hits");
    assert_eq!(allocations.count_total, 0);
}
