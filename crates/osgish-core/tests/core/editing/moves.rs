//! Tests that a run of moves, which skips the hooks of an edit, ends when something needs them.

use osgish_core::*;

use crate::{TestResult, triangle};

fn move_to(scene: &mut Scene, id: NodeId, z: f64) -> TestResult {
    *scene.node_mut(id)?.transform_mut()? = Transform::from_translation([0.0, 0.0, z]);
    Ok(())
}

/// Stands in for a query. Returns the number of moves that the cache has been told of so far.
fn query(scene: &Scene) -> usize {
    let cache = scene.cache();
    *cache.get_or_update(
        || 0,
        |count, journal| *count += journal.moved.len(),
        |_, _| {},
    )
}

/// Returns a scene that is in a run of moves, the transform that has moved, and its child.
fn busy_scene(child: impl Into<Node>) -> Result<(Scene, NodeId, NodeId), SceneError> {
    let mut scene = Scene::new();
    let lift = scene.add(scene.root(), Transform::default())?;
    let child = scene.add(lift, child)?;
    query(&scene);
    for step in 0..20 {
        move_to(&mut scene, lift, step.into())?;
    }
    Ok((scene, lift, child))
}

#[test]
fn each_query_is_told_of_each_move() -> TestResult {
    let (mut scene, lift, _) = busy_scene(triangle())?;
    for count in 20..25 {
        assert_eq!(query(&scene), count);
        move_to(&mut scene, lift, 1.0)?;
    }
    Ok(())
}

#[test]
fn a_move_clears_new_bounds() -> TestResult {
    let (mut scene, lift, _) = busy_scene(triangle())?;
    scene.root_node().bounding_box();
    move_to(&mut scene, lift, 50.0)?;
    assert!(scene.root_node().bounding_box().unwrap().min.z > 49.0);
    Ok(())
}

#[test]
fn a_new_checkpoint_sees_a_move() -> TestResult {
    let (mut scene, lift, _) = busy_scene(triangle())?;
    let checkpoint = scene.checkpoint();
    move_to(&mut scene, lift, 50.0)?;
    assert_eq!(
        scene.node(lift)?.matrix_at(&checkpoint).map(|old| old.m34),
        Some(19.0)
    );
    Ok(())
}

#[test]
fn a_globe_that_has_just_been_found_follows_a_move() -> TestResult {
    let globe = CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84);
    let (mut scene, lift, _) = busy_scene(globe)?;
    assert_eq!(scene.globe().unwrap().center().z, 19.0);
    move_to(&mut scene, lift, 50.0)?;
    assert_eq!(scene.globe().unwrap().center().z, 50.0);
    Ok(())
}

#[test]
fn a_skin_that_has_just_been_posed_follows_a_move() -> TestResult {
    let (mut scene, lift, _) = busy_scene(Group::new())?;
    let skin = Skin::new([Joint::new(lift, Matrix4::identity())], [[(0, 1.0)]; 3])?;
    let mesh = scene.add(scene.root(), Drawable::new(triangle()).with_skin(skin)?)?;
    let height = |scene: &Scene| {
        scene
            .node(mesh)
            .unwrap()
            .geometry()
            .unwrap()
            .vertex(0)
            .unwrap()
            .z
    };
    assert_eq!(height(&scene), 19.0);
    move_to(&mut scene, lift, 50.0)?;
    assert_eq!(height(&scene), 50.0);
    Ok(())
}

#[test]
fn a_joint_that_starts_during_a_run_of_moves_is_animated() -> TestResult {
    let mut dof = Dof::default();
    dof.translation[0].rate = 2.0;
    dof.is_animated = true;
    for is_after_first_update in [false, true] {
        let (mut scene, _, slider) = busy_scene(Transform::default())?;
        if is_after_first_update {
            scene.accept_mut(&mut Update::at(0.0))?;
        }
        scene
            .node_mut(slider)?
            .transform_mut()?
            .set_dof(dof.clone());
        scene.accept_mut(&mut Update::at(0.0))?;
        scene.accept_mut(&mut Update::at(1.0))?;
        assert_eq!(scene.node(slider)?.transform().unwrap().matrix().m14, 2.0);
    }
    Ok(())
}
