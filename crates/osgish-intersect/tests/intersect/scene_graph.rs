//! Tests of how transforms, masks, LODs, billboards and graph edits affect a mesh's hits.

use osgish_core::*;
use osgish_intersect::*;

use crate::{
    assert_all_near, assert_no_hits, checked_hits, downward_segment, hit_ratios, scaling,
    transformed_scene, translation, triangle, unit_triangle,
};

/// An x coordinate inside the triangle under transform `a` in [`two_instances`].
const X_IN_A: f64 = -4.75;
/// An x coordinate inside the triangle under transform `b` in [`two_instances`].
const X_IN_B: f64 = 5.25;

/// Returns a scene with one triangle under two transforms: `a` at x = −5, and `b` at x = 5.
///
/// Also returns the ids of `a`, `b` and the shared drawable.
fn two_instances() -> (Scene, [NodeId; 3]) {
    let mut scene = Scene::new();
    let shared = scene.insert(unit_triangle());
    let [a, b] = [("a", -5.0), ("b", 5.0)].map(|(name, x)| {
        let transform = Node::new(Transform::from_translation([x, 0.0, 0.0])).with_name(name);
        let transform = scene.add(scene.root(), transform).unwrap();
        scene.link(transform, shared).unwrap();
        transform
    });
    (scene, [a, b, shared])
}

/// Returns a hit's path as text, or `None` if the path is not in the scene.
fn path_text(scene: &Scene, hit: &Hit) -> Option<String> {
    Some(hit.path(scene)?.display(scene).to_string())
}

fn set_transform(scene: &mut Scene, id: NodeId, transform: Transform) {
    *scene.node_mut(id).unwrap().transform_mut().unwrap() = transform;
}

#[test]
fn hits_are_sorted_by_ratio_regardless_of_instance_scale_and_child_order() {
    let near = Matrix4::identity();
    let far = Matrix4::new_scaling(10.0).append_translation(&Vector3::new(0.0, 0.0, -20.0));
    for matrices in [[near, far], [far, near]] {
        let mut scene = Scene::new();
        for matrix in matrices {
            let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
            scene.add_geode(transform, [unit_triangle()]).unwrap();
        }

        let segment = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -30.0]);
        assert_all_near(&hit_ratios(&scene, segment), &[0.25, 0.75]);
    }
}

#[test]
fn a_hit_has_the_path_of_the_instance_that_was_hit() {
    let (scene, [_, _, shared]) = two_instances();

    let hit = &checked_hits(&scene, downward_segment(X_IN_B, 0.25))[0];

    assert_eq!(path_text(&scene, hit).unwrap(), "b");
    assert_eq!(hit.drawable(), shared);
    let matrix = hit.path(&scene).unwrap().matrix(&scene).unwrap();
    assert_eq!(matrix, translation(5.0, 0.0, 0.0));
}

#[test]
fn a_hit_keeps_its_path_until_a_link_on_that_path_is_removed() {
    for (x, name) in [(X_IN_A, "a"), (X_IN_B, "b")] {
        let (mut scene, [a, b, shared]) = two_instances();
        let (hit_parent, other_parent) = if name == "a" { (a, b) } else { (b, a) };
        let hit = checked_hits(&scene, downward_segment(x, 0.25)).remove(0);

        scene.unlink(other_parent, shared).unwrap();
        scene.link(scene.root(), shared).unwrap();
        assert_eq!(path_text(&scene, &hit).as_deref(), Some(name));

        // The drawable is still linked to the root, but the hit must not switch to that path.
        scene.unlink(hit_parent, shared).unwrap();
        assert_eq!(path_text(&scene, &hit), None);
    }
}

#[test]
fn removing_another_parent_of_the_drawable_does_not_change_a_hit() {
    let (mut scene, [a, ..]) = two_instances();
    scene.unlink(scene.root(), a).unwrap();
    let segment = downward_segment(X_IN_B, 0.25);
    let hits_before = checked_hits(&scene, segment);

    scene.remove(a).unwrap();

    assert_eq!(checked_hits(&scene, segment), hits_before);
    assert_eq!(path_text(&scene, &hits_before[0]).as_deref(), Some("b"));
}

#[test]
fn queries_reflect_edits_without_an_explicit_update() {
    let (mut scene, [a, b, shared]) = two_instances();
    let low_segment = |x| downward_segment(x, 0.25);
    let high_segment = |x| LineSegment::new([x, 0.25, 150.0], [x, 0.25, 50.0]);
    let assert_is_low = |scene: &Scene, x| {
        assert_eq!(hit_ratios(scene, low_segment(x)), [0.5]);
        assert_no_hits(scene, high_segment(x));
    };
    let assert_is_high = |scene: &Scene, x| {
        assert_no_hits(scene, low_segment(x));
        assert_eq!(hit_ratios(scene, high_segment(x)), [0.5]);
    };
    assert_is_low(&scene, X_IN_A);
    assert_is_low(&scene, X_IN_B);

    // Raising the shared geometry raises both instances.
    let raised = unit_triangle().map_vertices(|vertex| vertex + Vector3::z() * 100.0);
    let mut drawable = scene.node_mut(shared).unwrap();
    drawable.set_geometry(raised.unwrap()).unwrap();
    assert_is_high(&scene, X_IN_A);
    assert_is_high(&scene, X_IN_B);

    // Lowering one transform lowers only its own instance.
    set_transform(
        &mut scene,
        a,
        Transform::from_translation([-5.0, 0.0, -100.0]),
    );
    assert_is_low(&scene, X_IN_A);
    assert_is_high(&scene, X_IN_B);

    scene.remove(b).unwrap();
    assert_no_hits(&scene, high_segment(X_IN_B));
}

#[test]
fn a_drawable_is_hit_only_if_its_own_mask_and_its_parents_mask_match_the_query() {
    for (geode_mask, drawable_mask) in [(2, !0), (!0, 2)] {
        let mut scene = Scene::new();
        let geode = Node::new(Geode::new()).with_mask(geode_mask);
        let geode = scene.add(scene.root(), geode).unwrap();
        let drawable = Node::new(unit_triangle()).with_mask(drawable_mask);
        scene.add(geode, drawable).unwrap();
        let hit_count = |query_mask: u32| {
            let query = Query::new(&scene).with_mask(query_mask);
            query.all_hits(downward_segment(0.25, 0.25)).len()
        };

        assert_eq!([0, 1, 2].map(hit_count), [0, 0, 1]);
    }
}

#[test]
fn an_lod_uses_its_finest_level_unless_the_query_selects_levels_from_the_eye() {
    let mut scene = Scene::with_root(Lod::new([0.0..5.0, 5.0..100.0]));
    let near_level = scene.add(scene.root(), unit_triangle()).unwrap();
    let far_level = scene.add(scene.root(), unit_triangle()).unwrap();
    // The query has no eye of its own, so the segment's start serves as the eye.
    let segment = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -1.0]);
    let hit_drawables = |query: Query<'_>| -> Vec<NodeId> {
        query.all_hits(segment).iter().map(Hit::drawable).collect()
    };

    assert_eq!(hit_drawables(Query::new(&scene)), [near_level]);
    let from_eye = Query::new(&scene).with_lod_selection(LodSelection::FromEye);
    assert_eq!(hit_drawables(from_eye), [far_level]);
}

#[test]
fn a_billboard_faces_the_start_of_each_segment() {
    let mut scene = Scene::with_root(Billboard::new([Point3::new(10.0, 0.0, 0.0)]));
    let upright = triangle([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 2.0]]);
    scene.add(scene.root(), upright).unwrap();
    let target = Point3::new(10.0, 0.0, 0.5);

    for angle in [0.0, 1.0, 3.0, -2.0_f64] {
        let outward = Vector3::new(angle.cos(), angle.sin(), 0.0);
        let segment = LineSegment::new(target + outward * 3.0, target - outward);
        let hit = &checked_hits(&scene, segment)[0];
        assert_all_near(
            &[hit.ratio(), hit.world_normal().dot(&outward)],
            &[0.75, 1.0],
        );
    }
}

#[test]
fn nothing_is_hit_below_a_singular_non_finite_or_projective_matrix() {
    let rotation = Matrix4::from_euler_angles(0.1, 0.2, 0.3);
    let mut projective = Matrix4::identity();
    projective.m41 = 0.5;
    let matrices = [
        scaling(1.0, 1.0, 0.0),
        rotation * scaling(1.0, 0.0, 1.0) * rotation,
        scaling(f64::NAN, 1.0, 1.0),
        projective,
    ];
    let segment = downward_segment(0.25, 0.25);

    for matrix in matrices {
        let mut scene = transformed_scene(matrix, unit_triangle());
        assert_no_hits(&scene, segment);

        // The triangle is hit again once its matrix is valid.
        let root = scene.root();
        set_transform(&mut scene, root, Transform::default());
        assert_eq!(hit_ratios(&scene, segment), [0.5]);
    }
}

#[test]
fn a_mesh_under_a_matrix_and_its_computed_inverse_is_hit_despite_rounding() {
    for angle in (0..100).map(|step| f64::from(step) / 16.0) {
        let rotation = Matrix4::from_euler_angles(0.3 * angle, 0.2, angle);
        let linear = rotation * Matrix4::new_scaling(1.7);
        let matrix = linear.append_translation(&Vector3::new(1.0, 2.0, 3.0));
        let mut scene = Scene::with_root(Transform::new(matrix));
        let inverse = Transform::new(matrix.try_inverse().unwrap());
        let inverse = scene.add(scene.root(), inverse).unwrap();
        scene.add(inverse, unit_triangle()).unwrap();

        assert_all_near(&hit_ratios(&scene, downward_segment(0.25, 0.25)), &[0.5]);
    }
}

#[test]
fn a_graph_with_a_trillion_instances_is_queried_without_listing_them() {
    // Each level holds the previous level twice: once directly, and once under a translation. The
    // result is a grid of 2⁴⁰ triangles, four units apart.
    let mut scene = Scene::with_root(unit_triangle());
    for level in 0..40 {
        let previous = scene.root();
        let group = scene.insert(Group::new());
        let offset = Vector3::ith(level % 2, f64::from(4 << (level / 2)));
        let transform = scene
            .add(group, Transform::from_translation(offset))
            .unwrap();
        scene.link(group, previous).unwrap();
        scene.link(transform, previous).unwrap();
        scene.set_root(group).unwrap();
    }

    let hits = Query::new(&scene).all_hits(downward_segment(4000.25, 80_000.25));

    assert_eq!(hits.len(), 1);
    let matrix = hits[0].path(&scene).unwrap().matrix(&scene).unwrap();
    assert_eq!((matrix.m14, matrix.m24), (4000.0, 80_000.0));
}
