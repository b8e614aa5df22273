//! Tests of the optimiser on small scenes whose results can be worked out by hand.

mod kept;
mod random;
mod scale;

use std::f64::consts::FRAC_1_SQRT_2;

use osgish_core::*;

use crate::{TestResult, add_group, assert_near, child_names, named, triangle};

fn shift(x: f64) -> Transform {
    Transform::from_translation([x, 0.0, 0.0])
}

/// Adds a node with a triangle below it, and returns the node.
fn add_with_triangle(scene: &mut Scene, parent: NodeId, node: impl Into<Node>) -> NodeId {
    let id = scene.add(parent, node).unwrap();
    scene.add(id, triangle()).unwrap();
    id
}

fn geometries(scene: &Scene) -> Vec<&Geometry> {
    scene
        .root_node()
        .descendants()
        .filter_map(NodeRef::geometry)
        .collect()
}

fn triangle_counts(scene: &Scene) -> Vec<usize> {
    geometries(scene)
        .into_iter()
        .map(Geometry::triangle_count)
        .collect()
}

fn transform_count(scene: &Scene) -> usize {
    scene.nodes().filter_map(NodeRef::transform).count()
}

#[test]
fn nested_transforms_are_applied_to_vertices_and_normals() -> TestResult {
    let stretch = Matrix4::new_nonuniform_scaling(&Vector3::new(2.0, 1.0, 1.0));
    let mut scene = Scene::new();
    let outer = scene.add(scene.root(), Transform::new(stretch))?;
    let inner = scene.add(outer, shift(3.0))?;
    scene.add(
        inner,
        triangle()
            .to_builder()
            .with_normals([[2.0, 0.0, 1.0]; 3])
            .build()?,
    )?;
    scene.optimize();

    assert_eq!(scene.node_count(), 2);
    let geometry = geometries(&scene)[0];
    assert_near(geometry.vertex(1).unwrap(), [8.0, 0.0, 0.0]);
    let expected = Vector3::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);
    assert!((geometry.normal(1).unwrap() - expected).norm() < 1e-7);
    Ok(())
}

#[test]
fn drawables_merge_by_material_wherever_it_is_set() -> TestResult {
    let red = Material::new().with_color([1.0, 0.0, 0.0, 1.0]);
    let mut scene = Scene::new();
    let root = scene.root();
    add_with_triangle(
        &mut scene,
        root,
        Node::new(Geode::new()).with_material(red.clone()),
    );
    add_with_triangle(&mut scene, root, shift(1.0));
    add_with_triangle(
        &mut scene,
        root,
        Node::new(shift(2.0)).with_material(red.clone()),
    );
    scene.add(root, Node::new(triangle()).with_material(red))?;
    scene.add(root, Node::new(triangle()).with_material(Material::new()))?;
    scene.add(root, Node::new(triangle()).with_mask(1))?;
    scene.optimize();
    assert_eq!(triangle_counts(&scene), [3, 2, 1]);
    assert_eq!(scene.node_count(), 5);
    Ok(())
}

#[test]
fn merging_keeps_lines_and_points_and_drops_what_is_unused() -> TestResult {
    let mut scene = Scene::new();
    for _ in 0..2 {
        let geometry = Geometry::builder((0..9).map(|x| [x.into(), 0.0, 0.0]))
            .with_primitives(PrimitiveMode::Triangles, [0, 1, 2])
            .with_primitives(PrimitiveMode::Lines, [3, 4])
            .with_primitives(PrimitiveMode::Points, [5]);
        scene.add(scene.root(), geometry.build()?)?;
    }
    scene.optimize();

    let merged = geometries(&scene)[0];
    assert_eq!(merged.triangle_count(), 0);
    assert!(
        merged
            .vertices()
            .map(|vertex| vertex.x)
            .eq([3.0, 4.0, 5.0, 3.0, 4.0, 5.0])
    );
    assert!(merged.lines().eq([[0, 1], [3, 4]]));
    assert!(merged.points().eq([2, 5]));
    Ok(())
}

#[test]
fn a_name_survives_unless_it_would_mislead() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    add_with_triangle(&mut scene, root, named(Geode::new(), "table"));
    add_with_triangle(&mut scene, root, named(Geode::new(), "chair"));
    let lamp = scene.add(root, named(shift(1.0), "lamp"))?;
    scene.add(lamp, Node::new(triangle()).with_mask(1))?;
    let shelf = scene.add(root, named(Geode::new(), "shelf").with_mask(2))?;
    scene.add(shelf, named(triangle(), "top"))?;
    scene.add(shelf, named(triangle(), "side"))?;
    scene.add(root, named(shift(5.0), "spawn"))?;
    scene.add(root, shift(6.0))?;
    scene.optimize();

    let names: Vec<&str> = scene
        .root_node()
        .descendants()
        .filter_map(NodeRef::name)
        .collect();
    assert_eq!(names, ["lamp", "shelf", "spawn"]);
    assert_eq!(scene.root_node().children().len(), 4);
    Ok(())
}

#[test]
fn a_transform_stays_if_flattening_would_lose_precision() -> TestResult {
    for (offset, size, stays) in [
        (5e6, 1.0, true),
        (5e6, 1e4, true),
        (100.0, 1e-3, true),
        (1.0, 1e5, true),
        (100.0, 1.0, false),
        (0.1, 1e-3, false),
    ] {
        let mut scene = Scene::new();
        let site = scene.add(scene.root(), shift(offset))?;
        scene.add(site, triangle().map_vertices(|vertex| vertex * size)?)?;
        scene.optimize();
        assert_eq!(transform_count(&scene) == 1, stays, "{offset} {size}");
    }
    Ok(())
}

#[test]
fn content_is_merged_below_a_distant_transform() -> TestResult {
    let mut scene = Scene::new();
    let site = scene.add(scene.root(), shift(5e6))?;
    add_with_triangle(&mut scene, site, shift(1.0));
    add_with_triangle(&mut scene, site, shift(2.0));
    scene.optimize();
    assert_eq!(scene.node(site)?.transform(), Some(&shift(5e6)));
    assert_eq!(scene.node(site)?.children().len(), 1);
    Ok(())
}

#[test]
fn drawables_that_are_far_apart_are_not_merged() -> TestResult {
    let mut scene = Scene::new();
    for (x, size) in [
        (0.0, 1.0),
        (5e6, 1.0),
        (-3.0, 1.0),
        (5e6 + 3.0, 1.0),
        (5e3, 1e-3),
    ] {
        let moved = triangle().map_vertices(|vertex| vertex * size + Vector3::x() * x)?;
        scene.add(scene.root(), moved)?;
    }
    scene.optimize();
    assert_eq!(triangle_counts(&scene), [2, 2, 1]);
    Ok(())
}

#[test]
fn mirrors_and_unusable_matrices_stay() {
    let mut projective = Matrix4::identity();
    projective.m41 = 0.5;
    let scales = [-1.0, 0.0, f64::NAN, f64::INFINITY, 1e300, 1e-300].map(Matrix4::new_scaling);
    let not_finite = Matrix4::new_translation(&Vector3::repeat(f64::NAN));
    for matrix in scales.into_iter().chain([projective, not_finite]) {
        let mut scene = Scene::new();
        let root = scene.root();
        add_with_triangle(&mut scene, root, Transform::new(matrix));
        scene.optimize();
        assert_eq!(transform_count(&scene), 1, "{matrix}");
    }
}

#[test]
fn transforms_above_an_instance_are_combined() -> TestResult {
    let mut scene = Scene::new();
    let tree = scene.insert(triangle());
    let outer = scene.add(scene.root(), shift(10.0))?;
    for x in [1.0, 2.0] {
        let inner = scene.add(outer, shift(x))?;
        scene.link(inner, tree)?;
    }
    scene.optimize();
    let transforms = scene.root_node().children().map(NodeRef::transform);
    assert!(transforms.eq([Some(&shift(11.0)), Some(&shift(12.0))]));
    assert_eq!(scene.node_count(), 4);
    Ok(())
}

#[test]
fn ungrouping_keeps_the_order_of_children() -> TestResult {
    let mut scene = Scene::with_root(Switch::new([false, true, false]));
    let root = scene.root();
    let [_, middle, _] = ["a", "middle", "d"].map(|name| add_group(&mut scene, root, name));
    let other = scene.insert(Group::new());
    scene.link(other, middle)?;
    add_group(&mut scene, middle, "b");
    add_group(&mut scene, middle, "c");
    scene.ungroup(middle)?;

    assert_eq!(child_names(&scene, root), ["a", "b", "c", "d"]);
    assert_eq!(child_names(&scene, other), ["b", "c"]);
    assert_eq!(
        scene.root_node().switch().map(|switch| switch.is_on(3)),
        Some(false)
    );
    assert!(scene.node(middle).is_err());
    assert!(matches!(
        scene.ungroup(root),
        Err(SceneError::RootRemoval { .. })
    ));
    Ok(())
}
