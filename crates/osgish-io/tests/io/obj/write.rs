use osgish_core::{
    Alpha, Billboard, External, Geometry, Material, Matrix4, Node, NodeRef, PrimitiveMode, Scene,
    Switch, Texture, Transform, Vector3, Wrap,
};
use osgish_intersect::{LineSegment, Query};
use tempfile::TempDir;

use super::geometries;
use crate::{count_triangles, surfaces_at};

const CORNERS: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn triangle() -> Geometry {
    Geometry::new(CORNERS, [[0, 1, 2]]).unwrap()
}

/// A scene with each node below the root, and one shared drawable below all of those.
fn under(nodes: impl IntoIterator<Item = impl Into<Node>>, geometry: Geometry) -> Scene {
    let mut scene = Scene::new();
    let drawable = scene.insert(geometry);
    for node in nodes {
        let node = scene.add(scene.root(), node.into()).unwrap();
        scene.link(node, drawable).unwrap();
    }
    scene
}

fn raised(height: f64) -> Node {
    Transform::from_translation([0.0, 0.0, height]).into()
}

/// The scene read back, the writer's warnings, and where the files are.
fn round_trip(scene: &Scene) -> (Scene, String, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my model.obj");
    let losses = osgish_io::write(scene, &path).unwrap();
    let read = osgish_io::read(path).unwrap();
    assert_eq!(read.warnings, []);
    let losses = String::from_iter(losses.iter().map(|loss| format!("{loss}\n")));
    (read.scene, losses, folder)
}

#[test]
fn a_far_translation_keeps_every_digit() {
    let far = Vector3::new(500_000.125, 5_400_000.375, 12.5);
    let (back, _, folder) = round_trip(&under([Transform::from_translation(far)], triangle()));
    let expected = triangle()
        .vertices()
        .map(|vertex| vertex + far)
        .collect::<Vec<_>>();
    assert!(geometries(&back)[0].vertices().eq(expected));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_mirrored_instance_keeps_its_front() {
    for scale in [[1.0, 1.0, -1.0], [-1.0, 1.0, 1.0]] {
        let mirror = Transform::new(Matrix4::new_nonuniform_scaling(&scale.into()));
        let scene = under([mirror], triangle());
        let x = scale[0] / 4.0;
        let down = LineSegment::new([x, 0.25, 1.0], [x, 0.25, -1.0]);
        let normal = |scene| Query::new(scene).nearest_hit(down).unwrap().world_normal();
        assert_eq!(normal(&round_trip(&scene).0), normal(&scene));
    }
}

#[test]
fn each_instance_is_a_group_with_a_safe_name_of_its_own() {
    let nodes = [raised(3.0).with_name("a b\n#\\"), raised(2.0), raised(1.0)];
    let (back, ..) = round_trip(&under(nodes, triangle()));
    assert_eq!(
        surfaces_at(&back, 0.25, 0.25),
        ["a_b___@3", "unnamed@2", "unnamed#2@1"]
    );
}

#[test]
fn attributes_lines_and_points_come_back() {
    let geometry = Geometry::builder(CORNERS)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_primitives(PrimitiveMode::LineStrip, 0..3)
        .with_primitives(PrimitiveMode::Points, [1])
        .with_uvs(CORNERS.map(|[x, y, _]| [x, y]))
        .with_normals([Vector3::y(); 3])
        .with_colors([[0.5, 0.25, 0.0, 1.0]; 3]);
    let (back, ..) = round_trip(&under(
        [raised(0.0), raised(1.0)],
        geometry.build().unwrap(),
    ));
    let [.., wires, faces] = geometries(&back)[..] else {
        panic!("there are four");
    };
    assert_eq!((wires.lines().len(), wires.points().len()), (2, 1));
    assert_eq!(faces.vertex(1), Some([1.0, 0.0, 1.0].into()));
    assert_eq!(faces.uv(1), Some([1.0, 0.0].into()));
    assert_eq!(faces.normal(1), Some(Vector3::y()));
    assert_eq!(faces.color(1), Some([0.5, 0.25, 0.0, 1.0]));
}

#[test]
fn inherited_materials_and_their_images_come_back() {
    let texture = Texture::from_pixels(1, [[1, 2, 3, 4]]).unwrap();
    let glass = Material::new()
        .with_color([1.0, 0.5, 0.0, 0.25])
        .with_alpha(Alpha::Blend);
    let leaf = Material::new().with_texture(texture.with_wrap([Wrap::Clamp; 2]));
    let nodes = [
        raised(0.0).with_material(glass.clone()),
        raised(1.0),
        raised(2.0).with_material(leaf.with_alpha(Alpha::Cutout(0.5))),
    ];
    let (once, _, _images) = round_trip(&under(nodes, triangle()));
    let (twice, losses, folder) = round_trip(&once);
    assert_eq!(
        (&*losses, folder.path().read_dir().unwrap().count()),
        ("", 2)
    );
    let materials = Vec::from_iter(twice.root_node().children().map(NodeRef::material));
    assert_eq!(materials[..2], [Some(&glass), None]);
    assert_eq!(materials[2].unwrap().alpha(), Some(Alpha::Cutout(0.5)));
    let image = osgish_io::decode_texture(materials[2].unwrap().texture().unwrap()).unwrap();
    assert_eq!(image.pixels(), Some((1, &[[1, 2, 3, 4]][..])));
    assert_eq!(image.wrap(), [Wrap::Clamp; 2]);
}

#[test]
fn only_what_a_query_reaches_is_written_and_each_loss_is_named() {
    let nodes = [
        raised(1.0).with_mask(1),
        raised(2.0).with_mask(0),
        Transform::new(Matrix4::new_scaling(0.0)).into(),
        Billboard::new([]).into(),
    ];
    let mut scene = under(nodes, triangle());
    scene.add(scene.root(), External::new("far.osgb")).unwrap();
    let switch = scene.add(scene.root(), Switch::new([false])).unwrap();
    scene.add(switch, triangle()).unwrap();
    let (back, losses, _) = round_trip(&scene);
    assert_eq!(count_triangles(&back), 2);
    let causes = [
        "hierarchy",
        "masks are lost",
        "mask is 0",
        "shared",
        "no inverse",
        "billboards",
        "not loaded",
        "inactive",
        "transforms",
    ];
    assert!(
        causes.iter().all(|cause| losses.contains(cause)),
        "{losses}"
    );
    assert_eq!(losses.lines().count(), causes.len());
}

#[test]
fn a_scene_that_could_not_be_read_back_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let too_far = under([raised(1e39)], triangle());
    for (scene, cause) in [(Scene::new(), "no triangle"), (too_far, "beyond")] {
        let error = osgish_io::write(&scene, folder.path().join("a.obj")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
