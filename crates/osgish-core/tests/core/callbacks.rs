//! Update callbacks, and the traversal that runs them.

use std::sync::{Arc, Mutex};

use osgish_core::{
    Dof, Flow, Group, Node, NodeId, Scene, SceneError, Sequence, Switch, Timing, Transform, Update,
    UpdateCallback, UpdateContext,
};

type Log = Arc<Mutex<Vec<String>>>;

/// A callback that logs `name(` when it enters, and `)` when it leaves.
#[derive(Clone)]
struct Logger(Log, String, Flow);

impl UpdateCallback for Logger {
    fn enter(&mut self, _: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
        self.0.lock().unwrap().push(format!("{}(", self.1));
        Ok(self.2)
    }

    fn leave(&mut self, _: &mut UpdateContext<'_>) -> Result<(), SceneError> {
        self.0.lock().unwrap().push(")".into());
        Ok(())
    }
}

fn logged(log: &Log, name: &str, flow: Flow) -> Node {
    Node::new(Group::new()).with_update_callback(Logger(log.clone(), name.into(), flow))
}

fn run(scene: &mut Scene, mut update: Update, log: &Log) -> String {
    scene.accept_mut(&mut update).unwrap();
    std::mem::take(&mut *log.lock().unwrap()).concat()
}

#[test]
fn a_chain_nests_around_the_children_unless_it_is_cut_off() -> Result<(), SceneError> {
    for (flow, expected) in [
        (Flow::Continue, "a(b(c()))d()"),
        (Flow::Prune, "a()d()"),
        (Flow::Stop, "a()"),
    ] {
        let log = Log::default();
        let mut scene = Scene::with_root(Switch::new([false, false]));
        let second = Logger(log.clone(), "b".into(), Flow::Continue);
        let top = logged(&log, "a", flow).with_update_callback(second);
        let top = scene.add(scene.root(), top)?;
        scene.add(top, logged(&log, "c", Flow::Continue))?;
        scene.add(scene.root(), logged(&log, "d", Flow::Continue))?;
        assert_eq!(run(&mut scene, Update::new(1.0), &log), expected);
    }
    Ok(())
}

#[test]
fn a_shared_node_runs_once_if_any_path_passes_the_mask() -> Result<(), SceneError> {
    let log = Log::default();
    let mut scene = Scene::new();
    let shared = scene.insert(logged(&log, "a", Flow::Continue));
    for mask in [1, 2, 2] {
        let parent = scene.add(scene.root(), Node::new(Group::new()).with_mask(mask))?;
        scene.link(parent, shared)?;
    }
    for (mask, expected) in [(3, "a()"), (2, "a()"), (4, "")] {
        let update = Update::new(1.0).with_mask(mask);
        assert_eq!(run(&mut scene, update, &log), expected);
    }
    Ok(())
}

#[test]
fn a_callback_may_remove_its_node_and_a_sibling_and_add_children() -> Result<(), SceneError> {
    let log = Log::default();
    let mut scene = Scene::new();
    let first = scene.add(scene.root(), Group::new())?;
    let second = scene.add(scene.root(), logged(&log, "removed", Flow::Continue))?;
    let third = scene.add(scene.root(), Group::new())?;
    scene
        .node_mut(first)?
        .add_update_callback(move |update: &mut UpdateContext| {
            update.scene_mut().remove(first)?;
            update.scene_mut().remove(second)?;
            Ok(Flow::Continue)
        });
    let child = logged(&log, "new", Flow::Continue);
    scene
        .node_mut(third)?
        .add_update_callback(move |update: &mut UpdateContext| {
            update.scene_mut().add(third, child.clone())?;
            Ok(Flow::Continue)
        });
    assert_eq!(run(&mut scene, Update::new(1.0), &log), "new()");
    assert_eq!(run(&mut scene, Update::new(1.0), &log), "new()new()");
    Ok(())
}

#[test]
fn a_callback_keeps_its_state_through_an_error_and_a_clone() -> Result<(), SceneError> {
    let mut total = 0.0;
    let mut scene = Scene::new();
    let root = scene.root();
    let id = scene
        .node_mut(root)?
        .add_update_callback(move |update: &mut UpdateContext| {
            total += update.step();
            let name = format!("{total} {}", update.time());
            update.node_mut()?.set_name(name);
            update.scene_mut().remove(root).map(|()| Flow::Continue)
        });
    assert!(scene.accept_mut(&mut Update::new(1.0)).is_err());

    let mut clone = scene.clone();
    assert!(clone.accept_mut(&mut Update::at(5.0)).is_err());
    assert!(scene.accept_mut(&mut Update::new(2.0)).is_err());
    assert_eq!(clone.root_node().name(), Some("5 5"));
    assert_eq!(scene.root_node().name(), Some("3 3"));

    assert!(scene.node_mut(root)?.remove_update_callback(id));
    scene.accept_mut(&mut Update::new(2.0))
}

#[test]
fn the_update_finds_every_callback_after_random_edits() -> Result<(), SceneError> {
    let mut random = fastrand::Rng::with_seed(22);
    let log = Log::default();
    let mut scene = Scene::new();
    let mut ids = vec![scene.root()];
    for step in 0..3000 {
        ids.retain(|&id| scene.node(id).is_ok());
        let [a, b]: [NodeId; 2] = [(); 2].map(|()| ids[random.usize(..ids.len())]);
        let logger = Logger(log.clone(), a.to_string(), Flow::Continue);
        let callback = scene.node(a)?.update_callbacks().next().map(|(id, _)| id);
        let child = scene.node(a)?.child(0).map(|child| child.id());
        // Some of these edits fail, which must leave the index intact.
        match (random.u8(..12), callback) {
            (0..=3, _) => ids.push(scene.add(a, Group::new())?),
            (4, _) => _ = scene.link(a, b),
            (5, _) => _ = scene.unlink(a, child.unwrap_or(b)),
            (6, _) if random.bool() => _ = scene.remove(a),
            (6, _) => _ = scene.replace_child(a, child.unwrap_or(b), b),
            (7, _) => ids.extend(scene.insert_above(a, Group::new())),
            (_, Some(id)) => assert!(scene.node_mut(a)?.remove_update_callback(id)),
            (_, None) => _ = scene.node_mut(a)?.add_update_callback(logger),
        }
        if step % 3 == 0 {
            let animated = scene.root_node().find_by_callback::<Logger>();
            let expected: String = animated
                .map(|(node, _)| format!("{}(", node.id()))
                .collect();
            let entered = run(&mut scene, Update::new(1.0), &log).replace(')', "");
            assert_eq!(entered, expected.replace(')', ""), "step {step}");
        }
    }
    Ok(())
}

#[test]
fn a_joint_that_is_switched_on_later_starts_from_then() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let slider = scene.add(scene.root(), Transform::default())?;
    scene.accept_mut(&mut Update::at(10.0))?;

    let mut dof = Dof::default();
    dof.translation[0].rate = 2.0;
    dof.is_animated = true;
    scene.node_mut(slider)?.transform_mut()?.set_dof(dof);
    for (time, expected) in [(11.0, 2.0), (1e6, 1_999_980.0), (10.5, 1.0)] {
        scene.accept_mut(&mut Update::at(time))?;
        let x = scene.node(slider)?.transform().unwrap().matrix().m14;
        assert_eq!(x, expected);
    }

    // The joint does not catch up with the time for which it was stopped.
    for (is_animated, time, expected) in [(false, 20.0, 1.0), (true, 21.0, 3.0)] {
        let transform = scene.node_mut(slider)?.transform_mut()?;
        let mut dof = transform.dof().unwrap().clone();
        dof.is_animated = is_animated;
        transform.set_dof(dof);
        scene.accept_mut(&mut Update::at(time))?;
        assert_eq!(
            scene.node(slider)?.transform().unwrap().matrix().m14,
            expected
        );
    }
    Ok(())
}

#[test]
fn a_sequence_that_has_ended_can_be_posed_at_an_earlier_time() -> Result<(), SceneError> {
    let mut timing = Timing::default();
    timing.passes = Some(1);
    let mut scene = Scene::with_root(Sequence::new([1.0, 2.0, 1.0]).with_timing(timing));
    for _ in 0..3 {
        scene.add(scene.root(), Group::new())?;
    }
    for (time, expected) in [(9.0, 2), (1.0, 1), (0.0, 0), (2.9, 1)] {
        scene.accept_mut(&mut Update::at(time))?;
        assert_eq!(
            scene.root_node().sequence().unwrap().current(),
            Some(expected)
        );
    }

    scene.freeze();
    scene.accept_mut(&mut Update::at(0.0))?;
    let switch = scene.root_node().switch().unwrap();
    assert_eq!(
        [0, 1, 2].map(|child| switch.is_on(child)),
        [false, true, false]
    );
    Ok(())
}

#[test]
fn a_callback_a_hundred_thousand_levels_down_runs() -> Result<(), SceneError> {
    let log = Log::default();
    let mut scene = Scene::new();
    let mut bottom = scene.root();
    for _ in 0..100_000 {
        bottom = scene.add(bottom, Group::new())?;
    }
    let leaf = scene.add(bottom, logged(&log, "a", Flow::Continue))?;
    assert_eq!(run(&mut scene, Update::new(1.0), &log), "a()");
    scene.remove(leaf)?;
    assert_eq!(run(&mut scene, Update::new(1.0), &log), "");
    Ok(())
}

#[test]
fn a_callback_can_remove_itself() -> Result<(), SceneError> {
    let once = Node::new(Group::new()).with_update_callback(|update: &mut UpdateContext| {
        let id = update.callback_id();
        assert!(update.node_mut()?.remove_update_callback(id));
        Ok(Flow::Continue)
    });
    let mut scene = Scene::with_root(once);
    scene.accept_mut(&mut Update::new(1.0))?;
    assert_eq!(scene.root_node().update_callbacks().count(), 0);
    Ok(())
}
