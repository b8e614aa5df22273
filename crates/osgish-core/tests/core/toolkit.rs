//! Tests of the toolkit: searching, copying, printing and culling.

use osgish_core::*;

use crate::{TestResult, add_group, assert_near, camera, child_names, named, triangle};

/// An example of user data.
#[derive(Clone, Debug, PartialEq)]
struct Load(u32);

/// Returns a scene with a car, and the id of its wheel. The wheel has two instances, and the second
/// instance is switched off.
fn car() -> Result<(Scene, NodeId), SceneError> {
    let mut scene = Scene::with_root(named(Switch::new([true, false]), "car"));
    let wheel = scene.insert(named(triangle(), "wheel").with_data(Load(7)));
    for (name, x) in [("left", -2.0), ("right", 2.0)] {
        let hub = named(Transform::from_translation([x, 0.0, 0.0]), name);
        let hub = scene.add(scene.root(), hub)?;
        scene.link(hub, wheel)?;
    }
    Ok((scene, wheel))
}

#[test]
fn a_shared_node_is_found_once_and_has_a_path_for_each_instance() -> TestResult {
    let (mut scene, wheel) = car()?;
    let detached = scene.insert(Group::new());
    scene.link(detached, wheel)?;

    assert_eq!(scene.find("wheel"), Some(wheel));
    assert_eq!(scene.find("wing"), None);
    let loads: Vec<(NodeId, &Load)> = scene
        .root_node()
        .find_by_data::<Load>()
        .map(|(node, load)| (node.id(), load))
        .collect();
    assert_eq!(loads, [(wheel, &Load(7))]);

    let paths: Vec<String> = scene
        .node(wheel)?
        .paths()
        .map(|path| path.display(&scene).to_string())
        .collect();
    assert_eq!(paths, ["car/left/wheel", "car/right/wheel"]);
    let matrices = scene.node(wheel)?.world_matrices();
    let x_offsets: Vec<f64> = matrices.map(|matrix| matrix.m14).collect();
    assert_eq!(x_offsets, [-2.0, 2.0]);
    assert_eq!(scene.node(detached)?.paths().count(), 0);

    // The exact bounds cover only the instance that is switched on.
    assert_near(
        scene.root_node().exact_bounds().unwrap().max,
        [-1.0, 1.0, 0.0],
    );
    Ok(())
}

#[test]
fn a_deep_copy_is_independent_and_a_shallow_copy_shares_the_children() -> TestResult {
    let (mut scene, wheel) = car()?;
    let copies = scene.deep_copy(scene.root())?;
    assert_eq!(
        scene.node(copies.top())?.tree().to_string(),
        scene.root_node().tree().to_string()
    );
    scene.node_mut(copies.of(wheel).unwrap())?.set_data(Load(9));
    assert_eq!(scene.node_count(), 8);
    assert_eq!(scene.node(wheel)?.data(), Some(&Load(7)));

    let shallow = scene.shallow_copy(scene.root())?;
    assert_eq!(scene.node_count(), 9);
    assert_eq!(child_names(&scene, shallow), ["left", "right"]);

    // A failed graft leaves no copies behind.
    let (other_scene, _) = car()?;
    assert!(scene.graft(wheel, other_scene.root_node()).is_err());
    assert_eq!(scene.node_count(), 9);
    Ok(())
}

#[test]
fn a_closure_can_remove_the_node_that_it_visits() -> TestResult {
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
fn a_printed_tree_or_graph_shows_shared_nodes_and_escapes_names() -> TestResult {
    let (mut scene, wheel) = car()?;
    scene.node_mut(wheel)?.set_name("\"]\\\u{1b}");

    let tree = scene.root_node().tree().to_string();
    assert_eq!(tree.lines().count(), 5, "{tree}");
    assert!(tree.ends_with("(shared, as above)\n"), "{tree}");

    let graph = scene.root_node().graphviz().to_string();
    assert!(
        graph.contains(r#"label="Drawable\n\"\"]\\\\u{1b}\"\n1 triangle"]"#),
        "{graph}"
    );

    // The graph has four nodes. Node 2 is the wheel, and two edges lead to it.
    assert_eq!(graph.matches("label").count(), 4);
    assert_eq!(graph.matches("-> 2").count(), 2);
    Ok(())
}

/// Culls the scene twice with one visitor, so that every test also checks that the second traversal
/// replaces the results of the first.
fn cull(scene: &Scene, camera: &Camera) -> Cull {
    let mut cull = Cull::new(camera);
    scene.accept(&mut cull);
    scene.accept(&mut cull);
    cull
}

#[test]
fn a_cull_keeps_every_visible_drawable_and_few_others() -> TestResult {
    // Build a random tree of transforms, each with one triangle.
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new();
    let mut parents = vec![scene.root()];
    for _ in 0..2000 {
        let mut random_vector = || Vector3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
        let pose = Isometry3::new(random_vector() * 20.0, random_vector());
        let scale = random_vector().map(|x| x.signum() + x / 9.0);
        let matrix = pose.to_homogeneous().prepend_nonuniform_scaling(&scale);
        let parent = parents[random.usize(..parents.len())];
        let transform = scene.add(parent, Transform::new(matrix))?;
        scene.add(transform, triangle())?;
        parents.push(transform);
    }
    let camera = camera(10.0);
    let cull = cull(&scene, &camera);

    // Every triangle with a vertex in the window must be drawn.
    let is_in_window =
        |point: Point3<f64>| Point3::origin() <= point && point <= Point3::new(200.0, 200.0, 1.0);
    let mut visible_count = 0;
    for (node, matrix) in scene.root_node().instances(Traversal::default()) {
        let Some(geometry) = node.geometry() else {
            continue;
        };
        let is_visible = geometry
            .vertices()
            .filter_map(|vertex| camera.project(matrix.transform_point(&vertex)))
            .any(is_in_window);
        if is_visible {
            let is_this_instance =
                |draw: &Draw| draw.drawable() == node.id() && draw.matrix() == matrix;
            assert!(cull.draws().iter().any(is_this_instance));
            visible_count += 1;
        }
    }

    let draw_count = cull.draws().len();
    assert!(visible_count > 100, "only {visible_count} are visible");
    assert!(
        draw_count < visible_count * 5 / 4,
        "{draw_count} draws for {visible_count} visible triangles"
    );
    Ok(())
}

#[test]
fn each_material_setting_is_inherited_from_the_nearest_node_that_sets_it() -> TestResult {
    let red = [1.0, 0.0, 0.0, 1.0];
    let blue = [0.0, 0.0, 1.0, 0.5];
    let glass = Material::new().with_color(blue).with_alpha(Alpha::Blend);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(glass));
    let painted = scene.add(
        scene.root(),
        Node::new(Group::new()).with_material(Material::new().with_color(red)),
    )?;
    let leaf = scene.add(painted, triangle())?;
    scene.link(scene.root(), leaf)?;

    // For both instances, the draw list and the node path must give the same material.
    let settings = |material: &Material| (material.color().unwrap(), material.alpha().unwrap());
    let expected = [(red, Alpha::Blend), (blue, Alpha::Blend)];
    let cull = cull(&scene, &camera(10.0));
    let from_draws = cull.draws().iter().map(|draw| settings(draw.material()));
    assert!(from_draws.eq(expected));
    let paths = scene.node(leaf)?.paths();
    let from_paths = paths.map(|path| settings(&path.material(&scene).unwrap()));
    assert!(from_paths.eq(expected));
    Ok(())
}

#[test]
fn a_cull_draws_layers_last_and_lists_unloaded_externals() -> TestResult {
    // The head-up display is a layer: content that a camera node shows through its own camera. It
    // is therefore drawn even though it is behind the main camera.
    let mut scene = Scene::new();
    let root = scene.root();
    let behind = scene.add(root, Transform::from_translation([0.0, -50.0, 0.0]))?;
    let identity = Matrix4::identity();
    let hud = scene.add(
        behind,
        CameraNode::new(Nesting::Absolute, identity, identity),
    )?;
    let button = scene.add(hud, triangle())?;
    let paged = scene.add(root, Lod::paged([20.0..1e9, 0.0..20.0]))?;
    let coarse = scene.add(paged, triangle())?;
    let fine = scene.add(paged, External::new("fine.osgt"))?;

    // The coarse child is drawn at both distances, because the fine child is not loaded.
    for (distance, unloaded) in [(30.0, &[][..]), (10.0, &[fine])] {
        let cull = cull(&scene, &camera(distance));
        assert!(cull.draws().iter().map(Draw::drawable).eq([coarse, button]));
        assert_eq!(cull.unloaded(), unloaded);
        assert_eq!(cull.draws()[1].camera().projection(), identity);
    }
    let near = cull(&scene, &camera(9.0));
    assert!(near.draws().iter().map(Draw::layer).eq([None, Some(hud)]));

    // Once the fine child is loaded, the coarse child is no longer drawn.
    add_group(&mut scene, fine, "an empty tile");
    assert_eq!(cull(&scene, &camera(10.0)).draws().len(), 1);
    Ok(())
}

#[test]
fn a_tile_is_requested_if_its_bound_is_in_range_and_freed_once_it_has_no_parent() -> TestResult {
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
            assert!(scene.node(external)?.is_unloaded());
            assert_eq!(scene.node_count(), nodes_left);
        }
    }
    Ok(())
}

#[test]
fn a_reused_cull_clears_its_draws_even_if_the_root_is_masked_off() {
    let mut scene = Scene::with_root(triangle());
    let mut cull = Cull::new(&camera(5.0));
    scene.accept(&mut cull);
    assert_eq!(cull.draws().len(), 1);

    scene.node_mut(scene.root()).unwrap().set_mask(0);
    scene.accept(&mut cull);
    assert_eq!(cull.draws().len(), 0);
}
