//! Segment queries on meshes of long, thin triangles, beside a grid with as many triangles.

use std::f64::consts::TAU;

use criterion::{Criterion, Throughput};
use fastrand::Rng;
use osgish::{Geometry, HitLimit, LineSegment, Point3, Query, Scene, Vector3};

use crate::scenes::random_segments;
use crate::thread_pools;

const TRIANGLE_COUNT: u32 = 200_000;

type Triangle = [[f64; 3]; 3];

/// Times vertical and random segments on each mesh, singly and in batches on one thread.
pub(crate) fn sliver_queries(criterion: &mut Criterion) {
    let [(_, pool), _] = thread_pools();
    for (mesh_name, scene) in meshes() {
        let query = Query::new(&scene);
        let mut group = criterion.benchmark_group(format!("slivers/{mesh_name}"));
        for (kind, segments) in segment_sets(&scene, 1 << 14) {
            group.throughput(Throughput::Elements(segments.len() as u64));
            group.bench_function(format!("{kind}, nearest"), |bencher| {
                let cast = |&segment| query.nearest_hit(segment);
                bencher.iter(|| segments.iter().filter_map(cast).count());
            });
            group.bench_function(format!("{kind}, all"), |bencher| {
                let count_hits = |&segment| query.all_hits(segment).len();
                bencher.iter(|| segments.iter().map(count_hits).sum::<usize>());
            });
            group.bench_function(format!("{kind}, batch"), |bencher| {
                bencher.iter(|| pool.install(|| query.batch(&segments, HitLimit::Nearest)));
            });
        }
    }
}

/// Returns vertical segments through the scene's AABB, and segments between random points from
/// just below it to just above it.
fn segment_sets(scene: &Scene, count: usize) -> [(&'static str, Vec<LineSegment>); 2] {
    let bounds = scene.root_node().bounding_box().unwrap();
    let [bottom, top] = [bounds.min.z - 10.0, bounds.max.z + 10.0];
    let at_height = |point: Point3<f64>, z| Point3::new(point.x, point.y, z);
    let mut rng = Rng::with_seed(3);
    let mut at_random_height = |point| at_height(point, bottom + (top - bottom) * rng.f64());
    let (vertical, random) = random_segments(scene, count)
        .into_iter()
        .map(|LineSegment { start, end }| {
            (
                LineSegment::new(at_height(start, top), at_height(start, bottom)),
                LineSegment::new(at_random_height(start), at_random_height(end)),
            )
        })
        .unzip();
    [("vertical", vertical), ("random", random)]
}

/// Returns the meshes, each of which is about 100 m across.
fn meshes() -> [(&'static str, Scene); 8] {
    let rng = &mut Rng::with_seed(4);
    [
        ("grid", grid()),
        ("strips", strips(|| 0.0)),
        ("strips at random heights", strips(|| 100.0 * rng.f64())),
        ("parallel needles", needles(rng, 0.0)),
        ("crossing needles", needles(rng, 30.0)),
        ("disc", fan(0.0)),
        ("cone", fan(50.0)),
        ("tilted cylinder", cylinder()),
    ]
    .map(|(name, triangles)| {
        let indices = (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
        let vertices = triangles.into_iter().flatten();
        let vertices = vertices.map(|vertex| vertex.map(|x| f64::from(x as f32)));
        (
            name,
            Scene::with_root(Geometry::new(vertices, indices).unwrap()),
        )
    })
}

/// Returns the two triangles of each quad.
fn quads(count: u32, corners: impl FnMut(u32) -> [[f64; 3]; 4]) -> Vec<Triangle> {
    let quads = (0..count).map(corners);
    quads
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect()
}

fn grid() -> Vec<Triangle> {
    let side = (TRIANGLE_COUNT / 2).isqrt();
    quads(side * side, |cell| {
        [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[right, up]| {
            let steps = [cell % side + right, cell / side + up];
            let [x, y] = steps.map(|step| 100.0 * f64::from(step) / f64::from(side));
            [x, y, (x / 7.0).sin() * (y / 9.0).cos()]
        })
    })
}

/// Returns horizontal strips that run diagonally, and cover a square when seen from above.
fn strips(mut height: impl FnMut() -> f64) -> Vec<Triangle> {
    let count = TRIANGLE_COUNT / 2;
    quads(count, |strip| {
        let z = height();
        let [near, far] = [strip, strip + 1].map(|i| 50.0 * f64::from(i) / f64::from(count));
        [(near, 0.0), (far, 0.0), (far, 50.0), (near, 50.0)]
            .map(|(across, along)| [along + across, along - across, z])
    })
}

/// Returns separate triangles, a few millimetres wide, at random places along a cube's diagonal.
/// Each tip is displaced at random by up to `scatter` on each axis.
fn needles(rng: &mut Rng, scatter: f64) -> Vec<Triangle> {
    let mut random = |size: f64| Vector3::from_fn(|_, _| size * rng.f64());
    let needle = |_| {
        let base = random(50.0);
        let tip = base.add_scalar(50.0) - random(scatter);
        [base, base + random(0.005), tip].map(Into::into)
    };
    (0..TRIANGLE_COUNT).map(needle).collect()
}

/// Returns one of `count` points around the unit circle.
fn on_circle(index: u32, count: u32) -> (f64, f64) {
    (TAU * f64::from(index % count) / f64::from(count)).sin_cos()
}

fn fan(height: f64) -> Vec<Triangle> {
    let rim = |index| {
        let (y, x) = on_circle(index, TRIANGLE_COUNT);
        [50.0 * x, 50.0 * y, 0.0]
    };
    let triangle = |index| [[0.0, 0.0, height], rim(index), rim(index + 1)];
    (0..TRIANGLE_COUNT).map(triangle).collect()
}

/// Returns the side of a cylinder whose axis is a cube's diagonal.
fn cylinder() -> Vec<Triangle> {
    let count = TRIANGLE_COUNT / 2;
    let u = Vector3::new(1.0, -1.0, 0.0).normalize() * 25.0;
    let v = Vector3::new(1.0, 1.0, -2.0).normalize() * 25.0;
    quads(count, |i| {
        [(i, 0.0), (i + 1, 0.0), (i + 1, 60.0), (i, 60.0)].map(|(index, along)| {
            let (sin, cos) = on_circle(index, count);
            (u * cos + v * sin).add_scalar(along).into()
        })
    })
}
