//! Tests of outside files: files that a scene references but that lie outside the scene's folder.
//!
//! An outside file is drawn and queried like any other. Its content must not be copied into an
//! output or quoted in a message, unless the user has allowed its folder. In most of these tests
//! the scene is in `model/`, the outside files are in `home/`, and the output goes to `out/`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use osgish_core::{Animator, Clip, Group, Material, Node, Scene, Shape, Texture};
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Position};
use osgish_io::{Pager, ReadOptions, WriteError, WriteErrorKind, decode_texture, read};
use tempfile::TempDir;

use crate::{count_triangles, read_error, surfaces_at, warnings};

/// A marker in the content of the test files, which the tests search for in outputs and messages.
const SECRET: &str = "SECRET";
/// The content of a fake PNG file. The writers embed a PNG file without decoding it, so only the
/// signature has to be real.
const SECRET_PNG: &[u8] = b"\x89PNG SECRET";
/// The remedy that every message about an outside file must give.
const ALLOW_FOLDER_HINT: &str = "--allow-folder DIR";
const OUTPUT_EXTENSIONS: [&str; 4] = ["osgb", "osgt", "glb", "obj"];

pub(crate) const OBJ_TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nvt 0 0\nf 1/1 2/1 3/1\n";

/// A temporary folder that creates subfolders as they are needed.
pub(crate) struct TempFolder(TempDir);

impl TempFolder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns the full path of `name`, after creating its parent folders.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Writes a file and returns its full path.
    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::write(&path, bytes.as_ref()).unwrap();
        path
    }

    /// Writes `model/a.obj` and a material library that names `texture`. Returns the model's path.
    fn write_textured_model(&self, texture: &str) -> PathBuf {
        self.write("model/a.mtl", format!("newmtl paint\nmap_Kd {texture}"));
        self.write(
            "model/a.obj",
            format!("mtllib a.mtl\nusemtl paint\n{OBJ_TRIANGLE}"),
        )
    }

    fn options_allowing_home(&self) -> ReadOptions {
        ReadOptions::new().with_allowed_folder(self.path("home"))
    }

    /// Empties `out/`, and writes the scene to `out/new.{extension}`.
    fn try_export(&self, scene: &Scene, extension: &str) -> Result<Output, WriteError> {
        _ = fs::remove_dir_all(self.path("out"));
        let warnings = osgish_io::write(scene, self.path(&format!("out/new.{extension}")))?;

        let mut bytes = Vec::new();
        for entry in fs::read_dir(self.path("out")).unwrap() {
            bytes.extend(fs::read(entry.unwrap().path()).unwrap());
        }
        Ok(Output {
            text: String::from_utf8_lossy(&bytes).into(),
            warnings: warnings.iter().map(ToString::to_string).collect(),
        })
    }

    #[track_caller]
    fn export(&self, scene: &Scene, extension: &str) -> Output {
        self.try_export(scene, extension).unwrap()
    }

    /// Asserts that the export fails because of `outside_file`, and writes nothing.
    #[track_caller]
    fn assert_export_is_refused(&self, scene: &Scene, extension: &str, outside_file: &str) {
        let Err(error) = self.try_export(scene, extension) else {
            panic!("the export should be refused");
        };
        let WriteErrorKind::OutsideFolder { file, .. } = error.kind() else {
            panic!("{error}");
        };
        assert!(file.ends_with(outside_file), "{error}");
        assert!(error.to_string().contains(ALLOW_FOLDER_HINT));
        assert_eq!(fs::read_dir(self.path("out")).unwrap().count(), 0);
    }
}

/// The result of one export.
struct Output {
    /// The content of all the written files, joined together.
    text: String,
    /// All the writer's warnings, joined together.
    warnings: String,
}

impl Output {
    /// Asserts that `content` was not written, and that a warning names `outside_file`.
    #[track_caller]
    fn assert_omits(&self, content: &str, outside_file: &str) {
        let warnings = &self.warnings;
        assert!(!self.text.contains(content), "{outside_file} was copied");
        assert!(warnings.contains(outside_file), "{warnings}");
        assert!(warnings.contains(ALLOW_FOLDER_HINT), "{warnings}");
    }
}

/// Returns an `.osg` proxy node that links to the file `name`.
pub(crate) fn dotosg_proxy(name: &str) -> String {
    format!("ProxyNode {{ FileNameList 1 {{ \"{name}\" }} }}")
}

/// Returns a glTF file with one triangle, whose vertices are in the buffer at `uri`.
pub(crate) fn gltf_triangle(uri: &str) -> String {
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "mesh": 0 }}],
          "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }} }}] }}],
          "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}],
          "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}],
          "buffers": [{{ "uri": "{uri}", "byteLength": 36 }}] }}"#
    )
}

/// Returns the content of the buffer that [`gltf_triangle`] refers to.
pub(crate) fn gltf_buffer() -> Vec<u8> {
    let coordinates = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0];
    coordinates.map(f32::to_le_bytes).concat()
}

#[test]
fn an_outside_texture_is_embedded_only_if_its_folder_is_allowed() {
    let folder = TempFolder::new();
    let photo = folder.write("home/photo.png", SECRET_PNG);
    folder.write("model2/photo.png", SECRET_PNG);
    symlink(&photo, folder.path("model/link.png")).unwrap();
    symlink(folder.path("home"), folder.path("model/folder")).unwrap();
    let texture_names = [
        "../home/photo.png",
        "..\\HOME\\Photo.png",
        photo.to_str().unwrap(),
        "link.png",
        "folder/photo.png",
        "../model2/photo.png",
    ];
    let options = folder
        .options_allowing_home()
        .with_allowed_folder(folder.path("model2"));

    for name in texture_names {
        let model = folder.write_textured_model(name);
        for extension in ["glb", "osgb"] {
            // The texture stays marked as outside when its node is grafted into another scene.
            let original = read(&model).unwrap().scene;
            let mut grafted = Scene::new();
            grafted.graft(grafted.root(), original.root_node()).unwrap();
            folder
                .export(&grafted, extension)
                .assert_omits(SECRET, "photo.png");

            let allowed = options.read(&model).unwrap().scene;
            let output = folder.export(&allowed, extension);
            assert!(output.text.contains(SECRET), "{name}");
        }
    }
}

#[test]
fn an_outside_texture_is_written_as_a_relative_path() {
    let folder = TempFolder::new();
    folder.write("home/photo.png", SECRET_PNG);
    let model = folder.write_textured_model("../home/photo.png");
    let scene = read(model).unwrap().scene;

    for extension in ["osgb", "osgt", "obj"] {
        let output = folder.export(&scene, extension);
        assert!(output.text.contains("../home/photo.png"));
    }
}

#[test]
fn a_texture_inside_the_scenes_folder_is_embedded() {
    let folder = TempFolder::new();
    let texture = folder.write("model/maps/wall.png", SECRET_PNG);
    symlink(folder.path("model"), folder.path("shortcut")).unwrap();

    for name in [
        "maps/wall.png",
        "../model/maps/wall.png",
        texture.to_str().unwrap(),
    ] {
        folder.write_textured_model(name);
        let scene = read(folder.path("shortcut/a.obj")).unwrap().scene;
        let output = folder.export(&scene, "glb");
        assert!(output.text.contains(SECRET), "{name}");
    }
}

#[test]
fn a_texture_set_through_the_api_is_embedded_from_any_folder() {
    let folder = TempFolder::new();
    let texture = Texture::from_file(folder.write("home/photo.png", SECRET_PNG));
    let cube = Node::new(Shape::cuboid([1.0; 3]).build().unwrap());
    let scene = Scene::with_root(cube.with_material(Material::new().with_texture(texture)));

    assert!(folder.export(&scene, "osgb").text.contains(SECRET));
}

#[test]
fn a_decoded_outside_texture_is_not_embedded() {
    let folder = TempFolder::new();
    let one_pixel_tga = [
        0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 1, 2, 3,
    ];
    folder.write("home/dot.tga", one_pixel_tga);
    let model = folder.write_textured_model("../home/dot.tga");
    let mut scene = read(model).unwrap().scene;

    // Replace the texture with its decoded pixels.
    let geode = scene.root_node().child(0).unwrap();
    let decoded = decode_texture(geode.material().unwrap().texture().unwrap()).unwrap();
    assert_eq!(decoded.pixels(), Some((1, &[[3, 2, 1, 255]][..])));
    let geode_id = geode.id();
    let material = Material::new().with_texture(decoded);
    scene.node_mut(geode_id).unwrap().set_material(material);

    for extension in OUTPUT_EXTENSIONS {
        folder
            .export(&scene, extension)
            .assert_omits("PNG", "dot.tga");
    }
}

#[test]
fn an_outside_material_library_is_linked_from_obj_and_omitted_from_other_formats() {
    let folder = TempFolder::new();
    folder.write("home/paint.mtl", "newmtl material1\nKd 0.7578125 0 0");
    folder.write("model/own.mtl", "newmtl own\nKd 0 1 0");
    let text = format!(
        "mtllib ../home/paint.mtl own.mtl\nusemtl material1\n{OBJ_TRIANGLE}usemtl own\nf 1 2 3"
    );
    let scene = read(folder.write("model/a.obj", text)).unwrap().scene;

    for extension in OUTPUT_EXTENSIONS {
        folder
            .export(&scene, extension)
            .assert_omits("0.7578", "paint.mtl");
    }

    // The last export was the OBJ file, which gets the outside colour through its link.
    let exported = read(folder.path("out/new.obj")).unwrap().scene;
    let reds: Vec<f64> = exported
        .root_node()
        .children()
        .map(|geode| geode.material().unwrap().color().unwrap()[0])
        .collect();
    assert_eq!(reds, [0.7578125, 0.0]);
}

#[test]
fn a_nested_outside_model_is_linked_from_osg_formats_and_refused_by_other_formats() {
    let folder = TempFolder::new();
    folder.write("home/design.obj", format!("o {SECRET}\n{OBJ_TRIANGLE}"));
    folder.write(
        "model/parts/part.osg",
        dotosg_proxy("../../home/design.obj"),
    );
    let model = folder.write("model/a.osg", dotosg_proxy("parts/part.osg"));
    let scene = read(&model).unwrap().scene;
    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["SECRET@0"]);

    for extension in ["osgb", "osgt"] {
        folder
            .export(&scene, extension)
            .assert_omits(SECRET, "design.obj");
        let output_path = folder.path(&format!("out/new.{extension}"));
        let exported = read(output_path).unwrap().scene;
        assert_eq!(surfaces_at(&exported, 0.25, 0.25), ["SECRET@0"]);
    }
    for extension in ["glb", "obj"] {
        folder.assert_export_is_refused(&scene, extension, "design.obj");
    }

    let allowed = folder.options_allowing_home().read(&model).unwrap().scene;
    assert!(folder.export(&allowed, "glb").text.contains(SECRET));
}

#[test]
fn the_clips_of_a_hidden_outside_model_are_not_copied() {
    let folder = TempFolder::new();
    let animator = Animator::new([Clip::new(SECRET, [])]);
    let design = Scene::with_root(Node::new(Group::new()).with_update_callback(animator));
    osgish_io::write(&design, folder.path("home/design.osgt")).unwrap();
    let model = folder.write("model/a.osg", dotosg_proxy("../home/design.osgt"));
    let mut scene = read(model).unwrap().scene;
    assert_eq!(scene.root_node().find_by_callback::<Animator>().count(), 1);
    scene.node_mut(scene.root()).unwrap().set_mask(0);

    for extension in ["glb", "osgb", "osgt"] {
        let output = folder.export(&scene, extension);
        assert!(!output.text.contains(SECRET), "{extension}");
    }
}

#[test]
fn an_outside_gltf_buffer_with_a_standard_extension_is_read_but_not_exported() {
    let folder = TempFolder::new();
    for name in ["a.bin", "a.GLBIN", "a.glbuf"] {
        folder.write(&format!("home/{name}"), gltf_buffer());
        let model = folder.write("model/a.gltf", gltf_triangle(&format!("../home/{name}")));

        let scene = read(model).unwrap().scene;

        assert_eq!(count_triangles(&scene), 1);
        for extension in OUTPUT_EXTENSIONS {
            folder.assert_export_is_refused(&scene, extension, name);
        }
    }
}

#[test]
fn an_outside_gltf_buffer_with_another_extension_is_read_only_if_its_folder_is_allowed() {
    let folder = TempFolder::new();
    let notes = folder.write("home/notes.txt", gltf_buffer());
    symlink(notes, folder.path("model/disguised.bin")).unwrap();

    for uri in ["../home/notes.txt", "..%2Fhome/notes.txt", "disguised.bin"] {
        let model = folder.write("model/a.gltf", gltf_triangle(uri));

        let message = read(&model).unwrap_err().to_string();
        assert!(message.contains("notes.txt"), "{message}");
        assert!(message.contains(ALLOW_FOLDER_HINT), "{message}");

        let allowed = folder.options_allowing_home().read(&model).unwrap().scene;
        assert!(folder.try_export(&allowed, "glb").is_ok());
    }
}

#[test]
fn a_pager_uses_the_root_files_folder_as_the_scenes_folder() {
    let folder = TempFolder::new();
    folder.write("model/parts/part.gltf", gltf_triangle("../corners.dat"));
    folder.write("model/corners.dat", gltf_buffer());
    let root_beside_buffer = folder.write("model/a.osg", dotosg_proxy("parts/part.gltf"));
    let root_elsewhere = folder.write("elsewhere/a.osg", dotosg_proxy("../model/parts/part.gltf"));
    let has_ground = |root: PathBuf| {
        let pager = Pager::open(root, 1 << 30).unwrap();
        let heights = pager.terrain().heights(&[Position::from([0.25, 0.25])]);
        heights[0].surface().is_some()
    };

    assert!(has_ground(root_beside_buffer));
    assert!(!has_ground(root_elsewhere));
}

#[test]
fn a_sidecar_file_that_is_a_symlink_to_an_outside_file_is_not_copied() {
    let folder = TempFolder::new();
    let projection = folder.write("home/site.prj", r#"LOCAL_CS["SECRET",UNIT["metre",1]]"#);
    symlink(projection, folder.path("model/a.prj")).unwrap();
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 1\n1 1";
    let scene = read(folder.write("model/a.asc", grid)).unwrap().scene;

    folder.assert_export_is_refused(&scene, "osgt", "site.prj");

    // A viewshed is written, but without its `.prj` file.
    let lookout = Lookout::new([1.0, 1.0]);
    let viewshed = Query::new(&scene).terrain().viewshed(&lookout).unwrap();
    let output_path = folder.path("out/seen.asc");
    let warnings = osgish_io::write_viewshed(&viewshed, &scene, output_path).unwrap();
    assert!(warnings[0].message().contains("site.prj"));
    assert!(!folder.path("out/seen.prj").exists());
}

#[test]
fn a_photogrammetry_tile_is_copied_only_if_it_is_inside_the_models_folder() {
    let folder = TempFolder::new();
    let tile = |name: &str| format!("o {name}\n{OBJ_TRIANGLE}");
    folder.write("model/Data/Tile_1/Tile_1.osgb", tile("inside"));
    folder.write("home/Tile_2/Tile_2.osgb", tile(SECRET));
    symlink(folder.path("home/Tile_2"), folder.path("model/Data/Tile_2")).unwrap();
    let scene = read(folder.path("model")).unwrap().scene;

    let output = folder.export(&scene, "osgt");

    output.assert_omits(SECRET, "Tile_2.osgb");
    assert!(output.text.contains("inside"));
}

#[test]
fn a_stream_whose_name_has_no_folder_treats_the_current_directory_as_outside() {
    let model = gltf_triangle("Cargo.toml");

    let message = read_error("upload.gltf", model);

    assert!(message.contains("outside the scene's folder"), "{message}");
}

#[test]
fn an_allowed_folder_must_exist() {
    let options = ReadOptions::new().with_allowed_folder("no such folder");

    let error = options
        .read_from(OBJ_TRIANGLE.as_bytes(), "a.obj")
        .unwrap_err();

    assert!(error.file().ends_with("no such folder"));
}

#[test]
fn messages_quote_an_outside_file_only_if_its_folder_is_allowed() {
    let proxy = dotosg_proxy("../home/file");
    let obj = format!("mtllib ../home/file\n{OBJ_TRIANGLE}");
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n";
    let metadata = "<PAMDataset><GeoTransform>SECRET</GeoTransform></PAMDataset>";
    // Each case has the model's name, the model's text, the name of a sidecar file (if any), and
    // the outside file's text. The sidecar file is created beside the model, as a symlink to the
    // outside file.
    let cases = [
        ("a.osg", proxy.as_str(), None, "v 0 0 0\nv 1 SECRET 0\n"),
        ("a.osg", &proxy, None, "Group { num_children 1 SECRET { } }"),
        ("a.obj", &obj, None, "newmtl paint\nKd SECRET\n"),
        ("a.asc", grid, Some("a.asc.aux.xml"), metadata),
    ];
    for (model_name, model_text, sidecar_file, outside_text) in cases {
        let folder = TempFolder::new();
        let outside_file = folder.write("home/file", outside_text);
        let model = folder.write(&format!("model/{model_name}"), model_text);
        if let Some(sidecar_file) = sidecar_file {
            symlink(outside_file, folder.path(&format!("model/{sidecar_file}"))).unwrap();
        }
        let messages = |options: ReadOptions| match options.read(&model) {
            Ok(file) => warnings(&file).concat(),
            Err(error) => error.to_string(),
        };

        let redacted = messages(ReadOptions::new());
        assert!(!redacted.contains(SECRET), "{outside_text}: {redacted}");
        assert!(
            redacted.contains(ALLOW_FOLDER_HINT),
            "{outside_text}: {redacted}"
        );

        let full = messages(folder.options_allowing_home());
        assert!(full.contains(SECRET), "{outside_text}: {full}");
    }
}
