//! Tests of intersection queries through the public API, and the helpers that they share.

mod batches;
mod brute_force;
mod clashes;
mod dug_grids;
mod inside;
mod intersect_visitor;
mod outliers;
mod picking;
mod polytopes_and_cuts;
mod query_options;
mod robustness;
mod scene_graph;
mod segment_triangle;
mod shape_casts;
mod swept_grids;
mod terrain;
mod tlas_vs_graph_walk;
mod watertightness;

use fastrand::Rng;
use osgish_core::{Flow, Geometry, Matrix4, Scene, Transform, Traversal, Vector3, Visit, Visitor};
use osgish_intersect::{Hit, IntersectVisitor, LineSegment, Query};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Returns the triangle with the vertices (0, 0, 0), (1, 0, 0) and (0, 1, 0).
fn unit_triangle() -> Geometry {
    triangle([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
}

fn triangle(vertices: [[f64; 3]; 3]) -> Geometry {
    Geometry::new(vertices, [[0, 1, 2]]).unwrap()
}

/// Returns a vertical segment from z = 1 to z = −1.
fn downward_segment(x: f64, y: f64) -> LineSegment {
    LineSegment::new([x, y, 1.0], [x, y, -1.0])
}

/// Returns a scene whose root is a transform, with the geometry as its only child.
fn transformed_scene(matrix: Matrix4<f64>, geometry: Geometry) -> Scene {
    let mut scene = Scene::with_root(Transform::new(matrix));
    scene.add(scene.root(), geometry).unwrap();
    scene
}

fn scaling(x: f64, y: f64, z: f64) -> Matrix4<f64> {
    Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z))
}

fn translation(x: f64, y: f64, z: f64) -> Matrix4<f64> {
    Matrix4::new_translation(&Vector3::new(x, y, z))
}

/// Returns a vector whose components are uniformly distributed between −1 and 1.
fn random_vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

fn thread_pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.build().unwrap()
}

/// A slow but simple visitor to check queries against. It applies an intersect visitor to every
/// node that the traversal reaches.
///
/// It does not use the TLAS, and does not cull groups by their bounds.
struct UnculledWalk(IntersectVisitor);

impl Visitor for UnculledWalk {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0);
        Flow::Continue
    }
}

/// Returns all of a segment's hits.
///
/// Also asserts that `nearest_hit`, `any_hit` and an [`UnculledWalk`] agree with those hits.
#[track_caller]
fn checked_hits(scene: &Scene, segment: LineSegment) -> Vec<Hit> {
    let query = Query::new(scene);
    let hits = query.all_hits(segment);
    assert_eq!(query.nearest_hit(segment).as_ref(), hits.first());
    assert_eq!(query.any_hit(segment).is_some(), !hits.is_empty());

    let mut walk = UnculledWalk(IntersectVisitor::new());
    let id = walk.0.add_segment(segment);
    scene.accept(&mut walk);
    assert_eq!(walk.0.hits(id), hits);
    hits
}

/// Returns each hit's ratio (its fraction of the way along the segment), using [`checked_hits`].
#[track_caller]
fn hit_ratios(scene: &Scene, segment: LineSegment) -> Vec<f64> {
    let hits = checked_hits(scene, segment);
    hits.iter().map(Hit::ratio).collect()
}

#[track_caller]
fn assert_no_hits(scene: &Scene, segment: LineSegment) {
    let hits = checked_hits(scene, segment);
    assert!(hits.is_empty(), "{segment:?} has the hits {hits:?}");
}

/// Asserts that two lists of numbers differ only by rounding error.
#[track_caller]
fn assert_all_near(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len(), "{actual:?}");
    for (a, b) in actual.iter().zip(expected) {
        assert!((a - b).abs() < 1e-14, "{actual:?} is not {expected:?}");
    }
}
