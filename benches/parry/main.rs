//! Times point queries and sweeps in osgish and in parry's `f32` and `f64` builds.
//!
//! Run it with `cargo run --release --package osgish-parry`. Any further arguments are scene files,
//! which are benchmarked after the built-in meshes.

mod inside;
#[allow(dead_code, reason = "only the `speed` benchmark uses the city")]
#[path = "../speed/scenes.rs"]
mod scenes;

use cpu_time::ThreadTime;
use osgish::{Capsule, LineSegment, Query, Scene, Shape, Vector3};

const QUERY_COUNT: usize = 4000;
const ROUNDS: usize = 7;
/// Two results count as a mismatch if they differ by more than this.
const TOLERANCE: f64 = 1e-3;
/// The least distance from a query's start to the mesh. It exceeds the size of every swept shape.
const MIN_START_CLEARANCE: f64 = 0.95;

const QUERIES: [(&str, QueryKind); 3] = [
    ("closest point", QueryKind::ClosestPoint),
    (
        "sphere sweep",
        QueryKind::Sweep {
            radius: 0.5,
            axis_length: 0.0,
        },
    ),
    (
        "capsule sweep",
        QueryKind::Sweep {
            radius: 0.4,
            axis_length: 0.5,
        },
    ),
];

#[derive(Clone, Copy)]
enum QueryKind {
    /// A search for the point that is closest to a segment's start.
    ClosestPoint,
    /// A sweep of an upright capsule from a segment's start to its end.
    Sweep { radius: f64, axis_length: f64 },
}

/// A function that runs one query with one library, on one mesh.
///
/// It returns the distance to the closest point or, for a sweep, the *ratio*: the fraction of the
/// segment that the shape travels before it hits.
type Runner<'a> = Box<dyn Fn(QueryKind, LineSegment) -> Option<f64> + 'a>;

fn osgish_runner(scene: &Scene) -> Runner<'_> {
    let query = Query::new(scene);
    query.prepare();
    Box::new(move |kind, LineSegment { start, end }| match kind {
        QueryKind::ClosestPoint => Some(query.closest_point(start, f64::INFINITY)?.distance()),
        QueryKind::Sweep {
            radius,
            axis_length,
        } => {
            let capsule = Capsule::new(start, start + Vector3::z() * axis_length, radius);
            Some(query.sweep(capsule, end - start)?.hit().ratio())
        }
    })
}

/// Makes a [`Runner`] for parry. This is a macro because each float type has its own crate.
macro_rules! parry_runner {
    ($parry:ident, $real:ty, $geometry:expr) => {{
        use $parry::math::{Pose, Vector};
        use $parry::query::{PointQuery, ShapeCastOptions, cast_shapes};
        use $parry::shape::{Ball, Capsule, Shape, TriMesh};

        let to_parry = |point: osgish::Point3<f64>| {
            Vector::new(point.x as $real, point.y as $real, point.z as $real)
        };
        let vertices = $geometry.vertices().map(to_parry).collect();
        let mesh = TriMesh::new(vertices, $geometry.triangles().collect()).unwrap();

        Box::new(move |kind, segment: LineSegment| {
            let start = to_parry(segment.start);
            let end = to_parry(segment.end);
            let QueryKind::Sweep {
                radius,
                axis_length,
            } = kind
            else {
                let closest = mesh.project_local_point(start, false).point;
                return Some((closest - start).length().into());
            };

            let ball = Ball::new(radius as $real);
            let axis = Vector::Z * axis_length as $real;
            let capsule = Capsule::new(Vector::ZERO, axis, radius as $real);
            let shape: &dyn Shape = if axis_length == 0.0 { &ball } else { &capsule };
            let hit = cast_shapes(
                &Pose::IDENTITY,
                Vector::ZERO,
                &mesh,
                &Pose::from_translation(start),
                end - start,
                shape,
                ShapeCastOptions::with_max_time_of_impact(1.0),
            );
            Some(hit.unwrap()?.time_of_impact.into())
        })
    }};
}

/// Times osgish, parry's `f32` build and parry's `f64` build. The three take turns for several
/// rounds.
///
/// Returns each runner's best time in microseconds per query, and the number of queries for which
/// osgish and the `f64` build disagree.
fn measure(
    runners: &[Runner<'_>; 3],
    kind: QueryKind,
    segments: &[LineSegment],
) -> ([f64; 3], usize) {
    let mut best_times = [f64::INFINITY; 3];
    let mut results: [Vec<Option<f64>>; 3] = Default::default();
    for _ in 0..ROUNDS {
        for (index, runner) in runners.iter().enumerate() {
            let start = ThreadTime::now();
            results[index] = segments
                .iter()
                .map(|&segment| runner(kind, segment))
                .collect();
            let microseconds = start.elapsed().as_secs_f64() * 1e6 / segments.len() as f64;
            best_times[index] = best_times[index].min(microseconds);
        }
    }

    // A sweep that hits nothing counts as a ratio of 2, which differs from the ratio of any hit.
    let [osgish, _, parry_f64] = results;
    let mismatches = osgish
        .iter()
        .zip(&parry_f64)
        .filter(|(a, b)| (a.unwrap_or(2.0) - b.unwrap_or(2.0)).abs() > TOLERANCE)
        .count();
    (best_times, mismatches)
}

/// Derives a short segment from a long one, to imitate the queries of a character controller.
///
/// The short segment starts 1 m from the surface, and is 2 m long.
fn near_segment(query: &Query<'_>, far: LineSegment) -> Option<LineSegment> {
    let touch = query.closest_point(far.start, f64::INFINITY)?;
    let start = touch.hit().world_point() + *touch.normal();
    Some(LineSegment::new(
        start,
        start + (far.end - start).normalize() * 2.0,
    ))
}

/// Prints the table's rows for one mesh.
fn benchmark_mesh(mesh_name: &str, scene: &Scene) {
    let geometry = scene.root_node().geometry().unwrap();
    let runners = [
        osgish_runner(scene),
        parry_runner!(parry3d, f32, geometry),
        parry_runner!(parry3d_f64, f64, geometry),
    ];

    let query = Query::new(scene);
    let mut far = scenes::random_segments(scene, QUERY_COUNT);
    let mut near: Vec<LineSegment> = far
        .iter()
        .filter_map(|&segment| near_segment(&query, segment))
        .collect();
    // Skip the segments that start too close to the mesh. The libraries deliberately give different
    // results for a shape that already touches the mesh at the start.
    for segments in [&mut far, &mut near] {
        segments.retain(|segment| {
            query
                .closest_point(segment.start, MIN_START_CLEARANCE)
                .is_none()
        });
    }

    for (query_name, kind) in QUERIES {
        for (range, segments) in [("far", &far), ("near", &near)] {
            let ([osgish, parry_f32, parry_f64], mismatches) = measure(&runners, kind, segments);
            let ratio = osgish / parry_f32.min(parry_f64);
            println!(
                "| {mesh_name} | {query_name}, {range} | {osgish:.2} | {parry_f32:.2} \
                 | {parry_f64:.2} | {ratio:.2} | {mismatches} |"
            );
        }
    }
}

fn main() {
    let ball = Shape::sphere(50.0).with_detail(8.0).build().unwrap();
    let mut meshes = vec![
        ("terrain".into(), scenes::terrain()),
        ("ball".into(), Scene::with_root(ball)),
        ("town".into(), scenes::merge_meshes(&osgish::demo::town())),
    ];
    for path in std::env::args().skip(1) {
        let mesh = scenes::merge_meshes(&osgish::io::read(&path).unwrap().scene);
        meshes.push((path, mesh));
    }

    println!(
        "| mesh | query | osgish, µs | parry f32 | parry f64 | ratio to the faster \
         | results that differ |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    inside::benchmark();
    for (name, scene) in &meshes {
        benchmark_mesh(name, scene);
    }
}
