//! Large work: on several threads, and without the heap.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;
use rayon::ThreadPoolBuilder;

use crate::jitter;

/// Enough triangles for its tree to be built on several threads.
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

fn segments(count: usize) -> Vec<LineSegment> {
    let random = &mut Rng::with_seed(1);
    (0..count)
        .map(|_| LineSegment::new(jitter(random), jitter(random)))
        .collect()
}

#[test]
fn any_number_of_threads_gives_the_hits_of_one_segment_at_a_time() {
    let segments = segments(5000);
    let mut scene = Scene::with_root(hills());
    let drawable = scene.root();
    let query = Query::new(&scene);
    let expected = [
        (
            HitLimit::All,
            segments
                .iter()
                .map(|&s| query.all_hits(s))
                .collect::<Vec<_>>(),
        ),
        (
            HitLimit::Nearest,
            segments
                .iter()
                .map(|&s| Vec::from_iter(query.nearest_hit(s)))
                .collect(),
        ),
        (
            HitLimit::Any,
            segments
                .iter()
                .map(|&s| Vec::from_iter(query.any_hit(s)))
                .collect(),
        ),
    ];
    assert!(expected[0].1.iter().filter(|hits| hits.len() > 1).count() > 100);
    for threads in [1, 2, 7] {
        // A new geometry, so that all the threads come upon a tree that is still to be built.
        scene
            .node_mut(drawable)
            .unwrap()
            .set_geometry(hills())
            .unwrap();
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        for (limit, expected) in &expected {
            let batch = pool.install(|| Query::new(&scene).batch(&segments, *limit));
            assert!(batch.iter().eq(expected), "{threads} threads, {limit:?}");

            let mut visitor = IntersectVisitor::new().with_limit(*limit);
            let ids: Vec<_> = segments.iter().map(|&s| visitor.add_segment(s)).collect();
            pool.install(|| scene.accept(&mut visitor));
            assert!(ids.iter().map(|&id| visitor.hits(id)).eq(expected));
        }
    }
}

#[test]
fn probes_along_a_path_get_their_own_hits_across_gates_and_beside_bad_segments() {
    let mut scene = Scene::with_root(Group::new());
    let lod = scene
        .add(scene.root(), Lod::new([0.0..0.8, 0.8..9.0]))
        .unwrap();
    let hills = scene.add(scene.root(), hills()).unwrap();
    for height in [0.25, 0.3] {
        let lifted = scene.add(lod, Transform::from_translation([0.0, 0.0, height]));
        scene.link(lifted.unwrap(), hills).unwrap();
    }
    // Down the grid's lines, and through its vertices.
    let mut probes: Vec<_> = (-300..300)
        .map(|step| f64::from(step) / 300.0)
        .map(|x| LineSegment::new([x, 0.0, 0.9], [x, 0.0, -1.0]))
        .collect();
    let good = probes[500];
    for odd in [
        good.end,
        good.start,
        [f64::NAN; 3].into(),
        [0.0, 0.0, -1e12].into(),
    ] {
        probes[500].end = odd;
        let query = Query::new(&scene).with_lod_selection(LodSelection::FromEye);
        let all = probes.iter().map(|&probe| query.all_hits(probe));
        assert!(query.batch(&probes, HitLimit::All).iter().eq(all));
        let nearest = (probes.iter()).map(|&probe| Vec::from_iter(query.nearest_hit(probe)));
        assert!(query.batch(&probes, HitLimit::Nearest).iter().eq(nearest));
    }
}

#[test]
fn nearest_and_any_allocate_nothing_even_with_ties_gates_and_deep_sharing() {
    let mut scene = Scene::with_root(hills());
    for _ in 0..5 {
        let (below, switch) = (scene.root(), scene.insert(Switch::new([false])));
        (0..3).for_each(|_| scene.link(switch, below).unwrap());
        scene.set_root(switch).unwrap();
    }
    let (query, segments) = (Query::new(&scene), segments(300));
    query.prepare();
    let mut hits = 0;
    let heap = allocation_counter::measure(|| {
        for &segment in &segments {
            hits += query
                .nearest_hit(segment)
                .into_iter()
                .chain(query.any_hit(segment))
                .count();
        }
    });
    assert!(hits > 200, "only {hits} hits");
    assert_eq!(heap.count_total, 0);
}
