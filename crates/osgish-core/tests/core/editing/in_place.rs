//! Tests of changing a node's kind, and of freeing detached nodes.

use osgish_core::*;

use crate::{TestResult, active_names, add_group, child_names, named, triangle};

#[test]
fn a_new_kind_keeps_everything_else_and_takes_effect() -> TestResult {
    let mut scene = Scene::new();
    let node = named(Group::new(), "part").with_mask(6).with_data(7_u8);
    let part = scene.add(scene.root(), node.with_material(Material::new()))?;
    scene.add(part, named(triangle(), "mesh"))?;
    assert!(scene.root_node().bounding_box().unwrap().max.z < 1.0);

    let lift = Transform::from_translation([0.0, 0.0, 5.0]);
    scene.node_mut(part)?.set_kind(lift)?;
    assert!(scene.root_node().bounding_box().unwrap().min.z > 4.0);
    let node = scene.node(part)?;
    assert_eq!((node.mask(), node.data()), (6.into(), Some(&7_u8)));
    assert!(node.material().is_some());

    // A sequence shows nothing until an update has found it.
    scene.node_mut(part)?.set_kind(Sequence::default())?;
    assert_eq!(active_names(&scene), ["part"]);
    scene.accept_mut(&mut Update::new(0.1))?;
    assert_eq!(active_names(&scene), ["part", "mesh"]);
    Ok(())
}

#[test]
fn a_kind_that_does_not_fit_the_parents_or_children_is_an_error() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    let geode = scene.add_geode(root, [triangle()])?;
    let drawable = scene.node(geode)?.child(0).unwrap().id();
    let unfit: [(NodeId, NodeKind); 3] = [
        (root, Geode::new().into()),
        (geode, triangle().into()),
        (drawable, Group::new().into()),
    ];
    for (id, kind) in unfit {
        let before = scene.node(id)?.kind().clone();
        let result = scene.node_mut(id)?.set_kind(kind);
        assert!(matches!(result, Err(SceneError::UnfitChild { .. })));
        assert_eq!(scene.node(id)?.kind(), &before);
    }
    Ok(())
}

#[test]
fn a_visitor_continues_below_a_node_by_its_new_kind() -> TestResult {
    let mut scene = Scene::with_root(Lod::new([0.0..1.0]));
    let root = scene.root();
    add_group(&mut scene, root, "child");
    let mut heights = Vec::new();
    scene.visit_mut(|visit| {
        let lift = Transform::from_translation([0.0, 0.0, 2.0]);
        visit.node_mut()?.set_kind(lift)?;
        heights.push(visit.matrix()?.m34);
        Ok(Flow::Continue)
    })?;
    assert_eq!(heights, [2.0, 4.0]);
    Ok(())
}

#[test]
fn removing_detached_nodes_keeps_exactly_the_roots_descendants() -> TestResult {
    let mut scene = Scene::new();
    let old_root = scene.root();
    let root = add_group(&mut scene, old_root, "root");
    let shared = add_group(&mut scene, root, "shared");
    let unlinked = add_group(&mut scene, root, "unlinked");
    let below = add_group(&mut scene, unlinked, "below");
    let never_linked = scene.insert(Group::new());
    scene.link(below, shared)?;
    scene.link(never_linked, below)?;
    scene.unlink(root, unlinked)?;
    scene.set_root(root)?;
    assert_eq!(scene.nodes().len(), 6);

    assert_eq!(scene.remove_detached(), 4);
    let mut left: Vec<NodeId> = scene.nodes().map(NodeRef::id).collect();
    left.sort();
    assert_eq!(left, [root, shared]);
    assert_eq!(child_names(&scene, root), ["shared"]);
    assert_eq!(scene.node(shared)?.parents().len(), 1);
    assert_eq!(scene.remove_detached(), 0);
    Ok(())
}
