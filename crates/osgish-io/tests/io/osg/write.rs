//! Writing `.osgt` and `.osgb`. That real OSG opens them is checked by `.ci/written-files`.

use std::fs;

use osgish_core::*;
use osgish_io::{Externals, ReadOptions, WriteErrorKind, decode_texture, write};

use super::{linked_files, materials, nodes, text};
use crate::{load, surfaces_at};

const BOTH: [&str; 2] = ["a.osgt", "a.osgb"];

pub(super) fn written(scene: &Scene, name: &str) -> (Vec<u8>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let warnings = write(scene, folder.path().join(name)).unwrap();
    let warnings = warnings.iter().map(ToString::to_string).collect();
    (fs::read(folder.path().join(name)).unwrap(), warnings)
}

#[track_caller]
fn round_trip(scene: &Scene, name: &str) -> Scene {
    let (bytes, warnings) = written(scene, name);
    let read = load(name, bytes);
    assert_eq!((warnings, read.warnings), (vec![], vec![]));
    read.scene
}

/// All that each node is, and how many parents it has.
fn description(scene: &Scene) -> Vec<String> {
    let describe = |node: NodeRef<'_>| {
        let vertices = node.geometry().map(|it| Vec::from_iter(it.vertices()));
        format!("{:?} {vertices:?} {}", node.to_node(), node.parents().len())
    };
    scene.root_node().descendants().map(describe).collect()
}

fn sail(at: [f64; 3]) -> Geometry {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    Geometry::new(
        corners.map(|it| Point3::from(it) + Vector3::from(at)),
        [[0, 1, 2]],
    )
    .unwrap()
}

#[test]
fn every_kind_of_node_comes_back_as_it_was() {
    for source in [text::OLD.into(), text::every_kind(), nodes::special_kinds()] {
        let scene = load("a", source).scene;
        for name in BOTH {
            assert_eq!(
                description(&round_trip(&scene, name)),
                description(&scene),
                "{name}"
            );
        }
    }
}

/// Pitfall 27.
#[test]
fn every_digit_of_a_translation_and_of_far_vertices_survives() {
    let far = [500_000.125, 5_400_000.375, 12.5];
    let mut moved = Scene::with_root(Transform::from_translation(far));
    moved.add(moved.root(), sail([0.0; 3])).unwrap();
    let mut baked = Scene::with_root(
        Node::new(Geode::new())
            .with_name("a \"b\\ 地面")
            .with_mask(5),
    );
    baked.add(baked.root(), sail(far)).unwrap();
    for (scene, name) in [&moved, &baked]
        .into_iter()
        .flat_map(|it| BOTH.map(|name| (it, name)))
    {
        let (before, after) = (scene.root_node(), round_trip(scene, name));
        let after = after.root_node();
        assert_eq!(after.exact_bounds().unwrap().min, far.into());
        assert_eq!((after.name(), after.mask()), (before.name(), before.mask()));
    }
}

#[test]
fn vertices_that_still_round_are_warned_of_and_near_ones_get_no_transform() {
    for (at, nodes, most) in [([5e6 + 0.1, 0.0, 0.0], 2, 1e-7), ([0.1, 0.0, 0.0], 1, 1e-7)] {
        let (bytes, warnings) = written(&Scene::with_root(sail(at)), "a.osgb");
        assert!(matches!(&warnings[..], [it] if it.contains("some are rounded, by at most")));
        let scene = load("a", bytes).scene;
        assert_eq!(scene.node_count(), nodes);
        assert!((scene.root_node().exact_bounds().unwrap().min.x - at[0]).abs() < most);
    }
}

#[test]
fn materials_attributes_and_images_come_back() {
    let mut scene = load("a", materials::painted()).scene;
    let white = scene
        .root_node()
        .material()
        .unwrap()
        .clone()
        .with_color([1.0; 4]);
    scene.node_mut(scene.root()).unwrap().set_material(white);
    let all = |scene: &Scene| {
        let (material, geometry) = (
            scene.root_node().material().unwrap(),
            scene.root_node().geometry().unwrap(),
        );
        let texture = decode_texture(material.texture().unwrap()).unwrap();
        let vertices = Vec::from_iter(
            (0..6).map(|at| (geometry.normal(at), geometry.uv(at), geometry.color(at))),
        );
        let look = (material.color(), material.alpha(), material.lighting());
        format!(
            "{look:?} {:?} {:?} {vertices:?}",
            texture.pixels(),
            texture.wrap()
        )
    };
    for name in BOTH {
        assert_eq!(all(&round_trip(&scene, name)), all(&scene), "{name}");
    }
}

#[test]
fn drawables_that_show_one_geometry_still_do() {
    let (mut scene, ball) = (
        Scene::new(),
        Shape::sphere(1.0).with_detail(4.0).build().unwrap(),
    );
    let ball = ball
        .map_vertices(|vertex| vertex.cast::<f32>().cast())
        .unwrap();
    (0..1000).for_each(|_| _ = scene.add(scene.root(), ball.clone()));
    let (bytes, _) = written(&scene, "a.osgb");
    assert!(bytes.len() < 2_000_000);
    // A thousand geometries of this size would be past the limit for such a file.
    assert_eq!(load("a", bytes).scene.node_count(), 1001);
}

#[test]
fn loaded_files_are_written_in_and_the_others_stay_linked_from_any_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(
        path("top.osgt"),
        text::osgt_file(&linked_files::paged("fine.osgt", 0)),
    )
    .unwrap();
    fs::write(path("fine.osgt"), text::osgt_file(&linked_files::floor(5))).unwrap();
    fs::create_dir(path("out")).unwrap();
    let read = |externals, name| {
        ReadOptions::new()
            .with_externals(externals)
            .read(path(name))
            .unwrap()
            .scene
    };
    for name in ["out/a.osgt", "out/a.osgb"] {
        for (externals, alone) in [(Externals::All, "@5"), (Externals::None, "@0")] {
            write(&read(externals, "top.osgt"), path(name)).unwrap();
            assert_eq!(
                surfaces_at(&read(Externals::None, name), 0.25, 0.25),
                [alone]
            );
            assert_eq!(surfaces_at(&read(Externals::All, name), 0.25, 0.25), ["@5"]);
        }
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_whole_and_nothing_else() {
    let mut deep = Scene::new();
    (0..10_000).fold(deep.root(), |parent, _| {
        deep.add(parent, Group::new()).unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("a.OSGT");
    fs::write(&old, "old").unwrap();
    let error = write(&deep, &old).unwrap_err();
    assert!(matches!(error.kind(), WriteErrorKind::TooLarge { .. }) && error.file() == old);
    let error = write(&deep, folder.path().join("a.fbx")).unwrap_err();
    assert!(matches!(error.kind(), WriteErrorKind::Unsupported { .. }));
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn nothing_that_the_scene_links_to_and_no_strangers_file_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let kept = ["fine.osgt", "a-2.png", "a.mtl"];
    kept.iter()
        .for_each(|name| fs::write(path(name), name).unwrap());
    let mut scene = Scene::new();
    scene
        .add(scene.root(), External::new(path("fine.osgt")))
        .unwrap();
    for texture in [
        Texture::from_file(path("a-2.png")),
        Texture::from_pixels(1, [[9; 4]]).unwrap(),
    ] {
        let drawable =
            Node::new(sail([0.0; 3])).with_material(Material::new().with_texture(texture));
        scene.add(scene.root(), drawable).unwrap();
    }
    assert!(
        write(&scene, path("fine.osgt"))
            .unwrap_err()
            .to_string()
            .contains("links to this file")
    );
    write(&scene, path("a.obj")).unwrap();
    assert_eq!(
        kept.map(|name| fs::read_to_string(path(name)).unwrap()),
        kept
    );
    assert!(
        fs::read_to_string(path("a_2.mtl"))
            .unwrap()
            .contains("map_Kd a_2-2.png")
    );
}

/// The bytes of a camera's fields as OSG 3.6.5 stores them, from its reference frame on.
#[test]
fn a_camera_has_the_fields_that_osg_stores() {
    let camera = CameraNode::new(Nesting::Outside, Matrix4::identity(), Matrix4::identity());
    let (bytes, _) = written(&Scene::with_root(camera), "a.osgb");
    let up_to_the_matrices = [
        &[0; 4][..],
        &[1],
        &[0; 4],
        [0.0_f32, 0.0, 0.0, 1.0]
            .map(f32::to_le_bytes)
            .repeat(2)
            .as_flattened(),
        &1.0_f64.to_le_bytes(),
        &[0; 4 + 2],
        &[1, 0, 0, 0, 1, 0, 0, 0],
    ]
    .concat();
    assert!(
        bytes
            .windows(up_to_the_matrices.len())
            .any(|it| it == up_to_the_matrices)
    );
}

#[test]
fn a_colour_far_above_coloured_vertices_leaves_them_showing() {
    let mut scene = Scene::with_root(
        Node::new(Group::new()).with_material(Material::new().with_color([1.0; 4])),
    );
    let red = Geometry::builder(sail([0.0; 3]).vertices())
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_colors([[1.0, 0.0, 0.0, 1.0]; 3]);
    scene.add_geode(scene.root(), red.build()).unwrap();
    let text = String::from_utf8(written(&scene, "a.osgt").0).unwrap();
    assert!(text.contains("ColorMode AMBIENT_AND_DIFFUSE"), "{text}");
}
