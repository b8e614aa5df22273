//! Scenes as people really save them.

use std::fs;

use osgish_io::{ReadOptions, UpAxis};

use crate::osg::text::osgt_file;
use crate::{count_triangles, load, specimens, surfaces_at, warnings};

#[test]
fn marks_utf_16_and_line_ends_change_nothing() {
    let texts = specimens().into_iter().filter_map(|(name, bytes)| {
        let text = String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))?;
        Some((
            name,
            osgish_io::read_from(text.as_bytes(), name).ok()?.scene,
            text,
        ))
    });
    let mut count = 0;
    for (name, clean, text) in texts {
        let marked = format!(
            "\u{FEFF}{}",
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        );
        let utf_16 =
            |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(bytes));
        for bytes in [
            marked.clone().into(),
            utf_16(u16::to_le_bytes),
            utf_16(u16::to_be_bytes),
        ] {
            let scene = load(&name.to_uppercase(), bytes).scene;
            let [found, expected] = [&scene, &clean].map(|it| it.root_node().tree().to_string());
            assert_eq!(found, expected, "{name}");
        }
        count += 1;
    }
    assert!(count >= 15, "{count}");
}

const GBK: [&str; 7] = [
    "地面",
    "道路",
    "建筑物",
    "屋顶01",
    "第一层",
    "墙体_A",
    "倾斜摄影",
];
/// Names that are too short for chardetng to recognise as GBK.
const MISDETECTED_GBK: [&str; 5] = ["模型", "树", "桥", "A区", "纹理.jpg"];
const LATIN_1: [&str; 10] = [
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

#[test]
fn names_in_gbk_and_latin_1_are_read_with_a_warning() {
    let gbk = GBK.map(|name| (name, encoding_rs::GBK));
    for (name, encoding) in gbk
        .into_iter()
        .chain(LATIN_1.map(|name| (name, encoding_rs::WINDOWS_1252)))
    {
        let (bytes, ..) = encoding.encode(name);
        let read = load("a.osg", [&b"Group { name \""[..], &bytes, b"\" }"].concat());
        assert_eq!(read.scene.root_node().name(), Some(name));
        assert!(warnings(&read)[0].ends_with(encoding.name()), "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_linked_file_is_found_whatever_its_slashes_case_or_encoding_and_only_here() {
    use std::os::unix::ffi::OsStrExt;

    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Parts")).unwrap();
    let gbk = encoding_rs::GBK.encode("Parts/道路.osgt").0;
    for name in [
        &b"Parts/Wall.OSGT"[..],
        "Parts/地面.osgt".as_bytes(),
        &gbk,
        "tile东.osgt".as_bytes(),
        b"beside.osgt",
    ] {
        fs::write(
            folder.path().join(std::ffi::OsStr::from_bytes(name)),
            osgt_file("@"),
        )
        .unwrap();
    }
    let names = [
        (r"parts\\wall.osgt", 1),
        ("Parts/地面.osgt", 1),
        ("parts/道路.osgt", 1),
        ("tile东.osgt", 1),
        (r"D:\\work\\beside.osgt", 1),
        ("elsewhere/beside.osgt", 0),
        ("https://example.invalid/tile.osgt", 0),
        ("/dev/zero", 0),
    ];
    for (name, count) in names {
        let proxy = osgt_file(&format!(
            "osg::ProxyNode {{ UniqueID 1 FileNames 1 {{ \"{name}\" }} }}"
        ));
        let read =
            osgish_io::read_from(&*encoding_rs::GBK.encode(&proxy).0, folder.path().join("a"));
        let read = read.unwrap();
        assert_eq!(count_triangles(&read.scene), count, "{name}");
        assert_eq!(
            warnings(&read).concat().contains("left out"),
            count == 0,
            "{name}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_linked_file_with_the_same_bytes_in_its_name_is_found_even_if_the_encoding_is_misdetected() {
    use std::os::unix::ffi::OsStrExt;

    for name in MISDETECTED_GBK.into_iter().chain(["水"]) {
        // The whole path and its parts can be detected as different encodings.
        for relative_path in [format!("{name}.osgt"), format!("倾斜摄影/{name}.osgt")] {
            let folder = tempfile::tempdir().unwrap();
            let (path_bytes, ..) = encoding_rs::GBK.encode(&relative_path);
            let path = folder.path().join(std::ffi::OsStr::from_bytes(&path_bytes));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, osgt_file("@")).unwrap();

            let proxy = osgt_file(&format!(
                "osg::ProxyNode {{ UniqueID 1 FileNames 1 {{ \"{relative_path}\" }} }}"
            ));
            let (proxy_bytes, ..) = encoding_rs::GBK.encode(&proxy);
            let read = osgish_io::read_from(&*proxy_bytes, folder.path().join("a")).unwrap();
            assert_eq!(count_triangles(&read.scene), 1, "{relative_path}");
        }
    }
}

#[test]
fn the_up_axis_can_be_overridden_both_ways() {
    let read = |text: &str, up| {
        ReadOptions::new()
            .with_up_axis(up)
            .read_from(text.as_bytes(), "a")
            .unwrap()
            .scene
    };
    let obj = read("v 0 0 3\nv 1 0 3\nv 0 1 3\nf 1 2 3", UpAxis::Z);
    assert_eq!(surfaces_at(&obj, 0.25, 0.25), ["@3"]);
    let stood_up = read(&osgt_file("@"), UpAxis::Y)
        .root_node()
        .exact_bounds()
        .unwrap();
    assert_eq!(stood_up.max, [1.0, 0.0, 1.0].into());
}
