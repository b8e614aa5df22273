//! Criterion benchmarks of queries, BVH builds, scene edits and driving, on generated scenes.
//!
//! Run them with `cargo bench`.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

mod scenes;
mod shapes;
mod slivers;
mod swarm;

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use osgish::demo::Tour;
use osgish::{DriveManipulator, Event, HitLimit, LineSegment, Manipulator, Pilot, Query, Scene};
use rayon::{ThreadPool, ThreadPoolBuilder};

use scenes::{City, random_segments, terrain};

const EDITS_PER_FRAME: usize = 100;

fn thread_pools() -> [(&'static str, ThreadPool); 2] {
    [("one thread", 1), ("two threads", 2)].map(|(name, threads)| {
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        (name, builder.build().unwrap())
    })
}

/// Times segment queries, singly and in batches.
fn segment_queries(criterion: &mut Criterion) {
    for (scene_name, scene) in [("terrain", terrain()), ("city", City::new().scene)] {
        let query = Query::new(&scene);
        let segments = random_segments(&scene, 1 << 15);
        let mut group = criterion.benchmark_group(scene_name);
        group.throughput(Throughput::Elements(segments.len() as u64));

        group.bench_function("nearest", |bencher| {
            let cast = |&segment| query.nearest_hit(segment);
            bencher.iter(|| segments.iter().filter_map(cast).count());
        });
        group.bench_function("any", |bencher| {
            let cast = |&segment| query.any_hit(segment);
            bencher.iter(|| segments.iter().filter_map(cast).count());
        });
        group.bench_function("all", |bencher| {
            let count_hits = |&segment| query.all_hits(segment).len();
            bencher.iter(|| segments.iter().map(count_hits).sum::<usize>());
        });
        for (pool_name, pool) in thread_pools() {
            group.bench_function(format!("batch on {pool_name}"), |bencher| {
                bencher.iter(|| pool.install(|| query.batch(&segments, HitLimit::Nearest)));
            });
        }
    }
}

/// Times building all the BVHs of a new scene.
fn bvh_builds(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    group.sample_size(10);
    for (pool_name, pool) in thread_pools() {
        let prepare = |scene: &mut Scene| pool.install(|| Query::new(scene).prepare());
        group.bench_function(format!("terrain on {pool_name}"), |bencher| {
            bencher.iter_batched_ref(terrain, prepare, BatchSize::PerIteration);
        });
        group.bench_function(format!("city on {pool_name}"), |bencher| {
            bencher.iter_batched_ref(|| City::new().scene, prepare, BatchSize::PerIteration);
        });
    }
}

/// Measures the time per frame, where each frame edits the city and then runs one query. That query
/// has to update the TLAS.
fn scene_edits(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame");
    let edits: [(_, fn(&mut City)); 3] = [
        ("wander", City::wander),
        ("relink", City::relink),
        ("teleport", City::teleport),
    ];
    for (name, edit) in edits {
        let mut city = City::new();
        let segment = random_segments(&city.scene, 1)[0];
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                for _ in 0..EDITS_PER_FRAME {
                    edit(&mut city);
                }
                Query::new(&city.scene).nearest_hit(segment)
            });
        });
    }
}

/// Drives one lap of the demo tour. Returns the input events, and all the segments that the drive
/// manipulator cast.
fn record_lap(scene: &Scene) -> (Vec<Event>, Vec<LineSegment>) {
    let mut tour = Tour::new(scene);
    let mut pilot = Pilot::default();
    pilot.home(scene);

    let mut events = Vec::new();
    let mut probes = Vec::new();
    while let Some(event) = tour.next_event(&pilot) {
        pilot.play(&event, scene).unwrap();
        events.push(event);
        let step = pilot.drive().last_step();
        probes.extend(step.probes().map(|probe| probe.segment));
    }
    (events, probes)
}

/// Times the drive manipulator over one lap, and then times only that lap's segment queries.
fn driving(criterion: &mut Criterion) {
    let scene = terrain();
    let mut drive_at_home = DriveManipulator::default();
    drive_at_home.home(&scene);
    let (events, probes) = record_lap(&scene);
    let mut group = criterion.benchmark_group("lap");
    group.throughput(Throughput::Elements(events.len() as u64));

    group.bench_function("steps", |bencher| {
        bencher.iter(|| {
            let mut drive = drive_at_home.clone();
            for event in &events {
                _ = drive.handle(event, &scene);
            }
            drive.pose()
        });
    });

    let query = Query::new(&scene);
    group.bench_function("probes", |bencher| {
        bencher.iter(|| {
            for &probe in &probes {
                black_box(query.nearest_hit(probe));
            }
        });
    });
}

criterion_group!(
    benches,
    segment_queries,
    shapes::shape_queries,
    slivers::sliver_queries,
    bvh_builds,
    scene_edits,
    swarm::swarm_frames,
    driving
);
criterion_main!(benches);
