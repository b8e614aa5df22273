//! What the graph above a mesh does to its hits.

use osgish_core::*;
use osgish_intersect::*;

use crate::{assert_close, down, hits, ratios, scaling, triangle, triangle_of, under};

fn names(scene: &Scene, hit: &Hit) -> Option<String> {
    Some(hit.path(scene)?.display(scene).to_string())
}

/// One triangle under transforms `a` and `b`, which shift it to x = −5 and x = 5.
fn two_instances() -> (Scene, [NodeId; 3]) {
    let mut scene = Scene::new();
    let shared = scene.insert(triangle());
    let [a, b] = [("a", -5.0), ("b", 5.0)].map(|(name, x)| {
        let shift = Node::new(Transform::from_translation([x, 0.0, 0.0])).with_name(name);
        let shift = scene.add(scene.root(), shift).unwrap();
        scene.link(shift, shared).unwrap();
        shift
    });
    (scene, [a, b, shared])
}

#[test]
fn hits_are_sorted_by_world_ratio_whatever_the_scale_and_the_order() {
    let far = Matrix4::new_scaling(10.0).append_translation(&Vector3::new(0.0, 0.0, -20.0));
    for matrices in [[Matrix4::identity(), far], [far, Matrix4::identity()]] {
        let mut scene = Scene::new();
        for matrix in matrices {
            let place = scene.add(scene.root(), Transform::new(matrix)).unwrap();
            scene.add_geode(place, [triangle()]).unwrap();
        }
        let segment = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -30.0]);
        assert_close(&ratios(&scene, segment), &[0.25, 0.75]);
    }
}

#[test]
fn a_hit_names_its_own_instance() {
    let (scene, [_, _, shared]) = two_instances();
    let hit = &hits(&scene, down(5.25, 0.25))[0];
    assert_eq!(
        (names(&scene, hit).unwrap(), hit.drawable()),
        ("b".into(), shared)
    );
    let matrix = hit.path(&scene).unwrap().matrix(&scene).unwrap();
    assert_eq!(
        matrix,
        Matrix4::new_translation(&Vector3::new(5.0, 0.0, 0.0))
    );
}

#[test]
fn a_path_lasts_as_long_as_its_links_and_never_becomes_another() {
    for (x, name) in [(-4.75, "a"), (5.25, "b")] {
        let (mut scene, [a, b, shared]) = two_instances();
        let (own, other) = if name == "a" { (a, b) } else { (b, a) };
        let hit = hits(&scene, down(x, 0.25)).remove(0);
        scene.unlink(other, shared).unwrap();
        scene.link(scene.root(), shared).unwrap();
        assert_eq!(names(&scene, &hit).as_deref(), Some(name));
        scene.unlink(own, shared).unwrap();
        assert_eq!(names(&scene, &hit), None);
    }
}

#[test]
fn a_hit_is_the_same_after_another_parent_of_its_drawable_has_gone() {
    let (mut scene, [a, ..]) = two_instances();
    scene.unlink(scene.root(), a).unwrap();
    let before = hits(&scene, down(5.25, 0.25));
    scene.remove(a).unwrap();
    assert_eq!(hits(&scene, down(5.25, 0.25)), before);
    assert_eq!(names(&scene, &before[0]).as_deref(), Some("b"));
}

#[test]
fn queries_follow_edits_with_no_other_call() {
    let (mut scene, [a, b, shared]) = two_instances();
    let high = |x| LineSegment::new([x, 0.25, 150.0], [x, 0.25, 50.0]);
    let both = |scene: &Scene, x| [down(x, 0.25), high(x)].map(|segment| ratios(scene, segment));
    let (low, raised) = ([vec![0.5], vec![]], [vec![], vec![0.5]]);
    assert_eq!(
        [both(&scene, -4.75), both(&scene, 5.25)],
        [low.clone(), low.clone()]
    );

    let lifted = triangle()
        .map_vertices(|vertex| vertex + Vector3::z() * 100.0)
        .unwrap();
    scene
        .node_mut(shared)
        .unwrap()
        .set_geometry(lifted)
        .unwrap();
    assert_eq!(
        [both(&scene, -4.75), both(&scene, 5.25)],
        [raised.clone(), raised.clone()]
    );

    *scene.node_mut(a).unwrap().transform_mut().unwrap() =
        Transform::from_translation([-5.0, 0.0, -100.0]);
    assert_eq!([both(&scene, -4.75), both(&scene, 5.25)], [low, raised]);

    scene.remove(b).unwrap();
    assert_eq!(ratios(&scene, high(5.25)), [0.0; 0]);
}

#[test]
fn a_mask_on_a_group_or_on_a_drawable_hides_it() {
    for (group_mask, drawable_mask) in [(2, !0), (!0, 2)] {
        let mut scene = Scene::new();
        let geode = scene
            .add(scene.root(), Node::new(Geode::new()).with_mask(group_mask))
            .unwrap();
        scene
            .add(geode, Node::new(triangle()).with_mask(drawable_mask))
            .unwrap();
        let count = |mask: u32| {
            Query::new(&scene)
                .with_mask(mask)
                .all_hits(down(0.25, 0.25))
                .len()
        };
        assert_eq!([0, 1, 2].map(count), [0, 0, 1]);
    }
}

#[test]
fn an_lod_goes_by_the_segments_start_only_when_asked_to() {
    let mut scene = Scene::with_root(Lod::new([0.0..5.0, 5.0..100.0]));
    let [near, far] = [(); 2].map(|()| scene.add(scene.root(), triangle()).unwrap());
    let segment = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -1.0]);
    let found = |query: Query<'_>| {
        query
            .all_hits(segment)
            .iter()
            .map(Hit::drawable)
            .collect::<Vec<_>>()
    };
    assert_eq!(found(Query::new(&scene)), [near]);
    assert_eq!(
        found(Query::new(&scene).with_lod_selection(LodSelection::FromEye)),
        [far]
    );
}

#[test]
fn a_billboard_faces_each_segments_start() {
    let mut scene = Scene::with_root(Billboard::new([Point3::new(10.0, 0.0, 0.0)]));
    scene
        .add(
            scene.root(),
            triangle_of([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 2.0]]),
        )
        .unwrap();
    for angle in [0.0, 1.0, 3.0, -2.0_f64] {
        let (middle, out) = (
            Point3::new(10.0, 0.0, 0.5),
            Vector3::new(angle.cos(), angle.sin(), 0.0),
        );
        let hit = &hits(&scene, LineSegment::new(middle + out * 3.0, middle - out))[0];
        assert_close(&[hit.ratio(), hit.world_normal().dot(&out)], &[0.75, 1.0]);
    }
}

#[test]
fn nothing_is_hit_below_a_matrix_that_cannot_be_inverted() {
    let turn = Matrix4::from_euler_angles(0.1, 0.2, 0.3);
    let mut perspective = Matrix4::identity();
    perspective.m41 = 0.5;
    let flat = turn * scaling(1.0, 0.0, 1.0) * turn;
    for matrix in [
        scaling(1.0, 1.0, 0.0),
        flat,
        scaling(f64::NAN, 1.0, 1.0),
        perspective,
    ] {
        let mut scene = under(matrix, triangle());
        assert_eq!(ratios(&scene, down(0.25, 0.25)), [0.0; 0]);
        *scene
            .node_mut(scene.root())
            .unwrap()
            .transform_mut()
            .unwrap() = Transform::default();
        assert_eq!(ratios(&scene, down(0.25, 0.25)), [0.5]);
    }
}

#[test]
fn a_matrix_and_its_computed_inverse_hide_nothing() {
    for angle in (0..100).map(|step| f64::from(step) / 16.0) {
        let turn = Matrix4::from_euler_angles(0.3 * angle, 0.2, angle);
        let matrix =
            (turn * Matrix4::new_scaling(1.7)).append_translation(&Vector3::new(1.0, 2.0, 3.0));
        let mut scene = Scene::with_root(Transform::new(matrix));
        let back = scene
            .add(scene.root(), Transform::new(matrix.try_inverse().unwrap()))
            .unwrap();
        scene.add(back, triangle()).unwrap();
        assert_close(&ratios(&scene, down(0.25, 0.25)), &[0.5]);
    }
}

#[test]
fn a_trillion_instances_need_no_trillion_paths() {
    let mut scene = Scene::with_root(triangle());
    for level in 0..40 {
        let (below, group) = (scene.root(), scene.insert(Group::new()));
        let step = Vector3::ith(level % 2, f64::from(4 << (level / 2)));
        let shift = scene.add(group, Transform::from_translation(step)).unwrap();
        scene.link(group, below).unwrap();
        scene.link(shift, below).unwrap();
        scene.set_root(group).unwrap();
    }
    let found = Query::new(&scene).all_hits(down(4000.25, 80_000.25));
    assert_eq!(found.len(), 1);
    let matrix = found[0].path(&scene).unwrap().matrix(&scene).unwrap();
    assert_eq!((matrix.m14, matrix.m24), (4000.0, 80_000.0));
}
