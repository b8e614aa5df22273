//! Random scenes, and brute-force reference algorithms for checking the results of queries.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::Hit;

use crate::{random_vector, scaling};

pub(crate) type Point = Point3<f64>;

/// The largest difference allowed between a query and brute force, in a scene about 10 units wide.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// A triangle, line or point of one instance of a drawable.
pub(crate) struct Primitive {
    pub(crate) path: NodePath,
    kind: PrimitiveKind,
    index: usize,
    /// The primitive's one, two or three vertices, in world space.
    pub(crate) vertices: Vec<Point>,
}

impl Primitive {
    /// Returns whether the hit is on this primitive of this instance.
    pub(crate) fn matches(&self, hit: &Hit, scene: &Scene) -> bool {
        self.kind == hit.kind()
            && self.index == hit.primitive()
            && hit.path(scene).as_ref() == Some(&self.path)
    }

    /// Returns the vertices if this primitive is a triangle.
    pub(crate) fn triangle(&self) -> Option<[Point; 3]> {
        self.vertices.as_slice().try_into().ok()
    }
}

/// Returns a random point in the region that the random scenes occupy.
pub(crate) fn random_point(rng: &mut Rng) -> Point {
    (random_vector(rng) * 7.0).into()
}

/// Calls `check` with each of several random scenes and the list of that scene's primitives.
///
/// Each scene has five instances of two meshes. Each instance is under two nested transforms,
/// which together shear it and may mirror it.
pub(crate) fn for_each_scene(mut check: impl FnMut(&Scene, &[Primitive], &mut Rng)) {
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let meshes = [5, 90].map(|triangles| scene.insert(random_soup(rng, triangles)));
        for instance in 0..5 {
            let outer = scene.add(scene.root(), random_transform(rng)).unwrap();
            let inner = scene.add(outer, random_transform(rng)).unwrap();
            scene.link(inner, meshes[instance % 2]).unwrap();
        }
        println!("seed {seed}");
        check(&scene, &all_primitives(&scene), rng);
    }
}

/// Returns a random pose combined with a non-uniform scale, which can be negative.
fn random_transform(rng: &mut Rng) -> Transform {
    let [x, y, z] = [(); 3].map(|()| (0.3 + 1.4 * rng.f64()) * [-1.0, 1.0][rng.usize(..2)]);
    let pose = Isometry3::new(random_vector(rng) * 2.0, random_vector(rng) * 3.0);
    Transform::new(pose.to_homogeneous() * scaling(x, y, z))
}

/// Returns a soup of random triangles, with lines and points that reuse some of their vertices.
fn random_soup(rng: &mut Rng, triangle_count: u32) -> Geometry {
    let mut vertices = Vec::new();
    for _ in 0..triangle_count {
        let center = random_vector(rng) * 3.0;
        vertices.extend([(); 3].map(|()| center + random_vector(rng)));
    }
    Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, 0..3 * triangle_count)
        .with_primitives(PrimitiveMode::LineStrip, 0..triangle_count / 2)
        .with_primitives(PrimitiveMode::Points, triangle_count..2 * triangle_count)
        .build()
        .unwrap()
}

fn all_primitives(scene: &Scene) -> Vec<Primitive> {
    let mut primitives = Vec::new();
    scene.visit(Traversal::default(), |visit| {
        let Some(geometry) = visit.node().geometry() else {
            return Flow::Continue;
        };
        let world_vertex = |index: u32| {
            let local_vertex = geometry.vertex(index).unwrap();
            visit.matrix().transform_point(&local_vertex)
        };
        for &kind in PrimitiveKind::ALL {
            let index_lists = (0..).map_while(|index| geometry.primitive(kind, index));
            for (index, vertex_indices) in index_lists.enumerate() {
                primitives.push(Primitive {
                    path: visit.path(),
                    kind,
                    index,
                    vertices: vertex_indices.map(world_vertex).collect(),
                });
            }
        }
        Flow::Continue
    });
    primitives
}

/// Returns the minimum of a convex function between 0 and 1, by ternary search.
fn convex_minimum(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-12 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) {
            high -= third;
        } else {
            low += third;
        }
    }
    function(low)
}

pub(crate) fn point_segment_distance(point: Point, [a, b]: [Point; 2]) -> f64 {
    let t = (point - a).dot(&(b - a)) / (b - a).norm_squared();
    // A segment of zero length gives NaN.
    let t = if t.is_nan() { 0.0 } else { t.clamp(0.0, 1.0) };
    (a.lerp(&b, t) - point).norm()
}

pub(crate) fn edges([a, b, c]: [Point; 3]) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Returns the `t` at which the line `start + t * direction` crosses a triangle.
///
/// The line is infinite in both directions, so `t` can be negative.
pub(crate) fn intersect_line(
    [a, b, c]: [Point; 3],
    start: Point,
    direction: Vector3<f64>,
) -> Option<f64> {
    // Solve a + u (b − a) + v (c − a) = start + t direction.
    let system = nalgebra::Matrix3::from_columns(&[b - a, c - a, -direction]);
    let [u, v, t]: [f64; 3] = (system.try_inverse()? * (start - a)).into();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(t)
}

pub(crate) fn point_triangle_distance(point: Point, triangle: [Point; 3]) -> f64 {
    let [a, b, c] = triangle;
    let normal = (b - a).cross(&(c - a)).try_normalize(1e-12);
    let face_distance = normal
        .and_then(|normal| intersect_line(triangle, point, normal))
        .map_or(f64::INFINITY, f64::abs);
    let edge_distances = edges(triangle).map(|edge| point_segment_distance(point, edge));
    edge_distances.into_iter().fold(face_distance, f64::min)
}

pub(crate) fn segment_triangle_distance([a, b]: [Point; 2], triangle: [Point; 3]) -> f64 {
    convex_minimum(|t| point_triangle_distance(a.lerp(&b, t), triangle))
}

/// Clips a triangle, line or point to a polytope, and returns the remaining vertices in no
/// particular order.
///
/// The candidates are the primitive's own vertices, the points where an edge crosses a plane, and
/// the points where the face crosses two planes. The candidates inside the polytope are kept.
pub(crate) fn clip(vertices: &[Point], polytope: &Polytope) -> Vec<Point> {
    let mut candidates = vertices.to_vec();
    for (index, plane) in polytope.planes().enumerate() {
        let chord = plane_crossings(plane, vertices);
        for earlier_plane in polytope.planes().take(index) {
            candidates.extend(plane_crossings(earlier_plane, &chord));
        }
        candidates.extend(chord);
    }
    candidates.retain(|&point| {
        polytope
            .planes()
            .all(|plane| plane.distance(point) > -1e-12)
    });
    candidates
}

/// Returns the points where a plane crosses the segments that join each pair of vertices.
fn plane_crossings(plane: &Plane, vertices: &[Point]) -> Vec<Point> {
    let mut crossings = Vec::new();
    for (index, &a) in vertices.iter().enumerate() {
        for &b in &vertices[..index] {
            let distance_a = plane.distance(a);
            let distance_b = plane.distance(b);
            if distance_a * distance_b < 0.0 {
                crossings.push(a.lerp(&b, distance_a / (distance_a - distance_b)));
            }
        }
    }
    crossings
}

/// Asserts that two numbers differ by less than [`TOLERANCE`].
#[track_caller]
pub(crate) fn assert_near(actual: f64, expected: f64) {
    let error = (actual - expected).abs();
    assert!(error < TOLERANCE, "{actual} is not {expected}");
}
