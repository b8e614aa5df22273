//! Files outside a scene's folder, which are drawn and queried but never copied.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use osgish_core::{Material, Node, Scene, Shape, Texture};
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Position};
use osgish_io::{Pager, ReadOptions, WriteError, WriteErrorKind, decode_texture, read, read_from};
use tempfile::TempDir;

use crate::{count_triangles, surfaces_at};

const SECRET: &str = "SECRET";
/// A PNG is embedded as it is, so its signature is enough.
const PICTURE: &[u8] = b"\x89PNG SECRET";
pub(crate) const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nvt 0 0\nf 1/1 2/1 3/1\n";
const FORMATS: [&str; 4] = ["osgb", "osgt", "glb", "obj"];

pub(crate) struct Disk(TempDir);

/// The bytes of all the files that a call wrote, as text, and its warnings.
struct Output {
    text: String,
    warnings: String,
}

impl Disk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// Writes `model/a.obj`, with a material file that names the texture.
    fn textured(&self, texture: &str) -> PathBuf {
        self.write("model/a.mtl", format!("newmtl paint\nmap_Kd {texture}"));
        self.write(
            "model/a.obj",
            format!("mtllib a.mtl\nusemtl paint\n{TRIANGLE}"),
        )
    }

    fn allowing_home(&self) -> ReadOptions {
        ReadOptions::new().with_allowed_folder(self.path("home"))
    }

    fn convert(&self, scene: &Scene, extension: &str) -> Result<Output, WriteError> {
        _ = fs::remove_dir_all(self.path("out"));
        let warnings = osgish_io::write(scene, self.path(&format!("out/new.{extension}")))?;
        let files = fs::read_dir(self.path("out")).unwrap();
        let bytes: Vec<u8> = files
            .flat_map(|file| fs::read(file.unwrap().path()).unwrap())
            .collect();
        Ok(Output {
            text: String::from_utf8_lossy(&bytes).into(),
            warnings: warnings.iter().map(ToString::to_string).collect(),
        })
    }

    #[track_caller]
    fn assert_refused(&self, scene: &Scene, extension: &str, name: &str) {
        let error = self
            .convert(scene, extension)
            .err()
            .expect("it was written");
        assert!(
            matches!(error.kind(), WriteErrorKind::OutsideFolder { file, .. } if file.ends_with(name)),
            "{error}"
        );
        assert!(error.to_string().contains("--allow-folder DIR"));
        assert_eq!(fs::read_dir(self.path("out")).unwrap().count(), 0);
    }
}

impl Output {
    #[track_caller]
    fn assert_lacks(&self, secret: &str, name: &str) {
        assert!(!self.text.contains(secret), "{name} was copied");
        assert!(
            self.warnings.contains(name) && self.warnings.contains("--allow-folder DIR"),
            "{}",
            self.warnings
        );
    }
}

pub(crate) fn proxy(name: &str) -> String {
    format!("ProxyNode {{ FileNameList 1 {{ \"{name}\" }} }}")
}

/// Returns a glTF triangle whose corners are in a file, and the bytes for that file.
pub(crate) fn gltf(uri: &str) -> (String, Vec<u8>) {
    let json = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "mesh": 0 }}],
          "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }} }}] }}],
          "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}],
          "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}], "buffers": [{{ "uri": "{uri}", "byteLength": 36 }}] }}"#
    );
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0_f32];
    (
        json,
        corners
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect(),
    )
}

#[test]
fn an_outside_texture_is_embedded_only_if_its_folder_is_allowed() {
    let disk = Disk::new();
    let photo = disk.write("home/photo.png", PICTURE);
    disk.write("model2/photo.png", PICTURE);
    symlink(&photo, disk.path("model/link.png")).unwrap();
    symlink(disk.path("home"), disk.path("model/folder")).unwrap();
    let names = [
        "../home/photo.png",
        "..\\HOME\\Photo.png",
        photo.to_str().unwrap(),
        "link.png",
        "folder/photo.png",
        "../model2/photo.png",
    ];
    for name in names {
        let model = disk.textured(name);
        let options = disk
            .allowing_home()
            .with_allowed_folder(disk.path("model2"));
        for extension in ["glb", "osgb"] {
            // The mark goes with the nodes into another scene.
            let mut scene = Scene::new();
            scene
                .graft(scene.root(), read(&model).unwrap().scene.root_node())
                .unwrap();
            disk.convert(&scene, extension)
                .unwrap()
                .assert_lacks(SECRET, "photo.png");
            let allowed = disk
                .convert(&options.read(&model).unwrap().scene, extension)
                .unwrap();
            assert!(allowed.text.contains(SECRET), "{name}");
        }
    }
    let scene = read(disk.textured("../home/photo.png")).unwrap().scene;
    for extension in ["osgb", "osgt", "obj"] {
        assert!(
            disk.convert(&scene, extension)
                .unwrap()
                .text
                .contains("../home/photo.png")
        );
    }
}

#[test]
fn inside_textures_and_those_that_a_program_names_are_embedded() {
    let disk = Disk::new();
    let inside = disk.write("model/maps/wall.png", PICTURE);
    symlink(disk.path("model"), disk.path("shortcut")).unwrap();
    for name in [
        "maps/wall.png",
        "../model/maps/wall.png",
        inside.to_str().unwrap(),
    ] {
        disk.textured(name);
        let scene = read(disk.path("shortcut/a.obj")).unwrap().scene;
        assert!(
            disk.convert(&scene, "glb").unwrap().text.contains(SECRET),
            "{name}"
        );
    }
    let material =
        Material::new().with_texture(Texture::from_file(disk.write("home/photo.png", PICTURE)));
    let scene = Scene::with_root(
        Node::new(Shape::cuboid([1.0; 3]).build().unwrap()).with_material(material),
    );
    assert!(disk.convert(&scene, "osgb").unwrap().text.contains(SECRET));
}

#[test]
fn a_decoded_outside_texture_is_still_outside() {
    let disk = Disk::new();
    // An uncompressed TGA of one pixel.
    disk.write(
        "home/dot.tga",
        [
            0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 1, 2, 3,
        ],
    );
    let mut scene = read(disk.textured("../home/dot.tga")).unwrap().scene;
    let geode = scene.root_node().child(0).unwrap();
    let pixels = decode_texture(geode.material().unwrap().texture().unwrap()).unwrap();
    assert_eq!(pixels.pixels(), Some((1, &[[3, 2, 1, 255]][..])));
    let geode = geode.id();
    scene
        .node_mut(geode)
        .unwrap()
        .set_material(Material::new().with_texture(pixels));
    for extension in FORMATS {
        disk.convert(&scene, extension)
            .unwrap()
            .assert_lacks("PNG", "dot.tga");
    }
}

#[test]
fn an_outside_material_file_is_linked_from_obj_and_left_out_of_the_rest() {
    let disk = Disk::new();
    disk.write("home/paint.mtl", "newmtl material1\nKd 0.7578125 0 0");
    disk.write("model/own.mtl", "newmtl own\nKd 0 1 0");
    let text = format!(
        "mtllib ../home/paint.mtl own.mtl\nusemtl material1\n{TRIANGLE}usemtl own\nf 1 2 3"
    );
    let scene = read(disk.write("model/a.obj", text)).unwrap().scene;
    for extension in FORMATS {
        disk.convert(&scene, extension)
            .unwrap()
            .assert_lacks("0.7578", "paint.mtl");
    }
    let converted = read(disk.path("out/new.obj")).unwrap().scene;
    let geodes = converted.root_node().children();
    let reds: Vec<f64> = geodes
        .map(|geode| geode.material().unwrap().color().unwrap()[0])
        .collect();
    assert_eq!(reds, [0.7578125, 0.0]);
}

#[test]
fn an_outside_model_stays_a_link_or_is_refused_at_any_depth() {
    let disk = Disk::new();
    disk.write("home/design.obj", format!("o {SECRET}\n{TRIANGLE}"));
    disk.write("model/parts/part.osg", proxy("../../home/design.obj"));
    let model = disk.write("model/a.osg", proxy("parts/part.osg"));
    let scene = read(&model).unwrap().scene;
    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["SECRET@0"]);
    for extension in ["osgb", "osgt"] {
        disk.convert(&scene, extension)
            .unwrap()
            .assert_lacks(SECRET, "design.obj");
        let converted = read(disk.path(&format!("out/new.{extension}")))
            .unwrap()
            .scene;
        assert_eq!(surfaces_at(&converted, 0.25, 0.25), ["SECRET@0"]);
    }
    for extension in ["glb", "obj"] {
        disk.assert_refused(&scene, extension, "design.obj");
    }
    let allowed = disk.allowing_home().read(&model).unwrap().scene;
    assert!(disk.convert(&allowed, "glb").unwrap().text.contains(SECRET));
}

#[test]
fn an_outside_buffer_is_read_only_under_gltfs_own_extensions_and_never_copied() {
    let disk = Disk::new();
    let model = |uri: &str| disk.write("model/a.gltf", gltf(uri).0);
    for name in ["a.bin", "a.GLBIN", "a.glbuf"] {
        disk.write(&format!("home/{name}"), gltf("").1);
        let scene = read(model(&format!("../home/{name}"))).unwrap().scene;
        assert_eq!(count_triangles(&scene), 1);
        FORMATS
            .iter()
            .for_each(|extension| disk.assert_refused(&scene, extension, name));
    }
    symlink(
        disk.write("home/notes.txt", gltf("").1),
        disk.path("model/disguised.bin"),
    )
    .unwrap();
    for uri in ["../home/notes.txt", "..%2Fhome/notes.txt", "disguised.bin"] {
        let message = read(model(uri)).unwrap_err().to_string();
        assert!(
            message.contains("notes.txt") && message.contains("--allow-folder DIR"),
            "{message}"
        );
        let allowed = disk.allowing_home().read(model(uri)).unwrap().scene;
        assert!(disk.convert(&allowed, "glb").is_ok());
    }
}

#[test]
fn a_pager_keeps_the_folder_of_its_root() {
    let disk = Disk::new();
    disk.write("model/parts/part.gltf", gltf("../corners.dat").0);
    disk.write("model/corners.dat", gltf("").1);
    let has_ground = |root: PathBuf| {
        let answers = Pager::open(root, 1 << 30)
            .unwrap()
            .terrain()
            .heights(&[Position::from([0.25, 0.25])]);
        answers[0].surface().is_some()
    };
    assert!(has_ground(
        disk.write("model/a.osg", proxy("parts/part.gltf"))
    ));
    assert!(!has_ground(
        disk.write("elsewhere/a.osg", proxy("../model/parts/part.gltf"))
    ));
}

#[test]
fn a_side_file_that_leads_outside_is_not_copied() {
    let disk = Disk::new();
    let prj = disk.write("home/site.prj", r#"LOCAL_CS["SECRET",UNIT["metre",1]]"#);
    symlink(prj, disk.path("model/a.prj")).unwrap();
    let grid = disk.write(
        "model/a.asc",
        "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 1\n1 1",
    );
    let scene = read(grid).unwrap().scene;
    disk.assert_refused(&scene, "osgt", "site.prj");

    let viewshed = Query::new(&scene)
        .terrain()
        .viewshed(&Lookout::new([1.0, 1.0]))
        .unwrap();
    let warnings = osgish_io::write_viewshed(&viewshed, &scene, disk.path("out/seen.asc")).unwrap();
    assert!(warnings[0].message().contains("site.prj"));
    assert!(!disk.path("out/seen.prj").exists());
}

#[test]
fn a_surveys_folder_is_its_own() {
    let disk = Disk::new();
    let tile = |name: &str| format!("o {name}\n{TRIANGLE}");
    disk.write("survey/Data/Tile_1/Tile_1.osgb", tile("inside"));
    disk.write("home/Tile_2/Tile_2.osgb", tile(SECRET));
    symlink(disk.path("home/Tile_2"), disk.path("survey/Data/Tile_2")).unwrap();
    let output = disk
        .convert(&read(disk.path("survey")).unwrap().scene, "osgt")
        .unwrap();
    output.assert_lacks(SECRET, "Tile_2.osgb");
    assert!(output.text.contains("inside"));
}

#[test]
fn bytes_under_a_bare_name_have_no_claim_on_the_current_directory() {
    let message = read_from(gltf("Cargo.toml").0.as_bytes(), "upload.gltf")
        .unwrap_err()
        .to_string();
    assert!(message.contains("outside the scene's folder"), "{message}");
}

#[test]
fn an_allowed_folder_must_exist() {
    let options = ReadOptions::new().with_allowed_folder("no such folder");
    let error = options.read_from(TRIANGLE.as_bytes(), "a.obj").unwrap_err();
    assert!(error.file().ends_with("no such folder"));
}

#[test]
fn messages_quote_an_outside_file_only_if_its_folder_is_allowed() {
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n";
    let painted = format!("mtllib ../home/file\n{TRIANGLE}");
    let linking = proxy("../home/file");
    let metadata = "<PAMDataset><GeoTransform>SECRET</GeoTransform></PAMDataset>";
    // The model's name and text, a side file's name, and the outside file's text.
    let cases = [
        ("a.osg", &*linking, None, "v 0 0 0\nv 1 SECRET 0\n"),
        (
            "a.osg",
            &linking,
            None,
            "Group { num_children 1 SECRET { } }",
        ),
        ("a.obj", &painted, None, "newmtl paint\nKd SECRET\n"),
        ("a.asc", grid, Some("a.asc.aux.xml"), metadata),
    ];
    for (name, text, side_file, secret) in cases {
        let disk = Disk::new();
        let outside = disk.write("home/file", secret);
        let model = disk.write(&format!("model/{name}"), text);
        if let Some(side_file) = side_file {
            symlink(outside, disk.path(&format!("model/{side_file}"))).unwrap();
        }
        let messages = |options: ReadOptions| match options.read(&model) {
            Ok(file) => file.warnings.iter().map(ToString::to_string).collect(),
            Err(error) => error.to_string(),
        };
        let redacted = messages(ReadOptions::new());
        assert!(
            !redacted.contains(SECRET) && redacted.contains("--allow-folder DIR"),
            "{secret}: {redacted}"
        );
        let full = messages(disk.allowing_home());
        assert!(full.contains(SECRET), "{secret}: {full}");
    }
}
