//! Tests that the files written by earlier releases can still be read without loss.
//!
//! The files are in `tests/released/`, and never change. The `sample_*` functions describe the
//! content of those files, so their results must not change either. If a release writes new kinds
//! of data, add new functions for them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use osgish_core::*;
use osgish_intersect::terrain::{Lookout, Raster, Viewshed, Visibility};
use osgish_intersect::{LocalUp, Query};
use osgish_io::*;
use osgish_manip::*;

use crate::{load, surfaces_at};

const SCENE_FILES: [&str; 4] = ["scene.osgb", "scene.osgt", "scene.glb", "scene.obj"];
const VIEWSHED_FILES: [&str; 2] = ["seen.tif", "seen.asc"];

const TEXTURE_PIXELS: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 128, 255, 255]];
const CYAN: [f64; 4] = [0.0, 1.0, 1.0, 1.0];

fn released_path(version: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/released")
        .join(version)
        .join(name)
}

/// Reads a scene that release 0.1.0 wrote, and asserts that there are no warnings.
#[track_caller]
fn read_released_scene(name: &str) -> Scene {
    let file = read(released_path("0.1.0", name)).unwrap();
    assert_eq!(file.warnings, [], "{name}");
    file.scene
}

/// Returns a scene with a row of nodes, one of each kind, at x = 0, 10, 20 and so on. They all
/// share one triangle as their child. A textured copy of the triangle is at x = -10.
fn sample_scene() -> Scene {
    let corners = [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [0.0, 4.0, 1.0]];
    let triangle = Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_normals([[0.0, 0.0, 1.0]; 3])
        .with_uvs([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
        .build()
        .unwrap();
    let mut scene = Scene::new();
    let shared_triangle = scene.insert(triangle.clone());

    // One node of each kind.
    let lifted = PositionAttitude {
        position: [0.0, 0.0, 2.0].into(),
        ..Default::default()
    };
    let auto = Transform::from_auto(PositionAttitude::default(), Auto::default());
    let camera = CameraNode::new(Nesting::Inside, Matrix4::identity(), Matrix4::identity());
    let coordinate_system = CoordinateSystem::new().with_definition("WKT", "LOCAL_CS[]");
    let kinds: [(&str, NodeKind); 10] = [
        ("geode", Geode::new().into()),
        ("lifted", Transform::from_position_attitude(lifted).into()),
        ("off", Switch::new([false]).into()),
        ("lod", Lod::new([0.0..50.0, 50.0..99.0]).into()),
        ("sequence", Sequence::new([0.5]).into()),
        ("joint", Transform::from_dof(Dof::default()).into()),
        ("auto", auto.into()),
        ("billboard", Billboard::new([Point3::origin()]).into()),
        ("camera", camera.into()),
        ("map", coordinate_system.into()),
    ];
    for (x, (name, kind)) in (0..).step_by(10).zip(kinds) {
        let translation = Transform::from_translation([x.into(), 0.0, 0.0]);
        let parent = scene.add(scene.root(), translation).unwrap();
        let node = Node::new(kind).with_name(name).with_mask(5);
        let node = scene.add(parent, node).unwrap();
        scene.link(node, shared_triangle).unwrap();
    }

    // The textured copy.
    let material = Material::new()
        .with_color(CYAN)
        .with_texture(Texture::from_pixels(2, TEXTURE_PIXELS).unwrap());
    let translation = Transform::from_translation([-10.0, 0.0, 0.0]);
    let parent = scene.add(scene.root(), translation).unwrap();
    let textured = Node::new(triangle)
        .with_name("painted")
        .with_material(material);
    scene.add(parent, textured).unwrap();
    scene
}

/// Returns an event for each kind of setting, command and input.
fn sample_events() -> Vec<Event> {
    let settings = [
        Setting::Height(0.3),
        Setting::Radius(0.3),
        Setting::StepHeight(0.3),
        Setting::SlopeDegrees(0.3),
        Setting::Gravity(0.3),
        Setting::MaxSpeed(0.3),
        Setting::Pitch(PitchMode::Absolute),
        Setting::LocalUp(LocalUp::Z),
        Setting::Mask(6.into()),
    ];
    let other_commands = [
        Command::Place(Placement::new([1.0, 2.0, 3.0], [0.0; 3], [0.0, 0.0, 1.0]).unwrap()),
        Command::Manipulator(ManipulatorKind::FirstPerson),
        Command::Profile(DriveProfile::Solid),
        Command::Walk([0.5, -4.0].into()),
    ];
    let input_kinds = [
        EventKind::Frame,
        EventKind::Move,
        EventKind::Drag,
        EventKind::Push,
        EventKind::Release,
        EventKind::Resize,
        EventKind::KeyDown(Key::Char(' ')),
        EventKind::KeyDown(Key::Char(',')),
        EventKind::KeyUp(Key::Up),
        EventKind::Scroll(ScrollDirection::Down),
    ];

    let mut input = Input::default();
    input.set_pointer(0.1, -0.25);
    input.set_buttons(Buttons::LEFT | Buttons::MIDDLE | Buttons::RIGHT);

    let mut events = Vec::new();
    events.extend(settings.map(|setting| input.command(0.0, Command::Set(setting))));
    events.extend(other_commands.map(|command| input.command(0.0, command)));
    events.extend(input_kinds.map(|kind| input.event(1.0 / 3.0, kind)));
    events
}

fn sample_camera_path() -> AnimationPath {
    let end_pose = Isometry3::new([6378137.1, 0.1, 2.0].into(), [0.0, 0.0, 0.5].into());
    let keys = [(0.0, Isometry3::identity()), (1.0 / 3.0, end_pose)];
    keys.into_iter().collect()
}

/// Returns a viewshed and its terrain. The observer stands west of a ridge.
fn sample_viewshed() -> (Viewshed, Scene) {
    let grid =
        "ncols 4\nnrows 2\nxllcorner 500000\nyllcorner 5000000\ncellsize 10\n0 0 9 0\n0 0 9 0\n";
    let mut scene = load("ridge.asc", grid).scene;
    let raster = scene.root_node().data::<Raster>().unwrap().clone();
    let coordinate_system =
        CoordinateSystem::new().with_definition("WKT", r#"PROJCS["site",UNIT["metre",1]]"#);
    let new_root = Node::new(coordinate_system).with_data(raster);
    scene.insert_above(scene.root(), new_root).unwrap();

    let lookout = Lookout::new([500_006.0, 5_000_010.0]);
    let viewshed = Query::new(&scene).terrain().viewshed(&lookout).unwrap();
    (viewshed, scene)
}

/// Describes the kind, name, mask and parent count of every node.
fn describe_nodes(scene: &Scene) -> Vec<String> {
    let describe = |node: NodeRef<'_>| {
        format!(
            "{:?} {:?} {:?} {}",
            node.kind(),
            node.name(),
            node.mask(),
            node.parents().len()
        )
    };
    scene.root_node().descendants().map(describe).collect()
}

/// Returns the surfaces at each position in the sample scene's row of nodes.
fn surfaces_along_row(scene: &Scene) -> Vec<String> {
    (-1..10)
        .flat_map(|index| surfaces_at(scene, f64::from(index) * 10.0 + 1.0, 1.0))
        .collect()
}

#[test]
fn osg_files_keep_every_node() {
    let expected = describe_nodes(&sample_scene());
    for name in ["scene.osgb", "scene.osgt"] {
        assert_eq!(
            describe_nodes(&read_released_scene(name)),
            expected,
            "{name}"
        );
    }
}

#[test]
fn every_scene_file_keeps_its_surfaces_and_its_material() {
    let expected = surfaces_along_row(&sample_scene());
    assert_eq!(expected[..4], ["painted@1", "geode@1", "lifted@3", "lod@1"]);

    for name in SCENE_FILES {
        let scene = read_released_scene(name);
        assert_eq!(surfaces_along_row(&scene), expected, "{name}");

        let hit = Query::new(&scene).ground_below([-9.0, 2.0, 9.0]).unwrap();
        assert_eq!(hit.uv(&scene), Some([0.25, 0.5].into()), "{name}");

        let material = hit.path(&scene).unwrap().material(&scene).unwrap();
        let texture = decode_texture(material.texture().unwrap()).unwrap();
        assert_eq!(texture.pixels(), Some((2, &TEXTURE_PIXELS[..])), "{name}");

        let rgb = |color: [f64; 4]| Vector3::from_row_slice(&color[..3]);
        let color_error = (rgb(material.color().unwrap()) - rgb(CYAN)).norm();
        assert!(color_error < 1e-9, "{name}");
    }
}

#[test]
fn a_recording_keeps_every_event() {
    let file = File::open(released_path("0.1.0", "events.csv")).unwrap();

    let events: Vec<Event> = read_events(file, "events.csv")
        .map(Result::unwrap)
        .collect();

    assert_eq!(events, sample_events());
}

#[test]
fn a_camera_path_keeps_its_keyframes() {
    let file = File::open(released_path("0.1.0", "lap.path")).unwrap();

    let path = read_camera_path(file, "lap.path").unwrap();

    let expected = sample_camera_path();
    assert_eq!(path.keys().len(), 2);
    for ((time, pose), (expected_time, expected_pose)) in path.keys().zip(expected.keys()) {
        assert_eq!(time, expected_time);
        assert_eq!(pose.translation, expected_pose.translation);
        assert!((pose.rotation.coords - expected_pose.rotation.coords).norm() < 1e-15);
    }
}

#[test]
fn a_viewshed_keeps_the_value_and_position_of_its_cells() {
    let (viewshed, _) = sample_viewshed();
    assert_eq!(viewshed.count(Visibility::Hidden), 2);

    for name in VIEWSHED_FILES {
        // A viewshed file is read as terrain, with height 1 in visible cells and 0 in hidden cells.
        let grid = read_released_scene(name);
        let height_digit = |x: f64| {
            surfaces_at(&grid, 500_000.0 + x, 5_000_015.0)
                .concat()
                .pop()
        };
        let digits = [5.0, 15.0, 25.0, 35.0].map(height_digit);
        assert_eq!(digits, ['1', '1', '1', '0'].map(Some), "{name}");
    }
}

#[test]
#[ignore = "run once for each release, to write that release's files"]
fn write_the_files_of_this_release() {
    let path = |name| released_path(env!("CARGO_PKG_VERSION"), name);
    fs::create_dir(path("")).expect("a release's files are written only once");

    for name in SCENE_FILES {
        write(&sample_scene(), path(name)).unwrap();
    }

    let (viewshed, terrain) = sample_viewshed();
    for name in VIEWSHED_FILES {
        write_viewshed(&viewshed, &terrain, path(name)).unwrap();
    }

    write_camera_path(&sample_camera_path(), path("lap.path")).unwrap();

    let mut writer = EventWriter::new(File::create(path("events.csv")).unwrap()).unwrap();
    for event in sample_events() {
        writer.write(&event).unwrap();
    }
    writer.finish().unwrap();
}
