//! Tests of reading OBJ material libraries (`.mtl` files).

use std::fs;
use std::path::Path;

use osgish_core::{Alpha, Material, NodeRef, Texture, Wrap};
use osgish_io::SceneFile;

use crate::warnings;

/// A library with a translucent orange material and a textured cutout material.
pub(super) const LIBRARY: &str = "newmtl Material #1
Ka 1 1 1
Kd 1 0.5 0 # orange
Tr 0.75
newmtl leaf
Tr 1
d 1
map_Kd -s 1 1 1 -o 0 0 -bm 0.5 -clamp on C:\\art\\Oak Leaf.PNG
map_d oak leaf.png
";

/// Reads a model whose material `libraries` are in `folder`. The model has one point for each
/// material name.
fn read_model(folder: &Path, libraries: &str, material_names: &[&[u8]]) -> SceneFile {
    let mut text = format!("mtllib {libraries}\nv 0 0 0\n").into_bytes();
    for name in material_names {
        text.extend([b"usemtl ", *name, b"\np 1\n"].concat());
    }
    osgish_io::read_from(&text[..], folder.join("a.obj")).unwrap()
}

fn materials(file: &SceneFile) -> Vec<&Material> {
    let geodes = file.scene.root_node().children();
    geodes.filter_map(NodeRef::material).collect()
}

#[test]
fn libraries_and_textures_are_found_despite_case_spaces_and_windows_paths() {
    let temp_dir = tempfile::tempdir().unwrap();
    let folder = temp_dir.path();
    let art_folder = folder.join("art");
    let texture_path = art_folder.join("oak leaf.png");
    fs::create_dir(&art_folder).unwrap();
    fs::write(
        art_folder.join("my things.mtl"),
        format!("\u{feff}{LIBRARY}"),
    )
    .unwrap();
    fs::write(&texture_path, "").unwrap();
    fs::write(
        folder.join("b.mtl"),
        "newmtl z\nKd 0.25\nmap_Kd art/oak leaf.png",
    )
    .unwrap();

    let file = read_model(
        folder,
        "Art\\My Things.MTL b.mtl",
        &[b"Material #1", b"leaf", b"z"],
    );

    assert_eq!(file.warnings, []);
    let [glass, leaf, gray] = materials(&file)[..] else {
        panic!("expected three materials");
    };
    let orange = Material::new().with_color([1.0, 0.5, 0.0, 0.25]);
    assert_eq!(*glass, orange.with_alpha(Alpha::Blend));
    assert_eq!(leaf.alpha(), Some(Alpha::Cutout(0.5)));
    assert_eq!(leaf.texture().map(Texture::wrap), Some([Wrap::Clamp; 2]));
    assert_eq!(
        leaf.texture().and_then(Texture::file),
        Some(texture_path.as_path())
    );
    assert_eq!(gray.color(), Some([0.25, 0.25, 0.25, 1.0]));
}

#[test]
fn missing_or_damaged_entries_give_warnings_and_valid_entries_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let library = b"newmtl caf\xe9\nKd red\nd 0.5\nmap_Kd -s 2 2 gone.png\nbump b.png";
    fs::write(folder.path().join("a.mtl"), library).unwrap();

    let file = read_model(folder.path(), "a.mtl", &[b"caf\xe9", b"tea"]);

    assert_eq!(materials(&file)[0].color(), Some([1.0, 1.0, 1.0, 0.5]));
    let warnings = warnings(&file).join("\n");
    for expected in [
        "a.mtl:1: a name is not UTF-8",
        "a.mtl:2: a line is skipped: expected a number",
        "a.mtl:4: a texture's scale and offset are skipped",
        r#"a.mtl:4: the texture "gone.png" is missing"#,
        "a.mtl:5: textures other than",
        r#"a.obj:5: the material "tea" is missing"#,
    ] {
        assert!(
            warnings.contains(expected),
            "{expected} is not in {warnings}"
        );
    }
}

/// In an `.mtl` file, `d` is the opacity and `Tr` is the transparency. Some exporters write the
/// opacity in `Tr` instead, so both `Tr 0` and `Tr 1` are read as opaque.
#[test]
fn a_transparency_of_zero_or_one_is_opaque_and_an_explicit_opacity_takes_precedence() {
    let model = "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3";
    let cases = [
        ("Tr 1", 1.0),
        ("Tr 0", 1.0),
        ("Tr 0.25", 0.75),
        ("d 0.5\nTr 1", 0.5),
        ("Tr 0.75\nd 0", 0.0),
    ];
    for (lines, opacity) in cases {
        let folder = tempfile::tempdir().unwrap();
        let library = format!("newmtl paint\nKd 1 0 0\n{lines}\0");
        fs::write(folder.path().join("a.mtl"), library).unwrap();

        let file = osgish_io::read_from(model.as_bytes(), folder.path().join("a.obj")).unwrap();

        let material = file.scene.root_node().child(0).unwrap().material().unwrap();
        assert_eq!(material.color(), Some([1.0, 0.0, 0.0, opacity]), "{lines}");
    }
}
