//! Building, querying and driving, on scenes made in code. Run with `cargo bench`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use osgish::demo::{self, Tour};
use osgish::{
    DriveManipulator, HitLimit, LineSegment, Manipulator, NodeId, Query, Scene, Transform, Vector3,
};

const SEGMENTS: usize = 4096;

/// Ten thousand instances of one tower, 20 m apart, and their transforms.
fn city() -> (Scene, Vec<NodeId>) {
    let town = demo::town();
    let mut drawables = town
        .root_node()
        .children()
        .flat_map(|block| block.children());
    let tower = drawables
        .find(|node| node.name() == Some("tower"))
        .and_then(|n| n.geometry());
    let mut scene = Scene::new();
    let tower = scene.insert(tower.unwrap().clone());
    let lots = (0..10_000).map(|lot| {
        let place = [lot % 100, lot / 100, 0].map(|step| 20.0 * f64::from(step));
        let lot = scene
            .add(scene.root(), Transform::from_translation(place))
            .unwrap();
        scene.link(lot, tower).unwrap();
        lot
    });
    let lots = lots.collect();
    (scene, lots)
}

/// Segments between random points of the scene's box.
fn sight_lines(scene: &Scene) -> Vec<LineSegment> {
    let bounds = scene.root_node().bounding_box().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || bounds.min + (bounds.max - bounds.min).map(|size| size * random.f64());
    (0..SEGMENTS)
        .map(|_| LineSegment::new(point(), point()))
        .collect()
}

fn queries(criterion: &mut Criterion) {
    for (name, scene) in [("hills", demo::hills()), ("city", city().0)] {
        let (query, segments) = (Query::new(&scene), sight_lines(&scene));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(SEGMENTS as u64));
        let each = || segments.iter().copied();
        group.bench_function("nearest", |b| {
            b.iter(|| each().filter_map(|s| query.nearest_hit(s)).count())
        });
        group.bench_function("any", |b| {
            b.iter(|| each().filter_map(|s| query.any_hit(s)).count())
        });
        group.bench_function("all", |b| {
            b.iter(|| each().flat_map(|s| query.all_hits(s)).count())
        });
        group.bench_function("batch", |b| {
            b.iter(|| query.batch(&segments, HitLimit::Nearest))
        });
    }
}

fn building(criterion: &mut Criterion) {
    let prepare = |scene: &mut Scene| Query::new(scene).prepare();
    criterion.bench_function("hills/build", |b| {
        b.iter_batched_ref(demo::hills, prepare, BatchSize::LargeInput)
    });
    criterion.bench_function("city/build", |b| {
        b.iter_batched_ref(|| city().0, prepare, BatchSize::LargeInput)
    });
}

fn moving(criterion: &mut Criterion) {
    let (mut scene, lots) = city();
    let (segment, mut random) = (sight_lines(&scene)[0], fastrand::Rng::with_seed(2));
    criterion.bench_function("city/100 moves and a query", |b| {
        b.iter(|| {
            for _ in 0..100 {
                let lot = scene.node_mut(lots[random.usize(..lots.len())]).unwrap();
                let transform = lot.transform_mut().unwrap();
                let shift = Vector3::x() * (random.f64() - 0.5);
                transform.set_matrix(transform.matrix().append_translation(&shift));
            }
            Query::new(&scene).nearest_hit(segment)
        });
    });
}

fn driving(criterion: &mut Criterion) {
    let hills = demo::hills();
    criterion.bench_function("hills/a lap of 2,161 frames", |b| {
        b.iter(|| {
            let (mut drive, mut tour) = (DriveManipulator::default(), Tour::new(&hills));
            drive.home(&hills);
            while let Some(frame) = tour.next_event(&drive) {
                drive.handle(&frame, &hills);
            }
            black_box(drive.pose())
        });
    });
}

criterion_group!(benches, queries, building, moving, driving);
criterion_main!(benches);
