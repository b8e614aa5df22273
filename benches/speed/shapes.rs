//! Benchmarks of rays, shape casts, overlaps, selections, query options and frustum culling.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use osgish::{
    BoundingBox, Camera, Capsule, Cull, Faces, HitLimit, LineSegment, NodeRef, Plane, Polytope,
    PrimitiveKind, Query, Vector3, Viewport,
};

use crate::scenes::{City, random_segments, terrain};

/// A function that runs one query and returns the number of results.
///
/// The segment says where to run the query: at the segment's start, and in its direction.
type QueryFn = fn(&Query<'_>, LineSegment) -> usize;

const QUERIES: [(&str, QueryFn); 17] = [
    ("ray", |query, segment| {
        let hits = query.ray_hits(segment.start, direction(segment), HitLimit::Nearest);
        hits.len()
    }),
    ("ground", |query, segment| {
        count(query.ground_below(segment.start))
    }),
    ("closest point", |query, segment| {
        count(query.closest_point(segment.start, f64::INFINITY))
    }),
    ("sphere overlap", |query, segment| {
        query.overlaps(Capsule::sphere(segment.start, 5.0)).len()
    }),
    ("capsule overlap", |query, segment| {
        query.overlaps(upright_capsule(segment)).len()
    }),
    ("deepest overlap", |query, segment| {
        count(query.deepest_overlap(upright_capsule(segment)))
    }),
    ("sphere sweep", |query, segment| {
        count(query.sweep(Capsule::sphere(segment.start, 0.5), direction(segment)))
    }),
    ("capsule sweep", |query, segment| {
        count(query.sweep(upright_capsule(segment), direction(segment)))
    }),
    ("pick", |query, segment| {
        query.pick(&camera(segment), [400.0, 300.0], 3.0).len()
    }),
    ("rectangle", |query, segment| {
        let corners = [[390.0, 290.0], [410.0, 310.0]];
        let selections = query.select_rectangle(&camera(segment), corners, PrimitiveKind::ALL);
        selections.len()
    }),
    ("polytope", |query, segment| {
        query.select(&cube(segment), PrimitiveKind::ALL).len()
    }),
    ("cut", |query, segment| {
        let plane = Plane::new(segment.start, direction(segment));
        plane.map_or(0, |plane| query.cut(plane, &cube(segment)).len())
    }),
    ("filter", |query, segment| {
        let filter = |node: NodeRef<'_>| node.name() != Some("my car");
        count(query.clone().with_filter(&filter).nearest_hit(segment))
    }),
    ("front faces", |query, segment| {
        count(query.clone().with_faces(Faces::Front).nearest_hit(segment))
    }),
    // Normals, UVs and colours are interpolated like `local_point`, so they need no benchmarks of
    // their own.
    ("blend", |query, segment| {
        let hit = query.nearest_hit(segment);
        count(hit.and_then(|hit| black_box(hit.local_point(query.scene()))))
    }),
    ("unloaded", |query, segment| query.unloaded(segment).len()),
    ("cull", |query, segment| {
        let mut cull = Cull::new(&camera(segment));
        query.scene().accept(&mut cull);
        cull.draws().len()
    }),
];

pub(crate) fn shape_queries(criterion: &mut Criterion) {
    for (scene_name, scene) in [("terrain", terrain()), ("city", City::new().scene)] {
        let segments = random_segments(&scene, 1 << 10);
        let query = Query::new(&scene);
        query.prepare();
        let mut group = criterion.benchmark_group(format!("{scene_name} shapes"));
        group.throughput(Throughput::Elements(segments.len() as u64));
        group.sample_size(10);

        for (query_name, run_query) in QUERIES {
            group.bench_function(query_name, |bencher| {
                bencher.iter(|| {
                    for &segment in &segments {
                        black_box(run_query(&query, segment));
                    }
                });
            });
        }
    }
}

fn count<T>(result: Option<T>) -> usize {
    usize::from(result.is_some())
}

fn direction(segment: LineSegment) -> Vector3<f64> {
    segment.end - segment.start
}

/// Returns a capsule as large as a person, at the segment's start.
fn upright_capsule(segment: LineSegment) -> Capsule {
    Capsule::new(segment.start, segment.start + Vector3::z(), 0.4)
}

/// Returns a camera that looks along the segment from its start.
fn camera(segment: LineSegment) -> Camera {
    let camera = Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 1.0..500.0);
    camera.looking_at(segment.start, segment.end, Vector3::z())
}

/// Returns a cube with sides of 40 m, centred on the segment's start.
fn cube(segment: LineSegment) -> Polytope {
    let half_size = Vector3::repeat(20.0);
    Polytope::from_box(&BoundingBox {
        min: segment.start - half_size,
        max: segment.start + half_size,
    })
}
