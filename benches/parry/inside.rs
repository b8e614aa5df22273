//! Times inside tests and signed distances on closed meshes.

use std::f64::consts::TAU;

use fastrand::Rng;
use osgish::{Geometry, Point3, Query, Scene, Shape, Vector3};

use crate::timing::print_row;
use crate::{QUERY_COUNT, TOLERANCE};

#[derive(Clone, Copy)]
enum PointQuery {
    Contains,
    SignedDistance,
}

/// A function that runs one query with one library. An inside test returns 1 or 0.
type Runner<'a> = Box<dyn Fn(PointQuery, Point3<f64>) -> f64 + 'a>;

fn osgish_runner(scene: &Scene) -> Runner<'_> {
    let query = Query::new(scene);
    Box::new(move |kind, point| match kind {
        PointQuery::Contains => u8::from(query.contains(point)).into(),
        PointQuery::SignedDistance => query.signed_distance(point).unwrap().distance(),
    })
}

/// Makes a [`Runner`] for parry, which takes the sign from the closest feature's pseudonormal.
macro_rules! parry_runner {
    ($parry:ident, $real:ty, $geometry:expr) => {{
        use $parry::query::PointQuery as _;
        use $parry::shape::{TriMesh, TriMeshFlags};

        let to_parry = |point: Point3<f64>| {
            $parry::math::Vector::new(point.x as $real, point.y as $real, point.z as $real)
        };
        let vertices = $geometry.vertices().map(to_parry).collect();
        let flags = TriMeshFlags::ORIENTED
            | TriMeshFlags::MERGE_DUPLICATE_VERTICES
            | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        let mesh = TriMesh::with_flags(vertices, $geometry.triangles().collect(), flags).unwrap();
        Box::new(move |kind, point| match kind {
            PointQuery::Contains => u8::from(mesh.contains_local_point(to_parry(point))).into(),
            PointQuery::SignedDistance => {
                mesh.distance_to_local_point(to_parry(point), false).into()
            }
        })
    }};
}

/// Returns a tube with `5 * side²` quads that follows a trefoil knot, about 100 m across.
fn knot(side: u32) -> Geometry {
    let length = 5 * side;
    let axis_at = |angle: f64| {
        let radius = 28.0 + 14.0 * (3.0 * angle).cos();
        let (sin, cos) = (2.0 * angle).sin_cos();
        Point3::new(radius * cos, radius * sin, 14.0 * (3.0 * angle).sin())
    };
    let vertices = (0..length * side).map(|index| {
        let angle = TAU * f64::from(index / side) / f64::from(length);
        let tangent = (axis_at(angle + 1e-4) - axis_at(angle)).normalize();
        let normal = tangent.cross(&Vector3::z()).normalize();
        let (sin, cos) = (TAU * f64::from(index % side) / f64::from(side)).sin_cos();
        let vertex = axis_at(angle) + (normal * cos + tangent.cross(&normal) * sin) * 8.0;
        vertex.map(|x| f64::from(x as f32))
    });
    let triangles = (0..length * side).flat_map(|index| {
        let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[along, around]| {
            (index / side + along) % length * side + (index + around) % side
        });
        [[a, b, c], [a, c, d]]
    });
    Geometry::new(vertices, triangles).unwrap()
}

/// Returns points within 1 m of the surface, points inside, and points in a box twice as wide as
/// the mesh's AABB.
fn point_sets(scene: &Scene) -> [(&'static str, Vec<Point3<f64>>); 3] {
    let query = Query::new(scene);
    let bounds = scene.root_node().bounding_box().unwrap();
    let mut rng = Rng::with_seed(1);
    let mut around = std::iter::repeat_with(|| {
        bounds.center() + bounds.half_size().map(|x| x * (4.0 * rng.f64() - 2.0))
    });
    let far = around.by_ref().take(QUERY_COUNT).collect();
    let inside = around.filter(|&point| query.contains(point));
    let inside: Vec<_> = inside.take(QUERY_COUNT).collect();
    let near = inside.iter().map(|&point| {
        let touch = query.signed_distance(point).unwrap();
        touch.hit().world_point() + *touch.normal() * (2.0 * rng.f64() - 1.0)
    });
    [("near", near.collect()), ("inside", inside), ("far", far)]
}

/// Prints the table's rows.
pub(crate) fn benchmark() {
    let meshes = [
        ("box", Shape::cuboid([50.0, 30.0, 20.0]).build().unwrap()),
        ("knot", knot(10)),
        ("knot", knot(100)),
        (
            "ball",
            Shape::sphere(50.0).with_detail(8.0).build().unwrap(),
        ),
    ];
    for (name, geometry) in meshes {
        let scene = Scene::with_root(geometry.clone());
        let runners: [Runner<'_>; 3] = [
            osgish_runner(&scene),
            parry_runner!(parry3d, f32, geometry),
            parry_runner!(parry3d_f64, f64, geometry),
        ];
        let point_sets = point_sets(&scene);
        for (query_name, kind) in [
            ("contains", PointQuery::Contains),
            ("signed distance", PointQuery::SignedDistance),
        ] {
            for (range, points) in &point_sets {
                let mesh_name = format!("{name}, {} triangles", geometry.triangle_count());
                let query_name = format!("{query_name}, {range}");
                let run = |library: usize, &point: &_| runners[library](kind, point);
                print_row(&mesh_name, &query_name, points, TOLERANCE, run);
            }
        }
    }
}
