//! Every question that is not a segment.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use osgish::{
    BoundingBox, Camera, Capsule, Cull, Faces, HitLimit, LineSegment, NodeRef, Plane, Polytope,
    PrimitiveKind, Query, Vector3, Viewport,
};

use crate::scenes::{City, sight_lines, terrain};

type Question = fn(&Query<'_>, LineSegment) -> usize;

/// Each is asked at the start of a sight line, and along it.
const QUESTIONS: [(&str, Question); 17] = [
    ("ray", |query, line| {
        query
            .ray_hits(line.start, way(line), HitLimit::Nearest)
            .len()
    }),
    ("ground", |query, line| {
        query.ground_below(line.start).iter().len()
    }),
    ("closest point", |query, line| {
        query.closest_point(line.start, f64::INFINITY).iter().len()
    }),
    ("sphere overlap", |query, line| {
        query.overlaps(Capsule::sphere(line.start, 5.0)).len()
    }),
    ("capsule overlap", |query, line| {
        query.overlaps(walker(line)).len()
    }),
    ("deepest overlap", |query, line| {
        query.deepest_overlap(walker(line)).iter().len()
    }),
    ("sphere sweep", |query, line| {
        query
            .sweep(Capsule::sphere(line.start, 0.5), way(line))
            .iter()
            .len()
    }),
    ("capsule sweep", |query, line| {
        query.sweep(walker(line), way(line)).iter().len()
    }),
    ("pick", |query, line| {
        query.pick(&camera(line), [400.0, 300.0], 3.0).len()
    }),
    ("rectangle", |query, line| {
        let corners = [[390.0, 290.0], [410.0, 310.0]];
        query
            .select_rectangle(&camera(line), corners, PrimitiveKind::ALL)
            .len()
    }),
    ("polytope", |query, line| {
        query.select(&room(line), PrimitiveKind::ALL).len()
    }),
    ("cut", |query, line| {
        Plane::new(line.start, way(line)).map_or(0, |plane| query.cut(plane, &room(line)).len())
    }),
    ("filter", |query, line| {
        let is_other = |node: NodeRef<'_>| node.name() != Some("my car");
        query
            .clone()
            .with_filter(&is_other)
            .nearest_hit(line)
            .iter()
            .len()
    }),
    ("front faces", |query, line| {
        query
            .clone()
            .with_faces(Faces::Front)
            .nearest_hit(line)
            .iter()
            .len()
    }),
    // Normals, UVs and colours are blended as this is.
    ("blend", |query, line| {
        query
            .nearest_hit(line)
            .and_then(|hit| black_box(hit.local_point(query.scene())))
            .iter()
            .len()
    }),
    ("unloaded", |query, line| query.unloaded(line).len()),
    ("cull", |query, line| {
        let mut cull = Cull::new(&camera(line));
        query.scene().accept(&mut cull);
        cull.draws().len()
    }),
];

fn way(line: LineSegment) -> Vector3<f64> {
    line.end - line.start
}

fn walker(line: LineSegment) -> Capsule {
    Capsule::new(line.start, line.start + Vector3::z(), 0.4)
}

fn camera(line: LineSegment) -> Camera {
    Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 1.0..500.0).looking_at(
        line.start,
        line.end,
        Vector3::z(),
    )
}

/// A cube of 40 m.
fn room(line: LineSegment) -> Polytope {
    let [min, max] = [-20.0, 20.0].map(|reach| line.start + Vector3::repeat(reach));
    Polytope::from_box(&BoundingBox { min, max })
}

pub(crate) fn shapes(criterion: &mut Criterion) {
    for (name, scene) in [("terrain", terrain()), ("city", City::new().scene)] {
        let (query, lines) = (Query::new(&scene), sight_lines(&scene, 1 << 10));
        query.prepare();
        let mut group = criterion.benchmark_group(format!("{name} shapes"));
        group
            .throughput(Throughput::Elements(lines.len() as u64))
            .sample_size(10);
        for (name, ask) in QUESTIONS {
            group.bench_function(name, |b| {
                b.iter(|| {
                    lines
                        .iter()
                        .for_each(|&line| _ = black_box(ask(&query, line)))
                });
            });
        }
    }
}
