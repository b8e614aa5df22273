//! Tests that a wide group's bounds are the same after edits as if they were computed afresh.

use osgish_core::*;

use crate::{TestResult, triangle};

/// Returns a translation that is usually near the origin, and rarely far from it.
fn placement(random: &mut fastrand::Rng) -> Transform {
    let range = match random.u16(..400) {
        0 => 1e13,
        1..8 => 130.0,
        _ => 100.0,
    };
    Transform::from_translation([(); 3].map(|()| (random.f64() - 0.5) * range))
}

/// Computes the root's sphere by OSG's rule, in one pass over the children that are on.
fn plain_sphere(root: NodeRef<'_>) -> Option<BoundingSphere> {
    let is_on = |index| root.switch().is_none_or(|switch| switch.is_on(index));
    let spheres: Vec<BoundingSphere> = (root.children().enumerate())
        .filter(|&(index, _)| is_on(index))
        .filter_map(|(_, child)| child.bounding_sphere())
        .collect();
    let cubes = spheres.iter().map(BoundingSphere::cube);
    let center = cubes.reduce(BoundingBox::union)?.center();
    let reach = |sphere: &BoundingSphere| (sphere.center - center).norm() + sphere.radius;
    let radius = spheres.iter().map(reach).fold(0.0, f64::max);
    Some(BoundingSphere { center, radius })
}

#[test]
fn bounds_are_exact_after_each_edit() -> TestResult {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::new();
        let root = scene.root();
        let mesh = scene.insert(triangle());
        let new_child = |scene: &mut Scene, random: &mut fastrand::Rng| {
            let child = scene.insert(placement(random));
            scene.link(child, mesh).map(|()| child)
        };
        for _ in 0..700 {
            let child = new_child(&mut scene, &mut random)?;
            scene.link(root, child)?;
        }

        for step in 0..150 {
            // Half of the edits are to the child that the bounds depend on most.
            let children = scene.root_node().children().enumerate();
            let height = |child: NodeRef<'_>| child.transform().unwrap().matrix().m34;
            let highest = children.max_by(|(_, a), (_, b)| height(*a).total_cmp(&height(*b)));
            let index = [highest.unwrap().0, random.usize(..500)][random.usize(..2)];
            let child = scene.root_node().child(index).unwrap().id();
            let new = new_child(&mut scene, &mut random)?;
            let is_switch = scene.root_node().switch().is_some();
            match random.u8(..12) {
                0 => scene.remove(child)?,
                1 => scene.link(root, new)?,
                2 => scene.insert_child(root, index, new)?,
                3 => scene.replace_child(root, child, new)?,
                4 if is_switch => scene.node_mut(root)?.set_kind(Group::new())?,
                4 => scene.node_mut(root)?.set_kind(Switch::new([false; 300]))?,
                5..8 if is_switch => {
                    let switch = scene.node_mut(root)?.switch_mut()?;
                    switch.set_on(index, !switch.is_on(index));
                }
                _ => *scene.node_mut(child)?.transform_mut()? = placement(&mut random),
            }

            let context = format!("seed {seed}, step {step}");
            let node = scene.root_node();
            let boxes = node.children().filter_map(NodeRef::bounding_box);
            let plain_box = boxes.reduce(BoundingBox::union);
            assert_eq!(node.bounding_box(), plain_box, "{context}");
            if random.u8(..4) > 0 {
                assert_eq!(node.bounding_sphere(), plain_sphere(node), "{context}");
            }

            let is_near = |bounds: &BoundingBox| bounds.magnitudes().max() < 1e3;
            let boxes = node.children().filter_map(NodeRef::bounding_box);
            let near_box = boxes.filter(is_near).reduce(BoundingBox::union);
            assert_eq!(node.inlier_box().or(plain_box), near_box, "{context}");
        }
    }
    Ok(())
}
