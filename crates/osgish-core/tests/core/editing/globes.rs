//! Tests of finding the globe that gives a scene its up direction.

use osgish_core::*;

use crate::{TestResult, assert_near};

fn earth() -> CoordinateSystem {
    CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84)
}

fn center(scene: &Scene) -> Option<[f64; 3]> {
    scene.globe().map(|globe| globe.center().into())
}

#[test]
fn the_globe_follows_every_edit_above_it() -> TestResult {
    let mut scene = Scene::with_root(earth());
    let globe = scene.root();
    assert_eq!(center(&scene), Some([0.0; 3]));

    let mover = scene.insert_above(globe, Transform::from_translation([1.0, 0.0, 0.0]))?;
    let switch = scene.insert_above(mover, Switch::default())?;
    assert_eq!(center(&scene), Some([1.0, 0.0, 0.0]));

    let turn = Matrix4::new_rotation(Vector3::y() * std::f64::consts::FRAC_PI_2);
    scene.node_mut(mover)?.transform_mut()?.set_matrix(turn);
    let up = scene.globe().unwrap().up_at([7e6, 0.0, 0.0].into());
    assert_near((*up).into(), [1.0, 0.0, 0.0]);
    assert_eq!(center(&scene), Some([0.0; 3]));

    for is_shown in [false, true] {
        scene.node_mut(switch)?.switch_mut()?.set_on(0, is_shown);
        assert_eq!(scene.globe().is_some(), is_shown);
    }
    for is_shown in [false, true] {
        scene.node_mut(mover)?.set_mask(u32::from(is_shown));
        assert_eq!(scene.globe().is_some(), is_shown);
    }

    scene.unlink(mover, globe)?;
    assert_eq!(scene.globe(), None);
    scene.link(switch, globe)?;
    assert_eq!(scene.globe().map(Globe::node), Some(globe));
    scene.node_mut(globe)?.set_kind(Group::new())?;
    assert_eq!(scene.globe(), None);
    scene.node_mut(globe)?.set_kind(earth())?;
    assert!(scene.globe().is_some());
    scene.remove(globe)?;
    assert_eq!(scene.globe(), None);
    Ok(())
}

#[test]
fn a_second_globe_is_ambiguous_only_if_it_differs() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    let first = scene.add(root, earth())?;
    scene.add(root, earth())?;
    assert!(!scene.globe().unwrap().is_ambiguous());

    let aside = scene.insert(Transform::from_translation([4e8, 0.0, 0.0]));
    scene.link(aside, first)?;
    scene.insert_child(root, 0, aside)?;
    assert!(scene.globe().unwrap().is_ambiguous());
    assert_eq!(center(&scene), Some([4e8, 0.0, 0.0]));
    Ok(())
}

#[test]
fn a_globe_within_a_map_does_not_count() -> TestResult {
    let map = CoordinateSystem::new().with_definition("EPSG", "EPSG:32633");
    let mut scene = Scene::with_root(map);
    scene.add(scene.root(), earth())?;
    assert_eq!(scene.globe(), None);
    Ok(())
}

#[test]
fn a_globe_with_countless_paths_is_found_at_once() -> TestResult {
    let mut scene = Scene::with_root(earth());
    for level in 0..200 {
        let below = scene.root();
        let top = scene.insert_above(below, Group::new())?;
        let shift = Transform::from_translation([f64::from(level).exp2(), 0.0, 0.0]);
        let shift = scene.add(top, shift)?;
        scene.link(shift, below)?;
    }
    assert_eq!(center(&scene), Some([0.0; 3]));
    assert!(scene.globe().unwrap().is_ambiguous());
    Ok(())
}
