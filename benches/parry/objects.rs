//! Times the queries of one object against another.
//!
//! Each query first moves one of two balls to a new pose, as an application does in each frame.
//! osgish's time includes the edit of the scene and the creation of both `Query` values.

use osgish::{Geometry, Matrix4, Query, Scene, Shape, Transform, Vector3};

use crate::timing::print_row;

/// The distance within which `clashes` and parry's `contact` report a pair.
const CLEARANCE: f64 = 0.05;
/// Two results count as a mismatch if they differ by more than this.
const TOLERANCE: f64 = 1e-6;

/// Each case's name, the radius of the moving ball, and its distance from a fixed ball of radius 1.
const CASES: [(&str, f64, f64); 5] = [
    ("deep hit", 1.0, 1.0),
    ("grazing hit", 1.0, 1.97),
    ("near miss", 1.0, 2.01),
    ("nested", 0.9, 0.06),
    ("far apart", 1.0, 10.0),
];

const QUERIES: [(&str, QueryKind); 4] = [
    ("touches", QueryKind::Touches),
    ("contacts", QueryKind::Contacts),
    ("distance_to", QueryKind::Distance),
    ("clashes", QueryKind::Clashes),
];

#[derive(Clone, Copy)]
enum QueryKind {
    /// parry's `intersection_test`. The result is 1 for a hit, and 0 for a miss.
    Touches,
    /// parry's traversal of two BVHs, and its test of two triangles. The result is a count.
    Contacts,
    /// parry's `distance`.
    Distance,
    /// parry's `contact`. The result is the distance, or −1 if that exceeds [`CLEARANCE`].
    Clashes,
}

#[derive(Clone, Copy)]
struct Placement {
    translation: Vector3<f64>,
    axis_angle: Vector3<f64>,
}

/// A function that moves the second mesh, and runs one query with one library.
type Runner = Box<dyn FnMut(QueryKind, &Placement) -> f64>;

fn osgish_runner([fixed, moving]: &[Geometry; 2]) -> Runner {
    let mut scene = Scene::new();
    let fixed = scene.add(scene.root(), fixed.clone()).unwrap();
    let transform = scene.add(scene.root(), Transform::default()).unwrap();
    scene.add(transform, moving.clone()).unwrap();
    Query::new(&scene).prepare();

    Box::new(move |kind, placement| {
        let rotation = Matrix4::new_rotation(placement.axis_angle);
        let matrix = rotation.append_translation(&placement.translation);
        let node = scene.node_mut(transform).unwrap();
        node.transform_mut().unwrap().set_matrix(matrix);
        let first = Query::new(&scene).with_subgraph(fixed);
        let second = Query::new(&scene).with_subgraph(transform);
        match kind {
            QueryKind::Touches => first.touches(&second).into(),
            QueryKind::Contacts => first.contacts(&second).len() as f64,
            QueryKind::Distance => first
                .distance_to(&second, f64::INFINITY)
                .unwrap()
                .distance(),
            QueryKind::Clashes => {
                let clashes = first.clashes(&second, CLEARANCE);
                clashes.first().map_or(-1.0, |clash| clash.distance())
            }
        }
    })
}

/// Makes a [`Runner`] for parry. This is a macro because each float type has its own crate.
macro_rules! parry_runner {
    ($parry:ident, $real:ty, $geometries:expr) => {{
        use $parry::bounding_volume::BoundingVolume;
        use $parry::math::{Pose, Vector};
        use $parry::query::{contact, distance, intersection_test};
        use $parry::shape::{Shape, TriMesh};

        let to_parry = |v: Vector3<f64>| Vector::new(v.x as $real, v.y as $real, v.z as $real);
        let [fixed, moving] = $geometries.each_ref().map(|geometry| {
            let vertices = geometry.vertices().map(|vertex| to_parry(vertex.coords));
            TriMesh::new(vertices.collect(), geometry.triangles().collect()).unwrap()
        });

        Box::new(move |kind, placement: &Placement| {
            let still = Pose::IDENTITY;
            let pose = Pose::new(
                to_parry(placement.translation),
                to_parry(placement.axis_angle),
            );
            let touch = |a: &dyn Shape, b: &dyn Shape| {
                intersection_test(&still, a, &pose, b).unwrap().intersecting
            };
            match kind {
                QueryKind::Touches => touch(&fixed, &moving).into(),
                QueryKind::Contacts => {
                    let pairs = fixed.bvh().leaf_pairs(moving.bvh(), |a, b| {
                        a.aabb().intersects(&b.aabb().transform_by(&pose))
                    });
                    let pairs =
                        pairs.filter(|&(a, b)| touch(&fixed.triangle(a), &moving.triangle(b)));
                    pairs.count() as f64
                }
                QueryKind::Distance => distance(&still, &fixed, &pose, &moving)
                    .unwrap()
                    .distance
                    .into(),
                QueryKind::Clashes => {
                    let found = contact(&still, &fixed, &pose, &moving, CLEARANCE as $real);
                    found
                        .unwrap()
                        .map_or(-1.0, |found| found.dist.max(0.0).into())
                }
            }
        })
    }};
}

/// Prints the table's rows.
pub(crate) fn benchmark() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random_vector = || Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0);
    for (detail, pose_count) in [(0.8, 32), (8.0, 4)] {
        for (case, radius, distance) in CASES {
            let ball = |radius| Shape::sphere(radius).with_detail(detail).build().unwrap();
            let balls = [ball(1.0), ball(radius)];
            let mut runners: [Runner; 3] = [
                osgish_runner(&balls),
                parry_runner!(parry3d, f32, balls),
                parry_runner!(parry3d_f64, f64, balls),
            ];
            let poses: Vec<Placement> = (0..pose_count)
                .map(|_| Placement {
                    translation: random_vector().normalize() * distance,
                    axis_angle: random_vector() * 3.0,
                })
                .collect();
            for (query, kind) in QUERIES {
                let scene_name = format!("{case}, {} triangles", balls[0].triangle_count());
                let run = |library: usize, pose: &_| runners[library](kind, pose);
                print_row(&scene_name, query, &poses, TOLERANCE, run);
            }
        }
    }
}
