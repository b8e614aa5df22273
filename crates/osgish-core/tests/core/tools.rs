//! The ready-made visitors.

use osgish_core::*;

use crate::{add_group, assert_at, camera, child_names, triangle};

type Outcome = Result<(), SceneError>;

#[derive(Clone, Debug, PartialEq)]
struct Load(u32);

/// A car with one wheel in two places, the second switched off.
fn car() -> Result<(Scene, NodeId), SceneError> {
    let mut scene = Scene::with_root(Node::new(Switch::new([true, false])).with_name("car"));
    let wheel = scene.insert(Node::new(triangle()).with_name("wheel").with_data(Load(7)));
    for (name, x) in [("left", -2.0), ("right", 2.0)] {
        let hub = scene.add(
            scene.root(),
            Node::new(Transform::from_translation([x, 0.0, 0.0])).with_name(name),
        )?;
        scene.link(hub, wheel)?;
    }
    Ok((scene, wheel))
}

#[test]
fn a_shared_node_is_found_once_and_has_a_path_for_each_instance() -> Outcome {
    let (mut scene, wheel) = car()?;
    let stray = scene.insert(Group::new());
    scene.link(stray, wheel)?;
    assert_eq!(
        (scene.find("wheel"), scene.find("wing")),
        (Some(wheel), None)
    );
    let loads = scene
        .root_node()
        .find_by_data::<Load>()
        .map(|(node, load)| (node.id(), load));
    assert_eq!(Vec::from_iter(loads), [(wheel, &Load(7))]);
    let paths = scene
        .node(wheel)?
        .paths()
        .map(|path| path.display(&scene).to_string());
    assert_eq!(Vec::from_iter(paths), ["car/left/wheel", "car/right/wheel"]);
    assert_eq!(
        Vec::from_iter(scene.node(wheel)?.world_matrices().map(|m| m.m14)),
        [-2.0, 2.0]
    );
    assert_eq!(scene.node(stray)?.paths().count(), 0);
    assert_at(
        scene.root_node().exact_bounds().unwrap().max,
        [-1.0, 1.0, 0.0],
    );
    Ok(())
}

#[test]
fn a_deep_copy_keeps_its_sharing_to_itself_and_a_shallow_one_shares() -> Outcome {
    let (mut scene, wheel) = car()?;
    let copies = scene.deep_copy(scene.root())?;
    assert_eq!(
        scene.node(copies.top())?.tree().to_string(),
        scene.root_node().tree().to_string()
    );
    scene.node_mut(copies.of(wheel).unwrap())?.set_data(Load(9));
    assert_eq!(
        (scene.node_count(), scene.node(wheel)?.data()),
        (8, Some(&Load(7)))
    );

    let shallow = scene.shallow_copy(scene.root())?;
    assert_eq!(
        (scene.node_count(), child_names(&scene, shallow)),
        (9, vec!["left", "right"])
    );
    assert!(scene.graft(wheel, car()?.0.root_node()).is_err());
    assert_eq!(scene.node_count(), 9);
    Ok(())
}

#[test]
fn a_closure_can_edit_as_it_goes() -> Outcome {
    let (mut scene, _) = car()?;
    scene.visit_mut(|visit| {
        if visit.node()?.name() == Some("left") {
            let id = visit.id();
            visit.scene_mut().remove(id)?;
        }
        Ok(Flow::Continue)
    })?;
    assert_eq!(child_names(&scene, scene.root()), ["right"]);
    Ok(())
}

#[test]
fn the_tree_and_the_graph_show_sharing_and_keep_names_as_text() -> Outcome {
    let (mut scene, wheel) = car()?;
    scene.node_mut(wheel)?.set_name("\"]\\\u{1b}");
    let tree = scene.root_node().tree().to_string();
    assert!(
        tree.lines().count() == 5 && tree.ends_with("(shared, as above)\n"),
        "{tree}"
    );
    let graph = scene.root_node().graphviz().to_string();
    assert!(
        graph.contains(r#"label="Drawable\n\"\"]\\\\u{1b}\"\n1 triangles"]"#),
        "{graph}"
    );
    assert_eq!(
        (
            graph.matches("label").count(),
            graph.matches("-> 2").count()
        ),
        (4, 2)
    );
    Ok(())
}

fn cull(scene: &Scene, camera: &Camera) -> Cull {
    let mut cull = Cull::new(camera);
    // The second visit must not add to the first.
    (0..2).for_each(|_| scene.accept(&mut cull));
    cull
}

#[test]
fn a_cull_keeps_all_that_shows_and_little_else() -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut scene, camera) = (Scene::new(), camera(10.0));
    let mut parents = vec![scene.root()];
    for _ in 0..2000 {
        let mut any = || Vector3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
        let matrix = Isometry3::new(any() * 20.0, any())
            .to_homogeneous()
            .prepend_nonuniform_scaling(&any().map(|x| x.signum() + x / 9.0));
        parents.push(scene.add(
            parents[random.usize(..parents.len())],
            Transform::new(matrix),
        )?);
        scene.add(parents[parents.len() - 1], triangle())?;
    }
    let cull = cull(&scene, &camera);
    let mut shown = 0;
    for (node, matrix) in scene.root_node().instances(Traversal::default()) {
        let in_window =
            |at: Point3<f64>| Point3::origin() <= at && at <= Point3::new(200.0, 200.0, 1.0);
        let mut vertices = node.geometry().into_iter().flat_map(Geometry::vertices);
        if vertices.any(|vertex| {
            camera
                .project(matrix.transform_point(&vertex))
                .is_some_and(in_window)
        }) {
            assert!(
                cull.draws()
                    .iter()
                    .any(|draw| (draw.drawable(), draw.matrix()) == (node.id(), matrix))
            );
            shown += 1;
        }
    }
    assert!(
        shown > 100 && cull.draws().len() < shown * 5 / 4,
        "{} for {shown}",
        cull.draws().len()
    );
    Ok(())
}

#[test]
fn each_part_of_a_material_is_inherited_from_the_nearest_node_that_has_it() -> Outcome {
    let [red, blue] = [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.5]];
    let glass = Material::new().with_color(blue).with_alpha(Alpha::Blend);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(glass));
    let painted = scene.add(
        scene.root(),
        Node::new(Group::new()).with_material(Material::new().with_color(red)),
    )?;
    let leaf = scene.add(painted, triangle())?;
    scene.link(scene.root(), leaf)?;
    let look = |material: &Material| (material.color().unwrap(), material.alpha().unwrap());
    let expected = [(red, Alpha::Blend), (blue, Alpha::Blend)];
    assert!(
        cull(&scene, &camera(10.0))
            .draws()
            .iter()
            .map(Draw::material)
            .map(look)
            .eq(expected)
    );
    assert!(
        scene
            .node(leaf)?
            .paths()
            .map(|path| look(&path.material(&scene).unwrap()))
            .eq(expected)
    );
    Ok(())
}

#[test]
fn a_cull_draws_a_layer_last_and_asks_for_what_is_not_loaded() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.root();
    let behind = Transform::from_translation([0.0, -50.0, 0.0]);
    let behind = scene.add(root, behind)?;
    let display = scene.add(
        behind,
        CameraNode::new(Nesting::Absolute, Matrix4::identity(), Matrix4::identity()),
    )?;
    let button = scene.add(display, triangle())?;
    let paged = scene.add(root, Lod::paged([20.0..1e9, 0.0..20.0]))?;
    let (coarse, fine) = (
        scene.add(paged, triangle())?,
        scene.add(paged, External::new("fine.osgt"))?,
    );

    for (distance, wanted) in [(30.0, &[][..]), (10.0, &[fine])] {
        let cull = cull(&scene, &camera(distance));
        assert!(cull.draws().iter().map(Draw::drawable).eq([coarse, button]));
        assert_eq!(
            (cull.unloaded(), cull.draws()[1].camera().projection()),
            (wanted, Matrix4::identity())
        );
    }
    assert!(
        cull(&scene, &camera(9.0))
            .draws()
            .iter()
            .map(Draw::layer)
            .eq([None, Some(display)])
    );
    add_group(&mut scene, fine, "an empty tile");
    assert_eq!(cull(&scene, &camera(10.0)).draws().len(), 1);
    Ok(())
}

#[test]
fn a_tile_is_asked_for_by_its_own_bound_and_unloading_it_spares_its_other_users() -> Outcome {
    let center = Point3::new(0.0, -1000.0, 0.0);
    let external = External::new("tile.osgt").with_bound(BoundingSphere {
        center,
        radius: 5.0,
    });
    for lod in [
        Lod::paged([0.0..50.0, 0.0..50.0]),
        Lod::paged([9.0..1e9, 9.0..1e9]).with_range_mode(RangeMode::PixelSize),
    ] {
        let mut scene = Scene::with_root(lod);
        let both = [
            scene.add(scene.root(), external.clone())?,
            scene.add(scene.root(), external.clone())?,
        ];
        assert_eq!(cull(&scene, &camera(1030.0)).unloaded(), both);
        let tile = scene.add(both[0], triangle())?;
        scene.link(both[1], tile)?;
        for (external, nodes_left) in both.into_iter().zip([4, 3]) {
            scene.remove_children(external)?;
            assert!(scene.node(external)?.is_unloaded() && scene.node_count() == nodes_left);
        }
    }
    Ok(())
}

#[test]
fn a_cull_that_is_used_again_forgets_a_scene_that_is_now_masked_off() {
    let (mut scene, mut cull) = (Scene::with_root(triangle()), Cull::new(&camera(5.0)));
    scene.accept(&mut cull);
    assert_eq!(cull.draws().len(), 1);
    scene.node_mut(scene.root()).unwrap().set_mask(0);
    scene.accept(&mut cull);
    assert_eq!(cull.draws().len(), 0);
}
