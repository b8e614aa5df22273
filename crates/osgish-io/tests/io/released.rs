//! The files in `tests/released/`, which a release wrote. They are never changed, and must open whole.
//! So the functions that say what is in them never change either: a release that writes more adds its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use osgish_core::*;
use osgish_intersect::terrain::{Lookout, Raster, Viewshed, Visibility};
use osgish_intersect::{LocalUp, Query};
use osgish_io::*;
use osgish_manip::*;

use crate::{load, surfaces_at};

const PIXELS: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 128, 255, 255]];
const TEAL: [f64; 4] = [0.0, 1.0, 1.0, 1.0];

fn kept(release: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/released")
        .join(release)
        .join(name)
}

#[track_caller]
fn open(name: &str) -> Scene {
    let file = read(kept("0.1.0", name)).unwrap();
    assert_eq!(file.warnings, [], "{name}");
    file.scene
}

/// One sail, shared by a node of each kind, and once more with a texture.
fn scene() -> Scene {
    let corners = [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [0.0, 4.0, 1.0]];
    let sail = Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Triangles, 0..3)
        .with_normals([[0.0, 0.0, 1.0]; 3])
        .with_uvs([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let (mut scene, sail) = (Scene::new(), sail.build().unwrap());
    let shared = scene.insert(sail.clone());
    let lifted = PositionAttitude {
        position: [0.0, 0.0, 2.0].into(),
        ..Default::default()
    };
    let identity = Matrix4::identity();
    let kinds: [(&str, NodeKind); 10] = [
        ("geode", Geode::new().into()),
        ("lifted", Transform::from_position_attitude(lifted).into()),
        ("off", Switch::new([false]).into()),
        ("lod", Lod::new([0.0..50.0, 50.0..99.0]).into()),
        ("sequence", Sequence::new([0.5]).into()),
        ("joint", Transform::from_dof(Dof::default()).into()),
        (
            "auto",
            Transform::from_auto(PositionAttitude::default(), Auto::default()).into(),
        ),
        ("billboard", Billboard::new([Point3::origin()]).into()),
        (
            "camera",
            CameraNode::new(Nesting::Inside, identity, identity).into(),
        ),
        (
            "map",
            CoordinateSystem::new()
                .with_definition("WKT", "LOCAL_CS[]")
                .into(),
        ),
    ];
    for (x, (name, kind)) in (0..).step_by(10).zip(kinds) {
        let place = scene.add(
            scene.root(),
            Transform::from_translation([x.into(), 0.0, 0.0]),
        );
        let node = scene.add(place.unwrap(), Node::new(kind).with_name(name).with_mask(5));
        scene.link(node.unwrap(), shared).unwrap();
    }
    let paint = Material::new()
        .with_color(TEAL)
        .with_texture(Texture::from_pixels(2, PIXELS).unwrap());
    let place = scene.add(scene.root(), Transform::from_translation([-10.0, 0.0, 0.0]));
    let painted = Node::new(sail).with_name("painted").with_material(paint);
    scene.add(place.unwrap(), painted).unwrap();
    scene
}

fn events() -> Vec<Event> {
    use EventKind::{Drag, Frame, KeyDown, KeyUp, Move, Push, Release, Resize, Scroll};
    use Setting::{Gravity, Height, Mask, MaxSpeed, Pitch, Radius, SlopeDegrees, StepHeight};
    let mut input = Input::default();
    input.set_pointer(0.1, -0.25);
    input.set_buttons(Buttons::LEFT | Buttons::MIDDLE | Buttons::RIGHT);
    let measures = [Height, Radius, StepHeight, SlopeDegrees, Gravity, MaxSpeed].map(|it| it(0.3));
    let modes = [
        Pitch(PitchMode::Absolute),
        Setting::LocalUp(LocalUp::Z),
        Mask(6.into()),
    ];
    let others = [
        Command::Place(Placement::new([1.0, 2.0, 3.0], [0.0; 3], [0.0, 0.0, 1.0]).unwrap()),
        Command::Manipulator(ManipulatorKind::FirstPerson),
        Command::Profile(DriveProfile::Solid),
        Command::Walk([0.5, -4.0].into()),
    ];
    let settings = measures.into_iter().chain(modes).map(Command::Set);
    let commands = settings.chain(others).map(|it| input.command(0.0, it));
    let keys = [
        KeyDown(Key::Char(' ')),
        KeyDown(Key::Char(',')),
        KeyUp(Key::Up),
        Scroll(ScrollDirection::Down),
    ];
    let kinds = [Frame, Move, Drag, Push, Release, Resize]
        .into_iter()
        .chain(keys);
    commands
        .chain(kinds.map(|it| input.event(1.0 / 3.0, it)))
        .collect()
}

fn camera_path() -> AnimationPath {
    let turned = Isometry3::new([6378137.1, 0.1, 2.0].into(), [0.0, 0.0, 0.5].into());
    AnimationPath::from_iter([(0.0, Isometry3::identity()), (1.0 / 3.0, turned)])
}

/// From the west of a ridge.
fn viewshed() -> (Viewshed, Scene) {
    let grid =
        "ncols 4\nnrows 2\nxllcorner 500000\nyllcorner 5000000\ncellsize 10\n0 0 9 0\n0 0 9 0\n";
    let mut scene = load("ridge.asc", grid).scene;
    let raster = scene.root_node().data::<Raster>().unwrap().clone();
    let map = CoordinateSystem::new().with_definition("WKT", r#"PROJCS["site",UNIT["metre",1]]"#);
    scene
        .insert_above(scene.root(), Node::new(map).with_data(raster))
        .unwrap();
    let viewshed = Query::new(&scene)
        .terrain()
        .viewshed(&Lookout::new([500_006.0, 5_000_010.0]));
    (viewshed.unwrap(), scene)
}

#[test]
fn osg_files_keep_every_node() {
    let nodes = |scene: &Scene| {
        let describe = |it: NodeRef<'_>| {
            format!(
                "{:?} {:?} {:?} {}",
                it.kind(),
                it.name(),
                it.mask(),
                it.parents().len()
            )
        };
        Vec::from_iter(scene.root_node().descendants().map(describe))
    };
    for name in ["scene.osgb", "scene.osgt"] {
        assert_eq!(nodes(&open(name)), nodes(&scene()), "{name}");
    }
}

#[test]
fn every_scene_keeps_its_surfaces_and_its_paint() {
    let places = || (-1..10).map(|it| f64::from(it) * 10.0 + 1.0);
    let all = |scene: &Scene| Vec::from_iter(places().flat_map(|x| surfaces_at(scene, x, 1.0)));
    assert_eq!(
        all(&scene())[..4],
        ["painted@1", "geode@1", "lifted@3", "lod@1"]
    );
    for name in ["scene.osgb", "scene.osgt", "scene.glb", "scene.obj"] {
        let opened = open(name);
        assert_eq!(all(&opened), all(&scene()), "{name}");
        let hit = Query::new(&opened).ground_below([-9.0, 2.0, 9.0]).unwrap();
        assert_eq!(hit.uv(&opened), Some([0.25, 0.5].into()), "{name}");
        let paint = hit.path(&opened).unwrap().material(&opened).unwrap();
        let texture = decode_texture(paint.texture().unwrap()).unwrap();
        assert_eq!(texture.pixels(), Some((2, &PIXELS[..])), "{name}");
        assert!(
            (Vector3::from_row_slice(&paint.color().unwrap()[..3])
                - Vector3::from_row_slice(&TEAL[..3]))
            .norm()
                < 1e-9,
            "{name}"
        );
    }
}

#[test]
fn a_recording_keeps_every_event() {
    let read = read_events(
        File::open(kept("0.1.0", "events.csv")).unwrap(),
        "events.csv",
    );
    assert_eq!(Vec::from_iter(read.map(Result::unwrap)), events());
}

#[test]
fn a_camera_path_keeps_its_keys() {
    let read =
        read_camera_path(File::open(kept("0.1.0", "lap.path")).unwrap(), "lap.path").unwrap();
    assert_eq!(read.keys().len(), 2);
    for ((time, pose), expected) in read.keys().zip(camera_path().keys()) {
        assert_eq!(
            (time, pose.translation),
            (expected.0, expected.1.translation)
        );
        assert!((pose.rotation.coords - expected.1.rotation.coords).norm() < 1e-15);
    }
}

#[test]
fn a_viewshed_keeps_its_cells_in_their_places() {
    assert_eq!(viewshed().0.count(Visibility::Hidden), 2);
    for name in ["seen.tif", "seen.asc"] {
        let grid = open(name);
        let cell = |x| surfaces_at(&grid, 500_000.0 + x, 5_000_015.0).concat();
        let values = [5.0, 15.0, 25.0, 35.0].map(|x| cell(x).pop());
        assert_eq!(values, ['1', '1', '1', '0'].map(Some), "{name}");
    }
}

#[test]
#[ignore = "it writes the files of a new release"]
fn keep_the_files_of_this_release() {
    let file = |name| kept(env!("CARGO_PKG_VERSION"), name);
    fs::create_dir(file("")).expect("a release's files are written once");
    for name in ["scene.osgb", "scene.osgt", "scene.glb", "scene.obj"] {
        write(&scene(), file(name)).unwrap();
    }
    let (viewshed, ground) = viewshed();
    for name in ["seen.tif", "seen.asc"] {
        write_viewshed(&viewshed, &ground, file(name)).unwrap();
    }
    write_camera_path(&camera_path(), file("lap.path")).unwrap();
    let mut writer = EventWriter::new(File::create(file("events.csv")).unwrap()).unwrap();
    events().iter().for_each(|it| writer.write(it).unwrap());
    writer.finish().unwrap();
}
