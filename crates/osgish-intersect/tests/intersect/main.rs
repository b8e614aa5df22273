//! Intersection, through the public API.

mod batches;
mod brute_force;
mod intersect_visitor;
mod outliers;
mod picking;
mod polytopes_and_cuts;
mod query_options;
mod robustness;
mod scene_graph;
mod segment_triangle;
mod shape_casts;
mod terrain;
mod tlas_vs_graph_walk;
mod watertightness;

use osgish_core::{Flow, Geometry, Matrix4, Scene, Transform, Traversal, Vector3, Visit, Visitor};
use osgish_intersect::{Hit, IntersectVisitor, LineSegment, Query};

/// The triangle (0,0,0) (1,0,0) (0,1,0).
fn triangle() -> Geometry {
    triangle_of([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
}

fn triangle_of(corners: [[f64; 3]; 3]) -> Geometry {
    Geometry::new(corners, [[0, 1, 2]]).unwrap()
}

fn down(x: f64, y: f64) -> LineSegment {
    LineSegment::new([x, y, 1.0], [x, y, -1.0])
}

fn under(matrix: Matrix4<f64>, geometry: Geometry) -> Scene {
    let mut scene = Scene::with_root(Transform::new(matrix));
    scene.add(scene.root(), geometry).unwrap();
    scene
}

fn scaling(x: f64, y: f64, z: f64) -> Matrix4<f64> {
    Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z))
}

/// A vector within ±1 along each axis.
fn jitter(random: &mut fastrand::Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * random.f64() - 1.0)
}

/// An intersect visitor that is walked to every active node: no index, and no culling of groups.
struct PlainWalk(IntersectVisitor);

impl Visitor for PlainWalk {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0);
        Flow::Continue
    }
}

/// All the hits, having checked that every way of asking agrees.
#[track_caller]
fn hits(scene: &Scene, segment: LineSegment) -> Vec<Hit> {
    let query = Query::new(scene);
    let all = query.all_hits(segment);
    assert_eq!(query.nearest_hit(segment).as_ref(), all.first());
    assert_eq!(query.any_hit(segment).is_some(), !all.is_empty());
    let mut walk = PlainWalk(IntersectVisitor::new());
    let id = walk.0.add_segment(segment);
    scene.accept(&mut walk);
    assert_eq!(walk.0.hits(id), all);
    all
}

#[track_caller]
fn ratios(scene: &Scene, segment: LineSegment) -> Vec<f64> {
    hits(scene, segment).iter().map(Hit::ratio).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-14;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{found:?}"
    );
}
