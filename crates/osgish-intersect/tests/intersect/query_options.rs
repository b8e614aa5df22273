//! Tests of node filters, back-face culling, interpolated attributes and unloaded tiles.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{
    checked_hits, downward_segment, random_vector, scaling, transformed_scene, triangle,
    unit_triangle,
};

fn random_segments(rng: &mut Rng) -> [LineSegment; 100] {
    std::array::from_fn(|_| LineSegment::new(random_point(rng), random_point(rng)))
}

#[test]
fn filtering_out_a_node_gives_the_same_results_as_removing_it() {
    for_each_scene(|scene, _, rng| {
        let nodes: Vec<NodeId> = scene
            .root_node()
            .descendants()
            .skip(1)
            .map(NodeRef::id)
            .collect();
        let excluded = nodes[rng.usize(..nodes.len())];
        let filter = |node: NodeRef<'_>| node.id() != excluded;
        let filtered = Query::new(scene).with_filter(&filter);
        let mut pruned_scene = scene.clone();
        pruned_scene.remove(excluded).unwrap();
        let pruned = Query::new(&pruned_scene);
        let segments = random_segments(rng);

        let filtered_batch = filtered.batch(&segments, HitLimit::All);
        let pruned_batch = pruned.batch(&segments, HitLimit::All);
        assert!(filtered_batch.iter().eq(pruned_batch.iter()));

        for segment in segments {
            assert_eq!(filtered.nearest_hit(segment), pruned.nearest_hit(segment));
            let sphere = Capsule::sphere(segment.start, 0.3);
            let motion = segment.end - segment.start;
            assert_eq!(filtered.sweep(sphere, motion), pruned.sweep(sphere, motion));
        }
    });
}

#[test]
fn back_face_culling_keeps_only_the_hits_whose_normals_face_the_start() {
    for_each_scene(|scene, _, rng| {
        let both_faces = Query::new(scene);
        let front_faces = Query::new(scene).with_faces(Faces::Front);
        let segments = random_segments(rng);
        let batch = front_faces.batch(&segments, HitLimit::Nearest);

        for (segment, batch_hits) in segments.into_iter().zip(batch.iter()) {
            let faces_start =
                |hit: &Hit| hit.world_normal().dot(&(segment.start - hit.world_point())) > 0.0;

            let mut expected = both_faces.all_hits(segment);
            expected.retain(faces_start);
            assert_eq!(front_faces.all_hits(segment), expected);
            assert_eq!(front_faces.nearest_hit(segment).as_ref(), expected.first());
            assert_eq!(batch_hits.first(), expected.first());

            let mut visitor = IntersectVisitor::new().with_faces(Faces::Front);
            let id = visitor.add_segment(segment);
            scene.accept(&mut visitor);
            assert_eq!(visitor.hits(id), expected);

            let sphere = Capsule::sphere(segment.start, 1.0);
            let mut expected_overlaps = both_faces.overlaps(sphere);
            expected_overlaps.retain(|touch| faces_start(touch.hit()));
            assert_eq!(front_faces.overlaps(sphere), expected_overlaps);
        }
    });
}

#[test]
fn a_polytope_selection_culls_back_faces_only_if_the_query_has_an_eye() {
    let scene = Scene::with_root(Shape::cuboid([1.0; 3]).build().unwrap());
    let count = |query: &Query<'_>| query.select(&Polytope::default(), PrimitiveKind::ALL).len();
    let front_faces = Query::new(&scene).with_faces(Faces::Front);

    assert_eq!(count(&front_faces), 12);
    assert_eq!(count(&front_faces.with_eye([0.0, 0.0, 9.0])), 2);
}

#[test]
fn vertex_attributes_are_interpolated_at_a_hit() {
    let rng = &mut Rng::with_seed(1);
    // Each attribute is a linear function of the position, so its value at any hit is known.
    let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let geometry = Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_uvs(vertices.map(|[x, y, _]| [2.0 * x, 1.0 - y]))
        .with_normals(vertices.map(|[x, y, _]| [x, y, 1.0]))
        .with_colors(vertices.map(|[x, y, _]| [x, y, 0.5, 1.0]))
        .build()
        .unwrap();

    for _ in 0..50 {
        let pose = Isometry3::new(random_vector(rng), random_vector(rng));
        let matrix = pose.to_homogeneous() * scaling(-2.0, 0.5, 3.0);
        let scene = transformed_scene(matrix, geometry.clone());
        let x = rng.f64() / 2.0;
        let y = rng.f64() / 2.0;
        let [start, end] = [1.0, -1.0].map(|z| matrix.transform_point(&Point3::new(x, y, z)));

        let hit = checked_hits(&scene, LineSegment::new(start, end)).remove(0);

        let local_point = hit.local_point(&scene).unwrap();
        assert_near((local_point - Point3::new(x, y, 0.0)).norm(), 0.0);
        let uv = hit.uv(&scene).unwrap();
        assert_near((uv - Point2::new(2.0 * x, 1.0 - y)).norm(), 0.0);
        assert_near(hit.color(&scene).unwrap()[1], y);
        let inverse_transpose = matrix.try_inverse().unwrap().transpose();
        let expected_normal = inverse_transpose.fixed_view::<3, 3>(0, 0) * Vector3::new(x, y, 1.0);
        let normal = hit.smooth_normal(&scene).unwrap();
        assert_near(normal.dot(&expected_normal.normalize()), 1.0);
    }
}

#[test]
fn a_hit_on_a_geometry_without_attributes_has_no_uv_or_smooth_normal() {
    let scene = Scene::with_root(unit_triangle());

    let hit = checked_hits(&scene, downward_segment(0.25, 0.25)).remove(0);

    assert_eq!(hit.uv(&scene), None);
    assert_eq!(hit.smooth_normal(&scene), None);
}

#[test]
fn a_smooth_normal_rotates_with_its_billboard() {
    let rng = &mut Rng::with_seed(2);
    let center = Point3::new(1.0, 2.0, 3.0);
    let modes = [
        BillboardMode::Axial,
        BillboardMode::PointWorld,
        BillboardMode::PointEye,
    ];
    for mode in modes {
        let mut scene = Scene::with_root(Billboard::new([center]).with_mode(mode));
        let sphere = Shape::sphere(1.0).build().unwrap();
        scene.add(scene.root(), sphere).unwrap();

        for _ in 0..30 {
            let outside = center + random_vector(rng).normalize() * 9.0;
            let inside = center + random_vector(rng) / 2.0;
            let hit = checked_hits(&scene, LineSegment::new(outside, inside)).remove(0);

            let outward = (hit.world_point() - center).normalize();
            assert!((*hit.smooth_normal(&scene).unwrap() - outward).norm() < 1e-6);
        }
    }
}

/// When the fine level is not loaded, OSG returns a hit on the coarse level with no warning. osgish
/// returns the same hit, but can also report the unloaded level.
#[test]
fn a_query_hits_the_finest_loaded_level_and_reports_a_finer_unloaded_one() -> Result<(), SceneError>
{
    let floor_at = |z| triangle([[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]);
    let segment = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -10.0]);
    let distant_segment = LineSegment::new([99.0, 0.25, 10.0], [99.0, 0.25, -10.0]);
    let hit_height = |scene: &Scene| checked_hits(scene, segment)[0].world_point().z;
    let unbounded = External::new("fine.osgt");
    let bounded = External::new("fine.osgt").with_bound(BoundingSphere {
        center: Point3::origin(),
        radius: 6.0,
    });

    for external in [unbounded, bounded] {
        // At first only the coarse level, at z = 0, is loaded.
        let mut scene = Scene::with_root(Lod::paged([50.0..1e9, 1.0..50.0]));
        scene.add(scene.root(), floor_at(0.0))?;
        let fine_level = scene.add(scene.root(), external.clone())?;
        assert_eq!(hit_height(&scene), 0.0);
        assert_eq!(Query::new(&scene).unloaded(segment), [fine_level]);

        // An external node without a bound could be anywhere, so it is reported for every segment.
        let is_reported = !Query::new(&scene).unloaded(distant_segment).is_empty();
        assert_eq!(is_reported, external.bound().is_none());

        // Load the fine level, at z = 5. A distant eye still selects the coarse level.
        let fine_scene = Scene::with_root(floor_at(5.0));
        let tile = scene.graft(fine_level, fine_scene.root_node())?.top();
        let from_distant_eye = Query::new(&scene)
            .with_lod_selection(LodSelection::FromEye)
            .with_eye([0.0, 0.0, 900.0]);
        assert_eq!(from_distant_eye.all_hits(segment)[0].world_point().z, 0.0);
        assert_eq!(hit_height(&scene), 5.0);
        assert!(Query::new(&scene).unloaded(segment).is_empty());

        // Unload the fine level again.
        scene.remove(tile)?;
        assert_eq!(hit_height(&scene), 0.0);
        assert_eq!(Query::new(&scene).unloaded(segment), [fine_level]);
    }
    Ok(())
}
