//! Tests of `IntersectVisitor` and `Query::batch`, which both keep a hit list for each segment.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{
    downward_segment, random_vector, thread_pool, transformed_scene, translation, unit_triangle,
};

#[test]
fn each_segment_has_its_own_hit_list_which_grows_until_a_reset() {
    let scene = Scene::with_root(unit_triangle());
    let mut visitor = IntersectVisitor::new();
    // Only the first ten segments pass through the triangle.
    let ids: Vec<SegmentId> = (0..40)
        .map(|i| visitor.add_segment(downward_segment(f64::from(i) / 10.0 + 0.01, 0.05)))
        .collect();
    assert!(!visitor.has_hits());

    scene.accept(&mut visitor);
    scene.accept(&mut visitor);
    for (index, &id) in ids.iter().enumerate() {
        assert_eq!(visitor.hits(id).len(), if index < 10 { 2 } else { 0 });
    }

    // An id from before a reset, or from another visitor, has no hits.
    let foreign_id = IntersectVisitor::new().add_segment(downward_segment(0.25, 0.25));
    visitor.reset();
    visitor.add_segment(downward_segment(0.25, 0.25));
    scene.accept(&mut visitor);
    assert!(visitor.has_hits());
    assert!(visitor.hits(ids[0]).is_empty());
    assert!(visitor.hits(foreign_id).is_empty());
}

#[test]
fn the_eye_is_the_start_of_the_last_segment_until_an_eye_is_set() {
    let mut scene = Scene::with_root(Lod::new([0.0..5.0, 5.0..100.0]));
    let near_level = scene.add(scene.root(), unit_triangle()).unwrap();
    let far_level = scene.add(scene.root(), unit_triangle()).unwrap();
    let mut visitor = IntersectVisitor::new().with_lod_selection(LodSelection::FromEye);
    let id = visitor.add_segment(downward_segment(0.25, 0.25));
    visitor.add_segment(LineSegment::new([50.0, 0.0, 0.0], [51.0, 0.0, 0.0]));

    scene.accept(&mut visitor);
    visitor.set_eye(Point3::origin());
    scene.accept(&mut visitor);

    let drawables: Vec<NodeId> = visitor.hits(id).iter().map(Hit::drawable).collect();
    assert_eq!(drawables, [far_level, near_level]);
}

#[test]
fn a_visit_that_starts_below_the_root_ignores_the_transforms_above_its_start() {
    let scene = transformed_scene(translation(9.0, 0.0, 0.0), unit_triangle());
    let drawable = scene.root_node().children().next().unwrap();
    let mut visitor = IntersectVisitor::new();
    let id = visitor.add_segment(downward_segment(0.25, 0.25));

    drawable.accept(&mut visitor);

    let path = visitor.hits(id)[0].path(&scene).unwrap();
    assert!(path.nodes().eq([drawable.id()]));
}

#[test]
fn a_batch_has_one_hit_list_for_each_segment_on_any_number_of_threads() {
    let rng = &mut Rng::with_seed(1);
    let vertices: Vec<Point3<f64>> = (0..90).map(|_| random_vector(rng).into()).collect();
    let soup = Geometry::builder(vertices).with_primitives(PrimitiveMode::Triangles, 0..90);
    let scene = Scene::with_root(soup.build().unwrap());
    let mut segments: Vec<LineSegment> = (0..2000)
        .map(|_| LineSegment::new(random_vector(rng), random_vector(rng)))
        .collect();
    segments[7].start.x = f64::NAN;
    let query = Query::new(&scene);

    for threads in [1, 3] {
        let pool = thread_pool(threads);
        let batch = |limit| pool.install(|| query.batch(&segments, limit));
        let all = batch(HitLimit::All);
        let nearest = batch(HitLimit::Nearest);
        let any = batch(HitLimit::Any);

        for (index, &segment) in segments.iter().enumerate() {
            assert_eq!(all.hits(index), query.all_hits(segment));
            assert_eq!(nearest.hits(index), query.nearest_hit(segment).as_slice());
            assert_eq!(any.hits(index), query.any_hit(segment).as_slice());
        }
        assert_eq!(all.iter().len(), 2000);
        assert!(all.iter().flatten().count() > 2000);
        assert!(all.hits(2000).is_empty());
    }
    assert_eq!(query.batch(&[], HitLimit::All).iter().len(), 0);
}
