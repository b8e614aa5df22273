//! Tests a sample of every node kind with every scene writer, and with both ways of running a
//! query: through the scene's BVH (the TLAS), and by walking the graph.
//!
//! `NodeKind` is non-exhaustive, so the compiler gives no error when code outside osgish-core
//! overlooks a new kind. A test here fails instead, until the kind has an entry in [`samples`].

use osgish::io::internal::writable_extensions;
use osgish::{
    Billboard, CameraNode, CoordinateSystem, Drawable, External, Flow, Geode, Geometry, Group, Hit,
    IntersectVisitor, LineSegment, Lod, Matrix4, Nesting, NodeKind, Point3, Query, Scene, Sequence,
    Switch, Transform, Traversal, Vector3, Visit, Visitor,
};

/// The eye of every query. Some formats have no billboards, so their writers store a billboard's
/// drawables rotated to face the origin. The written file therefore matches the original scene only
/// for an eye at the origin.
const EYE: [f64; 3] = [0.0; 3];

/// The largest distance between two hit points that count as equal. It allows for `f32` vertices.
const MAX_HIT_DISTANCE: f64 = 1e-5;

/// The hit points of each segment of [`segments`], nearest first.
type HitPoints = Vec<Vec<Point3<f64>>>;

/// Returns one node of each kind. If a kind can move or hide its children, its sample is set up to
/// do that.
fn samples() -> Vec<NodeKind> {
    let translation = Matrix4::new_translation(&Vector3::new(0.5, 3.0, 0.25));
    let mut sequence = Sequence::new([1.0, 1.0]);
    sequence.set_current(1);
    vec![
        Group::new().into(),
        Transform::new(translation).into(),
        Switch::new([false, true]).into(),
        Lod::new([100.0..1000.0, 0.0..100.0]).into(),
        sequence.into(),
        External::new("content.osgt").into(),
        CameraNode::new(Nesting::Inside, translation, Matrix4::identity()).into(),
        CoordinateSystem::new()
            .with_origin([100.0, 200.0, 0.0])
            .into(),
        Geode::new().into(),
        Billboard::new([Point3::new(-2.0, 6.0, 0.0), Point3::new(2.0, 6.0, 0.0)]).into(),
        Drawable::new(triangle_at(0.0)).into(),
    ]
}

/// Returns an upright triangle that faces −y and is centred on `x`.
fn triangle_at(x: f64) -> Geometry {
    let vertices = [[x - 1.0, 0.0, -1.0], [x + 1.0, 0.0, -1.0], [x, 0.0, 2.0]];
    Geometry::new(vertices, [[0, 1, 2]]).unwrap()
}

/// Returns a scene with the sample under its root. Unless the sample has its own geometry, it gets
/// two triangles as its children.
fn scene_with(sample: &NodeKind) -> Scene {
    let mut scene = Scene::new();
    let node = scene.add(scene.root(), sample.clone()).unwrap();
    if scene.node(node).unwrap().geometry().is_none() {
        scene.add(node, triangle_at(-2.0)).unwrap();
        scene.add(node, triangle_at(2.0)).unwrap();
    }
    scene
}

/// Returns a row of segments along +y that covers every sample and avoids the triangles' edges.
fn segments() -> Vec<LineSegment> {
    (-24..24)
        .map(|step| 0.25 * f64::from(step) + 0.01)
        .map(|x| LineSegment::new([x, -10.0, 0.1], [x, 20.0, 0.1]))
        .collect()
}

/// Traces the segments with a [`Query`], which uses the TLAS.
fn tlas_hits(scene: &Scene) -> HitPoints {
    let query = Query::new(scene).with_eye(EYE);
    segments()
        .into_iter()
        .map(|segment| hit_points(&query.all_hits(segment)))
        .collect()
}

/// A wrapper that makes an [`IntersectVisitor`] walk the graph instead of using the TLAS.
struct GraphWalk(IntersectVisitor);

impl Visitor for GraphWalk {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0)
    }
}

/// Traces the segments with a [`GraphWalk`].
fn graph_walk_hits(scene: &Scene) -> HitPoints {
    let mut visitor = IntersectVisitor::new();
    let ids: Vec<_> = segments()
        .into_iter()
        .map(|segment| visitor.add_segment(segment))
        .collect();
    visitor.set_eye(EYE);

    let mut walk = GraphWalk(visitor);
    scene.accept(&mut walk);
    ids.into_iter()
        .map(|id| hit_points(walk.0.hits(id)))
        .collect()
}

fn hit_points(hits: &[Hit]) -> Vec<Point3<f64>> {
    hits.iter().map(Hit::world_point).collect()
}

/// Returns whether each segment has the same hits in both lists, to within [`MAX_HIT_DISTANCE`].
fn are_close(actual: &HitPoints, expected: &HitPoints) -> bool {
    actual.iter().zip(expected).all(|(actual, expected)| {
        actual.len() == expected.len()
            && actual
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).norm() <= MAX_HIT_DISTANCE)
    })
}

#[test]
fn every_kind_has_a_sample() {
    let sampled: Vec<&str> = samples().iter().map(NodeKind::label).collect();
    for label in NodeKind::LABELS {
        assert!(sampled.contains(label), "add a {label} to `samples`");
    }
}

#[test]
fn the_tlas_and_the_graph_walk_agree_on_every_kind() {
    for sample in samples() {
        let label = sample.label();
        let scene = scene_with(&sample);
        let hits = tlas_hits(&scene);
        assert!(
            hits.iter().any(|points| !points.is_empty()),
            "no segment hits the {label}"
        );
        assert_eq!(graph_walk_hits(&scene), hits, "{label}");
    }
}

#[test]
fn every_writer_keeps_the_hits_of_every_kind_or_names_the_kind_in_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    for sample in samples() {
        let label = sample.label();
        let scene = scene_with(&sample);
        let expected = tlas_hits(&scene);
        for extension in writable_extensions() {
            let file = folder.path().join(format!("sample.{extension}"));
            let warnings = osgish::io::write(&scene, &file).unwrap();
            let actual = tlas_hits(&osgish::io::read(&file).unwrap().scene);

            let names_the_kind = warnings.iter().any(|warning| {
                warning
                    .message()
                    .to_lowercase()
                    .contains(&label.to_lowercase())
            });
            assert!(
                are_close(&actual, &expected) || names_the_kind,
                ".{extension} changes the hits of a {label}, and warns only of {warnings:#?}"
            );
        }
    }
}
