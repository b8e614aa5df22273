//! Tests of the OBJ writer. Most tests write a scene and read it back.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use osgish_core::{
    Alpha, Billboard, External, Geometry, Material, Matrix4, Node, NodeRef, PrimitiveMode, Scene,
    Switch, Texture, Transform, Vector3, Wrap,
};
use osgish_intersect::{LineSegment, Query};
use tempfile::TempDir;

use super::geometries;
use crate::{count_triangles, surfaces_at};

const VERTICES: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn triangle() -> Geometry {
    Geometry::new(VERTICES, [[0, 1, 2]]).unwrap()
}

/// Returns a scene in which `parents` are the children of the root, and all share one drawable.
fn instances(geometry: Geometry, parents: Vec<Node>) -> Scene {
    let mut scene = Scene::new();
    let drawable = scene.insert(geometry);
    for parent in parents {
        let parent = scene.add(scene.root(), parent).unwrap();
        scene.link(parent, drawable).unwrap();
    }
    scene
}

fn translate_z(z: f64) -> Node {
    Transform::from_translation([0.0, 0.0, z]).into()
}

/// The result of writing a scene as OBJ and reading it back.
struct RoundTrip {
    scene: Scene,
    /// The writer's warnings, one per line.
    warnings: String,
    /// The folder with the written files, which is deleted when this value is dropped.
    folder: TempDir,
}

/// Writes a scene as OBJ and reads it back, asserting that the reader gives no warnings.
fn round_trip(scene: &Scene) -> RoundTrip {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my model.obj");
    let warnings = osgish_io::write(scene, &path).unwrap();

    let read_back = osgish_io::read(path).unwrap();
    assert_eq!(read_back.warnings, []);

    RoundTrip {
        scene: read_back.scene,
        warnings: warnings
            .iter()
            .map(|warning| format!("{warning}\n"))
            .collect(),
        folder,
    }
}

fn count_files(folder: &TempDir) -> usize {
    folder.path().read_dir().unwrap().count()
}

#[test]
fn a_large_translation_is_applied_to_the_vertices_at_full_precision() {
    let translation = Vector3::new(500_000.125, 5_400_000.375, 12.5);
    let scene = instances(
        triangle(),
        vec![Transform::from_translation(translation).into()],
    );

    let result = round_trip(&scene);

    let expected: Vec<_> = triangle()
        .vertices()
        .map(|vertex| vertex + translation)
        .collect();
    assert!(geometries(&result.scene)[0].vertices().eq(expected));
    assert_eq!(count_files(&result.folder), 1);
}

#[test]
fn a_mirrored_instance_keeps_its_front_face() {
    for scale in [[1.0, 1.0, -1.0], [-1.0, 1.0, 1.0]] {
        let mirror = Transform::new(Matrix4::new_nonuniform_scaling(&scale.into()));
        let scene = instances(triangle(), vec![mirror.into()]);

        let result = round_trip(&scene);

        let x = scale[0] / 4.0;
        let down = LineSegment::new([x, 0.25, 1.0], [x, 0.25, -1.0]);
        let normal = |scene| Query::new(scene).nearest_hit(down).unwrap().world_normal();
        assert_eq!(normal(&result.scene), normal(&scene));
    }
}

#[test]
fn each_instance_becomes_a_group_with_a_unique_sanitized_name() {
    let parents = vec![
        translate_z(3.0).with_name("a b\n#\\"),
        translate_z(2.0),
        translate_z(1.0),
    ];

    let result = round_trip(&instances(triangle(), parents));

    assert_eq!(
        surfaces_at(&result.scene, 0.25, 0.25),
        ["a_b___@3", "unnamed@2", "unnamed#2@1"]
    );
}

#[test]
fn vertex_attributes_lines_and_points_are_preserved() {
    let geometry = Geometry::builder(VERTICES)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_primitives(PrimitiveMode::LineStrip, 0..3)
        .with_primitives(PrimitiveMode::Points, [1])
        .with_uvs(VERTICES.map(|[x, y, _]| [x, y]))
        .with_normals([Vector3::y(); 3])
        .with_colors([[0.5, 0.25, 0.0, 1.0]; 3])
        .build()
        .unwrap();
    let scene = instances(geometry, vec![translate_z(0.0), translate_z(1.0)]);

    let result = round_trip(&scene);

    // Each instance is read back as two geometries. The last two belong to the second instance.
    let [.., lines_and_points, faces] = geometries(&result.scene)[..] else {
        panic!("expected two geometries for each instance");
    };
    assert_eq!(lines_and_points.lines().len(), 2);
    assert_eq!(lines_and_points.points().len(), 1);
    assert_eq!(faces.vertex(1), Some([1.0, 0.0, 1.0].into()));
    assert_eq!(faces.uv(1), Some([1.0, 0.0].into()));
    assert_eq!(faces.normal(1), Some(Vector3::y()));
    assert_eq!(faces.color(1), Some([0.5, 0.25, 0.0, 1.0]));
}

#[test]
fn inherited_materials_and_their_images_survive_two_round_trips() {
    let texture = Texture::from_pixels(1, [[1, 2, 3, 4]]).unwrap();
    let glass = Material::new()
        .with_color([1.0, 0.5, 0.0, 0.25])
        .with_alpha(Alpha::Blend);
    let leaf = Material::new()
        .with_texture(texture.with_wrap([Wrap::Clamp; 2]))
        .with_alpha(Alpha::Cutout(0.5));
    let parents = vec![
        translate_z(0.0).with_material(glass.clone()),
        translate_z(1.0),
        translate_z(2.0).with_material(leaf),
    ];

    let first = round_trip(&instances(triangle(), parents));
    let second = round_trip(&first.scene);

    assert_eq!(second.warnings, "");
    // The second folder has only the `.obj` and `.mtl` files. The image stays in the first folder.
    assert_eq!(count_files(&second.folder), 2);

    let geodes = second.scene.root_node().children();
    let materials: Vec<Option<&Material>> = geodes.map(NodeRef::material).collect();
    assert_eq!(materials[..2], [Some(&glass), None]);

    let leaf = materials[2].unwrap();
    assert_eq!(leaf.alpha(), Some(Alpha::Cutout(0.5)));
    let image = osgish_io::decode_texture(leaf.texture().unwrap()).unwrap();
    assert_eq!(image.pixels(), Some((1, &[[1, 2, 3, 4]][..])));
    assert_eq!(image.wrap(), [Wrap::Clamp; 2]);
}

#[test]
fn only_geometry_that_a_query_can_hit_is_written_and_each_lost_feature_gives_a_warning() {
    let parents = vec![
        translate_z(1.0).with_mask(1),
        translate_z(2.0).with_mask(0),
        Transform::new(Matrix4::new_scaling(0.0)).into(),
        Billboard::new([]).into(),
    ];
    let mut scene = instances(triangle(), parents);
    scene.add(scene.root(), External::new("far.osgb")).unwrap();
    let switch = scene.add(scene.root(), Switch::new([false])).unwrap();
    scene.add(switch, triangle()).unwrap();

    let result = round_trip(&scene);

    assert_eq!(count_triangles(&result.scene), 2);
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
    for cause in causes {
        assert!(result.warnings.contains(cause), "{}", result.warnings);
    }
    assert_eq!(result.warnings.lines().count(), causes.len());
}

#[test]
fn a_scene_that_could_not_be_read_back_is_rejected() {
    let folder = tempfile::tempdir().unwrap();
    let beyond_f32_range = instances(triangle(), vec![translate_z(1e39)]);

    for (scene, cause) in [(Scene::new(), "no triangle"), (beyond_f32_range, "beyond")] {
        let error = osgish_io::write(&scene, folder.path().join("a.obj")).unwrap_err();

        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(count_files(&folder), 0);
}
