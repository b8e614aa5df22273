//! The intersect visitor's bookkeeping, and batches.

use osgish_core::*;
use osgish_intersect::*;

use crate::{down, jitter, triangle, under};

#[test]
fn each_segment_has_its_own_list_and_lists_add_up_until_a_reset() {
    let scene = Scene::with_root(triangle());
    let mut visitor = IntersectVisitor::new();
    let ids: Vec<_> = (0..40)
        .map(|i| visitor.add_segment(down(f64::from(i) / 10.0 + 0.01, 0.05)))
        .collect();
    assert!(!visitor.has_hits());
    scene.accept(&mut visitor);
    scene.accept(&mut visitor);
    assert!(
        ids.iter()
            .map(|&id| visitor.hits(id).len())
            .eq((0..40).map(|i| if i < 10 { 2 } else { 0 }))
    );

    let foreign = IntersectVisitor::new().add_segment(down(0.25, 0.25));
    visitor.reset();
    visitor.add_segment(down(0.25, 0.25));
    scene.accept(&mut visitor);
    assert!(
        visitor.has_hits() && visitor.hits(ids[0]).is_empty() && visitor.hits(foreign).is_empty()
    );
}

#[test]
fn the_last_segment_added_gives_the_eye_unless_it_is_set() {
    let mut scene = Scene::with_root(Lod::new([0.0..5.0, 5.0..100.0]));
    let [near, far] = [(); 2].map(|()| scene.add(scene.root(), triangle()).unwrap());
    let mut visitor = IntersectVisitor::new().with_lod_selection(LodSelection::FromEye);
    let close = visitor.add_segment(down(0.25, 0.25));
    visitor.add_segment(LineSegment::new([50.0, 0.0, 0.0], [51.0, 0.0, 0.0]));
    scene.accept(&mut visitor);
    visitor.set_eye(Point3::origin());
    scene.accept(&mut visitor);
    assert!(
        visitor
            .hits(close)
            .iter()
            .map(Hit::drawable)
            .eq([far, near])
    );
}

#[test]
fn a_visit_from_another_node_has_that_nodes_parent_as_its_world() {
    let scene = under(
        Matrix4::new_translation(&Vector3::new(9.0, 0.0, 0.0)),
        triangle(),
    );
    let drawable = scene.root_node().children().next().unwrap();
    let mut visitor = IntersectVisitor::new();
    let id = visitor.add_segment(down(0.25, 0.25));
    drawable.accept(&mut visitor);
    assert!(
        visitor.hits(id)[0]
            .path(&scene)
            .unwrap()
            .nodes()
            .eq([drawable.id()])
    );
}

#[test]
fn a_batch_gives_each_segment_its_own_answer_on_any_number_of_threads() {
    let random = &mut fastrand::Rng::with_seed(1);
    let corners: Vec<Point3<f64>> = (0..90).map(|_| jitter(random).into()).collect();
    let soup = Geometry::builder(corners).with_primitives(PrimitiveMode::Triangles, 0..90);
    let scene = Scene::with_root(soup.build().unwrap());
    let mut segments: Vec<_> = (0..2000)
        .map(|_| LineSegment::new(jitter(random), jitter(random)))
        .collect();
    segments[7].start.x = f64::NAN;
    let query = Query::new(&scene);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let batch = |limit| pool.install(|| query.batch(&segments, limit));
        let (all, nearest, any) = (
            batch(HitLimit::All),
            batch(HitLimit::Nearest),
            batch(HitLimit::Any),
        );
        for (index, &segment) in segments.iter().enumerate() {
            assert_eq!(all.hits(index), query.all_hits(segment));
            assert_eq!(nearest.hits(index), query.nearest_hit(segment).as_slice());
            assert_eq!(any.hits(index), query.any_hit(segment).as_slice());
        }
        assert!(
            all.iter().len() == 2000
                && all.iter().flatten().count() > 2000
                && all.hits(2000).is_empty()
        );
    }
    assert_eq!(query.batch(&[], HitLimit::All).iter().len(), 0);
}
