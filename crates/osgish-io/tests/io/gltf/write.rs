//! Tests of the GLB writer. Each file is validated by the `gltf` crate and read back by osgish.
//!
//! `surfaces_at` casts a ray straight down, and describes each hit as `node/path@height`.

use std::fs;

use gltf::{Glb, Gltf};
use osgish_core::{
    Alpha, Billboard, Geode, Geometry, Group, Material, Matrix4, Node, NodeId, NodeRef,
    PrimitiveMode, ReferenceFrame, Scene, Switch, Texture, Transform, Vector3,
};
use osgish_io::WriteErrorKind;

use super::materials::{IMAGE, three_materials};
use super::{assert_near, drawables, embedded, load_document};
use crate::{count_triangles, load, surfaces_at};

/// The result of writing a scene as GLB and reading it back.
pub(super) struct RoundTrip {
    /// The file as parsed by the `gltf` crate.
    pub(super) gltf: Gltf,
    /// The file's JSON.
    pub(super) json: serde_json::Value,
    /// The file as read by osgish.
    pub(super) scene: Scene,
    /// The writer's warnings, one per line.
    pub(super) warnings: String,
}

/// Writes a scene as GLB and reads it back, asserting that the reader gives no warnings.
pub(super) fn round_trip(scene: &Scene) -> RoundTrip {
    let (bytes, warnings) = write_glb(scene);
    let read_back = load("a.glb", &bytes);
    assert_eq!(read_back.warnings, []);

    RoundTrip {
        gltf: Gltf::from_slice(&bytes).unwrap(),
        json: glb_json(&bytes),
        scene: read_back.scene,
        warnings,
    }
}

/// Writes a scene as GLB, and returns the file's bytes and the warnings, one per line.
pub(super) fn write_glb(scene: &Scene) -> (Vec<u8>, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    let warnings = osgish_io::write(scene, &path).unwrap();
    let lines = warnings.iter().map(|warning| format!("{warning}\n"));
    (fs::read(path).unwrap(), lines.collect())
}

/// Asserts that writing a scene to a file called `name` fails, because of too much of `what`.
#[track_caller]
pub(super) fn assert_too_large(scene: &Scene, name: &str, what: &str) {
    let folder = tempfile::tempdir().unwrap();
    let error = osgish_io::write(scene, folder.path().join(name)).unwrap_err();
    assert!(matches!(error.kind(), WriteErrorKind::TooLarge { .. }));
    assert!(error.to_string().contains(what), "{error}");
}

pub(super) fn glb_json(bytes: &[u8]) -> serde_json::Value {
    serde_json::from_slice(&Glb::from_slice(bytes).unwrap().json).unwrap()
}

/// Returns a horizontal triangle at height `z`.
fn floor(z: f64) -> Geometry {
    Geometry::new([[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]], [[0, 1, 2]]).unwrap()
}

/// Adds the nodes as a chain below the root, each as a child of the one before. Returns the last
/// node.
fn add_chain(scene: &mut Scene, nodes: Vec<Node>) -> NodeId {
    let mut parent = scene.root();
    for node in nodes {
        parent = scene.add(parent, node).unwrap();
    }
    parent
}

#[test]
fn names_masks_and_shared_meshes_are_preserved() {
    let mut scene = Scene::new();
    let geode = scene.insert(Node::new(Geode::new()).with_name("floor"));
    scene.add(geode, floor(0.0)).unwrap();
    for (name, z) in [("low", 0.1), ("high", 2.0)] {
        let transform = Node::new(Transform::from_translation([0.0, 0.0, z]))
            .with_name(name)
            .with_mask(6);
        let transform = scene.add(scene.root(), transform).unwrap();
        scene.link(transform, geode).unwrap();
    }

    let result = round_trip(&scene);

    assert_eq!(
        surfaces_at(&result.scene, 0.3, 0.4),
        ["high/floor@2", "low/floor@0.1"]
    );
    assert_eq!(result.gltf.meshes().len(), 1);
    assert_eq!(result.warnings, "");
    let nodes = result.scene.root_node().descendants();
    assert_eq!(nodes.filter(|node| node.mask().bits() == 6).count(), 2);
}

#[test]
fn converting_gltf_to_glb_adds_no_nodes() {
    let scene = load("a.gltf", embedded()).scene;

    let result = round_trip(&scene);

    assert_eq!(result.gltf.nodes().len(), 3);
    assert_eq!(result.scene.node_count(), scene.node_count());
    assert_eq!(
        surfaces_at(&result.scene, 0.3, 0.4),
        surfaces_at(&scene, 0.3, 0.4)
    );
}

#[test]
fn a_shear_is_split_into_nodes_with_orthogonal_axes() {
    let mut shear = Matrix4::identity();
    shear.m31 = 10.0;
    shear.m32 = 5.0;
    shear.m22 = 2.0;
    let transform = Node::new(Transform::new(shear)).with_name("slope");
    let mut scene = Scene::new();
    add_chain(&mut scene, vec![transform, floor(0.0).into()]);

    let result = round_trip(&scene);

    assert_eq!(surfaces_at(&result.scene, 0.3, 0.4), ["slope@4"]);
    for node in result.gltf.nodes() {
        let matrix = Matrix4::from(node.transform().matrix()).cast::<f64>();
        // The entries of MᵀM are the dot products of the columns of M.
        let dots = matrix.tr_mul(&matrix);
        assert_near(&[dots.m12, dots.m13, dots.m23], &[0.0; 3]);
    }
}

#[test]
fn only_absolute_transforms_are_kept_below_a_singular_matrix() {
    for (scale, expected) in [
        (2.0, &["a/b@3", "a@2"][..]),
        (0.0, &["a/b@3"]),
        (f64::NAN, &["a/b@3"]),
    ] {
        let mut scene = Scene::new();
        let parent = Node::new(Transform::new(Matrix4::new_scaling(scale))).with_name("a");
        let parent = scene.add(scene.root(), parent).unwrap();
        scene.add(parent, floor(1.0)).unwrap();
        let absolute =
            Transform::from_translation([0.0, 0.0, 3.0]).with_frame(ReferenceFrame::Absolute);
        let absolute = scene
            .add(parent, Node::new(absolute).with_name("b"))
            .unwrap();
        scene.add(absolute, floor(0.0)).unwrap();

        let result = round_trip(&scene);

        assert_eq!(surfaces_at(&result.scene, 0.3, 0.4), expected);
        let is_singular = expected.len() == 1;
        assert_eq!(result.warnings.contains("no inverse"), is_singular);
    }
}

#[test]
fn a_billboard_keeps_its_positions() {
    let billboard = Billboard::new([[0.0, 5.0, 7.0].into()]);
    let mut scene = Scene::new();
    add_chain(&mut scene, vec![billboard.into(), floor(0.0).into()]);

    let result = round_trip(&scene);

    assert_eq!(surfaces_at(&result.scene, 0.3, 5.4), ["@7"]);
    assert!(result.warnings.contains("billboards"));
}

#[test]
fn vertices_far_from_the_origin_keep_their_precision() {
    let far_floor = floor(0.0).map_vertices(|vertex| vertex + Vector3::repeat(6e6 + 0.001));
    let scene = Scene::with_root(far_floor.unwrap());

    let result = round_trip(&scene);

    let min_corner = |scene: &Scene| scene.root_node().bounding_box().unwrap().min;
    assert!((min_corner(&result.scene) - min_corner(&scene)).amax() < 1e-6);
}

#[test]
fn switched_off_and_zero_mask_nodes_are_omitted_with_a_warning() {
    let mut scene = Scene::new();
    let switch = scene
        .add(scene.root(), Switch::new([false, true, true]))
        .unwrap();
    for (z, mask) in [(1.0, 1), (2.0, 1), (3.0, 0)] {
        let child = Node::new(floor(z)).with_mask(mask);
        scene.add(switch, child).unwrap();
    }

    let result = round_trip(&scene);

    assert_eq!(surfaces_at(&result.scene, 0.3, 0.4), ["@2"]);
    assert_eq!(result.gltf.meshes().len(), 1);
    assert!(result.warnings.contains("switched-off nodes"));
}

#[test]
fn lines_and_points_are_written() {
    let geometry = Geometry::builder(floor(0.0).vertices())
        .with_primitives(PrimitiveMode::LineLoop, 0..3)
        .with_primitives(PrimitiveMode::Points, 0..2)
        .build()
        .unwrap();

    let result = round_trip(&Scene::with_root(geometry));

    let line_and_point_counts: Vec<(usize, usize)> = drawables(&result.scene)
        .into_iter()
        .filter_map(NodeRef::geometry)
        .map(|geometry| (geometry.lines().len(), geometry.points().len()))
        .collect();
    assert_eq!(line_and_point_counts, [(3, 0), (0, 2)]);
}

#[test]
fn materials_and_vertex_attributes_are_preserved() {
    let scene = load_document(&three_materials());

    let result = round_trip(&scene);

    assert_eq!(result.gltf.images().len(), 2);
    for (original, read_back) in drawables(&scene).into_iter().zip(drawables(&result.scene)) {
        let expected = original.material().unwrap();
        let material = read_back.material().unwrap();
        assert_near(
            &material.color().unwrap_or_default(),
            &expected.color().unwrap_or_default(),
        );
        assert_eq!(material.alpha(), expected.alpha());
        assert_eq!(material.lighting(), expected.lighting());
        assert_eq!(
            material.texture().map(Texture::wrap),
            expected.texture().map(Texture::wrap)
        );

        let expected = original.geometry().unwrap();
        let geometry = read_back.geometry().unwrap();
        assert_near(&geometry.color(0).unwrap(), &expected.color(0).unwrap());
        assert_eq!(geometry.uv(0), expected.uv(0));
        assert_eq!(geometry.normal(0), Some(Vector3::y()));
    }
}

#[test]
fn inherited_materials_are_merged_and_a_texture_without_uvs_is_dropped() {
    let inherited = Material::new()
        .with_alpha(Alpha::Blend)
        .with_texture(Texture::from_bytes(IMAGE));
    let red = Material::new().with_color([1.0, 0.0, 0.0, 1.0]);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(inherited));
    let red_floor = Node::new(floor(0.0)).with_material(red.clone());
    scene.add(scene.root(), red_floor).unwrap();

    let result = round_trip(&scene);

    let expected = red.with_alpha(Alpha::Blend);
    assert_eq!(drawables(&result.scene)[0].material(), Some(&expected));
    assert!(result.warnings.contains("no texture coordinates"));
}

#[test]
fn an_empty_scene_gives_a_valid_file() {
    let empty_geometry = Geometry::builder([[0.0; 3]; 0]).build().unwrap();
    let masked_floor = Node::new(floor(0.0)).with_mask(0);

    for root in [Group::new().into(), empty_geometry.into(), masked_floor] {
        let result = round_trip(&Scene::with_root(root));

        assert_eq!(count_triangles(&result.scene), 0);
    }
}

#[test]
fn a_very_deep_graph_does_not_overflow_the_stack() {
    let groups = (0..30_000).map(|_| Group::new().into());
    let mut scene = Scene::new();
    add_chain(&mut scene, groups.chain([floor(0.0).into()]).collect());

    let result = round_trip(&scene);

    assert_eq!(count_triangles(&result.scene), 1);
}

#[test]
fn a_graph_with_exponentially_many_paths_is_rejected() {
    // Each group is linked to its parent twice, so 2^80 paths lead to the last group.
    let mut scene = Scene::new();
    let mut parent = scene.root();
    for _ in 0..80 {
        let child = scene.add(parent, Group::new()).unwrap();
        scene.link(parent, child).unwrap();
        parent = child;
    }
    let folder = tempfile::tempdir().unwrap();

    for name in ["a.glb", "a.obj"] {
        let error = osgish_io::write(&scene, folder.path().join(name)).unwrap_err();

        assert!(matches!(error.kind(), WriteErrorKind::TooLarge { .. }));
    }
}
