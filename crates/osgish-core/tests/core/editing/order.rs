//! Tests of inserting children at an index, and of finding nodes by index and by name.

use osgish_core::*;

use crate::{TestResult, active_names, add_group, child_names, named, triangle};

fn child_ids(scene: &Scene) -> Vec<NodeId> {
    scene.root_node().children().map(NodeRef::id).collect()
}

/// Returns the number that a child's per-child value encodes.
fn value_of(node: NodeRef<'_>, child: usize) -> f64 {
    match node.kind() {
        NodeKind::Switch(switch) => switch.sets().next().unwrap()[child].into(),
        NodeKind::Lod(lod) => lod.range(child).end,
        NodeKind::Sequence(sequence) => sequence.duration(child),
        NodeKind::Billboard(billboard) => billboard.position(child).x,
        other => panic!("a {} has no per-child values", other.label()),
    }
}

/// Gives the root's child a value that encodes `number`, and returns what `value_of` should read.
fn set_value(scene: &mut Scene, child: usize, number: u32) -> Result<f64, SceneError> {
    let value = f64::from(number);
    let label = scene.root_node().kind().label();
    let root = scene.node_mut(scene.root())?;
    match label {
        "Lod" => root.lod_mut()?.set_range(child, 0.0..value),
        "Sequence" => root.sequence_mut()?.set_duration(child, value),
        "Billboard" => root.billboard_mut()?.set_position(child, [value, 0.0, 0.0]),
        _ => {
            root.switch_mut()?.set_on(child, number % 2 == 1);
            return Ok(value % 2.0);
        }
    }
    Ok(value)
}

#[test]
fn children_keep_their_order_and_values_through_insertions_and_removals() -> TestResult {
    let kinds: [NodeKind; 4] = [
        Switch::default().into(),
        Lod::default().into(),
        Sequence::default().into(),
        Billboard::default().into(),
    ];
    for (seed, kind) in (0..).zip(kinds) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::with_root(kind);
        let root = scene.root();
        let mut expected: Vec<(NodeId, f64)> = Vec::new();
        for step in 0..3000 {
            let len = expected.len();
            let index = [0, len / 2, len + 3, random.usize(..=len)][random.usize(..4)];
            if index < len && random.u8(..3) == 0 {
                scene.remove(expected.remove(index).0)?;
            } else {
                let child = scene.insert(triangle());
                scene.insert_child(root, index, child)?;
                let value = set_value(&mut scene, index.min(len), random.u32(..1000))?;
                expected.insert(index.min(len), (child, value));
            }
            if step % 100 == 99 {
                let node = scene.root_node();
                let child_at = |index| (node.child(index).unwrap().id(), value_of(node, index));
                let actual: Vec<_> = (0..node.children().len()).map(child_at).collect();
                assert_eq!(actual, expected, "seed {seed}, step {step}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_sequence_keeps_showing_the_same_child_after_an_insertion() -> TestResult {
    let mut scene = Scene::with_root(Sequence::default());
    let root = scene.root();
    add_group(&mut scene, root, "shown");
    scene.node_mut(root)?.sequence_mut()?.set_current(0);
    let new = scene.insert(named(Group::new(), "new"));
    scene.insert_child(root, 0, new)?;
    assert_eq!(active_names(&scene), ["shown"]);
    Ok(())
}

#[test]
fn a_failed_insertion_changes_nothing() {
    let mut scene = Scene::with_root(Switch::new([false]));
    let root = scene.root();
    add_group(&mut scene, root, "off");
    let result = scene.insert_child(root, 0, root);
    assert!(matches!(result, Err(SceneError::Cycle { .. })));
    assert_eq!(scene.root_node().switch(), Some(&Switch::new([false])));
    assert_eq!(child_names(&scene, root), ["off"]);
}

#[test]
fn unlinking_removes_the_first_link_in_child_order() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    add_group(&mut scene, root, "a");
    let twice = add_group(&mut scene, root, "twice");
    scene.insert_child(root, 0, twice)?;
    scene.unlink(root, twice)?;
    assert_eq!(child_names(&scene, root), ["a", "twice"]);
    Ok(())
}

#[test]
fn a_visitor_that_inserts_and_removes_siblings_enters_each_old_child_once() -> TestResult {
    for is_reordered_at_first in [false, true] {
        let mut random = fastrand::Rng::with_seed(3);
        let mut scene = Scene::new();
        let root = scene.root();
        for count in 0..700 {
            let child = scene.insert(Group::new());
            let index = random.usize(..=count);
            scene.insert_child(
                root,
                if is_reordered_at_first { index } else { count },
                child,
            )?;
        }

        let expected = child_ids(&scene);
        let mut entered = Vec::new();
        scene.visit_mut(|visit| {
            let id = visit.id();
            if id != root {
                entered.push(id);
                let scene = visit.scene_mut();
                let new = scene.insert(Group::new());
                scene.insert_child(root, random.usize(..800), new)?;
                if random.bool() {
                    scene.remove(id)?;
                }
            }
            Ok(Flow::Continue)
        })?;
        assert_eq!(entered, expected);
    }
    Ok(())
}

#[test]
fn update_callbacks_run_in_child_order() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    scene.node_mut(root)?.set_data(Vec::<NodeId>::new());
    for index in [0, 0, 1, 9] {
        let child = scene.insert(Group::new());
        scene.insert_child(root, index, child)?;
        let log = move |update: &mut UpdateContext<'_>| {
            let root = update.scene_mut().node_mut(root)?;
            root.data_mut::<Vec<NodeId>>().unwrap().push(child);
            Ok(Flow::Continue)
        };
        scene.node_mut(child)?.add_update_callback(log);
    }
    scene.accept_mut(&mut Update::new(0.1))?;
    assert_eq!(scene.root_node().data(), Some(&child_ids(&scene)));
    Ok(())
}

#[test]
fn find_agrees_with_a_search_from_the_root_after_any_edit() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::new();
        let name_count = 2 + 3 * seed as u32;
        for step in 0..300 {
            let ids: Vec<NodeId> = scene.nodes().map(NodeRef::id).collect();
            let [a, b] = [(); 2].map(|()| ids[random.usize(..ids.len())]);
            let name = random.u32(..name_count).to_string();

            // Some of these edits fail, and must then change nothing.
            let _ = match random.u8(..24) {
                0 => scene.remove(a),
                1 => scene.replace(a, b),
                2 if step % 8 == 0 => scene.set_root(a),
                3 => scene.node_mut(a).map(|mut node| node.set_name("")),
                4..8 => scene.node_mut(a).map(|mut node| node.set_name(name)),
                8..13 => scene.insert_child(a, random.usize(..3), b),
                _ => scene.add(a, named(Group::new(), &name)).map(drop),
            };
            let name = random.u32(..name_count).to_string();
            let expected = scene.root_node().find_by_name(&name).next();
            assert_eq!(scene.find(&name), expected.map(NodeRef::id), "seed {seed}");
            assert_eq!(scene.find(""), None);
        }
    }
}
