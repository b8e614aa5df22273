//! Tests of writing `.osgt` and `.osgb`. The script `.ci/written-files` checks that OSG itself can
//! open the written files.

mod metadata;
mod motion;
mod random_motion;

use std::fs;

use osgish_core::*;
use osgish_io::{Externals, ReadOptions, WriteErrorKind, decode_texture, write};

use super::linked_files::{floor, paged_lod, write_osgt_files};
use super::{materials, nodes, text};
use crate::{load, surfaces_at};

const OUTPUT_NAMES: [&str; 2] = ["a.osgt", "a.osgb"];

/// Writes the scene to a temporary file called `name`. Returns the file's bytes and the warnings.
pub(super) fn write_to_bytes(scene: &Scene, name: &str) -> (Vec<u8>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let warnings = write(scene, &path).unwrap();
    let warnings = warnings.iter().map(ToString::to_string).collect();
    (fs::read(path).unwrap(), warnings)
}

/// Writes the scene and reads it back. Asserts that neither step gives a warning.
#[track_caller]
fn round_trip(scene: &Scene, name: &str) -> Scene {
    let (bytes, warnings) = write_to_bytes(scene, name);
    assert!(warnings.is_empty(), "{warnings:?}");
    let file = load(name, bytes);
    assert_eq!(file.warnings, []);
    file.scene
}

/// Describes the properties, vertices and parent count of every node.
fn describe_nodes(scene: &Scene) -> Vec<String> {
    let describe = |node: NodeRef<'_>| {
        let vertices: Option<Vec<_>> = node
            .geometry()
            .map(|geometry| geometry.vertices().collect());
        format!("{:?} {vertices:?} {}", node.to_node(), node.parents().len())
    };
    scene.root_node().descendants().map(describe).collect()
}

/// Describes the root's material and texture, and the attributes of its six vertices.
fn describe_appearance(scene: &Scene) -> String {
    let material = scene.root_node().material().unwrap();
    let geometry = scene.root_node().geometry().unwrap();
    let texture = decode_texture(material.texture().unwrap()).unwrap();
    let shading = (material.color(), material.alpha(), material.lighting());
    let attributes: Vec<_> = (0..6)
        .map(|vertex| {
            (
                geometry.normal(vertex),
                geometry.uv(vertex),
                geometry.color(vertex),
            )
        })
        .collect();
    format!(
        "{shading:?} {:?} {:?} {attributes:?}",
        texture.pixels(),
        texture.wrap()
    )
}

/// Returns a horizontal unit triangle whose right angle is at `origin`.
fn triangle_at(origin: [f64; 3]) -> Geometry {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let corners = corners.map(|corner| Point3::from(corner) + Vector3::from(origin));
    Geometry::new(corners, [[0, 1, 2]]).unwrap()
}

#[test]
fn every_kind_of_node_survives_a_round_trip() {
    for source in [
        text::VERSION_78.into(),
        text::common_nodes(),
        nodes::special_nodes(),
    ] {
        let scene = load("a", source).scene;
        for name in OUTPUT_NAMES {
            let read_back = round_trip(&scene, name);
            assert_eq!(describe_nodes(&read_back), describe_nodes(&scene), "{name}");
        }
    }
}

/// OSG's own text writer would fail this test, because by default it rounds numbers to six
/// significant digits.
#[test]
fn a_large_translation_and_distant_vertices_keep_full_precision() {
    let position = [500_000.125, 5_400_000.375, 12.5];
    let mut translated = Scene::with_root(Transform::from_translation(position));
    translated
        .add(translated.root(), triangle_at([0.0; 3]))
        .unwrap();
    let geode = Node::new(Geode::new())
        .with_name("a \"b\\ 地面")
        .with_mask(5);
    let mut distant = Scene::with_root(geode);
    distant.add(distant.root(), triangle_at(position)).unwrap();

    for scene in [translated, distant] {
        for name in OUTPUT_NAMES {
            let read_back = round_trip(&scene, name);

            let root = read_back.root_node();
            assert_eq!(root.exact_bounds().unwrap().min, position.into());
            assert_eq!(root.name(), scene.root_node().name());
            assert_eq!(root.mask(), scene.root_node().mask());
        }
    }
}

#[test]
fn rounding_to_f32_gives_a_warning_and_only_distant_vertices_get_a_transform() {
    for (x, node_count) in [(5e6 + 0.1, 2), (0.1, 1)] {
        let scene = Scene::with_root(triangle_at([x, 0.0, 0.0]));

        let (bytes, warnings) = write_to_bytes(&scene, "a.osgb");

        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert!(warnings[0].contains("some are rounded, by at most"));
        let read_back = load("a", bytes).scene;
        assert_eq!(read_back.node_count(), node_count);
        assert!((read_back.root_node().exact_bounds().unwrap().min.x - x).abs() < 1e-7);
    }
}

#[test]
fn materials_vertex_attributes_and_images_survive_a_round_trip() {
    let mut scene = load("a", materials::textured_drawable()).scene;
    let material = scene.root_node().material().unwrap().clone();
    let white = material.with_color([1.0; 4]);
    scene.node_mut(scene.root()).unwrap().set_material(white);

    for name in OUTPUT_NAMES {
        let read_back = round_trip(&scene, name);
        assert_eq!(
            describe_appearance(&read_back),
            describe_appearance(&scene),
            "{name}"
        );
    }
}

#[test]
fn a_geometry_shared_by_many_drawables_stays_shared() {
    let sphere = Shape::sphere(1.0).with_detail(4.0).build().unwrap();
    let sphere = sphere
        .map_vertices(|vertex| vertex.cast::<f32>().cast())
        .unwrap();
    let mut scene = Scene::new();
    for _ in 0..1000 {
        scene.add(scene.root(), sphere.clone()).unwrap();
    }

    let (bytes, _) = write_to_bytes(&scene, "a.osgb");

    assert!(bytes.len() < 2_000_000);
    // Loading succeeds only if the reader shares the sphere too. The reader limits the vertex count
    // according to the file's size, and 1,000 separate spheres would exceed that limit.
    assert_eq!(load("a", bytes).scene.node_count(), 1001);
}

#[test]
fn writing_to_another_folder_embeds_a_loaded_file_and_keeps_the_link_to_an_unloaded_file() {
    let folder = write_osgt_files(&[
        ("top.osgt", paged_lod("fine.osgt", 0)),
        ("fine.osgt", floor(5)),
    ]);
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("out")).unwrap();
    let read = |name, externals| {
        let options = ReadOptions::new().with_externals(externals);
        options.read(path(name)).unwrap().scene
    };

    for name in ["out/a.osgt", "out/a.osgb"] {
        for (externals, embedded_surface) in [(Externals::All, "@5"), (Externals::None, "@0")] {
            write(&read("top.osgt", externals), path(name)).unwrap();

            let without_links = read(name, Externals::None);
            let with_links = read(name, Externals::All);
            assert_eq!(surfaces_at(&without_links, 0.25, 0.25), [embedded_surface]);
            assert_eq!(surfaces_at(&with_links, 0.25, 0.25), ["@5"]);
        }
    }
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_no_other_file() {
    let mut too_deep = Scene::new();
    let mut parent = too_deep.root();
    for _ in 0..10_000 {
        parent = too_deep.add(parent, Group::new()).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let old_file = folder.path().join("a.OSGT");
    fs::write(&old_file, "old").unwrap();

    let error = write(&too_deep, &old_file).unwrap_err();
    assert!(matches!(error.kind(), WriteErrorKind::TooLarge { .. }));
    assert_eq!(error.file(), old_file);

    let error = write(&too_deep, folder.path().join("a.fbx")).unwrap_err();
    assert!(matches!(error.kind(), WriteErrorKind::Unsupported { .. }));

    assert_eq!(fs::read_to_string(old_file).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn linked_files_and_unrelated_sidecar_files_are_not_overwritten() {
    // The scene links to the first two files. The third file has nothing to do with the scene.
    let existing_files = ["fine.osgt", "a-2.png", "a.mtl"];
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in existing_files {
        fs::write(path(name), name).unwrap();
    }

    let mut scene = Scene::new();
    scene
        .add(scene.root(), External::new(path("fine.osgt")))
        .unwrap();
    let textures = [
        Texture::from_file(path("a-2.png")),
        Texture::from_pixels(1, [[9; 4]]).unwrap(),
    ];
    for texture in textures {
        let material = Material::new().with_texture(texture);
        let drawable = Node::new(triangle_at([0.0; 3])).with_material(material);
        scene.add(scene.root(), drawable).unwrap();
    }

    // Writing over a linked file is refused.
    let error = write(&scene, path("fine.osgt")).unwrap_err();
    assert!(error.to_string().contains("links to this file"));

    // The OBJ writer picks unused names for its MTL file and images.
    write(&scene, path("a.obj")).unwrap();
    let material_library = fs::read_to_string(path("a_2.mtl")).unwrap();
    assert!(material_library.contains("map_Kd a_2-2.png"));

    for name in existing_files {
        assert_eq!(fs::read_to_string(path(name)).unwrap(), name);
    }
}

#[test]
fn a_camera_is_written_with_the_field_layout_of_osg_3_6_5() {
    let camera = CameraNode::new(Nesting::Outside, Matrix4::identity(), Matrix4::identity());
    let opaque_black = [0.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes).concat();
    // The camera's fields as OSG stores them, from the reference frame up to the matrices.
    let expected = [
        &[0; 4][..],            // Reference frame.
        &[1],                   // Event focus is allowed.
        &[0; 4],                // Clear mask.
        &opaque_black,          // Clear colour.
        &opaque_black,          // Clear colour of the accumulation buffer.
        &1.0_f64.to_le_bytes(), // Clear depth.
        &[0; 4],                // Clear stencil.
        &[0; 2],                // No colour mask and no viewport.
        &1_u32.to_le_bytes(),   // Transform order.
        &1_u32.to_le_bytes(),   // Projection resize policy.
    ]
    .concat();

    let (bytes, _) = write_to_bytes(&Scene::with_root(camera), "a.osgb");

    assert!(
        bytes
            .windows(expected.len())
            .any(|window| window == expected)
    );
}

#[test]
fn an_ancestors_material_is_written_with_a_colour_mode_that_keeps_vertex_colours_visible() {
    let white = Material::new().with_color([1.0; 4]);
    let mut scene = Scene::with_root(Node::new(Group::new()).with_material(white));
    let red_triangle = Geometry::builder(triangle_at([0.0; 3]).vertices())
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_colors([[1.0, 0.0, 0.0, 1.0]; 3]);
    scene.add_geode(scene.root(), red_triangle.build()).unwrap();

    let (bytes, _) = write_to_bytes(&scene, "a.osgt");

    let text = String::from_utf8(bytes).unwrap();
    assert!(text.contains("ColorMode AMBIENT_AND_DIFFUSE"), "{text}");
}
