//! Tests on graphs that would take far too long if the optimiser were not linear.

use osgish_core::*;

use super::{add_with_triangle, shift, transform_count, triangle_counts};
use crate::{TestResult, triangle};

const COUNT: usize = 100_000;

#[test]
fn a_graph_with_a_trillion_paths_does_not_grow() -> TestResult {
    let mut scene = Scene::with_root(triangle());
    for _ in 0..40 {
        let below = scene.root();
        let group = scene.insert(Group::new());
        for x in [1.0, 2.0] {
            let transform = scene.add(group, shift(x))?;
            scene.link(transform, below)?;
        }
        scene.set_root(group)?;
    }
    scene.optimize();
    assert_eq!(scene.node_count(), 121);
    Ok(())
}

#[test]
fn a_deep_chain_of_rotations_becomes_one_drawable() {
    let turn = Transform::new(Matrix4::from_euler_angles(0.3, 0.5, 0.7));
    let mut scene = Scene::new();
    let mut parent = scene.root();
    for _ in 0..COUNT {
        parent = add_with_triangle(&mut scene, parent, turn.clone());
    }
    scene.optimize();
    assert_eq!(triangle_counts(&scene), [COUNT]);
    assert_eq!(scene.node_count(), 2);
}

#[test]
fn groups_are_removed_from_a_deep_chain_of_kept_nodes() -> TestResult {
    let mut scene = Scene::new();
    let mut parent = scene.root();
    for _ in 0..COUNT / 2 {
        parent = scene.add(parent, Group::new())?;
        parent = scene.add(parent, Node::new(Group::new()).with_data(()))?;
    }
    scene.optimize();
    assert_eq!(scene.node_count(), COUNT / 2 + 1);
    Ok(())
}

#[test]
fn a_wide_group_is_merged_by_its_many_materials() -> TestResult {
    let mut scene = Scene::new();
    for index in 0..COUNT {
        let gray = (index / 2) as f64 / COUNT as f64;
        let material = Material::new().with_color([gray; 4]);
        let transform = scene.add(scene.root(), shift(1.0))?;
        scene.add(transform, Node::new(triangle()).with_material(material))?;
    }
    scene.optimize();
    assert_eq!(triangle_counts(&scene), [2; COUNT / 2]);
    assert_eq!(transform_count(&scene), 0);
    Ok(())
}
