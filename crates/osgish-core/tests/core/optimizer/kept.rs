//! Tests of the nodes that the optimiser leaves alone.

use std::sync::Arc;

use osgish_core::*;

use super::{add_with_triangle, geometries, shift, triangle_counts};
use crate::{TestResult, triangle};

#[test]
fn a_listed_node_can_still_be_moved() -> TestResult {
    let mut scene = Scene::new();
    let house = scene.add(scene.root(), shift(10.0))?;
    let door = add_with_triangle(&mut scene, house, shift(1.0));
    add_with_triangle(&mut scene, door, shift(0.5));
    add_with_triangle(&mut scene, house, shift(2.0));
    scene.accept_mut(&mut Optimizer::new().with_kept([door]))?;
    assert_eq!(triangle_counts(&scene), [2, 1]);

    *scene.node_mut(door)?.transform_mut()? = shift(5.0);
    assert_eq!(scene.root_node().exact_bounds().unwrap().max.x, 16.5);
    Ok(())
}

#[test]
fn a_group_stays_if_it_names_a_kept_child() -> TestResult {
    let mut scene = Scene::new();
    let file = scene.add(scene.root(), Node::new(Group::new()).with_name("hills.tif"))?;
    let grid = scene.add(file, Node::new(triangle()).with_data("mark"))?;
    scene.optimize();
    let path = scene.node(grid)?.paths().next().unwrap();
    assert_eq!(path.display(&scene).to_string(), "hills.tif");
    Ok(())
}

#[test]
fn nodes_that_carry_something_are_kept() -> TestResult {
    let mut metadata = Metadata::default();
    metadata.add_description("listed building");
    let bound = UserBound::AtLeast(triangle().bounding_box().unwrap().sphere());
    let heights = Arc::new(vec![0.0; 4]);
    let grid = GeometryBuilder::from_grid(2, heights, |x, y| Point2::new(x.into(), y.into()));
    let grid = grid.build()?;
    for node in [
        Node::new(triangle()).with_data("mark"),
        Node::new(triangle()).with_metadata(metadata),
        Node::new(triangle()).with_user_bound(bound),
        Node::new(grid),
    ] {
        let mut scene = Scene::new();
        let root = scene.root();
        let transform = add_with_triangle(&mut scene, root, shift(1.0));
        let id = scene.add(transform, node.clone())?;
        scene.optimize();
        assert_eq!(scene.node(id)?.kind(), node.kind());
        assert_eq!(scene.node_count(), 4);
    }
    Ok(())
}

#[test]
fn blended_drawables_stay_separate_and_keep_their_centres() -> TestResult {
    let glass = Material::new().with_alpha(Alpha::Blend);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(glass));
    let root = scene.root();
    let turn = Transform::new(Matrix4::from_euler_angles(0.0, 0.0, 0.5));
    let [moved, _, turned] = [shift(1.0), shift(2.0), turn]
        .map(|transform| add_with_triangle(&mut scene, root, transform));
    scene.optimize();
    assert_eq!(triangle_counts(&scene), [1, 1, 1]);
    assert!(scene.node(moved).is_err());
    assert!(scene.node(turned)?.transform().is_some());
    Ok(())
}

#[test]
fn a_shared_geometry_is_not_copied() -> TestResult {
    let shared = triangle();
    let mut scene = Scene::new();
    for x in [1.0, 2.0] {
        let transform = scene.add(scene.root(), shift(x))?;
        scene.add(transform, shared.clone())?;
    }
    scene.optimize();
    assert_eq!(geometries(&scene), [&shared; 2]);
    Ok(())
}

#[test]
fn nothing_changes_below_a_callback_of_the_application() -> TestResult {
    let mut scene = Scene::new();
    let callback = |_: &mut UpdateContext| Ok(Flow::Continue);
    let flag = scene.add(
        scene.root(),
        Node::new(Group::new()).with_update_callback(callback),
    )?;
    add_with_triangle(&mut scene, flag, shift(1.0));
    add_with_triangle(&mut scene, flag, shift(2.0));
    scene.optimize();
    assert_eq!(scene.node_count(), 6);
    Ok(())
}

#[test]
fn a_level_is_optimised_only_if_its_lod_has_a_centre() -> TestResult {
    for (center, counts) in [
        (LodCenter::Children, &[1, 1][..]),
        (LodCenter::Point(Point3::origin()), &[2]),
    ] {
        let mut scene = Scene::with_root(Lod::new([0.0..9.0, 9.0..99.0]).with_center(center));
        let root = scene.root();
        let level = add_with_triangle(&mut scene, root, Group::new());
        add_with_triangle(&mut scene, level, shift(1.0));
        scene.add(root, Group::new())?;
        scene.optimize();
        assert_eq!(triangle_counts(&scene), counts);
        assert_eq!(scene.root_node().children().len(), 2);
    }
    Ok(())
}

#[test]
fn a_transform_above_a_coordinate_system_stays() -> TestResult {
    let mut scene = Scene::new();
    let transform = scene.add(scene.root(), Transform::default())?;
    add_with_triangle(
        &mut scene,
        transform,
        CoordinateSystem::new().with_origin([1.0; 3]),
    );
    scene.optimize();
    assert!(scene.node(transform)?.transform().is_some());
    Ok(())
}

#[test]
fn only_the_start_nodes_subgraph_changes() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    let detached = scene.insert(shift(1.0));
    let [start, sibling] = [1.0, 2.0].map(|x| add_with_triangle(&mut scene, root, shift(x)));
    for parent in [detached, start, sibling] {
        add_with_triangle(&mut scene, parent, shift(3.0));
    }
    let old_count = scene.node_count();
    scene.node_mut(start)?.accept_mut(&mut Optimizer::new())?;
    assert_eq!(scene.node(start)?.transform(), Some(&shift(1.0)));
    assert_eq!(scene.node_count(), old_count - 2);

    scene.optimize();
    assert_eq!(triangle_counts(&scene), [4]);
    assert_eq!(scene.node(detached)?.descendants().count(), 3);
    assert_eq!(scene.node_count(), 5);
    Ok(())
}
