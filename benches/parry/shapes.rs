//! Times closest-point queries and sweeps.

use osgish::{Capsule, LineSegment, Query, Scene, Shape, Vector3};

use crate::timing::print_row;
use crate::{QUERY_COUNT, TOLERANCE, scenes};

/// The result for a sweep that hits nothing. It differs from the ratio of any hit.
const NO_HIT: f64 = 2.0;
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
            let query_name = format!("{query_name}, {range}");
            let run =
                |library: usize, &segment: &_| runners[library](kind, segment).unwrap_or(NO_HIT);
            print_row(mesh_name, &query_name, segments, TOLERANCE, run);
        }
    }
}

/// Prints the table's rows for the built-in meshes, and then for some scene files.
pub(crate) fn benchmark(files: impl Iterator<Item = String>) {
    let ball = Shape::sphere(50.0).with_detail(8.0).build().unwrap();
    let mut meshes = vec![
        ("terrain".into(), scenes::terrain()),
        ("ball".into(), Scene::with_root(ball)),
        ("town".into(), scenes::merge_meshes(&osgish::demo::town())),
    ];
    for path in files {
        let mesh = scenes::merge_meshes(&osgish::io::read(&path).unwrap().scene);
        meshes.push((path, mesh));
    }

    for (name, scene) in &meshes {
        benchmark_mesh(name, scene);
    }
}
