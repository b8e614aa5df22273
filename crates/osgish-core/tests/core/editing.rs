//! Tests of adding, linking, replacing and removing nodes.

mod globes;
mod in_place;
mod moves;
mod order;

use osgish_core::*;

use crate::{TestResult, active_names, add_group, child_names, named, triangle};

#[test]
fn a_cycle_is_an_error_and_changes_nothing() {
    let mut scene = Scene::new();
    let root = scene.root();
    let a = add_group(&mut scene, root, "a");
    let below = add_group(&mut scene, a, "below");
    for (parent, child) in [(a, root), (a, a), (below, root), (below, a)] {
        assert!(matches!(
            scene.link(parent, child),
            Err(SceneError::Cycle { .. })
        ));
    }
    assert_eq!(child_names(&scene, a), ["below"]);
    assert_eq!(scene.root_node().parents().len(), 0);
    assert_eq!(scene.link(root, below), Ok(()));
}

#[test]
fn a_link_fails_exactly_when_it_would_make_a_cycle() {
    fn is_ancestor_or_self(node: NodeRef<'_>, other: NodeId) -> bool {
        node.id() == other
            || node
                .children()
                .any(|child| is_ancestor_or_self(child, other))
    }
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::new();
        let nodes: Vec<_> = (0..12).map(|_| scene.insert(Group::new())).collect();
        for _ in 0..40 {
            let [parent, child] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            let is_cycle = is_ancestor_or_self(scene.node(child).unwrap(), parent);
            assert_eq!(scene.link(parent, child).is_err(), is_cycle, "seed {seed}");
        }
    }
}

#[test]
fn an_id_of_a_removed_node_or_from_another_scene_is_an_error() {
    let mut scene = Scene::new();
    let root = scene.root();
    let stale = add_group(&mut scene, root, "old");
    scene.remove(stale).unwrap();
    let kept = add_group(&mut scene, root, "in the same slot");

    // After cloning, each scene adds its own node in the same slot.
    let mut clone = scene.clone();
    let added_to_clone = add_group(&mut clone, root, "theirs");
    add_group(&mut scene, root, "ours");

    assert_eq!(clone.node(kept).unwrap().name(), Some("in the same slot"));
    for id in [stale, added_to_clone, Scene::new().root()] {
        let errors = [
            scene.node(id).err(),
            scene.node_mut(id).err(),
            scene.add(id, Group::new()).err(),
            scene.link(root, id).err(),
            scene.link(id, kept).err(),
            scene.unlink(root, id).err(),
            scene.remove(id).err(),
            scene.set_root(id).err(),
        ];
        for error in errors {
            assert!(
                matches!(error, Some(SceneError::UnknownNode { .. })),
                "{error:?}"
            );
        }
    }
    assert_eq!(scene.node_count(), 3);
}

#[test]
fn remove_frees_only_unshared_descendants_and_unlink_frees_nothing() {
    let mut scene = Scene::new();
    let root = scene.root();
    let [a, b] = ["a", "b"].map(|name| add_group(&mut scene, root, name));
    let [own, shared] = ["own", "shared"].map(|name| add_group(&mut scene, a, name));
    scene.link(a, own).unwrap();
    scene.link(b, shared).unwrap();

    scene.remove(a).unwrap();
    assert!(scene.node(own).is_err());
    assert_eq!(child_names(&scene, b), ["shared"]);

    scene.unlink(b, shared).unwrap();
    assert_eq!(scene.node(shared).unwrap().parents().len(), 0);
    assert!(matches!(
        scene.unlink(b, shared),
        Err(SceneError::NotLinked { .. })
    ));
    assert!(matches!(
        scene.remove(root),
        Err(SceneError::RootRemoval { .. })
    ));
}

#[test]
fn removing_the_old_root_keeps_the_new_root_below_it() {
    let mut scene = Scene::new();
    let old = scene.root();
    let new = add_group(&mut scene, old, "new");
    scene.set_root(new).unwrap();
    scene.remove(old).unwrap();
    assert_eq!(scene.root_node().name(), Some("new"));
    assert_eq!(scene.node_count(), 1);
}

#[test]
fn a_child_or_an_accessor_of_the_wrong_kind_is_an_error() {
    let mut scene = Scene::with_root(Geode::new());
    let geode = scene.root();
    let drawable = scene.add(geode, triangle()).unwrap();
    assert!(matches!(
        scene.add(geode, Group::new()),
        Err(SceneError::UnfitChild { .. })
    ));
    assert!(matches!(
        scene.add(drawable, triangle()),
        Err(SceneError::UnfitChild { .. })
    ));
    let wrong = scene.node_mut(geode).unwrap().transform_mut();
    assert!(matches!(
        wrong,
        Err(SceneError::WrongKind {
            wanted: "Transform",
            found: "Geode",
            ..
        })
    ));
    assert_eq!(scene.node_count(), 2);
}

#[test]
fn removing_a_child_keeps_the_flags_ranges_and_positions_of_the_others() {
    let without_first_child = |kind: NodeKind| {
        let mut scene = Scene::with_root(kind);
        let first = scene.add(scene.root(), triangle()).unwrap();
        scene.add(scene.root(), triangle()).unwrap();
        scene.remove(first).unwrap();
        scene.root_node().kind().clone()
    };

    let switch = without_first_child(Switch::new([true, false]).into());
    assert!(matches!(switch, NodeKind::Switch(switch) if !switch.is_on(0) && switch.is_on(1)));

    let lod = without_first_child(Lod::new([0.0..1.0, 1.0..2.0]).into());
    assert!(matches!(lod, NodeKind::Lod(lod) if lod.range(0) == (1.0..2.0)));

    let far = Point3::new(9.0, 0.0, 0.0);
    let billboard = without_first_child(Billboard::new([Point3::origin(), far]).into());
    assert!(matches!(billboard, NodeKind::Billboard(billboard) if billboard.position(0) == far));
}

#[test]
fn user_data_holds_one_value_of_each_type_and_is_cloned_with_the_scene() -> TestResult {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_data(1_u8).with_data("label"));
    let root = scene.root();
    let clone = scene.clone();

    scene.node_mut(root)?.set_data(2_u8);
    *scene.node_mut(root)?.data_mut::<u8>().unwrap() += 1;
    assert_eq!(scene.node_mut(root)?.remove_data(), Some("label"));
    assert_eq!(scene.root_node().data(), Some(&3_u8));
    assert_eq!(scene.root_node().data::<&str>(), None);

    assert_eq!(clone.root_node().data(), Some(&1_u8));
    assert_eq!(clone.root_node().data(), Some(&"label"));
    Ok(())
}

#[test]
fn a_position_attitude_transform_scales_and_rotates_about_its_pivot() {
    let parts = PositionAttitude {
        position: Point3::new(10.0, 0.0, 0.0),
        attitude: UnitQuaternion::from_axis_angle(&Vector3::z_axis(), 90_f64.to_radians()),
        scale: Vector3::new(2.0, 1.0, 1.0),
        pivot: Point3::new(1.0, 0.0, 0.0),
    };
    let mut transform = Transform::default();
    transform.set_position_attitude(parts);
    let moved = transform
        .matrix()
        .transform_point(&Point3::new(2.0, 0.0, 5.0));
    assert!((moved - Point3::new(10.0, 2.0, 5.0)).norm() < 1e-14);
    assert_eq!(transform.position_attitude(), Some(parts));

    transform.set_matrix(Matrix4::identity());
    assert_eq!(transform.position_attitude(), None);
}

#[test]
fn insert_above_keeps_the_switch_flag_and_lod_range_under_every_parent() -> TestResult {
    let mut scene = Scene::new();
    let switch = scene.add(scene.root(), Switch::new([false, true]))?;
    let lod = scene.add(scene.root(), Lod::new([0.0..9.0, 9.0..99.0]))?;
    let shared = add_group(&mut scene, switch, "shared");
    scene.link(lod, shared)?;
    add_group(&mut scene, switch, "on");
    add_group(&mut scene, lod, "coarse");

    scene.insert_above(shared, named(Transform::default(), "new"))?;
    assert_eq!(active_names(&scene), ["on", "new", "shared"]);
    assert_eq!(child_names(&scene, switch), ["new", "on"]);
    assert_eq!(scene.node(shared)?.parents().len(), 1);
    Ok(())
}

#[test]
fn replacing_a_node_updates_the_bounds() {
    let mut scene = Scene::new();
    let old = scene.add(scene.root(), triangle()).unwrap();
    let top = |scene: &Scene| scene.root_node().bounding_box().unwrap().max.z;
    assert_eq!(top(&scene), 0.0);

    let new = scene.insert(Shape::cuboid([2.0; 3]).build().unwrap());
    scene.replace(old, new).unwrap();
    assert_eq!(top(&scene), 2.0);
    assert_eq!(scene.node(old).unwrap().parents().len(), 0);
}

#[test]
fn a_failed_replacement_changes_nothing() {
    let mut scene = Scene::new();
    let root = scene.root();
    let geode = scene.add_geode(root, [triangle()]).unwrap();
    let drawable = scene.node(geode).unwrap().child(0).unwrap().id();
    let count_before = scene.node_count();
    let tree_before = scene.root_node().tree().to_string();

    for result in [
        scene.insert_above(drawable, Group::new()),
        scene.insert_above(geode, triangle()),
    ] {
        assert!(matches!(result, Err(SceneError::UnfitChild { .. })));
    }
    assert!(matches!(
        scene.replace(geode, root),
        Err(SceneError::Cycle { .. })
    ));
    assert_eq!(scene.node_count(), count_before);
    assert_eq!(scene.root_node().tree().to_string(), tree_before);
}

#[test]
fn an_editing_visitor_can_replace_nested_lods_by_their_finest_children() {
    struct KeepFinest;
    impl VisitorMut for KeepFinest {
        fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
            let node = visit.node()?;
            let index = node.lod().and_then(|lod| lod.finest_children().next());
            if let Some(finest) = index.and_then(|index| node.child(index)) {
                let lod = node.id();
                let finest = finest.id();
                visit.scene_mut().replace(lod, finest)?;
                visit.scene_mut().remove(lod)?;
            }
            Ok(())
        }
    }

    let mut scene = Scene::with_root(Lod::new([9.0..99.0, 0.0..9.0]));
    let root = scene.root();
    add_group(&mut scene, root, "far");
    let by_pixels = Lod::new([0.0..9.0, 9.0..99.0]).with_range_mode(RangeMode::PixelSize);
    let inner = scene.add(root, by_pixels).unwrap();
    add_group(&mut scene, inner, "small");
    add_group(&mut scene, inner, "large");

    scene.accept_mut(&mut KeepFinest).unwrap();
    assert_eq!(scene.node_count(), 1);
    assert_eq!(scene.root_node().name(), Some("large"));
}

#[test]
fn replace_child_replaces_only_one_instance_of_a_shared_node() {
    let mut scene = Scene::new();
    let root = scene.root();
    let [left, right] = ["left", "right"].map(|name| add_group(&mut scene, root, name));
    let shared = add_group(&mut scene, left, "shared");
    add_group(&mut scene, left, "last");
    scene.link(right, shared).unwrap();
    let new = scene.insert(named(Group::new(), "new"));

    assert!(matches!(
        scene.replace_child(root, shared, new),
        Err(SceneError::NotLinked { .. })
    ));
    scene.replace_child(left, shared, new).unwrap();
    assert_eq!(
        active_names(&scene),
        ["left", "new", "last", "right", "shared"]
    );
}
