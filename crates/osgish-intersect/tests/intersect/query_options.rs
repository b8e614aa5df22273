//! Filters, back faces, blended attributes, and what is not loaded.

use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{down, hits, jitter, scaling, triangle, triangle_of, under};

#[test]
fn a_filter_gives_what_taking_the_node_away_gives() {
    for_each_scene(|scene, _, random| {
        let nodes = Vec::from_iter(scene.root_node().descendants().skip(1).map(NodeRef::id));
        let (hidden, mut without) = (nodes[random.usize(..nodes.len())], scene.clone());
        without.remove(hidden).unwrap();
        let keeps = |node: NodeRef<'_>| node.id() != hidden;
        let (filtered, plain) = (Query::new(scene).with_filter(&keeps), Query::new(&without));
        let segments = [(); 100].map(|()| LineSegment::new(anywhere(random), anywhere(random)));
        assert!(
            filtered
                .batch(&segments, HitLimit::All)
                .iter()
                .eq(plain.batch(&segments, HitLimit::All).iter())
        );
        for segment in segments {
            assert_eq!(filtered.nearest_hit(segment), plain.nearest_hit(segment));
            let ball = Capsule::sphere(segment.start, 0.3);
            assert_eq!(
                filtered.sweep(ball, segment.end - segment.start),
                plain.sweep(ball, segment.end - segment.start)
            );
        }
    });
}

#[test]
fn front_faces_are_the_hits_whose_normals_face_the_start() {
    for_each_scene(|scene, _, random| {
        let (both, front) = (
            Query::new(scene),
            Query::new(scene).with_faces(Faces::Front),
        );
        let segments = [(); 100].map(|()| LineSegment::new(anywhere(random), anywhere(random)));
        let batch = front.batch(&segments, HitLimit::Nearest);
        for (segment, nearest) in segments.into_iter().zip(batch.iter()) {
            let faces_start =
                |hit: &Hit| hit.world_normal().dot(&(segment.start - hit.world_point())) > 0.0;
            let mut expected = both.all_hits(segment);
            expected.retain(faces_start);
            assert_eq!(front.all_hits(segment), expected);
            assert_eq!(front.nearest_hit(segment).as_ref(), expected.first());
            assert_eq!(nearest.first(), expected.first());
            let mut visitor = IntersectVisitor::new().with_faces(Faces::Front);
            let id = visitor.add_segment(segment);
            scene.accept(&mut visitor);
            assert_eq!(visitor.hits(id), expected);

            let ball = Capsule::sphere(segment.start, 1.0);
            let mut expected = both.overlaps(ball);
            expected.retain(|touch| faces_start(touch.hit()));
            assert_eq!(front.overlaps(ball), expected);
        }
    });
}

#[test]
fn attributes_are_blended_at_a_hit() {
    let random = &mut fastrand::Rng::with_seed(1);
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let geometry = Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_uvs(corners.map(|[x, y, _]| [2.0 * x, 1.0 - y]))
        .with_normals(corners.map(|[x, y, _]| [x, y, 1.0]))
        .with_colors(corners.map(|[x, y, _]| [x, y, 0.5, 1.0]));
    let geometry = geometry.build().unwrap();
    for _ in 0..50 {
        let matrix = Isometry3::new(jitter(random), jitter(random)).to_homogeneous()
            * scaling(-2.0, 0.5, 3.0);
        let (scene, [x, y]) = (
            under(matrix, geometry.clone()),
            [(); 2].map(|()| random.f64() / 2.0),
        );
        let [start, end] = [1.0, -1.0].map(|z| matrix.transform_point(&Point3::new(x, y, z)));
        let hit = hits(&scene, LineSegment::new(start, end)).remove(0);
        assert_near(
            (hit.local_point(&scene).unwrap() - Point3::new(x, y, 0.0)).norm(),
            0.0,
        );
        assert_near(
            (hit.uv(&scene).unwrap() - Point2::new(2.0 * x, 1.0 - y)).norm(),
            0.0,
        );
        assert_near(hit.color(&scene).unwrap()[1], y);
        let normal = matrix
            .try_inverse()
            .unwrap()
            .transpose()
            .fixed_view::<3, 3>(0, 0)
            * Vector3::new(x, y, 1.0);
        assert_near(
            hit.smooth_normal(&scene).unwrap().dot(&normal.normalize()),
            1.0,
        );
    }
    let bare = Scene::with_root(triangle());
    let hit = hits(&bare, down(0.25, 0.25)).remove(0);
    assert_eq!((hit.uv(&bare), hit.smooth_normal(&bare)), (None, None));
}

#[test]
fn a_smooth_normal_turns_with_its_billboard() {
    let random = &mut fastrand::Rng::with_seed(2);
    for mode in [
        BillboardMode::Axial,
        BillboardMode::PointWorld,
        BillboardMode::PointEye,
    ] {
        let center = Point3::new(1.0, 2.0, 3.0);
        let mut scene = Scene::with_root(Billboard::new([center]).with_mode(mode));
        scene
            .add(scene.root(), Shape::sphere(1.0).build().unwrap())
            .unwrap();
        for _ in 0..30 {
            let segment = LineSegment::new(
                center + jitter(random).normalize() * 9.0,
                center + jitter(random) / 2.0,
            );
            let hit = hits(&scene, segment).remove(0);
            let outward = (hit.world_point() - center).normalize();
            assert!((*hit.smooth_normal(&scene).unwrap() - outward).norm() < 1e-6);
        }
    }
}

/// Pitfall 15.
#[test]
fn the_finest_level_answers_or_the_caller_is_told() -> Result<(), SceneError> {
    let floor = |z| triangle_of([[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]);
    let bound = BoundingSphere {
        center: Point3::origin(),
        radius: 6.0,
    };
    let probe = |x| LineSegment::new([x, 0.25, 10.0], [x, 0.25, -10.0]);
    let height = |scene: &Scene| hits(scene, probe(0.25))[0].world_point().z;
    for external in [
        External::new("fine.osgt"),
        External::new("fine.osgt").with_bound(bound),
    ] {
        let mut scene = Scene::with_root(Lod::paged([50.0..1e9, 1.0..50.0]));
        scene.add(scene.root(), floor(0.0))?;
        let fine = scene.add(scene.root(), external.clone())?;
        assert_eq!(
            (height(&scene), Query::new(&scene).unloaded(probe(0.25))),
            (0.0, vec![fine])
        );
        assert_eq!(
            Query::new(&scene).unloaded(probe(99.0)).is_empty(),
            external.bound().is_some()
        );

        let tile = scene
            .graft(fine, Scene::with_root(floor(5.0)).root_node())?
            .top();
        let from_afar = Query::new(&scene)
            .with_lod_selection(LodSelection::FromEye)
            .with_eye([0.0, 0.0, 900.0]);
        assert_eq!(from_afar.all_hits(probe(0.25))[0].world_point().z, 0.0);
        assert_eq!(
            (height(&scene), Query::new(&scene).unloaded(probe(0.25))),
            (5.0, vec![])
        );

        scene.remove(tile)?;
        assert_eq!(
            (height(&scene), Query::new(&scene).unloaded(probe(0.25))),
            (0.0, vec![fine])
        );
    }
    Ok(())
}

#[test]
fn a_region_has_no_back_faces_until_it_has_an_eye() {
    let scene = Scene::with_root(Shape::cuboid([1.0; 3]).build().unwrap());
    let count = |query: Query<'_>| query.select(&Polytope::default(), PrimitiveKind::ALL).len();
    let front = Query::new(&scene).with_faces(Faces::Front);
    assert_eq!(
        (count(front.clone()), count(front.with_eye([0.0, 0.0, 9.0]))),
        (12, 2)
    );
}
