//! Skins and morphs, which follow every edit without an update.

use osgish_core::{
    Animator, Channel, Clip, Drawable, Geometry, Joint, Keyframes, Matrix4, Morph, MorphTarget,
    NodeId, Point3, PrimitiveMode, Scene, SceneError, Skin, Transform, Update, Vector3,
};

const CORNERS: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn triangle() -> Drawable {
    let builder = Geometry::builder(CORNERS).with_primitives(PrimitiveMode::Triangles, 0..3);
    Drawable::new(builder.with_normals([[0.0, 0.0, 1.0]; 3]).build().unwrap())
}

fn geometry(scene: &Scene, id: NodeId) -> &Geometry {
    scene.node(id).unwrap().geometry().unwrap()
}

fn heights(scene: &Scene, id: NodeId) -> Vec<f64> {
    geometry(scene, id)
        .vertices()
        .map(|vertex| vertex.z)
        .collect()
}

fn raised(z: f64) -> Transform {
    Transform::from_translation([0.0, 0.0, z])
}

fn random_transform(random: &mut fastrand::Rng) -> Transform {
    let mut vector = || Vector3::from_fn(|_, _| random.f64() - 0.5);
    let matrix = Matrix4::new_rotation(vector()).append_translation(&vector());
    Transform::new(matrix.prepend_nonuniform_scaling(&vector().map(f64::exp)))
}

/// Returns a node's matrix through its first parents.
fn world_matrix(scene: &Scene, id: NodeId) -> Option<Matrix4<f64>> {
    let ancestors = std::iter::successors(Some(scene.node(id).ok()?), |node| node.parents().next());
    let matrices = ancestors.filter_map(|node| Some(node.transform()?.matrix()));
    Some(matrices.fold(Matrix4::identity(), |below, matrix| matrix * below))
}

#[test]
fn a_skin_matches_the_formula_after_random_edits() -> Result<(), SceneError> {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::new();
        let mut ids = vec![scene.root()];
        for _ in 0..10 {
            let parent = ids[random.usize(..ids.len())];
            ids.push(scene.add(parent, random_transform(&mut random))?);
        }
        let joints = ids[5..]
            .iter()
            .map(|&id| Joint::new(id, random_transform(&mut random).matrix()))
            .collect::<Vec<_>>();
        let weights = [(); 3].map(|()| [(); 2].map(|()| (random.usize(..6), random.f64())));
        let mut morph = Morph::new([MorphTarget::new([[0.0, 0.0, 2.0]; 3])?]);
        morph.set_weight(0, -1.5);
        let drawable = triangle().with_skin(Skin::new(joints.clone(), weights)?)?;
        let mesh = scene.add(ids[random.usize(..ids.len())], drawable.with_morph(morph)?)?;

        for _ in 0..30 {
            let [a, b] = [(); 2].map(|()| ids[random.usize(1..ids.len())]);
            let transform = random_transform(&mut random);
            match (random.u8(..12), scene.node_mut(a)) {
                (0, _) => _ = scene.remove(a),
                (1, _) => _ = scene.link(a, b),
                (2, _) => _ = scene.insert_above(a, transform),
                (3, _) => _ = scene.replace(a, b),
                (4, _) => scene = scene.clone(),
                (5, Ok(mut node)) => node.set_kind(transform)?,
                (_, Ok(node)) => *node.transform_mut()? = transform,
                _ => {}
            }
            let Some(to_world) = world_matrix(&scene, mesh) else {
                break;
            };

            let loose_box = scene.node(mesh)?.geometry_box().unwrap();
            for (index, vertex) in geometry(&scene, mesh).vertices().enumerate() {
                let morphed = Point3::from(CORNERS[index]) - Vector3::z() * 3.0;
                let weighted = weights[index].iter().filter_map(|&(joint, weight)| {
                    let Joint {
                        node, inverse_bind, ..
                    } = joints[joint];
                    Some(world_matrix(&scene, node)? * inverse_bind * weight)
                });
                // The division by w normalises the weights.
                let expected = weighted.reduce(|a, b| a + b).map_or(morphed, |sum| {
                    (to_world.try_inverse().unwrap() * sum).transform_point(&morphed)
                });
                assert!((vertex - expected).norm() < 1e-9, "seed {seed}");
                assert!(loose_box.contains(vertex), "seed {seed}");
            }
        }
    }
    Ok(())
}

#[test]
fn moving_a_whole_character_keeps_its_pose_and_a_copy_has_its_own() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let character = scene.add(scene.root(), Transform::default())?;
    let bone = scene.add(character, raised(2.0))?;
    let joints = [Joint::new(bone, Matrix4::identity())];
    let skin = Skin::new(joints, [vec![], vec![(0, 0.1)], vec![(0, 7.0)]])?;
    let mesh = scene.add(character, triangle().with_skin(skin)?)?;
    let first_pose = geometry(&scene, mesh).clone();

    *scene.node_mut(character)?.transform_mut()? = raised(50.0);
    assert_eq!(*geometry(&scene, mesh), first_pose);

    let copies = scene.deep_copy(character)?;
    *scene.node_mut(bone)?.transform_mut()? = raised(4.0);
    assert_eq!(heights(&scene, mesh), [0.0, 4.0, 4.0]);
    assert_eq!(heights(&scene, copies.of(mesh).unwrap()), [0.0, 2.0, 2.0]);
    assert_eq!(first_pose.vertex(1).unwrap().z, 2.0);

    // A posed mesh that is set as the geometry is not posed a second time.
    let copy = copies.of(mesh).unwrap();
    let posed = geometry(&scene, copy).clone();
    scene.node_mut(copy)?.set_geometry(posed)?;
    assert_eq!(heights(&scene, copy), [0.0, 2.0, 2.0]);

    scene.freeze();
    *scene.node_mut(bone)?.transform_mut()? = raised(9.0);
    assert_eq!(heights(&scene, mesh), [0.0, 4.0, 4.0]);
    Ok(())
}

#[test]
fn a_joint_turns_the_normals_and_one_that_is_not_finite_hides_the_mesh() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let half_turn = Matrix4::new_nonuniform_scaling(&Vector3::new(2.0, -2.0, -2.0));
    let bone = scene.add(scene.root(), Transform::new(half_turn))?;
    let skin = Skin::new([Joint::new(bone, Matrix4::identity())], [[(0, 1.0)]; 3])?;
    let mesh = scene.add(scene.root(), triangle().with_skin(skin)?)?;
    assert_eq!(geometry(&scene, mesh).normal(0), Some(-Vector3::z()));

    *scene.node_mut(bone)?.transform_mut()? = raised(f64::NAN);
    assert_eq!(
        scene.node(mesh)?.geometry_box().unwrap().half_size(),
        Vector3::zeros()
    );
    Ok(())
}

#[test]
fn a_clip_drives_a_morph_weight_and_then_restores_it() -> Result<(), SceneError> {
    let mut morph = Morph::new([MorphTarget::new([[0.0; 3], [0.0; 3], [0.0, 0.0, 8.0]])?]);
    morph.set_weight(0, 0.25);
    let mut scene = Scene::with_root(triangle().with_morph(morph)?);
    let mesh = scene.root();
    let channel = Channel::morph_weight(mesh, 0, Keyframes::linear([(0.0, 0.0), (2.0, -2.0)])?);
    let mut animator = Animator::new([Clip::new("sink", [channel])]);
    animator.play("sink")?;
    scene.node_mut(mesh)?.add_update_callback(animator);
    assert_eq!(heights(&scene, mesh), [0.0, 0.0, 2.0]);

    scene.accept_mut(&mut Update::at(1.0))?;
    assert_eq!(scene.root_node().bounding_box().unwrap().min.z, -8.0);
    scene
        .node_mut(mesh)?
        .update_callback_mut::<Animator>()
        .unwrap()
        .stop();
    scene.accept_mut(&mut Update::new(0.1))?;
    assert_eq!(heights(&scene, mesh), [0.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn skins_and_morphs_that_do_not_fit_are_refused() -> Result<(), SceneError> {
    let joints = [Joint::new(Scene::new().root(), Matrix4::identity())];
    for pair in [(1, 1.0), (0, -1.0), (0, f64::NAN)] {
        assert!(Skin::new(joints.clone(), [[pair]]).is_err(), "{pair:?}");
    }
    let error = triangle()
        .with_skin(Skin::new(joints, [[(0, 1.0)]])?)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the skin has 1 vertices, but the geometry has 3"
    );
    assert!(MorphTarget::new([[f64::INFINITY; 3]]).is_err());
    assert!(
        triangle()
            .with_morph(Morph::new([MorphTarget::new([[0.0; 3]])?]))
            .is_err()
    );
    Ok(())
}
