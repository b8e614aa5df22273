//! Random scenes, and answers found by looking at every primitive with the plainest of methods.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::Hit;

use crate::{jitter, scaling};

pub(crate) type Point = Point3<f64>;

/// What two sound methods may differ by, in scenes of about ten units.
pub(crate) const NEAR: f64 = 1e-9;

pub(crate) struct Primitive {
    pub(crate) path: NodePath,
    pub(crate) kind: PrimitiveKind,
    pub(crate) index: usize,
    pub(crate) corners: Vec<Point>,
}

impl Primitive {
    pub(crate) fn is(&self, hit: &Hit, scene: &Scene) -> bool {
        (self.kind, self.index) == (hit.kind(), hit.primitive())
            && hit.path(scene).as_ref() == Some(&self.path)
    }

    pub(crate) fn triangle(&self) -> Option<[Point; 3]> {
        self.corners.clone().try_into().ok()
    }
}

pub(crate) fn anywhere(random: &mut Rng) -> Point {
    (jitter(random) * 7.0).into()
}

/// Calls `check` for each of several scenes: shared meshes under two transforms that shear and mirror.
pub(crate) fn for_each_scene(mut check: impl FnMut(&Scene, &[Primitive], &mut Rng)) {
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let meshes = [5, 90].map(|triangles| scene.insert(soup(random, triangles)));
        for instance in 0..5 {
            let outer = scene.add(scene.root(), warp(random)).unwrap();
            let inner = scene.add(outer, warp(random)).unwrap();
            scene.link(inner, meshes[instance % 2]).unwrap();
        }
        println!("seed {seed}");
        check(&scene, &primitives(&scene), random);
    }
}

fn warp(random: &mut Rng) -> Transform {
    let [x, y, z] = [(); 3].map(|()| (0.3 + 1.4 * random.f64()) * [-1.0, 1.0][random.usize(..2)]);
    let pose = Isometry3::new(jitter(random) * 2.0, jitter(random) * 3.0);
    Transform::new(pose.to_homogeneous() * scaling(x, y, z))
}

fn soup(random: &mut Rng, triangles: u32) -> Geometry {
    let corners = (0..triangles).flat_map(|_| {
        let center = jitter(random) * 3.0;
        [(); 3].map(|()| center + jitter(random))
    });
    Geometry::builder(Vec::from_iter(corners))
        .with_primitives(PrimitiveMode::Triangles, 0..3 * triangles)
        .with_primitives(PrimitiveMode::LineStrip, 0..triangles / 2)
        .with_primitives(PrimitiveMode::Points, triangles..2 * triangles)
        .build()
        .unwrap()
}

fn primitives(scene: &Scene) -> Vec<Primitive> {
    let mut all = Vec::new();
    scene.visit(Traversal::default(), |visit| {
        let Some(geometry) = visit.node().geometry() else {
            return Flow::Continue;
        };
        let placed = |&vertex: &u32| {
            visit
                .matrix()
                .transform_point(&geometry.vertex(vertex).unwrap())
        };
        for &kind in PrimitiveKind::ALL {
            all.extend((0..).map_while(|index| {
                let corners = geometry
                    .primitive(kind, index)?
                    .map(|index| placed(&index))
                    .collect();
                Some(Primitive {
                    path: visit.path(),
                    kind,
                    index,
                    corners,
                })
            }));
        }
        Flow::Continue
    });
    all
}

/// The least value of a convex function on 0…1.
pub(crate) fn least(value: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-12 {
        let third = (high - low) / 3.0;
        if value(low + third) < value(high - third) {
            high -= third;
        } else {
            low += third;
        }
    }
    value(low)
}

pub(crate) fn point_to_line(point: Point, [a, b]: [Point; 2]) -> f64 {
    let along = (point - a).dot(&(b - a)) / (b - a).norm_squared();
    let along = if along.is_nan() {
        0.0
    } else {
        along.clamp(0.0, 1.0)
    };
    (a.lerp(&b, along) - point).norm()
}

pub(crate) fn edges([a, b, c]: [Point; 3]) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The `u`, `v` and `t` for which `a + u (b − a) + v (c − a)` is `start + t way`, if that is in the triangle.
pub(crate) fn pierces(
    [a, b, c]: [Point; 3],
    start: Point,
    way: Vector3<f64>,
) -> Option<Vector3<f64>> {
    let uvt = nalgebra::Matrix3::from_columns(&[b - a, c - a, -way]).try_inverse()? * (start - a);
    (uvt.x >= 0.0 && uvt.y >= 0.0 && uvt.x + uvt.y <= 1.0).then_some(uvt)
}

pub(crate) fn point_to_triangle(point: Point, triangle @ [a, b, c]: [Point; 3]) -> f64 {
    let normal = (b - a).cross(&(c - a)).try_normalize(1e-12);
    let to_face = normal.and_then(|normal| pierces(triangle, point, normal));
    let to_edges = edges(triangle).map(|edge| point_to_line(point, edge));
    to_edges
        .into_iter()
        .fold(to_face.map_or(f64::INFINITY, |uvt| uvt.z.abs()), f64::min)
}

pub(crate) fn line_to_triangle([a, b]: [Point; 2], triangle: [Point; 3]) -> f64 {
    least(|along| point_to_triangle(a.lerp(&b, along), triangle))
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < NEAR, "{found} is not {expected}");
}
