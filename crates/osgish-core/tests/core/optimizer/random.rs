//! Compares what cameras see in random scenes before and after they are optimised.

use fastrand::Rng;
use osgish_core::internal::{CullTest, Priority};
use osgish_core::*;

use crate::TestResult;

const SCENES: usize = 3000;

fn random_vector(random: &mut Rng, size: f64) -> Vector3<f64> {
    Vector3::from_fn(|_, _| size * (2.0 * random.f64() - 1.0))
}

fn random_transform(random: &mut Rng) -> Transform {
    let scale = match random.u8(..8) {
        0 => Vector3::new(-1.0, 1.0, 1.0),
        1 | 2 => random_vector(random, 0.5).add_scalar(1.0),
        3 => return Transform::default(),
        _ => Vector3::repeat(1.0),
    };
    let matrix = Matrix4::new_rotation(random_vector(random, 2.0))
        .prepend_nonuniform_scaling(&scale)
        .append_translation(&random_vector(random, 3.0));
    Transform::new(matrix)
}

fn random_geometry(random: &mut Rng) -> Geometry {
    let mut vectors = || [(); 4].map(|()| random_vector(random, 1.0));
    let [positions, normals, others] = [vectors(), vectors(), vectors()];
    let builder = Geometry::builder(positions).with_primitives(PrimitiveMode::Quads, 0..4);
    let builder = match random.u8(..6) {
        0 => builder,
        1 => builder.with_uvs(others.map(|vector| vector.xy())),
        2 => builder.with_colors(others.map(|vector| vector.abs().push(1.0).into())),
        _ => builder.with_normals(normals),
    };
    builder.build().unwrap()
}

/// Returns one of a few materials, with random `OVERRIDE` and `PROTECTED` bits.
fn random_material(random: &mut Rng) -> Material {
    let material = match random.u8(..8) {
        0 => Material::new().with_alpha(Alpha::Blend),
        1 | 2 => Material::new().with_culling(Culling::Back),
        choice => Material::new().with_color([(choice % 2).into(); 4]),
    };
    let priority = Priority {
        overrides: random.u8(..4) == 0,
        is_protected: random.u8(..4) == 0,
    };
    let mut state = material.state().clone();
    state.color = state.color.map(|color| priority.setting(color.value));
    state.cull_test = state
        .cull_test
        .map(|_| priority.setting(CullTest::ByWinding));
    Material::from_state(state)
}

/// Returns a node that is not plain. `transforms` are the nodes that it may animate or follow.
fn random_special_node(random: &mut Rng, transforms: &[NodeId]) -> Node {
    let target = random.choice(transforms).copied();
    let lod = Lod::new([0.0..6.0, 6.0..9.0, 9.0..99.0]);
    match (random.u8(..16), target) {
        (0, _) => Switch::new([true; 9]).into(),
        (1, _) => Sequence::new([1.0; 9]).into(),
        (2, _) => lod.into(),
        (3, _) => lod.with_center(LodCenter::Point(Point3::origin())).into(),
        (4, _) => Lod::new([0.0..60.0, 60.0..1e30])
            .with_range_mode(RangeMode::PixelSize)
            .into(),
        (5, _) => Billboard::new([Point3::new(1.0, 2.0, 3.0)]).into(),
        (6, _) => External::new("file.osgt").into(),
        (7, _) => CoordinateSystem::new().into(),
        (8, _) => {
            CameraNode::new(Nesting::Absolute, Matrix4::identity(), Matrix4::identity()).into()
        }
        (9, _) => random_transform(random)
            .with_frame(ReferenceFrame::Absolute)
            .into(),
        (10, _) => {
            let mut dof = Dof::default();
            dof.angles[0].rate = 1.0;
            dof.is_animated = true;
            Transform::from_dof(dof).into()
        }
        (11, _) => {
            let mut auto = Auto::default();
            auto.rotation = AutoRotation::ToEye;
            Transform::from_auto(PositionAttitude::default(), auto).into()
        }
        (12, Some(target)) => {
            let keys = Keyframes::linear([(0.0, [0.0; 3]), (9.0, [1.0, 2.0, 3.0])]).unwrap();
            let mut animator =
                Animator::new([Clip::new("go", [Channel::translation(target, keys)])]);
            animator.play("go").unwrap();
            Node::new(Group::new()).with_update_callback(animator)
        }
        (13, Some(target)) => {
            let skin =
                Skin::new([Joint::new(target, Matrix4::identity())], [[(0, 1.0)]; 4]).unwrap();
            Drawable::new(random_geometry(random))
                .with_skin(skin)
                .unwrap()
                .into()
        }
        (14, _) => {
            let offsets = [(); 4].map(|()| random_vector(random, 1.0));
            let mut morph = Morph::new([MorphTarget::new(offsets).unwrap()]);
            morph.set_weight(0, 0.5);
            Drawable::new(random_geometry(random))
                .with_morph(morph)
                .unwrap()
                .into()
        }
        _ => {
            let spin = Spin::new([0.0; 3], Vector3::z_axis(), 1.0);
            Node::new(random_transform(random)).with_update_callback(spin)
        }
    }
}

/// Returns a random scene, and some of its transforms for the application to move.
fn random_scene(random: &mut Rng) -> (Scene, Vec<NodeId>) {
    let mut scene = Scene::new();
    let mut ids = vec![scene.root()];
    let mut parents = ids.clone();
    let mut transforms = Vec::new();
    for _ in 0..random.usize(5..70) {
        let parent = parents[random.usize(..parents.len())];
        let mut node = match random.u8(..20) {
            0 | 1 => random_special_node(random, &transforms),
            2..6 => random_transform(random).into(),
            6 => Group::new().into(),
            7 => Geode::new().into(),
            8 => {
                // The link is skipped if it would make a cycle, or if the child does not fit.
                scene.link(parent, ids[random.usize(..ids.len())]).ok();
                continue;
            }
            _ => random_geometry(random).into(),
        };
        match random.u8(..12) {
            0 => node = node.with_mask(random.u32(..8)),
            1..4 => node = node.with_material(random_material(random)),
            4 => node = node.with_name("name"),
            _ => {}
        }
        let kind = node.kind().clone();
        let Ok(id) = scene.add(parent, node) else {
            continue;
        };
        ids.push(id);
        if !matches!(kind, NodeKind::Drawable(_)) {
            parents.push(id);
        }
        if matches!(kind, NodeKind::Transform(_)) {
            transforms.push(id);
        }
    }
    transforms.retain(|_| random.u8(..10) == 0);
    (scene, transforms)
}

/// A triangle as a camera sees it.
#[derive(Debug)]
struct SeenTriangle {
    /// The world-space front normal, then each corner's position, normal, UVs and colour.
    /// A blended triangle also has its drawable's centre.
    numbers: Vec<f64>,
    material: Material,
    culling: Culling,
    layer: Option<NodeId>,
    /// The drawable, if the triangle is blended.
    sorted_with: Option<NodeId>,
}

impl SeenTriangle {
    fn new(draw: &Draw, triangle: [u32; 3]) -> Self {
        let geometry = draw.geometry();
        let normal_matrix = draw.matrix().try_inverse().unwrap().transpose();
        let to_world = |normal: Vector3<f64>| (normal_matrix * normal.push(0.0)).xyz().normalize();
        let [a, b, c] = triangle.map(|vertex| geometry.vertex(vertex).unwrap());
        let mut numbers = to_world((b - a).cross(&(c - a))).as_slice().to_vec();
        for (vertex, position) in triangle.into_iter().zip([a, b, c]) {
            numbers.extend(draw.matrix().transform_point(&position).iter());
            numbers.extend(geometry.normal(vertex).map(to_world).iter().flatten());
            numbers.extend(geometry.uv(vertex).iter().flat_map(Point2::iter));
            numbers.extend(geometry.color(vertex).iter().flatten());
        }
        let is_blended = draw.material().alpha() == Some(Alpha::Blend);
        if is_blended {
            let center = geometry.bounding_box().unwrap().center();
            numbers.extend(draw.matrix().transform_point(&center).iter());
        }
        Self {
            numbers,
            material: draw.material().clone(),
            culling: draw.culling(),
            layer: draw.layer(),
            sorted_with: is_blended.then(|| draw.drawable()),
        }
    }

    fn matches(&self, other: &Self) -> bool {
        self.numbers.len() == other.numbers.len()
            && self
                .numbers
                .iter()
                .zip(&other.numbers)
                .all(|(a, b)| (a - b).abs() < 1e-5)
            && self.material == other.material
            && self.culling == other.culling
            && self.layer == other.layer
            && self.sorted_with == other.sorted_with
    }
}

/// Moves, switches and updates a scene as `seed` decides, and returns what a random camera sees.
fn look(
    scene: &mut Scene,
    moved: &[NodeId],
    switches: &[NodeId],
    seed: u64,
) -> Result<Vec<SeenTriangle>, SceneError> {
    let random = &mut Rng::with_seed(seed);
    for &id in moved {
        *scene.node_mut(id)?.transform_mut()? = random_transform(random);
    }
    for &id in switches {
        scene
            .node_mut(id)?
            .switch_mut()?
            .set_on(random.usize(..3), random.bool());
    }
    let camera = Camera::perspective(Viewport::new(200.0, 200.0), 1.5, 0.1..100.0);
    let camera = camera.looking_at(random_vector(random, 8.0), [0.0; 3], [0.0, 0.0, 1.0]);
    scene.accept_mut(&mut Update::new(random.f64()).with_camera(&camera))?;

    let mut cull = Cull::new(&camera)
        .with_mask(random.u32(1..8))
        .without_frustum();
    scene.accept(&mut cull);
    let mut seen = Vec::new();
    for draw in cull.draws() {
        seen.extend(
            draw.geometry()
                .triangles()
                .map(|triangle| SeenTriangle::new(draw, triangle)),
        );
    }
    Ok(seen)
}

fn structure(scene: &Scene) -> Vec<(NodeId, Option<&str>, &NodeKind)> {
    let nodes = scene.root_node().descendants();
    nodes
        .map(|node| (node.id(), node.name(), node.kind()))
        .collect()
}

#[test]
fn random_scenes_look_the_same_after_optimising() -> TestResult {
    let mut changed_scenes = 0;
    for seed in 0..SCENES as u64 {
        let random = &mut Rng::with_seed(seed);
        let (mut original, moved) = random_scene(random);
        let switches = original.nodes().filter(|node| node.switch().is_some());
        let switches: Vec<NodeId> = switches.map(NodeRef::id).collect();

        let mut optimizer = Optimizer::new().with_kept(moved.clone());
        let mut optimized = original.clone();
        optimized.accept_mut(&mut optimizer)?;
        assert_eq!(
            structure(&optimized).len(),
            optimized.node_count(),
            "seed {seed} leaks"
        );
        changed_scenes += usize::from(optimized.node_count() < original.node_count());

        let mut twice = optimized.clone();
        twice.accept_mut(&mut optimizer)?;
        assert_eq!(structure(&twice), structure(&optimized), "seed {seed}");

        for _ in 0..4 {
            let view = random.u64(..);
            let mut seen = look(&mut optimized, &moved, &switches, view)?;
            for expected in look(&mut original, &moved, &switches, view)? {
                let found = seen.iter().position(|triangle| triangle.matches(&expected));
                seen.swap_remove(found.unwrap_or_else(|| panic!("seed {seed} lost {expected:?}")));
            }
            assert!(seen.is_empty(), "seed {seed} gained {seen:?}");
        }
    }
    assert!(
        changed_scenes > SCENES * 9 / 10,
        "only {changed_scenes} scenes changed"
    );
    Ok(())
}
