//! Writing GLB. Another library checks each file before we read it back.

use std::fs;

use gltf::Gltf;
use osgish_core::{
    Alpha, Billboard, Geode, Geometry, Group, Material, Matrix4, Node, NodeId, PrimitiveMode,
    ReferenceFrame, Scene, Switch, Texture, Transform, Vector3,
};
use osgish_io::WriteErrorKind;

use super::{assert_near, drawables, embedded, looks};
use crate::{count_triangles, load, surfaces_at};

struct Written {
    file: Gltf,
    scene: Scene,
    warnings: String,
}

fn written(scene: &Scene) -> Written {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    let warnings = osgish_io::write(scene, &path).unwrap();
    let bytes = fs::read(path).unwrap();
    let back = load("a.glb", &bytes);
    assert_eq!(back.warnings, []);
    Written {
        file: Gltf::from_slice(&bytes).unwrap(),
        scene: back.scene,
        warnings: warnings.iter().map(|it| format!("{it}\n")).collect(),
    }
}

fn floor(z: f64) -> Geometry {
    Geometry::new([[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]], [[0, 1, 2]]).unwrap()
}

/// Each node below the one before, and the last of them.
fn chain(scene: &mut Scene, nodes: impl IntoIterator<Item = Node>) -> NodeId {
    let root = scene.root();
    nodes
        .into_iter()
        .fold(root, |above, node| scene.add(above, node).unwrap())
}

#[test]
fn names_masks_and_shared_meshes_survive() {
    let mut scene = Scene::new();
    let geode = scene.insert(Node::new(Geode::new()).with_name("floor"));
    scene.add(geode, floor(0.0)).unwrap();
    for (name, z) in [("low", 0.1), ("high", 2.0)] {
        let lift = Node::new(Transform::from_translation([0.0, 0.0, z]));
        let lift = chain(&mut scene, [lift.with_name(name).with_mask(6)]);
        scene.link(lift, geode).unwrap();
    }
    let out = written(&scene);
    assert_eq!(
        surfaces_at(&out.scene, 0.3, 0.4),
        ["high/floor@2", "low/floor@0.1"]
    );
    assert_eq!((out.file.meshes().len(), &*out.warnings), (1, ""));
    let masked = (out.scene.root_node().descendants()).filter(|node| node.mask().bits() == 6);
    assert_eq!(masked.count(), 2);
}

#[test]
fn converting_again_adds_no_nodes() {
    let scene = load("a.gltf", embedded()).scene;
    let out = written(&scene);
    assert_eq!(
        (out.file.nodes().len(), out.scene.node_count()),
        (3, scene.node_count())
    );
    assert_eq!(
        surfaces_at(&out.scene, 0.3, 0.4),
        surfaces_at(&scene, 0.3, 0.4)
    );
}

#[test]
fn a_shear_becomes_two_nodes_with_square_axes() {
    let mut shear = Matrix4::identity();
    (shear.m31, shear.m32, shear.m22) = (10.0, 5.0, 2.0);
    let mut scene = Scene::new();
    chain(
        &mut scene,
        [
            Node::new(Transform::new(shear)).with_name("slope"),
            floor(0.0).into(),
        ],
    );
    let out = written(&scene);
    assert_eq!(surfaces_at(&out.scene, 0.3, 0.4), ["slope@4"]);
    for node in out.file.nodes() {
        let matrix = Matrix4::from(node.transform().matrix()).cast::<f64>();
        let products = matrix.tr_mul(&matrix);
        assert_near(&[products.m12, products.m13, products.m23], &[0.0; 3]);
    }
}

#[test]
fn only_an_absolute_transform_escapes_a_matrix_with_no_inverse() {
    for (scale, expected) in [
        (2.0, &["a/b@3", "a@2"][..]),
        (0.0, &["a/b@3"]),
        (f64::NAN, &["a/b@3"]),
    ] {
        let mut scene = Scene::new();
        let above = Node::new(Transform::new(Matrix4::new_scaling(scale))).with_name("a");
        let above = chain(&mut scene, [above]);
        scene.add(above, floor(1.0)).unwrap();
        let absolute =
            Transform::from_translation([0.0, 0.0, 3.0]).with_frame(ReferenceFrame::Absolute);
        let absolute = scene
            .add(above, Node::new(absolute).with_name("b"))
            .unwrap();
        scene.add(absolute, floor(0.0)).unwrap();
        let out = written(&scene);
        assert_eq!(surfaces_at(&out.scene, 0.3, 0.4), expected);
        assert_eq!(out.warnings.contains("no inverse"), expected.len() == 1);
    }
}

#[test]
fn a_billboard_keeps_its_positions() {
    let mut scene = Scene::new();
    chain(
        &mut scene,
        [
            Billboard::new([[0.0, 5.0, 7.0].into()]).into(),
            floor(0.0).into(),
        ],
    );
    let out = written(&scene);
    assert_eq!(surfaces_at(&out.scene, 0.3, 5.4), ["@7"]);
    assert!(out.warnings.contains("billboards"));
}

#[test]
fn far_vertices_keep_their_digits() {
    let far = floor(0.0).map_vertices(|it| it + Vector3::repeat(6e6 + 0.001));
    let scene = Scene::with_root(far.unwrap());
    let corner = |scene: &Scene| scene.root_node().bounding_box().unwrap().min;
    assert!((corner(&written(&scene).scene) - corner(&scene)).amax() < 1e-6);
}

#[test]
fn what_no_query_reaches_is_left_out_with_a_warning() {
    let mut scene = Scene::new();
    let switch = chain(&mut scene, [Switch::new([false, true, true]).into()]);
    for (z, mask) in [(1.0, 1), (2.0, 1), (3.0, 0)] {
        scene
            .add(switch, Node::new(floor(z)).with_mask(mask))
            .unwrap();
    }
    let out = written(&scene);
    assert_eq!(
        (surfaces_at(&out.scene, 0.3, 0.4), out.file.meshes().len()),
        (vec!["@2".into()], 1)
    );
    assert!(out.warnings.contains("switched off"));
}

#[test]
fn lines_and_points_are_written() {
    let geometry = Geometry::builder(floor(0.0).vertices())
        .with_primitives(PrimitiveMode::LineLoop, 0..3)
        .with_primitives(PrimitiveMode::Points, 0..2);
    let scene = written(&Scene::with_root(geometry.build().unwrap())).scene;
    let all = drawables(&scene).into_iter().filter_map(|it| it.geometry());
    assert_eq!(
        Vec::from_iter(all.map(|it| (it.lines().len(), it.points().len()))),
        [(3, 0), (0, 2)]
    );
}

#[test]
fn looks_come_back_as_they_were() {
    let scene = load("a.gltf", looks::painted().to_string()).scene;
    let out = written(&scene);
    assert_eq!(out.file.images().len(), 2);
    for (before, after) in drawables(&scene).into_iter().zip(drawables(&out.scene)) {
        let [was, is] = [before, after].map(|it| it.material().unwrap());
        assert_near(
            &is.color().unwrap_or_default(),
            &was.color().unwrap_or_default(),
        );
        let rest = |it: &Material| (it.alpha(), it.lighting(), it.texture().map(Texture::wrap));
        assert_eq!(rest(is), rest(was));
        let [was, is] = [before, after].map(|it| it.geometry().unwrap());
        assert_near(&is.color(0).unwrap(), &was.color(0).unwrap());
        assert_eq!((is.uv(0), is.normal(0)), (was.uv(0), Some(Vector3::y())));
    }
}

#[test]
fn materials_are_inherited_and_a_texture_needs_uvs() {
    let above = Material::new()
        .with_alpha(Alpha::Blend)
        .with_texture(Texture::from_bytes(looks::IMAGE));
    let red = Material::new().with_color([1.0, 0.0, 0.0, 1.0]);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(above));
    chain(
        &mut scene,
        [Node::new(floor(0.0)).with_material(red.clone())],
    );
    let out = written(&scene);
    assert_eq!(
        drawables(&out.scene)[0].material(),
        Some(&red.with_alpha(Alpha::Blend))
    );
    assert!(out.warnings.contains("no texture coordinates"));
}

#[test]
fn empty_scenes_are_valid() {
    let nothing = Geometry::builder([[0.0; 3]; 0]).build().unwrap();
    for root in [
        Group::new().into(),
        nothing.into(),
        Node::new(floor(0.0)).with_mask(0),
    ] {
        assert_eq!(count_triangles(&written(&Scene::with_root(root)).scene), 0);
    }
}

#[test]
fn no_graph_is_too_deep() {
    let mut scene = Scene::new();
    let groups = (0..30_000).map(|_| Group::new().into());
    chain(&mut scene, groups.chain([floor(0.0).into()]));
    assert_eq!(count_triangles(&written(&scene).scene), 1);
}

#[test]
fn sharing_that_unfolds_without_end_is_refused() {
    let mut scene = Scene::new();
    (0..80).fold(scene.root(), |above, _| {
        let below = scene.add(above, Group::new()).unwrap();
        scene.link(above, below).unwrap();
        below
    });
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.obj"] {
        let error = osgish_io::write(&scene, folder.path().join(name)).unwrap_err();
        assert!(matches!(error.kind(), WriteErrorKind::TooLarge { .. }));
    }
}
