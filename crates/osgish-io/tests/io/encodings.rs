//! Tests of the conventions that vary with the program and the system that saved a file: text
//! encodings, line endings, the spelling of paths, and the up axis.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.
//! In the text that is passed to `osgt_file`, `@` stands for a test triangle.

use osgish_core::Scene;
use osgish_io::{ReadOptions, UpAxis, read_from};

use crate::osg::text::osgt_file;
use crate::{load, specimens, surfaces_at, warnings};

const GBK_NAMES: [&str; 7] = [
    "地面",
    "道路",
    "建筑物",
    "屋顶01",
    "第一层",
    "墙体_A",
    "倾斜摄影",
];
const LATIN_1_NAMES: [&str; 10] = [
    "Küche",
    "Größe",
    "café",
    "Façade nord",
    "año",
    "Tür_01",
    "Å",
    "élève",
    "São João",
    "Ø20",
];

/// Each file is given CRLF line endings and a byte order mark, and is then encoded as UTF-8 and as
/// UTF-16 in both byte orders.
#[test]
fn the_scene_is_the_same_with_a_byte_order_mark_in_utf_16_and_with_crlf_line_endings() {
    let mut tested_count = 0;
    for (name, bytes) in specimens() {
        // Of the sample files, only the scenes in a text format are tested.
        let text = match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => text,
            _ => continue,
        };
        let Ok(original) = read_from(text.as_bytes(), name) else {
            continue;
        };
        let expected_tree = original.scene.root_node().tree().to_string();

        let with_crlf = text.replace("\r\n", "\n").replace('\n', "\r\n");
        let with_bom = format!("\u{FEFF}{with_crlf}");
        let utf_16_le = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf_16_be = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();

        for encoded in [with_bom.into_bytes(), utf_16_le, utf_16_be] {
            let scene = load(&name.to_uppercase(), encoded).scene;
            assert_eq!(
                scene.root_node().tree().to_string(),
                expected_tree,
                "{name}"
            );
        }
        tested_count += 1;
    }
    assert!(tested_count >= 15, "{tested_count}");
}

#[test]
fn names_in_gbk_and_latin_1_are_decoded_with_a_warning() {
    let cases = [
        (encoding_rs::GBK, &GBK_NAMES[..]),
        (encoding_rs::WINDOWS_1252, &LATIN_1_NAMES[..]),
    ];
    for (encoding, names) in cases {
        for &name in names {
            let (encoded_name, ..) = encoding.encode(name);
            let bytes = [&b"Group { name \""[..], &encoded_name, b"\" }"].concat();

            let file = load("a.osg", bytes);

            assert_eq!(file.scene.root_node().name(), Some(name));
            assert!(warnings(&file)[0].ends_with(encoding.name()), "{name}");
        }
    }
}

#[test]
fn the_up_axis_can_be_overridden_in_both_directions() {
    let read_with = |text: &str, up_axis| -> Scene {
        let options = ReadOptions::new().with_up_axis(up_axis);
        options.read_from(text.as_bytes(), "a").unwrap().scene
    };

    let z_up_obj = read_with("v 0 0 3\nv 1 0 3\nv 0 1 3\nf 1 2 3", UpAxis::Z);
    assert_eq!(surfaces_at(&z_up_obj, 0.25, 0.25), ["@3"]);

    let y_up_osgt = read_with(&osgt_file("@"), UpAxis::Y);
    let bounds = y_up_osgt.root_node().exact_bounds().unwrap();
    assert_eq!(bounds.max, [1.0, 0.0, 1.0].into());
}

/// These tests need a case-sensitive file system that allows any bytes in a name.
#[cfg(target_os = "linux")]
mod linked_file_names {
    use std::ffi::OsStr;
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use osgish_io::{SceneFile, read_from};

    use crate::osg::text::osgt_file;
    use crate::{count_triangles, warnings};

    /// Names that are too short for the encoding detector, chardetng, to recognise as GBK (a
    /// Chinese encoding).
    const MISDETECTED_GBK_NAMES: [&str; 5] = ["模型", "树", "桥", "A区", "纹理.jpg"];

    fn gbk(text: &str) -> Vec<u8> {
        let (bytes, ..) = encoding_rs::GBK.encode(text);
        bytes.into_owned()
    }

    /// Writes a scene with one triangle, under a relative path in any encoding.
    fn write_triangle(folder: &Path, relative_path: &[u8]) {
        let path = folder.join(OsStr::from_bytes(relative_path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, osgt_file("@")).unwrap();
    }

    /// Reads a GBK-encoded proxy node that links to `name`, as if from a file in `folder`.
    fn read_gbk_proxy(folder: &Path, name: &str) -> SceneFile {
        let proxy = format!("osg::ProxyNode {{ UniqueID 1 FileNames 1 {{ \"{name}\" }} }}");
        read_from(&gbk(&osgt_file(&proxy))[..], folder.join("a")).unwrap()
    }

    #[test]
    fn a_local_file_is_found_despite_different_slashes_case_or_encoding() {
        let folder = tempfile::tempdir().unwrap();
        let names_on_disk = [
            &b"Parts/Wall.OSGT"[..],
            "Parts/地面.osgt".as_bytes(),
            &gbk("Parts/道路.osgt"),
            "tile东.osgt".as_bytes(),
            b"beside.osgt",
        ];
        for name in names_on_disk {
            write_triangle(folder.path(), name);
        }
        let cases = [
            (r"parts\\wall.osgt", true),
            ("Parts/地面.osgt", true),
            ("parts/道路.osgt", true),
            ("tile东.osgt", true),
            (r"D:\\work\\beside.osgt", true),
            ("elsewhere/beside.osgt", false),
            ("https://example.invalid/tile.osgt", false),
            ("/dev/zero", false),
        ];

        for (name, is_found) in cases {
            let file = read_gbk_proxy(folder.path(), name);

            let is_left_out = warnings(&file).concat().contains("left out");
            assert_eq!(count_triangles(&file.scene), u64::from(is_found), "{name}");
            assert_eq!(is_left_out, !is_found, "{name}");
        }
    }

    #[test]
    fn a_file_is_found_by_the_raw_bytes_of_its_name_even_if_the_encoding_is_misdetected() {
        for name in MISDETECTED_GBK_NAMES.into_iter().chain(["水"]) {
            // The detector may guess one encoding for a whole path and another for its components.
            for relative_path in [format!("{name}.osgt"), format!("倾斜摄影/{name}.osgt")] {
                let folder = tempfile::tempdir().unwrap();
                write_triangle(folder.path(), &gbk(&relative_path));

                let file = read_gbk_proxy(folder.path(), &relative_path);

                assert_eq!(count_triangles(&file.scene), 1, "{relative_path}");
            }
        }
    }
}
