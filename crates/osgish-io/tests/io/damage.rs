//! Files that are not what they should be, in any format.

use osgish_io::{Place, ReadErrorKind, read_from};

use crate::{gltf, load, obj, osg_nodes, osgt, refusal, surfaces, triangles};

#[test]
fn the_content_decides_the_format_and_an_unknown_one_is_named_as_such() {
    assert_eq!(triangles(&load("a.obj", osgt::OLD).scene), 3);
    assert_eq!(triangles(&load("a.model", obj::TWO_FLOORS).scene), 3);
    let cases: [(_, &[u8], _); 6] = [
        ("a.osgt", b" \n", "empty"),
        ("a.obj", b"GIF89a\x01\0", "unknown format"),
        ("a.obj", b"Dear reader,", "no vertices"),
        ("a.obj", b"v\0 \0", "UTF-16"),
        ("a.osg", b"Group {", "osgconv"),
        ("a", b"\xa1\x0e\x91\x6c\x45\x45\xfb\x1a", "osgconv"),
    ];
    for (name, bytes, cause) in cases {
        assert!(refusal(name, bytes).contains(cause), "{cause}");
    }
    let endless = read_from(std::io::repeat(0), "a.obj").unwrap_err();
    assert!(matches!(endless.kind(), ReadErrorKind::Unsupported { .. }));
    assert!(matches!(
        osgish_io::read("not there.obj").unwrap_err().kind(),
        ReadErrorKind::Io { .. }
    ));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_an_error_with_a_place() {
    for whole in [
        osgt::OLD.into(),
        osgt::every_kind().into(),
        osg_nodes::special_kinds().into(),
        gltf::embedded().into(),
        gltf::glb(),
    ] {
        let whole: Vec<u8> = whole;
        for length in 6..whole.trim_ascii_end().len() {
            let error = read_from(&whole[..length], "cut").expect_err("it was read");
            assert_ne!(error.place(), &Place::File, "{error}");
        }
    }
}

#[test]
fn random_damage_gives_a_scene_that_can_be_queried_or_a_printable_error() {
    const WORDS: [&[u8]; 9] = [
        b"-1",
        b"0",
        b"4294967295",
        b"1e308",
        b"nan",
        b"{",
        b"}",
        b"\"",
        b"\x1b\xff",
    ];
    let files = [
        osgt::OLD.into(),
        osgt::every_kind().into(),
        osg_nodes::special_kinds().into(),
        obj::TWO_FLOORS.into(),
        gltf::embedded().into(),
        gltf::glb(),
    ];
    let mut read_count = 0;
    for seed in 0..10_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes: Vec<u8> = files[random.usize(..files.len())].clone();
        for _ in 0..random.usize(1..3) {
            let digits: Vec<_> = (0..bytes.len())
                .filter(|&at| bytes[at].is_ascii_digit())
                .collect();
            let at = if random.bool() {
                digits[random.usize(..digits.len())]
            } else {
                random.usize(..bytes.len())
            };
            bytes.splice(at..=at, WORDS[random.usize(..WORDS.len())].iter().copied());
        }
        match read_from(&bytes[..], "a.obj") {
            Ok(read) => {
                let is_sound = |surface: &String| !surface.ends_with("NaN");
                assert!(
                    surfaces(&read.scene, 0.3, 0.4).iter().all(is_sound),
                    "seed {seed}"
                );
                assert!(triangles(&read.scene) < 20, "seed {seed}");
                read_count += 1;
            }
            Err(error) => assert!(
                !error.to_string().contains(char::is_control),
                "seed {seed}: {error:?}"
            ),
        }
    }
    assert!((1000..9000).contains(&read_count), "{read_count} were read");
}
