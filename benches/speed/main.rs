//! Building, querying, editing and driving, on scenes made in code. Run with `cargo bench`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

mod scenes;
mod shapes;

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use osgish::demo::Tour;
use osgish::{DriveManipulator, Event, HitLimit, Manipulator, Pilot, Query, Scene};
use rayon::{ThreadPool, ThreadPoolBuilder};

use scenes::{City, sight_lines, terrain};

fn pools() -> [(&'static str, ThreadPool); 2] {
    let pool = |threads| {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    [("one thread", pool(1)), ("two threads", pool(2))]
}

fn queries(criterion: &mut Criterion) {
    for (name, scene) in [("terrain", terrain()), ("city", City::new().scene)] {
        let (query, segments) = (Query::new(&scene), sight_lines(&scene, 1 << 15));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(segments.len() as u64));
        let each = || segments.iter().copied();
        group.bench_function("nearest", |b| {
            b.iter(|| each().filter_map(|s| query.nearest_hit(s)).count())
        });
        group.bench_function("any", |b| {
            b.iter(|| each().filter_map(|s| query.any_hit(s)).count())
        });
        group.bench_function("all", |b| {
            b.iter(|| each().map(|s| query.all_hits(s).len()).sum::<usize>())
        });
        for (threads, pool) in pools() {
            let batch = || query.batch(&segments, HitLimit::Nearest);
            group.bench_function(format!("batch on {threads}"), |b| {
                b.iter(|| pool.install(batch))
            });
        }
    }
}

fn building(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    group.sample_size(10);
    for (threads, pool) in pools() {
        let prepare = |scene: &mut Scene| pool.install(|| Query::new(scene).prepare());
        group.bench_function(format!("terrain on {threads}"), |b| {
            b.iter_batched_ref(terrain, prepare, BatchSize::PerIteration)
        });
        group.bench_function(format!("city on {threads}"), |b| {
            b.iter_batched_ref(|| City::new().scene, prepare, BatchSize::PerIteration)
        });
    }
}

/// Each frame is a hundred edits and a query.
fn editing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame");
    let edits: [(_, fn(&mut City)); 3] = [
        ("wander", City::wander),
        ("relink", City::relink),
        ("teleport", City::teleport),
    ];
    for (name, edit) in edits {
        let mut city = City::new();
        let segment = sight_lines(&city.scene, 1)[0];
        group.bench_function(name, |b| {
            b.iter(|| {
                (0..100).for_each(|_| edit(&mut city));
                Query::new(&city.scene).nearest_hit(segment)
            });
        });
    }
}

/// A lap's steps, and their probes alone.
fn driving(criterion: &mut Criterion) {
    let scene = terrain();
    let (mut at_home, mut tour) = (DriveManipulator::default(), Tour::new(&scene));
    at_home.home(&scene);
    let (mut pilot, mut frames, mut probes) = (Pilot::default(), Vec::<Event>::new(), Vec::new());
    pilot.home(&scene);
    while let Some(frame) = tour.next_event(&pilot) {
        pilot.play(&frame, &scene).unwrap();
        frames.push(frame);
        probes.extend(
            pilot
                .drive()
                .last_step()
                .probes()
                .map(|probe| probe.segment),
        );
    }
    let mut group = criterion.benchmark_group("lap");
    group.throughput(Throughput::Elements(frames.len() as u64));
    group.bench_function("steps", |b| {
        b.iter(|| {
            let mut drive = at_home.clone();
            frames
                .iter()
                .for_each(|frame| _ = drive.handle(frame, &scene));
            drive.pose()
        });
    });
    let query = Query::new(&scene);
    group.bench_function("probes", |b| {
        b.iter(|| {
            probes
                .iter()
                .for_each(|&probe| _ = black_box(query.nearest_hit(probe)))
        })
    });
}

criterion_group!(benches, queries, shapes::shapes, building, editing, driving);
criterion_main!(benches);
